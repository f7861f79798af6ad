"""The native engine for directed or typed patterns of up to four nodes.

The kernels return a count per *pattern code*, which encodes a pattern with the exact code of every
edge and the color of every node. A motif's count is the sum of those counts, each multiplied by the
number of copies of the motif in that pattern.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache, partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.cycles import count_bifans
from .._kernels.typed_counts import (
    count_few_type_by_node,
    count_few_type_patterns,
    count_patterns,
    count_typed_by_node,
)
from ..core.errors import ParameterError
from ..core.limits import check_memory
from .adjacency_masks import (
    compute_canonical_mask,
    compute_pattern_mask,
    compute_permuted_masks,
    decode_mask,
    encode_mask,
)
from .census import get_census_names
from .host import HostGraph, RequiredTypes, TypedHost, TypeEncoding
from .node_ranges import run_over_nodes, sum_over_threads
from .patterns import MatrixIndex, Motif, get_pattern_types
from .type_sets import TypeSet

MAX_SIZE = 4
# Per size, the maximum product of edge codes and node types for a pattern code to fit in 63 bits.
_MAX_TYPE_COMBINATIONS = {2: 10**5, 3: 10**5, 4: 10**3}
# Up to half of the hash table's slots hold a code, and each may become a named result entry.
_BYTES_PER_SLOT = 250.0
# Samples of a null model share a few encodings, unless they have many types.
MAX_CACHED_ENCODINGS = 32
# Per-node counts are split into low and high parts, so that sums over threads fit in int64.
_LOW_BITS = 40
# A faster kernel handles up to this number of edge codes, including code 0 (no edge).
_MAX_FEW_TYPE_CODES = 4
# The bi-fan's canonical mask, as in the name "id204".
_BIFAN_MASK = 204

#: Motif indices, keyed by adjacency mask and typed matrix indices, and then by their types.
type _MotifIndicesByArcs = dict[tuple[int, tuple[MatrixIndex, ...]], dict[Any, set[int]]]


class TypedEngine:
    """Engine for motifs that are all directed or all undirected."""

    def __init__(self, motifs: Sequence[Motif]) -> None:
        self._directed = motifs[0].pattern.is_directed()
        self._required_types = RequiredTypes.from_motifs(motifs)
        self._num_motifs = len(motifs)
        entries_by_group: dict[tuple[int, bool], list[_MotifEntry]] = defaultdict(list)
        for index, (pattern, induced) in enumerate(motifs):
            mask = encode_mask(pattern.edges, len(pattern), self._directed)
            entry = _MotifEntry(index, mask, tuple(get_pattern_types(pattern).items()))
            entries_by_group[len(pattern), induced].append(entry)
        self._groups = [
            _get_motif_group(*key, tuple(entries)) for key, entries in entries_by_group.items()
        ]

    @staticmethod
    def supports_motif(motif: Motif, by_node: bool) -> bool:
        return len(motif.pattern) <= MAX_SIZE

    def count_motifs(self, host: HostGraph) -> list[int]:
        typed_host = host.encode_types(self._directed, self._required_types)
        counts = [0] * self._num_motifs
        for group in self._groups:
            copies_by_code = group.get_copies_by_code(typed_host.encoding)
            totals = count_pattern_codes(typed_host, group.size, group.skeletons, group.induced)
            for code, total in totals.items():
                for index, copies in copies_by_code[code].items():
                    counts[index] += copies * total
        return counts

    def count_motifs_by_node(self, host: HostGraph) -> list[NDArray[Any]]:
        typed_host = host.encode_types(self._directed, self._required_types)
        counts = {}
        for group in self._groups:
            copies_by_code = group.get_copies_by_code(typed_host.encoding)
            for index, mask, _ in group.entries:
                get_weight = partial(copies_by_code.get_copy_count, index)
                skeletons = _find_skeletons(mask, group.size, group.induced)
                counts[index] = _count_motif_by_node(
                    typed_host, group.size, skeletons, group.induced, get_weight
                )
        return [counts[index] for index in range(self._num_motifs)]


class BifanEngine:
    """Engine for the untyped, non-induced bi-fan, at half the cost of counting all typed cycles."""

    def __init__(self, motifs: Sequence[Motif]) -> None:
        self._num_motifs = len(motifs)

    @staticmethod
    def supports_motif(motif: Motif, by_node: bool) -> bool:
        pattern, induced = motif
        if induced or by_node or get_pattern_types(pattern):
            return False
        return len(pattern) == 4 and compute_pattern_mask(pattern) == _BIFAN_MASK

    def count_motifs(self, host: HostGraph) -> list[int]:
        return [count_bifans(host.ranked_graph)] * self._num_motifs


def _check_type_count(encoding: TypeEncoding, size: int) -> None:
    """Raise ParameterError if ``encoding`` has too many types for a pattern code."""
    num_edge_codes, num_colors = len(encoding.arc_type_indices) - 1, len(encoding.node_types)
    if max(num_edge_codes, 1) * num_colors > _MAX_TYPE_COMBINATIONS[size]:
        raise ParameterError(
            f"{num_edge_codes:,} edge types times {num_colors:,} node types exceeds the limit of "
            f"{_MAX_TYPE_COMBINATIONS[size]:,} for patterns of {size} nodes (each combination "
            "of directions and types on a node pair is one edge type); merge some types, or count "
            "specific patterns with motif_counts, which distinguishes only their types"
        )


def count_pattern_codes(
    host: TypedHost, size: int, skeletons: Collection[str], induced: bool
) -> dict[int, int]:
    """Count the copies of each pattern code that occurs, under its smallest isomorphic code."""
    _check_type_count(host.encoding, size)
    graph, arguments = host.ranked_graph, (size, skeletons, induced, _check_table_memory)
    if size > 2 and (few_type_graph := _get_few_type_graph(host)):
        thread_counts = run_over_nodes(graph, count_few_type_patterns, *few_type_graph, *arguments)
    else:
        thread_counts = run_over_nodes(graph, count_patterns, host.to_typed_graph(), *arguments)
    totals, *other_counts = thread_counts
    for counts in other_counts:
        for code, copies in counts.items():
            totals[code] = totals.get(code, 0) + copies
    return {code: copies for code, copies in totals.items() if copies} if other_counts else totals


def _count_motif_by_node(
    host: TypedHost,
    size: int,
    skeletons: Collection[str],
    induced: bool,
    get_weight: Callable[[int], int],
) -> NDArray[Any]:
    _check_type_count(host.encoding, size)
    if size == 3 and (few_type_graph := _get_few_type_graph(host)):
        arguments = *few_type_graph, induced, get_weight
        return sum_over_threads(host.ranked_graph, count_few_type_by_node, *arguments)
    graph = host.to_typed_graph()
    options = size, skeletons, induced, _check_table_memory, get_weight, _LOW_BITS
    low, high = sum_over_threads(host.ranked_graph, count_typed_by_node, graph, *options)
    high, low = high + (low >> _LOW_BITS), low & (2**_LOW_BITS - 1)
    fits_int64 = high.max(initial=0) < 2 ** (63 - _LOW_BITS)
    return np.asarray((high.astype(np.int64 if fits_int64 else object) << _LOW_BITS) + low)


def _get_few_type_graph(host: TypedHost) -> tuple[Any, ...] | None:
    """Return ``host`` as arguments of the few-type kernels, or None if it has too many types."""
    encoding = host.encoding
    if len(encoding.arc_type_indices) > _MAX_FEW_TYPE_CODES or len(encoding.node_types) > 1:
        return None
    return host.ranked_graph, encoding.codec, host.edge_codes.astype(np.uint8, copy=False)


def _check_table_memory(num_slots: int) -> None:
    check_memory(
        _BYTES_PER_SLOT * num_slots, f"a hash table of typed patterns with {num_slots:,} slots"
    )


class _MotifEntry(NamedTuple):
    """A motif's index in the results, its adjacency mask, and its required types."""

    motif_index: int
    mask: int
    types: tuple[tuple[MatrixIndex, TypeSet], ...]


