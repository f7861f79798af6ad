"""Linear-time passes over edge arrays that would need a sort or a Python loop in numpy."""

import numpy as np

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

from rng cimport get_hash_multiplier


def mask_present_nodes(const int64_t[::1] nodes, Py_ssize_t num_nodes):
    """Return a mask of the indices in `nodes`, all of which must be in range(num_nodes)."""
    mask_array = np.zeros(num_nodes, np.uint8)
    cdef uint8_t[::1] is_present = mask_array
    cdef Py_ssize_t i
    with nogil:
        for i in range(nodes.shape[0]):
            is_present[nodes[i]] = True
    return mask_array.view(bool)


def refine_colors(
    const uint64_t[::1] colors,
    const int64_t[:, ::1] edges,
    const int64_t[::1] layers,
    bint directed,
):
    """Hash each node's color together with the layers and endpoint colors of its edges."""
    refined_array = np.empty(colors.shape[0], np.uint64)
    cdef uint64_t[::1] refined = refined_array
    cdef Py_ssize_t edge, endpoint, node
    cdef bint has_layers = layers is not None
    cdef uint64_t color
    with nogil:
        for node in range(colors.shape[0]):
            refined[node] = colors[node]
        for edge in range(edges.shape[0]):
            color = layers[edge] if has_layers else 0
            # Mixing between the endpoints distinguishes tail from head. Padding is negative.
            for endpoint in range(edges.shape[1]):
                if edges[edge, endpoint] >= 0:
                    color = mix_bits(color) if directed else color
                    color += colors[edges[edge, endpoint]]
            color = mix_bits(color)
            for endpoint in range(edges.shape[1]):
                if edges[edge, endpoint] >= 0:
                    refined[edges[edge, endpoint]] += color
                    color = mix_bits(color) if directed else color
        for node in range(colors.shape[0]):
            refined[node] = mix_bits(refined[node])
    return refined_array


cdef inline uint64_t mix_bits(uint64_t value) noexcept nogil:
    """Apply Fibonacci hashing, then XOR the high half into the low half."""
    value *= get_hash_multiplier()
    return value ^ (value >> 32)


def build_csr_indices(
    const int64_t[:] rows, const int64_t[:] columns, tuple shape, bint is_mirrored
):
    """Return the sorted CSR structure of (`rows`, `columns`), symmetrized if `is_mirrored`.

    The result is the row offsets, the column of each entry, and the input index of each entry. A
    counting sort by column followed by one by row leaves every row sorted.
    """
    cdef Py_ssize_t num_rows = shape[0], num_columns = shape[1], num_inputs = rows.shape[0]
    cdef Py_ssize_t num_entries = num_inputs * (2 if is_mirrored else 1)
    cdef Py_ssize_t input_index, row, column, entry, position
    starts_array, indices_array = np.zeros(num_rows + 2, np.int32), np.empty(num_entries, np.int32)
    origins_array = np.empty(num_entries, np.int32)
    cdef int32_t[::1] indices = indices_array, origins = origins_array
    # Counts are stored at offset 2 and advanced at offset 1, so each cursor array ends as indptr.
    cdef int32_t[::1] row_cursor = starts_array
    cdef int32_t[::1] column_cursor = np.zeros(num_columns + 2, np.int32)
    # The row and input index of each entry, in column order.
    cdef int32_t[:, ::1] by_column = np.empty((num_entries, 2), np.int32)

    with nogil:
        for input_index in range(num_inputs):
            row_cursor[rows[input_index] + 2] += 1
            column_cursor[columns[input_index] + 2] += 1
        if is_mirrored:
            for row in range(num_rows + 2):
                row_cursor[row] += column_cursor[row]
                column_cursor[row] = row_cursor[row]
        for row in range(num_rows):
            row_cursor[row + 2] += row_cursor[row + 1]
        for column in range(num_columns):
            column_cursor[column + 2] += column_cursor[column + 1]

        for input_index in range(num_inputs):
            position = advance_cursor(&column_cursor[columns[input_index] + 1])
            by_column[position, 0], by_column[position, 1] = rows[input_index], input_index
            if is_mirrored:
                position = advance_cursor(&column_cursor[rows[input_index] + 1])
                by_column[position, 0], by_column[position, 1] = columns[input_index], input_index
        for column in range(num_columns):
            for entry in range(column_cursor[column], column_cursor[column + 1]):
                position = advance_cursor(&row_cursor[by_column[entry, 0] + 1])
                indices[position], origins[position] = column, by_column[entry, 1]
    return starts_array[:num_rows + 1], indices_array, origins_array


cdef inline int32_t advance_cursor(int32_t* cursor) noexcept nogil:
    cursor[0] += 1
    return cursor[0] - 1


def find_bipartition(const int64_t[:, ::1] edges, Py_ssize_t num_nodes):
    """Return a 2-coloring, ignoring self-loops, and the component count; None if not bipartite.

    The lowest node of each component is in node set 0. The search stops at the first odd cycle,
    which in most graphs appears within a few edges.
    """
    node_sets = np.zeros(num_nodes, np.int8)
    # A union-find forest. A node's parity is 1 if it and its parent are in different node sets.
    cdef int32_t[::1] parents = np.arange(num_nodes, dtype=np.int32)
    cdef int8_t[::1] parities = node_sets
    cdef Py_ssize_t edge, node, first_root, second_root, num_components = num_nodes
    cdef int8_t parity
    cdef bint has_odd_cycle = False

    with nogil:
        for edge in range(edges.shape[0]):
            parity = 0
            first_root = find_root(&parents[0], &parities[0], edges[edge, 0], &parity)
            second_root = find_root(&parents[0], &parities[0], edges[edge, 1], &parity)
            if first_root != second_root:
                parents[max(first_root, second_root)] = min(first_root, second_root)
                parities[max(first_root, second_root)] = parity ^ 1
                num_components -= 1
            elif not parity and edges[edge, 0] != edges[edge, 1]:
                has_odd_cycle = True
                break
    if has_odd_cycle:
        return None
    with nogil:
        # A parent has a lower index than its child, so its node set is already known.
        for node in range(num_nodes):
            parities[node] ^= parities[parents[node]]
    return node_sets, num_components


cdef inline Py_ssize_t find_root(
    int32_t* parents, int8_t* parities, Py_ssize_t node, int8_t* parity
) noexcept nogil:
    """Return the root of `node`, with path halving. XOR the path's parity into `parity`."""
    while parents[node] != node:
        parities[node] ^= parities[parents[node]]
        parents[node] = parents[parents[node]]
        parity[0] ^= parities[node]
        node = parents[node]
    return node
