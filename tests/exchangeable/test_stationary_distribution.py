"""Samples must match their enumerated distribution, and fail the test against a similar one."""

import functools
from collections import Counter

import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable.exchangeable import hamiltonian
from tests import enumeration as enum
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

pytestmark = pytest.mark.filterwarnings("ignore:.*Hamiltonian")

P = {1: 0.5, 2: 0.3, 3: 0.2}
SMALL = {0: 0.3, 1: 0.3, 2: 0.4}
PEAKED = {0: 0.25, 1: 0.5, 2: 0.25}
JOINT = {(0, 1): 2, (1, 0): 1, (1, 1): 2, (2, 1): 1, (1, 2): 3, (2, 0): 1}
TYPES = [(1, 0), (1, 1)]


def compute_assortative_q(*degrees):
    return 3.0 ** (np.min(degrees, axis=0) - np.max(degrees, axis=0))


def create_node_weight(distribution):
    return lambda node, k: distribution.get(k[0], 0)


def get_joint_weight(node, k):
    return JOINT.get((k[0], k[1]), 0)


def compute_product_weight(node, k):
    return SMALL.get(k[0], 0) * PEAKED.get(k[1], 0)


def get_bipartite_weight(node, k):
    return P.get(k[0], 0) if node < 2 else SMALL.get(k[1], 0)


# The ensemble, the candidate structures, n, a node's weight, and the degree pmf if there is a Q.
CASES = {
    "simple": (
        functools.partial(nxe.GraphEnsemble, 5, P),
        lambda: enum.enumerate_structures(enum.list_undirected_edges(5), 4),
        5, create_node_weight(P), None,
    ),
    "dense": (
        functools.partial(nxe.GraphEnsemble, 5, {2: 1, 3: 2, 4: 1}, num_edges=7),
        lambda: enum.enumerate_structures(enum.list_undirected_edges(5), 7),
        5, create_node_weight({2: 1, 3: 2, 4: 1}), None,
    ),
    "correlated": (
        functools.partial(nxe.GraphEnsemble, 5, P, correlation=compute_assortative_q),
        lambda: enum.enumerate_structures(enum.list_undirected_edges(5), 4),
        5, create_node_weight(P), P,
    ),
    "directed, joint": (
        functools.partial(nxe.GraphEnsemble, 4, JOINT, directed=True, num_edges=4),
        lambda: enum.enumerate_structures(enum.list_arcs(4), 4),
        4, get_joint_weight, None,
    ),
    "directed, pair": (
        functools.partial(
            nxe.GraphEnsemble, 3, (SMALL, PEAKED), directed=True, num_edges=3
        ),
        lambda: enum.enumerate_structures(enum.list_arcs(3), 3),
        3, compute_product_weight, None,
    ),
    "bipartite": (
        functools.partial(nxe.BipartiteEnsemble, 2, 4, P, SMALL, num_edges=4),
        lambda: enum.enumerate_structures(enum.list_bipartite_edges(2, 4), 4),
        6, get_bipartite_weight, None,
    ),
    "multiplex, by type": (
        functools.partial(
            nxe.MultiplexEnsemble, 4, {TYPES[0]: SMALL, TYPES[1]: PEAKED}, num_edges=[2, 2]
        ),
        lambda: enum.enumerate_typed_structures(4, [2, 2]),
        4, compute_product_weight, None,
    ),
    "multiplex, joint": (
        functools.partial(nxe.MultiplexEnsemble, 4, JOINT, multilinks=TYPES, num_edges=[2, 2]),
        lambda: enum.enumerate_typed_structures(4, [2, 2]),
        4, get_joint_weight, None,
    ),
    "simplicial": (
        functools.partial(nxe.SimplicialEnsemble, 5, P),
        lambda: enum.enumerate_structures(enum.list_undirected_edges(5, 3), 3),
        5, create_node_weight(P), None,
    ),
    "simplicial, correlated": (
        functools.partial(nxe.SimplicialEnsemble, 5, P, correlation=compute_assortative_q),
        lambda: enum.enumerate_structures(enum.list_undirected_edges(5, 3), 3),
        5, create_node_weight(P), P,
    ),
    "tetrahedra": (
        functools.partial(nxe.SimplicialEnsemble, 6, P, 3, num_simplices=3),
        lambda: enum.enumerate_structures(enum.list_undirected_edges(6, 4), 3),
        6, create_node_weight(P), None,
    ),
}  # fmt: skip


