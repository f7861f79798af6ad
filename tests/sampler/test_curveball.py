"""Curveball trades preserve the uniform distribution, and are selected where they are faster."""

from collections import Counter
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable._kernels.curveball import pack_entries, run_curveball_trades
from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.core.network import create_empty_edges
from nx_exchangeable.sampler.constraints import FixedPairs, NodeGroups
from nx_exchangeable.sampler.mixing.chain_length import ChainLengthEstimator
from nx_exchangeable.sampler.moves.curveball import (
    CurveballMatrix,
    CurveballTrades,
    count_trades_per_round,
)
from nx_exchangeable.sampler.target import Target
from tests.assertions import SIGNIFICANCE_LEVEL, assert_interruptible, compute_chi_square_pvalue


def build_target(schema, edges, fixed_pairs=None, groups=None):
    edges = np.array(edges)
    return Target(
        schema,
        schema.compute_degrees(edges, [len(edges)]),
        [len(edges)],
        fixed_pairs and FixedPairs(np.array(fixed_pairs), create_empty_edges()),
        None if groups is None else NodeGroups(groups, groups[edges]),
    )


def sample_by_trades(target, edges, rounds, count):
    matrix, rng = CurveballMatrix(target), np.random.default_rng(1)
    bits = matrix.pack_edges(np.array(edges))
    return [matrix.run_trades(bits, rounds, rng)[0] for _ in range(count)]


GRAPH = (
    EdgeSchema(6),
    list(combinations(range(6), 2)),
    [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)],
)
DIGRAPH = (
    EdgeSchema.create_directed(5),
    list(permutations(range(5), 2)),
    [(0, 1), (0, 2), (1, 2), (2, 3), (4, 0)],
)
HUB = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (5, 6)]
BIPARTITE = [(0, 4), (0, 5), (1, 4), (2, 5), (2, 6), (3, 6)]


@pytest.mark.parametrize(
    ("schema", "possible", "edges", "fixed_pairs"),
    [
        (*GRAPH, None),
        (*GRAPH, [(1, 5)]),
        (EdgeSchema(7), list(combinations(range(7), 2)), HUB, None),
        (*DIGRAPH, None),
        (EdgeSchema.create_bipartite(7), list(product(range(4), range(4, 7))), BIPARTITE, None),
        (EdgeSchema.create_bipartite(7), list(product(range(4), range(4, 7))), BIPARTITE, [(1, 6)]),
    ],
)
def test_trades_match_uniform_distribution(schema, possible, edges, fixed_pairs):
    target = build_target(schema, edges, fixed_pairs)
    expected = {
        frozenset(other): 1
        for other in combinations(set(possible) - set(fixed_pairs or ()), len(edges))
        if np.array_equal(build_target(schema, other).degrees, target.degrees)
    }
    outcomes = [
        frozenset(map(tuple, rows.tolist())) for rows in sample_by_trades(target, edges, 60, 6000)
    ]
    assert set(outcomes) == set(expected)
    assert compute_chi_square_pvalue(outcomes, expected) > SIGNIFICANCE_LEVEL
    assert (
        compute_chi_square_pvalue(outcomes, {**expected, frozenset(edges): 2}) < SIGNIFICANCE_LEVEL
    )


def test_hub_gets_more_trades_per_round():
    counts = count_trades_per_round(build_target(EdgeSchema(8), HUB))
    assert counts.tolist() == [2, 1, 1, 1, 1, 1, 1, 0]


def test_round_within_groups_is_reversible():
    """Trades in the two groups do not commute, so a fixed order of the groups would not be."""
    edges = [(0, 1), (1, 3), (2, 4), (2, 5), (3, 5)]
    groups = np.array([0, 0, 0, 1, 1, 1])
    target = build_target(EdgeSchema(6), edges, groups=groups)

    def count_states_after_round(start):
        samples = sample_by_trades(target, sorted(start), 1, 2000)
        return Counter(frozenset(map(tuple, np.sort(rows).tolist())) for rows in samples)

    start = frozenset(edges)
    for end, forward_count in count_states_after_round(start).items():
        backward_count = count_states_after_round(end)[start]
        assert (
            stats.binomtest(forward_count, forward_count + backward_count).pvalue
            > SIGNIFICANCE_LEVEL
        )


