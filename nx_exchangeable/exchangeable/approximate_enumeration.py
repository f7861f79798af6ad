"""Approximate number of graphs with a given degree sequence that forces no node pair.

The Bethe approximation is exact if the possible edges form no cycles. Cycles correlate the degrees
of different nodes, and a Gaussian correction accounts for that. For the Gaussian approximation
alone, see Barvinok and Hartigan, "The number of graphs and a random graph with a given degree
sequence" (2013).
"""

import math

import numpy as np
from scipy.special import expit

from ..core.edge_schema import EdgeSchema, has_two_stub_classes
from ..core.errors import ParameterError
from ..core.grouping import Classes
from ..core.network import FloatArray, IntArray
from ..maxent.degree_classes import ClassPairModel, DegreeClasses, check_class_memory
from ..sampler.constraints import CorrelationTable
from .bethe import fit_bethe

# Above this number of distinct (in-degree, out-degree) pairs, nodes are grouped by one degree only,
# and the excluded self-loops are averaged over each class.
_MAX_JOINT_CLASSES = 400
_SMALLEST_NORMAL = np.finfo(float).tiny


def estimate_log_count(
    schema: EdgeSchema,
    degrees: IntArray,
    correlation_table: CorrelationTable | None,
    with_cycles: bool,
) -> float:
    pair_model, log_q = _build_class_pair_model(schema, degrees, correlation_table)
    if (bethe := fit_bethe(pair_model, log_q)) is None:
        raise ParameterError(
            "correlation varies too strongly to estimate the number of graphs (ln Q ranges from "
            f"{log_q.min():.3g} to {log_q.max():.3g}); pass sparse=True to entropy or hamiltonian"
        )
    if not with_cycles:
        return bethe.log_count
    variances = expit(bethe.log_odds) * expit(-bethe.log_odds)
    # The degree sum is even, which doubles the probability of each feasible sequence.
    return bethe.log_count + math.log(2) + _compute_log_cycle_correction(pair_model, variances)


def _build_class_pair_model(
    schema: EdgeSchema, degrees: IntArray, correlation_table: CorrelationTable | None
) -> tuple[ClassPairModel, FloatArray]:
    """Group nodes that are equivalent in the maximum-entropy model, and tabulate ln Q by class."""
    stub_classes, n = schema.edge_types[0], schema.num_nodes
    degree_indices = (
        np.zeros(n, np.int64)
        if correlation_table is None
        else correlation_table.degree_indices.astype(np.int64)
    )
    joint_degrees, joint_classes, _ = Classes.from_keys(np.column_stack([*degrees, degree_indices]))
    endpoint_classes, node_classes, representatives = [], [], []
    for endpoint_degrees in degrees[sorted(set(stub_classes), key=stub_classes.index)]:
        nodes = np.flatnonzero(endpoint_degrees)
        is_joint = len(joint_degrees) <= _MAX_JOINT_CLASSES
        keys = [joint_classes] if is_joint else [endpoint_degrees, degree_indices]
        classes = Classes.from_keys(np.column_stack(keys)[nodes])
        representatives.append(nodes[classes.find_representatives()])
        class_degrees = endpoint_degrees[representatives[-1]].astype(float)
        endpoint_classes.append(DegreeClasses(class_degrees, classes.sizes.astype(float)))
        node_classes.append(np.full(n, -1))
        node_classes[-1][nodes] = classes.labels
    check_class_memory(len(representatives[0]), len(representatives[-1]))
    self_pair_counts = np.zeros((len(representatives[0]), len(representatives[-1])))
    has_both = (node_classes[0] >= 0) & (node_classes[-1] >= 0)
    np.add.at(self_pair_counts, (node_classes[0][has_both], node_classes[-1][has_both]), 1)
    log_q = np.zeros_like(self_pair_counts)
    if correlation_table is not None:
        rows, columns = (degree_indices.take(representatives[end]) for end in (0, -1))
        log_q = correlation_table.log_q.take(rows, axis=0).take(columns, axis=1)
    sources, targets = endpoint_classes[0], endpoint_classes[has_two_stub_classes(stub_classes)]
    return ClassPairModel(sources, targets, self_pair_counts), log_q


def _compute_log_cycle_correction(pair_model: ClassPairModel, variances: FloatArray) -> float:
    """Return -ln(det C) / 2 minus its single-edge terms; C is the degrees' correlation matrix.

    An eigenvector of C is either constant on each class or sums to zero within one class.
    """
    covariances = pair_model.ordered_pair_counts * variances
    source_variances = covariances.sum(axis=1) + _SMALLEST_NORMAL
    target_variances = covariances.sum(axis=0) + _SMALLEST_NORMAL
    correlations = covariances / np.sqrt(source_variances)[:, None] / np.sqrt(target_variances)
    source_node_variances = source_variances / pair_model.sources.sizes
    target_node_variances = target_variances / pair_model.targets.sizes
    edge_correlations = (
        variances / np.sqrt(source_node_variances)[:, None] / np.sqrt(target_node_variances)
    )
    class_variances, within_class_eigenvalues = source_variances, 1 - edge_correlations
    if pair_model.has_two_stub_classes:
        zeros = [np.zeros((len(vector),) * 2) for vector in (source_variances, target_variances)]
        correlations = np.block([[zeros[0], correlations], [correlations.T, zeros[1]]])
        class_variances = np.append(source_variances, target_variances)
        within_class_eigenvalues = 1 - edge_correlations**2
    eigenvalues, eigenvectors = np.linalg.eigh(correlations)
    # Variance of each eigenvector's linear combination of degrees if they were uncorrelated, with
    # its largest coefficient scaled to 1.
    uncorrelated_variances = 1 / (eigenvectors**2 / class_variances[:, None]).max(axis=0)
    multiplicities = (pair_model.self_pair_counts - 1).clip(0)
    log_determinant = _clip_log_eigenvalues(1 + eigenvalues, uncorrelated_variances).sum()
    log_determinant += (
        multiplicities
        * _clip_log_eigenvalues(within_class_eigenvalues, 2 * source_node_variances[:, None])
    ).sum()
    single_edge_terms = (pair_model.possible_edge_counts * edge_correlations**2).sum()
    return -float(log_determinant + single_edge_terms) / 2


def _clip_log_eigenvalues(
    eigenvalues: FloatArray, uncorrelated_variances: FloatArray
) -> FloatArray:
    """Return ln ``eigenvalues``, bounded below so that no Gaussian probability exceeds 1.

    Some linear combinations of degrees are almost constant, such as the difference between the
    degree sums of two node sets. They change in steps of 2, so the Gaussian probability of their
    mean reaches 1 at a variance of 2 / π.
    """
    return np.log(np.maximum(eigenvalues, 2 / np.maximum(math.pi * uncorrelated_variances, 2)))
