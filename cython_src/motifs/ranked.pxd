# The degree-ordered graph that every counting kernel reads, and shared helpers.
#
# Nodes are relabeled in ascending order of degree. A node has at most sqrt(2m) higher neighbors,
# and usually far fewer, so a traversal that goes up from a node, or down from a higher one, never
# takes time quadratic in a hub's degree. "Lower", "higher" and "top" (the highest node of a
# subgraph) always refer to this order.

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t


cdef struct Span:
    # The range of a node's slots. Lower neighbors are in start..split, and higher neighbors in
    # split..end, ascending. Spans are in node order, and slot 0 belongs to no span.
    int32_t start
    int32_t split
    int32_t end


cdef struct Slot:
    # An adjacency list entry: a neighbor, and the index of the edge to it.
    int32_t node
    int32_t edge


cdef enum:
    # An edge's direction bits: from its lower endpoint to its higher endpoint, and the reverse.
    UPWARD = 1
    DOWNWARD = 2


cdef enum:
    # Up to this number of edges the graph fits in cache, and prefetching is pure overhead.
    MAX_EDGES_IN_CACHE = 1 << 18
    # A span is prefetched SPAN_LOOKAHEAD iterations before its use, to hide memory latency. The
    # address of its slots depends on the span, so they are prefetched at half that distance.
    SPAN_LOOKAHEAD = 16
    SLOT_LOOKAHEAD = 8


cdef struct Graph:
    Py_ssize_t num_nodes
    Py_ssize_t num_edges
    Py_ssize_t max_higher_degree  # the maximum number of higher neighbors of a node
    const Span* spans
    const Slot* slots
    const int32_t* low  # the endpoints of each edge; edges are sorted by `high`
    const int32_t* high
    const uint8_t* direction_bits


cdef inline void* get_array_data(object array) noexcept:
    return cnp.PyArray_DATA(<cnp.ndarray>array)


cdef inline object pack_graph(Graph* graph):
    """Wrap `graph` in a capsule. Python code cannot create one, so its content is trusted."""
    return PyCapsule_New(graph, "RankedGraph", NULL)


cdef inline Graph unpack_graph(object ranked) except *:
    """Return a view of the arrays of a `RankedGraph`, which must outlive the result."""
    return (<Graph*>PyCapsule_GetPointer(ranked.capsule, "RankedGraph"))[0]


cdef inline object set_read_only(object array):
    cnp.PyArray_CLEARFLAGS(<cnp.ndarray>array, cnp.NPY_ARRAY_WRITEABLE)
    return array


cdef inline int check_length(const int64_t[::1] values, Py_ssize_t length, str name) except -1:
    if values is None or values.shape[0] != length:
        actual = None if values is None else values.shape[0]
        raise ValueError(f"{name} must be an array of {length} values; got {actual}")
    return 0


cdef inline const int64_t* get_int64_data(object values, Py_ssize_t length, str name) except NULL:
    """Return the buffer of `values`. A memoryview takes longer than counting a small graph."""
    cdef bint is_contiguous = cnp.PyArray_Check(values) and cnp.PyArray_ISCARRAY_RO(values)
    cdef bint is_int64 = is_contiguous and cnp.PyArray_EquivTypenums(
        cnp.PyArray_TYPE(values), cnp.NPY_INT64
    )
    if not is_int64 or cnp.PyArray_SIZE(values) != length:
        raise ValueError(
            f"{name} must be an array of {length} values, C-contiguous int64; got {values!r:.60}"
        )
    return <const int64_t*>get_array_data(values)


cdef inline int check_edge(int64_t first, int64_t second, Py_ssize_t num_nodes) except -1 nogil:
    # The unsigned cast makes a negative index fail the same comparison.
    if max(<uint64_t>first, <uint64_t>second) >= <uint64_t>num_nodes:
        with gil:
            raise ValueError(f"edge ({first}, {second}) is out of range for num_nodes={num_nodes}")
    return 0


cdef inline int check_sizes(const int64_t[:, ::1] edges, Py_ssize_t num_nodes) except -1:
    """Check that `edges` has two columns, and that node and slot indices fit in int32."""
    if edges is None or edges.shape[1] != 2:
        actual = None if edges is None else edges.shape[1]
        raise ValueError(f"edges must be an array with 2 columns; got {actual}")
    if not 0 <= num_nodes < INT32_MAX or 2 * edges.shape[0] >= INT32_MAX:
        raise ValueError(
            f"num_nodes and 2 * len(edges) must be in 0..{INT32_MAX - 1}; "
            f"got num_nodes={num_nodes} and {edges.shape[0]} edges"
        )
    return 0


cdef inline object allocate_zeros(cnp.npy_intp size, int dtype=cnp.NPY_INT64):
    return cnp.PyArray_ZEROS(1, &size, dtype, 0)


cdef inline void* allocate_scratch(list owner, Py_ssize_t num_bytes) except NULL:
    """Allocate zeroed memory that lives as long as `owner`."""
    array = allocate_zeros(num_bytes // 8 + 1)
    owner.append(array)
    return get_array_data(array)


cdef inline int64_t choose_two(int64_t count) noexcept nogil:
    return count * (count - 1) >> 1


cdef inline int reverse_direction(int direction_bits) noexcept nogil:
    """Return an edge's direction bits as seen from its other endpoint."""
    return (direction_bits & UPWARD) << 1 | direction_bits >> 1
