import pickle

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from tests.sampler.test_correlation import compute_assortativity


def compute_mean_assortativity(edges, correlation, count=10):
    distribution = nxe.fixed_degrees(edges, directed=False)
    ensemble = nxe.GraphEnsemble(edges.max() + 1, distribution, correlation=correlation)
    return np.mean([compute_assortativity(rows) for rows in ensemble.samples(count, 1, np.ndarray)])


def test_fit_correlation_recovers_true_correlation():
    def compute_true_q(k, q):
        return np.where(k == q, 3.0, np.where(k + q == 10, 0.5, 1.0))

    distribution = {1: 0.5, 3: 0.3, 9: 0.2}
    edges = nxe.exchangeable_graph(
        50_000, distribution, correlation=compute_true_q, seed=1, create_using=np.ndarray
    )
    fitted, degrees = nxe.fit_correlation(edges), np.array([*distribution])

    def compute_odds_ratios(q):
        """Return Q with the factors that depend on a single degree divided out."""
        table = q(degrees[:, None], degrees)
        return table / np.sqrt(np.outer(table.diagonal(), table.diagonal()))

    assert compute_odds_ratios(fitted) == pytest.approx(
        compute_odds_ratios(compute_true_q), rel=0.08
    )


@pytest.mark.parametrize("power", [-1.5, 0, 1.5])
def test_fit_correlation_reproduces_assortativity_with_hubs(power):
    def compute_true_q(k, q):
        return np.exp(power * np.abs(np.log(k / q)))

    distribution = nxe.power_law(2.2, 2, 400)
    edges = nxe.exchangeable_graph(
        3000, distribution, correlation=compute_true_q, seed=1, create_using=np.ndarray
    )
    fitted = compute_mean_assortativity(edges, nxe.fit_correlation(edges))
    assert fitted == pytest.approx(compute_assortativity(edges), abs=0.02)
    assert (abs(fitted - compute_mean_assortativity(edges, None)) < 0.01) == (power == 0)


@pytest.mark.parametrize("G", [nx.karate_club_graph(), nx.star_graph(9), nx.complete_graph(5)])
def test_fitted_correlation_accepts_any_degree_after_pickling(G):
    q = pickle.loads(pickle.dumps(nxe.fit_correlation(G)))
    table = q(np.arange(200)[:, None], np.arange(200))
    assert np.array_equal(table, table.T)
    assert np.isfinite(np.log(table)).all()
    assert q(10**9, 2) == table[-1, 2]
    assert len(nxe.exchangeable_graph(10 * len(G), nxe.empirical(G), correlation=q, seed=1))


def test_fit_correlation_is_independent_of_input_format():
    G = nx.karate_club_graph()
    multidigraph = nx.MultiDiGraph([*G.edges, (0, 1), (1, 0), (5, 5)])
    values = [
        nxe.fit_correlation(x, directed=False)(17, 2)
        for x in (G, multidigraph, nx.to_numpy_array(G))
    ]
    assert values == pytest.approx(values[:1] * 3)


@pytest.mark.parametrize(
    ("G", "message"),
    [
        (nx.path_graph(3, nx.DiGraph), "directed=False"),
        (nx.empty_graph(3), "no edges"),
        (nxe.from_simplices([(0, 1, 2)]), "complex"),
    ],
)
def test_fit_correlation_rejects_unsupported_networks(G, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.fit_correlation(G)
