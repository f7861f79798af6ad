"""Defensive mixture proposals for importance sampling of hubs.

A variance can be dominated by hubs that are too rare to be sampled. Under the proposal each node
follows, with a small probability, a *hub distribution* that spreads its mass over the entire tail.
A sample then has the importance weight ∏ p / q over its nodes, where p is the target pmf and q the
proposal. Most nodes still follow the target, so the weight is bounded for every n.

Conditioning target and proposal on the same edge counts multiplies every weight by one constant,
which cancels when the weights are normalized by their sum.
"""

import numpy as np

from ..core.network import FloatArray, IntArray

# The expected number of nodes from the hub distribution. One or two hubs then co-occur often
# enough, and no importance weight is much above exp(1.5).
_EXPECTED_HUB_NODES = 1.5
# For small n, at least half of the nodes still follow the target distribution.
_MAX_MIXTURE_WEIGHT = 0.5
# The hub distribution omits degrees with a smaller tail probability. That excludes irrelevant hubs
# of a light tail, and still covers a power law of exponent 5 up to a degree of 10⁷.
_MIN_TAIL_PROBABILITY = 1e-30


def compute_hub_mixture_weight(n: int) -> float:
    """Return the probability that a given one of ``n`` nodes follows the hub distribution."""
    return min(_EXPECTED_HUB_NODES / max(n, 1), _MAX_MIXTURE_WEIGHT)


def compute_proposal_pmf(rows: IntArray, p: FloatArray, n: int) -> FloatArray:
    """Return the proposal probability of each degree vector in ``rows``, for ``n`` nodes."""
    hub_pmf = np.mean([_compute_log_uniform_pmf(column, p) for column in rows.T], axis=0)
    return np.asarray(p + compute_hub_mixture_weight(n) * (hub_pmf - p))


def _compute_log_uniform_pmf(degrees: IntArray, p: FloatArray) -> FloatArray:
    """Return a pmf that is uniform in ln(degree). A degree after a gap gets the gap's mass."""
    unique_degrees, inverse = np.unique(degrees, return_inverse=True)
    marginal_pmf = np.bincount(inverse, p)
    masses = np.diff(np.log1p(unique_degrees), prepend=np.log(unique_degrees[0] + 0.5))
    masses[marginal_pmf[::-1].cumsum()[::-1] < _MIN_TAIL_PROBABILITY] = 0
    return np.asarray(masses[inverse] / masses.sum() * (p / marginal_pmf[inverse]))
