"""Propagation of edge and node types from an observed network to its null samples.

Edge types are read from each sample's edge attributes or layers. Node types stay with their nodes.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import Network
from ..core.row_operations import find_unique_rows, simplify_network
from ..interop import ParsedInput
from ..interop.type_attributes import SIGN_KEY, TypeAttributes, check_link_type, read_node_types
from ..motifs.type_sets import TypeColumn


class MotifTypeMapper:
    """The source of each sample's types. ``observed`` is ``parsed_input``, simplified."""

    def __init__(
        self, parsed_input: ParsedInput, observed: Network, link_type: Any, node_type: Any
    ) -> None:
        self.names = TypeAttributes.from_arguments(link_type, node_type)
        self._layer = parsed_input.options.layer
        self._node_data = {} if node_type is None else read_node_types(parsed_input, node_type)
        self.attach_types(observed)
        if link_type is not None and len(observed.edges) < len(parsed_input.network.edges):
            self._check_parallel_edge_types(parsed_input.attach_edge_data(), len(observed.edges))

    def attach_types(self, sample: Network) -> Network:
        """Validate the edge types of ``sample``, and add the observed node types if it has none."""
        link_type = self.names.edge
        if link_type is not None and not (link_type == self._layer and sample.layers is not None):
            uses_weight_signs = link_type == SIGN_KEY and link_type not in sample.edge_data
            attribute = sample.weight if uses_weight_signs else link_type
            check_link_type(sample, link_type, attribute, list(sample.edge_data))
        if not self._node_data:
            return sample
        return replace(sample, node_data={**self._node_data, **sample.node_data})

    def check_signs(self, observed: Network) -> None:
        """Reject a sign attribute that is not a function of the signs of the weights."""
        if (
            self.names.edge == SIGN_KEY
            and SIGN_KEY in observed.edge_data
            and observed.weights is not None
        ):
            types = TypeColumn.from_values(observed.edge_data[SIGN_KEY]).indices
            signs = np.sign(observed.weights.astype(float)).astype(np.int64) + 1
            if len(find_unique_rows(np.column_stack([signs, types]))[0]) > len(np.unique(signs)):
                raise ParameterError(
                    f"link_type={SIGN_KEY!r} names an edge attribute that does not match the signs "
                    f"of the weights, which this null model preserves; pass weight={SIGN_KEY!r}, "
                    "or give the weights those signs"
                )

    def _check_parallel_edge_types(self, raw_network: Network, num_simple_edges: int) -> None:
        if (values := self.names.get_edge_types(raw_network)) is None:
            return
        types = TypeColumn.from_values(values).indices
        layers = types if raw_network.layers is None else types + raw_network.layers * len(types)
        simplified = simplify_network(replace(raw_network, layers=layers, edge_data={}))[0]
        if len(simplified.edges) > num_simple_edges:
            raise ParameterError(
                f"parallel edges of G differ in link_type={self.names.edge!r}, but a null model "
                "merges them; give each node pair one type, or pass that attribute as layer"
            )
