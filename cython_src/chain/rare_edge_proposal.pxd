# A swap proposal biased toward the edges that a strongly varying correlation makes rare.
#
# A uniform proposal almost never pairs two rare edges, so their count would mix very slowly. Here
# each of the two edges is drawn with probability 1/2 from a list of the rare edges, which has a
# fixed capacity and may have empty slots. A rare edge is then 1 + num_edges / capacity times as
# likely to be drawn as any other. If Q is multiplied by the same factor, the move preserves the
# stationary distribution.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from edge_swap cimport attempt_swap
from edge_table cimport get_record
from rng cimport draw_bounded_int, draw_uint64, map_to_range
from state cimport ChainState, EdgeSwap, Stub, specialize_general, swap_nodes

cdef enum:
    NOT_RARE = -1


cdef struct RareEdgeList:
    const uint8_t* is_rare  # indexed like ln Q
    uint32_t* edges
    int32_t* list_indices  # each edge's index in `edges`, or NOT_RARE
    uint32_t count, capacity


cdef inline void update_rare_list(
    const ChainState* state, RareEdgeList* rare_list, uint32_t edge, size_t edge_size
) noexcept nogil:
    """Add `edge` to `rare_list` or remove it, according to its current nodes."""
    cdef const uint32_t* nodes = get_record(&state.edges, edge, edge_size)
    cdef size_t endpoint, index = 0
    for endpoint in range(edge_size):
        index = (
            index * state.metropolis.num_degrees + state.metropolis.degree_indices[nodes[endpoint]]
        )
    cdef int32_t list_index = rare_list.list_indices[edge]
    if rare_list.is_rare[index] and list_index == NOT_RARE:
        rare_list.edges[rare_list.count], rare_list.list_indices[edge] = edge, rare_list.count
        rare_list.count += 1
    elif not rare_list.is_rare[index] and list_index != NOT_RARE:
        rare_list.count -= 1
        rare_list.edges[list_index] = rare_list.edges[rare_list.count]
        rare_list.list_indices[rare_list.edges[list_index]] = list_index
        rare_list.list_indices[edge] = NOT_RARE


cdef inline bint draw_stub(
    ChainState* state, const RareEdgeList* rare_list, Stub* stub, size_t edge_size
) noexcept nogil:
    """Draw a stub into `stub`. Return False if an empty slot of `rare_list` was drawn."""
    cdef uint64_t bits = draw_uint64(&state.rng)
    cdef uint32_t list_index
    stub.endpoint = draw_bounded_int(&state.rng, edge_size)
    if bits & 1:
        stub.edge = map_to_range(&state.rng, bits >> 32, state.num_movable)
        return True
    list_index = map_to_range(&state.rng, bits >> 32, rare_list.capacity)
    stub.edge = rare_list.edges[list_index]
    return list_index < rare_list.count


cdef inline void attempt_rare_edge_swap(
    ChainState* state, RareEdgeList* rare_list, size_t edge_size
) noexcept nogil:
    cdef EdgeSwap move
    cdef int64_t accepted_before = state.num_accepted
    if (
        draw_stub(state, rare_list, &move.first, edge_size)
        and draw_stub(state, rare_list, &move.second, edge_size)
    ):
        attempt_swap(state, move, specialize_general(edge_size, use_prefetch=False), NULL)
    if state.num_accepted == accepted_before:
        return
    update_rare_list(state, rare_list, move.first.edge, edge_size)
    update_rare_list(state, rare_list, move.second.edge, edge_size)
    if rare_list.count > rare_list.capacity:  # the bias factor would be wrong, so undo the swap
        swap_nodes(state, move, edge_size)
        update_rare_list(state, rare_list, move.first.edge, edge_size)
        update_rare_list(state, rare_list, move.second.edge, edge_size)
