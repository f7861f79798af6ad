"""The kernels reject arguments that would cause out-of-bounds memory accesses."""

import math

import numpy as np
import pytest

from nx_exchangeable._kernels import (
    cliques,
    cycles,
    motif_sums,
    products,
    roles,
    subgraph_search,
    triangles,
    typed_counts,
    typed_graph,
    wheels_and_clique_pairs,
)
from nx_exchangeable._kernels.ranking import RankedGraph
from nx_exchangeable._kernels.triangle_lists import TriangleLists

EDGES = np.array([[0, 1], [0, 2], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 3]])
GRAPH = RankedGraph(EDGES, 7)
EDGE_TRIANGLES = triangles.count_edge_triangles(GRAPH)
NODE_TRIANGLES = motif_sums.sum_incident_edges(GRAPH, EDGE_TRIANGLES) // 2


def combine_single_product(row_indices, table_shape):
    terms = [([(NODE_TRIANGLES, 0, 0)], 1)]
    products.combine_products(
        GRAPH, None, terms, np.ones((1, 1), np.int64), row_indices, np.zeros(table_shape, np.int64)
    )


@pytest.mark.parametrize(
    "kernel", [RankedGraph, lambda edges, n: cliques.count_independent_sets(edges, n, 2)]
)
@pytest.mark.parametrize(
    ("edges", "num_nodes", "message"),
    [
        (EDGES, 6, r"\(5, 6\) is out of range for num_nodes=6"),
        (np.array([[7, 7]]), 7, "out of range for num_nodes=7"),
        (np.array([[-1, 0]]), 7, "out of range for num_nodes=7"),
        (np.array([[0, 2**32]]), 7, "out of range for num_nodes=7"),
        (EDGES, -1, "must be in .*; got num_nodes=-1"),
        (EDGES, 2**62, f"must be in .*; got num_nodes={2**62}"),
        (EDGES.reshape(-1, 1), 7, "edges must be an array with 2 columns"),
        (None, 7, "edges must be an array with 2 columns"),
    ],
)
def test_kernels_reject_invalid_edges_or_num_nodes(kernel, edges, num_nodes, message):
    with pytest.raises(ValueError, match=message):
        kernel(edges, num_nodes)


@pytest.mark.parametrize(
    ("call", "length"),
    [
        (lambda values: motif_sums.compute_dot_product(NODE_TRIANGLES, values), 7),
        (lambda values: products.sum_product(GRAPH, [(values, 0, 0)]), 7),
        (lambda values: products.sum_product(GRAPH, [(values, 2, 0)]), 8),
        (lambda values: roles.sum_by_direction(GRAPH, values, np.zeros((3, 7), np.int64)), 7),
        (lambda values: roles.count_triangle_roles(GRAPH, values), 27),
        (lambda values: cycles.count_cycle_extensions(GRAPH, values), 8),
        (lambda values: triangles.count_triangle_extensions(GRAPH, values, EDGE_TRIANGLES), 7),
        (lambda values: motif_sums.sum_incident_edges(GRAPH, values), 8),
        (lambda values: triangles.count_diamond_tips(GRAPH, values), 8),
        (lambda values: triangles.count_triangle_strips(GRAPH, values), 8),
        (lambda values: TriangleLists(GRAPH, values, NODE_TRIANGLES), 8),
        (lambda values: TriangleLists(GRAPH, EDGE_TRIANGLES, values), 7),
    ],
)
def test_kernels_reject_wrong_array_length(call, length):
    for values in np.zeros(length - 1, np.int64), np.zeros(length + 1, np.int64), None:
        with pytest.raises(ValueError, match=f"an array of {length} values"):
            call(values)


@pytest.mark.parametrize(
    "corrupt", [np.zeros_like, np.negative, np.flip, lambda counts: counts + 2**62]
)
def test_triangle_lists_rejects_wrong_triangle_counts(corrupt):
    wrong_edge_counts = corrupt(EDGE_TRIANGLES).copy(), NODE_TRIANGLES
    wrong_node_counts = EDGE_TRIANGLES, corrupt(NODE_TRIANGLES).copy()
    for counts in wrong_edge_counts, wrong_node_counts:
        with pytest.raises(ValueError, match="triangles"):
            TriangleLists(GRAPH, *counts)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cliques.count_cliques(GRAPH, 2, False), "size must be >= 3; got 2"),
        (
            lambda: roles.count_triangle_roles(GRAPH, np.full(27, 15)),
            "role_indices must be in 0..14",
        ),
        (lambda: products.sum_product(GRAPH, [(NODE_TRIANGLES, 0, 0)] * 5), "1 to 4 factors"),
        (lambda: products.sum_product(GRAPH, [(EDGE_TRIANGLES, 3, 0)]), "must not have scope 3"),
        (
            lambda: products.sum_product(GRAPH, [(EDGE_TRIANGLES, 4, 0)]),
            "scope of a factor must be in 0..3; got 4",
        ),
        (
            lambda: combine_single_product(np.arange(1, 8, dtype=np.int32), (7, 1)),
            "row_indices must be in 0..6; got 7",
        ),
        (lambda: combine_single_product(None, (6, 1)), "table must have shape"),
        (lambda: cliques.count_independent_sets(EDGES, 7, 1), "size must be in .*; got 1"),
        (lambda: cliques.count_independent_sets(EDGES, 7, 8), "size must be in .*; got 8"),
        (lambda: motif_sums.count_stars(np.array([-1, 1]), -1), "got arms=-1"),
        (lambda: motif_sums.count_stars(np.array([2**62, 1]), 2), f"maximum degree {2**62}"),
    ],
)
def test_kernels_reject_out_of_range_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "kernel",
    [
        cycles.count_edge_four_cycles,
        lambda lists: wheels_and_clique_pairs.count_wheels(lists, False),
    ],
)
@pytest.mark.parametrize("invalid_graph", [None, EDGES])
def test_kernels_reject_non_graph_argument(kernel, invalid_graph):
    with pytest.raises((TypeError, AttributeError)):
        kernel(invalid_graph)


