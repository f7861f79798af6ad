"""The complement of a dense structure, on which swaps are accepted far more often."""

from dataclasses import replace

import numpy as np

from ..core.edge_schema import compute_max_degree, count_possible_edges, has_two_stub_classes
from ..core.network import IntArray
from ..core.row_operations import encode_rows_jointly
from .constraints import CorrelationTable
from .target import Target

_SUPPORTED_CONSTRAINTS = frozenset({CorrelationTable})


class ComplementGraph:
    """The complement among the nodes of non-zero degree, for a schema with one edge type."""

    def __init__(self, target: Target) -> None:
        schema, degrees = target.schema, target.degrees
        self._schema, self._stub_classes = schema, schema.edge_types[0]
        self._is_tail = degrees[self._stub_classes[0]] > 0
        self._is_head = degrees[self._stub_classes[-1]] > 0
        absent = self._compute_complete_degrees(degrees) - degrees
        table = target.correlation_table
        inverse_table = replace(table, log_q=-table.log_q) if table else None
        #: The distribution of the absent edges.
        self.target = Target(schema, absent, schema.count_edges(absent), inverse_table)

    @staticmethod
    def supports(target: Target) -> bool:
        return len(target.schema.edge_types) == 1 and target.has_only(_SUPPORTED_CONSTRAINTS)

    @classmethod
    def create_if_dense(cls, target: Target) -> ComplementGraph | None:
        if not cls.supports(target):
            return None
        stub_classes = target.schema.edge_types[0]
        tails, heads = target.degrees[stub_classes[0]], target.degrees[stub_classes[-1]]
        counts = [int(np.count_nonzero(tails))] * 3
        if has_two_stub_classes(stub_classes):
            counts[1:] = (int(np.count_nonzero(x)) for x in (heads, np.minimum(tails, heads)))
        is_dense = 2 * target.num_edges > count_possible_edges(stub_classes, *counts)
        return cls(target) if is_dense else None

    def _compute_complete_degrees(self, degrees: IntArray) -> IntArray:
        is_tail, is_head = self._is_tail, self._is_head
        complete = np.zeros_like(degrees)
        if has_two_stub_classes(self._stub_classes):
            complete[self._stub_classes[0]] = is_tail * (is_head.sum() - is_head)
            complete[self._stub_classes[1]] = is_head * (is_tail.sum() - is_tail)
        else:
            complete[0] = is_tail * compute_max_degree(is_tail.sum(), self._schema.edge_size)
        return complete

    def invert_edges(self, edges: IntArray) -> IntArray:
        tails, heads = np.flatnonzero(self._is_tail), np.flatnonzero(self._is_head)
        if has_two_stub_classes(self._stub_classes):
            possible = np.column_stack([tails.repeat(len(heads)), np.tile(heads, len(tails))])
            possible = possible[possible[:, 0] != possible[:, 1]]
        else:
            possible = tails[_list_combinations(len(tails), self._schema.edge_size)]
            edges = np.sort(edges, axis=1)
        possible_codes, present_codes = encode_rows_jointly(possible, edges)
        is_absent = np.ones(len(possible), bool)
        is_absent[np.searchsorted(possible_codes, np.sort(present_codes))] = False
        return possible.compress(is_absent, axis=0)


def _list_combinations(n: int, size: int) -> IntArray:
    """Return ``itertools.combinations(range(n), size)`` as an array."""
    rows = np.arange(n - size + 1)[:, None]
    for column in range(1, size):
        choices = n - size + column - rows[:, -1]
        steps = np.arange(1, choices.sum() + 1) - (choices.cumsum() - choices).repeat(choices)
        rows = rows.repeat(choices, axis=0)
        rows = np.column_stack([rows, rows[:, -1] + steps])
    return rows
