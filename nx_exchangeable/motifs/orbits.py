"""Orbits of the patterns on up to five nodes, in ORCA's numbering, and their containment.

An orbit is a set of nodes or edges of a pattern that its automorphisms map to each other. The
numbering is that of Pržulj (2007) for nodes, and of Hočevar and Demšar (2016) for edges.
"""

from collections import Counter
from functools import cache
from itertools import combinations, permutations

import numpy as np

from ..core.network import IntArray
from .patterns import motif_graph

#: The orbit of each node of `motif_graph(name)`.
NODE_ORBITS = {
    "edge": (0, 0),
    "wedge": (2, 1, 1),
    "triangle": (3, 3, 3),
    "path4": (4, 5, 5, 4),
    "star3": (7, 6, 6, 6),
    "cycle4": (8, 8, 8, 8),
    "paw": (11, 10, 10, 9),
    "diamond": (13, 13, 12, 12),
    "clique4": (14, 14, 14, 14),
    "path5": (15, 16, 17, 16, 15),
    "fork": (21, 19, 19, 20, 18),
    "star4": (23, 22, 22, 22, 22),
    "G35": (26, 25, 26, 24, 24),  # bull
    "G36": (27, 29, 29, 30, 28),  # tadpole
    "G34": (31, 31, 32, 32, 33),  # cricket
    "cycle5": (34, 34, 34, 34, 34),
    "G37": (35, 38, 36, 37, 37),  # banner
    "G40": (39, 42, 41, 40, 40),  # dart
    "bowtie": (44, 43, 43, 43, 43),
    "G41": (45, 47, 46, 48, 48),  # kite
    "G44": (50, 50, 49, 49, 49),  # biclique K(2,3)
    "G43": (53, 51, 51, 53, 52),  # house
    "G46": (54, 54, 54, 55, 55),  # book
    "G45": (56, 57, 57, 57, 58),  # tailed clique
    "G47": (59, 61, 59, 60, 60),  # gem
    "G48": (63, 63, 64, 62, 64),  # bridged diamond
    "G49": (66, 66, 65, 67, 67),  # four-clique sharing an edge with a triangle
    "G50": (68, 68, 68, 68, 69),  # wheel
    "G51": (70, 71, 70, 71, 71),  # clique pair
    "clique5": (72, 72, 72, 72, 72),
}
#: The orbit of each edge of `motif_graph(name)`, in sorted order.
EDGE_ORBITS = {
    "wedge": (0, 0),
    "triangle": (1, 1, 1),
    "path4": (2, 3, 2),
    "star3": (4, 4, 4),
    "cycle4": (5, 5, 5, 5),
    "paw": (8, 8, 6, 7),
    "diamond": (10, 9, 9, 9, 9),
    "clique4": (11, 11, 11, 11, 11, 11),
}
#: The pattern of each node orbit, and the number of its nodes in that orbit.
PATTERN_BY_ORBIT = {orbit: name for name, orbits in NODE_ORBITS.items() for orbit in orbits}
ORBIT_SIZE = Counter(orbit for orbits in NODE_ORBITS.values() for orbit in orbits)

type _Edge = tuple[int, ...]
#: The orbit of each node ``(i,)``, or of each edge ``(i, j)``, of a pattern.
type _OrbitMap = dict[tuple[int, ...], int]


def get_orbit_map(name: str, by: str) -> _OrbitMap:
    """Return the orbit of each node or edge of the pattern ``name``."""
    if by == "node":
        return {(node,): orbit for node, orbit in enumerate(NODE_ORBITS[name])}
    return dict(zip(_get_sorted_edges(name), EDGE_ORBITS[name], strict=True))


@cache
def build_induced_transform(size: int, by: str) -> IntArray:
    """Build the matrix that maps a row of orbit counts to induced counts, up to ``size`` nodes.

    It applies inclusion-exclusion over the edges that an induced copy must lack. Entry (j, i)
    counts the edge subsets whose removal moves a node or edge from orbit j to orbit i, and is
    negative if they have an odd number of edges.
    """
    orbits_by_name = NODE_ORBITS if by == "node" else EDGE_ORBITS
    names = [name for name in orbits_by_name if len(NODE_ORBITS[name]) <= size]
    num_orbits = 1 + max(orbits_by_name[names[-1]])
    matrix = np.zeros((num_orbits, num_orbits), np.int64)
    for name in names:
        edges = _get_sorted_edges(name)
        orbit_maps = _build_orbit_maps(len(NODE_ORBITS[name]), by)
        representatives = {orbit: element for element, orbit in get_orbit_map(name, by).items()}
        for num_kept in range(1, len(edges) + 1):
            for kept_edges in combinations(edges, num_kept):
                subgraph_orbits = orbit_maps.get(frozenset(kept_edges), {})  # empty if disconnected
                for orbit, element in representatives.items():
                    if element in subgraph_orbits:
                        matrix[orbit, subgraph_orbits[element]] += (-1) ** (len(edges) - num_kept)
    return matrix


@cache
def _build_orbit_maps(size: int, by: str) -> dict[frozenset[_Edge], _OrbitMap]:
    """Return the orbit map of every connected edge set on the nodes ``0..size-1``."""
    elements = [element for length in (1, 2) for element in combinations(range(size), length)]
    images = [
        {element: tuple(sorted(order[node] for node in element)) for element in elements}
        for order in permutations(range(size))
    ]
    orbit_maps = {}
    for name in NODE_ORBITS if by == "node" else EDGE_ORBITS:
        if len(NODE_ORBITS[name]) == size:
            edges, orbits = _get_sorted_edges(name), get_orbit_map(name, by)
            for image in images:
                permuted_edges = frozenset(image[edge] for edge in edges)
                orbit_maps[permuted_edges] = {
                    image[element]: orbit for element, orbit in orbits.items()
                }
    return orbit_maps


def _get_sorted_edges(name: str) -> list[_Edge]:
    return sorted(tuple(sorted(edge)) for edge in motif_graph(name).edges)
