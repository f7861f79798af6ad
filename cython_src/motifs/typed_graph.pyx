"""Build the typed graph of `typed.pxd`, and look up edges in a ranked graph."""

from itertools import permutations

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int32_t, int64_t

from interrupts cimport CACHE_MISS_COST, poll_interrupt
from path_ends cimport PathEnds, add_path_end, create_path_ends
from pattern_codes cimport count_code_bits, get_field
from ranked cimport (
    Graph, Span, allocate_scratch, allocate_zeros, check_edge, get_array_data, unpack_graph,
)
from typed cimport MAX_NODES, SHORT_CODE_BITS, Encoding, TypedDegree, TypedGraphView, find_slot

cnp.import_array()

FLAT_PERMUTATIONS = [node for order in permutations(range(MAX_NODES)[::-1]) for node in order[::-1]]

cdef enum:
    # Bounds the size of the tables that have one entry per half-edge value.
    MAX_HALF_EDGE_BITS = 24


cdef class PatternCodec:
    """The bit layout of the pattern codes for a set of edge codes and colors.

    `reverse_codes` maps each edge code to the code seen from the other endpoint.
    """

    cdef Encoding encoding
    cdef readonly Py_ssize_t num_edge_codes, num_colors
    cdef readonly object capsule
    cdef list owner

    def __cinit__(self, reverse_codes, num_colors):
        cdef Encoding* encoding = &self.encoding
        cdef int node, earlier, offset = 0
        self.owner, self.num_edge_codes, self.num_colors = [], len(reverse_codes), num_colors
        encoding.reverse_codes = copy_indices(
            self.owner, reverse_codes, self.num_edge_codes, self.num_edge_codes, "reverse_codes"
        )
        encoding.permutations = copy_indices(
            self.owner, FLAT_PERMUTATIONS, len(FLAT_PERMUTATIONS), MAX_NODES, "FLAT_PERMUTATIONS"
        )
        encoding.canonical_codes = <int32_t*>allocate_scratch(
            self.owner, sizeof(int32_t) << SHORT_CODE_BITS
        )
        encoding.edge_code_bits = (len(reverse_codes) - 1).bit_length()
        encoding.color_bits = (num_colors - 1).bit_length()
        encoding.half_edge_bits = encoding.edge_code_bits + encoding.color_bits
        encoding.corner_bits = encoding.edge_code_bits + encoding.half_edge_bits
        if encoding.half_edge_bits > MAX_HALF_EDGE_BITS:
            raise ValueError(
                f"an edge code and a color must fit in {MAX_HALF_EDGE_BITS} bits; "
                f"got {len(reverse_codes)} reverse_codes and num_colors={num_colors}"
            )
        for node in range(MAX_NODES):
            encoding.offsets[node][node] = offset
            offset += encoding.color_bits
            for earlier in range(node):
                encoding.offsets[earlier][node] = offset
                offset += encoding.edge_code_bits
        self.capsule = PyCapsule_New(encoding, "PatternCodec", NULL)

    def decode_patterns(self, const int64_t[::1] codes not None, int size):
        """Return, for each of `codes`, a matrix of edge codes with the colors on its diagonal."""
        cdef Py_ssize_t row
        cdef int i, j
        count_code_bits(&self.encoding, size)
        result = allocate_zeros(codes.shape[0] * size * size).reshape(-1, size, size)
        cdef int64_t[:, :, ::1] matrices = result
        for row in range(codes.shape[0]):
            for j in range(size):
                for i in range(j + 1):
                    matrices[row, i, j] = get_field(&self.encoding, codes[row], i, j)
                    if i < j and matrices[row, i, j] < self.num_edge_codes:
                        matrices[row, j, i] = self.encoding.reverse_codes[matrices[row, i, j]]
        return result


cdef class TypedGraph:
    """A ranked graph with node colors, and edge codes as seen from the lower endpoint."""

    cdef readonly object ranked_graph, codec, capsule
    cdef TypedGraphView typed
    cdef list owner

    def __cinit__(self, ranked, PatternCodec codec not None, edge_codes, colors):
        cdef Graph graph = unpack_graph(ranked)
        cdef Py_ssize_t num_slots = graph.spans[graph.num_nodes - 1].end if graph.num_nodes else 0
        self.ranked_graph, self.codec, self.owner = ranked, codec, []
        cdef list temporaries = []
        cdef const int32_t* codes_by_edge = copy_indices(
            temporaries, edge_codes, graph.num_edges, codec.num_edge_codes, "edge_codes"
        )
        cdef int32_t* half_edges = <int32_t*>allocate_scratch(
            self.owner, num_slots * sizeof(int32_t)
        )
        cdef TypedDegree* degrees = <TypedDegree*>allocate_scratch(
            self.owner, num_slots * sizeof(TypedDegree)
        )
        cdef int32_t* degree_starts = <int32_t*>allocate_scratch(
            self.owner, (graph.num_nodes + 1) * sizeof(int32_t)
        )
        cdef const int32_t* node_colors = copy_indices(
            self.owner, colors, graph.num_nodes, codec.num_colors, "colors"
        )
        self.typed = TypedGraphView(
            graph, codec.encoding, node_colors, half_edges, degrees, degree_starts
        )
        cdef PathEnds counter = create_path_ends(
            1 << self.typed.encoding.half_edge_bits, temporaries
        )
        with nogil:
            fill_half_edges(&self.typed, codes_by_edge, half_edges)
            fill_degrees(&self.typed, &counter, degrees, degree_starts)
        self.capsule = PyCapsule_New(&self.typed, "TypedGraph", NULL)


