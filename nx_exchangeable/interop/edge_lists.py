"""Edge lists and simplex lists, whose node ids may have any magnitude or type."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.edge_arrays import mask_present_nodes
from ..core.errors import ParameterError
from ..core.limits import check_memory, check_size
from ..core.network import NO_NODE, IntArray, Network, relabel_edges
from ..core.row_operations import is_compact_range
from .adapter import BYTES_PER_NODE, InputAdapter
from .columns import argsort_labels, as_column, as_object_array, is_integer_type
from .options import ReadOptions


class FactorizedIds(NamedTuple):
    #: The index in ``ids`` of each value, or ``NO_NODE`` for a missing value.
    codes: IntArray
    #: The unique ids: ints in ascending order, other types in order of first occurrence.
    ids: NDArray[Any]

    def sort_ids(self) -> FactorizedIds:
        """Return an equivalent factorization with sorted ``ids``."""
        if self.ids.dtype.kind in "iuf":
            return self
        order = argsort_labels(self.ids.tolist())
        return FactorizedIds(relabel_edges(self.codes, order.argsort()), self.ids.take(order))

    def strip_ids(self) -> FactorizedIds:
        """Merge string ids that differ only in surrounding white space. A blank id is missing."""
        if self.ids.dtype.kind not in "OUT":
            return self
        ids = self.ids.tolist()
        stripped = [x.strip() or None if isinstance(x, str) else x for x in ids]
        if stripped == ids:
            return self
        codes, unique_ids = factorize_ids(as_object_array(stripped))
        return FactorizedIds(relabel_edges(self.codes, codes), unique_ids)

    def apply_options(self, options: ReadOptions) -> FactorizedIds:
        if options.num_nodes is not None:
            return self._extend_to_range(options.num_nodes)
        return self.sort_ids() if options.sort_ids else self

    def _extend_to_range(self, num_nodes: int) -> FactorizedIds:
        """Return an equivalent factorization whose ids are ``range(num_nodes)``."""
        ids = self.ids
        is_integer = ids.dtype.kind in "iuf"
        if len(ids) and not (is_integer and ids[0] >= 0 and ids[-1] < num_nodes):
            example = ids[-1:] if is_integer and ids[0] >= 0 else ids[:1]
            raise ParameterError(
                f"num_nodes={num_nodes} requires integer ids from 0 to {num_nodes - 1}; got the id "
                f"{example.tolist()[0]!r:.60}"
            )
        check_size(num_nodes)
        check_memory(BYTES_PER_NODE * num_nodes, f"num_nodes={num_nodes:,}")
        return FactorizedIds(relabel_edges(self.codes, ids.astype(np.int64)), np.arange(num_nodes))

    @property
    def labels(self) -> list[Any] | None:
        ids = self.ids
        is_index_range = ids.dtype.kind in "iuf" and (ids == np.arange(len(ids))).all()
        if is_index_range or not len(ids):
            return None
        return list((ids.astype(np.int64) if ids.dtype.kind == "f" else ids).tolist())


def factorize_ids(values: Any) -> FactorizedIds:
    """Encode a 1-D array or a Series as indices into its unique values."""
    dtype_kind = values.dtype.kind if isinstance(values.dtype, np.dtype) else "O"
    if dtype_kind in "iu":
        return _factorize_ints(np.asarray(values))
    if dtype_kind == "f":
        return _factorize_floats(np.asarray(values))
    if dtype_kind == "T":  # pandas cannot hash StringDType
        return _factorize_objects(values.astype(object))
    if dtype_kind in "bc":
        raise ParameterError(
            f"node ids must not be boolean or complex; got dtype {values.dtype}. For a biadjacency "
            "matrix, pass parse_network(G, format='biadjacency')"
        )
    return _factorize_objects(values)


def get_compact_span(values: NDArray[Any]) -> int | None:
    """Return ``max(values) + 1`` if ``values`` can index a small lookup table, else None."""
    if values.dtype.kind not in "iu" or not values.size:
        return None
    # Viewed as unsigned, a negative value exceeds the limit.
    span = int(values.astype(np.int64, copy=False).view(np.uint64).max()) + 1
    return span if is_compact_range(span, values.size) else None


def _factorize_ints(values: NDArray[Any]) -> FactorizedIds:
    if (span := get_compact_span(values)) is None:
        ids, codes = np.unique(values, return_inverse=True)
        return FactorizedIds(codes, ids)
    codes = np.ascontiguousarray(values, np.int64)
    is_present = mask_present_nodes(codes, span)
    ids = np.flatnonzero(is_present).astype(values.dtype)
    return FactorizedIds(codes if len(ids) == span else (is_present.cumsum() - 1).take(codes), ids)


def check_float_ids(values: NDArray[Any]) -> None:
    """Raise ParameterError for floats that are not exact integers. NaN is a missing id."""
    mantissa_bits = np.finfo(values.dtype).nmant + 1
    if len(invalid_ids := values[np.abs(values) >= 2.0**mantissa_bits]):
        raise ParameterError(
            f"float node ids must be below 2**{mantissa_bits} in magnitude to be exact; got "
            f"{invalid_ids[0]}. Read the ids as ints or strings"
        )
    if len(invalid_ids := values[np.floor(values) < values]):
        raise ParameterError(f"numeric node ids must be integers; got {invalid_ids[0]}")


def _factorize_floats(values: NDArray[Any]) -> FactorizedIds:
    """Factorize integer ids stored as floats, as in a column with missing values."""
    check_float_ids(values)
    is_present = ~np.isnan(values)
    present_values = values[is_present]
    codes = np.full(len(values), NO_NODE)
    present_codes, ids = _factorize_ints(present_values.astype(np.int64))
    codes[is_present] = present_codes
    return FactorizedIds(codes, ids.astype(values.dtype))


def _factorize_objects(values: Any) -> FactorizedIds:
    import pandas as pd  # slow to import, and not needed for numeric ids

    if getattr(values.dtype, "storage", None) == "python":
        values = np.asarray(values)  # avoids a scan for missing values
    try:
        codes, uniques = pd.factorize(values)
    except TypeError as error:
        raise ParameterError(f"node ids must be hashable; got {error}") from None
    ids = np.asarray(uniques) if isinstance(uniques, np.ndarray) else uniques.to_numpy(object)
    if ids.dtype != object or not all(map(_is_numeric_type, set(map(type, ids)))):
        return FactorizedIds(codes, ids)
    # Numeric ids get the same codes in an object array as in a numeric array.
    check_float_ids(np.array([x for x in ids if not is_integer_type(type(x))], float))
    ids = as_column([int(x) for x in ids])
    order = ids.argsort()
    return FactorizedIds(relabel_edges(codes, order.argsort()), ids[order])


def _is_numeric_type(value_type: type) -> bool:
    return is_integer_type(value_type) or issubclass(value_type, float | np.floating)


class HyperedgeListAdapter(InputAdapter):
    """An input with one row of node ids per simplex."""

    has_node_list = False

    def _set_simplices(
        self, factorized: FactorizedIds, options: ReadOptions, describe_row: Callable[[int], str]
    ) -> None:
        """Set ``network`` from rows of ids. Trailing missing ids pad a smaller simplex."""
        options.reject_unused(("format", "num_nodes"), self.description)
        factorized = factorized.strip_ids().apply_options(options)
        self.has_node_list = options.num_nodes is not None
        rows, self._ids = factorized
        is_padding = rows == NO_NODE
        if (has_gap := (is_padding[:, :-1] & ~is_padding[:, 1:]).any(axis=1)).any():
            raise ParameterError(
                f"{describe_row(int(has_gap.argmax()))} has a missing node before its last node"
            )
        if rows.shape[1] < 2:
            rows = np.pad(rows, [(0, 0), (0, 2 - rows.shape[1])], constant_values=NO_NODE)
        self.network = Network(len(self._ids), rows, is_complex=True, labels=factorized.labels)
