"""Relaxation rate of the chain's slowest edge count, under the mean-field model.

The relaxation rate of a count is the flux that changes it, divided by its variance. Two families of
counts are examined: the indicator of a single edge, and every weighted sum of the edge counts
between clusters of similar degree bins. The slowest such sum is an eigenvector.

A swap moves one face from a node of bin b to a node of bin d, and another face in the opposite
direction. Its flux is the product of two rate factors, one for each face. With a correlation, the
acceptance probability does not factorize, but it has a lower bound that does.
"""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from ...core.network import FloatArray, IntArray
from ...core.row_operations import find_unique_rows
from ..constraints import NodeGroups
from ..target import Target
from .mean_field import MeanFieldModel, count_faces, index_edge_classes

# A count with a smaller variance is treated as constant: it deviates in about 1 of 1000 samples.
_MIN_VARIANCE = 1e-3
# Maximum order of the eigenproblem before symmetry reduction. Solving it takes 1-2 ms.
_MAX_EIGENPROBLEM_ORDER = 150
# Log-odds are clipped to this magnitude when bins are compared.
_MAX_LOG_ODDS = 25.0
# Singular values below this fraction of the largest indicate linearly dependent conserved sums.
_RANK_RTOL = 1e-9


class DirichletForm(NamedTuple):
    """The effect of a set of moves on the edge counts, per unit time."""

    #: The number of edges replaced in each edge class.
    edge_flux: FloatArray
    #: Quadratic form for half the mean squared change of a weighted sum of clustered classes.
    sum_form: FloatArray


class SwapRateFactors:
    """The factors of the swap rate for each ordered pair of columns and each type of vacancy.

    A factor is the expected number of faces that a node of the source column has and a node of the
    destination column can accept. An edge is proposed in proportion to its entry in
    ``proposal_weights``.
    """

    def __init__(
        self,
        mean_field: MeanFieldModel,
        groups: NodeGroups | None,
        proposal_weights: FloatArray | float = 1.0,
    ) -> None:
        self.mean_field = mean_field
        heads = mean_field.heads
        bin_groups = (
            np.zeros(len(heads.sizes))
            if groups is None
            else groups.node_groups[heads.representatives]
        )
        has_stubs = heads.stub_counts[0] > 0
        can_swap = (bin_groups[:, None] == bin_groups) & np.outer(has_stubs, has_stubs)
        #: The two columns of each ordered pair that can swap.
        self.source_classes, self.destination_classes = np.nonzero(can_swap)
        pair_indices = can_swap.cumsum().reshape(can_swap.shape) - 1
        self._reverse_pairs = pair_indices[self.destination_classes, self.source_classes]
        is_same_class = self.source_classes == self.destination_classes
        num_partners = heads.sizes[self.destination_classes] - is_same_class
        self._node_pair_counts = heads.sizes[self.source_classes] * num_partners
        faces_per_node = mean_field.expected_stubs * proposal_weights / heads.sizes
        source_faces = faces_per_node.T[self.source_classes]
        self._factors = [
            source_faces * vacancy.T[self.destination_classes]
            for vacancy in mean_field.vacancy_probabilities
        ]
        if mean_field.log_q is not None:
            self._factors[0] *= self._compute_acceptance_factors(
                mean_field.log_q + np.log(proposal_weights)
            )

        # A single-node face cannot be swapped with itself.
        same_face = 1 / mean_field.tails.sizes if mean_field.faces.shape[1] == 1 else 0.0
        #: For each pair of columns and each face, the number of possible swaps that move the face.
        self.swap_counts: FloatArray = self._node_pair_counts[:, None] * sum(
            factor * (factor.sum(axis=1, keepdims=True) - same_face * factor)[self._reverse_pairs]
            for factor in self._factors
        )

    def _compute_acceptance_factors(self, log_q: FloatArray) -> FloatArray:
        """Return one factor of a lower bound on the acceptance probability.

        The bound is min(1, x / y) >= min(1, x / s) min(1, s / y), where s is a typical value of x.
        """
        log_ratios = log_q.T[self.destination_classes] - log_q.T[self.source_classes]
        weights = self._factors[0]
        means = (weights * log_ratios).sum(axis=1) / (weights.sum(axis=1) + np.finfo(float).tiny)
        log_ratios -= ((means - means[self._reverse_pairs]) / 2)[:, None]
        return np.exp(np.minimum(log_ratios, 0, out=log_ratios), out=log_ratios)

    def sum_by_column(self, per_pair: FloatArray) -> FloatArray:
        """Sum ``per_pair`` by source column, into a (faces, columns) array."""
        source_columns, starts = np.unique(self.source_classes, return_index=True)
        sums = np.zeros(self.mean_field.expected_stubs.shape)
        sums[:, source_columns] = np.add.reduceat(per_pair, starts).T
        return sums

    def count_unshared_neighbors(self) -> FloatArray:
        """Return, per pair of columns, the expected faces that exactly one of two nodes has."""
        exclusive_counts = self._factors[0].sum(axis=1)
        return np.asarray(exclusive_counts + exclusive_counts[self._reverse_pairs])

    def compute_clustered_form(
        self, pair_rates: FloatArray, face_clusters: IntArray, column_clusters: IntArray
    ) -> FloatArray:
        """Compute ``DirichletForm.sum_form`` on cluster axes (face, column, face, column)."""
        cluster_indicators = np.eye(face_clusters.max() + 1)[face_clusters]
        num_faces, num_columns = cluster_indicators.shape[1], column_clusters.max() + 1
        codes = (
            column_clusters[self.source_classes] * num_columns
            + column_clusters[self.destination_classes]
        )
        order = codes.argsort(kind="stable")
        unique_codes, starts = np.unique(codes[order], return_index=True)
        # The flux between two clusters of columns that swaps two clusters of faces.
        swap_flux = np.zeros((num_columns * num_columns, num_faces, num_faces))
        for factor in self._factors:
            clustered_factor = factor @ cluster_indicators
            outgoing = (clustered_factor * (self._node_pair_counts * pair_rates)[:, None])[order]
            incoming = clustered_factor[self._reverse_pairs[order]]
            swap_flux[unique_codes] += np.add.reduceat(
                outgoing[:, :, None] * incoming[:, None, :], starts
            )
        swap_flux = swap_flux.reshape(num_columns, num_columns, num_faces, num_faces)
        # A swap changes a sum by a difference over faces of a difference over columns.
        face_laplacian = _compute_laplacian(swap_flux + swap_flux.swapaxes(2, 3), 2, 3)
        return _compute_laplacian(face_laplacian, 0, 1).transpose(2, 0, 3, 1) / 2


