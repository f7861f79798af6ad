"""Inputs with one slowly mixing count, and that count's stationary mean.

`python -m tests.sampler.slow_mixing_cases` estimates the means again, in a few minutes, from chains
that are 100 times as long as the default.
"""

from collections.abc import Callable
from typing import NamedTuple

import networkx as nx
import numpy as np

import nx_exchangeable as nxe

HUB_DEGREES = [300] + [41] * 300 + [1] * 30
# Nearly a threshold graph, so few swaps are accepted.
TIGHT_LAYER = {
    (500 + j, 500 + i)
    for i in range(30)
    for j in range(i)
    if i + j < 30 or (7 * i + 3 * j) % 41 == 0
}


class Case(NamedTuple):
    #: Takes ``sweeps``.
    create_ensemble: Callable
    #: Takes an edge array.
    count: Callable
    stationary_mean: float


def create_hub_ensemble(sweeps=None):
    return nxe.GraphEnsemble(331, nxe.fixed_degrees(HUB_DEGREES), sweeps=sweeps)


def count_leaves_at_hub(edges):
    degrees = np.bincount(edges.ravel())
    return np.count_nonzero(degrees[edges[(degrees[edges] == degrees.max()).any(axis=1)]] == 1)


def create_rare_degree_ensemble(sweeps=None):
    def compute_correlation(k, q):
        return np.where(k == q, np.where(k == 10, 1000.0, 3.0), 1.0)

    degrees = nxe.fixed_degrees([10] * 6 + [2] * 2498 + [3] * 2496)
    return nxe.GraphEnsemble(5000, degrees, correlation=compute_correlation, sweeps=sweeps)


def count_edges_among_rare_nodes(edges):
    return (edges < 6).all(axis=1).sum()


def create_tight_layer_null(sweeps=None):
    M = nxe.from_layers([nx.gnm_random_graph(500, 1000, 1), nx.Graph(TIGHT_LAYER)])
    return nxe.null_model(M, sweeps=sweeps)


def count_unmoved_edges(rows):
    return len(TIGHT_LAYER & set(map(tuple, np.sort(rows[rows[:, 2] == 1, :2]).tolist())))


HUB = Case(create_hub_ensemble, count_leaves_at_hub, 10.8)
RARE_DEGREE = Case(create_rare_degree_ensemble, count_edges_among_rare_nodes, 13.1)
TIGHT = Case(create_tight_layer_null, count_unmoved_edges, 214.1)


def estimate_stationary_mean(case, num_samples=200):
    """Return the mean and its standard error."""
    default_sweeps = case.create_ensemble().sample(seed=0).graph["sweeps"]
    samples = case.create_ensemble(100 * default_sweeps).samples(num_samples, 0, np.ndarray)
    counts = np.array([case.count(edges) for edges in samples])
    return counts.mean(), counts.std() / num_samples**0.5


if __name__ == "__main__":
    for case in HUB, RARE_DEGREE, TIGHT:
        mean, error = estimate_stationary_mean(case)
        print(f"{case.count.__name__}: {mean:.2f} ± {error:.2f}; tested {case.stationary_mean}")
