from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable.motifs.patterns import TRIADS, resolve_motifs

EXPECTED_GRAPHS = {
    "edge": nx.path_graph(2),
    "wedge": nx.path_graph(3),
    "triangle": nx.cycle_graph(3),
    "paw": nx.lollipop_graph(3, 1),
    "diamond": nx.diamond_graph(),
    "fork": nx.graph_atlas(30),
    "bowtie": nx.windmill_graph(2, 3),
    "path7": nx.path_graph(7),
    "star3": nx.complete_bipartite_graph(1, 3),
    "cycle4": nx.grid_2d_graph(2, 2),
    "clique4": nx.tetrahedral_graph(),
    "G43": nx.house_graph(),
    "G1252": nx.complete_graph(7),
    "feed_forward_loop": nx.triad_graph("030T"),
    "bifan": nx.DiGraph(["ax", "ay", "bx", "by"]),
    "id204": nx.DiGraph(["ax", "ay", "bx", "by"]),
}


@pytest.mark.parametrize("name", EXPECTED_GRAPHS)
def test_motif_graph_builds_named_pattern(name):
    pattern = nxe.motif_graph(name)
    assert nx.is_isomorphic(pattern, EXPECTED_GRAPHS[name])
    assert sorted(pattern) == list(range(len(pattern)))


def test_motif_graph_matches_networkx_triad_codes():
    assert [nx.triad_type(nxe.motif_graph(code)) for code in TRIADS] == list(TRIADS)


def test_motif_graph_returns_independent_copy():
    nxe.motif_graph("G34").clear()
    assert len(nxe.motif_graph("G34")) == 5


@pytest.mark.parametrize(
    ("size", "directed", "num_patterns"),
    [(2, False, 1), (3, False, 2), (4, False, 6), (5, False, 21), (6, False, 112), (4, True, 199)],
)
def test_census_names_each_pattern_once(size, directed, num_patterns):
    names = nxe.motif_census([(0, 1)], size, directed=directed, engine="networkx")
    assert len(names) == num_patterns
    assert {len(nxe.motif_graph(name)) for name in names} == {size}


def test_census_names_digraph_by_minimum_mask():
    for name in nxe.motif_census([(0, 1)], 4, directed=True, engine="networkx"):
        arcs = nxe.motif_graph(name).edges
        masks = [sum(2 ** (4 * p[i] + p[j]) for i, j in arcs) for p in permutations(range(4))]
        assert name == f"id{min(masks)}"


def test_resolve_motifs_keys_patterns_by_input():
    path = nx.Graph(["ab", "bc"])
    assert list(resolve_motifs(path)) == [path]
    assert list(resolve_motifs(iter(["clique3", path]))) == ["clique3", path]
    assert list(resolve_motifs({7: "paw", "mine": path})) == [7, "mine"]
    assert [type(key) for key in resolve_motifs(np.array(["paw"]))] == [str]


@pytest.mark.parametrize(
    ("motif", "message"),
    [
        ("triangel", "did you mean 'triangle'"),
        ("Triangle", "did you mean 'triangle'"),
        ("4-cycle", "did you mean 'cycle4'"),
        ("bi-fan", "did you mean 'bifan'"),
        ("030t", "did you mean '030T'"),
        ("square", "unknown motif 'square'.* 'cycle4'"),
        ("cycle2", "smallest is 'cycle3'"),
        ("G9999", "atlas ends"),
        ("G32", "disconnected"),
        ("102", "disconnected"),
        ("id38", "not a four-node digraph"),
        (f"id{2**16 + 204}", "not a four-node digraph"),
        ("clique1000000", "exceeds the limit"),
        ("bifan", "'bifan' is directed but the graph is undirected"),
        (nx.DiGraph([(0, 1)]), "is directed but the graph is undirected"),
        (nx.Graph([(0, 1), (2, 3)]), "disconnected"),
        (nx.Graph([(0, 1), (1, 1)]), "self-loop"),
        (nx.MultiGraph([(0, 1), (0, 1)]), "parallel"),
        (nx.Graph(), "no edges"),
        ([], "at least one motif"),
    ],
)
def test_motif_counts_rejects_invalid_motif(motif, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.motif_counts(nx.path_graph(3), motif)


@pytest.mark.parametrize("motif", [3, None, [(0, 1), (1, 2)], {"a": 3}])
def test_motif_counts_rejects_wrong_motif_type(motif):
    with pytest.raises(TypeError, match="pattern graph"):
        nxe.motif_counts(nx.path_graph(3), motif)
