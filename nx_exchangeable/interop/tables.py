"""Two-dimensional inputs of any library, before their format is known."""

import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from string import ascii_lowercase
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray
from .columns import is_missing
from .edge_lists import FactorizedIds

type ColumnKind = Literal["integer", "real", "text"]

# Most evidence comes from a corner of the table, so detection takes constant time.
_HEAD_ROWS, _HEAD_COLUMNS = 1000, 12

# The first two pairs take precedence over the others.
_ENDPOINT_NAMES = [
    *[("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt")],
    *[("source", "destination"), ("source", "dest"), ("origin", "destination"), ("u", "v")],
    *[("i", "j"), ("node1", "node2"), ("nodea", "nodeb"), ("pre", "post"), ("ego", "alter")],
    *[("sender", "receiver"), ("sender", "recipient"), ("presynaptic", "postsynaptic")],
    *[("protein1", "protein2"), ("gene1", "gene2"), ("id1", "id2"), ("vertex1", "vertex2")],
]
_ENDPOINT_SUFFIXES = "", "id", "node", "nodeid", "name"
_ENDPOINT_PAIRS = [
    (first + suffix, second + suffix)
    for suffix in _ENDPOINT_SUFFIXES
    for first, second in _ENDPOINT_NAMES
]
_MAX_EDGE_LIST_COLUMNS = 500
ALL_ROWS = slice(None)


class Table:
    """An array, a list of rows or a frame. Each library defines a subclass."""

    cls: type
    shape: tuple[int, int]
    #: The label of each column in a frame, and its index in an array.
    column_keys: Sequence[Hashable]
    is_frame = False
    can_be_matrix = True
    #: Whether an axis has labels other than its positions.
    has_row_labels = False
    has_column_labels = False
    #: Messages that describe the data that was dropped.
    notes: Sequence[str] = ()

    def get_column(self, index: int, rows: slice = ALL_ROWS) -> NDArray[Any]:
        """Return a column as numbers or as objects, with None if missing. It may be a view."""
        raise NotImplementedError

    def get_values(self) -> NDArray[Any]:
        """Return all entries as one array, if ``can_be_matrix``."""
        raise NotImplementedError

    def get_row_labels(self) -> Sequence[Hashable]:
        return range(self.shape[0])

    def get_axis_names(self) -> tuple[Hashable, Hashable]:
        return None, None

    def factorize_columns(self, indices: Sequence[int]) -> FactorizedIds:
        """Return the ids in some columns, with a column of codes for each."""
        raise NotImplementedError

    def read_indices(self, indices: Sequence[int]) -> FactorizedIds | None:
        """Return small non-negative integer ids as their own codes, if that is faster."""
        return None

    def describe_row(self, row: int, indices: Sequence[int]) -> str:
        values = tuple(self.get_column(index, slice(row, row + 1)).tolist()[0] for index in indices)
        return f"row {self.get_row_labels()[row]!r}, {values!r:.80},"

    def copy_input(self) -> Any:
        """Return a copy of the input object that shares nothing mutable with it."""
        raise NotImplementedError

    def create_writer(self, ids: NDArray[Any], endpoint_columns: Sequence[int]) -> EdgeListWriter:
        raise NotImplementedError

    @property
    def is_square(self) -> bool:
        return self.shape[0] == self.shape[1]

    @cached_property
    def head(self) -> list[NDArray[Any]]:
        """The first rows of the first columns."""
        indices = range(min(self.shape[1], _HEAD_COLUMNS))
        return [self.get_column(index, slice(_HEAD_ROWS)) for index in indices]

    @cached_property
    def numeric_head(self) -> list[NDArray[Any] | None]:
        """``head`` as floats, with None for a column that holds text."""
        columns = list(self.head)
        for index, column in enumerate(columns):
            if self.is_square and self.can_be_matrix and parse_floats(column) is None:
                columns[index] = np.delete(column, index)  # an adjacency diagonal is ignored
        return list(map(parse_floats, columns))

    @cached_property
    def column_kinds(self) -> list[ColumnKind]:
        return [_classify_column(column) for column in self.numeric_head]

    @property
    def is_numeric(self) -> bool:
        return "text" not in self.column_kinds

    @cached_property
    def is_binary(self) -> bool:
        if not all(column is not None and _is_binary(column) for column in self.numeric_head):
            return False
        if not self.can_be_matrix:
            return True
        values = parse_floats(self.get_values()) if self.get_values().dtype.kind in "OSUT" else None
        return _is_binary(self.get_values() if values is None else values)

    @cached_property
    def id_columns(self) -> list[int]:
        """The first two columns of text, or else the first two of text or integers."""
        excluded = ("real", "integer") if self.column_kinds.count("text") > 1 else ("real",)
        return [i for i, kind in enumerate(self.column_kinds) if kind not in excluded][:2]

    @cached_property
    def endpoint_pairs(self) -> list[tuple[int, int]]:
        """The pairs of columns that have the usual names of an edge's endpoints."""
        if not self.has_column_labels or self.shape[1] > _MAX_EDGE_LIST_COLUMNS:
            return []
        initials = "".join(map(_normalize_name, self.column_keys))
        if len(initials) == self.shape[1] > 4 and initials in ascii_lowercase:
            return []  # u and v are two of many consecutive letters
        pairs = find_endpoint_pairs(self.column_keys)
        if pairs and self.has_row_labels and self.shape[0] <= 2 * _MAX_EDGE_LIST_COLUMNS:
            # In the adjacency matrix of a word graph, "from" and "to" label rows too.
            rows = set(self.get_row_labels())
            return [pair for pair in pairs if not {self.column_keys[i] for i in pair} <= rows]
        return pairs

    def find_column(self, name: Hashable) -> int | None:
        """Return the index of the column ``name``, ignoring case and padding if that is unique."""
        keys = list(self.column_keys)
        if name in keys:
            return keys.index(name)
        if not isinstance(name, str):
            return None
        matches = [i for i, key in enumerate(keys) if _normalize_name(key) == _normalize_name(name)]
        return matches[0] if len(matches) == 1 else None


