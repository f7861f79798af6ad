"""Small test networks, and every container type in which a user can pass one.

Each container is built and read with its own library's API, never with this package's.
"""

from collections.abc import Callable
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse


class NetworkCase(NamedTuple):
    """Nodes in shuffled order, and edges as {(nodes, layer): weight}."""

    structure: str
    directed: bool
    nodes: list
    edges: dict
    num_top: int = 0

    def make_edge_key(self, nodes, layer=None):
        return tuple(nodes) if self.directed else tuple(sorted(nodes)), layer


def _create_case(structure, directed, rows, num_nodes, num_top=0):
    rng = np.random.default_rng(1)
    labels = [f"n{i}" for i in rng.permutation(num_nodes)]
    case = NetworkCase(structure, directed, labels, {}, num_top)
    for nodes, layer in rows:
        weight = int(rng.integers(1, 9))
        case.edges[case.make_edge_key([case.nodes[i] for i in nodes], layer)] = weight
    return case


def _sample_edge_rows(seed, directed=False, layer=None):
    return [(pair, layer) for pair in nx.gnm_random_graph(14, 32, seed, directed).edges]


def _sample_simplex_rows(sizes):
    """Return simplices that rarely share a pair, so no sampled simplex is a face of another."""
    rng = np.random.default_rng(2)
    members = np.split(rng.permutation(np.r_[0:60, 0:6]), np.cumsum(sizes)[:-1])
    assert all(len(set(row)) == len(row) for row in members)
    return [(row, None) for row in members]


_BIPARTITE_EDGES = nx.bipartite.gnmk_random_graph(6, 9, 27, seed=1).edges
CASES = {
    "graph": _create_case("graph", False, _sample_edge_rows(1), 14),
    "digraph": _create_case("graph", True, _sample_edge_rows(1, True), 14),
    "bipartite": _create_case(
        "bipartite", False, [(pair, None) for pair in _BIPARTITE_EDGES], 15, 6
    ),
    "multiplex": _create_case(
        "multiplex", False, _sample_edge_rows(1, False, "a") + _sample_edge_rows(2, False, "b"), 14
    ),
    "directed multiplex": _create_case(
        "multiplex", True, _sample_edge_rows(1, True, "a") + _sample_edge_rows(2, True, "b"), 14
    ),
    "complex": _create_case("simplicial", False, _sample_simplex_rows([3] * 22), 60),
    "mixed complex": _create_case(
        "simplicial", False, _sample_simplex_rows([3] * 6 + [4] * 7 + [5] * 4), 60
    ),
}
SINGLE_LAYER_CASES = ["graph", "digraph", "bipartite"]
MULTIPLEX_CASES = ["multiplex", "directed multiplex"]
SIMPLICIAL_CASES = ["complex", "mixed complex"]
ID_STEP = 7


class Container(NamedTuple):
    case_names: list
    #: ``build(case)`` returns the object, and ``read_edges(case, object)`` returns its edges.
    build: Callable
    read_edges: Callable
    #: ``get_options(case)`` returns the keyword arguments that are required to read the object.
    get_options: Callable = lambda case: {}
    has_weights: bool = True


def _iterate_edges(case):
    """Yield (u, v, data), with the top node first."""
    for (endpoints, layer), weight in case.edges.items():
        u, v = sorted(endpoints, key=case.nodes.index) if case.num_top else endpoints
        yield u, v, {"weight": weight} | ({} if layer is None else {"layer": layer})


def _build_edge_dict(case, rows):
    rows = list(rows)
    edges = {
        case.make_edge_key((u, v), data.get("layer")): data.get("weight", 1) for u, v, data in rows
    }
    assert len(edges) == len(rows)
    return edges


def to_networkx(case):
    cls = getattr(nx, f"{'Multi' * (case.structure == 'multiplex')}{'Di' * case.directed}Graph")
    G = cls(title="example")
    G.add_nodes_from((node, {"age": age}) for age, node in enumerate(case.nodes))
    if case.num_top:
        node_sets = {node: int(i >= case.num_top) for i, node in enumerate(case.nodes)}
        nx.set_node_attributes(G, node_sets, "bipartite")
    G.add_edges_from(_iterate_edges(case))
    return G


def to_networkx_view(case):
    G = to_networkx(case)
    G.add_edge("hidden", case.nodes[0])
    return nx.restricted_view(G, ["hidden"], [])


def from_networkx(case, G):
    return _build_edge_dict(case, G.edges(data=True))


