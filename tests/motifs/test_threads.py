"""Multithreaded counts on one graph equal the single-threaded counts."""

import threading
from functools import partial
from math import comb

import joblib
import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable._kernels import cliques, triangles
from nx_exchangeable._kernels.ranking import RankedGraph
from nx_exchangeable.core import threads
from nx_exchangeable.motifs.node_ranges import run_over_nodes, sum_over_threads
from tests.assertions import assert_interruptible


def generate_skewed_edges(num_nodes, num_edges, seed=0):
    """Return random edges with hubs, self-loops, parallel edges and isolated nodes."""
    return (num_nodes * np.random.default_rng(seed).random((num_edges, 2)) ** 3).astype(np.int64)


@pytest.fixture
def forced_threads(monkeypatch):
    """Use ``n_jobs`` threads, regardless of the graph size and the CPU count."""
    monkeypatch.setattr(threads, "_MIN_EDGES_PER_THREAD", 1)
    monkeypatch.setattr(threads, "_ITEMS_PER_BLOCK", 500)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)


@pytest.mark.parametrize("num_edges", [0, 1, 5000])
def test_run_over_nodes_assigns_each_node_once(num_edges):
    graph = RankedGraph(generate_skewed_edges(700, num_edges), 700, 3)
    nodes_by_thread = run_over_nodes(graph, lambda ranges: [i for r in ranges for i in range(*r)])
    assert all(nodes == sorted(nodes) for nodes in nodes_by_thread)
    assert sorted(np.concatenate(nodes_by_thread)) == list(range(700))


def test_sum_thread_results_adds_nested_values():
    count, (array,) = threads.sum_thread_results([(2**64, (np.arange(1000),)) for _ in range(3)])
    assert count == 3 * 2**64
    assert array.tolist() == list(range(0, 3000, 3))


@pytest.mark.parametrize("n_jobs", [2, 3])
@pytest.mark.parametrize(("size", "directed"), [(3, True), (3, False), (4, False), (5, False)])
def test_threaded_census_matches_single_thread(forced_threads, size, directed, n_jobs):
    edges = generate_skewed_edges(3000, 20_000)
    expected = nxe.motif_census(edges, size, directed=directed)
    assert nxe.motif_census(edges, size, directed=directed, n_jobs=n_jobs) == expected


@pytest.mark.parametrize(
    ("size", "by", "directed"), [(5, "node", False), (4, "link", False), (3, "node", True)]
)
def test_threaded_orbit_counts_match_single_thread(forced_threads, size, by, directed):
    count_orbits = partial(
        nxe.orbit_counts, generate_skewed_edges(3000, 20_000), size, by=by, directed=directed
    )
    assert count_orbits(n_jobs=3).equals(count_orbits())


@pytest.mark.parametrize("size", [6, 35])
def test_threaded_clique_degrees_match_closed_form(forced_threads, size):
    actual = nxe.motif_degrees(nx.complete_graph(80), f"clique{size}", n_jobs=3)
    assert actual == dict.fromkeys(range(80), comb(79, size - 1))


def test_select_thread_count_uses_one_thread_for_small_graph():
    assert threads.select_thread_count(8, 1000) == 1
    assert threads.select_thread_count(2, 10**6) == min(2, joblib.cpu_count())


@pytest.mark.parametrize(("n_jobs", "error"), [(0, nxe.ParameterError), (1.5, TypeError)])
def test_motif_counts_rejects_invalid_n_jobs(n_jobs, error):
    with pytest.raises(error, match="n_jobs must be"):
        nxe.motif_counts([(0, 1)], "edge", directed=False, n_jobs=n_jobs)


@pytest.mark.parametrize("ranges", [[(0, 8)], [(-1, 2)], [(2, 4), (0, 2)], [(3, 1)]])
def test_kernel_rejects_unordered_or_out_of_bounds_ranges(ranges):
    with pytest.raises(ValueError, match="expected a range"):
        triangles.count_triangles(RankedGraph(generate_skewed_edges(7, 20), 7), iter(ranges))


def test_interrupt_stops_every_thread():
    edges = np.argwhere(np.random.default_rng(0).random((1000, 1000)) < 0.55).copy()
    graph = RankedGraph(edges, 1000, 2)
    assert_interruptible(lambda: sum_over_threads(graph, cliques.count_cliques, graph, 12, False))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("ThreadPool")]
