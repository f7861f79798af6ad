"""Connected exchangeable graphs."""

import itertools
import math
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nx_exchangeable as nxe
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue
from tests.enumeration import sample_outcomes


def enumerate_connected_distribution(n, p, edge_counts, q):
    by_degrees = defaultdict(dict)
    for num_edges in edge_counts:
        for edges in itertools.combinations(itertools.combinations(range(n), 2), num_edges):
            k = Counter(itertools.chain(*edges))
            if len(k) == n and p.keys() >= set(k.values()) and nx.is_connected(nx.Graph(edges)):
                weight = math.prod(q(k[u], k[v]) for u, v in edges) if q else 1
                by_degrees[tuple(k[node] for node in range(n))][frozenset(edges)] = weight
    return {
        edges: math.prod(map(p.get, degrees)) * weight / sum(graphs.values())
        for degrees, graphs in by_degrees.items()
        for edges, weight in graphs.items()
    }


def compute_assortative_q(k, k2):
    return 1.0 + 3 * (k == k2)


@pytest.mark.parametrize(
    ("n", "num_edges", "edge_counts", "q"),
    [(6, None, [6], None), (6, 5, [5], compute_assortative_q), (4, "free", range(7), None)],
)
def test_connected_samples_match_enumerated_distribution(n, num_edges, edge_counts, q):
    p = {0: 0.1, 1: 0.2, 2: 0.3, 3: 0.4}
    ensemble = nxe.GraphEnsemble(n, p, connected=True, num_edges=num_edges, correlation=q)
    samples = sample_outcomes(ensemble, 600)
    distribution = enumerate_connected_distribution(n, p, edge_counts, q)

    def compute_joint_degrees(edges):
        k = Counter(itertools.chain(*edges))
        return tuple(sorted(tuple(sorted((k[u], k[v]))) for u, v in edges))

    pooled = Counter()
    for edges, weight in distribution.items():
        pooled[compute_joint_degrees(edges)] += weight
    assert compute_chi_square_pvalue(samples, distribution) > SIGNIFICANCE_LEVEL
    assert (
        compute_chi_square_pvalue(map(compute_joint_degrees, samples), pooled) > SIGNIFICANCE_LEVEL
    )


def test_connected_trees_are_uniform_over_prufer_sequences():
    code = [0, 0, 1, 2, 3]
    degrees = nxe.fixed_degrees([1 + code.count(node) for node in range(7)])
    trees = nxe.GraphEnsemble(7, degrees, connected=True).samples(700, seed=1)
    codes = [tuple(nx.to_prufer_sequence(tree)) for tree in trees]
    uniform = dict.fromkeys(itertools.permutations(code), 1)
    assert compute_chi_square_pvalue(codes, uniform) > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    ("distribution", "num_edges", "expected_num_edges"),
    [(stats.poisson(3), None, 3000), (stats.poisson(3), 1999, 1999), ({2: 1}, None, 2000)],
)
def test_initial_state_of_large_graph_is_connected(distribution, num_edges, expected_num_edges):
    G = nxe.exchangeable_graph(
        2000, distribution, connected=True, num_edges=num_edges, sweeps=0, seed=1
    )
    assert nx.is_connected(G)
    assert G.number_of_edges() == expected_num_edges


def test_connected_accepts_single_node():
    assert len(nxe.exchangeable_graph(1, {0: 1.0}, connected=True)) == 1


@pytest.mark.parametrize(
    ("distribution", "num_edges"),
    [
        (stats.poisson(1.5), None),
        ({1: 0.5, 3: 0.5}, 98),
        ({1: 0.99, 2: 0.01}, "free"),
        ({0: 1}, "free"),
        (nxe.fixed_degrees(np.repeat([0, 4], 50)), None),
    ],
)
def test_connected_rejects_too_few_edges(distribution, num_edges):
    with pytest.raises(nxe.UnfeasibleError, match="connect"):
        nxe.exchangeable_graph(100, distribution, connected=True, num_edges=num_edges, seed=1)


@pytest.mark.parametrize("option", [{"directed": True}, {"method": "hamiltonian"}])
def test_connected_rejects_unsupported_options(option):
    with pytest.raises(nxe.ParameterError, match="connected=True is not supported"):
        nxe.GraphEnsemble(10, {3: 1}, connected=True, **option)


def test_entropy_rejects_connected_ensemble():
    with pytest.raises(nxe.ParameterError, match="connected"):
        nxe.GraphEnsemble(10, {2: 1}, connected=True).entropy(nx.cycle_graph(10))
