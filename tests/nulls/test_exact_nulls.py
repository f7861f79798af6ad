"""Each exact null model, with every option combination, against its enumerated distribution."""

import math
from collections import Counter
from itertools import combinations, combinations_with_replacement, permutations, product

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

NUM_TOP_NODES = 3


def build_network(structure, weighted_edges, n):
    G = nx.empty_graph(n, nx.DiGraph if "directed" in structure else nx.Graph)
    G.add_weighted_edges_from(weighted_edges)
    if "bipartite" in structure:
        nx.set_node_attributes(G, {node: int(node >= NUM_TOP_NODES) for node in G}, "bipartite")
    return G


def parse_edges(text):
    """Parse edges from tokens such as "01" (weight 1) or "01-" (weight -1)."""
    return [(int(token[0]), int(token[1]), -1 if "-" in token else 1) for token in text.split()]


# Values are (node count, edges, groups, fixed pairs); the fixed pairs are a non-edge and an edge.
NETWORKS = {
    "simple": (6, parse_edges("01 02- 03 12 34 45- 15"), [0, 0, 0, 0, 1, 1], [(2, 4), (0, 1)]),
    "directed": (5, parse_edges("01 10- 12 23 34- 40"), [0, 0, 0, 0, 1], [(3, 0), (2, 3)]),
    "bipartite": (
        7,
        parse_edges("03 04- 05 14 16- 25 26"),
        [0, 0, 1, 0, 0, 0, 1],
        [(1, 3), (2, 6)],
    ),
    "directed bipartite": (
        6,
        parse_edges("03 31 14- 42 25 50"),
        [0, 0, 0, 0, 0, 1],
        [(0, 4), (5, 0)],
    ),
}


def list_possible_pairs(structure, n):
    pairs = permutations(range(n), 2) if "directed" in structure else combinations(range(n), 2)
    return [
        (u, v)
        for u, v in pairs
        if "bipartite" not in structure or (u < NUM_TOP_NODES) != (v < NUM_TOP_NODES)
    ]


def list_stubs(structure, edges):
    """Return (node, endpoint, neighbor, weight) for both endpoints of every edge."""
    head = int("directed" in structure)
    return [end for u, v, w in edges for end in ((u, 0, v, w), (v, head, u, w))]


def compute_invariants(keep, structure, edges, groups):
    """Return the quantities of ``edges`` that the null model ``keep`` preserves."""
    stubs, pairs = list_stubs(structure, edges), {(u, v) for u, v, _ in edges}
    degrees = Counter((node, endpoint) for node, endpoint, _, _ in stubs)
    group_edge_counts = groups and Counter(
        (groups[u], endpoint, groups[v]) for u, endpoint, v, _ in stubs
    )
    if keep == "joint_degrees":
        label = {node: (degrees[node, 0], groups and groups[node]) for node, *_ in stubs}
        return degrees, Counter((label[u], label[v]) for u, _, v, _ in stubs)
    extra_invariants = {
        "signed_degrees": lambda: Counter((u, endpoint, w) for u, endpoint, _, w in stubs),
        "group_degrees": lambda: Counter((u, endpoint, groups[v]) for u, endpoint, v, _ in stubs),
        "mutual_degrees": lambda: Counter(u for u, v in pairs if (v, u) in pairs),
    }.get(keep, tuple)()
    if groups and keep == "signed_degrees":
        group_edge_counts = Counter(
            (groups[u], endpoint, groups[v], w) for u, endpoint, v, w in stubs
        )
    if groups and keep == "mutual_degrees":
        group_edge_counts = Counter((groups[u], groups[v], (v, u) in pairs) for u, v in pairs)
    return degrees, group_edge_counts, extra_invariants


