import functools
import math
import os

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_exchangeable as nxe
from tests.assertions import assert_interruptible

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KARATE = nx.karate_club_graph()


def run_triangle_test(G, **options):
    return nxe.motif_significance(G, "triangle", **{"seed": 1, **options}).table.loc["triangle"]


@pytest.mark.parametrize(
    ("G", "observed", "mean", "std"),
    [(KARATE, 45, 39.34, 4.55), (nx.les_miserables_graph(), 467, 196.7, 12.2)],
)
def test_triangle_moments_match_long_independent_runs(G, observed, mean, std):
    row = run_triangle_test(G, samples=4000)
    assert row["observed"] == observed
    assert (row["mean"], row["std"]) == pytest.approx((mean, std), abs=0.07 * std)
    assert row["p_greater"] == pytest.approx(0.126 if G is KARATE else 1 / 4001, rel=0.17)


def test_disjoint_triangles_are_significant():
    row = run_triangle_test(nx.disjoint_union_all([nx.cycle_graph(3)] * 10))
    assert (row["observed"], row["p_greater"], row["p_less"]) == (10, 1 / 1001, 1)
    assert row["z"] > 10


def test_notes_report_chain_that_cannot_move():
    result = nxe.motif_significance(nx.star_graph(9), "triangle", samples=50)
    row = result.table.loc["triangle"]
    assert math.isnan(row["z"])
    assert row["p_greater"] == row["p_less"] == row["q"] == 1
    assert "cannot move" in str(result)
    cycle = nx.cycle_graph(3, nx.DiGraph)
    assert "cannot move" not in str(nxe.motif_significance(cycle, samples=50, seed=1))


def test_result_reports_input_null_and_counts():
    G = nx.MultiGraph(KARATE)
    G.add_edges_from([(0, 0), (0, 1), (0, 1)])
    result = nxe.motif_significance(G, 4, samples=30, seed=1)
    phrases = "simple graph", "'degrees'", "30 samples", "are induced", "1 self-loops", "2 parallel"
    for phrase in phrases:
        assert phrase in str(result)
    assert " ".join(result.table) == "observed mean std z p_greater p_less q ratio profile"
    assert result.table["observed"].to_dict() == nxe.motif_census(KARATE, 4)
    assert result.samples.shape == (30, 6)
    pd.testing.assert_series_equal(result.samples.std(), result.table["std"], check_names=False)
    copies = nxe.motif_significance(G, 4, induced=False, samples=3)
    assert "not induced" in str(copies)
    assert copies.table["observed"].to_dict() == nxe.motif_counts(KARATE, list(result.table.index))


def test_q_matches_benjamini_hochberg():
    table = nxe.motif_significance(KARATE, 4, samples=200, seed=1).table
    p = np.minimum(2 * table[["p_greater", "p_less"]].min(axis=1), 1).sort_values()
    expected = (p * 6 / np.arange(1, 7))[::-1].cummin().clip(upper=1)
    assert table["q"].to_dict() == pytest.approx(expected.to_dict())


def test_counts_beyond_float_precision_are_compared_exactly():
    """The float spacing at the hub's count is 4096, and the small star adds 0, 1 or 6."""

    def build_two_stars(num_leaves):
        return nx.disjoint_union(nx.star_graph(20_000), nx.star_graph(num_leaves))

    graphs = map(build_two_stars, [4, 5, 6, 6])
    result = nxe.motif_significance(
        build_two_stars(5), "star5", null=lambda seed: next(graphs), samples=4
    )
    assert result.table.loc["star5", "observed"] == math.comb(20_000, 5) + 1
    row, added = result.table.loc["star5"], np.array([0, 1, 6, 6])
    assert (row["p_less"], row["p_greater"]) == (3 / 5, 4 / 5)
    assert row["std"] == pytest.approx(added.std(ddof=1))
    assert row["z"] == pytest.approx((1 - added.mean()) / added.std(ddof=1))


def test_significance_and_motif_significance_use_same_samples():
    by_motif = nxe.motif_significance(KARATE, "triangle", samples=40, seed=1)
    result = nxe.significance(
        KARATE, lambda G: sum(nx.triangles(G).values()) / 3, samples=40, seed=1
    )
    assert result.samples["statistic"].tolist() == by_motif.samples["triangle"].tolist()


def test_samples_have_weights_and_rounding_errors_count_as_ties():
    def compute_statistic(G):
        return {
            "size": G.size(weight="weight"),
            "sum": sum(1 / G.degree(v) for e in G.edges for v in e),
        }

    table = nxe.significance(KARATE, compute_statistic, samples=50, seed=1).table
    assert table.loc["size", "observed"] == 231
    assert (table[["p_greater", "p_less"]] == 1).all(axis=None)
    assert table["z"].isna().all()


def test_p_values_handle_nan_and_infinite_statistics():
    def compute_statistic(G):
        is_adjacent = G.has_edge(0, 1)
        return {
            "nan": np.nan if is_adjacent else 1,
            "inf": np.inf if is_adjacent else 0,
            "one": np.array(1),
        }

    table = nxe.significance(KARATE, compute_statistic, samples=50, seed=1).table
    assert table.loc["nan", ["p_greater", "p_less", "q"]].isna().all()
    assert 0.3 < table.loc["inf", "p_greater"] < table.loc["inf", "p_less"] == table.loc["one", "q"]


