"""The p-values of every exact null model are valid for any mixing time."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import special

import nx_exchangeable as nxe
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

N = 50
RNG = np.random.default_rng(1)
UNIFORM = dict.fromkeys(range(1, 6), 1)
GROUPS = [node % 2 for node in range(N)]
FROZEN = [pair for pair in combinations(range(N), 2) if RNG.random() < 0.1]
# With these pairs fixed, a swap of two random edges is rarely accepted.
DISTANT_PAIRS = [(u, v) for u, v in combinations(range(N), 2) if 4 < v - u < N - 4]


def sample_nearly_nested_matrix(steepness=10):
    """Return a matrix whose margins nearly force most entries, so most swaps are rejected."""
    strengths = np.linspace(-steepness, steepness, N)
    return RNG.random((N, N)) < special.expit(np.add.outer(strengths, strengths) + 2)


def build_graph():
    return nx.from_numpy_array(np.triu(sample_nearly_nested_matrix(), 1), edge_attr=None)


def build_digraph():
    arcs = sample_nearly_nested_matrix() & ~np.eye(N, dtype=bool)
    return nx.from_numpy_array(arcs, create_using=nx.DiGraph, edge_attr=None)


def build_signed_graph():
    return nx.from_numpy_array(np.triu(2 * sample_nearly_nested_matrix() - 1, 1))


def build_ring_lattice():
    return nx.watts_strogatz_graph(N, 8, 0)


def build_bipartite_graph():
    B = nx.bipartite.complete_bipartite_graph(N, N)
    B.remove_edges_from((u, N + v) for u, v in np.argwhere(~sample_nearly_nested_matrix()).tolist())
    return B


def build_multiplex():
    return nxe.from_layers([build_graph(), build_graph()])


def build_cone_complex():
    return nxe.from_simplices([(u, v, N) for u, v in build_graph().edges], nodes=range(N + 1))


def compute_nuclear_norm(G):
    """Return the nuclear norm, which rarely ties and is invariant under node permutations."""
    if "simplex_dimension" in G.graph:
        G = nx.Graph(sorted(simplex)[:2] for simplex in nxe.simplices(G))
    if G.is_multigraph():
        layers = [[(u, v) for u, v, key in G.edges if key == layer] for layer in (0, 1)]
        return round(sum(compute_nuclear_norm(nx.Graph(pairs)) for pairs in layers), 7)
    return np.linalg.norm(nx.to_numpy_array(G), "nuc").round(8)


def compute_rank(num_less_equal, num_greater_equal):
    """Return G's rank among five values, from the counts <= and >= its value. Ties are random."""
    return RNG.integers(6 - round(num_greater_equal), round(num_less_equal), endpoint=True)


@pytest.mark.parametrize(
    ("build_network", "keep", "options"),
    [
        (build_graph, "degrees", {}),
        (build_graph, "degrees", {"groups": GROUPS, "connected": True, "frozen": FROZEN}),
        (build_graph, "joint_degrees", {}),
        (build_graph, "group_degrees", {"groups": GROUPS}),
        (build_ring_lattice, "totals", {"frozen": DISTANT_PAIRS}),
        (
            build_ring_lattice,
            "totals",
            {"groups": GROUPS, "connected": True, "frozen": DISTANT_PAIRS},
        ),
        (build_digraph, "degrees", {"connected": "strongly"}),
        (build_digraph, "mutual_degrees", {}),
        (build_signed_graph, "signed_degrees", {}),
        (build_bipartite_graph, "degrees", {}),
        (build_multiplex, "degrees", {}),
        (build_multiplex, "layer_degrees", {}),
        (build_cone_complex, "degrees", {}),
    ],
)
def test_significance_ranks_of_null_samples_are_uniform(build_network, keep, options):
    null = nxe.null_model(build_network(), keep, sweeps=200, **options)
    ranks = []
    for seed, G in enumerate(null.samples(150, seed=1)):
        result = nxe.significance(
            G, compute_nuclear_norm, null=keep, sweeps=1, samples=4, seed=seed, **options
        )
        ranks.append(compute_rank(*5 * result.table.loc["statistic", ["p_less", "p_greater"]]))
    assert compute_chi_square_pvalue(ranks, UNIFORM) > SIGNIFICANCE_LEVEL


def test_short_chains_from_observed_network_give_nonuniform_ranks():
    """Samples from short chains started at G surround it, so its rank is too often central."""
    ranks = []
    null = nxe.null_model(build_bipartite_graph(), sweeps=200)
    for seed, G in enumerate(null.samples(200, seed=1)):
        values = np.array(
            [compute_nuclear_norm(H) for H in [G, *nxe.null_model(G, sweeps=1).samples(4, seed)]]
        )
        ranks.append(compute_rank(sum(values <= values[0]), sum(values >= values[0])))
    assert compute_chi_square_pvalue(ranks, UNIFORM) < SIGNIFICANCE_LEVEL
