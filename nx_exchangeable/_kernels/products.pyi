import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray
from .ranking import RankedGraph, WorkRanges
from .triangle_lists import TriangleLists

def sum_product(
    ranked: RankedGraph, factors: list[tuple[IntArray, int, int]], ranges: WorkRanges = None
) -> int: ...
def combine_products(
    ranked: RankedGraph,
    lists: TriangleLists | None,
    products: list[tuple[list[tuple[IntArray, int, int]], int]],
    weights: IntArray,
    row_indices: NDArray[np.int32] | None,
    table: IntArray,
    ranges: WorkRanges = None,
) -> list[tuple[int, int, int]]: ...
