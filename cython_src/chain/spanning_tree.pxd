# An exact incremental connectivity test that takes a few steps per move.
#
# Every node except the root has a parent, a neighbor of lower *height*, which certifies a path to
# the root. A move that removes no parent edge needs no search. An orphan, a node that lost its
# parent edge, runs a breadth-first search for a node lower than all its children, which cannot be
# its descendant. The nodes on the resulting path get heights that decrease toward that node.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t, uint32_t

from adjacency_list cimport EITHER, IN, OUT, AdjacencyList

cdef enum:
    NONE = -1
    # A relative height difference below 2**-HEIGHT_BITS would soon be lost to rounding.
    HEIGHT_BITS = 40


cdef struct TreeNode:
    double height
    uint32_t parent, parent_slot
    uint32_t search_id  # the last search that visited this node


# A visited node, reached through `slot` of the node at queue index `predecessor`.
cdef struct QueueEntry:
    uint32_t node, slot, predecessor


cdef struct SpanningTree:
    TreeNode* nodes
    QueueEntry* queue
    uint32_t root, search_id
    uint8_t toward_root  # the arc directions that lead to a parent: OUT, IN or EITHER
    bint is_stale  # whether a failed search has invalidated the tree
    int64_t num_steps  # since the last rebuild


cdef inline TreeNode create_orphan(double height, uint32_t search_id) noexcept nogil:
    return TreeNode(height, <uint32_t>NONE, <uint32_t>NONE, search_id)


cdef inline void start_search(SpanningTree* tree, const AdjacencyList* graph) noexcept nogil:
    cdef size_t node
    tree.search_id += 1
    if tree.search_id == 0:
        for node in range(graph.num_nodes):
            tree.nodes[node].search_id = 0
        tree.search_id = 1


cdef inline bint build_tree(SpanningTree* tree, const AdjacencyList* graph) noexcept nogil:
    """Run a breadth-first search from the root. Return True if every node reaches the root."""
    cdef uint8_t from_root = EITHER if tree.toward_root == EITHER else OUT + IN - tree.toward_root
    cdef size_t queue_size = 1, head = 0, slot
    cdef uint32_t node, neighbor
    start_search(tree, graph)
    tree.queue[0].node = tree.root
    tree.nodes[tree.root] = create_orphan(0, tree.search_id)
    while head < queue_size:
        node = tree.queue[head].node
        for slot in range(graph.first_slot[node], graph.first_slot[node + 1]):
            neighbor = graph.neighbors[slot]
            if tree.nodes[neighbor].search_id != tree.search_id:
                if graph.arcs[slot] & from_root:
                    tree.nodes[neighbor] = create_orphan(queue_size, tree.search_id)
                    tree.queue[queue_size].node = neighbor
                    queue_size += 1
            elif (
                tree.nodes[node].parent_slot == <uint32_t>NONE
                and graph.arcs[slot] & tree.toward_root
                and tree.nodes[neighbor].height < head
            ):
                tree.nodes[node].parent, tree.nodes[node].parent_slot = neighbor, slot
        head += 1
    tree.is_stale, tree.num_steps = queue_size < graph.num_nodes, 0
    return not tree.is_stale


cdef inline bint reparent_path(
    SpanningTree* tree, const AdjacencyList* graph, QueueEntry last, double max_height
) noexcept nogil:
    """Point the parents on the search path toward `last`, with heights below `max_height`."""
    cdef double height = tree.nodes[last.node].height
    cdef size_t length = 2, index = last.predecessor
    while index:
        length, index = length + 1, tree.queue[index].predecessor
    cdef double step = min((max_height - height) / length, graph.num_nodes)
    if step < height * 2.0 ** -HEIGHT_BITS:
        return build_tree(tree, graph)
    cdef TreeNode* tree_node
    while True:
        height += step
        tree_node = tree.nodes + tree.queue[last.predecessor].node
        tree_node.height, tree_node.parent, tree_node.parent_slot = height, last.node, last.slot
        if last.predecessor == 0:
            return True
        last = tree.queue[last.predecessor]


cdef inline double get_min_child_height(
    const SpanningTree* tree, const AdjacencyList* graph, uint32_t node
) noexcept nogil:
    cdef double min_height = INFINITY
    cdef const TreeNode* neighbor
    cdef size_t slot
    for slot in range(graph.first_slot[node], graph.first_slot[node + 1]):
        neighbor = tree.nodes + graph.neighbors[slot]
        min_height = min(min_height, neighbor.height if neighbor.parent == node else INFINITY)
    return min_height


cdef inline bint reattach_orphan(
    SpanningTree* tree, const AdjacencyList* graph, uint32_t orphan
) noexcept nogil:
    """Find a new parent for `orphan`. Return False if the root is unreachable."""
    cdef double max_height = get_min_child_height(tree, graph, orphan)
    cdef size_t queue_size = 1, head = 0, slot
    cdef uint32_t node
    cdef TreeNode* neighbor
    start_search(tree, graph)
    tree.queue[0].node, tree.nodes[orphan].search_id = orphan, tree.search_id
    while head < queue_size:
        node = tree.queue[head].node
        for slot in range(graph.first_slot[node], graph.first_slot[node + 1]):
            neighbor = tree.nodes + graph.neighbors[slot]
            if graph.arcs[slot] & tree.toward_root and neighbor.search_id != tree.search_id:
                tree.queue[queue_size] = QueueEntry(graph.neighbors[slot], slot, head)
                if neighbor.height < max_height:
                    tree.num_steps += queue_size
                    return reparent_path(tree, graph, tree.queue[queue_size], max_height)
                neighbor.search_id = tree.search_id
                queue_size += 1
        head += 1
    tree.num_steps += queue_size
    return False


cdef inline bint repair_tree(
    SpanningTree* tree,
    const AdjacencyList* graph,
    const uint32_t* nodes,
    const uint32_t* slots,
    size_t num_slots,
) noexcept nogil:
    """Update `tree` after the neighbors in `slots` of `nodes` changed. Return True if connected.

    After a failure, undo the change and call this function again.
    """
    cdef size_t i
    if tree.is_stale:
        return build_tree(tree, graph)
    for i in range(num_slots):
        if tree.nodes[nodes[i]].parent_slot == slots[i]:
            tree.nodes[nodes[i]].parent = tree.nodes[nodes[i]].parent_slot = <uint32_t>NONE
    for i in range(num_slots):
        if tree.nodes[nodes[i]].parent_slot == <uint32_t>NONE and nodes[i] != tree.root:
            if not reattach_orphan(tree, graph, nodes[i]):
                return False
    return True
