# Accumulates the copies that the typed formulas find, either by pattern code or by node.
#
# A per-node count is for one motif. Each code then has a weight, which is the contribution of one
# copy with that code to the motif's count, and which is added at each node of the copy.

from libc.stdint cimport int32_t, int64_t

from code_table cimport CodeTable, add_to_table, find_code_slot
from int128 cimport Int128, add_int128, multiply_to_int128, to_int128
from pattern_codes cimport MAX_SUBGRAPHS, Term, compute_canonical_code, list_induced_terms
from typed cimport Encoding, TypedGraphView


cdef enum:
    ERROR_VALUE = -(1 << 30)  # far outside the range of the weights


cdef struct Accumulator:
    TypedGraphView typed
    int size  # of the patterns
    CodeTable table  # the copies by code; in a per-node count, a cache of 2 * weight + 1
    int64_t cost
    # The remaining fields are for per-node counts. Amounts for groups of nodes are distributed
    # later.
    Int128* node_counts
    Int128* degree_counts  # by typed degree, the total over its neighbors
    int64_t* corner_counts  # by corner with the current nodes 0 and 1, the amount per node
    void* get_copy_count  # maps a canonical code to the motif's copies that use all its edges
    bint induced


cdef inline int64_t record_copies(
    Accumulator* accumulator, int64_t code, int64_t copies
) except ERROR_VALUE nogil:
    return record_copies_int128(accumulator, code, to_int128(copies))


cdef inline int64_t record_copies_int128(
    Accumulator* accumulator, int64_t code, Int128 copies
) except ERROR_VALUE nogil:
    """Add `copies` to the total of `code` and return 0; in a per-node count, return its weight."""
    if accumulator.node_counts == NULL:
        return add_to_table(&accumulator.table, code, copies)
    cdef int64_t cached = accumulator.table.values[find_code_slot(&accumulator.table, code)].low
    return cached >> 1 if cached else compute_and_cache_weight(accumulator, code)


cdef inline int64_t compute_and_cache_weight(
    Accumulator* accumulator, int64_t code
) except ERROR_VALUE with gil:
    cdef int64_t weight = compute_weight(
        &accumulator.typed.encoding,
        code,
        accumulator.size,
        accumulator.induced,
        <object>accumulator.get_copy_count,
    )
    add_to_table(&accumulator.table, code, to_int128(2 * weight + 1))
    return weight


cdef inline int64_t compute_weight(
    const Encoding* encoding, int64_t code, int size, bint induced, object get_copy_count
) except ERROR_VALUE:
    cdef Term terms[MAX_SUBGRAPHS]
    cdef int i
    cdef int64_t weight = 0
    terms[0] = Term(code, 1)
    for i in range(list_induced_terms(encoding, code, size, terms) if induced else 1):
        weight += terms[i].sign * <int64_t>get_copy_count(
            compute_canonical_code(encoding, terms[i].code, size)
        )
    return weight


cdef inline void add_to_both_nodes(
    Accumulator* accumulator, int32_t first, int32_t second, Int128 amount
) noexcept nogil:
    add_int128(&accumulator.node_counts[first], amount)
    add_int128(&accumulator.node_counts[second], amount)


cdef inline void add_to_other_neighbors(
    Accumulator* accumulator, Py_ssize_t degree_index, int64_t amount, int32_t node, bint is_member
) noexcept nogil:
    """Add `amount` at each neighbor of a typed degree, except at `node` if `is_member`."""
    add_int128(
        &accumulator.degree_counts[degree_index],
        multiply_to_int128(amount, accumulator.typed.degrees[degree_index].count),
    )
    add_int128(&accumulator.node_counts[node], to_int128(-amount * is_member))
