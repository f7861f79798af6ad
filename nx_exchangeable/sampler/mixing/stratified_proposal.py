"""The cheapest degree-stratified proposal for a correlation, from the mean-field model."""

import math

import numpy as np

from ...core.network import BoolArray, FloatArray
from ..moves.stratified_swaps import StratifiedProposal, compute_rare_edge_bias
from ..target import Target
from .mean_field import MeanFieldModel
from .rate_bounds import estimate_connected_acceptance
from .relaxation_rates import DirichletForm, RelaxationModes, SwapRateFactors

# The fraction of a bin's swaps whose second stub is in a nearby bin. The others take any stub.
_NEARBY_FRACTION = 0.85
# Iterations that shift swaps toward the bins whose edges relax slowest.
_BALANCING_ITERATIONS = 6
# An edge class is rare if it has less than this fraction of the edges that it would have without Q.
_RARE_FRACTION = 0.05
# Headroom in the list of rare edges: standard deviations, and entries per bin for a cold start.
_CAPACITY_MARGIN_STDS, _CAPACITY_MARGIN_PER_BIN = 8, 3
# The candidate ratios of rare-edge swaps to stratified swaps.
_RARE_EDGE_RATIOS = 0, 0.1, 0.5, 2, 8


def select_stratified_proposal(
    target: Target, modes: RelaxationModes, factors: SwapRateFactors
) -> StratifiedProposal | None:
    """Return the swaps of one relaxation time, or None if some count would never change."""
    mean_field = modes.mean_field
    bins, edge_size = mean_field.heads, mean_field.faces.shape[1] + 1
    stubs = bins.stub_counts[0]
    moves = _balance_moves(modes, factors)
    form = modes.compute_dirichlet_form(factors, _compute_pair_rates(moves, factors))

    is_rare = _mask_rare_edge_classes(mean_field)
    is_rare_by_face = is_rare[tuple(mean_field.faces.T)]
    num_rare = mean_field.expected_stubs[is_rare_by_face].sum() / edge_size
    capacity = int(num_rare + _CAPACITY_MARGIN_STDS * num_rare**0.5)
    capacity += _CAPACITY_MARGIN_PER_BIN * len(stubs)
    rare_form = DirichletForm(np.zeros_like(form.edge_flux), np.zeros_like(form.sum_form))
    edge_rate, sum_rate = modes.compute_rates(form)
    # Rare-edge swaps speed up only sums over edges, and cannot test global constraints.
    is_rare_useful = sum_rate < edge_rate and not target.has_global_constraints
    if is_rare_useful:
        bias = compute_rare_edge_bias(stubs.sum() / edge_size, capacity)
        biased = SwapRateFactors(mean_field, None, np.where(is_rare_by_face, bias, 1))
        # Two given stubs are proposed in either order, each uniformly with probability 1/2.
        pair_rates = np.full(len(biased.source_classes), moves.sum() * 2 / (2 * stubs.sum()) ** 2)
        rare_form = modes.compute_dirichlet_form(biased, pair_rates)

    assert target.correlation_table is not None
    degree_bins = np.zeros(len(target.correlation_table.log_q), np.int64)
    degree_bins[target.correlation_table.degree_indices[bins.nodes]] = bins.node_bins
    candidates = []
    for ratio in _RARE_EDGE_RATIOS if is_rare_useful else [0]:
        scaled_form = DirichletForm(*(ratio * part for part in rare_form))
        rate = modes.compute_slowest_rate(form, scaled_form)
        if 0 < rate < math.inf:
            rare_moves = ratio * moves.sum()
            proposal = StratifiedProposal(degree_bins, moves, rare_moves, is_rare, capacity)
            scale = 1 / (rate * estimate_connected_acceptance(target))
            candidates.append(proposal.scale_moves(scale))
    return min(candidates, key=lambda proposal: proposal.total_moves, default=None)


def _compute_pair_rates(moves: FloatArray, factors: SwapRateFactors) -> FloatArray:
    stubs = factors.mean_field.heads.stub_counts[0]
    rates = (moves + moves.T) / np.outer(stubs, stubs)
    return np.asarray(rates[factors.source_classes, factors.destination_classes])


def _balance_moves(modes: RelaxationModes, factors: SwapRateFactors) -> FloatArray:
    """Return about the minimum swaps for each two bins that replace every edge that can change."""
    stubs = modes.mean_field.heads.stub_counts[0]
    ranks = np.arange(len(stubs))
    nearby = 1 / (1 + np.abs(ranks[:, None] - ranks))
    partners = _NEARBY_FRACTION * nearby / nearby.sum(axis=1, keepdims=True)
    partners += (1 - _NEARBY_FRACTION) * stubs / stubs.sum()

    moves = np.full(len(stubs), stubs.mean())
    for _ in range(_BALANCING_ITERATIONS):
        pair_rates = _compute_pair_rates(moves[:, None] * partners, factors)
        flux = factors.sum_by_column(factors.swap_counts * pair_rates[:, None])
        moves = np.maximum(moves * modes.compute_move_multipliers(flux), stubs / 2)
    return np.asarray(moves[:, None] * partners)


def _mask_rare_edge_classes(mean_field: MeanFieldModel) -> BoolArray:
    stubs, edge_size = mean_field.heads.stub_counts[0], mean_field.faces.shape[1] + 1
    uncorrelated = np.outer(mean_field.expected_stubs.sum(axis=1), stubs / stubs.sum())
    is_rare = np.zeros((len(stubs),) * edge_size, bool)
    is_rare[tuple(mean_field.faces.T)] = mean_field.expected_stubs < _RARE_FRACTION * uncorrelated
    # Symmetrize: every permutation of the bins takes the entry of the sorted one.
    return np.asarray(is_rare[tuple(np.sort(np.indices(is_rare.shape), axis=0))])
