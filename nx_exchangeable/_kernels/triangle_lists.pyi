import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray
from .ranking import RankedGraph

class TriangleLists:
    # The bases of node i are base_edges[base_starts[i]:base_starts[i + 1]].
    base_starts: IntArray
    base_edges: NDArray[np.int32]
    def __init__(
        self, ranked: RankedGraph, edge_triangles: IntArray, node_triangles: IntArray
    ) -> None: ...
