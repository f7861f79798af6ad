from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray
from .ranking import RankedGraph, WorkRanges
from .typed_graph import PatternCodec, TypedGraph

def count_patterns(
    typed: TypedGraph,
    size: int,
    skeletons: Collection[str],
    induced: bool,
    reserve: Callable[[int], object],
    ranges: WorkRanges = None,
) -> dict[int, int]: ...
def count_few_type_patterns(
    ranked: RankedGraph,
    codec: PatternCodec,
    edge_codes: NDArray[np.uint8],
    size: int,
    skeletons: Collection[str],
    induced: bool,
    reserve: Callable[[int], object],
    ranges: WorkRanges = None,
) -> dict[int, int]: ...
def count_typed_by_node(
    typed: TypedGraph,
    size: int,
    skeletons: Collection[str],
    induced: bool,
    reserve: Callable[[int], object],
    get_copy_count: Callable[[int], int],
    low_bits: int,
    ranges: WorkRanges = None,
) -> tuple[IntArray, IntArray]: ...
def count_few_type_by_node(
    ranked: RankedGraph,
    codec: PatternCodec,
    edge_codes: NDArray[np.uint8],
    induced: bool,
    get_copy_count: Callable[[int], int],
    ranges: WorkRanges = None,
) -> IntArray: ...
