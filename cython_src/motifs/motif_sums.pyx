"""Sums over nodes and edges. `ranges`, where accepted, contains edge indices.

numpy would overflow at 64 bits, or need a temporary array with one entry per edge.
"""

from math import comb

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from int128 cimport Int128, add_int128, multiply_to_int128, to_int128, to_python_int
from interrupts cimport poll_interrupt
from ranked cimport (
    Graph, allocate_scratch, allocate_zeros, check_length, get_array_data, unpack_graph,
)
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


def compute_dot_product(const int64_t[::1] first not None, const int64_t[::1] second):
    """Return the dot product of `first` and `second`, exact up to 2^127."""
    check_length(second, first.shape[0], "second")
    cdef Py_ssize_t i
    cdef Int128 total = to_int128(0)
    with nogil:
        for i in range(first.shape[0]):
            add_int128(&total, multiply_to_int128(first[i], second[i]))
    return to_python_int(total)


def count_wedge_ends(ranked, ranges=None):
    """Count the wedges that end at each node: the sum of degree - 1 over its neighbors."""
    cdef Graph graph = unpack_graph(ranked)
    cdef const int64_t[::1] degree = ranked.degree
    check_length(degree, graph.num_nodes, "ranked.degree")
    cdef WorkRange work_range = create_work_range(ranges, graph.num_edges)
    cdef Py_ssize_t edge
    cdef int64_t cost = 0
    result = allocate_zeros(graph.num_nodes)
    cdef int64_t* sums = <int64_t*>get_array_data(result)
    with nogil:
        while claim_next_index(&work_range, &edge):
            poll_interrupt(&cost, 1)
            sums[graph.low[edge]] += degree[graph.high[edge]] - 1
            sums[graph.high[edge]] += degree[graph.low[edge]] - 1
    return result


def sum_incident_edges(ranked, const int64_t[::1] edge_values, ranges=None):
    """Sum `edge_values` over the edges of each node."""
    cdef Graph graph = unpack_graph(ranked)
    check_length(edge_values, graph.num_edges, "edge_values")
    cdef WorkRange work_range = create_work_range(ranges, graph.num_edges)
    cdef Py_ssize_t edge
    cdef int64_t cost = 0
    result = allocate_zeros(graph.num_nodes)
    cdef int64_t* sums = <int64_t*>get_array_data(result)
    with nogil:
        while claim_next_index(&work_range, &edge):
            poll_interrupt(&cost, 1)
            sums[graph.low[edge]] += edge_values[edge]
            sums[graph.high[edge]] += edge_values[edge]
    return result


def count_stars(const int64_t[::1] degrees not None, Py_ssize_t arms):
    """Return the exact sum of C(degree, arms), computing one binomial per distinct degree."""
    cdef Py_ssize_t node, degree, max_degree = 0
    cdef list owner = []
    with nogil:
        for node in range(degrees.shape[0]):
            max_degree = max(max_degree, degrees[node])
    if arms < 1 or max_degree > degrees.shape[0]:
        raise ValueError(
            f"arms must be >= 1, and degrees must be <= len(degrees) = {degrees.shape[0]}; "
            f"got arms={arms} and maximum degree {max_degree}"
        )
    cdef int32_t* frequency = <int32_t*>allocate_scratch(owner, (max_degree + 1) * sizeof(int32_t))
    with nogil:
        for node in range(degrees.shape[0]):
            if degrees[node] >= arms:
                frequency[degrees[node]] += 1
    total = 0
    for degree in range(arms, max_degree + 1):
        if frequency[degree]:
            total += frequency[degree] * comb(degree, arms)
    return total
