"""Per-node and per-edge subgraph counts, from which `formulas` derives all other counts.

Each count is computed on first use and cached. Nodes and edges are indexed as in the ranked graph.
With m edges, every array entry is O(m²), so it fits in int64.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._kernels import (
    bicliques,
    bridged_diamonds,
    cliques,
    cycles,
    five_cycles,
    triangles,
    wheels_and_clique_pairs,
)
from .._kernels.motif_sums import count_wedge_ends, sum_incident_edges
from .._kernels.ranking import RankedGraph
from .._kernels.triangle_lists import TriangleLists
from ..core.limits import check_memory
from ..core.network import IntArray
from ..core.threads import run_over_range, sum_thread_results
from .node_ranges import sum_over_threads

# A triangle is stored as three apexes and three bases, of four bytes each.
_BYTES_PER_LISTED_TRIANGLE = 24.0

MAX_INT64 = np.iinfo(np.int64).max


def choose_two(counts: IntArray) -> IntArray:
    return counts * (counts - 1) >> 1


def downcast_to_int64(counts: NDArray[Any]) -> NDArray[Any]:
    """Return ``counts`` as int64 if all values fit, and otherwise as Python ints."""
    return np.asarray(counts, np.int64 if counts.max(initial=0) <= MAX_INT64 else object)


class LocalCounts:
    """The cached local counts of one graph. The counted copies need not be induced.

    `formulas` defines the terms. A tuple or list has one array per orbit, in its kernel's order.
    """

    def __init__(self, graph: RankedGraph) -> None:
        self.graph = graph
        self.degree = graph.degree

    @cached_property
    def wedge_ends(self) -> IntArray:
        """Per node, the number of wedges that end at it."""
        return self._sum_over_edges(count_wedge_ends)

    @cached_property
    def node_triangles(self) -> IntArray:
        """Per node, the number of triangles. Each contains two of the node's edges."""
        return self._sum_over_edges(sum_incident_edges, self.edge_triangles) >> 1

    @cached_property
    def node_cycles(self) -> IntArray:
        """Per node, the number of four-cycles. Each contains two of the node's edges."""
        if "edge_cycles" in self.__dict__:
            return self._sum_over_edges(sum_incident_edges, self.edge_cycles) >> 1
        return self._count_by_node(cycles.count_four_cycles, self.graph)[0]

    @cached_property
    def node_cliques(self) -> IntArray:
        """Per node, the number of four-cliques. Each contains three of the node's edges."""
        return self._sum_over_edges(sum_incident_edges, self.edge_cliques) // 3

    @cached_property
    def diamond_tips(self) -> IntArray:
        """Per node, the number of diamonds of which it is a tip."""
        return sum_over_threads(
            self.graph, triangles.count_diamond_tips, self.graph, self.edge_triangles
        )

    @cached_property
    def triangle_strips(self) -> IntArray:
        """Per node, the number of triangles with another triangle on both incident sides."""
        return sum_over_threads(
            self.graph, triangles.count_triangle_strips, self.graph, self.edge_triangles
        )

    @cached_property
    def node_five_cycles(self) -> IntArray:
        """Per node, the number of five-cycles."""
        return self._count_by_node(five_cycles.count_five_cycles, self.graph)[0]

    def count_cliques_by_node(self, size: int) -> NDArray[Any]:
        """Count the cliques of ``size`` nodes at each node, as Python ints if int64 overflows."""
        _, counts, overflow = sum_over_threads(
            self.graph, cliques.count_cliques, self.graph, size, True
        )
        if not overflow:
            return counts
        exact_counts = counts.astype(object)
        exact_counts[list(overflow)] += np.array(list(overflow.values()), object)
        return downcast_to_int64(exact_counts)

    @cached_property
    def low_degree(self) -> IntArray:
        """Per edge, the degree of its lower-ranked endpoint."""
        return self.degree[self.graph.low]

    @cached_property
    def high_degree(self) -> IntArray:
        """Per edge, the degree of its higher-ranked endpoint."""
        return self.degree[self.graph.high]

    @cached_property
    def edge_triangles(self) -> IntArray:
        """Per edge, the number of triangles."""
        return sum_over_threads(self.graph, triangles.count_edge_triangles, self.graph)

    @cached_property
    def edge_cycles(self) -> IntArray:
        """Per edge, the number of four-cycles."""
        return sum_over_threads(self.graph, cycles.count_edge_four_cycles, self.graph)

    @cached_property
    def edge_cliques(self) -> IntArray:
        """Per edge, the number of four-cliques. The same traversal caches `edge_triangles`."""
        counts, self.edge_triangles = sum_over_threads(
            self.graph, cliques.count_edge_four_cliques, self.graph
        )
        return counts

    def cache_cliques_and_triangles(self) -> None:
        """Compute `edge_cliques` and `edge_triangles` in one traversal, if both will be needed."""
        _ = self.edge_cliques

    @cached_property
    def triangle_extensions(self) -> tuple[IntArray, IntArray]:
        """Per edge, the triangles with a tail at the apex; and with a triangle on another side."""
        arguments = self.graph, self.degree, self.edge_triangles
        return sum_over_threads(self.graph, triangles.count_triangle_extensions, *arguments)

    @cached_property
    def cycle_extensions(self) -> tuple[IntArray, IntArray]:
        """Per node, the four-cycles with a tail opposite it; and with a triangle on a far edge."""
        return sum_over_threads(
            self.graph, cycles.count_cycle_extensions, self.graph, self.edge_triangles
        )

    @cached_property
    def bicliques(self) -> list[IntArray]:
        """Per node, the K(2,3) copies: in the triple; and in the pair, as two base-2^32 digits."""
        return self._count_by_node(bicliques.count_bicliques, self.graph)

    @cached_property
    def bridged_diamonds(self) -> list[IntArray]:
        """Diamonds with a common neighbor of the tips: per bridge, per tip and per base edge."""
        return self._count_by_node(bridged_diamonds.count_bridged_diamonds, self.triangle_lists)

    @cached_property
    def wheels(self) -> list[IntArray]:
        """Per node, the number of wheels: on the rim, and at the hub."""
        return self._count_by_node(wheels_and_clique_pairs.count_wheels, self.triangle_lists)

    @cached_property
    def clique_pairs(self) -> list[IntArray]:
        """Per node, the counts of three orbits.

        Arrays 0 and 1 count pairs of four-cliques that share a triangle, with the node in that
        triangle or outside it. Array 2 is the orbit ``CLIQUE_TRIANGLE_BASE`` of `formulas`.
        """
        return self._count_by_node(wheels_and_clique_pairs.count_clique_pairs, self.triangle_lists)

    @cached_property
    def triangle_lists(self) -> TriangleLists:
        """The lists of the triangles at each edge and at each node."""
        edge_triangles = self.edge_triangles
        count = self.num_triangles
        check_memory(_BYTES_PER_LISTED_TRIANGLE * count, f"listing {count:,} triangles")
        return TriangleLists(self.graph, edge_triangles, self.node_triangles)

    @cached_property
    def num_triangles(self) -> int:
        """The number of triangles: from `edge_triangles` if cached, else by a faster traversal."""
        if "edge_triangles" in self.__dict__:
            return int(np.add.reduce(self.edge_triangles)) // 3
        return sum_over_threads(self.graph, triangles.count_triangles, self.graph)

    @cached_property
    def num_four_cycles(self) -> int:
        """The number of four-cycles, from `edge_cycles` if cached."""
        if "edge_cycles" in self.__dict__:
            return int(np.add.reduce(self.edge_cycles)) // 4
        return sum_over_threads(self.graph, cycles.count_four_cycles, self.graph, False)[0]

    @cached_property
    def num_four_cliques(self) -> int:
        """The number of four-cliques, from `edge_cliques` if cached."""
        if "edge_cliques" in self.__dict__:
            return int(np.add.reduce(self.edge_cliques)) // 6
        return self.count_cliques(4)

    def count_cliques(self, size: int) -> int:
        """Count the cliques of ``size`` >= 3 nodes."""
        return sum_over_threads(self.graph, cliques.count_cliques, self.graph, size, False)[0]

    def _count_by_node(self, kernel: Callable[..., tuple[Any, ...]], source: Any) -> list[IntArray]:
        """Run a kernel that follows ``node_counts.pxd``; return its arrays without the total."""
        _, *arrays = sum_over_threads(self.graph, kernel, source, True)
        return arrays

    def _sum_over_edges(self, kernel: Callable[..., IntArray], *arguments: Any) -> IntArray:
        graph = self.graph
        if graph.num_threads == 1:
            return kernel(graph, *arguments)
        sums: IntArray = sum_thread_results(
            run_over_range(graph.num_threads, len(graph.low), kernel, graph, *arguments)
        )
        return sums
