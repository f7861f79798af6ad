"""Independent edges with p = kernel(w w'), in time linear in the number of nodes and edges.

Nodes of nearly equal weight form a bin. Two bins define a block of pairs, which is traversed by
geometric skips at its maximum p. Each candidate pair is then accepted with probability p / max p.

Fixed uniforms q do not allow skipping, so `find_late_edges` hashes every pair of the few blocks
whose p can exceed the threshold. hidden/fixed_uniforms.py defines early and late q.
"""

import numpy as np

cimport cython
from libc.math cimport expm1, log, log1p
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from interrupts cimport poll_interrupt
from rng cimport Rng, draw_uniform, hash_uint64, seed_rng, to_unit_interval


cdef enum Kernel:
    LOGISTIC, CHUNG_LU, POISSON

cdef dict KERNELS = {"logistic": LOGISTIC, "chung_lu": CHUNG_LU, "poisson": POISSON}

cdef enum:
    # The bits after the exponent of a double. The leading ones split an octave into equal parts.
    MANTISSA_BITS = 52
    # Finer bins reject fewer candidates but create more blocks. These are the node counts at which
    # 2, 4 and 8 bins per octave become faster.
    MIN_NODES_FOR_2_BINS = 64
    MIN_NODES_FOR_4_BINS = 1024
    MIN_NODES_FOR_8_BINS = 32768
    # Octaves are subdivided only up to this bin count, since the block count is its square.
    MAX_FINE_BINS = 1024

# Above this p, visiting every pair of a block is cheaper than a logarithm for each skip.
cdef double DENSE_PROBABILITY = 0.4

cdef struct Node:
    double weight
    int64_t node_id

cdef struct Bin:
    Node* nodes
    int64_t size
    double max_weight

# Rows beyond `capacity` overwrite one extra row but are still counted, so that the caller can retry
# with a larger buffer.
cdef struct EdgeBuffer:
    int64_t* rows
    int64_t count, capacity
    bint ordered  # if False, each row is sorted

# A fixed q that is at least `threshold` equals threshold + (1 - threshold) * hash(key, pair).
cdef struct LateUniforms:
    uint64_t key
    double threshold


cdef inline double compute_probability(Kernel kernel, double z) noexcept nogil:
    if kernel == LOGISTIC:
        z = z if z < 1e300 else 1e300  # an infinite z would give NaN
        return z / (1 + z)
    if kernel == CHUNG_LU:
        return z if z < 1 else 1
    return -expm1(-z)


cdef inline uint64_t reinterpret_as_uint64(double weight) noexcept nogil:
    """Return the bit pattern, which orders positive doubles; its top bits approximate a log."""
    cdef uint64_t bits
    memcpy(&bits, &weight, 8)
    return bits


