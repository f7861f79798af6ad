"""R = variance / mean², with a confidence interval, from weighted and possibly nested samples.

The mean and the variance are both ratios of weighted sums over independent rows. The delta method
gives each row's *influence*, its contribution to the error of R, and the variance of the influences
gives the interval. That variance does not account for values larger than any observed. Importance
sampling covers those; without it, the upper bound is infinite if a few rows dominate the variance.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..core.network import FloatArray

# The upper quantile of a two-sided 95% interval.
_QUANTILE = 0.975
# The exponential of anything much larger overflows.
_MAX_LOG_FACTOR = 700
# A few rows dominate the variance if their effective number is below both this count and this
# fraction of the rows. It is 1/3 of the rows for normal counts and 1/9 for exponential ones.
_MIN_EFFECTIVE_ROWS, _MIN_EFFECTIVE_FRACTION = 25, 0.1
# A heavy tail is detected earlier from one row that has more than _OUTLIER_FRACTION of the variance
# and _OUTLIER_FACTOR times that of the row of rank √num_rows / 3. With few rows, that also happens
# without a heavy tail.
_OUTLIER_FRACTION, _OUTLIER_FACTOR, _MIN_ROWS_FOR_OUTLIER_TEST = 0.02, 6, 100


class VarianceRatioEstimate(NamedTuple):
    """The mean count, R, and the confidence bounds of R."""

    mean: float
    ratio: float
    low: float
    high: float


def estimate_variance_ratio(
    counts: FloatArray, outer_weights: FloatArray, inner_weights: FloatArray
) -> VarianceRatioEstimate:
    """Estimate R of the row means of ``counts``, net of the sampling variance within a row.

    Rows are independent and have the importance weights ``outer_weights``. The entries of a row are
    also independent and have ``inner_weights``. With one column, this is R of the entries.
    """
    num_rows, num_columns = counts.shape
    weights = outer_weights[:, None] * inner_weights
    total_weight = weights.sum(axis=1).sum()
    # Centered on one count first, so that equal counts give a variance of exactly 0.
    mean = counts[0, 0] + (weights / total_weight * (counts - counts[0, 0])).sum()
    if not counts.any() or mean <= 0:
        return VarianceRatioEstimate(0.0, np.nan, np.nan, np.nan)
    deviations = inner_weights * (counts / mean - 1)
    row_deviations = deviations.sum(axis=1)

    # Two different entries of a row share only what the row holds fixed, so their product has the
    # variance of the row means as its mean. An entry times itself adds the inner variance, and is
    # excluded unless it is the only one.
    is_nested = num_columns > 1
    # For each row: the weighted sum of the excluded products, that of the others, and their weight.
    self_products = outer_weights * (deviations**2).sum(axis=1) * is_nested
    pair_products = outer_weights * row_deviations**2 - self_products
    pair_weights = outer_weights * (
        inner_weights.sum(axis=1) ** 2 - (inner_weights**2).sum(axis=1) * is_nested
    )
    total_pair_weight = pair_weights.sum()

    # Deviations from the sample mean are too small, by the variance of that mean.
    influence_on_mean = outer_weights * row_deviations / total_weight
    variance_of_mean = (influence_on_mean**2).sum() * num_rows / (num_rows - 1)
    ratio = pair_products.sum() / total_pair_weight + variance_of_mean

    influence_on_variance = (pair_products - ratio * pair_weights) / total_pair_weight
    influence = influence_on_variance - 2 * ratio * influence_on_mean
    ratio = max(float(ratio), 0.0)  # the subtraction of the inner variance may overshoot
    # R may be far below the inner variance, which then determines the error. The interval is
    # therefore computed for their sum, which is the variance of the row means.
    inner_variance = (
        float(self_products.sum() / total_pair_weight) * (num_columns - 1) / num_columns
    )
    low, high = _compute_confidence_interval(ratio + inner_variance, influence - influence.mean())
    if (weights == 1).all() and _is_dominated_by_few_terms(row_deviations**2):
        high = math.inf
    return VarianceRatioEstimate(
        float(mean), ratio, max(low - inner_variance, 0.0), high - inner_variance
    )


def _is_dominated_by_few_terms(squares: FloatArray) -> bool:
    """Return whether a few of ``squares`` dominate their sum, or the largest is an outlier."""
    if not squares.any():
        return False
    fractions = np.sort(squares)[::-1] / squares.sum()
    effective_sample_size = 1 / (fractions**2).sum()  # Kish's formula
    if effective_sample_size < min(_MIN_EFFECTIVE_ROWS, _MIN_EFFECTIVE_FRACTION * len(fractions)):
        return True
    if len(fractions) < _MIN_ROWS_FOR_OUTLIER_TEST:
        return False
    reference_fraction = fractions[math.ceil(math.sqrt(len(fractions)) / 3)]
    return bool(fractions[0] > max(_OUTLIER_FRACTION, _OUTLIER_FACTOR * reference_fraction))


def _compute_confidence_interval(variance: float, influence: FloatArray) -> tuple[float, float]:
    """Return a 95% interval that is symmetric on the log scale, for a right-skewed estimate.

    If a few rows dominate the standard error, it is itself uncertain. Student's t distribution with
    Satterthwaite's degrees of freedom accounts for that.
    """
    squares = influence**2
    if variance <= 0 or not squares.any():
        return variance, variance
    num_rows = len(influence)
    dispersion = (squares / squares.sum()).var() * num_rows
    is_light_tailed = dispersion * (num_rows - 1) <= 2  # at most as dispersed as normal errors
    degrees_of_freedom = num_rows - 1 if is_light_tailed else 2 / dispersion
    standard_error = np.sqrt(squares.sum() * num_rows / (num_rows - 1))
    factor = np.exp(
        min(stdtrit(degrees_of_freedom, _QUANTILE) * standard_error / variance, _MAX_LOG_FACTOR)
    )
    return variance / factor, variance * factor
