"""Running a compiled kernel on several threads, which divide a range of items among them.

Each thread calls the kernel once, so it has private scratch memory and counts. The last argument is
an iterator that claims ranges from a shared queue: see work_ranges.pxd. With one thread, the kernel
is called without it.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import pairwise
from threading import Event
from typing import Any

import numpy as np

from .._kernels.cancellation import set_cancel_event
from .network import IndexArray
from .validation import validate_n_jobs

# With fewer edges each, starting the threads costs as much as they save.
_MIN_EDGES_PER_THREAD = 2**15
# Enough to balance the load, and few enough that claiming one has no measurable cost.
_RANGES_PER_THREAD = 128
# Long enough that numpy seldom needs the GIL, and short enough that its arrays stay in cache.
_ITEMS_PER_BLOCK = 2**16
# Not every interrupt wakes a waiting thread, so the main thread polls.
_POLL_INTERVAL_SECONDS = 0.05


def select_thread_count(n_jobs: int | None, num_edges: int) -> int:
    """Return how many of the ``n_jobs`` threads a graph with ``num_edges`` edges can use."""
    max_threads = num_edges // _MIN_EDGES_PER_THREAD
    if validate_n_jobs(n_jobs) == 1 or max_threads <= 1:
        return 1
    import joblib  # slow to import, and to count the cores

    num_threads = min(joblib.effective_n_jobs(n_jobs), max_threads)
    return int(min(num_threads, joblib.cpu_count())) if num_threads > 1 else 1


def compute_range_bounds(length: int, num_threads: int) -> IndexArray:
    """Return the bounds of equal ranges that cover ``length`` items."""
    return np.unique(np.linspace(0, length, _RANGES_PER_THREAD * num_threads + 1, dtype=np.int64))


def run_over_range[Result](
    num_threads: int, length: int, kernel: Callable[..., Result], *arguments: Any
) -> list[Result]:
    """Return each thread's ``kernel(*arguments, ranges)``, for ``length`` items of equal cost."""
    if num_threads == 1:
        return [kernel(*arguments)]
    bounds = compute_range_bounds(length, num_threads)
    return run_on_threads(num_threads, bounds, kernel, *arguments)


def run_in_blocks(num_threads: int, length: int, step: Callable[[slice], object]) -> None:
    """Call ``step``, which is written in numpy, on slices that cover ``length`` items."""
    bounds = np.append(np.arange(0, length, _ITEMS_PER_BLOCK), length)

    def run_steps(ranges: Iterable[tuple[int, int]]) -> None:
        for start, stop in ranges:
            step(slice(start, stop))

    if num_threads == 1 or length <= _ITEMS_PER_BLOCK:
        run_steps(pairwise(bounds.tolist()))
    else:
        run_on_threads(num_threads, bounds, run_steps)


def map_on_threads[Result](
    function: Callable[..., Result], *arguments: Iterable[Any]
) -> list[Result]:
    """Apply ``function`` as ``map`` does, with a thread for each call."""
    calls = list(zip(*arguments, strict=False))
    results = {}

    def run_calls(ranges: Iterable[tuple[int, int]]) -> None:
        for index, _ in ranges:
            results[index] = function(*calls[index])

    run_on_threads(len(calls), np.arange(len(calls) + 1), run_calls)
    return [results[index] for index in range(len(calls))]


def run_on_threads[Result](
    num_threads: int, bounds: IndexArray, kernel: Callable[..., Result], *arguments: Any
) -> list[Result]:
    """Return each thread's ``kernel(*arguments, ranges)``, for the ranges between ``bounds``."""
    queue, cancel = deque(pairwise(bounds.tolist())), Event()
    with ThreadPoolExecutor(num_threads, initializer=set_cancel_event, initargs=(cancel,)) as pool:
        try:
            futures = [
                pool.submit(kernel, *arguments, _claim_ranges(queue)) for _ in range(num_threads)
            ]
            while True:
                done, pending = wait(futures, _POLL_INTERVAL_SECONDS, FIRST_EXCEPTION)
                results = [future.result() for future in done]  # raises what a thread raised
                if not pending:
                    return results
        finally:
            cancel.set()
            queue.clear()


def _claim_ranges(queue: deque[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yield ranges for one thread. Without the GIL, a shared iterator would yield some twice."""
    with suppress(IndexError):
        while True:
            yield queue.popleft()


def sum_thread_results(parts: list[Any]) -> Any:
    """Sum the threads' integers, arrays or tuples. Arrays are added into the first, in parallel."""
    first, *others = parts
    if isinstance(first, tuple):
        return tuple(sum_thread_results(list(items)) for items in zip(*parts, strict=True))
    if not isinstance(first, np.ndarray) or not others:
        return sum(others, first)

    def add_block(block: slice) -> None:
        for other in others:
            first[..., block] += other[..., block]

    run_in_blocks(len(parts), first.shape[-1], add_block)
    return first
