"""An observed network, rewired so that it keeps some type of degrees exactly."""

from copy import copy

import numpy as np

from ..core.edge_partition import EdgePartition
from ..core.edge_schema import EdgesByType, EdgeSchema
from ..core.errors import ParameterError
from ..core.network import Network
from ..model import Model
from ..sampler.chain import ChainSampler, join_chain_results
from ..sampler.constraints import Constraint, FixedPairs, NodeGroups
from ..sampler.target import Target
from .constraints import Constraints


def build_target(
    schema: EdgeSchema,
    observed: EdgesByType,
    directed: bool,
    constraints: Constraints,
    extra: Constraint | None = None,
) -> Target:
    """Build the target with the degrees of ``observed``, the user's constraints and ``extra``."""
    groups, pairs = constraints.groups, constraints.fixed_pairs
    return Target(
        schema,
        schema.compute_degrees(*observed),
        observed.edge_counts,
        None if groups is None else NodeGroups(groups, groups.take(observed.edges)),
        None if pairs is None else FixedPairs(pairs, constraints.fixed_edges),
        constraints.connectivity,
        extra,
        is_directed=directed,
    )


class ExactDegreesModel(Model):
    """The uniform distribution given the observed degrees, as ``partition`` counts them."""

    is_started_from_observed = True

    def __init__(
        self,
        network: Network,
        partition: EdgePartition,
        constraints: Constraints,
        extra: Constraint | None = None,
    ) -> None:
        if constraints.connectivity and len(partition.parts) > 1:
            raise ParameterError(
                "connected is not supported for independent layers; use the null 'degrees'"
            )
        self._partition = partition
        self.empty_network, self.expected_num_edges = partition.empty_network, len(network.edges)
        self._part_samplers, self._degrees = [], []
        for schema, part in zip(partition.schemas, partition.split_network(network), strict=True):
            target = build_target(schema, part, network.directed, constraints, extra)
            self._part_samplers.append(ChainSampler(target, constraints.sweeps, part.edges))
            self._degrees.append(target.degrees)

    def sample_network(self, rng: np.random.Generator) -> Network:
        results = [sampler.sample_edges(rng) for sampler in self._part_samplers]
        return join_chain_results(self._partition, results)

    def log_probability(self, network: Network) -> float:
        """Return the log-probability of ``network``, for a model without constraints."""
        from ..exchangeable.enumeration import (
            compute_conditional_log_prob,  # imports scipy, which is slow to load
        )

        partition = self._partition
        if not partition.has_edge_types_of(network):
            return -np.inf
        degrees = partition.compute_degrees(network)
        if not all(map(np.array_equal, degrees, self._degrees, strict=True)):
            return -np.inf
        return sum(
            map(
                compute_conditional_log_prob,
                partition.schemas,
                partition.split_network(network),
                strict=True,
            )
        )

    def restart_from_sample(self, rng: np.random.Generator) -> ExactDegreesModel:
        other = copy(self)
        other._part_samplers = [each.restart_from_sample(rng) for each in self._part_samplers]
        return other
