# Counts the copies, induced or not, of each skeleton in a typed graph, by pattern code.
#
# A *skeleton* is a pattern without its types. Each formula counts the copies that are rooted at one
# node of the graph, which is node 0 of their codes. Only triangles and cliques are enumerated; the
# other counts are products. Each copy is counted once, in an arbitrary node order.
# `typed_corners.pxd` has the remaining skeletons.

from libc.stdint cimport int32_t, int64_t, uint64_t

from int128 cimport (
    Int128, add_int128, divide_int128, multiply_int128, multiply_to_int128, to_int128,
)
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport count_bits, count_trailing_zeros
from ranked cimport Graph, Slot, Span, allocate_scratch, choose_two
from triangle_walk cimport Triangle, TriangleWalk, create_triangle_walk, list_triangles
from typed cimport (
    Encoding, TypedDegree, TypedGraphView, encode_corner, encode_edge, get_edge_code, shift_to_node,
)
from typed_accumulator cimport Accumulator, add_to_both_nodes, record_copies, record_copies_int128


cdef inline int count_edges(Accumulator* accumulator, int32_t top) except -1 nogil:
    """Count the edges from `top` to its lower neighbors."""
    cdef const Graph* graph = &accumulator.typed.graph
    cdef Py_ssize_t slot
    cdef int64_t weight
    poll_interrupt(&accumulator.cost, 1 + graph.spans[top].split - graph.spans[top].start)
    for slot in range(graph.spans[top].start, graph.spans[top].split):
        weight = record_copies(accumulator, encode_edge(&accumulator.typed, top, slot), 1)
        if weight:
            add_to_both_nodes(accumulator, top, graph.slots[slot].node, to_int128(weight))
    return 0


cdef inline int count_wedges(Accumulator* accumulator, int32_t center) except -1 nogil:
    """Count wedges: two half-edges of `center`."""
    cdef const Encoding* encoding = &accumulator.typed.encoding
    cdef const TypedDegree* degrees = accumulator.typed.degrees
    cdef Py_ssize_t i, j, stop = accumulator.typed.degree_starts[center + 1]
    cdef int64_t code, copies, weight
    cdef Int128 amount
    for i in range(accumulator.typed.degree_starts[center], stop):
        poll_interrupt(&accumulator.cost, CACHE_MISS_COST * (stop - i))
        code = accumulator.typed.colors[center] | shift_to_node(encoding, degrees[i].half_edge, 1)
        for j in range(i, stop):
            copies = count_pairs(degrees[i].count, degrees[j].count, i == j)
            weight = record_copies(
                accumulator, code | shift_to_node(encoding, degrees[j].half_edge, 2), copies
            )
            if weight:
                amount = multiply_to_int128(weight, copies)
                add_int128(&accumulator.node_counts[center], amount)
                add_int128(&accumulator.degree_counts[i], amount)
                add_int128(&accumulator.degree_counts[j], amount)
    return 0


cdef inline int64_t count_pairs(int64_t first, int64_t second, bint is_same_group) noexcept nogil:
    """Count the choices of one item from each of two groups, or of two items from one group."""
    return choose_two(first) if is_same_group else first * second


