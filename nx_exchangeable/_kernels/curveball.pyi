import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray

type _Words = NDArray[np.uint64]

def pack_entries(entries: IntArray, num_rows: int, num_columns: int) -> _Words: ...
def unpack_edges(
    words: _Words,
    row_nodes: IntArray,
    column_nodes: IntArray,
    num_edges: int,
    is_symmetric: bool,
    is_transposed: bool,
) -> IntArray: ...
def run_curveball_trades(
    words: _Words,
    forbidden: _Words,
    trade_slots: NDArray[np.uint32],
    group_starts: IntArray,
    is_symmetric: bool,
    num_rounds: int,
    generator: np.random.Generator,
) -> tuple[int, int]: ...
