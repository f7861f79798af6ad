"""Benchmark directed and typed motifs against igraph and our undirected census.

Our times include simplifying an edge array; igraph starts from a prebuilt graph.
"""

from functools import partial

import igraph
import networkx as nx
import numpy as np

import nx_exchangeable as nxe

from .harness import (
    measure_interrupt_latency,
    measure_median_time,
    report_metric,
    report_speedup,
    time_calls,
)
from .motifs import make_census_call
from .workloads import build_hub_and_baseline_edges, load_collection_edges

# Minimum speedup of the directed four-node census over igraph.
MIN_SPEEDUPS = {"polblogs": 1000, "celegansneural": 100}


def run() -> None:
    rng = np.random.default_rng(0)
    graphs = {name: load_collection_edges(name) for name in (*MIN_SPEEDUPS, "pgp-strong-2009")}
    for name, min_speedup in MIN_SPEEDUPS.items():
        peer = igraph.Graph(graphs[name].tolist(), directed=True).simplify()
        calls = {
            "ours": make_census_call(graphs[name], 4, True),
            "igraph": partial(peer.motifs_randesu, 4),
        }
        report_speedup(f"{name}: directed four-node census", time_calls(calls), min_speedup)

    for name in "as-22july06", "astro-ph", "email-Enron":
        graphs[name] = orient_edges_randomly(load_collection_edges(name), rng)
    graphs["400 nodes at density 0.3"] = np.argwhere(rng.random((400, 400)) < 0.3)
    graphs["a million nodes with a hub"] = orient_edges_randomly(
        build_hub_and_baseline_edges(10**6)[0], rng
    )
    for name, arcs in graphs.items():
        times = time_calls(
            {"directed": make_census_call(arcs, 4, True), "undirected": make_census_call(arcs, 4)}
        )
        ratio, detail = times["directed"] / times["undirected"], f"{times['directed'] * 1e3:.4g} ms"
        report_metric(
            f"{name}: directed census relative to undirected", ratio, max_value=4, detail=detail
        )

    benchmark_typed_counts(graphs["polblogs"], rng)
    for size in 6, 7:
        call = partial(nxe.motif_census, nx.complete_bipartite_graph(100, 100), size)
        latency = measure_interrupt_latency(call, [0.5, 3])
        report_metric(
            f"maximum SIGINT latency in graph-tool's census of {size}", latency, "s", max_value=1
        )


def orient_edges_randomly(edges: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Orient each edge at random, and make every third edge mutual."""
    arcs = rng.permuted(edges, axis=1)
    return np.vstack([arcs, arcs[::3, ::-1]])


def benchmark_typed_counts(arcs: np.ndarray, rng: np.random.Generator) -> None:
    signed = np.column_stack([arcs, 1 - 2 * (arcs.sum(axis=1) % 4 == 0)])
    node_types = dict(enumerate(rng.integers(100, size=arcs.max() + 1).tolist()))
    directed_census = partial(nxe.motif_census, directed=True)
    calls = {
        "signed four-node census": partial(directed_census, signed, 4, link_type="sign"),
        "triad census with 100 node types": partial(directed_census, arcs, 3, node_type=node_types),
        "induced bi-fans by node": partial(nxe.motif_degrees, arcs, "id204", directed=True),
        "listing 030T": lambda: list(nxe.motif_instances(arcs, "030T", directed=True)),
    }
    for name, call in calls.items():
        report_metric(f"polblogs: {name}", measure_median_time(call) * 1e3, "ms")
