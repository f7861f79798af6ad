"""Fit hidden values to prescribed expected degrees.

With x = h / √scale, the logistic kernel is p = x x' / (1 + x x'), the soft configuration model that
maxent/ solves. This module checks that a solution exists, and converts x back to h.
"""

from typing import Any

import numpy as np

from .. import interop
from ..core.errors import ParameterError, UnfeasibleError
from ..core.grouping import Classes
from ..core.network import FloatArray
from ..degrees.observed import is_square, read_network_degrees, read_node_values
from ..maxent.block_solver import solve_undirected
from ..maxent.degree_classes import DegreeClasses

# An inequality whose relative slack is within this tolerance counts as an equality.
_SLACK_RTOL = 1e-12


def fit_hidden(expected_degrees: Any) -> FloatArray:
    """Find the hidden values that give ``expected_degrees`` under the logistic kernel.

    A hub's expected degree is less than its hidden value, so the degrees cannot be used as the
    values. This solves for them to a relative error of 1e-8, in time linear in the number of
    distinct degrees. The resulting ensemble has maximum entropy given the expected degrees.

    Parameters
    ----------
    expected_degrees : iterable of float, mapping, degree view or network
        One for each node, not necessarily an integer. Labels are read as by :func:`fixed_degrees`.

    Returns
    -------
    numpy.ndarray
        Values to pass as ``hidden``, with the default ``kernel`` and ``scale``.

    Raises
    ------
    UnfeasibleError
        If no distribution over graphs has these expected degrees, or if they force some pair to be
        always or never adjacent, as a star's do. ``null_model(G, "expected_degrees")`` handles the
        second case.
    ParameterError
        If a degree is negative or not finite, if a node has several, or if the degrees come so
        close to forcing most pairs that the values would overflow.
    TypeError
        If the degrees are not numbers.

    References
    ----------
    J. Park and M. E. J. Newman, "Statistical mechanics of networks", Physical Review E 70,
    066117 (2004).

    Examples
    --------
    >>> h = nxe.fit_hidden([30] + [2] * 49)
    >>> p = nxe.HiddenVariableEnsemble(50, h).link_probability(h[0], h[1:])
    >>> round(float(p.sum()), 6)
    30.0
    """
    if interop.is_network(expected_degrees) or is_square(expected_degrees):
        undirected = interop.ReadOptions(default_directed=False)
        expected_degrees = read_network_degrees(expected_degrees, undirected).degrees
    degrees = read_node_values(expected_degrees, "expected_degrees").astype(np.float64)
    if degrees.ndim != 1:
        raise ParameterError(
            f"expected_degrees must hold one scalar per node; got shape {degrees.shape}. "
            'For a digraph, use null_model(G, "expected_degrees")'
        )
    if degrees.min(initial=0) < 0:
        raise ParameterError(f"expected_degrees must be >= 0; got {degrees.min():g}")
    x, is_positive = np.zeros(len(degrees)), degrees > 0
    if is_positive.any():
        unique_degrees, labels, class_sizes = Classes.from_keys(degrees[is_positive])
        _check_interior(unique_degrees.repeat(class_sizes))
        solution = solve_undirected(DegreeClasses(unique_degrees, class_sizes.astype(np.float64)))
        x[is_positive] = solution[labels]
    return x * float(x.sum())  # the default scale is sum(h), so √scale = sum(x)


def _check_interior(sorted_degrees: FloatArray) -> None:
    """Check that the Erdős-Gallai inequalities, which bound expected degrees too, are strict."""
    n = len(sorted_degrees)
    if sorted_degrees[-1] > n - 1:
        raise UnfeasibleError(
            f"expected_degrees is infeasible: the largest is {sorted_degrees[-1]:.10g}, "
            f"but there are only {n - 1} other nodes of positive degree"
        )
    if n == 2 and sorted_degrees[0] == sorted_degrees[1] < 1:
        return  # the degree is the probability of the only edge
    # With more hubs than the largest degree, the inequalities only get looser.
    hub_counts = np.arange(1, int(min(n, sorted_degrees[-1] + 2)) + 1)
    hub_sums = sorted_degrees[::-1][: len(hub_counts)].cumsum()
    # Each remaining node contributes min(its degree, the number of hubs) edges to the hubs.
    num_low_degree = np.minimum(sorted_degrees.searchsorted(hub_counts), n - hub_counts)
    low_degree_sums = np.append(0, sorted_degrees.cumsum())[num_low_degree]
    bounds = hub_counts * (n - 1 - num_low_degree) + low_degree_sums
    slack = (bounds - hub_sums) / hub_sums
    tightest = slack.argmin()
    if slack[tightest] > _SLACK_RTOL:
        return
    description = f"the {tightest + 1} largest sum to" if tightest else "the largest is"
    if slack[tightest] < -_SLACK_RTOL:
        raise UnfeasibleError(
            f"expected_degrees is infeasible: {description} {hub_sums[tightest]:.10g}, "
            f"which exceeds the Erdős-Gallai bound {bounds[tightest]:.10g}"
        )
    raise UnfeasibleError(
        f"expected_degrees has no finite solution: {description} {hub_sums[tightest]:.10g}, which "
        "equals the Erdős-Gallai bound, so some pairs are always or never adjacent; "
        'null_model(G, "expected_degrees") fixes those pairs first'
    )
