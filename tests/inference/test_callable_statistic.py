"""The return types of a user-defined statistic, and keys that vary between samples."""

from collections import namedtuple
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_exchangeable as nxe

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KARATE = nx.karate_club_graph()
OPTIONS = {"samples": 20, "seed": 1}
Pair = namedtuple("Pair", "first second")
BUFFER = np.zeros(2)


def count_hub_triangles(G):
    return nx.triangles(G, 0), nx.triangles(G, 33)


def write_shared_buffer(a, b):
    BUFFER[:] = a, b
    return BUFFER


@pytest.mark.parametrize(
    ("wrap_values", "labels"),
    [
        (lambda a, b: (a, b), [0, 1]),
        (lambda a, b: [Fraction(a), np.float32(b)], [0, 1]),
        (lambda a, b: np.array([a, b], np.uint8), [0, 1]),
        (write_shared_buffer, [0, 1]),
        (Pair, ["first", "second"]),
        (lambda a, b: {"x": a, 2: b} if a > b else {2: b, "x": a}, ["x", 2]),
        (lambda a, b: pd.Series({"x": a, "y": b}).sort_values(ascending=False), ["x", "y"]),
        (lambda a, b: pd.Series([a, b], dtype="Int64"), [0, 1]),
        (lambda a, b: {("u", 1): a, (2, "v"): b}, [("u", 1), (2, "v")]),
        (lambda a, b: np.array([[a], [b]]), [(0, 0), (1, 0)]),
        (lambda a, b: sparse.csr_array([[a, b]]), [(0, 0), (0, 1)]),
        (lambda a, b: pd.DataFrame({"x": [a], "y": [b]}, ["r"]), [("r", "x"), ("r", "y")]),
    ],
)
def test_return_types_give_same_values(wrap_values, labels):
    result = nxe.significance(KARATE, lambda G: wrap_values(*count_hub_triangles(G)), **OPTIONS)
    assert result.table.index.tolist() == result.samples.columns.tolist() == labels
    assert result.table["observed"].tolist() == [18, 15]
    for column, node in enumerate([0, 33]):
        scalar_result = nxe.significance(
            KARATE, lambda G, node=node: nx.triangles(G, node), **OPTIONS
        )
        assert (
            result.samples.iloc[:, column].tolist() == scalar_result.samples["statistic"].tolist()
        )


@pytest.mark.parametrize("value", ["1", None, 1j, {"a": [1, 2]}, [[1], [2, 3]], {1, 2}, KARATE])
def test_nonnumeric_result_raises_type_error(value):
    with pytest.raises(TypeError, match="must return a number"):
        nxe.significance(KARATE, lambda G: value)


@pytest.mark.parametrize("value", [{}, pd.Series([1, 2], ["a", "a"])])
def test_empty_result_or_duplicate_keys_raise_parameter_error(value):
    with pytest.raises(nxe.ParameterError, match="statistic"):
        nxe.significance(KARATE, lambda G: value)


@pytest.mark.parametrize(
    "build_incomplete_result",
    [
        lambda a: {0: 1},
        lambda a: {0: 1, 1: np.nan},
        lambda a: [1],
        lambda a: np.ma.array([1, a], mask=[0, 1]),
        lambda a: pd.Series([1, None], dtype="Int64"),
    ],
)
def test_sample_is_excluded_from_row_with_missing_value(build_incomplete_result):
    def compute_statistic(G):
        count = nx.triangles(G, 0)
        return build_incomplete_result(count) if count % 2 else [1, count]

    all_counts = nxe.significance(KARATE, lambda G: nx.triangles(G, 0), **OPTIONS).samples[
        "statistic"
    ]
    even_counts = all_counts[all_counts % 2 == 0]
    table = nxe.significance(KARATE, compute_statistic, **OPTIONS).table
    assert table["samples"].tolist() == [20, len(even_counts)]
    assert 0 < len(even_counts) < 20
    expected = (
        even_counts.mean(),
        even_counts.std(),
        (1 + (even_counts >= 18).sum()) / (1 + len(even_counts)),
    )
    assert tuple(table.loc[1, ["mean", "std", "p_greater"]]) == pytest.approx(expected)


def test_rich_club_keys_may_vary_between_samples():
    def compute_rich_club(G):
        return nx.rich_club_coefficient(G, normalized=False)

    result = nxe.significance(
        KARATE, compute_rich_club, null="expected_degrees", samples=50, seed=1
    )
    assert result.table["observed"].to_dict() == compute_rich_club(KARATE)
    assert result.table["samples"].tolist() == result.samples.count().tolist()
    assert result.table["samples"].min() < 50
    assert "only samples have" in str(result)


def test_per_node_values_have_node_index():
    G = nx.les_miserables_graph()
    table = nxe.significance(G, lambda H: H.degree(weight="weight"), **OPTIONS).table
    assert table.index.name == "node"
    assert table["observed"].to_dict() == dict(G.degree(weight="weight"))


def test_graph_tool_property_maps_match_networkx(gt):
    g = gt.Graph(list(KARATE.edges), directed=False)
    by_node = nxe.significance(g, gt.local_clustering, **OPTIONS).table
    expected = nxe.significance(KARATE, nx.clustering, **OPTIONS).table
    pd.testing.assert_frame_equal(by_node, expected)
    by_edge = nxe.significance(g, lambda h: gt.betweenness(h)[1], **OPTIONS).table
    expected = nxe.significance(KARATE, nx.edge_betweenness_centrality, **OPTIONS).table
    columns = ["observed", "mean", "samples"]
    pd.testing.assert_frame_equal(by_edge[columns].sort_index(), expected[columns].sort_index())
