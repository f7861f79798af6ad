"""Given edges as the initial state of a chain."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from .._kernels.chain import Chain
from .._kernels.stub_matching import draw_permutation
from ..core.grouping import split_by_label
from ..core.network import IndexArray, IntArray
from ..core.row_operations import find_unique_rows
from .constraints import (
    Connectivity,
    FixedPairs,
    GroupDegrees,
    NodeGroups,
    ParallelEdges,
    TriangleCensus,
)
from .initial_state import shuffle_edges
from .moves.edge_swaps import create_chain
from .moves.protocol import BitPacker
from .target import Target

# `label_equivalent_nodes` accounts for these, or they are invariant under any permutation.
_PERMUTATION_CONSTRAINTS = frozenset(
    {Connectivity, FixedPairs, GroupDegrees, NodeGroups, ParallelEdges, TriangleCensus}
)


class ObservedState:
    """Each run permutes equivalent nodes, which reverses directed 3-cycles, as swaps cannot."""

    is_warm_start = False

    def __init__(self, target: Target, edges: IntArray, node_classes: IndexArray) -> None:
        self._target, self._class_sizes = target, np.bincount(node_classes)
        self._sorted_nodes = node_classes.argsort(kind="stable").astype(np.uint32)
        self._node_ranks = np.empty(len(node_classes), np.int64)
        self._node_ranks[self._sorted_nodes] = np.arange(len(node_classes))
        self._ranked_edges = self._node_ranks.take(edges)
        self._bits: NDArray[np.uint64] | None = None

    def replace_edges(self, edges: IntArray) -> ObservedState:
        other = copy(self)
        other._ranked_edges, other._bits = self._node_ranks.take(edges), None
        return other

    def create_chain(self, rng: np.random.Generator) -> Chain:
        edges = self._permute_nodes(rng).take(self._ranked_edges)
        return create_chain(self._target, shuffle_edges(edges, self._target.edge_counts, rng), rng)

    def pack_bits(self, packer: BitPacker) -> NDArray[np.uint64]:
        if self._bits is None:
            nodes = self._sorted_nodes.astype(np.int64)
            self._bits = packer.pack_edges(nodes.take(self._ranked_edges))
        return self._bits

    def symmetrize_edges(self, edges: IntArray, rng: np.random.Generator) -> IntArray:
        return self._permute_nodes(rng).take(self._node_ranks).astype(np.int64).take(edges)

    def _permute_nodes(self, rng: np.random.Generator) -> IndexArray:
        """Return a random node of the same class for each rank."""
        return self._sorted_nodes.take(draw_permutation(self._class_sizes, rng))


def label_equivalent_nodes(target: Target, edges: IntArray) -> IndexArray:
    """Return a class for each node, such that permuting within classes preserves ``target``."""
    num_nodes = target.schema.num_nodes
    if not target.has_only(_PERMUTATION_CONSTRAINTS):
        return np.arange(num_nodes)
    columns = list(target.degrees)
    if target.groups is not None:
        groups = target.groups.node_groups
        columns.append(groups)
        if target.has(GroupDegrees):
            columns.append(_label_group_degrees(groups, edges, target.schema.ordered))
    if target.fixed_pairs is not None:
        singletons = np.zeros(num_nodes, np.int64)
        singletons[target.fixed_pairs] = target.fixed_pairs + 1
        columns.append(singletons)
    classes = find_unique_rows(np.column_stack(columns))[1]
    return classes.astype(np.min_scalar_type(classes.max(initial=0)))


def _label_group_degrees(groups: IntArray, edges: IntArray, ordered: bool) -> IntArray:
    """Return a label that nodes share if they have as many edges to and from each group."""
    stub_keys = (2 * groups.take(edges[:, ::-1]) + [0, ordered]).ravel()
    order = stub_keys.argsort()
    keys_by_node = split_by_label(edges.take(order), stub_keys.take(order), len(groups))
    labels: dict[bytes, int] = {}
    return np.array([labels.setdefault(keys.tobytes(), len(labels)) for keys in keys_by_node])
