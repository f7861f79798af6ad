"""Type attributes in every input format, and the names of typed patterns."""

import datetime
import enum

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xgi
from scipy import sparse

import nx_exchangeable as nxe

WEIGHTED_EDGES = [(0, 1, 2.5), (1, 2, -1.0), (0, 2, 0.5), (2, 3, -4.0)]
SIGNED_GRAPH = nx.Graph((u, v, {"weight": weight}) for u, v, weight in WEIGHTED_EDGES)
EXPECTED_CENSUS = {
    "wedge; link sign: -1, -1": 1,
    "wedge; link sign: -1, 1": 1,
    "triangle; link sign: -1, 1, 1": 1,
}


@pytest.mark.parametrize(
    "G",
    [
        SIGNED_GRAPH,
        nx.Graph((u, v, {"sign": np.sign(weight), "weight": 1}) for u, v, weight in WEIGHTED_EDGES),
        nx.DiGraph(SIGNED_GRAPH),
        nx.MultiGraph([*SIGNED_GRAPH.edges(data=True)] * 2 + [(3, 3, {"weight": 0})]),
        WEIGHTED_EDGES,
        np.array(WEIGHTED_EDGES),
        nx.to_numpy_array(SIGNED_GRAPH),
        sparse.csr_array(nx.to_numpy_array(SIGNED_GRAPH)),
        nx.to_pandas_adjacency(SIGNED_GRAPH),
        nx.to_pandas_edgelist(SIGNED_GRAPH),
        pd.DataFrame(WEIGHTED_EDGES),
        igraph.Graph.from_networkx(SIGNED_GRAPH),
    ],
    ids=lambda G: type(G).__name__,
)
def test_census_reads_signs_from_every_input_format(G):
    assert nxe.motif_census(G, 3, directed=False, link_type="sign") == EXPECTED_CENSUS


def test_census_reads_types_from_graph_tool_properties(gt):
    g = gt.Graph([row[:2] for row in WEIGHTED_EDGES], directed=False)
    g.ep["weight"] = g.new_ep("double", vals=[row[2] for row in WEIGHTED_EDGES])
    g.vp["team"] = g.new_vp("string", vals=["a", "a", "b", ""])
    assert nxe.motif_census(g, 3, link_type="sign") == EXPECTED_CENSUS
    assert nxe.motif_census(g, 2, node_type="team") == {
        "edge; node team: {}, 'b'": 1,
        "edge; node team: 'a', 'a'": 1,
        "edge; node team: 'a', 'b'": 2,
    }
    layers = nxe.from_layers({"x": SIGNED_GRAPH, "y": nx.path_graph(2)}, create_using=gt.Graph)
    expected = {"edge; link layer: 'x'": 3, "edge; link layer: {'x', 'y'}": 1}
    assert nxe.motif_census(layers, 2, link_type="layer") == expected


def test_multiplex_pair_type_is_set_of_layers():
    rows = [(0, 1, "x"), (1, 2, "x"), (1, 0, "y"), (2, 0, "y")]
    expected = {"triangle; link layer: 'x', 'y', {'x', 'y'}": 1}
    with_attribute = nx.MultiGraph((u, v, {"layer": layer}) for u, v, layer in rows)
    with_keys = nx.MultiGraph([(*row, {}) for row in rows])
    for G in with_attribute, with_keys, rows, pd.DataFrame(rows, columns=["from", "to", "layer"]):
        assert nxe.motif_census(G, 3, directed=False, link_type="layer") == expected
    patterns = {
        "x alone": nx.Graph([(0, 1, {"layer": "x"})]),
        "a set": nx.Graph([(0, 1, {"layer": {"x", "y"}})]),
        "a multiplex": with_attribute,
        "absent": nx.Graph([(0, 1, {"layer": "z"})]),
    }
    counts = nxe.motif_counts(with_keys, patterns, link_type="layer")
    assert counts == {"x alone": 1, "a set": 1, "a multiplex": 1, "absent": 0}


def test_hypergraph_pair_type_is_set_of_hyperedge_types():
    H = xgi.Hypergraph([[0, 1, 2], [2, 3], [0, 1]])
    H.set_edge_attributes({0: "big", 1: "small", 2: "small"}, "size")
    assert list(nxe.motif_census(H, 2, link_type="size").values()) == [2, 1, 1]


def test_node_type_accepts_mapping_or_bipartite():
    teams = pd.Series({"u": 1, "v": 1, "w": 2})
    pattern = nx.path_graph(2)
    pattern.nodes[0]["type"] = 2
    edges = [("u", "v"), ("v", "w")]
    instances = nxe.motif_instances(edges, pattern, directed=False, node_type=teams)
    assert list(instances) == [("w", "v")]
    assert nxe.motif_census(np.ones((4, 5)), 3, node_type="bipartite") == {
        "wedge; node bipartite: 0, 1, 1": 40,
        "wedge; node bipartite: 1, 0, 0": 30,
    }


def test_copy_with_several_matching_mappings_counts_once():
    name = "triangle; link sign: 1, None, None"
    assert nxe.motif_counts(SIGNED_GRAPH, name, link_type="sign") == {name: 1}


Color = enum.Enum("Color", "RED")


@pytest.mark.parametrize("attribute", ["t", "a b; link 'c': \"", 3])
@pytest.mark.parametrize(
    "value",
    [
        'it\'s; node "x": \\\n',
        0.1,
        np.inf,
        True,
        np.int8(3),
        (1, "a"),
        {1, "a"},
        None,
        Color.RED,
        datetime.date(2000, 1, 1),
    ],
)
def test_typed_name_round_trips_any_value(attribute, value):
    G = nx.Graph([(0, 1, {attribute: value}), (1, 2, {attribute: "other"})])
    nx.set_node_attributes(G, {0: value, 1: "other", 2: "other"}, attribute)
    types = {"link_type": attribute, "node_type": attribute}
    census = nxe.motif_census(G, 2, **types)
    assert list(census.values()) == [1, 1]
    patterns = {name: nxe.motif_graph(name) for name in census}
    assert nxe.motif_counts(G, patterns, **types) == census
    assert nxe.motif_counts(G, [*census], **types) == census


def test_four_node_digraph_id_is_always_induced():
    G = nx.complete_graph(4, nx.DiGraph)
    assert nxe.motif_counts(G, ["id204", "bifan"]) == {"id204": 0, "bifan": 6}


@pytest.mark.parametrize(
    ("motif", "options", "error", "message"),
    [
        ("edge", {"link_type": "kind"}, nxe.ParameterError, r"not among .* \['weight'\]"),
        ("edge", {"node_type": "team"}, nxe.ParameterError, "node_type='team' is not among"),
        ("edge", {"node_type": {0: 1}}, nxe.ParameterError, "no entry for the node 1"),
        ("edge", {"node_type": [1, 2]}, TypeError, "or a mapping"),
        ("edge", {"link_type": True}, TypeError, "name of an edge attribute"),
        ("edge; link sign: 1", {}, nxe.ParameterError, "pass link_type='sign'"),
        ("edge; link sign: 1, 1", {}, nxe.ParameterError, "2 types for 1 edges"),
        ("edge; link sign: plus", {}, nxe.ParameterError, "cannot parse the types"),
        ("edge; sign", {}, nxe.ParameterError, "cannot parse the types"),
    ],
)
def test_motif_counts_rejects_invalid_types(motif, options, error, message):
    with pytest.raises(error, match=message):
        nxe.motif_counts(SIGNED_GRAPH, motif, **options)
