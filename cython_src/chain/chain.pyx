"""The Markov chain on the edges of any network type. An edge may be a hyperedge."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from adjacency_bitset cimport AdjacencyBitset, fill_bitset, run_bitset_swap_loop
from adjacency_list cimport EITHER, IN, OUT, AdjacencyList
from block_resample cimport (
    MAX_SUBSET_EDGES,
    EdgeSubset,
    StubEntry,
    resample_edges,
    select_all_edges,
    select_induced_edges,
)
from constraints cimport GlobalConstraints, count_triangles, get_endpoints, rebuild_constraints
from edge_move cimport (
    EDGE_SIZE_LIMIT,
    NO_STUB,
    DegreeState,
    StubClass,
    push_stub,
    run_edge_move_loop,
)
from edge_swap cimport (
    LOOKAHEAD,
    attempt_swap,
    draw_swap,
    has_self_loop_after_swap,
    run_paired_step,
    run_swap_loop,
)
from edge_table cimport (
    EDGES_PER_BUCKET,
    Bucket,
    EdgeTable,
    get_record,
    prefetch_home_bucket,
    to_candidate,
    try_insert_edge,
)
from interrupts cimport CACHE_MISS_COST, STEPS_PER_POLL, check_interrupt, poll_interrupt
from metropolis cimport QUANTILE_BITS
from rare_edge_proposal cimport NOT_RARE, RareEdgeList, attempt_rare_edge_swap, update_rare_list
from repair cimport StubClasses, repair_invalid_edges
from rng cimport draw_bounded_int, seed_rng
from schedule cimport Range, ScheduleSegment, reset_cursor
from small_components cimport MAX_SMALL_STUBS
from spanning_tree cimport QueueEntry, SpanningTree, TreeNode, build_tree
from state cimport (
    ChainState,
    EdgeSwap,
    EdgeType,
    LoopSpecialization,
    Stub,
    specialize_constrained,
    specialize_general,
    specialize_uniform,
)
from triangle_census cimport NUM_ARC_PATTERNS, NUM_TRIANGLE_TYPES

cnp.import_array()

cdef enum:
    # Up to this edge count, the hash table fits in the cache and prefetching only costs time.
    MAX_CACHED_EDGES = 30000
    # Up to this node count, the adjacency bitset fits in the cache too.
    BITSET_NODE_LIMIT = 1024
    # Building the bitset and rebuilding the hash table is amortized after BITSET_MOVES_PER_EDGE
    # moves per edge, plus one move per BITSET_PAIRS_PER_MOVE node pairs.
    BITSET_MOVES_PER_EDGE = 2
    BITSET_PAIRS_PER_MOVE = 1024
    # Node visits between interrupt checks, if every constrained move searched the entire graph.
    NODES_PER_POLL = 1 << 26
    # Paired swaps draw their segments from a lookup table with this many entries per segment.
    LOOKUP_ENTRIES_PER_SEGMENT = 16

MAX_EDGE_SIZE = EDGE_SIZE_LIMIT
MAX_RESAMPLED_EDGES = MAX_SUBSET_EDGES
MAX_BITSET_NODES = BITSET_NODE_LIMIT
MAX_SMALL_COMPONENT_STUBS = MAX_SMALL_STUBS
BYTES_PER_EDGE = sizeof(Bucket) / <double>EDGES_PER_BUCKET

cdef const double[::1] LOG_QUANTILES = np.r_[
    -np.inf, np.log(np.linspace(0, 1, 1 + (1 << QUANTILE_BITS))[1:])
]


cdef inline int clear_table(EdgeTable table) except -1 nogil:
    """Zero the buckets sequentially, polling for interrupts.

    With lazy zeroing, the first few random insertions would fault in every page without a poll.
    """
    cdef size_t bucket
    cdef int64_t work_done = 0
    for bucket in range(table.num_buckets):
        memset(table.buckets + bucket, 0, sizeof(Bucket))
        poll_interrupt(&work_done, sizeof(Bucket) // sizeof(uint32_t))
    return 0


cdef inline int64_t insert_edges(
    EdgeTable table,
    const uint32_t* nodes,
    size_t first_edge,
    size_t num_edges,
    uint32_t* invalid_edges,
    size_t edge_size,
) except -1 nogil:
    """Copy edges into their records and `table`. Fill `invalid_edges` and return its length."""
    cdef size_t i, endpoint
    cdef int64_t num_invalid = 0, work_done = 0
    for i in range(num_edges):
        if i + LOOKAHEAD < num_edges:
            prefetch_home_bucket(
                &table, to_candidate(nodes + (i + LOOKAHEAD) * edge_size), edge_size
            )
        for endpoint in range(edge_size):
            get_record(&table, first_edge + i, edge_size)[endpoint] = (
                nodes[i * edge_size + endpoint]
            )
        if not try_insert_edge(&table, first_edge + i, edge_size):
            invalid_edges[num_invalid] = first_edge + i
            num_invalid += 1
        poll_interrupt(&work_done, edge_size * edge_size)
    return num_invalid


cdef inline bint is_valid_range(Range positions, int64_t num_positions) noexcept nogil:
    return 0 <= positions.start and 0 < positions.count <= num_positions - positions.start


@cython.final
cdef class Chain:
    """A nonempty set of edges, with moves that never create a self-loop or a parallel edge.

    `type_ranges` has a row (first edge, edge count, has_two_stub_classes) for each nonempty edge
    type. No edge may occupy one of the `fixed_pairs`. With `allow_parallel_edges`, several edges
    may occupy any other pair.
    """

    cdef ChainState state
    cdef GlobalConstraints constraints
    cdef size_t edge_size
    cdef uint32_t* invalid_edges
    cdef const uint32_t* stub_classes
    cdef list buffers  # owns the memory that `state` points into
    cdef tuple correlation_buffers  # the same, for the correlation
    cdef readonly int64_t num_invalid_edges, num_attempted

    def __init__(
        self,
        const uint32_t[:, ::1] edges,
        const int64_t[:, ::1] type_ranges,
        bint ordered,
        generator,
        const uint32_t[:, ::1] fixed_pairs=None,
        bint allow_parallel_edges=False,
    ):
        cdef size_t num_movable = edges.shape[0]
        cdef size_t num_fixed = 0 if fixed_pairs is None else fixed_pairs.shape[0]
        cdef size_t num_records = num_movable + num_fixed, i
        cdef size_t num_hashed = num_fixed if allow_parallel_edges else num_records
        cdef size_t num_buckets = num_hashed // EDGES_PER_BUCKET + 2
        self.edge_size = edges.shape[1]
        if not (
            num_movable
            and type_ranges.shape[0]
            and type_ranges.shape[1] == 3
            and 2 <= self.edge_size <= EDGE_SIZE_LIMIT
        ):
            raise ValueError(
                f"edges must have shape (m >= 1, 2..{MAX_EDGE_SIZE}) and type_ranges (t >= 1, 3); "
                f"got {np.shape(edges)} and {np.shape(type_ranges)}"
            )
        self.state.types, self.state.num_types = <EdgeType*>&type_ranges[0, 0], type_ranges.shape[0]
        for i in range(self.state.num_types):
            if not is_valid_range(self.state.types[i].edges, num_movable):
                raise ValueError(
                    f"type_ranges[{i}] must be a nonempty range within {num_movable} edges; got "
                    f"start {type_ranges[i, 0]} and count {type_ranges[i, 1]}"
                )
        self.state.num_movable = num_movable
        self.state.has_competing_edges = (
            self.state.num_types > 1 or (type_ranges[0, 2] and not ordered)
        )

        self.buffers = [type_ranges.base]
        # One extra bucket allows alignment to a cache line.
        cdef uint8_t* bucket_memory = <uint8_t*>self.allocate_buffer(
            (num_buckets + 1) * sizeof(Bucket), False
        )
        self.invalid_edges = <uint32_t*>self.allocate_buffer(num_records * sizeof(uint32_t), False)
        cdef EdgeTable table = EdgeTable(
            <uint32_t*>self.allocate_buffer(
                num_records * (self.edge_size + 1) * sizeof(uint32_t), False
            ),
            <Bucket*>&bucket_memory[-<size_t>bucket_memory % sizeof(Bucket)],
            num_records, num_buckets, ordered, num_movable if allow_parallel_edges else 0,
        )
        self.state.edges = table
        self.state.metropolis.log_quantiles = &LOG_QUANTILES[0]
        self.state.rng = seed_rng(generator)
        cdef uint32_t* invalid_edges = self.invalid_edges
        with nogil:
            clear_table(table)
            if num_fixed:
                insert_edges(
                    table, &fixed_pairs[0, 0], num_movable, num_fixed, invalid_edges, self.edge_size
                )
            if self.edge_size == 2:
                self.num_invalid_edges = insert_edges(
                    table, &edges[0, 0], 0, num_movable, invalid_edges, 2
                )
            else:
                self.num_invalid_edges = insert_edges(
                    table, &edges[0, 0], 0, num_movable, invalid_edges, self.edge_size
                )

    @property
    def num_edges(self):
        return self.state.num_movable

    @property
    def num_accepted(self):
        return self.state.num_accepted

    def get_edges(self):
        cdef cnp.npy_intp[2] shape = [self.state.num_movable, self.edge_size]
        edges = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
        cdef int64_t* rows = <int64_t*>cnp.PyArray_DATA(edges)
        cdef size_t edge, endpoint
        cdef int64_t work_done = 0
        with nogil:
            for edge in range(self.state.num_movable):
                for endpoint in range(self.edge_size):
                    rows[endpoint] = get_record(&self.state.edges, edge, self.edge_size)[endpoint]
                rows += self.edge_size
                poll_interrupt(&work_done, self.edge_size)
        return edges

    def repair_edges(self, int64_t max_attempts):
        """Try to remove self-loops and parallel edges, before any move. Return True on success.

        Classes from `set_stub_classes` are preserved.
        """
        cdef StubClasses classes
        cdef const StubClasses* classes_pointer = NULL
        cdef const uint32_t[::1] members, starts
        cdef size_t num_stubs = self.state.num_movable * self.edge_size
        if self.stub_classes != NULL and self.num_invalid_edges:
            stub_to_class = np.asarray(<uint32_t[:num_stubs]><uint32_t*>self.stub_classes)
            members = stub_to_class.argsort(kind="stable").astype(np.uint32)
            starts = np.append(0, np.bincount(stub_to_class).cumsum()).astype(np.uint32)
            classes = StubClasses(self.stub_classes, &members[0], &starts[0])
            classes_pointer = &classes
        with nogil:
            self.num_invalid_edges = repair_invalid_edges(
                &self.state,
                self.invalid_edges,
                self.num_invalid_edges,
                max_attempts,
                classes_pointer,
                self.edge_size,
            )
        return self.num_invalid_edges == 0

    def set_correlation(self, uint32_t[::1] degree_indices, log_q):
        """Weight each edge by exp(log_q), indexed by the `degree_indices` of its nodes."""
        cdef const double[::1] flat_log_q = log_q.ravel()
        self.correlation_buffers = degree_indices.base, flat_log_q.base
        self.state.metropolis.degree_indices = &degree_indices[0]
        self.state.metropolis.log_q = &flat_log_q[0]
        self.state.metropolis.num_degrees = len(log_q)

    def set_stub_classes(self, const uint32_t[:, ::1] stub_classes):
        """Set a class for each stub, finer than its edge type's, that resampling preserves."""
        cdef size_t num_edges = self.state.num_movable
        if (stub_classes.shape[0], stub_classes.shape[1]) != (num_edges, self.edge_size):
            raise ValueError(
                f"stub_classes must have shape ({num_edges}, {self.edge_size}); got "
                f"{np.shape(stub_classes)}"
            )
        self.buffers.append(stub_classes.base)
        self.stub_classes = &stub_classes[0, 0]

    cdef void* allocate_buffer(self, cnp.npy_intp num_bytes, bint is_zeroed=True) except NULL:
        """Allocate memory with the lifetime of the chain. numpy requests huge pages."""
        if is_zeroed:
            memory = cnp.PyArray_ZEROS(1, &num_bytes, cnp.NPY_UINT8, 0)
        else:
            memory = cnp.PyArray_EMPTY(1, &num_bytes, cnp.NPY_UINT8, 0)
        self.buffers.append(memory)
        return cnp.PyArray_DATA(memory)

    def enable_constraints(
        self,
        size_t num_nodes,
        const uint32_t[:, ::1] fixed_edges,
        bint is_directed,
        size_t num_trees,
    ):
        """Constrain all later moves; see constraints.pxd.

        Return True if the graph has the connectivity that `num_trees` requires.
        """
        cdef size_t num_edges = self.state.num_movable + fixed_edges.shape[0], edge, tree
        cdef const uint32_t* endpoints
        if (
            self.edge_size != 2
            or fixed_edges.shape[1] != 3
            or num_trees > 2
            or self.num_invalid_edges
        ):
            raise ValueError(
                "constraints require edge size 2, no invalid edges, 3 columns in fixed_edges and "
                f"num_trees <= 2; got edge size {self.edge_size}, {self.num_invalid_edges} invalid "
                f"edges, {fixed_edges.shape[1]} columns and num_trees={num_trees}"
            )
        self.buffers.append(fixed_edges.base)
        self.constraints.num_fixed, self.constraints.is_directed = fixed_edges.shape[0], is_directed
        self.constraints.fixed_edges = &fixed_edges[0, 0] if fixed_edges.shape[0] else NULL
        for edge in range(num_edges):
            endpoints = get_endpoints(&self.state, &self.constraints, edge)
            if max(endpoints[0], endpoints[1]) >= num_nodes:
                raise ValueError(
                    f"edge ({endpoints[0]}, {endpoints[1]}) is out of range for "
                    f"num_nodes={num_nodes}"
                )
        self.constraints.graph = AdjacencyList(
            num_nodes,
            <uint32_t*>self.allocate_buffer((num_nodes + 1) * sizeof(uint32_t)),
            <uint32_t*>self.allocate_buffer(2 * num_edges * sizeof(uint32_t)),
            <uint8_t*>self.allocate_buffer(2 * num_edges),
            <uint32_t*>self.allocate_buffer(2 * num_edges * sizeof(uint32_t)),
        )
        self.constraints.num_trees = num_trees
        for tree in range(num_trees):
            self.constraints.trees[tree] = SpanningTree(
                <TreeNode*>self.allocate_buffer(num_nodes * sizeof(TreeNode)),
                <QueueEntry*>self.allocate_buffer((num_nodes + 1) * sizeof(QueueEntry)),
                get_record(&self.state.edges, 0, 2)[0], 0,
                EITHER if num_trees == 1 else (IN if tree else OUT), True, 0,
            )
        self.state.constraints = &self.constraints
        cdef bint is_connected
        with nogil:
            is_connected = rebuild_constraints(&self.state, &self.constraints)
        return is_connected

    def swap_with_isolation_test(self, const int64_t[:, ::1] schedule, size_t max_small_stubs):
        """Attempt swaps, rejecting only components with at most `max_small_stubs` stubs.

        Requires `enable_constraints`. Return True if the graph is connected afterward.
        """
        if (
            not self.constraints.num_trees
            or self.state.has_competing_edges
            or not 0 < max_small_stubs <= MAX_SMALL_STUBS
        ):
            raise ValueError(
                "the isolation test requires a connectivity constraint, no competing edges and "
                f"max_small_stubs in 1..{MAX_SMALL_COMPONENT_STUBS}; got "
                f"num_trees={self.constraints.num_trees}, "
                f"has_competing_edges={self.state.has_competing_edges} and "
                f"max_small_stubs={max_small_stubs}"
            )
        cdef bint is_connected
        self.constraints.max_small_stubs = max_small_stubs
        self.run_swaps(schedule)
        self.constraints.max_small_stubs = 0
        with nogil:
            is_connected = build_tree(self.constraints.trees, &self.constraints.graph)
        return is_connected

    def set_triangle_target(
        self, const uint8_t[::1] triangle_types, const int64_t[::1] target_counts
    ):
        """Track the triangle census of a constrained chain; see triangle_census.pxd."""
        if (
            self.state.constraints == NULL
            or triangle_types.shape[0] != NUM_ARC_PATTERNS
            or max(triangle_types) >= NUM_TRIANGLE_TYPES
        ):
            raise ValueError(
                "set_triangle_target requires enable_constraints(), and triangle_types with "
                f"{<int>NUM_ARC_PATTERNS} entries below {<int>NUM_TRIANGLE_TYPES}; got "
                f"{np.asarray(triangle_types).tolist()!r:.60}"
            )
        self.buffers.append(triangle_types.base)
        self.constraints.census.triangle_types = &triangle_types[0]
        self.constraints.census.marks = <uint8_t*>self.allocate_buffer(
            self.constraints.graph.num_nodes
        )
        self.constraints.census.excess = [-2 * count for count in target_counts]
        with nogil:
            count_triangles(&self.state, &self.constraints)

    @property
    def triangle_excess(self):
        """For each triangle type, the count minus the target count."""
        return [excess // 2 for excess in self.constraints.census.excess]

    def set_inverse_temperature(self, double beta):
        """Multiply a state's weight by exp(-beta) for each excess or missing triangle."""
        self.constraints.census.beta = beta

    def run_paired_swaps(self, const int64_t[:, ::1] segments, uint32_t[:, ::1] stub_list=None):
        """Attempt one paired swap on a constrained chain for each move in `segments`.

        Each swap draws its segment with probability proportional to the segment's move count.
        """
        if self.state.constraints == NULL or self.constraints.census.triangle_types != NULL:
            raise ValueError(
                "run_paired_swaps requires enable_constraints() and no triangle target"
            )
        cdef int64_t num_moves = self.load_schedule(segments, stub_list), work_done = 0
        if not num_moves:
            return
        cdef const ScheduleSegment* segment_data = <const ScheduleSegment*>&segments[0, 0]
        # The segment at each of the equally spaced quantiles of the moves.
        segment_ends = np.cumsum([segment_data[i].num_moves for i in range(segments.shape[0])])
        lookup_starts = np.linspace(
            0, num_moves, LOOKUP_ENTRIES_PER_SEGMENT * len(segments), endpoint=False
        )
        cdef const int64_t[::1] lookup = segment_ends.searchsorted(lookup_starts, "right")
        with nogil:
            for _ in range(num_moves):
                run_paired_step(
                    &self.state,
                    draw_swap(
                        &self.state,
                        segment_data + lookup[draw_bounded_int(&self.state.rng, lookup.shape[0])],
                    ),
                    draw_swap(
                        &self.state,
                        segment_data + lookup[draw_bounded_int(&self.state.rng, lookup.shape[0])],
                    ),
                )
                poll_interrupt(&work_done, CACHE_MISS_COST + self.constraints.work_done)
                self.constraints.work_done = 0

    def resample_all_edges(self, size_t max_attempts):
        """Try to resample all edges uniformly; see block_resample.pxd.

        Return True if no invalid edge remains.
        """
        if self.state.num_movable > MAX_SUBSET_EDGES:
            raise ValueError(
                f"resample_all_edges supports at most {MAX_RESAMPLED_EDGES} edges; got "
                f"{self.state.num_movable}"
            )
        cdef EdgeSubset subset
        cdef uint8_t[::1] scratch = self.allocate_resample_scratch()
        cdef StubEntry* entries = <StubEntry*>&scratch[0]
        select_all_edges(&self.state, &subset)
        with nogil:
            if resample_edges(
                &self.state, &subset, self.stub_classes, entries, max_attempts, self.edge_size
            ):
                self.num_invalid_edges = 0
        return self.num_invalid_edges == 0

    def resample_subgraphs(self, size_t num_subgraphs, size_t max_attempts):
        """Resample `num_subgraphs` small induced subgraphs; see block_resample.pxd."""
        if self.edge_size != 2:
            raise ValueError(f"resample_subgraphs requires edge size 2; got {self.edge_size}")
        cdef EdgeSubset subset
        cdef uint8_t[::1] scratch = self.allocate_resample_scratch()
        cdef int64_t work_done = 0
        with nogil:
            for _ in range(num_subgraphs):
                select_induced_edges(&self.state, &subset)
                if subset.count > 1:
                    resample_edges(
                        &self.state,
                        &subset,
                        self.stub_classes,
                        <StubEntry*>&scratch[0],
                        max_attempts,
                        2,
                    )
                poll_interrupt(
                    &work_done, max_attempts * (1 + subset.count) + self.constraints.graph.num_nodes
                )

    cdef object allocate_resample_scratch(self):
        return np.empty(MAX_SUBSET_EDGES * self.edge_size * sizeof(StubEntry), np.uint8)

    def run_swaps(self, const int64_t[:, ::1] schedule, uint32_t[:, ::1] stub_list=None):
        """Attempt the swaps of `schedule`, whose rows are the segments of schedule.pxd.

        `stub_list` has a row (edge, endpoint) for each position, and is updated in place.
        """
        cdef int64_t num_moves = self.load_schedule(schedule, stub_list)
        cdef int64_t num_nodes = self.count_bitset_nodes(num_moves)
        if num_nodes:
            self.run_bitset_swaps(num_moves, num_nodes)
        else:
            self.run_batches(num_moves, NULL, STEPS_PER_POLL // (self.edge_size * self.edge_size))

    cdef int64_t count_bitset_nodes(self, int64_t num_moves) noexcept:
        """Return the node count if adjacency_bitset.pxd applies and is faster, otherwise 0."""
        cdef const ChainState* state = &self.state
        cdef bint is_uniform = (
            state.metropolis.log_q == NULL and state.stub_list == NULL and state.constraints == NULL
        )
        cdef bint is_simple = not (
            self.num_invalid_edges or state.edges.num_unhashed or state.has_competing_edges
        )
        if not (self.edge_size == 2 and is_uniform and is_simple):
            return 0
        cdef int64_t num_nodes = 0, edge, num_edges = state.edges.count
        for edge in range(num_edges):
            num_nodes = max(num_nodes, get_record(&state.edges, edge, 2)[0] + 1)
            num_nodes = max(num_nodes, get_record(&state.edges, edge, 2)[1] + 1)
            if num_nodes > BITSET_NODE_LIMIT:
                return 0
        cdef int64_t setup_moves = num_nodes * num_nodes // BITSET_PAIRS_PER_MOVE
        return num_nodes if num_moves >= BITSET_MOVES_PER_EDGE * num_edges + setup_moves else 0

    cdef int run_bitset_swaps(self, int64_t num_moves, size_t num_nodes) except -1:
        cdef cnp.npy_intp num_words = num_nodes * num_nodes // 64 + 1
        words = cnp.PyArray_ZEROS(1, &num_words, cnp.NPY_UINT64, 0)
        cdef AdjacencyBitset bitset = AdjacencyBitset(
            <uint64_t*>cnp.PyArray_DATA(words), num_nodes, self.state.edges.ordered
        )
        cdef size_t edge
        with nogil:
            fill_bitset(&self.state, bitset)
            try:
                while num_moves:
                    run_bitset_swap_loop(&self.state, min(num_moves, STEPS_PER_POLL), bitset)
                    num_moves -= min(num_moves, STEPS_PER_POLL)
                    if num_moves:
                        check_interrupt()
            finally:
                memset(self.state.edges.buckets, 0, self.state.edges.num_buckets * sizeof(Bucket))
                for edge in range(self.state.edges.count):
                    try_insert_edge(&self.state.edges, edge, 2)
        return 0

    def swap_until(self, int64_t max_accepted, int64_t max_attempts):
        """Swap random stubs of a simple graph until `max_accepted` or `max_attempts` is reached.

        This is networkx's stopping rule, and the result is not uniformly distributed. A swap that
        would create a self-loop does not count as an attempt. Return a mask of the moved edges.
        """
        if self.edge_size != 2 or self.state.num_movable < 2 or self.num_invalid_edges:
            raise ValueError(
                "swap_until requires a simple graph with at least 2 edges; got "
                f"{self.state.num_movable} edges of size {self.edge_size}, of which "
                f"{self.num_invalid_edges} are invalid"
            )
        cdef Range all_edges = Range(0, self.state.num_movable)
        cdef ScheduleSegment segment = ScheduleSegment(all_edges, all_edges, 0, 0)
        cdef uint8_t[::1] has_moved = np.zeros(self.state.num_movable, np.uint8)
        cdef EdgeSwap move
        cdef int64_t accepted_before, work_done = 0
        with nogil:
            while self.state.num_accepted < max_accepted and self.num_attempted < max_attempts:
                poll_interrupt(&work_done, CACHE_MISS_COST)
                move, accepted_before = draw_swap(&self.state, &segment), self.state.num_accepted
                if not has_self_loop_after_swap(&self.state, move):
                    attempt_swap(&self.state, move, specialize_uniform(use_prefetch=False), NULL)
                    self.num_attempted += 1
                    has_moved[move.first.edge] |= self.state.num_accepted - accepted_before
                    has_moved[move.second.edge] |= self.state.num_accepted - accepted_before
        return has_moved.base.view(bool)

    def run_rare_edge_swaps(self, int64_t num_moves, const uint8_t[::1] is_rare, size_t capacity):
        """Attempt `num_moves` swaps with the proposal of rare_edge_proposal.pxd.

        The correlation must include the bias factor for `capacity`. `is_rare` is indexed like the
        flattened ln Q. No swap is attempted if more than `capacity` edges are rare.
        """
        cdef size_t num_edges = self.state.num_movable, edge
        cdef size_t mask_size = is_rare.shape[0]
        if (
            self.state.metropolis.log_q == NULL
            or mask_size != self.state.metropolis.num_degrees ** self.edge_size
        ):
            raise ValueError(
                "is_rare must have one entry per entry of the log_q passed to set_correlation(); "
                f"got {mask_size} entries"
            )
        cdef uint32_t[::1] rare_edges = np.zeros(max(num_edges, capacity + 1), np.uint32)
        cdef int32_t[::1] list_indices = np.full(num_edges, NOT_RARE, np.int32)
        cdef RareEdgeList rare_list = RareEdgeList(
            &is_rare[0], &rare_edges[0], &list_indices[0], 0, capacity or 1
        )
        cdef int64_t work_done = 0
        self.state.stub_list = NULL
        self.num_attempted += num_moves
        with nogil:
            for edge in range(num_edges):
                update_rare_list(&self.state, &rare_list, edge, self.edge_size)
            if rare_list.count > rare_list.capacity:
                num_moves = 0
            for _ in range(num_moves):
                attempt_rare_edge_swap(&self.state, &rare_list, self.edge_size)
                poll_interrupt(&work_done, self.edge_size * self.edge_size)

    def run_edge_moves(
        self,
        const int64_t[:, ::1] schedule,
        const uint32_t[:, :, ::1] classes,
        uint32_t[::1] states,
        const double[::1] log_weights,
        bint is_transfer,
    ):
        """Attempt edge moves or transfers; see edge_move.pxd.

        With a correlation, `degree_indices` must share its memory with `states`.
        """
        cdef DegreeState degrees = DegreeState(
            <StubClass*>&classes[0, 0, 0], &states[0], &log_weights[0], NULL, NULL, is_transfer
        )
        cdef int32_t[::1] stub_lists
        cdef const uint32_t* nodes
        cdef size_t stub
        cdef size_t num_stubs = self.state.num_movable * self.edge_size, cost = self.edge_size ** 2
        if self.state.metropolis.log_q != NULL:
            stub_lists = np.full(states.shape[0] + num_stubs, NO_STUB, np.int32)
            degrees.first_stub, degrees.next_stub = &stub_lists[0], &stub_lists[states.shape[0]]
            for stub in range(num_stubs):
                nodes = get_record(&self.state.edges, stub // self.edge_size, self.edge_size)
                push_stub(&degrees, stub, nodes[stub % self.edge_size])
            cost *= log_weights.shape[0]
        self.run_batches(self.load_schedule(schedule, None), &degrees, 1 + STEPS_PER_POLL // cost)

    cdef int64_t load_schedule(
        self, const int64_t[:, ::1] schedule, uint32_t[:, ::1] stub_list
    ) except -1:
        """Validate `schedule` and reset the cursor to its start. Return its number of moves."""
        self.state.stub_list = NULL if stub_list is None else <Stub*>&stub_list[0, 0]
        cdef size_t num_positions = (
            self.state.num_movable if stub_list is None else stub_list.shape[0]
        )
        if schedule.shape[1] * sizeof(int64_t) != sizeof(ScheduleSegment):
            raise ValueError(f"schedule must have 6 columns; got {schedule.shape[1]}")
        if not schedule.shape[0]:
            return 0
        cdef const ScheduleSegment* segments = <const ScheduleSegment*>&schedule[0, 0]
        cdef int64_t num_moves = 0, i
        for i in range(schedule.shape[0]):
            if not (
                is_valid_range(segments[i].first_positions, num_positions)
                and is_valid_range(segments[i].second_positions, num_positions)
                and segments[i].num_moves >= 0
            ):
                raise ValueError(
                    f"schedule[{i}] must have nonempty ranges within {num_positions} positions and "
                    f"a move count >= 0; got {np.asarray(schedule)[i].tolist()}"
                )
            num_moves += segments[i].num_moves
        self.num_attempted += num_moves
        reset_cursor(&self.state.cursor, segments)
        return num_moves

    cdef int run_batches(
        self, int64_t num_moves, DegreeState* degrees, int64_t batch_size
    ) except -1:
        cdef int64_t count, work_done = 0
        if self.state.constraints != NULL:
            batch_size = 1 + NODES_PER_POLL // self.constraints.graph.num_nodes
        with nogil:
            while num_moves:
                count = min(num_moves, batch_size)
                self.dispatch_moves(count, degrees)
                num_moves -= count
                if self.state.constraints == NULL:
                    if num_moves:
                        check_interrupt()
                else:
                    poll_interrupt(&work_done, CACHE_MISS_COST * count + self.constraints.work_done)
                    self.constraints.work_done = 0
        return 0

    cdef void dispatch_moves(self, size_t num_moves, DegreeState* degrees) noexcept nogil:
        """Select a loop specialization. Each branch is compiled with different constants."""
        cdef bint is_uniform = self.state.metropolis.log_q == NULL and self.state.stub_list == NULL
        cdef bint is_large = self.state.edges.count > MAX_CACHED_EDGES
        if self.state.constraints != NULL:
            run_swap_loop(&self.state, num_moves, specialize_constrained(use_prefetch=True))
        elif self.edge_size == 2 and is_uniform and is_large:
            run_move_loop(&self.state, degrees, num_moves, specialize_uniform(use_prefetch=True))
        elif self.edge_size == 2 and is_uniform:
            run_move_loop(&self.state, degrees, num_moves, specialize_uniform(use_prefetch=False))
        elif self.edge_size == 2:
            run_move_loop(
                &self.state, degrees, num_moves, specialize_general(2, use_prefetch=is_large)
            )
        elif self.edge_size == 3:
            run_move_loop(
                &self.state, degrees, num_moves, specialize_general(3, use_prefetch=is_large)
            )
        else:
            run_move_loop(
                &self.state,
                degrees,
                num_moves,
                specialize_general(self.edge_size, use_prefetch=is_large),
            )


cdef inline void run_move_loop(
    ChainState* state, DegreeState* degrees, size_t num_moves, LoopSpecialization spec
) noexcept nogil:
    if degrees == NULL:
        run_swap_loop(state, num_moves, spec)
    else:
        run_edge_move_loop(state, degrees[0], num_moves, spec)
