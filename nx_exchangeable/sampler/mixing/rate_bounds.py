"""Cheap lower bounds on the relaxation rate of swaps, per sweep."""

import math
from typing import NamedTuple

import numpy as np

from ..._kernels.degree_bounds import compute_collision_rates, compute_slack
from ...core.edge_schema import get_type_slices, has_two_stub_classes
from ...core.network import FloatArray
from ...core.row_operations import find_unique_rows
from ..constraints import Connectivity, CorrelationTable, FixedPairs, ParallelEdges, TriangleCensus
from ..target import Target

# The bounds that follow from the degrees alone also hold under these constraints. Separate factors
# account for the first two, the third only raises the rate, and the last is imposed afterward.
_DEGREE_BOUND_CONSTRAINTS = frozenset(
    {Connectivity, CorrelationTable, ParallelEdges, TriangleCensus}
)
_SPARSE_BOUND_CONSTRAINTS = _DEGREE_BOUND_CONSTRAINTS | {FixedPairs}

# While no node has a higher rejection rate, all counts relax at about the same rate.
_MAX_SPARSE_REJECTION_RATE = 0.25
# While the largest hub can swap with this fraction of the stubs, its edges are the slowest count.
_MIN_AVAILABLE_FRACTION = 0.35
#: Several edge types, groups, fixed pairs and larger edges all leave fewer paths between states.
CONSTRAINT_SLOWDOWN = 4.0
# The minimum factor by which an undirected graph of up to seven nodes exceeds the slack bound.
_UNDIRECTED_GAIN = 1.5
# A directed cycle, the worst case, accepts about the square of this fraction of paired swaps.
_MIN_STRONG_ACCEPTANCE = 0.25
# A node has at most half of all stubs, which leaves a quarter of the sparse rate. Fixed pairs are
# assumed to exclude at most the second fraction of its partners.
_MULTIGRAPH_RATE, _MAX_FORBIDDEN_FRACTION = 0.5, 0.9
# Within a block, a node's count may relax more slowly than one edge, by up to about this factor.
_GROUP_SAFETY_FACTOR = 1.5


class CollisionEstimate(NamedTuple):
    """How often a random stub matching makes a self-loop or a parallel edge."""

    #: For each edge type, about the highest rejection rate of one node's swaps.
    rejection_rates: list[float]
    #: About how many such edges a matching has.
    num_invalid_edges: float


def estimate_collisions(target: Target) -> CollisionEstimate:
    """Assume that two nodes are adjacent in proportion to the product of their degrees."""
    schema, degrees = target.schema, target.degrees
    if schema.edge_size > 2:
        return _estimate_simplex_collisions(target)
    opposite_classes = np.empty(len(degrees), np.int64)
    for tail, head in schema.edge_types:
        opposite_classes[tail], opposite_classes[head] = head, tail
    worst, mean = zip(*compute_collision_rates(degrees, opposite_classes), strict=True)
    if target.has(FixedPairs):
        worst = tuple(worst + _compute_forbidden_fractions(target))
    types = zip(schema.edge_types, target.edge_counts, strict=True)
    return CollisionEstimate(
        [max(worst[tail], worst[head]) for tail, head in schema.edge_types],
        sum(count * (mean[tail] + mean[head]) / 4 for (tail, head), count in types),
    )


def _compute_forbidden_fractions(target: Target) -> FloatArray:
    """Return, for each stub class, the largest fraction that is forbidden to any one node."""
    pairs = target.fixed_pairs
    if pairs is None:
        return np.zeros(len(target.degrees))
    nodes, partners = pairs.ravel(), pairs[:, ::-1].ravel()
    forbidden = [np.bincount(nodes, row[partners], 1).max() for row in target.degrees]
    return np.asarray(forbidden / np.maximum(target.degrees.sum(axis=1), 1))


def _estimate_simplex_collisions(target: Target) -> CollisionEstimate:
    degrees, face_size = target.degrees[0], target.schema.edge_size - 1
    num_stubs = float(degrees.sum())
    typical_degree = float(degrees @ degrees) / num_stubs

    def estimate_rejection_rate(degree: float) -> float:
        """Assume a face whose nodes all have this ``degree``."""
        fraction = degree / num_stubs
        duplicates = math.factorial(face_size) * fraction**face_size * typical_degree
        return face_size * fraction + duplicates

    num_invalid = target.num_edges * (face_size + 1) * estimate_rejection_rate(typical_degree) / 2
    return CollisionEstimate([estimate_rejection_rate(degrees.max())], num_invalid)


def estimate_sparse_rate(target: Target, rejection_rate: float) -> float | None:
    """Return the rate if hubs are far from saturation, and None otherwise.

    A sweep selects each stub 2 / edge_size times, and two nodes of an edge separate when either
    is selected.
    """
    is_sparse = rejection_rate <= _MAX_SPARSE_REJECTION_RATE
    if not (is_sparse and target.has_only(_SPARSE_BOUND_CONSTRAINTS)):
        return None
    return 4 / target.schema.edge_size * (1 - rejection_rate) ** 2


def supports_degree_bounds(target: Target) -> bool:
    """Return whether `estimate_slack_rate` and `estimate_hub_rate` apply."""
    return target.schema.is_single_type_graph and target.has_only(_DEGREE_BOUND_CONSTRAINTS)


def estimate_connected_acceptance(target: Target) -> float:
    """Return about the minimum fraction of an edge's swaps that leave the graph connected.

    Swapping two bridges may disconnect a tree, and there are fewer bridges than nodes. An arc may
    be needed by both its tail and its head.
    """
    if not target.connectivity:
        return 1.0
    critical = target.schema.num_nodes / (2 * (target.num_edges + len(target.fixed_edges)))
    if target.connectivity == Connectivity.STRONG:
        return max(1 - 2 * critical, _MIN_STRONG_ACCEPTANCE) ** 2
    return max(1 - critical, 0.5) ** (1 if supports_degree_bounds(target) else 2)


