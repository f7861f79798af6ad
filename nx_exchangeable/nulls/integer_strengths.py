"""Null models that preserve each node's strength, the sum of its integer edge weights.

A weight w counts as w parallel edges, whose stubs are matched uniformly without self-loops. The
probability of a network is then proportional to 1 / ∏ w!. For a biadjacency matrix, this is the
distribution of Patefield (1981).
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.edge_partition import EdgePartition
from ..core.errors import ParameterError
from ..core.limits import check_memory, check_size
from ..core.network import BOTTOM, TOP, IntArray, Network
from ..core.row_operations import find_unique_rows
from ..model import Model
from ..sampler.constraints import ParallelEdges
from .constraints import Constraints
from .exact_degrees import ExactDegreesModel

# Patefield's algorithm fills this many matrix entries in the time the chain needs per unit weight.
_ENTRIES_PER_UNIT_WEIGHT = 2
# Every integer up to this value is exact in float64.
_MAX_TOTAL_WEIGHT = 2**53
# Memory for the temporary copies of each unit-weight edge while sampling.
_BYTES_PER_UNIT_WEIGHT = 100


@dataclass(frozen=True, eq=False)
class MultigraphWeightModel(Model):
    """A multigraph model whose parallel unit-weight edges are merged into weighted edges."""

    multigraph_model: ExactDegreesModel
    empty_network: Network
    expected_num_edges: float
    dtype: np.dtype[Any]

    is_started_from_observed = True

    def sample_network(self, rng: np.random.Generator) -> Network:
        sample = self.multigraph_model.sample_network(rng)
        unit_edges = sample.edges if sample.directed else np.sort(sample.edges, axis=1)
        edges, inverse = find_unique_rows(unit_edges)
        weights = np.bincount(inverse).astype(self.dtype)
        return replace(sample, edges=edges, edge_data={sample.weight: weights})

    def restart_from_sample(self, rng: np.random.Generator) -> MultigraphWeightModel:
        return replace(self, multigraph_model=self.multigraph_model.restart_from_sample(rng))


@dataclass(frozen=True, eq=False)
class PatefieldModel(Model):
    """The same distribution for a biadjacency matrix, sampled by entry, not by unit weight."""

    #: The top nodes and the bottom nodes; ``marginal_totals`` holds their strengths.
    nodes: tuple[IntArray, IntArray]
    marginal_totals: tuple[IntArray, IntArray]
    empty_network: Network
    expected_num_edges: float
    dtype: np.dtype[Any]

    def sample_network(self, rng: np.random.Generator) -> Network:
        from scipy.stats import random_table  # slow to import

        matrix: Any = random_table.rvs(*self.marginal_totals, method="patefield", random_state=rng)
        rows, columns = matrix.nonzero()
        edges = np.column_stack([self.nodes[0][rows], self.nodes[1][columns]])
        weights = matrix[rows, columns].astype(self.dtype)
        return replace(
            self.empty_network, edges=edges, edge_data={self.empty_network.weight: weights}
        )


def build_integer_strength_model(network: Network, constraints: Constraints) -> Model:
    weights = np.ones(len(network.edges), np.int64) if network.weights is None else network.weights
    multiplicities = _validate_integer_weights(network, weights)
    strengths = np.bincount(
        network.edges.ravel(), multiplicities.repeat(2), network.num_nodes
    ).astype(np.int64)
    empty_network = network.drop_edges()
    dtype: Any = weights.dtype
    if dtype.kind != "f" or strengths.max() > 2 ** np.finfo(dtype).nmant:
        dtype = np.promote_types(dtype, np.int64)

    is_unconstrained = constraints.is_empty and constraints.sweeps is None
    if network.node_sets is not None and not network.directed and is_unconstrained:
        top, bottom = (
            np.flatnonzero((network.node_sets == node_set) & (strengths > 0))
            for node_set in (TOP, BOTTOM)
        )
        num_entries = len(top) * len(bottom)
        if (
            min(len(top), len(bottom)) > 1
            and num_entries < _ENTRIES_PER_UNIT_WEIGHT * multiplicities.sum()
        ):
            check_memory(
                8.0 * multiplicities.sum() + 24 * num_entries, "Patefield's table of factorials"
            )
            return PatefieldModel(
                (top, bottom),
                (strengths[top], strengths[bottom]),
                empty_network,
                num_entries,
                dtype,
            )
    total_weight = int(multiplicities.sum())
    check_size(network.num_nodes, total_weight)
    purpose = f"rewiring {total_weight:,} unit-weight edges"
    check_memory(_BYTES_PER_UNIT_WEIGHT * total_weight, purpose)
    multigraph = replace(empty_network, edges=network.edges.repeat(multiplicities, axis=0))
    model = ExactDegreesModel(
        multigraph, EdgePartition.from_network(multigraph), constraints, ParallelEdges()
    )
    return MultigraphWeightModel(
        model, empty_network, min(total_weight, network.num_nodes**2), dtype
    )


def _validate_integer_weights(network: Network, weights: NDArray[Any]) -> IntArray:
    is_invalid = (weights < 0) | (weights != np.floor(weights))
    if is_invalid.any():
        index = int(is_invalid.argmax())
        raise ParameterError(
            f"the null model 'totals' requires integer edge weights >= 0; got {weights[index]}. "
            "Use 'strengths' for other weights"
        )
    if weights.sum(dtype=float) > _MAX_TOTAL_WEIGHT:
        raise ParameterError(
            f"the sum of the edge weights exceeds the limit of {_MAX_TOTAL_WEIGHT:,} for the null "
            f"model 'totals'; got {weights.sum(dtype=float):.6g}"
        )
    return weights.astype(np.int64)
