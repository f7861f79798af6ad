# The typed formulas (see `typed_formulas.pxd`) that iterate over pairs of nodes: paths, paws and
# diamonds around each edge, and 4-cycles around each pair with common neighbors.

from libc.stdint cimport int32_t, int64_t

from int128 cimport add_int128, multiply_to_int128, to_int128
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from path_ends cimport (
    PathEnds, add_path_end, count_pairs_and_clear, create_path_ends, get_lower_neighbor,
    has_two_lower_neighbors,
)
from ranked cimport Graph, Span, allocate_scratch
from typed cimport (
    Encoding, TypedDegree, TypedGraphView, encode_corner, encode_edge, encode_half_edge, find_slot,
    get_corner_half_edge, get_edge_code, shift_to_node,
)
from typed_accumulator cimport Accumulator, add_to_both_nodes, add_to_other_neighbors, record_copies
from typed_formulas cimport count_pairs


cdef struct CommonNeighbor:
    # A node that is adjacent to both nodes of a `NodePair`, and its corner code.
    int32_t node
    int32_t corner


cdef struct NodePair:
    # Nodes 0 and 1 of the pattern codes, and their common neighbors.
    int32_t node[2]
    int32_t half_edge[2]  # from each node to the other, if they are adjacent
    int64_t code
    CommonNeighbor* neighbors
    Py_ssize_t num_neighbors
    PathEnds corners  # the number of `neighbors` with each corner code


cdef inline NodePair create_node_pair(const TypedGraphView* typed, list owner) except *:
    cdef NodePair pair
    pair.neighbors = <CommonNeighbor*>allocate_scratch(
        owner, (typed.graph.num_nodes + 1) * sizeof(CommonNeighbor)
    )
    pair.num_neighbors, pair.corners = 0, create_path_ends(1 << typed.encoding.corner_bits, owner)
    return pair


cdef inline int distribute_corner_counts(
    Accumulator* accumulator, const NodePair* pair
) except -1 nogil:
    """In a per-node count, add each corner's amount to the neighbors that have that corner."""
    cdef Py_ssize_t i
    cdef CommonNeighbor neighbor
    if accumulator.node_counts == NULL:
        return 0
    for i in range(pair.num_neighbors):
        neighbor = pair.neighbors[i]
        add_int128(
            &accumulator.node_counts[neighbor.node],
            to_int128(accumulator.corner_counts[neighbor.corner]),
        )
    for i in range(pair.corners.num_reached):
        accumulator.corner_counts[pair.corners.reached[i]] = 0
    return 0


cdef inline int count_corner_pairs(Accumulator* accumulator, NodePair* pair) except -1 nogil:
    """Count diamonds, or 4-cycles if `pair` is not adjacent, and then clear its neighbors."""
    cdef const Encoding* encoding = &accumulator.typed.encoding
    cdef const int32_t* counts = pair.corners.path_counts
    cdef Py_ssize_t i, j, stop = pair.corners.num_reached
    cdef int32_t first, second
    cdef int64_t code, copies, weight
    for i in range(stop):
        poll_interrupt(&accumulator.cost, CACHE_MISS_COST * (stop - i))
        first = pair.corners.reached[i]
        code = pair.code | shift_to_node(encoding, first, 2)
        for j in range(i, stop):
            second = pair.corners.reached[j]
            copies = count_pairs(counts[first], counts[second], i == j)
            weight = record_copies(accumulator, code | shift_to_node(encoding, second, 3), copies)
            if weight:
                add_to_both_nodes(
                    accumulator, pair.node[0], pair.node[1], multiply_to_int128(weight, copies)
                )
                accumulator.corner_counts[first] += weight * (counts[second] - (i == j))
                accumulator.corner_counts[second] += weight * counts[first] * (i != j)
    distribute_corner_counts(accumulator, pair)
    count_pairs_and_clear(&pair.corners)
    pair.num_neighbors = 0
    return 0


