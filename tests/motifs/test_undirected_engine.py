"""The native formulas, compared with brute force, closed forms and other libraries."""

from collections import Counter
from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_exchangeable as nxe
from nx_exchangeable.motifs.patterns import TRIADS
from tests.assertions import assert_interruptible
from tests.motifs import oracle

SMALL_MOTIFS = [
    "edge",
    "wedge",
    "triangle",
    "star3",
    "path4",
    "paw",
    "cycle4",
    "diamond",
    "clique4",
]
FIVE_NODE_MOTIFS = [
    *("star4", "fork", "path5", "G34", "G35", "G36", "G37", "cycle5", "G40", "G41", "bowtie"),
    *(f"G{index}" for index in range(43, 52)),
    "clique5",
]
DIRECTED_PATTERNS = {
    "arc": nx.DiGraph([(0, 1)]),
    "mutual": nx.DiGraph([(0, 1), (1, 0)]),
    **{code: nx.triad_graph(code) for code in TRIADS},
}
reduced_examples = settings(max_examples=settings().max_examples // 3)


def count_natively(G, motifs, **options):
    return nxe.motif_counts(G, motifs, engine="native", **options)


def build_star_edges(num_leaves):
    return np.column_stack([np.zeros(num_leaves, int), np.arange(1, num_leaves + 1)])


def generate_random_edges(n, density):
    return np.argwhere(np.triu(np.random.default_rng(0).random((n, n)) < density, 1))


@reduced_examples
@given(oracle.generate_multigraphs(directed=False), st.booleans())
def test_undirected_counts_match_brute_force(G, induced):
    names = [*SMALL_MOTIFS, *FIVE_NODE_MOTIFS, "star5", "star6", "clique6"]
    expected = {name: oracle.count_copies(G, nxe.motif_graph(name), induced) for name in names}
    assert count_natively(G, names, induced=induced) == expected
    assert {name: count_natively(G, name, induced=induced)[name] for name in names} == expected


@reduced_examples
@given(oracle.generate_multigraphs(directed=True), st.booleans())
def test_directed_counts_match_brute_force(G, induced):
    patterns = DIRECTED_PATTERNS | {"paw": nxe.motif_graph("paw")}
    if not induced:
        patterns["bifan"] = nxe.motif_graph("bifan")
    expected = {
        label: oracle.count_copies(G, pattern, induced) for label, pattern in patterns.items()
    }
    assert count_natively(G, patterns, induced=induced) == expected


@reduced_examples
@given(oracle.generate_multigraphs(directed=True, max_nodes=7), st.booleans())
def test_motif_degrees_match_brute_force(G, induced):
    names = [*SMALL_MOTIFS, *FIVE_NODE_MOTIFS, "clique6"] + ["star5"] * (not induced)
    for pattern in *map(nxe.motif_graph, names), *DIRECTED_PATTERNS.values():
        actual = nxe.motif_degrees(G, pattern, induced=induced, engine="native")
        assert actual == oracle.count_copies_by_node(G, pattern, induced)


def test_triads_match_networkx():
    G = nx.DiGraph(nx.scale_free_graph(150, seed=1))
    G.add_edges_from(nx.gnm_random_graph(30, 400, seed=1, directed=True).edges)
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    expected = nx.triadic_census(G)
    assert nxe.motif_census(G, 3, engine="native") == {code: expected[code] for code in TRIADS}


def test_triad_code_is_always_induced():
    counts = count_natively(nx.complete_graph(3, nx.DiGraph), ["030T", "feed_forward_loop", "300"])
    assert counts == {"030T": 0, "feed_forward_loop": 6, "300": 1}


def test_large_cliques_match_networkx():
    G = nx.gnp_random_graph(26, 0.8, seed=2)
    sizes = np.bincount([len(clique) for clique in nx.enumerate_all_cliques(G)], minlength=14)
    assert (
        list(count_natively(G, [f"clique{k}" for k in range(2, 14)]).values()) == sizes[2:].tolist()
    )


def test_large_cliques_by_node_match_networkx():
    G = nx.gnp_random_graph(26, 0.8, seed=2)
    cliques = list(nx.enumerate_all_cliques(G))
    for size in range(5, 13):
        expected = Counter(node for clique in cliques if len(clique) == size for node in clique)
        counts = nxe.motif_degrees(G, f"clique{size}", engine="native")
        assert counts == {node: expected[node] for node in G}


@pytest.mark.parametrize(
    ("n", "size", "dtype"),
    [(12, 12, np.int64), (67, 34, np.int64), (68, 34, object), (200, 99, object)],
)
def test_clique_degrees_in_complete_graph_match_closed_form(n, size, dtype):
    counts = nxe.motif_degrees(
        generate_random_edges(n, 1), f"clique{size}", directed=False, engine="native"
    )
    assert counts.dtype == dtype
    assert counts.tolist() == [comb(n - 1, size - 1)] * n


def test_clique_counts_support_multiword_bitsets():
    edges = generate_random_edges(140, 0.7)
    A = nx.to_numpy_array(nx.Graph(edges.tolist()), range(140))
    neighborhoods = [A[np.ix_(row > 0, row > 0)] for row in A]
    expected = [round(np.trace(B @ B @ B)) // 6 for B in neighborhoods]
    assert nxe.motif_degrees(edges, "clique4", directed=False).tolist() == expected
    assert count_natively(edges, "clique4", directed=False) == {"clique4": sum(expected) // 4}


@pytest.mark.parametrize("n", [4, 64, 65, 66, 200])
def test_clique_counts_in_complete_graph_match_closed_form(n):
    sizes = [3, 4, 5, 6, n // 2, n, n + 1]
    counts = count_natively(
        generate_random_edges(n, 1), [f"clique{k}" for k in sizes], directed=False
    )
    assert counts == {f"clique{k}": comb(n, k) for k in sizes}


def test_wedges_in_clique_are_not_induced():
    G = nx.complete_graph(4)
    assert count_natively(G, ["triangle", "wedge"]) == {"triangle": 4, "wedge": 12}
    assert count_natively(G, "wedge", induced=True) == {"wedge": 0}


def test_star_counts_are_exact_above_int64():
    assert count_natively(nx.star_graph(3000), "star3") == {"star3": 4_495_501_000}
    edges = build_star_edges(10**6)
    census = nxe.motif_census(edges, 5, directed=False)
    assert census == dict.fromkeys(FIVE_NODE_MOTIFS, 0) | {"star4": comb(10**6, 4)}
    assert {type(count) for count in census.values()} == {int}
    assert count_natively(edges, "star40", induced=True, directed=False) == {
        "star40": comb(10**6, 40)
    }


def test_motif_degrees_are_exact_above_int64():
    counts = nxe.motif_degrees(build_star_edges(1000), "star10", directed=False)
    assert counts.tolist() == [comb(1000, 10)] + [comb(999, 9)] * 1000


@pytest.mark.parametrize(("num_leaves", "dtype"), [(66, np.int64), (67, object)])
def test_motif_degrees_are_int64_unless_they_overflow(num_leaves, dtype):
    """C(66, 33) is just under 2^63, and C(67, 33) is between that and 2^64."""
    counts = nxe.motif_degrees(build_star_edges(num_leaves), "star33", directed=False)
    assert counts.dtype == dtype
    assert counts.tolist() == [comb(num_leaves, 33)] + [comb(num_leaves - 1, 32)] * num_leaves


@pytest.mark.parametrize(
    "neighbor_edges",
    [[(0, 1)], [(0, 2), (1, 3), (2, 4), (3, 5), (4, 6), (5, 7), (7, 8), (5, 8), (9, 10)]],
    ids=["one extra neighbor", "interleaved components"],
)
def test_induced_stars_with_center_in_triangles_match_brute_force(neighbor_edges):
    G = nx.empty_graph(6)
    G.add_edges_from(neighbor_edges)
    nx.add_star(G, ["center", *G])
    expected = oracle.count_copies(G, nxe.motif_graph("star5"), True)
    assert expected
    assert count_natively(G, "star5", induced=True) == {"star5": expected}


def test_induced_stars_in_windmill_match_closed_form():
    counts = count_natively(nx.windmill_graph(300, 3), "star20", induced=True)
    assert counts == {"star20": comb(300, 20) * 2**20}


@pytest.mark.parametrize("hubs_adjacent", [False, True])
def test_two_hubs_with_shared_neighbors_match_closed_form(hubs_adjacent):
    """The kernels' sums exceed 2^64, and enumerating the diamonds would take hours."""
    n = 5 * 10**6 if hubs_adjacent else 10**5
    leaves = np.arange(2, n + 2)
    edges = np.column_stack([np.repeat([0, 1], n), np.tile(leaves, 2)])
    if hubs_adjacent:
        edges = np.vstack([edges, [0, 1]])
        counts = count_natively(edges, ["G44", "G46", "G48"], directed=False)
        assert counts == {"G44": comb(n, 3), "G46": comb(n, 3), "G48": 0}
        assert counts["G44"] > 2**64
    else:
        census = nxe.motif_census(edges, 5, directed=False)
        assert census == dict.fromkeys(FIVE_NODE_MOTIFS, 0) | {
            "star4": 2 * comb(n, 4),
            "G44": comb(n, 3),
        }


def test_three_hubs_with_shared_neighbors_match_closed_form():
    n = 50_000
    edges = np.column_stack([np.repeat([0, 1, 2], n), np.tile(np.arange(3, n + 3), 3)])
    census = nxe.motif_census(np.vstack([edges, [[0, 1], [1, 2]]]), 5, directed=False)
    assert census == dict.fromkeys(FIVE_NODE_MOTIFS, 0) | {
        "star4": 3 * comb(n, 4),
        "G44": comb(n, 3),
        "G46": 2 * comb(n, 3),
        "G50": comb(n, 2),
    }


# Computed with igraph and orbit-count, in the order of SMALL_MOTIFS[2:] and FIVE_NODE_MOTIFS.
REFERENCE_COUNTS = {
    "dolphins": "95 709 2099 768 59 138 27 508 5821 6189 871 1878 2158 642 142 595 666 110 223 6 "
    "229 48 129 29 65 8 26 3",
    "power": "651 19826 37682 5094 324 385 90 25101 118571 82780 8616 12036 11703 3171 311 1926 "
    "1785 818 355 23 785 107 315 30 215 8 23 15",
    "astro-ph": "756019 76443404 86023834 55367946 181965 5090848 5458613",
    "as-22july06": "46873 5960926955 246344022 46609744 395305 2350151 114716",
}


@pytest.mark.parametrize("name", REFERENCE_COUNTS)
def test_real_network_counts_match_reference(gt, name):
    expected = dict(
        zip(
            SMALL_MOTIFS[2:] + FIVE_NODE_MOTIFS,
            map(int, REFERENCE_COUNTS[name].split()),
            strict=False,
        )
    )
    assert count_natively(gt.collection.data[name], list(expected), induced=True) == expected


def test_real_network_triads_match_reference(gt):
    expected = "166717 481437 136792 121954 94779 49068 481 36717 17228 16266 4200 10784 3016"
    census = nxe.motif_census(gt.collection.data["polblogs"], 3)
    assert census == dict(zip(TRIADS, map(int, expected.split()), strict=True))


@pytest.mark.parametrize(("motif", "n", "density"), [("clique12", 1000, 0.8), ("G44", 4000, 0.3)])
def test_native_counts_are_interruptible(motif, n, density):
    edges = generate_random_edges(n, density)
    assert_interruptible(lambda: count_natively(edges, motif, directed=False))
