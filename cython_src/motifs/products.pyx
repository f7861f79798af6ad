"""Evaluate the products of `motifs/products.py` in 128-bit arithmetic.

A product is a tuple (factors, divisor), and each factor is a tuple (values, scope, offset).
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memset

cimport inlining  # no-cython-lint
from int128 cimport (
    Int128, add_int128, divide_int128, is_in_int64_range, multiply_int128, to_int128, to_python_int,
)
from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport unlikely
from ranked cimport Graph, allocate_scratch, get_int64_data, unpack_graph
from triangle_lists_view cimport PackedLists, unpack_lists
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()

cdef enum:
    # The scope of a factor, or where it is read: at the node, at a neighbor, at the edge to that
    # neighbor, or at the opposite edge of a triangle (a base of the node).
    NODE, NEIGHBOR, EDGE, OPPOSITE_EDGE, NUM_SCOPES

cdef enum:
    # A 5-node pattern is a root and at most four choices.
    MAX_FACTORS = 4
    # Each product is evaluated for this number of consecutive nodes, whose sums fit in L1 cache.
    BLOCK_SIZE = 32
    # Within these limits, the weighted sum of the terms fits in int64.
    MAX_PRODUCTS = 1 << 7
    MAX_WEIGHT = 1 << 12
    TERM_BITS = 43

# Far enough below 2^63 to absorb rounding errors.
cdef double INT64_SAFE_LIMIT = 2.0**62


cdef struct Factor:
    const int64_t* values
    int64_t offset
    int scope


cdef struct Product:
    Factor[MAX_FACTORS] factors
    int num_factors
    int scope_mask  # one bit for each scope that is read
    int64_t divisor
    bint has_small_weights


cdef Product parse_product(const Graph* graph, factors, int64_t divisor) except *:
    """Validate and convert a product. The arrays of `factors` must outlive the result."""
    cdef Product product
    cdef int scope
    cdef Py_ssize_t length
    if not 1 <= len(factors) <= MAX_FACTORS or divisor < 1:
        raise ValueError(
            f"a product must have 1 to {MAX_FACTORS} factors and a divisor >= 1; "
            f"got {len(factors)} factors and divisor {divisor}"
        )
    product.num_factors, product.scope_mask, product.divisor = 0, 0, divisor
    for values, scope, offset in factors:
        if not NODE <= scope <= OPPOSITE_EDGE:
            raise ValueError(f"the scope of a factor must be in 0..{NUM_SCOPES - 1}; got {scope}")
        length = graph.num_nodes if scope <= NEIGHBOR else graph.num_edges
        product.factors[product.num_factors] = Factor(
            get_int64_data(values, length, "each factor"), offset, scope
        )
        product.num_factors += 1
        product.scope_mask |= 1 << scope
    if product.scope_mask & (1 << OPPOSITE_EDGE) and product.scope_mask != 1 << OPPOSITE_EDGE:
        raise ValueError(
            f"all factors or none must have scope {OPPOSITE_EDGE} (opposite edge); "
            f"got scopes {[factor[1] for factor in factors]}"
        )
    return product


cdef inline int64_t read_factor(
    const Factor* factor, const int32_t* indices, uint64_t* seen_bits
) noexcept nogil:
    """Return the factor's value plus its offset, and OR the value into `seen_bits`."""
    cdef int64_t value = factor.values[indices[factor.scope]]
    seen_bits[0] |= value
    return value + factor.offset


cdef inline Int128 evaluate_product(
    const Product* product, const int32_t* indices, uint64_t* seen_bits
) noexcept nogil:
    """Return the undivided product. `indices` has the node or edge index for each scope."""
    # Unrolled, so that the factors stay in registers.
    cdef Int128 result = to_int128(read_factor(&product.factors[0], indices, seen_bits))
    if product.num_factors > 1:
        result = multiply_int128(result, read_factor(&product.factors[1], indices, seen_bits))
    if product.num_factors > 2:
        result = multiply_int128(result, read_factor(&product.factors[2], indices, seen_bits))
    if product.num_factors > 3:
        result = multiply_int128(result, read_factor(&product.factors[3], indices, seen_bits))
    return result


