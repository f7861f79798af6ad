"""Node sets, layers and simplices, written to a file by one library and read by another."""

from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

import nx_exchangeable as nxe
from tests.interop.containers import CASES

# igraph warns about attributes that GML cannot represent.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LIBRARIES = {"networkx": "networkx", "igraph": "igraph", "graph-tool": "graph_tool"}
ROUND_TRIPS = [
    (writer, suffix, reader)
    for suffix in ("graphml", "gml")
    for writer in LIBRARIES
    for reader in LIBRARIES
] + [("networkx", "gexf", "networkx")]


def get_graph_class(library):
    return None if library == "networkx" else pytest.importorskip(LIBRARIES[library]).Graph


def load_graph(path, library):
    if library == "networkx":
        options = {"label": "id"} if path.suffix == ".gml" else {}
        return getattr(nx, f"read_{path.suffix[1:]}")(path, **options)
    module = pytest.importorskip(LIBRARIES[library])
    return (module.Graph.Read if library == "igraph" else module.load_graph)(str(path))


def save_and_load(build, round_trip, output_directory):
    writer, suffix, reader = round_trip
    G, path = build(get_graph_class(writer)), output_directory / f"network.{suffix}"
    if writer == "networkx":
        getattr(nx, f"write_{suffix}")(G, path)
    else:
        (G.write if writer == "igraph" else G.save)(str(path))
    return G, load_graph(path, reader)


def compute_motif_table(G):
    return nxe.motif_significance(G, 3, samples=3, seed=1).table


def count_layer_edges(M):
    null = nxe.null_model(M)
    sample = null.sample(1, nx.MultiDiGraph if null.directed else nx.MultiGraph)
    return Counter(key for *_, key in sample.edges)


@pytest.mark.parametrize("round_trip", ROUND_TRIPS, ids=" ".join)
@pytest.mark.parametrize("case", ["complex", "mixed complex"])
def test_file_round_trip_preserves_complex(case, round_trip, tmp_path):
    rows = [nodes for nodes, _ in CASES[case].edges] + [("n1", "n2", "n3")]
    rows += [("n1", "n2")] * (case == "mixed complex")
    nodes = [*CASES[case].nodes, "isolated"]
    K, loaded = save_and_load(
        lambda cls: nxe.from_simplices(rows, nodes=nodes, create_using=cls), round_trip, tmp_path
    )
    assert nxe.null_model(loaded).structure == "simplicial"
    assert sorted(map(len, nxe.simplices(loaded))) == sorted(map(len, rows))
    assert compute_motif_table(loaded).observed.equals(compute_motif_table(K).observed)
    assert len(nxe.simplices(nxe.null_model(loaded).sample(1))) == len(rows)


@pytest.mark.parametrize("round_trip", ROUND_TRIPS, ids=" ".join)
@pytest.mark.parametrize("names", [(0, 1), ("work", "lunch")])
@pytest.mark.parametrize("cls", [nx.Graph, nx.DiGraph])
def test_file_round_trip_preserves_multiplex_without_overlap(names, cls, round_trip, tmp_path):
    layers = nx.cycle_graph(7, cls), cls([(0, 2), (1, 4), (3, 6)])
    graphs = list(layers) if names == (0, 1) else dict(zip(names, layers, strict=True))
    _, loaded = save_and_load(
        lambda x: nxe.from_layers(graphs, create_using=x), round_trip, tmp_path
    )
    assert count_layer_edges(loaded) == dict(zip(names, (7, 3), strict=True))
    for sample in nxe.null_model(loaded, "layer_degrees").samples(5, seed=1):
        assert count_layer_edges(sample) == count_layer_edges(loaded)


@pytest.mark.parametrize("round_trip", ROUND_TRIPS, ids=" ".join)
def test_file_round_trip_preserves_node_sets(round_trip, tmp_path):
    null = nxe.BipartiteEnsemble(6, 4, {2: 1}, {3: 1})
    _, loaded = save_and_load(lambda cls: null.sample(1, cls), round_trip, tmp_path)
    assert nxe.null_model(loaded).structure == "bipartite"


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("suffix", ["graphml", "gml"])
def test_version_1_files_load_in_every_library(library, suffix):
    input_directory = Path(__file__).parent / "stored_v1"
    K = load_graph(input_directory / f"complex.{suffix}", library)
    assert list(map(len, nxe.simplices(K))) == [3] * 4
    M = load_graph(input_directory / f"multiplex.{suffix}", library)
    assert count_layer_edges(M) == {"work": 3, "lunch": 2, "family": 2}


def test_complex_error_names_missing_attribute():
    K = nxe.from_simplices([(0, 1, 2), (1, 2, 3)])
    for node in K:
        del K.nodes[node]["simplices"]
    with pytest.raises(nxe.ParameterError, match="missing the node attribute 'simplices'"):
        nxe.null_model(K)
    path = Path(__file__).parent / "stored_v1" / "complex.gml"
    version_1_complex = nx.read_gml(path).subgraph("abcde").copy()
    version_1_complex.graph.clear()
    with pytest.raises(nxe.ParameterError, match="missing the graph attribute 'simplex_dimension'"):
        nxe.null_model(version_1_complex)


def test_multigraph_keys_are_layers_unless_they_are_edge_ids(tmp_path):
    M = nx.MultiGraph([(0, 1, "work"), (0, 1, "lunch"), (2, 3, "work")])
    assert count_layer_edges(M) == {"work": 2, "lunch": 1}
    assert not any(data for *_, data in nxe.null_model(M).sample(1).edges(data=True))
    graph_with_edge_ids = nx.MultiGraph([(0, 1, "e0"), (0, 1, "e1"), (2, 3, "e2")])
    assert nxe.null_model(graph_with_edge_ids).structure == "graph"


@pytest.mark.parametrize("library", LIBRARIES)
def test_file_round_trip_preserves_vector_hidden_values(library, tmp_path):
    values = [[0.5, 1.0], [2.0, 3.0]]

    def build(cls):
        return nxe.hidden_variable_graph(2, values, kernel=lambda a, b: 1.0, create_using=cls)

    _, loaded = save_and_load(build, (library, "graphml", library), tmp_path)
    sample = nxe.null_model(loaded).sample(1, nx.Graph)
    actual = [x.get("hidden") or [x["hidden_0"], x["hidden_1"]] for x in sample.nodes.values()]
    assert actual == values
