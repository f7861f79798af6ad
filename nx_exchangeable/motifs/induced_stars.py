"""Induced stars of any size, counted as independent sets in each node's neighborhood.

There is no formula for more than four leaves. The independent sets of a neighborhood's connected
components combine freely, so the cost of a hub depends only on its largest component.
"""

import math
from collections import Counter

import numpy as np

from .._kernels.cliques import count_independent_sets
from .._kernels.ranking import RankedGraph
from .._kernels.triangle_lists import TriangleLists
from ..core.grouping import split_by_label
from ..core.limits import check_memory
from ..core.network import IntArray


def count_induced_stars(graph: RankedGraph, triangle_lists: TriangleLists, num_leaves: int) -> int:
    """Count the induced stars with ``num_leaves`` >= 2 leaves."""
    in_triangle = np.diff(triangle_lists.base_starts) > 0
    # If the center is in no triangle, every choice of leaves is induced.
    degree_counts = Counter(graph.degree[~in_triangle].tolist())
    total = sum(count * math.comb(degree, num_leaves) for degree, count in degree_counts.items())
    # Any other center has two adjacent neighbors, so its degree must exceed num_leaves.
    for center in np.flatnonzero(in_triangle & (graph.degree > num_leaves)).tolist():
        start, stop = triangle_lists.base_starts[center], triangle_lists.base_starts[center + 1]
        bases = triangle_lists.base_edges[start:stop]
        edges = np.column_stack([graph.low[bases], graph.high[bases]]).astype(np.int64)
        total += _count_sets_of_size(edges, int(graph.degree[center]), num_leaves)
    return total


def _count_sets_of_size(edges: IntArray, num_nodes: int, size: int) -> int:
    """Count the independent sets of ``size`` nodes in a graph with ``num_nodes`` and ``edges``."""
    counts_by_size = np.ones(1, object)  # over the components processed so far
    for component_edges in _split_components(edges):
        nodes, inverse = np.unique(component_edges, return_inverse=True)
        # Per node, the search stores at most two bitsets, and one 64-bit count per size.
        bytes_per_node = 2 * len(nodes) / 8 + 8 * size
        check_memory(len(nodes) * bytes_per_node, "counting induced stars at a hub")
        max_size = min(size, len(nodes))
        component_counts = count_independent_sets(inverse.reshape(-1, 2), len(nodes), max_size)
        counts_by_size = np.convolve(counts_by_size, np.array(component_counts, object))[: size + 1]
        num_nodes -= len(nodes)
    # The remaining nodes are isolated, so any subset of them completes an independent set.
    return sum(count * math.comb(num_nodes, size - k) for k, count in enumerate(counts_by_size))


def _split_components(edges: IntArray) -> list[IntArray]:
    """Return the edges of each connected component."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and rarely needed

    nodes, inverse = np.unique(edges, return_inverse=True)
    sources, targets = inverse.reshape(-1, 2).T
    adjacency = coo_array((np.ones(len(edges)), (sources, targets)), (len(nodes), len(nodes)))
    _, node_labels = csgraph.connected_components(adjacency, directed=False)
    return split_by_label(node_labels[sources], edges)
