from ..core.network import IntArray
from .ranking import WorkRanges
from .triangle_lists import TriangleLists

def count_bridged_diamonds(
    lists: TriangleLists, by_node: bool, ranges: WorkRanges = None
) -> tuple[int, IntArray, IntArray, IntArray]: ...
