from ..core.network import IntArray
from .ranking import RankedGraph

def count_distances(ranked: RankedGraph, directed: bool) -> IntArray: ...