def enumerate_distribution(name, method, candidates=None):
    _, default_candidates, n, node_weight, p = CASES[name]
    q = p and (lambda *ks: float(compute_assortative_q(*ks)))
    gamma = p and enum.solve_normalization(p, q, 3 if "simplicial" in name else 2)
    distribution = enum.compute_exact_distribution(
        candidates or default_candidates(), n, node_weight, method, q, gamma
    )
    types = TYPES if "multiplex" in name else None
    return {enum.to_edge_set(edges, types): weight for edges, weight in distribution.items()}


def compute_sorted_degrees(edges, name):
    """Return the sorted degrees of a structure, whose distribution differs between the methods."""
    degrees = Counter()
    for edge in edges:
        nodes, tags = (edge[:2], edge[2:] * 2) if "multiplex" in name else (edge, (0,) * len(edge))
        degrees.update(zip(nodes, range(2) if "directed" in name else tags, strict=True))
    return tuple(sorted((tag, k) for (_, tag), k in degrees.items()))


def compute_degree_pvalue(samples, distribution, name):
    pooled = Counter()
    for edges, weight in distribution.items():
        pooled[compute_sorted_degrees(edges, name)] += weight
    return compute_chi_square_pvalue(
        [compute_sorted_degrees(edges, name) for edges in samples], pooled
    )


@pytest.mark.parametrize("method", ["switching", "hamiltonian"])
@pytest.mark.parametrize("name", CASES)
def test_samples_match_enumerated_distribution(name, method):
    samples = enum.sample_outcomes(CASES[name][0](method=method), 4000)
    distribution = enumerate_distribution(name, method)
    assert compute_chi_square_pvalue(samples, distribution) > SIGNIFICANCE_LEVEL
    assert compute_degree_pvalue(samples, distribution, name) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("name", ["correlated", "directed, joint", "bipartite", "simplicial"])
def test_stub_transfers_preserve_hamiltonian_distribution(name, monkeypatch):
    monkeypatch.setattr(hamiltonian, "_TRANSFER_RANGE_THRESHOLD", 0)
    samples = enum.sample_outcomes(CASES[name][0](method="hamiltonian", sweeps=200), 2500)
    distribution = enumerate_distribution(name, "hamiltonian")
    assert compute_chi_square_pvalue(samples, distribution) > SIGNIFICANCE_LEVEL
    assert compute_degree_pvalue(samples, distribution, name) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("name", ["simple", "correlated", "directed, joint", "bipartite"])
def test_chi_square_rejects_distribution_of_other_method(name):
    samples = enum.sample_outcomes(CASES[name][0](method="hamiltonian"), 4000)
    assert (
        compute_degree_pvalue(samples, enumerate_distribution(name, "switching"), name)
        < SIGNIFICANCE_LEVEL
    )


def test_chi_square_rejects_samples_without_correlation():
    samples = enum.sample_outcomes(CASES["simple"][0](), 4000)
    assert (
        compute_chi_square_pvalue(samples, enumerate_distribution("correlated", "switching"))
        < SIGNIFICANCE_LEVEL
    )


