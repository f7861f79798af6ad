import numpy as np
from numpy.typing import NDArray

from ..core.network import IntArray

def draw_permutation(
    sizes: int | list[int] | IntArray, generator: np.random.Generator
) -> NDArray[np.uint32]: ...
def draw_shuffled_stubs(counts: IntArray, generator: np.random.Generator) -> NDArray[np.uint32]: ...
def build_greedy_edges(
    supply: IntArray, demand: IntArray, num_edges: int
) -> NDArray[np.uint32]: ...
