"""Check that the default chain lengths suffice: ``python -m benchmarks mixing``.

Default samples are compared with those of a chain ten times as long. The features of each layer are
the triangle count and the edge counts between each pair of degree bins, among the ten largest hubs,
and shared with the observed network. The metric is the maximum difference of means, in standard
deviations of the ensemble. The target is 0.1 plus a Bonferroni-corrected sampling error.
"""

import warnings
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats

import nx_exchangeable as nxe

from . import mixing_cases
from .harness import measure_median_time, report_metric

MAX_BIAS = 0.1
# Probability, per input, that a chain of sufficient length misses the target.
FALSE_POSITIVE_RATE = 0.01
# Approximate time per input, and bounds on the number of long chains. Each has three short ones.
TIME_BUDGET_SECONDS, MIN_SAMPLES, MAX_SAMPLES = 30, 40, 2000
BIN_RATIO, NUM_HUBS = 1.3, 10
# A count with a smaller standard deviation is too non-normal to test with a few hundred samples.
MIN_STD = 0.2


def split_pairs_by_layer(ensemble, rows):
    """Return the adjacent node pairs of each layer."""
    if ensemble.structure == "multiplex":
        return [rows[rows[:, 2] == layer, :2] for layer in np.unique(rows[:, 2])]
    pairs = np.vstack([rows[:, columns] for columns in combinations(range(rows.shape[1]), 2)])
    return [pairs[(pairs >= 0).all(axis=1)]]


