"""The columns of the result table, computed from sums that are additive over batches."""

from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from .._kernels.sample_sums import add_samples
from ..core.network import FloatArray

#: A hypothesis is significant if q is below this level. Plots and the default sample count use it.
SIGNIFICANCE_LEVEL = 0.05

# A value that cancels to nearly zero keeps the rounding error of its terms. Its absolute tolerance
# is this factor times the median magnitude of the samples.
_CANCELLATION_RTOL = 1e-14
# The pilot has _MAX_PILOT_SIZE samples, or fewer if it would exceed _MAX_PILOT_VALUES values.
_MAX_PILOT_SIZE, _MIN_PILOT_SIZE, _MAX_PILOT_VALUES = 101, 3, 5 * 10**6
_NUM_SUMS = 5
# Lower bound on the binary exponent, so that its reciprocal power of two is finite.
_MIN_EXPONENT = -1021


def compute_pilot_size(hypothesis_count: int) -> int:
    """Return the number of initial samples from which to build a ``MomentAccumulator``."""
    return min(max(_MAX_PILOT_VALUES // max(hypothesis_count, 1), _MIN_PILOT_SIZE), _MAX_PILOT_SIZE)


class MomentAccumulator:
    """Running sums for each hypothesis, centered and scaled from a ``pilot`` of samples.

    The five sums are the sample count, the deviations from the center, the squared deviations, and
    the counts of samples that are >= and <= the observed value.
    """

    def __init__(self, observed: FloatArray, pilot: FloatArray) -> None:
        finite = np.where(np.isfinite(pilot), pilot, np.nan)
        fallback = np.nan_to_num(observed, posinf=0, neginf=0)
        # Centering on a sample value avoids catastrophic cancellation in a small variance.
        center = _compute_nan_median(finite, fallback)
        # Scaling by a power of two is exact, and keeps the squares within floating-point range.
        max_magnitude = np.fmax(np.fmax.reduce(np.abs(finite)), np.abs(center))
        exponent = np.frexp(np.where(max_magnitude > 0, max_magnitude, fallback))[1]
        scale = np.ldexp(1.0, -np.maximum(exponent, _MIN_EXPONENT))
        atol = _CANCELLATION_RTOL * _compute_nan_median(np.abs(finite), np.zeros(len(observed)))
        self._references = np.column_stack([observed, center, scale, atol])

    def allocate_sums(self) -> FloatArray:
        return np.zeros((len(self._references), _NUM_SUMS))

    def accumulate_samples(self, samples: FloatArray, sums: FloatArray) -> FloatArray:
        add_samples(samples, self._references, sums)
        return sums

    @np.errstate(all="ignore")
    def compute_columns(self, sums: FloatArray) -> dict[str, Any]:
        observed, center, scale, _ = self._references.T
        count, deviation_sum, square_sum, num_greater, num_less = sums.T
        is_defined = (count > 0) & ~np.isnan(observed)
        is_constant = is_defined & (num_greater == count) & (num_less == count)

        mean = np.where(is_constant, observed, center + deviation_sum / count / scale)
        centered_square_sum = np.where(
            is_constant, 0, np.maximum(square_sum - deviation_sum**2 / count, 0)
        )
        std = np.where(count > 1, np.sqrt(centered_square_sum / (count - 1)) / scale, np.nan)
        extreme_counts = np.array([num_greater, num_less])
        p_greater, p_less = np.where(is_defined, (1 + extreme_counts) / (1 + count), np.nan)
        q = np.minimum(2 * np.minimum(p_greater, p_less), 1)
        is_tested = is_defined & ~is_constant
        q[is_tested] = false_discovery_control(q[is_tested])
        return {
            "mean": mean,
            "std": std,
            "z": (observed - mean) / std,
            "p_greater": p_greater,
            "p_less": p_less,
            "q": q,
            "samples": count.astype(np.int64),
        }


def is_nonconstant(table: Any) -> Any:
    """Return, for each row of ``table`` (or dict of columns), whether a sample differs from G."""
    return (table["p_greater"] < 1) | (table["p_less"] < 1)


def _compute_nan_median(values: FloatArray, fallback: FloatArray) -> FloatArray:
    """Return each column's upper median, ignoring NaN. ``np.nanmedian`` is slow on many columns."""
    median_indices = np.count_nonzero(~np.isnan(values), axis=0) // 2
    medians = np.take_along_axis(np.sort(values, axis=0), median_indices[None], axis=0)[0]
    return np.where(np.isnan(medians), fallback, medians)
