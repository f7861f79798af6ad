"""polars and pyarrow frames, through narwhals. They are always edge lists."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import NO_NODE, IntArray, Network
from .adapter import InputAdapter
from .attributes import build_edge_columns
from .capabilities import OutputCapabilities
from .columns import as_column, as_object_array, is_lossless_cast
from .edge_lists import FactorizedIds, factorize_ids
from .edge_tables import EdgeTableAdapter
from .format_detection import detect_input_format
from .input_format import InputFormat
from .options import ReadOptions
from .tables import ALL_ROWS, EdgeListWriter, Table

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=8, bytes_per_edge=48, accepts_instances=False, supports_node_data=False
)


def check_output_type(cls: type, empty_network: Network) -> str | None:
    if empty_network.is_complex:
        return "cannot represent a simplicial complex; use pandas.DataFrame or numpy.ndarray"
    return None


def write_network(cls: type, network: Network) -> Any:
    backend = _get_backend(cls)
    columns = build_edge_columns(network)
    series = [_create_series(str(name), values, backend) for name, values in columns.items()]
    return nw.from_dict({each.name: each for each in series}).to_native()


def _get_backend(cls: type) -> Any:
    """Return the name of the library that defines ``cls`` or its base."""
    libraries = (base.__module__.partition(".")[0] for base in cls.__mro__)
    return next(name for name in libraries if name in ("polars", "pyarrow"))


def _create_series(name: str, values: NDArray[Any], backend: Any) -> nw.Series[Any]:
    if values.dtype != object:
        return nw.new_series(name, np.ascontiguousarray(values), backend=backend)
    try:
        return nw.new_series(name, values.tolist(), backend=backend)
    except (TypeError, ValueError) as error:  # pyarrow's errors derive from these too
        raise ParameterError(
            f"a {backend} column must have one type, but {name!r} has the values "
            f"{values[:5].tolist()!r:.80}; use create_using=pandas.DataFrame"
        ) from error


def has_endpoint_columns(frame: Any) -> bool:
    return bool(_NarwhalsTable(frame).endpoint_pairs)


def create_adapter(frame: Any, options: ReadOptions) -> InputAdapter:
    table = _NarwhalsTable(frame)
    if detect_input_format(table, options) is not InputFormat.EDGE_LIST:
        raise ParameterError(
            f"a {_get_backend(table.cls)} frame must be an edge list; got "
            f"format={options.format!r} and structure={options.structure!r}. Convert it to a "
            "pandas DataFrame or an array"
        )
    return EdgeTableAdapter(table, options, InputFormat.EDGE_LIST)


class _NarwhalsTable(Table):
    is_frame, can_be_matrix, has_column_labels = True, False, True

    def __init__(self, frame: Any) -> None:
        self.cls, self.frame = type(frame), nw.from_native(frame, eager_only=True)
        self.shape, self.column_keys = self.frame.shape, self.frame.columns

    def get_column(self, index: int, rows: slice = ALL_ROWS) -> NDArray[Any]:
        column = self.frame[:, index]
        return _convert_series(column if rows == ALL_ROWS else column[rows])

    def factorize_columns(self, indices: Sequence[int]) -> FactorizedIds:
        columns = [self.frame[:, index] for index in indices]
        is_text = [isinstance(x.dtype, nw.String | nw.Categorical | nw.Enum) for x in columns]
        if all(is_text):
            frames = [column.cast(nw.String).alias("id").to_frame() for column in columns]
            codes, ids = _factorize_strings(nw.concat(frames)["id"])
        elif any(is_text) or len({column.dtype for column in columns}) > 1:
            codes, ids = factorize_ids(np.concatenate([as_object_array(x) for x in columns]))
            if len(set(map(str, ids))) < len(ids):
                raise ParameterError(
                    "an id is a number in one endpoint column and a string in the other; cast "
                    f"the columns {[column.name for column in columns]} to one type"
                )
        else:
            codes, ids = factorize_ids(np.column_stack(list(map(_convert_series, columns))).ravel())
            return FactorizedIds(codes.reshape(-1, len(columns)), ids)
        return FactorizedIds(np.column_stack(np.split(codes, len(columns))), ids)

    def copy_input(self) -> Any:
        return self.frame.clone().to_native()

    def create_writer(self, ids: NDArray[Any], endpoint_columns: Sequence[int]) -> EdgeListWriter:
        return _NarwhalsWriter(self, ids, endpoint_columns)


def _convert_series(series: nw.Series[Any]) -> NDArray[Any]:
    is_numeric = series.dtype.is_integer() or series.dtype.is_float() or series.dtype == nw.Boolean
    if is_numeric and not series.null_count():
        return np.asarray(series.to_numpy())
    return as_object_array(series.to_list())


def _factorize_strings(series: nw.Series[Any]) -> FactorizedIds:
    """Factorize without creating a Python string for each row."""
    native = series.to_native()
    if series.implementation.is_pyarrow():
        encoded = native.combine_chunks().dictionary_encode()
        codes = encoded.indices.fill_null(NO_NODE).to_numpy().astype(np.int64)
        return FactorizedIds(codes, as_object_array(encoded.dictionary.to_pylist()))
    # polars has no faster way to number its strings than by their 64-bit hashes.
    import pandas as pd  # slow to import

    codes, hashes = pd.factorize(native.hash().to_numpy())
    examples = np.empty(len(hashes), np.int64)
    examples[codes] = np.arange(len(codes))
    ids = native.gather(examples)
    if native.null_count() or not ids.gather(codes).equals(native):
        return factorize_ids(as_object_array(native.to_list()))
    return FactorizedIds(codes, as_object_array(ids.to_list()))


class _NarwhalsWriter(EdgeListWriter):
    def __init__(self, table: _NarwhalsTable, ids: NDArray[Any], endpoints: Sequence[int]) -> None:
        self._backend, self._schema = _get_backend(table.cls), dict(table.frame.schema)
        self._ids, self._endpoint_keys = ids, [table.frame.columns[i] for i in endpoints]
        self._numpy_dtypes = {
            name: table.frame[name].drop_nulls()[:0].to_numpy().dtype
            for name, dtype in self._schema.items()
            if dtype.is_integer() or dtype.is_float()
        }

    def build(self, edges: IntArray, columns: Mapping[Hashable, NDArray[Any]]) -> Any:
        series = {str(key): self._create_column(str(key), x) for key, x in columns.items()}
        for key, nodes in zip(self._endpoint_keys, edges.T, strict=True):
            ids = self._ids.take(nodes)
            is_mixed = ids.dtype == object and key in self._numpy_dtypes
            series[key] = self._create_column(key, as_column(ids) if is_mixed else ids)
        ordered = {key: series[key] for key in self._schema if key in series} | series
        return nw.from_dict(ordered).to_native()

    def _create_column(self, name: str, values: NDArray[Any]) -> nw.Series[Any]:
        """Create a series of the input column's type, if that preserves ``values``."""
        series = _create_series(name, values, self._backend)
        dtype = self._schema.get(name, series.dtype)
        if values.dtype != object:
            numpy_dtype = self._numpy_dtypes.get(name)
            if numpy_dtype is None or not is_lossless_cast(values, numpy_dtype):
                return series
        elif name in self._numpy_dtypes and series.dtype == nw.String:
            return series
        return series if series.dtype == dtype else series.cast(dtype)
