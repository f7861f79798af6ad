"""Distributions of hidden variables, with sampling, importance sampling and quadrature.

In importance sampling a few nodes follow a *hub distribution*; see degrees/importance_sampling.py.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.network import FloatArray, IntArray
from ..degrees.importance_sampling import compute_hub_mixture_weight

#: One scalar or vector per node. Integers stay integers, so that a kernel can index with them.
type HiddenValues = NDArray[Any]

# Keeps a density ratio finite. A sample that reaches it has a negligible weight anyway.
_MAX_LOG_RATIO = 600


class HiddenDistribution(ABC):
    """The distribution of the hidden variables of one ensemble."""

    #: The shape of one variable: ``()`` for a scalar.
    value_shape: tuple[int, ...] = ()

    @property
    @abstractmethod
    def mean(self) -> float:
        """The mean of a scalar distribution; it may be infinite or NaN."""

    @property
    @abstractmethod
    def support_min(self) -> float:
        """The lower bound of the support of a scalar distribution."""

    @abstractmethod
    def build_quadrature(self, num_points: int) -> tuple[HiddenValues, FloatArray]:
        """Return the values and weights of a quadrature rule for expectations.

        A distribution with finite support ignores ``num_points``, and its rule is exact.
        """

    @abstractmethod
    def sample_values(self, n: int, rng: np.random.Generator) -> HiddenValues:
        """Sample the hidden variables of ``n`` nodes."""

    def sample_weighted_values(
        self, n: int, rng: np.random.Generator
    ) -> tuple[HiddenValues, float]:
        """Sample from a proposal in which hubs are common; return values and importance weight."""
        mixture_weight = compute_hub_mixture_weight(n)
        hub_nodes = rng.choice(n, rng.binomial(n, mixture_weight), replace=False)
        values, density_ratios = self._sample_mixture(n, hub_nodes, rng)
        log_mixture_ratios = np.log1p(mixture_weight * (density_ratios - 1))
        return values, math.exp(-log_mixture_ratios.sum())

    @abstractmethod
    def _sample_mixture(
        self, n: int, hub_nodes: IntArray, rng: np.random.Generator
    ) -> tuple[HiddenValues, FloatArray]:
        """Sample ``hub_nodes`` from the hub distribution and the other nodes from this one.

        Return the values, and the ratio of the hub density to this density at each value.
        """


@dataclass(frozen=True)
class TruncatedPareto(HiddenDistribution):
    """Density ∝ ``h ** -gamma`` on ``[low, high]``. Its hub distribution is log-uniform."""

    gamma: float
    low: float
    high: float

    @property
    def log_range(self) -> float:
        """The width of the support in ln h."""
        return math.log(self.high) - math.log(self.low)

    @property
    def mean(self) -> float:
        numerator = self.low * self._integrate_exponential(2 - self.gamma)
        return numerator / self._integrate_exponential(1 - self.gamma)

    @property
    def support_min(self) -> float:
        return self.low

    def build_quadrature(self, num_points: int) -> tuple[HiddenValues, FloatArray]:
        """Return the Gauss-Legendre rule in ln h."""
        roots, weights = compute_gauss_legendre(num_points)
        log_values = self.log_range * roots
        normalization = self._integrate_exponential(1 - self.gamma)
        density = np.exp((1 - self.gamma) * log_values) / normalization
        return self.low * np.exp(log_values), self.log_range * weights * density

    def sample_values(self, n: int, rng: np.random.Generator) -> HiddenValues:
        return self._convert_from_logs(self._sample_log_values(n, rng))

    def _sample_mixture(
        self, n: int, hub_nodes: IntArray, rng: np.random.Generator
    ) -> tuple[HiddenValues, FloatArray]:
        log_values = self._sample_log_values(n, rng)
        log_values[hub_nodes] = self.log_range * rng.random(len(hub_nodes))
        inverse_density = np.exp(np.minimum((self.gamma - 1) * log_values, _MAX_LOG_RATIO))
        normalization = self._integrate_exponential(1 - self.gamma)
        density_ratios = inverse_density * (normalization / self.log_range)
        return self._convert_from_logs(log_values), density_ratios

    def _integrate_exponential(self, rate: float) -> float:
        """Integrate exp(rate * x) over the support, where x = ln(h / low)."""
        # Avoid scipy's exprel: every sample calls this, and scipy.special is slow to import.
        return math.expm1(rate * self.log_range) / rate if rate else self.log_range

    def _sample_log_values(self, n: int, rng: np.random.Generator) -> FloatArray:
        """Sample ln(h / low) by inversion, in place: it is much of the cost of a sparse graph."""
        log_values, rate = rng.random(n), 1 - self.gamma
        if rate:
            log_values *= math.expm1(rate * self.log_range)
            np.log1p(log_values, out=log_values)
        log_values *= 1 / rate if rate else self.log_range
        return log_values

    def _convert_from_logs(self, log_values: FloatArray) -> FloatArray:
        np.exp(log_values, out=log_values)
        log_values *= self.low
        return log_values


@dataclass(frozen=True, eq=False)
class FiniteSupportDistribution(HiddenDistribution):
    """A distribution on finitely many values, for which quadrature is exact."""

    values: HiddenValues

    def __post_init__(self) -> None:
        object.__setattr__(self, "value_shape", self.values.shape[1:])

    @property
    def support_min(self) -> float:
        return float(self.values.min()) if self.values.size else 0.0


@dataclass(frozen=True, eq=False)
class DiscreteDistribution(FiniteSupportDistribution):
    """Finitely many values, hubs first. Its hub distribution is log-uniform in tail probability."""

    probabilities: FloatArray

    @property
    def mean(self) -> float:
        return float(self.probabilities @ self.values)

    def build_quadrature(self, num_points: int) -> tuple[HiddenValues, FloatArray]:
        return self.values, self.probabilities

    def sample_values(self, n: int, rng: np.random.Generator) -> HiddenValues:
        return self.values[rng.choice(len(self.values), n, p=self.probabilities)]

    def _sample_mixture(
        self, n: int, hub_nodes: IntArray, rng: np.random.Generator
    ) -> tuple[HiddenValues, FloatArray]:
        max_neg_log_sf = compute_max_neg_log_sf(n)
        log_sf = np.maximum(np.log(self.probabilities.cumsum()), -max_neg_log_sf)
        hub_pmf = np.diff(log_sf, prepend=-max_neg_log_sf) / max_neg_log_sf
        indices = rng.choice(len(hub_pmf), n, p=self.probabilities)
        indices[hub_nodes] = rng.choice(len(hub_pmf), len(hub_nodes), p=hub_pmf)
        return self.values[indices], (hub_pmf / self.probabilities)[indices]


@dataclass(frozen=True, eq=False)
class FixedValues(FiniteSupportDistribution):
    """One scalar or vector per node, the same in every sample, so the values are not i.i.d."""

    @property
    def mean(self) -> float:
        return float(self.values.mean()) if self.values.size else 0.0

    def build_quadrature(self, num_points: int) -> tuple[HiddenValues, FloatArray]:
        """Return the distinct values, and the fraction of nodes that has each."""
        unique_values, counts = np.unique(self.values, axis=0, return_counts=True)
        return unique_values, counts / len(self.values)

    def sample_values(self, n: int, rng: np.random.Generator) -> HiddenValues:
        return self.values

    def sample_weighted_values(
        self, n: int, rng: np.random.Generator
    ) -> tuple[HiddenValues, float]:
        return self.values, 1.0

    def _sample_mixture(
        self, n: int, hub_nodes: IntArray, rng: np.random.Generator
    ) -> tuple[HiddenValues, FloatArray]:
        return self.values, np.ones(n)


def compute_max_neg_log_sf(n: int) -> float:
    """Return -ln of the smallest tail probability that a hub distribution covers, n ** -4."""
    return 4 * math.log(max(n, 2))


@lru_cache(maxsize=32)
def compute_gauss_legendre(num_points: int) -> tuple[FloatArray, FloatArray]:
    """Return the Gauss-Legendre roots and weights on [0, 1]."""
    from scipy.special import roots_sh_legendre  # slow to import, and sampling does not need it

    return roots_sh_legendre(num_points)
