"""Measure the relaxation rates of the null models' chains: ``python -m benchmarks relaxation``.

The ``mixing`` suite would need tens of thousands of samples to resolve 0.1 standard deviations.
This suite splits the default chain into segments and runs them consecutively. The autocorrelation
of a count over one segment is the fraction of its bias that remains after that segment. The metric
is the maximum bias that remains after a full chain started at the observed network, with two
standard errors added to each autocorrelation.
"""

import math
import time
from dataclasses import replace

import networkx as nx
import numpy as np

import nx_exchangeable as nxe
from nx_exchangeable.ensemble import get_model
from nx_exchangeable.sampler.moves.curveball import CurveballTrades

from . import mixing, mixing_cases
from .harness import report_metric

NUM_SEGMENTS = 5
# Approximate time per input, and bounds on the number of steps. One step runs one segment.
TIME_BUDGET_SECONDS, MIN_STEPS, MAX_STEPS = 6, 1000, 3000
BURN_IN_STEPS = 2 * NUM_SEGMENTS


def shorten_chains(model):
    """Shorten each chain of `model` to one segment, but to at least one Curveball round."""
    for part in getattr(model.edge_model, "multigraph_model", model.edge_model)._part_samplers:
        move = part._moves[False]
        if isinstance(move, CurveballTrades):
            part._moves[False] = replace(move, rounds=max(move.rounds // NUM_SEGMENTS, 1))
        else:
            swap_counts = [count // NUM_SEGMENTS for count in move.swap_counts]
            part._moves[False] = replace(move, swap_counts=swap_counts)


def get_edge_array(network, only_positive):
    if network.layers is not None:
        return np.column_stack([network.edges, network.layers])
    return network.edges[network.weights > 0] if only_positive else network.edges


def measure_residual_bias(name, G, keep, options):
    G = nx.convert_node_labels_to_integers(G, ordering="sorted")
    null, observed = nxe.null_model(G, keep, **options), mixing.to_edge_array(G)
    model, count_features = get_model(null), mixing.build_feature_counter(null, observed)
    shorten_chains(model)
    counts, deadline = [], time.process_time() + TIME_BUDGET_SECONDS
    while len(counts) < (MAX_STEPS if time.process_time() < deadline else MIN_STEPS):
        model = model.restart_from_sample(np.random.default_rng(len(counts)))
        # This uses the next step's seed, so the sample is the state that step restarts from.
        sample = model.sample_network(np.random.default_rng(len(counts) + 1))
        counts.append(count_features(get_edge_array(sample, keep == "signed_degrees")))

    counts = np.array(counts[BURN_IN_STEPS:])
    is_tested = counts.std(axis=0) > mixing.MIN_STD
    means, stds = counts.mean(axis=0)[is_tested], counts.std(axis=0)[is_tested]
    z_scores = (counts[:, is_tested] - means) / stds
    autocorrelations = (z_scores[1:] * z_scores[:-1]).mean(axis=0)
    distances = np.abs(np.array(count_features(observed))[is_tested] - means) / stds
    biases = distances * (autocorrelations.clip(0) + 2 / math.sqrt(len(counts))) ** NUM_SEGMENTS
    detail = f"autocorrelation <= {autocorrelations.max():.2f}, "
    detail += f"initial bias <= {distances.max():.0f} sd"
    label = f"{name}, keep={keep} {' '.join(options)}"
    report_metric(label, biases.max(), "sd", max_value=mixing.MAX_BIAS, detail=detail)


def run():
    for name, G, keep, options in mixing_cases.build_null_model_cases():
        if keep != "triads":  # simulated annealing has no fixed chain length
            measure_residual_bias(name, G, keep, options)
    for name, (G, null_model_names) in mixing_cases.build_network_cases().items():
        for keep in "degrees", *null_model_names:
            measure_residual_bias(name, G, keep, {})
