"""Enumeration of each copy of a motif exactly once, from the mappings of any engine.

Several mappings of the pattern can give the same copy, and only the lexicographically smallest is
kept. Most duplicates differ by a permutation of *twins*: interchangeable pattern nodes, such as
those of a clique. Requiring twins to be in ascending order leaves few automorphisms to test.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from .._kernels.subgraph_search import SubgraphSearch
from ..core.errors import ParameterError
from ..core.network import BoolArray, IntArray, Network
from .host import HostGraph, RequiredTypes, TypedHost
from .patterns import MatrixIndex, Motif, get_pattern_types
from .type_sets import NO_TYPE, TypeColumn, TypeSet

# The lookup tables have one entry per pair of pattern nodes.
_MAX_PATTERN_NODES = 500


class InstanceEnumerator:
    """The copies of ``motif`` in ``host``, in batches with one row of node ranks per copy."""

    def __init__(self, motif: Motif, host: TypedHost) -> None:
        if len(motif.pattern) > _MAX_PATTERN_NODES:
            raise ParameterError(
                f"a motif must have at most {_MAX_PATTERN_NODES} nodes if it has types or its "
                f"instances are listed; got {len(motif.pattern):,} nodes"
            )
        self._motif, self._host, self._types = motif, host, get_pattern_types(motif.pattern)
        self._has_arc = np.zeros((len(motif.pattern),) * 2, bool)
        self._has_arc[tuple(np.transpose(motif.pattern.edges))] = True
        if not motif.pattern.is_directed():
            self._has_arc |= self._has_arc.T
        self._twin_classes = self._find_twin_classes()
        self._allowed_edge_codes, self._allowed_colors = self._build_match_tables(host)

    def search_instances(self) -> Iterator[IntArray]:
        batches = self._search_mappings(self._host, self._allowed_edge_codes, self._allowed_colors)
        return self._drop_duplicates(batches)

    def filter_mappings(self, batches: Iterable[IntArray]) -> Iterator[IntArray]:
        """Keep one mapping per copy from all of a matcher's mappings, dropping type mismatches."""
        sorted_batches = (rows[(self._sort_twins(rows) == rows).all(axis=1)] for rows in batches)
        return self._drop_duplicates(rows[self._match_types(rows)] for rows in sorted_batches)

    def _drop_duplicates(self, batches: Iterable[IntArray]) -> Iterator[IntArray]:
        for rows in batches:
            if not len(rows):  # automorphisms can be slow to find, so defer until a copy exists
                continue
            for automorphism in self._automorphisms:
                permuted = self._sort_twins(rows[:, automorphism])
                is_smaller = is_lexicographically_less(permuted, rows)
                rows = rows[~(is_smaller & self._match_types(permuted))]
                if not len(rows):
                    break
            yield rows

    def _sort_twins(self, rows: IntArray) -> IntArray:
        rows = rows.copy()
        for twins in self._twin_classes:
            rows[:, twins] = np.sort(rows[:, twins], axis=1)
        return rows

    def _match_types(self, rows: IntArray) -> BoolArray:
        is_match = np.ones(len(rows), bool)
        for i, j in self._types:
            if i == j:
                is_match &= self._allowed_colors[i, self._host.colors[rows[:, i]]]
            else:
                edge_codes = self._host.get_edge_codes(rows[:, i], rows[:, j])
                is_match &= self._allowed_edge_codes[i, j, edge_codes]
        return is_match

    def _find_twin_classes(self) -> list[IntArray]:
        # An integer label per arc and node, which distinguishes their types.
        labels = self._has_arc.astype(np.int64)
        index_by_type: dict[TypeSet, int] = {}
        for entry, type_ in self._types.items():
            labels[entry] = 2 + index_by_type.setdefault(type_, len(index_by_type))
        classes, is_unassigned = [], np.ones(len(labels), bool)
        for i in range(len(labels)):
            if is_unassigned[i]:
                differs = (labels != labels[i]) | (labels != labels[:, [i]]).T
                differs[:, i] = labels[i] != labels[:, i]  # the arcs between the two nodes
                np.fill_diagonal(differs, labels.diagonal() != labels[i, i])
                classes.append(np.flatnonzero(~differs.any(axis=1)))
                is_unassigned[classes[-1]] = False
        return [twins for twins in classes if len(twins) > 1]

    def _build_match_tables(
        self, host: TypedHost, wildcard: TypeSet | None = None
    ) -> tuple[BoolArray, BoolArray]:
        """Build the tables for `SubgraphSearch`. The host type ``wildcard`` matches any type."""
        encoding, has_arc = host.encoding, self._has_arc[:, :, None]
        arc_types = [encoding.edge_types[index] for index in encoding.arc_type_indices]
        is_arc = np.array(encoding.arc_type_indices) > 0
        allowed_codes = (has_arc == is_arc) if self._motif.induced else (has_arc <= is_arc)
        allowed_colors = np.ones((len(has_arc), len(encoding.node_types)), bool)
        for (i, j), type_ in self._types.items():
            if i == j:
                allowed_colors[i] = [
                    host_type in (type_, wildcard) for host_type in encoding.node_types
                ]
            else:
                allowed_codes[i, j] &= [host_type in (type_, wildcard) for host_type in arc_types]
        allowed_reverse = allowed_codes.transpose(1, 0, 2)[:, :, encoding.reverse_codes]
        return allowed_codes & allowed_reverse, allowed_colors

    def _search_mappings(
        self, host: TypedHost, allowed_codes: BoolArray, allowed_colors: BoolArray
    ) -> Iterator[IntArray]:
        """Yield batches of the mappings whose twins are in ascending order."""
        order = _compute_search_order(self._has_arc | self._has_arc.T)
        step_by_node, earlier_twin = order.argsort(), np.full(len(order), -1)
        for twins in self._twin_classes:
            earlier_twin[step_by_node[twins[1:]]] = step_by_node[twins[:-1]]
        allowed_codes = np.ascontiguousarray(allowed_codes[np.ix_(order, order)])
        graph = host.to_typed_graph()
        for rows in SubgraphSearch(graph, allowed_codes, allowed_colors[order], earlier_twin):
            yield rows[:, step_by_node]

    @cached_property
    def _automorphisms(self) -> list[IntArray]:
        """The pattern's automorphisms without type conflicts, up to permutations of twins."""
        size, arcs = len(self._has_arc), np.ascontiguousarray(np.argwhere(self._has_arc))
        edge_types = self._build_type_column((u, v) for u, v in arcs.tolist())
        node_types = self._build_type_column((node, node) for node in range(size))
        host = HostGraph(Network(size, arcs), edge_types, node_types)
        typed_host = host.encode_types(True, RequiredTypes())
        tables = self._build_match_tables(typed_host, NO_TYPE)
        ranked_mappings = np.vstack(list(self._search_mappings(typed_host, *tables)))
        automorphisms = self._sort_twins(typed_host.ranked_graph.rank.argsort()[ranked_mappings])
        return list(automorphisms[(automorphisms != np.arange(size)).any(axis=1)])

    def _build_type_column(self, entries: Iterable[MatrixIndex]) -> TypeColumn:
        types = [self._types.get(entry, NO_TYPE) for entry in entries]
        return TypeColumn(types, np.arange(len(types)))


def is_lexicographically_less(first: IntArray, second: IntArray) -> BoolArray:
    """Return whether each row of ``first`` precedes that row of ``second``, as tuples compare."""
    first_difference = np.arange(len(first)), (first != second).argmax(axis=1)
    return np.asarray(first[first_difference] < second[first_difference])


def _compute_search_order(adjacency: BoolArray) -> IntArray:
    """Order nodes greedily: by most edges to earlier nodes, then highest degree, then index."""
    score, order = adjacency.sum(axis=1).astype(float), []
    for _ in adjacency:
        order.append(score.argmax())
        score += len(adjacency) * adjacency[order[-1]]
        score[order[-1]] = -np.inf
    return np.array(order)
