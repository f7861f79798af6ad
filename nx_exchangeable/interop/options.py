"""The options for parsing an input network."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, get_args

from ..core.errors import ParameterError
from ..core.network import Structure
from ..core.validation import validate_boolean, validate_choice, validate_integer

_CHOICES = {
    "structure": ("auto", *get_args(Structure)),
    "format": ("auto", "edge_list", "edge_index", "adjacency", "biadjacency", "hyperedges"),
    "missing": ("auto", "unknown", "absent"),
    "duplicates": ("auto", "sum", "mean", "max"),
}
#: The options that take effect while an array or a frame is read, and so only on a first reading.
TABLE_OPTIONS = "format", "source", "target", "num_nodes", "missing"
_PRINTED_OPTIONS = *TABLE_OPTIONS, "directed", "structure", "weight", "layer", "duplicates"
DIRECTED_HINT = ". Use directed=True if the edges have directions"


@dataclass(frozen=True, eq=False)
class ReadOptions:
    """The arguments of ``parse_network``, followed by what the calling function needs."""

    weight: Any = "weight"
    directed: bool | None = None
    structure: str = "auto"
    top_nodes: Iterable[Any] | None = None
    layer: Any = "layer"
    format: str = "auto"
    source: Hashable = None
    target: Hashable = None
    num_nodes: int | None = None
    missing: str = "auto"
    duplicates: str = "auto"

    #: The caller's default for an input that does not specify whether it is directed.
    default_directed: bool | None = None
    #: Whether to sort the node ids of an edge list. Otherwise their order depends on the edges.
    sort_ids: bool = False
    #: The attribute name for matrix entries or an unnamed third column, if they are edge types.
    edge_type: Hashable = None
    #: Whether ids that do not occur in an edge array may be treated as isolated nodes.
    allow_id_gaps: bool = False
    #: Whether the options were given for another input, so that they apply only where they fit.
    is_inherited: bool = False

    def __post_init__(self) -> None:
        if self.directed is not None:
            object.__setattr__(self, "directed", validate_boolean("directed", self.directed))
        if self.num_nodes is not None:
            object.__setattr__(self, "num_nodes", validate_integer("num_nodes", self.num_nodes))
        for name, choices in _CHOICES.items():
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                validate_choice(name, value, choices)
        for name in "weight", "layer", "source", "target":
            value = getattr(self, name)
            is_name = value is None or (isinstance(value, Hashable) and not isinstance(value, bool))
            if not (is_name or (name in ("weight", "layer") and is_property_map(value))):
                raise TypeError(
                    f"{name} must be the name of a column or an edge attribute; got {value!r:.60}"
                )
        if (self.source is None) != (self.target is None) or (
            self.source is not None and self.source == self.target
        ):
            raise ParameterError(
                "source and target must name two different columns; "
                f"got source={self.source!r} and target={self.target!r}"
            )
        if self.top_nodes is not None:
            self._validate_top_nodes(self.top_nodes)
        is_multiplex_allowed = self.top_nodes is None and self.structure in ("auto", "multiplex")
        if self.layer != "layer" and not is_multiplex_allowed:
            raise ParameterError(
                f"layer={self.layer!r} requires a multiplex; got {self.describe_structure()}"
            )

    def _validate_top_nodes(self, top_nodes: object) -> None:
        if not isinstance(top_nodes, Iterable):
            raise TypeError(f"top_nodes must be an iterable of nodes; got {top_nodes!r:.60}")
        if self.structure not in ("auto", "bipartite"):
            raise ParameterError(
                "top_nodes requires structure='auto' or 'bipartite'; got "
                f"structure={self.structure!r}"
            )
        object.__setattr__(self, "top_nodes", tuple(top_nodes))

    @property
    def has_direction(self) -> bool:
        return self.assumed_directed is not None

    @property
    def assumed_directed(self) -> bool | None:
        """``directed`` if it is given, and otherwise ``default_directed``."""
        return self.default_directed if self.directed is None else self.directed

    @property
    def value_key(self) -> Hashable:
        """The attribute name for matrix entries or an unnamed third column."""
        return self.edge_type or self.weight or "weight"

    def describe_structure(self) -> str:
        return "top_nodes" if self.top_nodes is not None else f"structure={self.structure!r}"

    def list_non_default_fields(self) -> list[str]:
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]

    def override(self, other: ReadOptions) -> ReadOptions:
        """Return these options, with the non-default fields of ``other``."""
        changes = {name: getattr(other, name) for name in other.list_non_default_fields()}
        if changes.get("structure", "bipartite") != "bipartite":
            changes.setdefault("top_nodes", None)
        if changes.get("structure", "multiplex") != "multiplex":
            changes.setdefault("layer", "layer")
        return replace(self, **changes)

    def reject_unused(self, used: Iterable[str], description: str) -> None:
        """Raise ParameterError for a table option that is set but not among ``used``."""
        for name in TABLE_OPTIONS:
            value = getattr(self, name)
            if value not in (None, "auto") and name not in used and not self.is_inherited:
                raise ParameterError(f"{name}={value!r} does not apply to {description}; omit it")

    def format_call(self, **changes: Any) -> str:
        """Format the call of ``parse_network`` with these options and ``changes``, as advice."""
        defaults = {field.name: field.default for field in fields(self)}
        arguments = changes | {name: getattr(self, name) for name in _PRINTED_OPTIONS} | changes
        texts = [
            f"{name}={value!r}"
            for name, value in arguments.items()
            if not is_property_map(value) and value != defaults[name]
        ]
        return f"parse_network({', '.join(['G', *texts])})"

    def create_missing_error(self, cause: str) -> ParameterError:
        return ParameterError(
            f"G is ambiguous: {cause}. Pass {self.format_call(missing='absent')} if NaN means no "
            f"edge, or {self.format_call(missing='unknown')} if it means not known"
        )

    def resolve_directed(self, input_description: str) -> bool:
        """Return ``directed`` or ``default_directed``, for an input with no directedness."""
        if (directed := self.assumed_directed) is None:
            raise ParameterError(
                f"directed is required for {input_description}; pass directed=True or "
                "directed=False"
            )
        return directed


def is_property_map(value: object) -> bool:
    """Return whether ``value`` is a graph-tool property map, without importing graph-tool."""
    return hasattr(value, "key_type") and hasattr(value, "value_type")
