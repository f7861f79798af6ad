"""networkx's ``double_edge_swap``, with the same distribution: only accepted swaps count."""

import math
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from .._kernels.chain import Chain
from ..core.random_state import Seed, create_rng
from .graph_access import NETWORKX_BACKEND, read_simple_network, replace_edges

# The backend's overhead equals _MIN_SWAPS networkx swaps, plus one per _NODES_PER_SWAP nodes read.
_MIN_SWAPS, _NODES_PER_SWAP = 20, 20
_MAX_ATTEMPTS = 2**62


def double_edge_swap(G: Any, nswap: Any = 1, max_tries: Any = 100, seed: Seed = None) -> Any:
    is_valid = isinstance(nswap, Real) and isinstance(max_tries, Real) and nswap <= max_tries
    if is_valid and _MIN_SWAPS + nswap < len(G) / _NODES_PER_SWAP:
        raise NotImplementedError(f"networkx is faster for nswap={nswap} on {len(G):,} nodes")
    is_valid = is_valid and not G.is_directed() and len(G) >= 4 and not nx.is_frozen(G)
    if not is_valid or nswap < _MIN_SWAPS or len((network := read_simple_network(G)).edges) < 2:
        return nx.double_edge_swap(G, nswap, max_tries, seed, **NETWORKX_BACKEND)

    edges = network.edges
    chain = Chain(edges.astype(np.uint32), np.array([[0, len(edges), 0]]), False, create_rng(seed))
    # networkx raises after max_tries + 1 attempts, even if the last one completes nswap swaps.
    num_swaps, max_attempts = (math.ceil(min(count, _MAX_ATTEMPTS)) for count in (nswap, max_tries))
    has_moved = chain.swap_until(num_swaps, max_attempts + 1)
    replace_edges(G, network, edges[has_moved], chain.get_edges()[has_moved])
    if chain.num_attempted > max_attempts:
        raise nx.NetworkXAlgorithmError(
            f"Maximum number of swap attempts ({max_attempts}) exceeded "
            f"before desired swaps achieved ({nswap})."
        )
    return G
