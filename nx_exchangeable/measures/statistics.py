"""The built-in statistics, each a function of a ``NetworkCache``, and their registry.

A per-degree statistic returns an array indexed by degree, with NaN where it is undefined.
"""

import functools
import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._kernels.motif_sums import compute_dot_product
from ..core.errors import ParameterError
from ..core.network import TOP, FloatArray, IndexArray, IntArray, Network
from ..core.row_operations import count_unique_values
from ..motifs.counter import MotifCounter
from ..motifs.subgraph_counts import count_copies
from .cache import NetworkCache

# The dense product is used if the biadjacency matrix has at most this many entries per edge.
_MAX_DENSE_ENTRIES_PER_EDGE = 50
# The same threshold for the C-score, whose alternative (counting 4-cycles) is faster than a sparse
# product.
_MAX_C_SCORE_ENTRIES_PER_EDGE = 8
_MAX_EXACT_FLOAT32 = 2**24


def compute_transitivity(cache: NetworkCache) -> float:
    if cache.directed:  # networkx counts the pairs of each node's successors
        out_degree = cache.count_endpoints(cache.arcs[0])
        (num_closed,) = _get_feed_forward_loop_counter().count_motifs(cache.network)
        return num_closed and num_closed / compute_dot_product(out_degree, out_degree - 1)
    num_closed = 3 * cache.local_counts.num_triangles
    return num_closed and num_closed / count_copies(cache.local_counts, "wedge")[0]


@functools.cache
def _get_feed_forward_loop_counter() -> MotifCounter:
    return MotifCounter("feed_forward_loop", directed=True)


def compute_clustering(cache: NetworkCache) -> float:
    return _divide_or_nan(cache.local_clustering.sum(), cache.num_nodes)


def compute_clustering_by_degree(cache: NetworkCache) -> FloatArray:
    return _compute_ratios(
        np.bincount(cache.degree, cache.local_clustering, 1), cache.degree_histogram
    )


def compute_weighted_clustering(cache: NetworkCache) -> float:
    """Weight each triangle by the geometric mean of its weights, divided by the maximum weight."""
    max_weight = cache.weights.max() if cache.num_edges else 1
    local_clustering = cache.compute_local_clustering(np.cbrt(cache.weights / (max_weight or 1)))
    return _divide_or_nan(local_clustering.sum(), cache.num_nodes)


def compute_assortativity(cache: NetworkCache) -> float:
    """Compute the correlation, over arcs, of the tail's out-degree and the head's in-degree."""
    tails, heads = cache.arcs
    return compute_pearson_correlation(
        cache.count_endpoints(tails).take(tails), cache.count_endpoints(heads).take(heads)
    )


def compute_pearson_correlation(x: IntArray, y: IntArray) -> float:
    """Compute Pearson's r in exact integers, to avoid cancellation. Return NaN if undefined."""
    count, sum_x, sum_y = len(x), int(x.sum()), int(y.sum())
    variance_x = count * compute_dot_product(x, x) - sum_x**2
    variance_y = count * compute_dot_product(y, y) - sum_y**2
    covariance = count * compute_dot_product(x, y) - sum_x * sum_y
    return _divide_or_nan(covariance, math.sqrt(variance_x * variance_y))


def compute_neighbor_degree(cache: NetworkCache) -> FloatArray:
    """Compute the mean neighbor degree for each degree.

    In a digraph, sum over successors and divide by the total degree, as networkx does.
    """
    (tails, heads), node_counts = cache.arcs, cache.degree_histogram
    degree_sums = np.bincount(cache.degree.take(tails), cache.degree.take(heads), len(node_counts))
    return _compute_ratios(degree_sums, node_counts * np.maximum(np.arange(len(node_counts)), 1))


def compute_reciprocity(cache: NetworkCache) -> float:
    num_adjacent_pairs = len(cache.local_counts.graph.direction_bits)
    return _divide_or_nan(2 * (cache.num_edges - num_adjacent_pairs), cache.num_edges)


