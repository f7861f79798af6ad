"""Swaps with degree-stratified proposals, for a correlation under which uniform ones mix slowly.

A strongly varying Q is slow in two ways. Nodes of a rare degree are seldom proposed together, so
stubs are chosen by degree bin, and each bin gets the swaps that it needs. And edges that Q makes
rare are seldom proposed together, so some swaps favor them: see rare_edge_proposal.pxd.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._kernels.chain import MAX_RESAMPLED_EDGES, Chain
from ...core.network import BoolArray, FloatArray, IntArray
from ..constraints import Connectivity, CorrelationTable
from ..target import Target
from .edge_swaps import MAX_SUBGRAPH_ATTEMPTS, configure_chain
from .protocol import ChainResult, InitialState
from .schedule import build_class_segments, build_schedule, sort_stubs_by_class

_SUPPORTED_CONSTRAINTS = frozenset({Connectivity, CorrelationTable})
# Independence proposals for a tiny structure, each accepted by its weight.
_NUM_INDEPENDENCE_PROPOSALS = 300
# Rare-edge swaps and stratified swaps alternate this many times. Each pass sorts the stubs again.
_NUM_RARE_EDGE_PASSES = 8


class StratifiedProposal(NamedTuple):
    #: The degree bin of each index of the correlation table.
    degree_bins: IntArray
    #: For each two bins, the number of swaps that take a stub of each.
    moves: FloatArray
    rare_edge_moves: float
    #: Which edges are rare, with an axis of bins for each endpoint.
    is_rare: BoolArray
    #: The size of the list of rare edges.
    capacity: int

    @property
    def total_moves(self) -> float:
        return float(self.moves.sum()) + self.rare_edge_moves

    def scale_moves(self, factor: float) -> StratifiedProposal:
        rare_edge_moves = self.rare_edge_moves * factor
        return self._replace(moves=self.moves * factor, rare_edge_moves=rare_edge_moves)


def compute_rare_edge_bias(num_edges: float, capacity: int) -> float:
    """Return the odds with which a rare-edge swap proposes a rare edge against any other edge."""
    return 1 + num_edges / capacity


@dataclass(frozen=True, eq=False)
class StratifiedSwaps:
    target: Target
    sweeps: int
    #: With the swap counts of a whole run.
    proposal: StratifiedProposal

    @staticmethod
    def supports(target: Target) -> bool:
        return target.has(CorrelationTable) and target.has_only(_SUPPORTED_CONSTRAINTS)

    def run(self, state: InitialState, rng: np.random.Generator) -> ChainResult:
        chain, proposal = state.create_chain(rng), self.proposal
        configure_chain(chain, self.target)
        # Among a few edges, Q may have local maxima that no single swap leaves.
        if chain.num_edges <= MAX_RESAMPLED_EDGES:
            for _ in range(_NUM_INDEPENDENCE_PROPOSALS):
                chain.resample_all_edges(MAX_SUBGRAPH_ATTEMPTS)
        num_passes = _NUM_RARE_EDGE_PASSES if proposal.rare_edge_moves else 1
        for _ in range(num_passes):
            if proposal.rare_edge_moves:
                self._run_rare_edge_swaps(chain, math.ceil(proposal.rare_edge_moves / num_passes))
            self._run_stratified_swaps(chain, num_passes, rng)
        return ChainResult.from_chain(chain, self.target, self.sweeps)

    @property
    def _table(self) -> CorrelationTable:
        assert self.target.correlation_table is not None
        return self.target.correlation_table

    def _run_rare_edge_swaps(self, chain: Chain, num_swaps: int) -> None:
        degree_indices, log_q = self._table.degree_indices, self._table.log_q
        is_rare = self.proposal.is_rare[np.ix_(*[self.proposal.degree_bins] * log_q.ndim)]
        num_rare = int(is_rare[tuple(degree_indices.take(chain.get_edges()).T)].sum())
        capacity = max(self.proposal.capacity, num_rare)  # a cold start may exceed the estimate
        log_bias = math.log(compute_rare_edge_bias(chain.num_edges, capacity))
        chain.set_correlation(degree_indices, log_q + is_rare * log_bias)
        chain.run_rare_edge_swaps(num_swaps, is_rare.view(np.uint8).ravel(), capacity)
        chain.set_correlation(degree_indices, log_q)

    def _run_stratified_swaps(
        self, chain: Chain, num_passes: int, rng: np.random.Generator
    ) -> None:
        moves, degree_bins = self.proposal.moves, self.proposal.degree_bins
        stub_bins = degree_bins.take(self._table.degree_indices.take(chain.get_edges()))
        stub_list, starts, sizes = sort_stubs_by_class(stub_bins, rng)
        first, second = np.nonzero(moves)
        # Stochastic rounding, since most pairs of bins may need less than one swap.
        counts = np.floor(moves[first, second] / num_passes + rng.random(len(first)))
        is_used = counts >= min(counts.max(), 1)
        segments = build_class_segments(
            starts, sizes, first[is_used], second[is_used], counts[is_used]
        )
        chain.run_swaps(build_schedule(segments, self.sweeps / num_passes, rng), stub_list)
