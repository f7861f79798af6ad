"""Joint distributions of many multilink types, with free edge counts and even degree sums."""

import math
from contextlib import suppress
from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.degrees.parity_poisson import ParityPoissonSampler
from nx_exchangeable.degrees.type_conflicts import has_type_conflict
from nx_exchangeable.ensemble import get_model
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue
from tests.degrees.test_conditional_poisson import enumerate_histograms

ROWS = np.array([[1, 0, 0], [3, 0, 2], [0, 1, 1], [1, 1, 0], [2, 2, 0], [0, 0, 1], [1, 1, 1]])
P = np.array([0.25, 0.1, 0.2, 0.15, 0.05, 0.15, 0.1])


def build_random_multiplex(num_layers, seed=0):
    return nxe.from_layers([nx.gnp_random_graph(60, 0.1, seed=seed + i) for i in range(num_layers)])


def count_layer_edges(M):
    return np.bincount([layer for _, _, layer in M.edges(data="layer")]).tolist()


@pytest.mark.parametrize(("n", "first_sum"), [(3, None), (7, None), (7, 10)])
def test_sample_counts_matches_multinomial_given_even_sums(n, first_sum):
    terms, target = np.ones((1, len(P)), np.int64), [n]
    if first_sum:
        terms, target = np.vstack([terms, ROWS[:, 0]]), [n, first_sum]
    expected = {
        tuple(counts): stats.multinomial.pmf(counts, n, P)
        for counts in enumerate_histograms(n, len(P))
        if not (counts @ ROWS % 2).any() and (terms @ counts == target).all()
    }
    sampler = ParityPoissonSampler(ROWS, terms, np.array(target), np.log(P) + math.log(n))
    rng = np.random.default_rng(1)
    samples = [tuple(sampler.sample_counts(rng).tolist()) for _ in range(12_000)]
    assert compute_chi_square_pvalue(samples, expected) > SIGNIFICANCE_LEVEL
    perturbed = {counts: p * 1.1 ** counts[0] for counts, p in expected.items()}
    assert compute_chi_square_pvalue(samples, perturbed) < SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("n", [60, 51, 1001])
def test_overconstrained_default_edge_counts_become_free(n):
    distribution = nxe.empirical(build_random_multiplex(5, seed=20))
    default, free = (
        nxe.MultiplexEnsemble(n, distribution, num_edges=spec) for spec in (None, "free")
    )
    edge_counts = [count_layer_edges(default.sample(seed)) for seed in range(20)]
    assert edge_counts[:3] == [count_layer_edges(free.sample(seed)) for seed in range(3)]
    assert np.std(edge_counts, axis=0).all()
    observed = count_layer_edges(build_random_multiplex(5, seed=20))
    assert np.mean(edge_counts, axis=0) == pytest.approx(np.multiply(observed, n / 60), rel=0.1)


def test_requested_edge_count_stays_fixed_when_others_are_free():
    distribution = nxe.empirical(build_random_multiplex(5))
    ensemble = nxe.MultiplexEnsemble(60, distribution, num_edges={(1, 0, 0, 0, 0): 120})
    for M in ensemble.samples(3, seed=1):
        assert sum(list(M[u][v]) == [0] for u, v in nx.Graph(M).edges) == 120


@pytest.mark.parametrize(("num_layers", "varies"), [(2, False), (5, True)])
def test_significance_reports_varying_edge_counts(num_layers, varies):
    M = build_random_multiplex(num_layers)
    null = nxe.null_model(M, "degree_distribution")
    observed = count_layer_edges(M)
    assert any(count_layer_edges(H) != observed for H in null.samples(5, seed=1)) == varies
    for null_argument in null, "degree_distribution":
        result = nxe.significance(M, nx.number_of_edges, null=null_argument, samples=5, seed=1)
        assert ("varies between samples" in str(result)) == varies


def test_multiplex_ensemble_rejects_sums_that_cannot_be_even():
    types = list(product([0, 1], repeat=3))[1:5]
    with pytest.raises(nxe.UnfeasibleError, match="cannot all be even"):
        nxe.MultiplexEnsemble(21, {(1, 2, 1, 0): 1, (3, 1, 0, 1): 1}, multilinks=types)


def test_too_many_types_error_suggests_working_alternative():
    M = build_random_multiplex(12)
    with pytest.raises((nxe.ParameterError, nxe.UnfeasibleError), match="fixed_degrees"):
        nxe.exchangeable_multiplex(60, nxe.empirical(M), num_edges="free", seed=1)
    sample = nxe.exchangeable_multiplex(60, nxe.fixed_degrees(M))
    assert count_layer_edges(sample) == count_layer_edges(M)


def test_significance_reports_degrees_determined_by_edge_counts():
    # There are more types than nodes, so only the observed degrees satisfy all the edge counts.
    result = nxe.significance(
        build_random_multiplex(12),
        lambda M: max(dict(M.degree).values()),
        null="degree_distribution",
        samples=3,
    )
    assert result.table["std"].item() == 0
    assert "determine the degrees" in str(result)


def test_has_type_conflict_detects_types_that_need_same_pair():
    assert has_type_conflict(np.array([[1, 1, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1]]))
    assert not has_type_conflict(np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 1, 1]]))


def test_exchangeable_multiplex_rejects_too_few_nodes():
    with pytest.raises((nxe.ParameterError, nxe.UnfeasibleError), match="fixed_degrees"):
        nxe.exchangeable_multiplex(20, nxe.empirical(build_random_multiplex(5, seed=20)), seed=1)


def test_infeasible_default_edge_counts_become_free():
    # With 12 degree vectors, the nearest edge counts may lie on their lattice yet be infeasible.
    rng, num_relaxed = np.random.default_rng(1), 0
    for seed in range(12):
        M = nxe.from_layers([nx.barabasi_albert_graph(12, 2, seed=rng) for _ in range(3)])
        with suppress(nxe.UnfeasibleError):  # some distributions require an even number of nodes
            ensemble = nxe.MultiplexEnsemble(25, nxe.empirical(M))
            sampler = get_model(ensemble).parts[0].degree_sampler
            assert not (sampler.sample_degrees(np.random.default_rng(seed)).sum(axis=1) % 2).any()
            num_relaxed += sampler.has_relaxed_edge_counts
    assert num_relaxed
