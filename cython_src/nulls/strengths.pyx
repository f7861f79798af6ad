"""Simulated annealing of the assignment of weights to edges, to match target node strengths.

The energy is the sum of squared strength errors, as in Milisav et al. (2025). A move swaps the
weights of two edges. The weights stay sorted while the edges are permuted, and the second edge is
drawn at a log-uniform distance in that order, so that small corrections are proposed as often as
large ones.
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport multiply_high, prefetch
from rng cimport Rng, draw_uint64, seed_rng

cdef enum:
    LOOKAHEAD = 16
    THRESHOLD_BITS = 10

# Quantiles of the exponential distribution. A move is accepted if its energy change is at most a
# random quantile times the temperature.
cdef const double[::1] THRESHOLDS = -np.log(
    (np.arange(1 << THRESHOLD_BITS) + 0.5) / (1 << THRESHOLD_BITS)
)


# An edge, with the indices of the two strengths that include its weight.
cdef struct Edge:
    uint32_t first, second, edge_id


cdef inline size_t select_partner(
    size_t index, size_t num_edges, size_t num_scales, uint64_t bits
) noexcept nogil:
    """Return an index within a random power of two of `index`, or `index` if out of range."""
    cdef size_t max_distance = <size_t>2 << multiply_high(bits, num_scales)
    cdef size_t distance = 1 + ((bits >> 1) & (max_distance - 1))
    cdef size_t other_index = index + distance if bits & 1 else index - distance
    return other_index if other_index < num_edges else index


cdef inline void attempt_weight_swap(
    Edge* edges,
    const double* weights,
    double* errors,
    size_t index,
    size_t other_index,
    double threshold,
) noexcept nogil:
    cdef Edge edge = edges[index], other_edge = edges[other_index]
    cdef double change = weights[other_index] - weights[index]
    # A strength that includes both edges does not change.
    cdef int num_shared = (
        (edge.first == other_edge.first) + (edge.first == other_edge.second)
        + (edge.second == other_edge.first) + (edge.second == other_edge.second)
    )
    cdef double imbalance = (
        errors[edge.first] + errors[edge.second]
        - errors[other_edge.first] - errors[other_edge.second]
    )
    if 2 * change * (imbalance + (2 - num_shared) * change) <= threshold:
        errors[edge.first] += change
        errors[edge.second] += change
        errors[other_edge.first] -= change
        errors[other_edge.second] -= change
        edges[index], edges[other_index] = other_edge, edge


def anneal_strengths(
    uint32_t[:, ::1] edges,
    const double[::1] weights,
    double[::1] errors,
    const double[::1] temperatures,
    generator,
):
    """Permute `edges` in place, where edges[i] has weights[i] and `weights` is ascending.

    An edge is a row (strength index, strength index, arbitrary ID). `errors` contains each strength
    minus its target, and is updated in place. One sweep runs at each of the `temperatures`.
    """
    cdef size_t num_edges = edges.shape[0]
    cdef size_t num_scales = max(int(num_edges).bit_length() - 1, 1), i, sweep
    if edges.shape[1] != 3 or <size_t>weights.shape[0] != num_edges:
        raise ValueError(
            f"edges must have shape ({weights.shape[0]}, 3), one row per weight; got "
            f"{np.shape(edges)}"
        )
    for i in range(num_edges):
        if max(edges[i, 0], edges[i, 1]) >= <size_t>errors.shape[0]:
            raise ValueError(
                f"edges[{i}] has strength index {max(edges[i, 0], edges[i, 1])}, out of range for "
                f"errors of length {errors.shape[0]}"
            )
    if num_edges < 2:
        return
    cdef Edge* rows = <Edge*>&edges[0, 0]
    cdef Rng rng = seed_rng(generator)
    cdef size_t[LOOKAHEAD] partners
    cdef size_t prefetch_index
    cdef int64_t work_done = 0
    with nogil:
        for sweep in range(<size_t>temperatures.shape[0]):
            for i in range(<size_t>LOOKAHEAD):
                partners[i] = select_partner(
                    i % num_edges, num_edges, num_scales, draw_uint64(&rng)
                )
            for i in range(num_edges):
                prefetch_index = partners[(i + LOOKAHEAD // 2) % LOOKAHEAD]
                prefetch(&errors[rows[prefetch_index].first])
                prefetch(&errors[rows[prefetch_index].second])
                attempt_weight_swap(
                    rows, &weights[0], &errors[0], i, partners[i % LOOKAHEAD],
                    temperatures[sweep] * THRESHOLDS[draw_uint64(&rng) >> (64 - THRESHOLD_BITS)],
                )
                prefetch_index = min(i + LOOKAHEAD, num_edges - 1)
                prefetch(&errors[rows[prefetch_index].first])
                prefetch(&errors[rows[prefetch_index].second])
                prefetch_index = partners[i % LOOKAHEAD] = select_partner(
                    prefetch_index, num_edges, num_scales, draw_uint64(&rng)
                )
                prefetch(rows + prefetch_index)
                prefetch(&weights[prefetch_index])
                poll_interrupt(&work_done, CACHE_MISS_COST)
