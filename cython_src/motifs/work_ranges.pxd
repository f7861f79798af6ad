# One thread's part of a loop over 0..length-1, whose ranges `core/threads.py` distributes.
#
# A kernel takes `ranges=None` as its last argument, and replaces `for node in range(length)` with
#
#     cdef WorkRange work_range = create_work_range(ranges, length)
#     with nogil:
#         while claim_next_index(&work_range, &node):
#
# Each thread visits its indices in ascending order. With `ranges=None` it visits all of them.

from cpython.ref cimport PyObject

from intrinsics cimport unlikely


cdef struct WorkRange:
    PyObject* ranges  # an iterator of (start, stop), shared by all threads
    Py_ssize_t length
    Py_ssize_t start  # start..stop is the remainder of the current range
    Py_ssize_t stop


cdef inline WorkRange create_work_range(object ranges, Py_ssize_t length) noexcept:
    """Create the loop state of one thread. `ranges` must outlive the result."""
    if ranges is None:
        return WorkRange(NULL, length, 0, length)
    return WorkRange(<PyObject*>ranges, length, 0, 0)


cdef inline bint claim_next_index(WorkRange* work_range, Py_ssize_t* index) except -1 nogil:
    """Store this thread's next index in `index`. Return False if none remains."""
    if unlikely(work_range.start == work_range.stop) and not claim_next_range(work_range):
        return False
    index[0] = work_range.start
    work_range.start += 1
    return True


cdef inline bint claim_next_range(WorkRange* work_range) except -1 nogil:
    """Advance to the next nonempty range. Return False if none remains."""
    if work_range.ranges == NULL:
        return False
    with gil:
        for start, stop in <object>work_range.ranges:
            if not work_range.stop <= start <= stop <= work_range.length:
                raise ValueError(
                    f"ranges contains ({start}, {stop}); "
                    f"expected a range within {work_range.stop}..{work_range.length}"
                )
            if start < stop:
                work_range.start, work_range.stop = start, stop
                return True
        return False
