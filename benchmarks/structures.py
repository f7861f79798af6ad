"""Benchmark the other structures and move types against the simple graph and igraph."""

from functools import partial

import igraph
import numpy as np
from graph_tool import collection

import nx_exchangeable as nxe
from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.sampler.correlation import tabulate_log_correlation

from .harness import measure_median_time, report_metric, report_speedup, time_calls
from .simple import initialize_chain
from .workloads import STANDARD_DISTRIBUTION, sample_standard_degrees

DUPLEX_MULTILINKS = [(1, 0), (0, 1), (1, 1)]


def build_joint_distribution(n, num_columns):
    """Return a joint pmf of independent standard degrees, with equal sums as digraphs need."""
    degrees = sample_standard_degrees(n)
    rng = np.random.default_rng(1)
    return nxe.empirical(np.column_stack([rng.permutation(degrees) for _ in range(num_columns)]))


def benchmark_generators(n):
    graph, multiplex = partial(nxe.exchangeable_graph, n), partial(nxe.exchangeable_multiplex, n)
    # (call, edge count relative to the simple graph, maximum ratio of time per edge)
    cases = {
        "simple": (partial(graph, STANDARD_DISTRIBUTION), 1, None),
        "directed": (partial(graph, STANDARD_DISTRIBUTION, directed=True), 2, 2),
        "bipartite": (
            partial(nxe.exchangeable_bipartite, n, n, STANDARD_DISTRIBUTION, STANDARD_DISTRIBUTION),
            2,
            2,
        ),
        "two layers": (partial(multiplex, [STANDARD_DISTRIBUTION, STANDARD_DISTRIBUTION]), 2, 2),
        "three multilink types": (
            partial(multiplex, dict.fromkeys(DUPLEX_MULTILINKS, STANDARD_DISTRIBUTION)),
            3,
            2,
        ),
        "joint pmf, two columns": (
            partial(graph, build_joint_distribution(n, 2), directed=True),
            2,
            5,
        ),
        "joint pmf, three columns": (
            partial(multiplex, build_joint_distribution(n, 3), multilinks=DUPLEX_MULTILINKS),
            3,
            5,
        ),
        "triangles": (
            partial(nxe.exchangeable_simplicial_complex, n, STANDARD_DISTRIBUTION),
            2 / 3,
            None,
        ),
    }
    times = time_calls(
        {k: partial(call, create_using=np.ndarray) for k, (call, *_) in cases.items()}, 6
    )
    for name, (_, edge_ratio, max_ratio) in list(cases.items())[1:]:
        ratio, detail = times[name] / edge_ratio / times["simple"], f"{times[name] * 1e3:.4g} ms"
        report_metric(
            f"n = {n:,}: time per edge relative to simple, {name}",
            ratio,
            max_value=max_ratio,
            detail=detail,
        )


def benchmark_directed(n):
    """Compare with igraph. Its initialization is O(n²), so for large n time only its 10 sweeps."""
    generate = partial(nxe.exchangeable_graph, n, directed=True, create_using=np.ndarray)
    arcs = generate(STANDARD_DISTRIBUTION)
    out_degrees, in_degrees = (np.bincount(column) for column in arcs.T)
    if n <= 10**4:
        peer_name, method = "all of igraph", "edge_switching_simple"
        peer = partial(
            igraph.Graph.Degree_Sequence, out_degrees.tolist(), in_degrees.tolist(), method=method
        )
    else:
        peer_name = "igraph's sweeps"
        peer = partial(igraph.Graph(n, arcs, True).rewire, 10 * len(arcs))
    calls = {
        "ours": lambda: generate(nxe.fixed_degrees(np.column_stack([in_degrees, out_degrees]))),
        "igraph": peer,
    }
    report_speedup(f"n = {n:,}: directed, against {peer_name}", time_calls(calls), 12)


def benchmark_move_cost(n):
    degrees = sample_standard_degrees(n)
    simple, run_simple_moves = initialize_chain(EdgeSchema(n), degrees)
    correlated, run_correlated_moves = initialize_chain(EdgeSchema(n), degrees)
    unique_degrees, degree_indices = np.unique(degrees, return_inverse=True)
    log_q = tabulate_log_correlation(lambda k, q: np.exp(-np.abs(np.log(k / q))), unique_degrees, 2)
    correlated.set_correlation(degree_indices.astype(np.uint32), log_q)
    simplices = nxe.exchangeable_simplicial_complex(
        n, STANDARD_DISTRIBUTION, create_using=np.ndarray
    )
    _, run_triangle_moves = initialize_chain(
        EdgeSchema.create_simplicial(n, 2), np.bincount(simplices.ravel())
    )

    num_moves = 4 * simple.num_edges
    chains = {
        "simple": run_simple_moves,
        "correlated": run_correlated_moves,
        "triangles": run_triangle_moves,
    }
    times = time_calls({name: partial(run_moves, num_moves) for name, run_moves in chains.items()})
    for name in "correlated", "triangles":
        ratio, detail = times[name] / times["simple"], f"{times[name] / num_moves * 1e9:.1f} ns"
        report_metric(
            f"n = {n:,}: move time relative to simple, {name}", ratio, max_value=3, detail=detail
        )

    # Isolate the chain's time in a public call as the difference between 40 and 0 sweeps.
    distribution = nxe.power_law(2.5, 2, int(n**0.5))
    calls = {
        (method, sweeps): partial(
            nxe.GraphEnsemble(n, distribution, method=method, sweeps=sweeps).sample, 1, np.ndarray
        )
        for method in ("switching", "hamiltonian")
        for sweeps in (0, 40)
    }
    times = time_calls(calls, 6)
    switching_seconds, hamiltonian_seconds = (
        times[m, 40] - times[m, 0] for m in ("switching", "hamiltonian")
    )
    detail = f"{hamiltonian_seconds / 40 / simple.num_edges * 1e9:.1f} ns"
    label = f"n = {n:,}: move time relative to simple, Hamiltonian"
    report_metric(label, hamiltonian_seconds / switching_seconds, max_value=1, detail=detail)


def run():
    benchmark_directed(10**4)
    for n in 10**5, 10**6:
        benchmark_generators(n)
        benchmark_directed(n)
        benchmark_move_cost(n)
    polblogs = collection.data["polblogs"]
    distribution, n = nxe.empirical(polblogs), polblogs.num_vertices()
    generate = partial(
        nxe.exchangeable_graph, n, distribution, directed=True, create_using=np.ndarray
    )
    report_metric(
        "an empirical sample of polblogs", measure_median_time(generate, 8), "s", max_value=0.1
    )
