"""The contract that every input type satisfies, for every structure that it can represent."""

import pickle
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_exchangeable as nxe
from tests.interop import containers
from tests.interop.containers import CASES, CONTAINERS


class ContainerCase:
    """One test network, stored in one container type."""

    def __init__(self, container_name, case_name):
        self.container, self.case = CONTAINERS[container_name], CASES[case_name]
        self.stored = self.G = self.container.build(self.case)
        self.options = self.container.get_options(self.case)
        if "format" in self.options:  # only parse_network takes it
            self.G, self.options = nxe.parse_network(self.G, **self.options), {}
        self.expected = self.case.edges
        if not self.container.has_weights:
            self.expected = dict.fromkeys(self.expected, 1)

    def read_edges(self, G):
        return self.container.read_edges(self.case, G)

    def create_null_model(self, keep="degrees", **options):
        return nxe.null_model(self.G, keep, **self.options, **options)

    def capture_statistic_input(self, **options):
        """Return ``G`` as ``significance`` passes it to a statistic, once it is parsed."""
        inputs = []
        parsed = nxe.parse_network(self.G, **self.options)
        nxe.significance(parsed, lambda G: inputs.append(G) or 0, samples=1, **options)
        return inputs[0]

    def get_counting_arguments(self):
        """Return ``G`` and its options for the functions without a ``structure`` parameter."""
        if self.options.get("structure") == "simplicial":
            return nxe.from_simplices(self.G), {}
        if self.options.get("structure") == "multiplex":
            return self.G[:, :2], {"directed": self.case.directed}
        return self.G, {key: x for key, x in self.options.items() if key == "directed"}

    def build_skeleton(self):
        G = nx.empty_graph(self.case.nodes, nx.DiGraph if self.case.directed else nx.Graph)
        G.add_edges_from(pair for nodes, _ in self.case.edges for pair in combinations(nodes, 2))
        return G


def list_container_cases(cases):
    return [
        (name, case) for name, x in CONTAINERS.items() for case in x.case_names if case in cases
    ]


def parametrize_cases(cases):
    return pytest.mark.parametrize(
        "instance", list_container_cases(cases), indirect=True, ids=": ".join
    )


@pytest.fixture(params=list_container_cases(CASES), ids=": ".join)
def instance(request):
    return ContainerCase(*request.param)


def count_degrees(case, edges):
    """Count the degrees by layer, simplex size and endpoint position of a directed edge."""
    return Counter(
        (node, layer, len(nodes), position * case.directed)
        for nodes, layer in edges
        for position, node in enumerate(nodes)
    )


def count_weights(edges):
    return Counter((layer, weight) for (_, layer), weight in edges.items())


def extract_metadata(G):
    """Return the labels, order, dtypes, and node and graph data that a sample must preserve."""
    if isinstance(G, nx.Graph):
        return list(G.nodes(data=True)), G.graph["title"]
    if isinstance(G, pd.DataFrame):
        is_matrix = "source" not in G and "From" not in G
        return list(G.dtypes.items()), list(G.index) * is_matrix, G.shape
    if hasattr(G, "schema"):
        return G.schema, G.shape
    if isinstance(G, list):
        return len(G), type(G[0])
    if hasattr(G, "dtype"):
        return G.dtype, G.shape
    if hasattr(G, "vs"):
        return [v.attributes() for v in G.vs], G["title"], G.is_directed()
    if hasattr(G, "vp"):
        types = {key: x.value_type() for key, x in G.properties.items() if key[0] != "g"}
        return {name: list(x) for name, x in G.vp.items()}, types, G.gp["title"], G.is_directed()
    if hasattr(G, "get_skeleton"):
        return list(G.get_skeleton(0))
    return [(node, G.nodes[node]) for node in G.nodes], G["title"]


def test_round_trip_preserves_edges_and_attributes(instance):
    written = instance.capture_statistic_input()
    assert instance.read_edges(written) == instance.read_edges(instance.stored) == instance.expected
    instance.G, instance.options = written, instance.container.get_options(instance.case)
    assert instance.read_edges(instance.capture_statistic_input()) == instance.expected


def test_sample_has_input_format(instance):
    null = instance.create_null_model()
    assert (null.structure, null.directed) == (instance.case.structure, instance.case.directed)
    sample = null.sample(1)
    assert type(sample) is type(instance.stored)
    assert extract_metadata(sample) == extract_metadata(instance.stored)
    edges = instance.read_edges(sample)
    assert edges.keys() != instance.expected.keys()
    assert count_degrees(instance.case, edges) == count_degrees(instance.case, instance.expected)
    assert count_weights(edges) == count_weights(instance.expected)
    assert instance.read_edges(pickle.loads(pickle.dumps(null)).sample(1)) == edges


