import math
import random
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networkx.algorithms.threshold import threshold_graph
from scipy import stats

import nx_exchangeable as nxe

P = {1: 0.5, 2: 0.3, 3: 0.2}


def sample_edges(n, distribution=P, **options):
    return nxe.exchangeable_graph(n, distribution, create_using=np.ndarray, **options)


def get_degrees(G):
    return [k for _, k in G.degree]


@pytest.mark.parametrize(
    "degrees",
    [
        [3, 2, 1, 2, 2],
        [7, 3, 1, 1, 1, 2, 1, 2],
        [299] * 300,
        get_degrees(threshold_graph("ddi" * 100)),
        get_degrees(nx.wheel_graph(2000)),
        get_degrees(nx.gnp_random_graph(150, 0.5, seed=1)),
        [],
    ],
)
def test_exchangeable_graph_preserves_fixed_degrees(degrees):
    G = nxe.exchangeable_graph(len(degrees), nxe.fixed_degrees(degrees), seed=1)
    assert get_degrees(G) == degrees
    assert nx.number_of_selfloops(G) == 0


@given(st.lists(st.integers(0, 9), max_size=11), st.integers())
def test_fixed_degrees_are_accepted_iff_graphical(degrees, seed):
    distribution = nxe.fixed_degrees(degrees)
    if nx.is_graphical(degrees):
        G = nxe.exchangeable_graph(len(degrees), distribution, seed=seed)
        assert (get_degrees(G), nx.number_of_selfloops(G)) == (degrees, 0)
    else:
        with pytest.raises(nxe.UnfeasibleError):
            nxe.GraphEnsemble(len(degrees), distribution)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=8), st.data())
def test_directed_fixed_degrees_are_accepted_iff_digraphical(in_degrees, data):
    out_degrees = data.draw(st.permutations(in_degrees))
    distribution = nxe.fixed_degrees(list(zip(in_degrees, out_degrees, strict=True)))
    if nx.is_digraphical(in_degrees, out_degrees):
        G = nxe.exchangeable_graph(len(in_degrees), distribution, directed=True, seed=1)
        assert [(G.in_degree(v), G.out_degree(v)) for v in G] == list(
            zip(in_degrees, out_degrees, strict=True)
        )
        assert nx.number_of_selfloops(G) == 0
    else:
        with pytest.raises(nxe.UnfeasibleError):
            nxe.GraphEnsemble(len(in_degrees), distribution, directed=True)


@given(st.integers(1, 30), st.floats(0, 1), st.integers(), st.booleans(), st.data())
def test_sampled_degrees_stay_in_distribution_support(n, density, seed, directed, data):
    example = nx.gnp_random_graph(n, density, seed)
    distribution = Counter(get_degrees(example))
    edge_count = example.number_of_edges() * (2 if directed else 1)
    num_edges = data.draw(st.sampled_from([None, "free", edge_count]))
    G = nxe.exchangeable_graph(n, distribution, num_edges=num_edges, directed=directed, seed=1)
    assert {k for _, k in (G.in_degree if directed else G.degree)} <= distribution.keys()
    assert (len(G), nx.number_of_selfloops(G)) == (n, 0)
    assert not isinstance(num_edges, int) or G.number_of_edges() == num_edges


@pytest.mark.parametrize(
    ("n", "distribution"),
    [
        (3, nxe.fixed_degrees([2, 0, 0])),
        (4, nxe.fixed_degrees([3, 3, 1, 1])),
        (3, nxe.fixed_degrees([1, 1, 1])),
        (5, {3: 1}),
        (5, {1: 1, 5: 1}),
        (3, nxe.power_law(2.5, 4)),
    ],
)
def test_graph_ensemble_rejects_infeasible_degrees_at_construction(n, distribution):
    with pytest.raises(nxe.UnfeasibleError):
        nxe.GraphEnsemble(n, distribution)


def test_zero_degrees_give_isolated_nodes():
    assert get_degrees(nxe.exchangeable_graph(4, {0: 1})) == [0] * 4


def test_non_graphical_heavy_tail_error_names_k_max():
    with pytest.raises(nxe.UnfeasibleError, match="k_max"):
        sample_edges(10_000, nxe.power_law(1.5), seed=1)


def test_switching_preserves_second_degree_moment():
    ensemble = nxe.GraphEnsemble(2000, nxe.power_law(2.5, 2, 200))
    moments = [np.mean(np.bincount(e.ravel()) ** 2) for e in ensemble.samples(300, 1, np.ndarray)]
    assert np.mean(moments) == pytest.approx(75, abs=3)


def test_explicit_num_edges_tilts_distribution():
    """A tilted Poisson distribution is Poisson for any tilt."""
    degrees = np.bincount(sample_edges(4000, stats.poisson(4), num_edges=80_000, seed=1).ravel())
    assert degrees.mean() == 40
    assert degrees.var() == pytest.approx(40, rel=0.1)


def test_free_num_edges_has_variance_of_independent_degrees():
    ensemble = nxe.GraphEnsemble(400, stats.poisson(4), num_edges="free")
    edge_counts = [len(rows) for rows in ensemble.samples(800, 1, np.ndarray)]
    assert (np.mean(edge_counts), np.std(edge_counts)) == pytest.approx((800, 20), abs=3)


