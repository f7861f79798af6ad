"""networkx graphs."""

import gc
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, compress
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .._kernels.networkx_reader import LabelIndex, read_adjacency_edges
from .._kernels.networkx_writer import build_neighbor_dicts, create_empty_dicts
from ..core.network import IntArray, Network
from ..core.row_operations import find_unique_rows, sort_endpoints
from .adapter import InputAdapter, drop_keys, get_class, merge_graph_data
from .attributes import encode_structure, flatten_vector_columns, get_layer_column
from .capabilities import OutputCapabilities
from .columns import (
    MUTABLE_TYPES,
    as_object_array,
    collect_keys,
    copy_mutable_items,
    extract_column,
    fill_attribute_dicts,
    has_mutable_values,
    is_index_permutation,
)
from .options import ReadOptions

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=400, bytes_per_edge=250, accepts_instances=True, supports_node_data=True
)

_BUILTIN_CLASSES = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph


def check_output_type(create_using: Any, empty_network: Network) -> str | None:
    G = _get_cached_instance(create_using) if isinstance(create_using, type) else create_using
    is_multiplex = empty_network.layers is not None
    suggested_class = f"nx.{'Multi' * is_multiplex}{'Di' * empty_network.directed}Graph"
    if nx.is_frozen(G):
        return "is frozen or a view, and cannot be modified"
    if G.is_directed() != empty_network.directed:
        directedness = "a directed" if empty_network.directed else "an undirected"
        return f"cannot represent {directedness} graph; use {suggested_class}"
    if is_multiplex and not G.is_multigraph():
        return f"cannot represent edges in several layers; use {suggested_class}"
    return None


@lru_cache
def _get_cached_instance(cls: type) -> Any:
    """Return a shared empty instance of ``cls``.

    Constructing a graph goes through networkx's dispatch, which is slow relative to a small sample.
    """
    return cls()


def write_network(create_using: Any, network: Network) -> Any:
    return _build_graph(create_using, encode_structure(network), [])