cdef const int32_t* copy_indices(
    list owner, values, Py_ssize_t length, Py_ssize_t bound, str name
) except NULL:
    """Return a private int32 copy of `values`, which must be `length` integers in [0, `bound`)."""
    cdef int flags = cnp.NPY_ARRAY_CARRAY | cnp.NPY_ARRAY_ENSURECOPY | cnp.NPY_ARRAY_FORCECAST
    cdef cnp.ndarray copy = cnp.PyArray_FROMANY(values, cnp.NPY_INT32, 1, 1, flags)
    cdef const int32_t* indices = <int32_t*>get_array_data(copy)
    cdef Py_ssize_t i
    cdef bint is_out_of_range = False
    for i in range(copy.shape[0]):
        is_out_of_range |= (indices[i] < 0) | (indices[i] >= bound)
    if is_out_of_range or copy.shape[0] != length:
        raise ValueError(
            f"{name} must be an array of {length} values in 0..{bound - 1}; got {values!r:.60}"
        )
    owner.append(copy)
    return indices


cdef int fill_half_edges(
    const TypedGraphView* typed, const int32_t* edge_codes, int32_t* half_edges
) except -1 nogil:
    cdef const Graph* graph = &typed.graph
    cdef const int32_t* reverse_codes = typed.encoding.reverse_codes
    cdef int color_bits = typed.encoding.color_bits
    cdef Py_ssize_t node, slot
    cdef int32_t edge_code
    cdef Span span
    cdef int64_t cost = 0
    for node in range(graph.num_nodes):
        span = graph.spans[node]
        poll_interrupt(&cost, CACHE_MISS_COST * (1 + span.end - span.start))
        for slot in range(span.start, span.end):
            edge_code = edge_codes[graph.slots[slot].edge]
            half_edges[slot] = reverse_codes[edge_code] if slot < span.split else edge_code
            if color_bits:
                half_edges[slot] = (
                    half_edges[slot] << color_bits | typed.colors[graph.slots[slot].node]
                )
    return 0


cdef int fill_degrees(
    const TypedGraphView* typed, PathEnds* counter, TypedDegree* degrees, int32_t* degree_starts
) except -1 nogil:
    cdef Py_ssize_t node, slot, i
    cdef int32_t half_edge
    cdef Span span
    cdef int64_t cost = 0
    for node in range(typed.graph.num_nodes):
        span = typed.graph.spans[node]
        poll_interrupt(&cost, CACHE_MISS_COST + span.end - span.start)
        for slot in range(span.start, span.end):
            add_path_end(counter, typed.half_edges[slot])
        for i in range(counter.num_reached):
            half_edge = counter.reached[i]
            degrees[degree_starts[node] + i] = TypedDegree(
                half_edge, counter.path_counts[half_edge]
            )
            counter.path_counts[half_edge] = 0
        degree_starts[node + 1] = degree_starts[node] + counter.num_reached
        counter.num_reached = 0
    return 0


def find_edge_indices(ranked, const int64_t[:, ::1] pairs not None):
    """Return the edge index of each row of `pairs`, or -1 where the nodes are not adjacent."""
    cdef Graph graph = unpack_graph(ranked)
    cdef Py_ssize_t row, slot
    cdef int64_t first, second, cost = 0
    if pairs.shape[1] != 2:
        raise ValueError(f"pairs must be an array with 2 columns; got {pairs.shape[1]}")
    result = allocate_zeros(pairs.shape[0])
    cdef int64_t* indices = <int64_t*>get_array_data(result)
    with nogil:
        for row in range(pairs.shape[0]):
            poll_interrupt(&cost, CACHE_MISS_COST)
            first, second = pairs[row, 0], pairs[row, 1]
            check_edge(first, second, graph.num_nodes)
            slot = find_slot(&graph, min(first, second), max(first, second))
            indices[row] = graph.slots[slot].edge if slot else -1
    return result
