# Uniform edge swaps on small graphs, with an adjacency bitset instead of the hash table.
#
# The proposals and outcomes are those of edge_swap.pxd. This loop is branchless, which makes it
# three times as fast.

from libc.stdint cimport uint32_t, uint64_t

from edge_swap cimport propose_swap
from edge_table cimport get_record
from state cimport ChainState, EdgeSwap, specialize_uniform


cdef struct AdjacencyBitset:
    uint64_t* words  # 1 for each unavailable pair: an edge, a fixed pair or a self-loop
    size_t num_nodes
    bint ordered


cdef inline size_t get_bit_index(AdjacencyBitset bitset, size_t tail, size_t head) noexcept nogil:
    cdef size_t forward = tail * bitset.num_nodes + head, backward = head * bitset.num_nodes + tail
    return forward if bitset.ordered else min(forward, backward)


cdef inline uint64_t get_bit(AdjacencyBitset bitset, size_t bit_index) noexcept nogil:
    return bitset.words[bit_index // 64] >> bit_index % 64 & 1


cdef inline void flip_bit(
    AdjacencyBitset bitset, size_t bit_index, uint64_t zero_or_one
) noexcept nogil:
    bitset.words[bit_index // 64] ^= zero_or_one << bit_index % 64


cdef inline void fill_bitset(const ChainState* state, AdjacencyBitset bitset) noexcept nogil:
    """Set the bits of the unavailable pairs. `bitset.words` must be zeroed."""
    cdef size_t node, edge, bit_index
    cdef const uint32_t* endpoints
    for node in range(bitset.num_nodes):
        flip_bit(bitset, get_bit_index(bitset, node, node), 1)
    for edge in range(state.edges.count):
        endpoints = get_record(&state.edges, edge, 2)
        bit_index = get_bit_index(bitset, endpoints[0], endpoints[1])
        flip_bit(bitset, bit_index, 1 - get_bit(bitset, bit_index))


cdef inline void run_bitset_swap_loop(
    ChainState* shared_state, size_t num_moves, AdjacencyBitset bitset
) noexcept nogil:
    """Swap a-b and c-d to a-d and c-b if both pairs are free. The hash table becomes stale."""
    cdef ChainState state = shared_state[0]  # a local copy can stay in registers
    cdef EdgeSwap move
    cdef uint32_t* first
    cdef uint32_t* second
    cdef size_t a, b, c, d, ad, cb
    cdef uint64_t is_free, difference
    for _ in range(num_moves):
        move = propose_swap(&state, specialize_uniform(use_prefetch=False))
        first = get_record(&state.edges, move.first.edge, 2)
        second = get_record(&state.edges, move.second.edge, 2)
        a, b = first[1 - move.first.endpoint], first[move.first.endpoint]
        c, d = second[1 - move.second.endpoint], second[move.second.endpoint]
        ad, cb = get_bit_index(bitset, a, d), get_bit_index(bitset, c, b)
        is_free = 1 - (get_bit(bitset, ad) | get_bit(bitset, cb))
        flip_bit(bitset, get_bit_index(bitset, a, b), is_free)
        flip_bit(bitset, get_bit_index(bitset, c, d), is_free)
        flip_bit(bitset, ad, is_free)
        flip_bit(bitset, cb, is_free)
        difference = (b ^ d) * is_free
        first[move.first.endpoint], second[move.second.endpoint] = b ^ difference, d ^ difference
        state.num_accepted += is_free
    shared_state[0] = state
