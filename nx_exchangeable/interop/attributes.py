"""Encoding of node sets, layers and simplices as attributes of a graph object.

A simplicial complex is stored as its 1-skeleton. Each node lists its top simplices in one string of
"index/size" tokens. This encoding is preserved by relabeling and subgraphs, and needs no graph
attribute, which many file formats drop. Version 0.1 stored only the indices, and derived the size
from the graph attribute ``DIMENSION_KEY``.

A multiplex with named layers stores the order of the names in ``LAYER_ORDER_KEY``.
"""

import json
import math
import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.grouping import split_by_label
from ..core.limits import check_memory
from ..core.network import NO_NODE, AttributeColumns, IntArray, Network, pad_simplices
from ..core.row_operations import find_unique_rows
from .columns import as_column

BIPARTITE_KEY = "bipartite"
#: The attribute in which igraph stores the bipartite node sets.
IGRAPH_TYPE_KEY = "type"
SIMPLICES_KEY = "simplices"
DIMENSION_KEY = "simplex_dimension"
LAYER_KEY = "layer"
#: The attribute for layer names in graph-tool, whose functions need integers in ``LAYER_KEY``.
LAYER_LABEL_KEY = "layer_label"
LAYER_ORDER_KEY = "layer_order"

# Memory per edge in the graph class that uses the most.
_BYTES_PER_EDGE = 250
_SIZED_LIST_PATTERN = re.compile(r"(?:\d+/\d+ )*+")
_UNSIZED_LIST_PATTERN = re.compile(r"(?:\d+ )*+")


def encode_structure(network: Network, label_key: str | None = None) -> Network:
    """Return ``network`` as a graph whose attributes encode its structure."""
    if network.node_sets is not None:
        # An existing ``BIPARTITE_KEY`` node attribute takes precedence.
        return replace(network, node_data={BIPARTITE_KEY: network.node_sets, **network.node_data})
    if network.is_complex:
        return encode_as_skeleton(network)
    if network.layers is None:
        return network
    if not has_named_layers(network):
        return add_layer_attributes(network, LAYER_KEY)
    order = json.dumps(list(map(str, network.layer_labels)))
    network = replace(network, graph_data={**network.graph_data, LAYER_ORDER_KEY: order})
    return add_layer_attributes(network, LAYER_KEY, label_key)


def flatten_vector_columns(node_data: AttributeColumns) -> AttributeColumns:
    """Split vector attributes into ``hidden_0``, ``hidden_1``, etc.: GraphML has no list type."""
    columns: dict[Any, Any] = {}
    for name, values in node_data.items():
        if values.ndim == 1:
            columns[name] = values
        else:
            columns.update((f"{name}_{i}", column) for i, column in enumerate(values.T))
    return columns


def has_named_layers(network: Network) -> bool:
    return not isinstance(network.layer_labels, range)


def get_layer_column(network: Network) -> Any:
    """Return the layer label of each edge."""
    if not has_named_layers(network):
        return network.layers
    return as_column(network.layer_labels).take(network.layers)  # type: ignore[arg-type]


def build_edge_columns(network: Network) -> dict[Any, NDArray[Any]]:
    """Return the columns of a frame with one row per edge."""
    ids = np.arange(network.num_nodes) if network.labels is None else as_column(network.labels)
    if network.layers is not None:
        network = add_layer_attributes(network, LAYER_KEY)
    endpoints = {"source": ids.take(network.edges[:, 0]), "target": ids.take(network.edges[:, 1])}
    # The endpoint columns come first, and edge attributes cannot overwrite them.
    return {**endpoints, **network.edge_data, **endpoints}


def add_layer_attributes(
    network: Network, layer_key: Hashable = None, label_key: Hashable = None
) -> Network:
    """Store the layer label of each edge in the edge attribute ``layer_key``.

    If ``label_key`` is not None, store the label there and the layer index in ``layer_key``.
    """
    names = get_layer_column(network)
    if label_key is None:
        columns = {layer_key: names}
    else:
        columns = {layer_key: network.layers, label_key: names}
    columns.pop(None, None)
    return replace(network, edge_data={**network.edge_data, **columns})


def sort_layer_labels(names: Collection[Any], stored_order: Any) -> list[Hashable]:
    """Return the layers in ``stored_order``, including empty ones, then other ``names`` sorted."""
    names_by_text = {str(name): name for name in names}
    stored_texts = _parse_layer_order(stored_order)
    stored_names = list(dict.fromkeys(names_by_text.get(text, text) for text in stored_texts))
    other_names = set(names).difference(stored_names)
    return stored_names + sorted(
        other_names, key=lambda x: (0, x, "") if isinstance(x, Real) else (1, 0, str(x))
    )


