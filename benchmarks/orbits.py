"""Benchmark orbit counts against EVOKE, and two threads against one.

Our times include simplifying an edge array and building a DataFrame of induced counts. EVOKE starts
from prebuilt adjacency lists and returns non-induced counts.
"""

import ctypes
import os
import sys
from contextlib import contextmanager
from functools import partial

import numpy as np
from _evoke_cpp import evoke_count

import nx_exchangeable as nxe

from .harness import measure_interrupt_latency, report_metric, report_speedup, time_calls
from .workloads import load_collection_graph, sample_standard_degrees

MIN_SPEEDUPS = {"as-22july06": 4, "astro-ph": 4, "cond-mat-2005": None, "email-Enron": None}


def run() -> None:
    for name, min_speedup in MIN_SPEEDUPS.items():
        compare_with_evoke(name, min_speedup)
    benchmark_two_threads(10**7)
    benchmark_interrupt_latency()


@contextmanager
def suppress_stdout():
    """Redirect the stdout file descriptor, because EVOKE prints its progress from C."""
    stdout = sys.stdout.fileno()
    saved_stdout = os.dup(stdout)
    with open(os.devnull, "w") as devnull:
        os.dup2(devnull.fileno(), stdout)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved_stdout, stdout)
        os.close(saved_stdout)


def compare_with_evoke(name: str, min_speedup: float | None) -> None:
    G = load_collection_graph(name)
    edges, adjacency = np.array(G.edges), [list(G[node]) for node in G]
    for size, num_orbits in (4, 15), (5, 73):
        calls = {
            "ours": partial(nxe.orbit_counts, edges, size, directed=False),
            "EVOKE": partial(evoke_count, adjacency, size=size, parallel=False),
        }
        with suppress_stdout():
            times = time_calls(calls)
        report_speedup(f"{name}: {num_orbits} orbits", times, min_speedup)


def benchmark_two_threads(num_edges: int) -> None:
    degrees = sample_standard_degrees(num_edges // 2)
    stubs = np.repeat(np.arange(len(degrees)), degrees)[: 2 * num_edges]
    edges = np.random.default_rng(0).permutation(stubs).reshape(-1, 2)
    calls = {
        "triangles": partial(nxe.motif_counts, edges, "triangle", directed=False),
        "four-node census": partial(nxe.motif_census, edges, 4, directed=False),
        "five-node census": partial(nxe.motif_census, edges, 5, directed=False),
        "paws by node": partial(nxe.motif_degrees, edges, "paw", directed=False),
        "15 orbits": partial(nxe.orbit_counts, edges, 4, directed=False),
    }
    for name, call in calls.items():
        times = time_calls({"ours": partial(call, n_jobs=2), "one thread": call}, 10)
        report_speedup(f"{len(edges):,} edges, two threads: {name}", times, 1.7)


def benchmark_interrupt_latency() -> None:
    edges = np.argwhere(np.random.default_rng(0).random((700, 700)) < 0.25)
    for n_jobs in 1, 2:
        call = partial(nxe.orbit_counts, edges, 5, directed=False, n_jobs=n_jobs)
        latency = measure_interrupt_latency(call, [0.1, 0.5, 1, 2])
        report_metric(
            f"maximum SIGINT latency in 73 orbits, n_jobs={n_jobs}", latency, "s", max_value=1
        )
