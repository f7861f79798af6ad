"""Two measures of how tightly degrees constrain edges, compiled for low latency on small graphs."""

import numpy as np

from libc.stdint cimport int64_t

# The per-class sums of `compute_collision_rates`. BIASED_MEAN is the size-biased mean degree. The
# ADJACENT columns count the class's stubs at the neighbors of a node with the maximum or mean
# degree.
cdef enum:
    NUM_STUBS, MAX_DEGREE, BIASED_MEAN, ADJACENT_TO_MAX, ADJACENT_TO_MEAN, NUM_SUMS


def compute_slack(const int64_t[::1] out_degrees, const int64_t[::1] in_degrees):
    """Return the slack of each Fulkerson-Chen-Anstee inequality.

    Entry k - 1 is the maximum number of arcs that can leave the k nodes of largest out-degree,
    minus their total out-degree. If the degree sums are equal, the sequence is digraphical if no
    entry is negative, and has a unique realization if all are zero. This also applies to a
    bipartite graph, as arcs from one node set to the other, and to an undirected graph, as arcs in
    both directions.
    """
    cdef Py_ssize_t n = out_degrees.shape[0], node, rank, num_sources = 0
    if in_degrees.shape[0] != n:
        raise ValueError(
            f"in_degrees must have the length of out_degrees, {n}; got {in_degrees.shape[0]}"
        )
    # Pack both degrees into one key, so that one sort orders by out-degree and then by in-degree.
    keys_array = np.empty(n, np.int64)
    cdef int64_t[::1] keys = keys_array
    for node in range(n):
        if out_degrees[node] < 0 or in_degrees[node] < 0:
            raise ValueError(
                f"out_degrees and in_degrees must be >= 0; got {out_degrees[node]} and "
                f"{in_degrees[node]} at node {node}"
            )
        keys[num_sources] = min(out_degrees[node], n) << 32 | min(in_degrees[node], n)
        num_sources += out_degrees[node] > 0
    keys_array[:num_sources].sort()

    # Capped at num_sources.
    cdef int64_t[::1] in_degree_counts = np.zeros(num_sources + 1, np.int64)
    for node in range(n):
        in_degree_counts[min(in_degrees[node], num_sources)] += 1
    # Each additional source can add one arc to each unsaturated node. Excluding its self-loop costs
    # one arc, until there are enough other sources to saturate it.
    cdef int64_t[::1] corrections = np.zeros(num_sources + 1, np.int64)
    result = np.empty(num_sources, np.int64)
    cdef int64_t[::1] slacks = result
    cdef int64_t out_degree, in_degree, num_unsaturated = n, slack = 0
    for rank in range(num_sources):
        out_degree = keys[num_sources - 1 - rank] >> 32
        in_degree = keys[num_sources - 1 - rank] & 0xFFFFFFFF
        num_unsaturated -= in_degree_counts[rank]
        slack += num_unsaturated - out_degree + corrections[rank]
        if in_degree > rank:
            slack -= 1
            corrections[min(in_degree, num_sources)] += 1
        slacks[rank] = slack
    return result


def compute_collision_rates(const int64_t[:, ::1] degrees, const int64_t[::1] partner_classes):
    """Estimate the probability that a random stub's node equals or is adjacent to a fixed node.

    Adjacency refers to a random stub matching, in which stubs of class c are paired with those of
    `partner_classes[c]`. The result has a row for each class of the random stub: the probability
    for a node with the maximum degrees, and for one with the size-biased mean degrees.
    """
    cdef Py_ssize_t num_classes = degrees.shape[0], c, node
    cdef double[:, ::1] sums = np.zeros((num_classes, NUM_SUMS))
    cdef int64_t num_stubs, max_degree, sum_of_squares
    if partner_classes.shape[0] != num_classes:
        raise ValueError(
            f"partner_classes must have length {num_classes}; got {partner_classes.shape[0]}"
        )
    for c in range(num_classes):
        if not 0 <= partner_classes[c] < num_classes:
            raise ValueError(
                f"partner_classes must contain indices below {num_classes}; got "
                f"{partner_classes[c]}"
            )
        num_stubs = max_degree = sum_of_squares = 0
        for node in range(degrees.shape[1]):
            num_stubs += degrees[c, node]
            sum_of_squares += degrees[c, node] * degrees[c, node]
            max_degree = max(max_degree, degrees[c, node])
        sums[c, NUM_STUBS], sums[c, MAX_DEGREE] = max(num_stubs, 1), max_degree
        sums[c, BIASED_MEAN] = sum_of_squares / sums[c, NUM_STUBS]

    cdef double[:, ::1] per_stub = np.empty((num_classes, 2))
    for c in range(num_classes):
        per_stub[c, 0] = sums[partner_classes[c], MAX_DEGREE] / sums[c, NUM_STUBS]
        per_stub[c, 1] = sums[partner_classes[c], BIASED_MEAN] / sums[c, NUM_STUBS]
    cdef double edges_to_max, edges_to_mean
    for node in range(degrees.shape[1]):
        edges_to_max = edges_to_mean = 0
        for c in range(num_classes):
            edges_to_max += degrees[c, node] * per_stub[c, 0]
            edges_to_mean += degrees[c, node] * per_stub[c, 1]
        for c in range(num_classes):
            sums[c, ADJACENT_TO_MAX] += degrees[c, node] * edges_to_max
            sums[c, ADJACENT_TO_MEAN] += degrees[c, node] * edges_to_mean
    return [
        (
            (sums[c, MAX_DEGREE] + sums[c, ADJACENT_TO_MAX]) / sums[c, NUM_STUBS],
            (sums[c, BIASED_MEAN] + sums[c, ADJACENT_TO_MEAN]) / sums[c, NUM_STUBS],
        )
        for c in range(num_classes)
    ]
