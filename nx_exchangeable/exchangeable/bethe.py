"""Bethe approximation for graphs with given degrees, as a correction to the maximum-entropy model.

The maximum-entropy model constrains only the expected degrees. Here each node treats its edges as
independent and conditions on its exact degree, which multiplies the odds of each edge by a *cavity*
factor. The maximum-entropy model is refitted with those factors until they converge.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..core.network import FloatArray
from ..maxent.degree_classes import ClassPairModel

# The fit stops when an iteration changes the log count by less than the tolerance. That usually
# takes fewer than five iterations, and dozens if the edges of some nodes are almost forced.
_LOG_COUNT_ATOL, _MAX_ITERATIONS = 1e-3, 200
# Fraction of a cavity factor's update that is applied per iteration. Undamped updates oscillate.
_DAMPING_FACTOR = 0.7
# Newton steps that move a node's expected degree toward its actual degree, where the Fourier
# inversion is accurate.
_CENTERING_STEPS = 4
# The characteristic function is negligible beyond _INTEGRATION_LIMIT / (standard deviation).
# The midpoint rule with _QUADRATURE_POINTS integrates it up to there, with error _EPSILON.
_INTEGRATION_LIMIT, _QUADRATURE_POINTS, _EPSILON = 8.0, 16, 1e-14


class BetheApproximation(NamedTuple):
    #: Log odds of an edge, for each pair of degree classes.
    log_odds: FloatArray
    log_count: float


def fit_bethe(pair_model: ClassPairModel, log_q: FloatArray) -> BetheApproximation | None:
    """Return the approximation, or None if no maximum-entropy model has the degrees."""
    source_cavities, target_cavities = np.zeros_like(log_q), np.zeros_like(log_q)
    fit, log_count = None, math.inf
    for _ in range(_MAX_ITERATIONS):
        offsets = log_q + source_cavities + target_cavities
        if not (fit := pair_model.fit_fugacities(offsets, fit)).has_converged:
            return None
        log_odds = fit.log_x[:, None] + fit.log_y + offsets
        p = expit(log_odds)
        # The entropy of an edge is counted at both endpoints, so it is subtracted once.
        edge_terms = pair_model.possible_edge_counts * (
            p * (log_q + log_odds) - np.logaddexp(0, log_odds)
        )
        pair_counts = pair_model.ordered_pair_counts
        endpoints = [(pair_model.sources, pair_counts, log_odds - source_cavities, p)]
        if pair_model.has_two_stub_classes:
            endpoints.append(
                (pair_model.targets, pair_counts.T, (log_odds - target_cavities).T, p.T)
            )
        previous_log_count, log_count, cavities = log_count, float(edge_terms.sum()), []
        for (degrees, sizes), counts, cavity_log_odds, marginals in endpoints:
            entropies, endpoint_cavities = _condition_on_degrees(
                degrees, counts / sizes[:, None], cavity_log_odds, marginals
            )
            log_count += float(sizes @ entropies)
            cavities.append(endpoint_cavities)
        if abs(log_count - previous_log_count) < _LOG_COUNT_ATOL:
            break
        source_cavities += _DAMPING_FACTOR * (cavities[0] - source_cavities)
        target_cavities += _DAMPING_FACTOR * (cavities[-1].T - target_cavities)
    return BetheApproximation(log_odds, log_count)


def _condition_on_degrees(
    degrees: FloatArray, candidate_counts: FloatArray, log_odds: FloatArray, marginals: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the entropy of a node's edges given its degree, and their log cavity factors.

    Row i describes a node of class i, which has ``candidate_counts[i, j]`` possible neighbors in
    class j. Each of those edges has ``log_odds[i, j]`` before conditioning, and the marginal
    probability ``marginals[i, j]``. The degree is a sum of binomial variables, whose pmf is
    computed by Fourier inversion.
    """
    for _ in range(_CENTERING_STEPS):
        p = expit(log_odds)
        variances = (candidate_counts * p * (1 - p)).sum(axis=1) + _EPSILON
        shifts = (degrees - (candidate_counts * p).sum(axis=1)) / variances
        log_odds = log_odds + shifts.clip(-1, 1)[:, None]
    p = expit(log_odds)
    scales = np.maximum(np.sqrt(variances), _INTEGRATION_LIMIT / math.pi)
    steps = _INTEGRATION_LIMIT / scales / _QUADRATURE_POINTS
    # Proportional to the probability of the degree, and to that given one edge absent or present.
    p_degree, p_if_absent, p_if_present = np.zeros(len(degrees)), np.zeros_like(p), np.zeros_like(p)
    for point in range(_QUADRATURE_POINTS):
        angles = steps[:, None] * (point + 0.5)
        edge_transform = 1 + p * np.expm1(1j * angles)
        # numpy's complex logarithm takes several times as long as these two real functions.
        log_parts = (
            np.log(edge_transform.real**2 + edge_transform.imag**2) / 2,
            np.angle(edge_transform),
        )
        log_modulus, phase = (
            (candidate_counts * part).sum(axis=1, keepdims=True) for part in log_parts
        )
        degree_transform = np.exp(log_modulus + 1j * (phase - angles * degrees[:, None]))
        cavity_transform = degree_transform / edge_transform
        p_degree += degree_transform.real[:, 0]
        p_if_absent += cavity_transform.real
        p_if_present += (cavity_transform * np.exp(1j * angles)).real
    cross_entropies = candidate_counts * (np.logaddexp(0, log_odds) - marginals * log_odds)
    entropies = cross_entropies.sum(axis=1) + np.log(p_degree * steps / math.pi)
    cavities = np.log(p_if_present.clip(_EPSILON) / p_if_absent.clip(_EPSILON))
    # With fewer than one possible neighbor in a class, there is no edge to remove.
    return entropies, np.where(candidate_counts >= 1, cavities, 0)
