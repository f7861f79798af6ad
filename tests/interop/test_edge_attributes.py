"""Transfer of observed edge attributes to samples, and statistics that use them."""

from collections import Counter
from functools import partial
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats

import nx_exchangeable as nxe
from nx_exchangeable.interop import ParsedInput
from nx_exchangeable.nulls.edge_attributes import EdgeAttributeSampler
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

KARATE = nx.karate_club_graph()
STAR = nx.Graph([(0, leaf, {"weight": leaf, "name": f"to {leaf}"}) for leaf in (1, 2, 3)])


def get_leaf_weights(G):
    assert all(data["name"] == f"to {data['weight']}" for data in G[0].values())
    return tuple(G[0][leaf]["weight"] for leaf in (1, 2, 3))


def test_edge_attributes_are_permuted_uniformly():
    samples = list(map(get_leaf_weights, nxe.null_model(STAR).samples(600, seed=1)))
    expected = dict.fromkeys(permutations((1, 2, 3)), 1)
    assert compute_chi_square_pvalue(samples, expected) > SIGNIFICANCE_LEVEL


def test_attribute_permutation_is_independent_of_edge_order():
    star, rng = ParsedInput(STAR).attach_edge_data(), np.random.default_rng(1)
    samples = [
        tuple(
            EdgeAttributeSampler(star, with_replacement=False).sample_attributes(star, rng).weights
        )
        for _ in range(600)
    ]
    expected = dict.fromkeys(permutations((1, 2, 3)), 1)
    assert compute_chi_square_pvalue(samples, expected) > SIGNIFICANCE_LEVEL


def test_expected_degrees_samples_attributes_with_replacement():
    null = nxe.null_model(STAR, "expected_degrees")
    samples = list(map(get_leaf_weights, null.samples(600, seed=1)))
    expected = dict.fromkeys(product((1, 2, 3), repeat=3), 1)
    assert compute_chi_square_pvalue(samples, expected) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("keep", ["degrees", "layer_degrees", "degree_distribution"])
def test_edge_attributes_stay_in_their_layer(keep):
    M = nxe.from_layers({"heavy": KARATE, "light": nx.cycle_graph(34)})
    nx.set_edge_attributes(M, {edge: edge[2] for edge in M.edges}, "origin")
    sample = nxe.null_model(M, keep).sample(1)
    assert all(data["origin"] == data["layer"] for *_, data in sample.edges(data=True))
    assert sample.size("weight") == KARATE.size("weight") + 34


def test_observed_statistic_uses_weights():
    statistic = partial(nx.average_clustering, weight="weight")
    table = nxe.significance(nx.les_miserables_graph(), statistic, samples=3, seed=1).table
    assert table.observed.item() == pytest.approx(0.0550, abs=5e-5)
    assert table["mean"].item() < 0.05
    unweighted_table = nxe.significance(
        nx.les_miserables_graph(), statistic, samples=3, weight=None
    ).table
    assert unweighted_table.observed.item() == pytest.approx(0.573, abs=5e-4)


@pytest.mark.parametrize("G", [KARATE, nx.to_numpy_array(KARATE), nx.to_pandas_adjacency(KARATE)])
def test_custom_null_keeps_its_weights_or_receives_observed_weights(G):
    def sample_weighted_graph(seed):
        H = nx.gnm_random_graph(34, 78, seed)
        nx.set_edge_attributes(H, 10, "weight")
        return H

    def sum_weights(x):
        assert type(x) is type(G)
        return x.size("weight") if isinstance(x, nx.Graph) else np.asarray(x).sum() / 2

    for null, expected in [
        (sample_weighted_graph, 780),
        (partial(nx.gnm_random_graph, 34, 78), 231),
        (nxe.GraphEnsemble(34, nxe.empirical(KARATE)), 231),
    ]:
        result = nxe.significance(G, sum_weights, null=null, samples=3, seed=1)
        assert result.samples.statistic.tolist() == [expected] * 3


def test_create_using_sets_statistic_input_type():
    matrix = nx.to_numpy_array(KARATE)
    results = [
        nxe.significance(G, partial(nx.average_clustering, weight="weight"), samples=4, seed=1, **x)
        for G, x in [(KARATE, {}), (matrix, {"create_using": nx.Graph})]
    ]
    assert results[0].samples.equals(results[1].samples)
    with pytest.raises(nxe.ParameterError, match="create_using"):
        nxe.significance(matrix, len, null=nxe.GraphEnsemble(40, {2: 1}))
    with pytest.raises(TypeError, match="class"):
        nxe.significance(matrix, len, create_using=nx.Graph())


def test_biadjacency_input_rejects_null_with_same_set_edges():
    with pytest.raises(nxe.ParameterError, match="within one of G's two node sets"):
        nxe.significance(np.ones((4, 6)), len, null=nxe.GraphEnsemble(10, {7: 1}))


def test_matrix_output_rejects_zero_weight():
    with pytest.raises(nxe.ParameterError, match="weight 0"):
        nxe.null_model(nx.Graph([(0, 1, {"weight": 0})])).sample(1, sparse.csr_array)


def test_edge_order_dependent_statistic_is_calibrated():
    """Under the null, the tested value is above and below a sample's with equal probability."""
    null = nxe.null_model(nx.barabasi_albert_graph(150, 3, seed=1))
    signs = Counter()
    for seed, G in enumerate(null.samples(200, seed=1)):
        result = nxe.significance(G, lambda H: len(nx.maximal_matching(H)), samples=1, seed=seed)
        assert result.table.observed.item() == len(nx.maximal_matching(G))
        signs[np.sign(result.table.p_less.item() - result.table.p_greater.item())] += 1
    assert stats.binomtest(signs[1], signs[1] + signs[-1]).pvalue > SIGNIFICANCE_LEVEL


def test_float_overflow_of_statistic_raises_parameter_error():
    with pytest.raises(nxe.ParameterError, match=r"'star1000' exceeds .* about 1e827"):
        nxe.motif_significance(nx.star_graph(3000), "star1000")
    with pytest.raises(nxe.ParameterError, match="logarithm"):
        nxe.significance(KARATE, lambda G: 10**400)
