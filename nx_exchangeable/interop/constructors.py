"""Public conversions between lists of layers or simplices and the generators' output format."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import (
    NO_NODE,
    AttributeColumns,
    IntArray,
    Network,
    create_empty_edges,
    relabel_edges,
)
from ..core.row_operations import simplify_network, sort_endpoints
from .adapter import drop_keys
from .attributes import SIMPLICES_KEY
from .columns import as_column, build_label_index
from .dispatch import get_writer_module, is_network
from .options import ReadOptions
from .reader import ParsedInput
from .simplification import simplify_input, warn_lost_attributes
from .snapshot import Snapshot
from .writer import write_network

_SIMPLICIAL_OPTIONS = ReadOptions(structure="simplicial")


def simplices(G: Any) -> list[tuple[Any, ...]]:
    """Return the top simplices of a simplicial complex, as tuples of nodes.

    Simplices are preserved by copying, ``relabel_nodes`` and GraphML. A subgraph keeps a
    simplex only if it contains all of its nodes and edges.

    Parameters
    ----------
    G : network
        A complex of any type that the generators or :func:`from_simplices` return.

    Returns
    -------
    list of tuple
        The nodes of each top simplex.

    Raises
    ------
    ParameterError
        If ``G`` stores no simplices, or merges several complexes whose simplex indices collide.

    Examples
    --------
    >>> K = nxe.from_simplices(["abc", "bcd"])
    >>> nxe.simplices(K.subgraph("bcd"))
    [('b', 'c', 'd')]
    """
    network = ParsedInput(G, _SIMPLICIAL_OPTIONS).network
    return network.get_labeled_edges()


def _index_labels(labels: list[Any]) -> tuple[Mapping[Any, int], Sequence[Hashable] | None]:
    """Return the index of each of the unique ``labels``, and the value for ``Network.labels``."""
    label_index = build_label_index(labels)
    if label_index:
        return label_index, labels
    return {label: int(label) for label in labels}, None


def from_simplices(
    rows: Iterable[Iterable[Hashable]],
    *,
    nodes: Iterable[Hashable] | None = None,
    create_using: Any = None,
) -> Any:
    """Build a simplicial complex from its top simplices, in the generators' output format.

    Parameters
    ----------
    rows : iterable of iterables, array, DataFrame or complex
        The nodes of each simplex, one or more. Duplicate simplices are merged, and a simplex that
        is a face of another is kept. In an array or a DataFrame, pad smaller simplices with
        trailing -1 or NaN.
    nodes : iterable, optional
        All nodes of the complex. Needed only if some nodes are in no simplex.
    create_using : class or graph, optional
        As for :func:`exchangeable_simplicial_complex`.

    Returns
    -------
    networkx.Graph, or the type of ``create_using``
        A graph is the 1-skeleton, from which :func:`simplices` lists the simplices.

    Raises
    ------
    ParameterError
        If a simplex has no node, a duplicate node, or a node that is not in ``nodes``.

    Examples
    --------
    >>> nxe.from_simplices([(0, 1, 2), (1, 2, 3)]).number_of_edges()
    5
    """
    if get_writer_module(type(rows)) is None and not isinstance(rows, Snapshot | str | bytes):
        rows = [tuple(row) for row in rows]
    parsed_input = ParsedInput(rows, _SIMPLICIAL_OPTIONS)
    network = parsed_input.attach_edge_data()
    edges = sort_endpoints(network)
    is_duplicate = (edges[:, 1:] == edges[:, :-1]) & (edges[:, 1:] != NO_NODE)
    is_invalid = is_duplicate.any(axis=1) | (network.edge_sizes == 0)
    if is_invalid.any():
        simplex = network.get_labels(network.edges[is_invalid.argmax()])
        raise ParameterError(
            f"each simplex in rows must have one or more distinct nodes; got {simplex!r:.60}"
        )
    simplex_nodes = network.get_labels(range(network.num_nodes))
    label_index, labels = _index_labels(
        list(dict.fromkeys(simplex_nodes if nodes is None else nodes))
    )
    if unknown_nodes := set(simplex_nodes).difference(label_index):
        raise ParameterError(
            f"nodes must contain every node in rows; {unknown_nodes.pop()!r:.60} is missing"
        )
    node_indices = _lookup_node_indices(network, label_index)
    complex_ = replace(
        network,
        num_nodes=len(label_index),
        edges=relabel_edges(edges, node_indices),
        labels=labels,
        node_data=_merge_columns([(node_indices, _get_node_data(parsed_input))], len(label_index)),
    )
    return write_network(simplify_network(complex_, keep_singletons=True)[0], create_using)


def _get_node_data(parsed_input: ParsedInput) -> AttributeColumns:
    """Return the node data without ``SIMPLICES_KEY``, which would mark the output as a complex."""
    return drop_keys(parsed_input.adapter.get_node_data(), [SIMPLICES_KEY])


def _lookup_node_indices(network: Network, label_index: Mapping[Any, int]) -> IntArray:
    """Return the index in ``label_index`` of each node of ``network``."""
    labels = network.labels or range(network.num_nodes)
    return np.fromiter(map(label_index.__getitem__, labels), np.int64, len(labels))


def _merge_columns(
    parts: Iterable[tuple[IntArray, AttributeColumns]], length: int
) -> dict[Any, Any]:
    """Merge ``parts``, each a pair (row indices, columns), into columns of ``length`` rows."""
    merged: dict[Any, Any] = {}
    for rows, columns in parts:
        for name, values in columns.items():
            is_present = np.array([value is not None for value in values], bool)
            column = merged.setdefault(name, np.full(length, None))
            column[rows[is_present]] = values[is_present]
    return {name: as_column(values) for name, values in merged.items()}


def from_layers(
    graphs: Sequence[Any] | Mapping[Hashable, Any],
    *,
    directed: bool | None = None,
    create_using: Any = None,
) -> Any:
    """Build a multiplex from its layers, in the generators' output format.

    Parameters
    ----------
    graphs : list or mapping of networks
        Each layer is identified by its index or key. Nodes are matched by label. Self-loops are
        dropped and parallel edges are merged; node and edge attributes are preserved.
    directed : bool, optional
        Required for edge lists and triangular matrices. False reads digraphs as undirected.
    create_using : class or graph, optional
        As for :func:`exchangeable_multiplex`.

    Returns
    -------
    networkx.MultiGraph, networkx.MultiDiGraph, or the type of ``create_using``
        The layer of each edge is both its key and its attribute ``layer``.

    Raises
    ------
    ParameterError
        If some layers are directed and others are not.

    Examples
    --------
    >>> M = nxe.from_layers({"work": nx.path_graph(3), "lunch": nx.path_graph(2)})
    >>> list(M.edges(data="layer"))
    [(0, 1, 'work'), (0, 1, 'lunch'), (1, 2, 'work')]
    """
    if is_network(graphs):
        raise TypeError(
            f"graphs must be a list or a mapping of networks; got a single {type(graphs).__name__}"
        )
    graphs_by_name = dict(graphs.items()) if hasattr(graphs, "items") else None
    options = ReadOptions(directed=directed, structure="graph")
    layer_graphs = graphs if graphs_by_name is None else graphs_by_name.values()
    parsed_inputs = [ParsedInput(G, options) for G in layer_graphs]
    simplified = [simplify_input(parsed_input) for parsed_input in parsed_inputs]
    for each in simplified:
        warn_lost_attributes(each.lost_attributes)
    layers = [each.network for each in simplified]
    if len(directions := {layer.directed for layer in layers}) > 1:
        raise ParameterError(
            "graphs must be all directed or all undirected; got "
            f"{sum(layer.directed for layer in layers)} directed layers out of {len(layers)}. Pass "
            "directed=False to ignore directions, or make all layers directed (directed=True reads "
            "a symmetric matrix as directed)"
        )
    labels_by_layer = (layer.get_labels(range(layer.num_nodes)) for layer in layers)
    label_index, labels = _index_labels(list(dict.fromkeys(chain.from_iterable(labels_by_layer))))
    node_indices = [_lookup_node_indices(layer, label_index) for layer in layers]
    layer_edges = [
        indices.take(layer.edges) for indices, layer in zip(node_indices, layers, strict=True)
    ]
    edge_layers = np.arange(len(layers)).repeat(list(map(len, layer_edges)))
    node_data = zip(node_indices, map(_get_node_data, parsed_inputs), strict=True)
    multiplex = Network(
        len(label_index),
        np.concatenate([create_empty_edges(), *layer_edges]),
        any(directions),
        layers=edge_layers,
        layer_labels=range(len(layers)) if graphs_by_name is None else list(graphs_by_name),
        labels=labels,
        node_data=_merge_columns(node_data, len(label_index)),
        edge_data=_merge_edge_data(layers, edge_layers),
    )
    return write_network(simplify_network(multiplex)[0], create_using)


def _merge_edge_data(layers: Sequence[Network], edge_layers: IntArray) -> AttributeColumns:
    """Merge the edge data of ``layers``. If any is weighted, unweighted layers get weight 1."""
    is_weighted = any(layer.weights is not None for layer in layers)
    parts = []
    for layer_index, layer in enumerate(layers):
        unit_weights = {layer.weight: np.ones(len(layer.edges), np.int64)} if is_weighted else {}
        parts.append(
            (np.flatnonzero(edge_layers == layer_index), {**unit_weights, **layer.edge_data})
        )
    merged = _merge_columns(parts, len(edge_layers))
    if is_weighted:  # convert to a single numeric dtype
        merged[layers[0].weight] = np.array(merged[layers[0].weight].tolist())
    return merged
