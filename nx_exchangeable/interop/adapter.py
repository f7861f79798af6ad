"""The interface through which the reader accesses each library's objects."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.network import AttributeColumns, IntArray, Network
from .columns import copy_mutable_items, drop_default_labels, drop_missing_columns, is_missing
from .input_format import InputFormat
from .options import ReadOptions, is_property_map

# Attributes in which graph-tool and igraph store labels. The last two are created by those
# libraries' converters.
_LABEL_ATTRIBUTES = "name", "label", "_nx_name", "_graphml_vertex_id"
#: The peak memory for each node, in the functions that take a network.
BYTES_PER_NODE = 100


class InputAdapter:
    """The edges and attributes of an input object. Each library module defines a subclass."""

    #: All edges in input order, including self-loops and parallel edges, without attributes.
    network: Network
    #: The class of the input, or the closest class that can be constructed.
    cls: type
    #: The inferred format, or None if the class determines it.
    input_format: InputFormat | None = None
    #: Messages that describe the data dropped during parsing.
    notes: Sequence[str] = ()
    #: Whether the input is a graph object, which stores node sets and simplices as node attributes.
    is_graph = False
    #: False if the nodes are defined only by the edges, so that there are no isolated nodes.
    has_node_list = True
    #: Whether the library attaches data to an edge by its index, so that the edge order is data.
    has_edge_indices = False
    #: Whether NaN in an edge attribute means that the edge lacks it.
    has_nan_for_missing = False
    #: Whether an undirected edge is written as a row for each direction.
    lists_both_directions = False
    #: Why a null model cannot tell the format, which counting can; None if it can.
    null_ambiguity: str | None = None

    _input: Any = None
    # Set by the adapters that read attributes eagerly.
    _node_columns: AttributeColumns = MappingProxyType({})
    _edge_columns: AttributeColumns = MappingProxyType({})
    _graph_data: Mapping[Any, Any] = MappingProxyType({})

    @property
    def description(self) -> str:
        return f"this {self.cls.__name__}" if self.input_format is None else self.input_format.value

    def resolve_options(self, options: ReadOptions) -> ReadOptions:
        """Return ``options`` with the name of an edge attribute as its weight and its layer."""
        names = {
            role: self.register_edge_map(role, value, role)
            for role, value in (("weight", options.weight), ("layer", options.layer))
            if is_property_map(value)
        }
        if "layer" in names:
            names["structure"] = "multiplex"
        return replace(options, **names) if names else options

    def register_edge_map(self, parameter: str, property_map: Any, name: str) -> Any:
        """Make a property map an edge attribute, preferably called ``name``; return its name."""
        internal_name, values = self.read_property_map(parameter, property_map, "e")
        if internal_name is not None:
            return internal_name
        while name in self.list_edge_attributes():
            name += "_map"
        self._edge_columns = {**self._edge_columns, name: values}
        return name

    def read_property_map(
        self, parameter: str, property_map: Any, key_type: str
    ) -> tuple[str | None, NDArray[Any]]:
        """Return the name of a property map if it is internal, and its values."""
        raise TypeError(
            f"{parameter} can be a property map only for a graph-tool graph; G is "
            f"{self.description}"
        )

    def get_edge_order(self) -> IntArray | None:
        """Return the order in which the edges were added, if ``network`` has another."""
        return None

    def copy_input(self) -> Any:
        """Return a copy of the input object that shares nothing mutable with it."""
        return deepcopy(self._input)

    def get_labels(self) -> Sequence[Hashable] | None:
        """Return the node labels, as in ``Network.labels``.

        This is a separate method because it is slow in some libraries and motif counting does not
        need it.
        """
        return self.network.labels

    def get_node_index(self, node: Any) -> int | None:
        """Return the index of a ``node`` that is not a label, such as a vertex object, or None."""
        return None

    def list_node_attributes(self) -> Collection[Any]:
        """Return the names of the node attributes."""
        return self._node_columns.keys()

    def get_node_attribute(self, name: Hashable) -> NDArray[Any] | None:
        """Return one value per node, or None if no node has the attribute ``name``."""
        return self._node_columns.get(name)

    def list_edge_attributes(self) -> Collection[Any]:
        """Return the names of the edge attributes."""
        return self._edge_columns.keys()

    def get_edge_attribute(self, name: Hashable) -> NDArray[Any] | None:
        """Return one value per edge, or None if no edge has the attribute ``name``."""
        return self._edge_columns.get(name)

    def peek_edge_attributes(self) -> Collection[Any]:
        """Return the edge attribute names that are available without iterating over the edges."""
        return self.list_edge_attributes()

    def get_layer_attribute(self, name: Hashable) -> NDArray[Any] | None:
        """Return the edge attribute ``name``, or None if a cheap check rules out layers."""
        return self.get_edge_attribute(name)

    def get_layer_keys(self) -> NDArray[Any] | None:
        """Return the layer of each edge if the input stores layers as edge keys, else None."""
        return None

    def get_graph_data(self) -> Mapping[Any, Any]:
        return self._graph_data

    def get_node_data(self) -> AttributeColumns:
        return drop_missing_columns(
            {name: self.get_node_attribute(name) for name in self.list_node_attributes()}
        )

    def format_node_values(self, values: NDArray[Any]) -> Any:
        """Convert per-node ``values`` to the container that is conventional in the library."""
        labels = self.get_labels() or range(self.network.num_nodes)
        return dict(zip(labels, values.tolist(), strict=True))

    def copy_without_edges(self, omitted_attributes: Collection[str]) -> InputAdapter:
        """Return a picklable copy without edges.

        The node and graph attributes in ``omitted_attributes`` are dropped too.
        """
        template = copy(self)
        template.network, template._edge_columns = self.network.drop_edges(), {}
        template._input, template._graph_data = None, copy_mutable_items(self._graph_data)
        template._detach_input(omitted_attributes)
        return template

    def _detach_input(self, omitted_attributes: Collection[str]) -> None:
        """Release the input object, and store the data that ``build_output`` needs."""

    def can_build_output(self, create_using: Any) -> bool:
        """Return whether ``create_using`` requests the input's format, in any related class."""
        return create_using is self.cls

    def build_output(self, network: Network, create_using: Any) -> Any:
        """Build an object with the template's nodes and node data, and the edges of ``network``.

        Call this on the result of ``copy_without_edges``. ``create_using`` is None or a value that
        ``can_build_output`` accepts.
        """
        raise NotImplementedError

    def _find_label_attribute(self) -> list[Any] | None:
        """Return the labels from the first of ``_LABEL_ATTRIBUTES`` whose values are unique."""
        for name in _LABEL_ATTRIBUTES:
            if (values := self.get_node_attribute(name)) is not None and _is_valid_labeling(values):
                return drop_default_labels(values.tolist())
        return None


