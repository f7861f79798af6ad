import gc
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import nx_exchangeable as nxe
from nx_exchangeable.interop import dispatch
from nx_exchangeable.interop.capabilities import OutputCapabilities

PMF = {0: 1, 1: 2, 4: 1}
ENSEMBLES = {
    nx.Graph: nxe.BipartiteEnsemble(40, 40, PMF, PMF),
    nx.DiGraph: nxe.GraphEnsemble(40, PMF, directed=True),
    nx.MultiGraph: nxe.MultiplexEnsemble(40, {(1, 0): PMF, (1, 1): PMF}),
}
COMPLEX = nxe.SimplicialEnsemble(40, PMF)


@pytest.mark.parametrize("cls", ENSEMBLES)
def test_direct_dict_fill_matches_public_methods(cls):
    direct = ENSEMBLES[cls].sample(1)
    public = ENSEMBLES[cls].sample(1, type("Subclass", (cls,), {}))
    assert (type(direct), type(public).__name__) == (cls, "Subclass")
    assert nx.utils.graphs_equal(direct, public)
    if cls is nx.DiGraph:
        assert direct.pred == public.pred
    assert gc.isenabled()


def test_garbage_collector_stays_enabled_when_another_thread_enables_it(monkeypatch):
    def enable_and_report_disabled():
        gc.enable()
        return False

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", enable_and_report_disabled)
        ENSEMBLES[nx.Graph].sample(1)
    assert gc.isenabled()


@pytest.mark.parametrize("cls", ENSEMBLES)
def test_each_edge_has_one_dict_shared_by_both_endpoints(cls):
    G = ENSEMBLES[cls].sample(1)
    edge = next(iter(G.edges))
    G.edges[edge]["weight"] = 2
    assert sum(k for _, k in G.degree(weight="weight")) == 2 * G.number_of_edges() + 2


def test_networkx_instance_is_cleared_and_reused():
    G = nx.path_graph("abc")
    G.graph["name"] = "old"
    assert len(G.adj) == len(G.degree) == 3
    assert ENSEMBLES[nx.Graph].sample(1, G) is G
    assert nx.utils.graphs_equal(G, ENSEMBLES[nx.Graph].sample(1))
    assert len(G.adj) == len(G.degree) == 80
    with pytest.raises(TypeError, match="class"):
        ENSEMBLES[nx.Graph].samples(2, create_using=G)


def test_multigraph_output_represents_simple_graph():
    ensemble = ENSEMBLES[nx.Graph]
    expected = [(u, v, 0) for u, v in ensemble.sample(1).edges]
    assert list(ensemble.sample(1, nx.MultiGraph).edges) == expected


@pytest.mark.parametrize(
    ("cls", "create_using"),
    [
        (nx.Graph, nx.DiGraph),
        (nx.DiGraph, nx.Graph),
        (nx.MultiGraph, nx.Graph),
        (nx.Graph, nx.freeze(nx.Graph())),
        (nx.Graph, np.matrix),
    ],
)
def test_incompatible_create_using_raises_parameter_error(cls, create_using):
    with pytest.raises(nxe.ParameterError, match="create_using"):
        ENSEMBLES[cls].sample(1, create_using)


@pytest.mark.parametrize(
    "create_using", [list, "graph", np.zeros((2, 2)), sparse.csr_array((2, 2))]
)
def test_unsupported_create_using_raises_type_error(create_using):
    with pytest.raises(TypeError, match="create_using"):
        ENSEMBLES[nx.Graph].sample(1, create_using)


@pytest.mark.parametrize("name", sorted(set(dispatch._MODULE_NAMES.values())))
def test_library_module_declares_output_capabilities(name):
    if name == "xgi":  # the only module that imports an optional library at import time
        pytest.importorskip("xgi")
    module = dispatch._import_library_module(name)
    assert isinstance(module.OUTPUT_CAPABILITIES, OutputCapabilities)


@pytest.mark.parametrize(
    ("library", "class_name"),
    [
        ("gudhi", "SimplexTree"),
        ("igraph", "Graph"),
        ("pandas", "DataFrame"),
        ("xgi", "Hypergraph"),
    ],
)
def test_create_using_rejects_instance_of_class_only_type(library, class_name):
    instance = getattr(pytest.importorskip(library), class_name)()
    with pytest.raises(TypeError, match="create_using must be"):
        COMPLEX.sample(1, instance)


def test_xgi_output_receives_node_and_graph_attributes():
    xgi = pytest.importorskip("xgi")
    K = nxe.from_simplices([(0, 1, 2), (2, 3, 4)])
    K.nodes[0]["age"], K.graph["title"] = 30, "example"
    H = nxe.null_model(K).sample(1, xgi.Hypergraph)
    assert (H.nodes[0], H["title"]) == ({"age": 30}, "example")


def test_memory_check_precedes_sampling():
    with pytest.raises(nxe.ParameterError, match="memory"):
        nxe.exchangeable_graph(10**9, {0: 0.01, 1: 0.99})


def test_graph_tool_instance_is_cleared_and_reused(gt):
    g = gt.Graph([(0, 1)])
    g.vp["old"] = g.new_vp("int")
    assert ENSEMBLES[nx.Graph].sample(1, g) is g
    assert (g.is_directed(), list(g.vp), g.num_vertices()) == (False, ["bipartite"], 80)
    assert g.vp["bipartite"].a.tolist() == [0] * 40 + [1] * 40


def test_missing_graph_tool_error_gives_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "graph_tool", None)  # makes its import fail
    with pytest.raises(ImportError, match="conda-forge"):
        nxe.motif_counts(nx.path_graph(3), "wedge", engine="graph-tool")


def test_xgi_output_stores_top_simplices():
    xgi = pytest.importorskip("xgi")
    hypergraph = COMPLEX.sample(1, xgi.Hypergraph)
    assert list(hypergraph.nodes) == list(range(40))
    assert hypergraph.edges.members() == [
        set(row) for row in COMPLEX.sample(1, np.ndarray).tolist()
    ]
    assert hypergraph["sweeps"] > 0
    labeled_hypergraph = nxe.from_simplices([("ab", "c", (1, 2))], create_using=xgi.Hypergraph)
    assert labeled_hypergraph.edges.members() == [{"ab", "c", (1, 2)}]
    with pytest.raises(nxe.ParameterError, match="simplicial"):
        ENSEMBLES[nx.Graph].sample(1, xgi.Hypergraph)


def test_gudhi_output_stores_every_face():
    gudhi = pytest.importorskip("gudhi")
    tree, K = COMPLEX.sample(1, gudhi.SimplexTree), COMPLEX.sample(1)
    expected = {frozenset(face) for face in [*nxe.simplices(K), *K.edges, *([v] for v in K)]}
    assert {frozenset(face) for face, _ in tree.get_simplices()} == expected
    tree = nxe.from_simplices([(5, 7, 9)], create_using=gudhi.SimplexTree)
    assert tree.find([5, 7, 9])
    assert tree.num_vertices() == 3


def test_memory_check_counts_faces_of_complex():
    gudhi = pytest.importorskip("gudhi")
    with pytest.raises(nxe.ParameterError, match="memory"):
        nxe.exchangeable_simplicial_complex(600, {1: 1}, 59, create_using=gudhi.SimplexTree)
