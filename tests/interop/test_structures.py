import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_exchangeable as nxe

ROWS = [(0, 1, 2), (1, 2, 3), (0, 2, 3), (3, 4, 5)]


def get_simplex_sets(K):
    return set(map(frozenset, nxe.simplices(K)))


def test_unfilled_triangle_is_not_a_simplex():
    assert get_simplex_sets(nxe.from_simplices(ROWS)) == set(map(frozenset, ROWS))


@pytest.mark.parametrize(
    "rows", [np.array(ROWS), pd.DataFrame(ROWS), iter(map(set, ROWS)), [*ROWS, (2, 1, 0)]]
)
def test_from_simplices_accepts_common_row_containers(rows):
    assert nx.utils.graphs_equal(nxe.from_simplices(rows), nxe.from_simplices(ROWS))


def test_simplices_are_preserved_by_graph_operations(tmp_path):
    K = nxe.from_simplices(ROWS, nodes=range(7))
    assert len(K) == 7
    assert get_simplex_sets(K.copy()) == get_simplex_sets(K)
    assert get_simplex_sets(K.subgraph([0, 1, 2, 4, 5])) == {frozenset([0, 1, 2])}
    string_simplices = {frozenset(map(str, row)) for row in ROWS}
    assert get_simplex_sets(nx.relabel_nodes(K, str)) == string_simplices
    nx.write_graphml(K, tmp_path / "K.graphml")
    assert get_simplex_sets(nx.read_graphml(tmp_path / "K.graphml")) == string_simplices
    K.remove_edge(1, 2)
    assert get_simplex_sets(K) == set(map(frozenset, ROWS[2:]))


def test_simplices_reads_graph_tool_view(gt):
    g = nxe.from_simplices(ROWS, create_using=gt.Graph)
    assert nxe.simplices(gt.GraphView(g, vfilt=lambda v: int(v) > 2)) == [(3, 4, 5)]


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda: nxe.from_simplices([(), (0, 1, 2)]), "one or more"),
        (lambda: nxe.from_simplices([(0, 1, 1)]), "distinct nodes"),
        (lambda: nxe.from_simplices(ROWS, nodes=range(3)), "nodes must contain every node"),
        (lambda: nxe.from_simplices(pd.DataFrame([(0, 1, 2), (0, None, 1)])), "missing"),
        (lambda: nxe.simplices(nx.complete_graph(3)), "from_simplices"),
        (lambda: nxe.simplices(nx.disjoint_union(*[nxe.from_simplices(ROWS)] * 2)), "merges"),
        (lambda: nxe.from_layers([nx.DiGraph(), nx.Graph()]), "undirected"),
    ],
)
def test_invalid_input_error_states_cause(call, pattern):
    with pytest.raises(nxe.ParameterError, match=pattern):
        call()


def test_from_layers_matches_nodes_by_label():
    work, lunch = nx.Graph(["ab", "bc"]), nx.Graph(["cb", "cd"])
    work.nodes["a"]["age"] = 30
    M = nxe.from_layers({"work": work, "lunch": lunch})
    assert set(M["b"]["c"]) == {"work", "lunch"}
    assert M.nodes["a"] == {"age": 30}
    assert M.number_of_edges() == 4
    rows = nxe.from_layers([work, lunch], create_using=np.ndarray)
    assert rows.tolist() == [[0, 1, 0], [1, 2, 0], [1, 2, 1], [2, 3, 1]]


def test_graph_tool_output_stores_layer_labels(gt):
    g = nxe.from_layers({"x": nx.Graph(["bc"]), "y": nx.Graph(["ab"])}, create_using=gt.Graph)
    label = g.vp["label"]
    actual = {(g.ep["layer_label"][e], *sorted(label[v] for v in e)) for e in g.edges()}
    assert actual == {("x", "b", "c"), ("y", "a", "b")}
