"""Maximum-likelihood fit of a correlation Q to an observed graph.

A simple graph has no parallel edges, so even an uncorrelated one has fewer edges between hubs than
the product of their degrees predicts. A ratio of observed to expected edges would count this effect
twice. Q is therefore fitted within the maximum-entropy model, which has the same constraint.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.grouping import Classes
from ..core.network import FloatArray, IntArray
from ..core.row_operations import simplify_network
from ..interop import ReadOptions
from ..interop.reader import parse_input_for_degrees
from ..maxent.degree_classes import ClassPairModel, DegreeClasses
from ..maxent.edge_classes import EdgeState, fit_edge_classes

# Ratio of the widths of consecutive degree bins.
_BIN_RATIO = 1.5
# Precision of a normal prior that keeps ln Q finite between bins with no edges or all edges.
_PRIOR_PRECISION = 0.04


@dataclass(frozen=True, eq=False)
class FittedCorrelation:
    """Q(k, k2) for any degrees, as scalars or arrays. It is constant on degree bins."""

    #: The degrees at which one bin ends and the next begins.
    _bin_edges: FloatArray = field(repr=False)
    _q_table: FloatArray = field(repr=False)

    def __call__(self, k: Any, k2: Any) -> Any:
        q = self._q_table[self._bin_edges.searchsorted(k), self._bin_edges.searchsorted(k2)]
        return q if q.ndim else float(q)


def fit_correlation(G: Any, *, directed: bool | None = None) -> FittedCorrelation:
    """Fit the correlation Q that reproduces the degree mixing of ``G``.

    Use it with ``empirical(G)`` to sample graphs like ``G`` of any size. Q is constant on degree
    bins, each 1.5 times as wide as the previous one, and a degree that is absent from ``G`` uses
    the nearest bin. Q is the maximum-likelihood estimate of the mixing that the degrees alone do
    not explain. The running time is linear in the number of edges.

    Parameters
    ----------
    G : network
        An undirected graph, in any form that :doc:`networks` describes. As in :func:`empirical`,
        self-loops and weights are ignored, and parallel edges and layers are merged.
    directed : bool, optional
        False reads a digraph as undirected.

    Returns
    -------
    callable
        Q(k, k2), to pass as ``correlation``. It also accepts arrays, and can be pickled.

    Raises
    ------
    ParameterError
        If ``G`` is directed, is a complex, or has no edges.
    TypeError
        If ``G`` is not a supported network type.

    Examples
    --------
    >>> G = nx.karate_club_graph()
    >>> Q = nxe.fit_correlation(G)
    >>> H = nxe.exchangeable_graph(3400, nxe.empirical(G), correlation=Q, seed=1)
    >>> nx.degree_assortativity_coefficient(H) < -0.2
    True
    """
    network = parse_input_for_degrees(
        G, ReadOptions(directed=directed, default_directed=False)
    ).network
    if network.directed:
        raise ParameterError(
            "G must be undirected; got a directed network. Pass directed=False to ignore directions"
        )
    if network.edges.shape[1] > 2:
        raise ParameterError(
            f"G must be a graph; got a simplicial complex of dimension {network.edges.shape[1] - 1}"
        )
    edges = simplify_network(replace(network, layers=None))[0].edges
    if not len(edges):
        raise ParameterError(
            f"G must have an edge that is not a self-loop; got {network.num_nodes} nodes and "
            "no edges between them"
        )

    node_degrees = np.bincount(edges.ravel())
    degrees, _, sizes = Classes.from_keys(node_degrees[node_degrees > 0])
    _, first_indices, bins = np.unique(
        np.floor(np.log(degrees) / math.log(_BIN_RATIO)), return_index=True, return_inverse=True
    )
    bin_edges = np.sqrt(degrees[first_indices[1:] - 1] * degrees[first_indices[1:]])
    pair_model = ClassPairModel.create_undirected(
        DegreeClasses(degrees.astype(float), sizes.astype(float))
    )
    endpoint_bins = (
        bin_edges.searchsorted(np.arange(degrees[-1] + 1)).take(node_degrees).take(edges)
    )
    return FittedCorrelation(bin_edges, np.exp(_fit_log_q(pair_model, bins, endpoint_bins)))


def _fit_log_q(pair_model: ClassPairModel, bins: IntArray, endpoint_bins: IntArray) -> FloatArray:
    """Fit the maximum-entropy model with an extra parameter for each bin pair's edge count."""
    upper = np.triu_indices(bins.max() + 1)
    bin_pair_indices = np.empty((bins.max() + 1,) * 2, np.int64)
    bin_pair_indices[upper] = bin_pair_indices.T[upper] = np.arange(num_bin_pairs := len(upper[0]))
    edge_counts = np.bincount(bin_pair_indices[tuple(endpoint_bins.T)], minlength=num_bin_pairs)

    log_sizes, degree_parameters, stub_counts, initial_guess = pair_model.build_equations()
    bin_parameters = len(stub_counts) + bin_pair_indices[tuple(bins[degree_parameters].T)]
    state = EdgeState(
        np.column_stack([degree_parameters, bin_parameters]), np.zeros(len(bin_parameters))
    )
    precisions = np.repeat([0, _PRIOR_PRECISION], [len(stub_counts), num_bin_pairs])
    solution = fit_edge_classes(
        log_sizes,
        [state],
        np.append(stub_counts, edge_counts),
        np.pad(initial_guess, (0, num_bin_pairs)),
        precisions,
    )
    return np.asarray(solution.values[len(stub_counts) + bin_pair_indices])
