"""The cheapest move for a target. docs/exchangeable.md gives the reasoning.

The *relaxation time* shrinks the bias of the slowest count by a factor e. It follows from the
target alone: from a closed form where that is tight or cheap enough, and otherwise from the
mean-field model, with more degree bins for as long as the estimate costs less than the chain.
"""

import math
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from ..constraints import (
    Connectivity,
    CorrelationTable,
    FixedPairs,
    NodeGroups,
    ParallelEdges,
    TriangleCensus,
)
from ..moves.curveball import count_trades_per_round, estimate_round_cost, has_heads_as_rows
from ..moves.stratified_swaps import StratifiedProposal, StratifiedSwaps
from ..target import Target
from . import rate_bounds
from .mean_field import MeanFieldModel, count_faces, fit_mean_field
from .relaxation_rates import RelaxationModes, SwapRateFactors
from .stratified_proposal import select_stratified_proposal

_MEAN_FIELD_CONSTRAINTS = frozenset(
    {Connectivity, CorrelationTable, FixedPairs, NodeGroups, TriangleCensus}
)
_MULTIGRAPH_CONSTRAINTS = frozenset({Connectivity, FixedPairs, NodeGroups, ParallelEdges})

# Costs are in units of one unconstrained swap. One that reads Q or a stub list takes twice as long.
_CONSTRAINED_SWAP_COST = 2.0
# The cost of a mean-field estimate: fixed, and for each face and pair of bins.
_ESTIMATE_COST, _COST_PER_FACTOR = 400_000, 5.0
# Skip `estimate_hub_rate` if the slack bound gives a relaxation time below this number of swaps.
_HUB_RATE_COST = 1000
# An optional estimate may cost this fraction of the samples that it serves.
_ESTIMATE_BUDGET_FRACTION = 0.5
# The sizes of successive mean-field models, in rate factors: for pairs, from 16 to 200 bins.
_FACTOR_COUNTS = 16**3, 40**3, 90**3, 200**3
# Two successive estimates have converged if their relative difference is below this.
_CONVERGENCE_RTOL = 0.2
# The last estimate has not converged if its rate is below this fraction of the previous one.
_MIN_CONVERGENCE_RATIO = 0.6
# The mean-field model has a parameter for each two groups, so more groups get a closed form.
_MAX_MODELED_GROUPS = 16

_BY_COST = attrgetter("cost")


@dataclass(frozen=True)
class RelaxationCost:
    """One relaxation time, for the cheapest move."""

    #: For each edge type, in sweeps of swaps; 0 if it cannot move.
    sweeps: tuple[float, ...]
    cost: float
    #: The same in Curveball rounds, or in stratified swaps, if that is cheaper.
    rounds: float | None = None
    stratified_proposal: StratifiedProposal | None = None
    #: Set if there is a correlation and the model was fitted.
    mean_field: MeanFieldModel | None = None


def select_move_type(
    target: Target, relaxation_count: float, collisions: rate_bounds.CollisionEstimate
) -> RelaxationCost:
    """Select the cheapest move, if all samples together take ``relaxation_count`` such times."""
    costs = [
        _select_for_type(target, index, relaxation_count, collisions.rejection_rates[index])
        for index in range(len(target.edge_counts))
    ]
    if len(costs) == 1:
        return costs[0]
    return RelaxationCost(tuple(each.sweeps[0] for each in costs), sum(map(_BY_COST, costs)))


def _compute_swap_cost(target: Target, type_index: int, rate: float) -> RelaxationCost:
    sweeps = 1 / (rate * rate_bounds.estimate_connected_acceptance(target)) if rate else math.inf
    swap_cost = 1 if target.has_only({FixedPairs}) else _CONSTRAINED_SWAP_COST
    return RelaxationCost((sweeps,), sweeps * target.edge_counts[type_index] * swap_cost)


def _select_for_type(
    target: Target, type_index: int, relaxation_count: float, rejection_rate: float
) -> RelaxationCost:
    if not target.edge_counts[type_index]:
        return RelaxationCost((0.0,), 0.0)
    if target.has(ParallelEdges) and target.has_only(_MULTIGRAPH_CONSTRAINTS):
        return _compute_swap_cost(target, type_index, rate_bounds.estimate_multigraph_rate(target))
    sparse_rate = rate_bounds.estimate_sparse_rate(target, rejection_rate)
    rate = _bound_rate(target, type_index) if sparse_rate is None else sparse_rate
    if rate == math.inf:
        return RelaxationCost((0.0,), 0.0)
    rate *= rate_bounds.compute_min_acceptance(target)
    bound = _compute_swap_cost(target, type_index, rate)
    is_cheap = bound.cost * relaxation_count * _ESTIMATE_BUDGET_FRACTION < _ESTIMATE_COST
    if is_cheap or not target.has_only(_MEAN_FIELD_CONSTRAINTS):
        return bound
    # Trades need about two rounds at best, so they cannot win if one costs half of the swaps.
    is_uncorrelated = not target.has(CorrelationTable)
    if sparse_rate and is_uncorrelated and 2 * estimate_round_cost(target) > bound.cost:
        return bound

    if target.groups is not None and target.groups.node_groups.max() >= _MAX_MODELED_GROUPS:
        ungrouped = target.drop_constraints(NodeGroups, Connectivity)
        rejection_rate = rate_bounds.estimate_collisions(ungrouped).rejection_rates[type_index]
        sweeps = _select_for_type(ungrouped, type_index, relaxation_count, rejection_rate).sweeps[0]
        group_rate = rate_bounds.estimate_within_group_rate(target, type_index)
        rate = min(1 / sweeps if sweeps else math.inf, group_rate)
        return min(bound, _compute_swap_cost(target, type_index, rate), key=_BY_COST)
    return _select_by_mean_field(target, type_index, relaxation_count, bound)