@cython.final
cdef class WeightBins:
    """The nodes of positive weight, in bins. Each weight is multiplied by `factor`.

    Edges refer to a node by its entry in `node_ids`, or by its index if `node_ids` is None.
    """

    cdef object storage
    cdef Bin* bins
    cdef int64_t num_bins

    # Unlike __init__, this cannot be run again on bins that are in use.
    def __cinit__(
        self, const double[::1] weights not None, double factor, const int64_t[::1] node_ids=None
    ):
        cdef int64_t n = weights.shape[0], node, index, offset = 0, work_done = 0
        cdef uint64_t min_bits = <uint64_t>-1, max_bits = 0
        cdef bint has_node_ids = node_ids is not None
        cdef Node* entry
        cdef Bin* bin_
        if has_node_ids and node_ids.shape[0] != n:
            raise ValueError(
                f"node_ids must have the length of weights, {n}; got {node_ids.shape[0]}"
            )
        with nogil:
            for node in range(n):
                if weights[node] > 0:
                    min_bits = min(min_bits, reinterpret_as_uint64(weights[node]))
                    max_bits = max(max_bits, reinterpret_as_uint64(weights[node]))
        min_bits = min(min_bits, max_bits)

        # The bin of a weight is its bit pattern without the lowest `shift` bits.
        cdef int bits_per_octave = (
            (n >= MIN_NODES_FOR_2_BINS) + (n >= MIN_NODES_FOR_4_BINS) + (n >= MIN_NODES_FOR_8_BINS)
        )
        cdef int shift = MANTISSA_BITS - bits_per_octave
        while shift < MANTISSA_BITS and (max_bits - min_bits) >> shift > MAX_FINE_BINS:
            shift += 1
        min_bits >>= shift
        cdef int64_t num_bins = (max_bits >> shift) - min_bits + 1
        cdef int64_t bin_words = num_bins * (sizeof(Bin) // 8), node_words = n * (sizeof(Node) // 8)
        self.storage = np.empty(bin_words + node_words + 1, np.int64)
        cdef int64_t[::1] words = self.storage
        self.bins = <Bin*>&words[0]
        cdef Node* nodes = <Node*>&words[bin_words]

        # Counting sort into the bins, then drop the empty bins.
        with nogil:
            for index in range(num_bins):
                self.bins[index] = Bin(NULL, 0, 0)
            for node in range(n):
                if weights[node] > 0:
                    self.bins[(reinterpret_as_uint64(weights[node]) >> shift) - min_bits].size += 1
            for index in range(num_bins):
                bin_ = &self.bins[index]
                bin_.nodes = nodes + offset
                offset += bin_.size
                bin_.size = 0
            for node in range(n):
                if weights[node] > 0:
                    bin_ = &self.bins[(reinterpret_as_uint64(weights[node]) >> shift) - min_bits]
                    entry = bin_.nodes + bin_.size
                    bin_.size += 1
                    entry.weight = weights[node] * factor
                    entry.node_id = node_ids[node] if has_node_ids else node
                    bin_.max_weight = max(bin_.max_weight, entry.weight)
                poll_interrupt(&work_done, 1)
            for index in range(num_bins):
                if self.bins[index].size:
                    self.bins[self.num_bins] = self.bins[index]
                    self.num_bins += 1


cdef inline int64_t count_pairs(const Bin* left, const Bin* right) noexcept nogil:
    return left.size * (left.size - 1) // 2 if left == right else left.size * right.size


cdef object allocate_edges(int64_t capacity):
    """Return an array for `capacity` edges, with one extra row for overflow."""
    if capacity < 0:
        raise ValueError(f"capacity must be an integer >= 0; got {capacity}")
    return np.empty((capacity + 1, 2), np.int64)


cdef inline void append_edge(
    EdgeBuffer* output, int64_t u, int64_t v, bint is_accepted
) noexcept nogil:
    cdef int64_t* row = output.rows + 2 * min(output.count, output.capacity)
    row[0] = u if output.ordered else min(u, v)
    row[1] = v if output.ordered else max(u, v)
    output.count += is_accepted


cdef inline double draw_exponential(Rng* rng) noexcept nogil:
    return -log(1 - draw_uniform(rng))


cdef inline int sample_block(
    Kernel kernel,
    const Bin* left,
    const Bin* right,
    Rng* rng,
    double* waiting_time,
    EdgeBuffer* output,
    int64_t* work_done,
) except -1 nogil:
    """Sample the edges of one block. `waiting_time` is exponential and carries over blocks.

    Each pair consumes `rate` of that time. The pair at which it expires is a candidate, which has
    probability `max_probability`. In a dense block every pair is a candidate.
    """
    cdef double max_probability = compute_probability(kernel, left.max_weight * right.max_weight)
    cdef bint is_dense = max_probability > DENSE_PROBABILITY, is_diagonal = left == right
    if max_probability == 0:
        return 0
    cdef double rate = 0 if is_dense else -log1p(-max_probability)
    cdef double spacing = 0 if is_dense else 1 / rate
    cdef int64_t num_pairs = count_pairs(left, right), position = 0, row, column
    cdef uint64_t width = right.size
    cdef Node u, v
    if is_dense:
        max_probability = 1

    while waiting_time[0] * spacing < num_pairs - position:
        position += <int64_t>(waiting_time[0] * spacing)
        if not is_dense:
            waiting_time[0] = draw_exponential(rng)
        row, column = <uint64_t>position // width, <uint64_t>position % width
        if is_diagonal:  # enumerate each pair once, by cyclic distance 1, 2, ...
            row += column + 1
            row -= left.size if row >= left.size else 0
        u, v = left.nodes[row], right.nodes[column]
        append_edge(
            output, u.node_id, v.node_id,
            (draw_uniform(rng) * max_probability < compute_probability(kernel, u.weight * v.weight))
            & (u.node_id != v.node_id),
        )
        position += 1
        poll_interrupt(work_done, 1)
    waiting_time[0] = max(waiting_time[0] - (num_pairs - position) * rate, 0)
    return 0


def bound_expected_edges(str kernel, WeightBins sources not None, WeightBins targets not None):
    """Return an upper bound on the expected edge count, within a third of it on large graphs."""
    cdef Kernel kernel_id = KERNELS[kernel]
    cdef double max_probability, total = 0
    cdef int64_t a, b
    cdef Bin *left
    cdef Bin *right
    with nogil:
        for a in range(sources.num_bins):
            for b in range(a if sources is targets else 0, targets.num_bins):
                left, right = &sources.bins[a], &targets.bins[b]
                max_probability = compute_probability(kernel_id, left.max_weight * right.max_weight)
                total += count_pairs(left, right) * max_probability
    return total


def sample_binned_edges(
    str kernel,
    WeightBins sources not None,
    WeightBins targets not None,
    generator,
    int64_t capacity,
):
    """Sample edges as rows (source, target), without self-loops.

    If `sources` is `targets`, each pair is sampled once, as u < v. `capacity` is an estimate of the
    edge count and affects only the run time.
    """
    cdef Kernel kernel_id = KERNELS[kernel]
    cdef Rng initial_rng = seed_rng(generator), rng
    cdef bint ordered = sources is not targets
    cdef int64_t a, b, work_done = 0
    cdef int64_t[:, ::1] rows
    cdef EdgeBuffer output
    cdef double waiting_time
    while True:
        rows = edges = allocate_edges(capacity)
        output, rng = EdgeBuffer(&rows[0, 0], 0, capacity, ordered), initial_rng
        with nogil:
            waiting_time = draw_exponential(&rng)
            for a in range(sources.num_bins):
                for b in range(0 if ordered else a, targets.num_bins):
                    sample_block(
                        kernel_id,
                        &sources.bins[a],
                        &targets.bins[b],
                        &rng,
                        &waiting_time,
                        &output,
                        &work_done,
                    )
                poll_interrupt(&work_done, targets.num_bins)
        if output.count <= capacity:
            return edges[:output.count]
        capacity = output.count


cdef inline double compute_late_uniform(
    LateUniforms uniforms, uint64_t u, uint64_t v
) noexcept nogil:
    cdef uint64_t pair = min(u, v) << 32 | max(u, v)
    cdef uint64_t bits = hash_uint64(hash_uint64(pair ^ uniforms.key) + uniforms.key)
    return uniforms.threshold + (1 - uniforms.threshold) * to_unit_interval(bits)


cdef inline int scan_block(
    Kernel kernel,
    const Bin* left,
    const Bin* right,
    LateUniforms uniforms,
    EdgeBuffer* output,
    int64_t* work_done,
) except -1 nogil:
    """Append to `output` the pairs of one block whose hashed q is below their p."""
    cdef double max_probability, q
    cdef int64_t row, column
    cdef Node u, v
    for row in range(left.size):
        u = left.nodes[row]
        max_probability = compute_probability(kernel, u.weight * right.max_weight)
        if max_probability <= uniforms.threshold:
            continue
        for column in range(row if left == right else right.size):
            v = right.nodes[column]
            q = compute_late_uniform(uniforms, u.node_id, v.node_id)
            if q < max_probability:
                append_edge(
                    output,
                    u.node_id,
                    v.node_id,
                    q < compute_probability(kernel, u.weight * v.weight),
                )
        poll_interrupt(work_done, right.size)
    return 0


def find_late_edges(
    str kernel, WeightBins nodes not None, uint64_t key, double threshold, int64_t capacity
):
    """Return the pairs u < v whose hashed q is below their p, skipping p <= `threshold`."""
    cdef Kernel kernel_id = KERNELS[kernel]
    cdef LateUniforms uniforms = LateUniforms(key, threshold)
    cdef int64_t a, b, work_done = 0
    cdef int64_t[:, ::1] rows
    cdef EdgeBuffer output
    cdef Bin *upper_bin
    cdef Bin *lower_bin
    cdef double max_product
    while True:
        rows = edges = allocate_edges(capacity)
        output = EdgeBuffer(&rows[0, 0], 0, capacity, False)
        with nogil:
            for a in range(nodes.num_bins):
                for b in range(a + 1):
                    upper_bin, lower_bin = &nodes.bins[a], &nodes.bins[b]
                    max_product = upper_bin.max_weight * lower_bin.max_weight
                    if compute_probability(kernel_id, max_product) > threshold:
                        scan_block(kernel_id, upper_bin, lower_bin, uniforms, &output, &work_done)
        if output.count <= capacity:
            return edges[:output.count]
        capacity = output.count


def compute_late_uniforms(
    const int64_t[::1] first not None,
    const int64_t[::1] second not None,
    uint64_t key,
    double threshold,
):
    """Return the hashed q of each pair (first[i], second[i])."""
    cdef LateUniforms uniforms = LateUniforms(key, threshold)
    cdef int64_t pair
    if first.shape[0] != second.shape[0]:
        raise ValueError(
            f"second must have the length of first, {first.shape[0]}; got {second.shape[0]}"
        )
    result = np.empty(first.shape[0])
    cdef double[::1] q = result
    with nogil:
        for pair in range(q.shape[0]):
            q[pair] = compute_late_uniform(uniforms, first[pair], second[pair])
    return result