cdef inline int count_paths(Accumulator* accumulator, const NodePair* pair) except -1 nogil:
    """Count 3-edge paths: an edge and another half-edge at each endpoint, minus the triangles."""
    cdef const Encoding* encoding = &accumulator.typed.encoding
    cdef const TypedDegree* degrees = accumulator.typed.degrees
    cdef const int32_t* degree_starts = accumulator.typed.degree_starts
    cdef int32_t top = pair.node[0], lower = pair.node[1], corner
    cdef Py_ssize_t i, j
    cdef int64_t code, top_degree, lower_degree, weight
    cdef bint has_lower, has_top
    for i in range(degree_starts[top], degree_starts[top + 1]):
        poll_interrupt(
            &accumulator.cost, CACHE_MISS_COST * (degree_starts[lower + 1] - degree_starts[lower])
        )
        code = pair.code | shift_to_node(encoding, degrees[i].half_edge, 2)
        has_lower = degrees[i].half_edge == pair.half_edge[0]
        top_degree = degrees[i].count - has_lower
        for j in range(degree_starts[lower], degree_starts[lower + 1]):
            has_top = degrees[j].half_edge == pair.half_edge[1]
            lower_degree = degrees[j].count - has_top
            weight = record_copies(
                accumulator,
                code | encode_half_edge(encoding, degrees[j].half_edge, 1, 3),
                top_degree * lower_degree,
            )
            if weight:
                add_to_both_nodes(
                    accumulator, top, lower, multiply_to_int128(weight * top_degree, lower_degree)
                )
                add_to_other_neighbors(accumulator, i, weight * lower_degree, lower, has_lower)
                add_to_other_neighbors(accumulator, j, weight * top_degree, top, has_top)
    for i in range(pair.corners.num_reached):
        corner = pair.corners.reached[i]
        code = pair.code | shift_to_node(encoding, get_corner_half_edge(encoding, corner, 0), 2)
        code |= encode_half_edge(encoding, get_corner_half_edge(encoding, corner, 1), 1, 3)
        weight = record_copies(accumulator, code, -pair.corners.path_counts[corner])
        if weight:
            add_to_both_nodes(
                accumulator, top, lower, to_int128(-weight * pair.corners.path_counts[corner])
            )
            accumulator.corner_counts[corner] -= 2 * weight
    return 0


cdef inline int count_paws(Accumulator* accumulator, const NodePair* pair, int end) except -1 nogil:
    """Count paws: a triangle on an edge, and a half-edge at node `end` outside the triangle."""
    cdef const Encoding* encoding = &accumulator.typed.encoding
    cdef const TypedDegree* degrees = accumulator.typed.degrees
    cdef const int32_t* degree_starts = &accumulator.typed.degree_starts[pair.node[end]]
    cdef Py_ssize_t i, j
    cdef int32_t corner, corner_half_edge
    cdef int64_t code, count, num_tails, weight
    cdef bint has_end, has_corner
    for i in range(pair.corners.num_reached):
        poll_interrupt(&accumulator.cost, CACHE_MISS_COST * (degree_starts[1] - degree_starts[0]))
        corner = pair.corners.reached[i]
        count = pair.corners.path_counts[corner]
        corner_half_edge = get_corner_half_edge(encoding, corner, end)
        code = pair.code | shift_to_node(encoding, corner, 2)
        for j in range(degree_starts[0], degree_starts[1]):
            has_end = degrees[j].half_edge == pair.half_edge[end]
            has_corner = degrees[j].half_edge == corner_half_edge
            num_tails = degrees[j].count - has_end - has_corner
            weight = record_copies(
                accumulator,
                code | encode_half_edge(encoding, degrees[j].half_edge, end, 3),
                count * num_tails,
            )
            if weight:
                add_to_both_nodes(
                    accumulator,
                    pair.node[0],
                    pair.node[1],
                    multiply_to_int128(weight * count, num_tails),
                )
                add_to_other_neighbors(accumulator, j, weight * count, pair.node[1 - end], has_end)
                accumulator.corner_counts[corner] += weight * (num_tails - has_corner)
    return distribute_corner_counts(accumulator, pair)


cdef inline void add_common_neighbors(
    const TypedGraphView* typed,
    NodePair* pair,
    const int32_t* top_half_edges,
    Py_ssize_t start,
    Py_ssize_t stop,
) noexcept nogil:
    """Add to `pair` the top's neighbors among the slots `start`..`stop` of the lower node."""
    cdef Py_ssize_t slot, i, count = pair.num_neighbors
    cdef CommonNeighbor* neighbors = pair.neighbors
    cdef int32_t node
    for slot in range(start, stop):  # store unconditionally: a branch would be mispredicted
        node = typed.graph.slots[slot].node
        neighbors[count] = CommonNeighbor(node, slot)
        count += top_half_edges[node] != 0
    for i in range(pair.num_neighbors, count):
        node, slot = neighbors[i].node, neighbors[i].corner
        neighbors[i].corner = encode_corner(
            &typed.encoding,
            top_half_edges[node],
            get_edge_code(&typed.encoding, typed.half_edges[slot]),
        )
        add_path_end(&pair.corners, neighbors[i].corner)
    pair.num_neighbors = count


