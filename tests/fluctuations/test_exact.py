"""Exact fluctuations for continuous distributions at realistic n, and argument validation."""

import math
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import integrate, stats

import nx_exchangeable as nxe
from nx_exchangeable import HiddenVariableEnsemble, exact_fluctuations, hidden_power_law
from tests.assertions import assert_interruptible

KERNELS = ["logistic", "chung_lu", "poisson"]
# From an independent quadrature. (n, gamma, h_min): {motif: (mean, symmetric R, hidden_first R)}
REFERENCE_VALUES = {
    (1000, 2.5, 2): {
        "edge": (2613.2874, 0.013662164, 0.013300562),
        "wedge": (58996.374, 0.27359857, 0.27037245),
        "triangle": (673.61917, 0.44168936, 0.43202879),
        "path4": (852421.24, 0.44510258, 0.43914325),
        "star3": (2373481.6, 1.3932219, 1.3683649),
        "cycle4": (8462.5991, 0.96585599, 0.94661564),
        "paw": (133781.09, 1.1195645, 1.098471),
        "diamond": (5320.4152, 1.7278732, 1.6752039),
        "clique4": (133.64644, 2.2736654, 2.1256213),
    },
    (3000, 3.5, 2): {
        "edge": (4982.5854, 0.001108877, 0.00090877863),
        "wedge": (27821.297, 0.27122999, 0.26839137),
        "triangle": (26.736784, 0.92909637, 0.87445265),
        "path4": (150655.32, 0.63978243, 0.6310597),
        "star3": (363921.74, 112.56157, 111.83233),
        "cycle4": (108.99992, 1.8260797, 1.7693759),
        "paw": (2382.3433, 59.459509, 58.85388),
        "diamond": (9.4012498, 65.075553, 62.053702),
        "clique4": (0.026752593, 112.28399, 60.433338),
    },
    (10**9, 4.5, 3): {
        "edge": (2.1e09, 1.2380952e-09, 7.6190472e-10),
        "wedge": (1.05e10, 1.0660458e-05, 1.0657697e-05),
        "triangle": (20.833332, 0.048083011, 8.2994131e-05),
        "path4": (5.2499998e10, 3.958245e-05, 3.9574262e-05),
        "star3": (3.1494521e10, 3.0904115e09, 3.0904115e09),
        "cycle4": (78.124994, 0.012947576, 0.00014754584),
        "paw": (562.38715, 2.1694957e09, 2.1694956e09),
        "diamond": (3.010718e-06, 3.2969873e09, 3.2966521e09),
        "clique4": (9.6529889e-15, 1.0359772e14, 2.8613333e09),
    },
}


@pytest.mark.parametrize(("n", "gamma", "h_min"), REFERENCE_VALUES)
def test_exact_fluctuations_match_reference_values(n, gamma, h_min):
    ensemble = HiddenVariableEnsemble(n, hidden_power_law(gamma, h_min))
    expected = REFERENCE_VALUES[n, gamma, h_min]
    table = exact_fluctuations(ensemble, list(expected))
    assert list(table.columns) == ["mean", "density", "R"]
    assert list(table.index) == list(expected)
    hidden_first = exact_fluctuations(ensemble, list(expected), sampling="hidden_first")
    actual = np.column_stack([table["mean"], table["R"], hidden_first["R"]])
    np.testing.assert_allclose(actual, list(expected.values()), rtol=1e-7)


@pytest.mark.parametrize(
    ("gamma", "expected"), [(3.5, [3.839e-4, 4.59e-3]), (2.5, [1.408e-4, 1.02e-4])]
)
def test_links_first_matches_reference_values(gamma, expected):
    ensemble = HiddenVariableEnsemble(1000, hidden_power_law(gamma, 2))
    table = exact_fluctuations(ensemble, ["edge", "triangle"], sampling="links_first")
    np.testing.assert_allclose(table["R"], expected, rtol=1e-3)


