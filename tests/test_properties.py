"""Property tests: on small inputs, a call satisfies its contract or raises a documented error."""

import math
from collections import Counter
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import nx_exchangeable as nxe
from nx_exchangeable.ensemble import get_model

pytestmark = pytest.mark.filterwarnings("ignore:.*Hamiltonian")

MULTILINKS = [(1, 0), (0, 1), (1, 1)]
DOCUMENTED_ERRORS = nxe.ParameterError, nxe.UnfeasibleError


def compute_assortative_correlation(*degrees):
    return 1 / (1 + np.var(degrees, axis=0))


seeds = st.integers(0, 2**32)
masses = st.sampled_from([1.0, 0.3, np.float32(7)])
# An edge count that is feasible only with a very rare degree raises an error.
masses_with_rare = masses | st.just(1e-9)
cutoffs = st.sampled_from([3, np.int8(5), "structural"])
sweeps = st.sampled_from([None, 0, 1, np.int64(5)])
correlations = st.sampled_from([None, compute_assortative_correlation])
# Each support is contiguous and contains 1 and 2, so both methods accept any mean degree in [1, 2].
bounded_distributions = st.one_of(
    st.fixed_dictionaries(
        {1: masses, 2: masses}, optional={0: masses_with_rare, 3: masses_with_rare}
    ),
    st.builds(nxe.power_law, st.sampled_from([-1, 0, 2.5, 40]), st.just(1), cutoffs),
    st.builds(nxe.exponential, st.sampled_from([0.1, 1, 1e9]), st.integers(0, 1), cutoffs),
    st.sampled_from([stats.binom(3, 0.5), stats.randint(1, 3)]),
    st.lists(st.integers(0, 3)).map(lambda degrees: nxe.empirical([1, 2, *degrees])),
)
distributions = bounded_distributions | st.sampled_from(
    [stats.poisson(2), nxe.power_law(3.5), nxe.exponential(1), {1: 1, 2: 1, 5: 0.3}]
)
# Many of these are infeasible for small n.
edge_case_distributions = st.one_of(
    distributions,
    st.dictionaries(st.integers(0, 4), masses_with_rare, min_size=1),
    st.builds(nxe.power_law, st.sampled_from([-1, 0, 2.5, 40]), st.integers(1, 2)),
    st.builds(nxe.exponential, st.sampled_from([0.01, 1e9]), st.integers(0, 2)),
)
label_functions = st.sampled_from(
    [int, str, np.int64, lambda v: -7 * v, lambda v: (v, "a") if v else "a"]
)


def make_joint_pmf_strategy(num_columns):
    return st.fixed_dictionaries(dict.fromkeys(product([1, 2], repeat=num_columns), masses))


