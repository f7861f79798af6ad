"""Bianconi's closed forms, which hold for degrees well below the structural cutoff."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.edge_schema import EdgeSchema, has_two_stub_classes
from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray
from ..sampler.correlation import evaluate_correlation
from .part_model import PartModel

# Tolerance for rounding error, so that a degree equal to the cutoff is accepted.
_CUTOFF_ATOL = 1e-9


def compute_structural_cutoff(stub_classes: tuple[int, ...], edge_count: int) -> float:
    """Return the cutoff K, such that the probability of an edge is ∏ (k / K) over its nodes."""
    if has_two_stub_classes(stub_classes):
        return math.sqrt(edge_count)
    size = len(stub_classes)
    return math.pow(edge_count * size, 1 - 1 / size) / math.pow(math.factorial(size - 1), 1 / size)


def check_max_degree(max_degree: float, cutoff: float) -> None:
    if max_degree > cutoff + _CUTOFF_ATOL:
        raise ParameterError(
            f"degree {max_degree:g} exceeds the structural cutoff {cutoff:.3g}, and the formulas "
            "for simplices or several edge types are valid only below it. Pass sparse=True to "
            "link_probability, entropy or hamiltonian to evaluate them anyway"
        )


def check_below_cutoff(schema: EdgeSchema, edge_counts: list[int], degrees: IntArray) -> None:
    for stub_classes, edge_count in zip(schema.edge_types, edge_counts, strict=True):
        check_max_degree(
            int(degrees[list(stub_classes)].max()),
            compute_structural_cutoff(stub_classes, edge_count),
        )


def compute_edge_probability(
    model: PartModel, degrees: Sequence[Any], type_index: int
) -> FloatArray:
    stub_classes, edge_count = model.schema.edge_types[type_index], model.edge_counts[type_index]
    cutoff = compute_structural_cutoff(stub_classes, edge_count) or np.inf
    probability = np.array(np.prod(np.divide(degrees, cutoff), axis=0))
    if model.correlation and model.gamma:
        positive_degrees = [array[probability > 0] for array in degrees]
        q = evaluate_correlation(model.correlation, positive_degrees)
        gamma_product = np.prod([model.gamma(array) for array in positive_degrees], axis=0)
        probability[probability > 0] *= q / gamma_product
    return probability


def compute_log_pairings(schema: EdgeSchema, degrees: IntArray) -> float:
    """Return the logarithm of the number of stub pairings, up to the order of each node's stubs."""
    counts = np.bincount(degrees.ravel())
    log_count = -sum(counts[k] * math.lgamma(k + 1) for k in np.flatnonzero(counts))
    for stub_classes, edge_count in zip(
        schema.edge_types, schema.count_edges(degrees), strict=True
    ):
        if has_two_stub_classes(stub_classes):
            log_count += math.lgamma(edge_count + 1)
        else:
            size = len(stub_classes)
            log_count += math.lgamma(size * edge_count + 1) - math.lgamma(edge_count + 1)
            log_count -= edge_count * math.lgamma(size + 1)
    return float(log_count)


def compute_log_count(model: PartModel, degrees: IntArray) -> float:
    """Return Σ(k), with γ computed from the ensemble's degree distribution."""
    gamma_term = degrees[0] @ np.log(model.gamma(degrees[0])) if model.gamma else 0.0
    return compute_log_pairings(model.schema, degrees) + float(gamma_term)
