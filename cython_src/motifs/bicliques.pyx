"""Count the copies of K(2,3): a pair of nodes, and a triple of their common neighbors."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint32_t

from int128 cimport (
    Int128, add_int128, divide_int128, is_zero, multiply_to_int128, to_int128, to_python_int,
)
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from node_counts cimport add_end_counts, add_middle_counts, allocate_counts, count_pairs_through
from path_ends cimport (
    PathEnds, add_path_end, add_wedge_paths, count_pairs_and_clear, create_path_ends,
    has_two_lower_neighbors,
)
from ranked cimport Graph, Span, allocate_scratch, choose_two, unpack_graph
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


cdef struct CommonNeighbor:
    # A lower neighbor of both `top` and a second node. Its slots start..slot list the third nodes.
    int32_t node
    int32_t slot  # the slot of the second node
    int32_t start
    int32_t previous  # the previous entry with the same second node


cdef struct BicliqueState:
    Graph graph
    PathEnds ends
    PathEnds thirds
    int32_t* neighbor_marks  # by node, 1 + its most recent lower neighbor that was the top
    int32_t* last_entry  # by second node
    CommonNeighbor* entries
    int64_t cost
    bint by_node
    int64_t* copies_per_path  # by end node, the copies that contain any one path to it
    int64_t* triple_counts
    int64_t* pair_counts_low
    int64_t* pair_counts_high


def count_bicliques(ranked, bint by_node, ranges=None):
    """Count the copies of K(2,3); see `node_counts.pxd`. The orbits are the triple and the pair.

    The pair count may exceed 64 bits, so it is the second array plus 2^32 times a third array.
    """
    cdef list owner = [], results = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef BicliqueState state
    state.graph, state.cost, state.by_node = graph, 0, by_node
    state.ends = create_path_ends(graph.num_nodes, owner)
    state.thirds = create_path_ends(graph.num_nodes, owner)
    state.neighbor_marks = <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t))
    state.last_entry = <int32_t*>allocate_scratch(owner, graph.num_nodes * sizeof(int32_t))
    state.entries = <CommonNeighbor*>allocate_scratch(
        owner, graph.num_edges * sizeof(CommonNeighbor)
    )
    state.copies_per_path = <int64_t*>allocate_scratch(
        owner, by_node * graph.num_nodes * sizeof(int64_t)
    )
    state.triple_counts = allocate_counts(results, graph.num_nodes, by_node)
    state.pair_counts_low = allocate_counts(results, graph.num_nodes, by_node)
    state.pair_counts_high = allocate_counts(results, graph.num_nodes, by_node)
    cdef Py_ssize_t top
    cdef Int128 total = to_int128(0)
    with nogil:
        while claim_next_index(&work_range, &top):
            if has_two_lower_neighbors(&graph, top):
                count_from_pair(&state, top, &total)
                add_int128(&total, to_int128(count_from_triple(&state, top)))
    return to_python_int(total), *results


cdef inline void add_pair_count(BicliqueState* state, int32_t node, Int128 copies) noexcept nogil:
    state.pair_counts_low[node] += <uint32_t>copies.low
    state.pair_counts_high[node] += copies.high << 32 | copies.low >> 32


cdef inline int count_from_pair(BicliqueState* state, int32_t top, Int128* total) except -1 nogil:
    """Add to `total` the copies in which `top` is the higher node of the pair.

    Only copies in which two or three nodes of the triple are lower than `top` are counted.
    """
    cdef const Graph* graph = &state.graph
    cdef PathEnds ends = state.ends
    cdef Py_ssize_t slot, i
    cdef int32_t other, node
    cdef Span span
    cdef int64_t num_lower, num_higher
    cdef Int128 copies, top_copies = to_int128(0)
    for slot in range(graph.spans[top].split, graph.spans[top].end):
        state.neighbor_marks[graph.slots[slot].node] = top + 1
    poll_interrupt(&state.cost, add_wedge_paths(graph, &ends, top))
    for i in range(ends.num_reached):
        other = ends.reached[i]
        num_lower, num_higher = ends.path_counts[other], 0  # the common neighbors of the pair
        if num_lower < 2:
            continue
        span = graph.spans[other]
        poll_interrupt(&state.cost, CACHE_MISS_COST + span.end - span.split)
        for slot in range(span.split, span.end):
            num_higher += state.neighbor_marks[graph.slots[slot].node] == top + 1
        # Two lower and one higher, or three lower, any of which could be chosen last.
        copies = divide_int128(
            multiply_to_int128(choose_two(num_lower), 3 * num_higher + num_lower - 2), 3
        )
        add_int128(&top_copies, copies)
        if state.by_node and not is_zero(copies):
            add_pair_count(state, other, copies)
            state.copies_per_path[other] = choose_two(num_lower - 1) + (num_lower - 1) * num_higher
            for slot in range(span.split, span.end):
                node = graph.slots[slot].node
                state.triple_counts[node] += (
                    (state.neighbor_marks[node] == top + 1) * choose_two(num_lower)
                )
    if state.by_node and not is_zero(top_copies):
        add_pair_count(state, top, top_copies)
        add_middle_counts(graph, top, state.copies_per_path, state.triple_counts)
        for i in range(ends.num_reached):
            state.copies_per_path[ends.reached[i]] = 0
    count_pairs_and_clear(&ends)
    add_int128(total, top_copies)
    return 0


cdef inline int64_t count_from_triple(BicliqueState* state, int32_t top) except -1 nogil:
    """Count the copies with triple top > second > third whose pair is lower than second."""
    cdef const Graph* graph = &state.graph
    cdef PathEnds seconds = state.ends, thirds = state.thirds
    cdef CommonNeighbor entry
    cdef Py_ssize_t top_slot, slot, i, num_entries = 0
    cdef int32_t lower, second
    cdef Span span
    cdef int64_t copies, total = 0
    # List, for each second node, the lower neighbors that it has in common with `top`.
    for top_slot in range(graph.spans[top].start, graph.spans[top].split):
        lower = graph.slots[top_slot].node
        span = graph.spans[lower]
        slot = span.split
        while graph.slots[slot].node != top:
            second = graph.slots[slot].node
            state.entries[num_entries] = CommonNeighbor(
                lower, slot, span.start, state.last_entry[second]
            )
            state.last_entry[second] = num_entries
            add_path_end(&seconds, second)
            num_entries += 1
            slot += 1
        poll_interrupt(&state.cost, CACHE_MISS_COST + slot - span.split)
    for i in range(seconds.num_reached):
        second = seconds.reached[i]
        if seconds.path_counts[second] < 2:
            continue
        # Two of these neighbors with a common third node are the pair of a K(2,3).
        entry.previous = state.last_entry[second]
        for _ in range(seconds.path_counts[second]):
            entry = state.entries[entry.previous]
            poll_interrupt(&state.cost, 1 + entry.slot - entry.start)
            for slot in range(entry.start, entry.slot):
                add_path_end(&thirds, graph.slots[slot].node)
        if state.by_node:
            add_end_counts(&thirds, state.triple_counts)
            entry.previous = state.last_entry[second]
            for _ in range(seconds.path_counts[second]):
                entry = state.entries[entry.previous]
                state.pair_counts_low[entry.node] += count_pairs_through(
                    graph, &thirds, entry.node, second
                )
        copies = count_pairs_and_clear(&thirds)
        total += copies
        if state.by_node:
            state.triple_counts[top] += copies
            state.triple_counts[second] += copies
    count_pairs_and_clear(&seconds)
    return total