@pytest.mark.parametrize(
    ("name", "candidates"),
    [
        ("simple", lambda: enum.enumerate_structures(enum.list_undirected_edges(5), None)),
        ("correlated", lambda: enum.enumerate_structures(enum.list_undirected_edges(5), None)),
        ("directed, joint", lambda: enum.enumerate_structures(enum.list_arcs(4), None)),
        ("bipartite", lambda: enum.enumerate_structures(enum.list_bipartite_edges(2, 4), None)),
        ("multiplex, joint", lambda: enum.enumerate_typed_structures(4, [None, None])),
        ("simplicial", lambda: enum.enumerate_structures(enum.list_undirected_edges(5, 3), None)),
    ],
)
def test_free_edge_count_matches_enumerated_distribution(name, candidates):
    keyword = "num_simplices" if name == "simplicial" else "num_edges"
    samples = enum.sample_outcomes(CASES[name][0](**{keyword: "free"}), 5000)
    distribution = enumerate_distribution(name, "switching", candidates())
    assert compute_chi_square_pvalue(samples, distribution) > SIGNIFICANCE_LEVEL
    assert compute_degree_pvalue(samples, distribution, name) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    ("method", "expected_probability"), [("switching", 0.689655), ("hamiltonian", 0.588235)]
)
def test_enumeration_matches_reference_values(method, expected_probability):
    distribution = enumerate_distribution("simple", method)
    expected_degrees = tuple((0, k) for k in (1, 1, 1, 2, 3))
    matching = [
        weight
        for edges, weight in distribution.items()
        if compute_sorted_degrees(edges, "") == expected_degrees
    ]
    assert (len(distribution), len(matching)) == (130, 60)
    assert sum(matching) / sum(distribution.values()) == pytest.approx(
        expected_probability, abs=1e-6
    )


def build_fixed_ensemble(degrees, **options):
    return nxe.GraphEnsemble(len(degrees), nxe.fixed_degrees(degrees), **options)


@pytest.mark.parametrize(
    ("ensemble", "count"),
    [
        (build_fixed_ensemble([3, 3, 2, 2, 2]), 7),
        (build_fixed_ensemble([2] * 6), 70),
        (build_fixed_ensemble([4, 4, 2, 2, 1, 1, 0]), 2),
        *[(build_fixed_ensemble([1, 1, 1, 1], sweeps=sweeps), 3) for sweeps in (None, 0, 1, 2, 3)],
        (build_fixed_ensemble([(1, 1)] * 3, directed=True), 2),
        (build_fixed_ensemble([(1, 2)] * 3 + [(3, 0)], directed=True), 2),
        (nxe.BipartiteEnsemble(3, 3, *[nxe.fixed_degrees([2, 2, 1])] * 2), 5),
        (nxe.MultiplexEnsemble(4, {(1, 0): {1: 1}, (0, 1): {1: 1}, (1, 1): {1: 1}}), 6),
        (nxe.MultiplexEnsemble(4, [{1: 1}, {2: 1}]), 9),
        (nxe.SimplicialEnsemble(6, {2: 1}), 75),
        (nxe.SimplicialEnsemble(6, {8: 1}), 75),
    ],
)
def test_fixed_degrees_give_uniform_distribution(ensemble, count):
    samples = enum.sample_outcomes(ensemble, 2000)
    assert len(set(samples)) == count
    assert compute_chi_square_pvalue(samples, dict.fromkeys(samples, 1)) > SIGNIFICANCE_LEVEL


def test_correlation_on_complement_uses_original_degrees():
    degrees = [4, 4, 4, 3, 3, 2]
    distribution = enum.compute_exact_distribution(
        enum.enumerate_structures(enum.list_undirected_edges(6), 10),
        6,
        lambda node, k: k[0] == degrees[node],
        "switching",
        compute_assortative_q,
    )
    samples = enum.sample_outcomes(
        build_fixed_ensemble(degrees, correlation=compute_assortative_q), 2000
    )
    expected = {enum.to_edge_set(edges): weight for edges, weight in distribution.items()}
    assert compute_chi_square_pvalue(samples, expected) > SIGNIFICANCE_LEVEL
