"""Count the patterns that lie within the neighborhood of a node.

The apexes of the edge uv are the neighbors of v within the neighborhood of u, so the traversals
that find triangles and 4-cycles in a graph find 4-cliques and wheels in the apex lists.
`node_counts.pxd` describes the return values.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from int128 cimport Int128, add_int128, to_int128, to_python_int
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from node_counts cimport add_end_counts, allocate_counts
from path_ends cimport PathEnds, add_path_end, count_pairs_and_clear, create_path_ends
from ranked cimport Graph, Slot, allocate_scratch, choose_two
from triangle_lists_view cimport PackedLists, TriangleListsView, unpack_lists
from triangle_walk cimport TriangleWalk, create_triangle_walk, list_triangles
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


cdef inline int64_t count_apexes(PackedLists apexes, int32_t edge) noexcept nogil:
    return apexes.starts[edge + 1] - apexes.starts[edge]


def count_clique_pairs(lists, bint by_node, ranges=None):
    """Count the pairs of 4-cliques that share a triangle abc, from the common apexes of ab and ac.

    The orbits are the shared triangle and the two other nodes. A third array counts, for each node,
    the choices of a 4-clique that contains it, a clique edge that does not, and an apex of that
    edge outside the clique.
    """
    cdef list owner = [], results = []
    cdef TriangleListsView view = unpack_lists(lists)
    cdef Graph graph = view.graph
    cdef PackedLists apexes = view.apexes
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef int32_t* marks = <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t))
    cdef int64_t* shared_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef int64_t* apex_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef int64_t* extension_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef Py_ssize_t a, i, index
    cdef Slot ab, ac, bc
    cdef int32_t apex, mark = 0
    cdef int64_t num_fourth_nodes, cost = 0
    cdef Int128 total = to_int128(0)
    with nogil:
        while claim_next_index(&work_range, &a):
            for i in range(list_triangles(&graph, &walk, a)):
                ab, ac = graph.slots[walk.triangles[i].ab], graph.slots[walk.triangles[i].ac]
                if mark != ab.edge + 1:  # the triangles on ab are consecutive, and reuse the marks
                    mark = ab.edge + 1
                    for index in range(apexes.starts[ab.edge], apexes.starts[ab.edge + 1]):
                        marks[apexes.items[index]] = mark
                num_fourth_nodes = 0
                for index in range(apexes.starts[ac.edge], apexes.starts[ac.edge + 1]):
                    num_fourth_nodes += marks[apexes.items[index]] == mark
                poll_interrupt(&cost, count_apexes(apexes, ac.edge))
                add_int128(&total, to_int128(choose_two(num_fourth_nodes)))
                if not by_node or num_fourth_nodes == 0:
                    continue
                shared_counts[a] += choose_two(num_fourth_nodes)
                shared_counts[ab.node] += choose_two(num_fourth_nodes)
                shared_counts[ac.node] += choose_two(num_fourth_nodes)
                for index in range(apexes.starts[ac.edge], apexes.starts[ac.edge + 1]):
                    apex = apexes.items[index]
                    apex_counts[apex] += (marks[apex] == mark) * (num_fourth_nodes - 1)
                bc = graph.slots[walk.triangles[i].bc]
                extension_counts[a] += num_fourth_nodes * (count_apexes(apexes, bc.edge) - 2)
                extension_counts[ab.node] += num_fourth_nodes * (count_apexes(apexes, ac.edge) - 2)
                extension_counts[ac.node] += num_fourth_nodes * (count_apexes(apexes, ab.edge) - 2)
    return to_python_int(total), *results


def count_wheels(lists, bint by_node, ranges=None):
    """Count the 4-cycles among the neighbors of each node. The orbits are rim and center.

    The rim paths (top, middle, far end) follow the apexes of the spokes. Two paths with a common
    end form a wheel.
    """
    cdef list owner = [], results = []
    cdef TriangleListsView view = unpack_lists(lists)
    cdef Graph graph = view.graph
    cdef PackedLists apexes = view.apexes
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef PathEnds ends = create_path_ends(graph.num_nodes, owner)
    cdef int64_t* spoke_start = <int64_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int64_t))
    cdef int64_t* rim_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef int64_t* center_counts = allocate_counts(results, graph.num_nodes, by_node)
    cdef Py_ssize_t center, slot, index, end_index
    cdef Slot top
    cdef int32_t middle
    cdef int64_t num_wheels, cost = 0
    cdef Int128 total = to_int128(0)
    with nogil:
        while claim_next_index(&work_range, &center):
            if view.bases.starts[center + 1] - view.bases.starts[center] < 4:
                continue  # each of the 4 rim edges is a base of the center
            for slot in range(graph.spans[center].start, graph.spans[center].end):
                spoke_start[graph.slots[slot].node] = apexes.starts[graph.slots[slot].edge]
            for slot in range(graph.spans[center].start, graph.spans[center].end):
                top = graph.slots[slot]
                poll_interrupt(&cost, CACHE_MISS_COST)
                for index in range(apexes.starts[top.edge], apexes.starts[top.edge + 1]):
                    middle = apexes.items[index]
                    if middle > top.node:
                        break
                    end_index = spoke_start[middle]
                    while apexes.items[end_index] != top.node:
                        add_path_end(&ends, apexes.items[end_index])
                        end_index += 1
                    poll_interrupt(&cost, 1 + end_index - spoke_start[middle])
                if by_node:
                    add_end_counts(&ends, rim_counts)
                    add_rim_middle_counts(apexes, spoke_start, &ends, top, rim_counts)
                num_wheels = count_pairs_and_clear(&ends)
                add_int128(&total, to_int128(num_wheels))
                if by_node:
                    rim_counts[top.node] += num_wheels
                    center_counts[center] += num_wheels
    return to_python_int(total), *results


cdef inline void add_rim_middle_counts(
    PackedLists apexes,
    const int64_t* spoke_start,
    const PathEnds* ends,
    Slot top,
    int64_t* rim_counts,
) noexcept nogil:
    """Add to each path's middle node one wheel per other path from `top` to the same end."""
    cdef Py_ssize_t index, end_index
    cdef int32_t middle
    cdef int64_t total
    for index in range(apexes.starts[top.edge], apexes.starts[top.edge + 1]):
        middle = apexes.items[index]
        if middle > top.node:
            break
        end_index, total = spoke_start[middle], 0
        while apexes.items[end_index] != top.node:
            total += ends.path_counts[apexes.items[end_index]] - 1
            end_index += 1
        rim_counts[middle] += total
