"""Common random numbers: a uniform q for each pair of nodes, determined by a seed and not stored.

The q of a pair is the minimum of its *candidate* uniforms: one late, and rarely some early ones.
The early candidates, those below a small threshold, are the arrivals of a sparse Poisson process on
the pairs, regenerated from a seed for each time slice. The late candidate is a hash of the pair,
scaled to [threshold, 1). So q is exactly uniform, and the pairs whose p is below the threshold,
which are nearly all pairs, need no hash.
"""

import math
from collections.abc import Iterator

import numpy as np

from .._kernels.independent_edges import WeightBins, compute_late_uniforms, find_late_edges
from .._kernels.poisson_arrivals import generate_early_arrivals
from ..core.network import FloatArray, IntArray

# There are 2 n^0.4 slices. More slices cost more early arrivals, and fewer cost more hashes; this
# balances the two for a power law with an exponent near 2.5.
_SLICES_FACTOR, _SLICES_EXPONENT = 2, 0.4
# The column of a slice that holds its number of points, after three words of seed.
_POINT_COUNT_COLUMN = 3
# Above this q the arrival time -ln(1 - q) diverges, so every slice is regenerated.
_MAX_TRUNCATION_Q = 0.9


class FixedUniforms:
    """The q of all pairs of ``n`` nodes."""

    def __init__(self, n: int, rng: np.random.Generator) -> None:
        num_slices = math.ceil(_SLICES_FACTOR * n**_SLICES_EXPONENT) if n > 1 else 0
        self._n = n
        self._duration = 1 / max(n, 1)  # in which n² / 2 pairs get n / 2 points
        self._threshold = -math.expm1(-num_slices * self._duration)
        self._key = int(rng.bit_generator.random_raw())
        self._slices = rng.bit_generator.random_raw((num_slices, _POINT_COUNT_COLUMN + 1))
        self._slices[:, _POINT_COUNT_COLUMN] = rng.poisson(n / 2, num_slices)

    def iterate_early_arrivals(self) -> Iterator[tuple[IntArray, FloatArray]]:
        """Yield the pairs and candidate uniforms of all early arrivals, one slice at a time."""
        ones = np.ones(self._n)
        for index, row in enumerate(self._slices):
            yield generate_early_arrivals(
                ones, row[None], index, self._duration, int(row[_POINT_COUNT_COLUMN])
            )

    def find_early_arrivals(
        self, weights: FloatArray, capacity: int
    ) -> tuple[IntArray, FloatArray]:
        """Return the early arrivals whose candidate is below the product of the pair's weights."""
        slices = self._slices
        max_q = min(float(weights.max(initial=0)), 1.0) ** 2
        if max_q <= _MAX_TRUNCATION_Q:
            max_time = -math.log1p(-max_q)
            slices = slices[: int(max_time / self._duration) + 1]
        return generate_early_arrivals(weights, slices, 0, self._duration, capacity)

    def compute_late_uniforms(self, first: IntArray, second: IntArray) -> FloatArray:
        """Compute the late candidate of each pair ``(first[i], second[i])``."""
        return compute_late_uniforms(first, second, self._key, self._threshold)

    def find_late_edges(self, kernel: str, bins: WeightBins, capacity: int) -> IntArray:
        """Return the pairs whose late candidate is below their p under the built-in ``kernel``."""
        return find_late_edges(kernel, bins, self._key, self._threshold, capacity)


def merge_unique_edges(parts: list[IntArray]) -> IntArray:
    """Return the sorted, distinct rows of ``parts``; a pair may have several candidates below p."""
    # Pack each pair into one integer, which sorts far faster than a row.
    keys = np.concatenate([part[:, 0] << 32 | part[:, 1] for part in parts])
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
