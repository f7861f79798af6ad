"""Pivoting and exponential tilting for Poisson counts constrained by ``terms @ counts == target``.

There is one count per row of the pmf table: the number of nodes with that degree vector.
``terms[:, i]`` is the contribution of one such node to each sum. With r independent sums, the
counts of r rows, the *pivots*, are determined by the others. Frequent rows are the best pivots,
because their counts have the largest variance.

*Tilting* multiplies rate i by ``exp(theta @ terms[:, i])``. That multiplies the probability of
every outcome that meets the target by one constant, so the conditional distribution is unchanged,
while a suitable theta makes the target likely.
"""

from typing import NamedTuple

import numpy as np

from ..core.network import FloatArray, IntArray

# The terms are integers, so smaller entries after elimination are rounding error.
_PIVOT_ATOL = 1e-7
# Keeps the covariance invertible when the rate of a pivot underflows.
_MIN_VARIANCE = 1e-200
# Far from the target a Newton step overshoots, so the change in a pivot's log rate is clipped.
_MAX_STEP_SIZE = 10
# Enough for clipped steps to cross the range of floats. Stopping early only slows the sampler.
_MAX_NEWTON_STEPS = 2000


class Pivots(NamedTuple):
    rows: list[int]
    #: The terms of each row, in the basis of the pivots' terms.
    coordinates: FloatArray
    #: The target in the same basis.
    target: FloatArray
    #: The absolute determinant of the basis. At worst, one in ``volume`` solutions is integral.
    volume: float


def select_pivots(terms: IntArray, target: IntArray, rates: FloatArray) -> Pivots:
    """Run Gauss-Jordan elimination, pivoting on the most frequent independent row at each step."""
    matrix = np.empty((len(terms), len(rates) + 1))
    matrix[:, :-1], matrix[:, -1] = terms, target
    rows: list[int] = []
    volume = 1.0
    for step in range(len(matrix)):
        remaining_equations = np.abs(matrix[step:])
        is_independent = remaining_equations.max(axis=0)[:-1] > _PIVOT_ATOL
        row = int(np.where(is_independent, rates, -1).argmax())
        if not is_independent[row]:
            break
        # Partial pivoting keeps the rounding error small.
        best_equation = step + int(remaining_equations[:, row].argmax())
        if best_equation != step:
            matrix[[step, best_equation]] = matrix[[best_equation, step]]
        volume *= abs(matrix[step, row])
        scaled = matrix[step] / matrix[step, row]
        matrix -= matrix[:, row, None] * scaled
        matrix[step] = scaled
        rows.append(row)
    return Pivots(rows, matrix[: len(rows), :-1], matrix[: len(rows), -1].copy(), volume)


def tilt_rates(
    terms: IntArray, target: IntArray, log_rates: FloatArray, tolerance: float
) -> tuple[FloatArray, Pivots, FloatArray]:
    """Tilt ``log_rates`` so that the expected sums equal ``target``.

    Return the tilted log rates, their pivots, and the covariance of the sums in the pivot basis.
    Newton's method minimizes the convex ``rates.sum() - theta @ target``, and stops once the mean
    is within ``tolerance`` squared standard deviations of the target.
    """
    rates = np.exp(log_rates)
    for _ in range(_MAX_NEWTON_STEPS):
        pivots = select_pivots(terms, target, rates)
        covariance = (pivots.coordinates * rates) @ pivots.coordinates.T
        covariance.flat[:: len(covariance) + 1] += _MIN_VARIANCE  # the diagonal
        residual = pivots.target - pivots.coordinates @ rates
        step = np.linalg.solve(covariance, residual)
        squared_distance = step @ residual
        if squared_distance < tolerance:
            break
        step *= min(1, _MAX_STEP_SIZE / np.abs(step).max())
        log_rates, rates = _backtrack_line_search(
            log_rates, rates, step @ pivots.coordinates, float(step @ pivots.target)
        )
    return log_rates, pivots, covariance


@np.errstate(over="ignore")
def _backtrack_line_search(
    log_rates: FloatArray, rates: FloatArray, step: FloatArray, linear_increase: float
) -> tuple[FloatArray, FloatArray]:
    """Halve ``step`` until the objective does not increase; return the new log rates and rates.

    ``linear_increase`` is the increase in ``theta @ target`` for the full step.
    """
    while True:
        new_log_rates = log_rates + step
        new_rates = np.exp(new_log_rates)
        is_ascent = (new_rates - rates).sum() > linear_increase
        if not is_ascent or linear_increase == -np.inf:  # halving cannot undo an overflow
            return new_log_rates, new_rates
        step, linear_increase = step / 2, linear_increase / 2
