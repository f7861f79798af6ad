# The isolation test of Viger and Latapy (2005), which rejects only small components.
#
# In a graph with enough edges, nearly all components that a swap disconnects are small. Component
# size is measured in stubs, so that the search can stop before it has traversed them all.

from libc.stdint cimport uint32_t

from adjacency_list cimport AdjacencyList, get_degree

cdef enum:
    MAX_SMALL_STUBS = 128


cdef inline bint is_large_component(
    const AdjacencyList* graph, uint32_t u, uint32_t v, size_t max_small_stubs
) noexcept nogil:
    """Return whether the component of edge u-v has more than `max_small_stubs` stubs."""
    cdef uint32_t[MAX_SMALL_STUBS + 1] visited
    cdef size_t num_stubs = get_degree(graph, u) + get_degree(graph, v)
    cdef size_t num_visited = 2, head = 0, slot, i
    cdef bint is_new
    visited[0], visited[1] = u, v
    while num_stubs <= max_small_stubs and head < num_visited:
        for slot in range(graph.first_slot[visited[head]], graph.first_slot[visited[head] + 1]):
            visited[num_visited], is_new = graph.neighbors[slot], True
            for i in range(num_visited):
                is_new &= visited[i] != visited[num_visited]
            num_stubs += is_new * get_degree(graph, visited[num_visited])
            num_visited += is_new
            if num_stubs > max_small_stubs:
                return True
        head += 1
    return num_stubs > max_small_stubs
