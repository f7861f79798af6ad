"""The probability of a degree sequence, conditioned on its degree sums.

Exponential tilting leaves that probability unchanged and makes the sums likely. The probability of
the sums is then one term of a convolution, computed by FFT, or by the normal approximation if the
transform would be too large.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.network import FloatArray, IntArray
from .tilting import tilt_rates

# In squared standard deviations. The normal density is evaluated at its mean.
_TILT_TOLERANCE = 1e-4
# The FFT computes a sum modulo its width, which is large enough for aliasing to be negligible.
_WIDTH_IN_DEVIATIONS, _MIN_WIDTH = 16, 64
# A transform of this many terms takes a few tenths of a second.
_MAX_FFT_SIZE = 2**21


class _PopulationPMF(NamedTuple):
    """The size of one population, and its tilted pmf, which is 0 on other populations' rows."""

    node_count: int
    p: FloatArray


def compute_sequence_log_prob(
    system: tuple[IntArray, IntArray, FloatArray],
    num_populations: int,
    counts: IntArray,
    divisible_terms: IntArray,
    edge_size: int,
) -> float:
    """Compute the conditional log probability of one degree sequence with histogram ``counts``.

    ``counts`` must satisfy ``system``, whose first ``num_populations`` equations count the nodes of
    each population. The sequence is also conditioned on ``divisible_terms @ counts`` being
    divisible by ``edge_size``.
    """
    terms, target, _ = system
    log_p, _, covariance = tilt_rates(*system, _TILT_TOLERANCE)
    populations = []
    memberships, node_counts = terms[:num_populations].astype(bool), target[:num_populations]
    for is_member, count in zip(memberships, node_counts.tolist(), strict=True):
        log_p = log_p - is_member * np.logaddexp.reduce(log_p[is_member])
        p = np.exp(log_p, where=is_member, out=np.zeros(len(log_p)))
        populations.append(_PopulationPMF(count, p))

    sum_terms, sum_targets = terms[num_populations:], target[num_populations:].tolist()
    widths = [_select_fft_width(populations, row) for row in sum_terms]
    if math.prod(widths) * edge_size ** len(divisible_terms) <= _MAX_FFT_SIZE:
        sum_terms = np.vstack([sum_terms, divisible_terms])
        sum_targets += [0] * len(divisible_terms)
        widths += [edge_size] * len(divisible_terms)
        sums_log_prob = _compute_sums_log_prob(populations, sum_terms, sum_targets, widths)
    else:
        # The covariance is that of Poisson counts, so divide out the density of the node counts.
        scaled_variances = (2 * math.pi * np.linalg.eigvalsh(covariance)).clip(1)
        node_count_correction = sum(
            math.log(2 * math.pi * population.node_count) for population in populations
        )
        sums_log_prob = (node_count_correction - np.log(scaled_variances).sum()) / 2
        sums_log_prob += sum(
            _compute_sums_log_prob(populations, row[None], [0], [edge_size])
            for row in divisible_terms
        )
    return float(counts[counts > 0] @ log_p[counts > 0] - sums_log_prob)


def _select_fft_width(populations: list[_PopulationPMF], sum_terms: IntArray) -> int:
    """Return the FFT width for one sum: its full range, or its effective support if smaller."""
    span = 1 + sum(count * int(np.ptp(sum_terms[p > 0])) for count, p in populations)
    variance = sum(count * (p @ (sum_terms - p @ sum_terms) ** 2) for count, p in populations)
    effective_width = _MIN_WIDTH + _WIDTH_IN_DEVIATIONS * math.sqrt(variance)
    return min(span, 2 ** math.ceil(math.log2(effective_width)))


def _compute_sums_log_prob(
    populations: list[_PopulationPMF],
    sum_terms: IntArray,
    sum_targets: list[int],
    widths: list[int],
) -> float:
    """Compute the log probability that every sum equals its target, modulo its width."""
    if not widths:
        return 0.0
    indices, axes = np.ravel_multi_index(tuple(sum_terms), widths, mode="wrap"), range(len(widths))
    transform = math.prod(
        np.fft.rfftn(np.bincount(indices, p, math.prod(widths)).reshape(widths)) ** count
        for count, p in populations
    )
    probability = np.fft.irfftn(transform, widths, axes)[tuple(np.mod(sum_targets, widths))]
    return math.log(max(probability, np.finfo(float).eps))
