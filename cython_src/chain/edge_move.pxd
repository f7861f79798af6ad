# Bianconi's move, which changes degrees: remove an edge and insert a random absent one.
#
# Under this move a hub gains about one edge per sweep. A *transfer* instead moves one endpoint of
# the edge to the node of a random stub, so a hub gains and loses edges in proportion to its degree.
# The caller's weights correct for that proposal bias.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t, uint64_t

from edge_table cimport (
    CandidateEdge,
    get_record,
    has_edge,
    hash_edge,
    insert_edge,
    is_self_loop,
    prefetch_current_bucket,
    prefetch_home_bucket,
    remove_edge,
    to_candidate,
)
from intrinsics cimport prefetch, unlikely
from metropolis cimport draw_acceptance, get_log_q
from rng cimport draw_bounded_int, draw_uint64, map_to_range
from schedule cimport advance_cursor
from state cimport ChainState, EdgeType, LoopSpecialization, Stub, get_edge_type, get_node_pointer

cdef enum:
    MOVE_LOOKAHEAD = 32
    EDGE_SIZE_LIMIT = 64
    NO_STUB = -1


# A stub class: the range of eligible nodes, and the increment (`stride`) of a node's state per
# stub.
cdef struct StubClass:
    uint32_t first_node, num_nodes, first_state, stride


cdef struct DegreeState:
    const StubClass* classes  # per edge type: the class of endpoint 0, then that of the others
    uint32_t* states  # a node's degrees under one distribution, as an index into `log_weights`
    const double* log_weights  # -inf outside the support
    # With a correlation, a linked list of each node's stubs. Stub s belongs to edge s // edge_size.
    int32_t* first_stub
    int32_t* next_stub
    bint is_transfer


cdef struct EdgeMove:
    uint32_t edge
    const StubClass* classes
    # For a transfer: the endpoint that moves, and the stub whose node it takes.
    uint32_t endpoint
    Stub source
    uint32_t nodes[EDGE_SIZE_LIMIT]


cdef inline void propose_move(
    ChainState* state, const DegreeState* degrees, EdgeMove* move, LoopSpecialization spec
) noexcept nogil:
    cdef size_t endpoint
    cdef uint64_t bits = 0
    cdef const StubClass* stub_class
    move.edge = advance_cursor(&state.cursor, &state.rng)
    cdef const EdgeType* edge_type = get_edge_type(state, move.edge)
    move.classes = degrees.classes + 2 * (edge_type - state.types)
    if degrees.is_transfer:
        move.endpoint = draw_bounded_int(&state.rng, spec.edge_size)
        move.source.edge = (
            edge_type.edges.start + draw_bounded_int(&state.rng, edge_type.edges.count)
        )
        move.source.endpoint = (
            move.endpoint
            if edge_type.has_two_stub_classes
            else draw_bounded_int(&state.rng, spec.edge_size)
        )
        if spec.use_prefetch:
            prefetch(get_node_pointer(state, move.source, spec.edge_size))
        return
    for endpoint in range(spec.edge_size):
        bits = bits >> 32 if endpoint % 2 else draw_uint64(&state.rng)
        stub_class = move.classes + (endpoint > 0)
        move.nodes[endpoint] = (
            stub_class.first_node + map_to_range(&state.rng, <uint32_t>bits, stub_class.num_nodes)
        )


cdef inline void resolve_transfer_nodes(
    const ChainState* state, const DegreeState* degrees, EdgeMove* move, size_t edge_size
) noexcept nogil:
    """Fill `move.nodes` for a transfer, whose nodes depend on the current edges."""
    cdef size_t endpoint
    if degrees.is_transfer:
        for endpoint in range(edge_size):
            move.nodes[endpoint] = get_record(&state.edges, move.edge, edge_size)[endpoint]
        move.nodes[move.endpoint] = get_node_pointer(state, move.source, edge_size)[0]


cdef inline void prefetch_move(
    const ChainState* state, const DegreeState* degrees, EdgeMove* move, size_t edge_size
) noexcept nogil:
    cdef const uint32_t* old_nodes = get_record(&state.edges, move.edge, edge_size)
    cdef const uint32_t* states
    cdef size_t endpoint
    resolve_transfer_nodes(state, degrees, move, edge_size)
    for endpoint in range(edge_size):
        states = degrees.states + move.classes[endpoint > 0].first_state
        prefetch(states + move.nodes[endpoint])
        prefetch(states + old_nodes[endpoint])
    prefetch_home_bucket(&state.edges, to_candidate(move.nodes), edge_size)
    prefetch_current_bucket(&state.edges, old_nodes, edge_size)


