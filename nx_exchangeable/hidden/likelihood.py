"""The log probability of independent edges under a built-in kernel, in time linear in the edges.

It is the sum of ln p over the edges and of ln(1 - p) over the other pairs. For a pair with small
z = x y, ln(1 - p) is a power series in z, so the sum over all such pairs needs only power sums of
y. The remaining pairs do not greatly outnumber the expected edges, and are evaluated directly.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.network import FloatArray, IntArray

# Below this z, this number of series terms gives full double precision.
_MAX_SERIES_Z, _NUM_SERIES_TERMS = 1 / 16, 13
_PAIRS_PER_BLOCK = 2**20
_POWERS = np.arange(1, _NUM_SERIES_TERMS + 1)


class _LogKernel(NamedTuple):
    """ln p and ln(1 - p) as functions of ln z, which stay accurate where p is near 0 or 1."""

    log_edge_prob: Callable[[FloatArray], FloatArray]
    log_non_edge_prob: Callable[[FloatArray], FloatArray]
    #: The coefficients of the power series of ``log_non_edge_prob`` in z.
    coefficients: FloatArray


_LOG_KERNELS = {
    "logistic": _LogKernel(
        lambda log_z: -np.logaddexp(0, -log_z),
        lambda log_z: -np.logaddexp(0, log_z),
        (-1.0) ** _POWERS / _POWERS,
    ),
    "chung_lu": _LogKernel(
        lambda log_z: np.minimum(log_z, 0),
        lambda log_z: np.log1p(-np.exp(np.minimum(log_z, 0))),
        -1 / _POWERS,
    ),
    "poisson": _LogKernel(
        lambda log_z: np.log(-np.expm1(-np.exp(log_z))),
        lambda log_z: -np.exp(log_z),
        np.array([-1.0]),
    ),
}


@np.errstate(divide="ignore", over="ignore")
def compute_arcs_log_prob(
    kernel: str, x: FloatArray, y: FloatArray, arcs: IntArray, self_loops: IntArray
) -> float:
    """Compute the log probability that the arc set is exactly ``arcs``.

    Each row of ``arcs`` and ``self_loops`` is (index in x, index in y). The pairs in ``self_loops``
    cannot occur, and are excluded.
    """
    log_edge_prob, log_non_edge_prob, coefficients = _LOG_KERNELS[kernel]
    order = y.argsort()
    ranks, log_x, log_y = order.argsort(), np.log(x), np.log(y[order])
    # Each source has a small z with the targets whose rank is below its cutoff.
    cutoffs = log_y.searchsorted(math.log(_MAX_SERIES_Z) - log_x)
    result = float(log_edge_prob(log_x.take(arcs[:, 0]) + log_y[ranks.take(arcs[:, 1])]).sum())
    for power, coefficient in enumerate(coefficients, 1):
        log_sums = np.append(-np.inf, np.logaddexp.accumulate(power * log_y))
        result += coefficient * np.exp(power * log_x + log_sums[cutoffs]).sum()

    sources, targets = np.concatenate([arcs, self_loops]).T
    targets = ranks[targets]
    is_small = targets < cutoffs[sources]
    result -= log_non_edge_prob(log_x[sources[is_small]] + log_y[targets[is_small]]).sum()
    # The pairs at or above the cutoffs are indexed consecutively, source by source.
    ends = (len(y) - cutoffs).cumsum()
    excluded = np.sort((ends[sources] + targets - len(y))[~is_small])
    for start in range(0, int(ends[-1]), _PAIRS_PER_BLOCK):
        pair_indices = np.arange(start, min(start + _PAIRS_PER_BLOCK, int(ends[-1])))
        first, last = excluded.searchsorted([start, start + _PAIRS_PER_BLOCK])
        pair_indices = np.delete(pair_indices, excluded[first:last] - start)
        pair_sources = ends.searchsorted(pair_indices, "right")
        result += log_non_edge_prob(
            log_x[pair_sources] + log_y[pair_indices - ends[pair_sources] + len(y)]
        ).sum()
    return float(result)


def compute_edges_log_prob(kernel: str, x: FloatArray, edges: IntArray) -> float:
    """Compute the log probability that the undirected edge set is exactly ``edges``."""
    self_loops = np.arange(len(x)).repeat(2).reshape(-1, 2)
    arcs = np.concatenate([edges, edges[:, ::-1]])
    return compute_arcs_log_prob(kernel, x, x, arcs, self_loops) / 2
