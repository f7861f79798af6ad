import numpy as np
from numpy.typing import NDArray

from ..core.network import FloatArray

def anneal_strengths(
    edges: NDArray[np.uint32],
    weights: FloatArray,
    errors: FloatArray,
    temperatures: FloatArray,
    generator: np.random.Generator,
) -> None: ...