def _compute_laplacian(weights: FloatArray, first_axis: int, second_axis: int) -> FloatArray:
    """Return the quadratic form that sums weight * difference**2 over the pairs along two axes."""
    weights = np.moveaxis(weights, (first_axis, second_axis), (-2, -1))
    identity = np.eye(weights.shape[-1])
    weights = weights * (1 - identity)
    form = identity * weights.sum(axis=-1, keepdims=True) - weights
    return np.asarray(np.moveaxis(form, (-2, -1), (first_axis, second_axis)))


class RelaxationModes:
    """The edge counts of one edge type that may relax slowly."""

    def __init__(self, target: Target, mean_field: MeanFieldModel) -> None:
        self.mean_field, self._edge_size = mean_field, target.schema.edge_size
        num_columns = len(mean_field.heads.sizes)
        self._class_indices = index_edge_classes(
            mean_field.faces, num_columns, mean_field.has_two_stub_classes
        )[1]
        # With one stub class, an edge is counted once for each of its stubs.
        multiplicity = 1 if mean_field.has_two_stub_classes else self._edge_size
        self.variances = self.sum_by_edge_class(mean_field.variances) / multiplicity
        self.is_free = self.variances > _MIN_VARIANCE

        max_clusters = next(
            n
            for n in count(1)
            if count_faces(n + 1, self._edge_size) * (n + 1) > _MAX_EIGENPROBLEM_ORDER
        )
        tails, heads = mean_field.tails, mean_field.heads
        groups = [
            np.zeros_like(bins.representatives)
            if target.groups is None
            else target.groups.node_groups[bins.representatives]
            for bins in (tails, heads)
        ]
        self._column_clusters = _cluster_bins(mean_field.log_odds.T, groups[1], max_clusters)
        tail_clusters = self._column_clusters
        if mean_field.has_two_stub_classes:
            tail_clusters = _cluster_bins(mean_field.log_odds, groups[0], max_clusters)
        faces, self._face_clusters = find_unique_rows(
            np.sort(tail_clusters[mean_field.faces], axis=1)
        )
        num_clusters = int(self._column_clusters.max()) + 1
        edge_classes, sum_indices = index_edge_classes(
            faces, num_clusters, mean_field.has_two_stub_classes
        )
        self._sum_indicators = np.eye(len(edge_classes))[sum_indices]
        flat_indices = self._face_clusters[:, None] * num_clusters + self._column_clusters
        variances = np.bincount(
            sum_indices[flat_indices].ravel(), mean_field.variances.ravel(), len(edge_classes)
        )
        conserved = _build_conserved_sums(
            edge_classes,
            (tail_clusters, self._column_clusters),
            groups,
            mean_field.has_two_stub_classes,
        )
        self._basis = _compute_free_basis(variances / multiplicity, conserved)

    def sum_by_edge_class(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self._class_indices, values.ravel()), float)

    def compute_move_multipliers(self, edge_flux: FloatArray) -> FloatArray:
        """Return, for each column, the factor on its moves that relaxes its slowest edges once.

        ``edge_flux`` is a (faces, columns) array of replaced edges. Each edge class is assigned to
        its column with the largest flux.
        """
        class_indices, flux = self._class_indices, edge_flux.ravel()
        max_flux = np.zeros(len(self.variances))
        np.maximum.at(max_flux, class_indices, flux)
        is_dominant = (flux >= max_flux[class_indices]) & self.is_free[class_indices] & (flux > 0)
        multipliers = np.zeros(len(flux))
        np.divide(
            self.variances[class_indices],
            self.sum_by_edge_class(edge_flux)[class_indices],
            multipliers,
            where=is_dominant,
        )
        return np.asarray(multipliers.reshape(edge_flux.shape).max(axis=0))

    def compute_dirichlet_form(
        self, rate_factors: SwapRateFactors, pair_rates: FloatArray
    ) -> DirichletForm:
        """Compute the form from ``pair_rates``, the proposal rate of two specific stubs.

        ``pair_rates`` has one entry for each pair of columns in ``rate_factors``.
        """
        edge_flux = rate_factors.sum_by_column(rate_factors.swap_counts * pair_rates[:, None])
        clusters = self._face_clusters, self._column_clusters
        if rate_factors.mean_field is self.mean_field:
            form = rate_factors.compute_clustered_form(pair_rates, *clusters)
        else:  # the transposed model
            edge_flux = edge_flux.T
            form = rate_factors.compute_clustered_form(pair_rates, *clusters[::-1])
            form = form.transpose(1, 0, 3, 2)
        form = form.reshape(len(self._sum_indicators), -1)
        return DirichletForm(
            self.sum_by_edge_class(edge_flux), self._sum_indicators.T @ form @ self._sum_indicators
        )

    def compute_slowest_rate(self, *forms: DirichletForm) -> float:
        """Return the minimum relaxation rate, or infinity if no count can change."""
        return min(self.compute_rates(*forms))

    def compute_rates(self, *forms: DirichletForm) -> tuple[float, float]:
        """Return the relaxation rates of the slowest single edge and the slowest weighted sum."""
        edge_flux, sum_form = (np.sum(parts, axis=0) for parts in zip(*forms, strict=True))
        edge_rates = edge_flux[self.is_free] / self.variances[self.is_free]
        # Two nodes of a simplex remain adjacent when any of its other nodes is replaced.
        edge_rate = edge_rates.min(initial=math.inf) * 2 / self._edge_size
        sum_rate = np.linalg.eigvalsh(self._basis.T @ sum_form @ self._basis).min(initial=math.inf)
        return max(float(edge_rate), 0.0), max(float(sum_rate), 0.0)


