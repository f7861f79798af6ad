import numpy as np

from ..core.network import FloatArray, IntArray

class WeightBins:
    def __init__(
        self, weights: FloatArray, factor: float, node_ids: IntArray | None = None
    ) -> None: ...

def bound_expected_edges(kernel: str, sources: WeightBins, targets: WeightBins) -> float: ...
def sample_binned_edges(
    kernel: str,
    sources: WeightBins,
    targets: WeightBins,
    generator: np.random.Generator,
    capacity: int,
) -> IntArray: ...
def find_late_edges(
    kernel: str, nodes: WeightBins, key: int, threshold: float, capacity: int
) -> IntArray: ...
def compute_late_uniforms(
    first: IntArray, second: IntArray, key: int, threshold: float
) -> FloatArray: ...
