# A sparse accumulator of the number of paths that end at each node. Clearing it takes time
# proportional to the number of nodes reached. Two 2-paths with the same ends form a 4-cycle, which
# is what most callers count.

from libc.stdint cimport int32_t, int64_t

from interrupts cimport CACHE_MISS_COST
from intrinsics cimport prefetch
from ranked cimport (
    MAX_EDGES_IN_CACHE, SLOT_LOOKAHEAD, SPAN_LOOKAHEAD, Graph, allocate_scratch, choose_two,
)


cdef struct PathEnds:
    int32_t* path_counts  # by end node
    int32_t* reached  # the nodes with a nonzero count
    Py_ssize_t num_reached


cdef inline PathEnds create_path_ends(Py_ssize_t num_nodes, list owner) except *:
    return PathEnds(
        <int32_t*>allocate_scratch(owner, num_nodes * sizeof(int32_t)),
        <int32_t*>allocate_scratch(owner, (num_nodes + 1) * sizeof(int32_t)),
        0,
    )


cdef inline bint has_two_lower_neighbors(const Graph* graph, Py_ssize_t node) noexcept nogil:
    """Return whether `node` can be the highest node of a cycle."""
    return graph.spans[node].split - graph.spans[node].start >= 2


cdef inline void add_path_end(PathEnds* ends, int32_t node) noexcept nogil:
    """Count a path to `node`. Branchless: `node` is always stored, and retained only if new."""
    cdef int32_t previous_count = ends.path_counts[node]
    ends.path_counts[node] = previous_count + 1
    ends.reached[ends.num_reached] = node
    ends.num_reached += previous_count == 0


cdef inline int64_t add_neighbor_paths(
    const Graph* graph, PathEnds* ends, int32_t node, int32_t top
) noexcept nogil:
    """Count a path to each neighbor of `node` below `top`, and return the number of paths.

    `top` must be a higher neighbor of `node`.
    """
    cdef Py_ssize_t start = graph.spans[node].start, slot = start
    while graph.slots[slot].node != top:
        add_path_end(ends, graph.slots[slot].node)
        slot += 1
    return slot - start


cdef inline int32_t get_lower_neighbor(const Graph* graph, Py_ssize_t slot) noexcept nogil:
    """Return the lower neighbor in `slot`, and prefetch for a traversal in ascending top order."""
    cdef Py_ssize_t edge = graph.slots[slot].edge
    if MAX_EDGES_IN_CACHE < graph.num_edges and edge + SPAN_LOOKAHEAD < graph.num_edges:
        prefetch(&graph.spans[graph.low[edge + SPAN_LOOKAHEAD]])
        prefetch(&graph.slots[graph.spans[graph.low[edge + SLOT_LOOKAHEAD]].start])
    return graph.slots[slot].node


cdef inline int64_t add_wedge_paths(const Graph* graph, PathEnds* ends, int32_t top) noexcept nogil:
    """Count every 2-path from `top` through lower nodes. Return the cost for `poll_interrupt`."""
    cdef Py_ssize_t slot
    cdef int64_t cost = 1
    for slot in range(graph.spans[top].start, graph.spans[top].split):
        cost += CACHE_MISS_COST + add_neighbor_paths(
            graph, ends, get_lower_neighbor(graph, slot), top
        )
    return cost


cdef inline int64_t count_pairs_and_clear(PathEnds* ends) noexcept nogil:
    """Return the number of pairs of paths with a common end, and reset `ends`."""
    cdef Py_ssize_t i
    cdef int64_t total = 0
    for i in range(ends.num_reached):
        total += choose_two(ends.path_counts[ends.reached[i]])
        ends.path_counts[ends.reached[i]] = 0
    ends.num_reached = 0
    return total
