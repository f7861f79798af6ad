# The double edge swap, which preserves all degrees: two stubs of one class swap their nodes.
#
# Edges a-b and c-d become a-d and c-b. If both new pairs are occupied by edges of one other type,
# those edges make the reverse swap, so the two types alternate around a 4-cycle. Otherwise no swap
# would be accepted when most pairs are adjacent in some type.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from constraints cimport (
    GlobalConstraints,
    UndoLog,
    commit_or_undo,
    prefetch_endpoints,
    prefetch_slots,
)
from edge_table cimport (
    CandidateEdge,
    find_edge,
    get_record,
    has_edge,
    has_repeated_node,
    hash_edge,
    insert_edge,
    prefetch_current_bucket,
    prefetch_home_bucket,
    remove_edge,
)
from intrinsics cimport prefetch
from metropolis cimport Metropolis, draw_acceptance, get_log_q_row
from rng cimport draw_uint64
from schedule cimport (
    ENDPOINT_BITS,
    ScheduleSegment,
    advance_cursor,
    select_endpoint,
    select_position,
)
from state cimport (
    ChainState,
    EdgeSwap,
    EdgeType,
    LoopSpecialization,
    Stub,
    get_edge_type,
    get_node_pointer,
    specialize_constrained,
    swap_nodes,
    swap_stub_positions,
)

cdef enum:
    # The number of steps by which a swap is proposed early, to prefetch its data in stages.
    LOOKAHEAD = 32


cdef inline bint has_stub_list(const ChainState* state, LoopSpecialization spec) noexcept nogil:
    return not spec.is_uniform and state.stub_list != NULL


cdef inline EdgeSwap propose_swap(ChainState* state, LoopSpecialization spec) noexcept nogil:
    cdef uint32_t first = advance_cursor(&state.cursor, &state.rng)
    cdef uint64_t bits = draw_uint64(&state.rng)
    cdef uint32_t second = select_position(state.cursor.segment.second_positions, bits)
    cdef uint32_t first_endpoint = state.cursor.segment.first_endpoint
    return EdgeSwap(
        Stub(first, select_endpoint(first_endpoint, bits, spec.edge_size)),
        Stub(second, select_endpoint(first_endpoint, bits >> ENDPOINT_BITS, spec.edge_size)),
    )


cdef inline EdgeSwap resolve_stubs(
    const ChainState* state, EdgeSwap proposal, LoopSpecialization spec
) noexcept nogil:
    if has_stub_list(state, spec):
        return EdgeSwap(state.stub_list[proposal.first.edge], state.stub_list[proposal.second.edge])
    return proposal


cdef inline CandidateEdge build_candidate(
    const ChainState* state, Stub destination, Stub source, size_t edge_size
) noexcept nogil:
    """Return the edge of `destination`, with that stub's node replaced by the node of `source`."""
    return CandidateEdge(
        get_record(&state.edges, destination.edge, edge_size),
        destination.endpoint,
        get_node_pointer(state, source, edge_size)[0],
    )


cdef inline bint has_self_loop_after_swap(const ChainState* state, EdgeSwap move) noexcept nogil:
    return (
        has_repeated_node(build_candidate(state, move.first, move.second, 2), 2)
        | has_repeated_node(build_candidate(state, move.second, move.first, 2), 2)
    )


cdef inline double compute_log_q_change(
    const Metropolis* metropolis, CandidateEdge candidate, size_t edge_size
) noexcept nogil:
    cdef const double* log_q_row = get_log_q_row(metropolis, candidate, edge_size)
    return (
        log_q_row[metropolis.degree_indices[candidate.node]]
        - log_q_row[metropolis.degree_indices[candidate.nodes[candidate.endpoint]]]
    )


cdef inline void log_swap(UndoLog* undo_log, EdgeSwap swap) noexcept nogil:
    if undo_log != NULL:
        undo_log.swaps[undo_log.num_swaps] = swap
        undo_log.num_swaps += 1


