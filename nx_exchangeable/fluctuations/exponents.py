"""How relative fluctuations grow with n, for power-law hidden variables.

Put h = n^α at each node of a diagram. Its expected count then grows as n to the power

    Σ_nodes (1 + (1 - γ) α) + Σ_edges power · min(α_u + α_v - 1, 0),

maximized over α. For fixed α that is a line in γ, and the maximum is attained with every α in a
small set of corner values, so a short list of lines gives the exponent at every γ.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import ParameterError
from ..core.validation import validate_choice, validate_positive, validate_real
from .overlaps import SHARED_EDGE_POWER, Diagram, build_motif_diagrams, count_overlap_diagrams


class _Line(NamedTuple):
    """The exponent ``intercept - slope * gamma``."""

    intercept: float
    slope: float


type _Lines = tuple[_Line, ...]

# An exponent is a sum of a few dozen simple terms, so further decimals are rounding error.
_DECIMALS = 10


def fluctuation_exponent(
    motif: Any, gamma: float, *, sampling: str = "symmetric", cutoff_exponent: float = 1.0
) -> float:
    """Return the power of n by which the relative fluctuation R of a motif count grows.

    It holds up to logarithmic factors, for the three built-in kernels and hidden variables with
    density ∝ h^-gamma up to n^cutoff_exponent. If it is negative, one large sample is typical of
    the ensemble; if it is positive, the variance grows faster than the squared mean.

    Parameters
    ----------
    motif : str or networkx.Graph
        One connected undirected motif of up to five nodes.
    gamma : float
        The exponent of the power law, above 2.
    sampling : {"symmetric", "hidden_first"}
        Whether R is that of the count, or of its average over the edges for each set of h.
    cutoff_exponent : float
        Positive; 1/2 is the structural cutoff and 1/(gamma - 1) the natural one.

    Returns
    -------
    float
        The limit of log R / log n.

    Raises
    ------
    ParameterError
        If ``gamma`` is at most 2, ``cutoff_exponent`` is not positive, ``sampling`` is unknown, or
        the motif is unknown, directed or too large.
    TypeError
        If ``motif`` is several motifs, or ``gamma`` or ``cutoff_exponent`` is not a number.

    See Also
    --------
    divergence_interval : The gamma for which this is positive.
    exact_fluctuations : R at one n.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable
    models. Necessity of a large cut-off in hidden-variable models" (2014).

    Examples
    --------
    >>> import nx_exchangeable as nxe
    >>> nxe.fluctuation_exponent("triangle", 3.5)
    0.5
    >>> nxe.fluctuation_exponent("triangle", 2.5, cutoff_exponent=0.5)
    -0.25
    """
    if validate_real("gamma", gamma) <= 2:
        raise ParameterError(
            f"gamma must be > 2, so that the mean of h stays finite; got {gamma!r}. "
            "Use exact_fluctuations for R at a finite n"
        )
    return _evaluate_exponent(
        *_compute_moment_lines(motif, sampling, cutoff_exponent), float(gamma)
    )


def divergence_interval(
    motif: Any, *, sampling: str = "symmetric", cutoff_exponent: float = 1.0
) -> tuple[float, float] | None:
    """Return the open interval of gamma, above 2, in which R grows as a positive power of n.

    Parameters
    ----------
    motif : str or networkx.Graph
        One connected undirected motif of up to five nodes.
    sampling : {"symmetric", "hidden_first"}
        Whether R is that of the count, or of its average over the edges for each set of h.
    cutoff_exponent : float
        Positive. The largest hidden value is n to this power.

    Returns
    -------
    tuple of float or None
        The two endpoints, of which the upper may be ``inf``; None if R diverges for no gamma.

    Raises
    ------
    ParameterError
        If ``cutoff_exponent`` is not positive, ``sampling`` is unknown, or the motif is unknown,
        directed or too large.
    TypeError
        If ``motif`` is several motifs, or ``cutoff_exponent`` is not a number.

    See Also
    --------
    fluctuation_exponent : The power of n at one gamma.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable
    models. Necessity of a large cut-off in hidden-variable models" (2014), equation 19.

    Examples
    --------
    >>> import nx_exchangeable as nxe
    >>> nxe.divergence_interval("triangle")
    (2.5, 4.0)
    >>> nxe.divergence_interval("clique4")
    (3.0, inf)
    >>> print(nxe.divergence_interval("triangle", cutoff_exponent=0.5))
    None
    """
    variance_lines, mean_lines = _compute_moment_lines(motif, sampling, cutoff_exponent)
    # The exponent is a difference of two of these lines, so its sign changes only at a crossing.
    squared_mean_lines = [_Line(2 * line.intercept, 2 * line.slope) for line in mean_lines]
    crossings = {
        round((first.intercept - second.intercept) / (first.slope - second.slope), _DECIMALS)
        for first, second in combinations([*variance_lines, *squared_mean_lines], 2)
        if round(first.slope - second.slope, _DECIMALS)
    }
    breakpoints = [2.0, *sorted(gamma for gamma in crossings if gamma > 2), math.inf]
    divergent_intervals = []
    for low, high in pairwise(breakpoints):
        interior_point = min((low + high) / 2, low + 1)  # finite, even in the last interval
        if _evaluate_exponent(variance_lines, mean_lines, interior_point) > 0:
            divergent_intervals.append((low, high))
    return (divergent_intervals[0][0], divergent_intervals[-1][1]) if divergent_intervals else None


def _compute_moment_lines(
    motif: Any, sampling: str, cutoff_exponent: float
) -> tuple[_Lines, _Lines]:
    """Return the exponent lines of the variance of the count, and those of its mean."""
    shared_power = SHARED_EDGE_POWER[validate_choice("sampling", sampling, SHARED_EDGE_POWER)]
    if isinstance(motif, list | tuple | set | dict):
        raise TypeError(f"motif must be one name or pattern graph; got {motif!r:.60}")
    (diagram,) = build_motif_diagrams(motif).values()
    # A node at h = n is already adjacent to every node, so a larger h only makes it rarer.
    cutoff = min(validate_positive("cutoff_exponent", cutoff_exponent), 1.0)
    return _compute_variance_lines(diagram, shared_power, cutoff), _compute_lines([diagram], cutoff)


@lru_cache(maxsize=256)
def _compute_variance_lines(motif: Diagram, shared_power: int, cutoff: float) -> _Lines:
    return _compute_lines(count_overlap_diagrams(motif, shared_power), cutoff)


def _compute_lines(diagrams: Iterable[Diagram], cutoff: float) -> _Lines:
    """Return the highest line of each slope, over ``diagrams`` and every corner α at each node."""
    # The exponent is piecewise linear in α, with kinks where two α sum to 1. At its maximum, each
    # α is therefore a bound of its range, 1 minus such a bound, or 1/2.
    corners = sorted(alpha for alpha in {0.0, 0.5, 1 - cutoff, cutoff} if alpha <= cutoff)
    max_intercepts: dict[float, float] = {}
    for diagram in diagrams:
        alpha = np.ix_(*[corners] * diagram.num_nodes)
        slope = np.asarray(sum(alpha))
        intercept = diagram.num_nodes + slope
        for u, v, power in diagram.edges:
            intercept += power * np.minimum(alpha[u] + alpha[v] - 1, 0)
        for value in np.unique(slope).tolist():
            max_intercept = float(intercept[slope == value].max())
            max_intercepts[value] = max(max_intercept, max_intercepts.get(value, max_intercept))
    return tuple(_Line(intercept, slope) for slope, intercept in max_intercepts.items())


def _evaluate_exponent(variance_lines: _Lines, mean_lines: _Lines, gamma: float) -> float:
    """Return the exponent of R, the variance over the squared mean, at ``gamma``."""
    variance_exponent = max(line.intercept - line.slope * gamma for line in variance_lines)
    mean_exponent = max(line.intercept - line.slope * gamma for line in mean_lines)
    # Adding zero turns -0.0 into 0.0.
    return round(variance_exponent - 2 * mean_exponent, _DECIMALS) + 0.0
