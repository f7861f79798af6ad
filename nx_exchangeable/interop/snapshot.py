"""An input that has been read in full, and no longer refers to the user's object."""

from collections.abc import Collection, Hashable, Sequence
from copy import copy
from typing import Any

from numpy.typing import NDArray

from ..core.network import IntArray
from .adapter import InputAdapter
from .attributes import LAYER_KEY, LAYER_LABEL_KEY
from .columns import copy_mutable_columns, copy_mutable_items, drop_missing_columns
from .options import ReadOptions
from .structures import DetectedStructure


class SnapshotAdapter(InputAdapter):
    """Everything that ``adapter`` would read on demand. It is picklable."""

    def __init__(self, adapter: InputAdapter, structure: DetectedStructure) -> None:
        # The edges may be a view of the user's array.
        self.network = adapter.network.replace_fields(edges=adapter.network.edges.copy())
        self.cls = adapter.cls
        self.input_format, self.notes = adapter.input_format, adapter.notes
        self.is_graph, self.has_node_list = adapter.is_graph, adapter.has_node_list
        self.has_nan_for_missing = adapter.has_nan_for_missing
        self.null_ambiguity = adapter.null_ambiguity
        self._labels, self._edge_order = adapter.get_labels(), adapter.get_edge_order()
        self._layer_keys = adapter.get_layer_keys()
        self._graph_data = copy_mutable_items(adapter.get_graph_data())
        self._node_columns = copy_mutable_columns(adapter.get_node_data())
        self._edge_attributes = list(adapter.list_edge_attributes())
        columns = {name: adapter.get_edge_attribute(name) for name in self._edge_attributes}
        self._edge_columns = copy_mutable_columns(drop_missing_columns(columns))
        self._partial_attributes = {
            name
            for name in (LAYER_KEY, LAYER_LABEL_KEY)
            if adapter.get_layer_attribute(name) is None
        }
        self._template = adapter.copy_without_edges(structure.simplex_attributes)

    def get_labels(self) -> Sequence[Hashable] | None:
        return self._labels

    def get_node_index(self, node: Any) -> int | None:
        return self._template.get_node_index(node)

    def list_edge_attributes(self) -> Collection[Any]:
        return list(dict.fromkeys([*self._edge_attributes, *self._edge_columns]))

    def peek_edge_attributes(self) -> Collection[Any]:
        return self._edge_columns.keys()

    def get_layer_attribute(self, name: Hashable) -> NDArray[Any] | None:
        return None if name in self._partial_attributes else self.get_edge_attribute(name)

    def get_layer_keys(self) -> NDArray[Any] | None:
        return self._layer_keys

    def get_edge_order(self) -> IntArray | None:
        return self._edge_order

    def read_property_map(
        self, parameter: str, property_map: Any, key_type: str
    ) -> tuple[str | None, NDArray[Any]]:
        return self._template.read_property_map(parameter, property_map, key_type)

    def format_node_values(self, values: NDArray[Any]) -> Any:
        return self._template.format_node_values(values)

    def copy_without_edges(self, omitted_attributes: Collection[str]) -> InputAdapter:
        return copy(self._template)


class Snapshot:
    """The state of a ``ParsedNetwork``, which the reader takes in place of reading an object."""

    _adapter: SnapshotAdapter
    _options: ReadOptions
    _requested_options: ReadOptions
    _structure: DetectedStructure
