# Global constraints: a move is applied, checked, and undone if it is rejected.
#
# The constraints may require connectivity, and may weight a state by the distance of its triangle
# census from a target. A rejected move counts as a step, so the chain stays reversible.

from libc.stdint cimport int64_t, uint32_t

from adjacency_list cimport (
    EITHER,
    IN,
    OUT,
    AdjacencyList,
    apply_adjacency_swap,
    get_opposite_stub,
    get_slot,
    get_stub_node,
)
from edge_table cimport get_record
from interrupts cimport poll_interrupt
from intrinsics cimport prefetch
from metropolis cimport draw_acceptance
from small_components cimport is_large_component
from spanning_tree cimport SpanningTree, build_tree, repair_tree
from state cimport ChainState, EdgeSwap, Stub, get_edge_type, swap_nodes, swap_stub_positions
from triangle_census cimport (
    NUM_TRIANGLE_TYPES,
    TriangleCensus,
    compute_census_distance,
    count_edge_triangles,
)

cdef enum:
    # A move has up to two swaps, each of which may also swap two competing edges.
    MAX_SWAPS_PER_MOVE = 4
    # Heights drift and searches get longer, so a tree is rebuilt after this many steps per slot.
    STEPS_PER_REBUILD = 8


cdef struct GlobalConstraints:
    AdjacencyList graph
    # Fixed edges, which are part of the adjacency lists: rows (u, v, is_arc).
    const uint32_t* fixed_edges
    size_t num_fixed
    bint is_directed
    # No tree; one for connectivity; or an in-tree and an out-tree for strong connectivity.
    SpanningTree trees[2]
    size_t num_trees
    # If nonzero, the trees are not updated, and only components with at most `max_small_stubs`
    # stubs are rejected.
    size_t max_small_stubs
    TriangleCensus census  # unused if its `triangle_types` is NULL
    int64_t work_done


# The swaps that a move has applied, in order.
cdef struct UndoLog:
    size_t num_swaps, num_proposals
    EdgeSwap swaps[MAX_SWAPS_PER_MOVE]
    EdgeSwap proposals[MAX_SWAPS_PER_MOVE]


cdef inline void build_adjacency_list(
    const ChainState* state, GlobalConstraints* constraints
) noexcept nogil:
    """Fill the adjacency lists from the edges, using `first_slot` as each node's write cursor."""
    cdef AdjacencyList* graph = &constraints.graph
    cdef size_t num_edges = state.num_movable + constraints.num_fixed, edge, node, endpoint, slot
    cdef const uint32_t* endpoints
    cdef bint is_arc
    for node in range(graph.num_nodes + 1):
        graph.first_slot[node] = 0
    for edge in range(num_edges):
        endpoints = get_endpoints(state, constraints, edge)
        graph.first_slot[endpoints[0]] += 1
        graph.first_slot[endpoints[1]] += 1
    for node in range(graph.num_nodes):
        graph.first_slot[node + 1] += graph.first_slot[node]
    for edge in range(num_edges):
        endpoints = get_endpoints(state, constraints, edge)
        if edge < state.num_movable:
            is_arc = constraints.is_directed and get_edge_type(state, edge).has_two_stub_classes
        else:
            is_arc = endpoints[2]
        for endpoint in range(2):
            graph.first_slot[endpoints[endpoint]] -= 1
            slot = graph.slots[2 * edge + endpoint] = graph.first_slot[endpoints[endpoint]]
            graph.neighbors[slot] = endpoints[1 - endpoint]
            graph.arcs[slot] = (IN if endpoint else OUT) if is_arc else EITHER


cdef inline const uint32_t* get_endpoints(
    const ChainState* state, const GlobalConstraints* constraints, size_t edge
) noexcept nogil:
    if edge < state.num_movable:
        return get_record(&state.edges, edge, 2)
    return constraints.fixed_edges + 3 * (edge - state.num_movable)


cdef inline bint rebuild_constraints(
    const ChainState* state, GlobalConstraints* constraints
) noexcept nogil:
    """Rebuild the adjacency lists and trees after a non-swap move. Return True if connected."""
    cdef size_t tree
    cdef bint is_connected = True
    build_adjacency_list(state, constraints)
    for tree in range(constraints.num_trees):
        is_connected &= build_tree(constraints.trees + tree, &constraints.graph)
    return is_connected


cdef inline void prefetch_slots(const GlobalConstraints* constraints, Stub stub) noexcept nogil:
    prefetch(constraints.graph.slots + 2 * stub.edge)


cdef inline void prefetch_endpoints(
    const ChainState* state, const GlobalConstraints* constraints, Stub stub
) noexcept nogil:
    cdef size_t endpoint
    cdef uint32_t node
    for endpoint in range(2):
        node = get_record(&state.edges, stub.edge, 2)[endpoint]
        prefetch(constraints.graph.neighbors + constraints.graph.slots[2 * stub.edge + endpoint])
        prefetch(constraints.graph.first_slot + node)
        if not constraints.max_small_stubs:
            prefetch(constraints.trees[0].nodes + node)


cdef inline void replay_swaps(
    GlobalConstraints* constraints, const UndoLog* undo_log, bint is_reversed
) noexcept nogil:
    cdef size_t i
    cdef EdgeSwap swap
    for i in range(undo_log.num_swaps):
        swap = undo_log.swaps[undo_log.num_swaps - 1 - i if is_reversed else i]
        apply_adjacency_swap(&constraints.graph, swap.first, swap.second)


