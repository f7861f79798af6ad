"""graph-tool graphs."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from .adapter import InputAdapter, as_node_index, drop_keys, get_class, is_chain_sample
from .attributes import LAYER_KEY, LAYER_LABEL_KEY, encode_structure
from .capabilities import OutputCapabilities
from .columns import as_column, as_object_array, copy_if_mutable
from .options import ReadOptions

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=60, bytes_per_edge=80, accepts_instances=True, supports_node_data=True
)

_VALUE_TYPES = {"b": "bool", "i": "int64_t", "u": "int64_t", "f": "double"}


def import_graph_tool() -> Any:
    """Import graph-tool, or raise ImportError with installation instructions."""
    try:
        import graph_tool
    except ImportError as error:
        raise ImportError(
            "graph-tool is required and is not on PyPI; install it with `conda install -c "
            "conda-forge graph-tool`"
        ) from error
    return graph_tool


def check_output_type(create_using: Any, empty_network: Network) -> str | None:
    if issubclass(get_class(create_using), import_graph_tool().GraphView):
        return "is a view and cannot be modified; use graph_tool.Graph"
    return None


def write_network(create_using: Any, network: Network) -> Any:
    g = _create_empty_graph(create_using)
    g.set_directed(network.directed)
    g.add_vertex(network.num_nodes)
    network = encode_structure(network, LAYER_LABEL_KEY)
    g.add_edge_list(network.edges)
    if network.labels is not None:
        # Do not overwrite an existing node attribute "label".
        name = "name" if "label" in network.node_data else "label"
        node_data = {name: as_object_array(network.labels), **network.node_data}
        network = replace(network, node_data=node_data)
    return _set_properties(g, network, {LAYER_KEY: "int32_t"} if network.layers is not None else {})


def _create_empty_graph(create_using: Any) -> Any:
    if isinstance(create_using, type):
        return create_using()
    create_using.clear_filters()
    create_using.set_reversed(False)
    create_using.clear()
    create_using.reindex_edges()  # otherwise new edge indices continue from the old ones
    create_using.properties.clear()
    return create_using


def _set_properties(g: Any, network: Network, edge_value_types: Mapping[Any, str]) -> Any:
    for name, values in network.node_data.items():
        g.vp[str(name)] = _create_property_map(g, "v", values)
    for name, values in network.edge_data.items():
        g.ep[str(name)] = _create_property_map(g, "e", values, edge_value_types.get(name))
    for name, value in network.graph_data.items():
        g.gp[str(name)] = g.new_graph_property(_infer_value_type(as_column([value])), value)
    return g


def _infer_value_type(values: NDArray[Any]) -> str:
    if values.dtype != object:
        return _VALUE_TYPES[values.dtype.kind]
    return "string" if all(isinstance(value, str) for value in values) else "object"


def _create_property_map(
    g: Any, key_type: str, values: NDArray[Any], value_type: str | None = None
) -> Any:
    """Create a vertex ("v") or edge ("e") property map from ``values`` in index order."""
    if values.ndim == 2:
        vectors = g.new_property(key_type, "vector<double>")
        vectors.set_2d_array(values.T)
        return vectors
    property_map = g.new_property(key_type, value_type or _infer_value_type(values))
    if property_map.a is not None:
        property_map.fa = values
        return property_map
    if key_type == "e":  # graph-tool assigns ``vals`` in edge iteration order
        values = values[_get_edge_indices(g)]
    return g.new_property(key_type, property_map.value_type(), vals=values.tolist())


def _get_edge_indices(g: Any) -> IntArray:
    """Return the edge indices in the order of ``g.get_edges()``."""
    return np.asarray(g.get_edges([g.edge_index]).reshape(-1, 3)[:, 2], np.int64)


def _read_property_map(property_map: Any, indices: IntArray) -> NDArray[Any]:
    """Return the values of ``property_map``. ``indices`` lists all its vertices or edges."""
    if property_map.a is not None:
        scalars = np.asarray(property_map.a).take(indices)
        return scalars.astype(bool) if property_map.value_type() == "bool" else scalars
    is_vector = property_map.value_type().startswith("vector")
    return as_object_array([list(x) for x in property_map] if is_vector else list(property_map))


def _copy_python_objects(g: Any) -> Any:
    """Replace the mutable values in the "object" properties of ``g``, which copies share."""
    for (key_type, name), property_map in list(g.properties.items()):
        if property_map.value_type() != "python::object":
            continue
        if key_type == "g":
            g.gp[name] = g.new_graph_property("object", copy_if_mutable(g.gp[name]))
        else:
            values = [copy_if_mutable(value) for value in property_map]
            g.properties[key_type, name] = g.new_property(key_type, "object", vals=values)
    return g


def create_adapter(g: Any, options: ReadOptions) -> InputAdapter:
    return _GraphToolAdapter(g)


class _GraphToolAdapter(InputAdapter):
    is_graph = has_edge_indices = True
    _is_detached = False

    def __init__(self, g: Any) -> None:
        self._graph, self.cls = g, import_graph_tool().Graph
        self._vertices = vertices = g.get_vertices().astype(np.int64)
        self._num_all_vertices = g.num_vertices(ignore_filter=True)
        self._edge_index_range = g.edge_index_range
        self._edge_value_types = {name: x.value_type() for name, x in g.ep.items()}
        edges = np.ascontiguousarray(g.get_edges(), np.int64).reshape(-1, 2)
        self.network = Network(len(vertices), edges, g.is_directed())
        if self._is_view:
            self.network = replace(
                self.network, edges=self._node_indices[edges], labels=vertices.tolist()
            )

    @property
    def _is_view(self) -> bool:
        """Whether vertices are filtered. Samples are then views with the same vertex indices."""
        return bool(len(self._vertices) < self._num_all_vertices)

    @cached_property
    def _node_indices(self) -> IntArray:
        """The node index of each vertex, or -1 if it is filtered out."""
        node_indices = np.full(self._num_all_vertices, -1)
        node_indices[self._vertices] = np.arange(len(self._vertices))
        return node_indices

    def get_labels(self) -> Sequence[Hashable] | None:
        return self._find_label_attribute() or self.network.labels

    def get_node_index(self, node: Any) -> int | None:
        is_vertex = isinstance(node, import_graph_tool().VertexBase)
        index = as_node_index(int(node) if is_vertex else node, self._num_all_vertices)
        if index is None or self._node_indices[index] < 0:
            return None
        return int(self._node_indices[index])

    def list_node_attributes(self) -> Collection[Any]:
        return list(self._graph.vp)

    def get_node_attribute(self, name: Hashable) -> NDArray[Any] | None:
        if name not in self._graph.vp:
            return None
        return _read_property_map(self._graph.vp[name], self._vertices)

    def list_edge_attributes(self) -> Collection[Any]:
        return [*self._graph.ep, *self._edge_columns]

    def get_edge_attribute(self, name: Hashable) -> NDArray[Any] | None:
        if name not in self._graph.ep:
            return self._edge_columns.get(name)
        return _read_property_map(self._graph.ep[name], self._edge_indices)

    @cached_property
    def _edge_indices(self) -> IntArray:
        return _get_edge_indices(self._graph)

    def get_edge_order(self) -> IntArray:
        return self._edge_indices.argsort()

    def read_property_map(
        self, parameter: str, property_map: Any, key_type: str
    ) -> tuple[str | None, NDArray[Any]]:
        is_edge = key_type == "e"
        noun, indices = ("an edge", self._edge_indices) if is_edge else ("a vertex", self._vertices)
        owner = property_map.get_graph()
        if property_map.key_type() != key_type or owner is None:
            raise TypeError(f"{parameter} must be {noun} property map of G; got {property_map!r}")
        is_same_graph = owner.num_vertices(ignore_filter=True) == self._num_all_vertices
        if is_same_graph and is_edge:
            is_same_graph = owner.edge_index_range == self._edge_index_range
        if not is_same_graph:
            raise ParameterError(
                f"{parameter} must be {noun} property map of G; got one of another graph, {owner!r}"
            )
        maps = owner.ep if is_edge else owner.vp
        name = next((name for name, each in maps.items() if each is property_map), None)
        known = self._edge_value_types if is_edge else self._graph.vp
        if property_map.a is None:  # it is read by iteration, over its graph and not over a view
            property_map = owner.base.own_property(property_map)
            values = _read_property_map(property_map, indices)
            all_indices = _get_edge_indices(owner.base) if is_edge else owner.base.get_vertices()
            order = all_indices.argsort()
            values = values.take(order.take(all_indices.searchsorted(indices, sorter=order)))
        else:
            values = _read_property_map(property_map, indices)
        return name if name in known else None, values

    def copy_input(self) -> Any:
        g = self._graph.copy()
        for name, values in self._edge_columns.items():  # property maps that were passed
            g.ep[name] = g.new_ep(_infer_value_type(values))
            for edge, value in zip(g.edges(), values.tolist(), strict=True):
                g.ep[name][edge] = value
        return _copy_python_objects(g)

    def get_graph_data(self) -> Mapping[Any, Any]:
        return {name: self._graph.gp[name] for name in self._graph.gp}

    def format_node_values(self, values: NDArray[Any]) -> Any:
        g = self._apply_vertex_filter(self._graph) if self._is_detached else self._graph
        return _create_property_map(g, "v", values)

    def _detach_input(self, omitted_attributes: Collection[str]) -> None:
        g, template = self._graph, self.cls(directed=self._graph.is_directed())
        self._dtypes = {name: x.a.dtype for name, x in g.ep.items() if x.a is not None}
        template.add_vertex(self._num_all_vertices)
        view = self._apply_vertex_filter(template)
        for (key_type, name), property_map in g.properties.items():
            if key_type == "v" and name not in omitted_attributes:
                template.vp[name] = template.own_property(view.copy_property(property_map, g=g))
            elif key_type == "g" and name not in omitted_attributes:
                template.gp[name] = template.new_graph_property(
                    property_map.value_type(), g.gp[name]
                )
        self._graph, self._is_detached = _copy_python_objects(template), True

    def get_node_data(self) -> Mapping[Any, NDArray[Any]]:
        view = self._apply_vertex_filter(self._graph)
        return {
            name: _read_property_map(property_map, self._vertices)
            for name, property_map in view.vp.items()
        }

    def _apply_vertex_filter(self, g: Any) -> Any:
        if not self._is_view:
            return g
        return import_graph_tool().GraphView(g, vfilt=self._node_indices >= 0)

    def build_output(self, network: Network, create_using: Any) -> Any:
        g = _copy_python_objects(self._graph.copy())
        if not is_chain_sample(g.gp):  # the user's graph attributes stay
            network = replace(network, graph_data=drop_keys(network.graph_data, g.gp))
        g.set_directed(network.directed)
        g.add_edge_list(self._vertices.take(network.edges) if self._is_view else network.edges)
        edge_value_types, weights = dict(self._edge_value_types), network.weights
        if weights is not None and weights.dtype != self._dtypes.get(network.weight, object):
            # The weights were parsed from strings, or their sums overflowed the value type.
            edge_value_types.pop(network.weight, None)
        return _set_properties(self._apply_vertex_filter(g), network, edge_value_types)