cdef inline bint swap_competing_edges(
    ChainState* state, EdgeSwap move, CandidateEdge first, CandidateEdge second, UndoLog* undo_log
) noexcept nogil:
    """Move the two edges on the new pairs to the old pairs, if that preserves their degrees."""
    cdef int64_t third = find_edge(&state.edges, first, hash_edge(first, 2), 2)
    cdef int64_t fourth = find_edge(&state.edges, second, hash_edge(second, 2), 2)
    if min(third, fourth) < 0 or <size_t>max(third, fourth) >= state.num_movable:
        return False
    cdef const EdgeType* competing_type = get_edge_type(state, third)
    cdef uint32_t third_endpoint = get_record(&state.edges, third, 2)[1] == first.node
    cdef uint32_t fourth_endpoint = get_record(&state.edges, fourth, 2)[1] == second.node
    if (
        competing_type != get_edge_type(state, fourth)
        or (competing_type.has_two_stub_classes and third_endpoint != fourth_endpoint)
    ):
        return False
    cdef bint is_opposite = competing_type.has_two_stub_classes and third_endpoint != first.endpoint
    if competing_type == get_edge_type(state, move.first.edge) and not is_opposite:
        return False  # this would only permute the indices of the four edges
    cdef EdgeSwap competing_swap = EdgeSwap(
        Stub(third, third_endpoint), Stub(fourth, fourth_endpoint)
    )
    swap_nodes(state, competing_swap, 2)
    log_swap(undo_log, competing_swap)
    return True


cdef inline void attempt_swap(
    ChainState* state, EdgeSwap proposal, LoopSpecialization spec, UndoLog* undo_log
) noexcept nogil:
    """Attempt one swap, and append the changes to `undo_log` unless it is NULL."""
    cdef size_t edge_size = spec.edge_size
    cdef EdgeSwap move = resolve_stubs(state, proposal, spec)
    cdef CandidateEdge first = build_candidate(state, move.first, move.second, edge_size)
    cdef CandidateEdge second = build_candidate(state, move.second, move.first, edge_size)
    cdef double log_ratio
    if has_repeated_node(first, edge_size) | has_repeated_node(second, edge_size):
        return
    if not spec.is_uniform and state.metropolis.log_q != NULL:
        log_ratio = (
            compute_log_q_change(&state.metropolis, first, edge_size)
            + compute_log_q_change(&state.metropolis, second, edge_size)
        )
        if not draw_acceptance(&state.metropolis, log_ratio, &state.rng):
            return
    cdef uint64_t first_hash = hash_edge(first, edge_size)
    cdef uint64_t second_hash = hash_edge(second, edge_size)
    if has_edge(&state.edges, first, first_hash, edge_size):
        if not (
            edge_size == 2
            and state.has_competing_edges
            and swap_competing_edges(state, move, first, second, undo_log)
        ):
            return
    elif has_edge(&state.edges, second, second_hash, edge_size):
        return

    remove_edge(&state.edges, first.nodes, edge_size)
    remove_edge(&state.edges, second.nodes, edge_size)
    (<uint32_t*>first.nodes)[first.endpoint] = first.node
    (<uint32_t*>second.nodes)[second.endpoint] = second.node
    insert_edge(&state.edges, move.first.edge, first_hash, edge_size)
    insert_edge(&state.edges, move.second.edge, second_hash, edge_size)
    if has_stub_list(state, spec):
        swap_stub_positions(state, proposal)
    state.num_accepted += 1
    log_swap(undo_log, move)
    if undo_log != NULL:
        undo_log.proposals[undo_log.num_proposals] = proposal
        undo_log.num_proposals += 1


cdef inline void run_swap_step(
    ChainState* state, EdgeSwap proposal, LoopSpecialization spec
) noexcept nogil:
    if not spec.is_constrained:
        attempt_swap(state, proposal, spec, NULL)
        return
    cdef UndoLog undo_log
    undo_log.num_swaps = undo_log.num_proposals = 0
    attempt_swap(state, proposal, spec, &undo_log)
    if undo_log.num_swaps:
        commit_or_undo(state, <GlobalConstraints*>state.constraints, &undo_log)


