# The triangles of a graph, listed by edge and by node.
#
# An apex of an edge is a common neighbor of its endpoints, and the edge is then a base of that
# apex. Apexes are sorted in ascending order, and bases by their lower endpoint.

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdint cimport int32_t, int64_t

from ranked cimport Graph


cdef struct PackedLists:
    # List i is items[starts[i]:starts[i + 1]].
    int64_t* starts
    int32_t* items
    int64_t num_items


cdef struct TriangleListsView:
    Graph graph
    PackedLists apexes  # by edge
    PackedLists bases  # by node


cdef inline object pack_lists(TriangleListsView* view):
    return PyCapsule_New(view, "TriangleLists", NULL)


cdef inline TriangleListsView unpack_lists(object lists) except *:
    """Return a view of the arrays of a `TriangleLists`, which must outlive the result."""
    return (<TriangleListsView*>PyCapsule_GetPointer(lists.capsule, "TriangleLists"))[0]
