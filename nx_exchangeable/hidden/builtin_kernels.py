"""The built-in kernels, whose edges are sampled in time linear in nodes plus edges.

Each is an increasing function of the product of two node weights, h / √scale. That lets the
compiled code in independent_edges.pyx bound p on blocks of pairs, and skip most of the pairs.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._kernels.independent_edges import WeightBins, bound_expected_edges, sample_binned_edges
from ..core.limits import check_memory, check_size
from ..core.network import FloatArray, IntArray
from .distributions import HiddenValues
from .fixed_uniforms import FixedUniforms, merge_unique_edges
from .likelihood import compute_edges_log_prob

#: p as a function of z = h h' / scale. None of them exceeds z.
BUILTIN_KERNELS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "logistic": lambda z: z / (1 + z),
    "chung_lu": lambda z: np.minimum(z, 1),
    "poisson": lambda z: -np.expm1(-z),
}

# An infinite z would give the logistic kernel NaN.
_MAX_Z = 1e300
# A sampled edge is two int64. One selected by `FixedUniforms` also needs q, p and sorting copies.
_BYTES_PER_SAMPLED_EDGE = 16
_BYTES_PER_SELECTED_EDGE = 96
# Edges that overflow their buffer are regenerated. These margins give that a probability of about
# 1e-6; the additive one is for small counts, where the normal approximation is poor.
_CAPACITY_MARGIN_SIGMAS = 5
_CAPACITY_MARGIN_EDGES = 8


@dataclass(frozen=True)
class BuiltinKernel:
    """A `Kernel` from `BUILTIN_KERNELS`, evaluated at z = h h' / scale."""

    name: str
    scale: float

    def __call__(self, h: HiddenValues, other: HiddenValues) -> FloatArray:
        sqrt_scale = math.sqrt(self.scale)
        with np.errstate(over="ignore"):
            z = np.minimum((h / sqrt_scale) * (other / sqrt_scale), _MAX_Z)
            return BUILTIN_KERNELS[self.name](z)

    def sample_edges(self, hidden: HiddenValues, rng: np.random.Generator) -> IntArray:
        bins = self._build_weight_bins(hidden)
        return sample_independent_edges(self.name, bins, bins, rng)

    def select_edges(self, hidden: HiddenValues, q: FixedUniforms) -> IntArray:
        bins = self._build_weight_bins(hidden)
        capacity = _compute_capacity(
            bound_expected_edges(self.name, bins, bins), _BYTES_PER_SELECTED_EDGE
        )
        pairs, candidate_uniforms = q.find_early_arrivals(hidden / math.sqrt(self.scale), capacity)
        is_edge = candidate_uniforms < self(hidden[pairs[:, 0]], hidden[pairs[:, 1]])
        return merge_unique_edges(
            [pairs.compress(is_edge, axis=0), q.find_late_edges(self.name, bins, capacity)]
        )

    def compute_log_probability(self, hidden: HiddenValues, edges: IntArray) -> float:
        return compute_edges_log_prob(self.name, hidden / math.sqrt(self.scale), edges)

    def _build_weight_bins(self, hidden: HiddenValues) -> WeightBins:
        return WeightBins(np.ascontiguousarray(hidden, np.float64), 1 / math.sqrt(self.scale))


def sample_independent_edges(
    kernel: str, sources: WeightBins, targets: WeightBins, rng: np.random.Generator
) -> IntArray:
    """Sample edges from ``sources`` to ``targets``; undirected if they are the same object."""
    capacity = _compute_capacity(
        bound_expected_edges(kernel, sources, targets), _BYTES_PER_SAMPLED_EDGE
    )
    return sample_binned_edges(kernel, sources, targets, rng, capacity)


def _compute_capacity(expected_edges: float, bytes_per_edge: int) -> int:
    """Return a buffer size that the edges almost never exceed, after checking the size limits."""
    check_size(0, expected_edges)
    check_memory(expected_edges * bytes_per_edge, f"sampling about {expected_edges:,.0f} edges")
    margin = _CAPACITY_MARGIN_SIGMAS * math.sqrt(expected_edges)
    return int(expected_edges + margin) + _CAPACITY_MARGIN_EDGES
