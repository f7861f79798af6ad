"""Networks with about 3n nodes plus edges, for extreme degree profiles and every input format."""

import math
from functools import cache, partial

import graph_tool.all as gt
import gudhi
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import xgi
from scipy import sparse, stats

import nx_exchangeable as nxe

from ..workloads import STANDARD_DISTRIBUTION

ARRAY_OPTIONS = {"create_using": np.ndarray, "seed": 1}
HIDDEN_DISTRIBUTION = nxe.hidden_power_law(2.5, 2)
DEGREE_PROFILES = ["regular", "nearly complete", "giant hub", "exponent 2.1"]
LOW_DEGREE_PMF = {1: 1, 3: 1}
STRUCTURE_GENERATORS = {
    "graph": lambda n, **options: nxe.exchangeable_graph(n, STANDARD_DISTRIBUTION, **options),
    "directed": lambda n, **options: nxe.exchangeable_graph(
        n, stats.poisson(2), directed=True, **options
    ),
    "bipartite": lambda n, **options: nxe.exchangeable_bipartite(
        n // 2, None, STANDARD_DISTRIBUTION, STANDARD_DISTRIBUTION, **options
    ),
    "multiplex": lambda n, **options: nxe.exchangeable_multiplex(
        n, {(1, 0): {1: 1, 2: 1}, (1, 1): {0: 1, 2: 1}}, **options
    ),
    "complex": lambda n, **options: nxe.exchangeable_simplicial_complex(
        n, LOW_DEGREE_PMF, **options
    ),
    "mixed complex": lambda n, **options: nxe.exchangeable_simplicial_complex(
        n, [LOW_DEGREE_PMF, {0: 1, 1: 1}], dimension=[1, 3], **options
    ),
    "hidden": lambda n, **options: nxe.hidden_variable_graph(n, HIDDEN_DISTRIBUTION, **options),
}


@cache
def build_degrees(degree_profile, n):
    if degree_profile == "regular":
        return np.full(n, 4)
    if degree_profile == "nearly complete":
        size = 2 * math.isqrt(n * 3 // 2)
        return np.full(size, size - 3)
    if degree_profile == "giant hub":
        return np.r_[n // 4 * 2, np.full(n - 1, 4)]
    distribution = nxe.power_law(2.1) if degree_profile == "exponent 2.1" else STANDARD_DISTRIBUTION
    return np.bincount(nxe.exchangeable_graph(n, distribution, **ARRAY_OPTIONS).ravel())


def build_graph(degree_profile, n, create_using=np.ndarray):
    degrees = build_degrees(degree_profile, n)
    distribution = nxe.fixed_degrees(degrees)
    return nxe.exchangeable_graph(len(degrees), distribution, seed=1, create_using=create_using)


@cache
def build_edges(n):
    return build_graph("standard", n)


def build_small_world(n):
    """Return a strongly connected ring with a triangle at every fourth node, and shortcuts."""
    rng, nodes = np.random.default_rng(1), np.arange(n)
    ring, chords = np.c_[nodes, nodes + 1], np.c_[nodes + 2, nodes][::4]
    shortcuts = np.c_[nodes, rng.permutation(n)][: n * 3 // 4]
    return gt.Graph(np.vstack([ring, chords, shortcuts]) % n)


def build_attributed_graph(n):
    """Return a graph with signed edge weights, integer edge counts and five node groups."""
    rng, g = np.random.default_rng(1), gt.Graph(build_edges(n), directed=False)
    signs = rng.choice([-1, 1, 1], g.num_edges())
    g.ep.weight = g.new_ep("double", vals=rng.lognormal(size=g.num_edges()) * signs)
    g.ep["count"] = g.new_ep("int", vals=rng.geometric(0.4, g.num_edges()))
    g.vp.group = g.new_vp("int", vals=rng.integers(5, size=n))
    return g


def build_weighted_networkx(n):
    return nx.Graph((u, v, {"weight": u + v + 0.5}) for u, v in build_edges(n).tolist())


def build_named_igraph(n):
    return igraph.Graph(
        n, build_edges(n).tolist(), vertex_attrs={"name": [f"n{i}" for i in range(n)]}
    )


def build_edge_frame(n):
    frame = pd.DataFrame(build_edges(n), columns=["source", "target"]).map("id{}".format)
    return frame.assign(weight=np.arange(1.0, len(frame) + 1))


def build_correlation_matrix(n):
    """Return a correlation matrix thresholded to the strongest third of its entries."""
    size = math.isqrt(18 * n)
    entries = np.corrcoef(np.random.default_rng(1).normal(size=(size, 20)))
    return np.where((abs(entries) > 0.22) & ~np.eye(size, dtype=bool), entries, 0)


def build_biadjacency_matrix(n):
    """Return a count matrix of aspect ratio 1:5 and density 1/3, with heterogeneous marginals."""
    rng, num_rows = np.random.default_rng(1), math.isqrt(2 * n)
    return rng.poisson(
        0.3 * np.outer(rng.lognormal(0, 0.8, num_rows), rng.lognormal(0, 0.8, 5 * num_rows))
    )


def build_hypergraph(n):
    return STRUCTURE_GENERATORS["mixed complex"](n, seed=1, create_using=xgi.Hypergraph)


def build_graph_tool_view(n):
    g = gt.Graph(build_edges(n), directed=False)
    return gt.GraphView(g, vfilt=np.arange(n) > 0, efilt=np.arange(g.num_edges()) % 10 > 0)


def build_unweighted_networkx(n):
    return build_graph("standard", n, None)


GRAPH_BUILDERS = {
    "networkx": build_unweighted_networkx,
    "string labels": lambda n: nx.relabel_nodes(build_unweighted_networkx(n), str),
    "weighted networkx": build_weighted_networkx,
    "networkx subgraph": lambda n: build_unweighted_networkx(n).subgraph(range(1, n)),
    "networkx edge filter": lambda n: nx.subgraph_view(
        build_unweighted_networkx(n), filter_edge=lambda u, v: (u + v) % 10 > 0
    ),
    "graph-tool": partial(build_graph, "standard", create_using=gt.Graph),
    "graph-tool view": build_graph_tool_view,
    "named igraph": build_named_igraph,
}
MATRIX_BUILDERS = {
    "sparse matrix": partial(build_graph, "standard", create_using=sparse.csr_array),
    "dense matrix": build_correlation_matrix,
    "matrix frame": lambda n: pd.DataFrame(build_correlation_matrix(n)).rename(
        index=str, columns=str
    ),
    "biadjacency matrix": build_biadjacency_matrix,
    "biadjacency frame": lambda n: pd.DataFrame(build_biadjacency_matrix(n)).add_prefix("site "),
    "sparse biadjacency": lambda n: sparse.coo_array(build_biadjacency_matrix(n)),
}
EDGE_LIST_BUILDERS = {
    "edge frame": build_edge_frame,
    "list of pairs": lambda n: [*map(tuple, build_edges(n).tolist())],
}
COMPLEX_BUILDERS = {
    "hypergraph": build_hypergraph,
    "simplex tree": partial(
        STRUCTURE_GENERATORS["complex"], seed=1, create_using=gudhi.SimplexTree
    ),
}
