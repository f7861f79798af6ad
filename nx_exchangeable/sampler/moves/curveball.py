"""Curveball trades between the rows of a bit matrix, for dense graphs (Strona et al., 2014)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..._kernels.chain import MAX_BITSET_NODES
from ..._kernels.curveball import pack_entries, run_curveball_trades, unpack_edges
from ...core.edge_schema import has_two_stub_classes
from ...core.limits import check_memory
from ...core.network import IntArray
from ..constraints import FixedPairs, NodeGroups
from ..target import Target
from .protocol import ChainResult, InitialState

# Rows trade within their groups. That moves both endpoints of an edge only in a symmetric matrix.
_SYMMETRIC_CONSTRAINTS = frozenset({FixedPairs, NodeGroups})
_ASYMMETRIC_CONSTRAINTS = frozenset({FixedPairs})

# Costs in units of one swap: of a trade, of each word of its rows, and of each mirrored edge.
_TRADE_COST, _WORD_COST, _MIRROR_COST = 4.5, 0.3, 0.05
# The relative cost of a swap in a graph small enough for the adjacency bitset.
_BITSET_SWAP_COST = 0.4
_BITS_PER_WORD = 64
# One bit each for the initial state, the sample, the forbidden entries and a temporary copy.
_BYTES_PER_ENTRY = 0.5
# Half a gigabyte, with the forbidden entries.
_MAX_ENTRIES = 2**31


@dataclass(frozen=True, eq=False)
class CurveballTrades:
    target: Target
    #: The equivalent length in sweeps of swaps, which a sample records.
    sweeps: int
    rounds: int

    @staticmethod
    def supports(target: Target) -> bool:
        schema = target.schema
        if not schema.is_single_type_graph:
            return False
        if has_two_stub_classes(schema.edge_types[0]):
            is_supported = schema.ordered and target.has_only(_ASYMMETRIC_CONSTRAINTS)
        else:
            is_supported = target.has_only(_SYMMETRIC_CONSTRAINTS)
        return is_supported and math.prod(_count_endpoint_nodes(target)) <= _MAX_ENTRIES

    @cached_property
    def _matrix(self) -> CurveballMatrix:
        return CurveballMatrix(self.target)

    def run(self, state: InitialState, rng: np.random.Generator) -> ChainResult:
        matrix = self._matrix
        edges, *counts = matrix.run_trades(state.pack_bits(matrix), self.rounds, rng)
        if matrix.is_digraph:
            edges = state.symmetrize_edges(edges, rng)
        return ChainResult(edges, self.target.edge_counts, self.sweeps, *counts)


def estimate_round_cost(target: Target) -> float:
    """Return the cost of one round in swaps, or infinity if trades do not support ``target``."""
    if not CurveballTrades.supports(target):
        return math.inf
    trade_counts = count_trades_per_round(target)
    mirror_cost = 0.0
    if not has_two_stub_classes(target.schema.edge_types[0]):
        mirror_cost = _MIRROR_COST * float(trade_counts @ target.degrees[0])
    num_words = math.ceil(max(_count_endpoint_nodes(target)) / _BITS_PER_WORD)
    trade_cost = _TRADE_COST + _WORD_COST * num_words
    has_bitset = target.schema.num_nodes <= MAX_BITSET_NODES and target.groups is None
    swap_cost = _BITSET_SWAP_COST if has_bitset else 1
    return (int(trade_counts.sum()) * trade_cost + mirror_cost) / 2 / swap_cost


def _count_endpoint_nodes(target: Target) -> list[int]:
    """Count the nodes that are tails, and those that are heads."""
    return [int(np.count_nonzero(target.degrees[each])) for each in target.schema.edge_types[0]]


def has_heads_as_rows(target: Target) -> bool:
    """Return whether heads are the rows. The smaller of the two node sets is."""
    num_tails, num_heads = _count_endpoint_nodes(target)
    return num_heads < num_tails


def count_trades_per_round(target: Target) -> IntArray:
    """Return each node's number of trades: 1 for the row of minimum degree, 0 if it is no row.

    A hub changes little in a trade with a low-degree row, so hubs must often trade with each other,
    while every row still trades. Half of the trades are allocated by degree, and half uniformly.
    """
    degrees = target.degrees[target.schema.edge_types[0][has_heads_as_rows(target)]]
    row_degrees = degrees[degrees > 0]
    counts = (degrees + row_degrees.mean()) / (row_degrees.min() + row_degrees.mean())
    trade_counts: IntArray = np.where(degrees > 0, counts.round(), 0).astype(np.int64)
    return trade_counts


class CurveballMatrix:
    """The layout of the bit matrix. Nodes are sorted by group and degree, so rows differ little."""

    def __init__(self, target: Target) -> None:
        stub_classes, n = target.schema.edge_types[0], target.schema.num_nodes
        self._is_symmetric = not has_two_stub_classes(stub_classes)
        self._num_edges = target.num_edges
        groups = np.zeros(n, np.int64) if target.groups is None else target.groups.node_groups
        endpoints = []
        for degrees in target.degrees[list(stub_classes)]:
            nodes = np.flatnonzero(degrees)
            endpoints.append(nodes[np.lexsort([-degrees[nodes], groups[nodes]])])
        self._is_transposed = has_heads_as_rows(target)
        self._rows, self._columns = endpoints[::-1] if self._is_transposed else endpoints
        trade_counts = count_trades_per_round(target)[self._rows]
        self._trade_slots = np.arange(len(trade_counts), dtype=np.uint32).repeat(trade_counts)
        slot_groups = groups[self._rows].repeat(trade_counts)
        self._group_starts = np.append(0, np.bincount(slot_groups).cumsum())
        self._node_indices = np.full((2, n), -1)
        for indices, nodes in zip(self._node_indices, (self._rows, self._columns), strict=True):
            indices[nodes] = np.arange(len(nodes))
        is_row_and_column = (self._node_indices >= 0).all(axis=0)
        #: Whether the matrix is asymmetric and some node is both a row and a column.
        self.is_digraph = not self._is_symmetric and bool(is_row_and_column.any())
        check_memory(len(self._rows) * len(self._columns) * _BYTES_PER_ENTRY, "a bit matrix")
        forbidden = np.column_stack([self._rows, self._rows])
        if target.fixed_pairs is not None:
            forbidden = np.concatenate([forbidden, target.fixed_pairs])
        entries = self._locate_entries(forbidden)
        self._forbidden_bits = self._pack_entries(entries[(entries >= 0).all(axis=1)])

    def _locate_entries(self, edges: IntArray) -> IntArray:
        rows, columns = edges.T[::-1] if self._is_transposed else edges.T
        row_indices, column_indices = self._node_indices
        return np.column_stack([row_indices.take(rows), column_indices.take(columns)])

    def _pack_entries(self, entries: IntArray) -> NDArray[np.uint64]:
        shape = len(self._rows), len(self._columns)
        words = pack_entries(entries, *shape)
        if self._is_symmetric:
            words |= pack_entries(np.ascontiguousarray(entries[:, ::-1]), *shape)
        return words

    def pack_edges(self, edges: IntArray) -> NDArray[np.uint64]:
        return self._pack_entries(self._locate_entries(edges))

    def run_trades(
        self, bits: NDArray[np.uint64], rounds: int, rng: np.random.Generator
    ) -> tuple[IntArray, int, int]:
        """Return the final edges, the number of trades, and the number that changed a row."""
        bits, slots, is_symmetric = bits.copy(), self._trade_slots.copy(), self._is_symmetric
        num_attempted, num_accepted = run_curveball_trades(
            bits, self._forbidden_bits, slots, self._group_starts, is_symmetric, rounds, rng
        )
        edges = unpack_edges(
            bits, self._rows, self._columns, self._num_edges, is_symmetric, self._is_transposed
        )
        return edges, num_attempted, num_accepted
