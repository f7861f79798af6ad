from collections.abc import Hashable
from typing import Any

from ..core.network import IntArray

def create_empty_dicts(count: int) -> list[dict[Any, Any]]: ...
def set_items(dicts: list[dict[Any, Any]], name: Hashable, values: list[Any]) -> None: ...
def build_neighbor_dicts(
    labels: list[Any], edges: IntArray, values: list[Any], endpoints: tuple[int, ...]
) -> list[dict[Any, Any]]: ...
