"""The array-based network representation that all internal algorithms use."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .limits import check_memory

type IntArray = NDArray[np.int64]
#: Node indices or small codes, of any integer dtype.
type IndexArray = NDArray[np.integer[Any]]
type FloatArray = NDArray[np.float64]
type BoolArray = NDArray[np.bool_]
#: Attributes by name. In an object array, None marks a missing value.
type AttributeColumns = Mapping[Any, NDArray[Any]]
# Not a `type` alias, because get_args reads the values.
Structure = Literal["graph", "bipartite", "multiplex", "simplicial"]

TOP, BOTTOM = 0, 1
#: Pads the row of a simplex that has fewer nodes than the largest.
NO_NODE = -1
_PADDING = np.array([NO_NODE])

_STRUCTURE_NAMES = {
    "graph": "graph",
    "bipartite": "bipartite graph",
    "multiplex": "multiplex",
    "simplicial": "simplicial complex",
}


@dataclass(frozen=True, eq=False)
class Network:
    """Edges between the nodes ``0..num_nodes-1``.

    A sampled network has no self-loops or parallel edges; a parsed input may. Structures differ by
    their fields, such as ``node_sets`` or ``layers``: branch on those, not on ``structure``.
    """

    num_nodes: int
    #: C-contiguous, with one row per edge: a pair, or a simplex padded with ``NO_NODE``.
    edges: IntArray
    directed: bool = False
    #: Whether the edges are the simplices of a complex, which may include pairs.
    is_complex: bool = False
    #: ``TOP`` or ``BOTTOM`` for each node of a bipartite graph.
    node_sets: IndexArray | None = None
    #: The layer index of each edge in a multiplex.
    layers: IntArray | None = None
    #: The label of each layer, including empty ones. A range if layers are labeled by index.
    layer_labels: Sequence[Hashable] = range(0)
    #: The user's label for each node, or None if nodes are labeled by index.
    labels: Sequence[Hashable] | None = None
    #: Node attributes, each an array with one value or vector per node.
    node_data: AttributeColumns = field(default_factory=dict)
    graph_data: Mapping[Any, Any] = field(default_factory=dict)
    #: Edge attributes, each an array with one value per edge. Parsed only if the caller needs them.
    edge_data: AttributeColumns = field(default_factory=dict)
    #: The name of the edge attribute that holds the weights, if there are any.
    weight: Hashable = "weight"
    #: The node pairs whose adjacency is unobserved. They are disjoint from ``edges``.
    unknown_pairs: IntArray | None = None

    @property
    def weights(self) -> NDArray[Any] | None:
        return self.edge_data.get(self.weight)

    @property
    def edge_sizes(self) -> IntArray:
        """The number of nodes in each edge."""
        return np.asarray(np.count_nonzero(self.edges != NO_NODE, axis=1))

    @property
    def has_mixed_sizes(self) -> bool:
        """Whether some row of ``edges`` is padded."""
        return self.is_complex and bool((self.edges[:, -1] == NO_NODE).any())

    def group_edges_by_size(self) -> dict[int, IntArray]:
        """Return the unpadded edges of each size, in ascending order of size."""
        if not self.has_mixed_sizes:
            return {self.edges.shape[1]: self.edges}
        sizes = self.edge_sizes
        return {size: self.edges[sizes == size, :size] for size in np.unique(sizes).tolist()}

    @property
    def structure(self) -> Structure:
        """The public name of the network's structure."""
        if self.is_complex:
            return "simplicial"
        if self.layers is not None:
            return "multiplex"
        return "graph" if self.node_sets is None else "bipartite"

    @property
    def description(self) -> str:
        """The structure's name for messages, such as "directed bipartite graph"."""
        name = _STRUCTURE_NAMES[self.structure]
        if self.directed:
            return f"directed {name}"
        return "simple graph" if self.structure == "graph" else name

    @property
    def is_matrix_representable(self) -> bool:
        """Whether an adjacency matrix determines the network."""
        return self.layers is None and not self.is_complex

    def get_labels(self, nodes: Iterable[Any]) -> tuple[Any, ...]:
        """Return the labels of ``nodes``, such as a row of ``edges``, skipping padding."""
        labels = self.labels or range(self.num_nodes)
        return tuple(labels[node] for node in nodes if node != NO_NODE)

    def get_labeled_edges(self) -> list[tuple[Any, ...]]:
        """Return each edge as a tuple of node labels."""
        if self.labels is None and not self.has_mixed_sizes:
            return list(zip(*self.edges.T.tolist(), strict=True))
        return list(map(self.get_labels, self.edges.tolist()))

    def replace_fields(self, **changes: Any) -> Network:
        """Return a copy with ``changes``; 5x faster than ``replace``, for per-sample code."""
        result = object.__new__(Network)
        object.__setattr__(result, "__dict__", self.__dict__ | changes)
        return result

    def drop_edges(self) -> Network:
        return replace(self.select_edges(np.empty(0, np.int64)), edge_data={})

    def select_edges(self, indices: IndexArray) -> Network:
        """Return the network of the edges at ``indices``, with their layers and attributes."""
        return replace(
            self,
            edges=self.edges.take(indices, axis=0),
            layers=None if self.layers is None else self.layers.take(indices),
            edge_data={name: values.take(indices) for name, values in self.edge_data.items()},
        )

    def relabel_nodes(self, new_indices: IntArray) -> Network:
        """Return the unlabeled network in which node i becomes ``new_indices[i]``."""
        old_indices = new_indices.argsort()
        return replace(
            self,
            edges=relabel_edges(self.edges, new_indices),
            unknown_pairs=None
            if self.unknown_pairs is None
            else new_indices.take(self.unknown_pairs),
            node_sets=None if self.node_sets is None else self.node_sets[old_indices],
            labels=None,
            node_data={name: values[old_indices] for name, values in self.node_data.items()},
        )

    def order_top_nodes_first(self) -> Network:
        if self.node_sets is None:
            return self
        return self.relabel_nodes(self.node_sets.argsort(kind="stable").argsort())

    def get_adjacent_pairs(self) -> IntArray:
        """Return the adjacent pairs, each once per layer or simplex that contains it."""
        if not self.is_complex:
            return self.edges
        edge_groups = self.group_edges_by_size().values()
        return np.concatenate([_list_simplex_pairs(simplices) for simplices in edge_groups])

    def get_pair_edge_indices(self) -> IntArray:
        """Return the index in ``edges`` of each pair from ``get_adjacent_pairs``."""
        sizes = self.edge_sizes
        size_order = sizes.argsort(kind="stable")
        return size_order.repeat((sizes * (sizes - 1) // 2)[size_order])


def _list_simplex_pairs(simplices: IntArray) -> IntArray:
    size = simplices.shape[1]
    check_memory(
        8.0 * simplices.size * size,
        f"the 1-skeleton of {len(simplices):,} simplices of size {size}",
    )
    endpoints = np.array(list(combinations(range(size), 2)), np.intp).ravel()
    return simplices.take(endpoints, axis=1).reshape(-1, 2)


def create_empty_edges(size: int = 2) -> IntArray:
    return np.empty((0, size), np.int64)


def relabel_edges(edges: IntArray, new_indices: IntArray) -> IntArray:
    """Replace node i by ``new_indices[i]``. Padding (-1) indexes the appended ``NO_NODE``."""
    return np.concatenate([new_indices, _PADDING]).take(edges)


def pad_simplices(members: IntArray, sizes: IntArray, min_width: int = 2) -> IntArray:
    """Return one padded row per simplex, from the concatenated ``members`` and the ``sizes``."""
    width = int(sizes.max(initial=min_width))
    check_memory(
        9.0 * len(sizes) * width, f"an array of {len(sizes):,} simplices of size up to {width:,}"
    )
    rows = np.full((len(sizes), width), NO_NODE)
    rows[np.arange(width) < sizes[:, None]] = members
    return rows
