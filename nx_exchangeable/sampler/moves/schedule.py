"""Schedules: which stubs the swaps of a run take, in which order. See schedule.pxd."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._kernels.stub_matching import draw_permutation
from ...core.edge_schema import has_two_stub_classes
from ...core.network import FloatArray, IndexArray, IntArray
from ..target import Target

# Segments alternate about once a sweep, but run for at least this many swaps on average.
_MIN_SEGMENT_SWAPS = 64
# The maximum number of rows in a schedule, unless one pass over the segments has more.
_MAX_SCHEDULE_ROWS = 10**5


def argsort_random_ties(keys: IndexArray, rng: np.random.Generator) -> IndexArray:
    """Return the indices that sort ``keys``, with ties in random order."""
    order = draw_permutation(len(keys), rng)
    if keys.itemsize > 1:  # numpy sorts narrow keys by radix
        keys = keys.astype(np.min_scalar_type(keys.max(initial=0)))
    return order.take(keys.take(order).argsort(kind="stable"))


def sort_stubs_by_class(
    classes: IndexArray, rng: np.random.Generator
) -> tuple[NDArray[np.uint32], IntArray, IntArray]:
    """Return the stubs as rows (edge, endpoint) sorted by class, and each class's start and size.

    ``classes`` has the shape of the edge array.
    """
    order = argsort_random_ties(classes.ravel(), rng)
    stub_list = np.empty((len(order), 2), np.uint32)
    np.divmod(order, classes.shape[1], out=(stub_list[:, 0], stub_list[:, 1]))
    sizes = np.bincount(classes.ravel())
    return stub_list, sizes.cumsum() - sizes, sizes


def build_type_segments(target: Target, swap_counts: list[int]) -> IntArray:
    """Return segments in which each edge type makes its swaps among its edges."""
    rows, start = [], 0
    types = zip(target.schema.edge_types, target.edge_counts, swap_counts, strict=True)
    for stub_classes, size, num_swaps in types:
        if size:
            rows.append((start, size, start, size, has_two_stub_classes(stub_classes), num_swaps))
        start += size
    return np.array(rows, np.int64)


def build_class_segments(
    starts: IntArray, sizes: IntArray, first: IntArray, second: IntArray, swap_counts: FloatArray
) -> IntArray:
    """Return segments that swap a stub of each ``first`` class with one of its ``second`` class."""
    columns = starts[first], sizes[first], starts[second], sizes[second], np.zeros_like(first)
    return np.column_stack([*columns, np.ceil(swap_counts).astype(np.int64)])


def build_schedule(segments: IntArray, sweeps: float, rng: np.random.Generator) -> IntArray:
    """Split the segments over several passes, each in random order, to keep a run reversible."""
    if len(segments) == 1:
        return segments
    swap_counts = segments[:, -1]
    max_passes = min(
        sweeps, swap_counts.mean() / _MIN_SEGMENT_SWAPS, _MAX_SCHEDULE_ROWS / len(segments)
    )
    num_passes = max(math.floor(max_passes), 2 if sweeps > 1 else 1)
    orders = rng.permuted(np.tile(np.arange(len(segments)), (num_passes, 1)), axis=1)
    rows = segments.take(orders.ravel(), axis=0)
    rows[:, -1] = -(-rows[:, -1] // num_passes)
    return rows
