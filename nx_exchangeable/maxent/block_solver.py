"""Fit x and y so that independent edges with p = x y / (1 + x y) have target expected degrees.

The nodes of a degree class share their parameters: x as the source of an edge, y as its target.
Conjugate gradients compute each Newton step, so the fit needs only sums over all pairs of classes.
With many classes, these sums are interpolated from a grid, on which they are convolutions.

The node pairs may be divided into *blocks*, with odds x y Q instead of x y. Each Q is an additional
parameter, which sets the expected edge count of the blocks that share it.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray
from .degree_classes import DegreeClasses
from .newton import RIDGE, solve_newton

# The relative tolerance of an expected degree: ten times the interpolation error.
_RTOL = 1e-10
# Edge counts can force pairs in ways that only the fit detects. The parameters then diverge, and
# this tolerance stops the fit while the curvature is still well above the ridge.
_RTOL_WITH_EDGE_COUNTS = 1e-8
# Above this logarithm, x y or a hidden variable would overflow.
_MAX_LOG_WEIGHT = 340.0
_OUT_OF_RANGE_MESSAGE = (
    "the fit exceeds the floating-point range, because the expected degrees put too many edge "
    'probabilities near 0 or 1; nxe.fixed_degrees or the null model "degrees" keeps the '
    "degrees exactly"
)

# The next Newton step corrects an inexact one, so conjugate gradients may stop early.
_CG_RTOL, _MAX_CG_ITERATIONS = 1e-3, 2000
# Curvatures are used as divisors, and can underflow to zero.
_MIN_CURVATURE = 1e-300

# Up to this many pairs of classes, a dense matrix is faster than setting up a grid.
_MAX_DENSE_ENTRIES = 400**2
# Blocks with at most this many entries share one sparse matrix, which saves a call per block.
_MAX_SPARSE_BLOCK_ENTRIES = 50**2
# The cost of one dense matrix entry, in convolution terms.
_TERMS_PER_ENTRY = 16
# Quintic interpolation on this grid gives the logistic function to a relative 1e-11.
_GRID_SPACING = 1 / 32
# A point is interpolated from six grid values, starting two cells below the cell that contains it.
_STENCIL_SIZE, _CELLS_BELOW = 6, 2
# Maps the powers of a point's offset within its cell to the weights of those six values.
_LAGRANGE = np.linalg.inv(np.vander(np.arange(_STENCIL_SIZE, dtype=float) - _CELLS_BELOW))


class Block(NamedTuple):
    """All node pairs from a set of source classes to a set of target classes."""

    sources: IntArray
    targets: IntArray
    #: Indices into ``sources`` and ``targets`` of the classes in both, to exclude self-loops.
    shared_class_indices: tuple[IntArray, IntArray]
    #: The index of the block's Q, or None if it has none.
    q_index: int | None = None


def solve_undirected(degree_classes: DegreeClasses) -> FloatArray:
    """Return x per class. The degrees must be interior to the polytope of degree sequences."""
    classes = np.arange(len(degree_classes.sizes))
    block = Block(classes, classes, (classes, classes))
    log_x, log_y, _ = solve_blocks(degree_classes, degree_classes, [block], np.zeros(0))
    return np.exp((log_x + log_y) / 2)


def solve_blocks(
    sources: DegreeClasses, targets: DegreeClasses, blocks: Sequence[Block], edge_counts: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ln x, ln y and ln Q for a model whose possible edges are the pairs in ``blocks``.

    ``edge_counts`` has, for each Q, the positive number of edges in the blocks that share it.
    """
    degrees = np.append(sources.degrees, targets.degrees)
    sizes = np.append(sources.sizes, targets.sizes)
    target_counts = np.append(sizes * degrees, edge_counts)
    index = _BlockIndex(blocks, len(sources.sizes), sizes, len(target_counts))
    rtol = _RTOL_WITH_EDGE_COUNTS if len(edge_counts) else _RTOL
    # Start from the sparse limit, in which x = k / √edges.
    initial_values = np.zeros(len(target_counts))
    initial_values[: len(sizes)] = np.log(degrees) - np.log(sources.sizes @ sources.degrees) / 2
    compute_moments = partial(_BlockMoments, index)
    solution = solve_newton(compute_moments, target_counts, rtol * target_counts, initial_values)
    if not solution.has_converged:
        raise ParameterError(_OUT_OF_RANGE_MESSAGE)
    log_x, log_y, log_q = np.split(solution.values, [len(sources.sizes), len(sizes)])
    return log_x, log_y, log_q


