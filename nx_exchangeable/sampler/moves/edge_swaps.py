"""Double edge swaps, with block resampling where swaps alone are not irreducible."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._kernels.chain import MAX_RESAMPLED_EDGES, Chain
from ...core.edge_schema import has_two_stub_classes
from ...core.network import IntArray
from ...core.row_operations import find_unique_rows, isin_rows
from ..components import estimate_isolation_threshold
from ..constraints import (
    Connectivity,
    CorrelationTable,
    FixedPairs,
    GroupDegrees,
    NodeGroups,
    ParallelEdges,
    TriangleCensus,
)
from ..group_blocks import compute_block_indices
from ..target import Target
from .protocol import ChainResult, InitialState
from .schedule import (
    build_class_segments,
    build_schedule,
    build_type_segments,
    sort_stubs_by_class,
)

SWAP_CONSTRAINTS = frozenset(
    {Connectivity, CorrelationTable, FixedPairs, GroupDegrees, NodeGroups, ParallelEdges}
)
# These forbid no individual pair. The triangle census is imposed afterward, by annealing.
_IRREDUCIBLE_CONSTRAINTS = frozenset(
    {Connectivity, CorrelationTable, ParallelEdges, TriangleCensus}
)

#: A random matching of a tiny structure is valid at least once in this many attempts.
MAX_RESAMPLE_ATTEMPTS = 10_000
#: The same for a subgraph, where an occasional failure costs only time.
MAX_SUBGRAPH_ATTEMPTS = 300
# Each break in the swaps resamples a minimum number of subgraphs, and more for a longer run.
_MIN_SUBGRAPHS, _SWAPS_PER_SUBGRAPH = 4, 20_000
# The ratio of paired swaps to single swaps, for a graph that must stay connected.
_PAIRED_SWAP_RATIOS = {Connectivity.WEAK: 0.1, Connectivity.STRONG: 0.5}


@dataclass(frozen=True, eq=False)
class EdgeSwaps:
    """Uniform proposals. Without a correlation, a run is reversible as a whole."""

    target: Target
    #: The length that a sample records. Passed as ``sweeps``, it mixes at least as well.
    sweeps: int
    #: The number of swaps for each edge type; under `GroupDegrees`, for each block.
    swap_counts: list[int]

    @staticmethod
    def supports(target: Target) -> bool:
        return target.has_only(SWAP_CONSTRAINTS)

    def run(self, state: InitialState, rng: np.random.Generator) -> ChainResult:
        return ChainResult.from_chain(self.run_chain(state, rng), self.target, self.sweeps)

    def run_chain(self, state: InitialState, rng: np.random.Generator) -> Chain:
        target, chain = self.target, state.create_chain(rng)
        configure_chain(chain, target)
        if not self.sweeps:
            return chain
        if not _is_irreducible(target):
            self._run_with_resampling(chain, rng)
            return chain
        segments = build_type_segments(target, self.swap_counts)
        if target.connectivity and (threshold := estimate_isolation_threshold(target)):
            # A reversible chain that is observed only in connected states is reversible too.
            while not chain.swap_with_isolation_test(segments, threshold):
                pass
        else:
            chain.run_swaps(segments)
        return chain

    def _run_with_resampling(self, chain: Chain, rng: np.random.Generator) -> None:
        """Run two halves of the swaps, in a palindrome with the other moves."""
        target = self.target
        half = SwapSchedule(chain, target, [-(-count // 2) for count in self.swap_counts], rng)
        paired_ratio = _PAIRED_SWAP_RATIOS.get(target.connectivity)
        self._resample_subgraphs(chain)
        half.run_swaps(self.sweeps / 2)
        if paired_ratio:
            half.run_paired_swaps(paired_ratio)
        if chain.num_edges <= MAX_RESAMPLED_EDGES:
            chain.resample_all_edges(MAX_RESAMPLE_ATTEMPTS)
        else:
            self._resample_subgraphs(chain)
        if paired_ratio:
            half.run_paired_swaps(paired_ratio)
        half.run_swaps(self.sweeps / 2)
        self._resample_subgraphs(chain)

    def _resample_subgraphs(self, chain: Chain) -> None:
        if self.target.schema.edge_size > 2:
            return
        num_subgraphs = _MIN_SUBGRAPHS
        if not self.target.has_global_constraints:  # each would scan the whole graph
            num_subgraphs += sum(self.swap_counts) // _SWAPS_PER_SUBGRAPH
        chain.resample_subgraphs(num_subgraphs, MAX_SUBGRAPH_ATTEMPTS)


class SwapSchedule:
    """The swaps of one chain, prepared once to be run repeatedly."""

    def __init__(
        self, chain: Chain, target: Target, swap_counts: list[int], rng: np.random.Generator
    ) -> None:
        self._chain, self._rng, self._stub_list = chain, rng, None
        if target.groups is None:
            self._segments = build_type_segments(target, swap_counts)
        else:
            self._stub_list, self._segments = _schedule_by_group(chain, target, swap_counts, rng)

    def run_swaps(self, sweeps: float) -> None:
        """Run all swaps, which amount to about ``sweeps`` sweeps."""
        self._chain.run_swaps(build_schedule(self._segments, sweeps, self._rng), self._stub_list)

    def run_paired_swaps(self, ratio: float) -> None:
        """Run ``ratio`` times as many pairs of swaps, each accepted or rejected as one move."""
        segments = self._segments.copy()
        segments[:, -1] = np.ceil(segments[:, -1] * ratio)
        self._chain.run_paired_swaps(segments, self._stub_list)


def create_chain(target: Target, edges: NDArray[np.uint32], rng: np.random.Generator) -> Chain:
    """Create a chain on ``edges``, which must be shuffled within each type: it scans them."""
    pairs = target.fixed_pairs
    pairs32 = None if pairs is None else pairs.astype(np.uint32)
    ordered = target.schema.ordered
    return Chain(edges, target.type_ranges, ordered, rng, pairs32, target.has(ParallelEdges))


def configure_chain(chain: Chain, target: Target) -> None:
    """Make the chain's acceptance test apply the global constraints and the correlation."""
    if target.has_global_constraints and not _enable_constraints(chain, target):
        raise ValueError(f"the initial state lacks the connectivity {target.connectivity!r}")
    if table := target.correlation_table:
        chain.set_correlation(table.degree_indices, table.log_q)


