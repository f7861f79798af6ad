"""Exact moments of the degree k, at any n.

k^order is a sum of falling factorials k(k-1)…(k-j+1), with Stirling numbers as coefficients. The
mean of each, a factorial moment, counts the ordered choices of j edges at a node. Given the node's
h, its degree is binomial if the other h are i.i.d., and Poisson-binomial if they are fixed.
"""

import math

import numpy as np

from ..core.errors import ParameterError
from ..core.network import FloatArray
from ..core.validation import validate_integer
from .distributions import FiniteSupportDistribution, FixedValues
from .model import HiddenModel
from .quadrature.extrapolation import find_converged_value
from .quadrature.grids import (
    MAX_GRID_SIZE,
    GridSequence,
    QuadratureGrid,
    check_num_nodes,
    check_support_size,
)

# n ** order must fit in a float at the largest n.
_MAX_ORDER = 20
# p is evaluated on every pair of values, which takes seconds at this limit.
_MAX_FINITE_VALUES = 20_000
# One megabyte of p per block.
_PAIRS_PER_BLOCK = 2**17


def compute_degree_moment(model: HiddenModel, order: int) -> float:
    """Compute the mean of k^order over the nodes and the ensemble."""
    from scipy.special import stirling2  # slow to import, and sampling does not need it

    if (order := validate_integer("order", order)) > _MAX_ORDER:
        raise ParameterError(f"order must be <= {_MAX_ORDER}; got {order!r}")
    check_num_nodes(n := model.num_nodes)
    if order == 0:
        return 1.0
    if n < 2:
        return 0.0
    max_order = min(order, n - 1)  # a node has at most n - 1 edges
    stirling = stirling2(order, np.arange(1, max_order + 1))
    if isinstance(model.distribution, FiniteSupportDistribution):
        return float(stirling @ _compute_finite_factorial_moments(model, max_order))

    def compute_moment(grid: QuadratureGrid) -> float:
        conditional_moments = _compute_binomial_factorial_moments(
            n, grid.p @ grid.weights, max_order
        )
        return float(stirling @ conditional_moments @ grid.weights)

    return find_converged_value(
        (grid.spacing, compute_moment(grid))
        for grid in GridSequence(model).iterate_grids(MAX_GRID_SIZE)
    )


def _compute_finite_factorial_moments(model: HiddenModel, max_order: int) -> FloatArray:
    """Compute the factorial moments of orders 1 to ``max_order``, in blocks to bound memory."""
    n, (values, weights) = model.num_nodes, model.distribution.build_quadrature(0)
    check_support_size(len(values), _MAX_FINITE_VALUES)
    indices, total = np.arange(len(values)), np.zeros(max_order)
    for rows in np.array_split(indices, 1 + len(values) ** 2 // _PAIRS_PER_BLOCK):
        p = model.kernel(values[rows, None], values[None, :])
        if isinstance(model.distribution, FixedValues):
            trial_counts = np.rint(n * weights) - (rows[:, None] == indices)  # excludes the node
            conditional_moments = _compute_poisson_binomial_factorial_moments(
                p, trial_counts, max_order
            )
        else:
            conditional_moments = _compute_binomial_factorial_moments(n, p @ weights, max_order)
        total += conditional_moments @ weights[rows]
    return total


def _compute_binomial_factorial_moments(n: int, mean_p: FloatArray, max_order: int) -> FloatArray:
    """Return one row per order from 1 to ``max_order``, and one column per entry of ``mean_p``."""
    remaining_trials = float(n) - np.arange(1, max_order + 1)
    return np.cumprod(np.outer(remaining_trials, mean_p), axis=0, dtype=np.float64)


def _compute_poisson_binomial_factorial_moments(
    p: FloatArray, trial_counts: FloatArray, max_order: int
) -> FloatArray:
    """Return one row per order from 1 to ``max_order``, and one column per row of ``p``.

    Node i has ``trial_counts[i, j]`` potential edges of probability ``p[i, j]``. Newton's
    identities give the moments from the sums of p, p², … over those potential edges.
    """
    powers, power_sums, moments = trial_counts, [], [np.ones(len(p))]
    for order in range(1, max_order + 1):
        powers = powers * p
        power_sums.append(powers.sum(axis=1))
        signed_terms = [(-1.0) ** j * math.perm(order - 1, j) * power_sums[j] for j in range(order)]
        moments.append(np.sum(np.multiply(signed_terms, moments[::-1]), axis=0))
    return np.array(moments[1:])
