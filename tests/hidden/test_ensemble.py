import math
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable._kernels.independent_edges import (
    WeightBins,
    compute_late_uniforms,
    find_late_edges,
    sample_binned_edges,
)
from nx_exchangeable._kernels.poisson_arrivals import generate_early_arrivals
from nx_exchangeable.core.random_state import create_rng
from tests.assertions import SIGNIFICANCE_LEVEL, assert_interruptible
from tests.bernoulli_checks import compute_bernoulli_pvalue

Ensemble = nxe.HiddenVariableEnsemble
KERNELS = {
    "logistic": lambda z: 1 - 1 / (1 + z),
    "chung_lu": lambda z: np.clip(z, 0, 1),
    "poisson": lambda z: 1 - np.exp(-z),
}
# Groups of tied values of even and odd size, an isolated node, and hubs at and far above h = n.
H = create_rng(0).permutation([0, *[1] * 6, *[9] * 5, *np.geomspace(0.3, 40, 56), 70, 5000])
POWER_LAW = nxe.hidden_power_law(2.5, 2)


def sample_edges(*arguments, seed=0, **keywords):
    return Ensemble(*arguments, **keywords).sample(seed, np.ndarray)


def sample_edge_set(*arguments, **keywords):
    return set(map(tuple, sample_edges(*arguments, **keywords).tolist()))


def compute_edge_probabilities(kernel, h, scale):
    return np.triu(KERNELS[kernel](np.outer(h, h) / scale), 1)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("has_link_seed", [False, True])
def test_builtin_kernel_edge_frequencies_match_probabilities(kernel, has_link_seed):
    samples = [
        sample_edges(
            len(H), H, kernel=kernel, scale=300, seed=i, link_seed=i if has_link_seed else None
        )
        for i in range(1500)
    ]
    expected, perturbed = (compute_edge_probabilities(kernel, H, scale) for scale in (300, 306))
    assert compute_bernoulli_pvalue(samples, expected) > SIGNIFICANCE_LEVEL
    assert compute_bernoulli_pvalue(samples, perturbed) < SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("has_link_seed", [False, True])
def test_large_graph_degrees_match_mean_and_variance(has_link_seed):
    n, values = 40_000, np.geomspace(1, 40_000, 60)
    sizes = np.ceil(values**-1.5 * 9000).astype(int)
    sizes[0] += n - sizes.sum()
    h = values.repeat(sizes)
    p = KERNELS["logistic"](np.outer(values, values) / h.sum())
    means, variances = ((matrix @ sizes - matrix.diagonal()) for matrix in (p, p * (1 - p)))
    samples = [sample_edges(n, h, seed=i, link_seed=i if has_link_seed else None) for i in range(4)]
    degrees = np.bincount(np.concatenate(samples).ravel(), minlength=n)
    degree_sums = np.add.reduceat(degrees, sizes.cumsum() - sizes)
    z_scores = (degree_sums - 4 * sizes * means) / np.sqrt(4 * sizes * variances)
    assert np.abs(z_scores).max() < 5
    squared_z_scores = (degrees - 4 * means.repeat(sizes)) ** 2 / (4 * variances.repeat(sizes))
    assert squared_z_scores.mean() == pytest.approx(1, abs=0.035)


def test_callable_kernel_edge_frequencies_match_probabilities():
    ensemble = Ensemble(len(H), H, kernel=lambda a, b: a * b / (300 + a * b))
    samples = list(ensemble.samples(600, 1, np.ndarray))
    expected, perturbed = (compute_edge_probabilities("logistic", H, scale) for scale in (300, 310))
    assert compute_bernoulli_pvalue(samples, expected) > SIGNIFICANCE_LEVEL
    assert compute_bernoulli_pvalue(samples, perturbed) < SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("hidden", [POWER_LAW, stats.uniform(1, 2)])
def test_link_seed_gives_each_pair_one_q_for_any_kernel(kernel, hidden):
    builtin_edges = sample_edge_set(600, hidden, kernel=kernel, scale=2000, link_seed=4)
    callable_edges = sample_edge_set(
        600, hidden, kernel=lambda a, b: KERNELS[kernel](a * b / 2e3), link_seed=4
    )
    assert builtin_edges == callable_edges
    assert builtin_edges != sample_edge_set(600, hidden, kernel=kernel, scale=2000, link_seed=5)


@given(st.lists(st.tuples(st.floats(0, 50), st.floats(0, 50)), max_size=40), st.integers(0, 99))
def test_increasing_hidden_values_only_adds_edges(rows, link_seed):
    h, increase = np.reshape(rows, (-1, 2)).T
    before = sample_edge_set(len(h), h, scale=100, link_seed=link_seed, seed=1)
    assert before <= sample_edge_set(len(h), h + increase, scale=100, link_seed=link_seed, seed=2)


