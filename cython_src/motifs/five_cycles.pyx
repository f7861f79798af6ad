"""Count 5-cycles, each as two 2-paths from its highest node and an edge between their ends.

This also counts closed walks around a triangle, which are then subtracted. A walk is added to a
node's count once per visit.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from int128 cimport Int128, add_int128, to_int128, to_python_int
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport prefetch
from node_counts cimport add_middle_counts, allocate_counts
from path_ends cimport (
    PathEnds, add_neighbor_paths, count_pairs_and_clear, create_path_ends, get_lower_neighbor,
)
from ranked cimport (
    SLOT_LOOKAHEAD, SPAN_LOOKAHEAD, Graph, Slot, Span, allocate_scratch, unpack_graph,
)
from triangle_walk cimport Triangle, TriangleWalk, create_triangle_walk, list_triangles
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


def count_five_cycles(ranked, bint by_node, ranges=None):
    """Count the 5-cycles; see `node_counts.pxd`. There is one orbit."""
    cdef list owner = [], results = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef PathEnds ends = create_path_ends(graph.num_nodes, owner)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    # By middle node, the paths through it; and by end node, the paths that end at its neighbors.
    cdef int32_t* middle_paths = <int32_t*>allocate_scratch(
        owner, graph.num_nodes * sizeof(int32_t)
    )
    cdef int64_t* neighbor_paths = <int64_t*>allocate_scratch(
        owner, by_node * graph.num_nodes * sizeof(int64_t)
    )
    cdef int64_t* cycle_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef Py_ssize_t top, slot, i
    cdef int32_t middle
    cdef Span span
    cdef int64_t num_walks, cost = 0
    cdef Int128 total = to_int128(0)
    with nogil:
        while claim_next_index(&work_range, &top):
            span = graph.spans[top]
            for slot in range(span.start, span.split):
                middle = get_lower_neighbor(&graph, slot)
                middle_paths[middle] = add_neighbor_paths(&graph, &ends, middle, top)
                poll_interrupt(&cost, CACHE_MISS_COST + middle_paths[middle])
            if by_node:
                num_walks = count_adjacent_ends(&graph, &ends, &cost, True, neighbor_paths)
                add_walk_counts(&graph, &ends, top, middle_paths, neighbor_paths, cycle_counts)
            else:
                num_walks = count_adjacent_ends(&graph, &ends, &cost, False, NULL)
            # Subtract the walks in which one path ends at the middle node of the other.
            for slot in range(span.start, span.split):
                middle = graph.slots[slot].node
                num_walks -= <int64_t>ends.path_counts[middle] * middle_paths[middle]
                middle_paths[middle] = 0
            count_pairs_and_clear(&ends)
            add_int128(&total, to_int128(num_walks))
            if by_node:
                cycle_counts[top] += num_walks
            for i in range(list_triangles(&graph, &walk, top)):
                add_int128(
                    &total,
                    to_int128(correct_triangle_walks(&graph, top, walk.triangles[i], cycle_counts)),
                )
    return to_python_int(total), *results


cdef inline int64_t count_adjacent_ends(
    const Graph* graph, const PathEnds* ends, int64_t* cost, bint by_node, int64_t* neighbor_paths
) except -1 nogil:
    """Count the pairs of paths with adjacent ends. If `by_node`, also set `neighbor_paths`."""
    cdef Py_ssize_t i, slot
    cdef Span span
    cdef int64_t node_paths, higher_paths, total = 0
    if by_node:
        for i in range(ends.num_reached):
            neighbor_paths[ends.reached[i]] = 0
    for i in range(ends.num_reached):
        if i + SPAN_LOOKAHEAD < ends.num_reached:
            prefetch(&graph.spans[ends.reached[i + SPAN_LOOKAHEAD]])
            prefetch(&graph.slots[graph.spans[ends.reached[i + SLOT_LOOKAHEAD]].split])
        span = graph.spans[ends.reached[i]]
        poll_interrupt(cost, CACHE_MISS_COST + span.end - span.split)
        node_paths, higher_paths = ends.path_counts[ends.reached[i]], 0
        for slot in range(span.split, span.end):
            higher_paths += ends.path_counts[graph.slots[slot].node]
            if by_node:
                neighbor_paths[graph.slots[slot].node] += node_paths
        if by_node:
            neighbor_paths[ends.reached[i]] += higher_paths
        total += node_paths * higher_paths
    return total


cdef inline void add_walk_counts(
    const Graph* graph,
    const PathEnds* ends,
    int32_t top,
    const int32_t* middle_paths,
    const int64_t* neighbor_paths,
    int64_t* cycle_counts,
) noexcept nogil:
    """Add the walks to the counts of the nodes below `top`.

    Walks in which one path ends at the middle node of the other are excluded.
    """
    cdef Py_ssize_t i, slot
    cdef const Slot* far_end
    cdef int32_t middle
    cdef int64_t num_paths
    for i in range(ends.num_reached):
        cycle_counts[ends.reached[i]] += (
            ends.path_counts[ends.reached[i]] * neighbor_paths[ends.reached[i]]
        )
    add_middle_counts(graph, top, neighbor_paths, cycle_counts)
    # An excluded walk is (top, x, far end, x, y), where x and y are adjacent middle nodes.
    for slot in range(graph.spans[top].start, graph.spans[top].split):
        middle = graph.slots[slot].node
        num_paths = ends.path_counts[middle]
        if num_paths == 0:
            continue
        cycle_counts[middle] -= 2 * num_paths * middle_paths[middle]  # as x
        far_end = &graph.slots[graph.spans[middle].start]
        while far_end.node != top:
            cycle_counts[far_end.node] -= num_paths
            cycle_counts[middle] -= middle_paths[far_end.node]  # as y
            far_end += 1


cdef inline int64_t correct_triangle_walks(
    const Graph* graph, int32_t a, Triangle triangle, int64_t* cycle_counts
) noexcept nogil:
    """Return the correction for the walks around a triangle a < b < c.

    The walk from c in which each path ends at the middle node of the other was subtracted twice.
    The walks whose paths have the same middle node remain: the triangle, plus an edge from it to a
    top above c. `cycle_counts` may be NULL.
    """
    cdef int32_t b = graph.slots[triangle.ab].node, c = graph.slots[triangle.ac].node
    cdef int64_t num_higher_edges = (
        subtract_higher_edges(graph, a, triangle.ac + 1, cycle_counts)
        + subtract_higher_edges(graph, b, triangle.bc + 1, cycle_counts)
        + subtract_higher_edges(graph, c, graph.spans[c].split, cycle_counts)
    )
    if cycle_counts != NULL:
        cycle_counts[a] += 2 - num_higher_edges
        cycle_counts[b] += 2 - num_higher_edges
        cycle_counts[c] += 1 - num_higher_edges
    return 1 - num_higher_edges


cdef inline int64_t subtract_higher_edges(
    const Graph* graph, int32_t node, int32_t first_slot, int64_t* cycle_counts
) noexcept nogil:
    """Subtract 1 at both endpoints of each edge of `node` from `first_slot` on.

    Return the number of these edges.
    """
    cdef Py_ssize_t slot, end = graph.spans[node].end
    if cycle_counts != NULL:
        cycle_counts[node] -= end - first_slot
        for slot in range(first_slot, end):
            cycle_counts[graph.slots[slot].node] -= 1
    return end - first_slot
