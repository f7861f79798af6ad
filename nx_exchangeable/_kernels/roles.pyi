from ..core.network import IntArray
from .ranking import RankedGraph, WorkRanges

def sum_by_direction(
    ranked: RankedGraph, values: IntArray, sums: IntArray, ranges: WorkRanges = None
) -> None: ...
def count_triangle_roles(
    ranked: RankedGraph, role_indices: IntArray, ranges: WorkRanges = None
) -> IntArray: ...
