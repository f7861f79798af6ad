"""Test which degree sums are feasible for n samples from a pmf.

A sum must lie between n times the minimum degree and n times the maximum, and on the lattice that
the differences of the degrees generate. That is nearly always sufficient, but gaps remain near the
ends of the range and for small n. For scalar degrees, the gaps are found by solving the
change-making problem with at most n coins; for degree vectors, by enumerating every sum.

There are no false negatives. If the exact test is too expensive, a sum that passes the cheap tests
counts as feasible, and the sampler raises an error if it cannot reach that sum.
"""

import numpy as np

from ..core.network import BoolArray, FloatArray, IntArray
from ..core.row_operations import find_unique_rows, isin_rows
from .pmf import DegreePMF

# Amounts times coins: about a second. Sums so far from the ends of the range seldom have gaps.
_MAX_COST = 5e7
# A floor on the number of coins in the cost estimate, which also bounds the memory of the amounts.
_MIN_COST_PER_AMOUNT = 4
# Vector sums are enumerated only for small n, and only while that takes milliseconds.
_MAX_ENUMERATED_NODES = 16
_MAX_ENUMERATED_SUMS = 20_000
# With more columns, the entries in Euclid's algorithm can overflow int64.
_MAX_INT64_COLUMNS = 3


def mask_feasible_sums(pmf: DegreePMF, n: int, sums: IntArray) -> BoolArray:
    """Return whether each row of ``sums`` can be the sum of ``n`` samples from ``pmf``."""
    rows = pmf.rows
    if rows.shape[1] == 1:
        return _mask_feasible_scalar_sums(rows[:, 0], n, sums[:, 0])
    if (all_sums := _enumerate_sums(rows, n)) is not None:
        return isin_rows(sums, all_sums)
    in_range = ((n * rows.min(axis=0) <= sums) & (sums <= n * rows.max(axis=0))).all(axis=1)
    return np.asarray(in_range & _mask_lattice_points(rows - rows[0], sums - n * rows[0]))


def _mask_feasible_scalar_sums(degrees: IntArray, n: int, sums: IntArray) -> BoolArray:
    low, high = int(degrees[0]), int(degrees[-1])
    is_feasible = (n * low <= sums) & (sums <= n * high)
    has_every_degree = high - low + 1 == len(degrees)
    if has_every_degree:
        return is_feasible
    spacing = int(np.gcd.reduce(degrees - low))
    is_feasible &= (sums - n * low) % spacing == 0

    # Two degrees that differ by `spacing` reach every sum whose mean lies between them.
    above_mean = np.searchsorted(degrees, sums / n).clip(1, len(degrees) - 1)
    is_undecided = is_feasible & (degrees[above_mean] - degrees[above_mean - 1] > spacing)
    if is_undecided.any():
        # Start every node at the nearer end of the range. Each other degree is then a coin.
        nearest_bound = low if 2 * sums.mean() < n * (low + high) else high
        amounts = np.abs(sums[is_undecided] - n * nearest_bound) // spacing
        coins = np.abs(degrees - nearest_bound) // spacing
        coins = coins[(coins > 0) & (coins <= amounts.max())]
        if amounts.max() * max(len(coins), _MIN_COST_PER_AMOUNT) < _MAX_COST:
            min_counts = _compute_min_coin_counts(coins, int(amounts.max()))
            is_feasible[is_undecided] = min_counts[amounts] <= n
    return is_feasible


def _compute_min_coin_counts(coins: IntArray, max_amount: int) -> FloatArray:
    """Return the minimum number of coins for each amount in 0..max_amount; inf if impossible."""
    min_counts: FloatArray = np.r_[0, np.full(max_amount, np.inf)]
    for coin in coins.tolist():
        # Within a column, consecutive amounts differ by `coin`.
        grid = np.r_[min_counts, np.full(-len(min_counts) % coin, np.inf)].reshape(-1, coin)
        multiples: FloatArray = np.arange(len(grid), dtype=float)[:, None]
        min_counts = (np.minimum.accumulate(grid - multiples) + multiples).ravel()[
            : len(min_counts)
        ]
    return min_counts


def _enumerate_sums(rows: IntArray, n: int) -> IntArray | None:
    """Return every sum of ``n`` rows, or None if there are too many to enumerate."""
    if n > _MAX_ENUMERATED_NODES:
        return None
    sums = rows
    for _ in range(n - 1):
        if len(sums) * len(rows) > _MAX_ENUMERATED_SUMS:
            return None
        sums = find_unique_rows((sums[:, None] + rows).reshape(-1, rows.shape[1]))[0]
    return sums


def _mask_lattice_points(generators: IntArray, points: IntArray) -> BoolArray:
    """Return whether each point is an integer combination of the rows of ``generators``.

    For each column in turn, Euclid's algorithm leaves one generator with a nonzero entry there.
    The points are reduced modulo that generator, which is then removed.
    """
    if generators.shape[1] > _MAX_INT64_COLUMNS:
        generators, points = generators.astype(object), points.astype(object)
    generators = generators[np.abs(generators).sum(axis=1).argsort()]
    for column in range(generators.shape[1]):
        while len(nonzero := np.flatnonzero(generators[:, column])):
            pivot = nonzero[np.abs(generators[nonzero, column]).argmin()]
            divisor = generators[pivot].copy()
            generators[nonzero] -= generators[nonzero, column, None] // divisor[column] * divisor
            if generators[:, column].any():
                generators[pivot] = divisor  # the reduction above zeroed the pivot row
            else:
                points = points - points[:, column, None] // divisor[column] * divisor
    return np.asarray((points == 0).all(axis=1))
