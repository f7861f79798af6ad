"""Mean-field (maximum-entropy) model of one edge type, with nodes binned by degree.

An edge is indexed from one of its stubs. The bin of that stub's node is the *column*, and the bins
of the other nodes are the *face*: in a graph, the bin of the neighbor. *Competing types* are the
other edge types that can occupy the same node pairs.
"""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ...core.edge_schema import compute_max_degree, get_type_slices, has_two_stub_classes
from ...core.grouping import Classes
from ...core.network import FloatArray, IntArray
from ...core.row_operations import find_unique_rows
from ...maxent.edge_classes import EdgeState, fit_edge_classes
from ..target import Target

# The bin width grows by _BIN_GROWTH until there are at most max_bins bins, or until it reaches
# _MAX_BIN_WIDTH, where one bin holds all positive degrees.
_BIN_GROWTH, _MAX_BIN_WIDTH = 1.25, 100.0


class DegreeBins(NamedTuple):
    """The degree bins of the nodes at one endpoint of the edges, in order of increasing degree."""

    #: The nodes with at least one stub at this endpoint; ``node_bins`` holds their bin indices.
    nodes: IntArray
    node_bins: IntArray
    sizes: FloatArray
    #: Stubs per bin: one row for the edge type, then one for each competing type.
    stub_counts: FloatArray
    #: A node of median degree from each bin.
    representatives: IntArray

    def map_nodes_to_bins(self, num_nodes: int) -> IntArray:
        """Return the bin index of each node, or ``len(sizes)`` for a node in no bin."""
        bin_indices = np.full(num_nodes, len(self.sizes))
        bin_indices[self.nodes] = self.node_bins
        return bin_indices


class CompetingType(NamedTuple):
    #: Each node's degree in this type, at the tail and at the head of the modeled edge type.
    degrees: tuple[IntArray, IntArray]
    #: Probability that two of its edges have the same type, so that they can be swapped together.
    same_type_probability: float


@dataclass(frozen=True, eq=False)
class MeanFieldModel:
    """Arrays with a row for each face and a column for each bin of ``heads``."""

    tails: DegreeBins
    #: The same object as ``tails`` if the edge type has one stub class.
    heads: DegreeBins
    #: The tail bins in each face.
    faces: IntArray
    #: The expected stub counts; ``variances`` holds their variances without degree constraints.
    expected_stubs: FloatArray
    variances: FloatArray
    #: Probability that a face and a node can accept an edge: first because the pair is vacant, then
    #: by displacing an edge of each competing type.
    vacancy_probabilities: list[FloatArray]
    log_odds: FloatArray
    log_q: FloatArray | None
    #: Whether no bin holds two distinct degrees, so that more bins would not change the model.
    is_fully_resolved: bool

    @property
    def has_two_stub_classes(self) -> bool:
        return self.tails is not self.heads

    def transpose(self) -> MeanFieldModel:
        """Return the model of a type with two stub classes, with tails and heads interchanged."""
        faces = np.arange(len(self.heads.sizes))[:, None]
        arrays = (
            self.expected_stubs.T,
            self.variances.T,
            [array.T for array in self.vacancy_probabilities],
        )
        return MeanFieldModel(
            self.heads, self.tails, faces, *arrays, self.log_odds.T, None, self.is_fully_resolved
        )


def index_edge_classes(
    faces: IntArray, num_columns: int, has_two_stub_classes: bool
) -> tuple[IntArray, IntArray]:
    """Return the unique edge classes (rows of bins), and the class index of each (face, column).

    With one stub class, an edge class occurs once for each of its distinct bins.
    """
    columns = np.tile(np.arange(num_columns), len(faces))
    bin_tuples = np.column_stack([faces.repeat(num_columns, axis=0), columns])
    return find_unique_rows(bin_tuples if has_two_stub_classes else np.sort(bin_tuples, axis=1))


def count_faces(num_bins: int, edge_size: int) -> int:
    return math.comb(num_bins + edge_size - 2, edge_size - 1)


