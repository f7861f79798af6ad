from collections.abc import Sequence

from ..core.network import IndexArray, IntArray
from .ranking import RankedGraph

class PatternCodec:
    num_edge_codes: int
    num_colors: int
    def __init__(self, reverse_codes: Sequence[int], num_colors: int) -> None: ...
    def decode_patterns(self, codes: IntArray, size: int) -> IntArray: ...

class TypedGraph:
    ranked_graph: RankedGraph
    codec: PatternCodec
    def __init__(
        self, ranked: RankedGraph, codec: PatternCodec, edge_codes: IndexArray, colors: IndexArray
    ) -> None: ...

def find_edge_indices(ranked: RankedGraph, pairs: IntArray) -> IntArray: ...
