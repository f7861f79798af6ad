"""Bianconi's Metropolis-Hastings algorithm, for P(G) ∝ ∏ Q · ∏ p(k) k! / γ(k)^k."""

import math
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import gammaln

from .._kernels.chain import Chain
from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray
from ..degrees.pmf import DegreePMF
from ..degrees.populations import Population
from ..degrees.sequences import DegreeSequenceSampler
from ..sampler.correlation import Correlation, check_table_size, tabulate_log_correlation
from ..sampler.initial_state import shuffle_edges
from ..sampler.mixing.chain_length import MIN_MOVES, check_cost_limit
from ..sampler.moves.edge_swaps import create_chain
from ..sampler.moves.protocol import ChainResult
from ..sampler.moves.schedule import build_schedule, build_type_segments
from ..sampler.target import Target
from .birth_death import estimate_relaxation_sweeps
from .normalization import GammaNormalization

# A weight grid of this size takes 80 MB.
_MAX_STATES = 10**7
# Edge swaps still mix where relocations are rejected, as at the boundary of the degree support.
_SWAP_FRACTION = 0.2
# If the degree range exceeds the threshold, this fraction of the edge moves are stub transfers.
_TRANSFER_RANGE_THRESHOLD, _TRANSFER_FRACTION = 16, 0.5
# Finite substitute for ln Γ(0), so that it cancels between two states.
_LOG_GAMMA_OF_ZERO = 1e4
# A batch uses one move type. It must amortize the call overhead, and a run needs many batches.
_MOVES_PER_BATCH, _MIN_BATCHES = 10**4, 16
# Enough for the edges to mix even if no degree can change.
_MIN_SWEEPS, _MIN_DEFAULT_MOVES = 20, 4000
# Maximum total variation distance of a sampled degree histogram from the pmf, net of noise.
_MAX_DRIFT = 0.05
_ALTERNATIVE = "use method='switching'"