class _BlockIndex:
    """An index with one *slot* per row, then per column, of each block in turn.

    The log weight of a row slot is ln x + ln Q, and that of a column slot is ln y.
    """

    def __init__(
        self, blocks: Sequence[Block], num_sources: int, sizes: FloatArray, num_parameters: int
    ) -> None:
        classes, q_entries, shared_slots, sparse_entries = [], [], [], []
        #: The row and column slots of each block that has a separate matrix.
        self.dense_blocks: list[tuple[slice, slice]] = []
        start = 0
        for sources, targets, (shared_rows, shared_columns), q in blocks:
            middle = start + len(sources)
            end = middle + len(targets)
            classes += [sources, targets + num_sources]
            shared_slots.append([start + shared_rows, middle + shared_columns])
            if q is not None:
                q_parameters = np.full(len(sources), len(sizes) + q)
                q_entries.append([np.arange(start, middle), q_parameters])
            if len(blocks) > 1 and len(sources) * len(targets) <= _MAX_SPARSE_BLOCK_ENTRIES:
                sparse_entries.append(np.mgrid[start:middle, middle:end].reshape(2, -1))
            else:
                self.dense_blocks.append((slice(start, middle), slice(middle, end)))
            start = end
        slot_classes, num_slots = np.concatenate(classes), start
        self.sizes, self.shared_class_indices = sizes[slot_classes], np.hstack(shared_slots)
        #: The row and column slot of each entry of the remaining blocks, in order.
        self.sparse_entries = np.hstack(sparse_entries) if sparse_entries else None
        rows, parameters = np.hstack([[np.arange(num_slots), slot_classes], *q_entries])
        #: Maps the logarithms of x, y and Q to the log weights of the slots.
        self.scatter_matrix: Any = sparse.csr_array(
            (np.ones(len(rows)), (rows, parameters)), shape=(num_slots, num_parameters)
        )
        self._gather_matrix = self.scatter_matrix.T

    def gather_sums(self, node_values: FloatArray) -> FloatArray:
        """Sum ``node_values``, one per slot, over the nodes in the slots of each parameter."""
        return np.asarray(self._gather_matrix @ (self.sizes * node_values))


class _BlockMoments:
    """The expected edge count of each parameter, and its derivatives, at ``parameters``."""

    def __init__(self, index: _BlockIndex, parameters: FloatArray) -> None:
        self._index, log_weights = index, index.scatter_matrix @ parameters
        if log_weights.max() > _MAX_LOG_WEIGHT:
            raise ParameterError(_OUT_OF_RANGE_MESSAGE)
        # Each item is (row slots, column slots, matrix, transposed matrix).
        means, self._variances = [], []
        for rows, columns in index.dense_blocks:
            p, variance = _build_moment_matrices(log_weights[rows], log_weights[columns])
            means.append((rows, columns, p, p.T))
            self._variances.append((rows, columns, variance, variance.T))
        if index.sparse_entries is not None:
            odds = np.exp(log_weights[index.sparse_entries].sum(axis=0))
            moments = _compute_bernoulli_moments(odds)
            for terms, entries in zip((means, self._variances), moments, strict=True):
                coordinates = tuple(index.sparse_entries)
                matrix = sparse.coo_array((entries, coordinates), shape=(len(log_weights),) * 2)
                terms.append((slice(None), slice(None), matrix, matrix.T))
        self_loop_odds = np.exp(log_weights[index.shared_class_indices].sum(axis=0))
        self_loop_p, self._self_loop_variance = _compute_bernoulli_moments(self_loop_odds)
        degrees = self._sum_over_neighbors(means, self_loop_p, np.ones(len(log_weights)))
        self.counts = index.gather_sums(degrees)

    def bound_log_odds_change(self, step: FloatArray) -> float:
        return 2 * float(np.abs(self._index.scatter_matrix @ step).max())

    def compute_newton_step(self, residual: FloatArray, damping: FloatArray) -> FloatArray:
        index, num_parameters = self._index, len(residual)
        variance_sums = self._sum_over_neighbors(
            self._variances, self._self_loop_variance, np.ones(len(index.sizes))
        )
        # The derivative of each count with respect to its parameter.
        diagonal = index.gather_sums(variance_sums)

        def multiply_off_diagonal(step: FloatArray) -> FloatArray:
            """Return the product of the off-diagonal part of the Hessian with ``step``."""
            slot_step = index.scatter_matrix @ step
            neighbor_sums = self._sum_over_neighbors(
                self._variances, self._self_loop_variance, slot_step
            )
            within_slots = index.gather_sums(variance_sums * slot_step) - diagonal * step
            return index.gather_sums(neighbor_sums) + within_slots

        curvature = np.maximum(diagonal * (1 + RIDGE) + damping, _MIN_CURVATURE)
        # In the variables step * scale, the Hessian is symmetric and has a unit diagonal.
        scale = np.sqrt(curvature)
        hessian = _create_operator(
            (num_parameters, num_parameters),
            lambda scaled: scaled + multiply_off_diagonal(scaled / scale) / scale,
        )
        scaled_step, _ = cg(hessian, residual / scale, rtol=_CG_RTOL, maxiter=_MAX_CG_ITERATIONS)
        # One Jacobi iteration corrects the classes whose scale is too small to affect the CG norm.
        return np.asarray((residual - multiply_off_diagonal(scaled_step / scale)) / curvature)

    def _sum_over_neighbors(
        self, terms: list[Any], self_loop_entries: FloatArray, values: FloatArray
    ) -> FloatArray:
        """For one node of each slot, sum matrix entry times value over its possible neighbors."""
        weighted, sums = self._index.sizes * values, np.zeros(len(values))
        for rows, columns, matrix, transposed in terms:
            sums[rows] += matrix @ weighted[columns]
            sums[columns] += transposed @ weighted[rows]
        # Exclude self-loops.
        source_slots, target_slots = self._index.shared_class_indices
        sums[source_slots] -= self_loop_entries * values[target_slots]
        sums[target_slots] -= self_loop_entries * values[source_slots]
        return sums


