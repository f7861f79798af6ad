import itertools
import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue
from tests.exchangeable.test_other_structures import compute_multidegrees

KARATE = nx.relabel_nodes(nx.karate_club_graph(), "member {}".format)
DIGRAPH = nx.gnm_random_graph(30, 200, seed=1, directed=True)
DAVIS = nx.davis_southern_women_graph()
DUPLEX = nxe.from_layers(
    {"old": KARATE, "new": nx.Graph(list(KARATE.edges)[::2] + list(nx.non_edges(KARATE))[::20])}
)
COMPLEX = nx.relabel_nodes(nxe.exchangeable_simplicial_complex(30, {1: 1, 5: 1}, seed=9), str)


def get_degrees(G):
    return (dict(G.in_degree), dict(G.out_degree)) if G.is_directed() else dict(G.degree)


def compute_joint_degrees(G):
    return get_degrees(G), nx.degree_mixing_dict(G)


def compute_mutual_degrees(G):
    return get_degrees(G), dict(G.to_undirected(reciprocal=True).degree)


def compute_layer_degrees(M, attribute="layer"):
    return Counter((v, layer) for *endpoints, layer in M.edges(data=attribute) for v in endpoints)


def compute_simplex_degrees(K):
    return Counter(itertools.chain(*nxe.simplices(K)))


def get_edge_set(G):
    if "simplex_dimension" in G.graph:
        return frozenset(map(frozenset, nxe.simplices(G)))
    return frozenset(G.edges if G.is_directed() else ((frozenset(e[:2]), e[2:]) for e in G.edges))


def get_edge_attribute_names(G):
    return {name for *_, data in G.edges(data=True) for name in data}


def build_directed_davis_graph():
    G = nx.DiGraph()
    G.add_nodes_from(DAVIS.nodes(data=True))
    G.add_edges_from(edge[:: 1 if i % 2 else -1] for i, edge in enumerate(DAVIS.edges))
    return G


@pytest.mark.parametrize(
    ("G", "keep", "compute_invariant"),
    [
        (KARATE, "degrees", get_degrees),
        (nx.complement(KARATE), "degrees", get_degrees),
        (KARATE.subgraph(list(KARATE)[3:]), "degrees", get_degrees),
        (nx.Graph(list(nx.karate_club_graph().edges)[::-1]), "degrees", get_degrees),
        (KARATE, "joint_degrees", compute_joint_degrees),
        (KARATE, "degree_distribution", nx.number_of_edges),
        (KARATE, "expected_degrees", len),
        (DIGRAPH, "degrees", get_degrees),
        (DIGRAPH, "mutual_degrees", compute_mutual_degrees),
        (KARATE.to_directed(), "mutual_degrees", compute_mutual_degrees),
        (DIGRAPH, "degree_distribution", nx.number_of_edges),
        (DIGRAPH, "expected_degrees", len),
        (DAVIS, "degrees", get_degrees),
        (DAVIS, "degree_distribution", nx.number_of_edges),
        (DAVIS, "expected_degrees", len),
        (build_directed_davis_graph(), "degrees", get_degrees),
        (nx.bipartite.projected_graph(DAVIS, DAVIS.graph["top"]), "degrees", get_degrees),
        (DUPLEX, "degrees", compute_multidegrees),
        (DUPLEX, "layer_degrees", compute_layer_degrees),
        (DUPLEX, "degree_distribution", lambda M: Counter(key for *_, key in M.edges)),
        (COMPLEX, "degrees", compute_simplex_degrees),
        (COMPLEX, "degree_distribution", lambda K: len(nxe.simplices(K))),
    ],
)
def test_sample_preserves_invariant_and_format_but_not_edges(G, keep, compute_invariant):
    original = G.copy()
    ensemble = nxe.null_model(G, keep)
    H = ensemble.sample(1)
    assert compute_invariant(H) == compute_invariant(G)
    assert get_edge_set(H) != get_edge_set(G)
    assert get_edge_set(H) == get_edge_set(pickle.loads(pickle.dumps(ensemble)).sample(1))
    assert (type(H), list(H), nx.number_of_selfloops(H)) == (type(G), list(G), 0)
    for node, data in H.nodes(data=True):
        assert {**data, "simplices": 0} == {**G.nodes[node], "simplices": 0}
        data["touched"] = True
    assert get_edge_attribute_names(H) == get_edge_attribute_names(G)
    if ensemble.structure == "bipartite":
        assert all(H.nodes[u]["bipartite"] != H.nodes[v]["bipartite"] for u, v in H.edges)
    assert nx.utils.graphs_equal(G, original)