class _MotifGroup:
    """Motifs with the same ``size`` and ``induced``, which share one count of pattern codes."""

    def __init__(self, size: int, induced: bool, entries: tuple[_MotifEntry, ...]) -> None:
        self.size, self.induced, self.entries = size, induced, entries
        self.skeletons = {
            name for entry in entries for name in _find_skeletons(entry.mask, size, induced)
        }
        # The motif indices of every relabeling of every motif, keyed by skeleton mask.
        self._motif_indices: dict[int, _MotifIndicesByArcs] = {}
        for entry in entries:
            self._add_relabelings(entry)
        self._copies_by_encoding: dict[TypeEncoding, _CopiesByCode] = {}

    def _add_relabelings(self, entry: _MotifEntry) -> None:
        size, (index, mask, types) = self.size, entry
        skeleton = encode_mask(decode_mask(mask, size), size, directed=False)
        skeleton_masks = compute_permuted_masks(skeleton, size).tolist()
        arc_masks = compute_permuted_masks(mask, size).tolist()
        images = permutations(range(size))
        for image, skeleton_mask, arc_mask in zip(images, skeleton_masks, arc_masks, strict=True):
            permuted_types = dict(sorted(((image[i], image[j]), type_) for (i, j), type_ in types))
            indices_by_arcs = self._motif_indices.setdefault(skeleton_mask, {})
            indices_by_types = indices_by_arcs.setdefault((arc_mask, tuple(permuted_types)), {})
            indices_by_types.setdefault(tuple(permuted_types.values()), set()).add(index)

    def get_copies_by_code(self, encoding: TypeEncoding) -> _CopiesByCode:
        if (copies_by_code := self._copies_by_encoding.get(encoding)) is None:
            if len(self._copies_by_encoding) > MAX_CACHED_ENCODINGS:
                self._copies_by_encoding = {}
            copies_by_code = self._copies_by_encoding[encoding] = _CopiesByCode(self, encoding)
        return copies_by_code

    def count_spanning_copies(self, types: dict[MatrixIndex, TypeSet]) -> Counter[int]:
        """Count, per motif index, the copies that use every edge of the pattern in ``types``."""
        arcs = [(i, j) for i, j in types if i != j]
        mask = encode_mask(arcs, self.size, directed=True)
        indices_by_arcs = self._motif_indices.get(encode_mask(arcs, self.size, directed=False), {})
        copies: set[tuple[int, int]] = set()
        for (arc_mask, typed_indices), indices_by_types in indices_by_arcs.items():
            is_match = arc_mask == mask if self.induced else arc_mask & ~mask == 0
            if is_match:
                host_types = tuple(types[matrix_index] for matrix_index in typed_indices)
                indices = indices_by_types.get(host_types, ())
                # A copy is identified by its arcs, regardless of how many mappings match them.
                copies.update((index, arc_mask) for index in indices)
        return Counter(index for index, _ in copies)