def test_trades_within_groups_preserve_block_edge_counts():
    schema, possible, edges = GRAPH
    groups = np.array([1, 0, 1, 0, 1, 1])

    def get_invariants(edges):
        return build_target(schema, edges).degrees.tolist(), sorted(
            groups[np.array(edges)].sum(axis=1)
        )

    expected = {
        frozenset(other): 1
        for other in combinations(possible, 6)
        if get_invariants(other) == get_invariants(edges)
    }
    samples = sample_by_trades(build_target(schema, edges, groups=groups), edges, 60, 3000)
    outcomes = [frozenset(map(tuple, np.sort(rows).tolist())) for rows in samples]
    assert set(outcomes) == set(expected)
    assert compute_chi_square_pvalue(outcomes, expected) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("degree", [1, 3, 12, 50, 101, 199])
def test_single_trade_splits_wide_rows_uniformly(degree):
    words = pack_entries(np.array([(column >= degree, column) for column in range(200)]), 2, 200)
    rng, trade_slots, first_rows = np.random.default_rng(1), np.arange(2, dtype=np.uint32), []
    for _ in range(4000):
        rows = words.copy()
        run_curveball_trades(
            rows, np.zeros_like(rows), trade_slots, np.array([0, 2]), False, 1, rng
        )
        first_rows.append(np.unpackbits(rows[0].view(np.uint8), bitorder="little").nonzero()[0])
    first_rows = np.array(first_rows)
    assert (
        stats.chisquare(np.bincount(first_rows.ravel(), minlength=200)).pvalue > SIGNIFICANCE_LEVEL
    )
    in_first_word = stats.hypergeom(200, degree, 64)
    expected = {count: in_first_word.pmf(count) for count in range(65)}
    assert (
        compute_chi_square_pvalue((first_rows < 64).sum(axis=1).tolist(), expected)
        > SIGNIFICANCE_LEVEL
    )


@given(st.integers(2, 150), st.floats(0.05, 0.95), st.booleans(), st.integers(0, 99))
def test_trades_preserve_degrees_and_create_no_self_loop(n, density, directed, seed):
    G = nx.gnp_random_graph(n, density, seed, directed)
    G.add_edge(0, 1)
    target = build_target(EdgeSchema.create_directed(n) if directed else EdgeSchema(n), G.edges)
    (edges,) = sample_by_trades(target, G.edges, 3, 1)
    assert np.array_equal(build_target(target.schema, edges).degrees, target.degrees)
    H = type(G)(edges.tolist())
    assert (H.size(), nx.number_of_selfloops(H)) == (G.size(), 0)


@pytest.mark.parametrize(("degree", "trades"), [(4, False), (300, True)])
def test_trades_are_selected_only_for_dense_degrees(degree, trades):
    target = Target(EdgeSchema(1000), np.full((1, 1000), degree), [500 * degree])
    move = ChainLengthEstimator(target, None, is_reused=True).create_move(is_warm_start=False)
    assert isinstance(move, CurveballTrades) == trades


@pytest.mark.parametrize("directed", [False, True])
def test_dense_null_mixes_disjoint_cliques(directed):
    """By symmetry, every pair is equally likely to be adjacent."""
    G = nx.disjoint_union_all([nx.complete_graph(40, nx.DiGraph if directed else nx.Graph)] * 3)
    null = nxe.null_model(G)
    num_within = np.array(
        [(u // 40 == v // 40).sum() for u, v in (x.T for x in null.samples(400, 1, np.ndarray))]
    )
    assert num_within.mean() == pytest.approx(
        G.size() * 39 / 119, abs=4 * num_within.std() / 400**0.5
    )


def test_ctrl_c_stops_trades():
    edges = list(nx.gnp_random_graph(100, 0.3, 1).edges)
    assert_interruptible(
        lambda: sample_by_trades(build_target(EdgeSchema(100), edges), edges, 10**12, 1)
    )
