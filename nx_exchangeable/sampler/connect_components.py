"""Degree-preserving double edge swaps that connect a graph. They preserve no distribution.

A non-tree edge lies outside a spanning forest, so removing it leaves its component connected.
Swapping it with any edge of another component merges the two components, and the other non-tree
edges remain non-tree edges. All components can therefore be merged in one round, each with an
earlier one.

Two strongly connected components are merged by swapping any arc of one with any arc of the other,
so in that case every arc within a component counts as a non-tree edge. A single-node component
needs no swap: once the other nodes form one component, it lies on a cycle through that component.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from .._kernels.stub_matching import draw_permutation
from ..core.edge_schema import has_two_stub_classes
from ..core.network import BoolArray, IndexArray, IntArray, create_empty_edges
from ..core.row_operations import isin_rows
from .constraints import Connectivity
from .moves.schedule import argsort_random_ties
from .target import Target

# Groups, fixed pairs and parallel edges can forbid a swap. The search fails after this many
# consecutive rounds without a swap.
_MAX_STALLED_ROUNDS = 12


class _Components(NamedTuple):
    node_components: NDArray[np.int32]
    #: For each free edge: whether it lies within a component, and whether it is a non-tree edge.
    is_internal: BoolArray
    is_non_tree_edge: BoolArray


def connect_components(
    target: Target, edges: IntArray, rng: np.random.Generator
) -> IntArray | None:
    """Rewire the valid ``edges`` to meet ``target.connectivity``. Return None on failure.

    For a graph without groups or fixed pairs, one round succeeds whenever a solution exists.
    """
    stalled_rounds = 0
    while stalled_rounds < _MAX_STALLED_ROUNDS:
        # Shuffle the edges to get a different spanning forest.
        edges = edges.take(draw_permutation(len(edges), rng), axis=0)
        components = _find_components(target, edges)
        if not components.node_components.any():
            return edges
        component_stubs, non_tree_stubs = _select_swap_stubs(
            target, edges, components, stalled_rounds > 0, rng
        )
        swapped = edges.copy()
        swapped.flat[component_stubs] = edges.flat[non_tree_stubs]
        swapped.flat[non_tree_stubs] = edges.flat[component_stubs]
        new_edges = swapped[np.append(component_stubs, non_tree_stubs) // 2]
        is_rejected = _mask_occupied_pairs(target, edges, new_edges).reshape(2, -1).any(axis=0)
        stubs = np.append(component_stubs[~is_rejected], non_tree_stubs[~is_rejected])
        edges.flat[stubs] = swapped.flat[stubs]
        stalled_rounds = 0 if len(stubs) else stalled_rounds + 1
    return None


def _find_components(target: Target, edges: IntArray) -> _Components:
    n, num_fixed = target.schema.num_nodes, len(target.fixed_edges)
    all_edges = np.concatenate([target.fixed_edges, edges])
    # With edge indices as weights, the forest prefers fixed edges and is independent of node
    # labels.
    graph = coo_array(
        (np.arange(1.0, len(all_edges) + 1), tuple(all_edges.T)), shape=(n, n)
    ).tocsr()
    if target.connectivity == Connectivity.STRONG:
        node_components = csgraph.connected_components(graph, connection="strong")[1]
        is_internal = node_components[edges[:, 0]] == node_components[edges[:, 1]]
        return _Components(node_components, is_internal, is_internal)
    forest = csgraph.minimum_spanning_tree(graph)
    is_non_tree_edge = np.ones(len(all_edges), bool)
    is_non_tree_edge[forest.data.astype(np.int64) - 1] = False
    node_components = csgraph.connected_components(forest, directed=False)[1]
    return _Components(node_components, np.ones(len(edges), bool), is_non_tree_edge[num_fixed:])


def _select_swap_stubs(
    target: Target,
    edges: IntArray,
    components: _Components,
    is_stalled: bool,
    rng: np.random.Generator,
) -> tuple[IntArray, IntArray]:
    """Return the stub pairs to swap, as two arrays of indices into ``edges.flat``.

    Each pair is a stub of one component and a stub of a non-tree edge in an earlier component.
    Components with more non-tree edges come first, so that enough remain for the later ones.
    """
    edge_components = components.node_components[edges[:, 0]]
    num_components = components.node_components.max() + 1
    non_tree_counts = np.bincount(
        edge_components[components.is_non_tree_edge], minlength=num_components
    )
    ranks = argsort_random_ties(non_tree_counts.max() - non_tree_counts, rng).argsort()[
        edge_components
    ]
    # Each edge contributes one candidate stub. For an arc, the endpoint matters only with groups.
    has_two_classes = has_two_stub_classes(target.schema.edge_types[0])
    endpoints = rng.integers(2, size=len(edges))
    if has_two_classes and target.groups is None:
        endpoints[:] = 1
    stubs, stub_classes = 2 * np.arange(len(edges)) + endpoints, np.zeros(len(edges), np.int64)
    if target.groups is not None:
        stub_classes = (
            2 * target.groups.node_groups[edges.flat[stubs]] + has_two_classes * endpoints
        )

    # Each component except the first selects one edge, preferably with a stub class that some
    # non-tree edge has. It reserves its non-tree edges, unless the previous round stalled.
    is_unmatched = ~np.isin(stub_classes, stub_classes[components.is_non_tree_edge])
    is_reserved = components.is_non_tree_edge & (not is_stalled)
    order = argsort_random_ties(4 * ranks + 2 * is_unmatched + is_reserved, rng)
    order = order[components.is_internal[order]]
    selected = order[np.diff(ranks[order], prepend=0) > 0]
    is_available = components.is_non_tree_edge.copy()
    is_available[selected] = False
    selected, partners = _pair_within_classes(stub_classes, selected, order[is_available[order]])
    is_earlier = ranks[partners] < ranks[selected]
    return stubs[selected[is_earlier]], stubs[partners[is_earlier]]


def _pair_within_classes(
    stub_classes: IntArray, first: IndexArray, second: IndexArray
) -> tuple[IndexArray, IndexArray]:
    """Pair the i-th edges of ``first`` and ``second`` within each class, where both exist."""
    first, second = (
        indices[stub_classes[indices].argsort(kind="stable")] for indices in (first, second)
    )
    first_classes, second_classes = stub_classes[first], stub_classes[second]
    partners = (
        second_classes.searchsorted(first_classes)
        + np.arange(len(first_classes))
        - first_classes.searchsorted(first_classes)
    )
    has_partner = partners < second_classes.searchsorted(first_classes, "right")
    return first[has_partner], second[partners[has_partner]]


def _mask_occupied_pairs(target: Target, edges: IntArray, pairs: IntArray) -> BoolArray:
    """Return a mask of the inter-component ``pairs`` that are fixed or already adjacent."""
    occupied = create_empty_edges() if target.fixed_pairs is None else target.fixed_pairs
    if target.connectivity == Connectivity.STRONG:
        occupied = np.concatenate([occupied, edges])
    if not target.schema.ordered:
        pairs, occupied = np.sort(pairs, axis=1), np.sort(occupied, axis=1)
    return isin_rows(pairs, occupied)
