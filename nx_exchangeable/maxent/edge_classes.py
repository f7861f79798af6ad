"""The maximum-entropy model on *edge classes*: sets of equiprobable possible edges.

Each possible edge is absent, with weight 1, or in one of several states. A state's log weight is an
offset plus a sum of parameters, such as one for the degree class of each endpoint.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.network import FloatArray, IntArray
from .newton import RIDGE, Solution, solve_newton

# The absolute tolerance, in edges, and the relative tolerance of each expected count.
_COUNT_ATOL, _COUNT_RTOL = 1e-6, 1e-9
# Prevents division by zero for a parameter whose edge classes are all forbidden.
_MIN_CURVATURE = 1e-11


class EdgeState(NamedTuple):
    #: For each edge class, the parameters that are added to its log weight. An index may repeat.
    parameter_indices: IntArray
    offsets: FloatArray


class EdgeClassMoments:
    """Moments computed in log space, because the number of possible simplices can overflow."""

    @np.errstate(over="ignore", invalid="ignore")
    def __init__(
        self, log_sizes: FloatArray, states: Sequence[EdgeState], values: FloatArray
    ) -> None:
        self._states, self._num_parameters = states, len(values)
        #: Shape (states, edge classes).
        self.log_weights = np.array(
            [offsets + values[indices].sum(axis=1) for indices, offsets in states]
        )
        log_normalizer = np.logaddexp(0, np.logaddexp.reduce(self.log_weights))
        log_probabilities = (
            np.vstack([self.log_weights, np.zeros_like(log_normalizer)]) - log_normalizer
        )
        #: The probability of each state in each edge class. The last row is that of no edge.
        self.probabilities: FloatArray = np.exp(log_probabilities)
        #: The expected number of edges in each state and edge class.
        self.expected_edge_counts: FloatArray = np.exp(log_sizes + log_probabilities[:-1])
        self.counts = np.zeros(len(values))
        for (indices, _), edge_counts in zip(states, self.expected_edge_counts, strict=True):
            weights = edge_counts.repeat(indices.shape[1])
            self.counts += np.bincount(indices.ravel(), weights, len(values))

    def compute_covariance(self) -> FloatArray:
        """Return the covariance matrix of the counts, which is the Hessian."""
        n = self._num_parameters
        matrix = np.zeros(n * n)
        for i, (rows, _) in enumerate(self._states):
            for j, (columns, _) in enumerate(self._states):
                covariances = -self.expected_edge_counts[i] * self.probabilities[j]
                if i == j:
                    complement = np.delete(self.probabilities, i, 0).sum(axis=0)
                    covariances = self.expected_edge_counts[i] * complement
                flat_indices = rows[:, :, None] * n + columns[:, None, :]
                weights = covariances.repeat(flat_indices[0].size)
                matrix += np.bincount(flat_indices.ravel(), weights, n**2)
        return matrix.reshape(n, n)

    def compute_newton_step(self, residual: FloatArray, damping: FloatArray) -> FloatArray:
        hessian = self.compute_covariance()
        np.fill_diagonal(hessian, hessian.diagonal() * (1 + RIDGE) + _MIN_CURVATURE + damping)
        return np.asarray(np.linalg.solve(hessian, residual), np.float64)

    def bound_log_odds_change(self, step: FloatArray) -> float:
        return max(float(np.abs(step[indices].sum(axis=1)).max()) for indices, _ in self._states)


def fit_edge_classes(
    log_sizes: FloatArray,
    states: Sequence[EdgeState],
    target_counts: FloatArray,
    initial_values: FloatArray,
    precisions: FloatArray | float = 0.0,
) -> Solution[EdgeClassMoments]:
    """Fit so that the edge classes with parameter i have ``target_counts[i]`` expected edges."""
    # A parameter with a zero target forbids its edge classes, unless a prior keeps it finite.
    is_allowed = target_counts + precisions > 0
    states = [
        EdgeState(indices, np.where(is_allowed[indices].all(axis=1), offsets, -np.inf))
        for indices, offsets in states
    ]
    tolerances = _COUNT_ATOL + _COUNT_RTOL * target_counts
    compute_moments = partial(EdgeClassMoments, log_sizes, states)
    return solve_newton(compute_moments, target_counts, tolerances, initial_values, precisions)
