"""Time default-length chains on dense networks, a strong correlation and many edge types."""

from functools import partial

import networkx as nx
import numpy as np

import nx_exchangeable as nxe

from .harness import measure_median_time, report_metric, report_speedup, time_calls, time_r_script
from .workloads import STANDARD_DISTRIBUTION

# Prints the median time of backbone's fastball, with its default number of trades.
FASTBALL_SCRIPT = """
biadjacency <- as.matrix(read.table(commandArgs(TRUE)[1]))
repeats <- if (length(biadjacency) < 1e4) 200 else 1
run <- function(i) system.time(for (j in 1:repeats) backbone::fastball(biadjacency))[["elapsed"]]
cat(median(sapply(1:15, run)) / repeats)
"""


def benchmark_biadjacency_matrices():
    rng = np.random.default_rng(1)
    odds = np.outer(rng.lognormal(size=80), rng.lognormal(size=500))
    cases = {
        "300 x 3,000 at density 0.2": (rng.random((300, 3000)) < 0.2, 4),
        "80 x 500, heterogeneous": (rng.random(odds.shape) < odds / (5 + odds), None),
        "25 x 80 at density 0.15": (rng.random((25, 80)) < 0.15, None),
    }
    for name, (matrix, min_speedup) in cases.items():
        null, peer_seconds = nxe.null_model(matrix), time_r_script(FASTBALL_SCRIPT, matrix)
        times = time_calls({"edges": partial(null.sample, None, np.ndarray), "matrix": null.sample})
        for output_type, seconds in times.items():
            times_by_library = {"ours": seconds, "fastball": peer_seconds}
            report_speedup(f"null model of {name}, as {output_type}", times_by_library, min_speedup)


def benchmark_dense_graph():
    """Compare the default moves with a baseline of 18 sweeps of double edge swaps."""
    G = nx.gnp_random_graph(400, 0.3, seed=1)
    nulls = {"ours": nxe.null_model(G), "18 sweeps": nxe.null_model(G, sweeps=18)}
    times = time_calls(
        {name: partial(null.sample, None, np.ndarray) for name, null in nulls.items()}
    )
    report_speedup("null model of 400 nodes at density 0.3", times, 3)


def benchmark_strong_correlation():
    def compute_decay_correlation(k, q):
        return np.exp(-np.abs(k - q) / 3)

    for n, max_ratio in (10**4, None), (10**5, 50):
        generate = partial(
            nxe.exchangeable_graph, n, STANDARD_DISTRIBUTION, create_using=np.ndarray
        )
        times = time_calls(
            {"with": partial(generate, correlation=compute_decay_correlation), "without": generate},
            6,
        )
        label = f"n = {n:,}: time with Q = exp(-|k - k'| / 3) relative to Q = 1"
        detail = f"{times['with']:.3g} s"
        report_metric(label, times["with"] / times["without"], max_value=max_ratio, detail=detail)


def benchmark_five_layers():
    M = nxe.from_layers([nx.gnp_random_graph(60, 0.1, seed) for seed in range(5)])
    seconds = measure_median_time(nxe.null_model(M, "degree_distribution").sample, 2)
    report_metric(
        "five layers of 60 nodes, keep=degree_distribution", seconds * 1e3, "ms", max_value=50
    )


def run():
    benchmark_biadjacency_matrices()
    benchmark_dense_graph()
    benchmark_strong_correlation()
    benchmark_five_layers()
