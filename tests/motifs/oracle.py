"""Brute-force motif counts, and Hypothesis strategies for random graphs."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
from hypothesis import strategies as st


def iterate_copies(G, pattern, induced):
    """Yield the nodes of each copy, by trying every mapping of the pattern."""
    simple = nx.DiGraph(G if pattern.is_directed() else nx.Graph(G))
    arcs = {(u, v) for u, v in simple.edges if u != v}
    pattern_arcs = list(nx.DiGraph(nx.convert_node_labels_to_integers(pattern)).edges)
    arc_sets = {
        frozenset((order[u], order[v]) for u, v in pattern_arcs)
        for order in permutations(range(len(pattern)))
    }
    for nodes in combinations(G, len(pattern)):
        index_pairs = permutations(range(len(nodes)), 2)
        induced_arcs = {(i, j) for i, j in index_pairs if (nodes[i], nodes[j]) in arcs}
        if induced:
            yield from [nodes] * (induced_arcs in arc_sets)
        else:
            yield from (nodes for arc_set in arc_sets if arc_set <= induced_arcs)


def count_copies(G, pattern, induced):
    return sum(1 for _ in iterate_copies(G, pattern, induced))


def count_copies_by_node(G, pattern, induced):
    copies = list(iterate_copies(G, pattern, induced))
    return {node: sum(node in nodes for nodes in copies) for node in G}


@st.composite
def generate_multigraphs(draw, directed, max_nodes=8):
    """Draw a graph from empty to nearly complete, with self-loops and parallel edges."""
    n = draw(st.sampled_from(range(max_nodes, -1, -1)))
    edges_per_pair = draw(st.sampled_from([1, 0.6, 2, 0.3, 4])) * (2 if directed else 1)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    G = nx.empty_graph(n, nx.MultiDiGraph if directed else nx.MultiGraph)
    G.add_edges_from(rng.integers(n or 1, size=(int(edges_per_pair * n * n / 2), 2)).tolist())
    return G


def find_typed_copies(G, pattern, induced):
    """Map the arc set of each copy to the list of node tuples that match it.

    Edge and node types are in the attribute "t". A node pair has the set of its edges' types.
    """
    types_by_arc = {}
    for u, v, value in G.edges(data="t"):
        for arc in [(u, v)] if pattern.is_directed() else [(u, v), (v, u)]:
            types_by_arc.setdefault(arc, set()).update(to_type_set(value))
    pattern_digraph = nx.DiGraph(nx.convert_node_labels_to_integers(pattern))
    pattern_arcs, pattern_nodes = (
        list(pattern_digraph.edges(data="t")),
        list(pattern_digraph.nodes(data="t")),
    )
    copies = {}
    for image in permutations(G, len(pattern)):
        used_arcs = frozenset((image[i], image[j]) for i, j, _ in pattern_arcs)
        if (
            used_arcs <= types_by_arc.keys()
            and all(
                type_ is None or to_type_set(type_) == types_by_arc[image[i], image[j]]
                for i, j, type_ in pattern_arcs
            )
            and all(
                type_ is None or to_type_set(type_) == to_type_set(G.nodes[image[i]].get("t"))
                for i, type_ in pattern_nodes
            )
            and not (induced and used_arcs != types_by_arc.keys() & set(permutations(image, 2)))
        ):
            copies.setdefault(used_arcs, []).append(image)
    return copies


def to_type_set(value):
    if value is None:
        return set()
    return set(value) if isinstance(value, frozenset) else {value}


@st.composite
def generate_typed_multigraphs(draw, directed, max_nodes=7):
    """Draw as `generate_multigraphs`, with types in "t" that some edges and nodes lack."""
    G = draw(generate_multigraphs(directed, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    for view in G.edges, G.nodes:
        values = draw(st.sampled_from([["a"], ["a", "a", "a", 2], ["a", 2, None], ["a", 2, 0.5]]))
        for index, key in enumerate(view):
            view[key]["t"] = values[index and rng.integers(len(values))]
    return G
