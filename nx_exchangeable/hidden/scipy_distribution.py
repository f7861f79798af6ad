"""A continuous scipy distribution of hidden variables, accurate far into its upper tail.

Exact results need quantiles at very small tail probabilities (sf), where the ``isf`` of many scipy
distributions fails. The sf is then tabulated by integrating the density, and inverted by a spline
in -ln(sf).
"""

import copyreg
import math
import warnings
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray
from .distributions import (
    HiddenDistribution,
    HiddenValues,
    compute_gauss_legendre,
    compute_max_neg_log_sf,
)

# A motif count can be dominated by hubs far rarer than 1 / n, so quadrature extends to an sf near
# 1e-60. Small values have few edges, so the lower tail extends only to machine epsilon.
_MAX_NEG_LOG_SF = 140
_MAX_NEG_LOG_CDF = 36
# Every scipy isf is accurate at the first tail probability, and approximate at the second.
_ACCURATE_ISF_TAIL = 1e-8
_APPROXIMATE_ISF_TAIL = 1e-12
# The tolerance within which an inversion of the sf counts as accurate.
_INVERSION_RTOL = 1e-6
# Enough to integrate the density over one narrow cell to machine precision.
_POINTS_PER_CELL = 10
# The upper limit of the tail table, so that the product of two values is finite.
_MAX_TAIL_VALUE = 1e150
# The table extends this much further than the quadrature rule, so that the omitted mass is
# negligible even at the rule's last point.
_NEG_LOG_SF_MARGIN = 20
# Smaller steps in -ln(sf) are rounding error, and would make the spline oscillate.
_MIN_NEG_LOG_SF_STEP = 1e-9
# -log10 of the smallest tail probability of the hub distribution: enough for n = 1e9 if the isf is
# accurate there, and otherwise the resolution of 1 - p.
_ACCURATE_ISF_DIGITS, _FALLBACK_ISF_DIGITS = 36, 14


class RandomVariableAdapter:
    """A scipy random variable with the method names of a frozen distribution."""

    def __init__(self, variable: Any) -> None:
        from scipy.stats import Normal  # already imported, since `variable` exists

        # By default, copying or pickling any scipy Normal gives the standard normal.
        copyreg.pickle(Normal, lambda normal: (object.__new__, (Normal,), vars(normal)))
        self._variable = variable = deepcopy(variable)  # its parameters can be changed in place
        self.support, self.mean, self.pdf = variable.support, variable.mean, variable.pdf
        self.cdf, self.sf = variable.cdf, variable.ccdf
        self.ppf, self.isf = variable.icdf, variable.iccdf

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        return RandomVariableAdapter, (self._variable,)

    def rvs(self, size: int, random_state: np.random.Generator) -> Any:
        return self._variable.sample(size, rng=random_state)