@pytest.mark.parametrize(("n", "gamma"), [(100, 2.5), (10**6, 3.5), (10**12, 2.2)])
def test_chung_lu_kink_matches_closed_form(n, gamma):
    def compute_partial_moment(order, low, high):
        power = order + 1 - gamma
        return (high**power - low**power) / power * (1 - gamma) / (n ** (1 - gamma) - 1)

    scale = n * compute_partial_moment(1, 1, n)

    def integrate_star(num_edges):
        def evaluate_integrand(x):
            h = math.exp(x)
            kink = min(scale / h, n)
            probability = h / scale * compute_partial_moment(1, 1, kink) + compute_partial_moment(
                0, kink, n
            )
            return probability**num_edges * h ** (1 - gamma) * (1 - gamma) / (n ** (1 - gamma) - 1)

        kink = [math.log(scale / n)]
        return integrate.quad(
            evaluate_integrand, 0, math.log(n), points=kink, epsabs=0, epsrel=1e-10
        )[0]

    ensemble = HiddenVariableEnsemble(n, hidden_power_law(gamma), kernel="chung_lu")
    table = exact_fluctuations(ensemble, ["edge", "wedge", "star4"])
    means = [
        math.perm(n, 2) / 2 * integrate_star(1),
        math.perm(n, 3) / 2 * integrate_star(2),
        math.perm(n, 5) / 24 * integrate_star(4),
    ]
    np.testing.assert_allclose(table["mean"], means, rtol=1e-6)
    variance = means[0] * (1 - integrate_star(1)) + math.perm(n, 3) * (
        integrate_star(2) - integrate_star(1) ** 2
    )
    assert table.R["edge"] == pytest.approx(variance / means[0] ** 2, rel=1e-6, abs=0)
    assert ensemble.degree_moment(2) == pytest.approx(2 * (means[0] + means[1]) / n, rel=1e-6)


@pytest.mark.parametrize(("sampling", "rtol"), [("symmetric", 1e-6), ("links_first", 1e-3)])
@pytest.mark.parametrize("kernel", KERNELS)
def test_scipy_pareto_matches_power_law_in_far_tail(kernel, sampling, rtol):
    motifs = ["wedge", "triangle"] + ["star3"] * (sampling == "symmetric")
    actual, expected = (
        exact_fluctuations(
            HiddenVariableEnsemble(10**9, distribution, kernel=kernel), motifs, sampling=sampling
        )
        for distribution in (stats.pareto(2.5), hidden_power_law(3.5, cutoff_exponent=1.6))
    )
    np.testing.assert_allclose(actual, expected, rtol=rtol)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "distribution", [stats.expon(scale=5), stats.uniform(0, 15), stats.lognorm(1, scale=4)]
)
def test_scipy_distribution_matches_fine_discretization(distribution, kernel):
    bin_edges = np.geomspace(distribution.ppf(1e-6), distribution.isf(1e-9), 501)
    discretized = nxe.weights(
        dict(
            zip(
                np.sqrt(bin_edges[1:] * bin_edges[:-1]),
                np.diff(distribution.cdf(bin_edges)),
                strict=True,
            )
        )
    )
    actual, expected = (
        exact_fluctuations(HiddenVariableEnsemble(30, hidden, kernel=kernel, scale=100), "triangle")
        for hidden in (distribution, discretized)
    )
    np.testing.assert_allclose(actual, expected, rtol=1e-3)


def test_links_first_matches_quasi_monte_carlo_near_kink():
    n, h = 20, 15 * stats.qmc.Sobol(6, seed=1).random(2**19).T
    first, second = (np.minimum(1, x * np.roll(x, 1, axis=0) / 150) for x in (h[:3], h[3:]))
    joint, squared_mean = np.minimum(first, second), first.prod(axis=0).mean() ** 2
    one_edge_covariance = (
        joint[0] * (first[1:] * second[1:]).prod(axis=0)
    ).mean() / squared_mean - 1
    three_edge_covariance = joint.prod(axis=0).mean() / squared_mean - 1
    expected = (18 * (n - 3) * one_edge_covariance + 6 * three_edge_covariance) / math.perm(n, 3)
    ensemble = HiddenVariableEnsemble(n, stats.uniform(0, 15), kernel="chung_lu")
    actual = exact_fluctuations(ensemble, "triangle", sampling="links_first").R.item()
    assert actual == pytest.approx(expected, rel=3e-3)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "equivalent_distributions",
    [(stats.fisk(2.5), stats.burr12(2.5, 1)), (stats.betaprime(1, 2.5), stats.lomax(2.5))],
)
def test_scipy_distribution_tolerates_imprecise_tail_functions(equivalent_distributions, kernel):
    # The same distribution twice. Below 1e-16, scipy's sf fails for fisk and its isf for betaprime.
    actual, expected = (
        exact_fluctuations(HiddenVariableEnsemble(10**9, distribution, kernel=kernel), "wedge")
        for distribution in equivalent_distributions
    )
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


