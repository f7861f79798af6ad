"""Rejection sampling of independent Poisson counts, conditioned on linear sums.

An attempt draws every count, computes the residual of each sum, and applies an acceptance test to
the residuals; degrees/conditional_poisson.py explains why this is exact. Each frequent degree
vector has a separate Poisson count. The rare vectors share one count, and each of those nodes draws
its vector from an alias table, so the unused vectors of a long tail cost nothing.
"""

import numpy as np

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport fabs, floor, log, round, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from numpy.random cimport bitgen_t

from interrupts cimport poll_interrupt
from intrinsics cimport multiply_high
from rng cimport Rng, draw_uint64, draw_uniform, seed_rng


cdef extern from "numpy/random/distributions.h" nogil:
    int64_t random_poisson(bitgen_t* bit_generator, double rate)
    double random_loggam(double x)

cdef enum:
    # A Poisson count exceeds its mean by MARGIN_DEVIATIONS standard deviations plus MARGIN_DRAWS
    # with probability below exp(-200). This bounds the size of `rare_draws`.
    MARGIN_DEVIATIONS = 40
    MARGIN_DRAWS = 200
    # The cost of one Poisson draw, in alias table draws.
    POISSON_COST = 16

# The tolerance for treating a residual as an integer. The caller verifies the sums exactly.
cdef double INTEGER_ATOL = 1e-4


def build_alias_table(const double[::1] rates):
    """Build Walker's alias table for `rates`.

    Entry i yields i if 64 random bits are below table[i, 0], and table[i, 1] otherwise. Each entry
    has the mass of the mean rate. A smaller rate is padded with mass from a larger one.
    """
    cdef Py_ssize_t count = rates.shape[0], i, small, large, num_small = 0, first_large = count
    table = np.empty((count, 2), np.uint64)
    cdef uint64_t[:, ::1] entries = table
    cdef double[::1] scaled_rates = np.empty(count)
    # Two stacks of unfinished entries: scaled rates below 1 at the front, the rest at the back.
    cdef uint32_t[::1] worklist = np.empty(count, np.uint32)
    cdef double total = 0
    with nogil:
        for i in range(count):
            total += rates[i]
        for i in range(count):
            scaled_rates[i] = rates[i] / total * count
            entries[i, 0], entries[i, 1] = 0, i
            if scaled_rates[i] < 1:
                worklist[num_small] = i
                num_small += 1
            else:
                first_large -= 1
                worklist[first_large] = i
        while num_small and first_large < count:
            small, large = worklist[num_small - 1], worklist[first_large]
            entries[small, 0] = <uint64_t>(scaled_rates[small] * 2.0 ** 64)
            entries[small, 1] = large
            scaled_rates[large] = max(0.0, scaled_rates[large] + scaled_rates[small] - 1)
            if scaled_rates[large] < 1:
                worklist[num_small - 1] = large
                first_large += 1
            else:
                num_small -= 1
    return table


cdef inline double compute_log_pmf_ratio(double count, double rate) noexcept nogil:
    """Return log(pmf(count) / pmf(mode)) for the Poisson distribution with mean `rate`."""
    cdef double mode = floor(rate)
    return (count - mode) * log(rate) - random_loggam(count + 1) + random_loggam(mode + 1)


def sample_poisson_counts(
    generator,
    const double[::1] rates,
    const uint64_t[:, ::1] aliases,
    double rare_rate,
    const double[:, ::1] coordinates,
    const double[::1] target,
    const double[:, ::1] acceptance,
    int64_t max_attempts,
):
    """Return Poisson counts followed by their residuals `target - coordinates @ counts`.

    The last len(aliases) degree vectors are rare: their rates sum to `rare_rate`, and they are
    drawn from `aliases`. Residual j must be an integer r >= 0. It is then accepted with probability
    `acceptance[j, r]`; or, if `acceptance` has one column, with probability pmf(r) / pmf(mode) of
    the Poisson distribution with mean `acceptance[j, 0]`. Return None if all `max_attempts`
    attempts are rejected.
    """
    cdef Py_ssize_t num_rare = aliases.shape[0], first_rare = rates.shape[0] - num_rare
    cdef Py_ssize_t max_draws = <Py_ssize_t>(
        rare_rate + MARGIN_DEVIATIONS * sqrt(rare_rate) + MARGIN_DRAWS
    )
    cdef Py_ssize_t row, j, i, num_draws
    result = np.zeros(rates.shape[0] + target.shape[0], np.int64)
    cdef int64_t[::1] counts = result
    cdef uint32_t[::1] rare_draws = np.empty(max_draws, np.uint32)
    cdef bitgen_t* bit_generator = <bitgen_t*>PyCapsule_GetPointer(
        generator.bit_generator.capsule, "BitGenerator"
    )
    cdef Rng rng = seed_rng(generator)
    cdef uint64_t bits, entry, choice
    cdef int64_t work_done = 0
    cdef double residual, rounded
    cdef bint is_accepted = False
    with nogil:
        while max_attempts > 0 and not is_accepted:
            max_attempts -= 1
            for row in range(first_rare):
                counts[row] = random_poisson(bit_generator, rates[row])
            num_draws = min(random_poisson(bit_generator, rare_rate), max_draws)
            for i in range(num_draws):
                # The high word of bits * num_rare selects the entry; the low word selects its
                # alias.
                bits = draw_uint64(&rng)
                entry = multiply_high(bits, num_rare)
                choice = aliases[entry, 1]
                # Use a mask, because a branch here is mispredicted half the time.
                choice ^= (choice ^ entry) & -<uint64_t>(bits * num_rare < aliases[entry, 0])
                rare_draws[i] = first_rare + choice
            for j in range(target.shape[0]):
                residual = target[j]
                for i in range(num_draws):
                    residual -= coordinates[j, rare_draws[i]]
                for row in range(first_rare):
                    residual -= coordinates[j, row] * counts[row]
                rounded = round(residual)
                if rounded < 0 or fabs(residual - rounded) > INTEGER_ATOL:
                    break
                if acceptance.shape[1] == 1:
                    if log(draw_uniform(&rng)) >= compute_log_pmf_ratio(rounded, acceptance[j, 0]):
                        break
                elif (
                    rounded >= acceptance.shape[1]
                    or draw_uniform(&rng) >= acceptance[j, <Py_ssize_t>rounded]
                ):
                    break
                counts[rates.shape[0] + j] = <int64_t>rounded
            else:
                is_accepted = True
                for i in range(num_draws):
                    counts[rare_draws[i]] += 1
            poll_interrupt(&work_done, POISSON_COST * (first_rare + 1) + num_draws)
    return result if is_accepted else None
