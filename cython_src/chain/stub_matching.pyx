"""Initial states with prescribed degrees: a random matching, possibly invalid, and a greedy one."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int64_t, uint32_t, uint64_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from intrinsics cimport prefetch
from rng cimport Rng, draw_bounded_int, seed_rng

cnp.import_array()

cdef enum:
    LOOKAHEAD = 32
    NODE_BITS = 31
    # Most counts are below this value, and redundant writes cost less than a mispredicted loop
    # exit.
    UNCONDITIONAL_WRITES = 8


def draw_shuffled_stubs(const int64_t[::1] counts, generator):
    """Return each index i repeated `counts[i]` times, in uniformly random order."""
    cdef Py_ssize_t i, j, total = 0, end = 0
    for i in range(counts.shape[0]):
        if counts[i] < 0:
            raise ValueError(f"counts must be >= 0; got {counts[i]} at index {i}")
        total += counts[i]
    result = np.empty(total + UNCONDITIONAL_WRITES, np.uint32)
    cdef uint32_t[::1] items = result
    cdef Rng rng = seed_rng(generator)
    cdef int64_t work_done = 0
    with nogil:
        for i in range(counts.shape[0]):
            for j in range(UNCONDITIONAL_WRITES):
                items[end + j] = i
            for j in range(UNCONDITIONAL_WRITES, counts[i]):
                items[end + j] = i
            end += counts[i]
            poll_interrupt(&work_done, 1 + counts[i])
        shuffle_items(&items[0], total, &rng)
    return result[:total]


def draw_permutation(sizes, generator):
    """Return range(sum(sizes)), shuffled uniformly within consecutive blocks of lengths `sizes`."""
    cdef cnp.ndarray sizes_array = cnp.PyArray_ContiguousFromAny(sizes, cnp.NPY_INT64, 0, 1)
    cdef const int64_t* block_sizes = <int64_t*>cnp.PyArray_DATA(sizes_array)
    cdef cnp.npy_intp i, start = 0, total = 0, num_blocks = cnp.PyArray_SIZE(sizes_array)
    for i in range(num_blocks):
        if block_sizes[i] < 0:
            raise ValueError(f"sizes must be >= 0; got {block_sizes[i]} at index {i}")
        total += block_sizes[i]
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &total, cnp.NPY_UINT32, 0)
    cdef uint32_t* items = <uint32_t*>cnp.PyArray_DATA(result)
    cdef Rng rng = seed_rng(generator)
    with nogil:
        for i in range(total):
            items[i] = i
        for i in range(num_blocks):
            if block_sizes[i] > 1:
                shuffle_items(items + start, block_sizes[i], &rng)
            start += block_sizes[i]
    return result


cdef inline int shuffle_items(uint32_t* items, Py_ssize_t count, Rng* rng) except -1 nogil:
    """Run a Fisher-Yates shuffle, drawing each index LOOKAHEAD steps early for prefetching."""
    cdef uint32_t[LOOKAHEAD] swap_indices
    cdef Py_ssize_t i, j
    cdef int64_t work_done = 0
    for i in range(-LOOKAHEAD, count):
        if i >= 0:
            j = swap_indices[<size_t>i % LOOKAHEAD]
            items[i], items[j] = items[j], items[i]
        if i + LOOKAHEAD < count:
            j = swap_indices[<size_t>i % LOOKAHEAD] = draw_bounded_int(rng, i + LOOKAHEAD + 1)
            prefetch(&items[j])
        poll_interrupt(&work_done, 1)
    return 0


cdef struct MaxHeap:
    uint64_t* keys
    size_t count


cdef inline void push_key(MaxHeap* heap, uint64_t key) noexcept nogil:
    cdef size_t index = heap.count
    heap.count += 1
    while index and heap.keys[(index - 1) // 2] < key:
        heap.keys[index] = heap.keys[(index - 1) // 2]
        index = (index - 1) // 2
    heap.keys[index] = key


cdef inline uint64_t pop_max_key(MaxHeap* heap) noexcept nogil:
    heap.count -= 1
    cdef uint64_t top = heap.keys[0], key = heap.keys[heap.count]
    cdef size_t index = 0, child = 1
    while child < heap.count:
        child += child + 1 < heap.count and heap.keys[child + 1] > heap.keys[child]
        if heap.keys[child] <= key:
            break
        heap.keys[index] = heap.keys[child]
        index, child = child, 2 * child + 1
    heap.keys[index] = key
    return top


cdef inline uint64_t compute_priority(
    uint64_t node, uint64_t demand, bint has_supply
) noexcept nogil:
    return (2 * demand + has_supply) << NODE_BITS | node


def build_greedy_edges(int64_t[::1] supply, int64_t[::1] demand, Py_ssize_t num_edges):
    """Connect each node to the nodes of largest remaining `demand`. Both arrays are consumed.

    This is the Kleitman-Wang algorithm for a digraphical sequence in order of increasing `supply`,
    Ryser's algorithm for a bipartite graph, and Havel-Hakimi if `supply` is `demand`.
    """
    if demand.shape[0] != supply.shape[0]:
        raise ValueError(
            f"demand must have the length of supply, {supply.shape[0]}; got {demand.shape[0]}"
        )
    edges = np.empty((num_edges, 2), np.uint32)
    cdef uint32_t[:, ::1] rows = edges
    cdef uint64_t[::1] keys = np.empty(supply.shape[0] + 1, np.uint64)
    cdef MaxHeap heap = MaxHeap(&keys[0], 0)
    cdef Py_ssize_t source, target, first_row, row, num_rows = 0
    cdef uint64_t key
    cdef int64_t work_done = 0, num_required
    cdef bint has_popped_source
    with nogil:
        for target in range(supply.shape[0]):
            push_key(&heap, compute_priority(target, demand[target], supply[target] > 0))
        for source in range(supply.shape[0] - 1, -1, -1):
            first_row, num_required, has_popped_source = num_rows, supply[source], False
            supply[source] = 0
            while num_rows - first_row < num_required:
                if heap.count == 0 or num_rows == num_edges:
                    raise ValueError(
                        f"the degree sequence is not graphical: only {num_rows} of {num_edges} "
                        "edges could be constructed"
                    )
                key = pop_max_key(&heap)
                target = key & ((<uint64_t>1 << NODE_BITS) - 1)
                if target == source:
                    has_popped_source = True
                elif key != compute_priority(target, demand[target], supply[target] > 0):
                    push_key(&heap, compute_priority(target, demand[target], supply[target] > 0))
                else:
                    rows[num_rows, 0], rows[num_rows, 1] = source, target
                    num_rows += 1
                poll_interrupt(&work_done, CACHE_MISS_COST)
            for row in range(first_row, num_rows):
                target = rows[row, 1]
                demand[target] -= 1
                push_key(&heap, compute_priority(target, demand[target], supply[target] > 0))
            if has_popped_source:
                push_key(&heap, compute_priority(source, demand[source], False))
    return edges[:num_rows]