def test_weight_none_gives_same_edges_without_attributes(instance):
    edges = instance.read_edges(instance.create_null_model().sample(1))
    assert instance.read_edges(instance.create_null_model(weight=None).sample(1)) == dict.fromkeys(
        edges, 1
    )


def test_null_model_neither_modifies_nor_aliases_input(instance):
    G, parsed = instance.stored, nxe.parse_network(instance.G, **instance.options)
    initial_metadata, null = extract_metadata(G), instance.create_null_model()
    first_edges = instance.read_edges(null.sample(1))
    assert extract_metadata(G) == initial_metadata
    assert instance.read_edges(G) == instance.expected
    if hasattr(G, "clear") and not nx.is_frozen(G):
        G.clear()
    elif isinstance(G, pd.DataFrame):
        G.iloc[:] = G.iloc[[0] * len(G)].to_numpy()
    elif hasattr(G, "dtype"):
        (G.data if sparse.issparse(G) else G)[...] = 0
    assert instance.read_edges(null.sample(1)) == first_edges
    assert instance.read_edges(nxe.null_model(parsed).sample(1)) == first_edges


def test_parsed_network_gives_same_results_after_pickling(instance):
    parsed = pickle.loads(pickle.dumps(nxe.parse_network(instance.G, **instance.options)))
    assert f"{len(instance.case.nodes)} nodes and {len(instance.expected)} " in repr(parsed)
    sample, expected = nxe.null_model(parsed).sample(1), instance.create_null_model().sample(1)
    assert extract_metadata(sample) == extract_metadata(expected)
    assert instance.read_edges(sample) == instance.read_edges(expected)
    assert nxe.motif_census(parsed, 3) == nxe.motif_census(instance.build_skeleton(), 3)


@pytest.mark.parametrize("null", ["degrees", "degree_distribution"])
def test_seeded_motif_table_is_independent_of_container(instance, null):
    case = next(name for name, case in CASES.items() if case is instance.case)
    reference = ContainerCase(*list_container_cases([case])[0])
    motifs = 3 if instance.case.directed else 4
    tables = [
        nxe.motif_significance(x.G, motifs, null=null, samples=8, seed=1, **x.options).table
        for x in (instance, reference)
    ]
    pd.testing.assert_frame_equal(*tables)


@parametrize_cases(containers.SINGLE_LAYER_CASES + containers.MULTIPLEX_CASES)
def test_seeded_weights_are_independent_of_container(instance):
    reference = nxe.null_model(containers.to_networkx(instance.case)).sample(1)
    expected = containers.from_networkx(instance.case, reference)
    expected = expected if instance.container.has_weights else dict.fromkeys(expected, 1)
    assert instance.read_edges(instance.create_null_model().sample(1)) == expected


@parametrize_cases(containers.SINGLE_LAYER_CASES + containers.MULTIPLEX_CASES)
def test_statistic_receives_edges_in_canonical_order(instance):
    """The edge order is the same for observed, sampled and callable-generated networks."""

    def list_edges(G):
        if isinstance(G, nx.Graph):
            return [list(G.adj[node]) for node in G]
        if sparse.issparse(G):
            return np.transpose(G.nonzero()).tolist()
        return list(instance.read_edges(G))

    def get_statistic_inputs(G, null):
        inputs = []
        options = instance.container.get_options(instance.case)
        if "format" in options:
            G, options = nxe.parse_network(G, **options), {}
        nxe.significance(
            G, lambda H: inputs.append(H) or 0, null=null, samples=1, seed=1, **options
        )
        return inputs

    sample = get_statistic_inputs(instance.stored, "degrees")[-1]
    observed, *_, returned = get_statistic_inputs(sample, lambda seed: sample)
    assert list_edges(sample) == list_edges(observed) == list_edges(returned)


