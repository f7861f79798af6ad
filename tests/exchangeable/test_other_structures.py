import itertools
import math
from collections import Counter
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nx_exchangeable as nxe

DUPLEX = [(1, 0), (0, 1), (1, 1)]


def compute_multidegrees(M):
    return {v: Counter(frozenset(layers) for layers in M[v].values()) for v in M}


def test_bipartite_nodes_have_bipartite_attribute():
    B = nxe.exchangeable_bipartite(30, 20, {2: 1}, {3: 1}, seed=1)
    assert [node_set for _, node_set in B.nodes(data="bipartite")] == [0] * 30 + [1] * 20
    assert all(u < 30 <= v for u, v in B.edges)


def test_bipartite_degree_sum_mismatch_error_suggests_m():
    with pytest.raises(nxe.ParameterError, match=r"2000 .* 6000.* m=333"):
        nxe.exchangeable_bipartite(1000, 1000, stats.poisson(2), stats.poisson(6))


def test_bipartite_infers_m_from_distributions():
    assert len(nxe.exchangeable_bipartite(1000, None, stats.poisson(2), stats.poisson(6))) == 1333
    assert len(nxe.exchangeable_bipartite(2, None, {5: 1}, {1: 1})) == 12
    assert len(nxe.exchangeable_bipartite(3, None, {1: 1}, nxe.fixed_degrees([2, 1]))) == 5


@pytest.mark.parametrize("num_edges", [None, "free"])
def test_bipartite_fixed_top_degrees_determine_num_edges(num_edges):
    top = nxe.fixed_degrees([2] * 995 + [3] * 5)
    B = nxe.exchangeable_bipartite(1000, 500, top, stats.poisson(4), num_edges=num_edges)
    assert B.number_of_edges() == 2005


def test_bipartite_default_num_edges_is_inverse_variance_weighted():
    # 2000 with variance 2000, and 2020 with variance 1010 * 2 * 9: the mean is 2001.98.
    B = nxe.BipartiteEnsemble(1000, 1010, stats.poisson(2), stats.nbinom(0.25, 1 / 9))
    assert len(B.sample(1, np.ndarray)) == 2002


@given(st.lists(st.lists(st.booleans(), min_size=6, max_size=6), min_size=1, max_size=7))
def test_bipartite_preserves_biadjacency_matrix_margins(matrix):
    rows, columns = np.sum(matrix, axis=1), np.sum(matrix, axis=0)
    distributions = nxe.fixed_degrees(rows), nxe.fixed_degrees(columns)
    B = nxe.exchangeable_bipartite(len(rows), 6, *distributions, seed=1)
    assert [k for _, k in B.degree] == [*rows, *columns]


def test_multiplex_supports_forty_layers():
    M = nxe.exchangeable_multiplex(200, [{2: 1}] * 40, seed=1)
    assert Counter(key for _, _, key in M.edges(keys=True)) == dict.fromkeys(range(40), 200)
    assert all(key == layer for _, _, key, layer in M.edges(keys=True, data="layer"))
    all_layers, last_layer = (1,) * 40, (0,) * 39 + (1,)
    M = nxe.exchangeable_multiplex(200, {all_layers: {1: 1}, last_layer: {2: 1}}, seed=1)
    assert compute_multidegrees(M)[0] == {frozenset(range(40)): 1, frozenset([39]): 2}


@given(st.lists(st.integers(0, 7), min_size=21, max_size=21).filter(any))
def test_multiplex_preserves_observed_multidegrees(layer_masks):
    layers = [nx.empty_graph(7) for _ in range(3)]
    for pair, layer_mask in zip(itertools.combinations(range(7), 2), layer_masks, strict=True):
        for index, layer in enumerate(layers):
            layer.add_edges_from([pair] * (layer_mask >> index & 1))
    M = nxe.from_layers(layers)
    sample = nxe.exchangeable_multiplex(7, nxe.fixed_degrees(M), seed=1)
    assert compute_multidegrees(sample) == compute_multidegrees(M)


def test_multiplex_accepts_num_edges_per_type():
    distributions = dict.fromkeys(DUPLEX, stats.poisson(2))
    for num_edges in [90, None, 30], {(1, 1): 30, (1, 0): 90}:
        rows = nxe.exchangeable_multiplex(
            100, distributions, num_edges=num_edges, create_using=np.ndarray
        )
        assert np.bincount(rows[:, 2]).tolist() == [120, 130]


def test_link_probability_matches_multilink_densities():
    typed = nxe.MultiplexEnsemble(101, {(1, 0): {2: 1}, (1, 1): {4: 1}})
    assert [typed.link_probability(multilink=t) for t in DUPLEX] == pytest.approx([0.02, 0, 0.04])
    assert typed.link_probability() == pytest.approx(0.06)
    layers = nxe.MultiplexEnsemble(101, [{2: 1}, {4: 1}])
    assert layers.link_probability(multilink=(1, 1)) == pytest.approx(0.02 * 0.04)
    assert layers.link_probability() == pytest.approx(1 - 0.98 * 0.96)


