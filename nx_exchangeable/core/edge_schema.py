"""The sampler's description of a structure: its edge types and their stub classes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from .network import IntArray


class EdgesByType(NamedTuple):
    """The edges of a schema, grouped by type, and the edge count of each type."""

    edges: IntArray
    edge_counts: list[int]

    @classmethod
    def from_arrays(cls, arrays: Sequence[IntArray]) -> EdgesByType:
        edges = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
        return cls(edges, [len(array) for array in arrays])

    def split_by_type(self) -> list[IntArray]:
        if len(self.edge_counts) == 1:
            return [self.edges]
        return [self.edges[rows] for rows in get_type_slices(self.edge_counts)]


@dataclass(frozen=True)
class EdgeSchema:
    """The edge types of a structure without self-loops or parallel edges.

    An edge is a tuple of distinct nodes, so it may be a hyperedge. Each endpoint is a stub of some
    class. A node has one degree per stub class, so degrees have shape (stub classes, nodes).
    """

    num_nodes: int
    #: For each edge type, the stub class of each endpoint. Classes differ only in edges of size 2.
    edge_types: tuple[tuple[int, ...], ...] = ((0, 0),)
    #: Whether (u, v) and (v, u) are different edges.
    ordered: bool = False

    @classmethod
    def create_directed(cls, num_nodes: int) -> EdgeSchema:
        """Create a schema with in-stubs in class 0 and out-stubs in 1, as in ``(k_in, k_out)``."""
        return cls(num_nodes, ((1, 0),), ordered=True)

    @classmethod
    def create_bipartite(cls, num_nodes: int) -> EdgeSchema:
        """Create a schema in which the stub class of a node is its node set."""
        return cls(num_nodes, ((0, 1),), ordered=True)

    @classmethod
    def create_simplicial(cls, num_nodes: int, dimension: int) -> EdgeSchema:
        return cls(num_nodes, ((0,) * (dimension + 1),))

    @property
    def edge_size(self) -> int:
        """The number of nodes in an edge."""
        return len(self.edge_types[0]) if self.edge_types else 2

    @property
    def num_stub_classes(self) -> int:
        return 1 + max(map(max, self.edge_types), default=-1)

    @property
    def is_single_type_graph(self) -> bool:
        """Whether exact graphicality tests and deterministic constructions apply."""
        return len(self.edge_types) == 1 and self.edge_size == 2

    def count_edges(self, degrees: IntArray) -> list[int]:
        degree_sums = degrees.sum(axis=1).tolist()
        return [degree_sums[classes[0]] // classes.count(classes[0]) for classes in self.edge_types]

    def compute_degrees(self, edges: IntArray, edge_counts: Sequence[int]) -> IntArray:
        degrees = np.zeros((self.num_stub_classes, self.num_nodes), np.int64)
        for stub_classes, rows in zip(self.edge_types, get_type_slices(edge_counts), strict=True):
            for endpoint, stub_class in enumerate(stub_classes):
                degrees[stub_class] += np.bincount(edges[rows, endpoint], minlength=self.num_nodes)
        return degrees


def has_two_stub_classes(stub_classes: tuple[int, ...]) -> bool:
    """Return whether the two endpoints of an edge type have different stub classes."""
    return stub_classes[0] != stub_classes[-1]


def count_possible_edges(
    stub_classes: tuple[int, ...], num_sources: int, num_targets: int, num_shared: int
) -> int:
    """Count the possible edges of the type with these ``stub_classes``.

    ``num_sources`` and ``num_targets`` count the nodes allowed at each endpoint; ``num_shared``
    counts those in both sets, whose self-loops are excluded.
    """
    if has_two_stub_classes(stub_classes):
        return num_sources * num_targets - num_shared
    return math.comb(num_sources, len(stub_classes))


def compute_max_degree(num_nodes: int, edge_size: int = 2) -> int:
    """Return the number of possible edges of ``edge_size`` nodes that contain a fixed node."""
    return math.comb(max(num_nodes - 1, 0), edge_size - 1)


def get_type_slices(edge_counts: Sequence[int]) -> list[slice]:
    """Return the slice of the edge array that each edge type occupies."""
    return [slice(start, stop) for start, stop in pairwise(accumulate(edge_counts, initial=0))]
