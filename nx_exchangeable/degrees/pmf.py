"""Tabulate the pmf of any degree distribution for a given number of nodes.

A distribution is either finite or parametric; a parametric one has ``get_support`` and
``compute_log_weights``. Its support may extend to the maximum possible degree, which is huge in a
simplicial complex. The table therefore ends where a light tail underflows, or where one degree
would exceed what the edge count allows. The mean still includes the truncated tail, because the
default edge count is derived from it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from ..core.errors import ParameterError, UnfeasibleError
from ..core.limits import check_memory
from ..core.network import BoolArray, FloatArray, IntArray
from ..core.row_operations import encode_rows_jointly
from .distributions import (
    ExponentialDistribution,
    FiniteDistribution,
    FixedDegrees,
    PowerLaw,
    weights,
)
from .observed import validate_degrees
from .scipy_distributions import ScipyDegreeDistribution, extract_finite_distribution, is_discrete

#: A table extends to this multiple of the expected degree sum. The other nodes could not supply
#: the edges of a larger hub, even if the edge count is free.
DEFAULT_MAX_DEGREE_RATIO = 4.0

# Covers the table and the copies that conditioning makes of it.
_BYTES_PER_ROW = 150
# A table up to this length is cheap, so it is built without first estimating the length needed.
_SHORT_TABLE_LENGTH = 2**13
# A scipy distribution is evaluated up to this multiple of n, if it has mass there. That covers
# every degree of a graph, and every degree of a sparse simplicial complex.
_SCIPY_DEGREES_PER_NODE = 4
# Leaves one bit of headroom in int64.
_MAX_DEGREE = 2**62
# A weight whose logarithm is this far below the maximum underflows to zero.
_LOG_UNDERFLOW = 750
# The search for the end of a light tail starts at a length that covers most such distributions.
_INITIAL_LENGTH = 1000
_LENGTH_GROWTH = 4
# The tail is smooth, so the midpoint rule is accurate with this mean cell width or this many cells.
_DEGREES_PER_CELL = 64
_MAX_CELLS = 4000


# Not `type` statements, because isinstance reads these unions.
ParametricDistribution = PowerLaw | ExponentialDistribution | ScipyDegreeDistribution
DegreeDistribution = ParametricDistribution | FiniteDistribution | FixedDegrees


@dataclass(frozen=True, eq=False)
class DegreePMF:
    """A pmf on sorted, distinct degree vectors (``rows``), with one column per stub class."""

    rows: IntArray
    log_p: FloatArray
    p: FloatArray
    #: The mean of the untruncated distribution, even if ``rows`` omits degrees that are too large.
    mean: FloatArray
    #: Whether the untruncated distribution has a finite maximum degree.
    is_bounded: bool = True

    def truncate_degrees(self, max_degree: int) -> DegreePMF:
        """Drop the rows whose first degree exceeds ``max_degree``, but keep at least one row."""
        prefix = slice(max(1, self.rows[:, 0].searchsorted(max_degree, "right")))
        return replace(self, rows=self.rows[prefix], log_p=self.log_p[prefix], p=self.p[prefix])

    def condition_on_rows(self, mask: BoolArray) -> DegreePMF:
        """Condition on the rows in ``mask``, which must select at least one. Keep ``mean``."""
        log_p = self.log_p[mask] - np.logaddexp.reduce(self.log_p[mask])
        return replace(self, rows=self.rows[mask], log_p=log_p, p=np.exp(log_p))

    def find_row_indices(self, rows: IntArray) -> IntArray:
        """Return the index of each of ``rows`` in ``self.rows``, or -1 if it is absent."""
        support_codes, query_codes = encode_rows_jointly(self.rows, rows)
        indices = np.searchsorted(support_codes, query_codes).clip(max=len(support_codes) - 1)
        return np.where(support_codes[indices] == query_codes, indices, -1)

    def get_log_probabilities(self, rows: IntArray) -> FloatArray:
        return np.asarray(np.append(self.log_p, -np.inf)[self.find_row_indices(rows)])


def parse_degree_distribution(distribution: Any, n: int | None) -> DegreeDistribution:
    """Convert a ``degree_distribution`` argument for ``n`` nodes to a `DegreeDistribution`."""
    if isinstance(distribution, DegreeDistribution):
        return distribution
    if isinstance(distribution, Mapping):
        if type(distribution) is dict and _is_degree_dict(distribution, n):
            raise ParameterError(
                f"the degree distribution is ambiguous; got a dict of {len(distribution)} ints "
                "keyed by node. Pass fixed_degrees(d) to prescribe each node's degree, "
                "empirical(d) to resample these degrees, or weights(d) if it maps degrees to "
                "weights"
            )
        return weights(distribution)
    if finite := extract_finite_distribution(distribution):
        return finite
    if is_discrete(distribution):
        return ScipyDegreeDistribution(distribution)
    if hasattr(distribution, "__iter__") and not isinstance(distribution, str):
        raise ParameterError(
            f"the degree distribution is ambiguous; got the {type(distribution).__name__} "
            f"{distribution!r:.60}. Pass fixed_degrees(x) to prescribe each node's degree, "
            "empirical(x) to resample these degrees, or weights(dict(enumerate(x))) if these are "
            "the probabilities of degrees 0, 1, ..."
        )
    raise TypeError(
        "a degree distribution must be a mapping from degree to weight, a frozen discrete scipy "
        "distribution such as poisson(4), or the result of power_law, exponential, weights, "
        f"empirical or fixed_degrees; got {distribution!r:.60}"
    )


def _is_degree_dict(mapping: dict[Any, Any], n: int | None) -> bool:
    """Return whether ``mapping`` could be ``dict(G.degree)`` for a graph with ``n`` nodes."""
    return (
        len(mapping) == n
        and all(isinstance(value, Integral) for value in mapping.values())
        and (mapping.keys() == set(range(n)) or any(isinstance(key, str) for key in mapping))
    )


def count_degree_columns(distribution: DegreeDistribution) -> int:
    """Return the length of the degree vector that ``distribution`` gives each node."""
    if not isinstance(distribution, FiniteDistribution | FixedDegrees):
        return 1
    if isinstance(distribution, FiniteDistribution):
        values = distribution.values
    else:
        values = distribution.observed.degrees
    return int(math.prod(values.shape[1:]))


def tabulate_pmf(
    distribution: ParametricDistribution | FiniteDistribution,
    n: int,
    max_degree: int,
    requested_sum: int = 0,
    max_degree_ratio: float = DEFAULT_MAX_DEGREE_RATIO,
) -> DegreePMF:
    """Tabulate ``distribution`` for ``n`` nodes with degrees up to ``max_degree``.

    ``requested_sum`` is the degree sum that the user requested, or 0; it may be far from the mean.
    A long tail is truncated at ``max_degree_ratio`` times the requested or expected degree sum.
    """
    if isinstance(distribution, FiniteDistribution):
        return _tabulate_finite_distribution(distribution, max_degree)

    low, support_max = distribution.get_support(n)
    high = int(min(support_max, max_degree, _MAX_DEGREE))
    if high < low:
        raise UnfeasibleError(
            f"the degree distribution has minimum degree {low}, but the maximum possible degree "
            f"is {high}; use more nodes, or lower the minimum degree, for example with k_min"
        )
    # A large requested_sum tilts mass into the tail: a geometric distribution with that mean
    # underflows only at this degree.
    initial_limit = low + _INITIAL_LENGTH + _LOG_UNDERFLOW * requested_sum // n
    short_limit = low + _SHORT_TABLE_LENGTH
    if isinstance(distribution, ScipyDegreeDistribution):
        # It may have gaps and distant modes, which the midpoint rule would miss.
        short_limit = max(short_limit, min(n * _SCIPY_DEGREES_PER_NODE, high))
    degrees, log_weights = _tabulate_log_weights(
        distribution, low, min(high, short_limit), initial_limit
    )
    untruncated_mean = None
    has_long_tail = degrees[-1] == short_limit and short_limit < high
    if has_long_tail:
        mean = _compute_mean_with_tail(distribution, degrees, log_weights, high)
        max_usable_degree = int(max_degree_ratio * (requested_sum or n * mean)) + 1
        limit = min(high, max(short_limit, max_usable_degree))
        _check_table_memory(limit)
        degrees, log_weights = _tabulate_log_weights(distribution, low, limit, initial_limit)
        if degrees[-1] == limit and limit < high:
            # Recompute, because the longer table may contain a mode that the first sum missed.
            untruncated_mean = _compute_mean_with_tail(distribution, degrees, log_weights, high)

    if not (has_mass := log_weights > -np.inf).all():
        degrees, log_weights = degrees[has_mass], log_weights[has_mass]
    if not len(degrees):
        raise ParameterError(f"the degree distribution has no mass on the degrees {low} to {high}")
    log_weights -= log_weights.max()
    p = np.exp(log_weights)
    total = p.sum()
    p /= total
    means = np.array([p @ degrees if untruncated_mean is None else untruncated_mean])
    log_p = log_weights - math.log(total)
    return DegreePMF(degrees[:, None], log_p, p, means, is_bounded=support_max < np.inf)


def _tabulate_finite_distribution(distribution: FiniteDistribution, max_degree: int) -> DegreePMF:
    rows = validate_degrees(distribution.values).reshape(len(distribution.values), -1)
    if rows.max() > max_degree:
        raise UnfeasibleError(
            f"the degree distribution has mass on degree {rows.max()}, but the maximum possible "
            f"degree is {max_degree}; use more nodes, or fixed_degrees if the keys are nodes"
        )
    p = distribution.probabilities
    return DegreePMF(rows, np.log(p), p, p @ rows)


def _tabulate_log_weights(
    distribution: ParametricDistribution, low: int, high: int, initial_limit: int
) -> tuple[IntArray, FloatArray]:
    """Return the degrees and log weights up to ``high``, or until a light tail underflows."""
    limit = initial_limit
    while True:
        degrees = np.arange(low, min(limit, high) + 1)
        log_weights = distribution.compute_log_weights(degrees)
        if limit >= high:
            return degrees, log_weights
        upper_half = log_weights[len(degrees) // 2 :]
        has_underflowed = upper_half.max() < log_weights.max() - _LOG_UNDERFLOW
        if has_underflowed and not (
            isinstance(distribution, ScipyDegreeDistribution) and distribution.has_mass_above(limit)
        ):
            return degrees, log_weights
        # A power law that has not underflowed yet decays too slowly to try intermediate lengths.
        limit = high if isinstance(distribution, PowerLaw) else _LENGTH_GROWTH * limit
        _check_table_memory(min(limit, high))


def _check_table_memory(limit: int) -> None:
    purpose = f"a pmf table up to degree {limit:,} (truncate it, for example with k_max)"
    check_memory(limit * _BYTES_PER_ROW, purpose)


def _compute_mean_with_tail(
    distribution: ParametricDistribution, degrees: IntArray, log_weights: FloatArray, high: int
) -> float:
    """Compute the mean up to ``high``, with the midpoint rule for the tail beyond ``degrees``."""
    start = int(degrees[-1])
    num_points = min(_MAX_CELLS, (high - start) // _DEGREES_PER_CELL + 2)
    offsets = (np.geomspace(start, high, num_points) - start).astype(np.int64)
    # Alternating even and odd offsets give cells of odd width, whose midpoints are integers.
    cell_edges = start + offsets // 2 * 2
    cell_edges[1::2] += 1
    widths = np.diff(cell_edges)
    midpoints = cell_edges[1:] - widths // 2
    log_masses = np.r_[log_weights, distribution.compute_log_weights(midpoints) + np.log(widths)]
    if log_masses.max() == -np.inf:
        return 0.0
    masses = np.exp(log_masses - log_masses.max())
    return float(np.average(np.r_[degrees, midpoints], weights=masses))
