"""Support for both scipy interfaces: frozen distributions (``poisson(4)``) and random variables.

They are detected by duck typing, because scipy.stats is slow to import.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray
from .distributions import FiniteDistribution, weights

# Many scipy distributions compute sf as 1 - cdf, which has this much rounding error.
_TAIL_ATOL = 1e-14


@dataclass(frozen=True)
class ScipyDegreeDistribution:
    """A discrete scipy distribution with the interface of a parametric degree distribution."""

    scipy_distribution: Any

    def get_support(self, n: int) -> tuple[int, float]:
        low, high = self.scipy_distribution.support()
        if np.ndim(low) or not (low >= 0 and float(low).is_integer()):
            raise ParameterError(
                "a degree distribution must be supported on integers >= 0; got a scipy "
                f"distribution with support from {low} to {high}. Check its parameters"
            )
        return int(low), high

    def compute_log_weights(self, degrees: IntArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            return np.asarray(self.scipy_distribution.logpmf(degrees))

    def has_mass_above(self, degree: int) -> bool:
        """Return whether there is mass above ``degree``, as there may be after a gap."""
        rv = self.scipy_distribution
        survival_function = rv.ccdf if is_random_variable(rv) else rv.sf
        return bool(survival_function(degree) > _TAIL_ATOL)


def is_random_variable(distribution: Any) -> bool:
    """Return whether ``distribution`` is a scipy random variable, such as ``stats.Normal()``."""
    return hasattr(distribution, "iccdf") and not isinstance(distribution, type)


def is_discrete(distribution: Any) -> bool:
    """Return whether ``distribution`` is a discrete scipy distribution with its parameters set."""
    if is_random_variable(distribution):
        # Every random variable has both pmf and pdf, and scipy does not export the base class.
        return "DiscreteDistribution" in (base.__name__ for base in type(distribution).__mro__)
    is_univariate = hasattr(distribution, "logpmf") and hasattr(distribution, "support")
    return (
        is_univariate
        and not isinstance(distribution, type)
        and not getattr(distribution, "numargs", 0)
    )


def extract_finite_distribution(distribution: Any) -> FiniteDistribution | None:
    """Convert ``rv_discrete(values=...)``, frozen or not; return None for any other input."""
    unfrozen = getattr(distribution, "dist", distribution)
    if not hasattr(unfrozen, "xk"):
        return None
    loc = distribution.support()[0] - unfrozen.xk[0]
    return weights(dict(zip(unfrozen.xk + loc, unfrozen.pk, strict=True)))
