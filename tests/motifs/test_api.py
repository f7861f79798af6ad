"""Input formats and argument validation of the public functions, and `MotifCounter`."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable import interop
from nx_exchangeable.motifs.counter import MotifCounter

KARATE = nx.karate_club_graph()
EDGES = np.array(KARATE.edges)
EXPECTED_CENSUS = {
    "star3": 1098,
    "path4": 681,
    "paw": 452,
    "cycle4": 36,
    "diamond": 85,
    "clique4": 11,
}


def make_read_only(array):
    array.flags.writeable = False
    return array


INPUTS = {
    "read-only array": make_read_only(EDGES.copy()),
    "strided int8": EDGES.astype(np.int8)[::-1, ::-1],
    "both directions": np.vstack([EDGES, EDGES[:, ::-1]]),
    "sparse node ids": EDGES * 10**12,
    "list": list(KARATE.edges),
    "weighted matrix": nx.to_scipy_sparse_array(KARATE),
    "digraph": nx.DiGraph(list(KARATE.edges)),
    "mixed labels": nx.relabel_nodes(KARATE, lambda v: [v, str(v), (v, v)][v % 3]),
    "view": nx.disjoint_union(KARATE, KARATE).subgraph(range(34, 68)),
}


@pytest.mark.parametrize("input_format", INPUTS)
def test_motif_census_accepts_every_input_format(input_format):
    assert nxe.motif_census(INPUTS[input_format], 4, directed=False) == EXPECTED_CENSUS


def test_counts_respect_graph_tool_view_filter(gt):
    g = gt.Graph(np.vstack([EDGES + 2, [[0, 2], [0, 3], [1, 2]]]), directed=False)
    view = gt.GraphView(g, vfilt=np.arange(36) >= 2)
    assert nxe.motif_census(view, 4) == EXPECTED_CENSUS
    degrees = nxe.motif_degrees(view, "triangle")
    assert {v: degrees[v + 2] for v in KARATE} == nx.triangles(KARATE)


def test_motif_counts_accepts_graph_tool_pattern(gt):
    pattern = gt.complete_graph(3)
    assert nxe.motif_counts(KARATE, pattern) == {pattern: 45}


def test_motif_degrees_output_matches_input_format():
    G = INPUTS["mixed labels"]
    assert nxe.motif_degrees(G, "triangle") == nx.triangles(G)
    degrees = nxe.motif_degrees(EDGES, "triangle", directed=False)
    assert degrees.dtype == np.int64
    assert dict(enumerate(degrees)) == nx.triangles(KARATE)


@pytest.mark.parametrize(
    ("size", "directed"), [(1, False), (8, False), (2, True), (5, True), (3.5, False)]
)
def test_motif_census_rejects_unsupported_size(size, directed):
    with pytest.raises(nxe.ParameterError, match=rf"size must be .* {size}\b"):
        nxe.motif_census(EDGES, size, directed=directed)


def test_motif_functions_reject_invalid_arguments():
    with pytest.raises(nxe.ParameterError, match="directed=True or directed=False"):
        nxe.motif_counts(EDGES, "triangle")
    with pytest.raises(TypeError, match="induced must be True or False"):
        nxe.motif_counts(KARATE, "wedge", induced="no")
    with pytest.raises(TypeError, match="a motif must be a name"):
        nxe.motif_degrees(KARATE, ["wedge", "triangle"])


def test_motif_counts_checks_memory_for_graph_and_triangle_lists(monkeypatch):
    bytes_by_purpose = {}
    for module in "ranking", "local_counts":
        monkeypatch.setattr(
            f"nx_exchangeable.motifs.{module}.check_memory",
            lambda size, purpose: bytes_by_purpose.update({purpose: size}),
        )
    nxe.motif_counts(KARATE, "G50")
    assert bytes_by_purpose["counting motifs"] > EDGES.nbytes
    assert bytes_by_purpose["listing 45 triangles"] == 24 * 45


def test_motif_counter_is_picklable():
    counter = MotifCounter(["triangle", "030T", "cycle6"], directed=True)
    unpickled = pickle.loads(pickle.dumps(counter))
    assert unpickled.labels == ["triangle", "030T", "cycle6"]
    assert unpickled.induced == [False, True, False]
    tournament = nx.DiGraph(list(nx.complete_graph(6).edges))
    assert unpickled.count_motifs(interop.read_network(tournament)) == [20, 20, 60]


def test_motif_counter_is_thread_safe():
    counter = MotifCounter.from_census(5, directed=False)
    networks = [
        interop.read_network(nx.gnm_random_graph(100, 1000, seed=seed)) for seed in range(8)
    ]
    with ThreadPoolExecutor(4) as pool:
        actual = list(pool.map(counter.count_motifs, networks))
    assert actual == list(map(counter.count_motifs, networks))
