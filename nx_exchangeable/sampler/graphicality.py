"""Graphicality tests for degree sequences."""

import math

import numpy as np

from .._kernels.degree_bounds import compute_slack
from ..core.edge_schema import EdgeSchema, compute_max_degree
from ..core.network import IntArray

# The bound for a simplicial complex varies slowly with the hub count, so only this many hub counts
# are tested.
_NUM_HUB_COUNTS = 40


def _is_digraphic(out_degrees: IntArray, in_degrees: IntArray, num_arcs: int) -> bool:
    # Most sparse sequences pass LaMar's sufficient test, which needs no sorting.
    if (int(out_degrees.max()) + 1) * (int(in_degrees.max()) + 1) <= num_arcs:
        return True
    return bool((compute_slack(out_degrees, in_degrees) >= 0).all())


def _is_within_erdos_gallai_bounds(degrees: IntArray, edge_size: int, num_edges: int) -> bool:
    """Check the Erdős-Gallai inequalities for simplices, which are necessary but not sufficient."""
    max_degree, max_hubs = int(degrees.max()), int(np.count_nonzero(degrees)) - 1
    if max_degree > min(num_edges, compute_max_degree(max_hubs + 1, edge_size)):
        return False
    if max_degree**2 < num_edges:
        return True
    sorted_degrees = np.sort(degrees)
    prefix_sums = np.append(0, sorted_degrees.cumsum())
    for num_hubs in np.unique(np.geomspace(1, max_hubs, _NUM_HUB_COUNTS).astype(int)).tolist():
        num_non_hubs = len(degrees) - num_hubs
        # Each stub of a non-hub completes a face of hubs, up to the number of such faces.
        num_faces = min(math.comb(num_hubs, edge_size - 1), max_degree)
        num_below_faces = min(int(sorted_degrees.searchsorted(num_faces)), num_non_hubs)
        completing_stubs = int(prefix_sums[num_below_faces]) + num_faces * (
            num_non_hubs - num_below_faces
        )
        hub_simplex_stubs = (
            edge_size * min(math.comb(num_hubs, edge_size), num_edges)
            + (edge_size - 1) * completing_stubs
        )
        # Every other simplex with a hub has at least two stubs of non-hubs.
        other_simplex_stubs = (edge_size - 2) / 2 * (prefix_sums[num_non_hubs] - completing_stubs)
        if prefix_sums[-1] - prefix_sums[num_non_hubs] > hub_simplex_stubs + other_simplex_stubs:
            return False
    return True


def is_possibly_graphical(schema: EdgeSchema, degrees: IntArray, edge_counts: list[int]) -> bool:
    """Return False if no network of ``schema`` has ``degrees``.

    True guarantees graphicality only if ``schema.is_single_type_graph``.
    """
    if not any(edge_counts):
        return True
    if schema.edge_size > 2:
        return _is_within_erdos_gallai_bounds(degrees[0], schema.edge_size, edge_counts[0])
    if not all(
        _is_digraphic(degrees[tail], degrees[head], num_edges * (2 if tail == head else 1))
        for (tail, head), num_edges in zip(schema.edge_types, edge_counts, strict=True)
    ):
        return False
    if len(schema.edge_types) == 1 or schema.ordered:
        return True
    total_degrees = degrees.sum(axis=0)
    return _is_digraphic(total_degrees, total_degrees, 2 * sum(edge_counts))
