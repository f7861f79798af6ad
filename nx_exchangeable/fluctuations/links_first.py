"""The variance, over the uniform variables q, of a motif count averaged over the hidden variables.

Let P(q) be the probability that one copy is present, given the q of its edges. Two copies that
share j edges have the covariance Var(E[P | j of the q]). Up to three nodes, all choices of j edges
are equivalent, and j is one or all of them, so E[P | j of the q] can be tabulated.

On a grid of h, P is a step function of each q, with a step at every distinct p. Those values of q
are the *levels*, and the interval between consecutive levels is a *bin*. If there are too many
steps, a subset of the levels is used, and its size is refined like that of a grid.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..core.network import FloatArray, IntArray
from ..hidden.quadrature.grids import GridSequence, QuadratureGrid
from .overlaps import Diagram

MAX_MOTIF_NODES = 3
#: The documented relative error of this sampling, whose tables are expensive to refine.
RTOL = 1e-3
#: The maximum number of values of h, by number of shared edges. A table has up to twice as many
#: levels along each axis, so the largest takes about 300 MB.
MAX_GRID_SIZES = {1: 1026, 2: 1026, 3: 164}

# Number of triples of values per step.
_TRIPLES_PER_BLOCK = 2**16
# On a uniform grid, many pairs have the same p up to this relative rounding error.
_LEVEL_MERGE_RTOL = 1e-11
# Tolerance for p to equal the upper level of its bin. It allows for consecutive merged levels.
_ON_LEVEL_RTOL = 1e-9
# Number of tables for a finite distribution. The first has a quarter of the maximum level count.
_NUM_FINITE_SUPPORT_TABLES = 5

#: For each pair of values, a bin whose upper level is adjacent to p, and that bin's fraction.
type _BinFractions = tuple[IntArray, FloatArray]


def iterate_covariances(
    motif: Diagram, num_shared_edges: int, grids: GridSequence, t_motif: float
) -> Iterator[tuple[float, float]]:
    """Yield (spacing, covariance / t(M)²) of two edge-sharing copies, at increasing resolution."""
    for grid in grids.iterate_grids(MAX_GRID_SIZES[num_shared_edges]):
        for spacing, max_levels in _list_resolutions(num_shared_edges, grid):
            levels = _select_levels(grid, max_levels)
            widths = np.diff(levels)
            table = _tabulate_copy_probability(motif, num_shared_edges, grid, levels)
            # The variance of P / t(M), in place, since the table may be large.
            table -= _integrate_over_bins(table, widths)
            table /= t_motif
            table *= table
            yield spacing, _integrate_over_bins(table, widths)


def _list_resolutions(num_shared_edges: int, grid: QuadratureGrid) -> list[tuple[float, int]]:
    """Return the (equivalent spacing, level count) pairs to try on ``grid``."""
    if num_shared_edges == 1:
        return [(grid.spacing, grid.p.size + 2)]  # with one axis, every p, 0 and 1 all fit
    if grid.spacing:  # on a uniform grid, p depends only on the sum of two indices
        return [(grid.spacing, 2 * len(grid.weights) + 1)]
    max_levels = 2 * MAX_GRID_SIZES[num_shared_edges]
    sizes = np.geomspace(max_levels / 4, max_levels, _NUM_FINITE_SUPPORT_TABLES, dtype=int).tolist()
    return [(1 / size, size) for size in sizes]


def _integrate_over_bins(table: FloatArray, widths: FloatArray) -> float:
    """Return the mean of ``table`` over uniform q, given the bin ``widths``."""
    for _ in range(table.ndim):
        table = widths @ table.reshape(len(widths), -1)
    return float(table.item())


def _select_levels(grid: QuadratureGrid, max_levels: int) -> FloatArray:
    """Return the q in [0, 1] between which P is constant, thinned to at most ``max_levels``."""
    unique_values = np.unique(np.r_[0, grid.p.ravel(), 1])
    is_distinct = np.r_[unique_values[1:] > unique_values[:-1] * (1 + _LEVEL_MERGE_RTOL), True]
    if is_distinct.sum() <= max_levels:
        return np.asarray(unique_values[is_distinct])
    # Spread the levels evenly in q, in ln q and in the number of edges, a third each.
    masses = np.outer(grid.weights, grid.weights) * grid.p
    edge_masses = np.bincount(
        unique_values.searchsorted(grid.p.ravel()), masses.ravel(), len(unique_values)
    )
    scales = unique_values[1:], np.log(unique_values[1:]), edge_masses.cumsum()[1:]
    cumulative_scale = np.sum(
        [(scale - scale[0]) / (np.ptp(scale) or 1) for scale in scales], axis=0
    )
    indices = cumulative_scale.searchsorted(np.linspace(0, cumulative_scale[-1], max_levels - 2))
    return np.union1d(unique_values[1:][indices], [0.0, 1.0])


def _tabulate_copy_probability(
    motif: Diagram, num_shared_edges: int, grid: QuadratureGrid, levels: FloatArray
) -> FloatArray:
    """Return the mean of P in each bin; axis i is the q of shared edge i."""
    weights, p, num_bins = grid.weights, grid.p, len(levels) - 1
    bin_fractions = _compute_bin_fractions(p, levels)
    if num_shared_edges == 3:
        return _accumulate_tail_sums(
            _tabulate_triangle_pmf(weights, bin_fractions, num_bins), 0, 1, 2
        )
    if num_shared_edges == 2:
        # Given the h of its center, the edges of a wedge are independent.
        rows = num_bins * np.arange(len(p))[:, None]
        # Entry [i, b] becomes the probability of one edge, for center value i and a q in bin b.
        edge_probabilities = np.zeros((len(p), num_bins))
        for bins, fractions in bin_fractions:
            np.add.at(
                edge_probabilities.reshape(-1), (rows + bins).ravel(), (fractions * weights).ravel()
            )
        edge_probabilities = (
            _accumulate_tail_sums(edge_probabilities, 1) * np.sqrt(weights)[:, None]
        )
        return edge_probabilities.T @ edge_probabilities
    pair_weights = np.outer(weights, weights)
    if motif.num_nodes == 3:  # the probability of the other edges, given the shared edge's h
        pair_weights *= (p * weights) @ p if len(motif.edges) == 3 else p @ weights
    table = np.zeros(num_bins)
    for bins, fractions in bin_fractions:
        np.add.at(table, bins.ravel(), (fractions * pair_weights).ravel())
    return table[::-1].cumsum()[::-1]


def _compute_bin_fractions(p: FloatArray, levels: FloatArray) -> list[_BinFractions]:
    """Split each p between the two adjacent levels, preserving its mean."""
    bins = np.maximum(levels.searchsorted(p) - 1, 0)
    fractions = (p - levels[bins]) / np.diff(levels)[bins]
    is_on_level = levels[bins + 1] <= p * (1 + _ON_LEVEL_RTOL)
    if is_on_level[p > 0].all():
        return [(bins, fractions)]
    return [(bins, fractions), (np.maximum(bins - 1, 0), (1 - fractions) * (bins > 0))]


def _tabulate_triangle_pmf(
    weights: FloatArray, bin_fractions: list[_BinFractions], num_bins: int
) -> FloatArray:
    """Return the joint pmf of the three p of a triangle, over the upper levels of the bins."""
    table, values = np.zeros(num_bins**3), np.arange(len(weights))
    # The nodes are a, b and c, and the values of a are processed in blocks.
    for rows in np.array_split(values, math.ceil(len(values) ** 3 / _TRIPLES_PER_BLOCK)):
        for edge_bins in product(bin_fractions, repeat=3):
            (ab, ab_fractions), (ac, ac_fractions), (bc, bc_fractions) = edge_bins
            flat_indices = (num_bins * ab[rows, :, None] + ac[rows, None, :]) * num_bins + bc
            masses = (weights[rows, None] * ab_fractions[rows] * weights)[:, :, None] * bc_fractions
            masses *= (ac_fractions[rows] * weights)[:, None, :]
            np.add.at(table, flat_indices.ravel(), masses.ravel())
    return table.reshape(num_bins, num_bins, num_bins)


def _accumulate_tail_sums(table: FloatArray, *axes: int) -> FloatArray:
    """Take reverse cumulative sums in place, because an edge is present at every q below its p."""
    for axis in axes:
        slices = np.moveaxis(table, axis, 0)
        for index in range(len(slices) - 1, 0, -1):
            slices[index - 1] += slices[index]
    return table
