from collections.abc import Iterator

from ..core.network import BoolArray, IntArray
from .typed_graph import TypedGraph

class SubgraphSearch(Iterator[IntArray]):
    def __init__(
        self,
        typed: TypedGraph,
        allowed_edge_codes: BoolArray,
        allowed_colors: BoolArray,
        twins: IntArray,
    ) -> None: ...
    def __next__(self) -> IntArray: ...
