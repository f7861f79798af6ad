"""Compare the conditional histogram with its closed form, on enough samples to detect a 1% bias."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.degrees.conditional_poisson import ConditionalPoissonSampler
from nx_exchangeable.degrees.feasible_sums import mask_feasible_sums
from nx_exchangeable.degrees.pmf import tabulate_pmf
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue


def enumerate_histograms(n, size):
    for bars in itertools.combinations(range(n + size - 1), size - 1):
        yield np.diff([-1, *bars, n + size - 1]) - 1


@pytest.mark.parametrize(
    ("n", "rows", "p", "sums"),
    [
        (5, [[1], [2], [3]], [0.5, 0.3, 0.2], [8]),
        (9, [[0], [3], [4], [10]], [0.5, 0.3, 0.1, 0.1], [34]),
        (8, [[0], [1], [2], [100_000]], [0.4, 0.3, 0.2, 0.1], [100_006]),
        (120, [[1], [2], [5]], [0.4, 0.35, 0.25], [280]),
        (8, [[0, 0], [1, 0], [0, 2], [1, 1], [3, 1]], [0.3, 0.1, 0.2, 0.25, 0.15], [8, 8]),
        (
            9,
            [[1, 1], [0, 1], [1, 2], [4, 1], [1, 0], [2, 3]],
            [0.3, 0.2, 0.2, 0.1, 0.1, 0.1],
            [11, 12],
        ),
        (7, [[1, 1], [2, 2], [3, 3], [5, 5]], [0.4, 0.3, 0.2, 0.1], [17, 17]),
    ],
)
def test_sample_counts_matches_conditional_multinomial(n, rows, p, sums):
    expected = {
        tuple(counts): stats.multinomial.pmf(counts, n, p)
        for counts in enumerate_histograms(n, len(p))
        if (counts @ rows == sums).all()
    }
    terms = np.vstack([np.ones(len(p), np.int64), np.transpose(rows)])
    sampler = ConditionalPoissonSampler(terms, np.array([n, *sums]), np.log(p) + math.log(n))
    rng = np.random.default_rng(1)
    samples = [tuple(sampler.sample_counts(rng).tolist()) for _ in range(80_000)]
    assert compute_chi_square_pvalue(samples, expected) > SIGNIFICANCE_LEVEL
    mode = max(expected, key=expected.get)
    perturbed = {**expected, mode: expected[mode] * 1.1}
    assert compute_chi_square_pvalue(samples, perturbed) < SIGNIFICANCE_LEVEL


@given(st.sets(st.integers(0, 40), min_size=1, max_size=4), st.integers(1, 7))
def test_mask_feasible_sums_matches_enumeration(support, n):
    pmf = tabulate_pmf(nxe.weights(dict.fromkeys(support, 1)), n, 40)
    sums = np.arange(41 * n)
    expected = set(map(sum, itertools.combinations_with_replacement(support, n)))
    assert set(sums[mask_feasible_sums(pmf, n, sums[:, None])]) == expected


def test_mask_feasible_sums_rejects_vectors_off_lattice():
    """Any 101 of these rows have odd sums that differ by a multiple of 4."""
    distribution = {(1, 1): 1, (3, 3): 1, (1, 5): 1, (5, 1): 1}
    pmf = tabulate_pmf(nxe.weights(distribution), 101, 100)
    sums = np.array([[251, 251], [251, 255], [251, 253], [252, 252]])
    assert mask_feasible_sums(pmf, 101, sums).tolist() == [True, True, False, False]
    assert nxe.exchangeable_graph(101, distribution, directed=True, seed=1).number_of_edges() == 253
