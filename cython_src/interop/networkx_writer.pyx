"""Conversion of edge arrays to networkx's dict-of-dicts adjacency."""

import numpy as np

from cpython.dict cimport PyDict_SetItem
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from intrinsics cimport prefetch

cdef enum:
    LOOKAHEAD = 12
    SIGNAL_MASK = 0xFFFF


def create_empty_dicts(Py_ssize_t count):
    cdef Py_ssize_t i
    cdef list dicts = []
    for i in range(count):
        dicts.append({})
        if i & SIGNAL_MASK == 0:
            PyErr_CheckSignals()
    return dicts


def set_items(list dicts, name, list values):
    """Set dicts[i][name] = values[i] for each value that is not None."""
    cdef Py_ssize_t i
    if len(dicts) != len(values):
        raise ValueError(f"values must have the length of dicts, {len(dicts)}; got {len(values)}")
    for i in range(len(dicts)):
        if values[i] is not None:
            (<dict?>dicts[i])[name] = values[i]
        if i & SIGNAL_MASK == 0:
            PyErr_CheckSignals()


def build_neighbor_dicts(list labels, const int64_t[:, ::1] edges, list values, tuple endpoints):
    """Return, for each node, a dict from its neighbors' labels to the `values` of its edges.

    An edge is listed under the nodes in its columns `endpoints`. Filling one dict at a time, from
    entries sorted by node, is several times faster than inserting in edge order.
    """
    cdef Py_ssize_t n = len(labels)
    cdef Py_ssize_t num_entries = edges.shape[0] * len(endpoints), edge, node, entry
    cdef int first_endpoint = endpoints[0], last_endpoint = endpoints[len(endpoints) - 1], endpoint
    cdef int64_t[::1] cursor = np.zeros(n + 1, np.int64)
    cdef PyObject** keys
    cdef PyObject** items
    cdef size_t[:, ::1] storage = np.zeros((2, num_entries + LOOKAHEAD), np.uintp)
    keys, items = <PyObject**>&storage[0, 0], <PyObject**>&storage[1, 0]

    for edge in range(edges.shape[0]):
        for endpoint in range(first_endpoint, last_endpoint + 1):
            cursor[edges[edge, endpoint] + 1] += 1
    for node in range(n):
        cursor[node + 1] += cursor[node]
    for edge in range(edges.shape[0]):
        for endpoint in range(first_endpoint, last_endpoint + 1):
            entry = cursor[edges[edge, endpoint]]
            cursor[edges[edge, endpoint]] += 1
            keys[entry] = PyList_GET_ITEM(labels, edges[edge, 1 - endpoint])
            items[entry] = PyList_GET_ITEM(values, edge)
        if edge & SIGNAL_MASK == 0:
            PyErr_CheckSignals()

    cdef list rows = []
    entry = 0
    for node in range(n):
        row = {}
        rows.append(row)
        while entry < cursor[node]:
            prefetch(keys[entry + LOOKAHEAD])
            prefetch(items[entry + LOOKAHEAD])
            PyDict_SetItem(row, <object>keys[entry], <object>items[entry])
            entry += 1
            if entry & SIGNAL_MASK == 0:
                PyErr_CheckSignals()
    return rows
