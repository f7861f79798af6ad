"""igraph graphs."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.network import BOTTOM, AttributeColumns, Network
from .adapter import InputAdapter, as_node_index, drop_keys, merge_graph_data
from .attributes import IGRAPH_TYPE_KEY, encode_structure, flatten_vector_columns
from .capabilities import OutputCapabilities
from .columns import as_column, as_object_array, copy_if_mutable, has_mutable_values, is_missing
from .options import ReadOptions

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=30, bytes_per_edge=150, accepts_instances=False, supports_node_data=True
)


def check_output_type(cls: type, empty_network: Network) -> str | None:
    return None


def write_network(cls: type, network: Network) -> Any:
    # Attributes that igraph's functions use. Node data with the same names takes precedence.
    default_attributes = {}
    if network.labels is not None:
        default_attributes["name"] = default_attributes["label"] = list(network.labels)
    if network.node_sets is not None:
        default_attributes[IGRAPH_TYPE_KEY] = (network.node_sets == BOTTOM).tolist()
    return _build_graph(cls, encode_structure(network), default_attributes, {})


def _build_graph(
    cls: type, network: Network, node_data: Mapping[str, Any], graph_data: Mapping[str, Any]
) -> Any:
    return cls(
        n=network.num_nodes,
        # igraph reads pairs of Python ints several times faster than an array.
        edges=zip(*network.edges.T.tolist(), strict=True),
        directed=network.directed,
        graph_attrs={
            str(name): x for name, x in merge_graph_data(graph_data, network.graph_data).items()
        },
        vertex_attrs={
            **node_data,
            **_convert_columns_to_lists(flatten_vector_columns(network.node_data)),
        },
        edge_attrs=_convert_columns_to_lists(network.edge_data),
    )


def _convert_columns_to_lists(columns: AttributeColumns) -> dict[str, list[Any]]:
    return {str(name): values.tolist() for name, values in columns.items()}


def _convert_attribute_values(values: list[Any]) -> NDArray[Any] | None:
    """Return ``values`` as a column, or None if all are missing.

    igraph reads a missing number in a file as NaN, which is converted to None.
    """
    column = as_column(values)
    if column.dtype.kind == "f" and np.isnan(column).any():
        values = [None if is_missing(value) else value for value in values]
        column = as_object_array(values)
    return column if any(value is not None for value in values) else None


def create_adapter(g: Any, options: ReadOptions) -> InputAdapter:
    return _IgraphAdapter(g)


class _IgraphAdapter(InputAdapter):
    is_graph = has_edge_indices = True

    def __init__(self, g: Any) -> None:
        self._graph, self._input, self.cls = g, g, type(g)
        self._graph_data = {name: g[name] for name in g.attributes()}
        endpoints = np.fromiter(chain.from_iterable(g.get_edgelist()), np.int64, 2 * g.ecount())
        self.network = Network(g.vcount(), endpoints.reshape(-1, 2), g.is_directed())

    def get_labels(self) -> Sequence[Hashable] | None:
        return self._find_label_attribute()

    def get_node_index(self, node: Any) -> int | None:
        is_vertex = type(node).__name__ == "Vertex"
        return as_node_index(node.index if is_vertex else node, self.network.num_nodes)

    def list_node_attributes(self) -> Collection[Any]:
        return list(self._graph.vs.attributes())

    def get_node_attribute(self, name: Hashable) -> NDArray[Any] | None:
        if name not in self._graph.vs.attributes():
            return None
        return _convert_attribute_values(self._graph.vs[name])

    def list_edge_attributes(self) -> Collection[Any]:
        return list(self._graph.es.attributes())

    def get_edge_attribute(self, name: Hashable) -> NDArray[Any] | None:
        if name not in self._graph.es.attributes():
            return None
        return _convert_attribute_values(self._graph.es[name])

    def format_node_values(self, values: NDArray[Any]) -> NDArray[Any]:
        return values

    def _detach_input(self, omitted_attributes: Collection[str]) -> None:
        vertices = self._graph.vs
        attributes = _copy_lists({name: vertices[name] for name in vertices.attributes()})
        self._vertex_attributes = drop_keys(attributes, omitted_attributes)
        self._graph = self.cls(n=len(vertices), vertex_attrs=self._vertex_attributes)
        self._graph_data = drop_keys(self._graph_data, omitted_attributes)

    def build_output(self, network: Network, create_using: Any) -> Any:
        vertex_attributes = _copy_lists(self._vertex_attributes)
        return _build_graph(self.cls, network, vertex_attributes, self._graph_data)


def _copy_lists(attributes: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    return {
        name: list(map(copy_if_mutable, values)) if has_mutable_values(values) else values
        for name, values in attributes.items()
    }