def enumerate_distribution(keep, structure, groups, connected, frozen):
    n, observed = NETWORKS[structure][:2]
    choose = combinations_with_replacement if keep == "totals" else combinations
    if keep != "signed_degrees":
        observed = [(u, v, 1) for u, v, _ in observed]
    if frozen and keep == "mutual_degrees":
        frozen = [*frozen, *(pair[::-1] for pair in frozen)]
    fixed = [edge for edge in observed if edge[:2] in (frozen or ())]
    free = [pair for pair in list_possible_pairs(structure, n) if pair not in (frozen or ())]
    signs = sorted(w for *pair, w in observed if tuple(pair) not in (frozen or ()))
    expected = compute_invariants(keep, structure, observed, groups)
    degrees = compute_invariants("degrees", structure, observed, None)[0]
    is_connected = {True: nx.is_connected, "strongly": nx.is_strongly_connected}.get(connected)
    distribution = {}
    for pairs in choose(free, len(signs)):
        endpoint_counts = Counter(node for edge in [*pairs, *fixed] for node in edge[:2])
        if any(
            count != degrees[node, 0] + degrees[node, 1] for node, count in endpoint_counts.items()
        ):
            continue
        for weights in set(permutations(signs)) if keep == "signed_degrees" else [signs]:
            edges = fixed + [(*pair, w) for pair, w in zip(pairs, weights, strict=True)]
            G = build_network(structure if connected == "strongly" else "simple", edges, n)
            if compute_invariants(keep, structure, edges, groups) == expected and (
                not connected or is_connected(G)
            ):
                multiplicities = Counter(edges)
                outcome = frozenset(
                    (u, v, w * count) for (u, v, w), count in multiplicities.items()
                )
                distribution[outcome] = 1 / math.prod(map(math.factorial, multiplicities.values()))
    return distribution


def sample_edge_sets(null, count):
    for G in null.samples(count, seed=1):
        edges = G.edges(data="weight")
        yield frozenset(
            edges if G.is_directed() else ((min(u, v), max(u, v), w) for u, v, w in edges)
        )


def iterate_cases():
    extra_nulls = {
        "simple": ["joint_degrees"],
        "directed": ["mutual_degrees"],
        "bipartite": ["joint_degrees"],
        "directed bipartite": [],
    }
    for structure, extra_names in extra_nulls.items():
        connected_values = [False, True, "strongly"] if "directed" in structure else [False, True]
        names = ["degrees", "group_degrees", "signed_degrees", "totals", *extra_names]
        for keep, grouped, connected, frozen in product(
            names, [False, True], connected_values, [False, True]
        ):
            if grouped or keep != "group_degrees":
                yield structure, keep, grouped, connected, frozen


@pytest.mark.parametrize(
    ("structure", "keep", "grouped", "connected", "frozen"), list(iterate_cases())
)
def test_samples_match_enumerated_distribution(structure, keep, grouped, connected, frozen):
    n, edges, groups, pairs = NETWORKS[structure]
    groups, pairs = groups if grouped else None, pairs if frozen else None
    distribution = enumerate_distribution(keep, structure, groups, connected, pairs)
    G = build_network(
        structure, [(u, v, w if keep == "signed_degrees" else 1) for u, v, w in edges], n
    )
    null = nxe.null_model(G, keep, groups=groups, connected=connected, frozen=pairs)
    outcomes = list(sample_edge_sets(null, min(25 * len(distribution), 1500)))
    # The level is lower because there are over a hundred cases.
    assert compute_chi_square_pvalue(outcomes, distribution) > SIGNIFICANCE_LEVEL / 10
    if len(distribution) <= 60 and keep != "totals":
        assert set(outcomes) == set(distribution)


def test_chi_square_test_rejects_neighboring_distributions():
    n, edges, _, _ = NETWORKS["simple"]
    G = build_network("simple", [(u, v, 1) for u, v, _ in edges], n)
    distribution = enumerate_distribution("totals", "simple", None, False, None)
    outcomes = sample_edge_sets(nxe.null_model(G, "totals"), 1500)
    assert compute_chi_square_pvalue(outcomes, dict.fromkeys(distribution, 1)) < SIGNIFICANCE_LEVEL
    distribution = enumerate_distribution("degrees", "simple", None, False, None)
    triangles = {
        edges: 1 + sum(nx.triangles(build_network("simple", edges, n)).values())
        for edges in distribution
    }
    outcomes = sample_edge_sets(nxe.null_model(G), 1500)
    assert compute_chi_square_pvalue(outcomes, triangles) < SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(("connected", "count"), [(True, 60), (False, 70)])
def test_hexagon_samples_are_uniform(connected, count):
    null = nxe.null_model(nx.cycle_graph(6), connected=connected)
    outcomes = list(sample_edge_sets(null, 2000))
    assert len(set(outcomes)) == count
    assert compute_chi_square_pvalue(outcomes, dict.fromkeys(outcomes, 1)) > SIGNIFICANCE_LEVEL


