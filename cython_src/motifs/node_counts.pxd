# Per-node counts: a traversal that counts a pattern can also count the copies at each node.
#
# Such a kernel takes a flag `by_node`, and returns its total followed by one array for each orbit
# of the pattern. If `by_node` is false, the arrays are empty and the steps that fill them are
# skipped.

from libc.stdint cimport int32_t, int64_t

from path_ends cimport PathEnds
from ranked cimport Graph, Slot, allocate_zeros, choose_two, get_array_data


cdef inline int64_t* allocate_counts(list results, Py_ssize_t length, bint by_node) except? NULL:
    """Append a zeroed array to `results` and return its buffer, or NULL if not `by_node`."""
    results.append(allocate_zeros(length if by_node else 0))
    return <int64_t*>get_array_data(results[len(results) - 1]) if by_node else NULL


cdef inline void add_end_counts(const PathEnds* ends, int64_t* end_counts) noexcept nogil:
    """Add to `end_counts`, for each end node, the number of pairs of paths that end at it."""
    cdef Py_ssize_t i
    for i in range(ends.num_reached):
        end_counts[ends.reached[i]] += choose_two(ends.path_counts[ends.reached[i]])


cdef inline int64_t count_pairs_through(
    const Graph* graph, const PathEnds* ends, int32_t node, int32_t top
) noexcept nogil:
    """Count the pairs of paths with a common end in which one path has `node` as its middle."""
    cdef const Slot* far_end = &graph.slots[graph.spans[node].start]
    cdef int64_t total = 0
    while far_end.node != top:
        total += ends.path_counts[far_end.node] - 1
        far_end += 1
    return total


cdef inline void add_middle_counts(
    const Graph* graph, int32_t top, const int64_t* end_values, int64_t* middle_counts
) noexcept nogil:
    """For each path of `add_wedge_paths`, add its end's value to its middle node's count."""
    cdef Py_ssize_t slot
    cdef const Slot* far_end
    cdef int64_t total
    for slot in range(graph.spans[top].start, graph.spans[top].split):
        far_end, total = &graph.slots[graph.spans[graph.slots[slot].node].start], 0
        while far_end.node != top:
            total += end_values[far_end.node]
            far_end += 1
        middle_counts[graph.slots[slot].node] += total
