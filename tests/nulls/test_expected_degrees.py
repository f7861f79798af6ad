from dataclasses import replace
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from nx_exchangeable import interop
from nx_exchangeable.core.network import Network
from nx_exchangeable.core.random_state import create_rng
from nx_exchangeable.nulls.expected_degrees import ExpectedDegreesModel, sample_chung_lu_network
from tests.assertions import SIGNIFICANCE_LEVEL
from tests.bernoulli_checks import compute_bernoulli_pvalue, compute_edge_probabilities


def assign_node_sets(network, is_top):
    return network if is_top is None else replace(network, node_sets=(~is_top).astype(int))


def assert_preserves_degrees(network, p):
    observed = np.zeros_like(p)
    observed[tuple(network.edges.T)] = 1
    if not network.directed:
        observed, p = observed + observed.T, p + p.T
    for axis in 0, 1:
        assert p.sum(axis) == pytest.approx(observed.sum(axis), rel=1e-8)


@pytest.mark.parametrize("structure", ["undirected", "directed", "bipartite"])
@settings(max_examples=60)
@given(data=st.data())
def test_only_forced_pairs_have_probability_zero_or_one(structure, data):
    n = data.draw(st.integers(2, {"undirected": 7, "directed": 5, "bipartite": 8}[structure]))
    pairs = {
        "undirected": list(combinations(range(n), 2)),
        "directed": list(permutations(range(n), 2)),
        "bipartite": list(product(range(n // 2), range(n // 2, n))),
    }[structure]
    is_edge = np.array([data.draw(st.booleans()) for _ in pairs])
    network = Network(n, np.array(pairs)[is_edge], directed=structure == "directed")
    is_top = np.arange(n) < n // 2 if structure == "bipartite" else None
    p = compute_edge_probabilities(ExpectedDegreesModel(assign_node_sets(network, is_top)))
    assert_preserves_degrees(network, p)

    # A pair is free if some degree-preserving flow moves it away from its observed value of 0 or 1.
    endpoint_masks = [np.arange(n)[:, None] == endpoints for endpoints in np.transpose(pairs)]
    incidence = (
        np.vstack(endpoint_masks) if network.directed else endpoint_masks[0] | endpoint_masks[1]
    )
    balance = np.tile(incidence * np.where(is_edge, -1, 1), 2)
    free = linprog(
        [-1] * len(pairs) + [0] * len(pairs),
        A_eq=balance,
        b_eq=np.zeros(len(balance)),
        bounds=[(0, 1)] * len(pairs) + [(0, None)] * len(pairs),
    ).x[: len(pairs)]
    actual = (p + p.T if structure == "undirected" else p)[tuple(np.transpose(pairs))]
    assert ((actual > 1e-6) & (actual < 1 - 1e-6)).tolist() == (free > 0.5).tolist()
    assert set(actual[free < 0.5]) <= {0, 1}


def build_half_graph(n):
    return nx.Graph((i, j) for j in range(n) for i in range(j) if i + j >= n)


@pytest.mark.parametrize(
    "G",
    [
        nx.star_graph(9),
        nx.complete_graph(7),
        nx.empty_graph(4),
        nx.empty_graph(0),
        build_half_graph(300),
        nx.DiGraph(combinations(range(40), 2)),
    ],
)
def test_degrees_with_unique_realization_return_input(G):
    network = interop.read_network(G)
    sample = ExpectedDegreesModel(network).sample_network(create_rng(1))
    assert sorted(sample.edges.tolist()) == sorted(network.edges.tolist())


def test_fit_preserves_degrees_of_nearly_forced_graph():
    G = build_half_graph(60)
    G.remove_edges_from([(59, 58), (31, 30)])
    G.add_edges_from([(1, 2)])
    network = interop.read_network(G)
    assert_preserves_degrees(network, compute_edge_probabilities(ExpectedDegreesModel(network)))


def build_split_graph():
    """Return a clique and an independent set, joined at random, plus a node adjacent to all."""
    G = nx.bipartite.random_graph(6, 9, 0.5, seed=1)
    G.add_edges_from(combinations(range(6), 2))
    G.add_edges_from((15, node) for node in range(15))
    return G


@pytest.mark.parametrize(
    ("G", "is_top"),
    [
        (nx.karate_club_graph(), None),
        (build_split_graph(), None),
        (nx.gnp_random_graph(25, 0.2, seed=1, directed=True), None),
        (nx.davis_southern_women_graph(), np.arange(32) >= 18),
    ],
)
def test_samples_match_fitted_probabilities(G, is_top):
    network = interop.read_network(G)
    ensemble, rng = ExpectedDegreesModel(assign_node_sets(network, is_top)), create_rng(2)
    p = compute_edge_probabilities(ensemble)
    assert_preserves_degrees(network, p)
    samples = [ensemble.sample_network(rng).edges for _ in range(1500)]
    assert compute_bernoulli_pvalue(samples, p) > SIGNIFICANCE_LEVEL
    if is_top is not None:
        assert (is_top[np.concatenate(samples)] == [True, False]).all()


@pytest.mark.parametrize("directed", [False, True])
def test_sample_preserves_degrees_of_large_graph_with_universal_hub(directed):
    n, rng = 50_000, create_rng(3)
    edges = sample_chung_lu_network(rng.pareto(1.5, n) * 3 + 1, False, rng).edges
    hub_edges = np.column_stack([np.arange(n), np.full(n, n)])
    network = Network(n + 1, np.concatenate([edges, hub_edges]), directed)
    sample = ExpectedDegreesModel(network).sample_network(rng)
    expected, actual = (np.bincount(x.edges.ravel(), minlength=n + 1) for x in (network, sample))
    assert actual[n] == n
    is_hub = expected > 100
    assert (np.abs(actual - expected)[is_hub] < 5.5 * expected[is_hub] ** 0.5).all()
    assert abs(len(sample.edges) - len(network.edges)) < 5 * len(edges) ** 0.5


@pytest.mark.parametrize("selfloops", [False, True])
def test_chung_lu_matches_networkx_distribution(selfloops):
    weights, rng = np.array([0, 1, 1, 2, 2.5, 3, 4, 9]), create_rng(4)
    p = np.triu(np.minimum(np.outer(weights, weights) / weights.sum(), 1), int(not selfloops))
    sampled_edges = (sample_chung_lu_network(weights, selfloops, rng).edges for _ in range(2000))
    networkx_graphs = (nx.expected_degree_graph(weights, seed, selfloops) for seed in range(2000))
    assert compute_bernoulli_pvalue(sampled_edges, p) > SIGNIFICANCE_LEVEL
    networkx_edges = (np.sort(list(G.edges)) for G in networkx_graphs)
    assert compute_bernoulli_pvalue(networkx_edges, p) > SIGNIFICANCE_LEVEL
    assert len(sample_chung_lu_network(np.zeros(3), selfloops, rng).edges) == 0
