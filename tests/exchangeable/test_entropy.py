"""Entropies and edge probabilities, against exact counts and samples."""

import math
from collections import Counter
from functools import cache
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_exchangeable as nxe
from nx_exchangeable.exchangeable import exact_enumeration


def iterate_neighbor_choices(groups, num_neighbors):
    """Yield each choice of `num_neighbors` nodes from `groups` of equal (type, residual degree)."""
    for chosen_counts in product(*(range(min(size, num_neighbors) + 1) for _, size in groups)):
        if sum(chosen_counts) == num_neighbors:
            remaining, multiplicity = Counter(), 1
            for ((node_type, degree), size), count in zip(groups, chosen_counts, strict=True):
                remaining[node_type, degree] += size - count
                remaining[node_type, degree - 1] += count
                multiplicity *= math.comb(size, count)
            remaining = tuple(
                sorted((key, size) for key, size in remaining.items() if key[1] and size)
            )
            neighbors = [
                (key[0], count) for (key, _), count in zip(groups, chosen_counts, strict=True)
            ]
            yield remaining, multiplicity, neighbors


def compute_exact_graph_entropy(degrees, q=lambda k, q: 1):
    """Return the Shannon entropy by adding edges node by node. A node's type is its full degree."""

    @cache
    def sum_weights(groups):
        """Return Σ w and Σ w ln w over the graphs, where w is the weight of a graph."""
        if not groups:
            return 1, 0.0
        *others, ((node_type, degree), size) = groups
        others += [((node_type, degree), size - 1)] * (size > 1)
        total, log_sum = 0, 0.0
        for remaining, multiplicity, neighbors in iterate_neighbor_choices(others, degree):
            weight = math.prod(q(node_type, other) ** num_edges for other, num_edges in neighbors)
            remaining_total, remaining_log_sum = sum_weights(remaining)
            total += multiplicity * weight * remaining_total
            log_sum += (
                multiplicity * weight * (remaining_log_sum + remaining_total * math.log(weight))
            )
        return total, log_sum

    node_types = degrees if q(1, 1) != q(1, 2) else [0] * len(degrees)
    total, log_sum = sum_weights(
        tuple(sorted(Counter(zip(node_types, degrees, strict=True)).items()))
    )
    return math.log(total) - log_sum / total


def compute_exact_bipartite_entropy(rows, columns):
    @cache
    def count_matrices(row, groups):
        if row == len(rows):
            return int(not groups)
        return sum(
            multiplicity * count_matrices(row + 1, remaining)
            for remaining, multiplicity, _ in iterate_neighbor_choices(groups, rows[row])
        )

    return math.log(count_matrices(0, tuple(sorted(Counter((0, k) for k in columns if k).items()))))


def build_fixed_ensemble(G, **options):
    return nxe.GraphEnsemble(len(G), nxe.fixed_degrees(G), directed=G.is_directed(), **options)


def build_fixed_bipartite_ensemble(matrix):
    distributions = (nxe.fixed_degrees(matrix.sum(axis=axis)) for axis in (1, 0))
    return nxe.BipartiteEnsemble(*matrix.shape, *distributions)


def compute_mild_q(k, q):
    return np.exp(-abs(k - q) / 2)


@pytest.mark.parametrize(
    "G",
    [
        nx.random_regular_graph(3, 20, seed=1),
        nx.random_regular_graph(10, 16, seed=1),
        nx.cycle_graph(40),
        nx.florentine_families_graph(),
        nx.barabasi_albert_graph(16, 2, seed=1),
        nx.complement(nx.path_graph(14)),
        nx.wheel_graph(20),
        nx.complete_bipartite_graph(2, 1000),
        nx.complete_bipartite_graph(3, 100),
    ],
)
def test_entropy_approximates_exact_count(G):
    assert build_fixed_ensemble(G).entropy(G) == pytest.approx(
        compute_exact_graph_entropy([k for _, k in G.degree]), abs=0.3
    )


def test_reference_entropy_matches_published_counts():
    assert compute_exact_graph_entropy([3] * 10) == pytest.approx(
        math.log(11_180_820)
    )  # OEIS A002829
    assert compute_exact_bipartite_entropy([2] * 5, [2] * 5) == pytest.approx(
        math.log(2040)
    )  # OEIS A001499


