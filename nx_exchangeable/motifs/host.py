"""The host graph in which motifs are counted, with ranked nodes and integer-encoded types.

The terms are those of ``typed.pxd``. An *edge code* encodes the type of the arc in each direction,
relative to one endpoint; code 0 means no edge. A node's *color* is the index of its type.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._kernels.ranking import RankedGraph
from .._kernels.typed_graph import PatternCodec, TypedGraph, find_edge_indices
from ..core.network import IndexArray, IntArray, Network
from ..core.row_operations import find_unique_rows
from ..interop.type_attributes import TypeAttributes
from .patterns import Motif, get_pattern_types
from .ranking import build_ranked_graph
from .type_sets import NO_TYPE, TypeColumn, TypeSet, sort_unique_types

# Replaces every type that no motif requires. No attribute value maps to it.
_OTHER_TYPE: TypeSet = frozenset([None])


class RequiredTypes(NamedTuple):
    """The types that a count must distinguish. None means all types."""

    edge_types: Collection[TypeSet] | None = None
    node_types: Collection[TypeSet] | None = None

    @classmethod
    def from_motifs(cls, motifs: Iterable[Motif]) -> RequiredTypes:
        items = [item for motif in motifs for item in get_pattern_types(motif.pattern).items()]
        return cls(
            {type_ for (i, j), type_ in items if i != j},
            {type_ for (i, j), type_ in items if i == j},
        )


class TypeEncoding(NamedTuple):
    """The types that edge codes and colors represent, in the order of `sort_unique_types`."""

    #: Entry 0 is None, which means no arc.
    edge_types: tuple[TypeSet | None, ...]
    #: Per edge code, the index in ``edge_types`` of the outgoing arc's type.
    arc_type_indices: tuple[int, ...]
    #: Per edge code, the code of the same edge relative to its other endpoint.
    reverse_codes: tuple[int, ...]
    node_types: tuple[TypeSet, ...] = (NO_TYPE,)

    @property
    def codec(self) -> PatternCodec:
        return _get_codec(self.reverse_codes, len(self.node_types))


_get_codec = lru_cache(maxsize=32)(PatternCodec)
_UNDIRECTED_ENCODING = TypeEncoding((None, NO_TYPE), (0, 1), (0, 1))
# The edge codes equal `RankedGraph.direction_bits`: out, in and mutual.
_DIRECTED_ENCODING = TypeEncoding((None, NO_TYPE), (0, 1, 0, 1), (0, 2, 1, 3))


class TypedHost(NamedTuple):
    """A ranked graph with its node colors and edge codes, relative to the lower endpoint."""

    ranked_graph: RankedGraph
    encoding: TypeEncoding
    edge_codes: IndexArray
    colors: IndexArray

    def to_typed_graph(self) -> TypedGraph:
        return TypedGraph(self.ranked_graph, self.encoding.codec, self.edge_codes, self.colors)

    def get_edge_codes(self, sources: IntArray, targets: IntArray) -> IntArray:
        """Return the code of the edge from each source to its target, or 0 if there is none."""
        edge_indices = find_edge_indices(self.ranked_graph, np.column_stack([sources, targets]))
        codes = np.where(edge_indices < 0, 0, self.edge_codes[edge_indices])
        return np.where(sources < targets, codes, np.take(self.encoding.reverse_codes, codes))


class HostGraph:
    """A network's adjacent pairs (self-loops and parallel edges included) and its type columns."""

    def __init__(
        self,
        network: Network,
        edge_types: TypeColumn | None,
        node_types: TypeColumn | None,
        n_jobs: int | None = 1,
    ) -> None:
        self.ranked_graph = build_ranked_graph(network, n_jobs)
        self.num_nodes = network.num_nodes
        self._network, self._edge_types, self._node_types = network, edge_types, node_types

    @classmethod
    def from_network(
        cls, network: Network, type_attributes: TypeAttributes, n_jobs: int | None = 1
    ) -> HostGraph:
        edge_types = node_types = None
        if (
            type_attributes.edge is not None
            and (values := type_attributes.get_edge_types(network)) is not None
        ):
            edge_types = TypeColumn.from_values(
                values[network.get_pair_edge_indices()] if network.is_complex else values
            )
        if type_attributes.node is not None and type_attributes.node in network.node_data:
            node_types = TypeColumn.from_values(network.node_data[type_attributes.node])
        return cls(network, edge_types, node_types, n_jobs)

    def __reduce__(self) -> tuple[Any, ...]:
        """Omit the user's labels and attributes, which another process may fail to unpickle."""
        network = Network(self.num_nodes, self._network.get_adjacent_pairs())
        return HostGraph, (network, self._edge_types, self._node_types)

    def encode_types(self, directed: bool, required: RequiredTypes) -> TypedHost:
        """Encode the ``required`` types, and the edge directions if ``directed`` is true."""
        edge_codes: IndexArray
        if self._edge_types is not None and required.edge_types != set():
            encoding, edge_codes = self._encode_edge_types(
                self._edge_types, directed, required.edge_types
            )
        elif directed:
            encoding, edge_codes = _DIRECTED_ENCODING, self.ranked_graph.direction_bits
        else:
            encoding = _UNDIRECTED_ENCODING
            edge_codes = np.ones_like(self.ranked_graph.direction_bits)
        colors = np.zeros(self.num_nodes, np.int32)
        if self._node_types is not None and required.node_types != set() and self.num_nodes:
            node_types, type_indices = _factorize_types(self._node_types, required.node_types)
            colors[self.ranked_graph.rank] = type_indices
            encoding = encoding._replace(node_types=node_types)
        return TypedHost(self.ranked_graph, encoding, edge_codes, colors)

    def _encode_edge_types(
        self, column: TypeColumn, directed: bool, required: Collection[TypeSet] | None
    ) -> tuple[TypeEncoding, IntArray]:
        endpoints = self.ranked_graph.rank.take(self._network.get_adjacent_pairs()).astype(np.int64)
        edge_indices = find_edge_indices(self.ranked_graph, endpoints)
        # Edge e has the arcs 2e, from its lower endpoint, and 2e + 1.
        arcs = 2 * edge_indices + (directed & (endpoints[:, 0] > endpoints[:, 1]))
        arcs, type_indices = arcs[edge_indices >= 0], column.indices[edge_indices >= 0]
        num_edges = len(self.ranked_graph.direction_bits)
        arc_column = _merge_parallel_types(column.types, type_indices, arcs, 2 * num_edges)
        types, type_indices = _factorize_types(arc_column, required)
        arc_type_pairs = np.zeros((num_edges, 2), np.int64)
        arc_type_pairs.put(arcs, type_indices + 1)
        if not directed:
            arc_type_pairs[:, 1] = arc_type_pairs[:, 0]
        all_pairs = np.concatenate([[[0, 0]], arc_type_pairs, arc_type_pairs[:, ::-1]])
        pairs, edge_codes = find_unique_rows(all_pairs)
        # The set of pairs is closed under reversal, so sorting the reversed pairs gives the map.
        reverse_codes = tuple(np.lexsort(pairs.T).tolist())
        encoding = TypeEncoding((None, *types), tuple(pairs[:, 0].tolist()), reverse_codes)
        return encoding, edge_codes[1 : 1 + num_edges]


