# Enumerates each triangle once, from its lowest node.
#
# The higher neighbors of a node a are marked. Each marked node c among the higher neighbors of a
# marked node b then closes a triangle a < b < c.

from libc.stdint cimport int32_t, int64_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport prefetch
from ranked cimport MAX_EDGES_IN_CACHE, Graph, Span, allocate_scratch, choose_two


cdef enum:
    # Like SPAN_LOOKAHEAD and SLOT_LOOKAHEAD, but in nodes, each of which has several edges.
    NODE_SPAN_LOOKAHEAD = 8
    NODE_SLOT_LOOKAHEAD = 4


cdef struct Triangle:
    # For nodes a < b < c, the slots of b and c in a's span, and the slot of c in b's span.
    int32_t ab
    int32_t ac
    int32_t bc


cdef struct TriangleWalk:
    Triangle* triangles  # the triangles of the most recent node a
    # The marks: each node's slot in the span of its most recent lower neighbor a.
    int32_t* slot_by_node
    int64_t cost


cdef inline TriangleWalk create_triangle_walk(const Graph* graph, list owner) except *:
    # Each triangle of a has a distinct pair of higher neighbors of a, and a distinct edge bc.
    cdef int64_t max_triangles = min(choose_two(graph.max_higher_degree), graph.num_edges)
    return TriangleWalk(
        <Triangle*>allocate_scratch(owner, (max_triangles + 1) * sizeof(Triangle)),
        <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t)),
        0,
    )


cdef inline void prefetch_neighbors(
    const Graph* graph, TriangleWalk* walk, Py_ssize_t a
) noexcept nogil:
    cdef Py_ssize_t slot, span_node = a + NODE_SPAN_LOOKAHEAD, slot_node = a + NODE_SLOT_LOOKAHEAD
    for slot in range(graph.spans[span_node].split, graph.spans[span_node].end):
        prefetch(&graph.spans[graph.slots[slot].node])
        prefetch(&walk.slot_by_node[graph.slots[slot].node])
    for slot in range(graph.spans[slot_node].split, graph.spans[slot_node].end):
        prefetch(&graph.slots[graph.spans[graph.slots[slot].node].split])


cdef inline Py_ssize_t list_triangles(
    const Graph* graph, TriangleWalk* walk, Py_ssize_t a
) except -1 nogil:
    """Store the triangles whose lowest node is `a` in `walk`, sorted by (b, c).

    Return their number. `a` must increase between calls, so that stale marks are ignored.
    """
    return find_triangles(graph, walk, a, True)


cdef inline Py_ssize_t find_triangles(
    const Graph* graph, TriangleWalk* walk, Py_ssize_t a, bint should_store
) except -1 nogil:
    """Count the triangles of `list_triangles`, and store them only if `should_store`."""
    cdef Span span_a = graph.spans[a], span_b
    cdef Py_ssize_t ab, bc, count = 0
    cdef int32_t ac
    cdef int64_t cost = 1
    if MAX_EDGES_IN_CACHE < graph.num_edges and a + NODE_SPAN_LOOKAHEAD < graph.num_nodes:
        prefetch_neighbors(graph, walk, a)
    if span_a.end - span_a.split < 2:
        return 0
    for ab in range(span_a.split, span_a.end):
        walk.slot_by_node[graph.slots[ab].node] = ab
    for ab in range(span_a.split, span_a.end - 1):
        span_b = graph.spans[graph.slots[ab].node]
        cost += span_b.end - span_b.split + CACHE_MISS_COST
        for bc in range(span_b.split, span_b.end):
            ac = walk.slot_by_node[graph.slots[bc].node]
            if should_store:  # store unconditionally: a branch on `ac` would often be mispredicted
                walk.triangles[count] = Triangle(ab, ac, bc)
            count += ac >= span_a.split
    # Include the caller's cost of processing each triangle.
    poll_interrupt(&walk.cost, cost + CACHE_MISS_COST * count)
    return count
