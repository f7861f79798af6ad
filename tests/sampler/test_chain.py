"""Invariants of the compiled chain, on code paths that need large or nearly rigid inputs."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networkx.algorithms.threshold import is_threshold_sequence

import nx_exchangeable as nxe
from nx_exchangeable._kernels.chain import MAX_BITSET_NODES, Chain
from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.sampler.graphicality import is_possibly_graphical
from nx_exchangeable.sampler.initial_state import _construct_edges, match_stubs
from nx_exchangeable.sampler.mixing.rate_bounds import estimate_slack_rate
from nx_exchangeable.sampler.moves.schedule import build_type_segments
from nx_exchangeable.sampler.target import Target
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue


@pytest.mark.parametrize(
    ("schema", "degree"),
    [
        (EdgeSchema(500), 200),
        (EdgeSchema.create_directed(400), 150),
        (EdgeSchema.create_simplicial(90, 2), 1200),
    ],
)
def test_run_swaps_on_dense_network_preserves_degrees_and_simplicity(schema, degree):
    degrees = np.full((schema.num_stub_classes, schema.num_nodes), degree)
    edge_counts = schema.count_edges(degrees)
    target = Target(schema, degrees, edge_counts)
    chain = match_stubs(target, np.random.default_rng(1))
    assert chain.repair_edges(10**7)
    chain.run_swaps(build_type_segments(target, [30 * chain.num_edges]))
    edges = chain.get_edges()
    assert np.array_equal(schema.compute_degrees(edges, edge_counts), degrees)
    assert len(np.unique(edges if schema.ordered else np.sort(edges), axis=0)) == len(edges)
    assert (np.diff(np.sort(edges)) > 0).all()


def test_swaps_reject_only_parallel_edges():
    """In a regular graph of density 0.1, each of the two new pairs is free with probability 0.9."""
    G = nxe.exchangeable_graph(1001, {100: 1}, seed=1, sweeps=20)
    assert G.graph["acceptance_rate"] == pytest.approx(0.81, abs=0.003)


@given(st.integers(2, 25), st.floats(0.1, 1), st.booleans(), st.integers(0, 99))
def test_greedy_construction_realizes_graphical_degrees(n, density, directed, seed):
    G = nx.gnp_random_graph(n, density, seed, directed)
    G.add_edge(0, 1)
    schema = EdgeSchema.create_directed(n) if directed else EdgeSchema(n)
    edge_counts = [G.number_of_edges()]
    degrees = schema.compute_degrees(np.array(G.edges), edge_counts)
    rng = np.random.default_rng(seed)
    edges = _construct_edges(schema, degrees, edge_counts[0], rng).astype(np.int64)
    assert np.array_equal(schema.compute_degrees(edges, edge_counts), degrees)
    realization = type(G)(edges.tolist())
    assert (realization.number_of_edges(), nx.number_of_selfloops(realization)) == (
        edge_counts[0],
        0,
    )


def test_greedy_construction_rejects_non_graphical_degrees():
    with pytest.raises(ValueError, match="degree sequence is not graphical"):
        _construct_edges(EdgeSchema(100), np.full((1, 100), 400), 20_000, np.random.default_rng(1))


def test_slack_rate_is_infinite_only_for_threshold_graphs():
    for G in nx.graph_atlas_g()[3:209]:
        degrees = np.array([[k for _, k in G.degree]])
        is_rigid = estimate_slack_rate(Target(EdgeSchema(len(G)), degrees, [G.size()])) == np.inf
        assert is_rigid == is_threshold_sequence(degrees[0].tolist())


def test_nearly_rigid_sequence_is_sampled_uniformly():
    """A clique is joined to 7 other nodes, whose residual degrees have 7 realizations."""
    residuals, clique_size = [3, 3, 2, 2, 2, 0, 0], 12
    degrees = [k + clique_size for k in residuals]
    degrees += [clique_size - 1 + len(residuals)] * clique_size
    ensemble = nxe.GraphEnsemble(len(degrees), nxe.fixed_degrees(degrees))
    samples = [frozenset(map(frozenset, G.edges)) for G in ensemble.samples(700, seed=1)]
    assert len(set(samples)) == 7
    assert compute_chi_square_pvalue(samples, dict.fromkeys(samples, 1)) > SIGNIFICANCE_LEVEL


@given(st.integers(3, 5), st.data())
def test_is_possibly_graphical_accepts_degrees_of_any_complex(size, data):
    simplex = st.frozensets(st.integers(0, 8), min_size=size, max_size=size)
    edges = np.array([list(nodes) for nodes in data.draw(st.sets(simplex, min_size=1))])
    schema, edge_counts = EdgeSchema.create_simplicial(9, size - 1), [len(edges)]
    assert is_possibly_graphical(schema, schema.compute_degrees(edges, edge_counts), edge_counts)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("num_fixed", [0, 20])
def test_bitset_swaps_match_hash_table_swaps(directed, num_fixed):
    pairs = np.array(nx.gnm_random_graph(25, 120, 1, directed).edges, np.uint32)
    type_ranges = np.array([[0, len(pairs) - num_fixed, directed]])
    schedule = np.array([[0, type_ranges[0, 1], 0, type_ranges[0, 1], directed, 0]])
    results = []
    for node_offset in 0, MAX_BITSET_NODES:
        edges, fixed_pairs = pairs[num_fixed:] + node_offset, pairs[:num_fixed] + node_offset
        chain = Chain(edges, type_ranges, directed, np.random.default_rng(1), fixed_pairs)
        # The 100-move run uses the hash table, which the bitset run must have rebuilt.
        for num_moves in 3000, 100, 3000:
            schedule[0, -1] = num_moves
            chain.run_swaps(schedule)
        results.append((chain.num_accepted, (chain.get_edges() - node_offset).tolist()))
    assert results[0] == results[1]
    assert results[0][0] > 500