@st.composite
def draw_ensemble(draw):
    """Draw an exchangeable ensemble and its requested edge count."""
    method = draw(st.sampled_from(["switching", "hamiltonian"]))
    options = {"method": method, "sweeps": draw(sweeps)}
    supported = distributions if method == "switching" else bounded_distributions
    unspecified = st.sampled_from([None, "free"] if method == "switching" else [None])
    n, distribution = draw(st.integers(12, 20)), draw(supported)

    def make_edge_count_strategy(stubs_per_edge):
        """Return a strategy for edge counts with a mean degree in [1, 2]."""
        return st.integers(math.ceil(n / stubs_per_edge), 2 * n // stubs_per_edge)

    match draw(st.sampled_from(["simple", "directed", "bipartite", "multiplex", "simplicial"])):
        case "simple":
            n += n % 2  # with "free" and only odd degrees, an even degree sum needs an even n
            num_edges = draw(unspecified | make_edge_count_strategy(2))
            make_ensemble = partial(
                nxe.GraphEnsemble, n, distribution, correlation=draw(correlations)
            )
        case "directed":
            in_out = draw(st.none() | st.tuples(supported, supported) | make_joint_pmf_strategy(2))
            edge_counts = make_edge_count_strategy(1)
            num_edges = draw(edge_counts if in_out else unspecified | edge_counts)
            make_ensemble = partial(nxe.GraphEnsemble, n, in_out or distribution, directed=True)
        case "bipartite":
            bottom = draw(st.none() | supported)
            edge_counts = make_edge_count_strategy(1)
            num_edges = draw(edge_counts if bottom else unspecified | edge_counts)
            m = n if bottom else draw(st.sampled_from([None, n]))
            make_ensemble = partial(
                nxe.BipartiteEnsemble, n, m, distribution, bottom or distribution
            )
        case "multiplex":
            n = 2 * n  # the multilink types compete for node pairs
            num_edges, other_distribution = draw(unspecified), draw(supported)
            specs = [
                ([distribution, other_distribution], None),
                ({(1, 1): distribution, (0, 1): other_distribution}, None),
            ]
            spec, multilinks = draw(
                st.sampled_from([*specs, (draw(make_joint_pmf_strategy(3)), MULTILINKS)])
            )
            make_ensemble = partial(nxe.MultiplexEnsemble, n, spec, multilinks=multilinks)
        case "simplicial":
            dimension = draw(st.integers(1, 3))
            n = (dimension + 1) * (n // 2)
            num_edges = draw(unspecified | make_edge_count_strategy(dimension + 1))
            options |= {"correlation": draw(correlations), "num_simplices": num_edges}
            return nxe.SimplicialEnsemble(n, distribution, dimension, **options), num_edges
    return make_ensemble(num_edges=num_edges, **options), num_edges


@st.composite
def draw_edge_case_call(draw):
    """Draw a constructor call for a small, possibly infeasible ensemble, and its edge count."""
    sizes = st.integers(0, 8)
    n, distribution = draw(sizes), draw(edge_case_distributions)
    num_edges = draw(st.sampled_from([None, "free"]) | st.integers(0, 12))
    options = {"method": draw(st.sampled_from(["switching", "hamiltonian"]))}
    # With an integer num_edges and a mean degree near 0, m=None would infer a huge node set.
    m = draw(sizes if isinstance(num_edges, int) else st.none() | sizes)
    calls = [
        partial(
            nxe.GraphEnsemble, n, distribution, directed=draw(st.booleans()), num_edges=num_edges
        ),
        partial(nxe.BipartiteEnsemble, n, m, distribution, distribution, num_edges=num_edges),
        partial(nxe.MultiplexEnsemble, n, {(0, 1): distribution}, num_edges=[num_edges]),
        partial(
            nxe.SimplicialEnsemble,
            n,
            distribution,
            draw(st.integers(1, 4)),
            num_simplices=num_edges,
        ),
    ]
    return partial(draw(st.sampled_from(calls)), **options), num_edges


@st.composite
def draw_graph(draw, classes=(nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)):
    """Draw a small weighted graph or view with mixed labels, self-loops and parallel edges."""
    to_label, order = draw(label_functions), draw(st.permutations(range(draw(st.integers(0, 7)))))
    G = draw(st.sampled_from(classes))()
    G.add_nodes_from((to_label(v), {"rank": v}) for v in order)
    if order:
        endpoints = st.sampled_from(list(G))
        G.add_edges_from(draw(st.lists(st.tuples(endpoints, endpoints), max_size=25)), weight=2.5)
    return G.subgraph(list(G)[1:]) if draw(st.booleans()) else G


@st.composite
def draw_bipartite_graph(draw, classes):
    G = draw(draw_graph(classes)).copy()
    nx.set_node_attributes(G, {v: rank % 2 for v, rank in G.nodes(data="rank")}, "bipartite")
    node_set = G.nodes(data="bipartite")
    G.remove_edges_from([(u, v) for u, v in G.edges() if node_set[u] == node_set[v]])
    return G


@st.composite
def draw_simplices(draw, min_size=0):
    size, to_label = draw(st.integers(2, 5)), draw(label_functions)
    rows = st.permutations(range(7)).map(lambda nodes: [to_label(v) for v in nodes[:size]])
    return draw(st.lists(rows, min_size=min_size, max_size=8))


layer_lists = st.lists(draw_graph([nx.Graph, nx.MultiGraph]), max_size=3)
layer_mappings = layer_lists.map(lambda layers: dict(zip("zyx", layers, strict=False)))
UNDIRECTED, DIRECTED = [nx.Graph, nx.MultiGraph], [nx.DiGraph, nx.MultiDiGraph]
RANDOM_DEGREE_NULLS = ["degree_distribution", "expected_degrees"]


class StructureCase(NamedTuple):
    networks: st.SearchStrategy
    null_model_names: list[str]


STRUCTURE_CASES = {
    "graph": StructureCase(
        draw_graph(UNDIRECTED), ["degrees", *RANDOM_DEGREE_NULLS, "joint_degrees"]
    ),
    "digraph": StructureCase(
        draw_graph(DIRECTED), ["degrees", *RANDOM_DEGREE_NULLS, "mutual_degrees"]
    ),
    "bipartite": StructureCase(draw_bipartite_graph(UNDIRECTED), ["degrees", *RANDOM_DEGREE_NULLS]),
    "directed bipartite": StructureCase(draw_bipartite_graph(DIRECTED), ["degrees"]),
    "multiplex": StructureCase(
        (layer_lists | layer_mappings).map(
            lambda layers: nxe.from_layers(append_nonempty_layer(layers))
        ),
        ["degrees", "degree_distribution", "layer_degrees"],
    ),
    "complex": StructureCase(
        draw_simplices(1).map(nxe.from_simplices), ["degrees", "degree_distribution"]
    ),
}
NULL_MODEL_CASES = [
    (name, keep) for name, case in STRUCTURE_CASES.items() for keep in case.null_model_names
]


def append_nonempty_layer(layers):
    """Return `layers` plus a one-edge layer: an edgeless graph is not parsed as a multiplex."""
    last = nx.Graph([("u", "v")])
    return {**layers, "w": last} if isinstance(layers, dict) else [*layers, last]


def build_edge_set(rows, structure="graph", directed=False):
    """Return the set of (nodes, layer) pairs in `rows`, excluding self-loops."""
    node_container = tuple if directed else frozenset
    pairs = [(row[:2], row[2]) if structure == "multiplex" else (row, None) for row in rows]
    return {
        (node_container(nodes), layer) for nodes, layer in pairs if len(set(nodes)) == len(nodes)
    }


def read_edge_set(G, structure="graph"):
    if structure == "simplicial":
        return build_edge_set(nxe.simplices(G))
    rows = G.edges(data="layer") if structure == "multiplex" else G.edges()
    return build_edge_set(rows, structure, G.is_directed())


def count_degrees(edges):
    """Count the edges of each node by layer and, for arcs, by endpoint index."""
    return Counter(
        (node, layer, isinstance(nodes, tuple) and nodes.index(node))
        for nodes, layer in edges
        for node in nodes
    )


def serialize_graph(G):
    return repr([G.graph, list(G.nodes(data=True)), list(G.edges(data=True))])


def check_sample(ensemble, num_edges, seed):
    rows, G = ensemble.sample(seed, np.ndarray), ensemble.sample(seed)
    edges = build_edge_set(rows.tolist(), ensemble.structure, ensemble.directed)
    assert list(G) == list(range(ensemble.num_nodes))
    assert len(edges) == len(rows)
    assert edges == read_edge_set(G, ensemble.structure)
    assert num_edges in (None, "free", len(rows))
    if ensemble.structure == "bipartite":
        assert all(G.nodes[u]["bipartite"] != G.nodes[v]["bipartite"] for u, v in G.edges)
    if ensemble.structure in ("graph", "bipartite"):
        matrix = ensemble.sample(seed, sparse.csr_array)
        assert np.array_equal(matrix.toarray(), nx.to_numpy_array(G))


@given(draw_ensemble(), seeds)
def test_sample_is_simple_and_equal_across_output_types(ensemble_and_num_edges, seed):
    check_sample(*ensemble_and_num_edges, seed)


@given(draw_edge_case_call(), seeds)
def test_edge_case_call_returns_valid_sample_or_raises_documented_error(call_and_num_edges, seed):
    make_ensemble, num_edges = call_and_num_edges
    try:
        ensemble = make_ensemble()
        ensemble.sample(seed, np.ndarray)
    except DOCUMENTED_ERRORS:
        return  # any other error fails the test
    check_sample(ensemble, num_edges, seed)


@given(draw_ensemble(), seeds)
def test_closed_forms_are_finite_on_samples(ensemble_and_num_edges, seed):
    ensemble, _ = ensemble_and_num_edges
    G, rows = ensemble.sample(seed), ensemble.sample(seed, np.ndarray)
    assert 0 <= ensemble.link_probability() <= 1 + 1e-12
    assert math.isfinite(ensemble.hamiltonian(G, sparse=True))
    try:
        entropy = ensemble.entropy(G)
    except nxe.ParameterError:
        assert ensemble.structure in ("multiplex", "simplicial")  # with degrees above the cutoff
        return
    assert entropy == pytest.approx(ensemble.entropy(rows))
    assert math.isfinite(ensemble.hamiltonian(G))
    if get_model(ensemble).parts[0].method == "switching":
        assert -math.inf < ensemble.log_probability(G) <= 0


@given(st.integers(1, 63), st.sampled_from([1, 30, 10**4]))
def test_closed_forms_are_finite_in_every_dimension(dimension, num_simplices):
    ensemble = nxe.SimplicialEnsemble(num_simplices * (dimension + 1), {1: 1}, dimension)
    assert 0 < ensemble.structural_cutoff < math.inf
    assert 0 <= ensemble.link_probability(*[1] * (dimension + 1)) <= 1


@given(draw_graph([nx.Graph, nx.DiGraph]), seeds)
def test_fixed_degrees_reproduces_degrees_of_any_graph(G, seed):
    G = nx.convert_node_labels_to_integers(G)
    distribution = nxe.fixed_degrees(G)
    H = nxe.exchangeable_graph(len(G), distribution, directed=G.is_directed(), seed=seed)
    assert count_degrees(read_edge_set(H)) == count_degrees(read_edge_set(G))


@given(layer_lists | layer_mappings)
def test_from_layers_preserves_all_layers(layers):
    layers_by_name = layers if isinstance(layers, dict) else dict(enumerate(layers))
    M = nxe.from_layers(layers)
    expected = [(u, v, name) for name, G in layers_by_name.items() for u, v in G.edges()]
    assert read_edge_set(M, "multiplex") == build_edge_set(expected, "multiplex")
    assert set(M) == set().union(*layers_by_name.values())


@given(layer_lists | layer_mappings, seeds)
def test_null_model_preserves_layer_indices(layers, seed):
    rows = nxe.from_layers(layers, create_using=np.ndarray)
    null = nxe.null_model(nxe.from_layers(layers), structure="multiplex")
    original_edges, sampled_edges = (
        build_edge_set(x.tolist(), "multiplex") for x in (rows, null.sample(seed, np.ndarray))
    )
    assert count_degrees(sampled_edges) == count_degrees(original_edges)


@given(draw_simplices())
def test_from_simplices_preserves_simplices_and_faces(rows):
    K = nxe.from_simplices(rows)
    assert read_edge_set(K.copy(), "simplicial") == build_edge_set(rows)
    assert read_edge_set(K) == build_edge_set(
        [pair for row in rows for pair in combinations(row, 2)]
    )


@pytest.mark.parametrize(("structure", "keep"), NULL_MODEL_CASES)
@given(data=st.data(), seed=seeds)
def test_null_model_preserves_invariants_and_does_not_mutate_input(structure, keep, data, seed):
    G = data.draw(STRUCTURE_CASES[structure].networks)
    before = serialize_graph(G)
    null = nxe.null_model(G, keep)
    H = null.sample(seed)
    original_edges = read_edge_set(G, null.structure)
    sampled_edges = read_edge_set(H, null.structure)
    assert (type(H), list(H)) == (type(G), list(G))
    assert dict(H.nodes(data="rank")) == dict(G.nodes(data="rank"))
    assert null.structure == "simplicial" or len(sampled_edges) == H.number_of_edges()
    assert keep == "expected_degrees" or len(sampled_edges) == len(original_edges)
    if keep not in RANDOM_DEGREE_NULLS:
        assert count_degrees(sampled_edges) == count_degrees(original_edges)
    assert serialize_graph(G) == before


@given(G=draw_graph([nx.MultiDiGraph]), directed=st.booleans(), reverse=st.booleans(), seed=seeds)
def test_null_model_preserves_degrees_of_graph_tool_view(gt, G, directed, reverse, seed):
    g = gt.Graph()
    g.add_vertex(len(G) + 1)
    g.add_edge_list(list(nx.convert_node_labels_to_integers(G).edges()))
    view = gt.GraphView(g, vfilt=np.arange(len(G) + 1) != 1, directed=directed, reversed=reverse)
    sample = nxe.null_model(view).sample(seed)
    original_edges, sampled_edges = (
        build_edge_set(x.get_edges().tolist(), directed=directed) for x in (view, sample)
    )
    assert sample.get_vertices().tolist() == view.get_vertices().tolist()
    assert count_degrees(sampled_edges) == count_degrees(original_edges)


@given(st.sampled_from(NULL_MODEL_CASES), st.data(), st.integers(1, 4), seeds)
def test_motif_significance_matches_significance_of_motif_census(
    structure_and_keep, data, samples, seed
):
    structure, keep = structure_and_keep
    G = data.draw(STRUCTURE_CASES[structure].networks)
    options = {"null": keep, "samples": samples, "seed": seed}
    actual = nxe.motif_significance(G, 3, **options)
    expected = nxe.significance(G, partial(nxe.motif_census, size=3), **options)
    p = actual.table[["p_greater", "p_less", "q"]].to_numpy()
    assert ((1 / (1 + samples) <= p) & (p <= 1)).all()
    np.testing.assert_allclose(
        actual.table[list(expected.table)].to_numpy(float), expected.table.to_numpy(float)
    )


@given(draw_graph())
def test_backend_matches_networkx(G):
    def call_backend(function, backend):
        try:
            return function(G, backend=backend)
        except nx.NetworkXNotImplemented:
            return None

    for function in nx.triangles, nx.transitivity, nx.triadic_census:
        assert call_backend(function, "exchangeable") == call_backend(function, "networkx")


# Each support contains 0, so these are valid for any number of nodes.
PLOTTED_DISTRIBUTIONS = [None, stats.poisson(2), stats.binom(3, 0.5), nxe.exponential(1e9, 0)]


@given(
    st.one_of(case.networks for case in STRUCTURE_CASES.values()),
    st.sampled_from(PLOTTED_DISTRIBUTIONS),
)
def test_plot_degree_distribution_plots_valid_probabilities(G, distribution):
    ax = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    lines = nxe.plot_degree_distribution(G, distribution, ax=ax).lines
    assert not read_edge_set(G) or any(len(line.get_ydata()) for line in lines)
    for line in lines:
        assert (line.get_ydata() > 0).all()
        assert line.get_ydata().sum() <= 1 + 1e-9
