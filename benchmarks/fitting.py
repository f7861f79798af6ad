"""Accuracy and run time of fitted correlations and edge probabilities on real networks."""

from functools import partial

import numpy as np

import nx_exchangeable as nxe

from .harness import measure_median_time, report_metric
from .workloads import STANDARD_DISTRIBUTION, load_collection_graph

NUM_SAMPLES, NUM_HUBS = 20, 4


def load_relabeled_edges(name):
    """Load a network with consecutive node ids, because an edge list omits isolated nodes."""
    return np.unique(load_collection_graph(name).edges, return_inverse=True)[1].reshape(-1, 2)


def build_fixed_degree_ensemble(edges, **options):
    return nxe.GraphEnsemble(edges.max() + 1, nxe.fixed_degrees(edges, directed=False), **options)


def compute_degree_mixing(edges):
    """Return the assortativity, then the mean neighbor degree in each log2 degree bin."""
    degrees, neighbor_degrees = np.bincount(edges.ravel())[np.vstack([edges, edges[:, ::-1]])].T
    bins = np.unique(np.log2(degrees).astype(int), return_inverse=True)[1]
    bin_means = np.bincount(bins, neighbor_degrees) / np.bincount(bins)
    return np.corrcoef(degrees, neighbor_degrees)[0, 1], *bin_means


def benchmark_correlation_fit(name):
    edges = load_relabeled_edges(name)
    fit = partial(nxe.fit_correlation, edges)
    report_metric(f"{name}: fit_correlation", measure_median_time(fit), "s", max_value=1)
    ensemble = build_fixed_degree_ensemble(edges, correlation=fit())
    report_metric(
        f"{name}: log_probability",
        measure_median_time(partial(ensemble.log_probability, edges)),
        "s",
    )
    observed = np.array(compute_degree_mixing(edges))
    sample_mean = np.mean(
        [compute_degree_mixing(x) for x in ensemble.samples(NUM_SAMPLES, 1, np.ndarray)], axis=0
    )
    error, detail = abs(sample_mean[0] - observed[0]), f"{sample_mean[0]:.3f} for {observed[0]:.3f}"
    report_metric(f"{name}: error of the assortativity", error, "", max_value=0.02, detail=detail)
    curve_error = np.abs(sample_mean[1:] / observed[1:] - 1).max()
    report_metric(f"{name}: maximum relative error of the neighbor degrees", curve_error, "")


def benchmark_fit_scaling():
    seconds_per_edge = []
    for n in 10**5, 10**6:
        edges = nxe.exchangeable_graph(n, STANDARD_DISTRIBUTION, seed=1, create_using=np.ndarray)
        seconds_per_edge.append(
            measure_median_time(partial(nxe.fit_correlation, edges)) / len(edges)
        )
    report_metric(
        "fit_correlation: growth of the time per edge",
        seconds_per_edge[1] / seconds_per_edge[0],
        max_value=3,
    )


def benchmark_hub_probabilities(name, num_samples):
    edges = load_relabeled_edges(name)
    ensemble, degrees = build_fixed_degree_ensemble(edges), np.bincount(edges.ravel())
    hubs = degrees.argsort()[-NUM_HUBS:]
    hub_indices, edge_counts = np.full(len(degrees), -1), np.zeros((NUM_HUBS, NUM_HUBS))
    hub_indices[hubs] = np.arange(NUM_HUBS)
    for rows in ensemble.samples(num_samples, 1, np.ndarray):
        endpoints = hub_indices[rows]
        edge_counts[tuple(endpoints[(endpoints >= 0).all(axis=1)].T)] += 1
    predicted = ensemble.link_probability(degrees[hubs, None], degrees[hubs])
    errors = predicted - (edge_counts + edge_counts.T) / num_samples
    max_error = np.abs(errors[np.triu_indices(NUM_HUBS, 1)]).max()
    report_metric(f"{name}: error of the hubs' edge probability", max_error, "", max_value=0.03)


def run():
    for name in "hep-th", "polblogs", "astro-ph", "as-22july06":
        benchmark_correlation_fit(name)
    benchmark_fit_scaling()
    for name in "karate", "lesmis", "celegansneural", "polblogs":
        benchmark_hub_probabilities(name, 4000)
    benchmark_hub_probabilities("as-22july06", 500)