@pytest.mark.parametrize("distribution", [stats.betaprime(1, 2.5), stats.f(2, 5, scale=0.4)])
def test_callable_kernel_integrates_tail_beyond_isf_range(distribution):
    # Both distributions have the tail (1 + h) ** -2.5, and p is a product, so stars factorize.
    n, saturation_scale = 10**9, 1e9

    def compute_moment(order):
        def evaluate_integrand(x):
            h = math.exp(x)
            return (h / (h + saturation_scale)) ** order * 2.5 * h * (1 + h) ** -3.5

        return integrate.quad(evaluate_integrand, -40, 80, points=[0, 20], epsabs=0, epsrel=1e-11)[
            0
        ]

    ensemble = HiddenVariableEnsemble(
        n, distribution, kernel=lambda x, y: x / (x + saturation_scale) * y / (y + saturation_scale)
    )
    actual = exact_fluctuations(ensemble, "star3")["mean"].item()
    assert actual == pytest.approx(
        math.perm(n, 4) / 6 * compute_moment(3) * compute_moment(1) ** 3, rel=1e-6, abs=0
    )

    def compute_logistic_kernel(x, y):
        return x * y / (n + x * y)

    actual = HiddenVariableEnsemble(n, distribution, kernel=compute_logistic_kernel)
    expected = HiddenVariableEnsemble(n, stats.lomax(2.5), scale=n)
    assert actual.degree_moment(3) == pytest.approx(expected.degree_moment(3), rel=1e-6)


@pytest.mark.parametrize("n", [10, 10**3, 10**7, 10**12])
@pytest.mark.parametrize("gamma", [2.1, 2.5, 3, 3.5, 6])
@pytest.mark.parametrize("kernel", KERNELS)
def test_links_first_converges_on_power_laws(kernel, gamma, n):
    ensemble = HiddenVariableEnsemble(n, hidden_power_law(gamma, 2), kernel=kernel)
    actual, symmetric = (
        exact_fluctuations(ensemble, ["wedge", "triangle"], sampling=sampling).R
        for sampling in ("links_first", "symmetric")
    )
    assert ((actual > 0) & (actual < symmetric)).all()


@pytest.mark.parametrize("n", [10**3, 10**12])
@pytest.mark.parametrize("gamma", [2.1, 2.5, 3.5, 6])
def test_links_first_at_kink_matches_integrals_over_q(gamma, n):
    # Under chung_lu an edge is present if h h' > q scale, so the other h needs only its tail.
    def compute_tail_probability(h):
        rate = 1 - gamma
        return (np.clip(h, 2, n) ** rate - float(n) ** rate) / (2**rate - float(n) ** rate)

    ensemble = HiddenVariableEnsemble(n, hidden_power_law(gamma, 2), kernel="chung_lu")
    scale, bin_edges = ensemble.structural_cutoff**2, np.geomspace(2, n, 2501)
    h = np.sqrt(bin_edges[1:] * bin_edges[:-1])
    weights = -np.diff(compute_tail_probability(bin_edges))
    levels = np.geomspace(4 / scale, 1, 2501)
    q, widths = np.r_[0, np.sqrt(levels[1:] * levels[:-1])], np.diff(levels, prepend=0)
    edge_probabilities = compute_tail_probability(scale * q / h[:, None])
    probability = edge_probabilities @ widths
    mean = weights @ probability**2
    one_edge_covariance = widths @ ((weights * probability) @ edge_probabilities / mean - 1) ** 2
    two_edge_covariance = (
        widths @ ((edge_probabilities.T * weights) @ edge_probabilities / mean - 1) ** 2 @ widths
    )
    # Wedges that share an edge: at either end, and the three wedges on the same three nodes.
    expected = ((8 * (n - 3) + 4) * one_edge_covariance + 2 * two_edge_covariance) / math.perm(n, 3)
    actual = exact_fluctuations(ensemble, "wedge", sampling="links_first").R.item()
    assert actual == pytest.approx(expected, rel=1e-3, abs=0)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("gamma", [3.5, 6])
