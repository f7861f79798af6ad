# Operations on the pattern codes of `typed.pxd`: relabeling nodes, and deleting edges.

from libc.stdint cimport int32_t, int64_t

from typed cimport MAX_NODES, SHORT_CODE_BITS, Encoding


cdef enum:
    MAX_CODE_BITS = 63
    # The number of subsets of the six edges of a 4-clique.
    MAX_SUBGRAPHS = 64

ctypedef int64_t[MAX_NODES][MAX_NODES] PatternMatrix  # edge codes, with colors on the diagonal


cdef struct Term:
    int64_t code
    int sign


cdef inline int count_code_bits(const Encoding* encoding, int size) except -1:
    cdef int bits = size * encoding.color_bits + size * (size - 1) // 2 * encoding.edge_code_bits
    if not 2 <= size <= MAX_NODES or bits > MAX_CODE_BITS:
        raise ValueError(
            f"size must be in 2..{MAX_NODES}, with pattern codes of at most {MAX_CODE_BITS} bits; "
            f"got size={size}, which needs {bits} bits"
        )
    return bits


cdef inline int64_t get_field(const Encoding* encoding, int64_t code, int i, int j) noexcept nogil:
    """Return the edge code i→j for i < j, or the color for i = j."""
    cdef int bits = encoding.color_bits if i == j else encoding.edge_code_bits
    return (code >> encoding.offsets[i][j]) & ((1 << bits) - 1)


cdef inline int64_t compute_canonical_code(
    const Encoding* encoding, int64_t code, int size
) noexcept nogil:
    """Return the minimum of `code` over node permutations, which isomorphic patterns share."""
    cdef bint is_short = code >> SHORT_CODE_BITS == 0
    if is_short and encoding.canonical_codes[code]:
        return encoding.canonical_codes[code]
    cdef PatternMatrix matrix
    cdef int i, j, index
    for j in range(size):
        matrix[j][j] = get_field(encoding, code, j, j)
        for i in range(j):
            matrix[i][j] = get_field(encoding, code, i, j)
            matrix[j][i] = encoding.reverse_codes[matrix[i][j]]
    cdef int64_t relabeled, canonical = code
    cdef const int32_t* permutation
    cdef int num_permutations = 24 if size == 4 else 6 if size == 3 else 2  # size!
    for index in range(1, num_permutations):
        permutation, relabeled = encoding.permutations + MAX_NODES * index, 0
        for j in range(size):
            for i in range(j + 1):
                relabeled |= matrix[permutation[i]][permutation[j]] << encoding.offsets[i][j]
        canonical = min(canonical, relabeled)
    if is_short:  # a benign race: all threads write the same value
        encoding.canonical_codes[code] = canonical
    return canonical


cdef inline int list_induced_terms(
    const Encoding* encoding, int64_t code, int size, Term* terms
) noexcept nogil:
    """Store in `terms` the induced counts that a copy of `code` affects, and return their number.

    By inclusion-exclusion, they are its connected spanning subgraphs, and each deleted edge flips
    the sign.
    """
    cdef int i, j, term, num_terms = 1
    cdef int64_t edge_bits, subgraph
    terms[0] = Term(code, 1)
    for j in range(size):
        for i in range(j):
            edge_bits = get_field(encoding, code, i, j) << encoding.offsets[i][j]
            if not edge_bits:
                continue
            for term in range(num_terms):
                subgraph = terms[term].code - edge_bits
                if is_connected(encoding, subgraph, size):
                    terms[num_terms] = Term(subgraph, -terms[term].sign)
                    num_terms += 1
    return num_terms


cdef inline bint is_connected(const Encoding* encoding, int64_t code, int size) noexcept nogil:
    """Test for no isolated node and at least `size` - 1 edges, which suffices for `size` <= 4."""
    cdef int i, j, is_edge, num_edges = 0, covered_nodes = 0
    for j in range(size):
        for i in range(j):
            is_edge = get_field(encoding, code, i, j) != 0
            num_edges += is_edge
            covered_nodes |= is_edge << i | is_edge << j
    return num_edges >= size - 1 and covered_nodes == (1 << size) - 1
