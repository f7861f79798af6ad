"""Benchmark hidden-variable generation, fitting and parallel replicates."""

from functools import partial

import graph_tool.all as gt
import igraph
import networkit
import networkx as nx
import numpy as np

import nx_exchangeable as nxe

from .harness import report_metric, report_speedup, time_calls
from .workloads import sample_standard_degrees


def run(sizes: tuple[int, ...] = (10**5, 10**6), samples: int = 10_000) -> None:
    networkit.setNumberOfThreads(1)
    for n in sizes:
        benchmark_generation(n)
    benchmark_link_seed(sizes[0])
    benchmark_fit_hidden()
    benchmark_two_workers(samples)


def benchmark_generation(n: int) -> None:
    degrees = sample_standard_degrees(n)
    degree_list = degrees.tolist()
    peers = {
        "NetworKit": lambda: networkit.generators.ChungLuGenerator(degree_list).generate(),
        "igraph": lambda: igraph.Graph.Chung_Lu(degree_list, loops=False, variant="maxent"),
    }
    # With h_min = 1.55, the hidden variables have the same mean as the standard degrees.
    distribution = nxe.hidden_power_law(2.5, 1.55, "structural")
    for name, hidden in ("fixed values", degrees), ("a power law", distribution):
        ours = partial(nxe.hidden_variable_graph, n, hidden, create_using=np.ndarray)
        report_speedup(
            f"{name} to an edge array, n = {n:,}", time_calls({"ours": ours, **peers}), 4
        )
    calls = {
        "ours": lambda: nxe.hidden_variable_graph(n, degrees),
        "networkx": lambda: nx.expected_degree_graph(degree_list, selfloops=False),
    }
    report_speedup(f"fixed values to networkx, n = {n:,}", time_calls(calls), 3)


def benchmark_link_seed(n: int) -> None:
    for h_min, h_max in (2, "structural"), (2, None), (1, None):
        distribution = nxe.hidden_power_law(2.5, h_min, h_max)
        generate = partial(nxe.hidden_variable_graph, n, distribution, create_using=np.ndarray)
        times = time_calls({"fixed": partial(generate, link_seed=1), "resampled": generate})
        report_metric(
            f"cost of link_seed, n = {n:,}, h from {h_min} to {h_max or 'n'}",
            times["fixed"] / times["resampled"],
            max_value=50,
            detail=f"{times['fixed'] * 1e3:.4g} ms",
        )


def benchmark_fit_hidden() -> None:
    g = gt.collection.data["as-22july06"]
    degrees = g.get_out_degrees(g.get_vertices())
    group_labels, degree_sum = np.zeros(len(degrees), int), np.array([[degrees.sum()]])
    calls = {
        "ours": lambda: nxe.fit_hidden(degrees),
        "graph-tool": lambda: gt.solve_sbm_fugacities(group_labels, degree_sum, degrees),
    }
    report_speedup("fit_hidden on as-22july06", time_calls(calls), 1)


def benchmark_two_workers(samples: int) -> None:
    ensemble = nxe.HiddenVariableEnsemble(3000, nxe.hidden_power_law(3.5, 2))
    simulate = partial(
        nxe.relative_fluctuations, ensemble, ["wedge", "triangle"], samples=samples, progress=False
    )
    simulate(n_jobs=2)  # starts the workers, which joblib reuses
    times = time_calls({"ours": partial(simulate, n_jobs=2), "one worker": simulate}, time_budget=6)
    report_speedup(f"relative_fluctuations on two workers, {samples:,} samples", times, 1.7)