def enumerate_matching_graphs(G, compute_invariant):
    pairs = (itertools.permutations if G.is_directed() else itertools.combinations)(G, 2)
    for edges in itertools.combinations(pairs, G.number_of_edges()):
        H = nx.create_empty_copy(G)
        H.add_edges_from(edges)
        if get_degrees(H) == get_degrees(G) and compute_invariant(H) == compute_invariant(G):
            yield get_edge_set(H)


@pytest.mark.parametrize(
    ("G", "keep", "compute_invariant"),
    [
        (nx.path_graph(6), "degrees", get_degrees),
        (nx.house_graph(), "degrees", get_degrees),
        (
            nx.Graph([(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (2, 5)]),
            "joint_degrees",
            compute_joint_degrees,
        ),
        (nx.path_graph(6), "joint_degrees", compute_joint_degrees),
        (nx.cycle_graph(3, nx.DiGraph), "degrees", get_degrees),
        (nx.DiGraph([(0, 1), (1, 0), (1, 2), (2, 3), (3, 0)]), "degrees", get_degrees),
        (
            nx.DiGraph([(0, 1), (1, 0), (2, 3), (3, 2), (0, 2), (3, 1)]),
            "mutual_degrees",
            compute_mutual_degrees,
        ),
    ],
)
def test_samples_are_uniform(G, keep, compute_invariant):
    outcomes = list(map(get_edge_set, nxe.null_model(G, keep).samples(1500, seed=1)))
    uniform = dict.fromkeys(enumerate_matching_graphs(G, compute_invariant), 1)
    assert len(uniform) > 1
    assert compute_chi_square_pvalue(outcomes, uniform) > SIGNIFICANCE_LEVEL


def test_ring_lattice_triangle_count_reaches_null_mean():
    ensemble = nxe.null_model(nx.watts_strogatz_graph(2000, 10, 0))
    samples = ensemble.samples(100, 1, np.ndarray)
    counts = [nxe.motif_counts(edges, "triangle", directed=False)["triangle"] for edges in samples]
    assert np.mean(counts) == pytest.approx(9**3 / 6, abs=5)


def test_default_sweeps_do_not_depend_on_edges():
    for keep in "degrees", "joint_degrees":
        first = nxe.null_model(KARATE, keep).sample(1)
        assert nxe.null_model(first, keep).sample(1).graph["sweeps"] == first.graph["sweeps"]


@pytest.mark.parametrize("keep", ["degrees", "degree_distribution", "expected_degrees"])
@pytest.mark.parametrize("G", [nx.empty_graph(4, nx.DiGraph), nx.Graph(), nx.complete_graph(5)])
def test_graph_with_unique_realization_is_unchanged(G, keep):
    H = nxe.null_model(G, keep).sample(1)
    assert (list(H), get_edge_set(H)) == (list(G), get_edge_set(G))


def test_multigraph_without_layers_is_simplified():
    G = nx.MultiGraph(KARATE)
    G.add_edges_from([("member 0", "member 0"), ("member 0", "member 1")])
    H = nxe.null_model(G).sample(1)
    assert (type(H), get_degrees(H)) == (nx.MultiGraph, get_degrees(KARATE))


def test_top_nodes_and_layer_arguments_define_structure():
    unmarked_graph = nx.Graph(DAVIS.edges)
    H = nxe.null_model(unmarked_graph, top_nodes=iter(DAVIS.graph["top"])).sample(1)
    assert not H.subgraph(DAVIS.graph["top"]).edges
    assert not any(data for _, data in H.nodes(data=True))
    M = nx.MultiGraph((u, v, {"kind": layer}) for u, v, layer in DUPLEX.edges(data="layer"))
    H = nxe.null_model(M, layer="kind").sample(1)
    assert compute_layer_degrees(H, "kind") == compute_layer_degrees(DUPLEX)


def copy_and_extend(G, nodes=(), edges=()):
    G = G.copy()
    G.add_nodes_from(nodes)
    G.add_edges_from(edges)
    return G


@pytest.mark.parametrize(
    ("G", "options", "message"),
    [
        (KARATE, {"keep": "mutual_degrees"}, "joint_degrees"),
        (DUPLEX, {"keep": "expected_degrees"}, "layer_degrees"),
        (KARATE, {"structure": "layers"}, "multiplex"),
        (KARATE, {"structure": "multiplex"}, "from_layers"),
        (KARATE, {"top_nodes": ["nobody"]}, "nobody"),
        (DUPLEX, {"layer": "typo"}, "typo"),
        (copy_and_extend(DAVIS, nodes=["stranger"]), {}, "structure"),
        (copy_and_extend(DAVIS, edges=[("E1", "E2")]), {}, "structure"),
        (copy_and_extend(DUPLEX, edges=[("member 3", "member 4")]), {}, "structure"),
        (copy_and_extend(COMPLEX, edges=[next(nx.non_edges(COMPLEX))]), {}, "structure"),
    ],
)
def test_unsupported_input_error_names_alternative(G, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.null_model(G, **options)


@pytest.mark.parametrize("keep", ["degrees", "degree_distribution", "expected_degrees"])
def test_graph_tool_view_preserves_vertices_and_properties(gt, keep):
    g = gt.collection.data["polbooks"].copy()
    g.ep["weight"] = g.new_ep("double", val=2)
    for graph in g, gt.GraphView(g, vfilt=np.arange(g.num_vertices()) % 3 > 0):
        ensemble = pickle.loads(pickle.dumps(nxe.null_model(graph, keep)))
        h, vertices = ensemble.sample(1), graph.get_vertices()
        assert np.array_equal(h.get_vertices(), vertices)
        assert (list(h.vp["label"]), list(h.ep)) == (list(graph.vp["label"]), ["weight"])
        has_same_degrees = np.array_equal(
            h.get_total_degrees(vertices), graph.get_total_degrees(vertices)
        )
        assert has_same_degrees == (keep == "degrees")


@pytest.mark.parametrize("layer", ["layer", "layer_label"])
def test_graph_tool_multiplex_preserves_edge_layers(gt, layer):
    layers = {"a": nx.cycle_graph(9), "b": nx.path_graph(9)}
    g = nxe.from_layers(layers, create_using=gt.Graph)
    null = nxe.null_model(g, layer=layer)
    array_graph = nx.MultiGraph(
        (u, v, "ab"[i], {}) for u, v, i in null.sample(1, np.ndarray).tolist()
    )
    assert compute_multidegrees(array_graph) == compute_multidegrees(nxe.from_layers(layers))
    assert get_edge_set(array_graph) != get_edge_set(nxe.from_layers(layers))
    h = null.sample(1)
    graph_tool_graph = nx.MultiGraph(
        (*map(int, edge), h.ep["layer_label"][edge], {}) for edge in h.edges()
    )
    assert get_edge_set(graph_tool_graph) == get_edge_set(array_graph)
    assert Counter(h.ep[layer]) == Counter(g.ep[layer])


def test_graph_tool_complex_and_bipartite_graph_preserve_structure(gt):
    k = nxe.exchangeable_simplicial_complex(30, {1: 1, 5: 1}, seed=1, create_using=gt.Graph)
    assert compute_simplex_degrees(nxe.null_model(k).sample(1)) == compute_simplex_degrees(k)
    b = nxe.exchangeable_bipartite(9, 9, {2: 1}, {2: 1}, create_using=gt.Graph)
    assert (np.sort(nxe.null_model(b).sample(1).get_edges()) < 9).sum(axis=0).tolist() == [18, 0]


@pytest.mark.parametrize("create_using", [nx.MultiGraph, nx.Graph()])
def test_create_using_networkx_type_preserves_node_attributes(create_using):
    assert dict(nxe.null_model(KARATE).sample(1, create_using).nodes) == dict(KARATE.nodes)
