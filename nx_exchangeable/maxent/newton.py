"""The damped Newton solver for all maximum-entropy models.

An edge's log odds is a sum of parameters, and each parameter has an expected *count* of the edges
that depend on it. The expected counts minus the target counts are the gradient of a convex
function, which Newton's method minimizes.

If the target counts force some edges, parameters diverge. The fit then stops once the probabilities
of those edges are close enough to 0 or 1 to meet the tolerances.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ..core.network import FloatArray

# Well-conditioned fits take ten steps. Parameters that must change by hundreds take 100 or more.
_MAX_STEPS = 500
# Twice the range of a float's logarithm. A parameter exceeds it only for infeasible counts.
_MAX_PARAMETER = 1500.0
# The trust radius approximately bounds each parameter's change, and grows after each full step.
_INITIAL_RADIUS, _MAX_RADIUS = 2.0, 16.0
# While no log odds changes by more than this, no curvature changes by more than a factor e, and a
# Newton step is guaranteed to decrease the objective.
_SAFE_LOG_ODDS_CHANGE = 1.0
#: The Hessian is singular if an increase in some parameters offsets a decrease in others. Its
#: diagonal is increased by this fraction.
RIDGE = 1e-11


class Moments(Protocol):
    """The sums over all possible edges, at fixed parameter values."""

    counts: FloatArray

    def compute_newton_step(self, residual: FloatArray, damping: FloatArray) -> FloatArray:
        """Solve ``(H + diag(damping)) @ step = residual``, where H is the Hessian."""

    def bound_log_odds_change(self, step: FloatArray) -> float:
        """Return an upper bound on the change that ``step`` causes in any log odds."""


class Solution[MomentsT: Moments](NamedTuple):
    values: FloatArray
    moments: MomentsT
    has_converged: bool


def solve_newton[MomentsT: Moments](
    compute_moments: Callable[[FloatArray], MomentsT],
    target_counts: FloatArray,
    tolerances: FloatArray,
    initial_values: FloatArray,
    precisions: FloatArray | float = 0.0,
) -> Solution[MomentsT]:
    """Find parameter values whose expected counts are within ``tolerances`` of the targets.

    ``precisions`` are those of a normal prior on each parameter, which keeps it finite.
    """

    def evaluate_residual(values: FloatArray) -> tuple[MomentsT, FloatArray]:
        moments = compute_moments(values)
        return moments, target_counts - moments.counts - precisions * values

    values, radius = initial_values, _INITIAL_RADIUS
    moments, residual = evaluate_residual(values)
    for _ in range(_MAX_STEPS):
        if (np.abs(residual) <= tolerances).all():
            return Solution(values, moments, True)
        # Levenberg damping, in a form that does not depend on the size of a class.
        step = moments.compute_newton_step(residual, precisions + np.abs(residual) / radius)
        if not np.abs(values + step).max() < _MAX_PARAMETER:
            break
        radius = min(2 * radius, _MAX_RADIUS)
        while True:
            moments, residual = evaluate_residual(values + step)
            # By convexity, the objective has decreased if the slope at the step's end is <= 0.
            if moments.bound_log_odds_change(step) <= _SAFE_LOG_ODDS_CHANGE or step @ residual >= 0:
                break
            step /= 2
            radius = max(np.abs(step).max(), _INITIAL_RADIUS)
        values = values + step
    return Solution(values, moments, False)
