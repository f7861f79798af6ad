"""The native engine for undirected, untyped patterns: the supported patterns and their formulas."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .adjacency_masks import compute_pattern_mask, count_spanning_copies
from .census import get_census_names
from .formulas import FORMULAS, build_orbit_combination
from .host import HostGraph
from .local_counts import LocalCounts
from .orbits import NODE_ORBITS
from .patterns import Motif
from .products import LinearCombination
from .subgraph_counts import CountTerms, SubgraphCountFormula, count_family_by_node

# Every undirected pattern with up to this number of nodes has formulas.
_MAX_SIZE = 5

_get_count_formula = lru_cache(maxsize=64)(SubgraphCountFormula)


class UndirectedEngine:
    """Engine for patterns of up to five nodes, stars and cliques."""

    def __init__(self, motifs: Sequence[Motif]) -> None:
        self._motif_terms = [_build_count_terms(*motif) for motif in motifs]
        self._formula = _get_count_formula(tuple(self._motif_terms))

    @staticmethod
    def supports_motif(motif: Motif, by_node: bool) -> bool:
        pattern, induced = motif
        if pattern.is_directed():
            return False
        is_supported_star = _is_star(pattern) and not (induced and by_node)
        return len(pattern) <= _MAX_SIZE or is_supported_star or _is_clique(pattern)

    def count_motifs(self, host: HostGraph) -> list[int]:
        return self._formula(LocalCounts(host.ranked_graph))

    def count_motifs_by_node(self, host: HostGraph) -> list[NDArray[Any]]:
        local_counts = LocalCounts(host.ranked_graph)
        return [_count_terms_by_node(local_counts, terms) for terms in self._motif_terms]


def _count_terms_by_node(local_counts: LocalCounts, terms: CountTerms) -> NDArray[Any]:
    _, name = terms[0]
    if name not in NODE_ORBITS or name.startswith("clique"):
        return count_family_by_node(local_counts, name)
    return _build_node_combination(terms).evaluate_by_node(local_counts).get_column(0)


@cache
def _build_node_combination(terms: CountTerms) -> LinearCombination:
    """Build the per-node count of ``terms``, as a sum over the orbits of each pattern."""
    weights = np.zeros((len(FORMULAS), 1), np.int64)
    for coefficient, name in terms:
        weights[list(NODE_ORBITS[name])] = coefficient
    return build_orbit_combination(weights)


def _is_star(pattern: nx.Graph) -> bool:
    max_degree = max(degree for _, degree in pattern.degree)
    return bool(pattern.number_of_edges() == max_degree == len(pattern) - 1)


def _is_clique(pattern: nx.Graph) -> bool:
    return bool(nx.density(pattern) == 1)


def _build_count_terms(pattern: nx.Graph, induced: bool) -> CountTerms:
    """Return the terms whose sum counts a pattern that `UndirectedEngine` supports."""
    size = len(pattern)
    if size <= _MAX_SIZE:
        mask = compute_pattern_mask(pattern)
        if induced:
            return _build_induced_terms(mask, size)
        return ((1, get_census_names(size, False)[mask]),)
    if _is_clique(pattern):
        return ((1, f"clique{size}"),)
    return ((1, f"{'induced_star' if induced else 'star'}{size - 1}"),)


@cache
def _build_induced_terms(mask: int, size: int) -> CountTerms:
    """Apply inclusion-exclusion over the edges that an induced copy must lack."""
    terms = []
    for supergraph_mask, name in get_census_names(size, False).items():
        if copies := count_spanning_copies(mask, supergraph_mask, size):
            num_extra_edges = (supergraph_mask.bit_count() - mask.bit_count()) // 2
            terms.append(((-1) ** num_extra_edges * copies, name))
    return tuple(terms)
