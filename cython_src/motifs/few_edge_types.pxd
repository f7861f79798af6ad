# A fast path for the totals of the typed formulas, and for per-node triad counts, in graphs with at
# most three nonzero edge codes and one color, such as an untyped digraph or a signed graph. It is
# two to three times faster: counts by edge code are short vectors that are added without branches,
# and the formulas' subtractions are deferred to the end.
#
# With m edges, only the star counts can exceed 64 bits, since the other sums are below (2m)².

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from code_table cimport CodeTable, add_to_table
from int128 cimport Int128, add_int128, divide_int128, is_zero, multiply_to_int128, to_int128
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport count_bits
from path_ends cimport get_lower_neighbor
from ranked cimport Graph, Slot, Span, allocate_scratch, unpack_graph
from triangle_walk cimport Triangle, TriangleWalk, create_triangle_walk, list_triangles
from typed cimport Encoding, unpack_encoding


cdef enum:
    NUM_EDGE_CODES = 4  # including edge code 0, which means no edge
    NUM_CORNERS = 12  # edge codes i and j from nodes 0 and 1 give corner 4 (i - 1) + j
    NUM_TRIANGLE_TYPES = NUM_EDGE_CODES * NUM_EDGE_CODES * NUM_EDGE_CODES

ctypedef uint32_t[NUM_EDGE_CODES] TypedDegrees
ctypedef uint64_t[NUM_EDGE_CODES] Bitsets  # 64 nodes, split by the code of the edge to them


cdef struct CornerCounts:
    # By corner, the number of common neighbors of `top` and one other node.
    uint32_t counts[NUM_CORNERS]
    int32_t top


cdef struct PatternSums:
    # An edge is indexed by its edge code, and a triangle by `get_triangle_index`.
    int64_t wedges[NUM_EDGE_CODES][NUM_EDGE_CODES]  # ordered pairs of a node's edges
    Int128 stars[NUM_EDGE_CODES][NUM_EDGE_CODES][NUM_EDGE_CODES]  # ordered triples
    int64_t triangles[NUM_TRIANGLE_TYPES]
    int64_t tails[NUM_TRIANGLE_TYPES][3][NUM_EDGE_CODES]  # the degrees of a, b and c
    # By the middle edge, and the other edge at each of its endpoints.
    int64_t paths[NUM_EDGE_CODES][NUM_EDGE_CODES][NUM_EDGE_CODES]
    # Pairs of corners below the top, by the edge code between nodes 0 and 1.
    int64_t lower_pairs[NUM_EDGE_CODES][NUM_CORNERS][NUM_CORNERS]
    # The other pairs of corners on an edge.
    int64_t higher_pairs[NUM_EDGE_CODES][NUM_CORNERS][NUM_CORNERS]
    # By the triangle abc, and the edges from a, b and c to the top.
    int64_t cliques[NUM_TRIANGLE_TYPES][NUM_EDGE_CODES][NUM_EDGE_CODES][NUM_EDGE_CODES]


cdef struct EdgeCodes:
    # The edge codes among four nodes a, b, c and d.
    int ab, ac, bc, ad, bd, cd


cdef struct FewTypesState:
    Graph graph
    const uint8_t* edge_codes  # by edge, seen from its lower endpoint
    uint8_t reverse_codes[NUM_EDGE_CODES]
    TypedDegrees* degrees
    PatternSums* sums
    TriangleWalk walk
    int64_t cost
    # The remaining fields are used only for 4-node patterns.
    uint32_t unit_vectors[NUM_CORNERS][NUM_CORNERS]  # the counts of a single corner
    uint8_t* top_edge_codes  # by node, the code of the edge to it from the current top
    CornerCounts* corners  # by node
    Slot* apexes
    Bitsets* bitsets


