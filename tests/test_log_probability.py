"""Compare `log_probability` with enumerated distributions and with products over node pairs."""

import math
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.degrees import log_probability
from nx_exchangeable.exchangeable import exact_enumeration
from tests import enumeration
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

PMF = {0: 0.1, 1: 0.4, 2: 0.3, 3: 0.2}
JOINT_PMF = {(1, 0): 0.3, (1, 1): 0.3, (0, 2): 0.2, (2, 1): 0.2}
MULTILINKS = [(1, 0), (1, 1)]


def compute_assortative_correlation(*degrees):
    return 3.0 if len(set(degrees)) == 1 else 1.0


def get_degree_weight(node, degrees):
    return PMF.get(degrees[0], 0)


def get_joint_degree_weight(node, degrees):
    return JOINT_PMF.get((degrees[0], degrees[1]), 0)


CASES = {
    "simple": (
        nxe.GraphEnsemble(5, PMF, num_edges=4),
        (
            enumeration.enumerate_structures(enumeration.list_undirected_edges(5), 4),
            5,
            get_degree_weight,
            "switching",
        ),
    ),
    "free": (
        nxe.GraphEnsemble(4, PMF, num_edges="free"),
        (
            enumeration.enumerate_structures(enumeration.list_undirected_edges(4), None),
            4,
            get_degree_weight,
            "switching",
        ),
    ),
    "correlated": (
        nxe.GraphEnsemble(5, PMF, num_edges=5, correlation=compute_assortative_correlation),
        (
            enumeration.enumerate_structures(enumeration.list_undirected_edges(5), 5),
            5,
            get_degree_weight,
            "switching",
            compute_assortative_correlation,
        ),
    ),
    "directed": (
        nxe.GraphEnsemble(4, JOINT_PMF, directed=True, num_edges=4),
        (
            enumeration.enumerate_structures(enumeration.list_arcs(4), 4),
            4,
            get_joint_degree_weight,
            "switching",
        ),
    ),
    "bipartite, free": (
        nxe.BipartiteEnsemble(3, 3, PMF, PMF, num_edges="free"),
        (
            enumeration.enumerate_structures(enumeration.list_bipartite_edges(3, 3), None),
            6,
            lambda node, degrees: PMF.get(degrees[node // 3], 0),
            "switching",
        ),
    ),
    "multiplex": (
        nxe.MultiplexEnsemble(4, JOINT_PMF, multilinks=MULTILINKS, num_edges=[2, 2]),
        (
            enumeration.enumerate_typed_structures(4, [2, 2]),
            4,
            get_joint_degree_weight,
            "switching",
        ),
    ),
    "simplicial": (
        nxe.SimplicialEnsemble(
            5, PMF, num_simplices=3, correlation=compute_assortative_correlation
        ),
        (
            enumeration.enumerate_structures(enumeration.list_undirected_edges(5, 3), 3),
            5,
            get_degree_weight,
            "switching",
            compute_assortative_correlation,
        ),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_log_probability_matches_enumerated_distribution(name):
    ensemble, definition = CASES[name]
    distribution = enumeration.compute_exact_distribution(*definition)
    num_columns = 3 if name in ("multiplex", "simplicial") else 2
    actual = []
    for edges in distribution:
        rows = np.array(
            [*enumeration.to_edge_set(edges, MULTILINKS if name == "multiplex" else None)], np.int64
        )
        rows = rows.reshape(-1, num_columns)
        if name.startswith("bipartite"):  # a 3 x 2 array would parse as a biadjacency matrix
            rows = nx.compose(nx.empty_graph(6), nx.Graph(rows.tolist()))
        actual.append(ensemble.log_probability(rows))
    expected = np.log(np.array([*distribution.values()]) / sum(distribution.values()))
    errors = np.array(actual) - expected
    assert np.ptp(errors) < 1e-9
    # The fraction of graphical degree sequences is a Monte Carlo estimate. For multiplexes and
    # simplicial complexes, the graphicality test also has false positives.
    assert abs(errors[0]) < (0.3 if num_columns == 3 else 0.03)


def test_edge_count_probability_matches_convolution():
    """With degrees 0 and 1 only, L edges match exactly 2L nodes, in (2L - 1)!! ways."""
    n, num_edges = 3000, 400
    G = nx.compose(nx.empty_graph(n), nx.Graph((2 * i, 2 * i + 1) for i in range(num_edges)))
    log_num_matchings = math.log(math.prod(range(1, 2 * num_edges, 2)))
    ensemble = nxe.GraphEnsemble(n, {0: 0.5, 1: 0.5}, num_edges=num_edges)
    expected = -math.log(math.comb(n, 2 * num_edges)) - log_num_matchings
    assert ensemble.log_probability(G) == pytest.approx(expected, abs=0.5)
    poisson = nxe.GraphEnsemble(n, stats.poisson(2), num_edges=num_edges)
    degrees_log_probability = stats.multinomial.logpmf(
        [k for _, k in G.degree], 2 * num_edges, [1 / n] * n
    )
    assert poisson.log_probability(G) + poisson.entropy(G) == pytest.approx(
        degrees_log_probability, abs=1e-6
    )


@pytest.mark.parametrize("num_edges", [None, "free"])
@pytest.mark.parametrize("directed", [False, True])
def test_normal_approximation_of_degree_sums_is_close_to_exact(num_edges, directed, monkeypatch):
    joint_pmf = {(1, 0): 1, (0, 1): 1, (1, 1): 2, (3, 2): 1, (2, 3): 1, (0, 0): 1}
    distribution = joint_pmf if directed else PMF
    ensemble = nxe.GraphEnsemble(400, distribution, directed=directed, num_edges=num_edges)
    G = ensemble.sample(1)
    exact = ensemble.log_probability(G)
    monkeypatch.setattr(log_probability, "_MAX_FFT_SIZE", 0)
    assert ensemble.log_probability(G) == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    "G",
    [
        nxe.exchangeable_simplicial_complex(12, {2: 1}, seed=1),
        nxe.exchangeable_multiplex(10, {(1, 0): {1: 1}, (0, 1): {1: 1}}, seed=1),
    ],
)
def test_approximate_count_corrects_for_self_loops_and_parallel_edges(G, monkeypatch):
    """Bianconi's uncorrected count is 1.2 and 0.5 nats too high for these two networks."""
    monkeypatch.setattr(exact_enumeration, "_MAX_COST", 2**27)
    exact = nxe.null_model(G).log_probability(G)
    monkeypatch.setattr(exact_enumeration, "_MAX_COST", 2**16)
    assert nxe.null_model(G).log_probability(G) == pytest.approx(exact, abs=0.3)


@pytest.mark.parametrize(
    "kernel", ["logistic", "chung_lu", "poisson", lambda h, g: 1 / (1 + h * g)]
)
def test_hidden_variable_probability_is_product_over_pairs(kernel):
    hidden = np.append(0, np.random.default_rng(1).pareto(1.2, 149))
    ensemble = nxe.HiddenVariableEnsemble(150, hidden, kernel=kernel)
    G, pairs = ensemble.sample(1), np.triu_indices(150, 1)
    p = ensemble.link_probability(hidden[:, None], hidden)[pairs]
    expected = stats.bernoulli.logpmf(nx.to_numpy_array(G)[pairs], p).sum()
    assert ensemble.log_probability(G) == pytest.approx(expected, rel=1e-10)
    (G.remove_edge if callable(kernel) else G.add_edge)(0, 1)
    assert ensemble.log_probability(G) == -math.inf


def test_link_seed_gives_one_graph_probability_one():
    ensemble = nxe.HiddenVariableEnsemble(30, [5] * 30, link_seed=1)
    assert ensemble.log_probability(ensemble.sample(5)) == 0
    assert ensemble.log_probability(nx.path_graph(30)) == -math.inf


def set_bipartite_attribute(G):
    nx.set_node_attributes(G, {node: int(node in "bde") for node in G}, "bipartite")
    return G


@pytest.mark.parametrize(
    ("keep", "options"),
    [
        ("degrees", {}),
        ("degree_distribution", {}),
        ("expected_degrees", {}),
        ("expected_degrees", {"groups": dict(zip("abcde", "xxyyx", strict=True))}),
    ],
)
@pytest.mark.parametrize(
    "G",
    [
        nx.Graph(["ea", "ab", "bc", "cd", "bd"]),
        nx.Graph(["ea", "eb", "ec", "ed", "ab", "cd"]),
        nx.DiGraph(["ab", "ba", "cb", "ac"]),
        set_bipartite_attribute(nx.Graph(["ba", "ad", "dc", "ce"])),
    ],
)
def test_null_model_probabilities_sum_to_one_and_match_samples(G, keep, options):
    if "groups" in options:
        options = {"groups": {node: options["groups"][node] for node in G}}
    null, key = nxe.null_model(G, keep, **options), tuple if G.is_directed() else frozenset
    node_sets = nx.get_node_attributes(G, "bipartite")
    pairs = (permutations if G.is_directed() else combinations)(G, 2)
    pairs = [(u, v) for u, v in pairs if not node_sets or node_sets[u] != node_sets[v]]
    distribution = {}
    num_edges = None if keep == "expected_degrees" else G.size()
    for edges in enumeration.enumerate_structures(pairs, num_edges):
        H = nx.create_empty_copy(G)
        H.add_edges_from(edges)
        if probability := math.exp(null.log_probability(H)):
            distribution[frozenset(map(key, edges))] = probability
    tolerance = 0.03 if keep == "degree_distribution" else 1e-6
    assert sum(distribution.values()) == pytest.approx(1, abs=tolerance)
    outcomes = [frozenset(map(key, H.edges)) for H in null.samples(1000, 1)]
    assert compute_chi_square_pvalue(outcomes, distribution) > SIGNIFICANCE_LEVEL


def test_log_probability_is_minus_infinity_outside_support():
    ensemble, ring = nxe.GraphEnsemble(6, {1: 1, 2: 1, 3: 1}, num_edges=6), nx.cycle_graph(6)
    with_self_loop = nx.Graph([*ring.edges, (0, 0)])
    with_parallel_edge = nx.MultiGraph([*ring.edges, (0, 1)])
    for G in (
        nx.path_graph(6),
        nx.Graph([*nx.star_graph(5).edges, (1, 2)]),
        with_self_loop,
        with_parallel_edge,
    ):
        assert ensemble.log_probability(G) == -math.inf
    assert nxe.null_model(with_self_loop).log_probability(with_self_loop) == pytest.approx(
        -math.log(70)
    )
    symmetric_arcs = list(ring.to_directed().edges)
    assert ensemble.log_probability(symmetric_arcs) == ensemble.log_probability(ring) > -math.inf
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    assert nxe.GraphEnsemble(6, {2: 1}, connected=True).log_probability(triangles) == -math.inf
    overlapping = nxe.MultiplexEnsemble(6, {(1, 1): {2: 1}})
    assert overlapping.log_probability(nxe.from_layers([ring, triangles])) == -math.inf


@pytest.mark.parametrize(
    ("ensemble", "G", "pattern"),
    [
        (nxe.GraphEnsemble(6, {2: 1}), nx.cycle_graph(7), "nodes"),
        (nxe.GraphEnsemble(6, {2: 1}), nx.cycle_graph(6, nx.DiGraph), "directed"),
        (nxe.GraphEnsemble(6, {2: 1}), nxe.from_layers([nx.cycle_graph(6)] * 2), "multiplex"),
        (nxe.GraphEnsemble(3, {2: 1}), nxe.from_simplices([(0, 1, 2)]), "complex"),
        (nxe.BipartiteEnsemble(3, 3, {2: 1}, {2: 1}), nx.cycle_graph(6), "within one node set"),
        (nxe.SimplicialEnsemble(6, {1: 1}), nx.cycle_graph(6), "simpli"),
        (nxe.SimplicialEnsemble(4, {1: 1}, 3), nxe.from_simplices(["abc", "bcd"]), "of 3 nodes"),
        (nxe.null_model(nx.path_graph("abc")), nx.path_graph("abd"), "labels"),
        (nxe.null_model(nx.path_graph(4), "joint_degrees"), nx.path_graph(4), "joint_degrees"),
        (nxe.null_model(nx.path_graph(4), connected=True), nx.path_graph(4), "connected"),
        (nxe.GraphEnsemble(6, {2: 1}, connected=True), nx.cycle_graph(6), "connected"),
        (
            nxe.HiddenVariableEnsemble(6, nxe.weights({1: 1})),
            nx.cycle_graph(6),
            "a value for each node",
        ),
    ],
)
def test_log_probability_rejects_mismatched_network_or_unsupported_model(ensemble, G, pattern):
    with pytest.raises(nxe.ParameterError, match=pattern):
        ensemble.log_probability(G)


def test_log_probability_accepts_interleaved_bipartite_node_sets():
    B = nx.cycle_graph(6)
    nx.set_node_attributes(B, {node: node % 2 for node in B}, "bipartite")
    ensemble = nxe.BipartiteEnsemble(3, 3, {2: 1}, {2: 1})
    assert ensemble.log_probability(B) == pytest.approx(-math.log(6))
