"""The null models of edge weights."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_exchangeable as nxe

MISERABLES = nx.les_miserables_graph()


def build_correlation_matrix(n=60):
    matrix = np.corrcoef(np.random.default_rng(1).normal(size=(n, 40)))
    np.fill_diagonal(matrix, 0)
    return (matrix + matrix.T) / 2


def build_signed_adjacency_matrix():
    rng = np.random.default_rng(1)
    matrix = rng.normal(0.3, 1, (50, 50)) * (rng.random((50, 50)) < 0.4)
    np.fill_diagonal(matrix, 0)
    return matrix


@pytest.mark.parametrize("keep", ["signed_degrees", "strengths"])
@pytest.mark.parametrize(
    "matrix",
    [build_correlation_matrix(), build_signed_adjacency_matrix()],
    ids=["full", "directed"],
)
def test_signs_are_permuted_and_signed_degrees_preserved(keep, matrix):
    sample = nxe.null_model(matrix, keep).sample(1)
    assert np.array_equal(np.sort(sample, axis=None), np.sort(matrix, axis=None))
    for axis in 0, 1:
        for sign in -1, 1:
            assert np.array_equal((sign * sample > 0).sum(axis), (sign * matrix > 0).sum(axis))
    assert np.mean(np.sign(sample) != np.sign(matrix)) > 0.4


@pytest.mark.parametrize(
    "matrix",
    [build_correlation_matrix(), build_signed_adjacency_matrix()],
    ids=["full", "directed"],
)
def test_strengths_are_approximated_for_each_sign_and_direction(matrix):
    annealed, permuted = (
        nxe.null_model(matrix, keep).sample(1) for keep in ("strengths", "signed_degrees")
    )
    for axis in 0, 1:
        for sign in -1, 1:
            expected, *actual = ((sign * x).clip(0).sum(axis) for x in (matrix, annealed, permuted))
            errors = [
                np.sqrt(np.mean((strengths - expected) ** 2)) / expected.std()
                for strengths in actual
            ]
            assert errors[0] < 0.01 < 0.3 < errors[1]


def test_sample_and_notes_report_strength_error():
    H = nxe.null_model(MISERABLES, "strengths").sample(1)
    expected, actual = (
        np.array([s for _, s in G.degree(weight="weight")]) for G in (MISERABLES, H)
    )
    error = np.sqrt(np.mean((actual - expected) ** 2)) / expected.std()
    assert H.graph["strength_error"] == pytest.approx(error, abs=1e-9)
    assert error < 0.05
    notes = " ".join(
        nxe.significance(MISERABLES, nx.transitivity, null="strengths", samples=5).notes
    )
    assert "Strengths are off by" in notes
    assert "approximate" in notes


def test_edge_attributes_are_permuted_with_weights():
    G = MISERABLES.copy()
    nx.set_edge_attributes(G, {(u, v): f"w{w}" for u, v, w in G.edges(data="weight")}, "tag")
    H = nxe.null_model(G, "strengths").sample(1)
    assert all(data["tag"] == f"w{data['weight']}" for *_, data in H.edges(data=True))


@pytest.mark.parametrize("keep", ["degrees", "signed_degrees", "strengths", "totals"])
def test_frozen_edge_preserves_weight(keep):
    frozen = [("Valjean", "Cosette"), ("Marius", "Cosette"), ("Valjean", "Napoleon")]
    for H in nxe.null_model(MISERABLES, keep, frozen=frozen).samples(5, seed=1):
        assert [H.get_edge_data(*pair) for pair in frozen] == [{"weight": 31}, {"weight": 21}, None]
        assert H.size("weight") == MISERABLES.size("weight")


@pytest.mark.parametrize("dtype", [int, float, np.uint8])
@pytest.mark.parametrize("scale", [0.2, 30])
def test_totals_preserve_margins_and_format_of_biadjacency_matrix(dtype, scale):
    counts = np.random.default_rng(1).poisson(scale, (6, 9)).astype(dtype)
    biadjacency = pd.DataFrame(counts, list("abcdef"), list("rstuvwxyz"))
    sample = nxe.null_model(biadjacency, "totals").sample(1)
    assert not sample.equals(biadjacency)
    for axis in 0, 1:
        assert sample.sum(axis=axis).tolist() == biadjacency.sum(axis=axis).tolist()


def test_totals_preserve_strengths_but_not_degrees():
    H = nxe.null_model(MISERABLES, "totals").sample(1)
    assert dict(H.degree(weight="weight")) == dict(MISERABLES.degree(weight="weight"))
    assert H.size() > 1.5 * MISERABLES.size()
    assert not nx.number_of_selfloops(H)


@pytest.mark.parametrize(("dtype", "scale"), [(bool, 1), (np.uint8, 250), (np.int8, 120)])
def test_totals_do_not_overflow_input_dtype(dtype, scale):
    biadjacency = (np.array([[1, 1, 1, 1, 1], [1, 0, 0, 0, 0], [1, 0, 0, 0, 0]]) * scale).astype(
        dtype
    )
    for sample in nxe.null_model(biadjacency, "totals").samples(30, seed=1):
        assert sample.sum(axis=1).tolist() == biadjacency.sum(axis=1).tolist()


@pytest.mark.parametrize(
    ("keep", "weight", "message"),
    [
        ("totals", 0.5, "integer edge weights.*0.5"),
        ("totals", -2, "integer edge weights.*-2"),
        ("totals", 10**12, "limit"),
        ("strengths", np.inf, "inf"),
        ("signed_degrees", "heavy", "heavy"),
    ],
)
def test_invalid_weight_error_quotes_value(keep, weight, message):
    G = MISERABLES.copy()
    G.edges["Valjean", "Cosette"]["weight"] = weight
    with pytest.raises((nxe.ParameterError, TypeError), match=message):
        nxe.null_model(G, keep)


@pytest.mark.parametrize("keep", ["strengths", "signed_degrees"])
def test_weighted_null_rejects_unweighted_graph(keep):
    with pytest.raises(nxe.ParameterError, match="weight"):
        nxe.null_model(nx.cycle_graph(5), keep)


def test_motif_significance_supports_weighted_null():
    table = nxe.motif_significance(MISERABLES, "edge", null="totals", samples=20, seed=1).table
    assert table["mean"].item() > 1.5 * table["observed"].item()