@dataclass(frozen=True, eq=False)
class ScipyContinuousDistribution(HiddenDistribution):
    """A frozen continuous scipy distribution. Its hub distribution is log-uniform in the sf."""

    #: The frozen distribution, or a `RandomVariableAdapter`.
    rv: Any
    #: For error messages.
    name: str

    @cached_property
    def mean(self) -> float:
        return float(self.rv.mean())

    @property
    def support_min(self) -> float:
        return float(self.rv.support()[0])

    @property
    def support_max(self) -> float:
        """The upper bound of the support; it may be infinite."""
        return float(self.rv.support()[1])

    def build_quadrature(self, num_points: int) -> tuple[HiddenValues, FloatArray]:
        """Return the trapezoid rule in t, where sinh(t) is the log-odds of the cdf."""
        steps = np.linspace(-math.asinh(_MAX_NEG_LOG_CDF), math.asinh(_MAX_NEG_LOG_SF), num_points)
        log_odds = np.sinh(steps)
        tails, is_upper = 1 / (1 + np.exp(np.abs(log_odds))), log_odds > 0
        with np.errstate(all="ignore"):
            values = np.append(self.rv.ppf(tails[~is_upper]), self._compute_isf(tails[is_upper]))
        is_finite = np.isfinite(values)
        weights = (tails * (1 - tails) * np.cosh(steps))[is_finite]
        return values[is_finite], weights / weights.sum()

    def integrate_density(self, log_offsets: FloatArray, origin: float = 0.0) -> FloatArray:
        """Integrate the density between consecutive values of ln(h - origin), by Gauss-Legendre."""
        (roots, weights), widths = compute_gauss_legendre(_POINTS_PER_CELL), np.diff(log_offsets)
        points = log_offsets[:-1, None] + np.outer(widths, roots)
        return np.asarray(widths * (self._evaluate_log_offset_pdf(points, origin) @ weights))

    def _evaluate_log_offset_pdf(self, log_offsets: FloatArray, origin: float) -> FloatArray:
        """Evaluate the density of ln(h - origin); return 0 where scipy gives NaN or infinity."""
        offsets = np.exp(log_offsets)
        return np.asarray(np.nan_to_num(offsets * self.rv.pdf(origin + offsets), posinf=0))

    def _compute_isf(self, tails: FloatArray) -> FloatArray:
        """Compute the inverse survival function, also where scipy's ``isf`` is inaccurate."""
        if self._far_tail_spline is None:
            return np.asarray(self.rv.isf(tails))
        (median, spline), is_far = self._far_tail_spline, tails < _ACCURATE_ISF_TAIL
        values = median + np.exp(spline(np.minimum(-np.log(tails), spline.x[-1])))
        values[~is_far] = self.rv.isf(tails[~is_far])
        return np.asarray(values)

    @cached_property
    def _far_tail_spline(self) -> tuple[float, Any] | None:
        """The median and a spline of ln(h - median) against -ln(sf); None if ``isf`` suffices."""
        from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

        if self._is_isf_accurate(math.exp(-_MAX_NEG_LOG_SF)):
            return None
        median, near_quantile, far_quantile = self.rv.isf(
            [0.5, _ACCURATE_ISF_TAIL, _APPROXIMATE_ISF_TAIL]
        )
        if self.support_max - near_quantile <= near_quantile - median:
            return None  # the support ends before a far tail
        log_near = math.log(near_quantile - median)
        log_offsets, neg_log_sf, is_complete = self._tabulate_tail(median, log_near)
        if is_complete:
            spline = CubicSpline(neg_log_sf, log_offsets)
            isf_error = abs(spline(-math.log(_ACCURATE_ISF_TAIL)) - log_near)
            if isf_error < _INVERSION_RTOL:
                return median, spline
        # Such a tail is steeper than h ** -13, and a motif needs the eighth moment at most.
        is_light_tailed = far_quantile - median < 2 * (near_quantile - median)
        if is_light_tailed:
            return None
        raise ParameterError(
            "hidden must have an accurate isf or pdf in its far tail, where rare hubs can "
            f"dominate an exact result; got the scipy distribution {self.name}, which has neither. "
            "Implement an accurate pdf, or use nxe.hidden_power_law or nxe.weights"
        )

    def _tabulate_tail(self, median: float, log_near: float) -> tuple[FloatArray, FloatArray, bool]:
        """Tabulate the tail from ``log_near`` upward.

        Return ln(h - median), -ln(sf) at those points, and whether the table covers the tail.
        """
        start = log_near - 0.1  # slightly lower, so that the spline can be checked at log_near
        end = math.log(min(self.support_max - median, _MAX_TAIL_VALUE))
        # A coarse search, in growing steps, for where the density becomes negligible.
        probes = start + max(end - start, 1) * np.geomspace(1e-4, 1, 200)
        min_density = math.exp(-_MAX_NEG_LOG_SF - _NEG_LOG_SF_MARGIN)
        is_negligible = self._evaluate_log_offset_pdf(probes, median) < min_density
        stop = probes[is_negligible].min(initial=probes[-1])
        # From start to stop: 1000 uniform steps, then shrinking ones, because -ln(sf) diverges at
        # the end of a bounded support.
        remaining = np.logaddexp(0, np.linspace(40, -20, 1500))
        log_offsets = stop - (stop - start) * remaining / 40

        tails = self.integrate_density(log_offsets, median)[::-1].cumsum()[::-1]
        neg_log_sf = -np.log(np.where(tails > 0, tails, np.nan))
        previous_max = np.r_[-np.inf, np.fmax.accumulate(neg_log_sf)[:-1]]
        is_increasing = neg_log_sf > previous_max + _MIN_NEG_LOG_SF_STEP
        log_offsets, neg_log_sf = log_offsets[:-1][is_increasing], neg_log_sf[is_increasing]
        reaches_end = stop > end - _INVERSION_RTOL
        is_complete = len(log_offsets) > 1 and (neg_log_sf[-1] >= _MAX_NEG_LOG_SF or reaches_end)
        return log_offsets, neg_log_sf, bool(is_complete)

    def _is_isf_accurate(self, tail: float) -> bool:
        """Return whether ``sf(isf(tail))`` is close to ``tail``.

        Many scipy distributions compute the isf through 1 - p, which resolves only 14 digits.
        """
        with (
            np.errstate(all="ignore"),
            warnings.catch_warnings(action="ignore"),
            suppress(ArithmeticError, RuntimeError, ValueError),
        ):
            return math.isclose(self.rv.sf(self.rv.isf(tail)), tail, rel_tol=_INVERSION_RTOL)
        return False

    def sample_values(self, n: int, rng: np.random.Generator) -> HiddenValues:
        values = np.asarray(self.rv.rvs(size=n, random_state=rng), np.float64)
        if values.shape != (n,):  # edges to nonexistent nodes would corrupt memory
            raise ParameterError(
                f"hidden.rvs(size={n}) must return shape ({n},); got {values.shape} from the scipy "
                f"distribution {self.name}, whose _rvs must honor size"
            )
        return values

    def _sample_mixture(
        self, n: int, hub_nodes: IntArray, rng: np.random.Generator
    ) -> tuple[HiddenValues, FloatArray]:
        max_neg_log_sf = min(compute_max_neg_log_sf(n), self._max_hub_neg_log_sf)
        values = self.sample_values(n, rng)
        tails = self.rv.sf(values)
        tails[hub_nodes] = np.exp(-max_neg_log_sf * rng.random(len(hub_nodes)))
        values[hub_nodes] = self.rv.isf(tails[hub_nodes])
        in_hub_support = tails >= math.exp(-max_neg_log_sf)
        return values, np.divide(1, max_neg_log_sf * tails, out=np.zeros(n), where=in_hub_support)

    @cached_property
    def _max_hub_neg_log_sf(self) -> float:
        """The maximum -ln(sf) at which the hub distribution can be sampled."""
        is_accurate = self._is_isf_accurate(10.0**-_ACCURATE_ISF_DIGITS)
        return (_ACCURATE_ISF_DIGITS if is_accurate else _FALLBACK_ISF_DIGITS) * math.log(10)
