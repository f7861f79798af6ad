"""The built-in statistics, against networkx, vegan and their definitions."""

from collections import defaultdict
from itertools import combinations
from statistics import mean

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csgraph, csr_array

import nx_exchangeable as nxe
from nx_exchangeable._kernels.distances import count_distances
from nx_exchangeable._kernels.ranking import RankedGraph
from tests.assertions import assert_interruptible

KARATE = nx.karate_club_graph()
DAVIS = nx.davis_southern_women_graph()
OPTIONS = {"samples": 8, "seed": 1}


def build_weighted_graph(directed, min_weight=0.1):
    G = nx.gnm_random_graph(30, 130 if directed else 70, seed=2, directed=directed)
    weights = np.random.default_rng(1).uniform(min_weight, 5, len(G.edges))
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    return G


def compute_clustering_by_degree(G):
    values = defaultdict(list)
    for node, value in nx.clustering(G).items():
        values[G.degree(node)].append(value)
    return {degree: mean(coefficients) for degree, coefficients in values.items()}


def compute_weighted_rich_club(G):
    descending_weights = sorted((w for *_, w in G.edges(data="weight")), reverse=True)
    clubs = (G.subgraph(v for v in G if G.degree(v) > k) for k in range(len(G)))
    return {
        k: H.size("weight") / sum(descending_weights[: H.size()])
        for k, H in enumerate(clubs)
        if H.size()
    }


COMMON_STATISTICS = {
    "transitivity": nx.transitivity,
    "clustering": nx.average_clustering,
    "assortativity": nx.degree_assortativity_coefficient,
    "neighbor_degree": nx.average_degree_connectivity,
    "clustering_by_degree": compute_clustering_by_degree,
    "weighted_clustering": lambda G: nx.average_clustering(G, weight="weight"),
}
UNDIRECTED_STATISTICS = {
    "efficiency": nx.global_efficiency,
    "rich_club": lambda G: nx.rich_club_coefficient(G, normalized=False),
    "weighted_rich_club": compute_weighted_rich_club,
}


