from ..core.network import FloatArray, IntArray
from .ranking import RankedGraph

def sum_triangle_weights(
    ranked: RankedGraph, edges: IntArray, edge_weights: FloatArray
) -> FloatArray: ...