@pytest.mark.parametrize(
    ("distribution", "options", "message"),
    [
        ({1: 1}, {}, "multilinks="),
        ([], {}, "at least one layer"),
        ({(0, 0): {1: 1}}, {}, "at least one 1"),
        ({(1, 0): {1: 1}, (1,): {1: 1}}, {}, "every layer"),
        ({(1, 1): 1}, {"multilinks": DUPLEX}, "3 degree.*got 2"),
        ({(1, 1): 1}, {"multilinks": [(1, 0), (1, 0)]}, "twice"),
        ([{1: 1}] * 2, {"num_edges": 10}, "each of the 2"),
    ],
)
def test_multiplex_rejects_invalid_arguments(distribution, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.exchangeable_multiplex(20, distribution, **options)


def test_overconstrained_num_edges_error_suggests_valid_alternatives():
    rows = np.random.default_rng(1).poisson(1, (120, 31))
    rows[0] += rows.sum(axis=0) % 2
    types = list(itertools.product([0, 1], repeat=5))[1:]
    sample_multiplex = partial(nxe.exchangeable_multiplex, 120, multilinks=types, seed=1)
    with pytest.raises(nxe.ParameterError, match=r"overconstrained.*'free'.*fixed_degrees"):
        sample_multiplex(nxe.empirical(rows), num_edges=rows.sum(axis=0) // 2)
    assert len(sample_multiplex(nxe.empirical(rows), num_edges="free")) == 120
    assert len(sample_multiplex(nxe.fixed_degrees(rows))) == 120


def test_multiplex_rejects_types_exceeding_available_pairs():
    with pytest.raises(nxe.UnfeasibleError):
        nxe.MultiplexEnsemble(4, nxe.fixed_degrees([(2, 2)] * 4), multilinks=DUPLEX[:2])


@pytest.mark.parametrize("dimension", [1, 2, 3, 6])
def test_skeleton_edges_equal_simplex_faces(dimension):
    K = nxe.exchangeable_simplicial_complex(84, {2: 1}, dimension, seed=1)
    simplices = nxe.simplices(K)
    assert Counter(itertools.chain(*simplices)) == dict.fromkeys(range(84), 2)
    faces = {frozenset(pair) for s in simplices for pair in itertools.combinations(s, 2)}
    assert set(map(frozenset, K.edges)) == faces


@given(st.sets(st.frozensets(st.integers(0, 7), min_size=3, max_size=3), min_size=1, max_size=50))
def test_complex_preserves_observed_degrees(triangles):
    distribution = nxe.fixed_degrees(nxe.from_simplices(triangles, nodes=range(8)))
    sample = nxe.simplices(nxe.exchangeable_simplicial_complex(8, distribution, seed=1))
    assert Counter(itertools.chain(*set(sample))) == Counter(itertools.chain(*triangles))


@pytest.mark.parametrize("degrees", [[3, 3, 3, 0], [4, 4, 2, 1, 1], [3, 3, 3, 3, 3, 1]])
def test_complex_rejects_unrealizable_degrees(degrees):
    with pytest.raises(nxe.UnfeasibleError):
        nxe.exchangeable_simplicial_complex(len(degrees), nxe.fixed_degrees(degrees), seed=1)


def test_complex_uses_mean_of_unbounded_distribution_over_full_support():
    n = 3000
    degrees = np.arange(1, math.comb(n - 1, 2) + 1, dtype=float)
    expected_count = n * (degrees**-1.2).sum() / (degrees**-2.2).sum() / 3
    ensemble = nxe.SimplicialEnsemble(n, nxe.power_law(2.2))
    assert ensemble.link_probability() * math.comb(n, 3) == pytest.approx(round(expected_count))


def test_entropy_equals_log_complex_count():
    K = nxe.from_simplices([(0, 1, 2), (3, 4, 5)])
    assert nxe.SimplicialEnsemble(6, {1: 1}).entropy(K) == pytest.approx(math.log(10))


def test_multiplex_supports_many_types_with_free_num_edges():
    distributions = dict.fromkeys(map(tuple, np.eye(20, dtype=int)), stats.poisson(1))
    rows = nxe.exchangeable_multiplex(
        1000, distributions, num_edges="free", seed=1, create_using=np.ndarray
    )
    assert np.bincount(rows[:, 2]) == pytest.approx([500] * 20, abs=70)


def test_high_dimensional_complex_bounds_degrees_by_simplex_count():
    rows = nxe.SimplicialEnsemble(200, nxe.power_law(2.5), 40).sample(1, np.ndarray)
    assert rows.shape == (9, 41)


def test_unrealizable_heavy_tail_error_names_k_max():
    with pytest.raises(nxe.UnfeasibleError, match="k_max"):
        nxe.exchangeable_simplicial_complex(200, nxe.power_law(1.5), seed=1)
