"""Time reading networks and writing null model samples in each supported format."""

from functools import partial

import graph_tool.all as gt
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

import nx_exchangeable as nxe
from nx_exchangeable import interop

from .harness import format_milliseconds, report_metric, time_calls
from .workloads import STANDARD_DISTRIBUTION


def iterate_matrices(num_nodes, rng):
    """Yield named CSR arrays: two weighted adjacency matrices and a binary biadjacency matrix."""
    densities = {"sparse": 10 / num_nodes, "dense": 0.3}
    for name, density in densities.items():
        size = num_nodes if name == "sparse" else num_nodes // 10
        upper = sparse.triu(sparse.random_array((size, size), density=density, rng=rng), 1)
        yield f"{name} weighted graph", sparse.csr_array(upper + upper.T)
    biadjacency = sparse.random_array((num_nodes // 10, num_nodes), density=0.2, rng=rng)
    yield "binary biadjacency matrix", sparse.csr_array(biadjacency != 0, dtype=np.int64)


def build_edge_frame(matrix):
    """Return `matrix` as an edge DataFrame with string ids, and the options to read it."""
    is_biadjacency = matrix.shape[0] != matrix.shape[1]
    entries = sparse.coo_array(matrix if is_biadjacency else sparse.triu(matrix))
    rows, columns = pd.Series(entries.row).astype(str), pd.Series(entries.col).astype(str)
    if is_biadjacency:
        frame = pd.DataFrame({"source": "row " + rows, "target": columns})
        return frame, {"directed": False, "structure": "bipartite"}
    frame = pd.DataFrame({"source": rows, "target": columns, "weight": entries.data})
    return frame, {"directed": False}


def benchmark_output_formats(num_nodes, time_budget):
    """Check that a sample takes at most twice the edge array's time, plus one copy of the data."""
    for name, matrix in iterate_matrices(num_nodes, np.random.default_rng(1)):
        dense = matrix.toarray()
        edges, options = build_edge_frame(matrix)
        formats = {
            "a dense matrix": (nxe.null_model(dense), dense),
            "a sparse matrix": (nxe.null_model(matrix), matrix.data),
            "a frame": (nxe.null_model(pd.DataFrame(dense)), dense),
            "an edge frame": (nxe.null_model(edges, **options), edges),
        }
        sample_edge_array = partial(nxe.null_model(matrix, weight=None).sample, 1, np.ndarray)
        for format_name, (null, entries) in formats.items():
            calls = {
                "format": partial(null.sample, 1),
                "edges": sample_edge_array,
                "copy": entries.copy,
            }
            times = time_calls(calls, time_budget)
            ratio = (times["format"] - times["copy"]) / times["edges"]
            label = f"{name} as {format_name}, relative to an edge array"
            report_metric(label, ratio, max_value=2, detail=format_milliseconds(times))


def benchmark_string_ids(num_rows, time_budget):
    rng = np.random.default_rng(1)
    names = pd.Series(np.arange(num_rows // 10)).map("user {}".format)
    endpoints = {
        column: names.take(rng.integers(len(names), size=num_rows)).array
        for column in ("source", "target")
    }
    frame = pd.DataFrame(endpoints)
    ids = pd.concat([frame.source, frame.target], ignore_index=True)
    calls = {
        "ours": lambda: interop.ParsedInput(frame, interop.ReadOptions(directed=True)),
        "factorize": partial(pd.factorize, ids),
    }
    times = time_calls(calls, time_budget)
    label = f"reading {num_rows:,} rows of string ids, relative to pandas.factorize"
    report_metric(
        label, times["ours"] / times["factorize"], max_value=2, detail=format_milliseconds(times)
    )


def iterate_tables(num_rows, num_nodes, rng):
    """Yield a name, a table, its format, and the other options to read it."""
    edges = rng.integers(num_rows // 10, size=(num_rows, 2))
    frame = pd.DataFrame(edges, columns=["src", "dst"]).assign(weight=rng.random(num_rows))
    yield "an edge array", edges, "edge_list", {"directed": True}
    yield "an edge frame", frame, "edge_list", {"directed": True}
    counts = rng.poisson(0.1, (num_nodes, num_nodes))
    rows, columns = (pd.RangeIndex(num_nodes).map(f"{x} {{}}".format) for x in ("site", "species"))
    yield "a square array", counts, "adjacency", {}
    yield "an adjacency frame", pd.DataFrame(counts + counts.T, rows, rows), "adjacency", {}
    yield "a biadjacency frame", pd.DataFrame(counts, rows, columns), "biadjacency", {}
    yield "a binary array", np.minimum(counts[1:], 1), "biadjacency", {}


def benchmark_detection(num_rows, num_nodes, time_budget):
    tables = iterate_tables(num_rows, num_nodes, np.random.default_rng(1))
    for name, G, input_format, options in tables:
        calls = {
            "detected": partial(nxe.parse_network, G, **options),
            "stated": partial(nxe.parse_network, G, format=input_format, **options),
        }
        times = time_calls(calls, time_budget)
        label = f"reading {name} of shape {G.shape}, relative to a stated format"
        ratio = times["detected"] / times["stated"]
        report_metric(label, ratio, max_value=1.1, detail=format_milliseconds(times))


def benchmark_polars(num_rows, time_budget):
    edges = np.random.default_rng(1).integers(num_rows // 10, size=(2, num_rows))
    integers = pl.DataFrame({"source": edges[0], "target": edges[1]})
    for name, frame in ("integer", integers), ("string", integers.cast(pl.String)):
        calls = {
            "polars": partial(nxe.parse_network, frame, directed=True),
            "pandas": partial(nxe.parse_network, frame.to_pandas(), directed=True),
        }
        times = time_calls(calls, time_budget)
        label = f"reading {num_rows:,} rows of {name} ids from polars, relative to pandas"
        ratio = times["polars"] / times["pandas"]
        report_metric(label, ratio, max_value=1, detail=format_milliseconds(times))


def benchmark_graph_objects(num_nodes, time_budget):
    """Report absolute times, which have no target, for comparison between commits."""
    for library, cls in ("networkx", nx.Graph), ("graph-tool", gt.Graph):
        G = nxe.exchangeable_graph(num_nodes, STANDARD_DISTRIBUTION, seed=1, create_using=cls)
        calls = {
            "counting triangles": partial(nxe.motif_counts, G, "triangle"),
            "building a null model": partial(nxe.null_model, G),
            "a null sample": partial(nxe.null_model(G).sample, 1),
        }
        for label, seconds in time_calls(calls, time_budget).items():
            report_metric(
                f"{library}, {num_nodes:,} nodes, no weights: {label}", seconds * 1e3, "ms"
            )


def run(matrix_nodes=3000, num_rows=10**7, graph_nodes=10**5, time_budget=1.0):
    benchmark_output_formats(matrix_nodes, time_budget)
    benchmark_string_ids(num_rows, time_budget)
    benchmark_detection(num_rows, matrix_nodes, time_budget)
    benchmark_polars(num_rows, time_budget)
    benchmark_graph_objects(graph_nodes, time_budget)
