"""Tensor contraction: the product of p over a diagram's edges, summed over its hidden values.

A node with at most two neighbors is eliminated by one matrix product. If no such node remains, the
sum is conditioned on one node, a block of its values at a time, which turns its edges into weights
on its neighbors. No array therefore has more than two node axes, and every step is short.
"""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..core.network import FloatArray
from .overlaps import Diagram

_Edge = tuple[int, int]

# Number of entries in the stack of matrices of one step, chosen to fit in the CPU cache.
_ENTRIES_PER_BLOCK = 2**15
# Plans are compared by their cost at this number of values per node.
_TYPICAL_GRID_SIZE = 64


class _Plan(NamedTuple):
    """The order in which to sum over the nodes of a graph."""

    #: The nodes to eliminate, in order.
    elimination_order: tuple[int, ...]
    #: One for each connected component that remains after the elimination.
    conditioned_nodes: tuple[_ConditionedNode, ...]
    #: The number of multiplications, at `_TYPICAL_GRID_SIZE` values per node.
    cost: int
    #: The cost grows as the grid size to this power.
    cost_exponent: int


class _ConditionedNode(NamedTuple):
    """A node to condition on, the other nodes of its component, and the plan for those."""

    node: int
    other_nodes: frozenset[int]
    plan: _Plan


def compute_cost_exponent(diagram: Diagram) -> int:
    """Return the exponent of the grid size in the cost of `contract_diagram`."""
    return _build_diagram_plan(diagram).cost_exponent


def contract_diagram(diagram: Diagram, node_weights: FloatArray, p: FloatArray) -> float:
    """Return Σ ∏ weights ∏ p^power. ``node_weights`` is one vector, or one row per node."""
    powers = {power: p if power == 1 else p**power for power in {edge[2] for edge in diagram.edges}}
    vectors = dict(enumerate(np.broadcast_to(node_weights, (diagram.num_nodes, len(p)))))
    matrices = {(u, v): powers[power] for u, v, power in diagram.edges}
    return float(_run_plan(_build_diagram_plan(diagram), vectors, matrices))


@lru_cache(maxsize=2**14)
def _build_diagram_plan(diagram: Diagram) -> _Plan:
    return _build_plan(
        frozenset(range(diagram.num_nodes)), frozenset((u, v) for u, v, _ in diagram.edges)
    )


@lru_cache(maxsize=2**14)
def _build_plan(nodes: frozenset[int], edges: frozenset[_Edge]) -> _Plan:
    graph = nx.empty_graph(sorted(nodes))
    graph.add_edges_from(edges)
    elimination_order, conditioned_nodes, cost, exponent = [], [], 0, 0
    while graph:
        node = min(graph, key=graph.degree)
        neighbors = list(graph[node])
        if len(neighbors) > 2:
            break
        cost += _TYPICAL_GRID_SIZE ** (len(neighbors) + 1)
        exponent = max(exponent, len(neighbors) + 1)
        graph.add_edges_from(combinations(neighbors, 2))  # the matrix product is a new edge
        graph.remove_node(node)
        elimination_order.append(node)
    for component in map(frozenset, nx.connected_components(graph)):
        candidates = []
        for node in sorted(component):
            other_nodes = component - {node}
            other_edges = frozenset(
                (min(edge), max(edge)) for edge in graph.edges if other_nodes >= set(edge)
            )
            candidates.append(
                _ConditionedNode(node, other_nodes, _build_plan(other_nodes, other_edges))
            )
        cheapest = min(candidates, key=lambda candidate: candidate.plan.cost)
        conditioned_nodes.append(cheapest)
        cost += _TYPICAL_GRID_SIZE * cheapest.plan.cost
        exponent = max(exponent, cheapest.plan.cost_exponent + 1)
    return _Plan(tuple(elimination_order), tuple(conditioned_nodes), cost, exponent)


def _run_plan(
    plan: _Plan, vectors: dict[int, FloatArray], matrices: dict[_Edge, FloatArray]
) -> FloatArray:
    """Contract a vector per node and a matrix per edge, consuming both dictionaries.

    Their leading axes, one for each conditioned node, broadcast.
    """
    total = np.ones(())
    for node in plan.elimination_order:
        weights = vectors.pop(node)
        match _detach_node(node, matrices):
            case []:
                total = total * weights.sum(axis=-1)
            case [(u, matrix_u)]:
                vectors[u] = vectors[u] * (weights[..., None, :] @ matrix_u)[..., 0, :]
            case [(u, matrix_u), (v, matrix_v)]:
                path_matrix = (weights[..., None] * matrix_u).mT @ matrix_v
                matrices[u, v] = path_matrix * matrices[u, v] if (u, v) in matrices else path_matrix
    for conditioned_node, other_nodes, inner_plan in plan.conditioned_nodes:
        incident_matrices = _detach_node(conditioned_node, matrices)
        num_values = vectors[conditioned_node].shape[-1]
        entries_per_value = max(vector.size for vector in vectors.values()) * num_values
        step = max(1, _ENTRIES_PER_BLOCK // entries_per_value)
        inner_matrices = {
            edge: matrix[..., None, :, :]
            for edge, matrix in matrices.items()
            if edge[0] in other_nodes
        }
        subtotal = np.zeros(())
        for start in range(0, num_values, step):
            rows = slice(start, start + step)
            inner_vectors = {node: vectors[node][..., None, :] for node in other_nodes}
            for node, incident_matrix in incident_matrices:
                inner_vectors[node] = inner_vectors[node] * incident_matrix[..., rows, :]
            inner_sums = _run_plan(inner_plan, inner_vectors, dict(inner_matrices))
            terms = vectors[conditioned_node][..., rows] * inner_sums
            subtotal = subtotal + terms.sum(axis=-1)
        total = total * subtotal
    return total


def _detach_node(node: int, matrices: dict[_Edge, FloatArray]) -> list[tuple[int, FloatArray]]:
    """Pop the edges of ``node``, as sorted pairs (neighbor, matrix with ``node`` on the rows)."""
    return [
        (v, matrices.pop((u, v))) if u == node else (u, matrices.pop((u, v)).mT)
        for u, v in sorted(edge for edge in matrices if node in edge)
    ]
