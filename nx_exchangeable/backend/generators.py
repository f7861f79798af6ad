"""Generators with networkx's distributions. Small graphs use networkx, which has less overhead."""

import math
from collections.abc import Collection
from itertools import accumulate, combinations_with_replacement, pairwise, product
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np

from .. import interop
from .._kernels.independent_edges import WeightBins
from .._kernels.stub_matching import draw_shuffled_stubs
from ..core.limits import check_memory, check_size
from ..core.network import BOTTOM, TOP, IntArray, Network, create_empty_edges
from ..core.random_state import Seed, create_rng
from ..core.row_operations import encode_rows, sort_endpoints
from ..hidden.builtin_kernels import sample_independent_edges
from .graph_access import NETWORKX_BACKEND

# The backend's fixed overhead, as the number of nodes and edges that networkx adds in that time.
_FALLBACK_SIZE = 100
# networkx tests this many node pairs in the time that it takes to add one edge.
_PAIRS_PER_EDGE = 20
# The backend's additional overhead per block of a block model, in the unit of _FALLBACK_SIZE.
_EDGES_PER_BLOCK = 10
# A stub's node index, its entry in the edge array, and the code of that edge.
_BYTES_PER_STUB = 32
# networkx's tolerance for the symmetry of the probability matrix.
_SYMMETRY_ATOL = 1e-8


def expected_degree_graph(w: Any, seed: Seed = None, selfloops: bool = True) -> Any:
    # Imported lazily, because it loads scipy, which is slow.
    from ..nulls.expected_degrees import sample_chung_lu_network

    weights = np.asarray(list(w) if isinstance(w, Collection) else None)
    is_numeric_vector = weights.ndim == 1 and weights.dtype.kind in "iuf"
    if not (is_numeric_vector and ((weights >= 0) & (weights < np.inf)).all()):
        raise NotImplementedError(f"w must be a sequence of finite numbers >= 0; got {w!r:.60}")
    return interop.write_network(sample_chung_lu_network(weights, selfloops, create_rng(seed)))


def configuration_model(deg_sequence: Any, create_using: Any = None, seed: Seed = None) -> Any:
    degrees = _parse_large_degree_sequence(deg_sequence)
    if (
        degrees is None
        or degrees.sum() % 2
        or (G := _create_empty_graph(create_using)).is_directed()
    ):
        return nx.configuration_model(deg_sequence, create_using, seed, **NETWORKX_BACKEND)
    edges = _shuffle_stubs(degrees, create_rng(seed)).reshape(-1, 2)
    return _populate_graph(G, len(degrees), edges)


def directed_configuration_model(
    in_degree_sequence: Any, out_degree_sequence: Any, create_using: Any = None, seed: Seed = None
) -> Any:
    k_in, k_out = map(_parse_large_degree_sequence, (in_degree_sequence, out_degree_sequence))
    if k_in is None or k_out is None or (len(k_in), k_in.sum()) != (len(k_out), k_out.sum()):
        arguments = in_degree_sequence, out_degree_sequence, create_using, seed
        return nx.directed_configuration_model(*arguments, **NETWORKX_BACKEND)
    G = _create_empty_graph(nx.MultiDiGraph if create_using is None else create_using)
    return _populate_graph(G, len(k_out), _match_stubs(k_out, k_in, seed))


def bipartite_configuration_model(
    aseq: Any, bseq: Any, create_using: Any = None, seed: Seed = None
) -> Any:
    top, bottom = map(_parse_large_degree_sequence, (aseq, bseq))
    if (
        top is None
        or bottom is None
        or top.sum() != bottom.sum()
        or (G := _create_empty_graph(create_using)).is_directed()
    ):
        return nx.bipartite.configuration_model(aseq, bseq, create_using, seed, **NETWORKX_BACKEND)
    node_sets = np.repeat([TOP, BOTTOM], [len(top), len(bottom)])
    edges = _match_stubs(top, bottom, seed)
    edges[:, 1] += len(top)
    G = _populate_graph(G, len(node_sets), edges, bipartite=node_sets)
    G.name = "bipartite_configuration_model"
    return G


def _parse_large_degree_sequence(sequence: Any) -> IntArray | None:
    """Return the degrees, or None unless they are ints >= 0 whose sum exceeds _FALLBACK_SIZE."""
    if not isinstance(sequence, list | tuple | range | np.ndarray):
        return None
    degrees = np.asarray(sequence)
    is_valid = degrees.ndim == 1 and degrees.dtype.kind in "iu" and degrees.min(initial=0) >= 0
    if is_valid and degrees.sum(dtype=float) > _FALLBACK_SIZE:
        return degrees.astype(np.int64)
    return None


def _create_empty_graph(create_using: Any) -> Any:
    return nx.empty_graph(0, create_using, default=nx.MultiGraph, **NETWORKX_BACKEND)


def _shuffle_stubs(degrees: IntArray, rng: np.random.Generator) -> IntArray:
    num_stubs = float(degrees.sum(dtype=float))
    check_size(len(degrees), num_stubs / 2)
    check_memory(_BYTES_PER_STUB * num_stubs, f"matching {num_stubs:,.0f} stubs")
    return draw_shuffled_stubs(degrees, rng).astype(np.int64)


def _match_stubs(source_degrees: IntArray, target_degrees: IntArray, seed: Seed) -> IntArray:
    rng = create_rng(seed)
    return np.column_stack(
        [_shuffle_stubs(source_degrees, rng), _shuffle_stubs(target_degrees, rng)]
    )


