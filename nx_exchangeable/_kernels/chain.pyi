import numpy as np
from numpy.typing import NDArray

from ..core.network import FloatArray, IntArray

type _UInt32Array = NDArray[np.uint32]

MAX_EDGE_SIZE: int
MAX_RESAMPLED_EDGES: int
MAX_BITSET_NODES: int
MAX_SMALL_COMPONENT_STUBS: int
BYTES_PER_EDGE: float

class Chain:
    num_edges: int
    num_invalid_edges: int
    num_attempted: int
    num_accepted: int
    triangle_excess: list[int]
    def __init__(
        self,
        edges: _UInt32Array,
        type_ranges: IntArray,
        ordered: bool,
        generator: np.random.Generator,
        fixed_pairs: _UInt32Array | None = None,
        allow_parallel_edges: bool = False,
    ) -> None: ...
    def get_edges(self) -> IntArray: ...
    def repair_edges(self, max_attempts: int) -> bool: ...
    def set_correlation(self, degree_indices: _UInt32Array, log_q: FloatArray) -> None: ...
    def set_stub_classes(self, stub_classes: _UInt32Array) -> None: ...
    def enable_constraints(
        self, num_nodes: int, fixed_edges: _UInt32Array, is_directed: bool, num_trees: int
    ) -> bool: ...
    def swap_with_isolation_test(self, schedule: IntArray, max_small_stubs: int) -> bool: ...
    def set_triangle_target(
        self, triangle_types: NDArray[np.uint8], target_counts: IntArray
    ) -> None: ...
    def set_inverse_temperature(self, beta: float) -> None: ...
    def run_paired_swaps(
        self, segments: IntArray, stub_list: _UInt32Array | None = None
    ) -> None: ...
    def resample_all_edges(self, max_attempts: int) -> bool: ...
    def resample_subgraphs(self, num_subgraphs: int, max_attempts: int) -> None: ...
    def run_swaps(self, schedule: IntArray, stub_list: _UInt32Array | None = None) -> None: ...
    def swap_until(self, max_accepted: int, max_attempts: int) -> NDArray[np.bool_]: ...
    def run_rare_edge_swaps(
        self, num_moves: int, is_rare: NDArray[np.uint8], capacity: int
    ) -> None: ...
    def run_edge_moves(
        self,
        schedule: IntArray,
        classes: _UInt32Array,
        states: _UInt32Array,
        log_weights: FloatArray,
        is_transfer: bool,
    ) -> None: ...
