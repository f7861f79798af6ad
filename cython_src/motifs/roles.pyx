"""The per-node counts from which `motifs/triad_roles.py` computes the triad roles.

The direction of an edge, seen from one endpoint, is 0 for outgoing, 1 for incoming and 2 for
mutual.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t

from interrupts cimport poll_interrupt
from ranked cimport Graph, Slot, Span, allocate_zeros, check_length, reverse_direction, unpack_graph
from triangle_walk cimport TriangleWalk, create_triangle_walk, list_triangles
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()

cdef enum:
    NUM_DIRECTIONS = 3
    # A role is an unordered pair of directions at the node, and that of the opposite edge.
    NUM_TRIANGLE_ROLES = 15


cdef inline int get_upward_direction(const Graph* graph, Slot slot) noexcept nogil:
    return graph.direction_bits[slot.edge] - 1


cdef inline int get_downward_direction(const Graph* graph, Slot slot) noexcept nogil:
    return reverse_direction(graph.direction_bits[slot.edge]) - 1


def sum_by_direction(ranked, const int64_t[::1] values, int64_t[:, ::1] sums not None, ranges=None):
    """Add to `sums[direction, node]` the `values` of the node's neighbors in that direction."""
    cdef Graph graph = unpack_graph(ranked)
    check_length(values, graph.num_nodes, "values")
    if (sums.shape[0], sums.shape[1]) != (NUM_DIRECTIONS, graph.num_nodes):
        raise ValueError(
            f"sums must have shape ({NUM_DIRECTIONS}, {graph.num_nodes}); "
            f"got ({sums.shape[0]}, {sums.shape[1]})"
        )
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef Py_ssize_t node, i
    cdef Span span
    cdef int direction
    cdef int64_t cost = 0
    with nogil:
        while claim_next_index(&work_range, &node):
            span = graph.spans[node]
            poll_interrupt(&cost, 1 + span.end - span.start)
            for i in range(span.start, span.split):
                direction = get_downward_direction(&graph, graph.slots[i])
                sums[direction, node] += values[graph.slots[i].node]
            for i in range(span.split, span.end):
                direction = get_upward_direction(&graph, graph.slots[i])
                sums[direction, node] += values[graph.slots[i].node]


def count_triangle_roles(ranked, const int64_t[::1] role_indices, ranges=None):
    """Count, for each of the 15 roles and each node, the triangles in which it has that role.

    `role_indices[9 ab + 3 ac + bc]` is the role of a, where ab, ac and bc are the directions of the
    edges of the triangle abc.
    """
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    check_length(role_indices, NUM_DIRECTIONS**3, "role_indices")
    if not 0 <= min(role_indices) <= max(role_indices) < NUM_TRIANGLE_ROLES:
        raise ValueError(
            f"role_indices must be in 0..{NUM_TRIANGLE_ROLES - 1}; "
            f"got values in {min(role_indices)}..{max(role_indices)}"
        )
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a, i
    cdef Slot ab, ac, bc
    cdef int key_a, key_b, key_c
    result = allocate_zeros(NUM_TRIANGLE_ROLES * graph.num_nodes).reshape(
        NUM_TRIANGLE_ROLES, graph.num_nodes
    )
    cdef int64_t[:, ::1] counts = result
    with nogil:
        while claim_next_index(&work_range, &a):
            for i in range(list_triangles(&graph, &walk, a)):
                ab, ac = graph.slots[walk.triangles[i].ab], graph.slots[walk.triangles[i].ac]
                bc = graph.slots[walk.triangles[i].bc]
                key_a = (
                    9 * get_upward_direction(&graph, ab)
                    + 3 * get_upward_direction(&graph, ac)
                    + get_upward_direction(&graph, bc)
                )
                key_b = (
                    9 * get_downward_direction(&graph, ab)
                    + 3 * get_upward_direction(&graph, bc)
                    + get_upward_direction(&graph, ac)
                )
                key_c = (
                    9 * get_downward_direction(&graph, ac)
                    + 3 * get_downward_direction(&graph, bc)
                    + get_upward_direction(&graph, ab)
                )
                counts[role_indices[key_a], a] += 1
                counts[role_indices[key_b], ab.node] += 1
                counts[role_indices[key_c], ac.node] += 1
    return result
