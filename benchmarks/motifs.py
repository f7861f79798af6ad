"""Benchmark motif counts against igraph, NetworKit, orbit-count and networkx.

Our times include simplifying an edge array; the other libraries start from a prebuilt graph.
"""

from functools import partial

import igraph
import networkit
import networkx as nx
import numpy as np
import orbit_count

import nx_exchangeable as nxe

from .harness import (
    measure_median_time,
    measure_time_and_signal_gap,
    report_metric,
    report_speedup,
    time_calls,
)
from .workloads import build_hub_and_baseline_edges, load_collection_edges, load_collection_graph

# (minimum four-node speedup, maximum five-node time ratio), relative to orbit-count on four nodes.
TARGETS = {"as-22july06": (40, 0.35), "astro-ph": (9, 3)}
HELD_OUT_NETWORKS = ["cond-mat-2005", "email-Enron", "hep-th", "pgp-strong-2009"]


def run() -> None:
    networkit.setNumberOfThreads(1)
    for name in *TARGETS, *HELD_OUT_NETWORKS:
        benchmark_undirected_counts(name)
    for name in "polblogs", "pgp-strong-2009":
        benchmark_triad_census(name)
    benchmark_hub(10**6)
    benchmark_interrupt_latency()


def make_census_call(edges: np.ndarray, size: int, directed: bool = False) -> partial:
    return partial(nxe.motif_census, edges, size, directed=directed)


def benchmark_undirected_counts(name: str) -> None:
    G = load_collection_graph(name)
    edges = np.array(G.edges)
    igraph_graph, networkit_graph = igraph.Graph(edges.tolist()), networkit.nxadapter.nx2nk(G)
    networkit_graph.indexEdges()
    min_speedup, max_ratio = TARGETS.get(name, (None, None))

    triangle_calls = {
        "ours": lambda: nxe.motif_counts(edges, "triangle", directed=False),
        "igraph": igraph_graph.transitivity_undirected,
        "NetworKit": lambda: networkit.sparsification.TriangleEdgeScore(networkit_graph).run(),
    }
    report_speedup(
        f"{name}: triangles", time_calls(triangle_calls, 0.5), 1 if min_speedup else None
    )
    networkx_calls = {
        "ours": lambda: nxe.motif_counts(G, "triangle"),
        "networkx": lambda: nx.triangles(G),
    }
    report_speedup(
        f"{name}: triangles from networkx",
        time_calls(networkx_calls, 1),
        4 if min_speedup else None,
    )

    count_orbits = partial(orbit_count.node_orbit_counts, G, 4)
    times = time_calls(
        {
            "ours": make_census_call(edges, 4),
            "orbit-count": count_orbits,
            "five": make_census_call(edges, 5),
        }
    )
    five_node_seconds = times.pop("five")
    report_speedup(f"{name}: four-node census", times, min_speedup)
    report_metric(
        f"{name}: five-node census relative to orbit-count's four-node",
        five_node_seconds / times["orbit-count"],
        max_value=max_ratio,
        detail=f"ours {five_node_seconds * 1e3:.4g} ms",
    )


def benchmark_triad_census(name: str) -> None:
    arcs = load_collection_edges(name)
    peer = igraph.Graph(arcs.tolist(), directed=True).simplify()
    times = time_calls(
        {"ours": make_census_call(arcs, 3, directed=True), "igraph": peer.triad_census}, 1
    )
    report_speedup(f"{name}: triad census", times, 1)


def benchmark_hub(n: int) -> None:
    with_hub, baseline = build_hub_and_baseline_edges(n)
    times = time_calls(
        {"baseline": make_census_call(baseline, 4), "hub": make_census_call(with_hub, 4)}
    )
    baseline_per_edge = times["baseline"] / len(baseline)
    hub_per_edge = times["hub"] / len(with_hub)
    report_metric(
        f"n = {n:,}: four-node time per edge, hub relative to baseline",
        hub_per_edge / baseline_per_edge,
        max_value=2,
        detail=f"{hub_per_edge * 1e9:.0f} ns and {baseline_per_edge * 1e9:.0f} ns",
    )
    five_node_seconds = measure_median_time(make_census_call(with_hub, 5))
    report_metric(f"n = {n:,}: five-node census with a hub", five_node_seconds, "s", max_value=10)


def benchmark_interrupt_latency() -> None:
    """Report the longest interval of a census in which no signal is handled."""
    rng = np.random.default_rng(0)
    graphs = {
        "dense": np.argwhere(rng.random((600, 600)) < 0.25),
        "sparse": rng.integers(2 * 10**6, size=(6 * 10**6, 2)),
    }
    for name, edges in graphs.items():
        _, latency = measure_time_and_signal_gap(make_census_call(edges, 5))
        report_metric(
            f"maximum SIGINT latency in a five-node census, {name} graph", latency, "s", max_value=1
        )
