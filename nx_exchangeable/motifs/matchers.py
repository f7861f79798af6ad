"""Engines that enumerate copies, and therefore support any pattern.

graph-tool or networkx lists the mappings of a pattern into the host graph. Without types, each copy
occurs once per automorphism of the pattern, and the same library counts the automorphisms as the
mappings of the pattern into itself. With types, `InstanceEnumerator` keeps one mapping per copy. A
census instead visits each connected node set once, and groups the sets by canonical mask.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .. import interop
from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from ..core.subprocess_call import call_in_subprocess
from .adjacency_masks import compute_canonical_mask, compute_pattern_mask, encode_mask
from .host import HostGraph, RequiredTypes, TypedHost, TypeEncoding
from .instances import InstanceEnumerator
from .patterns import Motif, get_pattern_types

# networkx recurses once per pattern node, and Python's default recursion limit is 1,000.
_MAX_NETWORKX_NODES = 500
# The attribute that holds type indices, and the index that matches any type in a pattern.
_TYPE_KEY, _ANY_TYPE = "type", -1
_MAX_BATCH_SIZE = 2**12
# graph-tool completes this number of search steps in a fraction of a second.
_MAX_IN_PROCESS_STEPS = 10**7


class Matcher(ABC):
    """Base class of the engines that use a library's subgraph isomorphism search.

    The motifs must be all directed or all undirected, and all typed or all untyped.
    """

    def __init__(self, motifs: Sequence[Motif]) -> None:
        self._motifs, self._required_types = motifs, RequiredTypes.from_motifs(motifs)
        self._automorphism_counts: dict[nx.Graph, int] = {}

    @abstractmethod
    def convert_network(self, network: Network) -> Any:
        """Convert a simple network to the library's graph class."""

    @abstractmethod
    def iter_mappings(self, pattern: Network, induced: bool, host: Any) -> Any:
        """Iterate over the mappings of ``pattern`` into ``host``. Some may mismatch in type."""

    @abstractmethod
    def get_mapped_nodes(self, mapping: Any) -> list[int]:
        """Return the host node that ``mapping`` assigns to each pattern node."""

    @abstractmethod
    def compute_census(self, host: Any, size: int) -> Counter[int]:
        """Count the connected induced subgraphs on ``size`` nodes, keyed by canonical mask."""

    def count_motifs(self, host: HostGraph) -> list[int]:
        if any(self._required_types):
            return [sum(map(len, batches)) for _, batches in self.iter_instances(host)]
        return [
            self._divide_by_automorphisms(sum(1 for _ in mappings), motif.pattern)
            for motif, _, mappings in self._search_motifs(host)
        ]

    def count_motifs_by_node(self, host: HostGraph) -> list[NDArray[Any]]:
        if any(self._required_types):
            return [
                _count_node_occurrences(batches, host.num_nodes)
                for _, batches in self.iter_instances(host)
            ]
        return [
            self._divide_by_automorphisms(
                _count_node_occurrences(self._iter_batches(mappings), host.num_nodes), motif.pattern
            )
            for motif, _, mappings in self._search_motifs(host)
        ]

    def iter_instances(self, host: HostGraph) -> Iterator[tuple[Motif, Iterator[IntArray]]]:
        """Yield each motif with its batches of copies from `InstanceEnumerator`."""
        for motif, typed_host, mappings in self._search_motifs(host):
            enumerator = InstanceEnumerator(motif, typed_host)
            yield motif, enumerator.filter_mappings(self._iter_batches(mappings))

    def _search_motifs(self, host: HostGraph) -> Iterator[tuple[Motif, TypedHost, Iterable[Any]]]:
        directed = self._motifs[0].pattern.is_directed()
        typed_host = host.encode_types(directed, self._required_types)
        graph = self.convert_network(
            _build_host_network(typed_host, directed, self._required_types)
        )
        for motif in self._motifs:
            pattern = _build_pattern_network(motif.pattern, typed_host.encoding)
            fits_host = pattern.num_nodes <= host.num_nodes
            mappings = self.iter_mappings(pattern, motif.induced, graph) if fits_host else ()
            yield motif, typed_host, mappings

    def _iter_batches(self, mappings: Iterable[Any]) -> Iterator[IntArray]:
        """Yield batches that double in size, so that the first copy is available immediately."""
        images, batch_size = map(self.get_mapped_nodes, mappings), 1
        while rows := list(islice(images, batch_size)):
            yield np.array(rows, np.int64)
            batch_size = min(2 * batch_size, _MAX_BATCH_SIZE)

    def _divide_by_automorphisms(self, mapping_counts: Any, pattern: nx.Graph) -> Any:
        # Listing automorphisms can be very slow, but no slower than listing the mappings of one
        # copy, so skip it if there is no copy.
        if not np.any(mapping_counts):
            return mapping_counts
        if pattern not in self._automorphism_counts:
            network = interop.read_network(pattern)
            automorphisms = self.iter_mappings(network, True, self.convert_network(network))
            self._automorphism_counts[pattern] = sum(1 for _ in automorphisms)
        return mapping_counts // self._automorphism_counts[pattern]