cdef inline int count_stars(Accumulator* accumulator, int32_t center) except -1 nogil:
    """Count 3-stars: three half-edges of `center`."""
    cdef const Encoding* encoding = &accumulator.typed.encoding
    cdef const TypedDegree* degrees = accumulator.typed.degrees
    cdef Py_ssize_t i, j, k, stop = accumulator.typed.degree_starts[center + 1]
    cdef int64_t code, num_pairs, weight
    cdef int multiplicity
    cdef Int128 copies, amount
    for i in range(accumulator.typed.degree_starts[center], stop):
        for j in range(i, stop):
            poll_interrupt(&accumulator.cost, CACHE_MISS_COST * (stop - j))
            code = accumulator.typed.colors[center]
            code |= shift_to_node(encoding, degrees[i].half_edge, 1)
            code |= shift_to_node(encoding, degrees[j].half_edge, 2)
            num_pairs = count_pairs(degrees[i].count, degrees[j].count, i == j)
            if not num_pairs:
                continue
            for k in range(j, stop):
                # If earlier half-edges equal the third, any of them could be chosen last.
                multiplicity = (k == i) + (k == j)
                copies = multiply_to_int128(num_pairs, degrees[k].count - multiplicity)
                if multiplicity:
                    copies = (
                        divide_int128(copies, 3) if multiplicity == 2 else divide_int128(copies, 2)
                    )
                weight = record_copies_int128(
                    accumulator, code | shift_to_node(encoding, degrees[k].half_edge, 3), copies
                )
                if weight:
                    amount = multiply_int128(copies, weight)
                    add_int128(&accumulator.node_counts[center], amount)
                    add_int128(&accumulator.degree_counts[i], amount)
                    add_int128(&accumulator.degree_counts[j], amount)
                    add_int128(&accumulator.degree_counts[k], amount)
    return 0


cdef inline int64_t encode_triangle(
    const TypedGraphView* typed, int32_t a, Triangle triangle
) noexcept nogil:
    cdef const Encoding* encoding = &typed.encoding
    cdef int32_t edge_code = get_edge_code(encoding, typed.half_edges[triangle.bc])
    cdef int64_t corner = encode_corner(encoding, typed.half_edges[triangle.ac], edge_code)
    return encode_edge(typed, a, triangle.ab) | shift_to_node(encoding, corner, 2)


cdef inline int count_triangles(
    Accumulator* accumulator, TriangleWalk* walk, int32_t a
) except -1 nogil:
    """Count the triangles whose lowest node is `a`."""
    cdef TypedGraphView typed = accumulator.typed
    cdef Triangle triangle
    cdef Py_ssize_t i
    cdef int64_t weight
    for i in range(list_triangles(&accumulator.typed.graph, walk, a)):
        triangle = walk.triangles[i]
        weight = record_copies(accumulator, encode_triangle(&typed, a, triangle), 1)
        if accumulator.node_counts:  # a branch on the weight would be mispredicted
            add_to_both_nodes(
                accumulator, a, typed.graph.slots[triangle.ab].node, to_int128(weight)
            )
            add_int128(
                &accumulator.node_counts[typed.graph.slots[triangle.ac].node], to_int128(weight)
            )
    return 0


cdef struct NeighborBitsets:
    # Bitsets, in 64-bit words, over the higher neighbors of one node, which are indexed from 0.
    Py_ssize_t num_words  # per bitset
    uint64_t* by_half_edge  # [word, half-edge]: the neighbors with that half-edge from the node
    uint64_t* adjacency  # [neighbor, word]: the higher neighbors that are adjacent to it
    uint64_t* by_edge_code  # [neighbor, word, edge code]: `adjacency`, split by edge code
    int32_t* edge_codes  # [neighbor, word, bit]: the code of that edge


cdef inline NeighborBitsets create_bitsets(const TypedGraphView* typed, list owner) except *:
    cdef Py_ssize_t num_words = typed.graph.max_higher_degree // 64 + 1
    cdef Py_ssize_t num_entries = typed.graph.max_higher_degree * num_words
    return NeighborBitsets(
        num_words,
        <uint64_t*>allocate_scratch(
            owner, (num_words << typed.encoding.half_edge_bits) * sizeof(uint64_t)
        ),
        <uint64_t*>allocate_scratch(owner, num_entries * sizeof(uint64_t)),
        <uint64_t*>allocate_scratch(
            owner, (num_entries << typed.encoding.edge_code_bits) * sizeof(uint64_t)
        ),
        <int32_t*>allocate_scratch(owner, num_entries * 64 * sizeof(int32_t)),
    )


