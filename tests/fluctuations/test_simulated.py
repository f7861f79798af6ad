import math
from functools import partial
from itertools import product

import joblib
import networkx as nx
import numpy as np
import pytest
from scipy import special, stats

import nx_exchangeable as nxe
from nx_exchangeable.fluctuations.variance_ratio import estimate_variance_ratio

SMALL_ENSEMBLE = nxe.HiddenVariableEnsemble(60, nxe.hidden_power_law(2.5, 2))


def assert_agrees(row, exact, width):
    """Assert that the interval is narrow, and contains `exact` if widened from 95% to ~99.99%."""
    assert row.R_low <= row.R <= row.R_high
    assert row.R - 2 * (row.R - row.R_low) <= exact <= row.R + 2 * (row.R_high - row.R)
    assert row.R_high - row.R_low < width * exact


@pytest.mark.parametrize("sampling", ["symmetric", "hidden_first", "links_first"])
def test_relative_fluctuations_match_enumeration(sampling):
    # On three nodes, a triangle is present when all three q are below their p.
    distribution = {1: 0.6, 6: 0.4}
    h = np.array(list(product(distribution, repeat=3)))
    probabilities = np.vectorize(distribution.get)(h).prod(axis=1)
    z = h * np.roll(h, 1, axis=1) / 2
    p = z / (1 + z)
    mean = probabilities @ p.prod(axis=1)
    second_moment = {
        "symmetric": mean,
        "hidden_first": probabilities @ p.prod(axis=1) ** 2,
        "links_first": probabilities @ np.minimum(p[:, None], p).prod(axis=2) @ probabilities,
    }[sampling]
    ensemble = nxe.HiddenVariableEnsemble(3, nxe.weights(distribution), scale=2)
    inner = None if sampling == "symmetric" else 3
    row = nxe.relative_fluctuations(
        ensemble, "triangle", sampling=sampling, samples=2500, inner_samples=inner, seed=1
    ).loc["triangle"]
    assert_agrees(row, second_moment / mean**2 - 1, width=0.45)
    assert row["mean"] == pytest.approx(mean, rel=0.15)
    assert row["density"] == row["mean"] / 3


def test_importance_sampling_covers_rare_hidden_values():
    ensemble = nxe.HiddenVariableEnsemble(3000, nxe.hidden_power_law(3.5, 2))
    table = nxe.relative_fluctuations(ensemble, ["wedge", "triangle"], samples=2000, seed=1)
    assert list(table.columns) == ["mean", "density", "R", "R_low", "R_high"]
    assert_agrees(table.loc["wedge"], 0.27122999, width=0.5)
    assert_agrees(table.loc["triangle"], 0.92909637, width=0.7)
    assert table["mean"].tolist() == pytest.approx([27821.297, 26.736784], rel=0.08)


def test_frozen_hidden_uses_hidden_values_of_seed():
    h = SMALL_ENSEMBLE.sample_hidden(3)
    p = SMALL_ENSEMBLE.link_probability(h[:, None], h)[np.triu_indices(60, 1)]
    table = nxe.relative_fluctuations(
        SMALL_ENSEMBLE, "edge", sampling="frozen_hidden", samples=3000, seed=3
    )
    assert_agrees(table.loc["edge"], (p * (1 - p)).sum() / p.sum() ** 2, width=0.15)
    assert table.loc["edge", "mean"] == pytest.approx(p.sum(), rel=0.01)


def test_frozen_links_uses_link_seed():
    def build_ensemble(hidden):
        return nxe.HiddenVariableEnsemble(6, hidden, scale=9, link_seed=2)

    sizes = np.array(
        [len(build_ensemble(h).sample(0, np.ndarray)) for h in product([1, 4], repeat=6)]
    )
    table = nxe.relative_fluctuations(
        build_ensemble(nxe.weights({1: 1, 4: 1})),
        "edge",
        sampling="frozen_links",
        samples=2500,
        seed=1,
    )
    assert_agrees(table.loc["edge"], sizes.var() / sizes.mean() ** 2, width=0.25)


def test_frozen_links_with_fixed_hidden_values_has_zero_variance():
    ensemble = nxe.HiddenVariableEnsemble(50, [3] * 50)
    table = nxe.relative_fluctuations(ensemble, "edge", sampling="frozen_links", samples=9, seed=1)
    assert table.loc["edge", ["R", "R_low", "R_high"]].tolist() == [0, 0, 0]


@pytest.mark.parametrize("directed", [False, True])
def test_networkx_generator_matches_binomial_variance(directed):
    model = partial(nx.gnp_random_graph, 10, 0.2, directed=directed)
    p = 1 - 0.8**2 if directed else 0.2
    table = nxe.relative_fluctuations(model, {"edges": "edge"}, samples=1500, seed=1)
    assert_agrees(table.loc["edges"], (1 - p) / (math.comb(10, 2) * p), width=0.2)