def to_igraph(case):
    igraph = pytest.importorskip("igraph")
    g = igraph.Graph(directed=case.directed, graph_attrs={"title": "example"})
    g.add_vertices(case.nodes, {"age": range(len(case.nodes))})
    if case.num_top:
        g.vs["type"] = [i >= case.num_top for i in range(len(case.nodes))]
    for u, v, data in _iterate_edges(case):
        g.add_edge(u, v, **data)
    return g


def from_igraph(case, g):
    return _build_edge_dict(case, ((*g.vs[list(e.tuple)]["name"], e.attributes()) for e in g.es))


def to_graph_tool(case):
    g = pytest.importorskip("graph_tool").Graph(len(case.nodes), directed=case.directed)
    g.vp["name"] = g.new_vp("string", vals=case.nodes)
    g.vp["age"] = g.new_vp("int", vals=range(len(case.nodes)))
    g.gp["title"] = g.new_gp("string", "example")
    if case.num_top:
        g.vp["bipartite"] = g.new_vp("bool", vals=np.arange(len(case.nodes)) >= case.num_top)
    g.ep["weight"] = g.new_ep("int")
    if case.structure == "multiplex":
        g.ep["layer"] = g.new_ep("string")
    for u, v, data in _iterate_edges(case):
        edge = g.add_edge(case.nodes.index(u), case.nodes.index(v))
        for name, value in data.items():
            g.ep[name][edge] = value
    return g


def from_graph_tool(case, g):
    names = g.vp["name" if "name" in g.vp else "label"]
    layer = "layer_label" if "layer_label" in g.ep else "layer"
    columns = {key: g.ep[name] for key, name in [("weight",) * 2, ("layer", layer)] if name in g.ep}
    rows = ((*(names[v] for v in e), {k: x[e] for k, x in columns.items()}) for e in g.edges())
    return _build_edge_dict(case, rows)


def _get_axis_labels(case):
    num_top = case.num_top
    return (case.nodes[:num_top], case.nodes[num_top:]) if num_top else (case.nodes, case.nodes)


def to_frame(case):
    rows, columns = _get_axis_labels(case)
    return nx.to_pandas_adjacency(to_networkx(case), dtype=np.int16).loc[rows, columns]


def from_frame(case, frame):
    if not (case.directed or case.num_top):
        assert frame.equals(frame.T.loc[frame.index, frame.columns])
    return {
        case.make_edge_key(endpoints): weight
        for endpoints, weight in frame.stack().items()
        if weight
    }


def from_matrix(case, matrix):
    dense = matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)
    return from_frame(case, pd.DataFrame(dense, *_get_axis_labels(case)))


def to_edge_frame(case, endpoints=("source", "target")):
    rows = [dict(zip(endpoints, (u, v), strict=True)) | data for u, v, data in _iterate_edges(case)]
    return pd.DataFrame(rows).sample(frac=1, random_state=1)


def from_edge_frame(case, frame):
    rows = frame.to_dict("records")
    return _build_edge_dict(case, ((*list(row.values())[:2], row) for row in rows))


def to_polars(case):
    return pytest.importorskip("polars").DataFrame(to_edge_frame(case).to_dict("list"))


def to_pyarrow(case):
    return pytest.importorskip("pyarrow").table(to_edge_frame(case).to_dict("list"))


def from_records(case, rows):
    return _build_edge_dict(case, ((row["source"], row["target"], row) for row in rows))


def get_node_id(case, node):
    """Return a non-contiguous integer id, starting at 1."""
    return 1 + ID_STEP * case.nodes.index(node)


def to_array(case):
    if case.structure == "simplicial":
        rows = [[get_node_id(case, node) for node in nodes] for nodes, _ in case.edges]
        return np.array([row + [-1] * (max(map(len, rows)) - len(row)) for row in rows])
    layer_column = [
        [ord(data["layer"]) - ord("a")] if "layer" in data else []
        for *_, data in _iterate_edges(case)
    ]
    endpoints = [[get_node_id(case, u), get_node_id(case, v)] for u, v, _ in _iterate_edges(case)]
    return np.c_[endpoints, layer_column].astype(np.int32)


