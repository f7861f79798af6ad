"""Conversion of a network to the ranked graph that all counting kernels read."""

from .._kernels.ranking import RankedGraph
from ..core.limits import check_memory, check_size
from ..core.network import Network
from ..core.threads import map_on_threads, select_thread_count

# The ranked graph, plus the 64-bit per-node and per-edge counts that most motifs need.
_BYTES_PER_NODE = 64.0
_BYTES_PER_EDGE = 48.0
# The counts and scratch memory of each additional thread, in the most demanding kernels.
_THREAD_BYTES_PER_NODE = 64.0
_THREAD_BYTES_PER_EDGE = 16.0


def build_ranked_graph(network: Network, n_jobs: int | None = 1) -> RankedGraph:
    """Build the ranked simple graph of ``network``, with a thread count based on ``n_jobs``."""
    edges = network.get_adjacent_pairs()
    check_size(network.num_nodes, len(edges))
    num_threads = select_thread_count(n_jobs, len(edges))
    bytes_per_node = _BYTES_PER_NODE + (num_threads - 1) * _THREAD_BYTES_PER_NODE
    bytes_per_edge = _BYTES_PER_EDGE + (num_threads - 1) * _THREAD_BYTES_PER_EDGE
    check_memory(
        bytes_per_node * network.num_nodes + bytes_per_edge * len(edges), "counting motifs"
    )
    map_function = map_on_threads if num_threads > 1 else map
    return RankedGraph(edges, network.num_nodes, num_threads, map_function)