def compute_path_length(cache: NetworkCache) -> float:
    counts = cache.distance_counts
    if counts.sum() < cache.num_nodes**2:
        raise NotConnectedError
    return _divide_or_nan(
        compute_dot_product(counts, np.arange(len(counts))),
        max(_count_ordered_pairs(cache.num_nodes), 1),
    )


def compute_efficiency(cache: NetworkCache) -> float:
    counts = cache.distance_counts[1:]
    total = (counts / np.arange(1, len(counts) + 1)).sum()
    return _divide_or_nan(total, max(_count_ordered_pairs(cache.num_nodes), 1))


def compute_rich_club(cache: NetworkCache) -> FloatArray:
    """Compute, for each k, the edge density among the nodes of degree > k."""
    club_sizes = _sum_higher_degrees(cache.degree_histogram)
    return _compute_ratios(2 * _sum_rich_club_edges(cache), _count_ordered_pairs(club_sizes))


def compute_weighted_rich_club(cache: NetworkCache) -> FloatArray:
    """Compute, for each k, the weight of the m rich-club edges over that of the m heaviest."""
    if cache.weights.min(initial=0) < 0:
        raise ParameterError(
            "statistic='weighted_rich_club' is undefined for negative edge weights; got "
            f"{cache.weights.min()}. Pass the absolute values, or only the positive edges"
        )
    max_weight_sums = np.concatenate([[0], np.sort(cache.weights)[::-1].cumsum()])
    return _compute_ratios(
        _sum_rich_club_edges(cache, cache.weights),
        max_weight_sums.take(_sum_rich_club_edges(cache)),
    )


def _sum_rich_club_edges(cache: NetworkCache, weights: FloatArray | None = None) -> Any:
    """Return, for each k, the count or total weight of edges with both endpoint degrees > k."""
    return _sum_higher_degrees(
        np.bincount(cache.min_endpoint_degree, weights, len(cache.degree_histogram))
    )


def compute_nodf(cache: NetworkCache) -> float:
    """Compute NODF, the mean nestedness score in percent over node pairs in the same node set.

    A pair with different degrees scores the fraction of the lower-degree node's neighbors that the
    other node shares. A pair with equal degrees scores 0.
    """
    degrees = np.flatnonzero(cache.degree_histogram)
    ranks, edges = degrees.searchsorted(cache.degree), cache.network.edges
    # Sort each node's neighbors by degree. A neighbor scores once per neighbor of higher degree.
    keys = edges * len(degrees)
    keys += ranks.take(edges[:, ::-1])
    keys, key_counts = count_unique_values(keys.ravel(), cache.num_nodes * len(degrees))
    center, rank = np.divmod(keys, max(len(degrees), 1))
    num_higher = cache.degree.cumsum().take(center) - key_counts.cumsum()
    num_top, num_bottom = _get_biadjacency_shape(cache.network)
    num_pairs = math.comb(num_top, 2) + math.comb(num_bottom, 2)
    return _divide_or_nan(100 * (key_counts * num_higher / degrees.take(rank)).sum(), num_pairs)


def compute_c_score(cache: NetworkCache) -> float:
    """Compute the mean number of checkerboards per pair of columns.

    A checkerboard is a pair of disjoint edges that no third edge joins.
    """
    shape = _get_biadjacency_shape(cache.network)
    if math.prod(shape) <= _MAX_C_SCORE_ENTRIES_PER_EDGE * cache.num_edges:
        matrix = _build_biadjacency_matrix(cache)
        matrix = matrix if shape[0] <= shape[1] else matrix.T
        shared = (matrix @ matrix.T).astype(np.int64)
        unshared = shared.diagonal() - shared
        checkerboards = compute_dot_product(unshared.ravel(), unshared.T.ravel()) // 2
    else:
        wedges, paths, cycles = count_copies(cache.local_counts, "wedge", "path4", "cycle4")
        checkerboards = math.comb(cache.num_edges, 2) - wedges - paths + 2 * cycles
    return _divide_or_nan(checkerboards, math.comb(shape[1], 2))


