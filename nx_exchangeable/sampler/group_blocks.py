"""The edges between two groups, as a structure with its own degrees.

Under `GroupDegrees`, each such *block* is independent of the others, and has its own mixing time.
"""

from collections.abc import Iterator

import numpy as np

from ..core.edge_schema import EdgeSchema, has_two_stub_classes
from ..core.grouping import EdgeBlock, split_by_label
from ..core.network import IntArray, create_empty_edges
from ..core.row_operations import find_unique_rows
from .constraints import FixedPairs
from .target import Target


def compute_block_indices(schema: EdgeSchema, endpoint_groups: IntArray) -> IntArray:
    """Return the block of each edge. The numbering does not depend on the order of the edges."""
    keys = endpoint_groups if schema.ordered else np.sort(endpoint_groups, axis=1)
    return find_unique_rows(keys)[1]


def iterate_block_targets(target: Target, edges: IntArray) -> Iterator[Target]:
    """Yield the target of each block of a single-type graph, on the nodes that have edges in it."""
    assert target.groups is not None
    groups, forbidden = target.groups.node_groups, target.forbidden_pairs
    block_indices = compute_block_indices(target.schema, groups.take(edges))
    for rows in split_by_label(block_indices, edges):
        first, second = groups[rows[0]]
        if not target.schema.ordered:  # put the lower group first
            rows = np.where(groups[rows[:, :1]] == min(first, second), rows, rows[:, ::-1])
        is_ordered = first != second or has_two_stub_classes(target.schema.edge_types[0])
        block = EdgeBlock.from_edges(rows, is_ordered)
        fixed = None
        if len(forbidden):
            inside = forbidden[np.isin(forbidden, block.nodes).all(axis=1)]
            inside = inside if is_ordered else inside[inside[:, 0] < inside[:, 1]]
            if len(inside):
                fixed = FixedPairs(block.nodes.searchsorted(inside), create_empty_edges())
        yield Target(block.schema, block.compute_degrees(), [len(rows)], fixed)
