"""Orbit counts, compared with brute force, ORCA, EVOKE and closed forms."""

from collections import Counter
from itertools import combinations
from math import comb

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import nx_exchangeable as nxe
from nx_exchangeable.motifs.orbits import EDGE_ORBITS, NODE_ORBITS, ORBIT_SIZE
from nx_exchangeable.motifs.patterns import TRIADS
from tests.assertions import assert_interruptible
from tests.motifs import oracle

reduced_examples = settings(max_examples=settings().max_examples // 4)
PATTERNS = {name: nxe.motif_graph(name) for name in NODE_ORBITS}
GRAPHS = {
    "karate": nx.karate_club_graph(),
    "dense": nx.gnp_random_graph(40, 0.5, seed=1),
    "hubs": nx.powerlaw_cluster_graph(300, 4, 0.7, seed=1),
    "bipartite": nx.bipartite.random_graph(6, 60, 0.6, seed=1),
    "multiword bitsets": nx.gnp_random_graph(75, 0.95, seed=1),
}


def simplify_graph(G):
    G = nx.DiGraph(G) if G.is_directed() else nx.Graph(G)
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    return G


def iterate_induced_copies(G, size):
    """Yield each connected node set's pattern name, and the mapping from that pattern's nodes."""
    for num_nodes in range(2, size + 1):
        for nodes in combinations(G, num_nodes):
            subgraph = nx.Graph(G.subgraph(nodes))
            for name, pattern in PATTERNS.items():
                may_match = (len(pattern), len(pattern.edges)) == (num_nodes, len(subgraph.edges))
                if may_match and (match := nx.vf2pp_isomorphism(pattern, subgraph)):
                    yield name, match


def get_nonzero_entries(frame):
    return {key: count for key, count in frame.stack().items() if count}


@reduced_examples
@given(oracle.generate_multigraphs(directed=False))
def test_orbit_counts_match_brute_force(G):
    expected_by_node, expected_by_edge = Counter(), Counter()
    for name, match in iterate_induced_copies(simplify_graph(G), 5):
        expected_by_node.update(
            (match[node], orbit) for node, orbit in enumerate(NODE_ORBITS[name])
        )
        # Five-node patterns have no edge orbits.
        edge_orbits = EDGE_ORBITS.get(name, ())
        for (u, v), orbit in zip(sorted(PATTERNS[name].edges), edge_orbits, strict=False):
            expected_by_edge[(*sorted([match[u], match[v]]), orbit)] += 1
    node_counts, edge_counts = nxe.orbit_counts(G, 5), nxe.orbit_counts(G, 4, by="link")
    assert list(node_counts.index) == list(G)
    assert list(edge_counts.index) == list(simplify_graph(G).edges)
    assert get_nonzero_entries(node_counts) == expected_by_node
    assert get_nonzero_entries(edge_counts) == expected_by_edge
    for size, num_columns in (2, 1), (3, 4), (4, 15):
        pd.testing.assert_frame_equal(nxe.orbit_counts(G, size), node_counts.iloc[:, :num_columns])
    pd.testing.assert_frame_equal(nxe.orbit_counts(G, 3, by="link"), edge_counts.iloc[:, :2])


@pytest.mark.parametrize("name", list(GRAPHS)[:-1])
def test_orbit_counts_match_orca(name):
    orca = pytest.importorskip("orbit_count")
    G = GRAPHS[name]
    assert (nxe.orbit_counts(G, 5) == orca.node_orbit_counts(G, 5, list(G))).all(axis=None)
    expected_by_edge = orca.edge_orbit_counts(G, 4, list(G.edges))
    assert (nxe.orbit_counts(G, by="link") == expected_by_edge).all(axis=None)


@pytest.mark.parametrize("name", GRAPHS)
def test_orbit_counts_match_evoke(name):
    evoke = pytest.importorskip("orbitsi.orbit.evoke").EVOKEOrbitCounter(GRAPHS[name], 5)
    assert (nxe.orbit_counts(GRAPHS[name], 5) == evoke.get_orbits(induced=True)).all(axis=None)


@pytest.mark.parametrize("name", GRAPHS)
def test_totals_and_motif_degrees_are_sums_of_orbits(name):
    G = GRAPHS[name]
    orbits = nxe.orbit_counts(G, 5)
    for motif, total in nxe.motif_census(G, 5).items():
        motif_orbits = sorted(set(NODE_ORBITS[motif]))
        assert orbits[motif_orbits].sum().to_dict() == {
            orbit: ORBIT_SIZE[orbit] * total for orbit in motif_orbits
        }
        degrees = nxe.motif_degrees(G, motif, induced=True, engine="native")
        assert degrees == orbits[motif_orbits].sum(axis=1).to_dict()


@reduced_examples
@given(oracle.generate_multigraphs(directed=True))
def test_triad_roles_match_brute_force(G):
    D = simplify_graph(G)
    direction_by_arcs = {(True, False): "out", (False, True): "in", (True, True): "mutual"}
    expected_roles, expected_pairs = Counter(), Counter()
    for u in D:
        expected_pairs.update(
            (u, direction_by_arcs[D.has_edge(u, v), D.has_edge(v, u)])
            for v in {*nx.all_neighbors(D, u)}
        )
    for nodes in combinations(D, 3):
        if (code := nx.triad_type(nx.DiGraph(D.subgraph(nodes)))) in TRIADS:
            for u in nodes:
                directions = [
                    direction_by_arcs.get((D.has_edge(u, v), D.has_edge(v, u))) for v in nodes
                ]
                sorted_directions = sorted(
                    filter(None, directions), key=["in", "out", "mutual"].index
                )
                expected_roles[u, f"{code} {'-'.join(sorted_directions)}"] += 1
    actual = nxe.orbit_counts(G, 3)
    assert actual.shape == (len(G), 30)
    assert get_nonzero_entries(actual) == expected_roles
    assert get_nonzero_entries(nxe.orbit_counts(G, 2)) == expected_pairs
    pd.testing.assert_frame_equal(
        nxe.orbit_counts(G, directed=False), nxe.orbit_counts(nx.Graph(G))
    )


def test_orbit_counts_are_exact_above_int64():
    num_leaves = 200_000
    orbits = nxe.orbit_counts([(0, leaf) for leaf in range(1, num_leaves + 1)], 5, directed=False)
    assert get_nonzero_entries(orbits.iloc[:2]) == {
        **{(0, 0): num_leaves, (0, 2): comb(num_leaves, 2), (0, 7): comb(num_leaves, 3)},
        **{(0, 23): comb(num_leaves, 4), (1, 0): 1, (1, 1): num_leaves - 1},
        **{(1, 6): comb(num_leaves - 1, 2), (1, 22): comb(num_leaves - 1, 3)},
    }
    assert orbits.dtypes.to_dict() == dict.fromkeys(range(73), np.int64) | {23: object}


def test_biclique_degrees_are_exact_above_int64():
    n = 5 * 10**6
    edges = np.column_stack([np.repeat([0, 1], n), np.tile(np.arange(2, n + 2), 2)])
    counts = nxe.motif_degrees(edges, "G44", directed=False, engine="native")
    assert counts[:3].tolist() == [comb(n, 3), comb(n, 3), comb(n - 1, 2)]


def test_orbit_counts_index_holds_input_labels():
    pairs = [("b", "a"), ("a", "b"), ("c", "c"), ("c", "a")]
    igraph_graph = igraph.Graph.TupleList(pairs)
    frame = pd.DataFrame(pairs, columns=["source", "target"])
    for G in pairs, frame, igraph_graph, nx.MultiGraph(pairs):
        assert nxe.orbit_counts(G, 2, directed=False)[0].to_dict() == {"a": 2, "b": 1, "c": 1}
    assert list(nxe.orbit_counts(pairs, by="link", directed=False).index) == [pairs[0], pairs[3]]
    sparse_ids = np.array([[10**11, 7], [7, 3]])
    assert nxe.orbit_counts(sparse_ids, 2, directed=False)[0].to_dict() == {3: 1, 7: 2, 10**11: 1}
    grid = nx.grid_2d_graph(2, 3)
    assert list(nxe.orbit_counts(grid).index) == list(grid)
    assert list(nxe.orbit_counts(grid, by="link").index) == list(grid.edges)


@pytest.mark.parametrize(
    ("G", "options", "message"),
    [
        (nx.path_graph(3), {"size": 6}, "from 2 to 5 for by='node'; got 6"),
        (nx.path_graph(3), {"size": 5, "by": "link"}, "from 3 to 4 for by='link'; got 5"),
        (nx.path_graph(3), {"by": "edge"}, "'node'"),
        (nx.DiGraph([(0, 1)]), {}, "size=3 for triad roles, or directed=False"),
        (nx.DiGraph([(0, 1)]), {"size": 3, "by": "link"}, "got by='link'"),
        ([(0, 1)], {}, "directed="),
    ],
)
def test_orbit_counts_rejects_invalid_arguments(G, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.orbit_counts(G, **options)


def test_orbit_counts_is_interruptible():
    edges = np.argwhere(np.random.default_rng(0).random((900, 900)) < 0.25)
    assert_interruptible(lambda: nxe.orbit_counts(edges, 5, directed=False))
