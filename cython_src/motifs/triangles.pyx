"""Triangle counts, and the counts that take one step per triangle.

Each function makes one pass of `triangle_walk.pxd` over the triangles a < b < c, and stores none.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t

from ranked cimport Graph, Slot, allocate_zeros, check_length, get_array_data, unpack_graph
from triangle_walk cimport TriangleWalk, create_triangle_walk, find_triangles, list_triangles
from work_ranges cimport WorkRange, claim_next_index, create_work_range

cnp.import_array()


def count_triangles(ranked, ranges=None):
    """Return the number of triangles."""
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a
    cdef int64_t total = 0
    with nogil:
        while claim_next_index(&work_range, &a):
            total += find_triangles(&graph, &walk, a, False)
    return total


def count_edge_triangles(ranked, ranges=None):
    """Count the triangles that contain each edge."""
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a, i
    result = allocate_zeros(graph.num_edges)
    cdef int64_t* triangles = <int64_t*>get_array_data(result)
    with nogil:
        while claim_next_index(&work_range, &a):
            for i in range(list_triangles(&graph, &walk, a)):
                triangles[graph.slots[walk.triangles[i].ab].edge] += 1
                triangles[graph.slots[walk.triangles[i].ac].edge] += 1
                triangles[graph.slots[walk.triangles[i].bc].edge] += 1
    return result


def count_diamond_tips(ranked, const int64_t[::1] triangles, ranges=None):
    """Count, for each node, the diamonds in which it is a tip (has degree 2).

    `triangles` is the result of `count_edge_triangles`.
    """
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    check_length(triangles, graph.num_edges, "triangles")
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a, i
    cdef Slot ab, ac
    cdef int64_t count_a
    result = allocate_zeros(graph.num_nodes)
    cdef int64_t* tip_counts = <int64_t*>get_array_data(result)
    with nogil:
        while claim_next_index(&work_range, &a):
            count_a = 0
            for i in range(list_triangles(&graph, &walk, a)):
                ab, ac = graph.slots[walk.triangles[i].ab], graph.slots[walk.triangles[i].ac]
                # A node is a tip once for every other triangle on the opposite edge.
                count_a += triangles[graph.slots[walk.triangles[i].bc].edge] - 1
                tip_counts[ab.node] += triangles[ac.edge] - 1
                tip_counts[ac.node] += triangles[ab.edge] - 1
            tip_counts[a] += count_a
    return result


def count_triangle_strips(ranked, const int64_t[::1] triangles, ranges=None):
    """Count, for each node, the choices of a triangle at it and two adjacent triangles.

    There is one adjacent triangle on each of the first triangle's two edges at the node.
    `triangles` is the result of `count_edge_triangles`.
    """
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    check_length(triangles, graph.num_edges, "triangles")
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a, i
    cdef Slot ab, ac
    cdef int64_t others_ab, others_ac, others_bc
    result = allocate_zeros(graph.num_nodes)
    cdef int64_t* strip_counts = <int64_t*>get_array_data(result)
    with nogil:
        while claim_next_index(&work_range, &a):
            for i in range(list_triangles(&graph, &walk, a)):
                ab, ac = graph.slots[walk.triangles[i].ab], graph.slots[walk.triangles[i].ac]
                others_ab, others_ac = triangles[ab.edge] - 1, triangles[ac.edge] - 1
                others_bc = triangles[graph.slots[walk.triangles[i].bc].edge] - 1
                strip_counts[a] += others_ab * others_ac
                strip_counts[ab.node] += others_ab * others_bc
                strip_counts[ac.node] += others_ac * others_bc
    return result


def count_triangle_extensions(
    ranked, const int64_t[::1] degree, const int64_t[::1] triangles, ranges=None
):
    """Count, for each edge, the choices of a triangle on it and an extension of that triangle.

    In the first array, the extension is a third edge of the opposite node. In the second, it is
    another triangle on either of the other two edges. `triangles` is the result of
    `count_edge_triangles`.
    """
    cdef list owner = []
    cdef Graph graph = unpack_graph(ranked)
    check_length(degree, graph.num_nodes, "degree")
    check_length(triangles, graph.num_edges, "triangles")
    cdef WorkRange work_range = create_work_range(ranges, graph.num_nodes)
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a, i
    cdef Slot ab, ac, bc
    results = allocate_zeros(graph.num_edges), allocate_zeros(graph.num_edges)
    cdef int64_t* tail_counts = <int64_t*>get_array_data(results[0])
    cdef int64_t* adjacent_triangles = <int64_t*>get_array_data(results[1])
    with nogil:
        while claim_next_index(&work_range, &a):
            for i in range(list_triangles(&graph, &walk, a)):
                ab, ac = graph.slots[walk.triangles[i].ab], graph.slots[walk.triangles[i].ac]
                bc = graph.slots[walk.triangles[i].bc]
                tail_counts[ab.edge] += degree[ac.node] - 2
                tail_counts[ac.edge] += degree[ab.node] - 2
                tail_counts[bc.edge] += degree[a] - 2
                adjacent_triangles[ab.edge] += triangles[ac.edge] + triangles[bc.edge] - 2
                adjacent_triangles[ac.edge] += triangles[ab.edge] + triangles[bc.edge] - 2
                adjacent_triangles[bc.edge] += triangles[ab.edge] + triangles[ac.edge] - 2
    return results
