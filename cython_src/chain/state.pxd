# The state of a Markov chain, shared by all move types. An edge may be a hyperedge.

from libc.stdint cimport int64_t, uint32_t

from edge_table cimport EdgeTable, get_record, hash_edge, insert_edge, remove_edge, to_candidate
from metropolis cimport Metropolis
from rng cimport Rng
from schedule cimport Range, ScheduleCursor


cdef struct Stub:
    uint32_t edge, endpoint


# With a stub list, a proposal stores positions in the `edge` fields and ignores `endpoint`.
cdef struct EdgeSwap:
    Stub first, second


cdef struct EdgeType:
    Range edges
    int64_t has_two_stub_classes  # whether its two endpoints differ in stub class


cdef struct ChainState:
    # The first `num_movable` edges move. The rest are fixed pairs, which no edge may occupy.
    EdgeTable edges
    size_t num_movable
    const EdgeType* types
    size_t num_types
    # Whether an edge of another type, or an opposite arc, can occupy a proposed pair.
    bint has_competing_edges
    ScheduleCursor cursor
    Metropolis metropolis
    Rng rng
    # The stub at each position, or NULL if positions are edge indices. Each position keeps its
    # node.
    Stub* stub_list
    void* constraints  # see constraints.pxd; NULL if every state is allowed
    int64_t num_accepted


# The compile-time constants of one specialization of a loop.
cdef struct LoopSpecialization:
    size_t edge_size
    bint is_uniform  # no correlation and no stub list
    bint use_prefetch
    bint is_constrained


cdef inline LoopSpecialization specialize_uniform(bint use_prefetch) noexcept nogil:
    return LoopSpecialization(
        edge_size=2, is_uniform=True, use_prefetch=use_prefetch, is_constrained=False
    )


cdef inline LoopSpecialization specialize_constrained(bint use_prefetch) noexcept nogil:
    return LoopSpecialization(
        edge_size=2, is_uniform=False, use_prefetch=use_prefetch, is_constrained=True
    )


cdef inline LoopSpecialization specialize_general(
    size_t edge_size, bint use_prefetch
) noexcept nogil:
    return LoopSpecialization(
        edge_size=edge_size, is_uniform=False, use_prefetch=use_prefetch, is_constrained=False
    )


cdef inline const EdgeType* get_edge_type(const ChainState* state, size_t edge) noexcept nogil:
    cdef size_t low = 0, high = state.num_types, middle
    while high - low > 1:
        middle = (low + high) // 2
        if <size_t>state.types[middle].edges.start <= edge:
            low = middle
        else:
            high = middle
    return state.types + low


cdef inline uint32_t* get_node_pointer(
    const ChainState* state, Stub stub, size_t edge_size
) noexcept nogil:
    return get_record(&state.edges, stub.edge, edge_size) + stub.endpoint


cdef inline void replace_node(
    const ChainState* state, Stub stub, uint32_t node, size_t edge_size
) noexcept nogil:
    """Assign `stub` to `node`, even if this creates a temporary parallel edge."""
    cdef uint32_t* nodes = get_record(&state.edges, stub.edge, edge_size)
    remove_edge(&state.edges, nodes, edge_size)
    nodes[stub.endpoint] = node
    insert_edge(&state.edges, stub.edge, hash_edge(to_candidate(nodes), edge_size), edge_size)


cdef inline void swap_nodes(
    const ChainState* state, EdgeSwap stubs, size_t edge_size
) noexcept nogil:
    """Apply a swap without checking that the result is valid."""
    cdef uint32_t first_node = get_node_pointer(state, stubs.first, edge_size)[0]
    replace_node(state, stubs.first, get_node_pointer(state, stubs.second, edge_size)[0], edge_size)
    replace_node(state, stubs.second, first_node, edge_size)


cdef inline void swap_stub_positions(const ChainState* state, EdgeSwap proposal) noexcept nogil:
    """Update the stub list so that both positions of `proposal` keep their nodes."""
    cdef size_t first = proposal.first.edge, second = proposal.second.edge
    cdef Stub* stubs = state.stub_list
    if stubs != NULL:
        stubs[first], stubs[second] = stubs[second], stubs[first]