def sum_product(ranked, factors, ranges=None):
    """Sum the undivided product of `factors` over the nodes. No scope may be OPPOSITE_EDGE.

    `ranges` contains node indices if every scope is NODE, and edge indices otherwise.
    """
    cdef Graph graph = unpack_graph(ranked)
    cdef Product product = parse_product(&graph, factors, 1)
    if product.scope_mask == 1 << OPPOSITE_EDGE:
        raise ValueError(f"factors must not have scope {OPPOSITE_EDGE} (opposite edge)")
    cdef WorkRange work_range = create_work_range(
        ranges, graph.num_nodes if product.scope_mask == 1 << NODE else graph.num_edges
    )
    cdef int32_t[NUM_SCOPES] indices
    cdef Py_ssize_t index
    cdef int64_t cost = 0
    cdef uint64_t seen_bits = 0
    cdef Int128 result = to_int128(0)
    with nogil:
        if product.scope_mask == 1 << NODE or product.scope_mask == 1 << EDGE:
            while claim_next_index(&work_range, &index):
                indices[NODE] = indices[EDGE] = index
                add_int128(&result, evaluate_product(&product, indices, &seen_bits))
            if product.scope_mask == 1 << EDGE:
                result = multiply_int128(result, 2)  # both endpoints have the same value
        else:
            while claim_next_index(&work_range, &index):
                poll_interrupt(&cost, product.num_factors)
                indices[NODE] = graph.low[index]
                indices[NEIGHBOR] = graph.high[index]
                indices[EDGE] = index
                add_int128(&result, evaluate_product(&product, indices, &seen_bits))
                indices[NODE], indices[NEIGHBOR] = indices[NEIGHBOR], indices[NODE]
                add_int128(&result, evaluate_product(&product, indices, &seen_bits))
    return to_python_int(result)


cdef struct Block:
    # A range of consecutive nodes, and the value of one product at each.
    int32_t first
    Py_ssize_t count
    int64_t low[BLOCK_SIZE]
    int64_t high[BLOCK_SIZE]


cdef inline uint64_t evaluate_block(
    const Graph* graph, PackedLists bases, Product product, Block* block, bint is_int128
) noexcept nogil:
    """Fill `block.low` and, if `is_int128`, `block.high`. Return the OR of all values read."""
    cdef int32_t[NUM_SCOPES] indices
    cdef Py_ssize_t k, i, node
    cdef uint64_t seen_bits = 0
    cdef Int128 term
    for k in range(block.count):
        node = indices[NODE] = block.first + k
        term = to_int128(0)
        if product.scope_mask == 1 << NODE:
            term = evaluate_product(&product, indices, &seen_bits)
        elif product.scope_mask == 1 << OPPOSITE_EDGE:
            for i in range(bases.starts[node], bases.starts[node + 1]):
                indices[OPPOSITE_EDGE] = bases.items[i]
                add_int128(&term, evaluate_product(&product, indices, &seen_bits))
        else:
            for i in range(graph.spans[node].start, graph.spans[node].end):
                indices[NEIGHBOR], indices[EDGE] = graph.slots[i].node, graph.slots[i].edge
                add_int128(&term, evaluate_product(&product, indices, &seen_bits))
        block.low[k] = term.low
        if is_int128:
            block.high[k] = term.high
    return seen_bits


cdef inline bint is_sum_in_int64_range(
    const Product* product, uint64_t seen_bits, double bound
) noexcept nogil:
    """Return whether a sum of terms whose values have only `seen_bits` must fit in int64.

    `bound` is initially the number of terms.
    """
    cdef int i
    for i in range(product.num_factors):
        bound *= <double>seen_bits + llabs(product.factors[i].offset)
    return bound < INT64_SAFE_LIMIT


cdef struct ColumnSums:
    # Indexed by [column, node of the block]. Most terms are small, and are added faster in int64.
    int64_t* small
    Int128* large
    bint has_large


cdef inline void add_product(
    const Graph* graph, PackedLists bases, const Product* product, Block* block, ColumnSums* sums,
    const int64_t* weights, Py_ssize_t num_columns,
) noexcept nogil:
    """Add `weights[column]` times the product at each node of `block` to each column of `sums`."""
    cdef Py_ssize_t column, k, last = block.first + block.count - 1
    cdef int64_t weight, num_terms = graph.spans[last].end - graph.spans[block.first].start
    if product.scope_mask == 1 << NODE:
        num_terms = 1
    elif product.scope_mask == 1 << OPPOSITE_EDGE:
        num_terms = bases.starts[last + 1] - bases.starts[block.first]
    cdef uint64_t seen_bits = evaluate_block(graph, bases, product[0], block, False), bits = 0
    cdef bint is_int64 = is_sum_in_int64_range(product, seen_bits, num_terms)
    cdef Int128 term
    if is_int64:
        for k in range(block.count):
            bits |= block.low[k]
        if bits == 0:
            return
    if is_int64 and bits >> TERM_BITS == 0 and product.has_small_weights:
        divide_block(block, product.divisor)
        for column in range(num_columns):
            weight = weights[column]
            if weight:
                for k in range(block.count):
                    sums.small[column * BLOCK_SIZE + k] += weight * block.low[k]
        return
    sums.has_large = True
    evaluate_block(graph, bases, product[0], block, True)
    for k in range(block.count):
        term = divide_int128(Int128(block.low[k], block.high[k]), product.divisor)
        for column in range(num_columns):
            add_int128(&sums.large[column * BLOCK_SIZE + k], multiply_int128(term, weights[column]))


