"""Default chains are long enough for their slowest count, and independent of their state."""

import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import special

import nx_exchangeable as nxe
from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.sampler.mixing.rate_bounds import estimate_exhaustive_rate, estimate_slack_rate
from nx_exchangeable.sampler.target import Target
from tests.sampler.slow_mixing_cases import HUB, HUB_DEGREES, RARE_DEGREE, TIGHT


def assert_mean(values, expected, bias=0.1):
    """Assert that the mean is within the documented bias plus four standard errors."""
    values = np.array(list(values))
    assert values.mean() == pytest.approx(
        expected, abs=values.std() * (bias + 4 / len(values) ** 0.5)
    )


def sample_edge_arrays(ensemble, count):
    return ensemble.samples(count, 1, np.ndarray)


@pytest.mark.parametrize(("case", "num_samples"), [(HUB, 200), (RARE_DEGREE, 100), (TIGHT, 200)])
def test_default_chain_reaches_stationary_mean_of_slow_count(case, num_samples):
    samples = sample_edge_arrays(case.create_ensemble(), num_samples)
    assert_mean(map(case.count, samples), case.stationary_mean)


def test_default_rewiring_reaches_stationary_mean_from_extreme_graph():
    G = nx.Graph(nx.havel_hakimi_graph(HUB_DEGREES))
    assert HUB.count(np.array(G.edges)) == 0
    assert_mean(map(HUB.count, sample_edge_arrays(nxe.null_model(G), 400)), HUB.stationary_mean)


@pytest.mark.parametrize("ratio", [1e-2, 1e-3, 1e-4])
def test_rare_edge_count_matches_closed_form(ratio):
    """Between 2,000 leaves and 1,000 nodes of degree 2, nearly any matching of stubs is a graph."""
    distribution = nxe.fixed_degrees([1] * 2000 + [2] * 1000)
    ensemble = nxe.GraphEnsemble(
        3000, distribution, correlation=lambda k, q: np.where(k == q, 1, ratio)
    )
    across = np.arange(0, 200, 2)
    within = (2000 - across) / 2
    log_weights = across * math.log(ratio) - special.gammaln(across + 1)
    log_weights -= 2 * (special.gammaln(within + 1) + within * math.log(2))
    counts = [
        ((edges < 2000).sum(axis=1) == 1).sum() for edges in sample_edge_arrays(ensemble, 500)
    ]
    assert_mean(counts, across @ special.softmax(log_weights), bias=0.05)


def test_tiny_graph_leaves_local_maxima_of_correlation():
    rng = np.random.default_rng(0)
    table = [rng.normal(size=(7, 7)) for _ in range(6)][-1] * 20
    table, degrees = table + table.T, np.array([1, 0, 2, 1, 2, 3, 3])

    def compute_log_weight(edges):
        return table[tuple(degrees[np.array(edges).T])].sum()

    graphs = combinations(combinations(range(7), 2), 6)
    best = max(
        compute_log_weight(x)
        for x in graphs
        if (np.bincount(np.ravel(x), None, 7) == degrees).all()
    )
    distribution = nxe.fixed_degrees(degrees)
    ensemble = nxe.GraphEnsemble(
        7, distribution, correlation=lambda k, q: math.exp(table[int(k), int(q)])
    )
    assert min(map(compute_log_weight, sample_edge_arrays(ensemble, 600))) > best - 20


def select_layer(rows, layer):
    return rows[rows[:, 2] == layer, :2]


def test_small_dense_layer_mixes_beside_large_layer():
    dense = nx.complement(nx.disjoint_union_all([nx.complete_graph(3)] * 30))
    M = nxe.from_layers([nx.cycle_graph(2000), nx.convert_node_labels_to_integers(dense, 2000)])
    layers = (select_layer(rows, 1) for rows in sample_edge_arrays(nxe.null_model(M), 50))
    counts = (nxe.motif_counts(pairs, "triangle", directed=False)["triangle"] for pairs in layers)
    # The complement is 2-regular, and has a triangle in one sample of six.
    assert_mean(counts, math.comb(90, 3) - 90 * 87 - 1 / 6, bias=0.3)


def test_chain_length_depends_only_on_degrees():
    distribution = nxe.fixed_degrees(nxe.exchangeable_graph(300, nxe.power_law(2.2), seed=1))
    for options in {}, {"correlation": lambda k, q: np.exp(-np.abs(k - q) / 9)}:
        ensemble = nxe.GraphEnsemble(300, distribution, **options)
        assert len({G.graph["sweeps"] for G in ensemble.samples(20, seed=1)}) == 1


def test_sparse_degrees_get_short_chain():
    G = nxe.exchangeable_graph(10_000, nxe.power_law(2.5, 2, "structural"), seed=1)
    assert G.graph["sweeps"] <= 4


def test_excessive_mixing_time_raises_error_naming_sweeps():
    """Three pairings of four degrees are equally good, and no single swap connects them."""
    table = np.full((7, 7), 1e-30)
    for k, q in (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 1):
        table[k, q] = table[q, k] = 1

    def compute_hexagon_weight(k, q):
        return table[int(k), int(q)]

    distribution = nxe.fixed_degrees([k for k in range(1, 7) for _ in range(600 // k)])
    with pytest.raises(nxe.ParameterError, match="sweeps"):
        nxe.exchangeable_graph(1470, distribution, correlation=compute_hexagon_weight)
    assert (
        nxe.exchangeable_graph(
            1470, distribution, correlation=compute_hexagon_weight, sweeps=5
        ).size()
        == 1800
    )


def compute_spectral_gap(edges):
    """Return the spectral gap, per sweep, of the swaps among all the graphs with these degrees."""
    graphs, moves = [frozenset(map(frozenset, edges))], []
    indices = {graphs[0]: 0}
    for graph in graphs:
        for (a, b), (c, d) in combinations(graph, 2):
            for new in ({a, c}, {b, d}), ({a, d}, {b, c}):
                other = graph - {frozenset((a, b)), frozenset((c, d))} | set(map(frozenset, new))
                if len({a, b, c, d}) == 4 and len(other) == len(graph):
                    if other not in indices:
                        indices[other] = len(graphs)
                        graphs.append(other)
                    moves.append((indices[graph], indices[other]))
    return np.sort(nx.laplacian_spectrum(nx.Graph(moves)))[1] / len(edges) if moves else math.inf


def test_rate_bounds_are_below_spectral_gap_on_six_nodes():
    by_degrees = {tuple(sorted(k for _, k in G.degree)): G for G in nx.graph_atlas_g()[53:209]}
    for G in filter(nx.number_of_edges, by_degrees.values()):
        target = Target(EdgeSchema(6), np.array([[k for _, k in G.degree]]), [G.size()])
        slack_rate = estimate_slack_rate(target)
        assert estimate_exhaustive_rate(target, 0) <= slack_rate <= compute_spectral_gap(G.edges)
