"""Count cliques of any size, with bitsets over the higher neighbors of each node.

Pivoting (Jain and Seshadhri, 2020) partitions the cliques into families, each of which consists of
some required nodes plus any subset of some optional nodes. A family is counted by a binomial
coefficient, so large cliques are never enumerated. Independent sets are counted in the same way, as
the cliques of the complement.
"""

from collections import Counter
from math import comb

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport count_bits, count_trailing_zeros, unlikely
from node_counts cimport allocate_counts
from ranked cimport (
    Graph, Slot, allocate_scratch, allocate_zeros, check_edge, check_sizes, choose_two,
    get_array_data, unpack_graph,
)
from triangle_walk cimport TriangleWalk, create_triangle_walk, list_triangles
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


cdef enum:
    # A bitset stores node i in bit i & BIT_INDEX_MASK of word i >> WORD_SHIFT.
    WORD_SHIFT = 6
    WORD_BITS = 1 << WORD_SHIFT
    BIT_INDEX_MASK = WORD_BITS - 1

# A count that reaches this value moves to a Python int. The sum over 2,048 threads fits in int64.
cdef int64_t OVERFLOW_THRESHOLD = <int64_t>1 << 52


cdef struct NodeCounts:
    # The state for adding the cliques of a family to the per-node counts.
    int32_t root  # the node whose higher neighbors are searched
    const Slot* slots  # the slots of those neighbors
    const int64_t* binomials  # from `build_binomial_table`
    int64_t* counts  # by node
    PyObject* overflow  # a Counter, by node


cdef struct CliqueSearch:
    uint64_t* adjacency  # an adjacency matrix with `num_words` words per row
    Py_ssize_t num_words
    Py_ssize_t size  # the maximum number of required nodes of a family
    uint64_t* candidates  # the nodes that can be added; one set per number of required nodes
    uint64_t* family_counts  # indexed by [num_optional, num_required]
    int32_t* required_nodes  # the nodes of the current family
    int32_t* optional_nodes
    NodeCounts* node_counts  # NULL if only the total is requested
    int64_t cost


cdef CliqueSearch create_search(Py_ssize_t max_nodes, Py_ssize_t size, list owner) except *:
    cdef Py_ssize_t num_words = count_words(max_nodes)
    return CliqueSearch(
        <uint64_t*>allocate_scratch(owner, max_nodes * num_words * sizeof(uint64_t)),
        num_words,
        size,
        <uint64_t*>allocate_scratch(owner, (size + 1) * num_words * sizeof(uint64_t)),
        <uint64_t*>allocate_scratch(owner, (max_nodes + 1) * (size + 1) * sizeof(uint64_t)),
        <int32_t*>allocate_scratch(owner, size * sizeof(int32_t)),
        <int32_t*>allocate_scratch(owner, max_nodes * sizeof(int32_t)),
        NULL,
        0,
    )


cdef inline Py_ssize_t count_words(Py_ssize_t num_bits) noexcept nogil:
    return (num_bits + BIT_INDEX_MASK) >> WORD_SHIFT


cdef inline uint64_t get_bit_mask(Py_ssize_t node) noexcept nogil:
    return <uint64_t>1 << (node & BIT_INDEX_MASK)


cdef inline const uint64_t* get_row(const CliqueSearch* search, Py_ssize_t node) noexcept nogil:
    return search.adjacency + node * search.num_words


cdef inline int64_t count_common_bits(
    const uint64_t* first, const uint64_t* second, Py_ssize_t num_words
) noexcept nogil:
    cdef Py_ssize_t word
    cdef int64_t count = count_bits(first[0] & second[0])
    for word in range(1, num_words):
        count += count_bits(first[word] & second[word])
    return count


