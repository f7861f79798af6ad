import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.hidden.parse_distribution import parse_hidden_distribution
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue


@pytest.mark.parametrize("gamma", [0.5, 1, 2, 2.5, 6])
def test_power_law_samples_match_cdf(gamma):
    distribution = parse_hidden_distribution(nxe.hidden_power_law(gamma, 2, 500), 10)
    samples = distribution.sample_values(50_000, np.random.default_rng(1))

    def build_cdf(exponent):
        integral = np.log if exponent == 1 else lambda h: h ** (1 - exponent)
        return lambda h: (integral(h) - integral(2.0)) / (integral(500.0) - integral(2.0))

    assert stats.kstest(samples, build_cdf(gamma)).pvalue > SIGNIFICANCE_LEVEL
    assert stats.kstest(samples, build_cdf(gamma * 1.1)).pvalue < SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    ("arguments", "cutoff"),
    [
        ({}, 10_000),
        ({"h_max": 70}, 70),
        ({"h_max": "structural"}, 100),
        ({"h_max": "natural"}, 10_000 ** (1 / 2.5)),
        ({"cutoff_exponent": 1.5}, 10**6),
    ],
)
def test_power_law_resolves_each_cutoff(arguments, cutoff):
    distribution = parse_hidden_distribution(nxe.hidden_power_law(3.5, 2, **arguments), 10_000)
    assert distribution.high == pytest.approx(cutoff)
    assert distribution.mean == pytest.approx(stats.truncpareto(2.5, cutoff / 2, scale=2).mean())


@pytest.mark.parametrize("n", [100, 10**12])
def test_power_law_quadrature_gives_moments(n):
    values, weights = parse_hidden_distribution(nxe.hidden_power_law(2.5), n).build_quadrature(64)
    for order in range(5):
        exact = 1.5 * (n ** (order - 1.5) - 1) / (order - 1.5) / (1 - n**-1.5)
        assert weights @ values**order == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize("frozen", [stats.lognorm(1), stats.pareto(3.5), stats.uniform(1, 2)])
def test_scipy_quadrature_gives_moments(frozen):
    values, weights = parse_hidden_distribution(frozen, 100).build_quadrature(96)
    for order in 1, 2, 3:
        assert weights @ values**order == pytest.approx(frozen.moment(order), rel=1e-8)


@pytest.mark.parametrize(
    ("frozen", "order", "exact"),
    [
        (stats.betaprime(1, 2.5), 2, 8 / 3),
        (stats.fisk(2.5), 2, 0.8 * math.pi / math.sin(0.8 * math.pi)),
        (stats.rice(0), 40, 2**20 * math.factorial(20)),
        (stats.truncpareto(2.5, 1e9), 4, 2.5 / 1.5 * 1e9**1.5),
        (stats.pearson3(-2), 2, 1),
        (stats.vonmises(10), 2, stats.vonmises(10).expect(lambda h: h**2)),
    ],
)
def test_scipy_quadrature_does_not_rely_on_isf_in_the_far_tail(frozen, order, exact):
    values, weights = parse_hidden_distribution(frozen, 100).build_quadrature(1024)
    assert weights @ values**order == pytest.approx(exact, rel=2e-7)


def test_scipy_quadrature_rejects_inaccurate_tail_only_if_heavy():
    class HeavyTailed(stats.rv_continuous):
        def _cdf(self, h):
            return 1 - h**-2.5

    class LightTailed(stats.rv_continuous):
        def _cdf(self, h):
            return 1 - np.exp(-h)

    with pytest.raises(nxe.ParameterError, match="rare hubs"):
        parse_hidden_distribution(HeavyTailed(a=1), 100).build_quadrature(64)
    values, weights = parse_hidden_distribution(LightTailed(a=0), 100).build_quadrature(64)
    assert weights @ values**3 == pytest.approx(6)


def test_hidden_accepts_scipy_histogram():
    distribution = parse_hidden_distribution(stats.rv_histogram(([3, 1], [0, 1, 2])), 9)
    assert distribution.mean == pytest.approx(0.75)
    samples = distribution.sample_values(4000, np.random.default_rng(1)).astype(int).tolist()
    assert compute_chi_square_pvalue(samples, {0: 3, 1: 1}) > SIGNIFICANCE_LEVEL


