"""Attribute columns: arrays with one value per node or edge."""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._kernels.networkx_writer import set_items
from ..core.errors import ParameterError
from ..core.network import AttributeColumns, IntArray

#: Attribute values of these types are copied, so that no output shares them with the input.
MUTABLE_TYPES = list, dict, set, bytearray, deque, np.ndarray
_DTYPES = {bool: np.bool_, int: np.int64, float: np.float64}


def as_object_array(values: Collection[Any]) -> NDArray[Any]:
    """Return a 1-D object array of ``values``, which may be tuples or lists."""
    return np.fromiter(values, object, len(values))


def as_column(values: Collection[Any]) -> NDArray[Any]:
    """Return a numeric array if all ``values`` have one numeric type, else an object array."""
    value_types = set(map(type, values))
    if len(value_types) == 1:
        value_type = value_types.pop()
        if value_type in _DTYPES or issubclass(value_type, np.integer | np.floating | np.bool_):
            with suppress(OverflowError):  # ints wider than 64 bits
                return np.fromiter(values, _DTYPES.get(value_type, value_type), len(values))
    return as_object_array(values)


def is_missing(value: Any) -> bool:
    """Return whether ``value`` is None, NaN or pandas.NA. The last two do not equal themselves."""
    equals_itself = value == value
    return value is None or not (equals_itself is True or equals_itself is np.True_)


def is_integer_type(value_type: type) -> bool:
    return value_type is int or issubclass(value_type, np.integer)


def is_index_permutation(labels: Sequence[Any]) -> bool:
    """Return whether the unique ``labels`` are the ints 0..n-1, in any order."""
    if not all(map(is_integer_type, set(map(type, labels)))):
        return False
    return not labels or (min(labels), max(labels)) == (0, len(labels) - 1)


def build_label_index(labels: Sequence[Any]) -> dict[Hashable, int] | None:
    """Map the unique ``labels`` to their indices, or return None if they permute 0..n-1."""
    if is_index_permutation(labels):
        return None
    return dict(zip(labels, range(len(labels)), strict=True))


def drop_default_labels(labels: list[Any]) -> list[Any] | None:
    """Return ``labels``, or None if each label equals its index."""
    is_integer = all(map(is_integer_type, set(map(type, labels))))
    return None if is_integer and labels == list(range(len(labels))) else labels


def argsort_labels(labels: Sequence[Any]) -> IntArray:
    """Return the indices that sort ``labels``, by ``repr`` if they are not comparable."""
    try:
        order = sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        order = sorted(range(len(labels)), key=lambda node: _get_sort_key(labels[node]))
    return np.array(order, np.int64)


def _get_sort_key(label: Any) -> str:
    """Return ``repr(label)``, or an empty string if that may contain a memory address.

    Addresses differ between runs.
    """
    return repr(label) if isinstance(label, str | int | float | tuple) else ""


def fill_attribute_dicts(
    columns: AttributeColumns, dicts: list[dict[Any, Any]]
) -> list[dict[Any, Any]]:
    """Store row i of ``columns`` in ``dicts[i]``, as Python values that file writers accept."""
    for name, values in columns.items():
        set_items(dicts, name, values.tolist())
    return dicts


def collect_keys(dicts: Iterable[Mapping[Any, Any]]) -> list[Any]:
    """Return the union of the keys of ``dicts``, in order of first occurrence."""
    return list(dict.fromkeys(chain.from_iterable(dicts)))


def extract_column(dicts: Iterable[Mapping[Any, Any]], name: Hashable) -> NDArray[Any] | None:
    """Return the value of ``name`` in each of ``dicts``, or None if all values are missing."""
    values = [data.get(name) for data in dicts]
    return as_column(values) if any(value is not None for value in values) else None


def extract_columns(dicts: Sequence[Mapping[Any, Any]]) -> AttributeColumns:
    return drop_missing_columns({name: extract_column(dicts, name) for name in collect_keys(dicts)})


def drop_missing_columns(columns: Mapping[Any, NDArray[Any] | None]) -> dict[Any, NDArray[Any]]:
    return {name: values for name, values in columns.items() if values is not None}


def as_numeric_array(values: NDArray[Any], description: str, advice: str) -> NDArray[Any]:
    """Convert numbers of any type or numeric strings to a numeric array, with NaN for missing.

    ``description`` and ``advice`` are used in the error message.
    """
    if values.dtype.kind in "biuf":
        return values

    def parse_number(value: Any) -> Any:
        if isinstance(value, bool | int | float):
            return value
        try:
            return np.nan if is_missing(value) or value == "" else float(value)
        except TypeError, ValueError:
            has_comma = isinstance(value, str) and value.replace(",", "", 1).strip(" -").isdigit()
            remedy = "for decimal commas, use read_csv(..., decimal=',')" if has_comma else advice
            raise ParameterError(
                f"{description} must be numbers; got {value!r:.60}; {remedy}"
            ) from None

    numeric_values = np.array(list(map(parse_number, values.ravel().tolist()))).reshape(
        values.shape
    )
    # Ints wider than 64 bits give an object array.
    return numeric_values.astype(float) if numeric_values.dtype == object else numeric_values


def to_portable_dtype(values: NDArray[Any]) -> NDArray[Any]:
    """Convert float16 and non-native byte orders, which scipy and pandas do not support."""
    if values.dtype.kind == "f" and values.itemsize == 2:
        return values.astype(np.float32)
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def is_lossless_cast(values: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.array_equal(values.astype(dtype), values))


def is_numeric_column(values: NDArray[Any]) -> bool:
    """Return whether ``values`` holds numbers other than booleans, some of which may be None."""
    if values.dtype != object:
        return values.dtype.kind in "iuf"
    types = set(map(type, values)) - {type(None)}
    return bool(types) and bool not in types and all(issubclass(each, Real) for each in types)


def has_mutable_values(values: Iterable[Any]) -> bool:
    return any(issubclass(each, MUTABLE_TYPES) for each in set(map(type, values)))


def copy_mutable_values(values: NDArray[Any]) -> NDArray[Any]:
    """Return ``values`` with copies of its lists, dicts and sets, which a statistic may modify."""
    if values.dtype != object or values.ndim > 1 or not has_mutable_values(values):
        return values
    return as_object_array([copy_if_mutable(value) for value in values])


def copy_mutable_columns(columns: AttributeColumns) -> AttributeColumns:
    return {name: copy_mutable_values(values) for name, values in columns.items()}


def copy_mutable_items(data: Mapping[Any, Any]) -> dict[Any, Any]:
    return {name: copy_if_mutable(value) for name, value in data.items()}


def copy_if_mutable(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, MUTABLE_TYPES) else value


def as_integer_labels(labels: Sequence[Any] | None) -> IntArray | None:
    """Return ``labels`` as an int64 array, or None unless all are ints that fit in it."""
    if labels and all(map(is_integer_type, set(map(type, labels)))):
        with suppress(OverflowError):
            return np.fromiter(map(int, labels), np.int64, len(labels))
    return None