def estimate_multigraph_rate(target: Target) -> float:
    """Return the rate under `ParallelEdges`, which rejects only self-loops and fixed pairs."""
    forbidden = float(_compute_forbidden_fractions(target).max())
    return _MULTIGRAPH_RATE * (1 - min(forbidden, _MAX_FORBIDDEN_FRACTION)) ** 2


def estimate_exhaustive_rate(target: Target, type_index: int) -> float:
    """Return a rate for any degrees: that at which each possible swap is proposed."""
    rate = 4 / target.schema.edge_size**2 / target.edge_counts[type_index]
    return rate if supports_degree_bounds(target) else rate / CONSTRAINT_SLOWDOWN


def estimate_worst_neighbor_rate(target: Target, type_index: int) -> float:
    """Return a rate for pairs, as if the largest hub were adjacent to the highest degrees."""
    if target.schema.edge_size > 2 or not target.has_only(_DEGREE_BOUND_CONSTRAINTS):
        return 0.0
    num_excluded = int(target.degrees.sum(axis=0).max()) + 1  # with the hub itself
    available_fractions = [
        np.sort(target.degrees[each])[:-num_excluded].sum() / target.degrees[each].sum()
        for each in target.schema.edge_types[type_index]
    ]
    return float(math.prod(available_fractions))


def estimate_hub_rate(target: Target) -> float:
    """Return a rate from the fraction of all stubs that the largest hub's neighbors hold.

    Neighbors are assumed to be chosen with probability proportional to degree, capped at 1, which
    favors other hubs more than the target distribution does.
    """
    stub_classes = target.schema.edge_types[0]
    fractions = []
    for hub_class, neighbor_class in stub_classes, stub_classes[::-1]:
        counts = np.bincount(target.degrees[neighbor_class])
        degrees = np.flatnonzero(counts[1:])[::-1] + 1
        nodes, stubs = counts[degrees], counts[degrees] * degrees
        num_excluded = target.degrees[hub_class].max() + 1  # with the hub itself
        # The probability per stub, if all nodes of higher degree have probability 1.
        probabilities = (num_excluded - nodes.cumsum() + nodes) / stubs[::-1].cumsum()[::-1]
        fractions.append(float((1 - probabilities.max() * degrees).clip(0) @ stubs / stubs.sum()))
    return 2 * math.prod(fractions) if min(fractions) > _MIN_AVAILABLE_FRACTION else 0.0


def estimate_slack_rate(target: Target) -> float:
    """Return a rate from the Erdős-Gallai slack. It is infinite if the degrees have one graph.

    The slack of a cut between hubs and other nodes counts the edges and non-edges on its wrong
    side. Each of them gives an edge near the cut a partner for a swap.
    """
    tail, head = target.schema.edge_types[0]
    slacks = compute_slack(target.degrees[tail], target.degrees[head])
    if not slacks.any():
        return math.inf
    # A cut with at least as many tails as the maximum in-degree constrains nothing.
    slacks = slacks[: max(target.degrees[head].max() - 1, 1)]
    gain = _UNDIRECTED_GAIN if tail == head else 1.0
    return min(gain * max(int(slacks.min()), 1) / target.num_edges, 1.0)


def estimate_within_group_rate(target: Target, type_index: int) -> float:
    """Return the rate of the slowest edge, if the edges between two groups are spread uniformly.

    A sweep selects each stub once. The swap needs another node of the same group, and an edge of
    that node whose other endpoint is not yet a neighbor.
    """
    assert target.groups is not None
    stub_classes, groups = target.schema.edge_types[type_index], target.groups
    endpoint_groups = groups.endpoint_groups[get_type_slices(target.edge_counts)[type_index]]
    if not has_two_stub_classes(stub_classes):
        endpoint_groups = np.concatenate([endpoint_groups, endpoint_groups[:, ::-1]])
    blocks, block_indices = find_unique_rows(endpoint_groups)
    edge_counts = np.bincount(block_indices)

    has_stubs = target.degrees[list(stub_classes)] > 0
    masks = *has_stubs, has_stubs.all(axis=0)
    tails, heads, both = (np.bincount(groups.node_groups, mask) for mask in masks)
    self_pairs = np.where(blocks[:, 0] == blocks[:, 1], both[blocks[:, 0]], 0)
    vacancies = 1 - edge_counts / (tails[blocks[:, 0]] * heads[blocks[:, 1]] - self_pairs)
    rates = np.zeros(len(blocks))
    for group, sizes in zip(blocks.T, (tails, heads), strict=True):
        vacancy_sums = np.bincount(group, edge_counts * vacancies)[group]
        rates += (1 - 1 / sizes[group]) * (vacancy_sums / np.bincount(group, edge_counts)[group])
    return float(rates[vacancies > 0].min(initial=math.inf)) / _GROUP_SAFETY_FACTOR


def compute_min_acceptance(target: Target) -> float:
    """Return a lower bound on the factor by which the correlation scales any acceptance rate."""
    if target.correlation_table is None:
        return 1.0
    # Factors that depend on one degree cancel in a swap, so they are removed first.
    table = target.correlation_table.log_q
    means = table.reshape(len(table), -1).mean(axis=1)
    interaction = table - sum(np.ix_(*[means] * table.ndim))
    return math.exp(-2 * float(np.ptp(interaction)))
