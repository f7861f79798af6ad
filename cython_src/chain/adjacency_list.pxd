# Adjacency lists for chains with global constraints.
#
# Degrees are constant, so each stub has a fixed slot in one array, which stores the node at the
# other endpoint of its edge. An edge swap only permutes the contents of slots.

from libc.stdint cimport uint8_t, uint32_t

from state cimport Stub

cdef enum:
    # The directions in which a slot's edge can be traversed from the slot's node.
    OUT = 1
    IN = 2
    EITHER = 3


cdef struct AdjacencyList:
    size_t num_nodes
    uint32_t* first_slot  # per node, followed by the total number of slots
    uint32_t* neighbors  # per slot
    uint8_t* arcs  # per slot: OUT, IN or EITHER
    uint32_t* slots  # per stub, two for each edge


cdef inline uint32_t get_degree(const AdjacencyList* graph, uint32_t node) noexcept nogil:
    return graph.first_slot[node + 1] - graph.first_slot[node]


cdef inline uint32_t get_slot(const AdjacencyList* graph, Stub stub) noexcept nogil:
    return graph.slots[2 * stub.edge + stub.endpoint]


cdef inline Stub get_opposite_stub(Stub stub) noexcept nogil:
    return Stub(stub.edge, 1 - stub.endpoint)


cdef inline uint32_t get_stub_node(const AdjacencyList* graph, Stub stub) noexcept nogil:
    return graph.neighbors[get_slot(graph, get_opposite_stub(stub))]


cdef inline void swap_values(uint32_t* values, size_t first, size_t second) noexcept nogil:
    values[first], values[second] = values[second], values[first]


cdef inline void apply_adjacency_swap(
    const AdjacencyList* graph, Stub first, Stub second
) noexcept nogil:
    """Swap the nodes of two stubs. This operation is its own inverse."""
    swap_values(
        graph.neighbors,
        get_slot(graph, get_opposite_stub(first)),
        get_slot(graph, get_opposite_stub(second)),
    )
    swap_values(graph.neighbors, get_slot(graph, first), get_slot(graph, second))
    swap_values(graph.slots, 2 * first.edge + first.endpoint, 2 * second.edge + second.endpoint)
