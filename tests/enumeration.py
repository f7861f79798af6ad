"""Exact distributions of small ensembles, enumerated independently of the library."""

import itertools
import math
from collections import Counter, defaultdict

import numpy as np


def enumerate_structures(candidate_edges, num_edges):
    """Yield every subset of `candidate_edges` of size `num_edges`, or of any size if it is None.

    An edge is a pair (nodes, stub class of each node).
    """
    sizes = range(len(candidate_edges) + 1) if num_edges is None else [num_edges]
    return itertools.chain.from_iterable(
        itertools.combinations(candidate_edges, size) for size in sizes
    )


def list_undirected_edges(n, size=2):
    return [(nodes, (0,) * size) for nodes in itertools.combinations(range(n), size)]


def list_arcs(n):
    return [(nodes, (1, 0)) for nodes in itertools.permutations(range(n), 2)]


def list_bipartite_edges(n, m):
    return [((u, n + v), (0, 1)) for u in range(n) for v in range(m)]


def enumerate_typed_structures(n, edge_counts):
    pairs = list(itertools.combinations(range(n), 2))
    for types in itertools.product(range(-1, len(edge_counts)), repeat=len(pairs)):
        if edge_counts[0] is None or all(
            types.count(t) == edge_count for t, edge_count in enumerate(edge_counts)
        ):
            yield tuple((pair, (t, t)) for pair, t in zip(pairs, types, strict=True) if t >= 0)


def solve_normalization(p, q, size):
    """Solve the defining equation of γ by fixed-point iteration."""
    mean = sum(k * weight for k, weight in p.items()) / sum(p.values())
    gamma = dict.fromkeys(p, 1.0)
    for _ in range(500):
        stub_weights = {k: p[k] / sum(p.values()) * k / gamma[k] / mean for k in p if k}
        for k in stub_weights:
            partners = itertools.product(stub_weights, repeat=size - 1)
            right_hand_side = sum(
                q(k, *degree_values) * math.prod(stub_weights[x] for x in degree_values)
                for degree_values in partners
            )
            gamma[k] = (gamma[k] ** (size - 1) * right_hand_side) ** (1 / size)
    return gamma


def compute_exact_distribution(candidates, n, node_weight, method, q=None, gamma=None):
    """Return the unnormalized probability of each structure in `candidates`.

    `node_weight(node, degrees)` receives the node's degrees as a Counter keyed by stub class.
    """
    weights, by_degrees = {}, defaultdict(list)
    for edges in candidates:
        degrees = [Counter() for _ in range(n)]
        for nodes, stub_classes in edges:
            for node, stub_class in zip(nodes, stub_classes, strict=True):
                degrees[node][stub_class] += 1
        if p := math.prod(node_weight(node, degrees[node]) for node in range(n)):
            tilt = math.prod(q(*(degrees[v][0] for v in nodes)) for nodes, _ in edges) if q else 1
            key = tuple(tuple(sorted(row.items())) for row in degrees)
            by_degrees[key].append((edges, p, tilt))
    for key, group in by_degrees.items():
        degree_values = [k for row in key for _, k in row]
        if method == "switching":
            normalizer = sum(tilt for _, _, tilt in group)
        else:
            normalizer = math.prod(
                (gamma[k] ** k if q else 1) / math.factorial(k) for k in degree_values
            )
        weights.update({edges: p * tilt / normalizer for edges, p, tilt in group})
    return weights


def to_edge_set(edges, types=None):
    """Convert an enumerated structure to the set of rows of its edge array."""
    if types is None:
        return frozenset(nodes for nodes, _ in edges)
    return frozenset(
        (*nodes, layer)
        for nodes, stub_classes in edges
        for layer in np.flatnonzero(types[stub_classes[0]])
    )


def encode_outcome(ensemble, edges):
    """Convert an edge array to a set of rows, sorting the endpoints of undirected edges."""
    if ensemble.directed:
        return frozenset(map(tuple, edges.tolist()))
    if ensemble.structure == "multiplex":
        return frozenset((min(u, v), max(u, v), layer) for u, v, layer in edges.tolist())
    return frozenset(tuple(sorted(row)) for row in edges.tolist())


def sample_outcomes(ensemble, num_samples, seed=1):
    return [
        encode_outcome(ensemble, rows) for rows in ensemble.samples(num_samples, seed, np.ndarray)
    ]