@pytest.mark.parametrize(
    "null",
    [
        "degree_distribution",
        nxe.null_model(KARATE, "joint_degrees"),
        nxe.GraphEnsemble(34, nxe.empirical(KARATE)),
        nxe.GraphEnsemble(39, {4: 1}),
        functools.partial(nx.gnm_random_graph, 34, 78),
        lambda seed: nx.MultiGraph([*nx.gnm_random_graph(34, 78, seed).edges, (0, 0)]),
    ],
)
def test_every_null_type_gives_graphs_of_observed_type(null):
    def compute_statistic(G):
        num_new_edges = sum(not KARATE.has_edge(*edge) for edge in G.edges)
        return {"edges": G.number_of_edges(), "new": num_new_edges, "typed": type(G) is nx.Graph}

    samples = nxe.significance(KARATE, compute_statistic, null=null, samples=5, seed=1).samples
    assert samples["edges"].tolist() == [78] * 5
    assert samples[["new", "typed"]].all(axis=None)


def test_callable_null_supplies_node_attributes():
    def shuffle_clubs(seed):
        return nx.relabel_nodes(
            KARATE, dict(enumerate(np.random.default_rng(seed).permutation(34)))
        )

    result = nxe.significance(
        KARATE, lambda G: G.nodes[0]["club"] == "Officer", null=shuffle_clubs, samples=40, seed=1
    )
    assert set(result.samples["statistic"]) == {0, 1}


def test_graph_tool_statistics_get_graph_tool_samples(gt):
    g = gt.Graph(list(KARATE.edges), directed=False)

    def compute_statistic(h):
        num_new_edges = sum(not KARATE.has_edge(*edge) for edge in h.get_edges().tolist())
        return {"edges": h.num_edges(), "new": num_new_edges}

    for null in "degrees", functools.partial(nx.gnm_random_graph, 34, 78):
        samples = nxe.significance(
            g, compute_statistic, null=null, samples=4, seed=1, n_jobs=2
        ).samples
        assert samples["edges"].tolist() == [78] * 4
        assert samples["new"].all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"null": "degree"}, nxe.ParameterError, "degrees"),
        ({"null": KARATE}, TypeError, "null"),
        ({"null": nxe.GraphEnsemble(34, {2: 1}, directed=True)}, nxe.ParameterError, "directed"),
        ({"null": nxe.null_model(KARATE), "sweeps": 3}, nxe.ParameterError, "sweeps"),
        ({"samples": 0}, nxe.ParameterError, "samples"),
        ({"samples": 10**13}, nxe.ParameterError, "samples must be <="),
        ({"sample": 10}, TypeError, "sample"),
    ],
)
def test_invalid_arguments_raise(options, error, message):
    with pytest.raises(error, match=message):
        nxe.significance(KARATE, **{"statistic": len, "seed": 1, **options})


def run_both_tests(**options):
    options = {"samples": 60, "seed": 1, **options}
    motifs = nxe.motif_significance(KARATE, 4, **options)
    return pd.concat(
        [
            motifs.table,
            nxe.significance(KARATE, lambda G: len(G[0].keys() & G[1].keys()), **options).table,
        ]
    )


def test_results_do_not_depend_on_n_jobs():
    pd.testing.assert_frame_equal(run_both_tests(n_jobs=2), run_both_tests())


def test_results_are_identical_on_dask(dask_client):
    with joblib.parallel_config(backend="dask"):
        dask_table = run_both_tests()
        processes = nxe.significance(KARATE, lambda G: os.getpid(), samples=20).samples
    pd.testing.assert_frame_equal(dask_table, run_both_tests())
    assert set(processes["statistic"]) <= set(dask_client.run(os.getpid).values())


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_motif_significance_is_interruptible(n_jobs):
    assert_interruptible(lambda: nxe.motif_significance(KARATE, samples=10**7, n_jobs=n_jobs))


@pytest.mark.parametrize(
    "transform",
    [lambda x: 10**12 + x, lambda x: math.exp(3 * x), lambda x: 1e200 * x, lambda x: 1e-200 * x],
)
def test_p_values_are_invariant_under_monotone_transform(transform):
    def compute_statistic(G):
        count = sum(nx.triangles(G).values()) // 3
        return {"count": count, "transformed": transform(count)}

    table = nxe.significance(
        KARATE, compute_statistic, null="degree_distribution", samples=200, seed=1
    ).table
    assert table["p_greater"].nunique() == table["p_less"].nunique() == 1
    assert np.isfinite(table["z"]).all()
    assert table["z"].all()


def test_ensemble_null_preserves_order_of_named_layers():
    layers = {"z": nx.path_graph(range(10, 21)), "a": nx.cycle_graph(21), "empty": nx.Graph()}
    null = nxe.MultiplexEnsemble(21, [{0: 1, 2: 1}, {2: 1}, {0: 1}], num_edges=[10, 21, 0])
    result = nxe.significance(
        nxe.from_layers(layers),
        lambda M: sum(key == "z" for *_, key in M.edges),
        null=null,
        samples=3,
    )
    assert result.samples["statistic"].tolist() == [10] * 3


@pytest.mark.parametrize(
    ("G", "null"),
    [
        (nx.davis_southern_women_graph(), nxe.BipartiteEnsemble(14, 18, {9: 1}, {7: 1})),
        (nxe.from_layers({"a": KARATE}), nxe.MultiplexEnsemble(34, [{2: 1}] * 2)),
        (nxe.from_simplices([(0, 1, 2), (1, 2, 3)]), nxe.SimplicialEnsemble(4, {1: 1}, 1)),
    ],
)
def test_ensemble_with_different_structure_is_rejected(G, null):
    with pytest.raises(nxe.ParameterError, match="differ"):
        nxe.significance(G, len, null=null)