@settings(max_examples=40)
@given(st.integers(2, 9), st.integers(2, 12), st.floats(0, 8), st.integers(0, 10**6))
def test_bipartite_entropy_is_within_one_nat_at_any_nestedness(rows, columns, steepness, seed):
    rng = np.random.default_rng(seed)
    log_odds = steepness * np.add.outer(rng.normal(size=rows), rng.normal(size=columns))
    matrix = (log_odds > rng.logistic(size=log_odds.shape)).astype(int)
    exact = compute_exact_bipartite_entropy(
        matrix.sum(axis=1).tolist(), matrix.sum(axis=0).tolist()
    )
    assert build_fixed_bipartite_ensemble(matrix).entropy(matrix) == pytest.approx(
        exact, abs=1 if exact else 0
    )


@pytest.mark.parametrize("seed", range(6))
def test_directed_entropy_approximates_exact_count(seed, monkeypatch):
    D = nx.gnp_random_graph(6, 0.35, seed, directed=True)
    monkeypatch.setattr(exact_enumeration, "_MAX_COST", 2**26)
    exact = build_fixed_ensemble(D).entropy(D)
    monkeypatch.setattr(exact_enumeration, "_MAX_COST", 1)
    assert build_fixed_ensemble(D).entropy(D) == pytest.approx(exact, abs=0.3)


def test_entropy_of_one_regular_digraph_counts_derangements():
    D = nx.cycle_graph(200, nx.DiGraph)
    assert build_fixed_ensemble(D).entropy(D) == pytest.approx(math.lgamma(201) - 1, abs=0.1)


@pytest.mark.parametrize(
    "G",
    [
        nx.complete_graph(30),
        nx.star_graph(500),
        nx.empty_graph(4),
        nx.Graph((i, j) for i in range(60) for j in range(i) if i + j < 60),
        nx.DiGraph((i, j) for i in range(60) for j in range(i)),
    ],
)
def test_entropy_is_zero_for_unique_realization(G):
    assert (
        build_fixed_ensemble(G).entropy(G)
        == build_fixed_ensemble(G).hamiltonian(G)
        == build_fixed_ensemble(G).log_probability(G)
        == 0
    )
    if not G.is_directed():
        assert build_fixed_ensemble(G, correlation=compute_mild_q).entropy(G) == pytest.approx(
            0, abs=1e-8
        )


def test_entropy_error_does_not_accumulate_over_free_blocks():
    matrix = np.kron(np.tri(30, k=-1), np.ones((2, 2))) + np.eye(60)
    assert build_fixed_bipartite_ensemble(matrix).entropy(matrix) == pytest.approx(30 * math.log(2))


@pytest.mark.parametrize(
    ("degrees", "atol"), [([1, 1, 2, 2, 3, 3], 1e-3), ([1] * 6 + [2] * 4 + [4] * 4, 0.5)]
)
@pytest.mark.parametrize(
    "q", [compute_mild_q, lambda k, q: 1 / compute_mild_q(k, q) ** 4, lambda k, q: 9 ** (k == q)]
)
def test_correlated_entropy_matches_shannon_entropy(degrees, atol, q):
    G = nx.havel_hakimi_graph(degrees)
    entropy = build_fixed_ensemble(G, correlation=q).entropy(G)
    assert entropy == pytest.approx(compute_exact_graph_entropy(degrees, q), abs=atol)
    assert entropy < build_fixed_ensemble(G).entropy(G)


@pytest.mark.parametrize(
    ("slope", "degrees"), [(-3, [2, 3, 4, 4, 5, 5, 5, 5, 6, 7]), (3, [1, 2, 2, 2, 3, 3, 5, 6, 6])]
)
def test_entropy_approximates_exact_value_for_strong_correlation(slope, degrees):
    def compute_q(k, k2):
        return np.exp(slope * abs(k - k2))

    G = nx.havel_hakimi_graph(degrees)
    assert build_fixed_ensemble(G, correlation=compute_q).entropy(G) == pytest.approx(
        compute_exact_graph_entropy(degrees, compute_q), abs=0.5
    )


