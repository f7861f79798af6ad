"""Exact motif moments when every node has a fixed hidden value.

The nodes of a copy are then drawn without replacement. A sum over distinct nodes is a signed sum
of unrestricted ones, with one term for each way to merge nodes (Möbius inversion on partitions).
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from ..core.network import FloatArray
from ..hidden.model import HiddenModel
from ..hidden.quadrature.grids import GridSequence, compute_max_grid_size
from .contraction import compute_cost_exponent, contract_diagram
from .overlaps import SHARED_EDGE_POWER, Diagram, count_overlap_diagrams, find_automorphisms

#: Two copies that share an edge then span up to six nodes, which have 203 partitions.
MAX_MOTIF_NODES = 4
# The relative rounding error of one term of a signed sum.
_TERM_RTOL = 1e-15

#: A diagram with merged nodes, and the power of p(h, h) that the merging left on each node.
type _MergedDiagram = tuple[Diagram, tuple[int, ...]]


class FixedHiddenMoments:
    """Motif moments of one model and sampling, summed over the distinct hidden values."""

    def __init__(self, model: HiddenModel, sampling: str) -> None:
        self._n, self._grids = model.num_nodes, GridSequence(model)
        # With h fixed, an average over the edges is constant, and an average over h has no effect.
        self._has_variance = sampling != "hidden_first"

    def compute_moments(self, motif: Diagram) -> tuple[float, float, float]:
        """Return the mean count, its R, and a bound on the rounding error of R."""
        mean_terms, variance_terms = _expand_moments(motif)
        sums_by_exponent = Counter(
            compute_cost_exponent(diagram) for diagram, _ in (*mean_terms, *variance_terms)
        )
        max_grid_size = min(
            compute_max_grid_size(exponent, num_sums)
            for exponent, num_sums in sums_by_exponent.items()
        )
        (grid,) = self._grids.iterate_grids(max_grid_size)
        counts = np.rint(grid.weights * self._n)
        # A value that occurs once cannot be at both endpoints. Zeroing p there keeps terms small.
        p = np.where(np.diag(counts == 1), 0, grid.p)
        # These sums are over embeddings, of which each copy has one per automorphism. That
        # factor cancels in R.
        mean_embeddings, _ = _compute_signed_sum(mean_terms, counts, p)
        if not (mean := mean_embeddings / len(find_automorphisms(motif))):
            return 0.0, math.nan, 0.0
        if not self._has_variance:
            return mean, 0.0, 0.0
        variance, rounding_error = _compute_signed_sum(variance_terms, counts, p)
        return (
            mean,
            variance / mean_embeddings / mean_embeddings,
            rounding_error / mean_embeddings / mean_embeddings,
        )


def _compute_signed_sum(
    terms: Mapping[_MergedDiagram, int], counts: FloatArray, p: FloatArray
) -> tuple[float, float]:
    """Return the sum of ``terms`` and its rounding error, or zeros if the error is as large."""
    values = []
    for (diagram, self_loop_powers), coefficient in terms.items():
        node_weights = counts * p.diagonal() ** np.array(self_loop_powers)[:, None]
        values.append(coefficient * contract_diagram(diagram, node_weights, p))
    total, rounding_error = math.fsum(values), _TERM_RTOL * sum(map(abs, values))
    return (total, rounding_error) if total > rounding_error else (0.0, 0.0)


@lru_cache(maxsize=64)
def _expand_moments(
    motif: Diagram,
) -> tuple[Mapping[_MergedDiagram, int], Mapping[_MergedDiagram, int]]:
    """Return the terms of the mean and of the variance, where shared edges give ∏ p - ∏ p²."""
    # Copies that share no edge are independent, because only the edges are random.
    pairs: Counter[Diagram] = Counter(count_overlap_diagrams(motif, SHARED_EDGE_POWER["symmetric"]))
    pairs.subtract(count_overlap_diagrams(motif, SHARED_EDGE_POWER["hidden_first"]))
    edge_sharing_pairs = {
        pair: multiplicity
        for pair, multiplicity in pairs.items()
        if len(pair.edges) < 2 * len(motif.edges)
    }
    return _expand_over_distinct_nodes({motif: 1}), _expand_over_distinct_nodes(edge_sharing_pairs)


def _expand_over_distinct_nodes(diagrams: Mapping[Diagram, int]) -> dict[_MergedDiagram, int]:
    """Expand sums over distinct nodes into unrestricted sums with integer coefficients."""
    terms: Counter[_MergedDiagram] = Counter()
    for diagram, multiplicity in diagrams.items():
        for blocks in _iterate_partitions(diagram.num_nodes):
            sizes = Counter(blocks).values()
            powers: Counter[tuple[int, int]] = Counter()
            for u, v, power in diagram.edges:
                powers[min(blocks[u], blocks[v]), max(blocks[u], blocks[v])] += power
            edges = tuple(sorted((u, v, power) for (u, v), power in powers.items() if u != v))
            self_loop_powers = tuple(powers[node, node] for node in range(len(sizes)))
            moebius = math.prod((-1) ** (size - 1) * math.factorial(size - 1) for size in sizes)
            terms[Diagram(len(sizes), edges), self_loop_powers] += multiplicity * moebius
    return {term: coefficient for term, coefficient in terms.items() if coefficient}


def _iterate_partitions(size: int) -> Iterator[tuple[int, ...]]:
    """Yield each set partition of ``size`` nodes, as the block index of each node."""
    if not size:
        yield ()
        return
    for prefix in _iterate_partitions(size - 1):
        for block in range(max(prefix, default=-1) + 2):
            yield *prefix, block
