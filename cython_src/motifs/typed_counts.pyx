"""Run the typed formulas over the nodes, and convert the accumulated sums to counts.

Each function counts the named `skeletons` on `size` nodes. Induced counts also need the denser
skeletons. `reserve` is called with the new capacity before a hash table grows, and may raise.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

cimport few_edge_types
cimport typed_corners as corners
cimport typed_formulas as formulas
from code_table cimport (
    CodeTable, add_to_table, create_table, create_table_like, get_capacity, get_slot_code,
)
from int128 cimport Int128, add_int128, divide_int128, is_zero, multiply_int128, to_python_int
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from pattern_codes cimport (
    MAX_SUBGRAPHS, Term, compute_canonical_code, count_code_bits, list_induced_terms,
)
from ranked cimport Span, allocate_scratch, allocate_zeros, get_array_data
from triangle_walk cimport TriangleWalk, create_triangle_walk
from typed cimport Encoding, TypedDegree, unpack_encoding, unpack_typed_graph
from typed_accumulator cimport Accumulator, compute_weight
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()

cdef enum:
    # The `poll_interrupt` cost of trying every permutation of a pattern's nodes.
    RELABELING_COST = 256


def count_patterns(typed, int size, skeletons, bint induced, reserve, ranges=None):
    """Return the nonzero pattern counts, keyed by canonical code."""
    cdef list owner = []
    cdef Accumulator accumulator = create_accumulator(typed, size, reserve, owner)
    count_copies(&accumulator, skeletons, ranges)
    return compute_totals(&accumulator.typed.encoding, &accumulator.table, size, induced, reserve)


def count_few_type_patterns(
    ranked, codec, edge_codes, int size, skeletons, bint induced, reserve, ranges=None
):
    """Compute `count_patterns` for `size` 3 or 4, one color and at most 3 nonzero edge codes."""
    cdef list owner = []
    cdef Encoding encoding = unpack_encoding(codec)
    cdef few_edge_types.FewTypesState state = few_edge_types.create_state(
        ranked, codec, edge_codes, size, owner
    )
    cdef bint has_triangles = size == 3 and "triangle" in skeletons
    cdef bint has_other_skeletons = size == 4 and not {"star3", "clique4"}.issuperset(skeletons)
    cdef bint has_cliques = size == 4 and "clique4" in skeletons
    cdef WorkRange work_range = create_work_range(ranges, state.graph.num_nodes)
    cdef Py_ssize_t node
    with nogil:
        while claim_next_index(&work_range, &node):
            poll_interrupt(&state.cost, CACHE_MISS_COST)
            few_edge_types.sum_stars(&state, node, size)
            if has_triangles:
                few_edge_types.sum_triangles(&state, node)
            if has_other_skeletons:
                few_edge_types.sum_lower_edges(&state, node)
            if has_cliques:
                few_edge_types.sum_cliques(&state, node)
    cdef CodeTable table = create_table(count_code_bits(&encoding, size), owner, reserve)
    if size == 3:
        few_edge_types.record_three_node_counts(state.sums, &encoding, &table)
    else:
        few_edge_types.record_four_node_counts(&state, &encoding, &table)
    return compute_totals(&encoding, &table, size, induced, reserve)


def count_typed_by_node(
    typed, int size, skeletons, bint induced, reserve, get_copy_count, int low_bits, ranges=None
):
    """Count one motif at each node. Return two arrays: the lowest `low_bits` bits, and the rest.

    `get_copy_count` maps a canonical code to the number of copies of the motif that use all the
    edges of that pattern.
    """
    cdef list owner = []
    cdef Accumulator accumulator = create_accumulator(typed, size, reserve, owner)
    cdef Py_ssize_t node, num_nodes = accumulator.typed.graph.num_nodes
    cdef Py_ssize_t num_corners = 1 << accumulator.typed.encoding.corner_bits if size == 4 else 0
    accumulator.get_copy_count, accumulator.induced = <void*>get_copy_count, induced
    accumulator.node_counts = <Int128*>allocate_scratch(owner, num_nodes * sizeof(Int128))
    accumulator.degree_counts = <Int128*>allocate_scratch(
        owner, accumulator.typed.degree_starts[num_nodes] * sizeof(Int128)
    )
    accumulator.corner_counts = <int64_t*>allocate_scratch(owner, num_corners * sizeof(int64_t))
    count_copies(&accumulator, skeletons, ranges)
    cdef Int128* amounts = <Int128*>allocate_scratch(
        owner, sizeof(Int128) << accumulator.typed.encoding.half_edge_bits
    )
    cdef Int128 count
    result = allocate_zeros(num_nodes), allocate_zeros(num_nodes)
    cdef int64_t* low = <int64_t*>get_array_data(result[0])
    cdef int64_t* high = <int64_t*>get_array_data(result[1])
    with nogil:
        for node in range(num_nodes):
            distribute_degree_counts(&accumulator, node, amounts)
        for node in range(num_nodes):
            count = accumulator.node_counts[node]
            high[node] = count.high << (64 - low_bits) | count.low >> low_bits
            low[node] = count.low & ((<int64_t>1 << low_bits) - 1)
    return result


def count_few_type_by_node(ranked, codec, edge_codes, bint induced, get_copy_count, ranges=None):
    """Count one 3-node motif at each node, for one color and at most 3 nonzero edge codes.

    The arguments are as in `count_typed_by_node`, but the result is a single array.
    """
    cdef list owner = []
    cdef Encoding encoding = unpack_encoding(codec)
    cdef few_edge_types.FewTypesState state = few_edge_types.create_state(
        ranked, codec, edge_codes, 3, owner
    )
    cdef int64_t* weights = <int64_t*>allocate_scratch(
        owner, few_edge_types.NUM_TRIANGLE_TYPES * sizeof(int64_t)
    )
    cdef int ab, ac, bc, code, triangle, num_edge_codes = codec.num_edge_codes
    for ab in range(1, num_edge_codes):
        for ac in range(1, num_edge_codes):
            for bc in range(num_edge_codes):
                code = few_edge_types.encode_pattern(
                    &encoding, few_edge_types.EdgeCodes(ab, ac, bc, 0, 0, 0)
                )
                triangle = few_edge_types.get_triangle_index(ab, ac, bc)
                weights[triangle] = compute_weight(&encoding, code, 3, induced, get_copy_count)
    result = allocate_zeros(state.graph.num_nodes)
    cdef int64_t* node_counts = <int64_t*>get_array_data(result)
    cdef WorkRange work_range = create_work_range(ranges, state.graph.num_nodes)
    cdef Py_ssize_t node
    with nogil:
        while claim_next_index(&work_range, &node):
            poll_interrupt(&state.cost, CACHE_MISS_COST)
            few_edge_types.add_triad_node_counts(&state, weights, node_counts, node)
    return result


cdef Accumulator create_accumulator(typed, int size, reserve, list owner) except *:
    cdef Accumulator accumulator
    accumulator.typed = unpack_typed_graph(typed)
    accumulator.size = size
    accumulator.cost = 0
    accumulator.node_counts = NULL
    accumulator.table = create_table(
        count_code_bits(&accumulator.typed.encoding, size), owner, reserve
    )
    return accumulator


cdef int count_copies(Accumulator* accumulator, skeletons, ranges) except -1:
    cdef WorkRange work_range = create_work_range(ranges, accumulator.typed.graph.num_nodes)
    if accumulator.size == 4:
        return count_four_node_copies(accumulator, skeletons, &work_range)
    cdef bint has_edges = accumulator.size == 2
    cdef bint has_wedges = accumulator.size == 3 and "wedge" in skeletons
    cdef bint has_triangles = accumulator.size == 3 and "triangle" in skeletons
    cdef list owner = []
    cdef TriangleWalk walk = create_triangle_walk(&accumulator.typed.graph, owner)
    cdef Py_ssize_t node
    with nogil:
        while claim_next_index(&work_range, &node):
            if has_edges:
                formulas.count_edges(accumulator, node)
            if has_wedges:
                formulas.count_wedges(accumulator, node)
            if has_triangles:
                formulas.count_triangles(accumulator, &walk, node)
    return 0


cdef int count_four_node_copies(
    Accumulator* accumulator, skeletons, WorkRange* work_range
) except -1:
    cdef bint has_stars = "star3" in skeletons
    cdef bint has_paths_paws_or_diamonds = not {"path4", "paw", "diamond"}.isdisjoint(skeletons)
    cdef bint has_cycles = "cycle4" in skeletons
    cdef bint has_cliques = "clique4" in skeletons
    cdef list owner = []
    cdef corners.NodePair pair = corners.create_node_pair(&accumulator.typed, owner)
    cdef corners.WedgeWalk wedge_walk = corners.create_wedge_walk(&accumulator.typed.graph, owner)
    cdef formulas.NeighborBitsets bitsets = formulas.create_bitsets(&accumulator.typed, owner)
    cdef TriangleWalk walk = create_triangle_walk(&accumulator.typed.graph, owner)
    cdef int32_t* top_half_edges = <int32_t*>allocate_scratch(
        owner, accumulator.typed.graph.num_nodes * sizeof(int32_t)
    )
    cdef Py_ssize_t node
    with nogil:
        while claim_next_index(work_range, &node):
            if has_stars:
                formulas.count_stars(accumulator, node)
            if has_paths_paws_or_diamonds:
                corners.count_around_edges(accumulator, &pair, top_half_edges, node)
            if has_cycles:
                corners.count_cycles(accumulator, &pair, &wedge_walk, node)
            if has_cliques:
                formulas.count_cliques(accumulator, &walk, &bitsets, node)
    return 0


cdef dict compute_totals(
    const Encoding* encoding, CodeTable* table, int size, bint induced, reserve
):
    cdef list owner = []
    cdef CodeTable totals = merge_isomorphic_codes(encoding, table, size, False, owner, reserve)
    if induced:
        totals = merge_isomorphic_codes(encoding, &totals, size, True, owner, reserve)
    cdef Py_ssize_t slot
    cdef int64_t cost = 0
    counts = {}
    for slot in range(get_capacity(&totals)):
        if not is_zero(totals.values[slot]):
            poll_interrupt(&cost, RELABELING_COST)
            counts[get_slot_code(&totals, slot)] = to_python_int(totals.values[slot])
    return counts


cdef CodeTable merge_isomorphic_codes(
    const Encoding* encoding, CodeTable* table, int size, bint induced, list owner, reserve
) except *:
    """Return the counts of `table` by canonical code, converted to induced counts if `induced`."""
    cdef CodeTable result = create_table_like(table, owner, reserve)
    cdef Term terms[MAX_SUBGRAPHS]
    cdef Py_ssize_t slot
    cdef int i, num_terms = 1
    cdef int64_t canonical, cost = 0
    with nogil:
        for slot in range(get_capacity(table)):
            if is_zero(table.values[slot]):
                continue
            terms[0] = Term(get_slot_code(table, slot), 1)
            if induced:
                num_terms = list_induced_terms(encoding, terms[0].code, size, terms)
            poll_interrupt(&cost, RELABELING_COST * num_terms)
            for i in range(num_terms):
                canonical = compute_canonical_code(encoding, terms[i].code, size)
                add_to_table(&result, canonical, multiply_int128(table.values[slot], terms[i].sign))
    return result


cdef int distribute_degree_counts(
    Accumulator* accumulator, Py_ssize_t node, Int128* amounts
) except -1 nogil:
    """Distribute the amount of each typed degree of `node` equally over its neighbors."""
    cdef Span span = accumulator.typed.graph.spans[node]
    cdef TypedDegree degree
    cdef Py_ssize_t i, slot
    cdef bint has_counts = False
    for i in range(
        accumulator.typed.degree_starts[node], accumulator.typed.degree_starts[node + 1]
    ):
        degree = accumulator.typed.degrees[i]
        has_counts |= not is_zero(accumulator.degree_counts[i])
        amounts[degree.half_edge] = divide_int128(accumulator.degree_counts[i], degree.count)
    poll_interrupt(&accumulator.cost, CACHE_MISS_COST * (1 + span.end - span.start))
    if not has_counts:
        return 0
    for slot in range(span.start, span.end):
        add_int128(
            &accumulator.node_counts[accumulator.typed.graph.slots[slot].node],
            amounts[accumulator.typed.half_edges[slot]],
        )
    return 0