cdef inline void divide_block(Block* block, int64_t divisor) noexcept nogil:
    """Divide in floating point, which is exact for small multiples and several times faster."""
    cdef Py_ssize_t k
    if divisor > 1:
        for k in range(block.count):
            block.low[k] = <int64_t>(<double>block.low[k] / divisor)


def combine_products(
    ranked,
    lists,
    list products,
    const int64_t[:, ::1] weights not None,
    const int32_t[::1] row_indices,
    int64_t[:, ::1] table not None,
    ranges=None,
):
    """Set `table[row_indices[node]]` to the products at the node times the matrix `weights`.

    If `row_indices` is None, the row is the node index. `lists` may be None if no factor has scope
    OPPOSITE_EDGE. Return the (row, column, value) of each entry that overflows int64.
    """
    cdef list owner = [], overflows = []
    cdef Graph graph = unpack_graph(ranked)
    cdef Py_ssize_t num_products = len(products), num_columns = weights.shape[1]
    if not weights.shape[0] == num_products <= MAX_PRODUCTS or num_columns == 0:
        raise ValueError(
            f"weights must have one nonempty row for each of at most {MAX_PRODUCTS} products; "
            f"got shape ({weights.shape[0]}, {num_columns}) and {num_products} products"
        )
    cdef bint has_row_indices = row_indices is not None
    if (table.shape[0], table.shape[1]) != (graph.num_nodes, num_columns) or (
        has_row_indices and row_indices.shape[0] != graph.num_nodes
    ):
        raise ValueError(
            f"table must have shape ({graph.num_nodes}, {num_columns}), and row_indices one entry "
            f"per row; got shape ({table.shape[0]}, {table.shape[1]}) and "
            f"{row_indices.shape[0] if has_row_indices else None} row indices"
        )
    cdef Product[MAX_PRODUCTS] parsed_products
    cdef PackedLists bases = PackedLists(NULL, NULL, 0)
    cdef Py_ssize_t first, count, row, column, i, k
    for i in range(num_products):
        parsed_products[i] = parse_product(&graph, products[i][0], products[i][1])
        parsed_products[i].has_small_weights = True
        for column in range(num_columns):
            parsed_products[i].has_small_weights &= llabs(weights[i, column]) <= MAX_WEIGHT
        if parsed_products[i].scope_mask == 1 << OPPOSITE_EDGE:
            if unpack_lists(lists).graph.slots != graph.slots:
                raise ValueError("lists must be built from ranked; got the lists of another graph")
            bases = unpack_lists(lists).bases
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef ColumnSums sums = ColumnSums(
        <int64_t*>allocate_scratch(owner, num_columns * BLOCK_SIZE * sizeof(int64_t)),
        <Int128*>allocate_scratch(owner, num_columns * BLOCK_SIZE * sizeof(Int128)),
        False,
    )
    cdef Block block
    cdef Int128 total
    cdef int64_t num_slots, cost = 0
    with nogil:
        while claim_next_index(&work_range, &first):
            count = min(BLOCK_SIZE, work_range.stop - first)
            block.first, block.count, work_range.start = first, count, first + count
            num_slots = graph.spans[first + count - 1].end - graph.spans[first].start
            for i in range(num_products):
                poll_interrupt(&cost, CACHE_MISS_COST * (count + num_slots))
                add_product(
                    &graph, bases, &parsed_products[i], &block, &sums, &weights[i, 0], num_columns
                )
            for k in range(count):
                row = row_indices[first + k] if has_row_indices else first + k
                if unlikely(not 0 <= row < graph.num_nodes):
                    with gil:
                        raise ValueError(
                            f"row_indices must be in 0..{graph.num_nodes - 1}; got {row}"
                        )
                for column in range(num_columns):
                    table[row, column] = sums.small[column * BLOCK_SIZE + k]
                for column in range(num_columns * sums.has_large):
                    total = sums.large[column * BLOCK_SIZE + k]
                    add_int128(&total, to_int128(sums.small[column * BLOCK_SIZE + k]))
                    table[row, column] = total.low
                    if not is_in_int64_range(total):
                        with gil:
                            overflows.append((row, column, to_python_int(total)))
            memset(sums.small, 0, num_columns * BLOCK_SIZE * sizeof(int64_t))
            memset(sums.large, 0, sums.has_large * num_columns * BLOCK_SIZE * sizeof(Int128))
            sums.has_large = False
    return overflows
