"""Counts of the 12 edge orbits of the patterns on up to four nodes. `formulas` defines the terms.

With m edges, every count is O(m²), so it fits in int64.
"""

import numpy as np

from .._kernels.ranking import RankedGraph
from .._kernels.typed_graph import find_edge_indices
from ..core.network import IntArray
from ..core.threads import run_in_blocks
from .local_counts import LocalCounts, choose_two
from .orbits import build_induced_transform


def find_first_occurrences(graph: RankedGraph, pairs: IntArray) -> tuple[IntArray, IntArray]:
    """Return the row at which each edge first occurs in ``pairs``, and its edge index.

    Self-loops are skipped.
    """
    edge_indices = np.empty(len(pairs), np.int64)

    def find_block_indices(block: slice) -> None:
        ranked_pairs = graph.rank.take(pairs[block]).astype(np.int64)
        edge_indices[block] = find_edge_indices(graph, ranked_pairs)

    run_in_blocks(graph.num_threads, len(pairs), find_block_indices)
    rows = np.arange(len(pairs))
    if len(pairs) > len(graph.low):
        first_row = np.full(len(graph.low) + 1, len(pairs))  # the last entry is for self-loops
        np.minimum.at(first_row, edge_indices, rows)
        rows = np.flatnonzero((first_row[edge_indices] == rows) & (edge_indices >= 0))
        edge_indices = edge_indices[rows]
    return rows, edge_indices


def count_edge_orbits(local_counts: LocalCounts, size: int, edge_indices: IntArray) -> IntArray:
    """Count the induced orbits on up to ``size`` nodes, with one row per edge index."""
    transform = build_induced_transform(size, "link")
    orbit_counts = np.zeros((len(transform), len(edge_indices)), np.int64)
    # Cache the local counts before any thread reads them.
    _count_noninduced_orbits(local_counts, size, edge_indices[:0])

    def fill_block(block: slice) -> None:
        copies = _count_noninduced_orbits(local_counts, size, edge_indices[block])
        for orbit, induced_orbit in zip(*transform.nonzero(), strict=True):
            orbit_counts[induced_orbit, block] += transform[orbit, induced_orbit] * copies[orbit]

    run_in_blocks(local_counts.graph.num_threads, len(edge_indices), fill_block)
    return orbit_counts.T


def _count_noninduced_orbits(
    counts: LocalCounts, size: int, edge_indices: IntArray
) -> list[IntArray]:
    """Count, for each orbit, the copies (induced or not) that have each edge in that orbit."""
    low, high = counts.graph.low[edge_indices], counts.graph.high[edge_indices]
    # The number of other edges at each endpoint.
    low_excess, high_excess = counts.degree[low] - 1, counts.degree[high] - 1
    wedge, triangle = low_excess + high_excess, counts.edge_triangles[edge_indices]
    if size == 3:
        return [wedge, triangle]
    # Wedges that end at either endpoint, minus those that use the edge or close a triangle.
    path_end = counts.wedge_ends[low] + counts.wedge_ends[high] - wedge - 2 * triangle
    path_middle = low_excess * high_excess - triangle
    star = choose_two(low_excess) + choose_two(high_excess)
    cycle = counts.edge_cycles[edge_indices]
    # Triangles at either endpoint, minus those that contain the edge.
    paw_tail = counts.node_triangles[low] + counts.node_triangles[high] - 2 * triangle
    paw_opposite, diamond_rim = (array[edge_indices] for array in counts.triangle_extensions)
    paw_side = triangle * (wedge - 2)
    diamond_base, clique = choose_two(triangle), counts.edge_cliques[edge_indices]
    return [
        *(wedge, triangle, path_end, path_middle, star, cycle),
        *(paw_tail, paw_opposite, paw_side, diamond_rim, diamond_base, clique),
    ]