cdef inline double sum_incident_log_q(
    const ChainState* state,
    const DegreeState* degrees,
    const uint32_t* state_indices,
    const int32_t* changes,
    size_t moved_edge,
    size_t edge_size,
) noexcept nogil:
    """Sum ln Q over the edges at the nodes whose degrees change, excluding `moved_edge`."""
    cdef double total = 0
    cdef size_t i, j, endpoint
    cdef int32_t stub
    cdef const uint32_t* nodes
    cdef bint is_counted
    for i in range(2 * edge_size):
        stub = degrees.first_stub[state_indices[i]] if changes[i] else NO_STUB
        while stub != NO_STUB:
            nodes = get_record(&state.edges, stub // edge_size, edge_size)
            is_counted = stub // edge_size == moved_edge
            for j in range(i):
                for endpoint in range(edge_size):
                    is_counted |= (changes[j] != 0) & (nodes[endpoint] == state_indices[j])
            if not is_counted:
                total += get_log_q(&state.metropolis, nodes, edge_size)
            stub = degrees.next_stub[stub]
    return total


cdef inline void push_stub(const DegreeState* degrees, int32_t stub, uint32_t node) noexcept nogil:
    degrees.next_stub[stub], degrees.first_stub[node] = degrees.first_stub[node], stub


cdef inline void unlink_stub(
    const DegreeState* degrees, int32_t stub, uint32_t node
) noexcept nogil:
    cdef int32_t* pointer = degrees.first_stub + node
    while pointer[0] != stub:
        pointer = degrees.next_stub + pointer[0]
    pointer[0] = degrees.next_stub[stub]


cdef inline void apply_degree_changes(
    const DegreeState* degrees,
    const uint32_t* state_indices,
    const int32_t* changes,
    int sign,
    size_t edge_size,
) noexcept nogil:
    cdef size_t i
    for i in range(2 * edge_size):
        degrees.states[state_indices[i]] += sign * changes[i]


cdef inline void attempt_edge_move(
    ChainState* state, const DegreeState* degrees, const EdgeMove* move, LoopSpecialization spec
) noexcept nogil:
    cdef size_t edge_size = spec.edge_size, i, j
    cdef uint32_t* old_nodes = get_record(&state.edges, move.edge, edge_size)
    cdef uint32_t[2 * EDGE_SIZE_LIMIT] state_indices
    cdef int32_t[2 * EDGE_SIZE_LIMIT] changes
    cdef const StubClass* stub_class
    cdef const double* log_weights = degrees.log_weights
    cdef uint32_t degree_state
    cdef double log_ratio = 0
    if is_self_loop(move.nodes, edge_size):
        return
    for i in range(edge_size):
        stub_class = move.classes + (i > 0)
        state_indices[i] = stub_class.first_state + old_nodes[i]
        changes[i] = -<int32_t>stub_class.stride
        state_indices[edge_size + i] = stub_class.first_state + move.nodes[i]
        changes[edge_size + i] = stub_class.stride
    # If the old and new edges share a node, merge its two changes.
    for i in range(edge_size):
        for j in range(edge_size, 2 * edge_size):
            if unlikely(state_indices[i] == state_indices[j]):
                changes[i], changes[j] = changes[i] + changes[j], 0
    for i in range(2 * edge_size):
        degree_state = degrees.states[state_indices[i]]
        log_ratio += log_weights[<uint32_t>(degree_state + changes[i])] - log_weights[degree_state]

    cdef bint is_correlated = not spec.is_uniform and state.metropolis.log_q != NULL
    if is_correlated and log_ratio > -INFINITY:
        log_ratio -= sum_incident_log_q(
            state, degrees, state_indices, changes, move.edge, edge_size
        )
        log_ratio -= get_log_q(&state.metropolis, old_nodes, edge_size)
        apply_degree_changes(degrees, state_indices, changes, 1, edge_size)
        log_ratio += sum_incident_log_q(
            state, degrees, state_indices, changes, move.edge, edge_size
        )
        log_ratio += get_log_q(&state.metropolis, move.nodes, edge_size)
        apply_degree_changes(degrees, state_indices, changes, -1, edge_size)
    if not draw_acceptance(&state.metropolis, log_ratio, &state.rng):
        return
    cdef CandidateEdge candidate = to_candidate(move.nodes)
    cdef uint64_t hash_value = hash_edge(candidate, edge_size)
    if has_edge(&state.edges, candidate, hash_value, edge_size):
        return

    apply_degree_changes(degrees, state_indices, changes, 1, edge_size)
    remove_edge(&state.edges, old_nodes, edge_size)
    for i in range(edge_size):
        if is_correlated:
            unlink_stub(degrees, move.edge * edge_size + i, old_nodes[i])
            push_stub(degrees, move.edge * edge_size + i, move.nodes[i])
        old_nodes[i] = move.nodes[i]
    insert_edge(&state.edges, move.edge, hash_value, edge_size)
    state.num_accepted += 1


cdef inline void run_edge_move_loop(
    ChainState* shared_state, DegreeState degrees, size_t num_moves, LoopSpecialization spec
) noexcept nogil:
    """Attempt `num_moves` edge moves, each proposed MOVE_LOOKAHEAD steps early for prefetching."""
    cdef ChainState state = shared_state[0]
    cdef EdgeMove[MOVE_LOOKAHEAD] queue
    cdef size_t i, halfway = MOVE_LOOKAHEAD // 2
    for i in range(num_moves + MOVE_LOOKAHEAD):
        if spec.use_prefetch and halfway <= i < num_moves + halfway:
            prefetch_move(&state, &degrees, &queue[(i - halfway) % MOVE_LOOKAHEAD], spec.edge_size)
        if i >= MOVE_LOOKAHEAD:
            resolve_transfer_nodes(&state, &degrees, &queue[i % MOVE_LOOKAHEAD], spec.edge_size)
            attempt_edge_move(&state, &degrees, &queue[i % MOVE_LOOKAHEAD], spec)
        if i < num_moves:
            propose_move(&state, &degrees, &queue[i % MOVE_LOOKAHEAD], spec)
    shared_state[0] = state