def _parse_layer_order(stored_order: Any) -> list[str]:
    try:
        # Some GML readers do not unescape quotes.
        return list(json.loads(re.sub("&(amp;)?(#34|quot);", '"', stored_order or "[]")))
    except TypeError, ValueError:
        raise ParameterError(
            f"the graph attribute {LAYER_ORDER_KEY!r} must be a JSON list of layer names; got "
            f"{stored_order!r:.60}. Delete it to use the sorted order of the layers"
        ) from None


def encode_as_skeleton(network: Network) -> Network:
    """Return the 1-skeleton of a complex, with each node's simplices in ``SIMPLICES_KEY``."""
    width = network.edges.shape[1]
    num_pairs = sum(
        len(rows) * math.comb(size, 2) for size, rows in network.group_edges_by_size().items()
    )
    check_memory(_BYTES_PER_EDGE * num_pairs, "the 1-skeleton of the complex")
    tokens = as_column(
        [f"{index}/{size}" for index, size in enumerate(network.edge_sizes.tolist())]
    )
    flat_indices = np.flatnonzero(network.edges != NO_NODE)
    members = network.edges.take(flat_indices)
    entries = split_by_label(members, tokens.take(flat_indices // width), network.num_nodes)
    simplex_lists = np.array([" ".join(each.tolist()) for each in entries], object)
    return replace(
        network,
        edges=find_unique_rows(np.sort(network.get_adjacent_pairs(), axis=1))[0],
        is_complex=False,
        node_data={**network.node_data, SIMPLICES_KEY: simplex_lists},
        edge_data={},
        graph_data={**network.graph_data, DIMENSION_KEY: width - 1},
    )


def is_simplex_encoding(simplex_lists: Sequence[str]) -> bool:
    """Return whether the strings have the format of ``encode_as_skeleton`` or of version 0.1."""
    text = _join_simplex_lists(simplex_lists)
    return bool(_SIZED_LIST_PATTERN.fullmatch(text) or _UNSIZED_LIST_PATTERN.fullmatch(text))


def _join_simplex_lists(simplex_lists: Sequence[str]) -> str:
    return " ".join([*filter(None, simplex_lists), ""])


def decode_simplices(simplex_lists: Sequence[str], dimension: int | None) -> IntArray:
    """Decode ``simplex_lists``, and drop the simplices that lack a node."""
    text = _join_simplex_lists(simplex_lists)
    numbers = np.fromstring(text.replace("/", " "), np.int64, sep=" ")
    list_lengths = [node_list.count(" ") + 1 if node_list else 0 for node_list in simplex_lists]
    nodes = np.arange(len(simplex_lists)).repeat(list_lengths)
    entries = numbers.reshape(-1, 2 if "/" in text else 1)
    order = entries[:, 0].argsort(kind="stable")
    node_counts = np.unique(entries[:, 0], return_counts=True)[1]
    entry_node_counts = node_counts.repeat(node_counts)
    sizes = entries[order, 1] if "/" in text else _infer_simplex_size(node_counts, dimension)
    if (entry_node_counts > sizes).any():
        raise ParameterError(
            "the graph merges several complexes, whose simplex indices in the node attribute "
            f"{SIMPLICES_KEY!r} collide; concatenate their lists of simplices and call "
            "from_simplices"
        )
    is_complete = entry_node_counts == sizes
    complete_sizes = node_counts[is_complete[node_counts.cumsum() - 1]]
    min_width = 2 if len(complete_sizes) else (dimension or 2) + 1
    return pad_simplices(nodes[order][is_complete], complete_sizes, min_width)


def _infer_simplex_size(node_counts: IntArray, dimension: int | None) -> int:
    """Infer the simplex size of the version 0.1 format from each simplex's ``node_counts``."""
    if dimension is not None:
        return dimension + 1
    if len(set(node_counts.tolist())) > 1 or (node_counts < 2).any():
        raise ParameterError(
            f"the complex is missing the graph attribute {DIMENSION_KEY!r} and some of its nodes; "
            "set that attribute to the number of nodes per simplex minus 1, or pass "
            "parse_network(G, structure='graph')"
        )
    return int(node_counts.max(initial=2))
