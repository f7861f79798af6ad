"""Σ(k), the logarithm of the Q-weighted number of structures with a given degree sequence.

A very small structure is counted exactly. A graph is split into the node pairs that its degrees
force and *blocks* of free pairs, and each block is counted exactly or estimated. Other structures
use Bianconi's sparse-limit formula.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..core.edge_schema import EdgesByType, EdgeSchema, has_two_stub_classes
from ..core.grouping import Classes, EdgeBlock, split_by_label
from ..core.network import IntArray
from ..maxent.forced_pairs import find_free_blocks
from ..sampler.constraints import CorrelationTable
from . import sparse_limit
from .approximate_enumeration import estimate_log_count
from .exact_enumeration import can_count_exactly, compute_exact_log_count
from .normalization import solve_gamma

# Step of the central difference in the exponent of Q. The relative error is about its square.
_POWER_STEP = 1e-2


def compute_log_count(
    schema: EdgeSchema,
    edges_by_type: EdgesByType,
    correlation_table: CorrelationTable | None = None,
    with_cycles: bool = True,
) -> float:
    if schema.is_single_type_graph:
        return _compute_log_graph_count(schema, edges_by_type.edges, correlation_table, with_cycles)
    degrees = schema.compute_degrees(*edges_by_type)
    if can_count_exactly(schema, degrees):
        return compute_exact_log_count(schema, degrees, correlation_table)
    sparse_limit.check_below_cutoff(schema, edges_by_type.edge_counts, degrees)
    log_count = sparse_limit.compute_log_pairings(schema, degrees)
    if correlation_table is not None:
        log_q = correlation_table.log_q
        stub_counts = np.bincount(correlation_table.degree_indices, degrees[0], len(log_q))
        gamma = solve_gamma(np.exp(log_q), stub_counts / stub_counts.sum())
        log_count += float(stub_counts @ np.log(gamma))
    return log_count


def compute_entropy(
    schema: EdgeSchema, edges_by_type: EdgesByType, correlation_table: CorrelationTable | None
) -> float:
    """Return the Shannon entropy, Σ(k) - E[ln ∏ Q].

    The expectation is the derivative of Σ(k) with respect to the exponent of Q.
    """
    uniform_entropy = compute_log_count(schema, edges_by_type)
    if correlation_table is None:
        return uniform_entropy
    # If Q varies strongly, the cycle correction has kinks, and its slope is wrong by several nats.
    lower, upper = (
        compute_log_count(
            schema,
            edges_by_type,
            replace(correlation_table, log_q=correlation_table.log_q * power),
            with_cycles=False,
        )
        for power in (1 - _POWER_STEP, 1 + _POWER_STEP)
    )
    mean_log_weight = (upper - lower) / (2 * _POWER_STEP)
    estimate = compute_log_count(schema, edges_by_type, correlation_table) - mean_log_weight
    return min(max(estimate, 0.0), uniform_entropy)


def compute_log_weight(edges: IntArray, correlation_table: CorrelationTable | None) -> float:
    """Return ln ∏ Q over ``edges``."""
    if correlation_table is None:
        return 0.0
    return float(correlation_table.log_q[tuple(correlation_table.degree_indices[edges.T])].sum())


def compute_conditional_log_prob(
    schema: EdgeSchema,
    edges_by_type: EdgesByType,
    correlation_table: CorrelationTable | None = None,
) -> float:
    """Return the log probability of the edges given their degrees.

    Bianconi's formula counts all stub pairings. This excludes the fraction of them that have
    self-loops or parallel edges.
    """
    degrees = schema.compute_degrees(*edges_by_type)
    if schema.is_single_type_graph or can_count_exactly(schema, degrees):
        log_count = compute_log_count(schema, edges_by_type, correlation_table)
    elif schema.edge_size > 2:
        log_count = compute_log_count(schema, edges_by_type, correlation_table)
        log_count -= _estimate_invalid_simplex_count(schema.edge_size, degrees[0])
    else:
        log_count = _compute_log_count_by_type(schema, edges_by_type, degrees)
    return min(compute_log_weight(edges_by_type.edges, correlation_table) - log_count, 0.0)


def _estimate_invalid_simplex_count(size: int, degrees: IntArray) -> float:
    """Return the expected number of simplices with a repeated node plus that of duplicate pairs."""
    num_stubs = float(degrees.sum())
    num_simplices, p_same_node = num_stubs / size, float(degrees @ (degrees - 1)) / num_stubs**2
    duplicates = num_simplices * (num_simplices - 1) / 2 * math.factorial(size) * p_same_node**size
    return num_simplices * math.comb(size, 2) * p_same_node + duplicates


def _compute_log_count_by_type(
    schema: EdgeSchema, edges_by_type: EdgesByType, degrees: IntArray
) -> float:
    """Sum each edge type's log count and the log probability that no node pair has two types."""
    n = schema.num_nodes
    type_schema = EdgeSchema.create_directed(n) if schema.ordered else EdgeSchema(n)
    log_count = sum(
        _compute_log_graph_count(type_schema, edges, None)
        for edges in edges_by_type.split_by_type()
    )
    source_degrees, target_degrees = (
        degrees[list(stub_classes)].astype(float)
        for stub_classes in zip(*schema.edge_types, strict=True)
    )
    stub_counts = source_degrees.sum(axis=1).clip(1)
    degree_products = (source_degrees @ source_degrees.T) * (target_degrees @ target_degrees.T)
    collisions = degree_products / np.outer(stub_counts, stub_counts)
    expected_collisions = float(np.triu(collisions, 1).sum()) / (1 if schema.ordered else 2)
    if expected_collisions:
        sparse_limit.check_below_cutoff(schema, edges_by_type.edge_counts, degrees)
    return log_count - expected_collisions


