# Removes the self-loops and parallel edges of a stub matching, by swaps that need not preserve any
# distribution.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from edge_table cimport (
    find_edge,
    get_record,
    hash_edge,
    invalidate_edge,
    is_invalid,
    is_self_loop,
    to_candidate,
    try_insert_edge,
)
from interrupts cimport poll_interrupt
from rng cimport draw_bounded_int, draw_uint64
from schedule cimport ENDPOINT_BITS, select_endpoint, select_position
from state cimport ChainState, EdgeType, get_edge_type

cdef enum:
    # The mean number of sweeps between accepted swaps that add an invalid edge.
    SWEEPS_PER_UPHILL_MOVE = 4

# A stub's index is edge * edge_size + endpoint. A swap within a class preserves each index's class.
cdef struct StubClasses:
    const uint32_t* stub_to_class
    const uint32_t* members  # stub indices, grouped by class
    const uint32_t* starts  # the offset of each class in `members`, then the total length


cdef inline uint32_t draw_stub_in_class(
    ChainState* state, const StubClasses* classes, size_t stub
) noexcept nogil:
    cdef const uint32_t* start = classes.starts + classes.stub_to_class[stub]
    return classes.members[start[0] + draw_bounded_int(&state.rng, start[1] - start[0])]


cdef inline int64_t repair_invalid_edges(
    ChainState* state,
    uint32_t* invalid_edges,
    size_t num_invalid,
    int64_t attempts_left,
    const StubClasses* classes,
    size_t edge_size,
) except -1 nogil:
    """Repair the edges in `invalid_edges`, which lists all invalid ones. Return how many remain.

    A swap that leaves `num_invalid` unchanged is accepted, because between hubs few swaps reduce
    it. Unless `classes` is NULL, stubs are swapped only within their classes.
    """
    cdef uint32_t list_index, edge, other_edge, endpoint, other_endpoint, partner_stub
    cdef uint32_t* node_pointer
    cdef uint32_t* other_pointer
    cdef uint64_t bits
    cdef int64_t work_done = 0
    cdef bint is_valid, is_other_valid, should_move_parallel
    cdef const EdgeType* edge_type
    while num_invalid and attempts_left:
        attempts_left -= 1
        poll_interrupt(&work_done, edge_size * edge_size)
        list_index = draw_bounded_int(&state.rng, num_invalid)
        edge = invalid_edges[list_index]
        if try_insert_edge(&state.edges, edge, edge_size):
            num_invalid -= 1
            invalid_edges[list_index] = invalid_edges[num_invalid]
            continue

        bits = draw_uint64(&state.rng)
        node_pointer = get_record(&state.edges, edge, edge_size)
        should_move_parallel = state.num_types > 1 and bits >> (2 * ENDPOINT_BITS) & 1
        if should_move_parallel and not is_self_loop(node_pointer, edge_size):
            # The edge parallel to this one may have another type and be the only one that can move.
            other_edge = find_edge(
                &state.edges,
                to_candidate(node_pointer),
                hash_edge(to_candidate(node_pointer), edge_size),
                edge_size,
            )
            if other_edge < state.num_movable:
                invalidate_edge(&state.edges, other_edge, edge_size)
                try_insert_edge(&state.edges, edge, edge_size)
                edge = invalid_edges[list_index] = other_edge

        edge_type = get_edge_type(state, edge)
        if classes == NULL:
            endpoint = select_endpoint(edge_type.has_two_stub_classes, bits, edge_size)
            other_edge = select_position(edge_type.edges, bits)
            other_endpoint = select_endpoint(
                edge_type.has_two_stub_classes, bits >> ENDPOINT_BITS, edge_size
            )
        else:
            endpoint = select_endpoint(0, bits, edge_size)
            partner_stub = draw_stub_in_class(state, classes, edge * edge_size + endpoint)
            other_edge, other_endpoint = partner_stub // edge_size, partner_stub % edge_size
        node_pointer = get_record(&state.edges, edge, edge_size) + endpoint
        other_pointer = get_record(&state.edges, other_edge, edge_size) + other_endpoint
        if is_invalid(get_record(&state.edges, other_edge, edge_size), edge_size):
            node_pointer[0], other_pointer[0] = other_pointer[0], node_pointer[0]
            continue

        invalidate_edge(&state.edges, other_edge, edge_size)
        node_pointer[0], other_pointer[0] = other_pointer[0], node_pointer[0]
        is_valid = try_insert_edge(&state.edges, edge, edge_size)
        is_other_valid = try_insert_edge(&state.edges, other_edge, edge_size)
        if is_valid and is_other_valid:
            num_invalid -= 1
            invalid_edges[list_index] = invalid_edges[num_invalid]
        elif is_valid:
            invalid_edges[list_index] = other_edge
        elif not is_other_valid:
            # Occasionally accept an uphill move, to escape local minima.
            if draw_bounded_int(&state.rng, SWEEPS_PER_UPHILL_MOVE * state.num_movable) == 0:
                invalid_edges[num_invalid] = other_edge
                num_invalid += 1
            else:
                node_pointer[0], other_pointer[0] = other_pointer[0], node_pointer[0]
                try_insert_edge(&state.edges, other_edge, edge_size)
    return num_invalid
