"""Exact sampling of a degree histogram, conditioned on arbitrary linear sums.

The histogram of n i.i.d. degree vectors is a set of independent Poisson counts, one per row of the
pmf table, conditioned on summing to n. That is one more linear sum, so a single method handles a
fixed edge count, joint distributions, and two node sets whose degree sums must be equal. It is
Arratia and DeSalvo's probabilistic divide-and-conquer:

1. With r independent sums, select r frequent rows as *pivots* (see tilting.py).
2. Sample the counts of the other rows without conditioning. The residuals of the sums, or
   *remainders*, are the counts that the pivots must have.
3. Accept with the probability of those counts, divided by its maximum.

The acceptance rate of step 3 falls with each sum and with a heavy tail. More rows are then withheld
from step 2: each pivot but the first gets an *axis*, the rows on the line from the first pivot
through it. With the pivots (1, 1), (2, 1) and (1, 2), the axis of (2, 1) holds every row (k, 1), at
k - 1 *steps*. An axis can absorb a far larger remainder than its pivot alone. Step 3 then tests the
remainder against the tabulated pmf of the axis's total steps; each axis is sampled given that
total, by steps 2 and 3 again; and finally the count of the first pivot is tested.
"""

import math

import numpy as np

from .._kernels.conditional_poisson import build_alias_table, sample_poisson_counts
from ..core.errors import ParameterError, UnfeasibleError
from ..core.network import BoolArray, FloatArray, IntArray
from .tilting import Pivots, tilt_rates

# The unit of cost is sampling one node. A Poisson count costs about this much, so a row with a
# lower rate is sampled node by node.
_POISSON_COST = 16
# The overhead of an attempt, excluding its counts.
_ATTEMPT_COST = 30
# A fraction of a second, which every sample is allowed; and about ten seconds.
_MIN_COST_BUDGET, _MAX_COST = 1e8, 5e9

# Up to this number of expected attempts, two pivots are sampled without tabulating an axis.
_MAX_ATTEMPTS_WITHOUT_AXES = 5000
# Sampling fails after this multiple of the expected attempts, which is not reached by chance.
_MAX_ATTEMPTS_FACTOR = 100
_UNLIMITED_ATTEMPTS = 2**62
# Restarts after the first pivot is rejected. Only overconstrained sums exhaust them.
_MAX_RESTARTS = 20_000

# In squared standard deviations. A more accurate tilt would save under an eighth of the attempts.
_TILT_TOLERANCE = 0.25
# The compiled kernel takes the logarithm of a rate.
_MIN_RATE = 1e-300
# Near 1 / 2π, below which the normal density would give one count a probability above 1.
_MIN_VARIANCE = 0.2

# A row with this rate occurs in two samples out of five.
_MIN_FREQUENT_RATE = 0.5

# Rows with more steps are sampled in step 2, which keeps the table of an axis short.
_MAX_AXIS_STEPS = 2048
# Bounds the rounding error of the elimination and the Fourier transform, for values near 1.
_ATOL = 1e-9
# By Bernstein's inequality, less than exp(-40) of the mass of an axis total is further from its
# mean than _TAIL_DEVIATIONS standard deviations plus _TAIL_STEPS times the largest step.
_TAIL_DEVIATIONS, _TAIL_STEPS = 9, 27


class _NonPivotSampler:
    """A rejection sampler for the counts of non-pivot rows, which tests their remainders."""

    def __init__(self, rows: IntArray, rates: FloatArray, coordinates: FloatArray) -> None:
        is_rare = rates[rows] < _POISSON_COST
        self._rows = np.concatenate([rows[~is_rare], rows[is_rare]])
        self._rates = rates[self._rows]
        self._coordinates = coordinates.take(self._rows, axis=1)
        num_common = len(rows) - np.count_nonzero(is_rare)
        self._rare_rate = float(self._rates[num_common:].sum())
        self._aliases = build_alias_table(self._rates[num_common:])
        self.cost_per_attempt = _ATTEMPT_COST + _POISSON_COST * num_common + self._rare_rate

    def sample_counts(
        self,
        counts: IntArray,
        target: FloatArray,
        acceptance_tables: FloatArray,
        max_attempts: int,
        rng: np.random.Generator,
    ) -> IntArray | None:
        """Fill the sampler's rows of ``counts``; return the remainders, or None on failure."""
        result = sample_poisson_counts(
            rng,
            self._rates,
            self._aliases,
            self._rare_rate,
            self._coordinates,
            target,
            acceptance_tables,
            max_attempts,
        )
        if result is None:
            return None
        counts[self._rows] = result[: len(self._rows)]
        return result[len(self._rows) :]


