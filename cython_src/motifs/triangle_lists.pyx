"""Build the triangle lists by edge and by node of `triangle_lists_view.pxd`."""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from ranked cimport (
    Graph, Slot, allocate_zeros, check_length, get_array_data, set_read_only, unpack_graph,
)
from triangle_lists_view cimport PackedLists, TriangleListsView, pack_lists
from triangle_walk cimport TriangleWalk, create_triangle_walk, list_triangles

cnp.import_array()


cdef class TriangleLists:
    """The apexes of each edge and the bases of each node, built from their triangle counts.

    The kernels do not validate the lists, so they are immutable.
    """

    cdef readonly object base_starts, base_edges, capsule
    cdef object ranked, apex_starts, apex_nodes  # these keep the memory of `view` alive
    cdef TriangleListsView view

    def __cinit__(
        self, ranked, const int64_t[::1] edge_triangles, const int64_t[::1] node_triangles
    ):
        self.ranked, self.view.graph = ranked, unpack_graph(ranked)
        check_length(edge_triangles, self.view.graph.num_edges, "edge_triangles")
        check_length(node_triangles, self.view.graph.num_nodes, "node_triangles")
        self.apex_starts, self.apex_nodes = allocate_lists(
            &self.view.apexes, edge_triangles, "edge_triangles"
        )
        self.base_starts, self.base_edges = allocate_lists(
            &self.view.bases, node_triangles, "node_triangles"
        )
        fill_lists(self.view.graph, self.view.apexes, self.view.bases, node_triangles)
        check_list_lengths(self.view.apexes, edge_triangles, "edge_triangles")
        check_list_lengths(self.view.bases, node_triangles, "node_triangles")
        self.capsule = pack_lists(&self.view)


cdef tuple allocate_lists(PackedLists* lists, const int64_t[::1] lengths, str name):
    """Allocate empty lists with capacities `lengths`, and return the start and item arrays.

    Until list i is full, `starts[i + 1]` is the index of its next item.
    """
    cdef Py_ssize_t i
    cdef int64_t total = 0
    start_array = allocate_zeros(lengths.shape[0] + 1)
    cdef int64_t* starts = <int64_t*>get_array_data(start_array)
    for i in range(lengths.shape[0]):
        if not 0 <= lengths[i] <= INT32_MAX:
            raise ValueError(f"{name}[{i}] must be in 0..{INT32_MAX}; got {lengths[i]}")
        starts[i + 1] = total
        total += lengths[i]
    item_array = allocate_zeros(total, cnp.NPY_INT32)
    lists[0] = PackedLists(starts, <int32_t*>get_array_data(item_array), total)
    return set_read_only(start_array), set_read_only(item_array)


cdef int check_list_lengths(PackedLists lists, const int64_t[::1] lengths, str name) except -1:
    cdef Py_ssize_t i
    for i in range(lengths.shape[0]):
        if lists.starts[i + 1] - lists.starts[i] != lengths[i]:
            raise ValueError(
                f"{name} does not match the triangles of the graph; got {lengths[i]} at index {i}"
            )
    return 0


cdef inline void append_item(PackedLists lists, Py_ssize_t i, int32_t item) noexcept nogil:
    cdef int64_t index = lists.starts[i + 1]
    if index < lists.num_items:  # otherwise a length is wrong, and `check_list_lengths` raises
        lists.items[index] = item
    lists.starts[i + 1] = index + 1


cdef int fill_lists(
    Graph graph, PackedLists apexes, PackedLists bases, const int64_t[::1] node_triangles
) except -1:
    cdef list owner = []
    cdef TriangleWalk walk = create_triangle_walk(&graph, owner)
    cdef Py_ssize_t a, i
    cdef Slot ab, ac, bc
    with nogil:
        for a in range(graph.num_nodes):
            if node_triangles[a] == 0:
                continue
            for i in range(list_triangles(&graph, &walk, a)):
                ab = graph.slots[walk.triangles[i].ab]
                ac = graph.slots[walk.triangles[i].ac]
                bc = graph.slots[walk.triangles[i].bc]
                append_item(apexes, bc.edge, a)
                append_item(apexes, ac.edge, ab.node)
                append_item(apexes, ab.edge, ac.node)
                append_item(bases, a, bc.edge)
                append_item(bases, ab.node, ac.edge)
                append_item(bases, ac.node, ab.edge)
    return 0
