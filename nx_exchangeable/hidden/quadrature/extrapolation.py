"""Extrapolate quadrature sums on successively finer grids to their limit.

For a smooth integrand the sums converge quickly without extrapolation. For one with kinks the error
is a series in the squared spacing, which Richardson extrapolation removes. Both sequences are
tracked, and the one that changes least between grids is used.
"""

import math
from collections.abc import Callable, Iterable, Iterator

from ...core.errors import ParameterError

#: The documented relative error of exact results.
RTOL = 1e-6
#: The last change only estimates the error, so it must be below the tolerance by this factor.
SAFETY_FACTOR = 4

# The number of sums that each extrapolation uses. A length of 1 means no extrapolation.
_EXTRAPOLATION_LENGTHS = (1, 3, 8)
# A term counts as negligible only once its order of magnitude is known, to this relative change.
_MAX_RELATIVE_CHANGE = 0.1
# A divergent extrapolation from coarse grids is never selected, but it must not overflow.
_MAX_LOG_CORRECTION = 100


def compute_change_tolerance(value: float) -> float:
    """Return the change between grids below which ``value`` is accurate to `RTOL`."""
    return abs(value) * RTOL / SAFETY_FACTOR


def find_converged_value(
    estimates: Iterable[tuple[float, float]],
    get_tolerance: Callable[[float], float] = compute_change_tolerance,
    refinements: int = 1,
) -> float:
    """Return the limit of ``(spacing, value)`` pairs. A spacing of zero marks an exact value.

    The limit has converged once it changes by at most ``get_tolerance(limit)`` over the last
    ``refinements`` grid refinements. Raise ParameterError if ``estimates`` ends before that.
    """
    relative_change = math.inf
    for limit, change in extrapolate_limits(estimates, refinements):
        if not change or change <= min(get_tolerance(limit), _MAX_RELATIVE_CHANGE * abs(limit)):
            return limit
        relative_change = change / (abs(limit) or 1)
    raise ParameterError(
        "quadrature did not converge: the relative change on the finest allowed grid is "
        f"{relative_change:.1g}. Possible causes are a discontinuity or kink in the kernel or the "
        "hidden distribution, or a very wide range of h; use relative_fluctuations, or a discrete "
        "distribution from nxe.weights"
    )


def extrapolate_limits(
    estimates: Iterable[tuple[float, float]], refinements: int = 1
) -> Iterator[tuple[float, float]]:
    """Yield the current limit, and its change over the last ``refinements``, for each estimate."""
    squared_spacings: list[float] = []
    values: list[float] = []
    histories: dict[int, list[float]] = {length: [] for length in _EXTRAPOLATION_LENGTHS}
    for spacing, value in estimates:
        if not math.isfinite(value):
            raise ParameterError(
                f"the quadrature sum is {value}, because the edge probabilities span more orders "
                "of magnitude than float64; use a smaller n or a narrower hidden distribution"
            )
        if not spacing:
            yield value, 0.0
            return
        squared_spacings.append(spacing**2)
        values.append(value)
        for length, history in histories.items():
            history.append(_extrapolate_to_zero(squared_spacings[-length:], values[-length:]))
        if len(values) <= refinements:
            yield value, math.inf
        else:
            recent = [history[-refinements - 1 :] for history in histories.values()]
            change, best_limit = min((max(limits) - min(limits), limits[-1]) for limits in recent)
            yield best_limit, change


def _extrapolate_to_zero(squared_spacings: list[float], values: list[float]) -> float:
    """Extrapolate to zero spacing, in logarithms because the errors of the nodes multiply."""
    if min(values) <= 0:
        return values[-1]
    log_correction = 0.0
    for squared_spacing, value in zip(squared_spacings, values, strict=True):
        lagrange_weight = math.prod(
            other / (other - squared_spacing)
            for other in squared_spacings
            if other != squared_spacing
        )
        log_correction += lagrange_weight * math.log(value / values[-1])
    return values[-1] * math.exp(min(log_correction, _MAX_LOG_CORRECTION))