def test_graph_arrays_are_read_only():
    lists = TriangleLists(GRAPH, EDGE_TRIANGLES, NODE_TRIANGLES)
    for array in GRAPH.low, GRAPH.high, GRAPH.direction_bits, lists.base_starts, lists.base_edges:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 99
    with pytest.raises(AttributeError, match="not writable"):
        GRAPH.low = EDGES


DIGRAPH_CODEC = typed_graph.PatternCodec([0, 2, 1, 3], 1)
TYPED_GRAPH = typed_graph.TypedGraph(GRAPH, DIGRAPH_CODEC, GRAPH.direction_bits, np.zeros(7, int))
ALL_EDGE_CODES, ALL_COLORS = np.ones((2, 2, 4), bool), np.ones((2, 1), bool)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: typed_graph.PatternCodec([0, 2], 1), "reverse_codes must be"),
        (lambda: typed_graph.PatternCodec([0, 1], 2**30), "must fit in 24 bits"),
        (
            lambda: typed_graph.TypedGraph(
                GRAPH, DIGRAPH_CODEC, GRAPH.direction_bits[1:], np.zeros(7, int)
            ),
            "edge_codes must be an array of 8 values",
        ),
        (
            lambda: typed_graph.TypedGraph(
                GRAPH, DIGRAPH_CODEC, GRAPH.direction_bits + 3, np.zeros(7, int)
            ),
            "edge_codes must be .* in 0..3",
        ),
        (
            lambda: typed_graph.TypedGraph(
                GRAPH, DIGRAPH_CODEC, GRAPH.direction_bits, np.ones(7, int)
            ),
            "colors must be .* in 0..0",
        ),
        (
            lambda: typed_graph.find_edge_indices(GRAPH, EDGES.reshape(-1, 1)),
            "pairs must be an array with 2 columns",
        ),
        (lambda: typed_counts.count_patterns(TYPED_GRAPH, 5, [], False, id), "got size=5"),
        (
            lambda: typed_counts.count_few_type_patterns(
                GRAPH, DIGRAPH_CODEC, GRAPH.direction_bits[1:], 4, [], False, id
            ),
            "edge_codes must be an array of 8 values; got 7",
        ),
        (
            lambda: typed_counts.count_few_type_patterns(
                GRAPH, DIGRAPH_CODEC, 0 * GRAPH.direction_bits, 4, [], False, id
            ),
            "edge_codes must be in 1..3; got 0",
        ),
        (
            lambda: subgraph_search.SubgraphSearch(
                TYPED_GRAPH, ALL_EDGE_CODES, ALL_COLORS, np.array([-1, -1])
            ),
            "must describe a connected pattern",
        ),
    ],
)
def test_typed_kernels_reject_invalid_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("bits", [5, 14, 15, 16, 21, 29])
@pytest.mark.parametrize("weight", [-3, 2**14])
def test_products_are_exact_below_and_above_64_bits(bits, weight):
    values = np.random.default_rng(bits).integers(2**bits, size=7) * (np.arange(7) > 0)
    for sign in 1, -1:
        factors = [(sign * values, 1, -offset) for offset in range(3)]
        factors += [(values, 0, 1)] * (bits < 29)
        expected = np.zeros(7, object)
        for u, v in zip(GRAPH.low, GRAPH.high, strict=True):
            for endpoints in (u, v), (v, u):
                expected[endpoints[0]] += math.prod(
                    int(x[endpoints[scope]]) + d for x, scope, d in factors
                )
        assert products.sum_product(GRAPH, factors) == expected.sum()
        table = np.zeros((7, 1), np.int64)
        overflows = products.combine_products(
            GRAPH, None, [(factors, 6)], np.array([[weight]]), None, table
        )
        actual = dict(enumerate(table[:, 0].tolist()))
        actual |= {row: count for row, _, count in overflows}
        assert actual == dict(enumerate(expected // 6 * weight))