def _bound_rate(target: Target, type_index: int) -> float:
    """Return the best closed-form rate for degrees that are not sparse."""
    if not rate_bounds.supports_degree_bounds(target):
        return max(
            rate_bounds.estimate_exhaustive_rate(target, type_index),
            rate_bounds.estimate_worst_neighbor_rate(target, type_index),
        )
    rate = rate_bounds.estimate_slack_rate(target)
    if target.num_edges / rate > _HUB_RATE_COST:
        return max(rate, rate_bounds.estimate_hub_rate(target))
    return rate


def _select_by_mean_field(
    target: Target, type_index: int, relaxation_count: float, bound: RelaxationCost
) -> RelaxationCost:
    """Refine the mean-field model until it converges. No result costs more than ``bound``."""
    best = bound
    for level, num_factors in enumerate(_FACTOR_COUNTS):
        budget = best.cost * relaxation_count * _ESTIMATE_BUDGET_FRACTION
        if level and num_factors * _COST_PER_FACTOR > budget:
            break
        mean_field = fit_mean_field(target, type_index, _compute_max_bins(num_factors, target))
        coarser, best = best, _select_cheapest_move(target, type_index, mean_field, bound)
        has_converged = level and abs(best.cost - coarser.cost) < _CONVERGENCE_RTOL * best.cost
        if mean_field.is_fully_resolved or has_converged:
            break
    else:
        if coarser.cost < _MIN_CONVERGENCE_RATIO * best.cost and not target.has(CorrelationTable):
            return _select_cheapest_move(target, type_index, None, bound)
    return best


def _compute_max_bins(num_factors: int, target: Target) -> int:
    """Return the most bins within ``num_factors``. A complex also costs edge_size² a class."""
    size, bins = target.schema.edge_size, 2
    while count_faces(bins + 1, size) * (bins + 1) * max(bins + 1, size**2 // 4) <= num_factors:
        bins += 1
    return bins if target.groups is None else max(bins, 2 * _MAX_MODELED_GROUPS)


def _select_cheapest_move(
    target: Target, type_index: int, mean_field: MeanFieldModel | None, bound: RelaxationCost
) -> RelaxationCost:
    """Compare the moves that support ``target``. Without ``mean_field``, use only bounds."""
    swaps, round_cost, proposal = bound, estimate_round_cost(target), None
    can_trade = round_cost < math.inf
    # A trade relaxes its two rows, and each two rows are paired once in this many rounds.
    rounds = float(count_trades_per_round(target).sum()) if can_trade else math.inf
    if not rate_bounds.supports_degree_bounds(target):
        rounds *= rate_bounds.CONSTRAINT_SLOWDOWN
    if mean_field is not None:
        modes = RelaxationModes(target, mean_field)
        factors = SwapRateFactors(mean_field, target.groups)
        rate = _compute_swap_rate(target, modes, factors)
        swaps = min(bound, _compute_swap_cost(target, type_index, rate), key=_BY_COST)
        if can_trade:
            rounds = min(rounds, 1 / max(_compute_trade_rate(target, modes, factors), 1 / rounds))
        if StratifiedSwaps.supports(target):
            swaps = replace(swaps, mean_field=mean_field)
            proposal = select_stratified_proposal(target, modes, factors)
    candidates = [swaps]
    if can_trade:
        candidates.append(replace(swaps, cost=rounds * round_cost, rounds=rounds))
    if proposal is not None:
        cost = proposal.total_moves * _CONSTRAINED_SWAP_COST
        candidates.append(replace(swaps, cost=cost, stratified_proposal=proposal))
    return min(candidates, key=_BY_COST)


def _compute_swap_rate(target: Target, modes: RelaxationModes, factors: SwapRateFactors) -> float:
    """Return the rate per sweep. A class of stubs gets swaps in proportion to its size."""
    mean_field, endpoints = modes.mean_field, [factors]
    if target.groups is not None and mean_field.has_two_stub_classes:
        endpoints.append(SwapRateFactors(mean_field.transpose(), target.groups))
    stubs_per_edge = len(endpoints) if mean_field.has_two_stub_classes else target.schema.edge_size
    forms = []
    for each in endpoints:
        stubs, sources = each.mean_field.heads.stub_counts[0], each.source_classes
        num_partners = np.bincount(sources, stubs[each.destination_classes])[sources]
        forms.append(modes.compute_dirichlet_form(each, 2 / (stubs_per_edge * num_partners)))
    return modes.compute_slowest_rate(*forms)


def _compute_trade_rate(target: Target, modes: RelaxationModes, factors: SwapRateFactors) -> float:
    """Return the rate per round. A trade of two rows that differ in d columns proposes, in effect,
    each swap between them with probability 1 / (d + 1).
    """
    if modes.mean_field.has_two_stub_classes and not has_heads_as_rows(target):
        factors = SwapRateFactors(modes.mean_field.transpose(), None)
    rows = factors.mean_field.heads
    sources, destinations = factors.source_classes, factors.destination_classes
    bin_slots = np.bincount(rows.node_bins, count_trades_per_round(target)[rows.nodes])
    group_slots = np.bincount(sources, bin_slots[destinations])[sources]
    node_slots = bin_slots / rows.sizes
    # Two slots of a group are paired with probability 1 / (group_slots - 1) per round, or
    # 1 / group_slots if that is odd.
    num_partners = np.maximum(group_slots - 1 + group_slots % 2, 1)
    pairings = node_slots[sources] * node_slots[destinations] / num_partners
    pair_rates = pairings / (factors.count_unshared_neighbors() + 1)
    return modes.compute_slowest_rate(modes.compute_dirichlet_form(factors, pair_rates))
