"""NumPy arrays and Python sequences of rows."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import NO_NODE, IntArray, Network, pad_simplices, relabel_edges
from .adapter import InputAdapter
from .capabilities import OutputCapabilities
from .columns import as_column, as_integer_labels, is_lossless_cast
from .edge_lists import FactorizedIds, HyperedgeListAdapter, factorize_ids, get_compact_span
from .edge_tables import EdgeTableAdapter
from .format_detection import detect_input_format, get_requested_format
from .input_format import InputFormat
from .matrices import MatrixAdapter, extract_dense_entries, parse_matrix_entries
from .options import ReadOptions
from .tables import ALL_ROWS, EdgeListWriter, Table, build_node_series

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=0, bytes_per_edge=16, accepts_instances=False, supports_node_data=False
)

_ROW_TYPES = tuple, list, set, frozenset, range, np.ndarray


def check_output_type(cls: type, empty_network: Network) -> str | None:
    return None if cls is np.ndarray else "is not supported; use numpy.ndarray itself"


def write_network(cls: type, network: Network) -> IntArray:
    """Return an edge array of the node labels if they are ints, else of the node indices."""
    ids = as_integer_labels(network.labels)
    if ids is not None and network.has_mixed_sizes and (ids == NO_NODE).any():
        raise ParameterError(
            f"create_using=numpy.ndarray cannot represent the node label {NO_NODE}, which is the "
            "padding value for simplices of mixed sizes"
        )
    edges = network.edges if ids is None else relabel_edges(network.edges, ids)
    return edges if network.layers is None else np.column_stack([edges, network.layers])


def create_adapter(G: Any, options: ReadOptions) -> InputAdapter:
    if isinstance(G, np.ndarray):
        if G.dtype.names:
            raise TypeError(
                f"the input must not be a structured array; got the fields {G.dtype.names!r:.60}. "
                "Pass pandas.DataFrame(array)"
            )
        return _read_table(_ArrayTable(G, None), options)
    rows = list(G() if isinstance(G, nx.classes.reportviews.OutMultiEdgeView) else G)
    row_types = set(map(type, rows))
    if not all(issubclass(row_type, _ROW_TYPES) for row_type in row_types):
        invalid_row = next(row for row in rows if not isinstance(row, _ROW_TYPES))
        raise TypeError(
            f"each item of an edge list must be a pair of nodes; got {invalid_row!r:.60}"
        )
    row_type = list if row_types == {list} else tuple
    values, sizes = list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.int64)
    if options.structure == "simplicial" or options.format == "hyperedges":
        get_requested_format(options)
        return _SimplexSequenceAdapter(rows, as_column(values), sizes, row_type, options)
    if len(unique_sizes := np.unique(sizes)) > 1:
        raise ParameterError(
            "the rows of an edge list must have equal lengths; got the lengths "
            f"{unique_sizes.tolist()}. For hyperedges, pass "
            f"{options.format_call(format='hyperedges', directed=None)}"
        )
    if values and isinstance(values[-1], dict) and options.format == options.structure == "auto":
        raise ParameterError(
            f"the rows of G end with a dict, as in {rows[-1]!r:.60}; build a graph from them, as "
            "networkx.Graph(G) or networkx.DiGraph(G) does"
        )
    width = sizes[0] if rows else 3 if options.structure == "multiplex" else 2
    return _read_table(_ArrayTable(as_column(values).reshape(len(rows), width), row_type), options)


def _read_table(table: _ArrayTable, options: ReadOptions) -> InputAdapter:
    input_format = detect_input_format(table, options)
    if input_format.is_matrix:
        return _DenseMatrixAdapter(table, input_format, options)
    if input_format is InputFormat.HYPEREDGES:
        return _SimplexArrayAdapter(table, options)
    if input_format is InputFormat.EDGE_INDEX:
        options.reject_unused(("format", "num_nodes"), input_format.value)
        if table.shape[0] != 2:
            raise ParameterError(f"format='edge_index' requires two rows; got shape {table.shape}")
    return EdgeTableAdapter(table.to_edge_rows(input_format), options, input_format)


class _ArrayTable(Table):
    """``row_type`` is the type of the rows if the input is a list. Tuples are never a matrix."""

    def __init__(self, array: NDArray[Any], row_type: type | None) -> None:
        if array.shape == (0,):
            array = array.reshape(0, 2)
        if array.ndim != 2:
            raise ParameterError(
                f"G must be 2-dimensional (a matrix, or one row per edge); got shape {array.shape}"
            )
        self.cls, self.row_type = list if row_type else type(array), row_type
        self.can_be_matrix, self.array, self.is_transposed = row_type is not tuple, array, False
        self._set_values(np.asarray(array))

    def _set_values(self, values: NDArray[Any]) -> None:
        self._values, self.shape = values, (values.shape[0], values.shape[1])
        self.column_keys = range(self.shape[1])

    def to_edge_rows(self, input_format: InputFormat) -> _ArrayTable:
        """Return the table with one row per edge, and without masked rows."""
        is_transposed = input_format is InputFormat.EDGE_INDEX
        if not (is_transposed or np.ma.is_masked(self.array)):
            return self
        table = _ArrayTable(self.array, self.row_type)
        rows, table.is_transposed = self.array.T if is_transposed else self.array, is_transposed
        if np.ma.is_masked(rows):
            is_masked = np.ma.getmaskarray(rows).any(axis=1)
            rows, table.notes = rows[~is_masked], [f"Dropped {is_masked.sum():,} masked rows."]
        table._set_values(np.asarray(rows))
        return table

    def get_column(self, index: int, rows: slice = ALL_ROWS) -> NDArray[Any]:
        column = self._values[rows, index]
        return column if column.dtype.kind in "biuf" else as_column(column.tolist())

    def get_values(self) -> NDArray[Any]:
        return self._values

    def _select_columns(self, indices: Sequence[int]) -> NDArray[Any]:
        return self._values[:, :2] if tuple(indices) == (0, 1) else self._values[:, indices]

    def read_indices(self, indices: Sequence[int]) -> FactorizedIds | None:
        pairs = self._select_columns(indices)
        if span := get_compact_span(pairs):
            return FactorizedIds(np.ascontiguousarray(pairs, np.int64), np.arange(span))
        return None

    def factorize_columns(self, indices: Sequence[int]) -> FactorizedIds:
        codes, ids = factorize_ids(self._select_columns(indices).ravel())
        return FactorizedIds(codes.reshape(-1, len(indices)), ids)

    def copy_input(self) -> Any:
        return _copy_array_input(self.array, self.row_type)

    def create_writer(self, ids: NDArray[Any], endpoint_columns: Sequence[int]) -> EdgeListWriter:
        return _ArrayWriter(self, ids, endpoint_columns)


class _ArrayWriter(EdgeListWriter):
    can_add_columns = False

    def __init__(self, table: _ArrayTable, ids: NDArray[Any], endpoints: Sequence[int]) -> None:
        self._cls, self._row_type, self._dtype = table.cls, table.row_type, table.array.dtype
        self._ids, self._endpoint_columns = ids, list(endpoints)
        self._width, self._is_transposed = table.shape[1], table.is_transposed

    def build(self, edges: IntArray, columns: Mapping[Hashable, NDArray[Any]]) -> Any:
        rows = _cast_if_lossless(self._ids.take(edges), self._dtype)
        if self._width > 2 or self._endpoint_columns != [0, 1]:
            # A column whose attribute was dropped holds ones.
            ones = np.ones(len(rows), np.int8)
            others = [i for i in range(self._width) if i not in self._endpoint_columns]
            values = [_cast_if_lossless(columns.get(i, ones), self._dtype) for i in others]
            order = np.argsort(self._endpoint_columns + others)
            rows = np.column_stack([rows, *values]).take(order, axis=1)
        rows = rows.T if self._is_transposed else rows
        return _convert_to_input_type(rows, self._cls, self._row_type)

    def format_node_values(self, labels: Sequence[Hashable] | None, values: NDArray[Any]) -> Any:
        return _format_values_by_id(labels, values)


def _format_values_by_id(labels: Sequence[Hashable] | None, values: NDArray[Any]) -> Any:
    """Return an array if the ids are 0..n-1, a Series for other integers, and else a dict."""
    if labels is None:
        return values
    if as_integer_labels(labels) is None:
        return dict(zip(labels, values.tolist(), strict=True))
    return build_node_series(labels, values)


def _copy_array_input(array: NDArray[Any], row_type: type | None) -> Any:
    return array.copy() if row_type is None else _convert_to_input_type(array, list, row_type)


def _convert_to_input_type(array: NDArray[Any], cls: type, row_type: type | None) -> Any:
    return array.view(cls) if row_type is None else list(map(row_type, array.tolist()))


class _DenseMatrixAdapter(MatrixAdapter):
    def __init__(self, table: _ArrayTable, input_format: InputFormat, options: ReadOptions) -> None:
        self.cls, self._row_type, self._input = table.cls, table.row_type, table.array
        advice = "pass labels as the index and the columns of a DataFrame"
        entries = parse_matrix_entries(table.array, input_format, advice)
        if np.ma.is_masked(entries) and options.missing == "auto":
            options = replace(options, missing="unknown")
        super().__init__(extract_dense_entries(entries), input_format, options)

    def copy_input(self) -> Any:
        return _copy_array_input(self._input, self._row_type)

    def build_output(self, network: Network, create_using: Any) -> Any:
        if create_using is not None:
            return super().build_output(network, create_using)
        if not issubclass(self.cls, np.ma.MaskedArray):
            return _convert_to_input_type(
                self._build_dense_array(network), self.cls, self._row_type
            )
        mask = np.zeros(self._shape, bool)
        mask[tuple(self._unknown_indices.T)] = True
        return np.ma.MaskedArray(self._build_dense_array(network, fill_value=0), mask)


class _SimplexArrayAdapter(HyperedgeListAdapter):
    """One row of nodes per simplex, padded with -1, NaN or a mask."""

    input_format = InputFormat.HYPEREDGES

    def __init__(self, table: _ArrayTable, options: ReadOptions) -> None:
        self.cls, self._row_type, self._input = table.cls, table.row_type, table.array
        rows, self._dtype = table.get_values(), table.array.dtype
        is_present = ~np.ma.getmaskarray(table.array)
        if rows.dtype.kind == "i":
            is_present &= rows != NO_NODE
        codes = np.full(rows.shape, NO_NODE)
        present_codes, ids = factorize_ids(rows[is_present])
        codes[is_present] = present_codes
        describe_row = partial(table.describe_row, indices=range(table.shape[1]))
        self._set_simplices(FactorizedIds(codes, ids), options, describe_row)

    def copy_input(self) -> Any:
        return _copy_array_input(self._input, self._row_type)

    def format_node_values(self, values: NDArray[Any]) -> Any:
        return _format_values_by_id(self.network.labels, values)

    def can_build_output(self, create_using: Any) -> bool:
        return False  # numpy.ndarray requests an integer edge array

    def build_output(self, network: Network, create_using: Any) -> Any:
        rows = self._ids.take(network.edges).astype(self._dtype, copy=False)
        if network.has_mixed_sizes:
            if self._dtype.kind not in "ifO":
                rows = rows.astype(np.int64 if self._dtype.kind == "u" else object)
            rows[network.edges == NO_NODE] = {"i": NO_NODE, "f": np.nan}.get(rows.dtype.kind)
        return _convert_to_input_type(rows, self.cls, self._row_type)


def _cast_if_lossless(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Cast ``values`` to the input's ``dtype`` if that preserves them."""
    if values.dtype == dtype:
        return values
    if dtype.kind in "UST":
        return values.astype(dtype.kind)
    return values.astype(dtype) if is_lossless_cast(values, dtype) else values


class _SimplexSequenceAdapter(HyperedgeListAdapter):
    """A Python sequence of simplices, whose rows are not padded."""

    cls, input_format = list, InputFormat.HYPEREDGES

    def __init__(
        self,
        simplices: list[Any],
        members: NDArray[Any],
        sizes: IntArray,
        row_type: type,
        options: ReadOptions,
    ) -> None:
        self._row_type, self._input = row_type, simplices
        codes, ids = factorize_ids(members)
        rows = pad_simplices(codes, sizes, min_width=2 if len(sizes) else 3)
        self._set_simplices(FactorizedIds(rows, ids), options, lambda i: f"simplex {i}")

    def copy_input(self) -> Any:
        return list(map(self._row_type, self._input))

    def build_output(self, network: Network, create_using: Any) -> Any:
        labeled_edges = self.network.replace_fields(edges=network.edges).get_labeled_edges()
        return list(map(self._row_type, labeled_edges))