cdef inline FewTypesState create_state(
    ranked, codec, const uint8_t[::1] edge_codes, int size, list owner
) except *:
    cdef Graph graph = unpack_graph(ranked)
    cdef int num_edge_codes = codec.num_edge_codes
    if num_edge_codes > NUM_EDGE_CODES or codec.num_colors > 1 or size not in (3, 4):
        raise ValueError(
            f"codec must have at most {NUM_EDGE_CODES} edge codes and 1 color, and size must be "
            f"3 or 4; got {num_edge_codes} edge codes, {codec.num_colors} colors and size={size}"
        )
    if edge_codes is None or edge_codes.shape[0] != graph.num_edges:
        actual = None if edge_codes is None else edge_codes.shape[0]
        raise ValueError(f"edge_codes must be an array of {graph.num_edges} values; got {actual}")
    cdef FewTypesState state
    cdef Py_ssize_t i, num_nodes = graph.num_nodes, max_higher_degree = graph.max_higher_degree
    memset(&state, 0, sizeof(FewTypesState))
    state.graph, state.walk = graph, create_triangle_walk(&graph, owner)
    state.edge_codes = &edge_codes[0] if graph.num_edges else NULL
    state.sums = <PatternSums*>allocate_scratch(owner, sizeof(PatternSums))
    state.degrees = <TypedDegrees*>allocate_scratch(owner, num_nodes * sizeof(TypedDegrees))
    for i in range(num_edge_codes):
        state.reverse_codes[i] = unpack_encoding(codec).reverse_codes[i]
    with nogil:
        for i in range(graph.num_edges):
            if not 0 < edge_codes[i] < num_edge_codes:
                with gil:
                    raise ValueError(
                        f"edge_codes must be in 1..{num_edge_codes - 1}; got {edge_codes[i]}"
                    )
            state.degrees[graph.low[i]][edge_codes[i]] += 1
            state.degrees[graph.high[i]][state.reverse_codes[edge_codes[i]]] += 1
    if size == 4:
        for i in range(NUM_CORNERS):
            state.unit_vectors[i][i] = 1
        state.top_edge_codes = <uint8_t*>allocate_scratch(owner, num_nodes)
        state.corners = <CornerCounts*>allocate_scratch(owner, num_nodes * sizeof(CornerCounts))
        state.apexes = <Slot*>allocate_scratch(owner, (max_higher_degree + 1) * sizeof(Slot))
        state.bitsets = <Bitsets*>allocate_scratch(
            owner, (max_higher_degree + 1) * (max_higher_degree // 64 + 1) * sizeof(Bitsets)
        )
    return state


cdef inline void sum_stars(FewTypesState* state, int32_t center, int size) noexcept nogil:
    """Sum wedges and stars: ordered choices of two or three distinct edges of `center`."""
    cdef const uint32_t* degrees = state.degrees[center]
    cdef int i, j, k
    cdef int64_t num_pairs, num_third_edges
    for i in range(1, NUM_EDGE_CODES):
        for j in range(i, NUM_EDGE_CODES):
            num_pairs = degrees[i] * (<int64_t>degrees[j] - (j == i))
            state.sums.wedges[i][j] += num_pairs
            if size == 3:
                continue
            for k in range(j, NUM_EDGE_CODES):
                num_third_edges = <int64_t>degrees[k] - (k == i) - (k == j)
                add_int128(
                    &state.sums.stars[i][j][k], multiply_to_int128(num_pairs, num_third_edges)
                )


cdef inline int get_triangle_index(int ab, int ac, int bc) noexcept nogil:
    """Return the index of a triangle a < b < c with edge codes `ab`, `ac` and `bc`."""
    return (ab * NUM_EDGE_CODES + ac) * NUM_EDGE_CODES + bc


cdef inline int get_triangle_type(const FewTypesState* state, Triangle triangle) noexcept nogil:
    cdef const Slot* slots = state.graph.slots
    cdef int ab = state.edge_codes[slots[triangle.ab].edge]
    cdef int ac = state.edge_codes[slots[triangle.ac].edge]
    return get_triangle_index(ab, ac, state.edge_codes[slots[triangle.bc].edge])


cdef inline int sum_triangles(FewTypesState* state, int32_t a) except -1 nogil:
    """Sum the triangles whose lowest node is `a`."""
    cdef Py_ssize_t i
    for i in range(list_triangles(&state.graph, &state.walk, a)):
        state.sums.triangles[get_triangle_type(state, state.walk.triangles[i])] += 1
    return 0


cdef inline int add_triad_node_counts(
    FewTypesState* state, const int64_t* weights, int64_t* node_counts, int32_t a
) except -1 nogil:
    """Add to `node_counts` the weights of the triads that are rooted at `a`.

    They are the wedges centered at `a`, the wedge ends on the edges to its lower neighbors, and the
    triangles whose lowest node is `a`. `weights` is indexed by `get_triangle_index`; a wedge is a
    triangle without the edge bc.
    """
    cdef const Slot* slots = state.graph.slots
    cdef Py_ssize_t i
    cdef int edge_code
    cdef int64_t weight = 0
    for edge_code in range(1, NUM_EDGE_CODES):
        weight += state.degrees[a][edge_code] * sum_wedge_weights(state, weights, a, edge_code)
    node_counts[a] += weight // 2  # each wedge has two edges
    for i in range(state.graph.spans[a].start, state.graph.spans[a].split):
        edge_code = state.edge_codes[slots[i].edge]
        node_counts[a] += sum_wedge_weights(state, weights, slots[i].node, edge_code)
        node_counts[slots[i].node] += sum_wedge_weights(
            state, weights, a, state.reverse_codes[edge_code]
        )
    for i in range(list_triangles(&state.graph, &state.walk, a)):
        weight = weights[get_triangle_type(state, state.walk.triangles[i])]
        node_counts[a] += weight
        node_counts[slots[state.walk.triangles[i].ab].node] += weight
        node_counts[slots[state.walk.triangles[i].ac].node] += weight
    return 0


cdef inline int64_t sum_wedge_weights(
    const FewTypesState* state, const int64_t* weights, int32_t center, int edge_code
) noexcept nogil:
    """Sum the weights of the wedges that one edge with `edge_code` forms at `center`."""
    cdef int other_code
    cdef int64_t total = -weights[get_triangle_index(edge_code, edge_code, 0)]
    for other_code in range(1, NUM_EDGE_CODES):
        total += (
            state.degrees[center][other_code]
            * weights[get_triangle_index(edge_code, other_code, 0)]
        )
    return total


cdef inline void add_corner_pairs(
    const FewTypesState* state, int64_t* pairs, CornerCounts* previous, int32_t top, int corner
) noexcept nogil:
    """Count the pairs of `corner` with the `previous` corners, and then add it to them.

    Counts that were stored for a different `top` are treated as zero.
    """
    cdef uint32_t counts[NUM_CORNERS]
    cdef uint32_t mask = -<uint32_t>(previous.top == top)
    cdef int i
    for i in range(NUM_CORNERS):
        counts[i] = previous.counts[i] & mask
    for i in range(NUM_CORNERS):
        pairs[i] += counts[i]
    for i in range(NUM_CORNERS):
        counts[i] += state.unit_vectors[corner][i]
    for i in range(NUM_CORNERS):
        previous.counts[i] = counts[i]
    previous.top = top


cdef inline int sum_lower_edges(FewTypesState* state, int32_t top) except -1 nogil:
    """Sum the cycles, diamonds, paths and paws on the edges from `top` to its lower neighbors."""
    cdef const Slot* slots = state.graph.slots
    cdef Span span = state.graph.spans[top]
    cdef Py_ssize_t slot
    if span.split == span.start:
        return 0
    for slot in range(span.start, span.end):
        state.top_edge_codes[slots[slot].node] = get_slot_edge_code(state, top, slots[slot])
    for slot in range(span.start, span.split):
        sum_cycles(state, top, get_lower_neighbor(&state.graph, slot))
    for slot in range(span.start, span.split):
        sum_around_edge(state, top, slots[slot].node)
    for slot in range(span.start, span.end):
        state.top_edge_codes[slots[slot].node] = 0
    return 0


cdef inline int get_slot_edge_code(
    const FewTypesState* state, int32_t node, Slot slot
) noexcept nogil:
    """Return the code of the edge in `slot`, as seen from `node`."""
    cdef int upward = state.edge_codes[slot.edge], downward = state.reverse_codes[upward]
    return upward if node < slot.node else downward


cdef inline int sum_cycles(FewTypesState* state, int32_t top, int32_t middle) except -1 nogil:
    """Sum 4-cycles: two wedges from `top` through lower nodes to the same far end.

    A cycle with a chord between its ends is also a diamond.
    """
    cdef Span span = state.graph.spans[middle]
    cdef const Slot* far_end = &state.graph.slots[span.start]
    cdef int corner, corner_offset = NUM_EDGE_CODES * (state.top_edge_codes[middle] - 1)
    cdef int64_t* pairs
    poll_interrupt(&state.cost, CACHE_MISS_COST + NUM_EDGE_CODES * (span.end - span.start))
    while far_end.node != top:
        corner = corner_offset + get_slot_edge_code(state, far_end.node, Slot(middle, far_end.edge))
        pairs = state.sums.lower_pairs[state.top_edge_codes[far_end.node]][corner]
        add_corner_pairs(state, pairs, &state.corners[far_end.node], top, corner)
        far_end += 1
    return 0


cdef inline void sum_around_edge(FewTypesState* state, int32_t top, int32_t lower) noexcept nogil:
    """Sum the patterns around the edge (`top`, `lower`).

    A path has another edge at each endpoint. Diamonds and paws come from each triangle whose third
    node is higher than both endpoints.
    """
    cdef PatternSums* sums = state.sums
    cdef int i, j, downward = state.top_edge_codes[lower], upward = state.reverse_codes[downward]
    cdef int64_t top_degree
    for i in range(1, NUM_EDGE_CODES):
        top_degree = state.degrees[top][i] - (i == downward)
        for j in range(1, NUM_EDGE_CODES):
            sums.paths[downward][i][j] += top_degree * (state.degrees[lower][j] - (j == upward))
    cdef const Slot* higher = &state.graph.slots[state.graph.spans[lower].end - 1]
    cdef Py_ssize_t index, num_apexes = 0
    while higher.node != top:  # branchless: store unconditionally, advance conditionally
        state.apexes[num_apexes] = higher[0]
        num_apexes += state.top_edge_codes[higher.node] != 0
        higher -= 1
    cdef Slot apex
    cdef int from_top, from_lower, corner, triangle
    for index in range(num_apexes):
        apex = state.apexes[index]
        from_top, from_lower = state.top_edge_codes[apex.node], state.edge_codes[apex.edge]
        corner = NUM_EDGE_CODES * (from_top - 1) + from_lower
        triangle = get_triangle_index(upward, from_lower, from_top)
        add_corner_pairs(
            state, sums.higher_pairs[downward][corner], &state.corners[lower], top, corner
        )
        sums.triangles[triangle] += 1
        for i in range(NUM_EDGE_CODES):
            sums.tails[triangle][0][i] += state.degrees[lower][i]
            sums.tails[triangle][1][i] += state.degrees[top][i]
            sums.tails[triangle][2][i] += state.degrees[apex.node][i]


cdef inline int sum_cliques(FewTypesState* state, int32_t a) except -1 nogil:
    """Sum 4-cliques: a triangle a < b < c and a higher node, with bitsets over a's neighbors."""
    cdef Py_ssize_t t, word, b, c, num_triangles = list_triangles(&state.graph, &state.walk, a)
    if num_triangles < 3:  # a clique has three triangles at its lowest node
        return 0
    cdef const Slot* slots = state.graph.slots
    cdef const Triangle* triangles = state.walk.triangles
    cdef Py_ssize_t split = state.graph.spans[a].split
    cdef Py_ssize_t num_higher = state.graph.spans[a].end - split
    cdef Py_ssize_t num_words = (num_higher + 63) >> 6
    # Follows one row per higher neighbor.
    cdef Bitsets* bitsets_a = state.bitsets + num_higher * num_words
    cdef uint64_t[NUM_EDGE_CODES] from_a, from_b, from_c
    cdef int i, j, k, triangle
    memset(state.bitsets, 0, (num_higher + 1) * num_words * sizeof(Bitsets))
    for c in range(num_higher):
        bitsets_a[c >> 6][state.edge_codes[slots[split + c].edge]] |= <uint64_t>1 << (c & 63)
    for t in range(num_triangles):
        b = triangles[t].ab - split
        c = triangles[t].ac - split
        k = state.edge_codes[slots[triangles[t].bc].edge]
        state.bitsets[b * num_words + (c >> 6)][k] |= <uint64_t>1 << (c & 63)
    for t in range(num_triangles):
        triangle = get_triangle_type(state, triangles[t])
        b, c = triangles[t].ab - split, triangles[t].ac - split
        poll_interrupt(&state.cost, CACHE_MISS_COST * num_words)
        for word in range(c >> 6, num_words):
            for i in range(NUM_EDGE_CODES):
                from_a[i] = bitsets_a[word][i]
                from_b[i] = state.bitsets[b * num_words + word][i]
                from_c[i] = state.bitsets[c * num_words + word][i]
            if not (from_b[1] | from_b[2] | from_b[3]) & (from_c[1] | from_c[2] | from_c[3]):
                continue  # b and c have no common neighbor in this word
            for i in range(1, NUM_EDGE_CODES):
                for j in range(1, NUM_EDGE_CODES):
                    for k in range(1, NUM_EDGE_CODES):
                        state.sums.cliques[triangle][i][j][k] += count_bits(
                            from_a[i] & from_b[j] & from_c[k]
                        )
    return 0


cdef inline int encode_pattern(const Encoding* encoding, EdgeCodes edge_codes) noexcept:
    return (
        edge_codes.ab << encoding.offsets[0][1]
        | edge_codes.ac << encoding.offsets[0][2]
        | edge_codes.bc << encoding.offsets[1][2]
        | edge_codes.ad << encoding.offsets[0][3]
        | edge_codes.bd << encoding.offsets[1][3]
        | edge_codes.cd << encoding.offsets[2][3]
    )


cdef inline int record_count(
    CodeTable* table, const Encoding* encoding, int64_t copies, EdgeCodes edge_codes
) except -1:
    return record_count_int128(table, encoding, to_int128(copies), edge_codes)


cdef inline int record_count_int128(
    CodeTable* table, const Encoding* encoding, Int128 copies, EdgeCodes edge_codes
) except -1:
    """Add `copies` to `table` unless it is 0: an unused edge code may index out of bounds."""
    if is_zero(copies):
        return 0
    return add_to_table(table, encode_pattern(encoding, edge_codes), copies)


cdef inline int record_three_node_counts(
    const PatternSums* sums, const Encoding* encoding, CodeTable* table
) except -1:
    """Add the wedge and triangle counts to `table`."""
    cdef int i, j, k
    for i in range(1, NUM_EDGE_CODES):
        for j in range(1, NUM_EDGE_CODES):
            record_count(
                table, encoding, sums.wedges[i][j] // (1 + (j == i)), EdgeCodes(i, j, 0, 0, 0, 0)
            )
            for k in range(1, NUM_EDGE_CODES):
                record_count(
                    table,
                    encoding,
                    sums.triangles[get_triangle_index(i, j, k)],
                    EdgeCodes(i, j, k, 0, 0, 0),
                )
    return 0


cdef inline int record_four_node_counts(
    const FewTypesState* state, const Encoding* encoding, CodeTable* table
) except -1:
    """Add the counts of the 4-node patterns to `table`."""
    cdef const PatternSums* sums = state.sums
    cdef int i, j, k, num_orderings
    cdef Int128 stars
    cdef EdgeCodes edge_codes
    for i in range(1, NUM_EDGE_CODES):
        for j in range(1, NUM_EDGE_CODES):
            for k in range(1, NUM_EDGE_CODES):
                # Of the edges with equal codes.
                num_orderings = (1 + (j == i)) * (1 + (k == i) + (k == j))
                stars = divide_int128(sums.stars[i][j][k], num_orderings)
                record_count_int128(table, encoding, stars, EdgeCodes(i, j, 0, k, 0, 0))
                record_count(table, encoding, sums.paths[i][j][k], EdgeCodes(i, j, 0, 0, k, 0))
                record_triangle_patterns(state, encoding, table, i, j, k)
    for i in range(NUM_CORNERS):
        for j in range(NUM_CORNERS):
            for k in range(NUM_EDGE_CODES):
                edge_codes = EdgeCodes(
                    0,
                    i // NUM_EDGE_CODES + 1,
                    i % NUM_EDGE_CODES,
                    j // NUM_EDGE_CODES + 1,
                    j % NUM_EDGE_CODES,
                    0,
                )
                record_count(table, encoding, sums.lower_pairs[k][i][j], edge_codes)  # 4-cycles
                edge_codes.ab = k
                record_count(
                    table,
                    encoding,
                    sums.lower_pairs[k][i][j] + sums.higher_pairs[k][i][j] if k else 0,
                    edge_codes,
                )
    return 0


cdef inline int record_triangle_patterns(
    const FewTypesState* state, const Encoding* encoding, CodeTable* table, int ab, int ac, int bc
) except -1:
    """Record the counts that depend on the triangles with edge codes `ab`, `ac` and `bc`.

    The triangles are subtracted from the paths, and tails that are triangle edges from the paws.
    The 4-cliques are added.
    """
    cdef const PatternSums* sums = state.sums
    cdef int i, j, k, triangle = get_triangle_index(ab, ac, bc)
    cdef int ba = state.reverse_codes[ab], ca = state.reverse_codes[ac]
    cdef int cb = state.reverse_codes[bc]
    cdef int64_t tails, count = sums.triangles[triangle]
    record_count(table, encoding, -count, EdgeCodes(ab, ac, 0, 0, bc, 0))
    record_count(table, encoding, -count, EdgeCodes(ac, ab, 0, 0, cb, 0))
    record_count(table, encoding, -count, EdgeCodes(bc, ba, 0, 0, ca, 0))
    for i in range(1, NUM_EDGE_CODES):
        tails = sums.tails[triangle][0][i] - count * ((i == ab) + (i == ac))
        record_count(table, encoding, tails, EdgeCodes(ab, ac, bc, i, 0, 0))
        tails = sums.tails[triangle][1][i] - count * ((i == ba) + (i == bc))
        record_count(table, encoding, tails, EdgeCodes(ab, ac, bc, 0, i, 0))
        tails = sums.tails[triangle][2][i] - count * ((i == ca) + (i == cb))
        record_count(table, encoding, tails, EdgeCodes(ab, ac, bc, 0, 0, i))
        for j in range(1, NUM_EDGE_CODES):
            for k in range(1, NUM_EDGE_CODES):
                record_count(
                    table, encoding, sums.cliques[triangle][i][j][k], EdgeCodes(ab, ac, bc, i, j, k)
                )
    return 0
