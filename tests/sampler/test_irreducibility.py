"""Chains with several edge types reach every state with equal probability, however tight."""

from collections import defaultdict
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable.core.edge_schema import EdgesByType, EdgeSchema
from nx_exchangeable.sampler.moves.edge_swaps import create_chain
from nx_exchangeable.sampler.moves.schedule import build_type_segments
from nx_exchangeable.sampler.target import Target
from tests.assertions import SIGNIFICANCE_LEVEL, compute_chi_square_pvalue

# The states of a pair (u, v): the rows that it has, and what it adds to the degrees of u and of v.
ARCS = [([], 0, 0), ([(0, 1)], 1, 8), ([(1, 0)], 8, 1), ([(0, 1), (1, 0)], 64, 64)]
LAYERS = [([], 0, 0), ([(0, 1, 0)], 1, 1), ([(0, 1, 1)], 8, 8), ([(0, 1, 0), (0, 1, 1)], 64, 64)]


def enumerate_degree_classes(n, states):
    """Group all structures on n nodes by degree sequence, for sorted sequences only."""
    pairs = list(combinations(range(n), 2))
    choices = np.array(list(product(range(len(states)), repeat=len(pairs))), np.int8)
    degrees = np.zeros((len(choices), n), np.int16)
    for pair, column in zip(pairs, choices.T, strict=True):
        degrees[:, pair] += np.array([state[1:] for state in states], np.int16)[column]
    is_sorted = (np.diff(degrees) >= 0).all(axis=1)
    classes = defaultdict(list)
    for key, choice in zip(degrees[is_sorted].tolist(), choices[is_sorted].tolist(), strict=True):
        rows = [
            (pair[row[0]], pair[row[1]], *row[2:])
            for pair, state in zip(pairs, choice, strict=True)
            for row in states[state][0]
        ]
        classes[tuple(key)].append(frozenset(rows))
    return [members for members in classes.values() if len(members) > 1]


def create_mutual_null(arcs, n=5):
    D = nx.empty_graph(n, nx.DiGraph)
    D.add_edges_from(arcs)
    return nxe.null_model(D, "mutual_degrees", structure="graph")


def create_multiplex_null(rows, n=5):
    M = nx.empty_graph(n, nx.MultiGraph)
    M.add_edges_from((u, v, {"layer": layer}) for u, v, layer in rows)
    return nxe.null_model(M)


def sample_outcomes(null, count, seed=1):
    for rows in null.samples(count, seed, np.ndarray):
        if not null.directed:
            rows[:, :2].sort(axis=1)
        yield frozenset(map(tuple, rows.tolist()))


@pytest.mark.parametrize(
    ("states", "create_null"), [(ARCS, create_mutual_null), (LAYERS, create_multiplex_null)]
)
def test_chain_reaches_every_state_on_five_nodes(states, create_null):
    for members in enumerate_degree_classes(5, states):
        missing, valid = set(members), set(members)
        # A uniform sampler would miss one in this many samples with probability exp(-25).
        for outcome in sample_outcomes(create_null(members[0]), 25 * len(members)):
            assert outcome in valid
            missing.discard(outcome)
            if not missing:
                break
        assert not missing


def test_three_tight_digraphs_are_equally_likely():
    outcomes = list(
        sample_outcomes(create_mutual_null([(1, 3), (2, 4), (3, 2), (3, 4), (4, 1)]), 600)
    )
    assert len(set(outcomes)) == 3
    assert compute_chi_square_pvalue(outcomes, dict.fromkeys(outcomes, 1)) > SIGNIFICANCE_LEVEL


def test_tight_subgraph_of_large_digraph_mixes():
    """The mutual ring makes it too large to be resampled as one block."""
    ring = [(10 + u, 10 + v) for u, v in nx.cycle_graph(60).to_directed().edges]
    null = create_mutual_null([(1, 3), (2, 4), (3, 2), (3, 4), (4, 1), *ring])
    outcomes = [
        frozenset(arc for arc in arcs if arc[0] < 10) for arcs in sample_outcomes(null, 600)
    ]
    assert len(set(outcomes)) == 3
    assert compute_chi_square_pvalue(outcomes, dict.fromkeys(outcomes, 1)) > SIGNIFICANCE_LEVEL


def test_swaps_mix_two_types_that_cover_every_pair():
    ring = nx.cycle_graph(6)
    start = EdgesByType.from_arrays([np.array(G.edges) for G in (ring, nx.complement(ring))])
    schema = EdgeSchema(6, ((0, 0), (1, 1)))
    target = Target(schema, schema.compute_degrees(*start), start.edge_counts)
    chain = create_chain(target, start.edges.astype(np.uint32), np.random.default_rng(1))
    outcomes = []
    for _ in range(3000):
        chain.run_swaps(build_type_segments(target, [100, 100]))
        edges = np.sort(chain.get_edges())
        assert len(np.unique(edges, axis=0)) == 15
        outcomes.append(frozenset(map(tuple, edges[:6].tolist())))
    assert np.array_equal(schema.compute_degrees(edges, start.edge_counts), target.degrees)
    assert len(set(outcomes)) == 70  # sixty hexagons, and ten pairs of triangles
    assert compute_chi_square_pvalue(outcomes, dict.fromkeys(outcomes, 1)) > SIGNIFICANCE_LEVEL


def test_tournament_mixes_in_overlap_and_parity():
    D = nx.DiGraph((u, (u + step) % 11) for u in range(11) for step in range(1, 6))
    num_unmoved = np.array(
        [len(arcs & D.edges) for arcs in sample_outcomes(create_mutual_null(D.edges, 11), 500)]
    )
    assert num_unmoved.mean() == pytest.approx(55 / 2, abs=4 * num_unmoved.std() / 500**0.5)
    assert compute_chi_square_pvalue((num_unmoved % 2).tolist(), {0: 1, 1: 1}) > SIGNIFICANCE_LEVEL
