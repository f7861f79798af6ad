"""Types of edges and nodes.

A type is a set of literal values. It usually has one value. It has several for a node pair with
edges in several layers or with parallel edges of different types, and none for an edge or node
without the attribute.
"""

import math
from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray
from ..interop.columns import is_missing

type TypeSet = frozenset[Hashable]
NO_TYPE: TypeSet = frozenset()


class TypeColumn(NamedTuple):
    """A list of ``types``, not necessarily unique, and an index into it per edge or node."""

    types: list[TypeSet]
    indices: IntArray

    @classmethod
    def from_values(cls, values: NDArray[Any]) -> TypeColumn:
        if values.dtype != object and values.ndim == 1:
            unique_values, indices = np.unique(values, return_inverse=True)
            return cls(list(map(as_type_set, unique_values.tolist())), indices)
        items = values.tolist()
        if not all(issubclass(item_class, Hashable) for item_class in set(map(type, items))):
            items = list(map(as_type_set, items))
        index_by_value = {value: i for i, value in enumerate(dict.fromkeys(items))}
        indices = np.fromiter(map(index_by_value.__getitem__, items), np.int64, len(items))
        return cls(list(map(as_type_set, index_by_value)), indices)


def as_type_set(value: Any) -> TypeSet:
    """Convert an attribute value to a type. A set or a list holds several values."""
    values = value if isinstance(value, set | frozenset | list | np.ndarray) else [value]
    return frozenset(_to_literal(item) for item in values if not is_missing(item)) - {""}


def _to_literal(value: Any) -> Any:
    """Convert ``value`` to a Python literal, so that a motif name can contain it.

    Integral floats become ints, because file formats turn 1 into 1.0.
    """
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if issubclass(type(value), Real) and abs(value) != math.inf:
        return int(value) if value % 1 == 0 else float(value)
    if isinstance(value, tuple):
        return tuple(map(_to_literal, value))
    # str() of a string enum member gives its name, but the member compares equal to its value.
    return "".join(value) if isinstance(value, str) else str(value)


def sort_unique_types(types: Iterable[TypeSet]) -> tuple[TypeSet, ...]:
    """Return the unique ``types`` in a total order that does not depend on the input."""
    return tuple(
        sorted(set(types), key=lambda type_: (len(type_), sorted(map(_get_sort_key, type_))))
    )


def _get_sort_key(value: Any) -> tuple[bool, Any]:
    """Return a key that sorts numbers first, by value, and then other values by repr."""
    return (False, value) if isinstance(value, Real) else (True, repr(value))


def format_type(type_: TypeSet) -> str:
    """Return the literal of the only value in ``type_``, or else a set literal."""
    values = ", ".join(map(repr, sorted(type_, key=_get_sort_key)))
    return values if len(type_) == 1 else f"{{{values}}}"
