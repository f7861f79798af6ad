"""Count patterns that consist of 2-paths with common ends, each from its highest node.

From each node `top`, every path (top, middle, far end) through lower nodes is counted at its far
end. Two paths with the same end form a 4-cycle. This is the traversal of Chiba and Nishizeki
(1985), which never enumerates the pairs of neighbors of a hub.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from node_counts cimport allocate_counts
from path_ends cimport (
    PathEnds, add_path_end, add_wedge_paths, count_pairs_and_clear, create_path_ends,
    get_lower_neighbor, has_two_lower_neighbors,
)
from ranked cimport (
    DOWNWARD, UPWARD, Graph, Slot, Span, allocate_scratch, allocate_zeros, check_length, choose_two,
    get_array_data, reverse_direction, unpack_graph,
)
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


cdef inline int64_t count_cycles_below(
    const Graph* graph, int32_t* marks, int32_t top, int64_t* end_counts, int64_t* cost
) except -1 nogil:
    """Count the 4-cycles whose highest node is `top`.

    Unless `end_counts` is NULL, each is also added to the entry of its far end. A node's mark is
    set to the start of top's span plus the number of paths that end at it. The marks from a lower
    top are smaller than that start, so they need no clearing.
    """
    cdef Span span = graph.spans[top]
    cdef Py_ssize_t slot
    cdef const Slot* first_slot
    cdef const Slot* far_end
    cdef int32_t node, mark
    cdef int64_t total = 0
    for slot in range(span.start, span.split):
        first_slot = far_end = &graph.slots[graph.spans[get_lower_neighbor(graph, slot)].start]
        while far_end.node != top:
            node = far_end.node
            mark = max(marks[node], span.start)
            marks[node] = mark + 1
            total += mark - span.start
            if end_counts != NULL:
                end_counts[node] += mark - span.start
            far_end += 1
        poll_interrupt(cost, CACHE_MISS_COST + (far_end - first_slot))
    return total


cdef inline void add_path_counts(
    const Graph* graph, const int32_t* marks, int32_t top, int64_t* cycle_counts, bint by_edge
) noexcept nogil:
    """Add each path's cycles to the count of its middle node or, if `by_edge`, of its edges.

    A path is in one cycle per other path to its end. `marks` is from `count_cycles_below`.
    """
    cdef Span span = graph.spans[top]
    cdef Py_ssize_t slot
    cdef const Slot* far_end
    cdef int64_t other_paths, middle_count
    for slot in range(span.start, span.split):
        far_end, middle_count = &graph.slots[graph.spans[graph.slots[slot].node].start], 0
        while far_end.node != top:
            other_paths = marks[far_end.node] - span.start - 1
            middle_count += other_paths
            if by_edge:
                cycle_counts[far_end.edge] += other_paths
            far_end += 1
        cycle_counts[far_end.edge if by_edge else graph.slots[slot].node] += middle_count


def count_four_cycles(ranked, bint by_node, ranges=None):
    """Count the 4-cycles; see `node_counts.pxd`. There is one orbit."""
    cdef list owner = [], results = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef int32_t* marks = <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t))
    cdef int64_t* cycle_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef Py_ssize_t top
    cdef int64_t num_cycles, total = 0, cost = 0
    with nogil:
        while claim_next_index(&work_range, &top):
            if not has_two_lower_neighbors(&graph, top):
                continue
            if not by_node:
                total += count_cycles_below(&graph, marks, top, NULL, &cost)
                continue
            num_cycles = count_cycles_below(&graph, marks, top, cycle_counts, &cost)
            if num_cycles:
                add_path_counts(&graph, marks, top, cycle_counts, False)
                cycle_counts[top] += num_cycles
                total += num_cycles
    return total, *results


def count_edge_four_cycles(ranked, ranges=None):
    """Count the 4-cycles that contain each edge."""
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef int32_t* marks = <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t))
    cdef Py_ssize_t top
    cdef int64_t cost = 0
    result = allocate_zeros(graph.num_edges)
    cdef int64_t* cycle_counts = <int64_t*>get_array_data(result)
    with nogil:
        while claim_next_index(&work_range, &top):
            if (
                has_two_lower_neighbors(&graph, top)
                and count_cycles_below(&graph, marks, top, NULL, &cost)
            ):
                add_path_counts(&graph, marks, top, cycle_counts, True)
    return result


cdef struct PathSums:
    # Sums over the paths (top, middle, far end) with a common far end.
    int64_t middle_tails  # the middle node's edges outside the cycle
    int64_t near_triangles  # the triangles on the edge (top, middle)
    int64_t far_triangles  # the triangles on the edge (middle, far end)


def count_cycle_extensions(ranked, const int64_t[::1] triangles, ranges=None):
    """Count, for each node, the choices of a 4-cycle through it and an extension of that cycle.

    In the first array, the extension is a third edge of the opposite node. In the second, it is a
    triangle on either of the opposite node's cycle edges. `triangles` is the result of
    `count_edge_triangles`.
    """
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    check_length(triangles, graph.num_edges, "triangles")
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef PathEnds ends = create_path_ends(graph.num_nodes, owner)
    cdef PathSums* sums = <PathSums*>allocate_scratch(owner, graph.num_nodes * sizeof(PathSums))
    cdef PathSums end_sums
    cdef Py_ssize_t top, slot, i
    cdef const Slot* far_end
    cdef int32_t node
    cdef int64_t num_paths, near_triangles, cost = 0
    results = allocate_zeros(graph.num_nodes), allocate_zeros(graph.num_nodes)
    cdef int64_t* tail_counts = <int64_t*>get_array_data(results[0])
    cdef int64_t* adjacent_triangles = <int64_t*>get_array_data(results[1])
    with nogil:
        while claim_next_index(&work_range, &top):
            if not has_two_lower_neighbors(&graph, top):
                continue
            poll_interrupt(&cost, add_wedge_paths(&graph, &ends, top))
            for slot in range(graph.spans[top].start, graph.spans[top].split):
                node, near_triangles = graph.slots[slot].node, triangles[graph.slots[slot].edge]
                far_end = &graph.slots[graph.spans[node].start]
                while far_end.node != top:
                    if ends.path_counts[far_end.node] > 1:
                        sums[far_end.node].middle_tails += count_noncycle_edges(&graph, node)
                        sums[far_end.node].near_triangles += near_triangles
                        sums[far_end.node].far_triangles += triangles[far_end.edge]
                    far_end += 1
            # Opposite a middle node are the middle nodes of the other paths to the same end.
            for slot in range(graph.spans[top].start, graph.spans[top].split):
                node, near_triangles = graph.slots[slot].node, triangles[graph.slots[slot].edge]
                far_end = &graph.slots[graph.spans[node].start]
                while far_end.node != top:
                    if ends.path_counts[far_end.node] > 1:
                        end_sums = sums[far_end.node]
                        tail_counts[node] += (
                            end_sums.middle_tails - count_noncycle_edges(&graph, node)
                        )
                        adjacent_triangles[node] += end_sums.near_triangles - near_triangles
                        adjacent_triangles[node] += end_sums.far_triangles - triangles[far_end.edge]
                    far_end += 1
            # Opposite either end is the other end, with its edges to the middle nodes.
            for i in range(ends.num_reached):
                node = ends.reached[i]
                num_paths = ends.path_counts[node]
                if num_paths > 1:
                    tail_counts[top] += choose_two(num_paths) * count_noncycle_edges(&graph, node)
                    tail_counts[node] += choose_two(num_paths) * count_noncycle_edges(&graph, top)
                    adjacent_triangles[top] += (num_paths - 1) * sums[node].far_triangles
                    adjacent_triangles[node] += (num_paths - 1) * sums[node].near_triangles
                    sums[node] = PathSums(0, 0, 0)
            count_pairs_and_clear(&ends)
    return results


cdef inline int64_t count_noncycle_edges(const Graph* graph, int32_t node) noexcept nogil:
    """Return the degree of `node` minus its two edges in a cycle."""
    return graph.spans[node].end - graph.spans[node].start - 2


def count_bifans(ranked):
    """Count the bi-fans: two sources with two common targets."""
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    cdef PathEnds ends = create_path_ends(graph.num_nodes, owner)
    cdef Py_ssize_t top
    cdef int64_t total = 0, cost = 0
    with nogil:
        for top in range(graph.num_nodes):
            if has_two_lower_neighbors(&graph, top):
                total += count_bifans_below(&graph, &ends, top, UPWARD, &cost)
                total += count_bifans_below(&graph, &ends, top, DOWNWARD, &cost)
    return total


cdef inline int64_t count_bifans_below(
    const Graph* graph, PathEnds* ends, int32_t top, int direction, int64_t* cost
) except -1 nogil:
    """Count the bi-fans whose highest node is `top` and whose arcs at `top` have `direction`."""
    cdef Py_ssize_t slot
    cdef int32_t middle
    cdef const Slot* far_end
    for slot in range(graph.spans[top].start, graph.spans[top].split):
        middle = get_lower_neighbor(graph, slot)
        if not graph.direction_bits[graph.slots[slot].edge] & direction:
            continue
        poll_interrupt(cost, CACHE_MISS_COST + graph.spans[middle].end - graph.spans[middle].start)
        far_end = &graph.slots[graph.spans[middle].start]
        while far_end.node != top:
            # The far end needs the same arc direction to `middle` as `top` has. Direction bits are
            # relative to the lower endpoint.
            if graph.direction_bits[far_end.edge] & (
                direction if far_end.node > middle else reverse_direction(direction)
            ):
                add_path_end(ends, far_end.node)
            far_end += 1
    return count_pairs_and_clear(ends)