def _is_valid_labeling(values: NDArray[Any]) -> bool:
    try:
        unique_values = set(values.tolist())
    except TypeError:  # unhashable values, such as lists
        return False
    return len(unique_values) == len(values) and not any(map(is_missing, unique_values))


def get_class(create_using: Any) -> type:
    return create_using if isinstance(create_using, type) else type(create_using)


def as_node_index(node: Any, num_nodes: int) -> int | None:
    """Return ``node`` as an int if it is an integer in ``range(num_nodes)``, else None."""
    return int(node) if isinstance(node, int | np.integer) and 0 <= node < num_nodes else None


def merge_graph_data(observed: Mapping[Any, Any], sample: Mapping[Any, Any]) -> dict[Any, Any]:
    """Add a sample's graph attributes to the observed ones, without replacing the user's."""
    data = copy_mutable_items(observed)
    return {**data, **sample} if is_chain_sample(observed) else {**data, **sample, **data}


def is_chain_sample(graph_data: Mapping[Any, Any]) -> bool:
    """Return whether a chain, and not the user, recorded the diagnostics in ``graph_data``."""
    return "sweeps" in graph_data and "acceptance_rate" in graph_data


def drop_keys(data: Mapping[Any, Any], names: Collection[Any]) -> dict[Any, Any]:
    return {name: value for name, value in data.items() if name not in names}
