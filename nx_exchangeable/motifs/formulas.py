"""Formulas for the number of copies, induced or not, that have a node in each orbit.

A pattern that can be cut at a node or an edge is counted by choosing its parts independently, then
subtracting the choices in which parts overlap. Such a choice is a smaller pattern with the node in
one of its orbits, and its coefficient is the number of choices that give one copy. The approach is
that of Pinar, Seshadhri and Vishal, "ESCAPE: efficiently counting all 5-vertex subgraphs" (2017),
and of Pashanasangi and Seshadhri, "Efficiently counting vertex orbits of all 5-vertex subgraphs, by
EVOKE" (2020).

A tail is a pendant edge, attached at a cut node. The apex of a triangle on an edge is its third
node. A diamond is two triangles on one edge, its base; the other two nodes are its tips.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.network import IntArray
from .products import (
    LinearCombination,
    Product,
    choose,
    from_edge_counts,
    from_node_counts,
    sum_neighbors,
    sum_opposite_edges,
)


class OrbitFormula(NamedTuple):
    """A weighted sum of ``products``, minus multiples of the counts of earlier orbits."""

    products: dict[Product, int]
    overlaps: dict[int, int]


FORMULAS: dict[int, OrbitFormula] = {}


def build_orbit_combination(weights: IntArray) -> LinearCombination:
    """Build columns that are weighted sums of orbit counts. ``weights`` has one row per orbit."""
    expansions = [_expand_formula(orbit) for orbit in range(len(weights))]
    products = list(dict.fromkeys(product for terms in expansions for product in terms))
    coefficients = np.array([[terms[product] for terms in expansions] for product in products])
    return LinearCombination(products, coefficients @ weights)


@cache
def _expand_formula(orbit: int) -> Counter[Product]:
    """Expand the formula of ``orbit`` recursively into coefficients of products."""
    terms = Counter(FORMULAS[orbit].products)
    for overlap_orbit, multiplier in FORMULAS[orbit].overlaps.items():
        terms.subtract(
            {product: multiplier * n for product, n in _expand_formula(overlap_orbit).items()}
        )
    return terms


def _define_orbit(
    orbit: int, products: Product | dict[Product, int], minus: dict[int, int] | None = None
) -> int:
    coefficients = products if isinstance(products, dict) else {products: 1}
    FORMULAS[orbit] = OrbitFormula(coefficients, minus or {})
    return orbit


def _build_orbit_factor(orbit: int) -> Product:
    """Return the count of ``orbit`` as a factor. It must fit in int64, as any O(m²) count does."""
    combination = build_orbit_combination(np.eye(orbit + 1, 1, -orbit, np.int64))
    return from_node_counts(lambda counts: combination.evaluate_by_node(counts).get_column(0))


degree = from_node_counts(lambda counts: counts.degree)
wedge_ends = from_node_counts(lambda counts: counts.wedge_ends)
triangles = from_node_counts(lambda counts: counts.node_triangles)
cycles = from_node_counts(lambda counts: counts.node_cycles)
diamond_tips = from_node_counts(lambda counts: counts.diamond_tips)
cliques = from_node_counts(lambda counts: counts.node_cliques)
edge_triangles = from_edge_counts(lambda counts: counts.edge_triangles)
edge_cycles = from_edge_counts(lambda counts: counts.edge_cycles)
edge_cliques = from_edge_counts(lambda counts: counts.edge_cliques)
low_degree = from_edge_counts(lambda counts: counts.low_degree)
high_degree = from_edge_counts(lambda counts: counts.high_degree)
# Per edge, the triangles on it with a tail at the apex, or with a second triangle on another side.
apex_tails = from_edge_counts(lambda counts: counts.triangle_extensions[0])
apex_triangles = from_edge_counts(lambda counts: counts.triangle_extensions[1])

# Two and three nodes.
EDGE = _define_orbit(0, degree)
WEDGE_END = _define_orbit(1, wedge_ends)
WEDGE_CENTER = _define_orbit(2, choose(degree, 2))
TRIANGLE = _define_orbit(3, triangles)

# Four nodes.
PATH4_END = _define_orbit(4, sum_neighbors(wedge_ends), minus={TRIANGLE: 2, WEDGE_CENTER: 2})
PATH4_INNER = _define_orbit(5, (degree - 1) * wedge_ends, minus={TRIANGLE: 2})
STAR3_LEAF = _define_orbit(6, sum_neighbors(choose(degree - 1, 2)))
STAR3_CENTER = _define_orbit(7, choose(degree, 3))
CYCLE4 = _define_orbit(8, cycles)
PAW_TAIL = _define_orbit(9, sum_neighbors(triangles), minus={TRIANGLE: 2})
PAW_SIDE = _define_orbit(10, edge_triangles * sum_neighbors(degree - 2))
PAW_CUT_NODE = _define_orbit(11, triangles * (degree - 2))
DIAMOND_TIP = _define_orbit(12, diamond_tips)
DIAMOND_BASE = _define_orbit(13, choose(edge_triangles, 2))
CLIQUE4 = _define_orbit(14, cliques)

path4_ends = _build_orbit_factor(PATH4_END)
star3_leaves = _build_orbit_factor(STAR3_LEAF)
paw_tails = _build_orbit_factor(PAW_TAIL)

# A path of five nodes.
PATH5_END = _define_orbit(
    15, sum_neighbors(path4_ends), minus={PAW_CUT_NODE: 2, CYCLE4: 2, PATH4_INNER: 1}
)
PATH5_SECOND = _define_orbit(16, (degree - 1) * path4_ends, minus={PAW_SIDE: 1, CYCLE4: 2})
PATH5_MIDDLE = _define_orbit(
    17, choose(wedge_ends, 2), minus={PAW_SIDE: 1, CYCLE4: 1, STAR3_LEAF: 1, TRIANGLE: 1}
)

# A fork: a star with three leaves, one of whose edges is subdivided.
FORK_LONG_END = _define_orbit(18, sum_neighbors(star3_leaves), minus={PAW_SIDE: 1, STAR3_CENTER: 3})
FORK_SHORT_END = _define_orbit(
    19,
    sum_neighbors((degree - 1) * wedge_ends),
    minus={PAW_SIDE: 1, PAW_TAIL: 2, PATH4_INNER: 1, PATH4_END: 1, TRIANGLE: 4},
)
FORK_INNER = _define_orbit(20, (degree - 1) * star3_leaves, minus={PAW_SIDE: 1})
FORK_CENTER = _define_orbit(21, choose(degree - 1, 2) * wedge_ends, minus={PAW_CUT_NODE: 2})

# A star with four leaves.
STAR4_LEAF = _define_orbit(22, sum_neighbors(choose(degree - 1, 3)))
STAR4_CENTER = _define_orbit(23, choose(degree, 4))

# A bull: a triangle with tails at two nodes.
BULL_TAIL = _define_orbit(
    24,
    sum_neighbors(_build_orbit_factor(PAW_SIDE)),
    minus={DIAMOND_TIP: 2, PAW_CUT_NODE: 2, PAW_SIDE: 1},
)
BULL_APEX = _define_orbit(
    25, sum_opposite_edges((low_degree - 2) * (high_degree - 2)), minus={DIAMOND_TIP: 1}
)
BULL_CUT_NODE = _define_orbit(
    26, (degree - 2) * edge_triangles * sum_neighbors(degree - 2), minus={DIAMOND_BASE: 2}
)

# A tadpole: a triangle with a pendant path of two edges.
TADPOLE_END = _define_orbit(27, sum_neighbors(paw_tails), minus={DIAMOND_BASE: 2, PAW_CUT_NODE: 1})
TADPOLE_INNER = _define_orbit(28, (degree - 1) * paw_tails, minus={DIAMOND_TIP: 2})
TADPOLE_SIDE = _define_orbit(
    29,
    edge_triangles * sum_neighbors(wedge_ends),
    minus={DIAMOND_BASE: 2, DIAMOND_TIP: 2, PAW_CUT_NODE: 2, PAW_SIDE: 1, TRIANGLE: 4},
)
TADPOLE_CUT_NODE = _define_orbit(
    30, triangles * wedge_ends, minus={DIAMOND_BASE: 2, PAW_SIDE: 1, TRIANGLE: 2}
)

# A cricket: a triangle with two tails at one node.
CRICKET_TAIL = _define_orbit(
    31, sum_neighbors(triangles * (degree - 2)), minus={PAW_SIDE: 1, PAW_TAIL: 1}
)
CRICKET_SIDE = _define_orbit(32, edge_triangles * sum_neighbors(choose(degree - 2, 2)))
CRICKET_CUT_NODE = _define_orbit(33, triangles * choose(degree - 2, 2))

# A cycle of five nodes.
CYCLE5 = _define_orbit(34, from_node_counts(lambda counts: counts.node_five_cycles))

# A banner: a four-cycle with a tail.
BANNER_TAIL = _define_orbit(35, sum_neighbors(cycles), minus={DIAMOND_BASE: 1, CYCLE4: 2})
BANNER_OPPOSITE = _define_orbit(
    36, from_node_counts(lambda counts: counts.cycle_extensions[0]), minus={DIAMOND_BASE: 1}
)
BANNER_SIDE = _define_orbit(37, edge_cycles * sum_neighbors(degree - 2), minus={DIAMOND_TIP: 2})
BANNER_CUT_NODE = _define_orbit(38, cycles * (degree - 2), minus={DIAMOND_BASE: 1})

# A dart: a diamond with a tail at one end of its base.
DART_TAIL = _define_orbit(
    39, sum_neighbors(_build_orbit_factor(DIAMOND_BASE)), minus={DIAMOND_BASE: 1, DIAMOND_TIP: 2}
)
DART_TIP = _define_orbit(
    40, {sum_opposite_edges((edge_triangles - 1) * (d - 3)): 1 for d in (low_degree, high_degree)}
)
DART_BASE = _define_orbit(41, choose(edge_triangles, 2) * sum_neighbors(degree - 3))
DART_CUT_NODE = _define_orbit(42, choose(edge_triangles, 2) * (degree - 3))

# A bowtie: two triangles at one node.
BOWTIE_SIDE = _define_orbit(
    43, edge_triangles * sum_neighbors(triangles - 1), minus={DIAMOND_BASE: 2, DIAMOND_TIP: 2}
)
BOWTIE_CENTER = _define_orbit(44, choose(triangles, 2), minus={DIAMOND_BASE: 1})

# A kite: a diamond with a tail at a tip.
KITE_TAIL = _define_orbit(45, sum_neighbors(diamond_tips), minus={CLIQUE4: 3, DIAMOND_BASE: 2})
KITE_TIP = _define_orbit(46, sum_opposite_edges(apex_tails), minus={CLIQUE4: 3, PAW_CUT_NODE: 1})
KITE_CUT_NODE = _define_orbit(47, diamond_tips * (degree - 2), minus={CLIQUE4: 3})
KITE_BASE = _define_orbit(48, (edge_triangles - 1) * apex_tails, minus={CLIQUE4: 6})

# The biclique K(2,3): a pair of nodes, and a triple of their common neighbors.
BICLIQUE_TRIPLE = _define_orbit(49, from_node_counts(lambda counts: counts.bicliques[0]))
BICLIQUE_PAIR = _define_orbit(
    50,
    {
        from_node_counts(lambda counts: counts.bicliques[1]): 1,
        from_node_counts(lambda counts: counts.bicliques[2]): 2**32,
    },
)

# A house: a four-cycle and a triangle that share an edge.
HOUSE_BASE = _define_orbit(
    51,
    from_node_counts(lambda counts: counts.cycle_extensions[1]),
    minus={DIAMOND_BASE: 2, DIAMOND_TIP: 2},
)
HOUSE_APEX = _define_orbit(52, sum_opposite_edges(edge_cycles), minus={DIAMOND_BASE: 2})
HOUSE_SHARED = _define_orbit(
    53, edge_cycles * edge_triangles, minus={DIAMOND_BASE: 2, DIAMOND_TIP: 2}
)

# A book: three triangles on one edge.
BOOK_PAGE = _define_orbit(54, sum_opposite_edges(choose(edge_triangles - 1, 2)))
BOOK_SPINE = _define_orbit(55, choose(edge_triangles, 3))

# A four-clique with a tail.
TAILED_CLIQUE_TAIL = _define_orbit(56, sum_neighbors(cliques), minus={CLIQUE4: 3})
TAILED_CLIQUE_SIDE = _define_orbit(57, edge_cliques * sum_neighbors(degree - 3))
TAILED_CLIQUE_CUT_NODE = _define_orbit(58, cliques * (degree - 3))

# A gem: a hub joined to a path of four nodes, which is a triangle with triangles on two sides.
GEM_END = _define_orbit(59, sum_opposite_edges(apex_triangles), minus={CLIQUE4: 6, DIAMOND_BASE: 2})
GEM_HUB = _define_orbit(
    61, from_node_counts(lambda counts: counts.triangle_strips), minus={CLIQUE4: 3}
)
GEM_INNER = _define_orbit(
    60, (edge_triangles - 1) * apex_triangles, minus={GEM_HUB: 2, CLIQUE4: 12}
)

# A bridged diamond: a diamond with a fifth node, the bridge, adjacent to both tips.
BRIDGE = _define_orbit(
    62, from_node_counts(lambda counts: counts.bridged_diamonds[0]), minus={DIAMOND_BASE: 1}
)
BRIDGED_TIP = _define_orbit(
    63, from_node_counts(lambda counts: counts.bridged_diamonds[1]), minus={DIAMOND_TIP: 2}
)
BRIDGED_BASE = _define_orbit(
    64, from_edge_counts(lambda counts: counts.bridged_diamonds[2]), minus={DIAMOND_BASE: 2}
)

# A four-clique and a triangle that share an edge.
CLIQUE_TRIANGLE_APEX = _define_orbit(65, sum_opposite_edges(edge_cliques), minus={CLIQUE4: 3})
CLIQUE_TRIANGLE_BASE = _define_orbit(66, from_node_counts(lambda counts: counts.clique_pairs[2]))
CLIQUE_TRIANGLE_SHARED = _define_orbit(67, edge_cliques * (edge_triangles - 2))

# A wheel: a hub joined to a four-cycle.
WHEEL_RIM = _define_orbit(68, from_node_counts(lambda counts: counts.wheels[0]))
WHEEL_HUB = _define_orbit(69, from_node_counts(lambda counts: counts.wheels[1]))

# Two four-cliques that share a triangle (a five-clique minus an edge), and the five-clique.
CLIQUE_PAIR_APEX = _define_orbit(70, from_node_counts(lambda counts: counts.clique_pairs[1]))
CLIQUE_PAIR_SHARED = _define_orbit(71, from_node_counts(lambda counts: counts.clique_pairs[0]))
CLIQUE5 = _define_orbit(72, from_node_counts(lambda counts: counts.count_cliques_by_node(5)))
