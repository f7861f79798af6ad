"""Functions that need a random graph with fixed degrees, which this backend samples uniformly."""

from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np

from .. import interop
from ..core.edge_schema import EdgeSchema
from ..core.network import IntArray, Network
from ..core.random_state import Seed, create_rng
from ..core.row_operations import isin_rows, sort_endpoints
from ..measures import statistics
from ..measures.cache import NetworkCache
from ..sampler.chain import ChainSampler, check_chain_size
from ..sampler.constraints import Connectivity
from ..sampler.graphicality import is_possibly_graphical
from ..sampler.target import Target
from .graph_access import (
    NETWORKX_BACKEND,
    read_graph,
    read_simple_network,
    remove_self_loops,
    replace_edges,
)

# networkx's edge swaps require at least this many nodes and edges.
_MIN_NODES, _MIN_EDGES = 4, 2


class _UniformGraphSampler:
    """A sampler of simple graphs, connected if requested, with ``degrees`` that are realizable."""

    def __init__(self, degrees: IntArray, seed: Seed, connected: bool = False) -> None:
        schema, num_edges = EdgeSchema(len(degrees)), int(degrees.sum()) // 2
        check_chain_size(schema, num_edges)
        connectivity = Connectivity.WEAK if connected else Connectivity.ANY
        target = Target(schema, degrees[None], [num_edges], connectivity)
        self._sampler, self._rng = ChainSampler(target), create_rng(seed)
        self._num_nodes = len(degrees)

    def sample_network(self) -> Network:
        return Network(self._num_nodes, self._sampler.sample_edges(self._rng).edges)


def random_degree_sequence_graph(sequence: Any, seed: Seed = None, tries: int = 10) -> Any:
    degree_list = nx.utils.make_list_of_ints(list(sequence))
    is_in_range = (
        0 <= min(degree_list, default=0) <= max(degree_list, default=0) <= len(degree_list)
    )
    degrees = np.array(degree_list if is_in_range else [], np.int64)
    num_edges, remainder = divmod(sum(degree_list), 2)
    schema = EdgeSchema(len(degree_list))
    if remainder or not (is_in_range and is_possibly_graphical(schema, degrees[None], [num_edges])):
        raise nx.NetworkXUnfeasible("degree sequence is not graphical")
    if not range(tries):
        raise nx.NetworkXError(f"failed to generate graph in {tries} tries")
    return interop.write_network(_UniformGraphSampler(degrees, seed).sample_network())


def random_regular_graph(d: Any, n: Any, seed: Seed = None, *, create_using: Any = None) -> Any:
    has_integer_arguments = all(isinstance(value, Integral) for value in (d, n))
    if not (has_integer_arguments and 0 < d < n and d * n % 2 == 0):
        return nx.random_regular_graph(d, n, seed, create_using=create_using, **NETWORKX_BACKEND)
    G = nx.utils.misc.check_create_using(create_using, directed=False, multigraph=False)
    check_chain_size(EdgeSchema(int(n)), int(n) * int(d) // 2)
    sampler = _UniformGraphSampler(np.full(int(n), int(d)), seed)
    return interop.write_network(sampler.sample_network(), G)


def _is_swappable(network: Network) -> bool:
    return network.num_nodes >= _MIN_NODES and len(network.edges) >= _MIN_EDGES


def random_reference(G: Any, niter: int = 1, connectivity: bool = True, seed: Seed = None) -> Any:
    network = read_simple_network(G)
    if not (_is_swappable(network) and range(niter)):
        return nx.random_reference(G, niter, connectivity, seed, **NETWORKX_BACKEND)
    if connectivity and not nx.is_connected(G, **NETWORKX_BACKEND):
        raise NotImplementedError(f"connectivity={connectivity!r} requires a connected G")
    sampler = _UniformGraphSampler(NetworkCache(network).degree, seed, bool(connectivity))
    old_edges, new_edges = sort_endpoints(network), sort_endpoints(sampler.sample_network())
    removed_edges = old_edges[~isin_rows(old_edges, new_edges)]
    added_edges = new_edges[~isin_rows(new_edges, old_edges)]
    result = G.copy()
    replace_edges(result, network, removed_edges, added_edges)
    return result


def sigma(G: Any, niter: int = 100, nrand: int = 10, seed: Seed = None) -> float:
    network = read_simple_network(G)
    if not (_is_swappable(network) and range(niter) and range(nrand)):
        return float(nx.sigma(G, niter, nrand, seed, **NETWORKX_BACKEND))
    if not nx.is_connected(G, **NETWORKX_BACKEND):
        raise nx.NetworkXError("Graph is not connected.")

    def compute_statistics(cache: NetworkCache) -> tuple[float, float]:
        return statistics.compute_transitivity(cache), statistics.compute_path_length(cache)

    observed = NetworkCache(network)
    sampler = _UniformGraphSampler(observed.degree, seed, connected=True)
    null_values = [compute_statistics(NetworkCache(sampler.sample_network())) for _ in range(nrand)]
    clustering_ratio, path_length_ratio = compute_statistics(observed) / np.mean(
        null_values, axis=0
    )
    return float(clustering_ratio / path_length_ratio)


def rich_club_coefficient(
    G: Any, normalized: bool = True, Q: Any = 100, seed: Seed = None, *, n_samples: int = 1
) -> Any:
    network = read_graph(G).network
    can_normalize = _is_swappable(network) and Q > 0 and range(n_samples)
    if remove_self_loops(network) is not network or (normalized and not can_normalize):
        return nx.rich_club_coefficient(
            G, normalized, Q, seed, n_samples=n_samples, **NETWORKX_BACKEND
        )
    observed = NetworkCache(network)
    densities = statistics.compute_rich_club(observed)
    densities = densities[~np.isnan(densities)]
    if not normalized:
        return dict(enumerate(densities.tolist()))
    sampler = _UniformGraphSampler(observed.degree, seed)
    samples = (NetworkCache(sampler.sample_network()) for _ in range(n_samples))
    null_densities = (statistics.compute_rich_club(sample)[: len(densities)] for sample in samples)
    null_means = sum(null_densities, np.zeros(len(densities))) / n_samples
    if not (is_positive := null_means > 0).all():
        raise nx.NetworkXError(
            f"Rich-club coefficient normalization failed at degree {is_positive.argmin()}. "
            f"The average rich-club coefficient of {n_samples} random graphs is zero. "
            "Try increasing n_samples."
        )
    return dict(enumerate((densities / null_means).tolist()))
