"""Triangle counts in which a triangle's weight is the product of its three edge weights."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from ranked cimport (
    Graph, Slot, check_edge, get_array_data, allocate_scratch, unpack_graph, allocate_zeros
)
from triangle_walk cimport TriangleWalk, list_triangles, create_triangle_walk

cnp.import_array()


def sum_triangle_weights(
    ranked, const int64_t[:, ::1] edges not None, const double[::1] edge_weights
):
    """Return, for each node in rank order, the total weight of the triangles that contain it.

    `edges` must be the array from which `ranked` was built. The `edge_weights` of parallel edges
    are summed.
    """
    if edges.shape[1] != 2 or edge_weights is None or edge_weights.shape[0] != edges.shape[0]:
        raise ValueError(
            "edges must have 2 columns and edge_weights one value per edge; got shape "
            f"({edges.shape[0]}, {edges.shape[1]}) and "
            f"{None if edge_weights is None else len(edge_weights)} weights"
        )
    cdef list buffers = []
    cdef Graph graph = unpack_graph(ranked)
    cdef const int32_t[::1] rank = ranked.rank
    cdef TriangleWalk walk = create_triangle_walk(&graph, buffers)
    cdef double* pair_weights = <double*>allocate_scratch(buffers, graph.num_edges * sizeof(double))
    cdef Py_ssize_t row, a, i
    cdef int32_t first, second, edge
    cdef Slot ab, ac
    cdef double weight
    result = allocate_zeros(graph.num_nodes, cnp.NPY_DOUBLE)
    cdef double* totals = <double*>get_array_data(result)
    with nogil:
        for row in range(edges.shape[0]):
            poll_interrupt(&walk.cost, CACHE_MISS_COST)
            check_edge(edges[row, 0], edges[row, 1], graph.num_nodes)
            first, second = rank[edges[row, 0]], rank[edges[row, 1]]
            if first != second:
                edge = find_edge(&graph, min(first, second), max(first, second))
                pair_weights[edge] += edge_weights[row]
        for a in range(graph.num_nodes):
            for i in range(list_triangles(&graph, &walk, a)):
                ab, ac = graph.slots[walk.triangles[i].ab], graph.slots[walk.triangles[i].ac]
                weight = pair_weights[ab.edge] * pair_weights[ac.edge]
                weight *= pair_weights[graph.slots[walk.triangles[i].bc].edge]
                totals[a] += weight
                totals[ab.node] += weight
                totals[ac.node] += weight
    return result


cdef inline int32_t find_edge(const Graph* graph, int32_t low, int32_t high) except -1 nogil:
    """Return the index of edge low-high, by binary search in the few higher neighbors of `low`."""
    cdef int32_t half, slot = graph.spans[low].split, count = graph.spans[low].end - slot
    while count > 1:
        half = count >> 1
        slot += half * (graph.slots[slot + half].node <= high)
        count -= half
    if not count or graph.slots[slot].node != high:
        with gil:
            raise ValueError(
                f"edges contains the pair of ranks ({low}, {high}), which is not in ranked"
            )
    return graph.slots[slot].edge
