# The edges of a network, and a hash table whose membership test reads one cache line.
#
# An edge's record is its `edge_size` nodes followed by its slot in the table, so removal is one
# store. Functions take `edge_size` as an argument and are always inlined, so the compiler
# specializes them for sizes 2 and 3.

from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t

cimport inlining
from intrinsics cimport count_trailing_zeros, match_tags, multiply_high, prefetch, unlikely
from rng cimport hash_uint64


cdef enum:
    LANES = 8
    EDGES_PER_BUCKET = 2
    # A slot is 2 * (LANES * bucket + lane), plus 1 if that is not the edge's home bucket.
    DISPLACED = 1
    # The slot of a self-loop or a parallel edge, which is not in the table.
    INVALID_SLOT = -1


cdef struct Bucket:
    uint16_t tags[LANES]  # 0 in a free lane
    uint32_t edges[LANES]
    uint32_t overflow_count  # the number of edges that probed past this bucket when it was full
    uint32_t padding[3]


cdef struct EdgeTable:
    uint32_t* records
    Bucket* buckets
    size_t count, num_buckets
    bint ordered
    size_t num_unhashed  # the first `num_unhashed` edges may be parallel and are never inserted


# The edge `nodes`, with the node at index `endpoint` replaced by `node`.
cdef struct CandidateEdge:
    const uint32_t* nodes
    size_t endpoint
    uint32_t node


cdef inline uint32_t* get_record(
    const EdgeTable* table, size_t edge, size_t edge_size
) noexcept nogil:
    return table.records + edge * (edge_size + 1)


cdef inline CandidateEdge to_candidate(const uint32_t* nodes) noexcept nogil:
    return CandidateEdge(nodes, 1, nodes[1])


cdef inline uint32_t get_other_node(
    CandidateEdge candidate, size_t i, size_t edge_size
) noexcept nogil:
    """Return the i-th of the nodes that are not replaced."""
    return (
        candidate.nodes[1 - candidate.endpoint if edge_size == 2 else i + (i >= candidate.endpoint)]
    )


cdef inline bint has_repeated_node(CandidateEdge candidate, size_t edge_size) noexcept nogil:
    cdef size_t i
    cdef bint is_repeated = False
    for i in range(edge_size - 1):
        is_repeated |= get_other_node(candidate, i, edge_size) == candidate.node
    return is_repeated


cdef inline bint is_self_loop(const uint32_t* nodes, size_t edge_size) noexcept nogil:
    cdef size_t endpoint
    cdef bint is_repeated = False
    for endpoint in range(1, edge_size):
        is_repeated |= has_repeated_node(CandidateEdge(nodes, endpoint, nodes[endpoint]), edge_size)
    return is_repeated


cdef inline uint64_t get_node_factor(uint64_t node) noexcept nogil:
    """Return a factor that is odd, so products lose no bits, and large, so they rarely collide."""
    return 2 * node + 0x2545F4914F6CDD1DULL


cdef inline uint64_t hash_edge(CandidateEdge candidate, size_t edge_size) noexcept nogil:
    """Return a hash that is independent of the order of the nodes."""
    cdef uint64_t product = get_node_factor(candidate.node)
    cdef size_t i
    for i in range(edge_size - 1):
        product *= get_node_factor(get_other_node(candidate, i, edge_size))
    return hash_uint64(product)


cdef inline size_t get_home_bucket(const EdgeTable* table, uint64_t hash_value) noexcept nogil:
    return multiply_high(hash_value, table.num_buckets)


cdef inline size_t get_next_bucket(const EdgeTable* table, size_t bucket) noexcept nogil:
    return bucket + 1 if bucket + 1 < table.num_buckets else 0


cdef inline uint32_t compute_tag(uint64_t hash_value) noexcept nogil:
    """Return a nonzero 16-bit tag, repeated in both halves of a 32-bit word.

    Loading a 16-bit value into a vector register would stall.
    """
    return (<uint32_t>hash_value & 0xFFFF | 1) * 0x10001U


cdef inline bint is_same_edge(
    const EdgeTable* table, const uint32_t* nodes, CandidateEdge candidate, size_t edge_size
) noexcept nogil:
    cdef size_t i, j, num_shared = 0
    if table.ordered:
        return (
            (nodes[candidate.endpoint] == candidate.node)
            & (nodes[1 - candidate.endpoint] == get_other_node(candidate, 0, 2))
        )
    for i in range(edge_size):
        num_shared += nodes[i] == candidate.node
        for j in range(edge_size - 1):
            num_shared += nodes[i] == get_other_node(candidate, j, edge_size)
    return num_shared == edge_size


