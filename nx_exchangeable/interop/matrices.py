"""Adjacency and biadjacency matrices, independent of the library that stores them."""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.edge_arrays import build_csr_indices
from ..core.errors import ParameterError
from ..core.limits import check_memory, check_size
from ..core.network import BOTTOM, TOP, BoolArray, IntArray, Network, create_empty_edges
from ..core.row_operations import find_unique_rows, isin_rows, sort_endpoints
from .adapter import BYTES_PER_NODE, InputAdapter
from .columns import as_numeric_array, is_lossless_cast, to_portable_dtype
from .input_format import InputFormat
from .options import ReadOptions
from .tables import parse_floats

# Relative tolerance of the symmetry test. Files often store six significant digits, and float32 has
# seven.
SYMMETRY_RTOL = 2e-5
# An entry below this fraction of the largest magnitude is round-off if its transposed entry is
# zero.
_ZERO_RTOL = 1e-12


class SparseEntries(NamedTuple):
    """The nonzero entries of a matrix."""

    shape: tuple[int, int]
    #: Sorted (row, column) pairs, and the value at each.
    indices: IntArray
    values: NDArray[Any]
    #: The (row, column) pairs of the NaN or masked entries.
    unknown_indices: IntArray

    @classmethod
    def from_indices(
        cls, shape: tuple[int, int], indices: IntArray, values: NDArray[Any]
    ) -> SparseEntries:
        if values.dtype.kind != "f" or not (is_unknown := np.isnan(values)).any():
            return cls(shape, indices, values, create_empty_edges())
        return cls(shape, indices[~is_unknown], values[~is_unknown], indices[is_unknown])

    @classmethod
    def from_dense(cls, array: NDArray[Any]) -> SparseEntries:
        indices = _find_nonzero_indices(array != 0)
        return cls.from_indices(array.shape, indices, array[indices[:, 0], indices[:, 1]])

    def select_entries(self, is_kept: BoolArray) -> SparseEntries:
        indices = self.indices.compress(is_kept, axis=0)
        return self._replace(indices=indices, values=self.values.compress(is_kept))


def _find_nonzero_indices(mask: BoolArray) -> IntArray:
    flat_indices = np.flatnonzero(mask)
    indices = np.empty((len(flat_indices), 2), np.int64)
    np.divmod(flat_indices, max(mask.shape[1], 1), out=(indices[:, 0], indices[:, 1]))
    return indices


def extract_dense_entries(array: NDArray[Any]) -> SparseEntries:
    """Return the nonzero entries of a numeric ``array``, which may be masked."""
    if not np.ma.is_masked(array):
        return SparseEntries.from_dense(np.asarray(array))
    entries = SparseEntries.from_dense(np.ma.filled(array, 0))
    masked_indices = _find_nonzero_indices(np.ma.getmaskarray(array))
    return entries._replace(unknown_indices=np.vstack([entries.unknown_indices, masked_indices]))


