"""The components of a graph, and the size of those that may separate from a random graph."""

from typing import Any

import numpy as np

from .._kernels.chain import MAX_SMALL_COMPONENT_STUBS
from ..core.network import IndexArray, IntArray
from .constraints import Connectivity
from .target import Target

# With fewer nodes a full search is cheap. With fewer edges per node the graph is nearly a tree.
_MIN_NODES, _MIN_EDGES_PER_NODE = 100, 1.15
# The expected number of components that exceed the isolation threshold.
_MAX_EXPECTED_COMPONENTS = 0.1
# The constant factor in that number, as measured on a power grid and on sparse random graphs.
_TREES_PER_STUB = 0.1
_GRID = np.linspace(0.02, 1, 50)


def label_components(num_nodes: int, pairs: IntArray, connectivity: Connectivity) -> IndexArray:
    """Return the index of each node's component."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    connection: Any = connectivity.name.lower()
    matrix = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(num_nodes, num_nodes))
    return csgraph.connected_components(matrix, connection=connection)[1]


def estimate_isolation_threshold(target: Target) -> int | None:
    """Return a stub count that rarely any component but the giant exceeds; None if it is large.

    A random matching has trees of s nodes in proportion to s^(-5/2) r^s, and no more cycles. Here r
    is the minimum of g(x) / x, where g is the generating function of the excess degree.
    """
    num_nodes, num_edges = target.schema.num_nodes, target.num_edges
    if num_nodes < _MIN_NODES or num_edges < _MIN_EDGES_PER_NODE * num_nodes:
        return None
    counts = np.bincount(target.degrees[0])
    degrees = np.flatnonzero(counts)
    stub_fractions = degrees * counts[degrees] / (2 * num_edges)
    ratio = (_GRID[:, None] ** (degrees - 2.0) @ stub_fractions).min()
    sizes = np.arange(2, min(MAX_SMALL_COMPONENT_STUBS // 2, num_nodes // 2))
    num_larger = _TREES_PER_STUB * 2 * num_edges * (sizes + 1) ** -2.5 * ratio ** (sizes + 1)
    sufficient = sizes[num_larger < _MAX_EXPECTED_COMPONENTS * (1 - ratio)]
    return 2 * int(sufficient[0]) if len(sufficient) else None
