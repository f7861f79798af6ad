"""Time one default-length sample of the connected, grouped, signed and weighted null models."""

import io
import time
from contextlib import redirect_stderr
from functools import partial

import graph_tool.all as gt
import igraph
import networkx as nx
import numpy as np
from netneurotools.networks import strength_preserving_rand_sa
from scipy import sparse

import nx_exchangeable as nxe

from .harness import measure_median_time, report_metric, report_speedup, time_calls
from .workloads import STANDARD_DISTRIBUTION, build_regulatory_network, load_collection_graph


def make_edge_array_call(null):
    return partial(null.sample, None, np.ndarray)


def benchmark_connected():
    for name, min_speedup in (
        ("power", 3),
        ("as-22july06", 6),
        ("astro-ph", 6),
        ("netscience", None),
    ):
        G = load_collection_graph(name)
        G = G.subgraph(max(nx.connected_components(G), key=len)).copy()
        peer = partial(igraph.Graph.Degree_Sequence, [k for _, k in G.degree], method="vl")
        times = time_calls(
            {"ours": make_edge_array_call(nxe.null_model(G, connected=True)), "igraph": peer}
        )
        report_speedup(f"{name}, connected", times, min_speedup)


def benchmark_groups():
    G, blogs = load_collection_graph("polblogs"), gt.collection.data["polblogs"]
    g = gt.Graph(np.array(G.edges), directed=False)
    parties = g.new_vertex_property("int", vals=blogs.vp["value"].a[: g.num_vertices()])
    peer = partial(
        gt.random_rewire, g, "constrained-configuration", n_iter=10, block_membership=parties
    )
    null = nxe.null_model(G, groups=dict(enumerate(parties.a.tolist())))
    report_speedup(
        "polblogs, groups", time_calls({"ours": make_edge_array_call(null), "graph-tool": peer}), 8
    )


def benchmark_move_cost(name, G):
    """Report the time per move, from the difference between 42 and 2 sweeps."""
    rng = np.random.default_rng(1)
    nodes, signed = np.array(G), G.copy()
    groups = dict(zip(G, rng.integers(4, size=len(G)).tolist(), strict=True))
    signs = rng.choice([-1, 1], G.size()).tolist()
    nx.set_edge_attributes(signed, dict(zip(G.edges, signs, strict=True)), "weight")
    nulls = {
        "degrees": partial(nxe.null_model, G),
        "groups": partial(nxe.null_model, G, groups=groups),
        "group_degrees": partial(nxe.null_model, G, "group_degrees", groups=groups),
        "joint_degrees": partial(nxe.null_model, G, "joint_degrees"),
        "signed_degrees": partial(nxe.null_model, signed, "signed_degrees"),
        "frozen": partial(nxe.null_model, G, frozen=rng.choice(nodes, (G.size() // 10, 2))),
    }
    times = time_calls(
        {
            (keep, sweeps): make_edge_array_call(make_null(sweeps=sweeps))
            for keep, make_null in nulls.items()
            for sweeps in (2, 42)
        }
    )
    seconds_per_move = {keep: (times[keep, 42] - times[keep, 2]) / 40 / G.size() for keep in nulls}
    for keep in list(nulls)[1:]:
        ratio = seconds_per_move[keep] / seconds_per_move["degrees"]
        detail = f"{seconds_per_move[keep] * 1e9:.1f} ns"
        report_metric(
            f"{name}: move time relative to unconstrained, {keep}",
            ratio,
            max_value=2,
            detail=detail,
        )


def compute_strength_error(matrix, sample):
    expected = matrix.sum(axis=0)
    return np.sqrt(np.mean((sample.sum(axis=0) - expected) ** 2)) / expected.std()


def benchmark_strengths():
    celegans, rng = gt.collection.data["celegansneural"], np.random.default_rng(1)
    synapses = gt.adjacency(celegans, celegans.ep["value"]).toarray()
    upper = np.triu(rng.lognormal(size=(400, 400)) * (rng.random((400, 400)) < 0.1), 1)
    for name, asymmetric in ("celegansneural", synapses), ("400 nodes, log-normal", upper):
        matrix = asymmetric + asymmetric.T
        null = nxe.null_model(matrix, "strengths")
        start = time.perf_counter()
        with redirect_stderr(io.StringIO()):  # suppresses its progress bar
            peer_sample = strength_preserving_rand_sa(matrix, seed=1)[0]
        times = {
            "netneurotools": time.perf_counter() - start,
            "ours": measure_median_time(null.sample),
        }
        report_speedup(f"{name}, strengths", times, 200)
        error = np.mean([compute_strength_error(matrix, sample) for sample in null.samples(10, 1)])
        peer_error = compute_strength_error(matrix, peer_sample)
        max_error, detail = round(max(peer_error, 0.01), 4), f"netneurotools {peer_error:.4f}"
        report_metric(
            f"{name}, RMS strength error", error, "sd", max_value=max_error, detail=detail
        )

    seconds_per_edge = {}
    for n in 45_000, 450_000:
        upper = sparse.triu(
            nxe.exchangeable_graph(n, STANDARD_DISTRIBUTION, seed=1, create_using=sparse.csr_array)
        )
        upper.data = rng.lognormal(size=upper.nnz)
        matrix = sparse.csr_array(upper + upper.T)
        null = nxe.null_model(matrix, "strengths")
        seconds_per_edge[n] = measure_median_time(null.sample) / upper.nnz
        detail = f"error {compute_strength_error(matrix, null.sample()):.4f} sd"
        report_metric(
            f"strengths on {upper.nnz:,} edges", seconds_per_edge[n] * upper.nnz, "s", detail=detail
        )
    report_metric(
        "strengths: growth of the time per edge",
        seconds_per_edge[450_000] / seconds_per_edge[45_000],
        max_value=3,
    )


def benchmark_triads():
    cases = (
        ("a regulatory network", build_regulatory_network(), 10),
        ("celegansneural", load_collection_graph("celegansneural", nx.DiGraph), 100),
    )
    for name, D, max_milliseconds in cases:
        seconds = measure_median_time(make_edge_array_call(nxe.null_model(D, "triads")), 2)
        report_metric(f"{name}, triads", seconds * 1e3, "ms", max_value=max_milliseconds)


def run():
    benchmark_connected()
    benchmark_groups()
    benchmark_move_cost("polblogs", load_collection_graph("polblogs"))
    benchmark_move_cost("astro-ph", load_collection_graph("astro-ph"))
    benchmark_strengths()
    benchmark_triads()