cdef inline int count_around_edges(
    Accumulator* accumulator, NodePair* pair, int32_t* top_half_edges, int32_t top
) except -1 nogil:
    """Count the paws, paths and diamonds around each edge from `top` to a lower neighbor.

    `top_half_edges` is a scratch array by node, which is zero on entry and on return.
    """
    cdef const TypedGraphView* typed = &accumulator.typed
    cdef Span top_span = typed.graph.spans[top], span
    cdef Py_ssize_t slot, reverse_slot
    cdef int32_t lower
    if top_span.split == top_span.start:
        return 0
    for slot in range(top_span.start, top_span.end):
        top_half_edges[typed.graph.slots[slot].node] = typed.half_edges[slot]
    for slot in range(top_span.start, top_span.split):
        lower = get_lower_neighbor(&typed.graph, slot)
        span, reverse_slot = typed.graph.spans[lower], find_slot(&typed.graph, lower, top)
        poll_interrupt(&accumulator.cost, CACHE_MISS_COST + span.end - span.start)
        pair.node[0], pair.half_edge[0] = top, typed.half_edges[slot]
        pair.node[1], pair.half_edge[1] = lower, typed.half_edges[reverse_slot]
        pair.code = encode_edge(typed, top, slot)
        # For a triangle a < b < c, the tails at c and b are counted from the edge cb, and those at
        # a from the edge ca.
        add_common_neighbors(typed, pair, top_half_edges, span.start, span.split)
        count_paws(accumulator, pair, 0)
        add_common_neighbors(typed, pair, top_half_edges, span.split, reverse_slot)
        count_paws(accumulator, pair, 1)
        add_common_neighbors(typed, pair, top_half_edges, reverse_slot + 1, span.end)
        count_paths(accumulator, pair)
        count_corner_pairs(accumulator, pair)
    for slot in range(top_span.start, top_span.end):
        top_half_edges[typed.graph.slots[slot].node] = 0
    return 0


cdef struct Wedge:
    CommonNeighbor middle
    int32_t previous  # the previous wedge with the same far end


cdef struct WedgeWalk:
    Wedge* wedges
    int32_t* last_wedge  # by far end
    PathEnds far_ends


cdef inline WedgeWalk create_wedge_walk(const Graph* graph, list owner) except *:
    return WedgeWalk(
        <Wedge*>allocate_scratch(owner, 2 * graph.num_edges * sizeof(Wedge)),
        <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t)),
        create_path_ends(graph.num_nodes, owner),
    )


cdef inline int count_cycles(
    Accumulator* accumulator, NodePair* pair, WedgeWalk* walk, int32_t top
) except -1 nogil:
    """Count 4-cycles: two wedges from `top` through lower nodes to the same far end."""
    cdef TypedGraphView typed = accumulator.typed
    cdef const Encoding* encoding = &typed.encoding
    cdef Span top_span = typed.graph.spans[top]
    cdef PathEnds far_ends = walk.far_ends
    cdef Py_ssize_t top_slot, slot, i, count = 0
    cdef int32_t middle, far_end, corner, wedge
    if not has_two_lower_neighbors(&typed.graph, top):
        return 0
    for top_slot in range(top_span.start, top_span.split):
        middle = get_lower_neighbor(&accumulator.typed.graph, top_slot)
        slot = typed.graph.spans[middle].start
        poll_interrupt(&accumulator.cost, CACHE_MISS_COST + typed.graph.spans[middle].end - slot)
        while typed.graph.slots[slot].node != top:
            far_end = typed.graph.slots[slot].node
            corner = encoding.reverse_codes[get_edge_code(encoding, typed.half_edges[slot])]
            corner = encode_corner(encoding, typed.half_edges[top_slot], corner)
            walk.wedges[count] = Wedge(CommonNeighbor(middle, corner), walk.last_wedge[far_end])
            walk.last_wedge[far_end] = count
            add_path_end(&far_ends, far_end)
            count, slot = count + 1, slot + 1
    for i in range(far_ends.num_reached):
        far_end = far_ends.reached[i]
        if far_ends.path_counts[far_end] >= 2:
            pair.node[0] = top
            pair.node[1] = far_end
            pair.num_neighbors = far_ends.path_counts[far_end]
            pair.code = typed.colors[top] | shift_to_node(encoding, typed.colors[far_end], 1)
            wedge = walk.last_wedge[far_end]
            for slot in range(pair.num_neighbors):
                pair.neighbors[slot] = walk.wedges[wedge].middle
                add_path_end(&pair.corners, walk.wedges[wedge].middle.corner)
                wedge = walk.wedges[wedge].previous
            count_corner_pairs(accumulator, pair)
        far_ends.path_counts[far_end] = 0
    return 0