def _merge_parallel_types(
    types: list[TypeSet], type_indices: IntArray, arcs: IntArray, num_arcs: int
) -> TypeColumn:
    """Return, for each entry of ``arcs``, the union of the types of all its parallel arcs."""
    type_by_arc = np.zeros(num_arcs, np.int64)
    type_by_arc[arcs] = type_indices
    differs = type_by_arc[arcs] != type_indices
    extra_types: dict[int, set[Any]] = defaultdict(set)
    for arc, type_index in zip(arcs[differs].tolist(), type_indices[differs].tolist(), strict=True):
        extra_types[arc] |= types[type_index]
    mixed_arcs = np.fromiter(extra_types, np.int64, len(extra_types))
    unions = [
        types[i] | extra
        for i, extra in zip(type_by_arc[mixed_arcs].tolist(), extra_types.values(), strict=True)
    ]
    type_by_arc[mixed_arcs] = len(types) + np.arange(len(mixed_arcs))
    return TypeColumn(types + unions, type_by_arc[arcs])


def _factorize_types(
    column: TypeColumn, required: Collection[TypeSet] | None
) -> tuple[tuple[TypeSet, ...], IntArray]:
    """Return the sorted unique types in ``column``, and the index of each entry's type in them."""
    used_indices = np.flatnonzero(np.bincount(column.indices))
    types = [column.types[i] for i in used_indices.tolist()]
    if required is not None:
        types = [type_ if type_ in required else _OTHER_TYPE for type_ in types]
    unique_types = sort_unique_types(types)
    index_by_type = {type_: i for i, type_ in enumerate(unique_types)}
    new_indices = np.zeros(len(column.types), np.int64)
    new_indices[used_indices] = [index_by_type[type_] for type_ in types]
    return unique_types, new_indices.take(column.indices)
