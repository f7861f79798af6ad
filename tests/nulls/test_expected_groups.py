"""The null model "expected_degrees" with groups."""

import networkx as nx
import numpy as np
import pytest
from scipy.stats import binom

import nx_exchangeable as nxe
from nx_exchangeable.core.network import Network
from nx_exchangeable.nulls.expected_degrees import ExpectedDegreesModel
from tests.bernoulli_checks import compute_edge_probabilities

STRUCTURES = ["undirected", "directed", "bipartite"]


def sample_grouped_network(structure, n, num_groups, rng):
    """Sample a network with hubs, in which some pairs of groups are empty and some complete."""
    groups, node_sets = rng.integers(num_groups, size=n), np.arange(n) % 2
    density = rng.choice([0, 0.1, 0.5, 1e9], (num_groups,) * 2, p=[0.15, 0.35, 0.4, 0.1])
    weights = rng.lognormal(size=n)
    adjacency = rng.random((n, n)) < density[np.ix_(groups, groups)] * np.outer(weights, weights)
    np.fill_diagonal(adjacency, False)
    if structure == "bipartite":
        adjacency &= node_sets[:, None] < node_sets
    elif structure == "undirected":
        adjacency = np.triu(adjacency)
    node_sets = node_sets.astype(np.int8) if structure == "bipartite" else None
    return Network(n, np.argwhere(adjacency), structure == "directed", node_sets=node_sets), groups


def build_adjacency_matrix(network, edges):
    adjacency = np.zeros((network.num_nodes,) * 2)
    adjacency[tuple(edges.T)] = 1
    return adjacency if network.directed else adjacency + adjacency.T


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize(("n", "num_groups", "num_cases"), [(7, 3, 25), (30, 6, 4), (600, 2, 1)])
def test_fit_preserves_degrees_and_group_edge_counts(structure, n, num_groups, num_cases):
    rng = np.random.default_rng(n)
    for _ in range(num_cases):
        network, groups = sample_grouped_network(structure, n, num_groups, rng)
        p = compute_edge_probabilities(ExpectedDegreesModel(network, groups))
        p = p if network.directed else p + p.T
        observed = build_adjacency_matrix(network, network.edges)
        group_indicators = np.eye(num_groups)[groups]
        assert p.max() <= 1
        for axis in 0, 1:
            np.testing.assert_allclose(p.sum(axis), observed.sum(axis), rtol=1e-6)
        np.testing.assert_allclose(
            group_indicators.T @ p @ group_indicators,
            group_indicators.T @ observed @ group_indicators,
            rtol=1e-6,
        )


def test_pair_frequencies_match_logistic_regression():
    G = nx.karate_club_graph()
    club = np.array([G.nodes[node]["club"] == "Officer" for node in G])
    u, v = np.triu_indices(len(G), 1)
    design = np.column_stack([np.eye(len(G))[u] + np.eye(len(G))[v], club[u] != club[v]])
    adjacency, coefficients = nx.to_numpy_array(G, weight=None)[u, v], np.zeros(len(G) + 1)
    for _ in range(20):
        p = 1 / (1 + np.exp(-design @ coefficients))
        coefficients += np.linalg.solve(
            design.T * (p * (1 - p)) @ design, design.T @ (adjacency - p)
        )

    def compute_min_tail_probability(**options):
        null, edge_counts = nxe.null_model(G, "expected_degrees", weight=None, **options), 0
        for sample in null.samples(600, seed=1):
            edge_counts += nx.to_numpy_array(sample, nodelist=G)[u, v]
        return np.minimum(binom.cdf(edge_counts, 600, p), binom.sf(edge_counts - 1, 600, p)).min()

    assert compute_min_tail_probability(groups="club") > 1e-6 > compute_min_tail_probability()
