"""Count the choices of a diamond and a bridge node: a common neighbor of its two tips.

The bridge node may belong to the diamond. A choice is a 4-cycle (base, tip, bridge, tip), where the
base is the diamond's central edge. It is counted from the highest of the four, with a base ranked
just below its lower endpoint, so the diamonds between two hubs are never enumerated.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from int128 cimport Int128, add_int128, to_int128, to_python_int
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from node_counts cimport add_end_counts, add_middle_counts, allocate_counts, count_pairs_through
from path_ends cimport (
    PathEnds, add_neighbor_paths, add_path_end, add_wedge_paths, count_pairs_and_clear,
    create_path_ends,
)
from ranked cimport Graph, allocate_scratch
from triangle_lists_view cimport PackedLists, TriangleListsView, unpack_lists
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


cdef struct BridgedDiamondState:
    Graph graph
    PackedLists apexes
    PackedLists bases
    PathEnds node_ends  # the paths that end at a node
    PathEnds base_ends  # the paths that end at a base
    int64_t cost
    bint by_node
    int64_t* common_bases  # by node, the bases that it has in common with the top tip
    int64_t* bridge_counts
    int64_t* tip_counts
    int64_t* base_counts


def count_bridged_diamonds(lists, bint by_node, ranges=None):
    """Count the bridged diamonds; see `node_counts.pxd`.

    The arrays are for the bridge node, the tips and, indexed by edge, the base.
    """
    cdef list owner = [], results = []
    cdef TriangleListsView view = unpack_lists(lists)
    cdef Graph graph = view.graph
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef BridgedDiamondState state
    state.graph, state.apexes, state.bases = graph, view.apexes, view.bases
    state.node_ends = create_path_ends(graph.num_nodes, owner)
    state.base_ends = create_path_ends(graph.num_edges, owner)
    state.cost, state.by_node = 0, by_node
    state.common_bases = <int64_t*>allocate_scratch(
        owner, by_node * graph.num_nodes * sizeof(int64_t)
    )
    state.bridge_counts = allocate_counts(results, graph.num_nodes, by_node)
    state.tip_counts = allocate_counts(results, graph.num_nodes, by_node)
    state.base_counts = allocate_counts(results, graph.num_edges, by_node)
    cdef Py_ssize_t top, slot
    cdef Int128 total = to_int128(0)
    with nogil:
        while claim_next_index(&work_range, &top):
            add_int128(
                &total, to_int128(count_from_tip(&state, top) + count_from_bridge(&state, top))
            )
            for slot in range(graph.spans[top].start, graph.spans[top].split):
                add_int128(&total, to_int128(count_from_base(&state, graph.slots[slot].edge)))
    return to_python_int(total), *results


cdef inline int64_t count_from_tip(BridgedDiamondState* state, int32_t tip) except -1 nogil:
    """Count the pairs of paths (tip, base, other tip) and (tip, bridge, other tip)."""
    cdef PackedLists apexes = state.apexes, bases = state.bases
    cdef PathEnds ends = state.node_ends
    cdef Py_ssize_t base_index, apex_index, i
    cdef int32_t base, node
    cdef int64_t num_bridges, total = 0
    if bases.starts[tip] == bases.starts[tip + 1]:
        return 0
    poll_interrupt(&state.cost, add_wedge_paths(&state.graph, &ends, tip))
    if state.by_node:
        for i in range(ends.num_reached):  # no other entry is read
            state.common_bases[ends.reached[i]] = 0
    for base_index in range(bases.starts[tip], bases.starts[tip + 1]):
        base = bases.items[base_index]
        if state.graph.low[base] > tip:
            break
        num_bridges, apex_index = 0, apexes.starts[base]
        while apexes.items[apex_index] != tip:
            num_bridges += ends.path_counts[apexes.items[apex_index]]
            apex_index += 1
        poll_interrupt(&state.cost, CACHE_MISS_COST + apex_index - apexes.starts[base])
        total += num_bridges
        if state.by_node:
            state.base_counts[base] += num_bridges
            for i in range(apexes.starts[base], apex_index):
                state.common_bases[apexes.items[i]] += 1
    if state.by_node and total:
        state.tip_counts[tip] += total
        for i in range(ends.num_reached):
            node = ends.reached[i]
            state.tip_counts[node] += state.common_bases[node] * ends.path_counts[node]
        add_middle_counts(&state.graph, tip, state.common_bases, state.bridge_counts)
    count_pairs_and_clear(&ends)
    return total


cdef inline int64_t count_from_bridge(BridgedDiamondState* state, int32_t bridge) except -1 nogil:
    """Count the pairs of paths (bridge, tip, base) that end at the same base."""
    cdef const Graph* graph = &state.graph
    cdef PackedLists bases = state.bases
    cdef PathEnds ends = state.base_ends
    cdef Py_ssize_t slot, base_index
    cdef int32_t tip
    cdef int64_t total
    for slot in range(graph.spans[bridge].start, graph.spans[bridge].split):
        tip = graph.slots[slot].node
        poll_interrupt(&state.cost, CACHE_MISS_COST + bases.starts[tip + 1] - bases.starts[tip])
        for base_index in range(bases.starts[tip], bases.starts[tip + 1]):
            if graph.low[bases.items[base_index]] > bridge:
                break
            add_path_end(&ends, bases.items[base_index])
    if not state.by_node or not ends.num_reached:
        return count_pairs_and_clear(&ends)
    add_end_counts(&ends, state.base_counts)
    for slot in range(graph.spans[bridge].start, graph.spans[bridge].split):
        tip, total = graph.slots[slot].node, 0
        for base_index in range(bases.starts[tip], bases.starts[tip + 1]):
            if graph.low[bases.items[base_index]] > bridge:
                break
            total += ends.path_counts[bases.items[base_index]] - 1
        state.tip_counts[tip] += total
    total = count_pairs_and_clear(&ends)
    state.bridge_counts[bridge] += total
    return total


cdef inline int64_t count_from_base(BridgedDiamondState* state, int32_t base) except -1 nogil:
    """Count the pairs of paths (base, tip, bridge) that end at the same bridge node."""
    cdef const Graph* graph = &state.graph
    cdef PathEnds ends = state.node_ends
    cdef const int32_t* tips = state.apexes.items + state.apexes.starts[base]
    cdef Py_ssize_t i, num_apexes = state.apexes.starts[base + 1] - state.apexes.starts[base]
    cdef Py_ssize_t num_tips = 0
    cdef int32_t low = graph.low[base]
    cdef int64_t total
    while num_tips < num_apexes and tips[num_tips] < low:
        num_tips += 1
    if num_tips < 2:
        return 0
    for i in range(num_tips):
        poll_interrupt(
            &state.cost, CACHE_MISS_COST + add_neighbor_paths(graph, &ends, tips[i], low)
        )
    if not state.by_node:
        return count_pairs_and_clear(&ends)
    add_end_counts(&ends, state.bridge_counts)
    for i in range(num_tips):
        state.tip_counts[tips[i]] += count_pairs_through(graph, &ends, tips[i], low)
    total = count_pairs_and_clear(&ends)
    state.base_counts[base] += total
    return total
