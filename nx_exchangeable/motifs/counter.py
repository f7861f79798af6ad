"""Assignment of motifs to engines, computed once and reused for any number of networks.

An engine is a class of `undirected_engine`, `typed_engine` or `matchers`. It is built from a list
of motifs, and has the methods ``count_motifs`` and ``count_motifs_by_node``. Motifs assigned to one
engine share its intermediate results, and all engines share one ranked graph.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any

from numpy.typing import NDArray

from .. import interop
from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from ..core.validation import validate_boolean, validate_choice, validate_integer
from ..interop.type_attributes import NO_TYPES, TypeAttributes
from . import typed_engine
from .census import get_census_names
from .host import HostGraph, RequiredTypes
from .instances import InstanceEnumerator
from .matchers import GraphToolMatcher, Matcher, MatcherCensus, NetworkXMatcher, SubprocessMatcher
from .patterns import Motif, get_pattern_types, resolve_motifs
from .typed_census import TypedCensus
from .undirected_engine import UndirectedEngine

ENGINES = "auto", "native", "graph-tool", "networkx"

#: Each engine in use, with the indices of its motifs in ``labels``.
type EngineAssignments = list[tuple[Any, list[int]]]


class MotifCounter:
    """Counter of a fixed set of motifs in many networks. It is picklable and thread-safe.

    ``directed`` is whether the networks are directed, and ``type_attributes`` names their
    attributes that hold types. ``labels`` holds the result keys, and ``induced`` holds one flag per
    label.
    """

    def __init__(
        self,
        motifs: Any,
        *,
        induced: bool = False,
        directed: bool,
        type_attributes: TypeAttributes = NO_TYPES,
        engine: str = "auto",
    ) -> None:
        self._engine_name = validate_choice("engine", engine, ENGINES)
        self._type_attributes = type_attributes
        motif_by_label = _parse_motifs(motifs, induced, directed, type_attributes)
        self.labels, self._motifs = list(motif_by_label), list(motif_by_label.values())
        self.induced = [motif.induced for motif in self._motifs]
        self._assignments = self._assign_engines(by_node=False)
        self._node_assignments: EngineAssignments | None = None

    @classmethod
    def from_census(cls, size: int, *, directed: bool, engine: str = "auto") -> MotifCounter:
        """Return the cached counter of all connected induced patterns on ``size`` nodes."""
        size, engine = validate_integer("size", size), validate_choice("engine", engine, ENGINES)
        return cls._get_census_counter(size, bool(directed), engine)

    @classmethod
    @cache
    def _get_census_counter(cls, size: int, directed: bool, engine_name: str) -> MotifCounter:
        names = get_census_names(size, directed).values()
        counter = cls(names, induced=True, directed=directed, engine=engine_name)
        # One pass over the connected node sets is much faster than one search per pattern.
        engines = (engine for engine, _ in counter._assignments)
        if any(isinstance(engine, Matcher | SubprocessMatcher) for engine in engines):
            matcher_class = _select_matcher_class(engine_name)
            census = MatcherCensus(matcher_class, counter._motifs)
            census_engine = _wrap_in_subprocess(census, matcher_class, engine_name, size)
            counter._assignments = [(census_engine, list(range(len(names))))]
        return counter

    def count_motifs(self, network: Network, n_jobs: int | None = 1) -> list[int]:
        """Count the copies of each motif, in the order of ``labels``."""
        host = HostGraph.from_network(network, self._type_attributes, n_jobs)
        results = [engine.count_motifs(host) for engine, _ in self._assignments]
        return self._merge_results(self._assignments, results)

    def count_motifs_by_node(self, network: Network, n_jobs: int | None = 1) -> list[NDArray[Any]]:
        """Count each motif's copies that contain each node, as int64 or, on overflow, as ints."""
        if self._node_assignments is None:
            self._node_assignments = self._assign_engines(by_node=True)
        assignments = self._node_assignments
        host = HostGraph.from_network(network, self._type_attributes, n_jobs)
        results = [engine.count_motifs_by_node(host) for engine, _ in assignments]
        rank = host.ranked_graph.rank
        return [counts[rank] for counts in self._merge_results(assignments, results)]

    def _merge_results(self, assignments: EngineAssignments, results: list[list[Any]]) -> list[Any]:
        if len(assignments) == 1:
            return results[0]
        result_by_index: dict[int, Any] = {}
        for (_, indices), values in zip(assignments, results, strict=True):
            result_by_index.update(zip(indices, values, strict=True))
        return [result_by_index[index] for index in range(len(self.labels))]

    def _assign_engines(self, by_node: bool) -> EngineAssignments:
        indices_by_key: dict[tuple[type, bool, bool], list[int]] = defaultdict(list)
        for index, (pattern, _) in enumerate(self._motifs):
            engine_class = self._select_engine_class(index, by_node)
            has_types = bool(get_pattern_types(pattern))
            indices_by_key[engine_class, pattern.is_directed(), has_types].append(index)
        return [
            (self._create_engine(engine_class, [self._motifs[index] for index in indices]), indices)
            for (engine_class, _, _), indices in indices_by_key.items()
        ]

    def _create_engine(self, engine_class: type, motifs: list[Motif]) -> Any:
        size = max(len(pattern) for pattern, _ in motifs)
        return _wrap_in_subprocess(engine_class(motifs), engine_class, self._engine_name, size)

    def _select_engine_class(self, index: int, by_node: bool) -> type:
        """Return the first class allowed by ``engine`` that supports the motif at ``index``."""
        motif = self._motifs[index]
        if self._engine_name in ("auto", "native"):
            has_types = bool(get_pattern_types(motif.pattern))
            untyped_classes = () if has_types else (UndirectedEngine, typed_engine.BifanEngine)
            for engine_class in *untyped_classes, typed_engine.TypedEngine:
                if engine_class.supports_motif(motif, by_node):
                    return engine_class
        if self._engine_name == "native":
            stars = "non-induced stars" if by_node else "stars"
            label = _format_label(self.labels[index])
            raise ParameterError(
                f"engine='native' cannot count {label}{' by node' * by_node}: it supports all "
                "patterns of up to 4 nodes and, without directions or types, 5-node patterns, "
                f"cliques and {stars}; use engine='auto'"
            )
        return _select_matcher_class(self._engine_name)


