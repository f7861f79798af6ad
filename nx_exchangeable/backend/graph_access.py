"""Reading and modifying the networkx graphs that the backend receives."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .. import interop
from ..core.network import IntArray, Network

#: The keyword argument that dispatches a call to the networkx implementation.
NETWORKX_BACKEND = {"backend": "networkx"}


def read_graph(G: Any) -> interop.ParsedInput:
    # networkx has just cached G as the converted graph, and would warn about that on the next call.
    (getattr(G, "__networkx_cache__", None) or {}).get("backends", {}).pop("exchangeable", None)
    return interop.parse_input_edges(G)


def remove_self_loops(network: Network) -> Network:
    is_loopless = network.edges[:, 0] != network.edges[:, 1]
    return network if is_loopless.all() else replace(network, edges=network.edges[is_loopless])


def read_simple_network(G: Any) -> Network:
    """Return the network of G, which must be simple so that its edges can be swapped."""
    network = read_graph(G).network
    if G.is_multigraph() or remove_self_loops(network) is not network:
        raise NotImplementedError("G must not be a multigraph or have self-loops")
    return network


def replace_edges(G: Any, network: Network, removed_edges: IntArray, added_edges: IntArray) -> None:
    """Replace edges in G, the source of ``network``, through G's public methods."""

    def iterate_labeled_edges(edges: IntArray) -> Iterator[tuple[Any, ...]]:
        return zip(*map(network.get_labels, edges.T.tolist()), strict=True)

    G.remove_edges_from(iterate_labeled_edges(removed_edges))
    G.add_edges_from(iterate_labeled_edges(added_edges))
