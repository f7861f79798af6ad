"""Time one null sample and its statistic against networkx, igraph and R's vegan."""

from contextlib import suppress
from functools import partial

import graph_tool.all as gt
import igraph
import networkx as nx
import numpy as np

import nx_exchangeable as nxe
from nx_exchangeable.core.random_state import create_rng
from nx_exchangeable.ensemble import get_model

from .harness import (
    measure_median_time,
    measure_peak_bytes,
    report_metric,
    report_speedup,
    time_calls,
    time_r_script,
)
from .null_models import run_igraph_null_samples
from .workloads import build_regulatory_network, load_collection_graph

NUM_SAMPLES = 1000
# Prints the median time of one Curveball sample (five trades per row) and its NODF.
VEGAN_SCRIPT = """
biadjacency <- as.matrix(read.table(commandArgs(TRUE)[1]))
null <- vegan::nullmodel(biadjacency, "curveball")
repeats <- if (length(biadjacency) < 1e4) 20 else 1
thin <- 5 * nrow(biadjacency)
test <- function() apply(simulate(null, repeats, thin = thin), 3, vegan::nestednodf)
cat(median(replicate(7, system.time(test())[["elapsed"]])) / repeats)
"""
GRAPH_STATISTICS = ["transitivity", "clustering", "assortativity", "neighbor_degree"]
GRAPH_STATISTICS += ["clustering_by_degree", "weighted_clustering"]


def build_pollination_matrix(num_rows, num_columns, num_edges):
    """Return a biadjacency matrix whose row sums decrease with rank, with no empty column."""
    rng, matrix = np.random.default_rng(1), np.zeros((num_rows, num_columns), int)
    row_weights = 1 / np.arange(1, num_rows + 1)
    rows = rng.choice(num_rows, num_columns, p=row_weights / row_weights.sum())
    matrix[rows, np.arange(num_columns)] = 1
    odds = (np.outer(row_weights, rng.lognormal(0, 1.3, num_columns)) * (1 - matrix)).ravel()
    entries = rng.choice(matrix.size, num_edges - num_columns, replace=False, p=odds / odds.sum())
    matrix.flat[entries] = 1
    return matrix


# Same shapes and similar marginal sums as the matrices of Memmott (1999) and Kato (1990).
POLLINATION_MATRICES = {
    "Memmott's": build_pollination_matrix(25, 79, 299),
    "Kato's": build_pollination_matrix(91, 679, 1206),
}


def compare_with_peer(label, test, samples, peer, peer_samples, min_speedup):
    """Report the speedup per sample. `peer` is (library name, call that draws `peer_samples`)."""
    times = time_calls({"ours": partial(test, samples=samples), peer[0]: peer[1]}, 4)
    seconds_per_sample = {"ours": times["ours"] / samples, peer[0]: times[peer[0]] / peer_samples}
    report_speedup(label, seconds_per_sample, min_speedup)


def run_networkx_rich_club(G, **options):
    """Ignore the error that networkx raises at the end if a sample's top club has no edge."""
    with suppress(nx.NetworkXError):
        nx.rich_club_coefficient(G, **options)


def benchmark_rich_club():
    G = load_collection_graph("celegansneural")
    test, peer = partial(nxe.significance, G, "rich_club"), partial(run_networkx_rich_club, G)
    compare_with_peer("celegansneural: rich club", test, NUM_SAMPLES, ("networkx", peer), 1, 1000)


def benchmark_small_world():
    g = igraph.Graph(gt.collection.data["power"].get_edges().tolist())

    def run_igraph():
        sample = igraph.Graph.Degree_Sequence(g.degree(), method="vl")
        return sample.transitivity_undirected(), sample.average_path_length()

    test = partial(nxe.significance, g, ["transitivity", "path_length"], connected=True)
    compare_with_peer(
        "power, connected: transitivity and path length", test, 50, ("igraph", run_igraph), 1, 10
    )


def benchmark_nestedness():
    for (name, matrix), min_speedup in zip(POLLINATION_MATRICES.items(), (30, 200), strict=True):
        test = partial(nxe.significance, matrix, "nodf", samples=NUM_SAMPLES)
        ours = measure_median_time(test, 2) / NUM_SAMPLES
        times = {"ours": ours, "vegan": time_r_script(VEGAN_SCRIPT, matrix)}
        report_speedup(f"a matrix like {name}: NODF", times, min_speedup)


def benchmark_motifs():
    G = build_regulatory_network()
    peer = "igraph", partial(run_igraph_null_samples, igraph.Graph.from_networkx(G), 50)
    test = partial(nxe.motif_significance, G, 4)
    compare_with_peer(
        "a digraph like E. coli's: four-node motifs", test, 2 * NUM_SAMPLES, peer, 50, 20
    )


def measure_statistic_overhead(label, G, names, samples=NUM_SAMPLES, **options):
    for name in names:
        statistic_options = options if "weighted" in name else {**options, "weight": None}
        model = get_model(nxe.null_model(G, **statistic_options))
        times = time_calls(
            {
                "test": partial(nxe.significance, G, name, samples=samples, **statistic_options),
                "sampling": lambda model=model: all(
                    model.sample_network(create_rng(i)) for i in range(samples)
                ),
            },
            1,
        )
        report_metric(
            f"{label}: {name}, relative to sampling alone",
            times["test"] / times["sampling"],
            max_value=3,
        )


def benchmark_all_statistics():
    celegans = gt.collection.data["celegansneural"]
    undirected = [*GRAPH_STATISTICS, "rich_club", "weighted_rich_club"]
    measure_statistic_overhead("karate club", nx.karate_club_graph(), undirected)
    measure_statistic_overhead(
        "celegansneural", celegans, undirected, weight="value", directed=False
    )
    measure_statistic_overhead(
        "celegansneural, directed", celegans, [*GRAPH_STATISTICS, "reciprocity"], weight="value"
    )
    for name, matrix in POLLINATION_MATRICES.items():
        measure_statistic_overhead(f"a matrix like {name}", matrix, ["nodf", "c_score"])
    dense = np.random.default_rng(1).random((300, 3000)) < 0.2
    measure_statistic_overhead("a matrix of 300 x 3,000", dense, ["nodf", "c_score"], samples=100)


def benchmark_million_pairs():
    test = partial(nxe.significance, build_pollination_matrix(1415, 3000, 30_000), "cooccurrence")
    small_peak, large_peak = (
        measure_peak_bytes(partial(test, samples=num_samples)) for num_samples in (200, 600)
    )
    detail = f"{large_peak / 2**20:.0f} MiB"
    report_metric(
        "a million pairs: memory for 600 samples relative to 200",
        large_peak / small_peak,
        max_value=1.05,
        detail=detail,
    )
    report_metric(
        "a million pairs: one sample",
        measure_median_time(partial(test, samples=200)) / 200 * 1e3,
        "ms",
    )


def run():
    benchmark_rich_club()
    benchmark_small_world()
    benchmark_nestedness()
    benchmark_motifs()
    benchmark_all_statistics()
    benchmark_million_pairs()
