"""The reader that every function with a network argument uses."""

from collections.abc import Hashable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import Network
from .adapter import InputAdapter
from .bipartite import AmbiguousPartitionError
from .columns import as_numeric_array, copy_mutable_values, drop_missing_columns, to_portable_dtype
from .dispatch import get_reader_module
from .options import TABLE_OPTIONS, ReadOptions
from .snapshot import Snapshot
from .structures import DetectedStructure, detect_structure
from .writer import OutputTemplate

_DEFAULT_OPTIONS = ReadOptions()
_WEIGHT_ADVICE = (
    "select another attribute with parse_network(G, weight=...), or drop all edge attributes with "
    "parse_network(G, weight=None)"
)


class ParsedInput:
    """An input network as a ``Network``, with self-loops and parallel edges, without attributes.

    With ``edges_only=True``, no attributes are read, so node sets, layers and simplices of a graph
    object are not detected. An instance references the input object and must not be stored; store
    the result of ``create_template`` instead.
    """

    def __init__(
        self, G: Any, options: ReadOptions = _DEFAULT_OPTIONS, edges_only: bool = False
    ) -> None:
        self.adapter: InputAdapter
        self._snapshot = snapshot = G if isinstance(G, Snapshot) else None
        if snapshot is None:
            self.adapter = get_reader_module(G).create_adapter(G, options)
            if self.adapter.input_format is None:
                options.reject_unused((), self.adapter.description)
        else:
            self.adapter, options = copy(snapshot._adapter), _merge_options(snapshot, options)
        #: These may hold property maps and column indices, where ``options`` has attribute names.
        self.requested_options = snapshot._requested_options if snapshot else options
        self.options = options = self.adapter.resolve_options(options)
        network = self.adapter.network
        if options.directed and not network.directed:
            raise ParameterError(
                f"directed=True requires a directed input, but {self.adapter.description} is "
                "undirected; omit directed"
            )
        #: Messages that describe dropped data and assumptions made during parsing.
        self.notes = list(self.adapter.notes)
        if options.directed is False and network.directed:
            network = replace(network, directed=False)
            self.notes.append("Edge directions were ignored.")
        self.structure = DetectedStructure(network)
        if snapshot is not None and not edges_only and _has_same_structure(snapshot, options):
            self.structure = snapshot._structure
        elif not edges_only:
            labeled_network = replace(network, labels=self.adapter.get_labels())
            self.structure = detect_structure(self.adapter, labeled_network, options)
        self.notes += self.structure.notes
        self.network = self.structure.network
        #: Whether the weights are stored as text.
        self.has_text_weights = False

    @property
    def is_snapshot(self) -> bool:
        return self._snapshot is not None

    @property
    def skeleton(self) -> Network | None:
        """The 1-skeleton if the input is a graph object that encodes a complex, else None."""
        return self.adapter.network if self.adapter.is_graph and self.network.is_complex else None

    def detect_stored_structure(self) -> Network:
        """Return ``network`` with its stored structure, ignoring ``options.structure``."""
        if self._snapshot is not None:
            return self._snapshot._structure.network
        options = replace(self.options, structure="auto")
        with suppress(AmbiguousPartitionError):
            return detect_structure(self.adapter, self.network, options).network
        return self.network

    def get_node_attribute(self, name: Hashable) -> NDArray[Any] | None:
        """Return one value per node (None if missing), or None if no node has the attribute."""
        return self.adapter.get_node_attribute(name)

    def get_edge_attribute(self, name: Hashable) -> NDArray[Any] | None:
        """Return one value per edge (None if missing), or None if no edge has the attribute.

        The entries of a matrix are the attribute named by ``options.weight``.
        """
        return None if self.skeleton else self.adapter.get_edge_attribute(name)

    def list_edge_attributes(self) -> list[Any]:
        """Return the names of the edge attributes, other than those that store the layers."""
        layer_attributes = self.structure.layer_attributes
        return [x for x in self.adapter.list_edge_attributes() if x not in layer_attributes]

    def format_node_values(self, values: NDArray[Any]) -> Any:
        """Convert per-node ``values`` to the input library's container, e.g. a dict or Series."""
        return self.adapter.format_node_values(values)

    def create_template(self, lists_both_directions: bool) -> OutputTemplate:
        """Create a template that writes other networks in the format of this input."""
        return OutputTemplate(self.adapter, self.structure, lists_both_directions)

    def attach_edge_data(self) -> Network:
        """Return ``network`` with all its edge attributes."""
        weight, names = self.options.weight, self.list_edge_attributes()
        if self.skeleton and names:
            self._add_note(f"Dropped the edge attributes {names} of the 1-skeleton.")
        columns = drop_missing_columns({name: self.get_edge_attribute(name) for name in names})
        edge_data = {name: to_portable_dtype(copy_mutable_values(x)) for name, x in columns.items()}
        if weight in edge_data:
            edge_data[weight] = self._validate_weights(edge_data[weight])
        return replace(self.network, edge_data=edge_data, weight=weight)

    def has_visible_edge_data(self) -> bool:
        """Return whether ``peek_edge_attributes``, which is cheap, finds edge data."""
        return any(
            name not in self.structure.layer_attributes
            for name in self.adapter.peek_edge_attributes()
        )

    def check_weight(self) -> None:
        """Raise ParameterError if ``weight`` is not the default and no edge has that attribute."""
        weight = self.options.weight
        if weight not in (None, _DEFAULT_OPTIONS.weight) and len(self.network.edges):
            names = list(self.adapter.list_edge_attributes())
            if weight not in names:
                raise ParameterError(
                    f"weight={weight!r} is not among the edge attributes {names!r:.200}"
                )

    def _add_note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _validate_weights(self, values: NDArray[Any]) -> NDArray[Any]:
        is_missing = np.zeros(len(values), bool)
        if values.dtype == object:
            is_missing = np.array([value is None for value in values], bool)
            self.has_text_weights = str in map(type, values)
        elif values.dtype.kind == "f" and self.adapter.has_nan_for_missing:
            is_missing = np.isnan(values)
        if is_missing.any() and not is_missing.all():
            values = np.where(is_missing, 1, values)
            self._add_note(f"{is_missing.sum():,} edges without a weight have weight 1.")
        weights = as_numeric_array(values, "weights", _WEIGHT_ADVICE)
        if weights.dtype.kind == "f" and not (is_finite := np.isfinite(weights)).all():
            edges = self.network.edges
            is_finite |= edges[:, 0] == edges[:, 1]  # self-loops are dropped
            if not is_finite.all():
                edge_index = is_finite.argmin()
                raise ParameterError(
                    f"weights must be finite; got {weights[edge_index]} for the edge "
                    f"{self.network.get_labels(edges[edge_index])}. Replace it, {_WEIGHT_ADVICE}"
                )
        return weights


