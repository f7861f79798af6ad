"""Benchmark networkx functions with and without the backend."""

import statistics
import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
from graph_tool import collection

import nx_exchangeable as nxe

from .harness import report_metric, report_speedup, time_calls
from .named_statistics import run_networkx_rich_club
from .workloads import STANDARD_DISTRIBUTION, load_collection_graph, sample_standard_degrees

# Unloads our modules, then times the entry point load that `import networkx` performs.
LOAD_PLUGIN_SCRIPT = """
import importlib.metadata, networkx, sys, time
del sys.modules["nx_exchangeable"], sys.modules["nx_exchangeable.backend_info"]
entries = importlib.metadata.entry_points(group="networkx.backend_info")
start = time.perf_counter()
entries["exchangeable"].load()()
print(1e3 * (time.perf_counter() - start))
"""


def build_backend_calls(function, *args):
    backends = {"ours": "exchangeable", "networkx": "networkx"}
    calls = {name: partial(function, *args, backend=backend) for name, backend in backends.items()}
    calls["ours"]()  # loads the backend
    return calls


def compare_backends(label, min_speedup, function, *args):
    report_speedup(label, time_calls(build_backend_calls(function, *args)), min_speedup)


def build_generator_calls(n):
    """Return (function, *args) for each generator, with n nodes and mean degree 6."""
    degrees, probabilities = [6] * n, np.full((3, 3), 3 / n) + np.eye(3) * 9 / n
    return {
        "configuration_model": (nx.configuration_model, degrees),
        "directed_configuration_model": (nx.directed_configuration_model, *[[3] * n] * 2),
        "bipartite.configuration_model": (nx.bipartite.configuration_model, *[degrees[::2]] * 2),
        "fast_gnp_random_graph": (nx.fast_gnp_random_graph, n, 6 / n),
        "random_regular_graph": (nx.random_regular_graph, 6, n),
        "stochastic_block_model": (nx.stochastic_block_model, [n // 3] * 3, probabilities.tolist()),
    }


def benchmark_small_inputs(n=30):
    G = nx.connected_watts_strogatz_graph(n, 4, 0.3, seed=1)
    measures = nx.clustering, nx.average_clustering, nx.square_clustering, nx.triangles
    measures += nx.transitivity, nx.degree_assortativity_coefficient, nx.global_efficiency
    measures += nx.average_shortest_path_length, nx.random_reference
    calls = {function.__name__: (function, G) for function in measures} | build_generator_calls(n)
    calls["gnp_random_graph"] = nx.gnp_random_graph, n, 0.2
    calls["expected_degree_graph"] = nx.expected_degree_graph, [4] * n
    calls["rich_club_coefficient, not normalized"] = nx.rich_club_coefficient, G, False
    for num_swaps in 1, 30:
        calls[f"double_edge_swap, {num_swaps}"] = nx.double_edge_swap, G.copy(), num_swaps, 1000
    for name, call in calls.items():
        times = time_calls(build_backend_calls(*call), 0.1)
        overhead = 1e6 * (times["ours"] - times["networkx"])
        detail = f"{1e6 * times['ours']:.0f} µs"
        report_metric(
            f"{name}, n = {n}: overhead over networkx", overhead, "µs", max_value=50, detail=detail
        )


def run():
    benchmark_small_inputs()
    small_degrees = sample_standard_degrees(2000).tolist()
    large_degrees = sample_standard_degrees(10**5).tolist()
    G = nxe.exchangeable_graph(10**5, STANDARD_DISTRIBUTION, seed=1)
    polblogs = nx.DiGraph(collection.data["polblogs"].get_edges().tolist())
    compare_backends(
        "random_degree_sequence_graph, n = 2,000",
        500,
        nx.random_degree_sequence_graph,
        small_degrees,
    )
    compare_backends(
        "expected_degree_graph, n = 100,000", 3, nx.expected_degree_graph, large_degrees
    )
    for name, call in build_generator_calls(10**5).items():
        compare_backends(f"{name}, n = 100,000", 50 if "block" in name else 5, *call)
    compare_backends("gnp_random_graph, n = 10,000", 5, nx.gnp_random_graph, 10**4, 6e-4)
    for function, min_speedup in (
        (nx.triangles, 4),
        (nx.transitivity, None),
        (nx.clustering, 20),
        (nx.square_clustering, None),
        (nx.degree_assortativity_coefficient, None),
    ):
        compare_backends(f"{function.__name__}, n = 100,000", min_speedup, function, G)
    rng = np.random.default_rng(1)
    dense = nx.DiGraph(rng.random((400, 400)) * (rng.random((400, 400)) < 0.2))
    compare_backends(
        "weighted clustering, a digraph of 400", 100, nx.clustering, dense, None, "weight"
    )
    compare_backends("triadic_census, polblogs", 50, nx.triadic_census, polblogs)

    W = nx.connected_watts_strogatz_graph(2000, 6, 0.1, seed=1)
    for function in nx.average_shortest_path_length, nx.global_efficiency:
        compare_backends(f"{function.__name__}, n = 2,000", 100, function, W)
    num_swaps = 10 * W.size()
    compare_backends(
        "double_edge_swap, ten sweeps", 10, nx.double_edge_swap, W.copy(), num_swaps, 10 * num_swaps
    )
    celegans = load_collection_graph("celegansneural")
    compare_backends("rich_club_coefficient, celegansneural", 100, run_networkx_rich_club, celegans)
    compare_backends("sigma, karate", 100, nx.sigma, nx.karate_club_graph())
    command = [sys.executable, "-c", LOAD_PLUGIN_SCRIPT]
    import_overhead = statistics.median(float(subprocess.check_output(command)) for _ in range(9))
    report_metric("overhead of `import networkx`", import_overhead, "ms", max_value=5)
