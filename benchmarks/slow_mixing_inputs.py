"""Networks and correlations constructed to mix slowly."""

from itertools import combinations

import networkx as nx
import numpy as np

import nx_exchangeable as nxe


def build_hub_with_leaves(n, degree, num_leaves):
    """Return a regular graph, a hub adjacent to all its nodes, and leaves attached to non-hubs.

    The chain is slow to move the leaves to the hub.
    """
    G = nx.random_regular_graph(degree, n, seed=1)
    G.add_edges_from((n, node) for node in range(n))
    G.remove_edges_from(list(nx.maximal_matching(G.subgraph(range(n))))[: num_leaves // 2])
    deficient_nodes = [node for node in range(n) if G.degree[node] == degree]
    G.add_edges_from((node, n + 1 + i) for i, node in enumerate(deficient_nodes))
    return G


def build_near_threshold_graph(n, period=41):
    """Return a threshold graph plus about 1 / `period` of its non-edges."""
    pairs = ((i, j) for i in range(n) for j in range(i))
    return nx.Graph((i, j) for i, j in pairs if i + j < n or (7 * i + 3 * j) % period == 0)


def build_nested_bipartite(num_rows, num_columns, noise):
    """Return a perfectly nested bipartite graph with each pair flipped with probability `noise`."""
    rng = np.random.default_rng(1)
    rank_sums = np.add.outer(np.arange(num_rows) / num_rows, np.arange(num_columns) / num_columns)
    B = nx.bipartite.complete_bipartite_graph(num_rows, num_columns)
    absent = np.argwhere((rank_sums < 0.8) == (rng.random(rank_sums.shape) < noise))
    B.remove_edges_from((u, num_rows + v) for u, v in absent.tolist())
    return B


def build_core_periphery(core_size, periphery_size, num_perturbations):
    """Return a core-periphery graph with `num_perturbations` edges moved from core to periphery."""
    rng = np.random.default_rng(1)
    G = nx.complete_graph(core_size)
    G.remove_edges_from(list(G.edges)[:: core_size // 2][:num_perturbations])
    for node in range(core_size, core_size + periphery_size):
        hubs = rng.choice(core_size, rng.integers(1, core_size), replace=False)
        G.add_edges_from((node, hub) for hub in hubs.tolist())
    G.add_edges_from((core_size + 2 * i, core_size + 2 * i + 1) for i in range(num_perturbations))
    return G


def build_near_transitive_digraph(n, reversal_probability, mutual_probability):
    """Return a transitive tournament with some arcs reversed and some made mutual."""
    rng = np.random.default_rng(1)
    D = nx.DiGraph()
    for u, v in combinations(range(n), 2):
        D.add_edge(*((v, u) if rng.random() < reversal_probability else (u, v)))
        if rng.random() < mutual_probability:
            D.add_edges_from([(u, v), (v, u)])
    return D


def build_two_layer_multiplex(large, small, num_shared_nodes=0):
    """Return a multiplex of two layers with `num_shared_nodes` nodes in common."""
    return nxe.from_layers(
        [large, nx.convert_node_labels_to_integers(small, len(large) - num_shared_nodes)]
    )


def build_triangles_complement(num_triangles):
    return nx.complement(nx.disjoint_union_all([nx.complete_graph(3)] * num_triangles))


def build_two_block_multiplex(n):
    """Return a complete multiplex: layer 0 has the edges within two blocks, layer 1 the rest."""
    within_blocks = nx.disjoint_union_all([nx.complete_graph(n // 2)] * 2)
    return nxe.from_layers([within_blocks, nx.complement(within_blocks)])


def build_cone_complex(G, num_extra_triangles):
    """Return the cone over `G`, plus `num_extra_triangles` triangles that omit the apex."""
    apex = len(G)
    simplices = [(u, v, apex) for u, v in G.edges]
    return nxe.from_simplices(
        simplices + [(3 * i, 3 * i + 1, 3 * i + 2) for i in range(num_extra_triangles)]
    )


def build_comb_graph(n):
    """Return a comb, whose diameter is far larger than that of a uniform random tree."""
    G = nx.path_graph(n)
    G.add_edges_from((node, n - 1 + node) for node in range(1, n - 1))
    return G


def make_decay_correlation(rate):
    return lambda k, q: np.exp(-rate * np.abs(k - q)) + 1e-300


def compute_degree_ten_correlation(k, q):
    return np.where(k == q, np.where(k == 10, 1000.0, 3.0), 1.0)


def compute_parity_correlation(k, q):
    return np.where((k + q) % 2, 1e-4, 1.0)


def compute_diagonal_correlation(k, q, r):
    return np.where((k == q) & (q == r), 1.0, 1e-3)
