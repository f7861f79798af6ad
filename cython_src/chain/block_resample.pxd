# Block resampling, which reaches states that swaps cannot: rematch a subset of edges by rejection.
#
# The stubs of the subset are shuffled within their classes until there is no self-loop or parallel
# edge, so all valid matchings are equally likely. If every attempt fails, the edges are restored.
# The subset is either all edges or those induced by a few nodes. The reverse move selects the same
# subset, so the move is reversible. On three nodes it can reverse a directed cycle.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from constraints cimport GlobalConstraints, rebuild_constraints
from edge_table cimport (
    find_edge,
    get_record,
    hash_edge,
    invalidate_edge,
    to_candidate,
    try_insert_edge,
)
from metropolis cimport draw_acceptance, get_log_q
from rng cimport draw_bounded_int
from state cimport ChainState, EdgeType, Stub, get_edge_type, get_node_pointer

cdef enum:
    # A random matching of more edges is almost never valid.
    MAX_SUBSET_EDGES = 30
    # 6 nodes have MAX_SUBSET_EDGES ordered pairs.
    MAX_SUBSET_NODES = 6
    MIN_SUBSET_NODES = 3
    # The maximum number of stubs drawn to find distinct nodes, in each of two phases: from one edge
    # type, then from all types.
    DRAWS_PER_PHASE = 2 * MAX_SUBSET_NODES


cdef struct EdgeSubset:
    size_t count
    uint32_t edges[MAX_SUBSET_EDGES]


# A stub of an edge in the subset. Entries are sorted by class, then by edge order.
cdef struct StubEntry:
    uint64_t stub_class
    Stub stub
    uint32_t old_node
    uint32_t class_end
    # Entry i stores the index, after sorting, of the i-th stub in edge order.
    uint32_t sorted_index


cdef inline void select_all_edges(const ChainState* state, EdgeSubset* subset) noexcept nogil:
    cdef size_t edge
    subset.count = state.num_movable
    for edge in range(subset.count):
        subset.edges[edge] = edge


cdef inline void select_induced_edges(ChainState* state, EdgeSubset* subset) noexcept nogil:
    """Select the edges induced by the nodes of random stubs.

    The probability of each node set depends only on the degrees.
    """
    cdef uint32_t[MAX_SUBSET_NODES] nodes
    cdef size_t num_sizes = MAX_SUBSET_NODES - MIN_SUBSET_NODES + 1
    cdef size_t target_count = MIN_SUBSET_NODES + draw_bounded_int(&state.rng, num_sizes)
    # Draw from one type first, so that types with few edges are selected too.
    cdef const EdgeType* preferred_type = (
        state.types + draw_bounded_int(&state.rng, state.num_types)
    )
    cdef size_t num_nodes = 0, num_draws = 0, i, j
    cdef int64_t edge
    while num_nodes < target_count and num_draws < 2 * DRAWS_PER_PHASE:
        if num_draws < DRAWS_PER_PHASE:
            edge = (
                preferred_type.edges.start
                + draw_bounded_int(&state.rng, preferred_type.edges.count)
            )
        else:
            edge = draw_bounded_int(&state.rng, state.num_movable)
        num_draws += 1
        nodes[num_nodes] = get_record(&state.edges, edge, 2)[draw_bounded_int(&state.rng, 2)]
        i = 0
        while nodes[i] != nodes[num_nodes]:
            i += 1
        num_nodes += i == num_nodes

    cdef uint32_t[2] pair
    subset.count = 0
    for i in range(num_nodes):
        for j in range(num_nodes if state.edges.ordered else i):
            pair[0], pair[1] = nodes[i], nodes[j]
            edge = find_edge(&state.edges, to_candidate(pair), hash_edge(to_candidate(pair), 2), 2)
            if 0 <= edge < <int64_t>state.num_movable:
                subset.edges[subset.count] = edge
                subset.count += 1