def _build_graph(create_using: Any, network: Network, node_dicts: list[dict[Any, Any]]) -> Any:
    G = create_using() if create_using in _BUILTIN_CLASSES else nx.empty_graph(0, create_using)
    G.graph.update(network.graph_data)
    labels = list(range(network.num_nodes) if network.labels is None else network.labels)
    with _pause_garbage_collection():
        node_dicts = list(map(dict.copy, node_dicts)) or create_empty_dicts(len(labels))
        fill_attribute_dicts(flatten_vector_columns(network.node_data), node_dicts)
        edge_dicts = fill_attribute_dicts(network.edge_data, create_empty_dicts(len(network.edges)))
        fill_graph = _fill_graph_dicts if type(G) in _BUILTIN_CLASSES else _fill_graph
        fill_graph(G, network, labels, node_dicts, edge_dicts)
    return G


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disable the garbage collector, which millions of new dicts would trigger needlessly."""
    # If it is already disabled, another thread may be about to enable it: do not disable it again.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _fill_graph(
    G: Any, network: Network, labels: list[Any], node_dicts: list[Any], edge_dicts: list[Any]
) -> None:
    """Fill ``G`` through its public methods, which a subclass may override."""
    G.add_nodes_from(zip(labels, node_dicts, strict=True))
    edge_columns = [[labels[node] for node in column] for column in network.edges.T.tolist()]
    if network.layers is not None and G.is_multigraph():
        edge_columns.append(get_layer_column(network).tolist())
    G.add_edges_from(zip(*edge_columns, edge_dicts, strict=True))


def _fill_graph_dicts(
    G: Any, network: Network, labels: list[Any], node_dicts: list[Any], edge_dicts: list[Any]
) -> None:
    """Fill the dicts of a built-in class directly, several times faster than ``_fill_graph``."""
    pairs, values = network.edges, edge_dicts
    if G.is_multigraph() and network.layers is None:
        values = [{0: data} for data in edge_dicts]
    elif G.is_multigraph():
        pairs, pair_indices = find_unique_rows(sort_endpoints(network))
        values, keys = create_empty_dicts(len(pairs)), get_layer_column(network).tolist()
        for pair_index, key, data in zip(pair_indices.tolist(), keys, edge_dicts, strict=True):
            values[pair_index][key] = data

    G._node.update(zip(labels, node_dicts, strict=True))
    adjacencies = [(G._succ, (0,)), (G._pred, (1,))] if network.directed else [(G._adj, (0, 1))]
    for adjacency, endpoints in adjacencies:
        neighbor_dicts = build_neighbor_dicts(labels, pairs, values, endpoints)
        adjacency.update(zip(labels, neighbor_dicts, strict=True))


def create_adapter(G: Any, options: ReadOptions) -> InputAdapter:
    return _NetworkxAdapter(G)


class _NetworkxAdapter(InputAdapter):
    """A networkx graph. Labels 0..n-1 are their own indices; others follow the node order."""

    is_graph = True

    def __init__(self, G: Any) -> None:
        self._G, self.cls, self._graph_data = G, type(G), G.graph
        self._is_multigraph, self._is_directed = G.is_multigraph(), G.is_directed()
        self._nodes = list(G)
        self._labels = None if is_index_permutation(self._nodes) else self._nodes
        self.network = Network(
            len(self._nodes), self._read_edges(), self._is_directed, labels=self._labels
        )

    def _read_edges(
        self, edge_dicts: list[Any] | None = None, keys: list[Any] | None = None
    ) -> IntArray:
        G, nodes, adjacency = self._G, self._nodes, self._G.adjacency()
        # Iterating over a view is ten times slower than reading its parent's dicts and calling the
        # filter once per edge.
        edge_filter: Any = getattr(G._adj, "EDGE_OK", None)
        is_unfiltered = edge_filter is nx.filters.no_filter
        reads_parent = is_unfiltered or (edge_filter and not self._is_multigraph)
        if reads_parent:
            adjacency = zip(nodes, map(G._adj._atlas.__getitem__, nodes), strict=True)
        label_index = None
        if self._labels or reads_parent:
            label_index = LabelIndex(
                nodes, np.arange(len(nodes)) if self._labels else np.array(nodes, int)
            )
        graph_flags = self._is_directed, self._is_multigraph
        pairs = read_adjacency_edges(adjacency, label_index, *graph_flags, edge_dicts, keys)
        if not reads_parent or is_unfiltered:
            return pairs
        endpoints = as_object_array(self._labels or sorted(nodes)).take(pairs.T).tolist()
        is_visible = list(map(bool, map(edge_filter, *endpoints, strict=True)))
        if edge_dicts is not None:
            edge_dicts[:] = compress(edge_dicts, is_visible)
        return pairs.compress(is_visible, axis=0)

    @cached_property
    def _node_positions(self) -> IntArray | None:
        """Each node's position in the graph's node order, or None if that equals its index."""
        if self._labels or self._nodes == list(range(len(self._nodes))):
            return None
        return np.argsort(self._nodes)

    @cached_property
    def _node_dicts(self) -> list[Any]:
        """The node attribute dicts, in the graph's node order."""
        return [data for _, data in self._G.nodes(data=True)]

    @cached_property
    def _edge_dicts(self) -> list[Any]:
        dicts: list[Any] = []
        self._read_edges(dicts)
        return dicts

    @cached_property
    def _node_attributes(self) -> list[Any]:
        return collect_keys(filter(None, self._node_dicts))

    def list_node_attributes(self) -> Collection[Any]:
        return self._node_attributes

    def get_node_attribute(self, name: Hashable) -> NDArray[Any] | None:
        values = extract_column(self._node_dicts, name) if name in self._node_attributes else None
        if values is None or self._node_positions is None:
            return values
        return np.asarray(values[self._node_positions])

    def list_edge_attributes(self) -> Collection[Any]:
        if type(self._G._adj) is dict and not self._is_multigraph:
            # Most graphs have no edge attributes, and this check is several times faster.
            adjacent_edge_dicts = (row.values() for row in self._G._adj.values())
            if not any(chain.from_iterable(adjacent_edge_dicts)):
                return []
        return collect_keys(filter(None, self._edge_dicts))

    def get_edge_attribute(self, name: Hashable) -> NDArray[Any] | None:
        return extract_column(self._edge_dicts, name)

    def peek_edge_attributes(self) -> Collection[Any]:
        return next((list(data) for _, _, data in self._G.edges(data=True)), [])

    def get_layer_attribute(self, name: Hashable) -> NDArray[Any] | None:
        if self._is_multigraph:
            return self.get_edge_attribute(name)
        # In a simple graph, an attribute that only some edges have is ordinary edge data.
        has_attribute = (name in data for _, _, data in self._G.edges(data=True))
        if len(self.network.edges) and all(has_attribute):
            return self.get_edge_attribute(name)
        return None

    def get_layer_keys(self) -> NDArray[Any] | None:
        """Return a multigraph's edge keys if they are layer names, not edge ids from a file."""
        if not (self._is_multigraph and len(self.network.edges)):
            return None
        if not isinstance(next(iter(self._G.edges))[2], str):
            return None
        keys: list[Any] = []
        self._read_edges(keys=keys)
        unique_keys = set(keys)
        if not all(isinstance(key, str) and not key.isdigit() for key in unique_keys):
            return None
        if len(unique_keys) == len(keys) and all(any(map(str.isdigit, key)) for key in keys):
            return None  # edge ids, such as "e0" and "e1"
        return as_object_array(keys)

    def format_node_values(self, values: NDArray[Any]) -> Mapping[Hashable, Any]:
        ordered_values = values if self._node_positions is None else values[self._nodes]
        return dict(zip(self._nodes, ordered_values.tolist(), strict=True))

    def copy_input(self) -> Any:
        # Nodes may compare by identity, and other attribute values may not be copyable.
        dicts = [self._graph_data, *self._node_dicts, *self._edge_dicts]
        values = (x for data in dicts for x in data.values() if not isinstance(x, MUTABLE_TYPES))
        shared = {id(each): each for each in chain(self._nodes, values)}
        shared[id(getattr(self._G, "__networkx_cache__", self))] = {}
        return deepcopy(self._G, shared)

    def _detach_input(self, omitted_attributes: Collection[str]) -> None:
        dicts = self._node_dicts
        if omitted_attributes:
            dicts = [drop_keys(data, omitted_attributes) for data in dicts]
        values = chain.from_iterable(map(dict.values, map(dict, filter(None, dicts))))
        self._has_mutable_node_data = has_mutable_values(values)
        self._node_dicts = [
            *map(copy_mutable_items if self._has_mutable_node_data else dict, dicts)
        ]
        self._graph_data = drop_keys(self._graph_data, omitted_attributes)
        self._undirected_class = self._G.to_undirected_class()
        self._G, self._edge_dicts = None, []

    def can_build_output(self, create_using: Any) -> bool:
        return issubclass(get_class(create_using), nx.Graph)

    def build_output(self, network: Network, create_using: Any) -> Any:
        if self._node_positions is not None:
            network = network.relabel_nodes(self._node_positions)
        graph_data = merge_graph_data(self._graph_data, network.graph_data)
        network = replace(network, labels=self._nodes, graph_data=graph_data)
        output_type = self._select_output_class(network) if create_using is None else create_using
        node_dicts = self._node_dicts
        if self._has_mutable_node_data:
            node_dicts = list(map(copy_mutable_items, node_dicts))
        return _build_graph(output_type, network, node_dicts)

    def _select_output_class(self, network: Network) -> Any:
        """Return the input's class, or a related class if it cannot represent ``network``."""
        if network.layers is not None and not self._is_multigraph:
            has_overlap = len(find_unique_rows(sort_endpoints(network))[0]) < len(network.edges)
            if has_overlap:
                return nx.MultiDiGraph if network.directed else nx.MultiGraph
        return self.cls if network.directed == self._is_directed else self._undirected_class
