"""The chi-square helper, on which the distribution tests rely, must be able to fail."""

import numpy as np
import pytest
from scipy import stats

from tests.assertions import MIN_EXPECTED_COUNT, SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

FAIR_COIN = {0: 1, 1: 1}


@pytest.mark.parametrize(
    ("outcomes", "distribution"),
    [
        pytest.param([], FAIR_COIN, id="no samples"),
        pytest.param([], {0: 1}, id="no samples of one outcome"),
        pytest.param([0] * 5, FAIR_COIN, id="no full cell"),
        pytest.param([0] * (2 * MIN_EXPECTED_COUNT - 1), FAIR_COIN, id="one sample too few"),
        pytest.param([1] * 1000, {0: 999, 1: 1}, id="rare outcome pooled with the common one"),
    ],
)
def test_chi_square_pvalue_raises_when_undersampled(outcomes, distribution):
    with pytest.raises(ValueError, match=f"at least 2 cells .* got {len(outcomes)} samples"):
        compute_chi_square_pvalue(outcomes, distribution)


@pytest.mark.parametrize("distribution", [{0: 0.3}, {0: 0.3, 1: 0}])
def test_chi_square_pvalue_is_one_for_single_outcome(distribution):
    assert compute_chi_square_pvalue([0] * 3, distribution) == 1


@pytest.mark.parametrize("distribution", [{0: 1}, {0: 1, 1: 1}, {0: 1, 2: 0}, {0: 1, 1: 1, 2: 0}])
def test_chi_square_pvalue_rejects_outcome_outside_support(distribution):
    with pytest.raises(AssertionError, match="distribution excludes"):
        compute_chi_square_pvalue([0] * 100 + [2], distribution)


def test_chi_square_pvalue_rejects_constant_sample_of_minimum_size():
    outcomes = [0] * (2 * MIN_EXPECTED_COUNT)
    assert compute_chi_square_pvalue(outcomes, FAIR_COIN) < SIGNIFICANCE_LEVEL


def test_chi_square_pvalue_rejects_biased_sample_and_accepts_unbiased_sample():
    rng, distribution = np.random.default_rng(1), {0: 5, 1: 3, 2: 2}
    unbiased = rng.choice(3, 5000, p=[0.5, 0.3, 0.2]).tolist()
    biased = rng.choice(3, 5000, p=[0.45, 0.35, 0.2]).tolist()
    assert compute_chi_square_pvalue(unbiased, distribution) > SIGNIFICANCE_LEVEL
    assert compute_chi_square_pvalue(biased, distribution) < SIGNIFICANCE_LEVEL


def test_chi_square_pvalue_pools_rare_outcomes():
    outcomes = [0] * 70 + [1] * 12 + [2] * 9 + [3] * 6 + [4] * 3
    actual = compute_chi_square_pvalue(outcomes, {0: 60, 1: 24, 2: 8, 3: 6, 4: 2})
    assert actual == pytest.approx(stats.chisquare([70, 12, 18], [60, 24, 16]).pvalue)
