from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import nx_exchangeable as nxe

rng = np.random.default_rng(0)


def compute_expected_degrees(h, nodes=slice(None)):
    z = np.outer(h[nodes], h) / h.sum()
    z_diagonal = h[nodes] ** 2 / h.sum()
    return (z / (1 + z)).sum(axis=1) - z_diagonal / (1 + z_diagonal)


@pytest.mark.parametrize(
    "degrees",
    [
        [30] + [2] * 49,
        [998.9] + [1.5] * 999,
        [3] * 10,
        [8.999] * 10,
        [0.5, 0, 0.5],
        [0, 0, 1, 1.5, 1.5, 2],
        [1e-30, 1e-9, 2, 2, 2, 2],
        np.minimum(rng.pareto(1.3, 2000) + 1, 900),
        rng.uniform(400, 600, 1000),
        np.arange(1, 200) * 0.98 + 1,
    ],
)
def test_fit_hidden_reproduces_expected_degrees(degrees):
    actual = compute_expected_degrees(nxe.fit_hidden(degrees))
    assert actual == pytest.approx(degrees, rel=1e-9, abs=0)


def test_fit_hidden_handles_many_distinct_degrees_and_large_hubs():
    degrees = np.sort(rng.pareto(2.5, 50_000) + 2)
    degrees[-3:] = 5_000, 20_000, 40_000
    indices = [0, 1, 25_000, -4, -3, -2, -1]
    actual = compute_expected_degrees(nxe.fit_hidden(degrees), indices)
    assert actual == pytest.approx(degrees[indices], rel=1e-9)


@given(st.lists(st.floats(-7, 7), min_size=3, max_size=30))
def test_fit_hidden_fits_degrees_of_arbitrary_hidden_values(log_weights):
    x = np.exp(log_weights)
    degrees = compute_expected_degrees(x * x.sum())
    assert compute_expected_degrees(nxe.fit_hidden(degrees)) == pytest.approx(degrees, rel=1e-8)


@given(st.lists(st.integers(1, 10).map(lambda k: k / 2), min_size=3, max_size=6))
def test_fit_hidden_succeeds_only_in_polytope_interior(degrees):
    # The largest margin by which all the p can stay inside (0, 1).
    pairs = list(combinations(range(len(degrees)), 2))
    incidence = [[node in pair for pair in pairs] + [0] for node in range(len(degrees))]
    identity, ones = np.eye(len(pairs)), np.ones((len(pairs), 1))
    margin = -linprog(
        [0] * len(pairs) + [-1],
        np.block([[-identity, ones], [identity, ones]]),
        [0] * len(pairs) + [1] * len(pairs),
        incidence,
        degrees,
        bounds=(None, None),
    ).fun
    if margin > 1e-9:
        assert compute_expected_degrees(nxe.fit_hidden(degrees)) == pytest.approx(degrees, rel=1e-9)
    else:
        message = "is infeasible" if margin < -1e-9 else "always or never"
        with pytest.raises(nxe.UnfeasibleError, match=message):
            nxe.fit_hidden(degrees)


def test_fit_hidden_matches_graph_tool(gt):
    g = gt.collection.data["dolphins"]
    degrees = g.get_out_degrees(g.get_vertices())
    one_group = np.zeros(len(degrees), int)
    mrs, theta = gt.solve_sbm_fugacities(one_group, np.array([[degrees.sum()]]), degrees)
    h = nxe.fit_hidden(degrees)
    assert h / h.sum() ** 0.5 == pytest.approx(theta * mrs[0, 0] ** 0.5, rel=1e-4)


def test_fit_hidden_accepts_each_container():
    G = nx.Graph([(3, 1), (1, 0), (0, 2), (2, 3), (4, 0), (4, 5), (5, 0)])
    degrees = [G.degree[node] for node in range(6)]
    for container in G, G.degree, dict(G.degree), iter(degrees), pd.Series(degrees):
        assert nxe.fit_hidden(container).tolist() == nxe.fit_hidden(degrees).tolist()
    relabeled = nx.relabel_nodes(G, str)
    expected = nxe.fit_hidden([degree for _, degree in relabeled.degree])
    assert nxe.fit_hidden(relabeled.degree).tolist() == expected.tolist()


def test_fit_hidden_accepts_empty_and_zero_degrees():
    assert nxe.fit_hidden([]).shape == (0,)
    assert nxe.fit_hidden([0, 0]).tolist() == [0, 0]


@pytest.mark.parametrize("degrees", [[1], [1, 1], [0.5, 0.4], [2, 0, 0], [3, 1, 1, 1], [4] * 5])
def test_fit_hidden_rejects_infeasible_degrees(degrees):
    with pytest.raises(nxe.UnfeasibleError):
        nxe.fit_hidden(degrees)


@pytest.mark.parametrize(
    ("degrees", "message"),
    [([1, -1, 1], ">= 0"), ([1, np.inf], "finite"), (np.ones((3, 2)), "one scalar per node")],
)
def test_fit_hidden_rejects_invalid_degrees(degrees, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.fit_hidden(degrees)
