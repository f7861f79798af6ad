"""A move or shortcut is used only if it declares every constraint of the target."""

import networkx as nx
import numpy as np
import pytest

from nx_exchangeable.core.edge_schema import EdgeSchema
from nx_exchangeable.sampler import chain
from nx_exchangeable.sampler.chain import ChainSampler
from nx_exchangeable.sampler.complement import ComplementGraph
from nx_exchangeable.sampler.constraints import Constraint, CorrelationTable, TriangleCensus
from nx_exchangeable.sampler.mixing.chain_length import ChainLengthEstimator
from nx_exchangeable.sampler.moves.curveball import CurveballTrades
from nx_exchangeable.sampler.moves.edge_swaps import SWAP_CONSTRAINTS, EdgeSwaps
from nx_exchangeable.sampler.moves.stratified_swaps import StratifiedSwaps
from nx_exchangeable.sampler.moves.triad_annealing import TriadAnnealing
from nx_exchangeable.sampler.observed_state import label_equivalent_nodes
from nx_exchangeable.sampler.target import Target


class NewConstraint(Constraint):
    pass


def build_regular_target(n, degree, *constraints):
    edges = np.array(nx.circulant_graph(n, range(1, degree // 2 + 1)).edges)
    return Target(EdgeSchema(n), np.full((1, n), degree), [len(edges)], *constraints), edges


@pytest.mark.parametrize(
    ("move", "required"),
    [
        (EdgeSwaps, None),
        (CurveballTrades, None),
        (ComplementGraph, None),
        (StratifiedSwaps, CorrelationTable(np.zeros(20, np.uint32), np.zeros((1, 1)))),
        (TriadAnnealing, TriangleCensus()),
    ],
)
def test_undeclared_constraint_makes_move_ineligible(move, required):
    target, _ = build_regular_target(20, 14, required)
    assert move.supports(target)
    assert not move.supports(target.add_constraints(NewConstraint()))


def test_undeclared_constraint_disables_node_permutation():
    target, edges = build_regular_target(20, 4)
    assert len(set(label_equivalent_nodes(target, edges))) == 1
    assert len(set(label_equivalent_nodes(target.add_constraints(NewConstraint()), edges))) == 20


def test_undeclared_constraint_excludes_curveball_from_move_selection():
    target, _ = build_regular_target(100, 40)
    constrained = target.add_constraints(NewConstraint())
    assert type(ChainLengthEstimator(target, None, True).create_move(False)) is CurveballTrades
    assert type(ChainLengthEstimator(constrained, None, True).create_move(False)) is EdgeSwaps


@pytest.mark.parametrize("is_observed", [False, True])
def test_chain_rejects_constraint_that_no_move_declares(is_observed):
    target, edges = build_regular_target(20, 4, NewConstraint())
    with pytest.raises(NotImplementedError, match="NewConstraint"):
        ChainSampler(target, observed_edges=edges if is_observed else None)


def test_random_initial_state_rejects_constraint_that_only_swaps_declare(monkeypatch):
    monkeypatch.setattr(chain, "SWAP_CONSTRAINTS", SWAP_CONSTRAINTS | {NewConstraint})
    target, edges = build_regular_target(20, 4, NewConstraint())
    rng = np.random.default_rng(1)
    assert len(ChainSampler(target, observed_edges=edges).sample_edges(rng).edges) == 40
    with pytest.raises(NotImplementedError, match=r"initial state .*NewConstraint"):
        ChainSampler(target).sample_edges(rng)