def _compute_log_graph_count(
    schema: EdgeSchema,
    edges: IntArray,
    correlation_table: CorrelationTable | None,
    with_cycles: bool = True,
) -> float:
    log_count = compute_log_weight(edges, correlation_table)
    for block in _iterate_free_blocks(schema, edges):
        degrees, block_table = block.compute_degrees(), None
        if correlation_table:
            degree_indices = correlation_table.degree_indices[block.nodes]
            block_table = replace(correlation_table, degree_indices=degree_indices)
        if can_count_exactly(block.schema, degrees):
            log_count += compute_exact_log_count(block.schema, degrees, block_table)
        else:
            log_count += estimate_log_count(block.schema, degrees, block_table, with_cycles)
        log_count -= compute_log_weight(block.edges, block_table)
    return log_count


def _iterate_free_blocks(schema: EdgeSchema, edges: IntArray) -> Iterator[EdgeBlock]:
    """Yield the independent blocks of the edges that the degrees do not force."""
    if not len(edges):
        return
    is_oriented = has_two_stub_classes(schema.edge_types[0])
    _, classes, sizes = Classes.from_keys(schema.compute_degrees(edges, [len(edges)]).T)
    arcs = edges if is_oriented else np.concatenate([edges, edges[:, ::-1]])
    class_arcs = classes.take(arcs)
    source_blocks, target_blocks = find_free_blocks(class_arcs, sizes)
    block_ids = source_blocks.take(class_arcs[:, 0])
    is_free = block_ids == target_blocks.take(class_arcs[:, 1])
    arcs, block_ids = arcs[is_free], np.unique(block_ids[is_free], return_inverse=True)[1]
    for block_edges in split_by_label(block_ids, arcs):
        source, target = classes[block_edges[0]]
        # In an undirected graph, a block is either symmetric or the transpose of another block.
        is_symmetric = not is_oriented and source_blocks[source] == source_blocks[target]
        if is_symmetric:
            is_ascending = block_edges[:, 0] < block_edges[:, 1]
            block_edges = block_edges.compress(is_ascending, axis=0)
        elif not is_oriented and source_blocks[source] > source_blocks[target]:
            continue
        yield EdgeBlock.from_edges(block_edges, is_ordered=not is_symmetric)
