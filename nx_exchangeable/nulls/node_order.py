"""A canonical node order, independent of the input container.

The sample for a given seed depends on the node indices. A matrix indexes nodes by row, and an edge
list by first occurrence. The chain therefore uses an order derived from the edges, by
Weisfeiler-Leman color refinement. No distribution depends on this order.
"""

import numpy as np
from numpy.typing import NDArray

from .._kernels.edge_arrays import refine_colors
from ..core.network import IntArray, Network
from ..interop.columns import argsort_labels

# Each round extends the radius by one edge, and _MIN_ROUNDS distinguish most nodes. Breaking
# symmetries takes more rounds. _COST_BUDGET bounds rounds * (nodes + edges), which limits them to a
# few milliseconds.
_MIN_ROUNDS, _MAX_ROUNDS, _COST_BUDGET = 4, 64, 2**17

type _ColorArray = NDArray[np.uint64]


def compute_canonical_indices(network: Network) -> IntArray:
    """Return the canonical index of each node of a simplified network. Labels break ties."""
    order = (
        np.arange(network.num_nodes) if network.labels is None else argsort_labels(network.labels)
    )
    colors = np.ones(network.num_nodes, np.uint64)
    if network.node_sets is not None:
        colors += network.node_sets.astype(np.uint64)
    for _ in range(_MIN_ROUNDS):
        colors = _run_refinement_round(colors, network)
    extra_rounds = min(_MAX_ROUNDS, _COST_BUDGET // (1 + len(colors) + len(network.edges)))
    if extra_rounds > _MIN_ROUNDS:
        colors = _break_symmetries(colors, network, order, extra_rounds)
    indices = np.empty_like(order)
    indices[order.take(colors.take(order).argsort(kind="stable"))] = np.arange(len(order))
    return indices


def _break_symmetries(
    colors: _ColorArray, network: Network, label_order: IntArray, max_rounds: int
) -> _ColorArray:
    """Refine ``colors`` until only twins share a color, individualizing a node at each stall.

    Twins have the same neighbors, apart from each other, so their order has no effect.
    """
    node_hashes = _run_refinement_round(
        np.arange(1, network.num_nodes + 1, dtype=np.uint64), network
    )  # all distinct
    pairs, open_neighborhoods = network.get_adjacent_pairs(), np.zeros_like(node_hashes)
    np.add.at(open_neighborhoods, pairs.ravel(), node_hashes.take(pairs[:, ::-1].ravel()))
    closed_neighborhoods = open_neighborhoods + node_hashes
    num_ties = None
    for _ in range(max_rounds):
        order = label_order.take(colors.take(label_order).argsort(kind="stable"))
        first, second = order[:-1], order[1:]
        is_tied = colors[first] == colors[second]
        is_nonadjacent_twin = open_neighborhoods[first] == open_neighborhoods[second]
        is_twin = is_nonadjacent_twin | (
            closed_neighborhoods[first] == closed_neighborhoods[second]
        )
        if not len(unresolved := first[is_tied & ~is_twin]):
            break
        previous_num_ties, num_ties = num_ties, is_tied.sum()
        if num_ties == previous_num_ties:
            colors[unresolved[0]] = ~colors[unresolved[0]]
        colors = _run_refinement_round(colors, network)
    return colors


def _run_refinement_round(colors: _ColorArray, network: Network) -> _ColorArray:
    return refine_colors(colors, network.edges, network.layers, network.directed)
