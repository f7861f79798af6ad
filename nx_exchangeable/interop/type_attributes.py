"""The edge and node attributes selected by ``link_type`` and ``node_type``."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import AttributeColumns, Network
from .attributes import LAYER_KEY
from .columns import as_numeric_array, as_object_array, drop_missing_columns
from .options import ReadOptions, is_property_map
from .reader import ParsedInput
from .structures import detect_layers

SIGN_KEY = "sign"
# The attribute that stores a pattern's node types if ``node_type`` is a mapping.
_MAPPED_TYPE_KEY = "type"


class TypeAttributes(NamedTuple):
    """The names of the edge type and node type attributes. None means untyped."""

    edge: Hashable = None
    node: Hashable = None

    @classmethod
    def from_arguments(cls, link_type: Any, node_type: Any) -> TypeAttributes:
        """Validate the public arguments ``link_type`` and ``node_type``."""
        if link_type is None and node_type is None:
            return NO_TYPES
        node_key = _MAPPED_TYPE_KEY if hasattr(node_type, "items") else node_type
        type_attributes = cls(link_type, node_key)
        for parameter, name in zip(("link_type", "node_type"), type_attributes, strict=True):
            if name is not None and (isinstance(name, bool) or not isinstance(name, str | int)):
                expected = "an edge attribute"
                if parameter == "node_type":
                    expected = "a node attribute or a mapping from node to type"
                raise TypeError(f"{parameter} must be the name of {expected}; got {name!r:.60}")
        return type_attributes

    def get_edge_types(self, network: Network) -> NDArray[Any] | None:
        """Return each edge's type: its attribute, else the sign of its weight, else its layer."""
        if self.edge in network.edge_data:
            return network.edge_data[self.edge]
        if self.edge == SIGN_KEY:
            advice = f"set the edge attribute {SIGN_KEY!r}"
            weights = network.weights
            if weights is None:
                return None
            return np.asarray(np.sign(as_numeric_array(weights, "weights", advice).astype(float)))
        if self.edge is None or network.layers is None:
            return None
        return np.asarray(as_object_array(network.layer_labels).take(network.layers))


NO_TYPES = TypeAttributes()


def read_typed_network(
    G: Any,
    directed: bool | None,
    link_type: Any,
    node_type: Any,
    is_pattern: bool = False,
    needs_nodes: bool = True,
) -> tuple[ParsedInput, Network, TypeAttributes]:
    """Parse the edges of ``G``, and attach the attributes that ``TypeAttributes`` reads.

    The attributes may be missing only if ``is_pattern`` is True. Without ``needs_nodes``, the
    network may have additional isolated nodes.
    """
    is_named = isinstance(link_type, str | int) and link_type != SIGN_KEY
    options = ReadOptions(
        directed=directed,
        edge_type=link_type if is_named else None if link_type is None else "weight",
        allow_id_gaps=node_type is None and not needs_nodes,
    )
    parsed_input = ParsedInput(G, options, edges_only=True)
    network = parsed_input.network
    link_type, node_type = resolve_type_maps(parsed_input, link_type, node_type)
    type_attributes = TypeAttributes.from_arguments(link_type, node_type)
    if type_attributes.edge is not None:
        network = _attach_edge_types(parsed_input, type_attributes.edge, is_pattern)
    if type_attributes.node is not None:
        network = replace(network, node_data=read_node_types(parsed_input, node_type, is_pattern))
    return parsed_input, network, type_attributes


def resolve_type_maps(parsed_input: ParsedInput, link_type: Any, node_type: Any) -> tuple[Any, Any]:
    """Replace graph-tool property maps with attribute names, or with a mapping for nodes."""
    adapter = parsed_input.adapter
    if is_property_map(link_type):
        link_type = adapter.register_edge_map("link_type", link_type, _MAPPED_TYPE_KEY)
    if is_property_map(node_type):
        node_type, values = adapter.read_property_map("node_type", node_type, "v")
        if node_type is None:
            labels = adapter.get_labels() or range(len(values))
            node_type = dict(zip(labels, values.tolist(), strict=True))
    return link_type, node_type


def _attach_edge_types(parsed_input: ParsedInput, name: Hashable, is_pattern: bool) -> Network:
    network, adapter = parsed_input.network, parsed_input.adapter
    values = adapter.get_edge_attribute(name)
    # A graph may store its layers as edge keys, or as indices with a separate label attribute.
    may_have_layers = name == LAYER_KEY and adapter.is_graph and not is_pattern
    if may_have_layers:
        detected = detect_layers(adapter, network, LAYER_KEY, is_required=False)
        if detected:
            return detected.network
    weight_key = parsed_input.options.weight or "weight"
    attribute = weight_key if values is None and name == SIGN_KEY else name
    if attribute != name:
        values = adapter.get_edge_attribute(attribute)
    if values is None and not is_pattern:
        check_link_type(network, name, attribute, list(adapter.list_edge_attributes()))
        values = np.ones(len(network.edges))  # a binary matrix, or no edges
    return replace(network, edge_data=drop_missing_columns({attribute: values}), weight=weight_key)


def check_link_type(
    network: Network, name: Hashable, attribute: Hashable, edge_attributes: list[Any]
) -> None:
    """Raise ParameterError if ``link_type=name`` needs an ``attribute`` that no edge has."""
    if len(network.edges) and attribute not in edge_attributes:
        raise ParameterError(
            f"link_type={name!r} is not among the edge attributes {edge_attributes!r:.200}"
            + (", and there are no weights to derive signs from" if name == SIGN_KEY else "")
        )


def read_node_types(
    parsed_input: ParsedInput, node_type: Any, allow_missing: bool = False
) -> AttributeColumns:
    """Return the node data for ``node_type``, an attribute name or a mapping from node to type."""
    network = parsed_input.network
    if hasattr(node_type, "items"):
        types_by_label = dict(node_type.items())
        labels = parsed_input.adapter.get_labels() or range(network.num_nodes)
        for label in labels:
            if label not in types_by_label:
                raise ParameterError(f"node_type has no entry for the node {label!r}")
        return {_MAPPED_TYPE_KEY: as_object_array([types_by_label[label] for label in labels])}
    values = parsed_input.get_node_attribute(node_type)
    if values is None and node_type == "bipartite":
        values = network.node_sets
    if values is None and network.num_nodes and not allow_missing:
        raise ParameterError(
            f"node_type={node_type!r} is not among the node attributes "
            f"{list(parsed_input.adapter.list_node_attributes())!r:.200}; pass one of them, or a "
            "mapping from node to type"
        )
    return drop_missing_columns({node_type: values})
