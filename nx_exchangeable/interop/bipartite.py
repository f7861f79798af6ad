"""The node sets of a bipartite graph, from ``top_nodes``, a node attribute or the edges."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._kernels.edge_arrays import find_bipartition
from ..core.errors import ParameterError
from ..core.network import BOTTOM, TOP, BoolArray, IndexArray, Network
from .adapter import InputAdapter
from .attributes import BIPARTITE_KEY, IGRAPH_TYPE_KEY
from .columns import is_missing

_ADVICE = (
    "pass parse_network(G, top_nodes=...) to specify one node set, or "
    "parse_network(G, structure='graph') to ignore the node sets"
)
# Values of igraph's ``type`` attribute: Python values, and the strings that file readers return.
_IGRAPH_NODE_SETS = dict.fromkeys([0, "0", "false", "False"], TOP)
_IGRAPH_NODE_SETS |= dict.fromkeys([1, "1", "true", "True"], BOTTOM)
# Each independent cycle of a random graph has even length with probability about 1/2, so 20 cycles
# are all even with probability about 1e-6.
_MIN_EVEN_CYCLES = 20


class AmbiguousPartitionError(ParameterError):
    """The attribute that defines the node sets is inconsistent, or contradicts the edges."""


def assign_node_sets(
    adapter: InputAdapter, network: Network, top_nodes: Iterable[Any] | None, is_required: bool
) -> tuple[Network, list[str]]:
    """Return ``network`` with its node sets, if it has any, and notes on their origin."""
    notes = []
    node_sets: IndexArray | None
    if top_nodes is not None:
        node_sets = _partition_by_top_nodes(adapter, network, top_nodes)
    elif (node_sets := _partition_by_bipartite_attribute(adapter, network)) is None:
        if (node_sets := _partition_by_igraph_type(adapter, network)) is not None:
            notes = [f"The node sets were read from the node attribute {IGRAPH_TYPE_KEY!r}."]
        elif is_required:
            node_sets = _partition_by_edges(adapter, network)
            notes = ["The node sets were inferred from the edges."]
        else:
            return network, notes
    if (is_same_set := mask_same_set_edges(network, node_sets)).any():
        u, v = network.get_labels(network.edges[is_same_set.argmax()])
        raise AmbiguousPartitionError(
            f"the nodes {u!r} and {v!r} are adjacent and in the same node set; {_ADVICE}"
        )
    return replace(network, node_sets=node_sets), notes


def mask_same_set_edges(network: Network, node_sets: IndexArray) -> BoolArray:
    """Return a mask of the edges, other than self-loops, with both endpoints in one node set."""
    sources, targets = network.edges.T
    return np.asarray((node_sets[sources] == node_sets[targets]) & (sources != targets))


def _partition_by_top_nodes(
    adapter: InputAdapter, network: Network, top_nodes: Iterable[Any]
) -> IndexArray:
    labels = network.labels or range(network.num_nodes)
    label_index = dict(zip(labels, range(len(labels)), strict=True))
    node_sets = np.full(network.num_nodes, BOTTOM, np.int8)
    for node in top_nodes:
        node_index = label_index.get(node) if isinstance(node, Hashable) else None
        if node_index is None and (node_index := adapter.get_node_index(node)) is None:
            raise ParameterError(
                f"top_nodes must contain only nodes of the graph; got {node!r:.60}"
            )
        node_sets[node_index] = TOP
    return node_sets


def _find_unique_values(values: list[Any]) -> set[Any] | None:
    try:
        return set(values)
    except TypeError:  # unhashable values, such as lists
        return None


def _partition_by_bipartite_attribute(adapter: InputAdapter, network: Network) -> IndexArray | None:
    """Return the node sets from networkx's ``bipartite`` attribute.

    Return None if the attribute has fewer than two distinct values, as in a projection.
    """
    if (column := adapter.get_node_attribute(BIPARTITE_KEY)) is None:
        return None
    values = column.tolist()
    unique_values = _find_unique_values(values) or set()
    set_labels = sorted((value for value in unique_values if not is_missing(value)), key=str)
    if len(set_labels) < 2:
        return None
    if len(set_labels) < len(unique_values):
        (node,) = network.get_labels([list(map(is_missing, values)).index(True)])
        raise AmbiguousPartitionError(
            f"node {node!r} has no {BIPARTITE_KEY!r} attribute; {_ADVICE}"
        )
    if len(set_labels) > 2:
        raise AmbiguousPartitionError(
            f"the node attribute {BIPARTITE_KEY!r} must have two distinct values; got "
            f"{set_labels!r:.60}; {_ADVICE}"
        )
    return np.array([value != set_labels[0] for value in values], np.int8)


def _partition_by_igraph_type(adapter: InputAdapter, network: Network) -> IndexArray | None:
    """Return the node sets from igraph's ``type`` attribute, or None.

    The name is common in unrelated data, so it is used only if every edge joins the two sets.
    """
    if (column := adapter.get_node_attribute(IGRAPH_TYPE_KEY)) is None or not len(network.edges):
        return None
    values = column.tolist()
    unique_values = _find_unique_values(values)
    if not unique_values or not unique_values <= _IGRAPH_NODE_SETS.keys():
        return None
    node_sets = np.array([_IGRAPH_NODE_SETS[value] for value in values], np.int8)
    return None if mask_same_set_edges(network, node_sets).any() else node_sets


def _partition_by_edges(adapter: InputAdapter, network: Network) -> IndexArray:
    """Return the two columns of an edge list if they are disjoint, else the unique bipartition."""
    if not adapter.has_node_list:
        node_sets = np.full(network.num_nodes, TOP, np.int8)
        node_sets[network.edges[:, 1]] = BOTTOM
        if (node_sets[network.edges[:, 0]] == TOP).all():
            return node_sets
    if (bipartition := find_bipartition(network.edges, network.num_nodes)) is None:
        hint = "" if adapter.has_node_list else "; if the two columns share ids, make them disjoint"
        raise ParameterError(
            "structure='bipartite' requires a bipartite graph; got one with a cycle of odd "
            f"length{hint}"
        )
    if bipartition[1] > 1:
        raise ParameterError(
            f"the bipartition is ambiguous: the graph has {bipartition[1]:,} components and no "
            f"{BIPARTITE_KEY!r} node attribute; {_ADVICE}"
        )
    return bipartition[0]


def is_likely_bipartite(network: Network) -> bool:
    """Return whether a simple graph without node sets should be treated as bipartite.

    This requires no odd cycle and at least ``_MIN_EVEN_CYCLES`` independent cycles.
    """
    if network.directed or network.node_sets is not None or not network.is_matrix_representable:
        return False
    if (bipartition := find_bipartition(network.edges, network.num_nodes)) is None:
        return False
    return len(network.edges) - network.num_nodes + bipartition[1] >= _MIN_EVEN_CYCLES
