"""The exact theory against sums over every assignment of hidden values and every graph."""

from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe

VALUES, PROBABILITIES, SCALE = np.array([1.0, 4.0]), np.array([0.7, 0.3]), 6.0
KERNELS = {
    "logistic": lambda h, h2: h * h2 / (SCALE + h * h2),
    "chung_lu": lambda h, h2: np.minimum(1, h * h2 / SCALE),
    "poisson": lambda h, h2: 1 - np.exp(-h * h2 / SCALE),
    "function": lambda h, h2: 0.9 / (1 + abs(h - h2)) / np.minimum(h, h2),
}
CONNECTED_MOTIFS = [g for g in nx.graph_atlas_g()[2:53] if nx.is_connected(g)]


def build_ensemble(n, kernel, hidden=None):
    if hidden is None:
        hidden = nxe.weights(dict(zip(VALUES, PROBABILITIES, strict=True)))
    if kernel == "function":
        return nxe.HiddenVariableEnsemble(n, hidden, kernel=KERNELS[kernel])
    return nxe.HiddenVariableEnsemble(n, hidden, kernel=kernel, scale=SCALE)


class Enumeration:
    """Every assignment of h, as rows, and every graph, as a bit mask."""

    def __init__(self, n, kernel, fixed_values=None):
        self.n, self.pairs = n, list(combinations(range(n), 2))
        choices = np.array(list(product(range(2), repeat=n)))
        h = VALUES[choices] if fixed_values is None else np.array([fixed_values])
        self.weights = PROBABILITIES[choices].prod(axis=1) if fixed_values is None else np.ones(1)
        self.p = np.array([KERNELS[kernel](h[:, u], h[:, v]) for u, v in self.pairs]).T
        self.graphs = np.arange(2 ** len(self.pairs))
        self.probabilities = np.ones((len(h), 1))
        for p in self.p.T[:, :, None]:
            self.probabilities = np.hstack([self.probabilities * (1 - p), self.probabilities * p])

    def count_copies(self, motif):
        bit = {frozenset(pair): 1 << i for i, pair in enumerate(self.pairs)}
        copies = {
            sum(bit[frozenset((embedding[u], embedding[v]))] for u, v in motif.edges)
            for embedding in permutations(range(self.n), len(motif))
        }
        return sum((self.graphs & copy == copy for copy in copies), 0.0)

    def compute_moments(self, motif, sampling):
        counts = self.count_copies(motif)
        mean_given_h = self.probabilities @ counts
        mean = self.weights @ mean_given_h
        if sampling == "symmetric":
            return mean, self.weights @ self.probabilities @ (counts / mean - 1) ** 2
        if sampling == "hidden_first":
            return mean, self.weights @ (mean_given_h / mean - 1) ** 2
        levels = np.unique(np.r_[0, self.p.ravel(), 1])
        boxes = np.array(list(product(range(len(levels) - 1), repeat=len(self.pairs))))
        graphs = (levels[boxes][:, None] < self.p) @ (1 << np.arange(len(self.pairs)))
        mean_given_q = counts[graphs] @ self.weights
        return mean, np.diff(levels)[boxes].prod(axis=1) @ (mean_given_q / mean - 1) ** 2

    def compute_degree_moment(self, order):
        degrees = [
            sum(self.graphs >> i & 1 for i, pair in enumerate(self.pairs) if node in pair)
            for node in range(self.n)
        ]
        return self.weights @ self.probabilities @ np.mean(np.power(degrees, order), axis=0)


def assert_matches(ensemble, enumeration, motifs, sampling):
    table = nxe.exact_fluctuations(ensemble, dict(enumerate(motifs)), sampling=sampling)
    expected = [enumeration.compute_moments(motif, sampling) for motif in motifs]
    np.testing.assert_allclose(table[["mean", "R"]], expected, rtol=1e-10, atol=1e-20)
    np.testing.assert_allclose(table["density"], table["mean"] / ensemble.num_nodes)


@pytest.mark.parametrize("sampling", ["symmetric", "hidden_first"])
def test_motifs_up_to_five_nodes_match_enumeration(sampling):
    assert len(CONNECTED_MOTIFS) == 30
    assert_matches(
        build_ensemble(6, "logistic"), Enumeration(6, "logistic"), CONNECTED_MOTIFS, sampling
    )


@pytest.mark.parametrize("sampling", ["symmetric", "hidden_first", "links_first"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels_and_samplings_match_enumeration(kernel, sampling):
    assert_matches(
        build_ensemble(4, kernel), Enumeration(4, kernel), CONNECTED_MOTIFS[:3], sampling
    )


@pytest.mark.parametrize("sampling", ["symmetric", "hidden_first"])
@pytest.mark.parametrize("kernel", ["chung_lu", "function"])
def test_fixed_hidden_values_match_enumeration(kernel, sampling):
    fixed_values = [1.0, 1.0, 1.0, 2.5, 2.5, 4.0]
    enumeration = Enumeration(6, kernel, fixed_values)
    assert_matches(
        build_ensemble(6, kernel, fixed_values), enumeration, CONNECTED_MOTIFS[:9], sampling
    )


def test_links_first_with_fixed_hidden_values_matches_enumeration():
    fixed_values = [1.0, 1.0, 2.0, 2.0]
    enumeration = Enumeration(4, "logistic", fixed_values)
    assert_matches(
        build_ensemble(4, "logistic", fixed_values),
        enumeration,
        CONNECTED_MOTIFS[:3],
        "links_first",
    )


@pytest.mark.parametrize("fixed_values", [None, [1.0, 1.0, 2.5, 3.0, 4.0]])
@pytest.mark.parametrize("kernel", KERNELS)
def test_degree_moment_matches_enumeration(kernel, fixed_values):
    ensemble = build_ensemble(5, kernel, fixed_values)
    enumeration = Enumeration(5, kernel, fixed_values)
    for order in range(7):
        assert ensemble.degree_moment(order) == pytest.approx(
            enumeration.compute_degree_moment(order)
        )


@pytest.mark.parametrize("name", ["bowtie", "clique5"])
def test_nine_node_overlaps_match_hub_count_formula(name):
    """Nine nodes allow every overlap; with p = 0 or 1 the number of hubs determines the count."""
    n, motif = 9, nxe.motif_graph(name)
    hub_counts = np.arange(n + 1)
    probabilities = np.array([len(list(combinations(range(n), k))) for k in hub_counts])
    probabilities = probabilities * 0.3**hub_counts * 0.7 ** (n - hub_counts)
    embeddings = np.array(list(permutations(range(n), 5)))
    max_lower_endpoints = np.max(
        [embeddings[:, [u, v]].min(axis=1) for u, v in motif.edges], axis=0
    )
    # An edge is present if one of its endpoints is a hub.
    embedding_counts = (max_lower_endpoints < hub_counts[:, None]).sum(axis=1)
    ensemble = nxe.HiddenVariableEnsemble(n, nxe.weights({0: 0.7, 1: 0.3}), kernel=np.maximum)
    expected = probabilities @ (embedding_counts / (probabilities @ embedding_counts) - 1) ** 2
    assert nxe.exact_fluctuations(ensemble, name).R.item() == pytest.approx(expected, rel=1e-12)