def assert_same_results(G, name, function, **options):
    """Assert that the statistic ``name`` equals ``function`` on G and on each of its samples."""
    builtin_result, reference_result = (
        nxe.significance(G, x, **OPTIONS, **options) for x in (name, function)
    )
    expected = reference_result.table.sort_index()
    assert builtin_result.table.index.tolist() in (expected.index.tolist(), [name])
    assert list(builtin_result.table) == list(expected)
    np.testing.assert_allclose(builtin_result.table, expected, rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(
        builtin_result.samples, reference_result.samples[expected.index], atol=1e-12
    )


@pytest.mark.parametrize("null", ["degrees", "expected_degrees"])
@pytest.mark.parametrize(
    ("directed", "functions"),
    [
        (False, COMMON_STATISTICS | UNDIRECTED_STATISTICS),
        (True, COMMON_STATISTICS | {"reciprocity": nx.reciprocity}),
    ],
)
def test_builtin_statistics_match_networkx(directed, functions, null):
    G = build_weighted_graph(directed)
    G.add_node("alone")
    for name, function in functions.items():
        assert_same_results(G, name, function, null=null)


def test_weighted_clustering_matches_networkx_with_negative_weights():
    G = build_weighted_graph(directed=True, min_weight=-6)
    assert_same_results(
        G, "weighted_clustering", COMMON_STATISTICS["weighted_clustering"], null="strengths"
    )


@pytest.mark.parametrize(("directed", "connected"), [(False, True), (True, "strongly")])
def test_path_length_matches_networkx(directed, connected):
    G = build_weighted_graph(directed)
    nx.add_cycle(G, range(30))
    assert_same_results(G, "path_length", nx.average_shortest_path_length, connected=connected)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n", [0, 1, 64, 512, 1100])
def test_count_distances_matches_scipy_across_source_batches(n, directed):
    edges = np.random.default_rng(n).integers(max(n, 1), size=(3 * n // 2, 2))
    lengths = csgraph.shortest_path(
        csr_array((np.ones(len(edges)), edges.T), (n, n)), directed=directed, unweighted=True
    )
    expected = np.bincount(lengths[np.isfinite(lengths)].astype(int), minlength=1)
    assert count_distances(RankedGraph(edges, n), directed).tolist() == expected.tolist()


def test_count_distances_is_interruptible():
    ring = RankedGraph(np.column_stack([np.arange(10**6), np.roll(np.arange(10**6), 1)]), 10**6)
    assert_interruptible(lambda: count_distances(ring, False))


def compute_nodf(matrix):
    scores = [
        (a @ b) / min(a.sum(), b.sum()) if a.sum() != b.sum() and a.any() and b.any() else 0
        for vectors in (matrix, matrix.T)
        for a, b in combinations(vectors, 2)
    ]
    return 100 * np.mean(scores)


def compute_c_score(matrix):
    return np.mean([(a.sum() - a @ b) * (b.sum() - a @ b) for a, b in combinations(matrix.T, 2)])


def compute_cooccurrence(matrix):
    return {(i, j): matrix[i] @ matrix[j] for i, j in combinations(range(len(matrix)), 2)}


@pytest.mark.parametrize(
    ("name", "function"),
    [("nodf", compute_nodf), ("c_score", compute_c_score), ("cooccurrence", compute_cooccurrence)],
)
@pytest.mark.parametrize(
    ("shape", "density"), [((7, 12), 0.4), ((12, 7), 0.4), ((20, 30), 0.1), ((20, 60), 0.015)]
)
def test_bipartite_statistics_match_definitions(name, function, shape, density):
    matrix = (np.random.default_rng(1).random(shape) < density).astype(int)
    matrix[0] = 0
    assert_same_results(matrix, name, function)


def test_nodf_and_c_score_match_vegan():
    """Expected values are from vegan 2.7's nestednodf and nestedchecker, with women as rows."""
    table = nxe.significance(DAVIS, ["nodf", "c_score"], samples=1).table
    assert table["observed"].tolist() == pytest.approx([48.58119, 12.59341])


def test_cooccurrence_labels_do_not_depend_on_node_order():
    G = nx.Graph()
    G.add_nodes_from(sorted(DAVIS.nodes(data=True)))
    G.add_edges_from(DAVIS.edges)
    for null in "degrees", nxe.BipartiteEnsemble(18, 14, {7: 1}, {9: 1}), nxe.null_model(G).sample:
        table = nxe.significance(G, "cooccurrence", null=null, samples=3).table
        assert len(table) == 18 * 17 // 2
        for (u, v), count in table["observed"].items():
            assert count == len(nx.common_neighbors(G, u, v))


def test_statistic_list_concatenates_rows():
    names = ["rich_club", "nodf", "cooccurrence", "efficiency"]
    combined_table = nxe.significance(DAVIS, names, **OPTIONS).table.drop(columns="q")
    for name in names:
        single_table = nxe.significance(DAVIS, name, **OPTIONS).table.drop(columns="q")
        np.testing.assert_allclose(combined_table.loc[name], single_table)
    assert (
        combined_table.loc[("rich_club", 3), "observed"]
        == UNDIRECTED_STATISTICS["rich_club"](DAVIS)[3]
    )


@pytest.mark.parametrize(
    "G",
    [
        nxe.from_simplices([(0, 1, 2), (1, 2, 3), (3, 4)]),
        nxe.from_layers([KARATE, nx.path_graph(34)]),
    ],
)
def test_complex_and_multiplex_use_adjacent_pairs(G):
    assert_same_results(G, "clustering", lambda H: nx.average_clustering(nx.Graph(H)))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("n", [0, 1, 3])
def test_statistics_support_graph_without_edges(n):
    names = ["transitivity", "efficiency", "assortativity"]
    table = nxe.significance(nx.empty_graph(n), names, samples=2).table
    np.testing.assert_array_equal(table["observed"], [0, 0, np.nan])
    assert nxe.significance(np.zeros((3, 5)), "nodf", samples=2).table["observed"].item() == 0


@pytest.mark.parametrize(
    ("G", "statistic", "options", "message"),
    [
        (KARATE, "rich club", {}, "'rich_club'"),
        (KARATE, [], {}, r"at least one name.*got \[\]"),
        (KARATE, "clustering", {"create_using": nx.Graph}, "create_using"),
        (KARATE, "reciprocity", {}, "requires a directed"),
        (KARATE.to_directed(), "rich_club", {}, "directed=False"),
        (KARATE, "nodf", {}, "structure='bipartite'"),
        (DAVIS, "nodf", {"null": nxe.GraphEnsemble(32, {4: 1})}, "bipartite null"),
        (DAVIS, "weighted_clustering", {}, "weight="),
        (build_weighted_graph(False, -1), "weighted_rich_club", {}, "negative"),
        (nx.empty_graph(1), "rich_club", {}, "too few"),
        (nx.cycle_graph(30), "path_length", {}, "a sample is not connected; pass connected=True"),
        (nx.cycle_graph(30, nx.DiGraph), "path_length", {}, "connected='strongly'"),
        (nx.empty_graph(2), "path_length", {}, "G is not connected.*'efficiency'"),
        (nx.star_graph(10**5), "cooccurrence", {"top_nodes": range(1, 10**5 + 1)}, "memory"),
    ],
)
def test_undefined_statistic_error_names_remedy(G, statistic, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.significance(G, statistic, seed=1, **options)


def test_results_do_not_depend_on_joblib_backend(dask_client):
    def compute_table(**options):
        names = ["weighted_rich_club", "path_length"]
        return nxe.significance(KARATE, names, connected=True, **OPTIONS, **options).table

    with joblib.parallel_config(backend="dask"):
        dask_table = compute_table()
    for parallel_table in dask_table, compute_table(n_jobs=2):
        pd.testing.assert_frame_equal(parallel_table, compute_table(), check_exact=True)
