"""Detect two edge types that are each graphical, but together need the same pair of nodes twice.

A joint distribution often yields such degrees, when a node with edges of two rare types is sampled
without its neighbors. A failed search for a realization takes 1000 times as long as this test.
"""

import networkx as nx
import numpy as np

from ..core.network import IntArray

# A type on more nodes leaves them a choice of neighbors, so it seldom conflicts.
_MAX_RARE_TYPE_NODES = 16


def has_type_conflict(degrees: IntArray) -> bool:
    """Return whether the sum of two rare types' rows of ``degrees`` is not graphical."""
    rare_degrees = degrees[np.count_nonzero(degrees, axis=1) <= _MAX_RARE_TYPE_NODES]
    rare_degrees = rare_degrees[:, rare_degrees.any(axis=0)]
    incidence = (rare_degrees > 0).astype(float)
    has_common_pair = np.triu(incidence @ incidence.T >= 2, 1)
    summed_degrees = (rare_degrees[i] + rare_degrees[j] for i, j in np.argwhere(has_common_pair))
    return not all(nx.is_graphical(summed[summed > 0].tolist()) for summed in summed_degrees)
