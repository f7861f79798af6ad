"""Conversion between a network and the sampler's schemas, edges and degrees.

Each edge has a *type*: its size, the layers that contain it, and so on. Types are partitioned into
*parts*. No two edges of one part may join the same nodes, and different parts are independent. A
multiplex has either one part with a type for each set of layers, or one part per layer; a complex
has one part per simplex size. Each part has one ``EdgeSchema``, and is sampled by one chain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from .edge_schema import EdgesByType, EdgeSchema
from .errors import ParameterError
from .grouping import split_by_label
from .network import BOTTOM, NO_NODE, TOP, IntArray, Network, create_empty_edges
from .row_operations import find_unique_rows, isin_rows, orient_bipartite_edges

#: For each layer, 1 if a node pair is adjacent in it and 0 otherwise.
type Multilink = tuple[int, ...]


class EdgeType(NamedTuple):
    """The network edges that one sampler edge represents."""

    size: int = 2
    #: The layers of a multiplex that contain the edge.
    layers: tuple[int, ...] = ()
    #: Whether the edge represents two reciprocal arcs.
    is_mutual: bool = False
    #: The node set of the first endpoint, in a bipartite graph.
    source_node_set: int = TOP

    @classmethod
    def from_multilink(cls, multilink: Multilink) -> EdgeType:
        return cls(layers=tuple(layer for layer, bit in enumerate(multilink) if bit))

    def to_multilink(self, num_layers: int) -> Multilink:
        return tuple(int(layer in self.layers) for layer in range(num_layers))

    @property
    def multiplicity(self) -> int:
        """The number of network edges per sampler edge."""
        return max(len(self.layers), 1) * (2 if self.is_mutual else 1)


class EdgePartition:
    """The edge types, by part, of networks with the nodes and structure of ``empty_network``."""

    def __init__(self, empty_network: Network, parts: Sequence[Sequence[EdgeType]]) -> None:
        self.empty_network, self.parts = empty_network, parts
        self.edge_types = [edge_type for part in parts for edge_type in part]
        self.schemas = [_build_schema(empty_network, part) for part in parts]
        default_type = EdgeType(empty_network.edges.shape[1])
        self._is_single_type = self.edge_types == [default_type] and empty_network.layers is None

    @classmethod
    def from_network(
        cls, network: Network, *, independent_layers: bool = False, mutual_pairs: bool = False
    ) -> EdgePartition:
        """Create the partition of the edge types that occur in a simplified network.

        With ``mutual_pairs``, two reciprocal arcs form one edge of a separate type.
        """
        types = list(_group_edges_by_type(network, not independent_layers, mutual_pairs))
        if mutual_pairs and types:
            types = [EdgeType(), EdgeType(is_mutual=True)]
        if independent_layers or network.is_complex:
            return cls(network.drop_edges(), [[edge_type] for edge_type in types])
        return cls(network.drop_edges(), [types] if types else [])

    def _group_edges(self, network: Network) -> dict[EdgeType, IntArray]:
        merge_layers = len(self.parts) == 1
        has_mutual_pairs = any(edge_type.is_mutual for edge_type in self.edge_types)
        return _group_edges_by_type(network, merge_layers, has_mutual_pairs)

    def has_edge_types_of(self, network: Network) -> bool:
        return not self._group_edges(network).keys() - self.edge_types

    def split_network(self, network: Network) -> list[EdgesByType]:
        """Return the edges of each part of a simplified network."""
        edges_by_type = self._group_edges(network)
        if unknown_types := edges_by_type.keys() - self.edge_types:
            if network.is_complex:
                size = unknown_types.pop().size
                raise ParameterError(f"G has simplices of {size} nodes, but the ensemble has none")
            multilink = unknown_types.pop().to_multilink(len(self.empty_network.layer_labels))
            raise ParameterError(f"G has multilinks {multilink}, but the ensemble has none")

        def get_edges(edge_type: EdgeType) -> IntArray:
            return edges_by_type.get(edge_type, create_empty_edges(edge_type.size))

        return [EdgesByType.from_arrays(list(map(get_edges, part))) for part in self.parts]

    def compute_degrees(self, network: Network) -> list[IntArray]:
        """Return a (stub classes, nodes) array for each part of a simplified network."""
        parts = zip(self.schemas, self.split_network(network), strict=True)
        return [schema.compute_degrees(*edges) for schema, edges in parts]

    def join_parts(
        self, parts: Sequence[EdgesByType], graph_data: dict[str, int | float]
    ) -> Network:
        """Build a network from the edges of each part; the inverse of ``split_network``."""
        if self._is_single_type:  # fast path: per-sample overhead dominates on small networks
            return self.empty_network.replace_fields(edges=parts[0].edges, graph_data=graph_data)
        blocks = list(self._iterate_edge_blocks(parts))
        if len(blocks) == 1:
            edges = blocks[0][0]
        else:
            edges = np.concatenate([self.empty_network.edges, *(rows for rows, _ in blocks)])
        layers = None
        if self.empty_network.layers is not None:
            block_layers = np.array([layer for _, layer in blocks], np.int64)
            layers = block_layers.repeat([len(rows) for rows, _ in blocks])
        return self.empty_network.replace_fields(edges=edges, layers=layers, graph_data=graph_data)

    def _iterate_edge_blocks(self, parts: Sequence[EdgesByType]) -> Iterator[tuple[IntArray, int]]:
        """Yield blocks of the network's edges, each with its layer index."""
        edge_groups = (edges for part in parts for edges in part.split_by_type())
        for edge_type, edges in zip(self.edge_types, edge_groups, strict=True):
            if padding := self.empty_network.edges.shape[1] - edge_type.size:
                edges = np.pad(edges, [(0, 0), (0, padding)], constant_values=NO_NODE)
            for layer in edge_type.layers or [0]:
                yield edges, layer
                if edge_type.is_mutual:
                    yield edges[:, ::-1], layer


