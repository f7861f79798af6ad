from ..core.network import Ints
from .ranking import Ranges, RankedGraph

def five_cycles(ranked: RankedGraph, by_node: bool, ranges: Ranges = None) -> tuple[int, Ints]: ...
