"""The null model "degree_distribution" with groups, connectivity and fixed pairs."""

import itertools
import math
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue


def get_edge_set(G, edges=None):
    pairs = G.edges if edges is None else edges
    return frozenset(pair if G.is_directed() else tuple(sorted(pair)) for pair in pairs)


def enumerate_possible_edges(G):
    node_sets = nx.get_node_attributes(G, "bipartite")
    pairs = get_edge_set(G, itertools.permutations(G, 2))
    return {(u, v) for u, v in pairs if not node_sets or node_sets[u] != node_sets[v]}


class ReferenceModel:
    """A reference implementation of the null model, from its definition."""

    def __init__(self, G, groups=None, connected=False, frozen=()):
        self.G, self.connected, self.frozen = G, connected, get_edge_set(G, frozen)
        node_groups = groups or dict.fromkeys(G, 0)
        self.pool = {node: (node_groups[node], G.nodes[node].get("bipartite")) for node in G}
        self.free, self.fixed = get_edge_set(G) - self.frozen, get_edge_set(G) & self.frozen
        self.pooled_degrees = Counter(self.compute_degrees(self.free))

    def compute_degrees(self, edges):
        out_degrees, in_degrees = Counter(u for u, _ in edges), Counter(v for _, v in edges)
        if self.G.is_directed():
            return tuple((self.pool[node], out_degrees[node], in_degrees[node]) for node in self.G)
        return tuple((self.pool[node], out_degrees[node] + in_degrees[node]) for node in self.G)

    def count_pool_pairs(self, edges):
        order = tuple if self.G.is_directed() else frozenset
        return Counter(order((self.pool[u], self.pool[v])) for u, v in edges)

    def is_allowed(self, edges):
        free = edges - self.frozen
        if edges & self.frozen != self.fixed:
            return False
        if self.count_pool_pairs(free) != self.count_pool_pairs(self.free):
            return False
        H = nx.create_empty_copy(self.G)
        H.add_edges_from(edges)
        if self.connected == "strongly" and not nx.is_strongly_connected(H):
            return False
        if self.connected and not nx.is_connected(H.to_undirected()):
            return False
        return set(self.compute_degrees(free)) <= set(self.pooled_degrees)

    def enumerate_distribution(self):
        by_degrees = defaultdict(list)
        free_pairs = enumerate_possible_edges(self.G) - self.frozen
        for free in itertools.combinations(free_pairs, len(self.free)):
            if self.is_allowed(edges := self.fixed.union(free)):
                by_degrees[self.compute_degrees(free)].append(edges)
        return {
            edges: math.prod(map(self.pooled_degrees.get, degrees)) / len(graphs)
            for degrees, graphs in by_degrees.items()
            for edges in graphs
        }


def mark_node_sets(G):
    nx.set_node_attributes(G, {node: node % 2 for node in G}, "bipartite")
    return G


GRAPH = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5)])
DIGRAPH = nx.DiGraph([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 0)])
BIPARTITE = mark_node_sets(nx.Graph([(0, 1), (0, 3), (0, 5), (1, 2), (2, 3), (3, 4), (5, 6)]))
TWO_GROUPS = {node: node // 3 % 2 for node in range(7)}


@pytest.mark.parametrize(
    ("G", "options"),
    [
        (GRAPH, {"groups": TWO_GROUPS}),
        (GRAPH, {"connected": True, "frozen": [(4, 5), (0, 3), (0, 1)]}),
        (GRAPH, {"groups": TWO_GROUPS, "connected": True, "frozen": [(1, 4)]}),
        (DIGRAPH, {"connected": "strongly"}),
        (DIGRAPH, {"groups": {0: 0, 1: 1, 2: 0, 3: 1}, "connected": True, "frozen": [(0, 1)]}),
        (BIPARTITE, {"connected": True, "frozen": [(0, 1), (4, 5)]}),
        (BIPARTITE, {"groups": TWO_GROUPS}),
    ],
)
def test_samples_match_enumerated_distribution(G, options):
    distribution = ReferenceModel(G, **options).enumerate_distribution()
    assert len(distribution) > 1
    samples = nxe.null_model(G, "degree_distribution", **options).samples(400, seed=1)
    assert compute_chi_square_pvalue(map(get_edge_set, samples), distribution) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("structure", ["undirected", "weakly", "strongly", "bipartite"])
@pytest.mark.parametrize("option_mask", list(itertools.product([False, True], repeat=3))[1:])
def test_samples_satisfy_requested_constraints(structure, option_mask):
    rng, n = np.random.default_rng(1), 120
    G = nx.cycle_graph(n, nx.DiGraph if structure in ("weakly", "strongly") else nx.Graph)
    pairs = sorted(enumerate_possible_edges(mark_node_sets(G) if structure == "bipartite" else G))
    G.add_edges_from(rng.choice(pairs, 25).tolist())
    frozen = [*map(tuple, rng.choice(pairs, 200).tolist()), *list(G.edges)[::7]]
    all_options = {
        "groups": dict(enumerate(rng.integers(3, size=n).tolist())),
        "connected": structure if structure == "strongly" else True,
        "frozen": frozen + [pair for pair in pairs if 5 in pair],
    }
    options = dict(itertools.compress(all_options.items(), option_mask))
    reference = ReferenceModel(G, **options)
    samples = list(nxe.null_model(G, "degree_distribution", **options).samples(3, seed=1))
    assert all(reference.is_allowed(get_edge_set(sample)) for sample in samples)
    assert any(dict(sample.degree) != dict(G.degree) for sample in samples)


def test_constraints_reject_multiplex():
    M = nxe.from_layers([nx.path_graph(5), nx.cycle_graph(5)])
    with pytest.raises(nxe.ParameterError, match="not supported"):
        nxe.null_model(M, "degree_distribution", connected=True)
