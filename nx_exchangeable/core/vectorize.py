"""Evaluate a user's scalar function, such as a kernel or Q, for a batch of calls.

The scalar call defines the function. Array calls are much faster, but a function written for one
call can accept arrays and compute something else, as ``norm(a - b)`` does. It receives arrays only
if

1. tracing finds no operation that mixes different calls (see array_tracing.py), and
2. it matches scalar calls on a probe batch, which includes equal, adjacent and extreme values.

If the trace is incomplete and the probe result is constant, both checks are inconclusive. Each
batch is then verified against scalar calls, until one matches at two distinct result values.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .array_tracing import TraceResult, trace_function
from .network import FloatArray

#: The relative tolerance between two evaluations of the same value: single precision.
VECTORIZATION_RTOL = 1e-6

#: One array per argument, with one scalar or row per call.
type _Batch = Sequence[NDArray[Any]]

# The number of quantiles of the values from which the probe batch is built.
_NUM_PROBE_VALUES = 23
# Up to this batch size, scalar calls are no slower than probing.
_MAX_SCALAR_CALLS = 100
# The absolute tolerance for results near zero, such as 1 - x, as a fraction of the maximum result.
_ATOL_FACTOR = 1e-14


class AutoVectorizedFunction:
    """A wrapper of ``function``, whose arguments are scalars or rows like those of ``values``.

    Arrays are cast to ``dtype`` unless it is None. Scalar calls use ``scalar_function`` if it is
    provided, so that the caller can add context to their exceptions.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        values: NDArray[Any],
        *,
        dtype: type | None = None,
        scalar_function: Callable[..., Any] | None = None,
    ) -> None:
        self._function, self._dtype = function, dtype
        self._scalar_function = scalar_function or function
        self._array_function: Callable[..., Any] | None = None
        self._needs_verification = False
        #: The values to build the probe batch from; None after probing.
        self._probe_values: NDArray[Any] | None = values

    def __call__(self, *batch: NDArray[Any]) -> Any:
        """Return the result of each call, as an array or a list."""
        if self._probe_values is not None:
            if len(batch[0]) <= _MAX_SCALAR_CALLS:
                with suppress(Exception):  # it may accept only arrays, which probing detects
                    return self._evaluate_scalars(batch)
            self._select_array_function(_build_probe_batch(self._probe_values, len(batch)))
            self._probe_values = None
        if self._array_function is None:
            return self._evaluate_scalars(batch)
        results = self._evaluate_arrays(self._array_function, batch)
        if results is None:
            return self._evaluate_scalars(batch)
        if not self._needs_verification:
            return results
        is_constant = results.min() == results.max()
        indices = np.arange(len(results)) if is_constant else [results.argmin(), results.argmax()]
        if _is_close(results[indices], self._compute_expected([array[indices] for array in batch])):
            self._needs_verification = is_constant
            return results
        self._array_function = None
        return self._evaluate_scalars(batch)

    @np.errstate(all="ignore")
    def _select_array_function(self, probe: _Batch) -> None:
        """Set ``_array_function`` to the first calling convention that passes both checks."""
        expected = self._compute_expected(probe)
        if np.isnan(expected).all():
            # It may accept only arrays, as ``a[:, 0]`` does. A scalar call is then a batch of one.
            original, self._scalar_function = self._scalar_function, self._evaluate_batch_of_one
            if np.isnan(expected := self._compute_expected(probe)).all():
                self._scalar_function = original  # the first real call raises its exception
                return
        candidates = [self._function]
        if probe[0].ndim > 1:
            candidates.append(partial(_call_transposed, self._function))
        for candidate in candidates:
            actual = self._evaluate_arrays(candidate, probe)
            if actual is None or not _is_close(actual, expected):
                continue
            trace_result = trace_function(candidate, self._copy_batch(probe), len(actual))
            if trace_result is not TraceResult.MIXED:
                is_constant = np.nanmin(expected) == np.nanmax(expected)
                self._array_function = candidate
                self._needs_verification = trace_result is TraceResult.UNKNOWN and is_constant
                return

    def _copy_batch(self, batch: _Batch) -> _Batch:
        """Return copies that the function may modify in place."""
        return [np.array(array, self._dtype) for array in batch]

    def _evaluate_arrays(self, function: Callable[..., Any], batch: _Batch) -> FloatArray | None:
        """Call ``function`` on arrays. Return None unless it returns one real number per call."""
        with suppress(Exception):  # the scalar fallback raises any genuine error
            results = np.asarray(function(*self._copy_batch(batch))).reshape(len(batch[0]))
            return results.astype(np.float64, casting="same_kind", copy=False)
        return None

    def _evaluate_scalars(self, batch: _Batch) -> list[Any]:
        return list(map(self._scalar_function, *map(_to_call_arguments, batch), strict=True))

    def _compute_expected(self, batch: _Batch) -> FloatArray:
        """Return the results of scalar calls, with NaN where one raises, as 1 / (a - b) may."""
        expected = np.full(len(batch[0]), np.nan)
        for i, arguments in enumerate(zip(*map(_to_call_arguments, batch), strict=True)):
            with suppress(Exception):
                expected[i] = np.asarray(self._scalar_function(*arguments)).item()
        return expected

    def _evaluate_batch_of_one(self, *arguments: Any) -> Any:
        return np.asarray(self._function(*(np.array([x], self._dtype) for x in arguments))).item()


def _call_transposed(function: Callable[..., Any], *batch: Any) -> Any:
    """Call ``function`` with the batch axis last, for vector code such as ``a[0] * b[1]``."""
    return function(*(array.T for array in batch))


def _to_call_arguments(array: NDArray[Any]) -> Any:
    """Return Python scalars, or copied rows that the function may modify in place."""
    return array.tolist() if array.ndim == 1 else array.copy()


@np.errstate(invalid="ignore")
def _is_close(actual: FloatArray, expected: FloatArray) -> bool:
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    is_close = np.isclose(actual, expected, rtol=VECTORIZATION_RTOL, atol=_ATOL_FACTOR * scale)
    return bool((is_close | np.isnan(expected)).all())


def _build_probe_batch(values: NDArray[Any], arity: int) -> _Batch:
    """Build a batch whose first argument passes three times over the range of ``values``.

    The other arguments equal it in the first pass, are adjacent to it in sorted order in the
    second, and are reversed in the third.
    """
    order = values.reshape(len(values), -1)[:, 0].argsort()
    ranks = np.linspace(0, len(values) - 1, _NUM_PROBE_VALUES).astype(np.int64)
    first_ranks = np.tile(ranks, 3)
    other_ranks = np.concatenate([ranks, np.abs(ranks - 1) % len(values), ranks[::-1]])
    if len(first_ranks) <= (vector_size := math.prod(values.shape[1:])):
        # The batch axis is identified by its length, so it must be longer than a vector.
        first_ranks = np.resize(first_ranks, vector_size + 1)
        other_ranks = np.resize(other_ranks, vector_size + 1)
    return [values[order[first_ranks]]] + [values[order[other_ranks]]] * (arity - 1)
