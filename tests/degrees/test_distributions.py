import copy
import pickle
from collections import Counter
from fractions import Fraction
from operator import attrgetter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.degrees.pmf import parse_degree_distribution, tabulate_pmf
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

KARATE = nx.karate_club_graph()
DEGREES = [k for _, k in KARATE.degree]


def sample_degrees(n, distribution, seed=1):
    edges = nxe.exchangeable_graph(n, distribution, seed=seed, create_using=np.ndarray)
    return np.bincount(edges.ravel(), minlength=n).tolist()


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        ({1: 5, 2: 3, 7: 2}, {1: 5, 2: 3, 7: 2}),
        (Counter([1, 1, 4]), {1: 2, 4: 1}),
        (nxe.weights(pd.Series([1, 1, 1], index=[1, 4, 1])), {1: 2, 4: 1}),
        (nxe.weights(pd.Series({3.0: Fraction(1, 3), 0.0: 1, 9.0: 0})), {3: 1, 0: 3}),
        (stats.poisson(4), {k: stats.poisson.pmf(k, 4) for k in range(40)}),
        (stats.binom(6, 0.5, loc=1), {k + 1: stats.binom.pmf(k, 6, 0.5) for k in range(7)}),
        (stats.rv_discrete(values=([1, 6], [0.3, 0.7])), {1: 3, 6: 7}),
        (nxe.power_law(3.5), {k: k**-3.5 for k in range(1, 8000)}),
        (nxe.power_law(2.5, 2, "structural"), {k: k**-2.5 for k in range(2, 90)}),
        (nxe.power_law(4, 1, "natural"), {k: k**-4 for k in range(1, 21)}),
        (nxe.exponential(3, 0, 8), {k: np.exp(-k / 3) for k in range(9)}),
        (nxe.empirical(KARATE), Counter(DEGREES)),
    ],
)
def test_sampled_degrees_match_each_distribution_form(distribution, expected):
    degrees = sample_degrees(8000, distribution)
    assert compute_chi_square_pvalue(degrees, expected) > SIGNIFICANCE_LEVEL


def test_natural_cutoff_is_not_rounded_down():
    assert nxe.power_law(4, 1, "natural").get_support(1000) == (1, 10)


def test_tabulate_pmf_finds_mass_far_from_zero():
    assert np.mean(sample_degrees(1500, stats.poisson(1100))) == 1100


def test_seeded_sample_ignores_mapping_order():
    assert sample_degrees(50, {1: 1, 2: 2, 5: 1}) == sample_degrees(50, {5: 0.25, 2: 0.5, 1: 0.25})


def build_shuffled_karate():
    G = nx.Graph()
    G.add_nodes_from(np.random.default_rng(1).permutation(34))
    G.add_edges_from(KARATE.edges)
    return G


def build_karate_multigraph():
    G = nx.MultiGraph(KARATE)
    G.add_edges_from([(0, 0), (0, 1)])
    return G


@pytest.mark.parametrize("constructor", [nxe.fixed_degrees, nxe.empirical])
@pytest.mark.parametrize(
    "build_degrees",
    [
        *[lambda t=t: np.array(DEGREES, t) for t in (np.uint8, np.int16, np.uint64, float, object)],
        lambda: np.array(DEGREES)[:, None],
        lambda: iter(DEGREES),
        lambda: pd.Series(DEGREES),
        lambda: pd.Series(DEGREES, dtype="Int64").sort_values(),
        lambda: KARATE,
        lambda: KARATE.degree,
        lambda: dict(KARATE.degree),
        lambda: dict(KARATE.degree).values(),
        lambda: nx.relabel_nodes(KARATE, str),
        build_shuffled_karate,
        lambda: build_shuffled_karate().degree,
        build_karate_multigraph,
    ],
)
def test_observed_degrees_accept_each_container(constructor, build_degrees):
    G = nxe.exchangeable_graph(34, constructor(build_degrees()), seed=1)
    assert list(G.edges) == list(nxe.exchangeable_graph(34, constructor(DEGREES), seed=1).edges)
    assert {type(node) for edge in G.edges for node in edge} == {int}


def test_fixed_degrees_accepts_graph_tool_inputs(gt):
    g = gt.Graph(list(KARATE.edges), directed=False)
    for degrees in g, g.degree_property_map("total"), g.get_total_degrees(g.get_vertices()):
        assert sample_degrees(34, nxe.fixed_degrees(degrees)) == DEGREES


def test_fixed_degrees_copies_its_input():
    degrees = np.array(DEGREES)
    distribution = nxe.fixed_degrees(degrees)
    degrees[:] = 0
    assert sample_degrees(34, distribution) == DEGREES


