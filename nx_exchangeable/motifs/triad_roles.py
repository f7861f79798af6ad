"""The 30 roles of a node in a connected triad, and the three in an adjacent pair.

A role is named by its triad and the directions of the node's edges in it, as in ``"030T in-out"``.
Wedge counts follow from each node's edge counts per direction, so only triangles are enumerated.
Each triangle is then subtracted from the three wedges that it closes.
"""

from collections import Counter
from collections.abc import Hashable
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .._kernels.roles import count_triangle_roles, sum_by_direction
from ..core.network import IntArray
from .local_counts import LocalCounts
from .node_ranges import run_over_nodes, sum_over_threads
from .patterns import TRIADS
from .products import CountTable, LinearCombination, Product, choose, from_node_counts

#: The directions of an edge relative to one endpoint, in the order of `roles.pyx`.
DIRECTIONS = "out", "in", "mutual"
_REVERSED = {"out": "in", "in": "out", "mutual": "mutual"}


@cache
def get_role_names() -> list[str]:
    """Return the role names, in the order of `TRIADS`."""
    names = {get_role_name(nx.triad_graph(code), node) for code in TRIADS for node in "abc"}
    return sorted(names, key=lambda name: (TRIADS.index(name.split()[0]), name))


def get_role_name(triad: nx.DiGraph, node: Hashable) -> str:
    """Return the role of ``node`` in a connected three-node digraph."""
    successors, predecessors = set(triad.succ[node]), set(triad.pred[node])
    directions = ["in"] * len(predecessors - successors)
    directions += ["out"] * len(successors - predecessors)
    directions += ["mutual"] * len(successors & predecessors)
    return f"{nx.triad_type(triad)} {'-'.join(directions)}"


def count_edges_by_direction(local_counts: LocalCounts) -> IntArray:
    """Count each node's edges, with one row per direction."""
    return _sum_neighbors_by_direction(local_counts, np.ones_like(local_counts.degree))


def count_triad_roles(local_counts: LocalCounts, row_indices: NDArray[np.int32]) -> CountTable:
    """Count the induced roles of `get_role_names`, with rank r in row ``row_indices[r]``."""
    edge_counts = dict(zip(DIRECTIONS, count_edges_by_direction(local_counts), strict=True))
    # Each product, with its coefficient in each role. The role is that of a in the triad a, b, c.
    terms: list[tuple[Product, dict[str, int]]] = []
    for ab, ac in combinations_with_replacement(DIRECTIONS, 2):
        first, second = _wrap_node_counts(edge_counts[ab]), _wrap_node_counts(edge_counts[ac])
        wedges = choose(first, 2) if ab == ac else first * second
        terms.append((wedges, {_find_role(ab, ac, None): 1}))
    for bc in DIRECTIONS:
        walk_counts = _sum_neighbors_by_direction(local_counts, edge_counts[bc])
        for ab, walks in zip(DIRECTIONS, walk_counts, strict=True):
            terms.append((_wrap_node_counts(walks), {_find_role(ab, None, bc): 1}))
        backtracking_walks = _wrap_node_counts(edge_counts[_REVERSED[bc]])
        terms.append((backtracking_walks, {_find_role(_REVERSED[bc], None, bc): -1}))
    role_indices, role_weights = _build_triangle_roles()
    graph = local_counts.graph
    triangle_counts = sum_over_threads(graph, count_triangle_roles, graph, role_indices)
    terms += zip(map(_wrap_node_counts, triangle_counts), role_weights, strict=True)
    weights = np.array([[row.get(name, 0) for name in get_role_names()] for _, row in terms])
    combination = LinearCombination([term for term, _ in terms], weights)
    return combination.evaluate_by_node(local_counts, row_indices)


@cache
def _build_triangle_roles() -> tuple[IntArray, list[dict[str, int]]]:
    """Return the role index of each triangle orientation, and the weights of each triangle role.

    The weights are what one triangle adds to the induced count of each role.
    """
    role_weights: dict[str, dict[str, int]] = {}
    for ab, ac, bc in product(DIRECTIONS, repeat=3):
        weights = Counter([_find_role(ab, ac, bc)])
        wedges = (ab, ac, None), (ab, None, bc), (None, ac, bc)
        weights.subtract(_find_role(*wedge) for wedge in wedges)
        role_weights[_find_role(ab, ac, bc)] = weights
    role_indices = [
        list(role_weights).index(_find_role(*orientation))
        for orientation in product(DIRECTIONS, repeat=3)
    ]
    return np.array(role_indices), list(role_weights.values())


@cache
def _find_role(ab: str | None, ac: str | None, bc: str | None) -> str:
    """Return the role of node a, given the direction of each edge (None if absent)."""
    triad = nx.DiGraph()
    for (u, v), direction in zip(combinations("abc", 2), (ab, ac, bc), strict=True):
        if direction in ("out", "mutual"):
            triad.add_edge(u, v)
        if direction in ("in", "mutual"):
            triad.add_edge(v, u)
    return get_role_name(triad, "a")


def _sum_neighbors_by_direction(local_counts: LocalCounts, values: IntArray) -> IntArray:
    sums = np.zeros((len(DIRECTIONS), len(values)), np.int64)
    run_over_nodes(local_counts.graph, sum_by_direction, local_counts.graph, values, sums)
    return sums


def _wrap_node_counts(values: IntArray) -> Product:
    return from_node_counts(lambda _: values)
