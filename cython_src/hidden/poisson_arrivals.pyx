"""The node pairs whose fixed uniform q is small, regenerated from a seed instead of stored.

Each pair has a unit-rate Poisson process, and a point at time t gives the candidate value q = 1 -
exp(-t). Time is divided into slices. Each slice has a separate random stream, which assigns its
points to uniformly random pairs.
"""

import numpy as np

from libc.math cimport expm1
from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint64_t

from interrupts cimport poll_interrupt
from intrinsics cimport unlikely
from rng cimport Rng, draw_uint64, hash_uint64, map_to_range, to_unit_interval

cdef enum:
    POINT_COUNT_COLUMN = 3  # the column of `slices` after the three seed words


def generate_early_arrivals(
    const double[::1] weights not None,
    const uint64_t[:, ::1] slices not None,
    int64_t first_slice,
    double duration,
    int64_t capacity,
):
    """Return the pairs u < v and the q of the points with q < weights[u] * weights[v].

    A row of `slices` contains three seed words and a point count. The first row is the slice with
    index `first_slice`. `capacity` is an estimate of the result size and affects only the run time.
    """
    if slices.shape[1] != POINT_COUNT_COLUMN + 1:
        raise ValueError(
            f"slices must have {POINT_COUNT_COLUMN + 1} columns; got {slices.shape[1]}"
        )
    if slices.shape[0] and not 0 < weights.shape[0] <= UINT32_MAX:
        raise ValueError(
            f"weights must cover 1 to {UINT32_MAX} nodes; got {weights.shape[0]} nodes"
        )
    if capacity < 0:
        raise ValueError(f"capacity must be an integer >= 0; got {capacity}")
    cdef uint32_t n = weights.shape[0], u, v
    cdef int64_t index, count, row, work_done = 0
    cdef uint64_t bits, _
    cdef double min_q, offset, q
    cdef int64_t[:, ::1] rows
    cdef double[::1] uniforms
    cdef Rng rng
    while True:
        rows = pairs = np.empty((capacity + 1, 2), np.int64)
        uniforms = uniforms_array = np.empty(capacity + 1)
        count = 0
        with nogil:
            for index in range(slices.shape[0]):
                rng = Rng(slices[index, 0], slices[index, 1], slices[index, 2], 1)
                min_q = -expm1(-(first_slice + index) * duration)
                for _ in range(slices[index, POINT_COUNT_COLUMN]):
                    bits = draw_uint64(&rng)
                    u = map_to_range(&rng, bits >> 32, n)
                    v = map_to_range(&rng, <uint32_t>bits, n)
                    if unlikely(weights[u] * weights[v] > min_q):
                        # Hash the state, so that the stream does not depend on `weights`.
                        offset = to_unit_interval(hash_uint64(rng.c))
                        q = -expm1(-(first_slice + index + offset) * duration)
                        # Points beyond `capacity` overwrite one extra row but are still counted.
                        row = min(count, capacity)
                        rows[row, 0], rows[row, 1], uniforms[row] = min(u, v), max(u, v), q
                        count += (q < weights[u] * weights[v]) & (u != v)
                    poll_interrupt(&work_done, 1)
        if count <= capacity:
            return pairs[:count], uniforms_array[:count]
        capacity = count
