"""The chain driver: it selects an initial state and a move, and runs them for each sample."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from .._kernels.chain import BYTES_PER_EDGE
from ..core.edge_partition import EdgePartition
from ..core.edge_schema import EdgeSchema
from ..core.limits import check_memory, check_size
from ..core.network import IntArray, Network, create_empty_edges
from .complement import ComplementGraph
from .constraints import CorrelationTable, GroupDegrees
from .initial_state import find_valid_initial_state
from .mixing.chain_length import ChainLengthEstimator, create_block_swaps
from .moves.curveball import CurveballTrades
from .moves.edge_swaps import SWAP_CONSTRAINTS, EdgeSwaps
from .moves.protocol import ChainResult, InitialState, Move
from .moves.triad_annealing import TriadAnnealing
from .observed_state import ObservedState, label_equivalent_nodes
from .target import Target


class ChainSampler:
    """Samples of one target.

    With ``observed_edges``, each sample is one reversible step from them. Without, each starts from
    a new stub matching, and ``is_reused`` says that a costly estimate of the mixing time pays off.
    """

    def __init__(
        self,
        target: Target,
        sweeps: int | None = None,
        observed_edges: IntArray | None = None,
        is_reused: bool = False,
    ) -> None:
        if observed_edges is None or not TriadAnnealing.supports(target):
            target.require_only(SWAP_CONSTRAINTS, "the chain")
        self._edge_counts, self._sweeps = target.edge_counts, sweeps
        self._is_reused = is_reused or observed_edges is not None
        self._complement = ComplementGraph.create_if_dense(target)
        self._target = self._complement.target if self._complement else target
        #: By whether the initial state is a warm start.
        self._moves: dict[bool, Move] = {}
        self._observed_state: ObservedState | None = None
        if observed_edges is not None:
            self._prepare_rewiring(target, observed_edges)

    def sample_edges(self, rng: np.random.Generator) -> ChainResult:
        """Draw a sample. Raise InitialStateError if no structure with the degrees is found."""
        if self._target.num_edges:
            state = self._observed_state or self._draw_initial_state(rng)
            result = self._get_move(state.is_warm_start).run(state, rng)
        else:
            edges = create_empty_edges(self._target.schema.edge_size)
            result = ChainResult(edges, self._edge_counts, self._sweeps or 0)
        if self._complement:
            edges = self._complement.invert_edges(result.edges)
            return result._replace(edges=edges, edge_counts=self._edge_counts)
        return result

    def restart_from_sample(self, rng: np.random.Generator) -> ChainSampler:
        """Return this sampler with one of its samples in place of the observed edges."""
        assert self._observed_state is not None
        other, edges = copy(self), self.sample_edges(rng).edges
        other._observed_state = self._observed_state.replace_edges(self._to_chain_edges(edges))
        return other

    def _prepare_rewiring(self, target: Target, edges: IntArray) -> None:
        num_fixed = 0 if target.fixed_pairs is None else len(target.fixed_pairs)
        check_chain_size(target.schema, len(edges) + num_fixed)
        if target.has(GroupDegrees):
            self._moves[False] = create_block_swaps(target, edges, self._sweeps)
        move = self._get_move(False) if self._target.num_edges else None
        if isinstance(move, EdgeSwaps) and TriadAnnealing.supports(target):
            self._moves[False] = TriadAnnealing(move, edges)
        elif isinstance(move, CurveballTrades):
            # Trades treat edges and non-edges alike, so inverting each sample would gain nothing.
            self._complement, self._target = None, target
            self._moves[False] = replace(move, target=target)
        node_classes = label_equivalent_nodes(target, edges)
        edges = self._to_chain_edges(edges)
        self._observed_state = ObservedState(self._target, edges, node_classes)

    def _to_chain_edges(self, edges: IntArray) -> IntArray:
        return self._complement.invert_edges(edges) if self._complement else edges

    @cached_property
    def _estimator(self) -> ChainLengthEstimator:
        return ChainLengthEstimator(self._target, self._sweeps, self._is_reused)

    def _draw_initial_state(self, rng: np.random.Generator) -> InitialState:
        mean_field = self._estimator.mean_field if self._target.has(CorrelationTable) else None
        return find_valid_initial_state(self._target, rng, mean_field)

    def _get_move(self, is_warm_start: bool) -> Move:
        if is_warm_start not in self._moves:
            self._moves[is_warm_start] = self._estimator.create_move(is_warm_start)
        return self._moves[is_warm_start]


def join_chain_results(partition: EdgePartition, results: Sequence[ChainResult]) -> Network:
    """Return the network with one result for each part, and the chains' diagnostics."""
    parts, sweeps, num_attempted, num_accepted = [], 0, 0, 0
    for result in results:
        parts.append(result.edges_by_type)
        sweeps = max(sweeps, result.sweeps)
        num_attempted += result.num_attempted
        num_accepted += result.num_accepted
    acceptance_rate = num_accepted / (num_attempted or 1)
    return partition.join_parts(parts, {"sweeps": sweeps, "acceptance_rate": acceptance_rate})


def check_chain_size(schema: EdgeSchema, num_edges: float) -> None:
    """Raise ParameterError if a chain would exceed the size limits or the available memory."""
    check_size(schema.num_nodes, num_edges * schema.edge_size / 2)
    # Two copies of the degrees and a scratch array; the edge table, the records and the result.
    node_bytes = 8 + 16 * schema.num_stub_classes
    edge_bytes = BYTES_PER_EDGE + 4 + 12 * schema.edge_size
    check_memory(
        node_bytes * schema.num_nodes + edge_bytes * num_edges,
        f"sampling {int(num_edges):,} edges on {schema.num_nodes:,} nodes",
    )
