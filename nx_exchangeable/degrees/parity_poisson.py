"""Exact sampling of a degree histogram whose sum is even in each of many columns.

Rejection until all sums are even would take 2^columns attempts, so the method of
conditional_poisson.py is applied modulo 2. The histogram is a set of independent Poisson counts,
conditioned on summing to n. Degree vectors that are odd in the same columns form a *pattern*, and
only the counts of the patterns affect the parities.

1. Select frequent patterns that are linearly independent modulo 2 as *pivots*.
2. Sample the other counts without conditioning. They determine the parity of each pivot's count.
3. Sample each pivot's count given its parity, except the first, which takes the remaining nodes.
4. Accept with the probability of those parities and of the first count, divided by its maximum.

A Poisson count of rate r is odd tanh(r) times as often as it is even. A pivot with a rate of a few
nodes therefore causes almost no rejections, and one of rate 1 rejects a tenth of the attempts
instead of half.
"""

import math

import numpy as np

from ..core.errors import ParameterError, UnfeasibleError
from ..core.grouping import split_by_label
from ..core.network import BoolArray, FloatArray, IntArray
from ..core.random_state import create_rng
from ..core.row_operations import find_unique_rows
from .conditional_poisson import compute_tilted_rates

# The unit of cost is one Poisson count. A sample may take about a tenth of a second.
_MAX_COST = 3e6
# Bounds the memory of a batch of attempts.
_MAX_BATCH_COST = 2**20
# A pilot run estimates the acceptance rate. It has a fixed seed and does not bias the samples.
_PILOT_ATTEMPTS = 2000
# A Poisson count is further from its mean than _TAIL_DEVIATIONS standard deviations plus
# _TAIL_NODES with a probability below exp(-50).
_TAIL_DEVIATIONS, _TAIL_NODES = 10, 30