def test_links_first_triangles_match_sparse_limit(gamma, kernel):
    # Here p = h h' / scale, and only copies on the same three nodes are correlated.
    h = (1 - stats.qmc.Sobol(6, seed=1).random(2**19).T) ** (1 / (1 - gamma))
    joint = np.minimum(*(x * np.roll(x, 1, axis=0) for x in (h[:3], h[3:]))).prod(axis=0).mean()
    mean, square = (gamma - 1) / (gamma - 2), (gamma - 1) / (gamma - 3)
    ensemble = HiddenVariableEnsemble(10**14, hidden_power_law(gamma), kernel=kernel)
    actual = exact_fluctuations(ensemble, "triangle", sampling="links_first").R.item()
    assert actual == pytest.approx(6 * joint * mean**3 / square**6, rel=5e-3)


@pytest.mark.parametrize("gamma", [9, 10, 60])
def test_steep_power_law_is_unaffected_by_kink(gamma):
    ensemble = HiddenVariableEnsemble(10**12, hidden_power_law(gamma), kernel="chung_lu")
    branching = (gamma - 2) / (gamma - 3)
    row = exact_fluctuations(ensemble, "triangle").iloc[0]
    np.testing.assert_allclose(row[["mean", "R"]], [branching**3 / 6, 6 / branching**3], rtol=1e-6)


@pytest.mark.parametrize("sampling", ["symmetric", "hidden_first", "links_first"])
def test_complete_graph_has_zero_variance(sampling):
    ensemble = HiddenVariableEnsemble(10, hidden_power_law(3), kernel="chung_lu", scale=0.01)
    table = exact_fluctuations(ensemble, "triangle", sampling=sampling)
    np.testing.assert_allclose(table, [[120, 12, 0]])


def test_callable_kernel_with_kink_matches_closed_form():
    # For uniform h, the mean of min(h, h') is 1/3, and that of min(h, h') min(h, h'') is 2/15.
    n = 50
    table = exact_fluctuations(
        HiddenVariableEnsemble(n, stats.uniform(), kernel=np.minimum), "edge"
    )
    mean = math.comb(n, 2) / 3
    variance = mean * 2 / 3 + math.perm(n, 3) * (2 / 15 - 1 / 9)
    np.testing.assert_allclose(table.iloc[0], [mean, mean / n, variance / mean**2], rtol=1e-6)


def test_links_first_converges_with_thinned_levels():
    values = np.arange(1, 41) ** 1.1
    probabilities = values**-2.5 / (values**-2.5).sum()
    distribution = nxe.weights(dict(zip(values, probabilities, strict=True)))
    n, z = 100, np.outer(values, values) / 300
    p, weights = z / (1 + z), np.outer(probabilities, probabilities)
    ratio = weights.ravel() @ np.minimum.outer(p.ravel(), p.ravel()) @ weights.ravel()
    expected = (ratio / (weights * p).sum() ** 2 - 1) / math.comb(n, 2)
    ensemble = HiddenVariableEnsemble(n, distribution, scale=300)
    actual = exact_fluctuations(ensemble, ["edge", "triangle"], sampling="links_first").R
    assert actual["edge"] == pytest.approx(expected, rel=1e-3)
    assert 0 < actual["triangle"] < exact_fluctuations(ensemble, "triangle").R.item()


def test_constant_hidden_value_matches_binomial_graph():
    n = 10**12
    ensemble = HiddenVariableEnsemble(n, nxe.weights({3: 1}), kernel="chung_lu")
    np.testing.assert_allclose(
        exact_fluctuations(ensemble, "triangle")[["mean", "R"]], [[4.5, 1 / 4.5]]
    )
    assert not exact_fluctuations(ensemble, ["wedge", "clique5"], sampling="hidden_first").R.any()
    assert ensemble.degree_moment(3) == pytest.approx(stats.poisson(3).moment(3))