class _PivotAxes:
    """The axis of each pivot but the first."""

    def __init__(self, pivots: Pivots, rates: FloatArray, is_pivot: BoolArray) -> None:
        self._pivots, self._pivot_rates = pivots, rates[pivots.rows, None]
        steps = _compute_axis_steps(pivots)
        self.is_on_axis = steps.any(axis=0)
        self.variances = steps**2 @ rates
        self.min_totals, self.acceptance_tables = _tabulate_axis_totals(steps, rates)
        self._axis_samplers = [
            _NonPivotSampler(
                np.flatnonzero(~is_pivot & (axis_steps != 0)), rates, coordinates[None]
            )
            for axis_steps, coordinates in zip(steps, pivots.coordinates[1:], strict=True)
        ]
        # With no rows to sample, an attempt is only the acceptance test of the first pivot.
        self._first_pivot_sampler = _NonPivotSampler(np.arange(0), rates, pivots.coordinates[:1])

    def sample_counts(self, counts: IntArray, totals: FloatArray, rng: np.random.Generator) -> bool:
        """Sample each axis given its total steps; return whether the first pivot is accepted."""
        first_pivot, *other_pivots = self._pivots.rows
        axes = zip(self._axis_samplers, other_pivots, strict=True)
        for j, (axis_sampler, pivot) in enumerate(axes):
            # The total was accepted, so it has positive probability and the loop terminates.
            pivot_rate = self._pivot_rates[j + 1, None]
            remainder = axis_sampler.sample_counts(
                counts, totals[j, None], pivot_rate, _UNLIMITED_ATTEMPTS, rng
            )
            assert remainder is not None
            counts[pivot] = remainder[0]
        counts[first_pivot] = 0
        residual = self._pivots.target[:1] - self._pivots.coordinates[:1] @ counts
        remainder = self._first_pivot_sampler.sample_counts(
            counts, residual, self._pivot_rates[:1], 1, rng
        )
        if remainder is not None:
            counts[first_pivot] = remainder[0]
        return remainder is not None


class ConditionalPoissonSampler:
    """Poisson counts with the rates ``exp(log_rates)``, given that ``terms @ counts == target``."""

    def __init__(self, terms: IntArray, target: IntArray, log_rates: FloatArray) -> None:
        self._terms, self._target = terms, target
        rates, pivots, covariance = compute_tilted_rates(terms, target, log_rates)
        self._pivot_rows, num_pivots = pivots.rows, len(pivots.rows)
        #: Whether the sums alone decide every count.
        self.is_determined = num_pivots == len(rates)
        is_pivot = np.zeros(len(rates), bool)
        is_pivot[pivots.rows] = True
        # The variance of the counts that absorb each remainder. A Poisson variance equals the rate.
        variances = rates[pivots.rows]

        is_slow = _estimate_attempts(covariance, variances) > _MAX_ATTEMPTS_WITHOUT_AXES
        needs_axes = num_pivots > 2 or (num_pivots == 2 and is_slow)
        self._axes = axes = _PivotAxes(pivots, rates, is_pivot) if needs_axes else None
        if axes is None:
            is_non_pivot, coordinates = ~is_pivot, pivots.coordinates
            self._non_pivot_target = pivots.target
            self._acceptance_tables = rates[pivots.rows, None]
        else:
            is_non_pivot, coordinates = ~is_pivot & ~axes.is_on_axis, pivots.coordinates[1:]
            # Shift the target so that a remainder is an index into the table of its axis.
            self._non_pivot_target = pivots.target[1:] - axes.min_totals
            self._acceptance_tables = axes.acceptance_tables
            variances[1:] = axes.variances
        self._non_pivot_sampler = _NonPivotSampler(np.flatnonzero(is_non_pivot), rates, coordinates)

        attempts = _estimate_attempts(covariance, variances)
        attempt_cost = self._non_pivot_sampler.cost_per_attempt
        #: The estimated cost of one sample, in units of sampling one node.
        self.cost = attempts * attempt_cost
        if num_pivots > 2:
            self.cost *= _compute_common_denominator(pivots, rates)
            if self.cost > _MAX_COST:
                raise _build_overconstrained_error(num_pivots - 1)
        # `attempts` ignores that remainders must be integers, which can cost a factor of `volume`.
        attempt_limit = _MAX_ATTEMPTS_FACTOR * attempts
        sufficient_attempts = attempt_limit * pivots.volume + _MIN_COST_BUDGET / attempt_cost
        attempt_budget = attempt_limit + _MAX_COST / attempt_cost
        self._max_attempts = int(min(sufficient_attempts, attempt_budget))

    def sample_counts(self, rng: np.random.Generator) -> IntArray:
        counts = np.empty(self._terms.shape[1], np.int64)
        for _ in range(_MAX_RESTARTS):
            remainders = self._non_pivot_sampler.sample_counts(
                counts, self._non_pivot_target, self._acceptance_tables, self._max_attempts, rng
            )
            if remainders is None:
                break
            if self._axes is None:
                counts[self._pivot_rows] = remainders
            elif not self._axes.sample_counts(counts, remainders + self._axes.min_totals, rng):
                continue
            if (self._terms @ counts == self._target).all():  # the kernel solves in floating point
                return counts
        num_degree_sums = len(self._terms) - 1
        if num_degree_sums > 1:
            raise _build_overconstrained_error(num_degree_sums)
        raise UnfeasibleError(
            f"rejection sampling did not reach the degree sum {self._target[-1]}, which is too "
            "improbable under the degree distribution; pass another edge count, or 'free'"
        )


