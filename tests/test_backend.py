"""Compare the backend's functions with their networkx implementations."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from nx_exchangeable import backend, backend_info
from nx_exchangeable.backend import generators, swaps
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

pytestmark = pytest.mark.filterwarnings("error", "ignore:invalid value:RuntimeWarning")

NODES = st.sampled_from([0, 1, 2, 3, "a", "b", (1, 2)])
EDGE_DATA = st.sampled_from([{}, {"weight": 2}, {"weight": 0.3}, {"weight": -1.5}, {"weight": 0}])
VIEWS = [
    lambda G: G,
    lambda G: G.subgraph(list(G)[1:]),
    lambda G: nx.restricted_view(G, [], list(G.edges)[::3]),
    lambda G: G.reverse(copy=False) if G.is_directed() else G.to_directed(as_view=True),
]


@st.composite
def draw_graph(draw):
    cls = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))
    G = cls()
    G.add_edges_from(draw(st.lists(st.tuples(NODES, NODES, EDGE_DATA), max_size=40)))
    G.add_nodes_from(draw(st.lists(NODES, max_size=1)))
    return draw(st.sampled_from(VIEWS))(G)


@pytest.fixture
def no_size_fallback(monkeypatch):
    """Disable the fallback to networkx for small inputs."""
    for name in "_FALLBACK_SIZE", "_EDGES_PER_BLOCK":
        monkeypatch.setattr(generators, name, 0)
    monkeypatch.setattr(swaps, "_MIN_SWAPS", 0)


def call_capturing_error(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except NotImplementedError:
        raise
    except Exception as error:
        return type(error), str(error)


def assert_same_result(actual, expected):
    assert type(actual) is type(expected)
    if isinstance(actual, dict):
        assert list(actual) == list(expected)
        for key in actual:
            assert_same_result(actual[key], expected[key])
    else:
        assert actual == (
            pytest.approx(expected, nan_ok=True) if isinstance(actual, float) else expected
        )


@given(draw_graph())
@pytest.mark.parametrize(
    ("function", "args"),
    [
        (nx.triangles, ()),
        (nx.triangles, (0,)),
        (nx.triangles, (["a", 1, 99],)),
        (nx.transitivity, ()),
        (nx.triadic_census, ()),
        (nx.clustering, ()),
        (nx.clustering, (0,)),
        (nx.clustering, (None, "weight")),
        (nx.average_clustering, ()),
        (nx.average_clustering, (["a", 1], "weight", False)),
        (nx.square_clustering, ()),
        (nx.degree_assortativity_coefficient, ()),
        (nx.degree_assortativity_coefficient, ("in", "in")),
        (nx.average_shortest_path_length, ()),
        (nx.global_efficiency, ()),
        (nx.rich_club_coefficient, (False,)),
    ],
)
def test_algorithms_match_networkx_results_types_and_errors(function, args, G):
    if function is nx.square_clustering and G.is_directed():
        G = G.to_undirected(as_view=True)
    actual = call_capturing_error(function, G, *args, backend="exchangeable")
    assert_same_result(actual, call_capturing_error(function, G, *args, backend="networkx"))


def test_backend_info_lists_every_function():
    assert sorted(backend_info.get_info()["functions"]) == sorted(backend.__all__)


def encode_edges(G):
    edges = G.edges(keys=True) if G.is_multigraph() else G.edges
    return frozenset((*(x[:2] if G.is_directed() else sorted(x[:2])), *x[2:]) for x in edges)


def assert_same_distribution(generator, encode=encode_edges, count=1500):
    actual, expected = (
        Counter(encode(generator(seed=seed, backend=name)) for seed in range(count))
        for name in ("exchangeable", "networkx")
    )
    frequent_keys = [key for key, total in (actual + expected).items() if total >= 10]
    contingency_table = [
        [*(counts[key] for key in frequent_keys), 0] for counts in (actual, expected)
    ]
    for row in contingency_table:
        row[-1] = count - sum(row) + 1  # pool the rare outcomes
    assert len(frequent_keys) > 1
    assert stats.chi2_contingency(contingency_table).pvalue > SIGNIFICANCE_LEVEL


BLOCK_MODEL = partial(
    nx.stochastic_block_model, [2, 0, 1], [[0.3, 1, 0.8], [1, 1, 1], [0.8, 1, 0.5]]
)
GENERATORS = [
    partial(nx.configuration_model, [3, 2, 2, 1, 0]),
    partial(nx.configuration_model, [3, 2, 2, 1], nx.Graph),
    partial(nx.directed_configuration_model, [2, 1, 1], [0, 2, 2]),
    partial(nx.bipartite.configuration_model, [3, 1, 1], [2, 3]),
    partial(nx.gnp_random_graph, 4, 0.3),
    partial(nx.fast_gnp_random_graph, 3, 0.7, directed=True),
    partial(BLOCK_MODEL, ["x", "z", "y"], selfloops=True),
    partial(nx.stochastic_block_model, [1, 2], [[1, 0.2], [0, 0.6]], directed=True),
]


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.usefixtures("no_size_fallback")
def test_generators_match_networkx_distribution_type_and_attributes(generator):
    assert_same_distribution(generator)
    actual, expected = (generator(seed=1, backend=name) for name in ("exchangeable", "networkx"))
    assert (type(actual), actual.graph) == (type(expected), expected.graph)
    assert repr(list(actual.nodes(data=True))) == repr(list(expected.nodes(data=True)))
    assert not any(data for *_, data in actual.edges(data=True))
    assert any(
        encode_edges(generator(seed=i, backend="exchangeable")) != encode_edges(generator(seed=i))
        for i in range(9)
    )


@pytest.mark.parametrize(
    "call",
    [
        partial(nx.configuration_model, [1] * 301),
        partial(nx.configuration_model, [1.0] * 300),
        partial(nx.configuration_model, [1] * 300, nx.DiGraph),
        partial(nx.directed_configuration_model, [1] * 300, [2] * 300),
        partial(nx.bipartite.configuration_model, [1] * 300, [2] * 300),
        partial(nx.gnp_random_graph, 300, 0.1, create_using=nx.MultiGraph),
        partial(nx.fast_gnp_random_graph, -300, 0.1),
        partial(nx.stochastic_block_model, [300, 300], [[0.1, 0.2], [0.1, 0.1]]),
        partial(nx.stochastic_block_model, [300], [[1.5]]),
        partial(nx.stochastic_block_model, [300], [[0.5]], [0] * 300),
        partial(nx.random_regular_graph, 3, 301),
        partial(nx.random_regular_graph, 4, 300, create_using=nx.DiGraph),
        partial(nx.double_edge_swap, nx.complete_graph(9), 50, 60),
        partial(nx.double_edge_swap, nx.cycle_graph(9), 50, 49),
        partial(nx.double_edge_swap, nx.freeze(nx.cycle_graph(9)), 50, 500),
        partial(nx.random_reference, nx.path_graph(3)),
        partial(nx.sigma, nx.Graph(["ab", "cd"]), 1, 1),
        partial(nx.rich_club_coefficient, nx.Graph(["aa", "ab"])),
    ],
)
def test_invalid_arguments_raise_networkx_error(call):
    actual = call_capturing_error(call, backend="exchangeable")
    assert isinstance(actual, tuple)
    assert actual == call_capturing_error(call, backend="networkx")


@pytest.mark.parametrize(("nswap", "max_tries"), [(1, 100), (3, 3)])
@pytest.mark.usefixtures("no_size_fallback")
def test_double_edge_swap_matches_networkx_edges_and_attributes(nswap, max_tries):
    def swap_edges(**kwargs):
        G = nx.Graph(["ab", "ac", "ad", "bc", "de"])
        nx.set_edge_attributes(G, 1, "old")
        with suppress(nx.NetworkXAlgorithmError):
            assert nx.double_edge_swap(G, nswap, max_tries, **kwargs) is G
            G.graph["finished"] = True
        return G

    def encode_state(G):
        return encode_edges(G), G.size("old") + sum(map(len, dict(G.edges).values())), len(G.graph)

    assert_same_distribution(swap_edges, encode_state)


def enumerate_realizations(G):
    edge_sets = combinations(combinations(G, 2), G.size())
    return [H for H in map(nx.Graph, edge_sets) if dict(H.degree) == dict(G.degree)]


@pytest.mark.parametrize("connectivity", [True, False])
def test_random_reference_is_uniform_and_preserves_unmoved_attributes(connectivity):
    G = nx.Graph([(u, v, {"edge": (u, v)}) for u, v in nx.cycle_graph(6).edges], name="ring")
    distribution = {
        encode_edges(H): 1
        for H in enumerate_realizations(G)
        if nx.is_connected(H) or not connectivity
    }
    samples = [
        nx.random_reference(G, 1, connectivity, i, backend="exchangeable") for i in range(1500)
    ]
    assert set(map(encode_edges, samples)) == set(distribution)
    assert compute_chi_square_pvalue(map(encode_edges, samples), distribution) > SIGNIFICANCE_LEVEL
    assert all(H.name == "ring" for H in samples)
    assert all(data == G.get_edge_data(u, v, {}) for H in samples for u, v, data in H.edges.data())


def test_random_regular_graph_is_uniform():
    samples = [nx.random_regular_graph(3, 6, seed, backend="exchangeable") for seed in range(1500)]
    distribution = {encode_edges(H): 1 for H in enumerate_realizations(samples[0])}
    assert compute_chi_square_pvalue(map(encode_edges, samples), distribution) > SIGNIFICANCE_LEVEL


def test_sigma_and_rich_club_are_normalized_by_uniform_mean():
    G = nx.Graph(["ab", "ac", "ad", "bc", "de", "df", "be"])
    realizations = enumerate_realizations(G)
    clustering, length = np.mean(
        [(nx.transitivity(H), nx.average_shortest_path_length(H)) for H in realizations], axis=0
    )
    expected = nx.transitivity(G) / clustering / (nx.average_shortest_path_length(G) / length)
    assert nx.sigma(G, 1, 1000, 1, backend="exchangeable") == pytest.approx(expected, rel=0.1)

    observed = nx.rich_club_coefficient(G, False)
    inverses = [
        1 / nx.rich_club_coefficient(G, seed=i, backend="exchangeable")[1] for i in range(50)
    ]
    assert set(np.round(inverses, 9)) == {
        round(nx.rich_club_coefficient(H, False)[1] / observed[1], 9) for H in realizations
    }


def test_rich_club_raises_networkx_error_for_zero_null_mean():
    # The hubs of G are adjacent, but those of some other realizations are not.
    G = nx.Graph(["ab", "ac", "ad", "be", "bf", "gh", "ij", "kl"])
    results = [
        call_capturing_error(nx.rich_club_coefficient, G, seed=seed, backend=name)
        for name in ("exchangeable", "networkx")
        for seed in range(10)
    ]
    actual = {result for result in results[:10] if isinstance(result, tuple)}
    expected = {result for result in results[10:] if isinstance(result, tuple)}
    assert len(actual) == 1
    assert actual == expected


def test_mutated_graph_is_reread_without_cache_warning():
    G = nx.path_graph(3)
    view = G.subgraph(G)
    for expected in 0, 1, 1:
        assert nx.triangles(G, backend="exchangeable")[0] == expected
        assert nx.transitivity(view, backend="exchangeable") == expected
        G._adj[0][2] = G._adj[2][0] = {}


@pytest.mark.parametrize("sequence", [[1, 1, 1], [3, 3, 1, 1], [-1, 1], [1.5, 1], [10**30, 2]])
def test_invalid_degree_sequence_raises_networkx_error(sequence):
    call = nx.random_degree_sequence_graph
    actual = call_capturing_error(call, sequence, backend="exchangeable")
    assert actual == call_capturing_error(call, sequence)


def test_generators_accept_networkx_seed_types():
    for seed in lambda: 1, lambda: np.random.RandomState(1), lambda: np.random.default_rng(1):
        for call in nx.random_degree_sequence_graph, nx.expected_degree_graph:
            G, H = (call([3, 2, 2, 2, 1, 0] * 5, seed(), backend="exchangeable") for _ in "GH")
            assert nx.utils.graphs_equal(G, H)
            assert (type(G), list(G), G.graph) == (nx.Graph, list(range(30)), {})


@pytest.mark.parametrize("selfloops", [True, False])
def test_expected_degree_graph_matches_networkx_edge_probabilities(selfloops):
    def estimate_edge_frequencies(backend):
        graphs = (
            nx.expected_degree_graph([4, 2, 1, 0.5, 0], seed, selfloops, backend=backend)
            for seed in range(2000)
        )
        return sum(map(nx.to_numpy_array, graphs)) / 2000

    assert estimate_edge_frequencies("exchangeable") == pytest.approx(
        estimate_edge_frequencies("networkx"), abs=0.07
    )


@pytest.mark.parametrize(
    "call",
    [
        partial(nx.triadic_census, nx.path_graph(4, nx.DiGraph), [0]),
        partial(nx.expected_degree_graph, [-1, 2, 2]),
        partial(nx.square_clustering, nx.path_graph(4, nx.DiGraph)),
        partial(nx.average_shortest_path_length, nx.path_graph(4), "weight"),
        partial(nx.degree_assortativity_coefficient, nx.path_graph(4), weight="weight"),
        partial(nx.double_edge_swap, nx.cycle_graph(1000)),
        partial(nx.double_edge_swap, nx.cycle_graph(9, nx.MultiGraph), 50),
        partial(nx.random_reference, nx.Graph(["ab", "cd"])),
    ],
)
def test_unsupported_or_slower_calls_raise_not_implemented(call):
    with pytest.raises(NotImplementedError):
        call(backend="exchangeable")


def run_python(code, **environment):
    command = [sys.executable, "-W", "error", "-c", code]
    return subprocess.check_output(command, text=True, env={**os.environ, **environment}).strip()


def test_backend_priority_dispatches_unmodified_code():
    code = (
        "import networkx as nx; G = nx.random_degree_sequence_graph([2] * 9, seed=1);"
        "H = nx.random_degree_sequence_graph([2] * 9, seed=1, backend='exchangeable');"
        "from nx_exchangeable.backend import algorithms; read = algorithms.read_graph;"
        "calls = []; algorithms.read_graph = lambda G: calls.append(G) or read(G);"
        "nx.triangles(G); nx.clustering(G); nx.triangles(G, 0); P = nx.path_graph(3);"
        "print(len(calls), G.edges == H.edges, nx.average_shortest_path_length(P, 'w') > 1)"
    )
    priorities = {f"NETWORKX_BACKEND_PRIORITY_{x}": "exchangeable" for x in ("ALGOS", "GENERATORS")}
    assert run_python(code, **priorities) == "2 True True"


def test_imports_are_lazy():
    template = "print(sorted(name for name in sys.modules if name.startswith({})))"
    print_package = template.format(("nx_exchangeable", "numpy"))
    expected = "['nx_exchangeable', 'nx_exchangeable.backend_info']"
    assert run_python(f"import sys, networkx; {print_package}") == expected
    print_slow = template.format(("pandas", "matplotlib", "scipy.stats", "graph_tool", "joblib"))
    calls = "G = nxe.exchangeable_graph(9, {2: 1}); nxe.motif_census(nxe.null_model(G).sample(), 3)"
    assert run_python(f"import sys, nx_exchangeable as nxe; {calls}; {print_slow}") == "[]"
