import math

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe

DISTRIBUTION = nxe.exponential(3, 1, 10)
K = np.arange(1, 11)
P = np.exp(-K / 3) / np.exp(-K / 3).sum()


def compute_mild_correlation(k, q):
    return np.exp(-np.abs(k - q) / 3)


def compute_assortativity(edges):
    degrees = np.bincount(edges.ravel())
    return np.corrcoef(degrees[np.vstack([edges, edges[:, ::-1]])].T)[0, 1]


def compute_expected_assortativity(ensemble):
    weights = np.outer(P, P) * ensemble.link_probability(K[:, None], K, sparse=True)
    covariance = np.cov(np.repeat(K, 10), np.tile(K, 10), aweights=weights.ravel())
    return covariance[0, 1] / covariance[0, 0]


def test_link_probability_matches_independent_values():
    n = 10**6
    ensemble = nxe.GraphEnsemble(n, DISTRIBUTION, correlation=compute_mild_correlation)
    for k, gamma in {1: 0.574634, 5: 0.763055, 10: 0.429157}.items():
        expected = k * k / (gamma**2 * n * 3.157789)
        assert ensemble.link_probability(k, k, sparse=True) == pytest.approx(expected, rel=1e-5)
        assert ensemble.link_probability(k, k) == pytest.approx(expected, rel=1e-3)
    assert compute_expected_assortativity(ensemble) == pytest.approx(0.528943, abs=1e-6)


@pytest.mark.parametrize(
    "correlation",
    [
        compute_mild_correlation,
        lambda k, q: np.exp(-3 * np.abs(k - q)),
        lambda k, q: np.exp(2 * np.abs(k - q)),
        lambda k, q: 1 if k == q else 1e-2,
    ],
)
def test_sample_assortativity_matches_closed_form(correlation):
    ensemble = nxe.GraphEnsemble(
        10**5 if correlation is compute_mild_correlation else 30_000,
        DISTRIBUTION,
        correlation=correlation,
    )
    measured = compute_assortativity(ensemble.sample(1, np.ndarray))
    expected = compute_expected_assortativity(ensemble)
    assert measured == pytest.approx(expected, abs=0.01 if expected > 0 else 0.02)


def test_separable_correlation_has_no_effect():
    uncorrelated = nxe.GraphEnsemble(1000, DISTRIBUTION)
    product = nxe.GraphEnsemble(1000, DISTRIBUTION, correlation=lambda k, q: k * q)
    G = uncorrelated.sample(1)
    assert product.link_probability(2, 7) == pytest.approx(uncorrelated.link_probability(2, 7))
    assert product.hamiltonian(G) == pytest.approx(uncorrelated.hamiltonian(G))


@pytest.mark.parametrize(
    "correlation",
    [
        lambda k, q: math.exp(-abs(k - q) / 3),
        lambda k, q: np.exp((min(k, q) - max(k, q)) / 3),
        lambda k, q: np.exp(-np.ptp([k, q]) / 3),
        lambda k, q: np.exp(-K / 3)[abs(k - q) - 1] if k != q else 1,
    ],
)
def test_scalar_correlation_matches_vectorized_one(correlation):
    graphs = [
        nxe.exchangeable_graph(300, DISTRIBUTION, correlation=q, seed=1)
        for q in (correlation, compute_mild_correlation)
    ]
    assert nx.utils.edges_equal(*(G.edges for G in graphs))


def test_correlation_is_not_called_on_degree_zero():
    G = nxe.exchangeable_graph(300, {0: 1, 2: 1, 5: 1}, correlation=lambda k, q: 1 / (k * q))
    assert {k for _, k in G.degree} == {0, 2, 5}


@pytest.mark.parametrize(
    ("correlation", "message"),
    [
        (lambda k, q: k, "symmetric"),
        (lambda k, q: abs(k - q), "positive"),
        (lambda k, q: 1 / abs(k - q), "finite"),
        (lambda k, q: math.nan, "finite"),
    ],
)
@pytest.mark.parametrize("method", ["switching", "hamiltonian"])
def test_invalid_correlation_raises_parameter_error(correlation, message, method):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.exchangeable_graph(1000, DISTRIBUTION, correlation=correlation, method=method)