def _compute_bernoulli_moments(odds: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each edge's mean and variance. Overwrite ``odds``, which may be a large matrix."""
    p_absent = odds + 1
    np.reciprocal(p_absent, out=p_absent)
    p = np.multiply(odds, p_absent, out=odds)
    return p, np.multiply(p_absent, p, out=p_absent)


def _build_moment_matrices(rows: FloatArray, columns: FloatArray) -> tuple[Any, Any]:
    """Return the means and variances at log odds ``rows[i] + columns[j]``.

    Each is a matrix or a linear operator. Both are smooth in the log odds, so with many classes
    they are tabulated on a grid, where a matrix-vector product is a convolution. The cost is then
    linear in the number of classes.
    """
    num_entries = len(rows) * len(columns)
    is_small = num_entries <= _MAX_DENSE_ENTRIES
    if is_small or _TERMS_PER_ENTRY * num_entries <= _get_grid_size(rows) * _get_grid_size(columns):
        return _compute_bernoulli_moments(np.outer(np.exp(rows), np.exp(columns)))
    left, right = _build_interpolation_matrix(rows), _build_interpolation_matrix(columns)
    left_transposed, right_transposed = left.T, right.T
    # All sums of a point of the row grid and a point of the column grid, in units of the spacing.
    sums = np.arange(left.shape[1] + right.shape[1] - 1, dtype=float) - 2 * _CELLS_BELOW

    def create_grid_operator(grid_values: FloatArray) -> Any:
        return _create_operator(
            (len(rows), len(columns)),
            lambda vector: left @ np.correlate(grid_values, right_transposed @ vector),
            lambda vector: right @ np.correlate(grid_values, left_transposed @ vector),
        )

    odds = np.exp(rows.min() + columns.min() + _GRID_SPACING * sums)
    p, variance = _compute_bernoulli_moments(odds)
    return create_grid_operator(p), create_grid_operator(variance)


def _get_grid_size(points: FloatArray) -> int:
    return int(np.ptp(points) / _GRID_SPACING) + _STENCIL_SIZE


def _build_interpolation_matrix(points: FloatArray) -> Any:
    """Build the sparse matrix that interpolates from a grid around ``points`` to ``points``."""
    fractions, cells = np.modf((points - points.min()) / _GRID_SPACING)
    weights = np.vander(fractions, _STENCIL_SIZE) @ _LAGRANGE
    columns = cells.astype(np.int64)[:, None] + np.arange(_STENCIL_SIZE)
    starts = np.arange(0, weights.size + 1, _STENCIL_SIZE)
    shape = len(points), _get_grid_size(points)
    return sparse.csr_array((weights.ravel(), columns.ravel(), starts), shape=shape)


def _create_operator(shape: tuple[int, int], matvec: Any, rmatvec: Any = None) -> Any:
    return LinearOperator(shape, matvec=matvec, rmatvec=rmatvec, dtype=np.float64)