def test_absent_induced_motif_has_nan_ratio():
    table = nxe.relative_fluctuations(
        lambda seed: nx.complete_graph(4), ["triangle", "wedge"], samples=3, induced=True
    )
    assert table.loc["triangle"].tolist() == [4, 1, 0, 0, 0]
    assert table.loc["wedge"].isna().tolist() == [False, False, True, True, True]


def test_exchangeable_ensemble_uses_degrees_as_hidden_variables():
    # The number of wedges is a function of the degrees.
    ensemble = nxe.GraphEnsemble(30, {1: 3, 2: 2, 5: 1})
    estimate_wedge_fluctuations = partial(
        nxe.relative_fluctuations, ensemble, "wedge", samples=400, seed=1
    )
    assert estimate_wedge_fluctuations(sampling="frozen_hidden").loc["wedge", "R"] == 0
    counts = [sum(math.comb(k, 2) for _, k in G.degree) for G in ensemble.samples(3000, seed=2)]
    for sampling in "symmetric", "hidden_first":
        ratio = np.var(counts) / np.mean(counts) ** 2
        assert_agrees(estimate_wedge_fluctuations(sampling=sampling).loc["wedge"], ratio, width=0.5)
    with pytest.raises(nxe.ParameterError, match="no uniform variable q"):
        estimate_wedge_fluctuations(sampling="links_first")


@pytest.mark.parametrize("sampling", ["symmetric", "links_first", "frozen_links"])
def test_result_is_independent_of_workers(sampling, dask_client):
    run = partial(
        nxe.relative_fluctuations, SMALL_ENSEMBLE, "wedge", sampling=sampling, samples=8, seed=1
    )
    serial = run()
    assert serial.equals(run(n_jobs=2))
    with joblib.parallel_config(backend="dask"):
        assert serial.equals(run())


@pytest.mark.parametrize("inner", [1, 4])
def test_variance_ratio_has_nominal_coverage_and_excludes_inner_variance(inner):
    rng, estimates = np.random.default_rng(1), []
    for _ in range(600):
        means = rng.gamma(5, 1, (400, 1))  # R = 1/5, and the inner variance is equally large
        counts = rng.poisson(means, (400, inner)) if inner > 1 else means
        estimates.append(estimate_variance_ratio(counts, np.ones(400), np.ones((400, inner))))
    _, ratios, lows, highs = np.transpose(estimates)
    assert ratios.mean() == pytest.approx(0.2, rel=0.02)
    assert 0.91 < np.mean((lows < 0.2) & (highs > 0.2)) < 0.99


def test_variance_ratio_uses_unbiased_variance():
    counts = np.array([3.0, 8, 4, 9, 1])
    estimate = estimate_variance_ratio(counts[:, None], np.ones(5), np.ones((5, 1)))
    assert estimate.ratio == pytest.approx(counts.var(ddof=1) / counts.mean() ** 2)


def test_interval_widens_when_few_samples_dominate_variance():
    rng, ones = np.random.default_rng(1), np.ones((400, 1))
    estimates = [
        estimate_variance_ratio(rng.lognormal(0, 1, ones.shape), ones[:, 0], ones)
        for _ in range(3000)
    ]
    _, _, lows, highs = np.transpose(estimates)
    exact = math.e - 1
    # With this heavy tail, a t interval with 399 degrees of freedom would have 75% coverage.
    assert np.mean((lows < exact) & (exact < highs)) > 0.8
    assert np.isinf(highs).mean() > 0.5


def test_callable_with_rare_hubs_has_infinite_upper_bound():
    def estimate_upper_bound(distribution):
        generator = nxe.GraphEnsemble(300, distribution, num_edges="free").sample
        return nxe.relative_fluctuations(generator, "star3", samples=300, seed=1).R_high.item()

    assert estimate_upper_bound(nxe.power_law(3.5, 2)) == math.inf
    assert estimate_upper_bound(stats.poisson(3)) < 0.1


def test_interval_covers_ratio_far_below_inner_variance():
    rng, ones = np.random.default_rng(1), np.ones((200, 8))
    estimates = [
        estimate_variance_ratio(
            rng.poisson(rng.gamma(1000, 5 / 1000, (200, 1)), (200, 8)), ones[:, 0], ones
        )
        for _ in range(300)
    ]
    _, _, lows, highs = np.transpose(estimates)
    assert np.mean((lows < 0.001) & (highs > 0.001)) > 0.92
    assert 0.001 < highs.min() < highs.max() < 0.03


def test_variance_ratio_does_not_overflow_near_float_max():
    counts, ones = np.array([[3.0], [8], [4], [9], [1]]), np.ones((5, 1))
    small, large = (
        estimate_variance_ratio(counts * unit, ones[:, 0], ones) for unit in (1, 1.9e307)
    )
    assert large[1:] == pytest.approx(small[1:])


