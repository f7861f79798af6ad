from ..core.network import IntArray
from .ranking import RankedGraph, WorkRanges

def count_bicliques(
    ranked: RankedGraph, by_node: bool, ranges: WorkRanges = None
) -> tuple[int, IntArray, IntArray, IntArray]: ...
