"""Graphs with independent edges that preserve degrees in expectation."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from .._kernels.independent_edges import WeightBins
from ..core.grouping import Classes, split_by_label
from ..core.network import TOP, BoolArray, FloatArray, IntArray, Network
from ..core.row_operations import find_unique_rows, isin_rows, orient_bipartite_edges
from ..hidden.builtin_kernels import sample_independent_edges
from ..hidden.likelihood import compute_arcs_log_prob, compute_edges_log_prob
from ..maxent.block_solver import Block, solve_blocks
from ..maxent.degree_classes import DegreeClasses
from ..maxent.forced_pairs import find_free_blocks
from ..model import Model


@dataclass(frozen=True, eq=False)
class _BlockNodes:
    """The source nodes or the target nodes of a block, sorted, with their fugacities."""

    nodes: IntArray
    fugacities: FloatArray

    def find_indices(self, nodes: IntArray) -> IntArray:
        return self.nodes.searchsorted(nodes)

    def build_weight_bins(self) -> WeightBins:
        return WeightBins(self.fugacities, 1.0, self.nodes)


class ExpectedDegreesModel(Model):
    """The maximum-entropy distribution with the expected degrees of a simple ``network``.

    A digraph preserves in- and out-degrees. The edges of a bipartite graph are rows (top node,
    bottom node). Pairs that the degrees force are copied from ``network``. The other pairs form
    blocks, in each of which p = x y / (1 + x y). With ``groups``, x y is multiplied by a factor Q
    for each pair of groups, which also preserves the expected edge count between them.
    """

    def __init__(self, network: Network, groups: IntArray | None = None) -> None:
        self.empty_network, self.expected_num_edges = network.drop_edges(), len(network.edges)
        self._blocks: list[tuple[_BlockNodes, _BlockNodes | None]] = []
        self._is_symmetric = network.node_sets is None and not network.directed
        edges = _orient_edges(network)
        if len(edges):
            edges = self._fit_blocks(edges, groups, self._is_symmetric)
        self._forced_network = replace(network, edges=edges)

    def sample_network(self, rng: np.random.Generator) -> Network:
        parts = [self._forced_network.edges]
        for sources, targets in self._blocks:
            source_bins = sources.build_weight_bins()
            target_bins = source_bins if targets is None else targets.build_weight_bins()
            parts.append(sample_independent_edges("logistic", source_bins, target_bins, rng))
        is_single_block = len(parts) == 2 and not len(parts[0])
        return replace(
            self._forced_network, edges=parts[1] if is_single_block else np.concatenate(parts)
        )

    def log_probability(self, network: Network) -> float:
        """Return the log-probability of a simplified ``network``."""
        edges, forced_edges = _orient_edges(network), self._forced_network.edges
        is_forced = isin_rows(edges, forced_edges)
        edges = edges[~is_forced]
        arcs = np.concatenate([edges, edges[:, ::-1]]) if self._is_symmetric else edges
        # The source sets of two blocks are equal or disjoint, and so are their target sets. A block
        # is therefore identified by its first source node and its first target node.
        first_nodes = np.full((2, network.num_nodes), -1)
        for sources, targets in self._blocks:
            for row, block_nodes in zip(first_nodes, (sources, targets or sources), strict=True):
                row[block_nodes.nodes] = block_nodes.nodes[0]
        keys = first_nodes[0, arcs[:, 0]] * (network.num_nodes + 1) + first_nodes[1, arcs[:, 1]]
        unique_keys, labels, _ = Classes.from_keys(keys)
        arcs_by_key = dict(zip(unique_keys.tolist(), split_by_label(labels, arcs), strict=True))

        log_prob, num_block_edges = 0.0, 0
        for sources, targets in self._blocks:
            heads = targets or sources
            key = sources.nodes[0] * (network.num_nodes + 1) + heads.nodes[0]
            block_arcs = arcs_by_key.get(key, arcs[:0])
            block_arcs = np.column_stack(
                [sources.find_indices(block_arcs[:, 0]), heads.find_indices(block_arcs[:, 1])]
            )
            if targets is None:
                block_arcs = block_arcs[block_arcs[:, 0] < block_arcs[:, 1]]
                log_prob += compute_edges_log_prob("logistic", sources.fugacities, block_arcs)
            else:
                overlap = np.intersect1d(sources.nodes, heads.nodes, True, return_indices=True)
                self_loops = np.column_stack(overlap[1:])
                log_prob += compute_arcs_log_prob(
                    "logistic", sources.fugacities, heads.fugacities, block_arcs, self_loops
                )
            num_block_edges += len(block_arcs)
        is_possible = is_forced.sum() == len(forced_edges) and num_block_edges == len(edges)
        return log_prob if is_possible else -np.inf

    def _fit_blocks(self, edges: IntArray, groups: IntArray | None, is_symmetric: bool) -> IntArray:
        """Fit the blocks and return the forced edges. An undirected edge counts as two arcs."""
        arcs = np.concatenate([edges, edges[:, ::-1]]) if is_symmetric else edges
        node_groups = np.zeros(self.empty_network.num_nodes, np.int64) if groups is None else groups
        node_keys = np.column_stack([self._compute_degrees(arcs), node_groups])
        class_keys, node_classes, class_sizes = Classes.from_keys(node_keys)
        class_groups, class_arcs = class_keys[:, -1], node_classes[arcs]
        source_blocks, target_blocks = find_free_blocks(class_arcs, class_sizes)
        is_free = source_blocks[class_arcs[:, 0]] == target_blocks[class_arcs[:, 1]]
        if groups is not None:
            is_free &= ~_mask_complete_group_pairs(groups[arcs], class_keys, class_sizes)
        forced_edges = edges.compress(~is_free[: len(edges)], axis=0)
        if not is_free.any():
            return forced_edges

        arcs = arcs.compress(is_free, axis=0)
        degrees = np.empty((len(class_sizes), 2))
        degrees[node_classes] = self._compute_degrees(arcs)
        sources, targets = np.flatnonzero(degrees[:, 0]), np.flatnonzero(degrees[:, 1])
        group_pairs, arc_counts = np.zeros((1, 2), np.int64), np.zeros(0)
        if groups is not None:
            group_pairs, pair_indices = find_unique_rows(groups[arcs])
            arc_counts = np.bincount(pair_indices).astype(np.float64)
        rows_by_group = _index_by_group_and_block(class_groups[sources], source_blocks[sources])
        columns_by_group = _index_by_group_and_block(class_groups[targets], target_blocks[targets])
        blocks = []
        for q_index, (source_group, target_group) in enumerate(group_pairs.tolist()):
            block_rows, block_columns = rows_by_group[source_group], columns_by_group[target_group]
            for block_index in sorted(block_rows.keys() & block_columns.keys()):
                rows = np.array(block_rows[block_index])
                columns = np.array(block_columns[block_index])
                overlap = np.intersect1d(sources[rows], targets[columns], True, return_indices=True)
                blocks.append(
                    Block(rows, columns, overlap[1:], None if groups is None else q_index)
                )
        log_x, log_y, log_q = solve_blocks(
            DegreeClasses(degrees[sources, 0], class_sizes[sources].astype(np.float64)),
            DegreeClasses(degrees[targets, 1], class_sizes[targets].astype(np.float64)),
            blocks,
            arc_counts,
        )

        class_nodes = split_by_label(node_classes)

        def build_block_nodes(classes: IntArray, log_fugacities: FloatArray) -> _BlockNodes:
            nodes = np.concatenate([class_nodes[i] for i in classes])
            order = nodes.argsort()
            return _BlockNodes(
                nodes[order], np.exp(log_fugacities).repeat(class_sizes[classes])[order]
            )

        for block in blocks:
            tails, heads = sources[block.sources], targets[block.targets]
            block_log_q = 0 if block.q_index is None else log_q[block.q_index]
            tail_log_x = log_x[block.sources] + block_log_q
            head_log_y = log_y[block.targets]
            # In an undirected graph, a block is symmetric or its transpose is another block.
            if is_symmetric and tails[0] == heads[0]:
                self._blocks.append((build_block_nodes(tails, (tail_log_x + head_log_y) / 2), None))
            elif not is_symmetric or tails[0] < heads[0]:
                self._blocks.append(
                    (build_block_nodes(tails, tail_log_x), build_block_nodes(heads, head_log_y))
                )
        return forced_edges

    def _compute_degrees(self, arcs: IntArray) -> IntArray:
        """Return a row (out-degree, in-degree) for each node."""
        return np.column_stack(
            [np.bincount(endpoints, minlength=self.empty_network.num_nodes) for endpoints in arcs.T]
        )


def _orient_edges(network: Network) -> IntArray:
    """Return the edges, with the top node first in a bipartite graph."""
    node_sets = network.node_sets
    return (
        network.edges
        if node_sets is None
        else orient_bipartite_edges(network.edges, node_sets == TOP)
    )


def _index_by_group_and_block(
    groups: IntArray, blocks: IntArray
) -> dict[int, dict[int, list[int]]]:
    """Map each group and block to the indices at which both occur in ``groups`` and ``blocks``."""
    indices: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (group, block) in enumerate(zip(groups.tolist(), blocks.tolist(), strict=True)):
        indices[group][block].append(index)
    return indices


def _mask_complete_group_pairs(
    group_arcs: IntArray, class_keys: IntArray, class_sizes: IntArray
) -> BoolArray:
    """Return a mask of the arcs whose pair of groups has every possible source-target arc.

    ``class_keys`` has a row (out-degree, in-degree, group) for each degree class.
    """
    is_source, is_target = class_keys[:, :2].T > 0
    num_sources, num_targets, num_shared = (
        np.bincount(class_keys[:, 2], class_sizes * mask)
        for mask in (is_source, is_target, is_source & is_target)
    )
    group_pairs, pair_indices = find_unique_rows(group_arcs)
    source_groups, target_groups = group_pairs.T
    num_self_pairs = num_shared[source_groups] * (source_groups == target_groups)
    max_arc_counts = num_sources[source_groups] * num_targets[target_groups] - num_self_pairs
    return np.asarray(np.bincount(pair_indices) == max_arc_counts)[pair_indices]


def sample_chung_lu_network(
    weights: FloatArray, selfloops: bool, rng: np.random.Generator
) -> Network:
    """Sample from the distribution of ``nx.expected_degree_graph``, for finite ``weights`` >= 0.

    Nodes i and j are adjacent with probability min(1, w_i w_j / sum(w)). With ``selfloops``, this
    includes i = j.
    """
    weights = np.ascontiguousarray(weights, np.float64)
    total = float(weights.sum()) or 1.0
    nodes = WeightBins(weights, total**-0.5)
    edges = sample_independent_edges("chung_lu", nodes, nodes, rng)
    if selfloops:
        self_loop_nodes = np.flatnonzero(rng.random(len(weights)) < weights / total * weights)
        edges = np.concatenate([edges, np.column_stack([self_loop_nodes, self_loop_nodes])])
    return Network(len(weights), edges)