@pytest.mark.parametrize(
    "copy_distribution", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
@pytest.mark.parametrize(
    ("distribution", "attribute"),
    [
        (nxe.weights({1: 1, 2: 3}), "values"),
        (nxe.weights({1: 1, 2: 3}), "probabilities"),
        (nxe.empirical(KARATE), "values"),
        (nxe.empirical(KARATE), "probabilities"),
        (nxe.empirical(KARATE), "observed.degrees"),
        (nxe.fixed_degrees(DEGREES), "observed.degrees"),
    ],
)
def test_distribution_arrays_are_read_only(distribution, attribute, copy_distribution):
    with pytest.raises(ValueError, match="read-only"):
        attrgetter(attribute)(copy_distribution(distribution))[0] = 400
    assert sample_degrees(34, copy_distribution(distribution)) == sample_degrees(34, distribution)


@pytest.mark.parametrize(
    "distribution", [DEGREES, np.array(DEGREES), dict(KARATE.degree), KARATE.degree]
)
def test_ambiguous_input_error_names_explicit_constructors(distribution):
    with pytest.raises(nxe.ParameterError, match=r"fixed_degrees.*empirical.*weights"):
        nxe.exchangeable_graph(34, distribution)


@pytest.mark.parametrize("counts", [Counter(DEGREES), pd.Series(DEGREES).value_counts()])
def test_empirical_rejects_counts(counts):
    with pytest.raises(nxe.ParameterError, match="weights"):
        nxe.empirical(counts)


@pytest.mark.parametrize(
    "build_distribution",
    [
        lambda: {-1: 1, 2: 1},
        lambda: {1.5: 1},
        lambda: {np.nan: 1},
        lambda: {1: -1, 2: 2},
        lambda: {1: np.nan},
        lambda: {1: 0, 2: 0},
        dict,
        lambda: nxe.fixed_degrees([1, -1]),
        lambda: nxe.fixed_degrees([1, 0.5]),
        lambda: nxe.fixed_degrees([1, 1]),
        lambda: nxe.empirical([1, np.nan]),
        lambda: nxe.empirical([(1, 2), (1,)]),
        lambda: nxe.empirical([]),
        lambda: nxe.power_law(np.nan),
        lambda: nxe.power_law(2.5, 0),
        lambda: nxe.power_law(2.5, 5, 3),
        lambda: nxe.power_law(2.5, 1, "big"),
        lambda: nxe.power_law(1, 1, "natural"),
        lambda: nxe.exponential(0),
        lambda: stats.poisson(-1),
        lambda: stats.skellam(2, 1),
    ],
)
def test_invalid_distribution_raises_parameter_error(build_distribution):
    with pytest.raises(nxe.ParameterError):
        nxe.exchangeable_graph(20, build_distribution())


@pytest.mark.parametrize(
    "distribution", [4, None, "poisson", stats.poisson, stats.norm(4), {"a": 0.5}]
)
def test_unsupported_distribution_type_raises_type_error(distribution):
    with pytest.raises(TypeError):
        nxe.exchangeable_graph(20, distribution)


class BimodalDistribution(stats.rv_discrete):
    def _pmf(self, k, distant_mode):
        return 0.999 * stats.poisson.pmf(k, 2) + 0.001 * (k == distant_mode)


@pytest.mark.parametrize(
    ("distribution", "hub", "mean"),
    [
        (stats.rv_discrete(values=([2, 1200], [0.999, 0.001]))(), 1200, 3.198),
        (stats.rv_discrete(values=([2, 1200], [0.999, 0.001]))(loc=3), 1203, 6.198),
        (BimodalDistribution()(1200), 1200, 3.198),
        (BimodalDistribution()(15_001, loc=1), 15_002, 17.999),
    ],
)
def test_tabulate_pmf_keeps_distant_modes_of_scipy_distribution(distribution, hub, mean):
    for max_degree in 19_999, 10**8:  # a graph, and a complex
        pmf = tabulate_pmf(parse_degree_distribution(distribution, 20_000), 20_000, max_degree)
        assert pmf.mean == pytest.approx([mean])
        assert pmf.p[pmf.rows[:, 0] == hub] == pytest.approx([0.001])


def test_random_variable_matches_frozen_distribution():
    for variable, frozen in [
        (stats.Binomial(n=6, p=0.5), stats.binom(6, 0.5)),
        (stats.make_distribution(stats.poisson)(mu=4), stats.poisson(4)),
    ]:
        assert nxe.exchangeable_graph(3000, variable, seed=1).edges == (
            nxe.exchangeable_graph(3000, frozen, seed=1).edges
        )
    with pytest.raises(TypeError, match="discrete"):
        nxe.exchangeable_graph(30, stats.Uniform(a=1, b=5))