cdef inline void sort_stubs_by_class(
    const ChainState* state,
    const EdgeSubset* subset,
    const uint32_t* classes,
    StubEntry* entries,
    size_t edge_size,
) noexcept nogil:
    """Fill and sort `entries`. If `classes` is NULL, edge type and endpoint define the class."""
    cdef size_t num_stubs = subset.count * edge_size, i, index
    cdef const EdgeType* edge_type
    cdef StubEntry entry
    for i in range(num_stubs):
        entry.stub = Stub(subset.edges[i // edge_size], i % edge_size)
        entry.old_node, entry.class_end = get_node_pointer(state, entry.stub, edge_size)[0], i
        if classes != NULL:
            entry.stub_class = classes[entry.stub.edge * edge_size + entry.stub.endpoint]
        else:
            edge_type = get_edge_type(state, entry.stub.edge)
            entry.stub_class = (
                2 * (edge_type - state.types) + edge_type.has_two_stub_classes * entry.stub.endpoint
            )
        index = i
        while index and entries[index - 1].stub_class > entry.stub_class:
            entries[index] = entries[index - 1]
            index -= 1
        entries[index] = entry
    for i in range(num_stubs):  # until here, `class_end` stores each entry's index before the sort
        entries[entries[i].class_end].sorted_index = i
    for i in range(num_stubs, 0, -1):
        if i == num_stubs or entries[i].stub_class != entries[i - 1].stub_class:
            index = i
        entries[i - 1].class_end = index


cdef inline bint try_random_matching(
    ChainState* state, const EdgeSubset* subset, const StubEntry* entries, size_t edge_size
) noexcept nogil:
    """Rematch the edges of `subset`, which must not be in the table. Stop at an invalid edge."""
    cdef size_t i, endpoint, entry_index, partner_index
    cdef uint32_t* node
    cdef uint32_t* other
    for i in range(subset.count):
        for endpoint in range(edge_size):
            entry_index = entries[i * edge_size + endpoint].sorted_index
            partner_index = (
                entry_index
                + draw_bounded_int(&state.rng, entries[entry_index].class_end - entry_index)
            )
            node = get_node_pointer(state, entries[entry_index].stub, edge_size)
            other = get_node_pointer(state, entries[partner_index].stub, edge_size)
            node[0], other[0] = other[0], node[0]
        if not try_insert_edge(&state.edges, subset.edges[i], edge_size):
            invalidate_first_edges(state, subset, i, edge_size)
            return False
    return True


cdef inline void invalidate_first_edges(
    const ChainState* state, const EdgeSubset* subset, size_t count, size_t edge_size
) noexcept nogil:
    cdef size_t i
    for i in range(count):
        invalidate_edge(&state.edges, subset.edges[i], edge_size)


cdef inline double sum_log_q(
    const ChainState* state, const EdgeSubset* subset, size_t edge_size
) noexcept nogil:
    cdef double total = 0
    cdef size_t i
    if state.metropolis.log_q != NULL:
        for i in range(subset.count):
            total += get_log_q(
                &state.metropolis, get_record(&state.edges, subset.edges[i], edge_size), edge_size
            )
    return total


cdef inline bint resample_edges(
    ChainState* state,
    const EdgeSubset* subset,
    const uint32_t* classes,
    StubEntry* entries,
    size_t max_attempts,
    size_t edge_size,
) noexcept nogil:
    """Return True if `subset` was resampled. `entries` is scratch space for its stubs."""
    cdef double log_q_before = sum_log_q(state, subset, edge_size)
    cdef size_t i
    cdef bint has_stale_constraints = False
    sort_stubs_by_class(state, subset, classes, entries, edge_size)
    invalidate_first_edges(state, subset, subset.count, edge_size)
    for _ in range(max_attempts):
        if not try_random_matching(state, subset, entries, edge_size):
            continue
        if not draw_acceptance(
            &state.metropolis, sum_log_q(state, subset, edge_size) - log_q_before, &state.rng
        ):
            invalidate_first_edges(state, subset, subset.count, edge_size)
            break
        if (
            state.constraints == NULL
            or rebuild_constraints(state, <GlobalConstraints*>state.constraints)
        ):
            return True
        invalidate_first_edges(state, subset, subset.count, edge_size)
        has_stale_constraints = True
        if subset.count < state.num_movable:  # rechecking a large graph is too slow to retry
            break
    for i in range(subset.count * edge_size):
        get_node_pointer(state, entries[i].stub, edge_size)[0] = entries[i].old_node
    for i in range(subset.count):
        try_insert_edge(&state.edges, subset.edges[i], edge_size)
    if has_stale_constraints:
        rebuild_constraints(state, <GlobalConstraints*>state.constraints)
    return False
