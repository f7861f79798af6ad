"""Time one null sample and its four-node census against graph-tool and igraph."""

from functools import partial

import graph_tool.all as gt
import igraph
import networkx as nx

import nx_exchangeable as nxe

from .harness import (
    measure_median_time,
    measure_peak_bytes,
    report_metric,
    report_speedup,
    time_calls,
)
from .workloads import STANDARD_DISTRIBUTION

NUM_SAMPLES, NUM_PEER_SAMPLES = 1000, 10


def run_igraph_null_samples(observed, samples=NUM_PEER_SAMPLES):
    for _ in range(samples):
        sample = observed.copy()
        sample.rewire(10 * sample.ecount())
        sample.motifs_randesu(4)


def compare_with_peers(name, has_targets):
    g = gt.collection.data[name]
    calls = {
        "ours": lambda: nxe.motif_significance(g, 4, samples=NUM_SAMPLES),
        "graph-tool": lambda: gt.motif_significance(g, 4, n_shuffles=NUM_PEER_SAMPLES),
        "igraph": partial(run_igraph_null_samples, igraph.Graph(g.get_edges().tolist())),
    }
    times = time_calls(calls)
    for peer, min_speedup in ("graph-tool", 100), ("igraph", 12):
        seconds_per_sample = {
            "ours": times["ours"] / NUM_SAMPLES,
            peer: times[peer] / NUM_PEER_SAMPLES,
        }
        report_speedup(
            f"{name}: one null sample, against {peer}",
            seconds_per_sample,
            (has_targets and min_speedup) or None,
        )


def run():
    for name in "power", "netscience", "dolphins", "football":
        compare_with_peers(name, has_targets=name in ("power", "netscience"))

    for name in "power", "netscience":
        test = partial(nxe.motif_significance, gt.collection.data[name], 4, samples=5000)
        test(n_jobs=2)  # starts the workers, which joblib reuses
        times = time_calls({"ours": partial(test, n_jobs=2), "one worker": test}, 6)
        report_speedup(f"{name}: two workers, 5,000 samples", times, 1.7)

    karate = partial(nxe.motif_significance, nx.karate_club_graph(), 4)
    large_peak, small_peak = (
        measure_peak_bytes(partial(karate, samples=num_samples)) for num_samples in (20_000, 2000)
    )
    bytes_per_sample = (large_peak - small_peak) / 18_000
    report_metric("peak memory per additional sample of six counts", bytes_per_sample, "B")

    dense = {
        "Davis's women": nx.davis_southern_women_graph(),
        "100 nodes at density 0.5": nx.gnp_random_graph(100, 0.5, seed=1),
        "100 nodes at density 0.95": nx.gnp_random_graph(100, 0.95, seed=1),
    }
    for name, G in dense.items():
        seconds = measure_median_time(partial(nxe.motif_significance, G, 4, samples=200)) / 200
        report_metric(f"{name}: one null sample", seconds * 1e3, "ms")
    large = nxe.exchangeable_graph(10**6, STANDARD_DISTRIBUTION, seed=1, create_using=gt.Graph)
    report_metric(
        "a million nodes: one null sample",
        measure_median_time(partial(nxe.motif_significance, large, 4, samples=10)) / 10,
        "s",
    )