@pytest.mark.parametrize("dimension", [1, 2])
def test_closed_forms_are_invariant_to_correlation_scale(dimension):
    def build_ensemble(scale):
        def compute_q(*degrees):
            return scale * (2 if max(degrees) == min(degrees) else 1)

        return nxe.SimplicialEnsemble(300, {1: 1, 3: 1}, dimension, correlation=compute_q)

    K, hubs = build_ensemble(1).sample(1), [3] * (dimension + 1)
    first, second = (
        (ensemble.entropy(K), ensemble.hamiltonian(K), ensemble.link_probability(*hubs))
        for ensemble in (build_ensemble(1), build_ensemble(10))
    )
    assert first == pytest.approx(second)


def estimate_edge_frequency(ensemble, u, v, count=1500):
    samples = ensemble.samples(count, 1, np.ndarray)
    orientations = [(u, v)] if ensemble.directed else [(u, v), (v, u)]
    return np.mean(
        [any((edges == edge).all(axis=1).any() for edge in orientations) for edges in samples]
    )


@pytest.mark.parametrize("correlation", [None, lambda k, q: np.exp(abs(k - q) / 6)])
def test_link_probability_of_hubs_matches_sampled_frequency(correlation):
    G = nx.karate_club_graph()
    ensemble = build_fixed_ensemble(G, correlation=correlation)
    for u, v in (33, 0), (33, 11), (2, 32):
        predicted = ensemble.link_probability(G.degree[u], G.degree[v])
        assert predicted == pytest.approx(estimate_edge_frequency(ensemble, u, v), abs=0.04)


def test_link_probability_of_directed_hubs_matches_sampled_frequency():
    D = nx.DiGraph(nx.scale_free_graph(150, seed=3))
    D.remove_edges_from(list(nx.selfloop_edges(D)))
    v = max(D, key=D.in_degree)
    u = max(D.nodes - {v}, key=D.out_degree)
    predicted = build_fixed_ensemble(D).link_probability(D.out_degree[u], D.in_degree[v])
    assert predicted == pytest.approx(
        estimate_edge_frequency(build_fixed_ensemble(D), u, v), abs=0.04
    )
    assert (
        build_fixed_ensemble(D).link_probability(D.out_degree[u], D.in_degree[v], sparse=True) > 1
    )


@pytest.mark.parametrize("directed", [False, True])
def test_link_probability_of_regular_graph_equals_density(directed):
    graphs = nxe.GraphEnsemble(12, {7: 1}, directed=directed)
    bipartite_graphs = nxe.BipartiteEnsemble(6, 9, {6: 1}, {4: 1})
    assert graphs.link_probability(7, 7) == pytest.approx(7 / 11)
    assert bipartite_graphs.link_probability(6, 4) == pytest.approx(2 / 3)


def test_link_probability_sums_to_degree_under_power_law():
    n = 5000
    ensemble, degrees = nxe.GraphEnsemble(n, nxe.power_law(2.5, 2)), np.arange(2, n)
    node_counts = n * degrees**-2.5 / (degrees**-2.5).sum()
    for k in 2, 50, 1000:
        p = ensemble.link_probability(k, degrees)
        assert p @ node_counts == pytest.approx(k, rel=0.01)
        assert p.max() <= 1
    assert ensemble.link_probability([0, 3], [3, 0]).tolist() == [0, 0]


def test_closed_forms_require_sparse_above_structural_cutoff():
    K = nxe.from_simplices([(0, 2 * i + 1, 2 * i + 2) for i in range(60)])
    M = nxe.from_layers([nx.star_graph(60), nx.cycle_graph(61)])
    complexes = nxe.SimplicialEnsemble(121, nxe.fixed_degrees(K))
    multiplexes = nxe.MultiplexEnsemble(61, nxe.fixed_degrees(M))
    for call in (
        lambda **options: complexes.entropy(K, **options),
        lambda **options: complexes.link_probability(60, 1, 1, **options),
        lambda **options: multiplexes.hamiltonian(M, **options),
        lambda **options: multiplexes.link_probability(58, 1, multilink=(1, 0), **options),
    ):
        with pytest.raises(nxe.ParameterError, match="sparse=True"):
            call()
        assert math.isfinite(call(sparse=True))