def fit_mean_field(target: Target, type_index: int, max_bins: int) -> MeanFieldModel:
    schema, stub_classes = target.schema, target.schema.edge_types[type_index]
    competing_types = _find_competing_types(target, type_index)
    has_two_classes = has_two_stub_classes(stub_classes)
    endpoint_degrees = [
        np.array([target.degrees[stub_classes[-i]], *(c.degrees[i] for c in competing_types)])
        for i in range(1 + has_two_classes)
    ]
    max_degrees = [
        compute_max_degree(int(degrees.any(axis=0).sum()) + 1, schema.edge_size)
        for degrees in endpoint_degrees
    ]
    binned = [
        _bin_degrees(target, degrees, max_degree, max_bins)
        for degrees, max_degree in zip(endpoint_degrees, max_degrees[::-1], strict=True)
    ]
    tails, heads = binned[0][0], binned[-1][0]
    faces = np.array(
        list(combinations_with_replacement(range(len(tails.sizes)), schema.edge_size - 1))
    )

    allowed_fractions = _compute_allowed_fractions(target, tails, heads, faces)
    with np.errstate(divide="ignore"):
        log_face_counts = _compute_log_face_counts(tails, faces)
        log_sizes = log_face_counts[:, None] + np.log(heads.sizes * allowed_fractions)
    log_q = None
    if target.correlation_table is not None:
        degree_indices = target.correlation_table.degree_indices[heads.representatives]
        log_q = target.correlation_table.log_q[tuple(degree_indices[faces].T)][:, degree_indices]
    # With one stub class, an edge is counted once for each of its stubs.
    multiplicity = 1 if has_two_classes else schema.edge_size
    states, counts, initial_guess = _build_equations(target, type_index, tails, heads, faces, log_q)
    moments = fit_edge_classes(
        log_sizes.ravel() - math.log(multiplicity), states, counts, initial_guess
    ).moments

    probabilities = moments.probabilities.reshape(-1, *log_sizes.shape)
    expected = multiplicity * moments.expected_edge_counts[0].reshape(log_sizes.shape)
    vacancy_probabilities = [allowed_fractions * probabilities[-1]]
    for competing_type, occupancy in zip(competing_types, probabilities[1:-1], strict=True):
        same_type_factor = math.sqrt(competing_type.same_type_probability)
        vacancy_probabilities.append(allowed_fractions * occupancy * same_type_factor)
    absence_probabilities = probabilities[1:].sum(axis=0)
    tiny = np.finfo(float).tiny
    log_odds = np.log(probabilities[0] + tiny) - np.log(absence_probabilities + tiny)
    is_fully_resolved = all(is_resolved for _, is_resolved in binned)
    return MeanFieldModel(
        tails,
        heads,
        faces,
        expected,
        expected * absence_probabilities,
        vacancy_probabilities,
        log_odds,
        log_q,
        is_fully_resolved,
    )


def _find_competing_types(target: Target, type_index: int) -> list[CompetingType]:
    """Return the competing type with the most collisions, then all others merged into one."""
    schema, degrees = target.schema, target.degrees
    tail_class, head_class = schema.edge_types[type_index][0], schema.edge_types[type_index][-1]
    candidates = []
    for index, stub_classes in enumerate(schema.edge_types):
        tails, heads = degrees[stub_classes[0]], degrees[stub_classes[-1]]
        if index == type_index and has_two_stub_classes(stub_classes) and not schema.ordered:
            candidates.append((heads, tails))  # the reverse arcs
        elif index != type_index:
            has_both_directions = has_two_stub_classes(stub_classes) and not schema.ordered
            candidates.append((tails + heads,) * 2 if has_both_directions else (tails, heads))

    def estimate_collisions(competing_degrees: tuple[IntArray, IntArray]) -> float:
        """Return a value proportional to the pairs that get both types in a random matching."""
        at_tails = degrees[tail_class] @ competing_degrees[0]
        at_heads = degrees[head_class] @ competing_degrees[1]
        return float(at_tails) * float(at_heads) / max(int(competing_degrees[0].sum()), 1)

    ranked = sorted(
        ((estimate_collisions(candidate), i) for i, candidate in enumerate(candidates)),
        reverse=True,
    )
    ranked = [(score, index) for score, index in ranked if score]
    competing_types = []
    for merged in filter(None, [ranked[:1], ranked[1:]]):
        scores = np.array([score for score, _ in merged])
        tails, heads = np.sum([candidates[index] for _, index in merged], axis=0)
        competing_types.append(
            CompetingType((tails, heads), float(scores @ scores / scores.sum() ** 2))
        )
    return competing_types


def _bin_degrees(
    target: Target, degrees: IntArray, max_degree: int, max_bins: int
) -> tuple[DegreeBins, bool]:
    """Bin the (states, nodes) array ``degrees``, whose entries are at most ``max_degree``.

    Also return whether no two distinct degrees share a bin.
    """
    nodes = np.flatnonzero(degrees.any(axis=0))
    groups = np.zeros_like(nodes) if target.groups is None else target.groups.node_groups[nodes]
    rows, row_indices, row_sizes = Classes.from_keys(np.column_stack([degrees[:, nodes].T, groups]))
    # On this logit scale, bins are as narrow near max_degree as near zero.
    unique_degrees = rows[:, :-1]
    degree_bound = min(max_degree, np.finfo(float).max) + 1
    scaled = np.log1p(unique_degrees) - np.log1p(-unique_degrees / degree_bound)
    row_bins = np.arange(len(rows))
    width = np.ptp(scaled[unique_degrees > 0]) / max_bins**2 or _MAX_BIN_WIDTH
    while row_bins.max() >= max_bins and width < _MAX_BIN_WIDTH * _BIN_GROWTH:
        bins = np.ceil(scaled / width).astype(np.int64)
        row_bins = find_unique_rows(np.column_stack([bins, rows[:, -1]]))[1]
        width *= _BIN_GROWTH

    node_bins = row_bins[row_indices]
    sizes = np.bincount(node_bins)
    stub_counts = np.array([np.bincount(node_bins, row[nodes]) for row in degrees], float)
    row_nodes = np.empty(len(rows), np.int64)
    row_nodes[row_indices] = nodes
    row_order = row_bins.argsort(kind="stable")
    cumulative_counts = row_sizes[row_order].cumsum()
    median_rows = row_order[cumulative_counts.searchsorted(sizes.cumsum() - sizes / 2)]
    degree_bins = DegreeBins(
        nodes, node_bins, sizes.astype(float), stub_counts, row_nodes[median_rows]
    )
    return degree_bins, len(sizes) == len(rows)


