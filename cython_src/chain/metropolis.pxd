# The edge weight Q and the Metropolis acceptance test.

from libc.math cimport log
from libc.stdint cimport uint32_t, uint64_t

from edge_table cimport CandidateEdge, get_other_node, to_candidate
from intrinsics cimport unlikely
from rng cimport Rng, draw_uint64, to_unit_interval

cdef enum:
    QUANTILE_BITS = 8


cdef struct Metropolis:
    # ln(i / 256) for i in 0..256, which decides 255 of 256 moves without computing a logarithm.
    const double* log_quantiles
    # ln Q, symmetric, with one axis per endpoint; NULL without a correlation.
    const double* log_q
    # Each node's index along those axes.
    uint32_t* degree_indices
    size_t num_degrees


cdef inline const double* get_log_q_row(
    const Metropolis* metropolis, CandidateEdge candidate, size_t edge_size
) noexcept nogil:
    """Return ln Q of `candidate` for each degree index of the node at its replaced endpoint."""
    cdef size_t i, row = 0
    for i in range(edge_size - 1):
        row += metropolis.degree_indices[get_other_node(candidate, i, edge_size)]
        row *= metropolis.num_degrees
    return metropolis.log_q + row


cdef inline double get_log_q(
    const Metropolis* metropolis, const uint32_t* nodes, size_t edge_size
) noexcept nogil:
    cdef const double* log_q_row = get_log_q_row(metropolis, to_candidate(nodes), edge_size)
    return log_q_row[metropolis.degree_indices[nodes[1]]]


cdef inline bint draw_acceptance(
    const Metropolis* metropolis, double log_ratio, Rng* rng
) noexcept nogil:
    """Return True with probability min(1, exp(log_ratio))."""
    cdef uint64_t bits = draw_uint64(rng)
    cdef const double* bounds = metropolis.log_quantiles + (bits >> (64 - QUANTILE_BITS))
    cdef bint above_lower = log_ratio > bounds[0], above_upper = log_ratio >= bounds[1]
    if unlikely(above_lower != above_upper):
        return log_ratio > log(to_unit_interval(bits))
    return above_upper
