"""Inputs shared by several suites."""

import networkx as nx
import numpy as np
from graph_tool import collection

import nx_exchangeable as nxe

#: The degree distribution of the standard workload.
STANDARD_DISTRIBUTION = nxe.power_law(2.5, 2, "structural")


def sample_standard_degrees(n: int, seed: int = 0) -> np.ndarray:
    """Sample n degrees from p(k) ~ k^-2.5 on [2, sqrt(n)], with an even sum."""
    support = np.arange(2, int(n**0.5) + 1)
    weights = support**-2.5
    rng = np.random.default_rng(seed)
    while (degrees := rng.choice(support, n, p=weights / weights.sum())).sum() % 2:
        pass
    return degrees


def build_hub_and_baseline_edges(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    baseline = rng.permutation(np.repeat(np.arange(n), sample_standard_degrees(n))).reshape(-1, 2)
    hub_edges = np.column_stack([np.zeros(n // 2, int), rng.choice(n, n // 2, replace=False)])
    return rng.permutation(np.vstack([baseline, hub_edges])), baseline


def load_collection_edges(name: str) -> np.ndarray:
    """Load edges from graph-tool's collection, including self-loops and parallel edges."""
    return np.ascontiguousarray(collection.data[name].get_edges(), np.int64)


def load_collection_graph(name: str, graph_class: type[nx.Graph] = nx.Graph) -> nx.Graph:
    """Load a network from graph-tool's collection as a simple graph with sorted nodes."""
    G = nx.empty_graph(collection.data[name].num_vertices(), graph_class)
    G.add_edges_from(load_collection_edges(name).tolist())
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    return G


def build_regulatory_network():
    """Return a digraph like E. coli's regulatory network.

    It has 424 nodes, about 520 arcs from a few hubs, and about 40 feed-forward loops.
    """
    rng, num_nodes, num_factors, num_arcs = np.random.default_rng(1), 424, 100, 440
    factor_weights = 1 / np.arange(1, num_factors + 1)
    factors = rng.choice(num_factors, num_arcs, p=factor_weights / factor_weights.sum())
    genes = rng.integers(num_factors, num_nodes, num_arcs)
    D = nx.empty_graph(num_nodes, nx.DiGraph)
    D.add_edges_from(zip(factors, genes, strict=True))
    # A general factor regulates a specific one, which shares three of its targets.
    for _ in range(14):
        general, specific = rng.integers(8), rng.integers(20, num_factors)
        D.add_edge(general, specific)
        shared = rng.choice(list(D[general]), 3)
        D.add_edges_from((specific, gene) for gene in shared if gene != specific)
    return D