class TypedCensusCounter:
    """Like `MotifCounter`, for the typed patterns on ``size`` nodes that occur in each network."""

    def __init__(
        self,
        size: int,
        *,
        induced: bool = True,
        directed: bool,
        type_attributes: TypeAttributes,
        engine: str,
    ) -> None:
        size, engine = validate_integer("size", size), validate_choice("engine", engine, ENGINES)
        get_census_names(size, directed)  # validates size
        if engine == "native" and size > typed_engine.MAX_SIZE:
            raise ParameterError(
                f"census size must be <= {typed_engine.MAX_SIZE} for typed patterns with "
                f"engine='native'; got {size}. Use engine='auto'"
            )
        is_native = engine in ("auto", "native") and size <= typed_engine.MAX_SIZE
        matcher_class = None if is_native else _select_matcher_class(engine)
        #: Always true if ``directed``, because the names of directed patterns specify absent arcs.
        self.induced, self._type_attributes = induced or directed, type_attributes
        census = TypedCensus(size, directed, self.induced, type_attributes, matcher_class)
        self._census = _wrap_in_subprocess(census, matcher_class, engine, size)

    def count_motifs(self, network: Network, n_jobs: int | None = 1) -> dict[Hashable, int]:
        """Count the copies of each pattern that occurs, keyed by name."""
        host = HostGraph.from_network(network, self._type_attributes, n_jobs)
        counts: dict[Hashable, int] = self._census.count_motifs(host)
        return counts


def find_instances(
    network: Network, motif: Any, induced: bool, type_attributes: TypeAttributes, engine: str
) -> Iterator[IntArray]:
    """Return a lazy iterator of batches of copies of ``motif``, with one row of nodes per copy."""
    (resolved,) = _parse_motifs([motif], induced, network.directed, type_attributes).values()
    host = HostGraph.from_network(network, type_attributes)
    if validate_choice("engine", engine, ENGINES) in ("auto", "native"):
        required_types = RequiredTypes.from_motifs([resolved])
        typed_host = host.encode_types(resolved.pattern.is_directed(), required_types)
        batches = InstanceEnumerator(resolved, typed_host).search_instances()
    else:
        ((_, batches),) = _select_matcher_class(engine)([resolved]).iter_instances(host)
    return map(host.ranked_graph.rank.argsort().take, batches)


def _parse_motifs(
    motifs: Any, induced: bool, directed: bool, type_attributes: TypeAttributes
) -> dict[Hashable, Motif]:
    induced, resolved = validate_boolean("induced", induced), {}
    for label, pattern in resolve_motifs(motifs, type_attributes).items():
        if pattern.is_directed() and not directed:
            raise ParameterError(
                f"motif {_format_label(label)} is directed but the graph is undirected; "
                "pass a directed graph or an undirected pattern"
            )
        resolved[label] = Motif(pattern, induced or pattern.graph.get("induced", False))
    return resolved


def _select_matcher_class(engine_name: str) -> type[Matcher]:
    if engine_name == "networkx" or (engine_name == "auto" and not find_spec("graph_tool")):
        return NetworkXMatcher
    if engine_name == "graph-tool":
        interop.graph_tool.import_graph_tool()  # raises with install instructions before counting
    return GraphToolMatcher


def _wrap_in_subprocess(engine: Any, engine_class: type | None, engine_name: str, size: int) -> Any:
    """Wrap a graph-tool ``engine`` selected by ``"auto"``, so that Ctrl-C can interrupt it."""
    if engine_name == "auto" and engine_class is GraphToolMatcher:
        return SubprocessMatcher(engine, size)
    return engine


def _format_label(label: Hashable) -> str:
    return f"({label})" if interop.is_graph(label) else repr(label)
