"""Counts of the copies, induced or not, of a named pattern: in total or per node.

A total is the formula of one orbit, summed over the nodes. The overlaps that it subtracts are then
totals too, so they need no per-node counts.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._kernels import bicliques, bridged_diamonds, five_cycles, wheels_and_clique_pairs
from .._kernels.motif_sums import count_stars
from . import formulas as f
from .induced_stars import count_induced_stars
from .local_counts import MAX_INT64, LocalCounts, downcast_to_int64
from .node_ranges import sum_over_threads
from .orbits import NODE_ORBITS, ORBIT_SIZE, PATTERN_BY_ORBIT

#: A weighted sum of subgraph counts, as (coefficient, pattern name) pairs.
type CountTerms = tuple[tuple[int, str], ...]

# For each pattern counted by summing an orbit, the orbit whose local counts are cheapest.
_SUMMED_ORBIT = {
    PATTERN_BY_ORBIT[orbit]: orbit
    for orbit in (
        *(f.WEDGE_CENTER, f.PATH4_INNER, f.PAW_CUT_NODE, f.DIAMOND_BASE, f.PATH5_MIDDLE),
        *(f.FORK_CENTER, f.BULL_CUT_NODE, f.TADPOLE_CUT_NODE, f.CRICKET_CUT_NODE),
        *(f.BANNER_CUT_NODE, f.DART_CUT_NODE, f.BOWTIE_CENTER, f.KITE_CUT_NODE, f.HOUSE_SHARED),
        *(f.BOOK_SPINE, f.TAILED_CLIQUE_SIDE, f.GEM_HUB, f.CLIQUE_TRIANGLE_SHARED),
    )
}
# Patterns with a dedicated kernel, which is faster when it skips the per-node counts.
_KERNEL_COUNTERS: dict[str, Callable[[LocalCounts], int]] = {
    "edge": lambda counts: len(counts.graph.low),
    "triangle": lambda counts: counts.num_triangles,
    "cycle4": lambda counts: counts.num_four_cycles,
    "clique4": lambda counts: counts.num_four_cliques,
    "cycle5": lambda counts: sum_over_threads(
        counts.graph, five_cycles.count_five_cycles, counts.graph, False
    )[0],
    "G44": lambda counts: sum_over_threads(
        counts.graph, bicliques.count_bicliques, counts.graph, False
    )[0],
    "G48": lambda counts: sum_over_threads(
        counts.graph, bridged_diamonds.count_bridged_diamonds, counts.triangle_lists, False
    )[0],
    "G50": lambda counts: sum_over_threads(
        counts.graph, wheels_and_clique_pairs.count_wheels, counts.triangle_lists, False
    )[0],
    "G51": lambda counts: sum_over_threads(
        counts.graph, wheels_and_clique_pairs.count_clique_pairs, counts.triangle_lists, False
    )[0],
}
_FAMILY_COUNTERS: dict[str, Callable[[LocalCounts, int], int]] = {
    "star": lambda counts, num_leaves: count_stars(counts.degree, num_leaves),
    "induced_star": lambda counts, num_leaves: count_induced_stars(
        counts.graph, counts.triangle_lists, num_leaves
    ),
    "clique": LocalCounts.count_cliques,
}


class SubgraphCountFormula:
    """Weighted sums of subgraph counts, expanded once into raw counts (see `_get_raw_counter`).

    Each pattern name is a census name on up to five nodes, a star or a clique. ``"induced_star7"``
    denotes the induced copies of ``"star7"``.
    """

    def __init__(self, sums: Sequence[CountTerms]) -> None:
        expansions = [_expand_terms(terms) for terms in sums]
        names = {name for coefficients in expansions for name in coefficients}
        # Denser patterns come first, because their local counts may also give the other totals.
        ascending_names = sorted(names, key=lambda name: (NODE_ORBITS.get(name, (math.inf,)), name))
        self._pattern_names = ascending_names[::-1]
        self._needs_cliques_and_triangles = "G49" in names or {"diamond", "clique4"} <= names
        self._coefficient_rows = []
        for coefficients in expansions:
            divisor = math.lcm(*(coefficient.denominator for coefficient in coefficients.values()))
            row = [int(coefficients.get(name, 0) * divisor) for name in self._pattern_names]
            self._coefficient_rows.append((row, divisor))

    def __call__(self, local_counts: LocalCounts) -> list[int]:
        if self._needs_cliques_and_triangles:
            local_counts.cache_cliques_and_triangles()
        raw_counts = [_get_raw_counter(name)(local_counts) for name in self._pattern_names]
        # sumprod is exact for ints of any size.
        return [
            int(math.sumprod(row, raw_counts)) // divisor for row, divisor in self._coefficient_rows
        ]


def count_copies(local_counts: LocalCounts, *names: str) -> list[int]:
    """Count the copies of each pattern in ``names``."""
    return _get_formula(names)(local_counts)


@cache
def _get_formula(names: tuple[str, ...]) -> SubgraphCountFormula:
    return SubgraphCountFormula([((1, name),) for name in names])


@cache
def _get_raw_counter(name: str) -> Callable[[LocalCounts], int]:
    """Return the function that counts the pattern ``name`` before its overlaps are subtracted."""
    if name in _SUMMED_ORBIT:
        (product,) = f.FORMULAS[_SUMMED_ORBIT[name]].products
        return product.sum_over_nodes
    if name in _KERNEL_COUNTERS:
        return _KERNEL_COUNTERS[name]
    family, number = _split_family_name(name)
    return lambda counts: _FAMILY_COUNTERS[family](counts, number)


@cache
def _expand_terms(terms: CountTerms) -> dict[str, Fraction]:
    """Return the coefficient of each pattern's raw count in the sum ``terms``."""
    coefficients: dict[str, Fraction] = defaultdict(Fraction)
    for multiplier, name in terms:
        # Like the BRIDGE formula, the G48 kernel allows the bridge to be an endpoint of the base.
        orbit = f.BRIDGE if name == "G48" else _SUMMED_ORBIT.get(name)
        coefficient = Fraction(multiplier, 1 if orbit is None else ORBIT_SIZE[orbit])
        coefficients[name] += coefficient
        overlaps = {} if orbit is None else f.FORMULAS[orbit].overlaps
        overlap_terms = tuple(
            (n * ORBIT_SIZE[overlap_orbit], PATTERN_BY_ORBIT[overlap_orbit])
            for overlap_orbit, n in overlaps.items()
        )
        for overlap_name, overlap_coefficient in _expand_terms(overlap_terms).items():
            coefficients[overlap_name] -= coefficient * overlap_coefficient
    return dict(coefficients)


