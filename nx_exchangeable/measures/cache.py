"""Lazily computed quantities that the built-in statistics of one network share."""

from functools import cached_property

import numpy as np

from .._kernels.distances import count_distances
from .._kernels.weighted_triangles import sum_triangle_weights
from ..core.limits import check_memory
from ..core.network import FloatArray, IntArray, Network
from ..core.row_operations import simplify_network
from ..motifs.local_counts import LocalCounts, choose_two
from ..motifs.ranking import build_ranked_graph

# Per node: three cache lines of breadth-first search state, and a few integers.
_SEARCH_BYTES_PER_NODE = 210.0


class NetworkCache:
    """Cached quantities of a network without self-loops or parallel edges.

    A multiplex or a simplicial complex is reduced to the graph of its adjacent pairs. Per-node
    arrays are in the node order of the network, except within ``local_counts``.
    """

    def __init__(self, network: Network) -> None:
        if not network.is_matrix_representable:
            skeleton = Network(network.num_nodes, network.get_adjacent_pairs(), network.directed)
            network = simplify_network(skeleton)[0]
        self.network, self.directed = network, network.directed
        self.num_nodes, self.num_edges = network.num_nodes, len(network.edges)

    @cached_property
    def local_counts(self) -> LocalCounts:
        return LocalCounts(build_ranked_graph(self.network))

    @cached_property
    def degree(self) -> IntArray:
        """The degree of each node; in a digraph, in-degree plus out-degree."""
        return self.count_endpoints(self.network.edges.ravel())

    def count_endpoints(self, endpoints: IntArray) -> IntArray:
        return np.bincount(endpoints, minlength=self.num_nodes)

    @cached_property
    def degree_histogram(self) -> IntArray:
        return np.bincount(self.degree, minlength=1)

    @cached_property
    def arcs(self) -> tuple[IntArray, IntArray]:
        """The tails and the heads of the arcs. An undirected edge is an arc in each direction."""
        first, second = self.network.edges.T
        if self.directed:
            return first, second
        return np.concatenate([first, second]), np.concatenate([second, first])

    @cached_property
    def min_endpoint_degree(self) -> IntArray:
        """The smaller endpoint degree of each edge."""
        return np.asarray(np.minimum(*self.degree.take(self.network.edges).T))

    @cached_property
    def weights(self) -> FloatArray:
        """The weight of each edge, or 1 if a user-defined null returned an unweighted sample."""
        weights = self.network.weights
        return np.ones(self.num_edges) if weights is None else weights.astype(float)

    @cached_property
    def local_clustering(self) -> FloatArray:
        if self.directed:
            return self.compute_local_clustering(np.ones(self.num_edges))
        return self._normalize_triangles(self.local_counts.node_triangles)

    def compute_local_clustering(self, edge_weights: FloatArray) -> FloatArray:
        """Compute each node's clustering, weighting a triangle by its ``edge_weights`` product."""
        triangles = sum_triangle_weights(self.local_counts.graph, self.network.edges, edge_weights)
        return self._normalize_triangles(triangles)

    def _normalize_triangles(self, triangles: IntArray | FloatArray) -> FloatArray:
        rank, max_triangles = self.local_counts.graph.rank, choose_two(self.degree)
        if self.directed:
            # Pairs of arcs to distinct neighbors, closed in either direction (Fagiolo 2007).
            mutual_pairs = self.degree - self.local_counts.degree.take(rank)
            max_triangles = 2 * (max_triangles - mutual_pairs)
        return np.asarray(triangles.take(rank) / np.maximum(max_triangles, 1))

    @cached_property
    def distance_counts(self) -> IntArray:
        """The number of ordered node pairs at each distance, starting at 0."""
        check_memory(_SEARCH_BYTES_PER_NODE * self.num_nodes, "computing shortest path lengths")
        return count_distances(self.local_counts.graph, self.directed)