class MatrixAdapter(InputAdapter):
    """A matrix input. The rows of a biadjacency matrix are the top nodes, which come first."""

    def __init__(
        self,
        entries: SparseEntries,
        input_format: InputFormat,
        options: ReadOptions,
        labels: Sequence[Hashable] | None = None,
    ) -> None:
        options.reject_unused(("format", "missing"), input_format.value)
        self._shape, self._dtype = entries.shape, entries.values.dtype
        self._is_biadjacency = input_format is InputFormat.BIADJACENCY
        self.input_format = input_format
        #: Whether an undirected graph is stored in the upper or the lower triangle; None otherwise.
        self._is_upper: bool | None = None
        check_matrix_size(entries.shape, input_format)
        has_no_zeros = len(entries.unknown_indices) > 0 and not self._has_zeros(entries)
        #: What samples hold where there is no edge.
        self._absent_value = 0.0
        if options.missing == "absent":
            self._absent_value = np.nan if has_no_zeros else 0.0
            entries = entries._replace(unknown_indices=create_empty_edges())
        if self._is_biadjacency:
            entries, network = self._parse_biadjacency(entries)
        else:
            entries, network = self._parse_adjacency(entries, options)
        if has_no_zeros and options.missing == "auto" and network.unknown_pairs is not None:
            raise options.create_missing_error("it has NaN entries but no zeros, as pivot gives")
        self.network = replace(network, labels=labels)
        self._unknown_indices, self._weight_key = entries.unknown_indices, options.value_key
        is_loop = network.edges[:, 0] == network.edges[:, 1]
        if ((entries.values != 1) & ~is_loop).any():
            self._edge_columns = {self._weight_key: entries.values}
        if network.directed and labels is None and options.format == "auto" and is_loop.any():
            self.null_ambiguity = (
                "G is ambiguous: it is square, asymmetric and unlabeled, and its diagonal is not "
                f"zero. Pass {options.format_call(format='adjacency', directed=True)} for an "
                "adjacency matrix, whose diagonal is ignored, or "
                f"{options.format_call(format='biadjacency')} for a biadjacency matrix"
            )

    def _has_zeros(self, entries: SparseEntries) -> bool:
        """Return whether an entry is zero, other than on the diagonal of an adjacency matrix."""
        indices = np.concatenate([entries.indices, entries.unknown_indices])
        if self._is_biadjacency:
            return len(indices) < math.prod(entries.shape)
        num_off_diagonal = np.count_nonzero(indices[:, 0] != indices[:, 1])
        return bool(num_off_diagonal < entries.shape[0] * (entries.shape[0] - 1))

    def _parse_biadjacency(self, entries: SparseEntries) -> tuple[SparseEntries, Network]:
        node_offsets = np.array([0, entries.shape[0]])
        unknown_indices = entries.unknown_indices
        return entries, Network(
            sum(entries.shape),
            entries.indices + node_offsets,
            node_sets=np.array([TOP, BOTTOM], np.int8).repeat(entries.shape),
            unknown_pairs=unknown_indices + node_offsets if len(unknown_indices) else None,
        )

    def _parse_adjacency(
        self, entries: SparseEntries, options: ReadOptions
    ) -> tuple[SparseEntries, Network]:
        rows, columns = entries.indices.T
        has_upper, has_lower = bool((rows < columns).any()), bool((rows > columns).any())
        if has_upper != has_lower:
            directed = options.resolve_directed("a triangular matrix")
            self._is_upper = None if directed else has_upper
        elif not (directed := bool(options.directed or options.default_directed)):
            if (edge_entries := _deduplicate_symmetric_entries(entries)) is not None:
                entries = edge_entries
            elif not (directed := options.directed is None):
                self.notes = [*self.notes, "Edge directions were ignored."]
        network = Network(entries.shape[0], entries.indices, directed)
        if len(entries.unknown_indices):
            return self._add_unknown_pairs(entries, network)
        return entries, network

    def _add_unknown_pairs(
        self, entries: SparseEntries, network: Network
    ) -> tuple[SparseEntries, Network]:
        pairs = sort_endpoints(replace(network, edges=entries.unknown_indices))
        rows, columns = entries.unknown_indices.T
        if self._is_upper is not None:
            is_unknown = rows < columns if self._is_upper else rows > columns
        else:
            # A pair is known if its transposed entry is an edge.
            is_adjacent = isin_rows(pairs, sort_endpoints(network))
            entries = entries._replace(unknown_indices=entries.unknown_indices[~is_adjacent])
            is_unknown = ~is_adjacent & (rows != columns)
        pairs = find_unique_rows(pairs[is_unknown])[0]
        return entries, replace(network, unknown_pairs=pairs if len(pairs) else None)

    def list_edge_attributes(self) -> Collection[Any]:
        return [self._weight_key]  # even if all entries are 1, so that any name is valid

    def peek_edge_attributes(self) -> Collection[Any]:
        return self._edge_columns.keys()

    def format_node_values(self, values: NDArray[Any]) -> Any:
        return values

    def _get_entry_indices(self, network: Network) -> tuple[IntArray, IntArray, bool]:
        """Return each edge's row and column, and whether the transposed entry is also set."""
        sources, targets = network.edges.T
        if not self._is_biadjacency and self._is_upper is None:
            return sources, targets, not network.directed
        low, high = np.minimum(sources, targets), np.maximum(sources, targets)
        if self._is_biadjacency:
            high -= self._shape[0]
        return (high, low, False) if self._is_upper is False else (low, high, False)

    def _get_entry_values(self, network: Network) -> NDArray[Any]:
        """Return the weight of each edge, or the scalar 1 if ``network`` is unweighted."""
        return np.ones((), self._dtype) if network.weights is None else get_matrix_weights(network)

    def _build_dense_array(self, network: Network, fill_value: float = np.nan) -> NDArray[Any]:
        values = self._get_entry_values(network)
        dtype = self._dtype
        if not (np.can_cast(values.dtype, dtype, "equiv") or is_lossless_cast(values, dtype)):
            dtype = np.result_type(dtype, values.dtype)
        array = np.zeros(self._shape, dtype)
        if self._absent_value:
            array.fill(self._absent_value)
        if len(self._unknown_indices):
            array[tuple(self._unknown_indices.T)] = fill_value
        rows, columns, is_mirrored = self._get_entry_indices(network)
        width = self._shape[1]
        flat_array = array.reshape(-1)
        flat_array[rows * width + columns] = values
        if is_mirrored:
            flat_array[columns * width + rows] = values
        return array

    def can_build_output(self, create_using: Any) -> bool:
        """Return whether ``create_using`` is a sparse class, which gets the same matrix layout."""
        return isinstance(create_using, type) and create_using.__module__.startswith("scipy.")

    def build_output(self, network: Network, create_using: Any) -> Any:
        """Build a sparse matrix. Subclasses override this to build their library's type."""
        cls = create_using or self.cls
        matrix = build_sparse_matrix(
            cls, self._shape, *self._get_entry_indices(network), self._get_entry_values(network)
        )
        if not len(self._unknown_indices):
            return matrix
        rows, columns = self._unknown_indices.T
        nan = np.array(np.nan, np.result_type(matrix.dtype, np.float32))
        return cls(matrix + build_sparse_matrix(cls, self._shape, rows, columns, False, nan))


