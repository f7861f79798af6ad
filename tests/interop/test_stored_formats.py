"""Saved graphs of each stored format version. They must open, whole, in every later release.

Never regenerate these files: a new format gets a new directory.
"""

from pathlib import Path

import networkx as nx
import pytest

import nx_exchangeable as nxe
from nx_exchangeable.interop import ParsedInput

# By version. Each node is a letter, and each simplex or edge a word.
COMPLEX_NODES = {1: "abcdefg", 2: "abcdefgh"}
SIMPLICES = {1: ["abc", "acd", "bcd", "def"], 2: ["abcd", "ae", "bfg", "cde", "ef"]}
LAYERS = {
    1: {"work": {"ab", "bc", "cd"}, "lunch": {"ab", "ad"}, "gym": set(), "family": {"ab", "ce"}},
    2: {
        "work": {"ab", "ba", "bc", "cd"},
        "lunch": {"ab", "da"},
        "gym": set(),
        "family": {"ba", "ce"},
    },
}


@pytest.fixture(params=["graphml", "gml", "gt"])
def load_graph(request):
    """Return a function from a version and a file's stem to its graph and node labels."""

    def load_file(version, stem):
        path = str(Path(__file__).parent / f"stored_v{version}" / f"{stem}.{request.param}")
        if request.param == "gt":
            g = request.getfixturevalue("gt").load_graph(path)
            return g, list(g.vp.label if "label" in g.vp else map(str, g.iter_vertices()))
        G = getattr(nx, f"read_{request.param}")(path)
        return G, list(G)

    return load_file


def format_edge(nodes, labels, directed=False):
    letters = [node if isinstance(node, str) else labels[node] for node in nodes]
    return "".join(letters if directed else sorted(letters))


@pytest.mark.parametrize("version", [1, 2])
def test_stored_complex_has_all_simplices_and_nodes(load_graph, version):
    K, labels = load_graph(version, "complex")
    assert labels == list(COMPLEX_NODES[version])
    assert sorted(format_edge(each, labels) for each in nxe.simplices(K)) == SIMPLICES[version]
    assert nxe.null_model(K).structure == "simplicial"


@pytest.mark.parametrize("version", [1, 2])
def test_stored_multiplex_has_all_layers_in_order(load_graph, version):
    M, labels = load_graph(version, "multiplex")
    network = ParsedInput(M).network
    assert (labels, network.directed) == (list("abcde"), version == 2)
    layers = [set() for _ in LAYERS[version]]
    for pair, layer in zip(network.edges.tolist(), network.layers, strict=True):
        layers[layer].add(format_edge(pair, labels, network.directed))
    assert layers == list(LAYERS[version].values())


@pytest.mark.parametrize("version", [1, 2])
def test_null_sample_of_stored_multiplex_has_its_layer_names(load_graph, version):
    M, labels = load_graph(version, "multiplex")
    sample = nxe.null_model(M).sample(seed=1)
    if isinstance(sample, nx.Graph):
        edges = sample.edges(data="layer")
    else:
        edges = [(*map(int, edge), sample.ep.layer_label[edge]) for edge in sample.edges()]
    endpoints = dict.fromkeys(LAYERS[version], "")
    for *pair, name in edges:
        endpoints[name] += format_edge(pair, labels)
    for name, expected in LAYERS[version].items():
        assert sorted(endpoints[name]) == sorted("".join(expected))


def test_stored_multiplex_keeps_name_of_empty_layer(load_graph):
    M, _ = load_graph(2, "multiplex")
    assert list(ParsedInput(M).network.layer_labels) == list(LAYERS[2])


def test_stored_bipartite_graph_has_node_sets_of_isolated_nodes(load_graph):
    B, labels = load_graph(2, "bipartite")
    network = ParsedInput(B).network
    assert network.node_sets.tolist() == [0, 0, 0, 1, 1, 1, 1]
    edges = {format_edge(pair, labels) for pair in network.edges.tolist()}
    assert edges == {"03", "04", "05", "13", "14"}
    assert nxe.null_model(B).structure == "bipartite"
