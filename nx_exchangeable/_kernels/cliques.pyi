from collections import Counter

from ..core.network import IntArray
from .ranking import RankedGraph, WorkRanges

def count_cliques(
    ranked: RankedGraph, size: int, by_node: bool, ranges: WorkRanges = None
) -> tuple[int, IntArray, Counter[int]]: ...
def count_edge_four_cliques(
    ranked: RankedGraph, ranges: WorkRanges = None
) -> tuple[IntArray, IntArray]: ...
def count_independent_sets(edges: IntArray, num_nodes: int, size: int) -> list[int]: ...