def _cluster_bins(log_odds: FloatArray, groups: IntArray, max_clusters: int) -> IntArray:
    """Assign each row of ``log_odds`` a cluster by farthest-point clustering within ``groups``.

    Slow counts lie between bins with very different odds, so those go to different clusters.
    """
    points = log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
    distances, labels = np.full(len(points), np.inf), np.zeros(len(points), np.int64)
    for cluster in count():
        center = distances.argmax()
        if not distances[center] or (cluster >= max_clusters and distances[center] < np.inf):
            break
        center_distances = np.where(
            groups == groups[center], np.abs(points - points[center]).max(axis=1), np.inf
        )
        labels[center_distances < distances] = cluster
        distances = np.minimum(distances, center_distances)
    return labels


def _build_conserved_sums(
    edge_classes: IntArray,
    clusters: tuple[IntArray, IntArray],
    groups: list[IntArray],
    has_two_stub_classes: bool,
) -> FloatArray:
    """Return a column of weights for each conserved sum: degrees and inter-group edge counts."""
    num_clusters = [int(bin_clusters.max()) + 1 for bin_clusters in clusters]
    cluster_groups = [np.zeros(size, np.int64) for size in num_clusters]
    for endpoint_groups, bin_clusters, bin_groups in zip(
        cluster_groups, clusters, groups, strict=True
    ):
        endpoint_groups[bin_clusters] = bin_groups
    tail_counts = np.eye(num_clusters[0])[edge_classes[:, :-1]].sum(axis=1)
    head_counts = np.eye(num_clusters[1])[edge_classes[:, -1]]
    class_groups = np.column_stack(
        [cluster_groups[0][edge_classes[:, 0]], cluster_groups[1][edge_classes[:, -1]]]
    )
    group_pairs, pair_indices = find_unique_rows(
        class_groups if has_two_stub_classes else np.sort(class_groups, axis=1)
    )
    degrees = [tail_counts, head_counts] if has_two_stub_classes else [tail_counts + head_counts]
    return np.hstack([*degrees, np.eye(len(group_pairs))[pair_indices]])


def _compute_free_basis(variances: FloatArray, conserved: FloatArray) -> FloatArray:
    """Return weight columns whose sums are independent with variance 1, given ``conserved``."""
    is_free = variances > _MIN_VARIANCE
    stds = np.sqrt(variances[is_free])[:, None]
    directions, singular_values, _ = np.linalg.svd(stds * conserved[is_free])
    rank = np.count_nonzero(singular_values > _RANK_RTOL * singular_values.max(initial=0))
    basis = np.zeros((len(variances), len(stds) - rank))
    basis[is_free] = directions[:, rank:] / stds
    return basis