def count_family_by_node(local_counts: LocalCounts, name: str) -> NDArray[Any]:
    """Count the stars or cliques ``name`` at each node, as Python ints if int64 overflows."""
    family, number = _split_family_name(name)
    if family == "star":
        return _count_stars_by_node(local_counts, number)
    return local_counts.count_cliques_by_node(number)


def _count_stars_by_node(local_counts: LocalCounts, num_leaves: int) -> NDArray[Any]:
    """Count the stars that contain each node, as the center or as a leaf."""
    # The total number of stars bounds every per-node count.
    dtype = np.int64 if count_stars(local_counts.degree, num_leaves) <= MAX_INT64 else object
    unique_degrees, inverse = np.unique(local_counts.degree, return_inverse=True)
    degrees = unique_degrees.tolist()
    stars = np.array([math.comb(d, num_leaves) for d in degrees], dtype)[inverse]
    # Per center, the number of stars that contain one specific incident edge.
    per_edge_by_degree = [math.comb(d - 1, num_leaves - 1) if d else 0 for d in degrees]
    stars_per_edge = np.array(per_edge_by_degree, dtype)[inverse]
    np.add.at(stars, local_counts.graph.low, stars_per_edge[local_counts.graph.high])
    np.add.at(stars, local_counts.graph.high, stars_per_edge[local_counts.graph.low])
    return downcast_to_int64(stars)


def _split_family_name(name: str) -> tuple[str, int]:
    family = name.rstrip("0123456789")
    return family, int(name.removeprefix(family))
