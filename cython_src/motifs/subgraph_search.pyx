"""Enumerate the mappings of a pattern of any size into a typed graph, by backtracking.

The pattern's nodes are mapped in order. The candidates for a node are the neighbors of the
lowest-degree image among the earlier nodes to which it must be adjacent.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from ranked cimport allocate_scratch, allocate_zeros, get_array_data
from typed cimport TypedGraphView, find_slot, get_edge_code, unpack_typed_graph

cnp.import_array()

cdef enum:
    # A batch ends when it is full or, if it is nonempty, after about a millisecond.
    MAX_BATCH_ROWS = 1 << 12
    MAX_BATCH_COST = 1 << 20


cdef struct SearchFrame:
    # The search state for one pattern node.
    int32_t image
    int32_t cursor  # cursor..stop are the remaining candidates: slots, or nodes at depth 0
    int32_t stop
    int32_t degree  # in the pattern


cdef class SubgraphSearch:
    """An iterator of batches of mappings, with one row of nodes per mapping.

    `allowed_edge_codes[i, j, k]` is whether the edge i→j may have edge code k, and
    `allowed_colors[i, c]` is whether node i may have color c. Each node but the first must be
    adjacent to an earlier node. The image of i is higher than that of the earlier node `twins[i]`,
    unless `twins[i]` is -1.
    """

    cdef TypedGraphView typed
    cdef const uint8_t[:, :, ::1] allowed_edge_codes
    cdef const uint8_t[:, ::1] allowed_colors, is_unconstrained
    cdef const int64_t[::1] twins
    cdef SearchFrame* frames
    cdef Py_ssize_t size, depth
    cdef int64_t cost
    cdef list owner

    def __cinit__(self, typed, allowed_edge_codes, allowed_colors, twins):
        self.typed, self.owner, self.size = unpack_typed_graph(typed), [typed], len(twins)
        size, codec = self.size, typed.codec
        if (
            size == 0
            or allowed_edge_codes.shape != (size, size, codec.num_edge_codes)
            or allowed_colors.shape != (size, codec.num_colors)
            or not all([-1 <= twins[i] < i for i in range(size)])
            or any([allowed_edge_codes[:i, i, 0].all() for i in range(1, size)])
        ):
            raise ValueError(
                "allowed_edge_codes and allowed_colors must describe a connected pattern with "
                f"{codec.num_edge_codes} edge codes and {codec.num_colors} colors, and twins[i] "
                f"must be in -1..i-1; got shapes {allowed_edge_codes.shape} and "
                f"{allowed_colors.shape}, and twins={twins!r:.60}"
            )
        self.allowed_edge_codes = allowed_edge_codes.copy()
        self.allowed_colors = allowed_colors.copy()
        self.twins = twins.copy()
        self.is_unconstrained = allowed_edge_codes.all(axis=2)
        self.frames = <SearchFrame*>allocate_scratch(self.owner, size * sizeof(SearchFrame))
        for i in range(size):
            self.frames[i].degree = size - allowed_edge_codes[i, :, 0].sum()
        self.frames[0].stop = self.typed.graph.num_nodes

    def __iter__(self):
        return self

    def __next__(self):
        batch = allocate_zeros(MAX_BATCH_ROWS * self.size)
        cdef int64_t* rows = <int64_t*>get_array_data(batch)
        cdef Py_ssize_t num_rows
        with nogil:
            num_rows = self.fill_batch(rows)
        if num_rows == 0:
            raise StopIteration
        return batch.reshape(-1, self.size)[:num_rows]

    cdef Py_ssize_t fill_batch(self, int64_t* rows) except -1 nogil:
        cdef Py_ssize_t i, num_rows = 0
        cdef int64_t cost = 0
        cdef SearchFrame* frame
        while (
            self.depth >= 0
            and num_rows < MAX_BATCH_ROWS
            and (cost < MAX_BATCH_COST or num_rows == 0)
        ):
            cost += CACHE_MISS_COST + self.depth
            poll_interrupt(&self.cost, CACHE_MISS_COST + self.depth)
            frame = &self.frames[self.depth]
            if frame.cursor == frame.stop:
                self.depth -= 1
                continue
            frame.image = self.typed.graph.slots[frame.cursor].node if self.depth else frame.cursor
            frame.cursor += 1
            if not self.is_feasible(self.depth):
                continue
            if self.depth + 1 < self.size:
                self.depth += 1
                self.select_candidates(self.depth)
                continue
            for i in range(self.size):
                rows[num_rows * self.size + i] = self.frames[i].image
            num_rows += 1
        return num_rows

    cdef void select_candidates(self, Py_ssize_t depth) noexcept nogil:
        cdef Py_ssize_t earlier, lowest = self.typed.graph.num_nodes
        for earlier in range(depth):
            if not self.allowed_edge_codes[earlier, depth, 0]:
                lowest = min(lowest, self.frames[earlier].image)
        self.frames[depth].cursor = self.typed.graph.spans[lowest].start
        self.frames[depth].stop = self.typed.graph.spans[lowest].end

    cdef bint is_feasible(self, Py_ssize_t depth) noexcept nogil:
        cdef int32_t edge_code, other, node = self.frames[depth].image
        cdef Py_ssize_t earlier, twin = self.twins[depth]
        cdef int32_t degree = self.typed.graph.spans[node].end - self.typed.graph.spans[node].start
        if (
            degree < self.frames[depth].degree
            or not self.allowed_colors[depth, self.typed.colors[node]]
        ):
            return False
        if twin >= 0 and node < self.frames[twin].image:
            return False
        for earlier in range(depth):
            other = self.frames[earlier].image
            if other == node:
                return False
            if not self.is_unconstrained[earlier, depth]:
                edge_code = find_edge_code(&self.typed, other, node)
                if not self.allowed_edge_codes[earlier, depth, edge_code]:
                    return False
        return True


cdef inline int32_t find_edge_code(
    const TypedGraphView* typed, int32_t first, int32_t second
) noexcept nogil:
    """Return the edge code of first→second. Slot 0 represents no edge, and has edge code 0."""
    cdef Py_ssize_t slot = find_slot(&typed.graph, min(first, second), max(first, second))
    cdef int32_t upward_code = get_edge_code(&typed.encoding, typed.half_edges[slot])
    return upward_code if first < second else typed.encoding.reverse_codes[upward_code]
