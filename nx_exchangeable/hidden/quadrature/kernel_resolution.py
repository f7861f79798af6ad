"""Select the quadrature rule sizes that resolve a callable kernel.

Two coarse grids agree with each other if both miss a narrow peak. A *reference* grid is therefore
found first: a fine grid on which the mean of p has converged, and which resolves every pair in a
large quasi-random sample. A coarser grid is then used only if it resolves every pair of the
reference and converges to the same mean. A grid *resolves* a pair unless the pair's p is far
outside the range of p at the surrounding grid points.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import tee
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...core.errors import ParameterError
from ...core.network import BoolArray, FloatArray, IntArray
from ..callable_kernels import CallableKernel
from ..distributions import HiddenValues, compute_max_neg_log_sf
from ..model import HiddenModel
from .extrapolation import RTOL, compute_change_tolerance, extrapolate_limits

# The sizes passed to `build_quadrature`. They grow slowly, because a sum costs up to size ** 5.
_RULE_SIZES = (24, 32, 44, 56, 72, 96, 128, 160, 192, 256, 384, 512, 720, 1024)
_MIN_REFERENCE_POINTS = 256
# The sample has pairs that follow the distribution, and pairs that are uniform over the finest
# grid, to cover rare hubs. Evaluating them takes seconds if the kernel is not vectorized.
_LOG2_DISTRIBUTION_PAIRS, _LOG2_GRID_PAIRS = 20, 18
# The range of p around a pair is taken over a square window with this side length. That is wide
# enough to include the slope next to a smooth peak between two grid points.
_WINDOW_SIZE = 4

_rule_size_cache: WeakKeyDictionary[HiddenModel, Sequence[int]] = WeakKeyDictionary()


class _KernelSample(NamedTuple):
    """p at pairs of indices into ``values``. The two index arrays and ``p`` broadcast."""

    values: HiddenValues
    first_indices: IntArray
    second_indices: IntArray
    p: FloatArray


class _KernelTable(NamedTuple):
    """p at every pair of the ascending values of a rule."""

    values: HiddenValues
    weights: FloatArray
    p: FloatArray
    spacing: float


def compute_rule_spacing(num_points: int) -> float:
    """Return the nominal spacing of ``num_points`` Gauss-Legendre roots."""
    return 1 / (num_points + 0.5)


def select_rule_sizes(model: HiddenModel) -> Sequence[int]:
    """Return the rule sizes that resolve ``model.kernel``, in increasing order."""
    if not isinstance(model.kernel, CallableKernel):
        return _RULE_SIZES
    if model not in _rule_size_cache:
        _rule_size_cache[model] = _RULE_SIZES[_find_coarsest_rule_index(model, model.kernel) :]
    return _rule_size_cache[model]


def _find_coarsest_rule_index(model: HiddenModel, kernel: CallableKernel) -> int:
    tables, mean_p = _tabulate_until_resolved(model, kernel)
    indices = np.flatnonzero(_mask_significant_values(model, tables[-1].weights))
    p = tables[-1].p[np.ix_(indices, indices)]
    reference = _KernelSample(tables[-1].values, indices[:, None], indices, p)
    unresolved = [
        i for i, table in enumerate(tables[:-1]) if _has_unresolved_pair(table, reference, mean_p)
    ]
    for start in range(max(unresolved, default=-1) + 1, len(tables) - 1):
        converged_limits = (
            limit
            for _, limit, has_converged in _iterate_mean_probabilities(iter(tables[start:]))
            if has_converged
        )
        if abs(next(converged_limits, mean_p) - mean_p) <= RTOL * mean_p:
            return start
    return len(tables) - 1


def _tabulate_until_resolved(
    model: HiddenModel, kernel: CallableKernel
) -> tuple[list[_KernelTable], float]:
    """Return the kernel tables up to and including the reference grid, and the mean of p."""
    get_sample = cache(lambda: _sample_kernel(model, kernel))  # not needed if nothing converges
    tables: list[_KernelTable] = []
    all_tables = (_tabulate_kernel(model, num_points) for num_points in _RULE_SIZES)
    for table, mean_p, has_converged in _iterate_mean_probabilities(all_tables):
        tables.append(table)
        is_fine = _RULE_SIZES[len(tables) - 1] >= _MIN_REFERENCE_POINTS
        if is_fine and has_converged and not _has_unresolved_pair(table, get_sample(), mean_p):
            return tables, mean_p
    raise ParameterError(
        f"quadrature did not converge: a grid of {_RULE_SIZES[-1]:,} values does not resolve the "
        "kernel. Possible causes are a discontinuity, a kink or a narrow peak in the kernel or the "
        "hidden distribution; use relative_fluctuations, or a discrete distribution from "
        "nxe.weights"
    )


def _tabulate_kernel(model: HiddenModel, num_points: int) -> _KernelTable:
    values, weights = model.distribution.build_quadrature(num_points)
    p = model.kernel(values[:, None], values[None, :])
    return _KernelTable(values, weights / weights.sum(), p, compute_rule_spacing(num_points))


def _iterate_mean_probabilities(
    tables: Iterator[_KernelTable],
) -> Iterator[tuple[_KernelTable, float, bool]]:
    """Yield each table, the current limit of the mean of p, and whether it has converged."""
    tables, tables_copy = tee(tables)
    estimates = (
        (table.spacing, float(table.weights @ table.p @ table.weights)) for table in tables_copy
    )
    for table, (limit, change) in zip(tables, extrapolate_limits(estimates), strict=True):
        yield table, limit, change <= compute_change_tolerance(limit)


def _mask_significant_values(model: HiddenModel, weights: FloatArray) -> BoolArray:
    """Return a mask that excludes the values too far in either tail for any node to have."""
    tails = np.minimum(weights.cumsum(), weights[::-1].cumsum()[::-1])
    return np.asarray(tails > np.exp(-compute_max_neg_log_sf(model.num_nodes)) * RTOL)


def _sample_kernel(model: HiddenModel, kernel: CallableKernel) -> _KernelSample:
    """Evaluate p at Sobol' points, interpolated in the finest rule because a ppf may be slow."""
    from scipy.stats.qmc import Sobol  # slow to import, and sampling does not need it

    values, weights = model.distribution.build_quadrature(_RULE_SIZES[-1])
    is_significant = _mask_significant_values(model, weights / weights.sum())
    values, weights = values[is_significant], weights[is_significant]
    quantiles = (weights.cumsum() - weights / 2) / weights.sum()
    distribution_points = Sobol(2, scramble=False).random_base2(_LOG2_DISTRIBUTION_PAIRS).ravel()
    grid_points = Sobol(2, scramble=False).random_base2(_LOG2_GRID_PAIRS).ravel()
    sampled_values = np.r_[
        np.interp(distribution_points, quantiles, values),
        np.interp(grid_points, np.linspace(0, 1, len(values)), values),
    ]
    first = np.arange(0, len(sampled_values), 2)
    evaluate = kernel.vectorize_function(values)
    p = np.asarray(evaluate(sampled_values[first], sampled_values[first + 1]), np.float64)
    return _KernelSample(sampled_values, first, first + 1, p.ravel())


def _has_unresolved_pair(table: _KernelTable, sample: _KernelSample, mean_p: float) -> bool:
    from scipy.ndimage import maximum_filter, minimum_filter  # slow to import, as above

    # The window at (i, j) is centered on the cell whose upper corner is (i, j).
    window_min = minimum_filter(table.p, _WINDOW_SIZE)
    window_max = maximum_filter(table.p, _WINDOW_SIZE)
    margin = window_max - window_min + RTOL * (window_max + mean_p)
    cells = table.values.searchsorted(sample.values).clip(max=len(table.values) - 1)
    window_indices = cells[sample.first_indices], cells[sample.second_indices]
    lower_bound = (window_min - margin)[window_indices]
    upper_bound = (window_max + margin)[window_indices]
    is_resolved = (lower_bound <= sample.p) & (sample.p <= upper_bound)
    return not is_resolved.all()