def test_sample_values_matches_weights():
    expected = {0.5: 5, 2: 3, 7.25: 1}
    distribution = parse_hidden_distribution(nxe.weights(expected), 9)
    samples = distribution.sample_values(20_000, np.random.default_rng(2))
    assert compute_chi_square_pvalue(samples.tolist(), expected) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    ("hidden", "hub", "tail"),
    [
        (nxe.hidden_power_law(4, 1, 1000), 100, (100**-3 - 1e-9) / (1 - 1e-9)),
        (stats.pareto(3), 100, 1e-6),
        (nxe.weights({1: 0.9, 2: 0.1 - 1e-6, 500: 1e-6}), 100, 1e-6),
    ],
)
def test_sample_weighted_values_finds_rare_hubs_without_bias(hidden, hub, tail):
    n, rng = 100, np.random.default_rng(3)
    distribution = parse_hidden_distribution(hidden, n)
    samples = [distribution.sample_weighted_values(n, rng) for _ in range(3000)]
    values, weights = map(np.array, zip(*samples, strict=True))
    hub_counts = (values > hub).sum(axis=1)
    assert np.count_nonzero(hub_counts) > 300  # 0.3 expected without importance sampling
    assert weights.max() < math.exp(1.52)
    for weighted, exact in (weights, 1), (weights * hub_counts, n * tail):
        assert stats.ttest_1samp(weighted, exact).pvalue > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    "container", [list, tuple, iter, np.array, pd.Series, lambda h: np.array(h, np.uint8)]
)
def test_fixed_values_accept_each_container(container):
    assert nxe.HiddenVariableEnsemble(3, container([3, 1, 2])).sample_hidden().tolist() == [3, 1, 2]


def test_kernel_products_of_small_integers_do_not_overflow():
    h = np.array([[16], [16], [1]], np.uint8)
    ensemble = nxe.HiddenVariableEnsemble(3, h, kernel=lambda a, b: (a * b).sum(-1) > 200)
    assert ensemble.sample(1, np.ndarray).tolist() == [[0, 1]]
    assert ensemble.degree_moment(1) == pytest.approx(2 / 3)


def test_distribution_copies_its_parameter_arrays():
    edges, scale, weights = np.arange(3.0), np.array(2.0), nxe.weights({1: 1, 2: 1})
    distributions = stats.rv_histogram(([3, 1], edges)), stats.expon(scale=scale), weights
    ensembles = [nxe.HiddenVariableEnsemble(9, distribution) for distribution in distributions]
    before = [ensemble.sample_hidden(1).tolist() for ensemble in ensembles]
    for array in edges, scale, weights.values:
        if array.flags.writeable:
            array *= 5
    assert [ensemble.sample_hidden(1).tolist() for ensemble in ensembles] == before


def test_mutating_kernel_does_not_change_distribution():
    def mutate_argument(a, b):
        a *= 0
        return a + 0.5

    ensemble = nxe.HiddenVariableEnsemble(3, nxe.weights({2.5: 1}), kernel=mutate_argument)
    nxe.exact_fluctuations(ensemble, "edge")
    h = ensemble.sample_hidden()
    ensemble.link_probability(h, h)
    assert h.tolist() == [2.5] * 3


def test_sample_rejects_scipy_rvs_of_wrong_size():
    class WrongSizeDistribution(type(stats.expon)):
        def _rvs(self, size, random_state):
            return random_state.exponential(size=1000)

    with pytest.raises(nxe.ParameterError, match="honor size"):
        nxe.HiddenVariableEnsemble(5, WrongSizeDistribution(a=0)).sample()


def test_power_law_exposes_only_its_parameters():
    public = {name for name in dir(nxe.hidden_power_law(2.5)) if not name.startswith("_")}
    assert public == {"gamma", "h_min", "h_max", "cutoff_exponent"}


