"""Directed and typed patterns, compared with brute force, igraph and closed forms."""

import pickle
from math import comb

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_exchangeable as nxe
from nx_exchangeable.interop.type_attributes import TypeAttributes, read_typed_network
from nx_exchangeable.motifs.counter import MotifCounter
from tests.assertions import assert_interruptible
from tests.motifs import oracle

TYPE_OPTIONS = {"link_type": "t", "node_type": "t"}
reduced_examples = settings(max_examples=settings().max_examples // 3)


@pytest.fixture(scope="module", params=["auto", "graph-tool", "networkx"])
def engine(request):
    if request.param == "graph-tool":
        request.getfixturevalue("gt")
    return request.param


def sample_pattern(G, size, directed, rng):
    """Return a connected subgraph of G minus some edges and types, or a path if none is found."""
    simple = nx.DiGraph() if directed else nx.Graph()
    for u, v, value in G.edges(data="t"):
        if u != v:
            pair_types = simple.get_edge_data(u, v, {}).get("t", frozenset())
            simple.add_edge(u, v, t=pair_types | oracle.to_type_set(value))
    nx.set_node_attributes(simple, dict(G.nodes(data="t")), "t")
    for _ in range(20 * (len(simple) >= size)):
        pattern = simple.subgraph(rng.permutation(list(simple))[:size].tolist()).copy()
        drop_probability = rng.choice([0, 0, 0.3])
        edge_wildcard_probability, node_wildcard_probability = rng.choice([0, 0.5, 1], 2)
        pattern.remove_edges_from(
            [edge for edge in pattern.edges if rng.random() < drop_probability]
        )
        if nx.is_connected(nx.Graph(pattern)):
            for view, wildcard_probability in (
                (pattern.edges, edge_wildcard_probability),
                (pattern.nodes, node_wildcard_probability),
            ):
                for key in view:
                    if rng.random() < wildcard_probability:
                        del view[key]["t"]
            return pattern
    return nx.path_graph(size, type(simple))


@given(st.data(), st.booleans(), st.sampled_from([4, 4, 4, 3, 5, 2]), st.booleans())
def test_typed_counts_degrees_and_instances_match_brute_force(
    engine, data, directed, size, induced
):
    G = data.draw(oracle.generate_typed_multigraphs(directed, 7 if size < 5 else 6))
    rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    pattern = sample_pattern(G, size, directed and rng.random() < 0.8, rng)
    copies = oracle.find_typed_copies(G, pattern, induced)
    options = {"induced": induced, "engine": engine, **TYPE_OPTIONS}
    assert nxe.motif_counts(G, pattern, **options) == {pattern: len(copies)}
    degrees = {node: sum(node in mappings[0] for mappings in copies.values()) for node in G}
    assert nxe.motif_degrees(G, pattern, **options) == degrees
    copy_by_mapping = {
        mapping: index for index, mappings in enumerate(copies.values()) for mapping in mappings
    }
    instances = list(nxe.motif_instances(G, pattern, **options))
    assert sorted(copy_by_mapping[mapping] for mapping in instances) == list(range(len(copies)))


@reduced_examples
@given(st.data(), st.sampled_from([(4, True), (4, False), (3, True), (5, False), (2, False)]))
def test_typed_census_counts_each_connected_set_once(engine, data, census_case):
    size, directed = census_case
    G = data.draw(oracle.generate_typed_multigraphs(directed, 6))
    types = data.draw(st.sampled_from([TYPE_OPTIONS, {"link_type": "t"}, {"node_type": "t"}]))
    census = nxe.motif_census(G, size, engine=engine, **types)
    node_sets = []
    for name, count in census.items():
        copies = oracle.find_typed_copies(G, nxe.motif_graph(name), induced=True)
        assert len(copies) == count > 0
        node_sets += [frozenset(mappings[0]) for mappings in copies.values()]
    assert len(node_sets) == len(set(node_sets)) == sum(nxe.motif_census(G, size).values())
    assert list(census.items()) == list(nxe.motif_census(G, size, **types).items())
    if census:
        assert nxe.motif_counts(G, census.keys(), induced=True, **types) == census


@pytest.mark.parametrize(("n", "p"), [(60, 0.03), (40, 0.3), (72, 0.85)])
def test_directed_census_matches_igraph(n, p):
    """The densest graph has neighborhood bitsets longer than one 64-bit word."""
    G = nx.gnp_random_graph(n, p, seed=1, directed=True)
    G.add_edges_from((0, node) for node in range(1, n))
    expected = igraph.Graph(list(G.edges), directed=True).motifs_randesu(4)
    census = nxe.motif_census(G, 4, engine="native")
    assert len(census) == 199
    for name, count in census.items():
        pattern = igraph.Graph(list(nxe.motif_graph(name).edges), directed=True)
        assert count == expected[pattern.isoclass()]


@pytest.mark.parametrize("induced", [False, True])
@pytest.mark.parametrize("size", [3, 4])
def test_every_directed_pattern_matches_brute_force(size, induced):
    G = nx.gnp_random_graph(8, 0.5, seed=2, directed=True)
    for name in nxe.motif_census(G, size):
        pattern = nxe.motif_graph(name)
        degrees = nxe.motif_degrees(G, pattern, induced=induced, engine="native")
        assert degrees == oracle.count_copies_by_node(G, pattern, induced)
        count = nxe.motif_counts(G, pattern, induced=induced)[pattern]
        assert count * size == sum(degrees.values())


def test_typed_names_are_independent_of_labels_and_other_types():
    G = nx.gnp_random_graph(9, 0.4, seed=1, directed=True)
    nx.set_edge_attributes(G, {edge: "bcd"[sum(edge) % 3] for edge in G.edges}, "t")
    nx.set_node_attributes(G, {node: 10 ** (node % 2) + 1 for node in G}, "t")
    relabeled = nx.relabel_nodes(G, lambda node: 8 - node)
    relabeled.add_nodes_from("xy", t=5)
    relabeled.add_edge("x", "y", t="a")
    assert nxe.motif_census(relabeled, 4, **TYPE_OPTIONS) == nxe.motif_census(G, 4, **TYPE_OPTIONS)


def test_directed_counts_are_exact_above_int64():
    leaves = np.arange(1, 5_000_001)
    arcs = np.column_stack([0 * leaves, leaves])
    assert nxe.motif_census(arcs, 4, directed=True)["id14"] == comb(len(leaves), 3) > 2**64
    degrees = nxe.motif_degrees(arcs, "id14", directed=True)
    assert (degrees[0], degrees[-1]) == (comb(len(leaves), 3), comb(len(leaves) - 1, 2))


def test_typed_census_supports_150_node_types():
    G = nx.gnp_random_graph(200, 0.01, seed=1, directed=True)
    colors = {node: node % 150 for node in G}
    for size in 3, 4:
        census = nxe.motif_census(G, size, node_type=colors)
        assert sum(census.values()) == sum(nxe.motif_census(G, size).values())
    nx.set_node_attributes(G, colors, "type")
    expected = nxe.motif_census(G, 3, node_type="type", engine="networkx")
    assert nxe.motif_census(G, 3, node_type="type") == expected


def test_type_limit_applies_only_to_required_types():
    def build_typed_path(n):
        return nx.Graph((i, i + 1, {"t": i}) for i in range(n))

    assert nxe.motif_census(build_typed_path(1000), 4, link_type="t") == {
        f"path4; link t: {i}, {i + 1}, {i + 2}": 1 for i in range(998)
    }
    with pytest.raises(nxe.ParameterError, match="1,001 edge types times 1 node types"):
        nxe.motif_census(build_typed_path(1001), 4, link_type="t")
    name = "path4; link t: 7, None, 9"
    assert nxe.motif_counts(build_typed_path(5000), name, link_type="t") == {name: 1}


def test_threaded_typed_counts_match_single_thread():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.zipf(1.1, (90_000, 2)) % 50_000, rng.choice([-1, 1], 90_000)])
    options = {"directed": False, "link_type": "sign"}
    assert nxe.motif_census(rows, 4, n_jobs=2, **options) == nxe.motif_census(rows, 4, **options)
    name = "paw; link sign: 1, -1, None, 1"
    arcs = rows[:, :2]
    serial_census = nxe.motif_census(arcs, 4, directed=True, n_jobs=1)
    assert nxe.motif_census(arcs, 4, directed=True, n_jobs=2) == serial_census
    for G, motif, motif_options in (rows, name, options), (arcs, "021C", {"directed": True}):
        serial, threaded = (nxe.motif_degrees(G, motif, n_jobs=n, **motif_options) for n in (1, 2))
        assert serial.any()
        assert np.array_equal(serial, threaded)


def test_typed_counter_is_picklable():
    _, network, _ = read_typed_network(nx.karate_club_graph(), None, None, "club")
    name = "edge; node club: 'Mr. Hi', 'Officer'"
    counter = MotifCounter(name, directed=False, type_attributes=TypeAttributes(node="club"))
    unpickled = pickle.loads(pickle.dumps(counter))
    assert counter.count_motifs(network) == unpickled.count_motifs(network) == [11]


def test_directed_census_is_interruptible():
    arcs = np.argwhere(np.random.default_rng(0).random((2500, 2500)) < 0.5)
    assert_interruptible(lambda: nxe.motif_census(arcs, 4, directed=True), interrupt_delay=1)