def compute_tilted_rates(
    terms: IntArray, target: IntArray, log_rates: FloatArray
) -> tuple[FloatArray, Pivots, FloatArray]:
    """Call `tilt_rates` with a tolerance that suffices for sampling; return positive rates."""
    log_rates, pivots, covariance = tilt_rates(terms, target, log_rates, _TILT_TOLERANCE)
    return np.maximum(np.exp(log_rates), _MIN_RATE), pivots, covariance


def _compute_common_denominator(pivots: Pivots, rates: FloatArray) -> float:
    """Return the least common denominator d of the coordinates of the frequent rows.

    At most one in d remainders is an integer.
    """
    frequent_coordinates = pivots.coordinates[:, rates > _MIN_FREQUENT_RATE]
    if np.allclose(frequent_coordinates, frequent_coordinates.round(), rtol=0, atol=_ATOL):
        return 1
    if pivots.volume > _MAX_COST:  # rounding error then dominates the numerators
        return pivots.volume
    volume = round(pivots.volume)
    numerators = (frequent_coordinates * volume).round().astype(np.int64)
    return float(volume / np.gcd.reduce(numerators, axis=None, initial=volume))


def _estimate_attempts(covariance: FloatArray, variances: FloatArray) -> float:
    """Estimate the number of attempts per sample by the normal approximation.

    It is the ratio of the generalized standard deviations of all rows and of the withheld rows.
    A poor estimate wastes time, but cannot bias the sample.
    """
    std = np.sqrt(np.maximum(variances, _MIN_VARIANCE))
    return math.sqrt(max(np.linalg.det(covariance / std / std[:, None]), 1))


def _compute_axis_steps(pivots: Pivots) -> IntArray:
    """Return the integer steps of each row along each axis, or 0 if the row is not on it."""
    coordinates = pivots.coordinates[1:]
    steps = coordinates.round()
    is_integer = (np.abs(coordinates - steps) < _ATOL).all(axis=0)
    is_on_one_axis = is_integer & (np.count_nonzero(steps, axis=0) == 1)
    return np.where(is_on_one_axis & (np.abs(steps) <= _MAX_AXIS_STEPS), steps, 0).astype(np.int64)


def _tabulate_axis_totals(steps: IntArray, rates: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return, for each axis, the minimum tabulated total and the pmf divided by its maximum.

    The pmf of a sum of Poisson counts is the inverse transform of its characteristic function.
    """
    max_std = math.sqrt((steps**2 @ rates).max())
    half_width = _TAIL_DEVIATIONS * max_std + _TAIL_STEPS * np.abs(steps).max()
    width = 2 ** math.ceil(math.log2(2 * half_width))
    min_totals = (steps @ rates).round() - width // 2
    tables = np.empty((len(steps), width))
    for table, axis_steps, min_total in zip(tables, steps, min_totals, strict=True):
        is_on_axis = axis_steps != 0
        step_rates = np.bincount(axis_steps[is_on_axis] % width, rates[is_on_axis], width)
        wrapped_pmf = np.fft.irfft(np.exp(np.fft.rfft(step_rates) - step_rates.sum()))
        table[:] = np.roll(wrapped_pmf / wrapped_pmf.max(), -int(min_total))
    tables[tables < _ATOL] = 0  # rounding noise must not make an impossible total acceptable
    return min_totals, tables


def _build_overconstrained_error(num_sums: int) -> ParameterError:
    return ParameterError(
        f"rejection sampling cannot satisfy the {num_sums} fixed degree sums of this joint degree "
        "distribution, which is overconstrained; pass num_edges='free' or use fixed_degrees"
    )
