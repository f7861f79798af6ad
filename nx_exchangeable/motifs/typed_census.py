"""Census of a typed network: the patterns that occur, each under one canonical name."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray
from ..core.row_operations import find_unique_rows
from ..interop.columns import as_object_array
from ..interop.type_attributes import TypeAttributes
from . import typed_engine
from .adjacency_masks import compute_canonical_mask, encode_mask, find_isomorphisms
from .census import get_census_names
from .host import HostGraph, RequiredTypes, TypedHost, TypeEncoding
from .instances import is_lexicographically_less
from .matchers import Matcher, MatcherCensus
from .patterns import MatrixIndex, Motif, motif_graph
from .type_sets import NO_TYPE, format_type
from .typed_names import format_type_prefix

#: A key that sorts patterns in untyped census order and then by types, and the full name.
type _Entry = tuple[bytes, str]


class TypedCensus:
    """Typed census by ``matcher_class``, or by the native engine if that is None."""

    def __init__(
        self,
        size: int,
        directed: bool,
        induced: bool,
        type_attributes: TypeAttributes,
        matcher_class: type[Matcher] | None,
    ) -> None:
        self._size, self._directed, self._induced = size, directed, induced
        self._type_attributes, self._matcher_class = type_attributes, matcher_class
        self._entries: dict[TypeEncoding, dict[int, _Entry]] = {}

    def count_motifs(self, host: HostGraph) -> dict[str, int]:
        typed_host = host.encode_types(self._directed, RequiredTypes())
        if self._matcher_class:
            entry_counts = self._count_with_matcher(host, typed_host)
        else:
            entry_counts = self._count_with_kernels(typed_host)
        counts: Counter[str] = Counter()
        for (_, name), copies in sorted(entry_counts, key=lambda pair: pair[0][0]):
            counts[name] += copies
        return dict(counts)

    def _count_with_kernels(self, host: TypedHost) -> Iterator[tuple[_Entry, int]]:
        encoding, size = host.encoding, self._size
        skeletons = get_census_names(size, False).values()
        count_by_code = typed_engine.count_pattern_codes(host, size, skeletons, self._induced)
        if len(self._entries) > typed_engine.MAX_CACHED_ENCODINGS:
            self._entries = {}
        entries = self._entries.setdefault(encoding, {})
        if codes := [code for code in count_by_code if code not in entries]:
            matrices = encoding.codec.decode_patterns(np.array(codes), size)
            entries.update(zip(codes, self._build_entries(matrices, encoding), strict=True))
        return ((entries[code], copies) for code, copies in count_by_code.items())

    def _count_with_matcher(
        self, host: HostGraph, typed_host: TypedHost
    ) -> Iterator[tuple[_Entry, int]]:
        """Enumerate the copies of each untyped pattern that occurs, and group them by types."""
        assert self._matcher_class is not None
        size = self._size
        base_names = get_census_names(size, self._directed).values()
        motifs = [Motif(motif_graph(name), self._induced) for name in base_names]
        if self._induced:
            counts = MatcherCensus(self._matcher_class, motifs).count_motifs(host)
            motifs = [motif for motif, count in zip(motifs, counts, strict=True) if count]
        matcher = self._matcher_class(motifs)
        copy_counts: Counter[tuple[int, ...]] = Counter()
        for motif, batches in matcher.iter_instances(host) if motifs else ():
            for rows in batches:
                matrices = np.zeros((len(rows), size, size), np.int64)
                matrices[:, range(size), range(size)] = typed_host.colors[rows]
                for i, j in motif.pattern.edges:
                    matrices[:, i, j] = typed_host.get_edge_codes(rows[:, i], rows[:, j])
                    matrices[:, j, i] = typed_host.get_edge_codes(rows[:, j], rows[:, i])
                unique_rows, inverse = find_unique_rows(matrices.reshape(-1, size * size))
                keys = map(tuple, unique_rows.tolist())
                copy_counts.update(dict(zip(keys, np.bincount(inverse).tolist(), strict=True)))
        matrices = np.array(list(copy_counts), np.int64).reshape(-1, size, size)
        entries = self._build_entries(matrices, typed_host.encoding)
        return zip(entries, copy_counts.values(), strict=True)

    def _build_entries(self, matrices: IntArray, encoding: TypeEncoding) -> list[_Entry]:
        """Build the entry of each matrix of edge codes, whose diagonal holds the node colors."""
        size, nodes = self._size, np.arange(self._size)
        directed, attributes = self._directed, self._type_attributes
        is_node = np.eye(size, dtype=bool)
        types = np.take(encoding.arc_type_indices, np.where(is_node, 0, matrices))
        masks = (types > 0).reshape(-1, size * size) @ (1 << np.arange(size * size))
        types[:, nodes, nodes] = matrices[:, nodes, nodes]
        edge_types = [type_ or NO_TYPE for type_ in encoding.edge_types]
        edge_texts = as_object_array(list(map(format_type, edge_types)))
        node_texts = as_object_array(list(map(format_type, encoding.node_types)))
        entries = np.empty(len(matrices), object)
        for mask in np.unique(masks).tolist():
            rows = np.flatnonzero(masks == mask)
            index, base_name, edges, isomorphisms = _identify_pattern(mask, size, directed)
            matrix_indices = edges + [(i, i) for i in range(size)]
            min_types = _find_min_types(types[rows], matrix_indices, isomorphisms)
            names = np.full(len(rows), base_name, object)
            edge_codes, node_codes = min_types[:, :-size], min_types[:, -size:]
            names += _format_type_lists("link", attributes.edge, edge_texts[edge_codes])
            names += _format_type_lists("node", attributes.node, node_texts[node_codes])
            # Big-endian bytes sort in the same order as tuples, and much faster.
            keys = np.column_stack([np.full(len(rows), index), min_types]).astype(">u4", order="C")
            entries[rows] = as_object_array(list(zip(map(bytes, keys), names, strict=True)))
        return list(entries)


def _format_type_lists(element: str, attribute: Hashable, texts: NDArray[Any]) -> Any:
    """Format each row of ``texts`` as a name suffix, or return "" if ``attribute`` is None."""
    if attribute is None:
        return ""
    type_lists = as_object_array(list(map(", ".join, texts.tolist())))
    return format_type_prefix(element, attribute) + type_lists


@cache
def _identify_pattern(
    mask: int, size: int, directed: bool
) -> tuple[int, str, list[MatrixIndex], IntArray]:
    """Return a pattern's census index, name and edges, and their isomorphisms onto ``mask``."""
    names, canonical_mask = get_census_names(size, directed), compute_canonical_mask(mask, size)
    edges = sorted(motif_graph(names[canonical_mask]).edges)
    isomorphisms = find_isomorphisms(encode_mask(edges, size, directed), mask, size)
    return list(names).index(canonical_mask), names[canonical_mask], edges, isomorphisms


def _find_min_types(
    types: IntArray, entries: list[MatrixIndex], isomorphisms: IntArray
) -> IntArray:
    """Return each matrix's lexicographically smallest row of ``entries`` over ``isomorphisms``."""
    rows, columns = np.transpose(entries)
    min_types = types[:, isomorphisms[0, rows], isomorphisms[0, columns]]
    for permutation in isomorphisms[1:]:
        candidate = types[:, permutation[rows], permutation[columns]]
        is_smaller = is_lexicographically_less(candidate, min_types)
        min_types = np.where(is_smaller[:, None], candidate, min_types)
    return np.asarray(min_types)
