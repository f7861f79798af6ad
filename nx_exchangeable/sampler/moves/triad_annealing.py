"""Simulated annealing toward a given number of triangles of each type (Milo et al., 2002).

A state's weight falls with its distance from the target census, more steeply with every sweep,
until the chain meets the census. It then runs as long again at that temperature, and continues
until it meets the census once more. The result is only approximately uniform.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from ..._kernels.chain import Chain
from ...core.errors import UnfeasibleError
from ...core.network import IntArray
from ..constraints import TriangleCensus
from ..target import Target
from .edge_swaps import SWAP_CONSTRAINTS, EdgeSwaps, SwapSchedule, configure_chain, create_chain
from .protocol import ChainResult, InitialState

# The inverse temperature per triangle: its initial value, its increment per sweep, and its maximum.
_INITIAL_BETA, _BETA_INCREMENT, _MAX_BETA = 0.25, 0.04, 25.0
# The minimum number of swaps between two checks of the census.
_MIN_SWAPS_PER_CHECK = 200
# A search stops after this many sweeps, and this many swaps, without progress.
_MAX_STALL_SWEEPS, _MAX_STALL_SWAPS = 300, 3 * 10**6
# It also stops if at its current rate it would need more than this many further such periods.
_MAX_REMAINING_PERIODS = 30
# With more edges than this, restarting a stalled search does not help.
_MAX_RESTART_EDGES = 300
_NUM_TRIANGLE_TYPES = 7


def _build_triangle_type_table() -> NDArray[np.uint8]:
    """Map each code of triangle_census.pxd to its isomorphism class."""
    pairs = (0, 1), (0, 2), (1, 2)
    canonical_forms = {}
    for digits in product([1, 2, 3], repeat=3):
        arcs = [pair for pair, digit in zip(pairs, digits, strict=True) if digit & 1]
        arcs += [pair[::-1] for pair, digit in zip(pairs, digits, strict=True) if digit & 2]
        forms = (sorted((name[u], name[v]) for u, v in arcs) for name in permutations(range(3)))
        canonical_forms[digits[0] + 4 * digits[1] + 16 * digits[2]] = tuple(min(forms))
    types = sorted(set(canonical_forms.values()))
    table = np.zeros(64, np.uint8)
    table[list(canonical_forms)] = [types.index(form) for form in canonical_forms.values()]
    return table


_TRIANGLE_TYPES = _build_triangle_type_table()


class TriadAnnealing:
    """``swaps``, followed by annealing toward the triangle census of ``observed_edges``."""

    def __init__(self, swaps: EdgeSwaps, observed_edges: IntArray) -> None:
        self._swaps, target = swaps, swaps.target
        chain = create_chain(target, observed_edges.astype(np.uint32), np.random.default_rng(0))
        configure_chain(chain, target)
        chain.set_triangle_target(_TRIANGLE_TYPES, np.zeros(_NUM_TRIANGLE_TYPES, np.int64))
        self._census = np.array(chain.triangle_excess)

    @staticmethod
    def supports(target: Target) -> bool:
        return target.has(TriangleCensus) and target.has_only(SWAP_CONSTRAINTS | {TriangleCensus})

    def run(self, state: InitialState, rng: np.random.Generator) -> ChainResult:
        """Anneal. A small, dense graph often stalls, so it first gets many short searches."""
        target = self._swaps.target
        sweeps_per_check = max(1, _MIN_SWAPS_PER_CHECK // target.num_edges)
        swap_counts = [sweeps_per_check * count for count in target.edge_counts]
        long_period = max(_MAX_STALL_SWEEPS, _MAX_STALL_SWAPS // sum(swap_counts))
        is_small = target.num_edges <= _MAX_RESTART_EDGES
        num_restarts = long_period // _MAX_STALL_SWEEPS if is_small else 0
        best_distance = math.inf
        for period in [_MAX_STALL_SWEEPS] * num_restarts + [long_period]:
            chain = self._swaps.run_chain(state, rng)
            chain.set_triangle_target(_TRIANGLE_TYPES, self._census)
            schedule = SwapSchedule(chain, target, swap_counts, rng)
            distance = _anneal(chain, partial(schedule.run_swaps, sweeps_per_check), period)
            if not distance:
                return ChainResult.from_chain(chain, target, self._swaps.sweeps)
            best_distance = min(best_distance, distance)
        raise UnfeasibleError(
            "simulated annealing for the null 'triads' did not converge: its best distance from "
            f"the {self._census.sum():,} triangles of G was {best_distance:,}; use the null "
            "'degrees' or 'mutual_degrees'"
        )


def _anneal(chain: Chain, run_sweep: Callable[[], None], stall_period: int) -> float:
    """Return the best distance from the census in the last search: 0 if the chain has it."""
    beta = _INITIAL_BETA

    def advance_chain() -> int:
        chain.set_inverse_temperature(beta)
        run_sweep()
        return sum(map(abs, chain.triangle_excess))

    def search_census() -> tuple[int, float]:
        """Return the number of sweeps run, and the best distance."""
        nonlocal beta
        sweeps, best, previous_best = 1, math.inf, math.inf
        while best := min(best, advance_chain()):
            if sweeps % stall_period == 0:
                if (previous_best - best) * _MAX_REMAINING_PERIODS < best:
                    break
                previous_best = best
            beta = min(beta + _BETA_INCREMENT * min(beta * 4, 1), _MAX_BETA)
            sweeps += 1
        return sweeps, best

    sweeps, distance = search_census()
    if distance:
        return distance
    for _ in range(sweeps):
        advance_chain()
    return search_census()[1]