def test_fixed_uniforms_have_random_matrix_spectrum():
    ensemble = Ensemble(400, [1] * 400, kernel="chung_lu", scale=2, link_seed=3)
    signs = np.zeros((400, 400))
    signs[np.triu_indices(400, 1)] = -1
    signs[tuple(ensemble.sample(0, np.ndarray).T)] = 1
    # Any structure in the hash would push an eigenvalue out of Wigner's semicircle.
    assert np.abs(np.linalg.eigvalsh(signs + signs.T)).max() < 2.1 * 400**0.5


POINTS = create_rng(1).random((60, 2))


@pytest.mark.parametrize(
    "kernel",
    [
        lambda a, b: np.linalg.norm(a - b) < 0.3,
        lambda a, b: np.linalg.norm(a - b, axis=-1) < 0.3,
        lambda a, b: ((a - b) ** 2).sum(axis=1) < 0.09,
        lambda a, b: np.hypot(a[0] - b[0], a[1] - b[1]) < 0.3,
        lambda a, b: 1 if math.dist(a, b) < 0.3 else 0,
    ],
)
def test_vector_kernel_accepts_each_calling_convention(kernel):
    expected = {
        (i, j) for j in range(60) for i in range(j) if math.dist(POINTS[i], POINTS[j]) < 0.3
    }
    assert sample_edge_set(60, POINTS, kernel=kernel) == expected
    assert Ensemble(60, POINTS, kernel=kernel).link_probability([0, 0], [0.1, 0.2]) == 1


@pytest.mark.parametrize(
    "kernel", [lambda a, b: np.eye(3)[a, b], lambda a, b: 1.0 if a == b else 0.0]
)
def test_callable_kernel_can_index_with_integer_values(kernel):
    assert sample_edge_set(5, [0, 1, 0, 2, 1], kernel=kernel) == {(0, 2), (1, 4)}


