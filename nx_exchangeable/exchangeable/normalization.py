"""The normalization factor γ(k) of a correlation Q."""

from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray
from ..sampler.correlation import Correlation, evaluate_correlation, tabulate_log_correlation

# A tail with a smaller fraction of the stubs is empty even in the largest network.
_MIN_TAIL_FRACTION = 1e-15
_RTOL = 1e-12
# One digit takes a few iterations if Q varies weakly, and thousands if it varies very strongly.
_MAX_ITERATIONS = 10**5


class GammaNormalization:
    """γ(k), which restores a node's expected degree to k under the correlation.

    It solves equations 22 and 58 of Bianconi (2022).
    """

    def __init__(
        self, correlation: Correlation, degrees: IntArray, p: FloatArray, edge_size: int
    ) -> None:
        stub_fractions = p * degrees / (p @ degrees)
        is_kept = (stub_fractions > 0) & (stub_fractions[::-1].cumsum()[::-1] > _MIN_TAIL_FRACTION)
        self._correlation, self._degrees, self._edge_size = correlation, degrees[is_kept], edge_size
        q = np.exp(tabulate_log_correlation(correlation, self._degrees, edge_size))
        self._neighbor_weights = stub_fractions[is_kept] / solve_gamma(q, stub_fractions[is_kept])

    def __call__(self, degrees: Any) -> FloatArray:
        """Return γ for each of ``degrees``. Degree 0 needs no normalization and gets 1."""
        unique_degrees, inverse = np.unique(degrees, return_inverse=True)
        gamma = np.ones(len(unique_degrees))
        grid = np.ix_(unique_degrees[unique_degrees > 0], *[self._degrees] * (self._edge_size - 1))
        gamma[unique_degrees > 0] = _contract_trailing_axes(
            evaluate_correlation(self._correlation, grid), self._neighbor_weights
        )
        return gamma[inverse].reshape(np.shape(degrees))


def solve_gamma(q: FloatArray, stub_fractions: FloatArray) -> FloatArray:
    """Solve for γ at each degree of the table ``q``, given each degree's fraction of the stubs."""
    gamma = np.ones(len(stub_fractions))
    for _ in range(_MAX_ITERATIONS):
        ratio = _contract_trailing_axes(q, stub_fractions / gamma) / gamma
        if np.abs(ratio - 1).max() < _RTOL:
            return gamma
        gamma *= ratio ** (1 / q.ndim)  # the undamped iteration oscillates
    raise ParameterError(
        f"the normalization γ of correlation did not converge in {_MAX_ITERATIONS:,} iterations "
        f"(Q ranges from {q.min():.3g} to {q.max():.3g}); use a correlation with a smaller range"
    )


def _contract_trailing_axes(q: FloatArray, weights: FloatArray) -> FloatArray:
    """Contract every axis of ``q`` except the first with ``weights``."""
    while q.ndim > 1:
        q = q @ weights
    return q
