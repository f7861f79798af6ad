# Incremental triangle counts by type. Together with the degrees, they determine the triad census.

from libc.stdint cimport int64_t, uint8_t, uint32_t

from adjacency_list cimport AdjacencyList, get_degree

cdef enum:
    # Types of directed triangle. An undirected triangle counts as having all six arcs.
    NUM_TRIANGLE_TYPES = 7
    # Each of the three pairs has two possible arcs.
    NUM_ARC_PATTERNS = 4 * 4 * 4


cdef struct TriangleCensus:
    # For nodes u, v and w, the type is at index uv + 4 uw + 16 vw, where each base-4 digit is the
    # `arcs` value of a slot.
    const uint8_t* triangle_types
    uint8_t* marks  # scratch space, zero for every node
    # 2 * (count - target count) for each type.
    int64_t excess[NUM_TRIANGLE_TYPES]
    # The inverse temperature: each excess or missing triangle multiplies the weight by exp(-beta).
    double beta


cdef inline int64_t compute_census_distance(const TriangleCensus* census) noexcept nogil:
    """Return twice the L1 distance between the triangle counts and the target counts."""
    cdef int64_t total = 0
    cdef size_t triangle_type
    for triangle_type in range(<size_t>NUM_TRIANGLE_TYPES):
        total += max(census.excess[triangle_type], -census.excess[triangle_type])
    return total


cdef inline int64_t count_edge_triangles(
    TriangleCensus* census,
    const AdjacencyList* graph,
    uint32_t u,
    uint32_t slot,
    const uint32_t* swapped_nodes,
    int sign,
) noexcept nogil:
    """Add `sign` times the triangles on the edge in `slot` of `u`. Return the number of steps.

    A triangle within the four `swapped_nodes` has two swapped edges, and counts half for each.
    """
    cdef uint32_t v = graph.neighbors[slot], w
    cdef size_t other_slot, triangle_type
    cdef bint is_shared
    for other_slot in range(graph.first_slot[u], graph.first_slot[u + 1]):
        census.marks[graph.neighbors[other_slot]] = graph.arcs[other_slot]
    for other_slot in range(graph.first_slot[v], graph.first_slot[v + 1]):
        w = graph.neighbors[other_slot]
        if census.marks[w]:
            triangle_type = census.triangle_types[
                graph.arcs[slot] + 4 * census.marks[w] + 16 * graph.arcs[other_slot]
            ]
            is_shared = (
                w == swapped_nodes[0]
                or w == swapped_nodes[1]
                or w == swapped_nodes[2]
                or w == swapped_nodes[3]
            )
            census.excess[triangle_type] += sign * (1 if is_shared else 2)
    for other_slot in range(graph.first_slot[u], graph.first_slot[u + 1]):
        census.marks[graph.neighbors[other_slot]] = 0
    return get_degree(graph, u) + get_degree(graph, v)