cdef inline void run_paired_step(ChainState* state, EdgeSwap first, EdgeSwap second) noexcept nogil:
    """Attempt two swaps as one move, because any single swap disconnects a directed cycle."""
    cdef UndoLog undo_log
    undo_log.num_swaps = undo_log.num_proposals = 0
    attempt_swap(state, first, specialize_constrained(use_prefetch=False), &undo_log)
    attempt_swap(state, second, specialize_constrained(use_prefetch=False), &undo_log)
    if undo_log.num_swaps:
        commit_or_undo(state, <GlobalConstraints*>state.constraints, &undo_log)


cdef inline void prefetch_record(
    const ChainState* state, Stub stub, LoopSpecialization spec
) noexcept nogil:
    prefetch(get_record(&state.edges, stub.edge, spec.edge_size))
    prefetch(get_record(&state.edges, stub.edge, spec.edge_size) + spec.edge_size)
    if spec.is_constrained:
        prefetch_slots(<GlobalConstraints*>state.constraints, stub)


cdef inline void prefetch_buckets(
    const ChainState* state, Stub destination, Stub source, LoopSpecialization spec
) noexcept nogil:
    cdef CandidateEdge candidate = build_candidate(state, destination, source, spec.edge_size)
    cdef size_t endpoint
    prefetch_home_bucket(&state.edges, candidate, spec.edge_size)
    prefetch_current_bucket(&state.edges, candidate.nodes, spec.edge_size)
    if spec.is_constrained:
        prefetch_endpoints(state, <GlobalConstraints*>state.constraints, destination)
    if not spec.is_uniform and state.metropolis.log_q != NULL:
        for endpoint in range(spec.edge_size):
            prefetch(state.metropolis.degree_indices + candidate.nodes[endpoint])


cdef inline EdgeSwap draw_swap(ChainState* state, const ScheduleSegment* segment) noexcept nogil:
    cdef uint64_t first_bits = draw_uint64(&state.rng), second_bits = draw_uint64(&state.rng)
    return EdgeSwap(
        Stub(
            select_position(segment.first_positions, first_bits),
            select_endpoint(segment.first_endpoint, first_bits, 2),
        ),
        Stub(
            select_position(segment.second_positions, second_bits),
            select_endpoint(segment.first_endpoint, second_bits, 2),
        ),
    )


cdef inline void run_swap_loop(
    ChainState* shared_state, size_t num_moves, LoopSpecialization spec
) noexcept nogil:
    """Attempt the next `num_moves` swaps of the schedule."""
    cdef ChainState state = shared_state[0]  # a local copy can stay in registers
    cdef EdgeSwap[LOOKAHEAD] queue
    cdef EdgeSwap move
    cdef size_t i
    if spec.use_prefetch and num_moves >= LOOKAHEAD:
        for i in range(<size_t>LOOKAHEAD):
            queue[i] = propose_swap(&state, spec)
        for i in range(num_moves):
            if has_stub_list(&state, spec):
                move = resolve_stubs(&state, queue[(i + 3 * LOOKAHEAD // 4) % LOOKAHEAD], spec)
                prefetch_record(&state, move.first, spec)
                prefetch_record(&state, move.second, spec)
            move = resolve_stubs(&state, queue[(i + LOOKAHEAD // 2) % LOOKAHEAD], spec)
            prefetch_buckets(&state, move.first, move.second, spec)
            prefetch_buckets(&state, move.second, move.first, spec)
            run_swap_step(&state, queue[i % LOOKAHEAD], spec)
            if i + LOOKAHEAD < num_moves:
                move = queue[i % LOOKAHEAD] = propose_swap(&state, spec)
                if has_stub_list(&state, spec):
                    prefetch(state.stub_list + move.second.edge)
                else:
                    prefetch_record(&state, move.second, spec)
    else:
        for _ in range(num_moves):
            run_swap_step(&state, propose_swap(&state, spec), spec)
    shared_state[0] = state
