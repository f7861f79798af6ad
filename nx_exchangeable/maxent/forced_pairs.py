"""Find the node pairs whose adjacency a digraph's degrees determine, even in expectation.

The residual graph has an arc from each source to each target that it is not adjacent to, and from
each target to each source that it is adjacent to. A pair can change while all degrees are preserved
if and only if it lies on a residual cycle, that is, within a strongly connected component. Nodes of
equal degrees are interchangeable, so degree classes represent them. The vertices of the residual
graph are the classes as sources, then the classes as targets, then auxiliary vertices for ranges of
targets, which keep it sparse.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..core.network import IntArray


def find_free_blocks(arcs: IntArray, sizes: IntArray) -> tuple[IntArray, IntArray]:
    """Return each class's block as a source and as a target. Pairs across blocks are forced.

    ``arcs`` has the classes of both endpoints of each arc, and ``sizes`` the size of each class.
    """
    num_classes = len(sizes)
    codes, arc_counts = np.unique(arcs[:, 0] * num_classes + arcs[:, 1], return_counts=True)
    sources, targets = np.divmod(codes, num_classes)
    # No arc can be added to a saturated pair of classes, or from a singleton class to itself.
    is_saturated = arc_counts == sizes[sources] * (sizes[targets] - (sources == targets))
    singletons = np.flatnonzero(sizes == 1)
    excluded_sources = np.append(sources[is_saturated], singletons)
    excluded_targets = np.append(targets[is_saturated], singletons)
    forward_arcs = _build_complement_arcs(excluded_sources, excluded_targets, num_classes)
    backward_arcs = [_get_range_vertex(targets, 0, num_classes), sources]
    tails, heads = np.hstack([forward_arcs, backward_arcs])
    num_vertices = num_classes * (1 + num_classes.bit_length())
    residual_graph = sparse.csr_array(
        (np.ones(len(tails)), (tails, heads)), shape=(num_vertices, num_vertices)
    )
    blocks = connected_components(residual_graph, connection="strong")[1].astype(np.int64)
    return blocks[:num_classes], blocks[num_classes : 2 * num_classes]


def _get_range_vertex(start: IntArray, level: IntArray | int, num_classes: int) -> IntArray:
    """Return the vertex for ``2 ** level`` targets from ``start``; at level 0, the target."""
    return num_classes * (1 + level) + start


def _build_complement_arcs(sources: IntArray, targets: IntArray, num_classes: int) -> IntArray:
    """Return (tails, heads) of arcs by which each source reaches all but its excluded targets.

    ``sources`` and ``targets`` list the excluded pairs. Direct arcs would number
    ``num_classes ** 2``. Instead, the targets between two excluded ones form a range, and any range
    is the union of two overlapping ranges whose length is a power of two.
    """
    # Index the pairs in row-major order. A sentinel column ends the last range of each source.
    row_length = num_classes + 1
    row_ends = np.arange(num_classes) * row_length + num_classes
    boundaries = np.sort(np.append(sources * row_length + targets, row_ends))
    lengths = np.diff(boundaries, prepend=-1) - 1
    range_sources, stops = np.divmod(boundaries[lengths > 0], row_length)
    lengths = lengths[lengths > 0]
    levels = np.frexp(lengths)[1].astype(np.int64) - 1  # log2, rounded down
    arcs = [
        [range_sources, _get_range_vertex(stops - lengths, levels, num_classes)],
        [range_sources, _get_range_vertex(stops - 2**levels, levels, num_classes)],
    ]
    # Each range vertex has an arc to each of its two halves.
    for level in range(1, num_classes.bit_length()):
        starts = np.arange(num_classes + 1 - 2**level)
        range_vertices = _get_range_vertex(starts, level, num_classes)
        for half_starts in starts, starts + 2 ** (level - 1):
            arcs.append([range_vertices, _get_range_vertex(half_starts, level - 1, num_classes)])
    return np.hstack(arcs)