@pytest.mark.parametrize(("sampling", "samples"), [("symmetric", 1000), ("hidden_first", 400)])
def test_importance_sampling_covers_rare_degrees(sampling, samples):
    # Stars are a sum over nodes, whose degrees are almost independent with num_edges="free".
    degrees = np.arange(2, 1000)
    p, stars = degrees**-4.5 / (degrees**-4.5).sum(), special.comb(degrees, 3)
    ensemble = nxe.GraphEnsemble(1000, nxe.power_law(4.5, 2), num_edges="free")
    table = nxe.relative_fluctuations(ensemble, "star3", sampling=sampling, samples=samples, seed=1)
    assert_agrees(table.loc["star3"], (p @ stars**2 / (p @ stars) ** 2 - 1) / 1000, width=2)


RARE_HUB = {1: 0.7, 2: 0.3, 40: 1e-6}


@pytest.mark.parametrize(
    "ensemble",
    [
        nxe.GraphEnsemble(200, RARE_HUB, directed=True, num_edges="free"),
        nxe.BipartiteEnsemble(200, 200, RARE_HUB, RARE_HUB, num_edges="free"),
        nxe.MultiplexEnsemble(200, [RARE_HUB, {1: 1}], num_edges="free"),
        nxe.SimplicialEnsemble(200, RARE_HUB, num_simplices="free"),
    ],
)
def test_importance_sampling_covers_rare_hub_in_every_structure(ensemble):
    # Only the hub has a star of 30 leaves, in fewer than one sample in a thousand.
    row = nxe.relative_fluctuations(ensemble, "star30", samples=300, seed=1).loc["star30"]
    assert 1000 < row.R_low < row.R_high < math.inf


@pytest.mark.parametrize("num_edges", [20, 45, "free"])
def test_importance_weights_are_unbiased_for_any_num_edges(num_edges):
    ensemble = nxe.GraphEnsemble(25, {1: 30, 2: 20, 3: 5, 5: 1, 8: 0.2}, num_edges=num_edges)
    arrays = ensemble.samples(4000, seed=2, create_using=np.ndarray)
    counts = [special.comb(np.bincount(edges.ravel()), 2).sum() for edges in arrays]
    row = nxe.relative_fluctuations(ensemble, "wedge", samples=2000, seed=1).loc["wedge"]
    assert row["mean"] == pytest.approx(np.mean(counts), rel=0.025)
    assert_agrees(row, np.var(counts) / np.mean(counts) ** 2, width=0.4)


def test_inner_samples_sets_graph_count_per_replicate():
    sizes = []

    class CallRecordingDistribution(type(stats.expon)):
        def _rvs(self, size, random_state):
            sizes.append(size)
            return random_state.exponential(size=size)

    ensemble = nxe.HiddenVariableEnsemble(9, CallRecordingDistribution(a=0))
    nxe.relative_fluctuations(ensemble, "edge", sampling="links_first", samples=3, inner_samples=7)
    assert len(sizes) == 3 * 7


@pytest.mark.parametrize(
    ("ensemble", "keywords", "error", "message"),
    [
        (SMALL_ENSEMBLE, {"sampling": "both"}, nxe.ParameterError, "hidden_first"),
        (SMALL_ENSEMBLE, {"samples": 1}, nxe.ParameterError, "an integer >= 2"),
        (SMALL_ENSEMBLE, {"samples": 10**13}, nxe.ParameterError, "memory"),
        (SMALL_ENSEMBLE, {"inner_samples": 5}, nxe.ParameterError, "no inner average"),
        (
            SMALL_ENSEMBLE,
            {"sampling": "links_first", "inner_samples": 1},
            nxe.ParameterError,
            "an integer >= 2",
        ),
        (nxe.HiddenVariableEnsemble(2, [1, 1], link_seed=1), {}, nxe.ParameterError, "link_seed"),
        (nxe.HiddenVariableEnsemble(10**12, nxe.hidden_power_law(3)), {}, ValueError, "limit"),
        (lambda seed: nx.Graph(), {"sampling": "hidden_first"}, nxe.ParameterError, "symmetric"),
        (SMALL_ENSEMBLE, {"progress": "no"}, TypeError, "True or False"),
        (SMALL_ENSEMBLE, {"induced": "no"}, TypeError, "True or False"),
        (lambda seed: 3, {}, TypeError, "must be a networkx.*got int"),
        (nx.path_graph(3), {}, TypeError, "callable"),
    ],
)
def test_relative_fluctuations_rejects_invalid_arguments(ensemble, keywords, error, message):
    with pytest.raises(error, match=message):
        nxe.relative_fluctuations(ensemble, "edge", **keywords)
