"""An exchangeable distribution over networks: an edge partition and a model for each part."""

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.edge_partition import EdgePartition
from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from ..model import HierarchicalModel
from ..sampler.chain import join_chain_results
from .part_model import PartModel

if TYPE_CHECKING:
    from .probabilities import PartProbabilities


class ExchangeableModel(HierarchicalModel[list[IntArray]]):
    def __init__(self, partition: EdgePartition, parts: Sequence[PartModel]) -> None:
        self.partition, self.parts, self.empty_network = partition, parts, partition.empty_network
        edge_counts = [edge_count for part in parts for edge_count in part.edge_counts]
        self.expected_num_edges = sum(
            edge_count * edge_type.multiplicity
            for edge_count, edge_type in zip(edge_counts, partition.edge_types, strict=True)
        )
        self.notes = self._build_notes()

    def _build_notes(self) -> tuple[str, ...]:
        """Return notes for a result, on properties of the samples that a user may not expect."""
        joint_samplers = [part.degree_sampler for part in self.parts if len(part.edge_counts) > 1]
        if any(sampler.has_relaxed_edge_counts for sampler in joint_samplers):
            return (
                "The number of edges of each multilink type varies between samples, because "
                "almost no sampled degree sequence matches all the edge counts.",
            )
        if any(sampler.has_one_histogram and not sampler.is_fixed for sampler in joint_samplers):
            return (
                "The edge counts of the multilink types determine the degrees: every sample "
                "assigns a permutation of the same degree sequence to its nodes.",
            )
        return ()

    def sample_network(self, rng: np.random.Generator) -> Network:
        return join_chain_results(self.partition, [part.sample_edges(rng) for part in self.parts])

    @cached_property
    def part_probabilities(self) -> list[PartProbabilities]:
        """The probabilities and entropies of each part."""
        from .probabilities import PartProbabilities  # imports scipy, which is slow to load

        return [PartProbabilities(part) for part in self.parts]

    def log_probability(self, network: Network) -> float:
        # Simplices of other sizes are a different structure, which `split_network` rejects.
        if not network.is_complex and not self.partition.has_edge_types_of(network):
            return -math.inf
        parts = zip(self.part_probabilities, self.partition.split_network(network), strict=True)
        return float(sum(part.log_probability(edges_by_type) for part, edges_by_type in parts))

    def sample_degrees(self, rng: np.random.Generator) -> list[IntArray]:
        """Sample the degrees of one network, for ``sample_network_given``."""
        return [part.sample_degrees(rng) for part in self.parts]

    def sample_network_given(self, degrees: list[IntArray], rng: np.random.Generator) -> Network:
        pairs = zip(self.parts, degrees, strict=True)
        return join_chain_results(
            self.partition,
            [part.sample_edges_given(part_degrees, rng) for part, part_degrees in pairs],
        )

    def build_importance_sampler(self) -> ExchangeableModel:
        """Return a proposal with more hubs for importance sampling, or self if there is none."""
        # The degree distribution of the Hamiltonian chain is not p.
        if any(part.method == "hamiltonian" for part in self.parts):
            return self
        num_sampled_nodes = sum(part.degree_sampler.num_sampled_nodes for part in self.parts)
        parts = [copy(part) for part in self.parts]
        try:
            for part in parts:
                part.degree_sampler = part.degree_sampler.build_importance_sampler(
                    num_sampled_nodes
                )
        except ParameterError:  # a joint distribution whose edge counts were barely feasible
            return self
        return ExchangeableModel(self.partition, parts)

    def compute_importance_weight(self, degrees: list[IntArray]) -> float:
        """Return the importance weight of ``degrees``, a result of ``sample_degrees``."""
        pairs = zip(self.parts, degrees, strict=True)
        return math.prod(
            part.degree_sampler.compute_importance_weight(part_degrees)
            for part, part_degrees in pairs
        )

    def sample_with_weight(self, rng: np.random.Generator) -> tuple[Network, float]:
        """Return a sample and its importance weight."""
        samples = [part.sample_edges(rng) for part in self.parts]
        pairs = zip(self.parts, samples, strict=True)
        degrees = [part.schema.compute_degrees(*sample.edges_by_type) for part, sample in pairs]
        return join_chain_results(self.partition, samples), self.compute_importance_weight(degrees)