def test_motif_counts_match_skeleton(instance):
    G, options = instance.get_counting_arguments()
    skeleton = instance.build_skeleton()
    triangles = nx.triangles(skeleton.to_undirected())
    assert nxe.motif_counts(G, "triangle", **options) == {"triangle": sum(triangles.values()) // 3}
    assert nxe.motif_census(G, 3, **options) == nxe.motif_census(skeleton, 3)
    by_node = nxe.motif_degrees(G, "wedge", **options)
    expected = nxe.motif_degrees(skeleton, "wedge")
    assert isinstance(by_node, pd.Series) or not isinstance(G, pd.DataFrame)
    if hasattr(by_node, "items"):
        by_id = {containers.get_node_id(instance.case, v): count for v, count in expected.items()}
        assert dict(by_node) in (expected, by_id)
    else:
        assert list(by_node) == list(expected.values())


def test_degree_distributions_accept_every_container(instance):
    G, options = instance.get_counting_arguments()
    case = instance.case
    if isinstance(G, list | np.ndarray | pd.DataFrame):
        options = {"directed": case.directed}
        if case.num_top and not instance.options:  # a count matrix takes no `directed`
            G, options = nxe.parse_network(G), {}
    if case.structure == "simplicial":
        counts = Counter(node for nodes, _ in case.edges for node in nodes)
        dimensions = list({len(nodes) - 1 for nodes, _ in case.edges})
        K = nxe.SimplicialEnsemble(len(counts), nxe.fixed_degrees(G), dimensions).sample(1)
        sample = Counter(node for nodes in nxe.simplices(K) for node in nodes)
        assert sorted(sample.values()) == sorted(counts.values())
        return
    skeleton = instance.build_skeleton()
    distribution = nxe.fixed_degrees(G, **options)
    sample = nxe.exchangeable_graph(len(skeleton), distribution, directed=case.directed, seed=1)
    assert sorted(dict(sample.degree).values()) == sorted(dict(skeleton.degree).values())
    assert np.array_equal(nxe.empirical(G, **options).values, nxe.empirical(skeleton).values)


def test_plot_degree_distribution_accepts_every_container(instance):
    figure = pytest.importorskip("matplotlib.figure")
    G, options = instance.get_counting_arguments()
    ax = nxe.plot_degree_distribution(G, ax=figure.Figure().subplots(), **options)
    assert all(sum(line.get_ydata()) == pytest.approx(1) for line in ax.lines)
    assert ax.lines


@parametrize_cases(["graph"])
def test_entropy_fitting_and_from_layers_accept_every_container(instance):
    G, skeleton = instance.G, instance.build_skeleton()
    ensemble = nxe.GraphEnsemble(len(skeleton), nxe.empirical(skeleton))
    assert ensemble.entropy(G) == pytest.approx(ensemble.entropy(skeleton))
    assert ensemble.hamiltonian(G) == pytest.approx(ensemble.hamiltonian(skeleton))
    M = nxe.from_layers({"a": G, "b": G}, directed=False)
    assert M.size("weight") == 2 * sum(instance.expected.values())
    result = nxe.relative_fluctuations(lambda seed: G, "triangle", samples=3)
    assert result["mean"].item() == sum(nx.triangles(skeleton).values()) / 3
    if not isinstance(G, list) and getattr(G, "shape", (0, 0))[1] != 2:  # else read as degrees
        assert sorted(nxe.fit_hidden(G)) == pytest.approx(sorted(nxe.fit_hidden(skeleton)))


@parametrize_cases(containers.SIMPLICIAL_CASES)
def test_simplices_accepts_every_container(instance):
    for K in instance.G, nxe.from_simplices(instance.G):
        assert sorted(map(len, nxe.simplices(K))) == sorted(len(x) for x, _ in instance.expected)
        if isinstance(nxe.simplices(K)[0][0], str):
            edge_keys = set(map(instance.case.make_edge_key, nxe.simplices(K)))
            assert edge_keys == instance.expected.keys()


def test_callable_null_may_return_every_container(instance):
    null, inputs = instance.create_null_model(), []
    options = {"null": null.sample, "samples": 2, "seed": 1, **instance.options}
    nxe.significance(instance.G, lambda G: inputs.append(G) or 0, **options)
    assert type(inputs[-1]) is type(instance.stored)
    assert count_degrees(instance.case, instance.read_edges(inputs[-1])) == count_degrees(
        instance.case, instance.expected
    )
    assert count_weights(instance.read_edges(inputs[-1])) == count_weights(instance.expected)


LABELED_CONTAINERS = ["networkx", "igraph", "graph-tool", "frame", "edge frame"]


@pytest.mark.parametrize(
    "target", ["networkx", "igraph", "graph-tool", "edge frame", "polars", "pyarrow"]
)
@pytest.mark.parametrize(
    "instance",
    [x for x in list_container_cases(CASES) if x[0] in LABELED_CONTAINERS],
    indirect=True,
    ids=": ".join,
)
def test_create_using_preserves_labels_and_attributes(instance, target):
    target_object = CONTAINERS[target].build(instance.case)
    if isinstance(instance.G, pd.DataFrame) and target == "edge frame":
        target = "edge frame" if instance.options else "frame"  # the input's format
    converted = instance.create_null_model().sample(1, type(target_object))
    assert CONTAINERS[target].read_edges(instance.case, converted) == instance.read_edges(
        instance.create_null_model().sample(1)
    )
    if not (hasattr(instance.G, "columns") or hasattr(converted, "columns")):
        round_tripped = nxe.null_model(converted).sample(
            1, type(containers.to_networkx(instance.case))
        )
        assert list(round_tripped.nodes(data="age")) == [
            (v, i) for i, v in enumerate(instance.case.nodes)
        ]
        assert round_tripped.graph["title"] == "example"
        assert nxe.null_model(round_tripped).structure == instance.case.structure
