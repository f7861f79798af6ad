"""Sorting and deduplicating the rows of an int array, much faster than ``np.unique(axis=0)``."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import ParameterError
from .network import NO_NODE, BoolArray, IndexArray, IntArray, Network

# The 63 value bits of an int64, minus one as a margin for rounding error in log2.
_CODE_BITS = 62


def is_compact_range(span: int, count: int) -> bool:
    """Return whether a lookup table of size ``span`` is cheaper than sorting ``count`` values."""
    return span <= 4 * count + 1024


def count_unique_values(values: IntArray, span: int) -> tuple[IntArray, IntArray]:
    """Return the sorted unique ``values`` and their counts. All values must be < ``span``."""
    if not is_compact_range(span, len(values)):
        return np.unique(values, return_counts=True)
    counts = np.bincount(values)
    unique_values = np.flatnonzero(counts > 0)
    return unique_values, counts.take(unique_values)


def encode_rows(rows: IndexArray) -> IntArray:
    """Encode each row of non-negative ints as one int, preserving lexicographic order."""
    codes, span = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        base = int(column.max(initial=0)) + 1
        if math.log2(span * base) > _CODE_BITS:
            codes, span = np.unique(codes, return_inverse=True)[1], len(rows)
        codes, span = codes * base + column, span * base
    return codes


def encode_rows_jointly(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray]:
    """Encode the rows of two arrays so that their codes are comparable."""
    codes = encode_rows(np.vstack([first, second]))
    return codes[: len(first)], codes[len(first) :]


def isin_rows(rows: IntArray, test_rows: IntArray) -> BoolArray:
    """Return whether each row of ``rows`` occurs in ``test_rows``."""
    # np.isin is up to 20 times slower, and Ctrl-C cannot interrupt its hashing.
    codes, test_codes = encode_rows_jointly(rows, test_rows)
    order, is_member = codes.argsort(), np.zeros(len(codes), bool)
    if len(test_codes):
        queries, test_codes = codes.take(order), np.sort(test_codes)
        is_member[order] = test_codes.take(test_codes.searchsorted(queries), mode="clip") == queries
    return is_member


def orient_bipartite_edges(edges: IntArray, is_top: BoolArray) -> IntArray:
    """Return the edges of a bipartite graph as rows (top node, bottom node)."""
    return np.where(is_top[edges[:, :1]], edges, edges[:, ::-1])


def find_unique_rows(rows: IndexArray) -> tuple[IntArray, IntArray]:
    """Return the sorted unique rows and the inverse indices, as ``np.unique`` does."""
    codes = encode_rows(rows)
    span = int(codes.max(initial=0)) + 1
    if (codes[1:] > codes[:-1]).all():
        inverse = np.arange(len(rows))
    elif is_compact_range(span, len(rows)):
        is_present = np.zeros(span, np.int64)
        is_present[codes] = 1
        inverse = is_present.cumsum()[codes] - 1
    else:
        inverse = np.unique(codes, return_inverse=True)[1]
    representatives = np.empty(inverse.max(initial=-1) + 1, np.int64)
    representatives[inverse] = np.arange(len(rows))
    return rows.take(representatives, axis=0).astype(np.int64, copy=False), inverse


def sort_endpoints(network: Network) -> IntArray:
    """Return the edges, with the endpoints of each undirected edge in ascending order."""
    edges = network.edges
    if network.is_complex:
        # As an unsigned integer, the padding is the maximum value and sorts last.
        return np.sort(edges.view(np.uint64), axis=1).view(np.int64)
    if network.directed:
        return edges
    sorted_edges = np.empty_like(edges)
    np.minimum(edges[:, 0], edges[:, 1], out=sorted_edges[:, 0])
    np.maximum(edges[:, 0], edges[:, 1], out=sorted_edges[:, 1])
    return sorted_edges


def _encode_edges(network: Network) -> IntArray:
    rows = network.edges - NO_NODE if network.is_complex else network.edges
    return encode_rows(rows if network.layers is None else np.column_stack([rows, network.layers]))


def sort_edges(network: Network) -> Network:
    """Sort the edges as ``simplify_network`` does. ``network`` must have no parallel edges."""
    network = replace(network, edges=sort_endpoints(network))
    return network.select_edges(_encode_edges(network).argsort())


def simplify_network(
    network: Network, reduction: str = "sum", keep_singletons: bool = False
) -> tuple[Network, int, int]:
    """Remove self-loops, merge parallel edges, and sort the edges.

    Return the simple network and the numbers of self-loops and of parallel edges removed. A merged
    edge has the "sum", "mean" or "max" of the weights, and the other attributes of its first
    occurrence. A simplex of one node counts as a self-loop unless ``keep_singletons`` is set.
    """
    loopless = replace(network, edges=sort_endpoints(network))
    columns = loopless.edges.T
    is_loopless = columns[0] != columns[1]
    if network.is_complex:
        if not keep_singletons:
            is_loopless &= columns[1] != NO_NODE
        for a, b in pairwise(columns[1:]):
            is_loopless &= (a != b) | (a == NO_NODE)
    if not is_loopless.all():
        loopless = loopless.select_edges(np.flatnonzero(is_loopless))

    simple, codes = loopless, _encode_edges(loopless)
    if not (codes[1:] > codes[:-1]).all():
        order = codes.argsort()
        starts = np.flatnonzero(np.diff(codes.take(order), prepend=-1))
        has_parallel_edges = len(starts) < len(order)
        first_indices = np.minimum.reduceat(order, starts) if has_parallel_edges else order
        simple = loopless.select_edges(first_indices)
        if has_parallel_edges and loopless.weights is not None:
            weights = _reduce_segments(loopless.weights.take(order), starts, reduction)
            simple = replace(simple, edge_data={**simple.edge_data, network.weight: weights})
    num_self_loops = len(network.edges) - len(loopless.edges)
    return simple, num_self_loops, len(loopless.edges) - len(simple.edges)


def _reduce_segments(values: NDArray[Any], starts: IntArray, reduction: str) -> NDArray[Any]:
    """Reduce the segments that begin at ``starts``, keeping the dtype if it holds the results."""
    if reduction == "max":
        return np.maximum.reduceat(values, starts)
    with np.errstate(over="ignore"):
        results = np.add.reduceat(values, starts, dtype=np.float64)
    is_integer_sum = reduction == "sum" and values.dtype.kind != "f"
    limit = 2.0**63 if is_integer_sum else np.inf
    if (largest := np.abs(results).max()) >= limit:
        raise ParameterError(
            f"the weights of parallel edges sum to {largest:.3g}, which overflows {values.dtype}; "
            "scale the weights down"
        )
    if is_integer_sum:
        results = np.add.reduceat(values, starts)
    elif reduction == "mean":
        results /= np.diff(starts, append=len(values))
    with np.errstate(over="ignore"):
        cast_results = results.astype(values.dtype)
    return cast_results if np.array_equal(cast_results, results) else results