def check_matrix_size(shape: tuple[int, int], input_format: InputFormat) -> None:
    if input_format is InputFormat.ADJACENCY and shape[0] != shape[1]:
        raise ParameterError(f"an adjacency matrix must be square; got shape {shape}")
    num_nodes = shape[0] if input_format is InputFormat.ADJACENCY else sum(shape)
    check_size(num_nodes)
    check_memory(BYTES_PER_NODE * num_nodes, f"a matrix of shape {shape}")


def parse_matrix_entries(
    values: NDArray[Any], input_format: InputFormat, advice: str
) -> NDArray[Any]:
    """Convert ``values`` to numbers. The diagonal of an adjacency matrix may hold any text."""
    if values.dtype.kind not in "biuf" and input_format is InputFormat.ADJACENCY:
        values = values.astype(object)
        if parse_floats(values.diagonal()) is None:
            np.fill_diagonal(values, 0)
    return as_numeric_array(values, "matrix entries", advice)


def _deduplicate_symmetric_entries(entries: SparseEntries) -> SparseEntries | None:
    """Return one entry per undirected edge, or None if the matrix is not symmetric.

    Symmetry is tested up to round-off, and only on the known entries.
    """
    rows, columns = entries.indices.T
    transposed_indices = entries.indices[:, ::-1]
    is_transpose_unknown, is_roundoff = np.zeros((2, len(rows)), bool)
    if len(entries.unknown_indices):
        is_transpose_unknown = isin_rows(transposed_indices, entries.unknown_indices)
    if entries.values.dtype.kind == "f":
        magnitudes = np.abs(entries.values)
        is_roundoff = magnitudes < _ZERO_RTOL * magnitudes.max(initial=0, where=magnitudes < np.inf)
        if is_roundoff.any():
            is_roundoff &= ~isin_rows(transposed_indices, entries.indices)
    is_compared = ~(is_transpose_unknown | is_roundoff)
    if not _is_symmetric(entries if is_compared.all() else entries.select_entries(is_compared)):
        return None
    return entries.select_entries(((rows <= columns) | is_transpose_unknown) & ~is_roundoff)


def _is_symmetric(entries: SparseEntries) -> bool:
    rows, columns = entries.indices.T
    _, transposed_columns, value_indices = build_csr_indices(columns, rows, entries.shape, False)
    if (transposed_columns != columns).any() or (columns.take(value_indices) != rows).any():
        return False
    values, transposed_values = entries.values, entries.values.take(value_indices)
    if np.array_equal(values, transposed_values):
        return True
    return values.dtype.kind == "f" and np.allclose(values, transposed_values, SYMMETRY_RTOL, 0)


def get_matrix_weights(network: Network) -> NDArray[Any]:
    """Return the weights of a weighted ``network``. Raise ParameterError if any is 0."""
    weights = network.edge_data[network.weight]
    if not weights.all():
        raise ParameterError(
            "a matrix cannot represent an edge of weight 0; read the network with "
            "parse_network(G, weight=None), or use another output type"
        )
    return weights


def build_sparse_matrix(
    cls: type,
    shape: tuple[int, int],
    rows: IntArray,
    columns: IntArray,
    is_mirrored: bool,
    values: NDArray[Any],
) -> Any:
    """Build a sparse matrix of class ``cls``. ``values`` has one value per entry or is a scalar."""
    from scipy import sparse  # slow to import, and needed only for sparse output

    indptr, indices, value_indices = build_csr_indices(rows, columns, shape, is_mirrored)
    data = values.take(value_indices) if values.ndim else np.full(len(value_indices), values)
    matrix = sparse.csr_array((to_portable_dtype(data), indices, indptr), shape=shape)
    return matrix if cls is sparse.csr_array else cls(matrix)
