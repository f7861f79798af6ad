"""The ways in which two copies of a motif overlap. Their sum is the variance of its count.

An *overlap* identifies some nodes of one copy with nodes of the other. Its *union* is the diagram
that the two copies then form. Overlaps are first grouped into orbits under the automorphisms of the
motif, which is cheap, and the unions of those orbits are then merged by isomorphism.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

import networkx as nx

from ..core.errors import ParameterError
from ..motifs.patterns import resolve_motifs

#: Two copies then span up to nine nodes. Larger motifs have too many unions, each too expensive.
MAX_MOTIF_NODES = 5
#: The power of p on an edge that both copies contain.
#: In the symmetric sampling a shared edge is drawn once; averaged over q first, it counts twice.
SHARED_EDGE_POWER = {"symmetric": 1, "hidden_first": 2}

#: Pairs (a node of one copy, the node of the other that it is identified with).
type _Overlap = frozenset[tuple[int, int]]


class Diagram(NamedTuple):
    """A graph on ``range(num_nodes)`` whose edge ``(u, v, power)``, u < v, means p(u, v)^power."""

    num_nodes: int
    edges: tuple[tuple[int, int, int], ...]

    @property
    def num_factors(self) -> int:
        """The number of factors p."""
        return sum(power for _, _, power in self.edges)


def build_motif_diagrams(motifs: Any) -> dict[Hashable, Diagram]:
    """Convert ``motifs`` to diagrams. Raise ParameterError for a directed or too large motif."""
    diagrams = {}
    for label, pattern in resolve_motifs(motifs).items():
        if pattern.is_directed():
            raise ParameterError(
                f"motif {label!r:.60} must be undirected, as hidden-variable graphs are; "
                "got a directed motif. Use one such as 'triangle'"
            )
        if len(pattern) > MAX_MOTIF_NODES:
            raise ParameterError(
                f"motif {label!r:.60} must have at most {MAX_MOTIF_NODES} nodes for exact results; "
                f"got {len(pattern)}. Use relative_fluctuations to simulate larger motifs"
            )
        edges = sorted((min(edge), max(edge), 1) for edge in pattern.edges)
        diagrams[label] = Diagram(len(pattern), tuple(edges))
    return diagrams


@lru_cache(maxsize=256)
def find_automorphisms(motif: Diagram) -> list[tuple[int, ...]]:
    """Return the node permutations that preserve the edges."""
    graph = nx.Graph((u, v) for u, v, _ in motif.edges)
    mappings = nx.isomorphism.GraphMatcher(graph, graph).isomorphisms_iter()
    return [tuple(mapping[node] for node in range(motif.num_nodes)) for mapping in mappings]


@lru_cache(maxsize=256)
def count_overlap_diagrams(motif: Diagram, shared_power: int) -> dict[Diagram, int]:
    """Map each union of two overlapping copies to the number of overlaps that form it.

    An edge that both copies contain has the power ``shared_power``.
    """
    multiplicities: Counter[Diagram] = Counter()
    # Isomorphism is tested only among diagrams whose edges join the same degrees.
    by_signature: defaultdict[Hashable, list[tuple[Diagram, nx.Graph]]] = defaultdict(list)
    edge_match = nx.isomorphism.categorical_edge_match("power", None)
    for overlap, count in _iterate_overlap_orbits(motif):
        diagram = _build_union(motif, overlap, shared_power)
        graph = nx.Graph((u, v, {"power": power}) for u, v, power in diagram.edges)
        degree = dict(graph.degree(weight="power"))
        signature = sorted(sorted((degree[u], degree[v])) for u, v in graph.edges)
        candidates = by_signature[tuple(map(tuple, signature))]
        for representative, representative_graph in candidates:
            if nx.is_isomorphic(graph, representative_graph, edge_match=edge_match):
                diagram = representative
                break
        else:
            candidates.append((diagram, graph))
        multiplicities[diagram] += count
    return dict(multiplicities)


def _iterate_overlap_orbits(motif: Diagram) -> Iterator[tuple[_Overlap, int]]:
    """Yield one overlap per orbit under the symmetries of the two copies, and the orbit size."""
    nodes, automorphisms = range(motif.num_nodes), find_automorphisms(motif)
    seen: set[_Overlap] = set()
    for num_shared in range(1, motif.num_nodes + 1):
        for sources in combinations(nodes, num_shared):
            for targets in permutations(nodes, num_shared):
                if (overlap := frozenset(zip(sources, targets, strict=True))) in seen:
                    continue
                orbit = {overlap, frozenset(zip(targets, sources, strict=True))}
                for _ in range(2):  # permute one copy, then swap the two
                    orbit = {
                        frozenset((target, image[source]) for source, target in member)
                        for member in orbit
                        for image in automorphisms
                    }
                seen |= orbit
                yield overlap, len(orbit)


def _build_union(motif: Diagram, overlap: _Overlap, shared_power: int) -> Diagram:
    """Build the union. The first copy keeps its node indices, and the unshared nodes follow."""
    node_map = dict(overlap)
    unshared = [node for node in range(motif.num_nodes) if node not in node_map]
    node_map.update((node, motif.num_nodes + rank) for rank, node in enumerate(unshared))
    powers = {(u, v): 1 for u, v, _ in motif.edges}
    for u, v, _ in motif.edges:
        edge = min(node_map[u], node_map[v]), max(node_map[u], node_map[v])
        powers[edge] = shared_power if edge in powers else 1
    edges = sorted((u, v, power) for (u, v), power in powers.items())
    return Diagram(motif.num_nodes + len(unshared), tuple(edges))