cdef inline void toggle_bitsets(
    const TypedGraphView* typed,
    NeighborBitsets* bitsets,
    Span span,
    const Triangle* triangles,
    Py_ssize_t num_triangles,
) noexcept nogil:
    """Fill `bitsets` from a node's `triangles`. A second identical call clears them."""
    cdef Py_ssize_t i, c, index
    cdef int32_t edge_code
    for c in range(span.end - span.split):
        index = (c >> 6) << typed.encoding.half_edge_bits | typed.half_edges[span.split + c]
        bitsets.by_half_edge[index] ^= <uint64_t>1 << (c & 63)
    for i in range(num_triangles):
        c = triangles[i].ac - span.split
        edge_code = get_edge_code(&typed.encoding, typed.half_edges[triangles[i].bc])
        index = (triangles[i].ab - span.split) * bitsets.num_words + (c >> 6)
        bitsets.adjacency[index] ^= <uint64_t>1 << (c & 63)
        bitsets.by_edge_code[index << typed.encoding.edge_code_bits | edge_code] ^= (
            <uint64_t>1 << (c & 63)
        )
        bitsets.edge_codes[index * 64 + (c & 63)] = edge_code


cdef inline int count_cliques(
    Accumulator* accumulator, TriangleWalk* walk, NeighborBitsets* bitsets, int32_t a
) except -1 nogil:
    """Count 4-cliques: a triangle a < b < c and a higher node d, in batches of equal types."""
    cdef TypedGraphView typed = accumulator.typed
    cdef const Encoding* encoding = &typed.encoding
    cdef Span span = typed.graph.spans[a]
    cdef Py_ssize_t i, word, b, c, bit, num_words = (span.end - span.split + 63) >> 6
    cdef Py_ssize_t num_triangles = list_triangles(&accumulator.typed.graph, walk, a)
    cdef Triangle triangle
    cdef const Slot* slots = typed.graph.slots
    cdef uint64_t fourth_nodes, matching
    cdef int64_t triangle_bits, code, ad, bd, cd, copies, weight
    if num_triangles < 3:  # a clique has three triangles at its lowest node
        return 0
    bitsets.num_words = num_words
    toggle_bitsets(&typed, bitsets, span, walk.triangles, num_triangles)
    for i in range(num_triangles):
        triangle = walk.triangles[i]
        triangle_bits = encode_triangle(&typed, a, triangle)
        poll_interrupt(&accumulator.cost, span.end - triangle.ac)
        for word in range((triangle.ac - span.split) >> 6, num_words):
            b = (triangle.ab - span.split) * num_words + word
            c = (triangle.ac - span.split) * num_words + word
            fourth_nodes = bitsets.adjacency[b] & bitsets.adjacency[c]
            while fourth_nodes:
                bit = count_trailing_zeros(fourth_nodes)
                ad = typed.half_edges[span.split + word * 64 + bit]
                bd, cd = bitsets.edge_codes[b * 64 + bit], bitsets.edge_codes[c * 64 + bit]
                matching = bitsets.by_half_edge[word << encoding.half_edge_bits | ad]
                matching &= bitsets.by_edge_code[b << encoding.edge_code_bits | bd]
                matching &= bitsets.by_edge_code[c << encoding.edge_code_bits | cd]
                fourth_nodes ^= matching
                code = shift_to_node(encoding, ad, 3)
                code |= bd << encoding.offsets[1][3] | cd << encoding.offsets[2][3]
                copies = count_bits(matching)
                weight = record_copies(accumulator, triangle_bits | code, copies)
                while weight and matching:
                    bit, matching = count_trailing_zeros(matching), matching & (matching - 1)
                    add_to_both_nodes(
                        accumulator, a, slots[span.split + word * 64 + bit].node, to_int128(weight)
                    )
                    add_to_both_nodes(
                        accumulator,
                        slots[triangle.ab].node,
                        slots[triangle.ac].node,
                        to_int128(weight),
                    )
    toggle_bitsets(&typed, bitsets, span, walk.triangles, num_triangles)
    return 0