class HamiltonianChain:
    """A node's *state* is its flat index in a degree grid padded with zero weights."""

    def __init__(
        self,
        degree_sampler: DegreeSequenceSampler,
        correlation: Correlation | None,
        gamma: GammaNormalization | None,
    ) -> None:
        self._degree_sampler, self._schema = degree_sampler, degree_sampler.schema
        if "free" in degree_sampler.edge_count_specs:
            raise ParameterError(
                "method='hamiltonian' requires a fixed edge count; got 'free'. Pass an integer "
                f"or None, or {_ALTERNATIVE}"
            )
        self._pmfs = [_validate_pmf(population) for population in degree_sampler.populations]
        grids = [_build_log_weight_grid(pmf, gamma) for pmf in self._pmfs]
        self._log_weights = np.concatenate([grid.ravel() for grid in grids])
        self._transfer_weights = np.concatenate(
            list(map(_compute_transfer_weights, grids, self._pmfs, strict=True))
        )
        max_degree_range = max(np.ptp(pmf.rows, axis=0).max() for pmf in self._pmfs)
        has_wide_range = max_degree_range > _TRANSFER_RANGE_THRESHOLD
        self._transfer_fraction = _TRANSFER_FRACTION if has_wide_range else 0.0
        self._grid_offsets, class_descriptors, weight_offset = [], {}, 0
        for index, (population, pmf, grid) in enumerate(
            zip(degree_sampler.populations, self._pmfs, grids, strict=True)
        ):
            strides = np.array(grid.strides) // grid.itemsize
            self._grid_offsets.append(
                (strides, weight_offset + strides @ (1 - pmf.rows.min(axis=0)))
            )
            weight_offset += grid.size
            nodes, state_offset = population.nodes, index * self._schema.num_nodes
            for stub_class, stride in zip(population.stub_classes, strides, strict=True):
                class_descriptors[stub_class] = nodes.start, len(nodes), state_offset, stride
        self._endpoint_classes = np.array(
            [
                (class_descriptors[stub_classes[0]], class_descriptors[stub_classes[-1]])
                for stub_classes, edge_count in zip(
                    self._schema.edge_types, degree_sampler.edge_counts, strict=True
                )
                if edge_count
            ],
            np.uint32,
        )
        self._log_q = None
        if correlation:
            degrees = self._pmfs[0].rows[:, 0]
            check_table_size(len(degrees) + 2, self._schema.edge_size)
            log_q = tabulate_log_correlation(
                correlation, degrees[degrees > 0], self._schema.edge_size
            )
            self._log_q = np.pad(log_q, (1 + (degrees[0] == 0), 1))
        self._warn_if_hubs_undersampled()

    def _warn_if_hubs_undersampled(self) -> None:
        max_degrees = np.concatenate([pmf.rows.max(axis=0) for pmf in self._pmfs])
        edge_counts = self._degree_sampler.edge_counts
        for stub_classes, edge_count in zip(self._schema.edge_types, edge_counts, strict=True):
            stubs_per_edge = stub_classes.count(stub_classes[0])
            limit = math.sqrt(edge_count * stubs_per_edge / (len(stub_classes) - 1)) / 2
            if edge_count and (degree := max_degrees[list(stub_classes)].max()) > limit:
                warnings.warn(
                    f"the degree distribution reaches degree {degree}, and the Hamiltonian chain "
                    f"samples too few hubs above degree {limit:.0f}; lower k_max, or "
                    f"{_ALTERNATIVE}",
                    stacklevel=2,
                )
                return

    def _initialize_chain(
        self, target: Target, initial_state: ChainResult, rng: np.random.Generator
    ) -> tuple[Chain, NDArray[np.uint32]]:
        """Return the chain, and the node states with one row per population."""
        states = np.zeros((len(self._pmfs), self._schema.num_nodes), np.uint32)
        for row, population, (strides, origin) in zip(
            states, self._degree_sampler.populations, self._grid_offsets, strict=True
        ):
            degrees = target.degrees[population.array_slices]
            row[population.array_slices[1]] = origin + strides @ degrees
        chain = create_chain(
            target, shuffle_edges(initial_state.edges, initial_state.edge_counts, rng), rng
        )
        if self._log_q is not None:
            chain.set_correlation(states[0], self._log_q)
        return chain, states

    def _run_edge_moves(
        self, chain: Chain, states: NDArray[np.uint32], schedule: IntArray, use_transfers: bool
    ) -> None:
        weights = self._transfer_weights if use_transfers else self._log_weights
        chain.run_edge_moves(
            schedule, self._endpoint_classes, states.ravel(), weights, use_transfers
        )

    def run(
        self, degrees: IntArray, initial_state: ChainResult, sweeps: int, rng: np.random.Generator
    ) -> ChainResult:
        if not len(initial_state.edges):
            return initial_state
        target = Target(self._schema, degrees, initial_state.edge_counts)
        chain, states = self._initialize_chain(target, initial_state, rng)
        batch_sweeps = min(
            _convert_to_sweeps(_MOVES_PER_BATCH, target), max(sweeps // _MIN_BATCHES, 1)
        )
        for completed_sweeps in range(0, sweeps, batch_sweeps):
            schedule = _build_sweep_schedule(
                target, min(batch_sweeps, sweeps - completed_sweeps), rng
            )
            if rng.random() < _SWAP_FRACTION:
                chain.run_swaps(schedule)
            else:
                use_transfers = rng.random() < self._transfer_fraction
                self._run_edge_moves(chain, states, schedule, use_transfers)
        if self._log_q is not None:
            self._warn_if_degrees_drifted(states[0])
        return ChainResult(
            chain.get_edges(),
            initial_state.edge_counts,
            sweeps,
            chain.num_attempted,
            chain.num_accepted,
        )

    def estimate_default_sweeps(
        self, degrees: IntArray, initial_state: ChainResult, rng: np.random.Generator
    ) -> int:
        """Estimate the chain length from the slowest degree and a pilot run's acceptance rate."""
        if not len(initial_state.edges):
            return 0
        target = Target(self._schema, degrees, initial_state.edge_counts)

        def estimate_move_rate(use_transfers: bool) -> float:
            pilot, states = self._initialize_chain(target, initial_state, rng)
            schedule = _build_sweep_schedule(target, _convert_to_sweeps(MIN_MOVES, target), rng)
            self._run_edge_moves(pilot, states, schedule, use_transfers)
            return (1 - _SWAP_FRACTION) * (pilot.num_accepted + 0.5) / pilot.num_attempted

        # A relocation moves every stub of an edge, and a transfer moves one stub.
        relocation_rate = estimate_move_rate(False) * (1 - self._transfer_fraction)
        transfer_rate = estimate_move_rate(True) * self._transfer_fraction / self._schema.edge_size
        relaxation_sweeps = max(
            estimate_relaxation_sweeps(
                np.bincount(column, node_counts).astype(float), relocation_rate, transfer_rate
            )
            for _, rows, node_counts in self._degree_sampler.compute_mean_histograms()
            for column in rows.T
        )
        # Each relaxation time divides the bias by e, from at most √num_edges standard deviations.
        num_relaxations = max(4, math.log(target.num_edges) / 2)
        sweeps = int(_MIN_SWEEPS + num_relaxations * relaxation_sweeps)
        check_cost_limit(target, sweeps * target.num_edges, sweeps, "method='hamiltonian'")
        return max(sweeps, _convert_to_sweeps(_MIN_DEFAULT_MOVES, target))

    def _warn_if_degrees_drifted(self, states: NDArray[np.uint32]) -> None:
        p = self._degree_sampler.compute_tilted_pmf(
            self._degree_sampler.populations[0], self._pmfs[0]
        )
        frequencies = np.bincount(states - 1, minlength=len(p)) / len(states)
        distance = np.abs(frequencies - p).sum() / 2
        if distance > _MAX_DRIFT + np.sqrt(p / len(states)).sum():
            warnings.warn(
                "with this correlation, the Hamiltonian chain sampled degrees far from "
                f"degree_distribution (total variation distance {distance:.2f}); "
                f"{_ALTERNATIVE} to preserve it",
                stacklevel=2,
            )


def _convert_to_sweeps(num_moves: int, target: Target) -> int:
    return math.ceil(num_moves / target.num_edges)


def _build_sweep_schedule(target: Target, sweeps: int, rng: np.random.Generator) -> IntArray:
    segments = build_type_segments(
        target, [sweeps * edge_count for edge_count in target.edge_counts]
    )
    return build_schedule(segments, sweeps, rng)


def _validate_pmf(population: Population) -> DegreePMF:
    pmf = population.distribution
    if not isinstance(pmf, DegreePMF):
        raise ParameterError(f"method='hamiltonian' does not support fixed_degrees; {_ALTERNATIVE}")
    if not pmf.is_bounded:
        raise ParameterError(
            "method='hamiltonian' requires a bounded degree distribution; got an unbounded one. "
            f"Set k_max, or {_ALTERNATIVE}"
        )
    return pmf


def _build_log_weight_grid(pmf: DegreePMF, gamma: GammaNormalization | None) -> FloatArray:
    rows = pmf.rows
    grid_shape = (np.ptp(rows, axis=0) + 3).tolist()
    if math.prod(grid_shape) > _MAX_STATES:
        raise ParameterError(
            f"method='hamiltonian' supports at most {_MAX_STATES:,} degree combinations; the "
            f"degree distribution spans {math.prod(grid_shape):,}. Lower k_max, or {_ALTERNATIVE}"
        )
    log_weights = pmf.log_p + gammaln(rows + 1).sum(axis=1)
    if gamma:
        log_weights -= rows[:, 0] * np.log(gamma(rows[:, 0]))
    grid = np.full(grid_shape, -np.inf)
    indices = tuple((rows - rows.min(axis=0) + 1).T)
    grid[indices] = log_weights
    components = ndimage.label(grid > -np.inf)[0][indices]
    if len(unreachable := rows[components != components[0]]):
        raise ParameterError(
            "method='hamiltonian' changes degrees in steps of 1 and cannot cross the gap in the "
            f"degree distribution between {rows[0].squeeze()} and {unreachable[0].squeeze()}; "
            f"{_ALTERNATIVE}"
        )
    return grid


def _compute_transfer_weights(grid: FloatArray, pmf: DegreePMF) -> FloatArray:
    """Return the flattened log weights minus Σ ln Γ(k), which is the Hastings correction.

    A transfer to a node of degree k can be proposed in k ways, and so can the reverse transfer to
    a node whose degree has dropped to k.
    """
    weights, first_degrees = grid.copy(), pmf.rows.min(axis=0) - 1
    for degrees in np.ix_(*map(np.arange, first_degrees, first_degrees + grid.shape, strict=True)):
        weights -= np.where(degrees > 0, gammaln(degrees.clip(1)), _LOG_GAMMA_OF_ZERO)
    return weights.ravel()