def test_trees_are_uniform_over_prufer_sequences():
    prufer_sequence = (0, 0, 1, 1, 2, 3)
    samples = nxe.null_model(nx.from_prufer_sequence(prufer_sequence), connected=True).samples(
        4000, seed=1
    )
    outcomes = [tuple(nx.to_prufer_sequence(tree)) for tree in samples]
    uniform = dict.fromkeys(permutations(prufer_sequence), 1)
    assert compute_chi_square_pvalue(outcomes, uniform) > SIGNIFICANCE_LEVEL


def test_large_directed_cycle_with_chord_mixes_and_stays_strongly_connected():
    """The graph is too large for block resampling, and almost every single swap disconnects it."""
    D = nx.cycle_graph(40, nx.DiGraph)
    D.add_edge(0, 20)
    groups = [node % 2 for node in D]
    samples = list(nxe.null_model(D, connected="strongly", groups=groups).samples(300, seed=1))
    assert all(map(nx.is_strongly_connected, samples))
    # The two branches from node 0 have j and 38 - j - m inner nodes, and the return path has m.
    lengths = np.array([nx.shortest_path_length(H, 20, 0) for H in samples])
    assert lengths.std() > 5
    assert lengths[:150].mean() == pytest.approx(lengths[150:].mean(), abs=5)
    assert lengths.mean() < 17


def enumerate_multiplexes(n, observed, keep):
    def compute_degrees(layers):
        if keep == "degrees":
            layers = layers[0] - layers[1], layers[1] - layers[0], layers[0] & layers[1]
        return [Counter(node for pair in layer for node in pair) for layer in layers]

    pairs = list(combinations(range(n), 2))
    for layers in product(*(map(set, combinations(pairs, len(layer))) for layer in observed)):
        if compute_degrees(layers) == compute_degrees(observed):
            yield frozenset((*pair, i) for i, layer in enumerate(layers) for pair in layer)


@pytest.mark.parametrize("keep", ["degrees", "layer_degrees"])
def test_multiplex_samples_are_uniform(keep):
    layers = [{(0, 1), (1, 2), (2, 3), (3, 4)}, {(0, 1), (2, 4), (0, 3)}]
    M = nxe.from_layers([nx.Graph(sorted(layer)) for layer in layers])
    samples = nxe.null_model(M, keep).samples(1500, 1, np.ndarray)
    outcomes = [
        frozenset((min(u, v), max(u, v), i) for u, v, i in rows.tolist()) for rows in samples
    ]
    distribution = dict.fromkeys(enumerate_multiplexes(5, layers, keep), 1)
    assert set(outcomes) == set(distribution)
    assert compute_chi_square_pvalue(outcomes, distribution) > SIGNIFICANCE_LEVEL


def test_simplicial_complex_samples_are_uniform():
    rows = [(0, 1, 2), (0, 1, 3), (2, 3, 4), (1, 4, 5)]
    degrees = Counter(np.ravel(rows).tolist())
    candidates = combinations(combinations(range(6), 3), 4)
    distribution = {frozenset(x): 1 for x in candidates if Counter(np.ravel(x).tolist()) == degrees}
    samples = nxe.null_model(nxe.from_simplices(rows)).samples(1500, 1, np.ndarray)
    outcomes = [frozenset(map(tuple, np.sort(sample).tolist())) for sample in samples]
    assert set(outcomes) == set(distribution)
    assert compute_chi_square_pvalue(outcomes, distribution) > SIGNIFICANCE_LEVEL


def test_links_null_permutes_weights_uniformly():
    G = build_network("simple", [(0, 1, 1), (1, 2, 2), (2, 3, 3), (0, 2, 4)], 4)
    distribution = {
        frozenset((*pair, w) for pair, w in zip(G.edges, order, strict=True)): 1
        for order in permutations([1, 2, 3, 4])
    }
    outcomes = sample_edge_sets(nxe.null_model(G, "links"), 1000)
    assert compute_chi_square_pvalue(outcomes, distribution) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("sweeps", [None, 30])
def test_totals_null_is_hypergeometric_for_biadjacency_matrix(sweeps):
    """Test both Patefield's algorithm (sweeps=None) and the chain."""
    null = nxe.null_model(
        np.array([[7, 2], [1, 5]]), "totals", structure="bipartite", sweeps=sweeps
    )
    outcomes = [matrix[0, 0].item() for matrix in null.samples(2000, seed=1)]
    distribution = {k: math.comb(9, k) * math.comb(6, 8 - k) for k in range(2, 9)}
    assert compute_chi_square_pvalue(outcomes, distribution) > SIGNIFICANCE_LEVEL
