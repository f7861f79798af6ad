from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray

type WorkRanges = Iterator[tuple[int, int]] | None  # see `core/threads.py`

class RankedGraph:
    rank: NDArray[np.int32]  # by original node, its new index; all other arrays use new indices
    degree: IntArray
    low: NDArray[np.int32]  # by edge, its lower endpoint
    high: NDArray[np.int32]  # by edge, its higher endpoint
    direction_bits: NDArray[np.uint8]  # by edge, 1 for low→high, plus 2 for high→low
    num_threads: int  # the number of threads that the kernels use
    def __init__(
        self,
        edges: IntArray,
        num_nodes: int,
        num_threads: int = 1,
        run: Callable[..., Iterable[Any]] = ...,
    ) -> None: ...
