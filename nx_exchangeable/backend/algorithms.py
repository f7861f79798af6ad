"""Algorithms whose results equal networkx's, up to rounding error."""

import math
from collections.abc import Hashable
from functools import cache
from typing import Any

import networkx as nx
import numpy as np

from .. import interop
from ..core.network import FloatArray
from ..measures import statistics
from ..measures.cache import NetworkCache
from ..motifs.counter import MotifCounter
from .graph_access import NETWORKX_BACKEND, read_graph, remove_self_loops

_TRIADS = nx.algorithms.triads.TRIAD_NAMES
_PATH_METHODS = None, "unweighted", "dijkstra", "bellman-ford"


def _select_node_values(G: Any, nodes: Any, values: list[Any], parsed: interop.ParsedInput) -> Any:
    """Return a dict of the values of ``nodes``, or one value if ``nodes`` is a single node."""
    values_by_node = parsed.format_node_values(np.array(values, object))
    if nodes is None:
        return values_by_node
    if nodes in G:
        return values_by_node[nodes]
    return {node: values_by_node[node] for node in G.nbunch_iter(nodes)}


def triangles(G: Any, nodes: Any = None) -> Any:
    parsed = read_graph(G)
    if G.is_directed() or (nodes is not None and G.is_multigraph()):
        return nx.triangles(G, nodes, **NETWORKX_BACKEND)
    local_counts = NetworkCache(parsed.network).local_counts
    values = local_counts.node_triangles.take(local_counts.graph.rank).tolist()
    return _select_node_values(G, nodes, values, parsed)


def transitivity(G: Any) -> Any:
    network = remove_self_loops(read_graph(G).network)
    if G.is_multigraph():
        return nx.transitivity(G, **NETWORKX_BACKEND)
    return statistics.compute_transitivity(NetworkCache(network))


def clustering(G: Any, nodes: Any = None, weight: Hashable = None) -> Any:
    parsed = read_graph(G)
    if G.is_multigraph():
        return nx.clustering(G, nodes, weight, **NETWORKX_BACKEND)
    network_cache = NetworkCache(remove_self_loops(parsed.network))
    if weight is None:
        values = network_cache.local_clustering
    elif (weights := _normalize_weights(parsed, weight)) is not None:
        values = network_cache.compute_local_clustering(np.cbrt(weights))
    else:
        return nx.clustering(G, nodes, weight, **NETWORKX_BACKEND)
    return _select_node_values(G, nodes, [value or 0 for value in values.tolist()], parsed)


def _normalize_weights(parsed: interop.ParsedInput, weight: Hashable) -> FloatArray | None:
    """Return the weights of all edges except self-loops, divided by the maximum over all edges.

    Return None if a weight is not a finite real scalar, or if the maximum is zero.
    """
    edges = parsed.network.edges
    weights = parsed.get_edge_attribute(weight)
    if weights is None:
        weights = np.ones(len(edges))
    elif weights.dtype == object:
        weights = np.array([1 if value is None else value for value in weights.tolist()])
    if weights.dtype.kind not in "biuf" or weights.ndim > 1 or not np.isfinite(weights).all():
        return None
    max_weight = float(weights.max()) if len(weights) else 1
    return weights[edges[:, 0] != edges[:, 1]].astype(float) / max_weight if max_weight else None


def average_clustering(
    G: Any, nodes: Any = None, weight: Hashable = None, count_zeros: bool = True
) -> Any:
    values = [value for value in clustering(G, nodes, weight).values() if value or count_zeros]
    return sum(values) / len(values)


def square_clustering(G: Any, nodes: Any = None) -> Any:
    parsed = read_graph(G)
    if G.is_directed():
        raise NotImplementedError("directed G is not supported")
    local_counts = NetworkCache(parsed.network).local_counts
    squares = local_counts.node_cycles
    # Each pair of neighbors could close a square through any of their other neighbors. Subtract
    # the edge within the pair, at both endpoints, and the common neighbors, which count twice.
    possible_squares = (
        (local_counts.degree - 1) * local_counts.wedge_ends
        - 2 * local_counts.node_triangles
        - squares
    )
    rank = local_counts.graph.rank
    pairs = zip(squares.take(rank).tolist(), possible_squares.take(rank).tolist(), strict=True)
    values = [count / max_count if max_count > 0 else 0 for count, max_count in pairs]
    return _select_node_values(G, nodes, values, parsed)


def degree_assortativity_coefficient(
    G: Any, x: str = "out", y: str = "in", weight: Hashable = None, nodes: Any = None
) -> Any:
    network = read_graph(G).network
    if weight is not None or nodes is not None:
        raise NotImplementedError(
            f"weight and nodes must be None; got {weight=!r:.60}, {nodes=!r:.60}"
        )
    edges, result = network.edges, math.nan
    out_degree, in_degree = (
        np.bincount(endpoints, minlength=network.num_nodes) for endpoints in edges.T
    )
    if not network.directed:
        # A self-loop adds 2 to a degree, and contributes one degree pair.
        arcs = np.concatenate([edges, remove_self_loops(network).edges[:, ::-1]])
        result = statistics.compute_pearson_correlation(*(out_degree + in_degree).take(arcs.T))
    elif x in ("out", "in") and y in ("out", "in"):
        degrees = {"out": out_degree, "in": in_degree}
        result = statistics.compute_pearson_correlation(
            degrees[x].take(edges[:, 0]), degrees[y].take(edges[:, 1])
        )
    if math.isnan(result):
        return nx.degree_assortativity_coefficient(G, x, y, **NETWORKX_BACKEND)
    return result


def average_shortest_path_length(G: Any, weight: Any = None, method: str | None = None) -> Any:
    network = read_graph(G).network
    if weight is not None or method not in _PATH_METHODS:
        raise NotImplementedError(
            f"weight must be None and method one of {list(_PATH_METHODS)}; "
            f"got {weight=!r:.60}, {method=!r:.60}"
        )
    is_connected = nx.is_strongly_connected if G.is_directed() else nx.is_connected
    if len(G) < 2 or not is_connected(G, **NETWORKX_BACKEND):
        return nx.average_shortest_path_length(G, **NETWORKX_BACKEND)
    return statistics.compute_path_length(NetworkCache(network))


def global_efficiency(G: Any) -> float:
    network = read_graph(G).network
    return statistics.compute_efficiency(NetworkCache(network)) if len(G) > 1 else 0


@cache
def _get_triad_counter() -> MotifCounter:
    dyads = [nx.DiGraph([(0, 1), (1, 0)]), nx.DiGraph([(0, 1)])]
    return MotifCounter([*dyads, *_TRIADS[3:]], induced=True, directed=True)


def triadic_census(G: Any, nodelist: Any = None) -> Any:
    network = read_graph(G).network
    if nodelist is not None:
        raise NotImplementedError(f"nodelist must be None; got {nodelist!r:.60}")
    if not G.is_directed():
        return nx.triadic_census(G, **NETWORKX_BACKEND)
    mutual, asymmetric, *connected = _get_triad_counter().count_motifs(network)
    census = dict(zip(_TRIADS, [0, 0, 0, *connected], strict=True))
    # A dyad is in n - 2 triads. A name's first two digits count mutual and asymmetric dyads.
    for dyad_triad, dyad_count, digit in ("102", mutual, 0), ("012", asymmetric, 1):
        in_connected_triads = sum(int(name[digit]) * census[name] for name in _TRIADS[3:])
        census[dyad_triad] = dyad_count * (len(G) - 2) - in_connected_triads
    census["003"] = math.comb(len(G), 3) - sum(census.values())
    return census
