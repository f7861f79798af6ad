import numpy as np
from numpy.typing import NDArray

from ..core.network import FloatArray, IntArray

def build_alias_table(rates: FloatArray) -> NDArray[np.uint64]: ...
def sample_poisson_counts(
    generator: np.random.Generator,
    rates: FloatArray,
    aliases: NDArray[np.uint64],
    rare_rate: float,
    coordinates: FloatArray,
    target: FloatArray,
    acceptance: FloatArray,
    max_attempts: int,
) -> IntArray | None: ...
