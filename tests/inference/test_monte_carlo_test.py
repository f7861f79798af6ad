"""The sample count, the columns of the result table, and runs that do not store samples."""

import pickle
import random
import tracemalloc
import warnings

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_exchangeable as nxe
from nx_exchangeable.inference import monte_carlo_test
from nx_exchangeable.inference.hypotheses import Hypotheses
from nx_exchangeable.inference.null_sampler import NullSampler, SampleRequirements
from nx_exchangeable.inference.plots import PlotMetadata
from nx_exchangeable.interop import ReadOptions
from nx_exchangeable.nulls.constraints import ConstraintArguments

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KARATE = nx.karate_club_graph()
DISJOINT_TRIANGLES = nx.disjoint_union_all([nx.cycle_graph(3)] * 10)


def test_default_sample_count_scales_with_hypothesis_count():
    assert len(nxe.motif_significance(KARATE, 3).samples) == 1000
    assert len(nxe.motif_significance(KARATE, "triangle", by_node=True).samples) == 40 * 34
    large_result = nxe.motif_significance(nx.empty_graph(300), "edge", by_node=True)
    assert len(large_result.samples) == 10_000
    assert len(nxe.significance(nx.path_graph(3), lambda G: np.zeros(99)).samples) == 1000


def test_constant_rows_are_excluded_from_fdr_correction():
    def compute_statistic(G):
        return [sum(nx.triangles(G).values()), *[0.1] * 50]

    with warnings.catch_warnings(action="error"):
        table = nxe.significance(DISJOINT_TRIANGLES, compute_statistic, samples=99, seed=1).table
    assert table["q"].tolist() == [0.02] + [1] * 50
    assert table.loc[1, ["mean", "std", "ratio"]].tolist() == [0.1, 0, 1]


def test_motif_absent_from_all_samples_is_tested():
    G = nx.disjoint_union(nx.complete_graph(4), nx.cycle_graph(200))
    row = nxe.motif_significance(G, "clique4", samples=99, seed=1).table.loc["clique4"]
    assert row[["mean", "z", "q"]].tolist() == [0, np.inf, 0.02]


def test_warning_suggests_sufficient_sample_count():
    def compute_statistic(G):
        return {"triangles": sum(nx.triangles(G).values()), "a": len(G[0].keys() & range(15))}

    with pytest.warns(UserWarning, match="'triangles' is more extreme.*samples=80$") as caught:
        nxe.significance(DISJOINT_TRIANGLES, compute_statistic, samples=50, seed=1)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        table = nxe.significance(DISJOINT_TRIANGLES, compute_statistic, samples=80, seed=1).table
    assert table.loc["triangles", "q"] < 0.05


def test_ratio_and_profile_match_definitions():
    result = nxe.motif_significance(KARATE, ["edge", "triangle", "cycle4"], samples=50, seed=1)
    table = result.table
    assert table["ratio"].tolist() == pytest.approx(table["observed"] / result.samples.mean())
    z = table["z"].iloc[1:]
    assert table["profile"].tolist() == pytest.approx([np.nan, *z / np.hypot(*z)], nan_ok=True)


@pytest.mark.parametrize(
    "seed",
    [None, -3, random.Random(1), np.random.default_rng(1), np.random.SeedSequence(1).spawn(1)[0]],
)
def test_recorded_seed_reproduces_samples(seed):
    first = pickle.loads(pickle.dumps(nxe.motif_significance(KARATE, samples=20, seed=seed)))
    assert first.samples.equals(nxe.motif_significance(KARATE, samples=20, seed=first.seed).samples)
    assert first.version == nxe.__version__


