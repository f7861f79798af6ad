"""Complexes with simplices of several dimensions."""

import math
from collections import Counter

import numpy as np
import pytest

import nx_exchangeable as nxe
from tests import enumeration
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

EDGES, TRIANGLES = {0: 0.3, 1: 0.5, 2: 0.2}, {1: 0.6, 2: 0.4}


def count_degrees_by_size(K):
    return Counter((node, len(simplex)) for simplex in nxe.simplices(K) for node in simplex)


def enumerate_part_distribution(p, size, method):
    candidates = enumeration.enumerate_structures(enumeration.list_undirected_edges(4, size), 2)
    distribution = enumeration.compute_exact_distribution(
        candidates, 4, lambda node, degrees: p.get(degrees[0], 0), method
    )
    return {
        enumeration.to_edge_set(edges): weight / sum(distribution.values())
        for edges, weight in distribution.items()
    }


@pytest.mark.parametrize("method", ["switching", "hamiltonian"])
@pytest.mark.filterwarnings("ignore:.*Hamiltonian")
def test_dimensions_follow_independent_enumerated_distributions(method):
    ensemble = nxe.SimplicialEnsemble(
        4, [TRIANGLES, EDGES], [2, 1], num_simplices=[2, 2], method=method
    )
    distribution = {
        edges | triangles: first * second
        for edges, first in enumerate_part_distribution(EDGES, 2, method).items()
        for triangles, second in enumerate_part_distribution(TRIANGLES, 3, method).items()
    }
    samples = [
        frozenset(tuple(sorted(node for node in row if node >= 0)) for row in rows.tolist())
        for rows in ensemble.samples(2000, 1, np.ndarray)
    ]
    assert compute_chi_square_pvalue(samples, distribution) > SIGNIFICANCE_LEVEL
    if method == "switching":
        K = nxe.from_simplices(samples[0], nodes=range(4))
        assert ensemble.log_probability(K) == pytest.approx(
            math.log(distribution[samples[0]]), abs=0.03
        )


def test_observed_complex_provides_degrees_per_dimension():
    K = nxe.exchangeable_simplicial_complex(60, [EDGES, TRIANGLES, {1: 1}], [1, 2, 4], seed=1)
    resampled = nxe.exchangeable_simplicial_complex(60, nxe.fixed_degrees(K), [1, 2, 4], seed=2)
    assert count_degrees_by_size(resampled) == count_degrees_by_size(K)
    larger = nxe.exchangeable_simplicial_complex(600, nxe.empirical(K), [1, 2, 4], seed=2)
    sizes = [Counter(map(len, nxe.simplices(complex_))) for complex_ in (K, larger)]
    assert sizes[1] == {size: 10 * count for size, count in sizes[0].items()}
    with pytest.raises(nxe.ParameterError, match=r"dimension \[1, 2, 4\]; got 2"):
        nxe.SimplicialEnsemble(60, nxe.empirical(K))


def test_log_probability_accepts_sample_without_largest_dimension():
    ensemble = nxe.SimplicialEnsemble(6, [{1: 1}, {0: 1}], [1, 2])
    assert ensemble.log_probability(ensemble.sample(1)) == pytest.approx(-math.log(15))


def test_correlation_and_closed_forms_apply_per_dimension():
    def compute_assortative_q(k, q):
        return 50.0 if k == q else 1.0

    distribution = {1: 1, 3: 1}
    both = nxe.SimplicialEnsemble(
        300, distribution, [1, 2], correlation=[compute_assortative_q, None]
    )
    edges = nxe.GraphEnsemble(300, distribution, correlation=compute_assortative_q)
    triangles = nxe.SimplicialEnsemble(300, distribution)
    assert both.link_probability(3, 3) == edges.link_probability(3, 3)
    assert both.link_probability(3, 3, 1) == triangles.link_probability(3, 3, 1)
    assert both.structural_cutoff.keys() == {1, 2}
    with pytest.raises(TypeError, match="each node of a simplex"):
        both.link_probability()


@pytest.mark.parametrize(
    ("distribution", "dimension", "options", "message"),
    [
        ([EDGES, TRIANGLES], 2, {}, "dimension must be a list of the same length"),
        ([EDGES], [1, 2], {}, "dimension must be a list of the same length"),
        (EDGES, [2, 2], {}, "distinct"),
        (EDGES, [], {}, "one or more"),
        (EDGES, [0, 1], {}, "dimension"),
        (EDGES, [1, 2], {"num_simplices": 5}, "a count for each"),
        ([1, 2, 3], 2, {}, "ambiguous"),
    ],
)
def test_simplicial_ensemble_rejects_mismatched_lists(distribution, dimension, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.SimplicialEnsemble(30, distribution, dimension, **options)