def _build_schema(empty_network: Network, types: Sequence[EdgeType]) -> EdgeSchema:
    """Assign one stub class to each edge type, or two if its endpoints are distinguishable."""
    has_ordered_endpoints = empty_network.directed or empty_network.node_sets is not None
    class_ids = count()
    stub_classes: list[tuple[int, ...]] = []
    for edge_type in types:
        if has_ordered_endpoints and not edge_type.is_mutual:
            stub_classes.append((next(class_ids), next(class_ids)))
        else:
            stub_classes.append((next(class_ids),) * edge_type.size)
    if empty_network.directed and len(types) == 1:
        return EdgeSchema.create_directed(empty_network.num_nodes)
    ordered = has_ordered_endpoints and not any(edge_type.is_mutual for edge_type in types)
    return EdgeSchema(empty_network.num_nodes, tuple(stub_classes), ordered)


def _group_edges_by_type(
    network: Network, merge_layers: bool, mutual_pairs: bool
) -> dict[EdgeType, IntArray]:
    """Return the sampler edges of each type that occurs in a simplified network."""
    edges = network.edges
    if not len(edges):
        return {}
    node_sets = network.node_sets
    if node_sets is not None and not network.directed:
        network = replace(network, edges=orient_bipartite_edges(edges, node_sets == TOP))
    edges, type_indices, types = network.edges, np.zeros(len(edges), np.int64), [EdgeType()]
    if network.layers is not None:
        edges, layer_sets, type_indices = _find_layer_sets(network, network.layers, merge_layers)
        types = [EdgeType(layers=layers) for layers in layer_sets]
    elif mutual_pairs:
        is_mutual = isin_rows(edges, edges[:, ::-1])
        is_canonical = ~is_mutual | (edges[:, 0] < edges[:, 1])
        edges, type_indices = edges[is_canonical], is_mutual[is_canonical].astype(np.int64)
        types = [EdgeType(), EdgeType(is_mutual=True)]
    elif node_sets is None or not network.directed:
        return {EdgeType(size): rows for size, rows in network.group_edges_by_size().items()}
    if node_sets is not None and network.directed:
        type_indices = 2 * type_indices + node_sets[edges[:, 0]]
        types = [
            edge_type._replace(source_node_set=node_set)
            for edge_type in types
            for node_set in (TOP, BOTTOM)
        ]
    groups = zip(types, split_by_label(type_indices, edges), strict=False)
    return {edge_type: rows for edge_type, rows in groups if len(rows)}


def _find_layer_sets(
    network: Network, layers: IntArray, merge_layers: bool
) -> tuple[IntArray, list[tuple[int, ...]], IntArray]:
    """Return the sampler edges, the unique layer sets, and the index of each edge's layer set."""
    num_layers = len(network.layer_labels)
    if not merge_layers:
        return network.edges, [(layer,) for layer in range(num_layers)], layers
    pairs, pair_indices = find_unique_rows(network.edges)
    multilinks = np.zeros((len(pairs), num_layers), np.int8)
    multilinks[pair_indices, layers] = 1
    # With the last layer as the most significant digit, (1, 0) sorts before (0, 1).
    unique_multilinks, type_indices = find_unique_rows(multilinks[:, ::-1])
    layer_sets = [tuple(np.flatnonzero(row[::-1]).tolist()) for row in unique_multilinks]
    return pairs, layer_sets, type_indices


def compute_degree_sequences(network: Network) -> dict[str, IntArray]:
    """Return a simplified network's degrees by name: per direction, layer, node set or size."""

    def count_degrees(endpoints: IntArray) -> IntArray:
        return np.bincount(endpoints.ravel(), minlength=network.num_nodes)

    def compute_graph_degrees(edges: IntArray) -> dict[str, IntArray]:
        if network.directed:
            return {"in": count_degrees(edges[:, 1]), "out": count_degrees(edges[:, 0])}
        return {"observed": count_degrees(edges)}

    edges = network.edges
    if (layers := network.layers) is not None:
        labels = network.layer_labels
        layer_indices = (
            np.unique(layers).tolist() if isinstance(labels, range) else range(len(labels))
        )
        return {
            f"layer {labels[layer]}, {name}".removesuffix(", observed"): degrees
            for layer in layer_indices
            for name, degrees in compute_graph_degrees(edges[layers == layer]).items()
        }
    if (node_sets := network.node_sets) is not None and not network.directed:
        return {
            "top": count_degrees(edges)[node_sets == TOP],
            "bottom": count_degrees(edges)[node_sets == BOTTOM],
        }
    if network.has_mixed_sizes:
        return {
            f"size {size}": count_degrees(rows)
            for size, rows in network.group_edges_by_size().items()
        }
    return compute_graph_degrees(edges)
