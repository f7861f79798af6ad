# Interrupt (Ctrl-C) handling for loops that have released the GIL.

from cpython.exc cimport PyErr_CheckSignals
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from intrinsics cimport unlikely


cdef extern from "Python.h":
    PyObject* PyThreadState_GetDict()


cdef enum:
    # The number of steps between interrupt checks: a few milliseconds.
    STEPS_PER_POLL = 1 << 22
    # The `work` to pass to `poll_interrupt` for a step that is likely to miss the cache.
    CACHE_MISS_COST = 16


cdef inline int register_cancel_event(object event) except -1:
    """Stop this thread's loops once `event` is set. Only the main thread receives signals."""
    (<dict>PyThreadState_GetDict())["nx_exchangeable.stop"] = event
    return 0


cdef inline int check_interrupt() except -1 nogil:
    with gil:
        event = (<dict>PyThreadState_GetDict()).get("nx_exchangeable.stop")
        if event is not None and event.is_set():
            raise KeyboardInterrupt
        return PyErr_CheckSignals()


cdef inline int poll_interrupt(int64_t* work_done, int64_t work) except -1 nogil:
    """Add `work` steps to `work_done`, and check for an interrupt every STEPS_PER_POLL steps."""
    work_done[0] += work
    if unlikely(work_done[0] > STEPS_PER_POLL):
        work_done[0] = 0
        check_interrupt()
    return 0
