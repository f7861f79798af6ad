"""Library-specific behavior of input and output."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_exchangeable as nxe

DAVIS = nx.davis_southern_women_graph()
ROWS = [(0, 1, 2), (1, 2, 3)]


@pytest.fixture
def igraph():
    return pytest.importorskip("igraph")


@pytest.fixture
def xgi():
    return pytest.importorskip("xgi")


def compute_layer_degrees(g):
    rows = g.get_edges([g.ep.layer])
    return {tuple(np.bincount(rows[rows[:, 2] == x, :2].ravel())) for x in (0, 1)}


def test_graph_tool_multiplex_preserves_edge_layers(gt):
    reused_graph = gt.complete_graph(60)
    for edge in list(reused_graph.edges())[::3]:
        reused_graph.remove_edge(edge)
    for create_using in gt.Graph, reused_graph:
        g = nxe.exchangeable_multiplex(200, [{2: 1}, {4: 1}], seed=1, create_using=create_using)
        for graph in g, nxe.null_model(g).sample(1):
            assert compute_layer_degrees(graph) == {(2,) * 200, (4,) * 200}


def test_graph_tool_properties_match_edges_after_removal_and_in_views(gt):
    g = gt.Graph(list(nx.karate_club_graph().edges)[::-1], directed=False)
    g.ep.weight = g.new_ep("double")
    g.ep.endpoints, g.ep.text = g.new_ep("vector<int>"), g.new_ep("string")
    for edge in list(g.edges())[::5]:
        g.remove_edge(edge)
    for edge in g.edges():
        endpoints = sorted(map(int, edge))
        g.ep.weight[edge] = sum(endpoints)
        g.ep.endpoints[edge] = endpoints
        g.ep.text[edge] = str(endpoints)

    def count_mismatches(h):
        endpoints = {edge: sorted(map(int, edge)) for edge in h.edges()}
        assert all(str(list(h.ep.endpoints[e])) == h.ep.text[e] for e in endpoints)
        return sum((h.ep.weight[e], h.ep.text[e]) != (sum(x), str(x)) for e, x in endpoints.items())

    for graph in g, gt.GraphView(g, vfilt=np.arange(34) % 4 > 0):
        table = nxe.significance(graph, count_mismatches, samples=2, seed=1).table
        assert table.observed.item() == 0 < table["mean"].item()


@pytest.mark.parametrize(("value_type", "value"), [("int16_t", 30_000), ("string", "30000")])
def test_graph_tool_weights_widen_on_overflow(gt, value_type, value):
    g = gt.Graph([(0, 1), (0, 1)])
    g.ep.weight = g.new_ep(value_type, val=value)
    sample = nxe.null_model(g).sample(1)
    assert list(sample.ep.weight) == [60_000]


def test_igraph_type_attribute_defines_node_sets(igraph):
    biadjacency = nx.bipartite.biadjacency_matrix(DAVIS, DAVIS.graph["top"]).toarray()
    g = igraph.Graph.Biadjacency(biadjacency.tolist())
    for G in g, g.to_networkx():
        row = nxe.motif_significance(G, "cycle4", seed=1).table.loc["cycle4"]
        assert row["mean"] == pytest.approx(313.5, abs=2.5)
        assert row["z"] == pytest.approx(1.7, abs=0.25)


def test_type_attribute_with_same_set_edge_is_not_a_bipartition():
    G = nx.path_graph(3)
    nx.set_node_attributes(G, {0: 0, 1: 1, 2: 1}, "type")
    assert nxe.null_model(G).structure == "graph"


def test_null_model_rejects_bipartite_graph_without_node_sets():
    unmarked_graph = nx.from_pandas_edgelist(nx.to_pandas_edgelist(DAVIS))
    for G in unmarked_graph, nx.to_numpy_array(unmarked_graph):
        with pytest.raises(nxe.ParameterError, match=r"structure='bipartite'.*structure='graph'"):
            nxe.motif_significance(G, "cycle4")
    result = nxe.motif_significance(
        unmarked_graph, "cycle4", structure="bipartite", samples=50, seed=1
    )
    assert result.table.equals(nxe.motif_significance(DAVIS, "cycle4", samples=50, seed=1).table)
    assert nxe.null_model(unmarked_graph, structure="graph").structure == "graph"
    matrix = nxe.null_model(nx.to_numpy_array(DAVIS), top_nodes=range(18)).sample(1)
    assert not matrix[:18, :18].any()


def test_twenty_even_cycles_trigger_bipartite_error():
    assert nxe.null_model(nx.ladder_graph(20)).structure == "graph"
    with pytest.raises(nxe.ParameterError, match="odd length"):
        nxe.null_model(nx.disjoint_union(nx.ladder_graph(11), nx.ladder_graph(11)))


@pytest.mark.parametrize("seed", range(20))
def test_inferred_node_sets_match_networkx(seed):
    G = nx.relabel_nodes(nx.random_labeled_tree(30, seed=seed), str)
    G.add_edge(*map(str, np.random.default_rng(seed).choice(30, 2, replace=False)))
    if nx.is_bipartite(G):
        sample = nxe.null_model(G, structure="bipartite").sample(1)
        assert not any(sample.subgraph(node_set).edges for node_set in nx.bipartite.sets(G))
    else:
        with pytest.raises(nxe.ParameterError, match="odd"):
            nxe.null_model(G, structure="bipartite")


def test_hypergraph_is_read_as_degrees_not_node_ids(xgi):
    H = xgi.Hypergraph(list(map(list, ROWS)))
    K = nxe.exchangeable_simplicial_complex(4, nxe.fixed_degrees(H))
    assert sorted(map(sorted, nxe.simplices(K))) == [[0, 1, 2], [1, 2, 3]]
    assert (nxe.empirical(H).values.tolist(), *nxe.empirical(H).probabilities) == ([1, 2], 0.5, 0.5)
    with pytest.raises(TypeError, match="hidden must be"):
        nxe.hidden_variable_graph(4, H)
    with pytest.raises(TypeError, match="degrees must be"):
        nxe.fixed_degrees(H.nodes)


def test_duplicate_hyperedge_is_dropped_and_reported(xgi):
    H = xgi.Hypergraph([[0, 1, 2], [2, 1, 0], [3], [2, 3]])
    result = nxe.significance(H, lambda x: x.num_edges, samples=2)
    assert result.table[["observed", "parsed", "mean"]].to_numpy().tolist() == [[4, 3, 3]]
    assert "0 simplices with a repeated node and 1 duplicate" in str(result)


def test_hypergraph_supports_edges_of_sizes_one_and_two(xgi):
    H = xgi.Hypergraph()
    H.add_nodes_from([2, 0, 1, 3])
    H.add_edges_from({0: [0, 1], 1: [3], 2: [1, 2]})
    assert nxe.motif_degrees(H, "edge") == {0: 1, 1: 2, 2: 1, 3: 0}
    assert nxe.null_model(H).sample(1).nodes.degree.asdict() == {0: 1, 1: 2, 2: 1, 3: 1}
    assert nxe.empirical(H).values.tolist() == [0, 1, 2]


def test_oversized_simplex_is_counted_but_rejected_by_null_model(xgi):
    H = xgi.Hypergraph([list(range(65)), [0, 1]])
    assert nxe.motif_counts(H, "edge") == {"edge": 65 * 32}
    with pytest.raises(nxe.ParameterError, match="65 nodes, above the limit of 64"):
        nxe.null_model(H)


def test_from_layers_drops_simplices_of_a_complex():
    assert nxe.null_model(nxe.from_layers([nxe.from_simplices(ROWS)])).structure == "multiplex"


@pytest.mark.parametrize(
    "G", [nx.karate_club_graph(), nx.les_miserables_graph(), DAVIS, nx.cycle_graph(12)]
)
def test_seeded_samples_are_independent_of_labels_and_node_order(G):
    rng = np.random.default_rng(1)
    names = dict(zip(G, map(str, rng.permutation(len(G))), strict=True))
    H = nx.Graph()
    H.add_nodes_from(sorted((names[node], data) for node, data in G.nodes(data=True)))
    H.add_edges_from((names[u], names[v]) for u, v in G.edges)
    first, second = (nxe.motif_significance(x, 4, samples=9, seed=1).samples for x in (G, H))
    assert first.equals(second)


def test_non_maximal_simplex_is_preserved(xgi):
    rows = [(0, 1), (0, 1, 2), (2, 3, 4, 5)]
    for create_using in nx.Graph, xgi.Hypergraph, np.ndarray, pd.DataFrame:
        assert nxe.simplices(nxe.from_simplices(rows, create_using=create_using)) == rows
    assert nxe.simplices(nxe.from_simplices(rows).subgraph([0, 1, 3, 4, 5])) == [(0, 1)]


@pytest.mark.parametrize(
    ("library", "class_name"), [("xgi", "SimplicialComplex"), ("gudhi", "SimplexTree")]
)
def test_non_maximal_simplex_is_rejected_by_types_that_store_all_faces(library, class_name):
    cls = getattr(pytest.importorskip(library), class_name)
    with pytest.raises(nxe.ParameterError, match=r"\(0, 1\) is a face of another"):
        nxe.from_simplices([(0, 1), (0, 1, 2), (2, 3, 4, 5)], create_using=cls)


def test_complex_read_as_graph_gives_graph_samples():
    K = nxe.exchangeable_simplicial_complex(30, {2: 1}, seed=1)
    assert nxe.null_model(nxe.null_model(K, structure="graph").sample(1)).structure == "graph"


def test_bipartite_input_gives_degrees_of_matching_node_set():
    for G in nx.complete_bipartite_graph(2, 6), sparse.csr_array(np.ones((2, 6))):
        B = nxe.exchangeable_bipartite(200, None, nxe.empirical(G), nxe.empirical(G), seed=1)
        assert Counter((B.nodes[v]["bipartite"], k) for v, k in B.degree) == {
            (0, 6): 200,
            (1, 2): 600,
        }
    B = nxe.exchangeable_bipartite(18, None, *[nxe.fixed_degrees(DAVIS)] * 2, seed=1)
    assert [k for _, k in B.degree] == [k for _, k in DAVIS.degree]


def test_non_graphical_bipartite_error_quotes_input_degrees():
    with pytest.raises(nxe.UnfeasibleError, match=r"\[3, 3, 1\] and \[3, 3, 1\]"):
        nxe.exchangeable_bipartite(3, 3, *[nxe.fixed_degrees([3, 3, 1])] * 2)


def test_numeric_array_is_read_as_degrees_unless_square():
    rows = [[1, 1], [1, 1]]
    assert nxe.empirical(np.array([*rows, [0, 0]])).values.tolist() == [[0, 0], [1, 1]]
    assert nxe.empirical(rows).values.tolist() == [[1, 1]]
    for square in np.array(rows), pd.DataFrame(rows):
        with pytest.raises(nxe.ParameterError, match=r"ambiguous.*directed"):
            nxe.fixed_degrees(square)
    with pytest.raises(nxe.ParameterError, match="directed"):
        nxe.fixed_degrees(pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3]}))


def test_undirected_multiplex_rejects_directed_degrees():
    M = nxe.from_layers([nx.cycle_graph(4, nx.DiGraph)] * 2)
    with pytest.raises(nxe.ParameterError, match="directed"):
        nxe.exchangeable_multiplex(4, nxe.fixed_degrees(M), multilinks=[(1, 0), (0, 1)])


@pytest.mark.parametrize("library", ["igraph", "graph_tool"])
def test_from_layers_matches_nodes_by_label_attribute(library):
    module = pytest.importorskip(library)
    layers = [[("ann", "bob"), ("bob", "cy")], [("cy", "dee")]]
    if library == "igraph":
        graphs = [module.Graph.TupleList(pairs) for pairs in layers]
    else:
        graphs = [module.Graph(directed=False) for _ in layers]
        for g, pairs in zip(graphs, layers, strict=True):
            g.vp.label = g.add_edge_list(pairs, hashed=True)
    assert list(nxe.from_layers(graphs).edges) == [
        ("ann", "bob", 0),
        ("bob", "cy", 0),
        ("cy", "dee", 1),
    ]


def test_igraph_output_works_with_igraph_functions(igraph):
    K = nxe.from_simplices([(1, 2, 3), (2, 3, 4)], create_using=igraph.Graph)
    assert nxe.simplices(K) == [(1, 2, 3), (2, 3, 4)]
    B = nxe.exchangeable_bipartite(6, 4, {2: 1}, {3: 1}, create_using=igraph.Graph)
    assert [g.vcount() for g in B.bipartite_projection()] == [6, 4]
    assert nxe.null_model(nx.les_miserables_graph()).sample(1, igraph.Graph).degree("Valjean") == 36


@pytest.mark.parametrize("library", ["igraph", "graph_tool"])
def test_node_attributes_transfer_between_libraries(library):
    G = nx.karate_club_graph()
    g = nxe.null_model(G).sample(1, pytest.importorskip(library).Graph)
    clubs = g.vs["club"] if library == "igraph" else list(g.vp["club"])
    assert clubs == [club for _, club in G.nodes(data="club")]


@pytest.mark.parametrize("cls", [nx.Graph, nx.DiGraph, nx.MultiGraph])
@pytest.mark.parametrize(
    "make_label", [int, str, lambda node: 39 - node, lambda node: (node, -1.0)]
)
def test_filtered_view_is_read_like_its_copy(cls, make_label):
    G = nx.relabel_nodes(cls(nx.gnm_random_graph(40, 150, 1, cls().is_directed())), make_label)
    for index, (_, _, data) in enumerate(G.edges(data=True)):
        data["weight"] = 1 + index
    hidden_edges = list(G.edges)[::3]
    views = [
        nx.restricted_view(G, nodes, hidden_edges)
        for nodes in ([], [make_label(39)], [make_label(5)])
    ]
    views += [nx.restricted_view(views[2], [], list(G.edges)[1::5]), G.edge_subgraph(hidden_edges)]
    for view in views:
        assert nxe.motif_degrees(view, "paw") == nxe.motif_degrees(view.copy(), "paw")
        actual = nxe.null_model(view, structure="graph").sample(1)
        expected = nxe.null_model(view.copy(), structure="graph").sample(1)
        assert nx.utils.graphs_equal(actual, expected)


def test_labels_are_matched_by_equality_not_identity():
    """File readers create such labels. The graph is large enough to use block prefetching."""
    edges = nxe.exchangeable_graph(25_000, {2: 1, 4: 1}, seed=1, create_using=np.ndarray)
    G = nx.Graph((f"n{u}", f"n{v}") for u, v in edges.tolist())
    wedges = nxe.motif_degrees(edges, "wedge", directed=False)
    assert nxe.motif_degrees(G, "wedge") == {f"n{u}": count for u, count in enumerate(wedges)}
