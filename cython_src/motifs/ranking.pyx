"""Build the degree-ordered simple graph of `ranked.pxd` from an edge list.

The construction takes a few linear passes and no comparison sort. A counting sort ranks the nodes.
Each edge is bucketed by its higher endpoint, where parallel edges are merged. The edges are indexed
in the order of that endpoint, and then appended at their lower endpoint, which leaves the higher
neighbors sorted.

Each pass is split among the threads, by ranges of input rows or of nodes.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from interrupts cimport poll_interrupt
from intrinsics cimport prefetch
from ranked cimport (
    DOWNWARD, MAX_EDGES_IN_CACHE, UPWARD, Graph, Slot, Span, allocate_scratch, allocate_zeros,
    check_edge, check_sizes, get_array_data, pack_graph, set_read_only,
)

cnp.import_array()

cdef enum:
    # The `poll_interrupt` cost of one step of a pass, which makes a few scattered writes.
    STEP_COST = 4
    # Edges are filtered in batches of this size, so that the insertion loop is branchless.
    BATCH_SIZE = 256
    # The number of edges that are sampled to balance the node ranges.
    SAMPLE_SIZE = 4096


cdef class RankedGraph:
    """A simple graph whose nodes are relabeled in ascending order of degree.

    Self-loops are dropped and parallel edges are merged. The kernels do not validate the graph, so
    it is immutable. `ranking.pyi` documents its arrays. `run` has the signature of `map`, and may
    run each call on a separate thread.
    """

    cdef readonly object rank, degree, low, high, direction_bits, capsule
    cdef readonly Py_ssize_t num_threads
    cdef Graph graph
    cdef list owner

    def __cinit__(self, const int64_t[:, ::1] edges, Py_ssize_t num_nodes, num_threads=1, run=map):
        check_sizes(edges, num_nodes)
        if num_threads < 1:
            raise ValueError(f"num_threads must be >= 1; got {num_threads}")
        cdef Py_ssize_t num_edges = 0, num_rows = edges.shape[0]
        self.num_threads, self.owner = num_threads, []
        rank, degree = allocate_zeros(num_nodes, cnp.NPY_INT32), allocate_zeros(num_nodes)
        low, high = allocate_zeros(num_rows, cnp.NPY_INT32), allocate_zeros(num_rows, cnp.NPY_INT32)
        direction_bits = allocate_zeros(num_rows, cnp.NPY_UINT8)
        cdef GraphBuilder builder = GraphBuilder.__new__(GraphBuilder)
        builder.endpoints = &edges[0, 0] if num_rows else NULL
        builder.num_nodes, builder.num_rows = num_nodes, num_rows
        builder.inserts_immediately = num_threads == 1 and num_rows <= MAX_EDGES_IN_CACHE
        builder.rank = <int32_t*>get_array_data(rank)
        builder.degree = <int64_t*>get_array_data(degree)
        builder.low, builder.high = <int32_t*>get_array_data(low), <int32_t*>get_array_data(high)
        builder.direction_bits = <uint8_t*>get_array_data(direction_bits)
        builder.spans = <Span*>allocate_scratch(self.owner, num_nodes * sizeof(Span))
        builder.slots = <Slot*>allocate_scratch(self.owner, (2 * num_rows + 1) * sizeof(Slot))

        row_bounds = [num_rows * part // num_threads for part in range(num_threads + 1)]
        builder.rank_nodes(list(run(builder.count_degrees, row_bounds, row_bounds[1:])))
        list(run(builder.relabel_endpoints, row_bounds, row_bounds[1:]))
        node_bounds = split_nodes_evenly(high, num_nodes, num_threads)
        edge_offsets = []
        for count in run(builder.merge_lower_neighbors, node_bounds, node_bounds[1:]):
            edge_offsets.append(num_edges)
            num_edges += count
        list(run(builder.assign_edge_indices, node_bounds, node_bounds[1:], edge_offsets))
        builder.num_edges = num_edges
        node_bounds = split_nodes_evenly(low[:num_edges], num_nodes, num_threads)
        max_higher_degree = max(run(builder.add_higher_neighbors, node_bounds, node_bounds[1:]))

        self.rank, self.degree = set_read_only(rank), set_read_only(degree)
        self.low = set_read_only(low[:num_edges])
        self.high = set_read_only(high[:num_edges])
        self.direction_bits = set_read_only(direction_bits[:num_edges])
        self.graph.num_nodes, self.graph.num_edges = num_nodes, num_edges
        self.graph.max_higher_degree = max_higher_degree
        self.graph.spans, self.graph.slots = builder.spans, builder.slots
        self.graph.low = builder.low
        self.graph.high = builder.high
        self.graph.direction_bits = builder.direction_bits
        self.capsule = pack_graph(&self.graph)


cdef list split_nodes_evenly(endpoints, Py_ssize_t num_nodes, Py_ssize_t num_parts):
    """Return the bounds of `num_parts` node ranges with about equal numbers of `endpoints`."""
    if num_parts == 1 or not len(endpoints):
        return [0, num_nodes]
    sample = np.sort(endpoints[:: len(endpoints) // SAMPLE_SIZE + 1]).clip(0).tolist()
    return [0, *[sample[len(sample) * i // num_parts] for i in range(1, num_parts)], num_nodes]


@cython.internal
@cython.final
cdef class GraphBuilder:
    """The construction passes, in order of execution.

    Before `assign_edge_indices`, `low` and `high` store the endpoints of each input row. A
    self-loop has `high` = -1, and a downward arc has the bitwise complement of its lower endpoint
    in `low`.
    """

    cdef const int64_t* endpoints  # two per input row
    cdef Py_ssize_t num_nodes, num_rows, num_edges
    # Whether edges are inserted without batching: true on one thread if the graph fits in cache.
    cdef bint inserts_immediately
    cdef int32_t* rank
    cdef int64_t* degree
    cdef int32_t* low
    cdef int32_t* high
    cdef uint8_t* direction_bits
    cdef Span* spans
    cdef Slot* slots

    def count_degrees(self, Py_ssize_t start, Py_ssize_t stop):
        """Return the degrees in rows `start`..`stop`, counting parallel edges."""
        cdef const int64_t* endpoints = self.endpoints
        cdef Py_ssize_t row, num_nodes = self.num_nodes
        cdef int64_t source, target, cost = 0
        result = allocate_zeros(num_nodes, cnp.NPY_INT32)
        cdef int32_t* degrees = <int32_t*>get_array_data(result)
        with nogil:
            for row in range(start, stop):
                poll_interrupt(&cost, STEP_COST)
                source, target = endpoints[2 * row], endpoints[2 * row + 1]
                check_edge(source, target, num_nodes)
                if source != target:
                    degrees[source] += 1
                    degrees[target] += 1
        return result

    cdef rank_nodes(self, list partial_degrees):
        """Sort the nodes by the sum of `partial_degrees`, and reserve that many slots for each."""
        for part in partial_degrees[1:]:
            partial_degrees[0] += part
        cdef const int32_t* degrees = <int32_t*>get_array_data(partial_degrees[0])
        cdef Py_ssize_t node, num_nodes = self.num_nodes
        cdef int32_t degree, count, max_degree = 0, num_ranked = 0, slot = 1
        cdef int64_t cost = 0
        # By degree: first the number of nodes, then the next unassigned rank.
        cdef int32_t* next_rank = <int32_t*>allocate_scratch(
            partial_degrees, (self.num_rows + 1) * sizeof(int32_t)
        )
        with nogil:
            for node in range(num_nodes):
                poll_interrupt(&cost, STEP_COST)
                next_rank[degrees[node]] += 1
                max_degree = max(max_degree, degrees[node])
            for degree in range(max_degree + 1):
                count = next_rank[degree]
                next_rank[degree] = num_ranked
                for node in range(num_ranked, num_ranked + count):
                    self.spans[node] = Span(slot, slot, slot)
                    slot += degree
                num_ranked += count
            for node in range(num_nodes):
                poll_interrupt(&cost, STEP_COST)
                self.rank[node] = next_rank[degrees[node]]
                next_rank[degrees[node]] += 1

    def relabel_endpoints(self, Py_ssize_t start, Py_ssize_t stop):
        cdef const int64_t* endpoints = self.endpoints
        cdef const int32_t* rank = self.rank
        cdef int32_t* lows = self.low
        cdef int32_t* highs = self.high
        cdef Span* spans = self.spans
        cdef Slot* slots = self.slots
        cdef bint inserts_immediately = self.inserts_immediately
        cdef Py_ssize_t row
        cdef int32_t source, target, low, high
        cdef int64_t cost = 0
        with nogil:
            for row in range(start, stop):
                poll_interrupt(&cost, STEP_COST)
                source, target = rank[endpoints[2 * row]], rank[endpoints[2 * row + 1]]
                # x ^ -1 is the complement of x, and x | -1 is -1.
                low = min(source, target) ^ -(source > target)
                high = max(source, target) | -(source == target)
                if not inserts_immediately:
                    lows[row], highs[row] = low, high
                elif high >= 0:
                    append_slot(&spans[high], slots, Slot(low, row))

    def merge_lower_neighbors(self, int32_t start, int32_t stop):
        """Store the distinct lower neighbors of nodes `start`..`stop`, and return their number.

        Each slot temporarily stores the direction bits instead of an edge index.
        """
        cdef list owner = []
        cdef Span* spans = self.spans
        cdef Slot* slots = self.slots
        # By lower node, its slot in the span of the most recent higher node.
        cdef int32_t* slot_by_node = <int32_t*>allocate_scratch(owner, stop * sizeof(int32_t))
        cdef int32_t high, low, slot, write_slot, direction_bits
        cdef Span span
        cdef int64_t total = 0, cost = 0
        with nogil:
            if not self.inserts_immediately:
                insert_edges(self, self.high, self.low, self.num_rows, start, stop)
            for high in range(start, stop):
                span = spans[high]
                write_slot = span.start
                poll_interrupt(&cost, STEP_COST * (1 + span.end - span.start))
                for slot in range(span.start, span.end):
                    low = slots[slot].node
                    direction_bits, low = DOWNWARD if low < 0 else UPWARD, max(low, ~low)
                    if slot_by_node[low] >= span.start:
                        slots[slot_by_node[low]].edge |= direction_bits
                    else:
                        slots[write_slot], slot_by_node[low] = Slot(low, direction_bits), write_slot
                        write_slot += 1
                spans[high].split = spans[high].end = write_slot
                total += write_slot - span.start
        return total

    def assign_edge_indices(self, int32_t start, int32_t stop, int32_t edge):
        """Index the edges whose higher endpoint is in `start`..`stop`, beginning at `edge`."""
        cdef Slot* slots = self.slots
        cdef int32_t* lows = self.low
        cdef int32_t* highs = self.high
        cdef uint8_t* direction_bits = self.direction_bits
        cdef Span* spans = self.spans
        cdef bint inserts_immediately = self.inserts_immediately
        cdef int32_t high, slot
        cdef Span span
        cdef Slot lower
        cdef int64_t cost = 0
        with nogil:
            for high in range(start, stop):
                span = spans[high]
                poll_interrupt(&cost, STEP_COST * (1 + span.split - span.start))
                for slot in range(span.start, span.split):
                    lower = slots[slot]
                    lows[edge], highs[edge], direction_bits[edge] = lower.node, high, lower.edge
                    slots[slot].edge = edge
                    if inserts_immediately:
                        append_slot(&spans[lower.node], slots, Slot(high, edge))
                    edge += 1

    def add_higher_neighbors(self, int32_t start, int32_t stop):
        """Store the higher neighbors and degrees of nodes `start`..`stop`.

        Return the maximum number of higher neighbors.
        """
        cdef int32_t node, max_higher_degree = 0
        with nogil:
            if not self.inserts_immediately:
                insert_edges(self, self.low, self.high, self.num_edges, start, stop)
            for node in range(start, stop):
                self.degree[node] = self.spans[node].end - self.spans[node].start
                max_higher_degree = max(
                    max_higher_degree, self.spans[node].end - self.spans[node].split
                )
        return max_higher_degree


cdef int insert_edges(
    GraphBuilder builder,
    const int32_t* endpoints,
    const int32_t* other_endpoints,
    Py_ssize_t num_edges,
    int32_t start,
    int32_t stop,
) except -1 nogil:
    """Append each edge to the span of its entry in `endpoints`, if that is in `start`..`stop`."""
    cdef Span* spans = builder.spans
    cdef Slot* slots = builder.slots
    cdef int32_t[BATCH_SIZE] batch
    cdef int32_t edge, batch_start = 0, i, count
    cdef int64_t cost = 0
    while batch_start < num_edges:
        poll_interrupt(&cost, STEP_COST * BATCH_SIZE)
        count = 0
        for edge in range(batch_start, min(batch_start + BATCH_SIZE, num_edges)):
            batch[count] = edge
            count += <uint32_t>(endpoints[edge] - start) < <uint32_t>(stop - start)
        batch_start += BATCH_SIZE
        for i in range(count):
            prefetch(&spans[endpoints[batch[i]]])
        for i in range(count):
            prefetch(&slots[spans[endpoints[batch[i]]].end])
        for i in range(count):
            append_slot(
                &spans[endpoints[batch[i]]], slots, Slot(other_endpoints[batch[i]], batch[i])
            )
    return 0


cdef inline void append_slot(Span* span, Slot* slots, Slot slot) noexcept nogil:
    cdef int32_t end = span.end
    slots[end], span.end = slot, end + 1
