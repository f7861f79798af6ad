"""What a target may require beyond the degrees.

Every move, shortcut and rate estimate lists the constraint types that it supports, and is used only
if the target has no other. A new type is therefore rejected until some move declares it.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..core.network import FloatArray, IntArray


class Constraint:
    """A change to the uniform distribution on the simple structures with given degrees."""


class Connectivity(Constraint, IntEnum):
    """How connected every state is. The value is the number of spanning trees that prove it."""

    ANY = 0
    WEAK = 1
    STRONG = 2


@dataclass(frozen=True, eq=False)
class CorrelationTable(Constraint):
    """A state has the weight ∏ Q over its edges."""

    #: Each node's index along every axis of ``log_q``.
    degree_indices: NDArray[np.uint32]
    log_q: FloatArray


@dataclass(frozen=True, eq=False)
class NodeGroups(Constraint):
    """The number of edges between each two groups is fixed."""

    node_groups: IntArray
    #: The groups of each edge's endpoints, by edge type. The order within a type is arbitrary.
    endpoint_groups: IntArray


class GroupDegrees(Constraint):
    """Each node's number of edges to each of the `NodeGroups` is fixed."""


@dataclass(frozen=True, eq=False)
class FixedPairs(Constraint):
    """No edge of the chain may join these distinct pairs."""

    pairs: IntArray
    #: The pairs that are adjacent in every sample. They count toward connectivity and triangles.
    edges: IntArray


class TriangleCensus(Constraint):
    """The number of triangles of each type is that of the observed state."""


class ParallelEdges(Constraint):
    """Edges may be parallel, and every stub matching without self-loops is equally likely."""