def build_feature_counter(ensemble, reference_edges):
    """Return a function that counts the features of a sample, relative to `reference_edges`."""
    n = int(reference_edges.max()) + 1

    def encode_pairs(pairs):
        return (pairs if ensemble.directed else np.sort(pairs, axis=1)) @ [n, 1]

    layer_references = []
    for pairs in split_pairs_by_layer(ensemble, reference_edges):
        degrees = np.bincount(pairs.ravel(), minlength=n)
        bins = np.unique(np.log1p(degrees) // np.log(BIN_RATIO), return_inverse=True)[1]
        is_hub = np.isin(np.arange(n), degrees.argsort()[-NUM_HUBS:])
        layer_references.append((bins, is_hub, np.unique(encode_pairs(pairs))))

    def count_features(rows):
        features = []
        layers = split_pairs_by_layer(ensemble, rows)
        for pairs, (bins, is_hub, reference_codes) in zip(layers, layer_references, strict=True):
            endpoint_bins, num_bins = bins[pairs], bins.max() + 1
            if not ensemble.directed:
                endpoint_bins = np.sort(endpoint_bins, axis=1)
            bin_pairs = endpoint_bins @ [num_bins, 1]
            codes = encode_pairs(pairs)
            indices = reference_codes.searchsorted(codes).clip(max=len(reference_codes) - 1)
            is_shared = reference_codes[indices] == codes
            triangles = nxe.motif_counts(pairs, "triangle", directed=False)["triangle"]
            features += [is_hub[pairs].all(axis=1).sum(), is_shared.sum(), triangles]
            features += np.bincount(bin_pairs, minlength=num_bins**2).tolist()
        return features

    return count_features


def sample_edge_arrays(ensemble, num_samples, seed, only_positive):
    if not only_positive:
        return ensemble.samples(num_samples, seed, np.ndarray)
    frames = ensemble.samples(num_samples, seed, pd.DataFrame)
    return (frame.query("weight > 0")[["source", "target"]].to_numpy() for frame in frames)


def build_degree_counter(ensemble, reference_edges):
    """Return a counter for chains that change degrees: nodes with k >= 2**i, and the sum of k²."""

    def count_features(rows):
        degrees = np.bincount(rows.ravel())
        return [*(degrees[:, None] >= 2 ** np.arange(12)).sum(axis=0), degrees @ degrees]

    return count_features


def compare_chain_lengths(
    name, make_ensemble, observed=None, only_positive=False, build_counter=build_feature_counter
):
    ensemble = make_ensemble()
    sweeps = ensemble.sample(0).graph["sweeps"]
    reference_edges = ensemble.sample(0, np.ndarray) if observed is None else observed
    count_features = build_counter(ensemble, reference_edges)
    long_ensemble = make_ensemble(sweeps=10 * sweeps)
    seconds = 3 * measure_median_time(lambda: count_features(ensemble.sample(0, np.ndarray)), 0.1)
    seconds += measure_median_time(lambda: count_features(long_ensemble.sample(0, np.ndarray)), 0.1)
    num_samples = int(np.clip(TIME_BUDGET_SECONDS / seconds, MIN_SAMPLES, MAX_SAMPLES))
    short_samples = sample_edge_arrays(ensemble, 3 * num_samples, 1, only_positive)
    short_counts = np.array([count_features(rows) for rows in short_samples])
    long_samples = sample_edge_arrays(long_ensemble, num_samples, 2, only_positive)
    long_counts = np.array([count_features(rows) for rows in long_samples])

    stds = np.sqrt((short_counts.var(axis=0) + long_counts.var(axis=0)) / 2)
    differences = np.abs(short_counts.mean(axis=0) - long_counts.mean(axis=0))
    is_tested = (stds > MIN_STD) | (differences > MIN_STD)
    biases = differences[is_tested] / stds[is_tested]
    standard_error = np.sqrt(1 / len(short_counts) + 1 / len(long_counts))
    threshold = MAX_BIAS + stats.norm.isf(FALSE_POSITIVE_RATE / 2 / len(biases)) * standard_error
    detail = f"{sweeps:,} sweeps, {len(biases)} counts, standard error {standard_error:.3f}"
    report_metric(name, biases.max(), "sd", max_value=round(threshold, 3), detail=detail)


def to_edge_array(G):
    """Return the edges of `G`, whose nodes are 0..n-1, in the array format of a sample."""
    if "simplex_dimension" in G.graph:
        return np.array(nxe.simplices(G))
    if G.is_multigraph():
        return np.array(list(G.edges(data="layer")))
    return np.array([(u, v) for u, v, weight in G.edges(data="weight", default=1) if weight > 0])


def check_null_model(name, G, keep, **options):
    G = nx.convert_node_labels_to_integers(G, ordering="sorted")
    make_ensemble = partial(nxe.null_model, G, keep, **options)
    compare_chain_lengths(
        f"{name}, keep={keep} {' '.join(options)}",
        make_ensemble,
        to_edge_array(G),
        keep == "signed_degrees",
    )


def check_generator(name, G):
    distribution, structure = nxe.fixed_degrees(G), nxe.null_model(G).structure
    if structure == "bipartite":
        node_set_degrees = [
            [k for v, k in G.degree if G.nodes[v]["bipartite"] == node_set] for node_set in (0, 1)
        ]
        make_ensemble = partial(
            nxe.BipartiteEnsemble,
            *map(len, node_set_degrees),
            *map(nxe.fixed_degrees, node_set_degrees),
        )
    elif structure == "graph":
        make_ensemble = partial(nxe.GraphEnsemble, len(G), distribution, directed=G.is_directed())
    else:
        cls = nxe.MultiplexEnsemble if structure == "multiplex" else nxe.SimplicialEnsemble
        make_ensemble = partial(cls, len(G), distribution)
    compare_chain_lengths(f"{name}, fixed degrees", make_ensemble)


def check_hamiltonian():
    """Check Hamiltonian chains. Each starts from the switching distribution, with more hubs."""
    heavy_tailed = nxe.power_law(2.5, 2, 100)
    zero_inflated = {0: 5, **dict.fromkeys(range(1, 30), 0.1)}
    factories = {
        "a power law": partial(nxe.GraphEnsemble, 500, heavy_tailed),
        "a narrow distribution": partial(nxe.GraphEnsemble, 60, nxe.exponential(3, 1, 15)),
        "a zero-inflated uniform distribution": partial(nxe.GraphEnsemble, 200, zero_inflated),
        "directed": partial(nxe.GraphEnsemble, 200, nxe.power_law(2.2, 1, 50), directed=True),
        "triangles": partial(nxe.SimplicialEnsemble, 200, nxe.power_law(2.2, 1, 60)),
    }
    warnings.filterwarnings("ignore", ".*reaches degree")
    for name, make_ensemble in factories.items():
        compare_chain_lengths(
            f"Hamiltonian: {name}",
            partial(make_ensemble, method="hamiltonian"),
            build_counter=build_degree_counter,
        )


def run():
    check_hamiltonian()
    for name, G, keep, options in mixing_cases.build_null_model_cases():
        check_null_model(name, G, keep, **options)
    for name, (G, null_model_names) in mixing_cases.build_network_cases().items():
        check_generator(name, G)
        for keep in "degrees", *null_model_names:
            check_null_model(name, G, keep)
    for name, (degrees, correlation) in mixing_cases.build_correlation_cases().items():
        distribution, dimension = nxe.fixed_degrees(degrees), correlation.__code__.co_argcount - 1
        make_ensemble = partial(
            nxe.SimplicialEnsemble, len(degrees), distribution, dimension, correlation=correlation
        )
        compare_chain_lengths(f"correlated: {name}", make_ensemble)
