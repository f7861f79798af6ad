"""Benchmark simple graphs on the standard workload against other libraries' generators."""

import subprocess
import sys

import graph_tool
import graph_tool.generation
import igraph
import networkit
import networkx as nx
import numpy as np

import nx_exchangeable as nxe
from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.sampler.initial_state import build_initial_state
from nx_exchangeable.sampler.moves.schedule import build_type_segments
from nx_exchangeable.sampler.target import Target

from .harness import (
    measure_interrupt_latency,
    measure_median_time,
    report_metric,
    report_speedup,
    time_calls,
)
from .workloads import STANDARD_DISTRIBUTION

# For each n: (edge array, one swap, networkx graph, graph-tool graph).
MIN_SPEEDUPS = {2000: (8, 8, 8, 5), 10**5: (15, 12, 10, 20), 10**6: (15, 12, 10, 20)}

PEAK_MEMORY_SCRIPT = """
import resource, numpy as np, nx_exchangeable as nxe
distribution = nxe.power_law(2.5, 2, "structural")
nxe.exchangeable_graph(100, distribution)
before = int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
edges = nxe.exchangeable_graph(10**7, distribution, create_using=np.ndarray)
high_water = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print((int(high_water.split()[1]) * 1024 - before) / len(edges))
"""


def generate_graph(n, create_using=np.ndarray):
    return nxe.exchangeable_graph(n, STANDARD_DISTRIBUTION, create_using=create_using)


def initialize_chain(schema, degrees):
    """Return a chain initialized as in the generators, and a function to run `num_moves` swaps."""
    degrees = np.atleast_2d(degrees)
    target = Target(schema, degrees, schema.count_edges(degrees))
    chain = build_initial_state(target, np.random.default_rng(1)).chain
    return chain, lambda num_moves: chain.run_swaps(build_type_segments(target, [num_moves]))


def compare_generators(n, degrees):
    array_speedup, _, networkx_speedup, graph_tool_speedup = MIN_SPEEDUPS[n]
    degree_list = degrees.tolist()
    calls = {
        "ours": lambda: generate_graph(n),
        "igraph": lambda: igraph.Graph.Degree_Sequence(degree_list, method="edge_switching_simple"),
        "NetworKit": lambda: networkit.generators.EdgeSwitchingMarkovChainGenerator(
            degree_list
        ).generate(),
    }
    report_speedup(f"n = {n:,}: edge array", time_calls(calls), array_speedup)
    calls = {
        "ours": lambda: generate_graph(n, None),
        "networkx": lambda: nx.Graph(nx.configuration_model(degree_list)),
    }
    report_speedup(f"n = {n:,}: networkx graph", time_calls(calls), networkx_speedup)
    calls = {
        "ours": lambda: generate_graph(n, graph_tool.Graph),
        "graph-tool": lambda: graph_tool.generation.random_graph(
            n, lambda i: degree_list[i], directed=False
        ),
    }
    report_speedup(f"n = {n:,}: graph-tool graph", time_calls(calls), graph_tool_speedup)


def compare_swaps(n, degrees):
    chain, run_swaps = initialize_chain(EdgeSchema(n), degrees)
    edges, num_moves = chain.get_edges(), 2 * chain.num_edges
    igraph_graph = igraph.Graph(n, edges)
    switching = networkit.randomization.EdgeSwitching(
        networkit.GraphFromCoo(tuple(edges.T.copy()), n), 2.0, False
    )
    times = time_calls(
        {
            "ours": lambda: run_swaps(num_moves),
            "igraph": lambda: igraph_graph.rewire(num_moves),
            "NetworKit": switching.run,
        }
    )
    report_speedup(f"n = {n:,}: one attempted swap", times, MIN_SPEEDUPS[n][1])
    report_metric(f"n = {n:,}: one attempted swap", times["ours"] / num_moves * 1e9, "ns")


def run():
    for n in MIN_SPEEDUPS:
        degrees = np.bincount(generate_graph(n).ravel())
        compare_generators(n, degrees)
        compare_swaps(n, degrees)

    seconds_per_edge = {
        n: measure_median_time(lambda n=n: generate_graph(n), 8) / len(generate_graph(n))
        for n in (10**6, 10**7)
    }
    detail = ", ".join(f"{seconds * 1e9:.0f} ns" for seconds in seconds_per_edge.values())
    growth = seconds_per_edge[10**7] / seconds_per_edge[10**6]
    report_metric(
        "time per edge, n = 10^7 relative to n = 10^6", growth, max_value=2, detail=detail
    )
    peak = float(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY_SCRIPT]))
    report_metric("n = 10^7: peak memory", peak, "B/edge", max_value=80)

    karate = nx.karate_club_graph()
    for name, distribution in (
        ("standard", STANDARD_DISTRIBUTION),
        ("karate club's", nxe.empirical(karate)),
    ):
        ensemble = nxe.GraphEnsemble(34, distribution)
        seconds = measure_median_time(
            lambda ensemble=ensemble: ensemble.sample(create_using=np.ndarray)
        )
        report_metric(
            f"n = 34: prepared ensemble, {name} distribution", seconds * 1e6, "us", max_value=100
        )

    latency = measure_interrupt_latency(lambda: generate_graph(5 * 10**7), [0.2, 0.5, 1, 2, 3, 5])
    report_metric("10^8 edges: maximum SIGINT latency", latency, "s", max_value=1)
