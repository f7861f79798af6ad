"""Grouping nodes into classes, and edges into blocks."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .edge_schema import EdgeSchema
from .network import IndexArray, IntArray
from .row_operations import find_unique_rows


class Classes(NamedTuple):
    """The classes of items with equal keys, such as nodes of equal degrees, in order of key."""

    keys: NDArray[Any]
    #: The class of each item.
    labels: IntArray
    sizes: IntArray

    @classmethod
    def from_keys(cls, keys: NDArray[Any]) -> Classes:
        """Group by ``keys``, which has a number or a row of non-negative integers for each item."""
        if keys.ndim == 1:
            return cls(*np.unique(keys, return_inverse=True, return_counts=True))
        unique_keys, labels = find_unique_rows(keys)
        return cls(unique_keys, labels, np.bincount(labels))

    def find_representatives(self) -> IntArray:
        """Return the first item of each class."""
        return np.unique(self.labels, return_index=True)[1]


class EdgeBlock(NamedTuple):
    """Some edges of a graph, as a graph on only their nodes."""

    schema: EdgeSchema
    nodes: IntArray
    #: As indices into ``nodes``.
    edges: IntArray

    @classmethod
    def from_edges(cls, edges: IntArray, is_ordered: bool) -> EdgeBlock:
        nodes, indices = np.unique(edges, return_inverse=True)
        schema = EdgeSchema.create_directed(len(nodes)) if is_ordered else EdgeSchema(len(nodes))
        return cls(schema, nodes, indices.reshape(-1, 2))

    def compute_degrees(self) -> IntArray:
        return self.schema.compute_degrees(self.edges, [len(self.edges)])


def split_by_label(
    labels: IndexArray, values: NDArray[Any] | None = None, num_labels: int = 0
) -> list[NDArray[Any]]:
    """Return, for each label from 0 up, the rows of ``values`` that have it, in their order.

    ``values`` defaults to the indices. There are at least ``num_labels`` groups, some maybe empty.
    """
    order = labels.argsort(kind="stable")
    rows = order if values is None else values.take(order, axis=0)
    stops = np.bincount(labels, minlength=num_labels).cumsum().tolist()
    return [rows[start:stop] for start, stop in pairwise([0, *stops])]