cdef inline int64_t find_edge(
    const EdgeTable* table, CandidateEdge candidate, uint64_t hash_value, size_t edge_size
) noexcept nogil:
    """Return the index of the edge in `table` that equals `candidate`, or -1."""
    cdef size_t bucket_index = get_home_bucket(table, hash_value), lane
    cdef Bucket* bucket = table.buckets + bucket_index
    cdef uint64_t matches = match_tags(bucket.tags, compute_tag(hash_value))
    while unlikely((matches | bucket.overflow_count) != 0):
        if matches:
            lane = count_trailing_zeros(matches) // 8
            if is_same_edge(
                table, get_record(table, bucket.edges[lane], edge_size), candidate, edge_size
            ):
                return bucket.edges[lane]
            matches ^= <uint64_t>255 << (8 * lane)
        else:
            bucket_index = get_next_bucket(table, bucket_index)
            if bucket_index == get_home_bucket(table, hash_value):
                break
            bucket = table.buckets + bucket_index
            matches = match_tags(bucket.tags, compute_tag(hash_value))
    return -1


cdef inline bint has_edge(
    const EdgeTable* table, CandidateEdge candidate, uint64_t hash_value, size_t edge_size
) noexcept nogil:
    return find_edge(table, candidate, hash_value, edge_size) >= 0


cdef inline void insert_edge(
    const EdgeTable* table, size_t edge, uint64_t hash_value, size_t edge_size
) noexcept nogil:
    if unlikely(edge < table.num_unhashed):
        get_record(table, edge, edge_size)[edge_size] = <uint32_t>INVALID_SLOT
        return
    cdef size_t bucket_index = get_home_bucket(table, hash_value), displaced = 0, lane
    cdef uint64_t free_lanes = match_tags(table.buckets[bucket_index].tags, 0)
    while unlikely(free_lanes == 0):
        table.buckets[bucket_index].overflow_count += 1
        bucket_index, displaced = get_next_bucket(table, bucket_index), DISPLACED
        free_lanes = match_tags(table.buckets[bucket_index].tags, 0)
    lane = <size_t>count_trailing_zeros(free_lanes) // 8
    table.buckets[bucket_index].tags[lane] = compute_tag(hash_value)
    table.buckets[bucket_index].edges[lane] = edge
    get_record(table, edge, edge_size)[edge_size] = 2 * (LANES * bucket_index + lane) + displaced


cdef inline void remove_edge(
    const EdgeTable* table, const uint32_t* nodes, size_t edge_size
) noexcept nogil:
    """Remove the edge whose record is `nodes`. Call this before changing its nodes."""
    cdef size_t slot = nodes[edge_size], bucket_index = slot // (2 * LANES), probe_index
    if unlikely(slot & DISPLACED):
        if is_invalid(nodes, edge_size):
            return
        probe_index = get_home_bucket(table, hash_edge(to_candidate(nodes), edge_size))
        while probe_index != bucket_index:
            table.buckets[probe_index].overflow_count -= 1
            probe_index = get_next_bucket(table, probe_index)
    table.buckets[bucket_index].tags[slot // 2 % LANES] = 0


cdef inline bint is_invalid(const uint32_t* nodes, size_t edge_size) noexcept nogil:
    return nodes[edge_size] == <uint32_t>INVALID_SLOT


cdef inline void invalidate_edge(
    const EdgeTable* table, size_t edge, size_t edge_size
) noexcept nogil:
    remove_edge(table, get_record(table, edge, edge_size), edge_size)
    get_record(table, edge, edge_size)[edge_size] = <uint32_t>INVALID_SLOT


cdef inline bint try_insert_edge(
    const EdgeTable* table, size_t edge, size_t edge_size
) noexcept nogil:
    """Insert an edge that is not in `table`, or mark it as invalid and return False."""
    cdef uint32_t* nodes = get_record(table, edge, edge_size)
    cdef uint64_t hash_value = hash_edge(to_candidate(nodes), edge_size)
    if (
        is_self_loop(nodes, edge_size)
        or has_edge(table, to_candidate(nodes), hash_value, edge_size)
    ):
        nodes[edge_size] = <uint32_t>INVALID_SLOT
        return False
    insert_edge(table, edge, hash_value, edge_size)
    return True


cdef inline void prefetch_home_bucket(
    const EdgeTable* table, CandidateEdge candidate, size_t edge_size
) noexcept nogil:
    prefetch(table.buckets + get_home_bucket(table, hash_edge(candidate, edge_size)))


cdef inline void prefetch_current_bucket(
    const EdgeTable* table, const uint32_t* nodes, size_t edge_size
) noexcept nogil:
    prefetch(table.buckets + nodes[edge_size] // (2 * LANES))