def test_callable_kernel_evaluates_every_pair_in_bounded_memory():
    tracemalloc.start()
    edges = sample_edge_set(
        3000, range(3000), kernel=lambda a, b: (abs(a - b) == 1) | (a + b == 2999)
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert edges == {(i, i + 1) for i in range(2999)} | {(i, 2999 - i) for i in range(1500)}
    assert peak < 8e6  # the pairs alone would take 72 MB


@pytest.mark.parametrize(
    ("hidden", "keywords", "message"),
    [
        (H, {"kernel": lambda a, b: a * b}, r"in \[0, 1\]"),
        (H, {"kernel": lambda a, b: a * b * math.nan}, "got nan"),
        (H, {"kernel": lambda a, b: -0.1}, "got -0.1"),
        (H, {"kernel": lambda a, b: (a == 70) * (b == 5000) / 2}, "symmetric"),
        (np.ones((70, 2)), {"kernel": lambda a, b: a * b}, "a scalar for each pair"),
        (H, {"kernel": lambda a, b: 0.5, "scale": 2}, "scale must be None for a callable"),
        (H, {"kernel": "fermi"}, "chung_lu"),
        (H, {"scale": 0}, "positive"),
        (-H, {}, "must be >= 0"),
        (stats.norm(5), {}, "must be >= 0"),
        (stats.pareto(0.9), {}, "finite mean"),
        (np.ones((70, 2)), {}, "must hold scalars.*got vectors"),
    ],
)
def test_ensemble_rejects_invalid_kernel(hidden, keywords, message):
    with pytest.raises(nxe.ParameterError, match=message):
        sample_edges(70, hidden, **keywords)


def test_kernel_exception_propagates():
    with pytest.raises(ZeroDivisionError):
        sample_edges(3, [1, 1, 1], kernel=lambda a, b: 1 / 0)


@pytest.mark.parametrize("n", [0, 1, 2, 100])
@pytest.mark.parametrize("keywords", [{}, {"link_seed": 1}, {"kernel": lambda a, b: 0.01}])
def test_sample_contains_every_node(n, keywords):
    for hidden in [0.5] * n, [0] * n, POWER_LAW, stats.expon(), nxe.weights({0.5: 1}):
        assert list(Ensemble(n, hidden, **keywords).sample(1)) == list(range(n))


@pytest.mark.parametrize("link_seed", [None, 1])
@pytest.mark.parametrize("kernel", KERNELS)
def test_builtin_kernel_handles_extreme_values(kernel, link_seed):
    h = [1e300, 1e300, 1e-200, 0, -0.0, 5e-324]
    actual = sample_edge_set(6, h, kernel=kernel, scale=1, link_seed=link_seed)
    assert actual == {(0, 1), (0, 2), (1, 2)}


def test_default_scale_is_n_times_hidden_mean():
    for hidden in [1, 2, 3, 6], stats.expon(scale=3), nxe.weights({1: 1, 5: 1}):
        ensemble = Ensemble(4, hidden)
        assert ensemble.structural_cutoff == pytest.approx(12**0.5)
        assert ensemble.link_probability([2, 4], 3) == pytest.approx([1 / 3, 1 / 2])


def test_structural_cutoff_and_link_probability_reject_invalid_use():
    vectors = Ensemble(60, POINTS, kernel=lambda a, b: 0.5)
    with pytest.raises(nxe.ParameterError, match="structural cutoff"):
        vectors.structural_cutoff  # noqa: B018
    with pytest.raises(nxe.ParameterError, match="vectors of length 2"):
        vectors.link_probability(1, 2)
    with pytest.raises(nxe.ParameterError, match="must be >= 0"):
        Ensemble(9, POWER_LAW).link_probability(1, -2)
    with pytest.raises(TypeError, match="k and k2 must both be given"):
        Ensemble(9, POWER_LAW).link_probability(1)


def test_link_probability_is_the_mean_density():
    ensemble = Ensemble(1000, POWER_LAW)
    assert ensemble.link_probability() * math.comb(1000, 2) == pytest.approx(2613.2874)
    sizes = [len(sample) for sample in ensemble.samples(1000, 1, np.ndarray)]
    assert stats.ttest_1samp(sizes, 2613.2874).pvalue > SIGNIFICANCE_LEVEL


def test_seeded_sample_is_reproducible_across_pickling_and_threads():
    ensemble = Ensemble(300, POWER_LAW)
    G, copy = ensemble.sample(5), pickle.loads(pickle.dumps(ensemble))
    assert [G.nodes[node]["hidden"] for node in G] == ensemble.sample_hidden(5).tolist()
    with ThreadPoolExecutor(4) as pool:
        for rows in pool.map(lambda _: copy.sample(5, np.ndarray), range(8)):
            assert sorted(G.edges) == sorted(map(tuple, rows.tolist()))


ONE_SLICE = np.array([[1, 2, 3, 500]], np.uint64)
BINS = WeightBins(H, 0.1)


def test_compiled_samplers_do_not_depend_on_capacity():
    for generate_edges in (
        lambda capacity: sample_binned_edges("logistic", BINS, BINS, create_rng(1), capacity),
        lambda capacity: find_late_edges("logistic", BINS, 7, 0.1, capacity),
        lambda capacity: generate_early_arrivals(H, ONE_SLICE, 0, 0.1, capacity)[0],
    ):
        assert len(generate_edges(0)) > 100
        assert generate_edges(0).tolist() == generate_edges(5000).tolist()


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (WeightBins, (H, 1.0, np.arange(3)), "length of weights, 70; got 3"),
        (sample_binned_edges, ("logistic", BINS, BINS, create_rng(1), -1), "capacity"),
        (find_late_edges, ("logistic", BINS, 7, 0.1, -1), "capacity"),
        (compute_late_uniforms, (np.arange(3), np.arange(2), 7, 0.1), "length of first, 3; got 2"),
        (generate_early_arrivals, (H, ONE_SLICE, 0, 0.1, -1), "capacity"),
        (generate_early_arrivals, (H, ONE_SLICE[:, :3], 0, 0.1, 9), "4 columns"),
        (generate_early_arrivals, (H[:0], ONE_SLICE, 0, 0.1, 9), "0 nodes"),
    ],
)
def test_compiled_samplers_reject_invalid_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


def test_size_limits_apply_only_to_sampling():
    huge = Ensemble(10**12, POWER_LAW)
    for call in huge.sample, huge.sample_hidden:
        with pytest.raises(nxe.ParameterError, match=r"node count .* exceeds the limit"):
            call()
    with pytest.raises(nxe.ParameterError, match=r"edge count .* exceeds the limit"):
        sample_edges(10**5, POWER_LAW, scale=1)


def test_sampling_is_interruptible():
    assert_interruptible(lambda: sample_edges(10**6, POWER_LAW, kernel=lambda a, b: 0 * a))
    bins = WeightBins(np.ones(10**6), 1.0)
    assert_interruptible(lambda: find_late_edges("chung_lu", bins, 1, 0.5, 0))


def test_sampling_imports_no_heavy_library():
    script = (
        "import sys, nx_exchangeable as nxe;"
        "nxe.HiddenVariableEnsemble(99, nxe.hidden_power_law(2.5)).sample();"
        "print({'pandas', 'scipy', 'matplotlib', 'joblib', 'graph_tool'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
