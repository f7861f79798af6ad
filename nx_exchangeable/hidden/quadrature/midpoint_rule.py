"""Midpoint rules in x = ln(h / √scale), for integrands that ``build_quadrature`` handles poorly.

A built-in kernel depends only on x + x'. If every kink runs along a diagonal of the grid, the error
is a series in the squared spacing, which Richardson extrapolation removes.

The range of x is split at *breakpoints* into *panels*, and each panel into equal *cells*. A cell is
represented by its center, weighted by the exact mass between its edges. The range ends at
*saturation*: the x above which a hub is adjacent to nearly every node, so a larger h has no effect.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from ...core.network import FloatArray
from ..builtin_kernels import BuiltinKernel
from ..distributions import TruncatedPareto
from ..scipy_distribution import ScipyContinuousDistribution

type _ContinuousDistribution = TruncatedPareto | ScipyContinuousDistribution
#: Returns the breakpoints of a midpoint rule, or None to use the distribution's rule instead.
type BreakpointFinder = Callable[[_ContinuousDistribution, BuiltinKernel], FloatArray | None]

# A rule is refined by splitting each of about _BASE_CELL_COUNT cells by each factor in turn.
_BASE_CELL_COUNT = 8
_REFINEMENT_FACTORS = (2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 20, 23, 32, 48, 64, 88, 128)
# The size of the pilot rule that estimates the range of a distribution.
_PILOT_POINTS = 256
# The z above which each kernel counts as 1.
_SATURATION_Z = {"chung_lu": 1.0, "poisson": 40.0, "logistic": 1e5}

# The shift in h, relative to its median, allowed when lumping the smallest values into one cell;
# and the fraction of all wedges allowed on the largest values that are lumped. Each is far below
# the tolerance of the sums that use it, which is looser for uniform breakpoints.
_PANEL_LOWER_RTOL = 1e-10
_UNIFORM_LOWER_RTOL = 1e-6
_LUMPED_WEDGE_FRACTION = 1e-7
_LUMPED_PAIRED_WEDGE_FRACTION = 1e-5

# Two copies of a five-node motif give a node at most eight edges, and so a factor h ** 8.
_MAX_DIAGRAM_DEGREE = 8
# A fraction exp(-25), about 1e-11, of an integral does not affect the result.
_NEGLIGIBLE_NEG_LOG_FRACTION = 25
# An end cell with less than this fraction of its neighbor's mass holds only rounding error.
_END_MASS_RTOL = 1e-11
# Many scipy distributions compute sf as 1 - cdf, so masses at a smaller sf come from the density.
_MIN_ACCURATE_SF = 1e-4
# Replaces a lower bound of zero, which has no logarithm.
_MIN_VALUE = 1e-300


def find_panel_breakpoints(
    distribution: _ContinuousDistribution, kernel: BuiltinKernel
) -> FloatArray | None:
    """Return breakpoints for the mean of a product of p, or None to use ``build_quadrature``."""
    x_min, x_max = _find_support_bounds(distribution, kernel, _PANEL_LOWER_RTOL)
    saturation = math.log(_SATURATION_Z[kernel.name]) - x_min
    if _has_kink(kernel, x_min, x_max):
        if isinstance(distribution, TruncatedPareto) and _is_too_steep(distribution, x_min):
            return None
        x_max = min(x_max, saturation)
        return np.unique([x_min, -x_max, 0.0, x_max])  # symmetric about the kink x + x' = 0
    # A rule in the quantile is coarse where a heavy tail reaches saturation.
    if isinstance(distribution, ScipyContinuousDistribution) and x_min < 0 and x_max > saturation:
        return np.array([x_min, saturation])
    return None


def find_uniform_breakpoints(
    distribution: _ContinuousDistribution, kernel: BuiltinKernel, *, paired: bool
) -> FloatArray:
    """Return the bounds of a single uniform panel, for motifs with up to three nodes.

    On such a panel the pairs have few distinct p. Set ``paired`` if each edge contributes the
    smaller of its p in two copies of the motif. A hub then matters only together with a hub in the
    other copy, so the panel can end at a much smaller x.
    """
    x_min, x_max = _find_support_bounds(distribution, kernel, _UNIFORM_LOWER_RTOL)
    values, weights = distribution.build_quadrature(_PILOT_POINTS)
    if paired:
        weights = weights * _compute_suffix_sums(weights)
    mean_p = kernel(values[:, None], values[None, :]) @ weights
    wedges = weights * mean_p**2  # the wedges centered on each value
    lumped_fraction = _LUMPED_PAIRED_WEDGE_FRACTION if paired else _LUMPED_WEDGE_FRACTION
    lumped = values[_compute_suffix_sums(wedges) < lumped_fraction * wedges.sum()]
    if len(lumped):
        x_max = float(_to_log_weight(lumped[0], kernel))
    # If the entire support is saturated, the panel still needs a positive width.
    saturation = math.log(_SATURATION_Z[kernel.name]) + max(-x_min, x_min + 1)
    x_max = min(x_max, saturation)
    if _has_kink(kernel, x_min, x_max):
        # Widen the cells until an integer number spans x_min..-x_min, which aligns the kink.
        mirrored_width = -2 * x_min
        num_mirrored_cells = math.floor(_BASE_CELL_COUNT * mirrored_width / (x_max - x_min))
        x_max = x_min + _BASE_CELL_COUNT * (mirrored_width / num_mirrored_cells)
    return np.array([x_min, x_max])


def iterate_midpoint_rules(
    distribution: _ContinuousDistribution, kernel: BuiltinKernel, breakpoints: FloatArray
) -> Iterator[tuple[FloatArray, FloatArray, float]]:
    """Yield the values, weights and spacing of successively finer rules.

    An extra cell at each end holds the mass outside ``breakpoints``.
    """
    panel_widths = _BASE_CELL_COUNT * np.diff(breakpoints) / np.ptp(breakpoints)  # in cells
    cells_by_panel = np.maximum(np.rint(panel_widths), 1).astype(int)
    if isinstance(distribution, TruncatedPareto):
        support_end = _to_log_weight(distribution.high, kernel)
    else:
        support_end = _to_log_weight(distribution.support_max, kernel)
    for factor in _REFINEMENT_FACTORS:
        panels = [
            np.linspace(start, stop, num_cells * factor, endpoint=False)
            for (start, stop), num_cells in zip(pairwise(breakpoints), cells_by_panel, strict=True)
        ]
        cell_edges = np.concatenate([*panels, breakpoints[-1:]])
        widths = np.pad(np.diff(cell_edges), 1, mode="edge")
        centers = np.r_[cell_edges[0] - widths[0], cell_edges] + widths / 2
        masses = _compute_cell_masses(distribution, math.sqrt(kernel.scale) * np.exp(cell_edges))
        # If the support ends inside a cell, shifting some mass down one cell preserves its mean.
        empty_fraction = np.clip((cell_edges[1:] - support_end) / widths[1:-1], 0, 1)
        shifted_mass = masses[1:-1] * empty_fraction / 2
        masses[1:-1] -= shifted_mass
        masses[:-2] += shifted_mass
        # If it ends at a breakpoint, the mass outside is only rounding error.
        min_mass = np.zeros(len(masses))
        min_mass[[0, -1]] = _END_MASS_RTOL * masses[[1, -2]]
        has_mass = masses > min_mass
        yield math.sqrt(kernel.scale) * np.exp(centers[has_mass]), masses[has_mass], 1 / factor


def _has_kink(kernel: BuiltinKernel, x_min: float, x_max: float) -> bool:
    """Return whether min(1, z) saturates for some but not all pairs in this range of x."""
    return kernel.name == "chung_lu" and x_min < 0 < x_max


def _is_too_steep(distribution: TruncatedPareto, x_min: float) -> bool:
    """Return whether every integrand becomes negligible between ``x_min`` and ``-x_min``."""
    decay_rate = distribution.gamma - 1 - _MAX_DIAGRAM_DEGREE
    return decay_rate * -2 * x_min > _NEGLIGIBLE_NEG_LOG_FRACTION


def _compute_suffix_sums(terms: FloatArray) -> FloatArray:
    """Return the sum of ``terms[i:]`` for each i."""
    return terms[::-1].cumsum()[::-1]


def _to_log_weight(h: FloatArray | float, kernel: BuiltinKernel) -> FloatArray:
    """Return x = ln(h / √scale)."""
    return np.asarray(np.log(h) - math.log(kernel.scale) / 2)


def _find_support_bounds(
    distribution: _ContinuousDistribution, kernel: BuiltinKernel, tolerance: float
) -> list[float]:
    """Return finite bounds of the support in x.

    Lumping the values below the lower bound shifts h by at most ``tolerance`` times its median.
    """
    if isinstance(distribution, TruncatedPareto):
        low, high = distribution.low, distribution.high
    else:
        values, weights = distribution.build_quadrature(_PILOT_POINTS)
        median = values[weights.cumsum().searchsorted(0.5)]
        negligible_values = values[values * weights.cumsum() <= tolerance * median]
        low = distribution.support_min or negligible_values.max(initial=_MIN_VALUE)
        high = values.max()
    return [float(_to_log_weight(h, kernel)) for h in (low, high)]


def _compute_cell_masses(
    distribution: _ContinuousDistribution, cell_edges: FloatArray
) -> FloatArray:
    """Compute the mass below, between consecutive, and above ``cell_edges``."""
    from scipy.special import exprel  # slow to import, and sampling does not need it

    if isinstance(distribution, TruncatedPareto):
        log_edges = np.clip(np.log(cell_edges / distribution.low), 0, distribution.log_range)
        widths = np.diff(log_edges, prepend=0, append=distribution.log_range)
        rate = 1 - distribution.gamma
        return np.asarray(np.exp(rate * np.r_[0, log_edges]) * widths * exprel(rate * widths))
    with np.errstate(all="ignore"):
        cdf = np.r_[0, distribution.rv.cdf(cell_edges), 1]
        sf = np.r_[1, distribution.rv.sf(cell_edges), 0]
        # Differences of the smaller of cdf and sf avoid cancellation.
        masses = np.where(cdf[1:] < 0.5, np.diff(cdf), -np.diff(sf))
        in_far_tail = sf[:-1] < _MIN_ACCURATE_SF
        integrated_masses = _integrate_cell_masses(distribution, cell_edges)
        return np.asarray(np.where(in_far_tail, integrated_masses, masses))


def _integrate_cell_masses(
    distribution: ScipyContinuousDistribution, cell_edges: FloatArray
) -> FloatArray:
    """Compute the masses of `_compute_cell_masses` from the density, with 0 for the first."""
    # The last mass is summed over cells of increasing width, which extend 100 further in ln h.
    tail_edges = cell_edges[-1] * np.exp(np.geomspace(0.1, 100, 30))
    log_edges = np.log(np.minimum(np.r_[cell_edges, tail_edges], distribution.support_max))
    masses = distribution.integrate_density(log_edges)
    return np.asarray(np.r_[0, masses[: len(cell_edges) - 1], masses[len(cell_edges) - 1 :].sum()])