def test_fixed_hidden_vectors_match_matrix_formulas():
    points = np.random.default_rng(0).random((40, 2))
    ensemble = HiddenVariableEnsemble(
        40, points, kernel=lambda x, y: np.exp(-((x - y) ** 2).sum(-1))
    )
    p = np.exp(-((points[:, None] - points) ** 2).sum(-1)) - np.eye(40)
    table = exact_fluctuations(ensemble, ["edge", "triangle"])
    np.testing.assert_allclose(table["mean"], [p.sum() / 2, np.trace(p @ p @ p) / 6])
    assert table.R["edge"] == pytest.approx(2 * (p * (1 - p)).sum() / p.sum() ** 2)
    assert ensemble.degree_moment(1) == pytest.approx(p.sum() / 40)


@pytest.mark.parametrize("sampling", ["symmetric", "hidden_first", "links_first"])
@pytest.mark.parametrize(
    ("n", "hidden"), [(2, stats.expon()), (9, nxe.weights({0: 1})), (4, [0, 0, 1, 1])]
)
def test_impossible_motif_has_zero_mean_and_nan_ratio(n, hidden, sampling):
    ensemble = HiddenVariableEnsemble(n, hidden, scale=1)
    table = exact_fluctuations(ensemble, "triangle", sampling=sampling)
    np.testing.assert_array_equal(table, [[0, 0, np.nan]])


def test_five_node_motif_has_bounded_memory_at_large_n():
    ensemble = HiddenVariableEnsemble(10**12, hidden_power_law(9))
    exact_fluctuations(ensemble, "edge")  # imports are not counted
    tracemalloc.start()
    try:
        row = exact_fluctuations(ensemble, "clique5").iloc[0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2**25
    assert row["R"] * row["mean"] == pytest.approx(1, rel=1e-3)  # a rare motif's count is Poisson


def test_exact_fluctuations_is_interruptible():
    ensemble = HiddenVariableEnsemble(1000, nxe.weights(dict.fromkeys(range(1, 190), 1)))
    assert_interruptible(lambda: exact_fluctuations(ensemble, "G49"))


def test_discontinuous_kernel_raises_convergence_error():
    ensemble = HiddenVariableEnsemble(100, stats.uniform(), kernel=lambda x, y: abs(x - y) < 0.1)
    with pytest.raises(nxe.ParameterError, match="did not converge"):
        exact_fluctuations(ensemble, "clique5")
    with pytest.raises(nxe.ParameterError, match="did not converge"):
        ensemble.degree_moment(2)


@pytest.mark.parametrize(
    ("options", "motif", "sampling", "message"),
    [
        ({}, "path6", "symmetric", "at most 5 nodes"),
        ({}, "paw", "links_first", "at most 3 nodes"),
        ({}, nx.DiGraph([(0, 1)]), "symmetric", "directed"),
        ({}, "edge", "frozen_hidden", "links_first"),
        ({"n": 10**16}, "edge", "symmetric", "n must be <="),
        ({"link_seed": 1}, "edge", "symmetric", "link_seed"),
        ({"hidden": np.ones(3000)}, "path5", "symmetric", "at most 4 nodes"),
        ({"hidden": np.arange(3000)}, "edge", "symmetric", "distinct.*got 3,000"),
        ({"hidden": np.arange(3000) // 4}, "paw", "symmetric", "distinct.*got 750"),
        (
            {"hidden": nxe.weights(dict.fromkeys(range(300), 1))},
            "G49",
            "symmetric",
            "distinct.*got 300",
        ),
        ({"hidden": nxe.weights({1: 1, 1.000001: 1})}, "edge", "hidden_first", "rounding"),
    ],
)
def test_exact_fluctuations_rejects_unsupported_arguments(options, motif, sampling, message):
    ensemble = HiddenVariableEnsemble(**{"n": 3000, "hidden": hidden_power_law(3), **options})
    with pytest.raises(nxe.ParameterError, match=message):
        exact_fluctuations(ensemble, motif, sampling=sampling)


def test_unsupported_model_error_suggests_relative_fluctuations():
    with pytest.raises(TypeError, match="relative_fluctuations"):
        exact_fluctuations(nx.karate_club_graph(), "triangle")


@pytest.mark.parametrize("order", [-1, 1.5, 21])
def test_degree_moment_rejects_invalid_order(order):
    with pytest.raises(nxe.ParameterError, match="order"):
        HiddenVariableEnsemble(100, hidden_power_law(3)).degree_moment(order)
