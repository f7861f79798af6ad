"""Groups, connectivity, fixed pairs and triads, on networks too large to enumerate."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_exchangeable as nxe
from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.sampler.components import estimate_isolation_threshold
from nx_exchangeable.sampler.target import Target
from tests.assertions import SIGNIFICANCE_LEVEL, assert_interruptible, compute_chi_square_pvalue

KARATE, MISERABLES = nx.karate_club_graph(), nx.les_miserables_graph()


def count_edges_between_groups(G, groups):
    order = tuple if G.is_directed() else frozenset
    return Counter(order((groups[u], groups[v])) for u, v in G.edges)


def compute_group_degrees(G, groups):
    arcs = G.to_directed().edges
    return Counter((u, groups[v]) for u, v in arcs), Counter((groups[u], v) for u, v in arcs)


@st.composite
def draw_null_model_arguments(draw):
    """Draw a connected, signed network that is sparse or dense, and null model options."""
    n, directed, seed = draw(st.integers(5, 40)), draw(st.booleans()), draw(st.integers(0, 999))
    G = nx.gnp_random_graph(n, draw(st.sampled_from([0, 0.03, 0.2, 0.8])), seed, directed)
    connected = draw(st.sampled_from([False, True, "strongly"] if directed else [False, True]))
    G.add_edges_from(
        nx.cycle_graph(n, type(G)).edges
        if connected == "strongly"
        else nx.random_labeled_tree(n, seed=seed).edges
    )
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(G, {edge: int(rng.choice([-2, 1, 3])) for edge in G.edges}, "weight")
    groups = rng.integers(draw(st.sampled_from([1, 3, 20])), size=n).tolist()
    frozen = rng.integers(n, size=(draw(st.sampled_from([0, 3, 100])), 2)).tolist()
    return G, {"groups": groups, "connected": connected, "frozen": frozen}


@pytest.mark.parametrize("keep", ["degrees", "group_degrees", "signed_degrees", "strengths"])
@settings(max_examples=40)
@given(draw_null_model_arguments(), st.integers(0, 99))
def test_sample_satisfies_all_constraints(keep, arguments, seed):
    G, options = arguments
    H = nxe.null_model(G, keep, structure="graph", **options).sample(seed)
    groups = options["groups"]
    assert compute_group_degrees(H, [0] * len(G)) == compute_group_degrees(G, [0] * len(G))
    assert count_edges_between_groups(H, groups) == count_edges_between_groups(G, groups)
    assert all(H.get_edge_data(*pair) == G.get_edge_data(*pair) for pair in options["frozen"])
    if options["connected"] == "strongly":
        assert nx.is_strongly_connected(H)
    elif options["connected"]:
        assert nx.is_connected(H.to_undirected())
    if keep == "group_degrees":
        assert compute_group_degrees(H, groups) == compute_group_degrees(G, groups)
    elif keep != "degrees":
        signs = [
            Counter((u, w > 0) for u, _, w in X.to_directed().edges(data="weight")) for X in (G, H)
        ]
        assert signs[0] == signs[1]


@settings(max_examples=20)
@given(st.integers(5, 14), st.sampled_from([0.2, 0.4]), st.booleans(), st.integers(0, 99))
def test_triads_preserve_triadic_census(n, density, directed, seed):
    G = nx.gnp_random_graph(n, density, seed, directed)
    frozen = list(G.edges)[:2]
    H = nxe.null_model(G, "triads", frozen=frozen, structure="graph").sample(seed)
    assert nx.triadic_census(H.to_directed()) == nx.triadic_census(G.to_directed())
    assert dict(H.degree) == dict(G.degree)
    assert all(H.has_edge(*pair) for pair in frozen)


@pytest.mark.parametrize(("n", "density", "seed"), [(6, 0.4, 1), (5, 0.2, 4), (7, 0.6, 6)])
def test_triads_restart_when_annealing_stalls_on_small_digraph(n, density, seed):
    G = nx.gnp_random_graph(n, density, seed, directed=True)
    null = nxe.null_model(G, "triads", frozen=list(G.edges)[: 2 * (seed % 2)], structure="graph")
    for H in null.samples(10, seed=1):
        assert nx.triadic_census(H) == nx.triadic_census(G)


def test_triads_rewire_and_satisfy_constraints():
    samples = nxe.null_model(KARATE, "triads", groups="club", connected=True).samples(10, seed=1)
    clubs = dict(KARATE.nodes(data="club"))
    for H in samples:
        assert sum(nx.triangles(H).values()) == 3 * 45
        assert count_edges_between_groups(H, clubs) == count_edges_between_groups(KARATE, clubs)
        assert nx.is_connected(H)
        assert nx.intersection(H, KARATE).size() < 55


def test_triads_are_approximately_uniform():
    """Of the graphs on eight nodes of degree 2, those with one triangle have a five-cycle too."""
    null = nxe.null_model(nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(5)), "triads")
    outcomes = [
        frozenset(min(nx.connected_components(H), key=len)) for H in null.samples(600, seed=1)
    ]
    assert len(set(outcomes)) == 56
    assert compute_chi_square_pvalue(outcomes, dict.fromkeys(outcomes, 1)) > SIGNIFICANCE_LEVEL


def test_triads_raise_when_annealing_does_not_converge():
    cliques = nx.caveman_graph(100, 10)
    with pytest.raises(nxe.UnfeasibleError, match="did not converge"):
        nxe.null_model(cliques, "triads").sample(1)


def test_connected_samples_match_rejection_sampling():
    rejection_samples = [
        H
        for H in nxe.null_model(MISERABLES, weight=None).samples(900, seed=1)
        if nx.is_connected(H)
    ]
    chain_samples = list(
        nxe.null_model(MISERABLES, connected=True, weight=None).samples(600, seed=2)
    )
    for statistic in nx.transitivity, nx.degree_assortativity_coefficient:
        expected, actual = (
            np.array([statistic(H) for H in samples])
            for samples in (rejection_samples, chain_samples)
        )
        standard_error = expected.std() * (1 / len(expected) + 1 / len(actual)) ** 0.5
        assert expected.mean() == pytest.approx(actual.mean(), abs=4 * standard_error)


def test_isolation_test_matches_rejection_sampling():
    degrees = [1] * 24 + [2] * 40 + [3] * 40 + [5] * 16
    G = nxe.exchangeable_graph(120, nxe.fixed_degrees(degrees), connected=True, seed=1)
    assert estimate_isolation_threshold(Target(EdgeSchema(120), np.array([degrees]), [G.size()]))
    rejection_samples = list(filter(nx.is_connected, nxe.null_model(G).samples(3000, seed=1)))
    chain_samples = list(nxe.null_model(G, connected=True).samples(800, seed=2))
    assert all(map(nx.is_connected, chain_samples))
    expected, actual = (
        np.array([len(nx.k_core(H, 2)) for H in samples])
        for samples in (rejection_samples, chain_samples)
    )
    standard_error = expected.std() * (1 / len(expected) + 1 / len(actual)) ** 0.5
    assert expected.mean() == pytest.approx(actual.mean(), abs=4 * standard_error)


def test_connected_chain_mixes_on_large_tree():
    """The eccentricity of a leaf matches that in uniform trees sampled by Prüfer sequence."""
    comb = nx.path_graph(300)
    comb.add_edges_from((node, 299 + node) for node in range(1, 299))
    prufer_sequence = np.array(nx.to_prufer_sequence(comb))
    rng = np.random.default_rng(1)
    exact_trees = [
        nx.from_prufer_sequence(rng.permutation(prufer_sequence).tolist()) for _ in range(200)
    ]
    sampled_trees = nxe.null_model(comb, connected=True).samples(200, seed=1)
    expected, actual = (
        np.array([nx.eccentricity(T, 0) for T in trees]) for trees in (exact_trees, sampled_trees)
    )
    assert expected.mean() == pytest.approx(actual.mean(), abs=0.4 * expected.std())


@pytest.mark.parametrize(
    "convert_groups",
    [
        dict,
        pd.Series,
        lambda clubs: list(clubs.values()),
        lambda clubs: np.array([*clubs.values()]),
    ],
)
def test_groups_accept_mappings_and_sequences(convert_groups):
    expected = nxe.null_model(KARATE, groups="club").sample(1)
    actual = nxe.null_model(KARATE, groups=convert_groups(dict(KARATE.nodes(data="club")))).sample(
        1
    )
    assert nx.utils.graphs_equal(actual, expected)


def test_groups_accept_community_partition():
    parts = nx.community.greedy_modularity_communities(KARATE)
    H = nxe.null_model(KARATE, groups=parts).sample(1)
    assert nx.community.modularity(H, parts, None) == pytest.approx(
        nx.community.modularity(KARATE, parts, None)
    )


@pytest.mark.parametrize("keep", ["degrees", "totals", "strengths"])
@pytest.mark.parametrize("shape", [(30, 30), (20, 200)])
def test_unknown_entries_stay_nan(keep, shape):
    rng = np.random.default_rng(1)
    matrix = rng.poisson(0.5, shape).astype(float)
    matrix[rng.random(shape) < 0.2] = np.nan
    if shape[0] == shape[1]:
        np.fill_diagonal(matrix, 0)
    for sample in nxe.null_model(matrix, keep).samples(5, seed=1):
        assert np.array_equal(np.isnan(sample), np.isnan(matrix))
        assert np.nansum(sample) == np.nansum(matrix)
        assert not np.array_equal(sample, matrix, equal_nan=True)


SHUFFLED = nx.Graph([(2, 0), (0, 1), (1, 3)])


@pytest.mark.parametrize(
    ("G", "keep", "options", "message"),
    [
        (
            KARATE,
            "degrees",
            {"groups": dict.fromkeys(range(33), 1)},
            "a group to every node.*None for node 33$",
        ),
        (
            KARATE,
            "degrees",
            {"groups": [np.nan] + [1] * 33},
            "a group to every node.*nan for node 0$",
        ),
        (KARATE, "degrees", {"groups": "party"}, "party"),
        (KARATE, "degrees", {"groups": [0, 1]}, "2 entries"),
        (KARATE, "degrees", {"groups": [{0, 1}, {1, 2}]}, "node 1 in two sets"),
        (SHUFFLED, "degrees", {"groups": [0, 0, 1, 1]}, "ambiguous"),
        (KARATE, "group_degrees", {}, "requires groups"),
        (nx.Graph(["ab", "cd", "de"]), "degrees", {"connected": True}, "largest has 3 .* 'c'"),
        (nx.DiGraph(["ab", "ba", "bc"]), "degrees", {"connected": "strongly"}, "strongly"),
        (KARATE, "degrees", {"connected": "strongly"}, "requires a directed graph"),
        (KARATE, "degrees", {"frozen": [(0, 99)]}, "99"),
        (np.ones((3, 5)), "degrees", {"frozen": [(0, 1)]}, "a row and a column"),
        (KARATE, "degrees", {"frozen": (0, 1)}, "pairs"),
        (KARATE, "expected_degrees", {"connected": True}, "connected"),
        (KARATE, "links", {"groups": "club"}, "groups"),
        (nxe.from_simplices(["abc", "bcd"]), "degrees", {"connected": True}, "complex"),
        (
            np.array([[0, 1, np.nan], [1, 0, 0], [np.nan, 0, 0]]),
            "expected_degrees",
            {},
            "unknown pairs",
        ),
    ],
)
def test_invalid_constraint_raises_parameter_error(G, keep, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.null_model(G, keep, **options)


@pytest.mark.parametrize(("keep", "message"), [("degrees", "are exact"), ("triads", "approximate")])
def test_notes_report_whether_p_values_are_exact(keep, message):
    result = nxe.motif_significance(KARATE, 4, null=keep, groups="club", samples=5, seed=1)
    assert message in " ".join(result.notes)


def test_connected_chain_is_interruptible():
    null = nxe.null_model(nx.cycle_graph(100_000), connected=True, sweeps=10**6)
    assert_interruptible(null.sample)


def test_strength_annealing_is_interruptible():
    rng = np.random.default_rng(1)
    null = nxe.null_model(np.triu(rng.random((1500, 1500)), 1), "strengths", directed=False)
    assert_interruptible(lambda: list(null.samples(1000)), interrupt_delay=1)