def compute_cooccurrence(cache: NetworkCache) -> IntArray:
    """Count the common neighbors of each pair of top nodes, in ``np.triu_indices`` order."""
    shape = _get_biadjacency_shape(cache.network)
    if math.prod(shape) <= _MAX_DENSE_ENTRIES_PER_EDGE * cache.num_edges:
        matrix = _build_biadjacency_matrix(cache)
        shared = matrix @ matrix.T
    else:
        coordinates = np.divmod(_compute_flat_indices(cache.network), max(shape[1], 1))
        sparse_matrix = sparse.csr_array((np.ones(cache.num_edges, np.int32), coordinates), shape)
        shared = (sparse_matrix @ sparse_matrix.T).toarray()
    return np.asarray(shared[~np.tri(shape[0], dtype=bool)], np.int64)


def _compute_flat_indices(network: Network) -> IntArray:
    """Return the row-major index of each edge in the biadjacency matrix."""
    is_top, num_columns = _mask_top_nodes(network), _get_biadjacency_shape(network)[1]
    offsets = np.where(is_top, (is_top.cumsum() - 1) * num_columns, (~is_top).cumsum() - 1)
    first, second = offsets.take(network.edges).T
    return np.asarray(first + second)


def _build_biadjacency_matrix(cache: NetworkCache) -> Any:
    """Return the 0/1 matrix in the narrowest float dtype whose matrix products are exact."""
    shape = _get_biadjacency_shape(cache.network)
    matrix = np.zeros(shape, np.float32 if max(shape) <= _MAX_EXACT_FLOAT32 else float)
    matrix.reshape(-1)[_compute_flat_indices(cache.network)] = 1
    return matrix


def _mask_top_nodes(network: Network) -> Any:
    return network.node_sets == TOP


def _get_biadjacency_shape(network: Network) -> tuple[int, int]:
    num_top = int(np.count_nonzero(_mask_top_nodes(network)))
    return num_top, network.num_nodes - num_top


def _count_ordered_pairs(count: Any) -> Any:
    return count * (count - 1)


def _sum_higher_degrees(by_degree: Any) -> Any:
    """Return, for each degree k, the sum of ``by_degree`` over the degrees > k."""
    return np.append(by_degree[:0:-1].cumsum()[::-1], 0)


def _divide_or_nan(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan


def _compute_ratios(numerators: Any, denominators: IndexArray | FloatArray) -> FloatArray:
    return np.asarray(numerators / np.where(denominators, denominators, np.nan))


class NotConnectedError(Exception):
    """Some node has no path to another. The caller raises the user-facing error."""


class OutputLevel(Enum):
    """Whether a statistic has one value per network, per degree or per pair of top nodes."""

    NETWORK, DEGREE, PAIR = auto(), auto(), auto()


class StatisticSpec(NamedTuple):
    function: Callable[[NetworkCache], Any]
    output_level: OutputLevel = OutputLevel.NETWORK
    #: True if it requires a directed network, False if an undirected one, None if either is valid.
    directed: bool | None = None
    needs_weights: bool = False
    needs_bipartite: bool = False


STATISTICS = {
    "transitivity": StatisticSpec(compute_transitivity),
    "clustering": StatisticSpec(compute_clustering),
    "assortativity": StatisticSpec(compute_assortativity),
    "reciprocity": StatisticSpec(compute_reciprocity, directed=True),
    "path_length": StatisticSpec(compute_path_length),
    "efficiency": StatisticSpec(compute_efficiency, directed=False),
    "rich_club": StatisticSpec(compute_rich_club, OutputLevel.DEGREE, directed=False),
    "neighbor_degree": StatisticSpec(compute_neighbor_degree, OutputLevel.DEGREE),
    "clustering_by_degree": StatisticSpec(compute_clustering_by_degree, OutputLevel.DEGREE),
    "weighted_clustering": StatisticSpec(compute_weighted_clustering, needs_weights=True),
    "weighted_rich_club": StatisticSpec(
        compute_weighted_rich_club, OutputLevel.DEGREE, False, needs_weights=True
    ),
    "nodf": StatisticSpec(compute_nodf, directed=False, needs_bipartite=True),
    "c_score": StatisticSpec(compute_c_score, directed=False, needs_bipartite=True),
    "cooccurrence": StatisticSpec(
        compute_cooccurrence, OutputLevel.PAIR, directed=False, needs_bipartite=True
    ),
}
