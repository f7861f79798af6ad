"""Exact number of very small structures with a given degree sequence.

The generating function has one variable x per node and stub class. Each possible edge contributes
the factor 1 + Q ∏ x over its stubs, and the weighted count is the coefficient of ∏ x^degree.
"""

import math
from itertools import combinations, permutations

import numpy as np

from ..core.edge_schema import EdgeSchema
from ..core.network import IntArray
from ..sampler.constraints import CorrelationTable

# Limit on the number of coefficients times the number of possible edges: about 50 ms.
_MAX_COST = 2**22


def can_count_exactly(schema: EdgeSchema, degrees: IntArray) -> bool:
    num_nodes = int(np.count_nonzero(degrees.any(axis=0)))
    num_candidates = (math.perm if schema.ordered else math.comb)(num_nodes, schema.edge_size)
    return bool(np.log1p(degrees).sum() + math.log(max(num_candidates, 1)) <= math.log(_MAX_COST))


def compute_exact_log_count(
    schema: EdgeSchema, degrees: IntArray, correlation_table: CorrelationTable | None
) -> float:
    axis_indices = {
        (stub_class, node): axis
        for axis, (stub_class, node) in enumerate(np.argwhere(degrees).tolist())
    }
    log_coefficients = np.full(degrees[degrees > 0] + 1, -np.inf)
    ndim = log_coefficients.ndim
    log_coefficients[(0,) * ndim] = 0
    nodes = np.flatnonzero(degrees.any(axis=0)).tolist()
    for edge in (permutations if schema.ordered else combinations)(nodes, schema.edge_size):
        log_q = 0.0
        if correlation_table is not None:
            log_q = correlation_table.log_q[tuple(correlation_table.degree_indices[list(edge)])]
        # A node tuple has at most one edge type, so every type extends the same coefficients.
        previous = log_coefficients.copy()
        for stub_classes in schema.edge_types:
            axes = {axis_indices.get(stub) for stub in zip(stub_classes, edge, strict=True)}
            if None not in axes:
                source_slices = tuple(slice(-1 if axis in axes else None) for axis in range(ndim))
                shifted_slices = tuple(slice(int(axis in axes), None) for axis in range(ndim))
                np.logaddexp(
                    log_coefficients[shifted_slices],
                    previous[source_slices] + log_q,
                    out=log_coefficients[shifted_slices],
                )
    return float(log_coefficients.flat[-1])
