"""SciPy sparse arrays and matrices."""

from typing import Any

import numpy as np
from scipy import sparse

from ..core.errors import ParameterError
from ..core.network import Network
from .adapter import InputAdapter
from .capabilities import OutputCapabilities
from .columns import as_numeric_array
from .format_detection import get_requested_format
from .input_format import InputFormat
from .matrices import (
    MatrixAdapter,
    SparseEntries,
    build_sparse_matrix,
    check_matrix_size,
    get_matrix_weights,
)
from .options import ReadOptions

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=8, bytes_per_edge=100, accepts_instances=False, supports_node_data=False
)


def check_output_type(cls: type, empty_network: Network) -> str | None:
    if not empty_network.is_matrix_representable:
        return f"cannot represent a {empty_network.description}; use numpy.ndarray or a graph class"
    if not cls.__name__.startswith(("csr", "csc", "coo", "lil", "dok")):
        return "is not a supported sparse format; use scipy.sparse.csr_array"
    return None


def write_network(cls: type, network: Network) -> Any:
    values = np.ones((), np.int64) if network.weights is None else get_matrix_weights(network)
    shape = network.num_nodes, network.num_nodes
    sources, targets = network.edges.T
    return build_sparse_matrix(cls, shape, sources, targets, not network.directed, values)


def create_adapter(matrix: Any, options: ReadOptions) -> InputAdapter:
    if matrix.ndim != 2:
        raise ParameterError(f"a sparse input must be 2-dimensional; got shape {matrix.shape}")
    is_biadjacency_requested = options.structure == "bipartite" and options.top_nodes is None
    is_biadjacency = is_biadjacency_requested or matrix.shape[0] != matrix.shape[1]
    input_format = InputFormat.BIADJACENCY if is_biadjacency else InputFormat.ADJACENCY
    if not options.is_inherited and (requested := get_requested_format(options)):
        if not requested.is_matrix:
            options.reject_unused(("missing",), "a sparse matrix")
        input_format = requested
    check_matrix_size(matrix.shape, input_format)
    adapter = MatrixAdapter(_extract_sparse_entries(matrix), input_format, options)
    adapter.cls, adapter._input = type(matrix), matrix
    return adapter


def _extract_sparse_entries(matrix: Any) -> SparseEntries:
    csr = sparse.csr_array(matrix)
    if not (csr.has_canonical_format and csr.data.all()):
        csr = csr.copy()  # it may share memory with the input
        csr.sum_duplicates()
        csr.eliminate_zeros()
    indices = np.empty((csr.nnz, 2), np.int64)
    indices[:, 0] = np.arange(csr.shape[0]).repeat(np.diff(csr.indptr))
    indices[:, 1] = csr.indices
    values = as_numeric_array(csr.data, "matrix entries", "pass their absolute values")
    return SparseEntries.from_indices(csr.shape, indices, values.copy())
