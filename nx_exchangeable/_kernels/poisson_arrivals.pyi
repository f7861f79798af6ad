import numpy as np
from numpy.typing import NDArray

from ..core.network import FloatArray, IntArray

def generate_early_arrivals(
    weights: FloatArray,
    slices: NDArray[np.uint64],
    first_slice: int,
    duration: float,
    capacity: int,
) -> tuple[IntArray, FloatArray]: ...
