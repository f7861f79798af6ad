# A ranked graph with typed edges and nodes, and the codes of its small patterns.
#
# An *edge code* identifies an edge's directions and the type of each, so it depends on the endpoint
# from which the edge is seen. Edge code 0 means no edge. A node's *color* is the index of its type.
# A *half-edge* is an edge as seen from one endpoint: its edge code, packed above the color of the
# other endpoint.
#
# A *pattern code* packs a pattern on the nodes 0..3. From the lowest bit up, it stores the color of
# 0; the half-edge 0→1; the half-edge 0→2 and the edge code 1→2; the half-edge 0→3 and the edge
# codes 1→3 and 2→3. A *corner* is the field for node 2, or the corresponding field for node 3: a
# node's color and its edge codes from 0 and 1.

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int32_t, int64_t

from ranked cimport Graph


cdef enum:
    MAX_NODES = 4  # of a pattern
    # Codes of at most this length index arrays directly. They include all 4-node digraphs.
    SHORT_CODE_BITS = 12


cdef struct Encoding:
    int color_bits
    int edge_code_bits
    int half_edge_bits
    int corner_bits
    # The bit offset of the edge code i→j for i < j; for i = j, of the color and the half-edge 0→j.
    int offsets[MAX_NODES][MAX_NODES]
    const int32_t* reverse_codes  # by edge code, the code seen from the other endpoint
    const int32_t* permutations  # of 4 nodes, concatenated; the first k! move only nodes < k
    int32_t* canonical_codes  # a cache by short code; 0 if not yet computed


cdef struct TypedDegree:
    # The number of a node's half-edges that equal `half_edge`.
    int32_t half_edge
    int32_t count


cdef struct TypedGraphView:
    Graph graph
    Encoding encoding
    const int32_t* colors  # by node
    const int32_t* half_edges  # by slot
    const TypedDegree* degrees  # the nonzero typed degrees, grouped by node
    const int32_t* degree_starts  # offsets into `degrees`; num_nodes + 1 entries


cdef inline Encoding unpack_encoding(object codec) except *:
    """Return a view of the tables of a `PatternCodec`, which must outlive the result."""
    return (<Encoding*>PyCapsule_GetPointer(codec.capsule, "PatternCodec"))[0]


cdef inline TypedGraphView unpack_typed_graph(object typed) except *:
    """Return a view of the arrays of a `TypedGraph`, which must outlive the result."""
    return (<TypedGraphView*>PyCapsule_GetPointer(typed.capsule, "TypedGraph"))[0]


cdef inline int32_t get_edge_code(const Encoding* encoding, int32_t half_edge) noexcept nogil:
    return half_edge >> encoding.color_bits


cdef inline int32_t get_color(const Encoding* encoding, int32_t half_edge) noexcept nogil:
    return half_edge & ((1 << encoding.color_bits) - 1)


cdef inline int64_t encode_corner(
    const Encoding* encoding, int32_t half_edge, int64_t edge_code
) noexcept nogil:
    """Pack the `half_edge` from node 0 and the `edge_code` from node 1 into a corner."""
    return half_edge | edge_code << encoding.half_edge_bits


cdef inline int32_t get_corner_half_edge(
    const Encoding* encoding, int32_t corner, int end
) noexcept nogil:
    """Return the half-edge from node `end`, which is 0 or 1, to the node of `corner`."""
    if end == 0:
        return corner & ((1 << encoding.half_edge_bits) - 1)
    return (corner >> encoding.half_edge_bits) << encoding.color_bits | get_color(encoding, corner)


cdef inline int64_t shift_to_node(const Encoding* encoding, int64_t bits, int node) noexcept nogil:
    """Shift a color, a half-edge from node 0, or a corner to the bit offset of `node`."""
    return bits << encoding.offsets[node][node]


cdef inline int64_t encode_half_edge(
    const Encoding* encoding, int32_t half_edge, int end, int node
) noexcept nogil:
    """Return the pattern code bits for `half_edge` from an earlier node `end` to `node`."""
    cdef int64_t edge_code = get_edge_code(encoding, half_edge)
    return (
        shift_to_node(encoding, get_color(encoding, half_edge), node)
        | edge_code << encoding.offsets[end][node]
    )


cdef inline int64_t encode_edge(
    const TypedGraphView* typed, Py_ssize_t node, Py_ssize_t slot
) noexcept nogil:
    """Return the pattern code with `node` as node 0 and the neighbor in `slot` as node 1."""
    return typed.colors[node] | shift_to_node(&typed.encoding, typed.half_edges[slot], 1)


cdef inline Py_ssize_t find_slot(const Graph* graph, int32_t low, int32_t high) noexcept nogil:
    """Binary search the higher neighbors of `low` for `high`. Return its slot, or 0 if absent."""
    cdef Py_ssize_t middle, start = graph.spans[low].split, stop = graph.spans[low].end
    while start < stop:
        middle = (start + stop) >> 1
        if graph.slots[middle].node < high:
            start = middle + 1
        else:
            stop = middle
    return start if start < graph.spans[low].end and graph.slots[start].node == high else 0