def test_fixed_values_are_copied():
    values = np.ones(3)
    ensemble = nxe.HiddenVariableEnsemble(3, values)
    values[0] = ensemble.sample_hidden()[1] = 9
    assert ensemble.sample_hidden().tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gamma": -1}, "gamma must be positive"),
        ({"gamma": math.nan}, "gamma must be finite"),
        ({"gamma": 3, "h_min": 0}, "h_min must be positive"),
        ({"gamma": 3, "h_min": 5, "h_max": 4}, "h_max must be >= h_min"),
        ({"gamma": 3, "h_max": "big"}, "structural"),
        ({"gamma": 1, "h_max": "natural"}, "gamma must be > 1"),
        ({"gamma": 3, "h_max": 9, "cutoff_exponent": 1}, "mutually exclusive"),
        ({"gamma": 3, "h_min": 50, "h_max": "structural"}, "below h_min"),
        ({"gamma": 0.5, "h_max": 1e300}, "too large"),
        ({"gamma": 1.001, "h_max": "natural"}, "too large"),
    ],
)
def test_power_law_rejects_invalid_parameters(arguments, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.HiddenVariableEnsemble(100, nxe.hidden_power_law(**arguments))


@pytest.mark.parametrize(
    ("hidden", "error", "message"),
    [
        ({1: 0.5, 2: 0.5}, TypeError, "nxe.weights"),
        (stats.poisson(3), TypeError, "continuous"),
        (stats.gamma, TypeError, "frozen"),
        (nx.path_graph(3), TypeError, "for each node"),
        (nx.path_graph(3).degree, TypeError, "for each node"),
        (nxe.power_law(2.5), TypeError, "hidden_power_law"),
        (2.0, TypeError, "for each node"),
        (["a", "b", "c"], TypeError, "must be numbers"),
        ([[1, 2], [1], [2]], nxe.ParameterError, "same length"),
        ([1, 2], nxe.ParameterError, "each of the 3 nodes"),
        ([1, 2, math.nan], nxe.ParameterError, "finite"),
        (stats.gamma(-1), nxe.ParameterError, "valid scalar parameters"),
    ],
)
def test_ensemble_rejects_invalid_hidden(hidden, error, message):
    with pytest.raises(error, match=message):
        nxe.HiddenVariableEnsemble(3, hidden)


def test_fixed_values_follow_series_index():
    values = pd.Series([3.0, 1.0, 2.0])
    ensemble = nxe.HiddenVariableEnsemble(3, values.sort_values())
    assert ensemble.sample_hidden().tolist() == values.tolist()


def test_random_variable_matches_frozen_distribution():
    from_variable, from_frozen = (
        nxe.HiddenVariableEnsemble(500, distribution)
        for distribution in (stats.exp(stats.Normal(mu=0, sigma=0.8)), stats.lognorm(0.8))
    )
    samples = from_variable.sample_hidden(1)
    assert stats.kstest(samples, stats.lognorm(0.8).cdf).pvalue > SIGNIFICANCE_LEVEL
    exact = nxe.exact_fluctuations(from_frozen, "wedge")
    assert nxe.exact_fluctuations(from_variable, "wedge").values == pytest.approx(
        exact.values, rel=1e-5
    )
    simulated = nxe.relative_fluctuations(from_variable, "wedge", samples=300, seed=1)
    assert simulated.equals(
        nxe.relative_fluctuations(from_variable, "wedge", samples=300, seed=1, n_jobs=2)
    )
    assert simulated.R.item() == pytest.approx(exact.R.item(), rel=0.4)
    with pytest.raises(nxe.ParameterError, match="scalar parameters"):
        nxe.HiddenVariableEnsemble(5, stats.Uniform(a=[1, 2], b=3))


@pytest.mark.parametrize("kernel", ["logistic", "chung_lu", "poisson"])
@pytest.mark.parametrize(
    ("weight", "distant_mode"), [(0.3, 50), (1e-3, 100), (1e-5, 900), (1e-7, 1e5)]
)
def test_degree_moment_rejects_mixture_with_gap(kernel, weight, distant_mode):
    components = [stats.Uniform(a=1, b=2), stats.Uniform(a=distant_mode, b=distant_mode + 1)]
    mixture = stats.Mixture(components, weights=[1 - weight, weight])
    with pytest.raises(nxe.ParameterError, match="did not converge"):
        nxe.HiddenVariableEnsemble(10**4, mixture, kernel=kernel).degree_moment(3)


@pytest.mark.parametrize(("weight", "distant_mode"), [(0.3, 50), (1e-3, 100), (1e-7, 1e5)])
def test_degree_moment_includes_distant_mode_of_smooth_mixture(weight, distant_mode):
    n, modes, weights = 10**4, [1, distant_mode], [1 - weight, weight]
    components = [stats.exp(stats.Normal(mu=math.log(mode), sigma=0.5)) for mode in modes]
    mixture = stats.Mixture(components, weights=weights)
    ensemble = nxe.HiddenVariableEnsemble(n, mixture, kernel="chung_lu")

    # Given h, the degree is binomial. Each component is integrated on a separate fine grid.
    scores, step = np.linspace(-8, 8, 800, retstep=True)
    h = np.outer(modes, np.exp(0.5 * scores)).ravel()
    masses = np.outer(weights, stats.norm.pdf(scores) * step).ravel()
    p = np.minimum(1, np.outer(h, h) / (n * masses @ h)) @ masses
    third_moments = (n - 1) * p + 3 * math.perm(n - 1, 2) * p**2 + math.perm(n - 1, 3) * p**3
    assert ensemble.degree_moment(3) == pytest.approx(masses @ third_moments, rel=1e-6)


def test_hidden_accepts_rv_discrete_values():
    frozen = stats.rv_discrete(values=([2, 1200], [0.999, 0.001]))(loc=0.5)
    values, weights = parse_hidden_distribution(frozen, 9).build_quadrature(0)
    assert dict(zip(values, weights, strict=True)) == pytest.approx({2.5: 0.999, 1200.5: 0.001})