_get_motif_group = lru_cache(maxsize=64)(_MotifGroup)


class _CopiesByCode(dict[int, Counter[int]]):
    """The result of `_MotifGroup.count_spanning_copies` per pattern code, computed on demand."""

    def __init__(self, group: _MotifGroup, encoding: TypeEncoding) -> None:
        self._group, self._encoding = group, encoding

    def __missing__(self, code: int) -> Counter[int]:
        encoding, types = self._encoding, {}
        (matrix,) = encoding.codec.decode_patterns(np.array([code]), self._group.size)
        for (i, j), value in np.ndenumerate(matrix):
            if i == j:
                types[i, j] = encoding.node_types[value]
            elif (type_ := encoding.edge_types[encoding.arc_type_indices[value]]) is not None:
                types[i, j] = type_
        self[code] = self._group.count_spanning_copies(types)
        return self[code]

    def get_copy_count(self, motif_index: int, code: int) -> int:
        return self[code][motif_index]


@cache
def _find_skeletons(mask: int, size: int, induced: bool) -> frozenset[str]:
    """Return the name of a pattern's undirected skeleton and, if ``induced``, of all denser ones.

    The counts of the denser skeletons must be subtracted to get an induced count.
    """
    undirected_mask = encode_mask(decode_mask(mask, size), size, directed=False)
    skeleton_mask = compute_canonical_mask(undirected_mask, size)
    return frozenset(
        name
        for other_mask, name in get_census_names(size, False).items()
        if other_mask == skeleton_mask
        or (induced and other_mask.bit_count() > skeleton_mask.bit_count())
    )
