"""Conversion of networkx's dict-of-dicts adjacency to edge arrays.

In a large graph, reading a label and reading its hash table slot are both cache misses. Rows are
therefore read in blocks, whose labels and then slots are prefetched.
"""

from itertools import islice

import numpy as np

cimport cython
from cpython.dict cimport PyDict_Next
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport Py_EQ, PyObject, PyObject_RichCompareBool
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from intrinsics cimport multiply_high, prefetch
from rng cimport hash_uint64

cdef enum:
    ROWS_PER_BLOCK = 32
    # Up to this node count, the labels fit in the cache.
    MAX_CACHED_NODES = 20000
    # The initial row count of the result, which doubles when it is full.
    INITIAL_CAPACITY = 1024


cdef struct Slot:
    PyObject* label  # NULL if the slot is empty
    uint32_t tag  # the low 32 bits of the hash
    int32_t node_id


@cython.final
cdef class LabelIndex:
    """A hash table from distinct labels to node IDs. Unlike a dict, it supports prefetching."""

    cdef tuple labels  # owns the references that the slots borrow
    cdef object memory
    cdef Slot* slots
    cdef size_t num_slots

    def __cinit__(self, labels, const int64_t[::1] node_ids not None):
        self.labels = tuple(labels)
        if len(self.labels) != node_ids.shape[0]:
            raise ValueError(
                f"node_ids must have the length of labels, {len(self.labels)}; got "
                f"{node_ids.shape[0]}"
            )
        self.num_slots = 2 * len(self.labels) + 1
        cdef uint64_t[::1] words = np.zeros(self.num_slots * sizeof(Slot) // 8 + 1, np.uint64)
        self.memory, self.slots = words, <Slot*>&words[0]
        cdef Py_ssize_t i
        cdef uint64_t hash_value
        for i, label in enumerate(self.labels):
            if i + ROWS_PER_BLOCK < len(self.labels):
                self.prefetch_slot(self.labels[i + ROWS_PER_BLOCK])
            hash_value = hash_uint64(hash(label))
            self.find_slot(label, hash_value)[0] = Slot(
                <PyObject*>label, <uint32_t>hash_value, node_ids[i]
            )

    cdef inline int prefetch_slot(self, object label) except -1:
        prefetch(self.slots + multiply_high(hash_uint64(hash(label)), self.num_slots))
        return 0

    cdef inline Slot* find_slot(self, object label, uint64_t hash_value) except NULL:
        """Return the slot that contains `label`, or the empty slot where it would be inserted."""
        cdef Slot* slot = self.slots + multiply_high(hash_value, self.num_slots)
        while slot.label != NULL and slot.label != <PyObject*>label:
            if slot.tag == <uint32_t>hash_value:
                if PyObject_RichCompareBool(<object>slot.label, label, Py_EQ):
                    break
            slot = slot + 1 if slot + 1 < self.slots + self.num_slots else self.slots
        return slot


cdef inline int64_t get_node_id(object label, LabelIndex index) except -2:
    """Return the node ID of `label`, or -1 if it is not in `index`."""
    if index is None:
        return label if PyLong_CheckExact(label) else int(label)
    cdef const Slot* slot = index.find_slot(label, hash_uint64(hash(label)))
    return -1 if slot.label == NULL else slot.node_id


cdef int prefetch_block(list block, LabelIndex index) except -1:
    cdef Py_ssize_t position
    cdef PyObject* label
    for _, neighbors in block:
        position = 0
        with cython.critical_section(neighbors):
            while type(neighbors) is dict and PyDict_Next(neighbors, &position, &label, NULL):
                prefetch(label)
    for node_label, neighbors in block:
        index.prefetch_slot(node_label)
        for neighbor in <dict>neighbors if type(neighbors) is dict else {}:
            index.prefetch_slot(neighbor)
    return 0


def read_adjacency_edges(
    adjacency, LabelIndex index, bint directed, bint multigraph, list edge_data=None, list keys=None
):
    """Return the edges of `G.adjacency()` among the nodes in `index`.

    If `index` is None, labels are node IDs. The attribute dict of each edge is appended to
    `edge_data`, and in a multigraph its key is appended to `keys`.
    """
    cdef int64_t u, v
    cdef Py_ssize_t num_edges = 0, multiplicity, row
    edges = np.empty((INITIAL_CAPACITY, 2), np.int64)
    cdef int64_t[:, ::1] rows = edges
    cdef list block
    adjacency = iter(adjacency)
    while block := list(islice(adjacency, ROWS_PER_BLOCK)):
        PyErr_CheckSignals()
        if index is not None and len(index.labels) > MAX_CACHED_NODES:
            prefetch_block(block, index)
        for label, neighbors in block:
            u = get_node_id(label, index)
            if type(neighbors) is not dict:
                neighbors = dict(neighbors.items())
            for neighbor in <dict>neighbors:
                v = get_node_id(neighbor, index)
                multiplicity = v >= (0 if directed else u)
                if multigraph and multiplicity:
                    parallel_edges = (<dict>neighbors)[neighbor]
                    multiplicity = len(parallel_edges)
                    if edge_data is not None:
                        edge_data.extend(parallel_edges.values())
                    if keys is not None:
                        keys.extend(parallel_edges)
                elif edge_data is not None and multiplicity:
                    edge_data.append((<dict>neighbors)[neighbor])
                while num_edges + multiplicity >= rows.shape[0]:
                    rows = edges = np.concatenate([edges, np.empty_like(edges)])
                # Write the first row unconditionally, because a branch here is unpredictable.
                rows[num_edges, 0], rows[num_edges, 1] = u, v
                for row in range(num_edges + 1, num_edges + multiplicity):
                    rows[row, 0], rows[row, 1] = u, v
                num_edges += multiplicity
    return edges[:num_edges]
