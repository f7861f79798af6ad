"""Products of local counts, the expressions in which `formulas` is written.

A product has a value at each node v. If it reads edges or neighbors, the value is a sum over the
edges of v: ``edge_triangles * sum_neighbors(degree - 2)`` is Σ t(uv) (d(u) - 2) over the neighbors
u of v. No intermediate arrays are allocated, and the kernel multiplies and adds in 128 bits.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels import products as compiled
from ..core.network import IntArray
from ..core.threads import run_over_range
from .local_counts import LocalCounts
from .node_ranges import run_over_nodes

# Where a factor is read: at the node, a neighbor, the edge to that neighbor, or the edge opposite
# the node in a triangle.
_NODE, _NEIGHBOR, _EDGE, _OPPOSITE_EDGE = range(4)

type _CountGetter = Callable[[LocalCounts], IntArray]


class _Factor(NamedTuple):
    getter: _CountGetter
    scope: int
    offset: int = 0


@dataclass(frozen=True)
class Product:
    """Up to four ``factors``, and a ``divisor`` that divides their value exactly at every node."""

    factors: tuple[_Factor, ...]
    divisor: int = 1

    def __sub__(self, value: int) -> Product:
        (factor,) = self.factors
        return Product((factor._replace(offset=factor.offset - value),), self.divisor)

    def __mul__(self, other: Product) -> Product:
        return Product(self.factors + other.factors, self.divisor * other.divisor)

    def __truediv__(self, divisor: int) -> Product:
        return Product(self.factors, self.divisor * divisor)

    def sum_over_nodes(self, local_counts: LocalCounts) -> int:
        """Sum the product over all nodes. No factor may read opposite edges."""
        factors = [(getter(local_counts), scope, offset) for getter, scope, offset in self.factors]
        graph = local_counts.graph
        if graph.num_threads == 1:  # fast path for many small graphs
            return compiled.sum_product(graph, factors) // self.divisor
        length = len(graph.low if any(f.scope != _NODE for f in self.factors) else graph.degree)
        sums = run_over_range(graph.num_threads, length, compiled.sum_product, graph, factors)
        return sum(sums) // self.divisor


def from_node_counts(getter: _CountGetter) -> Product:
    """Return a per-node count, read at the node itself."""
    return Product((_Factor(getter, _NODE),))


def from_edge_counts(getter: _CountGetter) -> Product:
    """Return a per-edge count, summed over the node's edges."""
    return Product((_Factor(getter, _EDGE),))


def sum_neighbors(product: Product) -> Product:
    """Return a product of per-node counts, summed over the node's neighbors."""
    return _replace_scope(product, _NEIGHBOR)


def sum_opposite_edges(product: Product) -> Product:
    """Return a product of per-edge counts, summed over the opposite edge of each triangle."""
    return _replace_scope(product, _OPPOSITE_EDGE)


def choose(count: Product, k: int) -> Product:
    """Return the binomial coefficient C(``count``, ``k``)."""
    factors = [factor for i in range(k) for factor in (count - i).factors]
    return Product(tuple(factors), math.factorial(k))


def _replace_scope(product: Product, scope: int) -> Product:
    return Product(tuple(f._replace(scope=scope) for f in product.factors), product.divisor)


class CountTable(NamedTuple):
    """A matrix of ``counts``. A column that overflows int64 is valid only in the dict."""

    counts: IntArray
    #: Keyed by column index, as Python ints.
    overflow_columns: dict[int, NDArray[np.object_]]

    def get_column(self, index: int) -> NDArray[Any]:
        return self.overflow_columns.get(index, self.counts[:, index])


class LinearCombination:
    """Columns that are weighted sums of ``products``. ``weights`` has one row per product."""

    def __init__(self, products: Sequence[Product], weights: IntArray) -> None:
        nonzero_rows = np.flatnonzero(weights.any(axis=1)).tolist()
        self._products, self._weights = [products[i] for i in nonzero_rows], weights[nonzero_rows]
        factors = [factor for product in self._products for factor in product.factors]
        # Counts of denser patterns come first, because computing them may also cache the others.
        self._getters = list(dict.fromkeys(factor.getter for factor in factors))[::-1]
        self._reads_opposite_edges = any(factor.scope == _OPPOSITE_EDGE for factor in factors)

    def evaluate_by_node(
        self, local_counts: LocalCounts, row_indices: NDArray[np.int32] | None = None
    ) -> CountTable:
        """Evaluate one row per node: in rank order, or at ``row_indices[rank]`` if provided."""
        arrays = {getter: getter(local_counts) for getter in self._getters}
        terms = [
            ([(arrays[getter], scope, offset) for getter, scope, offset in p.factors], p.divisor)
            for p in self._products
        ]
        triangle_lists = local_counts.triangle_lists if self._reads_opposite_edges else None
        counts = np.empty((len(local_counts.degree), self._weights.shape[1]), np.int64)
        arguments = local_counts.graph, triangle_lists, terms, self._weights, row_indices, counts
        overflows = run_over_nodes(local_counts.graph, compiled.combine_products, *arguments)
        return _build_count_table(counts, overflows)


def _build_count_table(
    counts: IntArray, overflows: Iterable[list[tuple[int, int, int]]]
) -> CountTable:
    overflow_columns = {}
    for entries in overflows:
        for row, column, count in entries:
            if column not in overflow_columns:
                overflow_columns[column] = counts[:, column].astype(object)
            overflow_columns[column][row] = count
    return CountTable(counts, overflow_columns)
