"""The writer for all output: to the type of ``create_using``, or to the format of an input."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import networkx as nx

from ..core.errors import ParameterError
from ..core.limits import check_memory, check_size
from ..core.network import AttributeColumns, Network
from .adapter import InputAdapter, get_class, merge_graph_data
from .attributes import add_layer_attributes, encode_as_skeleton
from .capabilities import OutputCapabilities
from .columns import copy_mutable_columns
from .dispatch import get_writer_module
from .structures import DetectedStructure

type Writer = Callable[[Network], Any]

# A list is the only input type that has no library module.
_LIST_CAPABILITIES = OutputCapabilities(
    bytes_per_node=0, bytes_per_edge=130, accepts_instances=False, supports_node_data=False
)
#: The default output class for each (is directed, is multiplex).
_GRAPH_CLASSES = {
    (False, False): nx.Graph,
    (True, False): nx.DiGraph,
    (False, True): nx.MultiGraph,
    (True, True): nx.MultiDiGraph,
}


def write_network(network: Network, create_using: Any = None) -> Any:
    """Convert ``network`` to the type of ``create_using``."""
    return create_writer(create_using, network, len(network.edges))(network)


def create_writer(create_using: Any, empty_network: Network, expected_num_edges: float) -> Writer:
    """Return a function that converts a network to the type of ``create_using``.

    Raise an exception if that type cannot represent networks like ``empty_network``.
    """
    if create_using is None:
        create_using = _GRAPH_CLASSES[empty_network.directed, empty_network.layers is not None]
    module = get_writer_module(get_class(create_using))
    if module is None or not (
        isinstance(create_using, type) or module.OUTPUT_CAPABILITIES.accepts_instances
    ):
        raise TypeError(
            "create_using must be a networkx or graph-tool graph or class, or one of the classes "
            "numpy.ndarray, pandas.DataFrame, polars.DataFrame, pyarrow.Table, "
            "scipy.sparse.csr_array, igraph.Graph, xgi.Hypergraph "
            f"and gudhi.SimplexTree; got {create_using!r:.60}"
        )
    if problem := module.check_output_type(create_using, empty_network):
        raise ParameterError(f"create_using={get_class(create_using).__name__} {problem}")
    build = partial(module.write_network, create_using)
    return _wrap_with_memory_check(
        build, module.OUTPUT_CAPABILITIES, empty_network, expected_num_edges
    )


def _wrap_with_memory_check(
    build: Writer,
    capabilities: OutputCapabilities,
    empty_network: Network,
    expected_num_edges: float,
) -> Writer:
    """Check that the output fits in memory, and wrap ``build`` to recheck larger samples."""
    _check_output_size(capabilities, empty_network.num_nodes, expected_num_edges)
    return partial(_build_with_memory_check, build, capabilities, expected_num_edges)


def _build_with_memory_check(
    build: Writer, capabilities: OutputCapabilities, expected_num_edges: float, network: Network
) -> Any:
    if len(network.edges) > expected_num_edges:
        _check_output_size(capabilities, network.num_nodes, len(network.edges))
    return build(network)


def _check_output_size(capabilities: OutputCapabilities, num_nodes: int, num_edges: float) -> None:
    check_size(num_nodes, num_edges)
    num_bytes = num_nodes * capabilities.bytes_per_node + num_edges * capabilities.bytes_per_edge
    check_memory(num_bytes, "the graph")


class OutputTemplate:
    """The class, labels, node order, and node and graph data of an input. It is picklable."""

    def __init__(
        self, adapter: InputAdapter, structure: DetectedStructure, lists_both_directions: bool
    ) -> None:
        self._template = adapter.copy_without_edges(omitted_attributes=structure.simplex_attributes)
        self._template.lists_both_directions = lists_both_directions
        self._layer_attributes = structure.layer_attributes
        self._labels = structure.network.labels

    @property
    def cls(self) -> type:
        return self._template.cls

    @property
    def supports_any_nodes(self) -> bool:
        """Whether the class alone determines the output format, which is false for a matrix."""
        return self._template.input_format is None

    def has_same_format(self, other: OutputTemplate) -> bool:
        """Return whether a statistic that accepts this format also accepts that of ``other``."""
        template, other_template = self._template, other._template
        is_same_class = template.cls == other_template.cls
        return is_same_class and template.input_format == other_template.input_format

    def create_writer(
        self, create_using: Any, empty_network: Network, expected_num_edges: float
    ) -> Writer:
        """Return a writer for networks on the input's nodes, as ``create_writer`` does.

        ``create_using=None`` selects the format of the input.
        """
        if create_using is None:
            module = get_writer_module(self.cls)
            capabilities = _LIST_CAPABILITIES if module is None else module.OUTPUT_CAPABILITIES
            build = partial(self._build_output, None)
            return _wrap_with_memory_check(build, capabilities, empty_network, expected_num_edges)
        is_input_class = create_using is self.cls and self._template.can_build_output(create_using)
        # A graph class must be validated, because it may not match the parsed directedness.
        if is_input_class and not self._template.is_graph:
            return self.create_writer(None, empty_network, expected_num_edges)
        # This call also validates create_using, so it must precede the next return.
        convert = create_writer(create_using, empty_network, expected_num_edges)
        if self._template.can_build_output(create_using):
            return partial(self._build_output, create_using)
        if not get_writer_module(get_class(create_using)).OUTPUT_CAPABILITIES.supports_node_data:
            return partial(self._convert_with_attributes, convert, {}, {})
        return partial(
            self._convert_with_attributes,
            convert,
            self._node_data,
            dict(self._template.get_graph_data()),
        )

    @cached_property
    def _node_data(self) -> AttributeColumns:
        return self._template.get_node_data()

    def _build_output(self, create_using: Any, network: Network) -> Any:
        network = _copy_mutable_edge_data(network)
        if network.layers is not None:
            network = add_layer_attributes(network, *self._layer_attributes)
        elif network.is_complex and self._template.is_graph:
            network = encode_as_skeleton(network)
        return self._template.build_output(network, create_using)

    def _convert_with_attributes(
        self,
        convert: Writer,
        node_data: AttributeColumns,
        graph_data: Mapping[Any, Any],
        network: Network,
    ) -> Any:
        return convert(
            replace(
                _copy_mutable_edge_data(network),
                labels=self._labels,
                node_data=copy_mutable_columns({**node_data, **network.node_data}),
                graph_data=merge_graph_data(graph_data, network.graph_data),
            )
        )


def _copy_mutable_edge_data(network: Network) -> Network:
    if not network.edge_data:
        return network
    return network.replace_fields(edge_data=copy_mutable_columns(network.edge_data))