class EdgeListWriter:
    """Builds edge lists in the form of a table. It is picklable, and holds none of its rows."""

    #: Whether a column can be added for an attribute that the table lacks.
    can_add_columns = True

    def build(self, edges: IntArray, columns: Mapping[Hashable, NDArray[Any]]) -> Any:
        """Build the list of ``edges``, with their other ``columns`` by column key."""
        raise NotImplementedError

    def format_node_values(self, labels: Sequence[Hashable] | None, values: NDArray[Any]) -> Any:
        return build_node_series(labels, values)


def build_node_series(labels: Sequence[Hashable] | None, values: NDArray[Any]) -> Any:
    import pandas as pd  # slow to import

    return pd.Series(
        values, None if labels is None else pd.Index(list(labels), tupleize_cols=False)
    )


def find_endpoint_pairs(names: Sequence[Any]) -> list[tuple[int, int]]:
    """Return the index pairs of the usual endpoint names among ``names``."""
    indices = {re.sub(r"[\W_]", "", _normalize_name(name)): i for i, name in enumerate(names)}
    pairs = [
        (rank, (indices[first], indices[second]))
        for rank, (first, second) in enumerate(_ENDPOINT_PAIRS)
        if first in indices and second in indices
    ]
    return [pair for _, pair in (pairs[:1] if pairs and pairs[0][0] < 2 else pairs)]


def _normalize_name(name: Any) -> str:
    return name.strip(" \t\ufeff\xa0").lower() if isinstance(name, str) else ""


def format_label(label: Any) -> str:
    """Return the text by which labels match: ``read_csv`` parses row labels but not the header."""
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label).strip()


def parse_floats(values: NDArray[Any]) -> NDArray[Any] | None:
    """Return ``values`` as floats, with NaN for missing ones, or None if some are not numbers."""
    if values.dtype.kind in "biuf":
        return values.astype(float)
    with suppress(TypeError, ValueError, OverflowError):
        floats = [np.nan if is_missing(x) or x == "" else float(x) for x in values.ravel().tolist()]
        return np.reshape(floats, values.shape)
    return None


def _classify_column(floats: NDArray[Any] | None) -> ColumnKind:
    if floats is None:
        return "text"
    return "real" if (np.floor(floats) < floats).any() else "integer"


def _is_binary(values: NDArray[Any]) -> bool:
    if values.dtype.kind not in "biuf":
        return False
    return (
        values.dtype.kind == "b" or not ((values != 0) & (values != 1) & (values == values)).any()
    )