def from_array(case, array):
    def make_row_key(row):
        layer = "ab"[row.pop()] if case.structure == "multiplex" else None
        return case.make_edge_key([case.nodes[id_ // ID_STEP] for id_ in row if id_ != -1], layer)

    return {make_row_key(row): 1 for row in array.tolist()}


def to_hypergraph(case, cls="Hypergraph"):
    H = getattr(pytest.importorskip("xgi"), cls)(title="example")
    H.add_nodes_from((node, {"age": age}) for age, node in enumerate(case.nodes))
    add_simplex = H.add_edge if cls == "Hypergraph" else H.add_simplex
    for (nodes, _), weight in case.edges.items():
        add_simplex(list(nodes), weight=weight)
    return H


def from_hypergraph(case, H):
    members = H.edges.maximal().members(dtype=dict)
    return {
        case.make_edge_key(nodes): H.edges[edge].get("weight", 1) for edge, nodes in members.items()
    }


def to_simplex_tree(case):
    tree = pytest.importorskip("gudhi").SimplexTree()
    for nodes, _ in case.edges:
        tree.insert([get_node_id(case, node) for node in nodes])
    return tree


def from_simplex_tree(case, tree):
    rows = [row for row, _ in tree.get_simplices() if not tree.get_cofaces(row, 1)]
    return {case.make_edge_key([case.nodes[id_ // ID_STEP] for id_ in row]): 1 for row in rows}


def _get_edge_list_options(case):
    return {"directed": case.directed} | ({"structure": "bipartite"} if case.num_top else {})


def _get_unnamed_column_options(case):
    if case.structure == "simplicial":
        return {"structure": "simplicial"}
    return {"directed": case.directed, "structure": case.structure}


def _make_matrix_container(convert):
    return Container(
        SINGLE_LAYER_CASES, lambda case: convert(to_frame(case).to_numpy(copy=True)), from_matrix
    )


CONTAINERS = {
    "networkx": Container(SINGLE_LAYER_CASES + MULTIPLEX_CASES, to_networkx, from_networkx),
    "networkx view": Container(
        SINGLE_LAYER_CASES + MULTIPLEX_CASES, to_networkx_view, from_networkx
    ),
    "igraph": Container(SINGLE_LAYER_CASES + MULTIPLEX_CASES, to_igraph, from_igraph),
    "graph-tool": Container(SINGLE_LAYER_CASES + MULTIPLEX_CASES, to_graph_tool, from_graph_tool),
    "dense": _make_matrix_container(np.asarray),
    "dense floats": _make_matrix_container(lambda array: np.asfortranarray(array, np.float32)),
    "masked": _make_matrix_container(np.ma.array),
    "nested lists": _make_matrix_container(np.ndarray.tolist),
    "csr": _make_matrix_container(sparse.csr_array),
    "coo": _make_matrix_container(sparse.coo_matrix),
    "frame": Container(SINGLE_LAYER_CASES, to_frame, from_frame),
    "frame, columns reversed": Container(
        SINGLE_LAYER_CASES, lambda case: to_frame(case).iloc[:, ::-1], from_frame
    ),
    "edge frame": Container(
        SINGLE_LAYER_CASES + MULTIPLEX_CASES, to_edge_frame, from_edge_frame, _get_edge_list_options
    ),
    "edge frame, From and To": Container(
        SINGLE_LAYER_CASES + MULTIPLEX_CASES,
        lambda case: to_edge_frame(case, ("From", "To")),
        from_edge_frame,
        _get_edge_list_options,
    ),
    "polars": Container(
        SINGLE_LAYER_CASES + MULTIPLEX_CASES,
        to_polars,
        lambda case, frame: from_records(case, frame.to_dicts()),
        _get_edge_list_options,
    ),
    "pyarrow": Container(
        SINGLE_LAYER_CASES + MULTIPLEX_CASES,
        to_pyarrow,
        lambda case, table: from_records(case, table.to_pylist()),
        _get_edge_list_options,
    ),
    "edge index": Container(
        SINGLE_LAYER_CASES,
        lambda case: to_array(case).T.copy(),
        lambda case, array: from_array(case, array.T),
        lambda case: {"format": "edge_index", **_get_edge_list_options(case)},
        has_weights=False,
    ),
    "edge array": Container(
        list(CASES), to_array, from_array, _get_unnamed_column_options, has_weights=False
    ),
    "list of pairs": Container(
        SINGLE_LAYER_CASES,
        lambda case: [(u, v) for u, v, _ in _iterate_edges(case)],
        lambda case, pairs: _build_edge_dict(case, ((u, v, {}) for u, v in pairs)),
        _get_edge_list_options,
        has_weights=False,
    ),
    "list of simplices": Container(
        SIMPLICIAL_CASES,
        lambda case: [nodes for nodes, _ in case.edges],
        lambda case, rows: {case.make_edge_key(row): 1 for row in rows},
        _get_unnamed_column_options,
        has_weights=False,
    ),
    "hypergraph": Container(SIMPLICIAL_CASES, to_hypergraph, from_hypergraph),
    "xgi complex": Container(
        SIMPLICIAL_CASES, lambda case: to_hypergraph(case, "SimplicialComplex"), from_hypergraph
    ),
    "simplex tree": Container(
        SIMPLICIAL_CASES, to_simplex_tree, from_simplex_tree, has_weights=False
    ),
}
