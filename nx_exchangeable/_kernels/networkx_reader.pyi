from collections.abc import Hashable, Iterable
from typing import Any

from ..core.network import IntArray

class LabelIndex:
    def __init__(self, labels: Iterable[Hashable], node_ids: IntArray) -> None: ...

def read_adjacency_edges(
    adjacency: Iterable[Any],
    index: LabelIndex | None,
    directed: bool,
    multigraph: bool,
    edge_data: list[Any] | None = None,
    keys: list[Any] | None = None,
) -> IntArray: ...
