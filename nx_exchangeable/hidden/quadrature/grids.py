"""Successively finer quadrature grids for expectations over the hidden distribution.

A finite distribution is a single grid, whose sum is exact. A continuous distribution uses its
``build_quadrature`` rule with increasing size, or a midpoint rule if a built-in kernel has a
feature that the former would miss. extrapolation.py decides when a grid is fine enough, and
kernel_resolution.py which grids are too coarse to resolve a callable kernel.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ...core.errors import ParameterError
from ...core.network import FloatArray
from ..builtin_kernels import BuiltinKernel
from ..distributions import FiniteSupportDistribution, HiddenValues, TruncatedPareto
from ..model import HiddenModel
from ..scipy_distribution import ScipyContinuousDistribution
from .kernel_resolution import compute_rule_spacing, select_rule_sizes
from .midpoint_rule import BreakpointFinder, find_panel_breakpoints, iterate_midpoint_rules

#: The maximum number of values in a grid; its p then takes 32 MB.
MAX_GRID_SIZE = 2048
# The maximum number of multiplications in one sum, which take on the order of a minute.
_MAX_COST = 3e11

# n ** 20 must fit in a float, because two copies of a 5-clique have 20 edges.
_MAX_NODES = 10**15


class QuadratureGrid(NamedTuple):
    """The quadrature weights of some hidden values, and the edge probability of each pair."""

    weights: FloatArray
    p: FloatArray
    #: Proportional to the distance between values; zero if the grid is exact.
    spacing: float


class GridSequence:
    """The grids of one model, from coarse to fine. Each is built when it is first needed."""

    def __init__(
        self, model: HiddenModel, find_breakpoints: BreakpointFinder = find_panel_breakpoints
    ) -> None:
        self._model, self._distribution, self._kernel = model, model.distribution, model.kernel
        self._cached_grids: list[QuadratureGrid] = []
        self._rules = self._iterate_rules(find_breakpoints)

    def check_size(self, max_size: int) -> None:
        """Raise ParameterError if the distribution is finite and has over ``max_size`` values."""
        if isinstance(self._distribution, FiniteSupportDistribution):
            check_support_size(len(self._distribution.build_quadrature(0)[1]), max_size)

    def iterate_grids(self, max_size: int) -> Iterator[QuadratureGrid]:
        """Yield the grids that have at most ``max_size`` values."""
        self.check_size(max_size)
        for index in count():
            if index == len(self._cached_grids):
                if (rule := next(self._rules, None)) is None:
                    return
                values, weights, spacing = rule
                p = self._kernel(values[:, None], values[None, :])
                self._cached_grids.append(QuadratureGrid(weights / weights.sum(), p, spacing))
            if len(self._cached_grids[index].weights) > max_size:
                return
            yield self._cached_grids[index]

    def _iterate_rules(
        self, find_breakpoints: BreakpointFinder
    ) -> Iterator[tuple[HiddenValues, FloatArray, float]]:
        """Yield the values, weights and spacing of each grid."""
        distribution, kernel = self._distribution, self._kernel
        if not isinstance(distribution, TruncatedPareto | ScipyContinuousDistribution):
            yield *distribution.build_quadrature(0), 0.0
        elif (
            isinstance(kernel, BuiltinKernel)
            and (breakpoints := find_breakpoints(distribution, kernel)) is not None
        ):
            yield from iterate_midpoint_rules(distribution, kernel, breakpoints)
        else:
            for num_points in select_rule_sizes(self._model):
                yield *distribution.build_quadrature(num_points), compute_rule_spacing(num_points)


def compute_max_grid_size(cost_exponent: int, num_sums: int = 1) -> int:
    """Return the maximum grid size for ``num_sums`` sums that each cost size ** cost_exponent."""
    return min(int((_MAX_COST / num_sums) ** (1 / cost_exponent)), MAX_GRID_SIZE)


def check_support_size(support_size: int, max_size: int) -> None:
    """Raise ParameterError if ``hidden`` has too many distinct values to sum over."""
    if support_size > max_size:
        raise ParameterError(
            f"hidden must have at most {max_size:,} distinct values for this exact sum; "
            f"got {support_size:,}. Round them to fewer, or use relative_fluctuations"
        )


def check_num_nodes(n: int) -> None:
    """Raise ParameterError if the exact sums would overflow for ``n`` nodes."""
    if n > _MAX_NODES:
        raise ParameterError(
            f"n must be <= 10**15 for exact results; got {n}. "
            "fluctuation_exponent gives the asymptotic growth of R"
        )