class MatcherCensus:
    """Counter of all patterns of one size, in one pass of a matcher's library."""

    def __init__(self, matcher_class: type[Matcher], motifs: Sequence[Motif]) -> None:
        self._matcher = matcher_class(motifs)
        self._required_types = RequiredTypes.from_motifs(motifs)
        self._masks = [compute_pattern_mask(motif.pattern) for motif in motifs]
        self._size, self._directed = len(motifs[0].pattern), motifs[0].pattern.is_directed()

    def count_motifs(self, host: HostGraph) -> list[int]:
        typed_host = host.encode_types(self._directed, self._required_types)
        network = _build_host_network(typed_host, self._directed, self._required_types)
        counts = self._matcher.compute_census(self._matcher.convert_network(network), self._size)
        return [counts[mask] for mask in self._masks]


class SubprocessMatcher:
    """Wrapper that runs a graph-tool ``engine`` in a child process, except for short searches.

    graph-tool handles Ctrl-C only when it returns a result. ``max_pattern_size`` is the node count
    of the engine's largest pattern.
    """

    def __init__(self, engine: Any, max_pattern_size: int) -> None:
        self._engine, self._max_pattern_size = engine, max_pattern_size

    def count_motifs(self, host: HostGraph) -> Any:
        return self._run_search(self._engine.count_motifs, host)

    def count_motifs_by_node(self, host: HostGraph) -> Any:
        return self._run_search(self._engine.count_motifs_by_node, host)

    def _run_search(self, function: Callable[[HostGraph], Any], host: HostGraph) -> Any:
        # Each partial mapping is extended along edges, and tries every node as a candidate.
        max_degree = int(host.ranked_graph.degree.max(initial=0))
        partial_mappings = host.num_nodes * max_degree ** (self._max_pattern_size - 1)
        is_short = partial_mappings * host.num_nodes <= _MAX_IN_PROCESS_STEPS
        return function(host) if is_short else call_in_subprocess(function, host)


class GraphToolMatcher(Matcher):
    def convert_network(self, network: Network) -> Any:
        return interop.write_network(network, interop.graph_tool.import_graph_tool().Graph)

    def iter_mappings(self, pattern: Network, induced: bool, host: Any) -> Any:
        from graph_tool.topology import subgraph_isomorphism

        # graph-tool has no wildcard label.
        g, labels = self.convert_network(pattern), {}
        for name, key in ("vertex_label", "v"), ("edge_label", "e"):
            types = g.properties.get((key, _TYPE_KEY))
            if types is not None and _ANY_TYPE not in types.a:
                labels[name] = types, host.properties[key, _TYPE_KEY]
        return subgraph_isomorphism(g, host, induced=induced, generator=True, **labels)

    def get_mapped_nodes(self, mapping: Any) -> list[int]:
        return list(mapping.a.tolist())

    def compute_census(self, host: Any, size: int) -> Counter[int]:
        from graph_tool.clustering import motifs

        counts: Counter[int] = Counter()
        for pattern, count in zip(*motifs(host, size), strict=True):
            mask = encode_mask(pattern.get_edges().tolist(), size, host.is_directed())
            counts[compute_canonical_mask(mask, size)] += int(count)
        return counts