@pytest.mark.parametrize(
    "null",
    [
        "degrees",
        nxe.GraphEnsemble(15, {2: 1, 3: 1}),
        lambda seed: nx.Graph([*nxe.null_model(nx.florentine_families_graph()).sample(seed).edges]),
    ],
)
def test_by_node_matches_networkx_triangles(null):
    G, options = nx.florentine_families_graph(), {"null": null, "samples": 30, "seed": 1}
    table = nxe.motif_significance(G, ["wedge", "triangle"], by_node=True, **options).table
    expected = nxe.significance(G, nx.triangles, **options).table.drop(columns="q")
    pd.testing.assert_frame_equal(table.xs("triangle", level="motif")[list(expected)], expected)
    assert (table.loc["Medici", "profile"] ** 2).sum() == pytest.approx(1)


@pytest.mark.parametrize("null", [nxe.GraphEnsemble(9, {2: 1}), lambda seed: nx.path_graph(9)])
def test_by_node_rejects_null_with_different_nodes(null):
    with pytest.raises(nxe.ParameterError, match="on the nodes of G"):
        nxe.motif_significance(KARATE, by_node=True, null=null)


def compute_ill_conditioned_values(G):
    count = nx.triangles(G, 0)
    return [
        nx.clustering(G, 2),
        1e9 + count / 7,
        1e200 * count,
        0.3,
        count if count % 2 == 0 else np.nan,
        *np.sin(count * np.arange(1, 21)),  # floating-point sums that depend on order
    ]


def run_ill_conditioned_test(**options):
    return nxe.significance(KARATE, compute_ill_conditioned_values, samples=130, seed=1, **options)


def test_accumulated_sums_match_stored_samples(monkeypatch):
    stored = run_ill_conditioned_test()
    monkeypatch.setattr(monte_carlo_test, "MAX_STORED_VALUES", 600)
    accumulated = run_ill_conditioned_test()
    assert accumulated.samples is None
    pd.testing.assert_frame_equal(accumulated.table, stored.table, rtol=1e-12)
    scales = np.where(np.arange(25) == 2, 1e200, 1)
    assert accumulated.table["std"].tolist() == pytest.approx(
        (stored.samples / scales).std() * scales
    )
    pd.testing.assert_frame_equal(
        run_ill_conditioned_test(n_jobs=2).table, accumulated.table, check_exact=True
    )


def test_accumulated_sums_are_identical_on_dask(monkeypatch, dask_client):
    monkeypatch.setattr(monte_carlo_test, "MAX_STORED_VALUES", 600)
    with joblib.parallel_config(backend="dask"):
        dask_result = run_ill_conditioned_test()
    pd.testing.assert_frame_equal(
        dask_result.table, run_ill_conditioned_test().table, check_exact=True
    )


def test_memory_is_constant_when_samples_are_not_stored(monkeypatch):
    monkeypatch.setattr(monte_carlo_test, "MAX_STORED_VALUES", 0)
    peaks = []
    for samples in 110, 330:
        tracemalloc.start()
        nxe.significance(nx.path_graph(3), lambda G: np.zeros(5000), samples=samples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_sparse_census_fills_missing_motifs_with_zero():
    def compute_census(sample):
        counts = nxe.motif_census(sample.network.edges, 4, directed=False)
        return {name: count for name, count in counts.items() if count}

    G, test = nx.circular_ladder_graph(5), monte_carlo_test.MonteCarloTest(40, 1, None, None)
    null = NullSampler(
        G, "degrees", test.seed, ReadOptions(), ConstraintArguments(), SampleRequirements()
    )
    hypotheses = Hypotheses.from_counts(compute_census(null.observed_sample))
    table = test.run(null, compute_census, hypotheses, PlotMetadata(motifs={})).table
    assert len(table) > len(hypotheses)
    expected = nxe.motif_significance(G, 4, samples=40, seed=1).table
    pd.testing.assert_frame_equal(table, expected.loc[table.index])


def test_long_table_repr_is_truncated():
    result = nxe.significance(KARATE, lambda G: np.zeros(5000), samples=2)
    assert str(result).count("\n") < 40
    assert "5000 rows" in result._repr_html_()