def _populate_graph(G: Any, num_nodes: int, edges: IntArray, **node_data: IntArray) -> Any:
    """Write each distinct pair to G, then add the few parallel edges, so networkx keys them."""
    codes = encode_rows(sort_endpoints(Network(num_nodes, edges, G.is_directed())))
    is_first = np.zeros(len(edges), bool)
    is_first[np.unique(codes, return_index=True)[1]] = True
    network = Network(num_nodes, edges[is_first], G.is_directed(), node_data=node_data)
    interop.write_network(network, G)
    G.add_edges_from(edges[~is_first].tolist())
    return G


def gnp_random_graph(
    n: Any, p: Any, seed: Seed = None, directed: bool = False, *, create_using: Any = None
) -> Any:
    if _is_nontrivial_gnp(n, p) and n + n * n * (p + 1 / _PAIRS_PER_EDGE) / 2 > _FALLBACK_SIZE:
        return _sample_gnp_graph(n, p, seed, directed, create_using)
    return nx.gnp_random_graph(n, p, seed, directed, create_using=create_using, **NETWORKX_BACKEND)


def fast_gnp_random_graph(
    n: Any, p: Any, seed: Seed = None, directed: bool = False, *, create_using: Any = None
) -> Any:
    if _is_nontrivial_gnp(n, p) and n + n * n * p / 2 > _FALLBACK_SIZE:
        return _sample_gnp_graph(n, p, seed, directed, create_using)
    return nx.fast_gnp_random_graph(
        n, p, seed, directed, create_using=create_using, **NETWORKX_BACKEND
    )


def _is_nontrivial_gnp(n: Any, p: Any) -> bool:
    return isinstance(n, Integral) and isinstance(p, Real) and int(n) > 0 and 0 < float(p) < 1


def _sample_gnp_graph(n: int, p: float, seed: Seed, directed: bool, create_using: Any) -> Any:
    default = nx.DiGraph if directed else nx.Graph
    G = nx.utils.misc.check_create_using(
        create_using, directed=directed, multigraph=False, default=default
    )
    check_size(n)
    nodes = range(n)
    edges = _sample_block_edges(nodes, nodes, float(p), directed, create_rng(seed))
    return interop.write_network(Network(int(n), edges, bool(directed)), G)


def _sample_block_edges(
    source_nodes: range, target_nodes: range, p: float, directed: bool, rng: np.random.Generator
) -> IntArray:
    def create_bins(nodes: range) -> WeightBins:
        return WeightBins(np.ones(len(nodes)), math.sqrt(p), np.arange(nodes.start, nodes.stop))

    sources = create_bins(source_nodes)
    targets = create_bins(target_nodes) if directed or source_nodes != target_nodes else sources
    return sample_independent_edges("chung_lu", sources, targets, rng)


def stochastic_block_model(
    sizes: Any,
    p: Any,
    nodelist: Any = None,
    seed: Seed = None,
    directed: bool = False,
    selfloops: bool = False,
    sparse: bool = True,
) -> Any:
    if not _is_large_block_model(sizes, p, nodelist, directed):
        return nx.stochastic_block_model(
            sizes, p, nodelist, seed, directed, selfloops, sparse, **NETWORKX_BACKEND
        )
    blocks = [range(*bounds) for bounds in pairwise(accumulate(sizes, initial=0))]
    check_size(n := blocks[-1].stop)
    labels = range(n) if nodelist is None else nodelist
    partition = [set(labels[block.start : block.stop]) for block in blocks]
    indices, rng, edge_arrays = range(len(blocks)), create_rng(seed), [create_empty_edges()]
    pairs = product(indices, repeat=2) if directed else combinations_with_replacement(indices, 2)
    for i, j in pairs:
        if p[i][j] and blocks[i] and blocks[j]:
            edge_arrays.append(
                _sample_block_edges(blocks[i], blocks[j], float(p[i][j]), directed, rng)
            )
    node_blocks = np.repeat(indices, sizes)
    if selfloops:
        self_loop_nodes = np.flatnonzero(rng.random(n) < np.diagonal(p)[node_blocks])
        edge_arrays.append(np.column_stack([self_loop_nodes, self_loop_nodes]))
    network = Network(
        n,
        np.concatenate(edge_arrays),
        bool(directed),
        labels=[node for members in partition for node in members],
        node_data={"block": node_blocks},
        graph_data={"partition": partition, "name": "stochastic_block_model"},
    )
    return interop.write_network(network)


def _is_large_block_model(sizes: Any, p: Any, nodelist: Any, directed: bool) -> bool:
    """Return whether the arguments are valid and large enough for the backend to be faster."""
    if not all(isinstance(size, Integral) and int(size) >= 0 for size in sizes):
        return False
    n, num_blocks = int(sum(sizes)), len(sizes)
    if n + n * n / _PAIRS_PER_EDGE**2 <= _FALLBACK_SIZE + _EDGES_PER_BLOCK * num_blocks**2:
        return False
    if len(p) != num_blocks or any(len(row) != num_blocks for row in p):
        return False
    probabilities = np.asarray(p)
    return bool(
        probabilities.dtype.kind in "iuf"
        and ((probabilities >= 0) & (probabilities <= 1)).all()
        and (directed or np.abs(probabilities - probabilities.T).max() <= _SYMMETRY_ATOL)
        and (nodelist is None or len(nodelist) == len(set(nodelist)) == n)
    )
