"""Trace the operations that a function applies to a *batch*: the stacked arguments of many calls.

Comparing results cannot validate a function that is almost always zero. Tracing detects a reduction
such as ``norm(a - b)`` regardless of its value, because the result lacks the batch axis. That axis
is identified by its length, which must differ from the length of every other axis.
"""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

# "__call__" is a ufunc call. Other shape-preserving operations, such as sort, may mix elements.
_ELEMENTWISE = {"astype", "clip", "copy", "full_like", "isclose", "round", "where", "__call__"}


class TraceResult(Enum):
    #: Every operation was elementwise along the batch axis.
    ELEMENTWISE = auto()
    #: An operation combined the arguments of different calls.
    MIXED = auto()
    #: Some operations could not be traced, such as those inside scipy.
    UNKNOWN = auto()


def trace_function(
    function: Callable[..., Any], batch: Sequence[NDArray[Any]], batch_size: int
) -> TraceResult:
    """Classify how ``function`` treats the batch axis, whose length is ``batch_size``."""
    trace = _Trace(batch_size)
    with suppress(Exception):  # the proxies do not support every array operation
        trace.unwrap_arrays(function(*(_TracedArray(array, trace) for array in batch)))
        trace.has_finished = True
    # If arrays escaped and no batch axis reappeared, untraced code reduced them: np.max([a, b]).
    if trace.has_mixed or (trace.has_finished and trace.has_escaped):
        return TraceResult.MIXED
    if trace.has_finished and trace.is_fully_traced:
        return TraceResult.ELEMENTWISE
    return TraceResult.UNKNOWN


class _Trace:
    """The tracing state shared by the arrays of one batch."""

    def __init__(self, batch_size: int) -> None:
        self.batch_size = batch_size
        self.has_mixed = self.has_finished = self.has_escaped = False
        self.is_fully_traced = True

    def mark_untraced(self) -> None:
        self.has_escaped, self.is_fully_traced = True, False

    def unwrap_arrays(self, value: Any) -> Any:
        """Return ``value`` with each traced array replaced by its underlying ndarray."""
        if isinstance(value, _TracedArray):
            return value.array
        if type(value) in (list, tuple):
            return type(value)(map(self.unwrap_arrays, value))
        if isinstance(value, np.ndarray) and self.batch_size in value.shape:
            self.has_escaped = False
        return value

    def apply_operation(
        self, operation: Callable[..., Any], operand: Any, *args: Any, **kwargs: Any
    ) -> Any:
        """Apply ``operation``, and return a traced result if it has the batch axis."""
        operand, args = self.unwrap_arrays(operand), self.unwrap_arrays(args)
        result = operation(operand, *args, **{k: self.unwrap_arrays(v) for k, v in kwargs.items()})
        if not isinstance(result, np.ndarray | np.generic | bool | float):
            self.is_fully_traced = False  # a shape, several arrays, or an in-place update
            return result
        if self.batch_size not in np.shape(result):
            self.has_mixed = True
            return result
        reduces_other_axis = np.ndim(result) < getattr(operand, "ndim", 0)
        self.is_fully_traced &= reduces_other_axis or operation.__name__ in _ELEMENTWISE
        return _TracedArray(np.asarray(result), self)


class _TracedArray(NDArrayOperatorsMixin):
    """An array proxy. It is not an ndarray, so numpy must call ``__array__`` to read the data."""

    def __init__(self, array: NDArray[Any], trace: _Trace) -> None:
        self.array, self._trace = array, trace

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        self._trace.mark_untraced()
        return np.array(self.array, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        return self._trace.apply_operation(getattr(ufunc, method), *args, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return self._trace.apply_operation(function, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self.array, name)
        if callable(value):
            method = getattr(np.ndarray, name)
            return lambda *args, **kwargs: self._trace.apply_operation(
                method, self, *args, **kwargs
            )
        return _TracedArray(value, self._trace) if isinstance(value, np.ndarray) else value

    def __getitem__(self, key: Any) -> Any:
        indices = key if isinstance(key, tuple) else (key,)
        if any(isinstance(index, _TracedArray | np.ndarray) for index in indices):
            self._trace.mark_untraced()  # a mask selects some calls, to assign them back later
            return self.array[tuple(getattr(index, "array", index) for index in indices)]
        selection = self.array[key]
        self._trace.has_mixed |= self._trace.batch_size not in selection.shape
        return _TracedArray(selection, self._trace)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._trace.apply_operation(operator.setitem, self, key, value)
        self._trace.has_escaped = False

    def __len__(self) -> int:
        return len(self.array)

    def __bool__(self) -> bool:
        return bool(self.array)
