"""Random initial states. Each is symmetric in nodes of identical degrees."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.chain import MAX_RESAMPLED_EDGES, Chain
from .._kernels.stub_matching import build_greedy_edges, draw_permutation, draw_shuffled_stubs
from ..core.edge_schema import EdgeSchema, has_two_stub_classes
from ..core.network import IndexArray, IntArray
from .constraints import Connectivity, CorrelationTable, FixedPairs, NodeGroups
from .mixing.mean_field import MeanFieldModel, index_edge_classes
from .moves.edge_swaps import MAX_RESAMPLE_ATTEMPTS, create_chain
from .moves.protocol import BitPacker
from .moves.schedule import argsort_random_ties, build_type_segments
from .target import Target

_SUPPORTED_CONSTRAINTS = frozenset({Connectivity, CorrelationTable, FixedPairs, NodeGroups})

# Repair attempts before a state is constructed instead: a base number, and more per invalid edge.
_QUICK_ATTEMPTS, _QUICK_ATTEMPTS_PER_INVALID_EDGE = 1000, 20
# The same for each round of the search that follows. It ends once a round repairs too few.
_ROUND_ATTEMPTS, _ROUND_ATTEMPTS_PER_INVALID_EDGE, _MIN_REPAIRED_FRACTION = 2000, 10, 0.02
# Below this many invalid edges, a round tries every swap repeatedly, for about a second at most.
_EXHAUSTIVE_REPAIR_THRESHOLD, _ATTEMPTS_PER_SWAP, _MAX_REPAIR_STEPS = 100, 500, 2 * 10**7
# With groups, fixed pairs or directions, connecting can fail at random, above all among few edges.
# It is attempted a base number of times, and then until this many more edges have been processed.
_CONNECTING_ATTEMPTS, _CONNECTING_EDGE_BUDGET = 4, 200


class InitialStateError(Exception):
    """The search found no structure that the target allows."""


class MatchedState(NamedTuple):
    chain: Chain
    #: Whether it is a stub matching that needed only a quick repair.
    is_warm_start: bool

    def create_chain(self, rng: np.random.Generator) -> Chain:
        return self.chain

    def pack_bits(self, packer: BitPacker) -> NDArray[np.uint64]:
        return packer.pack_edges(self.chain.get_edges())

    def symmetrize_edges(self, edges: IntArray, rng: np.random.Generator) -> IntArray:
        return edges


def find_valid_initial_state(
    target: Target, rng: np.random.Generator, mean_field: MeanFieldModel | None
) -> MatchedState:
    """Return a state that ``target`` allows, or raise InitialStateError."""
    target.require_only(_SUPPORTED_CONSTRAINTS, "a random initial state")
    if not target.connectivity:
        state = build_initial_state(target, rng, mean_field)
        if state.chain.num_invalid_edges:
            raise InitialStateError
        return state
    from .connect_components import connect_components  # imports scipy, which is slow to load

    unconnected = target.drop_constraints(Connectivity)
    for _ in range(_CONNECTING_ATTEMPTS + _CONNECTING_EDGE_BUDGET // target.num_edges):
        chain = find_valid_initial_state(unconnected, rng, mean_field).chain
        edges = connect_components(target, chain.get_edges(), rng)
        if edges is not None:
            chain = create_chain(target, shuffle_edges(edges, target.edge_counts, rng), rng)
            return MatchedState(chain, False)
    raise InitialStateError


def build_initial_state(
    target: Target, rng: np.random.Generator, mean_field: MeanFieldModel | None = None
) -> MatchedState:
    """Repair a stub matching, or else construct a state. On failure, invalid edges remain."""
    schema, num_edges = target.schema, target.num_edges
    if target.groups is not None:
        chain = _match_stubs_by_group(target, target.groups, rng)
    elif mean_field is not None:
        chain = _match_stubs_by_mean_field(target, mean_field, rng)
    else:
        chain = match_stubs(target, rng)
    # Repair may miss the few structures of a tiny, tight sequence, which rejection sampling finds.
    # With only the degrees of a graph to meet, the construction below never fails.
    if num_edges <= MAX_RESAMPLED_EDGES:
        is_constructible = schema.is_single_type_graph and target.has_only({CorrelationTable})
        if not is_constructible and chain.resample_all_edges(MAX_RESAMPLE_ATTEMPTS):
            return MatchedState(chain, True)
    attempts = _QUICK_ATTEMPTS + _QUICK_ATTEMPTS_PER_INVALID_EDGE * chain.num_invalid_edges
    if chain.repair_edges(attempts):
        return MatchedState(chain, True)
    if schema.is_single_type_graph or schema.edge_size > 2:
        del chain
        construct = _construct_edges if schema.is_single_type_graph else _construct_simplices
        chain = create_chain(target, construct(schema, target.degrees, num_edges, rng), rng)

    num_invalid = math.inf
    exhaustive = min(_ATTEMPTS_PER_SWAP * num_edges**2, _MAX_REPAIR_STEPS // schema.edge_size**2)
    while 0 < chain.num_invalid_edges < (1 - _MIN_REPAIRED_FRACTION) * num_invalid:
        num_invalid = chain.num_invalid_edges
        attempts = _ROUND_ATTEMPTS + _ROUND_ATTEMPTS_PER_INVALID_EDGE * num_invalid
        is_exhaustive = num_invalid < _EXHAUSTIVE_REPAIR_THRESHOLD
        chain.repair_edges(attempts + (exhaustive if is_exhaustive else 0))
    return MatchedState(chain, False)


def match_stubs(target: Target, rng: np.random.Generator) -> Chain:
    """Draw a uniform stub matching, which may have self-loops and parallel edges."""
    schema, degrees = target.schema, target.degrees
    parts = [
        np.column_stack([draw_shuffled_stubs(degrees[each], rng) for each in stub_classes])
        if has_two_stub_classes(stub_classes)
        else draw_shuffled_stubs(degrees[stub_classes[0]], rng).reshape(-1, schema.edge_size)
        for stub_classes in schema.edge_types
    ]
    return create_chain(target, parts[0] if len(parts) == 1 else np.vstack(parts), rng)


def _match_stubs_by_group(target: Target, groups: NodeGroups, rng: np.random.Generator) -> Chain:
    """Draw a uniform matching of one edge type, given the edge count between each two groups."""
    stub_classes, num_classes = target.schema.edge_types[0], len(target.degrees)
    endpoint_groups = groups.endpoint_groups.take(draw_permutation(target.num_edges, rng), axis=0)
    endpoint_keys = (num_classes * endpoint_groups + stub_classes).astype(np.uint32)
    # Sorted by group and class, the nodes' stubs line up with the endpoints that need them.
    nodes, classes = np.divmod(draw_shuffled_stubs(target.degrees.T.ravel(), rng), num_classes)
    stub_keys = num_classes * groups.node_groups[nodes] + classes
    edges = np.empty(endpoint_keys.size, np.uint32)
    edges[endpoint_keys.ravel().argsort(kind="stable")] = nodes[stub_keys.argsort(kind="stable")]
    chain = create_chain(target, edges.reshape(-1, 2), rng)
    chain.set_stub_classes(endpoint_keys)
    return chain


def _match_stubs_by_mean_field(
    target: Target, mean_field: MeanFieldModel, rng: np.random.Generator
) -> Chain:
    """Draw a matching with about the expected number of edges in each edge class."""
    size, n = target.schema.edge_size, target.schema.num_nodes
    stubs = mean_field.heads.stub_counts[0].astype(np.int64)
    class_bins, edge_classes = index_edge_classes(mean_field.faces, len(stubs), False)
    expected = np.bincount(edge_classes, mean_field.expected_stubs.ravel()) / size
    counts = np.floor(expected + rng.random(len(expected))).astype(np.int64)
    bins = class_bins.take(draw_shuffled_stubs(counts, rng), axis=0).ravel()

    # Each bin assigns its stubs to endpoints until it has none left.
    order, demand = argsort_random_ties(bins, rng), np.bincount(bins, minlength=len(stubs))
    ranks = np.empty(len(bins), np.int64)
    ranks[order] = np.arange(len(bins)) - (demand.cumsum() - demand).repeat(demand)
    is_assigned = (ranks < stubs[bins]).reshape(-1, size).all(axis=1).repeat(size)
    assigned = ((stubs.cumsum() - stubs)[bins] + ranks)[is_assigned]
    nodes = np.arange(n, dtype=np.uint32).repeat(target.degrees[0])
    nodes = nodes[argsort_random_ties(mean_field.heads.map_nodes_to_bins(n)[nodes], rng)]
    # The remaining stubs are matched in order of degree.
    edges = np.concatenate([nodes[assigned], np.delete(nodes, assigned)]).reshape(-1, size)
    return create_chain(target, shuffle_edges(edges, target.edge_counts, rng), rng)


def _construct_simplices(
    schema: EdgeSchema, degrees: IntArray, num_edges: int, rng: np.random.Generator
) -> NDArray[np.uint32]:
    """Return simplices of distinct nodes, possibly duplicates, from a random incidence graph."""
    n, size = schema.num_nodes, schema.edge_size
    incidence_degrees = np.zeros((2, n + num_edges), np.int64)
    incidence_degrees[0, :n], incidence_degrees[1, n:] = degrees[0], size
    incidence_schema = EdgeSchema.create_bipartite(n + num_edges)
    incidence = Target(incidence_schema, incidence_degrees, [num_edges * size])
    chain = build_initial_state(incidence, rng).chain
    chain.run_swaps(build_type_segments(incidence, [2 * chain.num_edges]))
    nodes, simplices = chain.get_edges().T
    return np.asarray(nodes[simplices.argsort()], np.uint32).reshape(num_edges, size)


def _construct_edges(
    schema: EdgeSchema, degrees: IntArray, num_edges: int, rng: np.random.Generator
) -> NDArray[np.uint32]:
    tail, head = schema.edge_types[0]
    nodes = rng.permutation(schema.num_nodes)
    nodes = nodes[degrees[tail, nodes].argsort(kind="stable")]
    out_degrees = degrees[tail, nodes]
    in_degrees = out_degrees if head == tail else degrees[head, nodes]
    edges = build_greedy_edges(out_degrees, in_degrees, num_edges)
    return shuffle_edges(nodes.take(edges), [num_edges], rng)


def shuffle_edges(
    edges: IndexArray, edge_counts: list[int], rng: np.random.Generator
) -> NDArray[np.uint32]:
    """Shuffle the edges within each type, as `create_chain` requires."""
    return edges.astype(np.uint32, copy=False).take(draw_permutation(edge_counts, rng), axis=0)
