"""pandas DataFrames: edge lists, lists of hyperedges, and matrices."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import NO_NODE, IntArray, Network
from .adapter import InputAdapter
from .attributes import build_edge_columns
from .capabilities import OutputCapabilities
from .columns import as_column, copy_mutable_items, copy_mutable_values, drop_default_labels
from .edge_lists import FactorizedIds, HyperedgeListAdapter, check_float_ids, factorize_ids
from .edge_tables import EdgeTableAdapter
from .format_detection import detect_input_format
from .input_format import InputFormat
from .matrices import MatrixAdapter, SparseEntries, parse_matrix_entries
from .options import ReadOptions
from .table_checks import UNNAMED_COLUMN
from .tables import ALL_ROWS, EdgeListWriter, Table, build_node_series, format_label

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=8, bytes_per_edge=32, accepts_instances=False, supports_node_data=False
)

_MAX_CONVERTED_SIZE = 10**6
_TEXT_ADVICE = "put row labels in the index, as read_csv(..., index_col=0) does"


def check_output_type(cls: type, empty_network: Network) -> str | None:
    return None


def write_network(cls: type, network: Network) -> Any:
    """Return an edge list, or for a complex one row of nodes per simplex."""
    if not network.is_complex:
        return cls(build_edge_columns(network))
    ids = np.arange(network.num_nodes) if network.labels is None else as_column(network.labels)
    return cls(dict(enumerate(_build_simplex_columns(ids, network.edges))))


def _build_simplex_columns(ids: NDArray[Any], rows: IntArray) -> list[Any]:
    """Return the id columns. Padded columns use a nullable dtype, so ints stay ints."""
    nullable = pd.array(ids)
    return [
        nullable.take(nodes, allow_fill=True) if (nodes == NO_NODE).any() else ids.take(nodes)
        for nodes in rows.T
    ]


def has_endpoint_columns(frame: Any) -> bool:
    return bool(_FrameTable(frame).endpoint_pairs)


def create_adapter(frame: Any, options: ReadOptions) -> InputAdapter:
    table = _FrameTable(frame)
    input_format = detect_input_format(table, options)
    if input_format is InputFormat.EDGE_INDEX:
        raise ParameterError("format='edge_index' requires an array; pass the transpose of G")
    _check_unique_labels(table.frame, "columns")
    if input_format is InputFormat.HYPEREDGES:
        return _SimplexFrameAdapter(table, options)
    if input_format is InputFormat.EDGE_LIST:
        adapter = EdgeTableAdapter(table, options, input_format)
        adapter._graph_data = dict(frame.attrs)
        return adapter
    _check_unique_labels(table.frame, "index")
    return _MatrixFrameAdapter(table, input_format, options)


class _FrameTable(Table):
    is_frame = True

    def __init__(self, frame: Any) -> None:
        self.cls, self._input = type(frame), frame
        self.frame = frame = self._drop_empty_lines(frame)
        self.shape, self.column_keys = frame.shape, _list_labels(frame.columns)
        # A saved frame has the header "0", "1", and so on.
        is_saved_range = frame.columns.name is None and all(
            key == str(index) for index, key in enumerate(self.column_keys)
        )
        self.has_column_labels = not (is_saved_range or _is_positional(frame.columns))
        self.has_row_labels = not _is_positional(frame.index)

    def _drop_empty_lines(self, frame: Any) -> Any:
        """Drop the unlabeled, empty rows and columns that spreadsheets append."""
        while frame.shape[1] > 2 and len(frame):
            key = frame.columns[-1]
            is_unnamed = isinstance(key, str) and UNNAMED_COLUMN.fullmatch(key)
            is_extra = frame.shape[1] != len(frame) and _is_positional(frame.columns)
            is_empty = (is_unnamed or is_extra) and frame.iloc[:, -1].isna().all()
            if not is_empty:
                break
            frame, self.notes = frame.iloc[:, :-1], ["Dropped the empty columns without a name."]
        is_default = isinstance(frame.index, pd.RangeIndex)
        if frame.shape[0] != frame.shape[1] and is_default and frame.size:
            while len(frame) > 1 and pd.isna(frame.iat[-1, 0]) and frame.iloc[-1].isna().all():
                frame = frame.iloc[:-1]
        elif not is_default and frame.index.nlevels == 1 and frame.index.hasnans:
            frame = frame[frame.index.notna() | frame.notna().any(axis=1)]
        if num_empty := len(self._input) - len(frame):
            self.notes = [*self.notes, f"Dropped {num_empty:,} empty rows."]
        return frame

    def get_column(self, index: int, rows: slice = ALL_ROWS) -> NDArray[Any]:
        if self._is_small_array:
            return self._values[rows, index]
        column = self.frame.iloc[rows, index]
        is_numeric = column.dtype.kind in "biuf"
        if is_numeric and (isinstance(column.dtype, np.dtype) or not column.hasnans):
            return np.asarray(column.to_numpy())
        return np.asarray(column.astype(object).to_numpy(copy=True, na_value=None))

    @cached_property
    def _dtypes(self) -> set[Any]:
        return set(self.frame.dtypes.tolist())

    @cached_property
    def _is_small_array(self) -> bool:
        """Whether converting the whole frame is exact, and faster than indexing its columns."""
        if self.frame.size > _MAX_CONVERTED_SIZE or len(self._dtypes) != 1:
            return False
        return all(isinstance(each, np.dtype) and each.kind in "biuf" for each in self._dtypes)

    @cached_property
    def _values(self) -> NDArray[Any]:
        frame, dtypes = self.frame, self._dtypes
        if not all(dtype.kind in "biuf" for dtype in dtypes):
            return np.asarray(frame.to_numpy(object))
        if all(isinstance(dtype, np.dtype) for dtype in dtypes):
            return np.asarray(frame.to_numpy(np.result_type(*dtypes or [float])))
        return np.asarray(frame.to_numpy(float, na_value=np.nan))

    def get_values(self) -> NDArray[Any]:
        return self._values

    @cached_property
    def _row_labels(self) -> Sequence[Hashable]:
        return _list_labels(self.frame.index)

    def get_row_labels(self) -> Sequence[Hashable]:
        return self._row_labels

    def get_axis_names(self) -> tuple[Hashable, Hashable]:
        return self.frame.index.name, self.frame.columns.name

    def factorize_columns(self, indices: Sequence[int]) -> FactorizedIds:
        columns = [self.frame.iloc[:, index] for index in indices]
        codes, ids = factorize_ids(_concatenate_columns(columns))
        if ids.dtype == object and len({column.dtype for column in columns}) > 1:
            texts = pd.Index([str(x) for x in ids])
            if len(duplicates := texts[texts.duplicated()]):
                raise ParameterError(
                    f"the id {duplicates[0]} is a number in one column and a string in another; "
                    "convert the columns to one dtype, as read_csv(..., dtype=str) does"
                )
        return FactorizedIds(np.column_stack(np.split(codes, len(columns))), ids)

    def copy_input(self) -> Any:
        frame = self._input.copy()
        for index, dtype in enumerate(frame.dtypes):
            if pd.api.types.is_object_dtype(dtype):
                values = copy_mutable_values(frame.iloc[:, index].to_numpy())
                frame.isetitem(index, pd.Series(values, frame.index, object))
        return frame

    def create_writer(self, ids: NDArray[Any], endpoint_columns: Sequence[int]) -> _FrameWriter:
        return _FrameWriter(self.frame, ids, endpoint_columns)


def _list_labels(axis: Any) -> Sequence[Hashable]:
    if isinstance(axis, pd.RangeIndex):
        return range(axis.start, axis.stop, axis.step)
    labels: list[Hashable] = axis.tolist()
    return labels


def _is_positional(axis: Any) -> bool:
    """Return whether ``axis`` has no name and counts from 0, or from 1 as in R."""
    if isinstance(axis.name, str) or axis.dtype.kind not in "iu":
        return False
    start = int(axis[0]) if len(axis) else 0
    if start not in (0, 1) or (len(axis) and axis[-1] != start + len(axis) - 1):
        return False
    return bool(axis.equals(pd.RangeIndex(start, start + len(axis))))


def _check_unique_labels(frame: Any, axis: str) -> None:
    if not (labels := getattr(frame, axis)).is_unique:
        duplicate = labels[labels.duplicated()].tolist()[0]
        raise ParameterError(
            f"the labels in DataFrame.{axis} must be unique; got the duplicate {duplicate!r}"
        )


def _concatenate_columns(columns: list[Any]) -> Any:
    """Concatenate ``columns`` in a dtype that represents every id exactly."""
    if len({column.dtype for column in columns}) > 1:
        for column in columns:
            if column.dtype.kind == "f":
                check_float_ids(column.dropna().to_numpy())
        # pandas would cast mixed integer types, or ints and floats, to float.
        is_signed = all(column.dtype.kind == "i" for column in columns)
        columns = columns if is_signed else [column.astype(object) for column in columns]
    return pd.concat(columns, ignore_index=True)


def _cast_if_lossless(values: NDArray[Any], dtype: Any) -> Any:
    """Return ``values`` as a pandas array of ``dtype``, or None if the cast changes a value."""
    series = pd.Series(values, dtype=values.dtype)
    if isinstance(dtype, pd.CategoricalDtype) and not series.dropna().isin(dtype.categories).all():
        return None
    with suppress(TypeError, ValueError, OverflowError), np.errstate(invalid="ignore"):
        cast, is_known = series.astype(dtype), series.notna()
        if (cast[is_known].to_numpy(object) == series[is_known].to_numpy(object)).all():
            return cast.array
    return None


class _FrameWriter(EdgeListWriter):
    def __init__(self, frame: Any, ids: NDArray[Any], endpoint_columns: Sequence[int]) -> None:
        self._cls, self._columns, self._attrs = type(frame), frame.columns, dict(frame.attrs)
        self._dtypes, self._ids = frame.dtypes.to_dict(), ids
        self._endpoint_keys = [frame.columns[index] for index in endpoint_columns]

    @cached_property
    def _endpoint_ids(self) -> list[Any]:
        """The ids in the dtype of each endpoint column, or None if it cannot represent them all."""
        return [_cast_if_lossless(self._ids, self._dtypes[key]) for key in self._endpoint_keys]

    def build(self, edges: IntArray, columns: Mapping[Hashable, NDArray[Any]]) -> Any:
        arrays = {key: self._cast_column(key, values) for key, values in columns.items()}
        for key, ids, nodes in zip(self._endpoint_keys, self._endpoint_ids, edges.T, strict=True):
            is_cast = ids is not None
            arrays[key] = ids.take(nodes) if is_cast else self._cast_column(key, self._ids[nodes])
        return self.build_frame(arrays)

    def build_frame(self, arrays: dict[Any, Any]) -> Any:
        """Build a DataFrame that starts with the input's columns, in their input order."""
        frame = self._cls(
            {key: None for key in self._columns if key in arrays} | arrays, copy=False
        )
        frame.columns.name, frame.attrs = self._columns.name, copy_mutable_items(self._attrs)
        return frame

    def _cast_column(self, key: Hashable, values: NDArray[Any]) -> Any:
        """Cast ``values`` to the dtype of the input column ``key`` if that preserves them."""
        dtype = self._dtypes.get(key, values.dtype)
        if dtype == values.dtype:
            return pd.Series(values, dtype=dtype, copy=False)
        if values.dtype == object and key not in self._endpoint_keys:
            return pd.array(values, dtype)  # the values were read from this dtype
        cast = _cast_if_lossless(values, dtype)
        return values if cast is None else cast


