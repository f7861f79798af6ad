"""The sufficient statistics of a Monte Carlo test, in one pass and without temporary arrays."""

from libc.math cimport fabs, isnan
from libc.stdint cimport int64_t

from interrupts cimport poll_interrupt

# A bound on the relative difference between sums of the same terms in different orders.
cdef double RTOL = 1e-11
# Every double above this value is an integer.
cdef double MAX_EXACT_INTEGER = 2.0**53

# The columns of `references` and `sums`; see inference/accumulator.py.
cdef enum:
    OBSERVED, CENTER, SCALE, ATOL, NUM_REFERENCES

cdef enum:
    COUNT, TOTAL, SQUARES, GREATER, LESS, NUM_SUMS


cdef inline bint is_integer(double value) noexcept nogil:
    return fabs(value) < MAX_EXACT_INTEGER and value == <int64_t>value


cdef inline bint is_rounding_difference(double value, double other, double atol) noexcept nogil:
    """Return whether two unequal values differ only by rounding error. Integers are exact.

    Equal values fail the first test, which avoids an unpredictable branch.
    """
    cdef double difference = fabs(value - other)
    cdef bint is_close = (difference > 0) & (difference < max(RTOL * fabs(value), atol))
    return is_close and not (is_integer(value) and is_integer(other))


def add_samples(
    const double[:, ::1] samples not None,
    const double[:, ::1] references not None,
    double[:, ::1] sums not None,
):
    """Add each non-NaN value in `samples` to the row of `sums` for its hypothesis."""
    cdef Py_ssize_t sample, hypothesis, num_hypotheses = samples.shape[1]
    cdef double value, observed, center, deviation
    cdef int64_t work_done = 0
    if (references.shape[0], references.shape[1]) != (num_hypotheses, NUM_REFERENCES):
        raise ValueError(
            f"references must have shape ({num_hypotheses}, {<int>NUM_REFERENCES}); got "
            f"({references.shape[0]}, {references.shape[1]})"
        )
    if (sums.shape[0], sums.shape[1]) != (num_hypotheses, NUM_SUMS):
        raise ValueError(
            f"sums must have shape ({num_hypotheses}, {<int>NUM_SUMS}); got ({sums.shape[0]}, "
            f"{sums.shape[1]})"
        )
    with nogil:
        for sample in range(samples.shape[0]):
            poll_interrupt(&work_done, num_hypotheses)
            for hypothesis in range(num_hypotheses):
                value = samples[sample, hypothesis]
                if isnan(value):
                    continue
                observed, center = references[hypothesis, OBSERVED], references[hypothesis, CENTER]
                if is_rounding_difference(value, observed, references[hypothesis, ATOL]):
                    value = observed
                deviation = (value - center) * references[hypothesis, SCALE]
                if is_rounding_difference(value, center, references[hypothesis, ATOL]):
                    deviation = 0
                sums[hypothesis, COUNT] += 1
                sums[hypothesis, TOTAL] += deviation
                sums[hypothesis, SQUARES] += deviation * deviation
                sums[hypothesis, GREATER] += value >= observed
                sums[hypothesis, LESS] += value <= observed