cdef inline void add_edge(CliqueSearch* search, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    search.adjacency[first * search.num_words + (second >> WORD_SHIFT)] |= get_bit_mask(second)
    search.adjacency[second * search.num_words + (first >> WORD_SHIFT)] |= get_bit_mask(first)


cdef inline void load_neighborhood(
    CliqueSearch* search,
    const Graph* graph,
    const TriangleWalk* walk,
    Py_ssize_t node,
    Py_ssize_t num_triangles,
) noexcept nogil:
    """Fill `search.adjacency` with the edges among the higher neighbors of `node`."""
    cdef Py_ssize_t i, split = graph.spans[node].split, num_higher = graph.spans[node].end - split
    search.num_words = count_words(num_higher)
    memset(search.adjacency, 0, num_higher * search.num_words * sizeof(uint64_t))
    for i in range(num_triangles):
        add_edge(search, walk.triangles[i].ab - split, walk.triangles[i].ac - split)


cdef int count_all_families(
    CliqueSearch* search, Py_ssize_t num_nodes, Py_ssize_t min_size
) except -1 nogil:
    """Count the families of `search.adjacency` that have cliques of at least `min_size` nodes."""
    memset(search.candidates, 0xFF, search.num_words * sizeof(uint64_t))
    # Clear the padding bits.
    search.candidates[search.num_words - 1] >>= -num_nodes & BIT_INDEX_MASK
    return count_families(search, 0, 0, min_size)


cdef int count_families(
    CliqueSearch* search, Py_ssize_t num_required, Py_ssize_t num_optional, Py_ssize_t min_size
) except -1 nogil:
    """Count the families that extend the current required and optional nodes by candidates.

    Every candidate is adjacent to all of those nodes. The pivot is the candidate with the most
    neighbors among the candidates. Each of its non-neighbors becomes required in turn; then the
    pivot becomes optional.
    """
    cdef Py_ssize_t num_words = search.num_words, word, other_word, node, pivot = 0
    cdef uint64_t* candidates = search.candidates + num_required * num_words
    cdef uint64_t* next_candidates = candidates + num_words
    cdef uint64_t* counts
    cdef uint64_t bits
    cdef int64_t num_candidates, num_edges, degree, complement_degree, min_complement_degree
    cdef int64_t complement_degree_sum
    while True:
        num_candidates = count_common_bits(candidates, candidates, num_words)
        if num_required + num_optional + num_candidates < min_size:
            return 0
        poll_interrupt(&search.cost, CACHE_MISS_COST + num_candidates * num_words)
        min_complement_degree, complement_degree_sum = num_candidates, 0
        for word in range(num_words):
            bits = candidates[word]
            while bits:
                node = word * WORD_BITS + count_trailing_zeros(bits)
                bits &= bits - 1
                degree = count_common_bits(
                    candidates, search.adjacency + node * num_words, num_words
                )
                # Its non-neighbors among the candidates.
                complement_degree = num_candidates - 1 - degree
                if complement_degree == 0:  # adjacent to all candidates: optional without branching
                    candidates[word] ^= get_bit_mask(node)
                    num_candidates -= 1
                    search.optional_nodes[num_optional] = node
                    num_optional += 1
                else:
                    # Unlike degrees, complement degrees do not change when such nodes are removed.
                    complement_degree_sum += complement_degree
                    if complement_degree < min_complement_degree:
                        min_complement_degree, pivot = complement_degree, node
        if num_candidates == 0 or num_required + 2 == search.size:
            # At most two more nodes can be required: none, a candidate, or an adjacent pair.
            num_edges = choose_two(num_candidates) - complement_degree_sum // 2
            counts = search.family_counts + num_optional * (search.size + 1) + num_required
            counts[0] += 1
            counts[1] += num_candidates
            counts[2] += num_edges
            if search.node_counts != NULL:
                add_family_node_counts(
                    search, num_required, num_optional, num_candidates, num_edges
                )
            return 0
        # A clique either contains a non-neighbor of the pivot or can be extended by the pivot.
        candidates[pivot >> WORD_SHIFT] ^= get_bit_mask(pivot)
        for word in range(num_words):
            bits = candidates[word] & ~search.adjacency[pivot * num_words + word]
            while bits:
                node = word * WORD_BITS + count_trailing_zeros(bits)
                bits &= bits - 1
                candidates[word] ^= get_bit_mask(node)
                for other_word in range(num_words):
                    next_candidates[other_word] = (
                        candidates[other_word] & search.adjacency[node * num_words + other_word]
                    )
                search.required_nodes[num_required] = node
                count_families(search, num_required + 1, num_optional, min_size)
        search.optional_nodes[num_optional] = pivot
        num_optional += 1


cdef const int64_t* build_binomial_table(Py_ssize_t max_n, Py_ssize_t size, list owner) except NULL:
    """Tabulate min(C(n, k), OVERFLOW_THRESHOLD) for n <= `max_n` and k <= `size`.

    The entry for (n, k) is at index n (size + 1) + k.
    """
    cdef int64_t* table = <int64_t*>allocate_scratch(
        owner, (max_n + 1) * (size + 1) * sizeof(int64_t)
    )
    cdef int64_t* entry
    cdef Py_ssize_t n, k
    for n in range(max_n + 1):
        table[n * (size + 1)] = 1
        for k in range(1, min(n, size) + 1):
            entry = table + n * (size + 1) + k
            entry[0] = min(entry[-size - 1] + entry[-size - 2], OVERFLOW_THRESHOLD)
    return table


cdef int add_family_node_counts(
    CliqueSearch* search,
    Py_ssize_t num_required,
    Py_ssize_t num_optional,
    int64_t num_candidates,
    int64_t num_edges,
) except -1 nogil:
    """Add the cliques of the current family to the per-node counts.

    `num_edges` is the number of edges among the candidates. There are candidates only if exactly
    two nodes are missing.
    """
    cdef const Slot* slots = search.node_counts.slots
    cdef const uint64_t* candidates = search.candidates + num_required * search.num_words
    cdef Py_ssize_t i, node, num_missing = search.size - num_required
    cdef int64_t candidate_cliques = num_candidates * num_optional + num_edges, degree
    cdef uint64_t bits
    poll_interrupt(&search.cost, num_required + num_optional)
    add_node_count(search, search.node_counts.root, num_optional, num_missing, candidate_cliques)
    for i in range(num_required):
        add_node_count(
            search,
            slots[search.required_nodes[i]].node,
            num_optional,
            num_missing,
            candidate_cliques,
        )
    for i in range(num_optional):
        add_node_count(
            search,
            slots[search.optional_nodes[i]].node,
            num_optional - 1,
            num_missing - 1,
            num_candidates,
        )
    for i in range(search.num_words):
        bits = candidates[i]
        while bits:
            node = i * WORD_BITS + count_trailing_zeros(bits)
            bits &= bits - 1
            degree = count_common_bits(candidates, get_row(search, node), search.num_words)
            add_node_count(search, slots[node].node, num_optional, 1, degree)
    return 0


cdef inline int add_node_count(
    const CliqueSearch* search, int32_t node, Py_ssize_t n, Py_ssize_t k, int64_t addend
) except -1 nogil:
    """Add C(n, k) + `addend` to the count of `node`."""
    cdef int64_t* count = &search.node_counts.counts[node]
    cdef int64_t binomial = search.node_counts.binomials[n * (search.size + 1) + k]
    if unlikely(count[0] + binomial + addend >= OVERFLOW_THRESHOLD):
        with gil:
            (<object>search.node_counts.overflow)[node] += count[0] + addend + comb(n, k)
        count[0] = 0
    else:
        count[0] += binomial + addend
    return 0


cdef object sum_family_cliques(const CliqueSearch* search, Py_ssize_t max_nodes, Py_ssize_t size):
    """Count the cliques of `size` nodes: a family's required nodes plus some optional nodes."""
    cdef Py_ssize_t num_optional, num_required
    cdef uint64_t num_families
    total = 0
    for num_optional in range(max_nodes + 1):
        for num_required in range(max(0, size - num_optional), size + 1):
            num_families = search.family_counts[num_optional * (search.size + 1) + num_required]
            if num_families:
                total += num_families * comb(num_optional, size - num_required)
    return total


def count_cliques(ranked, Py_ssize_t size, bint by_node, ranges=None):
    """Count the cliques of `size` >= 3 nodes, each from its lowest node.

    Return the total and one array (see `node_counts.pxd`), followed by a Counter of the amounts to
    add to that array at the nodes whose counts overflow it.
    """
    if size < 3:
        raise ValueError(f"size must be >= 3; got {size}")
    cdef list owner = [], results = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef Py_ssize_t node, num_higher, num_triangles, remaining_size = size - 1
    cdef NodeCounts node_counts
    node_counts.counts, overflow = allocate_counts(results, graph.num_nodes, by_node), Counter()
    if remaining_size > graph.max_higher_degree:
        return 0, *results, overflow
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef CliqueSearch search = create_search(graph.max_higher_degree, remaining_size, owner)
    if by_node:
        node_counts.overflow = <PyObject*>overflow
        node_counts.binomials = build_binomial_table(graph.max_higher_degree, remaining_size, owner)
        search.node_counts = &node_counts
    with nogil:
        while claim_next_index(&work_range, &node):
            num_higher = graph.spans[node].end - graph.spans[node].split
            if num_higher >= remaining_size:
                num_triangles = list_triangles(&graph, &walk, node)
                if num_triangles >= choose_two(remaining_size):  # enough edges for one clique
                    load_neighborhood(&search, &graph, &walk, node, num_triangles)
                    node_counts.root = node
                    node_counts.slots = graph.slots + graph.spans[node].split
                    count_all_families(&search, num_higher, remaining_size)
    return sum_family_cliques(&search, graph.max_higher_degree, remaining_size), *results, overflow


def count_edge_four_cliques(ranked, ranges=None):
    """Count the 4-cliques that contain each edge, and also the triangles, at little extra cost."""
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef CliqueSearch search = create_search(graph.max_higher_degree, 0, owner)
    # For the edges from a to its higher neighbors. Each is in two triangles at a per clique.
    cdef int64_t* doubled_counts = <int64_t*>allocate_scratch(
        owner, graph.max_higher_degree * sizeof(int64_t)
    )
    cdef Py_ssize_t a, b, c, i, num_triangles, split, edge
    cdef int64_t num_fourth_nodes
    results = allocate_zeros(graph.num_edges), allocate_zeros(graph.num_edges)
    cdef int64_t* clique_counts = <int64_t*>get_array_data(results[0])
    cdef int64_t* triangles = <int64_t*>get_array_data(results[1])
    with nogil:
        while claim_next_index(&work_range, &a):
            num_triangles = list_triangles(&graph, &walk, a)
            if not num_triangles:
                continue
            load_neighborhood(&search, &graph, &walk, a, num_triangles)
            poll_interrupt(&search.cost, num_triangles * search.num_words)
            split = graph.spans[a].split
            for i in range(num_triangles):
                b, c = walk.triangles[i].ab - split, walk.triangles[i].ac - split
                num_fourth_nodes = count_common_bits(
                    get_row(&search, b), get_row(&search, c), search.num_words
                )
                edge = graph.slots[walk.triangles[i].bc].edge
                clique_counts[edge] += num_fourth_nodes
                triangles[edge] += 1
                doubled_counts[b] += num_fourth_nodes
                doubled_counts[c] += num_fourth_nodes
            for b in range(graph.spans[a].end - split):
                edge = graph.slots[split + b].edge
                clique_counts[edge] += doubled_counts[b] >> 1
                triangles[edge] += count_common_bits(
                    get_row(&search, b), get_row(&search, b), search.num_words
                )
                doubled_counts[b] = 0
    return results


def count_independent_sets(const int64_t[:, ::1] edges, Py_ssize_t num_nodes, Py_ssize_t size):
    """Count the independent sets of 0, 1, ..., `size` nodes, for `size` >= 2."""
    check_sizes(edges, num_nodes)
    if not 2 <= size <= num_nodes:
        raise ValueError(f"size must be in 2..num_nodes = {num_nodes}; got {size}")
    cdef list owner = []
    cdef CliqueSearch search = create_search(num_nodes, size, owner)
    cdef Py_ssize_t i
    with nogil:
        for i in range(edges.shape[0]):
            check_edge(edges[i, 0], edges[i, 1], num_nodes)
            add_edge(&search, edges[i, 0], edges[i, 1])
        # Take the complement. Self-loops are added first, so that the complement has none.
        for i in range(num_nodes):
            add_edge(&search, i, i)
        for i in range(num_nodes * search.num_words):
            search.adjacency[i] = ~search.adjacency[i]
        count_all_families(&search, num_nodes, 0)
    return [sum_family_cliques(&search, num_nodes, i) for i in range(size + 1)]
