"""The histogram of shortest-path lengths.

Breadth-first searches from hundreds of sources share one traversal, with one bit per search and
node (Then et al., "The more the merrier: efficient multi-source graph traversal", 2014). Only nodes
on the frontier of some search are visited, so long paths cost no more than in separate searches.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from interrupts cimport poll_interrupt
from intrinsics cimport count_bits, count_trailing_zeros
from ranked cimport (
    DOWNWARD, UPWARD, Graph, Slot, get_array_data, allocate_scratch, unpack_graph, allocate_zeros
)

cnp.import_array()

cdef enum:
    WORD_BITS = 64
    # A node's bits fill one cache line.
    WORDS_PER_NODE = 8
    SOURCES_PER_BATCH = WORD_BITS * WORDS_PER_NODE


cdef struct SearchSet:
    # A bit for each search.
    uint64_t[WORDS_PER_NODE] words


cdef struct BfsState:
    Py_ssize_t num_nodes
    int32_t* starts  # node v's successors are at starts[v]..starts[v + 1]
    int32_t* successors
    # Per node, the searches that have visited it, and those that arrive in this step.
    SearchSet* visited
    SearchSet* arriving
    uint64_t* has_arrivals  # a bit for each node
    # The nodes that some search first reached in the last step, and the searches that did.
    int32_t* frontier
    SearchSet* frontier_searches
    Py_ssize_t frontier_size
    int64_t work_done


def count_distances(ranked, bint directed):
    """Return the number of ordered node pairs at each distance, up to the largest finite one."""
    cdef list buffers = []
    cdef Graph graph = unpack_graph(ranked)
    cdef Py_ssize_t batch, distance, diameter = 0, n = graph.num_nodes
    cdef BfsState bfs = BfsState(
        n,
        <int32_t*>allocate_scratch(buffers, (n + 1) * sizeof(int32_t)),
        <int32_t*>allocate_scratch(buffers, 2 * graph.num_edges * sizeof(int32_t)),
        allocate_search_sets(buffers, n),
        allocate_search_sets(buffers, n),
        <uint64_t*>allocate_scratch(buffers, (n // WORD_BITS + 1) * sizeof(uint64_t)),
        <int32_t*>allocate_scratch(buffers, (n + 1) * sizeof(int32_t)),
        allocate_search_sets(buffers, n + 1),
        0,
        0,
    )
    result = allocate_zeros(n + 1)
    cdef int64_t* counts = <int64_t*>get_array_data(result)
    with nogil:
        list_successors(&graph, &bfs, directed)
        for batch in range((n + SOURCES_PER_BATCH - 1) // SOURCES_PER_BATCH):
            start_searches(&bfs, batch * SOURCES_PER_BATCH)
            distance = 0
            while True:
                counts[distance] += build_frontier(&bfs)
                if not bfs.frontier_size:
                    break
                diameter = max(diameter, distance)
                expand_frontier(&bfs)
                distance += 1
    return result[: diameter + 1]


cdef SearchSet* allocate_search_sets(list buffers, Py_ssize_t count) except NULL:
    cdef size_t address = <size_t>allocate_scratch(buffers, (count + 1) * sizeof(SearchSet))
    return <SearchSet*>(address + -address % sizeof(SearchSet))


cdef void list_successors(const Graph* graph, BfsState* bfs, bint directed) noexcept nogil:
    cdef Py_ssize_t node, position
    cdef int32_t count = 0
    cdef Slot slot
    cdef int direction
    for node in range(graph.num_nodes):
        for position in range(graph.spans[node].start, graph.spans[node].end):
            slot = graph.slots[position]
            direction = UPWARD if slot.node > node else DOWNWARD
            if not directed or graph.direction_bits[slot.edge] & direction:
                bfs.successors[count] = slot.node
                count += 1
        bfs.starts[node + 1] = count


cdef inline void mark_arrival(BfsState* bfs, size_t node) noexcept nogil:
    bfs.has_arrivals[node // WORD_BITS] |= <uint64_t>1 << node % WORD_BITS


cdef void start_searches(BfsState* bfs, Py_ssize_t first_source) noexcept nogil:
    """Start one search at each node of the batch that begins at `first_source`."""
    cdef Py_ssize_t search
    memset(bfs.visited, 0, bfs.num_nodes * sizeof(SearchSet))
    for search in range(min(<Py_ssize_t>SOURCES_PER_BATCH, bfs.num_nodes - first_source)):
        bfs.arriving[first_source + search].words[search // WORD_BITS] = (
            <uint64_t>1 << search % WORD_BITS
        )
        mark_arrival(bfs, first_source + search)


cdef int64_t build_frontier(BfsState* bfs) except -1 nogil:
    """Build the next frontier from the first visits to each node, and return their count."""
    cdef Py_ssize_t block, node, i, frontier_size = 0, num_blocks = bfs.num_nodes // WORD_BITS + 1
    cdef int64_t count, total = 0
    cdef uint64_t arrival_bits
    cdef SearchSet unvisited, visited
    for block in range(num_blocks):
        arrival_bits, bfs.has_arrivals[block] = bfs.has_arrivals[block], 0
        while arrival_bits:
            node = block * WORD_BITS + count_trailing_zeros(arrival_bits)
            arrival_bits &= arrival_bits - 1
            unvisited, visited, count = bfs.arriving[node], bfs.visited[node], 0
            for i in range(WORDS_PER_NODE):
                unvisited.words[i] &= ~visited.words[i]
                visited.words[i] |= unvisited.words[i]
                count += count_bits(unvisited.words[i])
            bfs.visited[node] = visited
            memset(&bfs.arriving[node], 0, sizeof(SearchSet))
            # Write unconditionally, because a branch would often be mispredicted.
            bfs.frontier[frontier_size], bfs.frontier_searches[frontier_size] = node, unvisited
            frontier_size += count > 0
            total += count
    bfs.frontier_size = frontier_size
    poll_interrupt(&bfs.work_done, num_blocks)
    return total


cdef int expand_frontier(BfsState* bfs) except -1 nogil:
    """Propagate the searches on the frontier to the successors of its nodes."""
    cdef Py_ssize_t frontier_index, position, i
    cdef int32_t start, stop, successor
    cdef SearchSet searches
    for frontier_index in range(bfs.frontier_size):
        searches = bfs.frontier_searches[frontier_index]
        start = bfs.starts[bfs.frontier[frontier_index]]
        stop = bfs.starts[bfs.frontier[frontier_index] + 1]
        poll_interrupt(&bfs.work_done, WORDS_PER_NODE * (1 + stop - start))
        for position in range(start, stop):
            successor = bfs.successors[position]
            for i in range(WORDS_PER_NODE):
                bfs.arriving[successor].words[i] |= searches.words[i]
            mark_arrival(bfs, successor)
    return 0