class NetworkXMatcher(Matcher):
    def convert_network(self, network: Network) -> Any:
        return interop.write_network(network, None)

    def iter_mappings(self, pattern: Network, induced: bool, host: Any) -> Any:
        if pattern.num_nodes > _MAX_NETWORKX_NODES:
            raise ParameterError(
                f"a motif must have at most {_MAX_NETWORKX_NODES} nodes for the networkx engine; "
                f"got {pattern.num_nodes:,} nodes. Use engine='graph-tool'"
            )
        vf2 = nx.isomorphism.DiGraphMatcher if host.is_directed() else nx.isomorphism.GraphMatcher
        node_match = _is_type_match if pattern.node_data else None
        edge_match = _is_type_match if pattern.edge_data else None
        matcher = vf2(host, self.convert_network(pattern), node_match, edge_match)
        if induced:
            return matcher.subgraph_isomorphisms_iter()
        return matcher.subgraph_monomorphisms_iter()

    def get_mapped_nodes(self, mapping: Any) -> list[int]:
        return sorted(mapping, key=mapping.get)

    def compute_census(self, host: Any, size: int) -> Counter[int]:
        successors = {node: set(host[node]) for node in host}
        counts: Counter[int] = Counter()
        for nodes in _iter_connected_sets(host, size):
            indexed_nodes = list(enumerate(nodes))
            arcs = (
                (i, j) for i, u in indexed_nodes for j, v in indexed_nodes if v in successors[u]
            )
            counts[compute_canonical_mask(encode_mask(arcs, size, directed=True), size)] += 1
        return counts


def _iter_connected_sets(G: nx.Graph, size: int) -> Iterator[tuple[int, ...]]:
    """Yield each connected node set once, from its smallest node (Wernicke's ESU, 2006)."""
    neighbors = {node: set(nx.all_neighbors(G, node)) for node in G}

    def extend_set(nodes: tuple[int, ...], candidates: set[int], seen: set[int]) -> Iterator[Any]:
        """Extend ``nodes`` by each candidate. Nodes in ``seen`` never become candidates again."""
        while candidates:
            node = candidates.pop()
            if len(nodes) + 1 == size:
                yield (*nodes, node)
            else:
                new_candidates = {other for other in neighbors[node] - seen if other > nodes[0]}
                yield from extend_set(
                    (*nodes, node), candidates | new_candidates, seen | new_candidates
                )

    for root in G:
        larger_neighbors = {node for node in neighbors[root] if node > root}
        yield from extend_set((root,), set(larger_neighbors), larger_neighbors)


def _is_type_match(host_data: dict[str, int], pattern_data: dict[str, int]) -> bool:
    return pattern_data[_TYPE_KEY] in (_ANY_TYPE, host_data[_TYPE_KEY])


def _count_node_occurrences(batches: Iterable[IntArray], num_nodes: int) -> IntArray:
    counts = np.zeros(num_nodes, np.int64)
    for rows in batches:
        np.add.at(counts, rows, 1)
    return counts


def _build_host_network(host: TypedHost, directed: bool, required: RequiredTypes) -> Network:
    """Convert ``host`` to a simple network, with type indices as attributes if ``required``."""
    edges = np.column_stack([host.ranked_graph.low, host.ranked_graph.high]).astype(np.int64)
    edge_codes = host.edge_codes
    if directed:
        edges = np.concatenate([edges, edges[:, ::-1]])
        edge_codes = np.concatenate([edge_codes, np.take(host.encoding.reverse_codes, edge_codes)])
    types = np.take(host.encoding.arc_type_indices, edge_codes)
    return Network(
        len(host.colors),
        edges[types > 0],
        directed,
        edge_data={_TYPE_KEY: types[types > 0]} if required.edge_types else {},
        node_data={_TYPE_KEY: host.colors.astype(np.int64)} if required.node_types else {},
    )


def _build_pattern_network(pattern: nx.Graph, encoding: TypeEncoding) -> Network:
    """Encode ``pattern`` like `_build_host_network`.

    A type that the host lacks gets an out-of-range index, so it matches nothing.
    """
    network, types = interop.read_network(pattern), get_pattern_types(pattern)

    def build_column(entries: Iterable[Any], host_types: tuple[Any, ...]) -> dict[str, IntArray]:
        entry_types = [types.get(tuple(entry)) for entry in entries] if types else []
        indices = [
            _ANY_TYPE if type_ is None else (*host_types, type_).index(type_)
            for type_ in entry_types
        ]
        return {_TYPE_KEY: np.array(indices)} if set(indices) - {_ANY_TYPE} else {}

    edge_data = build_column(network.edges.tolist(), encoding.edge_types)
    node_data = build_column(((node, node) for node in range(len(pattern))), encoding.node_types)
    return replace(network, edge_data=edge_data, node_data=node_data)