def _merge_options(snapshot: Snapshot, options: ReadOptions) -> ReadOptions:
    """Apply ``options`` on top of those with which ``snapshot`` was parsed."""
    stored = snapshot._options
    if options is snapshot._requested_options:
        return stored
    if options.is_inherited:  # they describe another input
        options = ReadOptions(directed=options.directed, structure=options.structure)
    for name in set(TABLE_OPTIONS).intersection(options.list_non_default_fields()):
        if getattr(options, name) != getattr(stored, name):
            raise ParameterError(
                f"{name}={getattr(options, name)!r} cannot be applied to a ParsedNetwork; pass it "
                "to the call of parse_network that reads the input"
            )
    return stored.override(options)


def _has_same_structure(snapshot: Snapshot, options: ReadOptions) -> bool:
    stored, network = snapshot._options, snapshot._structure.network
    return (
        options.structure in (stored.structure, network.structure)
        and options.directed in (stored.directed, network.directed)
        and (options.top_nodes, options.layer) == (stored.top_nodes, stored.layer)
    )


def parse_input_for_degrees(G: Any, options: ReadOptions) -> ParsedInput:
    """Parse ``G`` for its degrees, as a unipartite graph if its node sets are ambiguous."""
    try:
        return ParsedInput(G, options)
    except AmbiguousPartitionError:
        return ParsedInput(G, replace(options, structure="graph"))


def parse_input_edges(G: Any, directed: bool | None = None) -> ParsedInput:
    """Parse ``G`` for motif counting, which needs no node sets, layers or labels."""
    options = _DEFAULT_OPTIONS if directed is None else ReadOptions(directed=directed)
    return ParsedInput(G, options, edges_only=True)


def read_network(G: Any, directed: bool | None = None) -> Network:
    """Return the ``Network`` of ``parse_input_edges(G, directed)``."""
    return parse_input_edges(G, directed).network