def _count_bin_occurrences(faces: IntArray, num_bins: int) -> IntArray:
    """Count the nodes of each bin in each face."""
    return np.asarray((faces[:, :, None] == np.arange(num_bins)).sum(axis=1))


def _compute_log_face_counts(tails: DegreeBins, faces: IntArray) -> FloatArray:
    """Return the logarithm of the number of node sets that each face represents."""
    # The i-th node of a bin in a face contributes (bin size - i + 1) / i to the binomial.
    is_earlier = np.tri(faces.shape[1], k=-1, dtype=bool)
    num_earlier = ((faces[:, :, None] == faces[:, None, :]) & is_earlier).sum(axis=2)
    with np.errstate(divide="ignore"):
        return np.asarray(
            np.log((tails.sizes[faces] - num_earlier).clip(0) / (num_earlier + 1)).sum(axis=1)
        )


def _compute_allowed_fractions(
    target: Target, tails: DegreeBins, heads: DegreeBins, faces: IntArray
) -> FloatArray:
    """Return the fraction of possible edges that are neither self-loops nor fixed pairs."""
    n, shape = target.schema.num_nodes, (len(tails.sizes), len(heads.sizes))
    if target.schema.edge_size > 2:
        return (1 - _count_bin_occurrences(faces, shape[1]) / heads.sizes).clip(0)
    self_loops = np.column_stack([tails.nodes] * 2)
    first, second = np.concatenate([self_loops, target.forbidden_pairs]).T
    codes = tails.map_nodes_to_bins(n)[first] * (shape[1] + 1) + heads.map_nodes_to_bins(n)[second]
    counts = np.bincount(codes, minlength=(shape[0] + 1) * (shape[1] + 1))
    return 1 - counts.reshape(shape[0] + 1, -1)[:-1, :-1] / np.outer(tails.sizes, heads.sizes)


def _build_equations(
    target: Target,
    type_index: int,
    tails: DegreeBins,
    heads: DegreeBins,
    faces: IntArray,
    log_q: FloatArray | None,
) -> tuple[list[EdgeState], FloatArray, FloatArray]:
    """Return the states, target counts and initial guess for ``fit_edge_classes``.

    There is one parameter for each state and bin, and one for each pair of groups.
    """
    has_two_classes, edge_size = tails is not heads, target.schema.edge_size
    num_columns, head_offset = len(heads.sizes), len(tails.sizes) * has_two_classes
    columns = head_offset + np.tile(np.arange(num_columns), len(faces))
    bin_tuples = np.column_stack([faces.repeat(num_columns, axis=0), columns])
    stub_counts = (
        np.hstack([tails.stub_counts, heads.stub_counts]) if has_two_classes else heads.stub_counts
    )
    sizes = np.append(tails.sizes, heads.sizes) if has_two_classes else heads.sizes
    offsets = np.zeros((len(stub_counts), len(bin_tuples)))
    if log_q is not None:
        offsets[0] = log_q.ravel() - log_q.max()
    states = [EdgeState(bin_tuples + i * len(sizes), offsets[i]) for i in range(len(stub_counts))]

    # Far below the structural cutoff, an edge's probability is its degree product over this scale.
    stub_totals = heads.stub_counts.sum(axis=1, keepdims=True)
    log_scales = (edge_size - 1) * np.log(stub_totals) - math.lgamma(edge_size)
    log_mean_degrees = np.log(np.where(stub_counts > 0, stub_counts / sizes, 1))
    initial_guess = (log_mean_degrees - log_scales / edge_size).ravel()
    counts = stub_counts.ravel()
    if target.groups is not None:
        groups, num_groups = target.groups.node_groups, int(target.groups.node_groups.max()) + 1
        type_slice = get_type_slices(target.edge_counts)[type_index]
        endpoint_groups = target.groups.endpoint_groups[type_slice]
        representatives = heads.representatives
        if has_two_classes:
            representatives = np.append(tails.representatives, representatives)
        edge_group_codes, class_group_codes = (
            (pairs if has_two_classes else np.sort(pairs, axis=1)) @ [num_groups, 1]
            for pairs in (endpoint_groups, groups[representatives[bin_tuples]])
        )
        states[0] = EdgeState(
            np.column_stack([bin_tuples, len(counts) + class_group_codes]), offsets[0]
        )
        counts = np.append(counts, np.bincount(edge_group_codes, minlength=num_groups**2))
        initial_guess = np.append(initial_guess, np.zeros(num_groups**2))
    return states, counts, initial_guess
