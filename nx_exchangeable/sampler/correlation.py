"""Evaluation, validation and tabulation of the user's ``correlation`` function Q."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.limits import check_memory
from ..core.network import FloatArray, IntArray
from ..core.row_operations import find_unique_rows
from ..core.vectorize import AutoVectorizedFunction
from .constraints import CorrelationTable

type Correlation = Callable[..., Any]

# A table of this many float64 values takes 0.8 GB.
_MAX_TABLE_VALUES = 10**8
_MAX_ARGUMENTS = 30  # conservative limit on the number of arrays that numpy broadcasts
# Tolerance on the difference of ln Q between two permutations of the same degrees.
_SYMMETRY_ATOL = 1e-9
# Values of Q evaluated per call, which bounds the size of the argument copies.
_BLOCK_SIZE = 2**16


def evaluate_correlation(correlation: Correlation, degrees: Sequence[Any]) -> FloatArray:
    """Evaluate a vectorized or scalar ``correlation`` on the broadcast arrays in ``degrees``."""
    arrays = np.broadcast_arrays(*degrees)
    if not arrays[0].size:
        return np.empty(arrays[0].shape)
    all_degrees = np.concatenate([np.ravel(array) for array in degrees])
    with np.errstate(all="ignore"):
        # Pass floats, since int64 products overflow silently and negative integer powers raise.
        vectorized = AutoVectorizedFunction(
            correlation,
            all_degrees,
            dtype=float,
            scalar_function=partial(_evaluate_scalar, correlation),
        )
        values = np.empty(arrays[0].shape)
        for start in range(0, values.size, _BLOCK_SIZE):
            block = slice(start, start + _BLOCK_SIZE)
            values.reshape(-1)[block] = vectorized(*(array.flat[block] for array in arrays))
    if not (is_valid := (values > 0) & (values < np.inf)).all():
        index = np.unravel_index(is_valid.argmin(), values.shape)
        raise ParameterError(
            f"correlation must be positive and finite; got Q{_get_degrees_at(arrays, index)} = "
            f"{values[index]}. If that is an underflow, add a lower bound such as 1e-300"
        )
    return values


def _evaluate_scalar(correlation: Correlation, *degrees: int) -> float:
    try:
        result = correlation(*degrees)
    except (ArithmeticError, ValueError) as error:
        raise ParameterError(
            f"correlation must be positive and finite, but Q{degrees} raised {error!r}"
        ) from error
    if isinstance(result, float):  # fast path: the checks below cost more than a typical Q
        return result
    if np.ndim(result) or np.iscomplexobj(result) or not hasattr(result, "__float__"):
        raise TypeError(f"correlation must return a real number; got {result!r:.60}")
    return float(result)


def _get_degrees_at(arrays: Sequence[Any], index: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(array[index].item() for array in arrays)


def check_table_size(num_degrees: int, edge_size: int) -> None:
    if num_degrees**edge_size > _MAX_TABLE_VALUES or edge_size > _MAX_ARGUMENTS:
        raise ParameterError(
            f"correlation exceeds the limit of {_MAX_TABLE_VALUES:,} values and {_MAX_ARGUMENTS} "
            f"arguments; got {edge_size} arguments with {num_degrees:,} distinct degrees each. "
            "Lower the maximum degree (k_max) or the simplex dimension"
        )
    check_memory(8.0 * (edge_size + 4) * num_degrees**edge_size, "tabulating correlation")


def tabulate_log_correlation(
    correlation: Correlation, degrees: IntArray, edge_size: int
) -> FloatArray:
    """Tabulate ln Q, with one axis over ``degrees`` for each of the ``edge_size`` endpoints."""
    check_table_size(len(degrees), edge_size)
    axes = np.ix_(*[degrees] * edge_size)
    table, grid = np.log(evaluate_correlation(correlation, axes)), np.broadcast_arrays(*axes)
    for axis in range(1, edge_size):
        if (is_asymmetric := np.abs(table - table.swapaxes(0, axis)) > _SYMMETRY_ATOL).any():
            index = np.unravel_index(is_asymmetric.argmax(), table.shape)
            swapped = _get_degrees_at([array.swapaxes(0, axis) for array in grid], index)
            original = _get_degrees_at(grid, index)
            raise ParameterError(f"correlation must be symmetric; got Q{original} != Q{swapped}")
    return table


def build_correlation_table(
    correlation: Correlation, degrees: IntArray, edge_size: int
) -> CorrelationTable:
    """Tabulate ln Q at the positive degrees that occur in the (1, num_nodes) array ``degrees``."""
    unique_degrees, degree_indices = find_unique_rows(degrees.T)
    if len(unique_degrees) and not unique_degrees[0]:
        unique_degrees, degree_indices = unique_degrees[1:], np.maximum(degree_indices - 1, 0)
    return CorrelationTable(
        degree_indices.astype(np.uint32),
        tabulate_log_correlation(correlation, unique_degrees[:, 0], edge_size),
    )
