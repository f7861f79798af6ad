"""Kernels defined by a user's callable, which is evaluated on every pair of nodes, in blocks.

The callable may take one pair or arrays of pairs; core/vectorize.py selects the fastest calling
convention. Every p is then checked for range and symmetry.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.limits import check_memory, check_size
from ..core.network import FloatArray, IntArray
from ..core.vectorize import VECTORIZATION_RTOL, AutoVectorizedFunction
from .distributions import HiddenValues
from .fixed_uniforms import FixedUniforms, merge_unique_edges

# Small enough for the temporaries of a numpy expression to stay in the cache.
_PAIRS_PER_BLOCK = 2**14
# Allows for rounding error in p, for example when it is computed as 1 - x.
_PROBABILITY_ATOL = 1e-12
# Querying the available memory is slow, so the edge count must grow by this factor between checks.
_MEMORY_CHECK_GROWTH = 1.2
# An edge is two int64, stored once in its block and once in the result.
_BYTES_PER_EDGE = 32


@dataclass(frozen=True)
class CallableKernel:
    """A `Kernel` that evaluates ``function(h, other)``."""

    function: Callable[[Any, Any], Any]
    #: The shape of one hidden variable.
    value_shape: tuple[int, ...]
    name = None
    scale = None

    def __call__(self, h: HiddenValues, other: HiddenValues) -> FloatArray:
        values = np.concatenate([np.reshape(x, (-1, *self.value_shape)) for x in (h, other)])
        h, other = np.broadcast_arrays(h, other)
        batch_shape = h.shape[: h.ndim - len(self.value_shape)]
        h, other = (x.reshape(math.prod(batch_shape), *self.value_shape) for x in (h, other))
        if not len(h):
            return np.zeros(batch_shape)
        p = _evaluate_and_validate(self.vectorize_function(values), h, other)
        return p.reshape(batch_shape)

    def vectorize_function(self, values: HiddenValues) -> AutoVectorizedFunction:
        """Vectorize ``function`` for inputs like ``values``, without validating its results."""
        return AutoVectorizedFunction(self.function, values)

    def sample_edges(self, hidden: HiddenValues, rng: np.random.Generator) -> IntArray:
        candidates = ((u, v, rng.random(len(u))) for u, v in _iterate_pair_blocks(len(hidden)))
        return np.concatenate(self._filter_candidates(hidden, candidates))

    def select_edges(self, hidden: HiddenValues, q: FixedUniforms) -> IntArray:
        late = ((u, v, q.compute_late_uniforms(u, v)) for u, v in _iterate_pair_blocks(len(hidden)))
        early = (
            (pairs[:, 0], pairs[:, 1], uniforms)
            for pairs, uniforms in q.iterate_early_arrivals()
            if len(pairs)
        )
        return merge_unique_edges(
            self._filter_candidates(hidden, late) + self._filter_candidates(hidden, early)
        )

    @np.errstate(divide="ignore")
    def compute_log_probability(self, hidden: HiddenValues, edges: IntArray) -> float:
        n, result = len(hidden), 0.0
        evaluate, codes = self.vectorize_function(hidden), np.append(np.sort(edges @ [n, 1]), n * n)
        for u, v in _iterate_pair_blocks(n):
            p = _evaluate_and_validate(evaluate, hidden.take(u, axis=0), hidden.take(v, axis=0))
            p = p.clip(max=1)
            is_edge = codes[codes.searchsorted(u * n + v)] == u * n + v
            result += np.log(p[is_edge]).sum() + np.log1p(-p[~is_edge]).sum()
        return float(result)

    def _filter_candidates(
        self, hidden: HiddenValues, candidates: Iterator[tuple[IntArray, IntArray, FloatArray]]
    ) -> list[IntArray]:
        """Return the pairs with q < p from each block ``(u, v, q)`` of ``candidates``."""
        parts = [np.empty((0, 2), np.int64)]
        num_edges = edges_at_last_check = 0
        if len(hidden) < 2:
            return parts
        evaluate = self.vectorize_function(hidden)
        for u, v, q in candidates:
            p = _evaluate_and_validate(evaluate, hidden.take(u, axis=0), hidden.take(v, axis=0))
            selected = np.flatnonzero(q < p)
            parts.append(np.column_stack([u[selected], v[selected]]))
            num_edges += len(selected)
            if num_edges > _MEMORY_CHECK_GROWTH * edges_at_last_check:
                check_size(0, num_edges)
                check_memory(_BYTES_PER_EDGE * num_edges, f"sampling over {num_edges:,} edges")
                edges_at_last_check = num_edges
        return parts


def _evaluate_and_validate(
    evaluate: AutoVectorizedFunction, h: HiddenValues, other: HiddenValues
) -> FloatArray:
    """Return p for each pair. Raise ParameterError unless it is a symmetric scalar in [0, 1]."""
    p, p_swapped = (np.asarray(evaluate(*pair), np.float64) for pair in ((h, other), (other, h)))
    if p.size != len(h):
        raise ParameterError(
            f"kernel must return a scalar for each pair; got an array of shape {p.shape[1:]}"
        )
    p, p_swapped = p.ravel(), p_swapped.ravel()
    if not (p.min() >= 0 and p.max() <= 1 + _PROBABILITY_ATOL):
        index = np.argmin((p >= 0) & (p <= 1 + _PROBABILITY_ATOL))
        raise ParameterError(
            "kernel must return a probability in [0, 1]; "
            f"got {p[index]} for {h[index]} and {other[index]}"
        )
    is_symmetric = np.abs(p - p_swapped) <= VECTORIZATION_RTOL * p + _PROBABILITY_ATOL
    if not is_symmetric.all():
        index = np.argmin(is_symmetric)
        raise ParameterError(
            f"kernel must be symmetric; got {p[index]} for {h[index]} and {other[index]}, "
            f"but {p_swapped[index]} with the arguments swapped"
        )
    return p


def _iterate_pair_blocks(n: int) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield every pair u < v once, in blocks of complete rows of the upper triangle."""
    start = 0
    while start < n - 1:
        stop = min(start + max(_PAIRS_PER_BLOCK // (n - start), 1), n - 1)
        rows = np.arange(start, stop)
        lengths = n - 1 - rows
        ends = lengths.cumsum()
        # The index within the block, shifted so that each row ends at node n - 1.
        columns = np.arange(ends[-1]) + (n - ends).repeat(lengths)
        yield rows.repeat(lengths), columns
        start = stop
