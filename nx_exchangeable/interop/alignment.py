"""Alignment of an input network with the nodes and structure of an ensemble."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import TOP, IndexArray, Network, relabel_edges
from .bipartite import mask_same_set_edges
from .columns import as_integer_labels
from .dispatch import is_network
from .input_format import InputFormat
from .options import ReadOptions
from .reader import ParsedInput
from .snapshot import Snapshot


def read_aligned_network(G: Any, empty_network: Network, options: ReadOptions) -> Network:
    """Read ``G`` with the node sets and layers of ``empty_network``.

    ``G`` must have the size and structure of ``empty_network``.
    """
    parsed_input = parse_input_like(G, empty_network, options)
    is_matrix = empty_network.is_matrix_representable
    detected = parsed_input.detect_stored_structure() if is_matrix else parsed_input.network
    if options.structure == "auto" and is_matrix and not detected.is_matrix_representable:
        raise ParameterError(
            f"G must be a {empty_network.description}, like the ensemble's samples; got a "
            f"{detected.description}"
        )
    network = align_nodes(empty_network, parsed_input.network, parsed_input.adapter.has_node_list)
    actual = network.num_nodes, network.directed, network.edges.shape[1]
    expected = empty_network.num_nodes, empty_network.directed, empty_network.edges.shape[1]
    # A sample of a complex with mixed simplex sizes may have no simplex of the largest size.
    if actual[:2] != expected[:2] or actual[2] > expected[2]:
        raise ParameterError(
            f"G must have the ensemble's (number of nodes, directed, edge size) = {expected}; got "
            f"{actual}"
        )
    has_labels = None not in (network.labels, empty_network.labels)
    if has_labels and network.labels is not empty_network.labels:
        raise ParameterError(
            f"G must have the node labels of the observed network, {empty_network.labels!r:.60}; "
            f"got {network.labels!r:.60}"
        )
    if empty_network.node_sets is not None:
        network = _align_node_sets(empty_network.node_sets, network, detected.node_sets)
    if network.layers is not None:
        num_layers = len(empty_network.layer_labels)
        if (num_used_layers := network.layers.max(initial=0) + 1) > num_layers:
            raise ParameterError(
                f"G must have at most the ensemble's {num_layers} layers; got {num_used_layers} "
                "layers"
            )
    return replace(
        network, node_sets=empty_network.node_sets, layer_labels=empty_network.layer_labels
    )


def _align_node_sets(
    node_sets: IndexArray, network: Network, input_node_sets: IndexArray | None
) -> Network:
    """Return ``network`` with every edge between the two ``node_sets``.

    If necessary, reorder the nodes so that ``input_node_sets`` coincides with ``node_sets``.
    """
    if not mask_same_set_edges(network, node_sets).any():
        return network
    if input_node_sets is not None and np.array_equal(np.sort(input_node_sets), node_sets):
        reordered = replace(network, node_sets=input_node_sets).order_top_nodes_first()
        if not mask_same_set_edges(reordered, node_sets).any():
            return reordered
    edge = network.get_labels(network.edges[mask_same_set_edges(network, node_sets).argmax()])
    raise ParameterError(
        f"G must be bipartite with {np.count_nonzero(node_sets == TOP)} top nodes, like the "
        f"ensemble's samples; got the edge {edge!r:.60} within one node set. The top nodes come "
        "first, unless a node attribute of G defines the node sets"
    )


def parse_input_like(G: Any, empty_network: Network, options: ReadOptions) -> ParsedInput:
    """Parse ``G``, with the structure and directedness of ``empty_network`` as defaults."""
    structure: str = empty_network.structure
    if empty_network.is_matrix_representable:
        structure = "bipartite" if _is_biadjacency(G, empty_network) else "graph"
    options = replace(
        options,
        structure=structure,
        top_nodes=None,
        layer=options.layer if structure == "multiplex" else "layer",
        is_inherited=True,
        directed=False if options.directed is False and structure != "bipartite" else None,
        default_directed=None if structure == "bipartite" else empty_network.directed,
    )
    return ParsedInput(G, options)


def _is_biadjacency(G: Any, empty_network: Network) -> bool:
    """Return whether ``G`` is a matrix with one row per top node and one column per bottom node."""
    if isinstance(G, Snapshot):
        return G._adapter.input_format is InputFormat.BIADJACENCY
    if empty_network.node_sets is None or (is_network(G) and not hasattr(G, "nnz")):
        return False
    is_nested_list = isinstance(G, list) and G and isinstance(G[0], list)
    shape = (len(G), len(G[0])) if is_nested_list else getattr(G, "shape", None)
    return shape == tuple(np.bincount(empty_network.node_sets, minlength=2))


def align_nodes(empty_network: Network, network: Network, has_node_list: bool) -> Network:
    """Reindex ``network`` with the node indices of ``empty_network``, if the labels allow it.

    If ``has_node_list`` is False, ``network`` lacks its isolated nodes.
    """
    omits_isolated_nodes = not has_node_list and network.num_nodes < empty_network.num_nodes
    if network.num_nodes != empty_network.num_nodes and not omits_isolated_nodes:
        return network
    indices = as_integer_labels(network.labels)
    if empty_network.labels is not None:
        label_index = dict(zip(empty_network.labels, range(empty_network.num_nodes), strict=True))
        labels = network.get_labels(range(network.num_nodes))
        indices = np.array([label_index.get(label, -1) for label in labels])
    if indices is None or not ((indices >= 0) & (indices < empty_network.num_nodes)).all():
        return replace(network, num_nodes=empty_network.num_nodes)
    edges = relabel_edges(network.edges, indices.astype(np.int64))
    node_data = {name: values[indices.argsort()] for name, values in network.node_data.items()}
    network = replace(network, edges=edges, node_data=node_data)
    return replace(network, num_nodes=empty_network.num_nodes, labels=empty_network.labels)