@pytest.mark.parametrize(
    ("n", "distribution", "edge_count"),
    [
        (1000, P, 850),
        (102, {1: 0.9, 5: 0.1}, 71),  # the sum is 2 modulo 4
        (100, {1: 0.996, 50: 0.002, 77: 0.002}, 50),  # 100, 149, 176, ... around 125
        (100, {1: 0.99, 50: 0.005, 77: 0.005}, 88),
    ],
)
def test_default_num_edges_is_nearest_feasible_value(n, distribution, edge_count):
    assert len(sample_edges(n, distribution, seed=1)) == edge_count


def test_exchangeable_graph_accepts_every_seed_type():
    is_equal = np.array_equal
    assert is_equal(sample_edges(50, seed=1), sample_edges(50, seed=np.int64(1)))
    for rng_type in random.Random, np.random.RandomState, np.random.default_rng:
        source = rng_type(1)
        first = sample_edges(50, seed=source)
        assert is_equal(first, sample_edges(50, seed=rng_type(1)))
        assert not is_equal(first, sample_edges(50, seed=source))
    sequence = np.random.SeedSequence(3)
    assert is_equal(sample_edges(50, seed=sequence), sample_edges(50, seed=sequence))
    random.seed(7)
    first = sample_edges(50)
    assert not is_equal(first, sample_edges(50))
    random.seed(7)
    assert is_equal(first, sample_edges(50))
    with pytest.raises(TypeError, match="seed"):
        sample_edges(50, seed="one")


def test_seed_is_reproducible_across_processes():
    code = f"import nx_exchangeable as nxe; print(nxe.exchangeable_graph(50, {P}, seed=1).edges)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.strip() == str(nxe.exchangeable_graph(50, P, seed=1).edges)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n": -1}, nxe.ParameterError, "-1"),
        ({"n": 2.5}, nxe.ParameterError, "2.5"),
        ({"n": "10"}, TypeError, "'10'"),
        ({"n": 10**12}, nxe.ParameterError, "limit"),
        ({"n": 10**9}, nxe.ParameterError, "limit"),
        ({"n": 10**7, "degree_distribution": {1000: 1}}, nxe.ParameterError, "limit"),
        ({"num_edges": 10**30}, nxe.ParameterError, "limit"),
        ({"num_edges": 100}, nxe.UnfeasibleError, "100"),
        ({"num_edges": "any"}, nxe.ParameterError, "free"),
        ({"method": "fast"}, nxe.ParameterError, "switching"),
        ({"sweeps": -1}, nxe.ParameterError, "sweeps"),
        ({"sweeps": 10**30}, nxe.ParameterError, "sweeps"),
        ({"correlation": 0.3}, TypeError, "function"),
        ({"correlation": min, "directed": True}, nxe.ParameterError, "undirected"),
        ({"degree_distribution": {(1, 1): 1}}, nxe.ParameterError, "directed=True"),
        ({"degree_distribution": ({1: 1}, P), "directed": True}, nxe.ParameterError, "same mean"),
    ],
)
def test_invalid_arguments_raise_without_modifying_create_using(options, error, message):
    G = nx.path_graph(3, nx.DiGraph if options.get("directed") else nx.Graph)
    with pytest.raises(error, match=message):
        nxe.exchangeable_graph(**{"n": 20, "degree_distribution": P, **options}, create_using=G)
    assert list(G.edges) == [(0, 1), (1, 2)]


def test_entropy_equals_log_graph_count():
    matching = nx.Graph([(0, 1), (2, 3), (4, 5)])
    ensemble = nxe.GraphEnsemble(6, {1: 0.25, 2: 0.75})
    assert ensemble.entropy(matching) == pytest.approx(math.log(15))
    assert ensemble.hamiltonian(matching) == pytest.approx(math.log(15) - 6 * math.log(0.25))
    assert ensemble.entropy(nx.cycle_graph(6)) == pytest.approx(math.log(70))
    assert ensemble.entropy(nx.cycle_graph(6), sparse=True) == pytest.approx(math.log(10395 / 2**6))
    assert ensemble.hamiltonian(nx.star_graph(5)) == math.inf
    with pytest.raises(nxe.ParameterError, match="ensemble's"):
        ensemble.entropy(nx.cycle_graph(7))

    directed = nxe.GraphEnsemble(3, {1: 1}, directed=True)
    counts = [directed.entropy(nx.cycle_graph(3, nx.DiGraph), sparse) for sparse in (False, True)]
    assert counts == pytest.approx(np.log([2, 6]))


def test_structural_cutoff_matches_formula_for_each_structure():
    assert nxe.GraphEnsemble(100, {4: 1}).structural_cutoff == 20
    assert nxe.GraphEnsemble(100, {4: 1}, directed=True).structural_cutoff == 20
    assert nxe.BipartiteEnsemble(100, 200, {4: 1}, {2: 1}).structural_cutoff == 20
    assert nxe.MultiplexEnsemble(100, {(1, 1): {4: 1}}).structural_cutoff == {(1, 1): 20}
    assert nxe.SimplicialEnsemble(100, {3: 1}).structural_cutoff == pytest.approx(45000 ** (1 / 3))