def _enable_constraints(chain: Chain, target: Target) -> bool:
    edges = target.fixed_edges
    is_arc = np.full(len(edges), target.is_directed)
    if target.is_directed and not target.schema.ordered:  # two opposite arcs are one edge
        is_arc = ~isin_rows(edges, edges[:, ::-1])
        is_listed = is_arc | (edges[:, 0] < edges[:, 1])
        edges, is_arc = edges[is_listed], is_arc[is_listed]
    rows = np.column_stack([edges, is_arc]).astype(np.uint32)
    num_nodes = target.schema.num_nodes
    return chain.enable_constraints(num_nodes, rows, target.is_directed, target.connectivity)


def _is_irreducible(target: Target) -> bool:
    """Return whether swaps reach every state, up to a permutation of equivalent nodes.

    Taylor (1981) proves it for connected undirected graphs.
    """
    schema = target.schema
    if target.connectivity and has_two_stub_classes(schema.edge_types[0]):
        return False
    return schema.is_single_type_graph and target.has_only(_IRREDUCIBLE_CONSTRAINTS)


def _schedule_by_group(
    chain: Chain, target: Target, swap_counts: list[int], rng: np.random.Generator
) -> tuple[NDArray[np.uint32], IntArray]:
    """Refine each stub's class by its node's group, and under `GroupDegrees` by its neighbor's."""
    assert target.groups is not None
    endpoint_groups = target.groups.node_groups.take(chain.get_edges())
    columns = [np.repeat(target.schema.edge_types, target.edge_counts, axis=0), endpoint_groups]
    # For each edge, its index into swap_counts.
    if target.has(GroupDegrees):
        columns.append(endpoint_groups[:, ::-1])
        count_indices = compute_block_indices(target.schema, endpoint_groups)
    else:
        count_indices = np.arange(len(swap_counts)).repeat(target.edge_counts)
    keys = np.column_stack([column.ravel() for column in columns])
    classes = find_unique_rows(keys)[1].reshape(-1, 2)
    chain.set_stub_classes(classes.astype(np.uint32))
    stub_list, starts, sizes = sort_stubs_by_class(classes, rng)
    num_stubs = 2 * np.bincount(count_indices, minlength=len(swap_counts)).clip(1)
    swaps_per_stub = np.divide(swap_counts, num_stubs)
    swaps_per_class = sizes * swaps_per_stub.take(count_indices.take(stub_list[starts, 0]))
    class_indices = np.arange(len(sizes))
    segments = build_class_segments(starts, sizes, class_indices, class_indices, swaps_per_class)
    return stub_list, segments