class ParityPoissonSampler:
    """Poisson counts with the rates ``exp(log_rates)``, given that ``counts @ rows`` is even.

    The counts also satisfy ``terms @ counts == target``. The first equation fixes the number of
    nodes, and any others are enforced by rejection.
    """

    def __init__(
        self, rows: IntArray, terms: IntArray, target: IntArray, log_rates: FloatArray
    ) -> None:
        row_rates = compute_tilted_rates(terms, target, log_rates)[0]
        patterns, pattern_indices = find_unique_rows(np.column_stack([terms.T, rows % 2]))
        self._terms, self._target = patterns[:, : len(terms)], target
        self._rates = rates = np.asarray(np.bincount(pattern_indices, row_rates), np.float64)
        self._pattern_indices = pattern_indices
        self._row_fractions = row_rates / rates[pattern_indices]
        self._pattern_rows = split_by_label(pattern_indices)

        target_parities = np.r_[target % 2, np.zeros(rows.shape[1], np.int64)]
        pivots, equations = _eliminate_mod_2(patterns.T % 2, target_parities, rates)
        self._first_pivot, *self._other_pivots = pivots
        self._non_pivots = np.setdiff1d(np.arange(len(rates)), pivots)
        # Floats, because numpy multiplies float matrices far faster than integer ones.
        self._flip_matrix = equations[1:, self._non_pivots].T.astype(np.float64)
        self._base_parities = equations[1:, -1]
        self._odd_log_odds = np.log(np.tanh(rates[self._other_pivots]))
        self._pivot_sampler = _PoissonWithParity(rates[self._other_pivots])

        max_batch_size = max(_MAX_BATCH_COST // len(rates), 1)
        pilot_size = min(_PILOT_ATTEMPTS, max_batch_size)
        acceptance_rate = self._propose_counts(pilot_size, create_rng(0))[1].mean()
        if len(rates) > _MAX_COST * acceptance_rate:
            raise ParameterError(
                "rejection sampling cannot make the degree sums of all "
                f"{rows.shape[1]} multilink types even under this joint degree distribution; use "
                "fixed_degrees or the null model 'degrees', or pass one distribution per type"
            )
        #: The estimated number of Poisson counts per sample.
        self.cost = len(rates) / acceptance_rate
        self._batch_size = min(math.ceil(1 / acceptance_rate), max_batch_size)

    def sample_counts(self, rng: np.random.Generator) -> IntArray:
        while True:
            counts, acceptance_probs = self._propose_counts(self._batch_size, rng)
            if len(accepted := np.flatnonzero(rng.random(self._batch_size) < acceptance_probs)):
                return self._split_pattern_counts(counts[accepted[0]], rng)

    def _propose_counts(self, size: int, rng: np.random.Generator) -> tuple[IntArray, FloatArray]:
        """Return the pattern counts of ``size`` attempts, and their acceptance probabilities."""
        counts = np.zeros((size, len(self._rates)), np.int64)
        counts[:, self._non_pivots] = non_pivot_counts = rng.poisson(
            self._rates[self._non_pivots], (size, len(self._non_pivots))
        )
        num_flips = ((non_pivot_counts & 1) @ self._flip_matrix).astype(np.int64)
        parities = (self._base_parities + num_flips) & 1
        counts[:, self._other_pivots] = self._pivot_sampler.sample_counts(parities, rng)
        counts[:, self._first_pivot] = remainder = self._target[0] - counts.sum(axis=1)
        log_pmf_ratios = _compute_log_pmf_ratio(remainder, self._rates[self._first_pivot])
        log_acceptance = parities @ self._odd_log_odds + log_pmf_ratios
        return counts, np.exp(log_acceptance) * (counts @ self._terms == self._target).all(axis=1)

    def _split_pattern_counts(self, counts: IntArray, rng: np.random.Generator) -> IntArray:
        row_counts = counts[self._pattern_indices]
        for pattern in np.flatnonzero(counts).tolist():
            if len(rows := self._pattern_rows[pattern]) > 1:
                row_counts[rows] = rng.multinomial(counts[pattern], self._row_fractions[rows])
        return row_counts


class _PoissonWithParity:
    """An inverse-transform sampler for Poisson counts, each conditioned on its parity.

    The CDFs are concatenated; that of ``rates[i]`` and parity b is offset by 2i + b.
    """

    def __init__(self, rates: FloatArray) -> None:
        counts, cumulative = [np.empty(0, np.int64)], [np.empty(0)]
        for rate in rates.tolist():
            half_width = _TAIL_DEVIATIONS * math.sqrt(rate) + _TAIL_NODES
            support = np.arange(max(int(rate - half_width), 0), int(rate + half_width))
            for parity in 0, 1:
                values = support[support % 2 == parity]
                sums = np.exp(_compute_log_pmf_ratio(values, rate)).cumsum()
                cumulative.append(len(counts) - 1 + sums / sums[-1])
                counts.append(values)
        self._counts, self._cumulative = np.concatenate(counts), np.concatenate(cumulative)

    def sample_counts(self, parities: IntArray, rng: np.random.Generator) -> IntArray:
        starts = 2 * np.arange(parities.shape[1]) + parities
        # Keep each point strictly above its offset, even if the addition rounds down.
        points = np.maximum(starts + rng.random(parities.shape), np.nextafter(starts, np.inf))
        return np.asarray(self._counts[self._cumulative.searchsorted(points)])


def _compute_log_pmf_ratio(counts: IntArray, rate: float) -> FloatArray:
    """Return the log of the Poisson pmf at ``counts`` divided by the pmf at the mode."""
    from scipy.special import gammaln  # slow to import, and most sampling does not need it

    mode = math.floor(rate)
    log_ratios = (counts - mode) * math.log(rate) - gammaln(counts.clip(0) + 1) + gammaln(mode + 1)
    return np.where(counts < 0, -np.inf, log_ratios)


def _eliminate_mod_2(
    term_parities: IntArray, target_parities: IntArray, rates: FloatArray
) -> tuple[list[int], BoolArray]:
    """Row-reduce ``term_parities @ counts == target_parities`` modulo 2.

    Return the pivots, most frequent first, and their equations. The parity of a pivot is the last
    entry of its equation, flipped by each odd non-pivot count that has a nonzero entry in it.
    """
    equations = np.column_stack([term_parities, target_parities]).astype(bool)
    pivots: list[int] = []
    while (is_independent := equations[len(pivots) :, :-1].any(axis=0)).any():
        step, pivot = len(pivots), int(np.where(is_independent, rates, -1).argmax())
        swap_index = step + int(equations[step:, pivot].argmax())
        equations[[step, swap_index]] = equations[[swap_index, step]]
        pivot_equation = equations[step].copy()
        equations[equations[:, pivot]] ^= pivot_equation
        equations[step] = pivot_equation
        pivots.append(pivot)
    if equations[len(pivots) :, -1].any():
        raise UnfeasibleError(
            "the degree sums of the multilink types cannot all be even for this number of nodes "
            "and degree distribution; add or remove a node, or change a degree"
        )
    return pivots, equations[: len(pivots)]