class _SimplexFrameAdapter(HyperedgeListAdapter):
    input_format = InputFormat.HYPEREDGES

    def __init__(self, table: _FrameTable, options: ReadOptions) -> None:
        self.cls, self._input, self.notes = table.cls, table.frame, table.notes
        self._keys, self._graph_data = table.column_keys, dict(table.frame.attrs)
        indices = range(table.shape[1])
        describe_row = partial(table.describe_row, indices=indices)
        self._set_simplices(table.factorize_columns(indices), options, describe_row)
        self._writer = table.create_writer(self._ids, [])

    def format_node_values(self, values: NDArray[Any]) -> Any:
        return build_node_series(self.network.labels, values)

    def build_output(self, network: Network, create_using: Any) -> Any:
        columns = _build_simplex_columns(self._ids, network.edges)
        return self._writer.build_frame(dict(zip(self._keys, columns, strict=False)))


class _MatrixFrameAdapter(MatrixAdapter):
    def __init__(self, table: _FrameTable, input_format: InputFormat, options: ReadOptions) -> None:
        frame, self.notes = table.frame, list(table.notes)
        self.cls, self._input, self._graph_data = table.cls, table._input, dict(frame.attrs)
        self._index, self._columns = frame.axes
        self._column_order: IntArray | None = None
        if input_format is InputFormat.BIADJACENCY:
            labels, values = self._label_node_sets(table), table.get_values()
        else:
            labels, values = self._align_axes(table, options)
        entries = SparseEntries.from_dense(parse_matrix_entries(values, input_format, _TEXT_ADVICE))
        is_labeled = table.has_row_labels or table.has_column_labels
        super().__init__(entries, input_format, options, drop_default_labels(labels))
        self.null_ambiguity = None if is_labeled else self.null_ambiguity
        is_same_shape = values.shape == frame.shape
        self._dtypes = _group_columns_by_dtype(table, entries.values) if is_same_shape else {}

    def _label_node_sets(self, table: _FrameTable) -> list[Any]:
        rows, columns = table.get_row_labels(), table.column_keys
        if not (table.has_row_labels or table.has_column_labels) and 0 in rows[:1]:
            return list(range(sum(table.shape)))
        column_texts = set(map(format_label, columns))
        if not (shared := [label for label in rows if format_label(label) in column_texts]):
            return [*rows, *columns]
        self.notes = [
            *self.notes,
            f"{len(shared):,} labels, such as {shared[0]!r}, name both a row and a column, which "
            "are treated as different nodes.",
        ]
        return [*(("row", x) for x in rows), *(("column", x) for x in columns)]

    def _align_axes(self, table: _FrameTable, options: ReadOptions) -> tuple[list[Any], Any]:
        """Return the node labels, and the entries with their columns in the order of their rows."""
        values = table.get_values()
        rows, columns = list(table.get_row_labels()), list(table.column_keys)
        if rows == columns:
            return rows, values
        indices = {format_label(label): index for index, label in enumerate(rows)}
        column_texts = list(map(format_label, columns))
        if len(indices) < len(rows) or len(set(column_texts)) < len(columns):
            raise ParameterError(
                "the labels of G must be unique as text, without surrounding white space; got the "
                f"rows {rows!r:.60} and the columns {columns!r:.60}"
            )
        extra = [x for x, text in zip(columns, column_texts, strict=True) if text not in indices]
        has_both_labels = table.has_row_labels and table.has_column_labels
        if extra and table.is_square and (len(extra) == len(columns) or not has_both_labels):
            return columns if table.has_column_labels and not table.has_row_labels else rows, values
        if len(extra) == len(columns):
            raise ParameterError(
                "an adjacency matrix must be square, or share labels between its rows and columns; "
                f"got shape {table.shape}"
            )
        indices |= {format_label(label): index for index, label in enumerate(extra, len(rows))}
        column_indices = np.array([indices[text] for text in column_texts], np.int64)
        if len(indices) == len(rows) == len(columns):
            self._column_order = column_indices
            return rows, values.take(column_indices.argsort(), axis=1)
        # Only a square matrix on all labels can hold every sample.
        values = parse_matrix_entries(values, InputFormat.BIADJACENCY, _TEXT_ADVICE)
        fill_value = np.nan if options.missing == "unknown" else False
        square = np.full((len(indices),) * 2, fill_value, np.result_type(values, fill_value))
        square[: len(rows), column_indices] = values
        if options.missing == "auto" and np.isnan(values).any() and values.all():
            raise options.create_missing_error("it has NaN entries but no zeros, as pivot gives")
        labels = [*rows, *extra]
        self._index = self._columns = pd.Index(labels, tupleize_cols=False)
        self.notes = [*self.notes, f"The matrix was extended to all {len(labels):,} labels."]
        return labels, square

    def format_node_values(self, values: NDArray[Any]) -> Any:
        return build_node_series(self.network.labels, values)

    def can_build_output(self, create_using: Any) -> bool:
        return create_using is self.cls or super().can_build_output(create_using)

    def build_output(self, network: Network, create_using: Any) -> Any:
        if create_using is not None:
            return super().build_output(network, create_using)
        array = self._build_dense_array(network)
        if self._column_order is not None:
            array = array.take(self._column_order, axis=1)
        frame = self.cls(array, self._index.view(), self._columns.view(), copy=False)
        if self._dtypes and array.dtype == self._dtype:
            frame = self._restore_dtypes(frame)
        frame.attrs = copy_mutable_items(self._graph_data)
        return frame

    def _restore_dtypes(self, frame: Any) -> Any:
        """Cast the columns to their input dtypes, with one ``astype`` call per dtype."""
        parts = [frame.iloc[:, indices].astype(dtype) for dtype, indices in self._dtypes.items()]
        order = np.concatenate(list(self._dtypes.values())).argsort()
        return pd.concat(parts, axis=1).iloc[:, order]


def _group_columns_by_dtype(table: _FrameTable, values: NDArray[Any]) -> dict[Any, list[int]]:
    """Return the column indices of each dtype in ``table``.

    Return an empty dict if all columns have the dtype of ``values``, or if some dtype cannot
    represent all ``values``.
    """
    if table._dtypes == {values.dtype}:
        return {}
    columns_by_dtype: dict[Any, list[int]] = {}
    for column_index, dtype in enumerate(table.frame.dtypes):
        columns_by_dtype.setdefault(dtype, []).append(column_index)
    is_lossless = all(
        dtype.kind in "biuf" and _cast_if_lossless(values, dtype) is not None
        for dtype in columns_by_dtype
    )
    return columns_by_dtype if is_lossless else {}