cdef inline bint has_no_small_component(
    const ChainState* state, const GlobalConstraints* constraints, EdgeSwap swap
) noexcept nogil:
    cdef const uint32_t* first = get_record(&state.edges, swap.first.edge, 2)
    cdef const uint32_t* second = get_record(&state.edges, swap.second.edge, 2)
    if not is_large_component(&constraints.graph, first[0], first[1], constraints.max_small_stubs):
        return False
    return is_large_component(&constraints.graph, second[0], second[1], constraints.max_small_stubs)


cdef inline bint repair_trees(
    GlobalConstraints* constraints, const UndoLog* undo_log
) noexcept nogil:
    cdef uint32_t[4 * MAX_SWAPS_PER_MOVE] nodes
    cdef uint32_t[4 * MAX_SWAPS_PER_MOVE] slots
    cdef size_t num_slots = 0, i, stub_index
    cdef Stub stub
    cdef SpanningTree* tree
    cdef int64_t steps_before
    cdef bint is_connected
    for i in range(undo_log.num_swaps):
        for stub_index in range(4):
            stub = undo_log.swaps[i].second if stub_index & 1 else undo_log.swaps[i].first
            stub = get_opposite_stub(stub) if stub_index & 2 else stub
            nodes[num_slots] = get_stub_node(&constraints.graph, stub)
            slots[num_slots] = get_slot(&constraints.graph, stub)
            num_slots += 1
    cdef int64_t max_steps = (
        STEPS_PER_REBUILD * constraints.graph.first_slot[constraints.graph.num_nodes]
    )
    for i in range(constraints.num_trees):
        tree = constraints.trees + i
        tree.is_stale |= tree.num_steps > max_steps
        steps_before = tree.num_steps
        is_connected = repair_tree(tree, &constraints.graph, nodes, slots, num_slots)
        constraints.work_done += max(tree.num_steps - steps_before, 0)
        if not is_connected:
            return False
    return True


cdef inline void count_moved_triangles(
    GlobalConstraints* constraints, const UndoLog* undo_log, int sign
) noexcept nogil:
    """Add `sign` times the triangles on the edges of one swap, including its competing edges."""
    cdef const AdjacencyList* graph = &constraints.graph
    cdef EdgeSwap swap = undo_log.swaps[0]  # competing edges have the same four nodes
    cdef uint32_t[4] swapped_nodes = [
        get_stub_node(graph, swap.first),
        get_stub_node(graph, get_opposite_stub(swap.first)),
        get_stub_node(graph, swap.second),
        get_stub_node(graph, get_opposite_stub(swap.second)),
    ]
    cdef size_t i, stub_index
    cdef Stub stub
    for i in range(undo_log.num_swaps):
        for stub_index in range(2):
            stub = undo_log.swaps[i].second if stub_index else undo_log.swaps[i].first
            constraints.work_done += count_edge_triangles(
                &constraints.census,
                graph,
                get_stub_node(graph, stub),
                get_slot(graph, stub),
                swapped_nodes,
                sign,
            )


cdef inline void commit_or_undo(
    ChainState* state, GlobalConstraints* constraints, const UndoLog* undo_log
) noexcept nogil:
    """Update `constraints` for the swaps in `undo_log`, or reject and undo those swaps."""
    cdef TriangleCensus census_before
    cdef bint has_census = constraints.census.triangle_types != NULL
    cdef double log_ratio = 0
    cdef size_t i
    if has_census:
        census_before = constraints.census
        count_moved_triangles(constraints, undo_log, -1)
    replay_swaps(constraints, undo_log, False)
    if has_census:
        count_moved_triangles(constraints, undo_log, 1)
        log_ratio = (
            compute_census_distance(&census_before) - compute_census_distance(&constraints.census)
        ) / 2.0
        log_ratio *= constraints.census.beta
    cdef bint is_census_accepted = (
        not has_census or draw_acceptance(&state.metropolis, log_ratio, &state.rng)
    )
    if constraints.max_small_stubs:
        if has_no_small_component(state, constraints, undo_log.swaps[0]):
            return
    elif is_census_accepted and repair_trees(constraints, undo_log):
        return

    replay_swaps(constraints, undo_log, True)
    if is_census_accepted and not constraints.max_small_stubs:  # the trees were modified
        repair_trees(constraints, undo_log)
    if has_census:
        constraints.census = census_before
    for i in range(undo_log.num_swaps, 0, -1):
        swap_nodes(state, undo_log.swaps[i - 1], 2)
    for i in range(undo_log.num_proposals, 0, -1):
        swap_stub_positions(state, undo_log.proposals[i - 1])
    state.num_accepted -= undo_log.num_proposals


cdef inline int count_triangles(
    const ChainState* state, GlobalConstraints* constraints
) except -1 nogil:
    """Add all triangles of the graph to the census. Each is found once from each of its edges."""
    cdef uint32_t[4] no_nodes = [<uint32_t>-1, <uint32_t>-1, <uint32_t>-1, <uint32_t>-1]
    cdef TriangleCensus full_census = constraints.census
    cdef size_t edge, triangle_type, tail
    cdef int64_t work_done = 0
    for triangle_type in range(<size_t>NUM_TRIANGLE_TYPES):
        full_census.excess[triangle_type] = 0
    for edge in range(state.num_movable + constraints.num_fixed):
        tail = get_endpoints(state, constraints, edge)[0]
        poll_interrupt(
            &work_done,
            count_edge_triangles(
                &full_census,
                &constraints.graph,
                tail,
                constraints.graph.slots[2 * edge],
                no_nodes,
                1,
            ),
        )
    for triangle_type in range(<size_t>NUM_TRIANGLE_TYPES):
        constraints.census.excess[triangle_type] += full_census.excess[triangle_type] // 3
    return 0
