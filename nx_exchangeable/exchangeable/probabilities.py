"""Probabilities and entropies of one part, at finite size or in Bianconi's sparse limit."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..core.edge_schema import EdgesByType, count_possible_edges
from ..core.errors import ParameterError
from ..core.network import IntArray
from ..degrees.observed import to_numeric_array
from ..sampler.components import label_components
from ..sampler.constraints import CorrelationTable
from ..sampler.correlation import build_correlation_table
from . import enumeration, sparse_limit
from .edge_probability import EdgeProbabilityModel
from .part_model import PartModel


class PartProbabilities:
    def __init__(self, model: PartModel) -> None:
        self.model, self._schema = model, model.schema

    def compute_structural_cutoff(self, type_index: int = 0) -> float:
        stub_classes = self._schema.edge_types[type_index]
        edge_count = self.model.edge_counts[type_index]
        return sparse_limit.compute_structural_cutoff(stub_classes, edge_count)

    def compute_edge_probability(
        self, degrees: Sequence[Any], sparse: bool, type_index: int = 0
    ) -> Any:
        """Return the probability of an edge of one type, between nodes of ``degrees`` if any."""
        stub_classes = self._schema.edge_types[type_index]
        edge_count = self.model.edge_counts[type_index]
        if not degrees:
            return edge_count and edge_count / self._count_possible_edges(stub_classes)
        if len(degrees) != len(stub_classes):
            raise TypeError(
                f"degrees must have {len(stub_classes)} values, one per node of an edge; "
                f"got {len(degrees)}"
            )
        try:
            arrays = np.broadcast_arrays(*degrees)
        except ValueError as error:
            raise ParameterError(f"degrees must be broadcastable to one shape: {error}") from None
        if (to_numeric_array(np.ravel(arrays), "degrees") < 0).any():
            raise ParameterError(f"degrees must be >= 0; got {np.min(arrays)}")
        if sparse or not edge_count:
            probability = sparse_limit.compute_edge_probability(self.model, arrays, type_index)
        elif self._schema.is_single_type_graph:
            probability = self._edge_probability_model(*arrays)
        else:
            cutoff = self.compute_structural_cutoff(type_index)
            probability = sparse_limit.compute_edge_probability(self.model, arrays, type_index)
            # A correlation lowers the cutoff of the degrees that it favors.
            effective_degree = probability.max(initial=0) ** (1 / len(stub_classes)) * cutoff
            sparse_limit.check_max_degree(
                max(float(np.max(arrays, initial=0)), effective_degree), cutoff
            )
        return probability if probability.ndim else float(probability)

    def compute_entropy(self, edges_by_type: EdgesByType, sparse: bool) -> float:
        degrees = self._schema.compute_degrees(*edges_by_type)
        if sparse:
            return sparse_limit.compute_log_count(self.model, degrees)
        self._check_no_connectivity_constraint()
        return enumeration.compute_entropy(
            self._schema, edges_by_type, self._build_correlation_table(degrees)
        )

    def compute_hamiltonian(self, edges_by_type: EdgesByType, sparse: bool) -> float:
        """Return -Σ ln Q - Σ ln p + Σ(k), which is infinite if a degree has probability 0."""
        degrees = self._schema.compute_degrees(*edges_by_type)
        log_p = sum(
            population.compute_log_probability(degrees)
            for population in self.model.degree_sampler.populations
        )
        if log_p == -math.inf:
            return math.inf
        correlation_table = self._build_correlation_table(degrees)
        # The sparse-limit formula defines the Hamiltonian chain's stationary distribution.
        if sparse or self.model.method == "hamiltonian":
            log_count = sparse_limit.compute_log_count(self.model, degrees)
        else:
            self._check_no_connectivity_constraint()
            log_count = enumeration.compute_log_count(
                self._schema, edges_by_type, correlation_table
            )
        return (
            log_count
            - log_p
            - enumeration.compute_log_weight(edges_by_type.edges, correlation_table)
        )

    def log_probability(self, edges_by_type: EdgesByType) -> float:
        model, degrees = self.model, self._schema.compute_degrees(*edges_by_type)
        degree_log_prob = model.degree_sampler.compute_log_probability(degrees)
        if degree_log_prob == -math.inf:
            return -math.inf
        n, connectivity = self._schema.num_nodes, model.connectivity
        if connectivity and label_components(n, edges_by_type.edges, connectivity).any():
            return -math.inf
        self._check_no_connectivity_constraint()
        if model.method == "hamiltonian":
            raise ParameterError(
                "log_probability requires method='switching'; got method='hamiltonian', whose "
                "normalizing constant is unknown. hamiltonian(G) omits that constant"
            )
        edge_log_prob = enumeration.compute_conditional_log_prob(
            self._schema, edges_by_type, self._build_correlation_table(degrees)
        )
        return min(degree_log_prob - math.log(model.graphical_fraction), 0.0) + edge_log_prob

    @cached_property
    def _edge_probability_model(self) -> EdgeProbabilityModel:
        self._check_no_connectivity_constraint()
        return EdgeProbabilityModel(self.model)

    def _build_correlation_table(self, degrees: IntArray) -> CorrelationTable | None:
        correlation = self.model.correlation if degrees.any() else None
        if correlation is None:
            return None
        return build_correlation_table(correlation, degrees, self._schema.edge_size)

    def _check_no_connectivity_constraint(self) -> None:
        if self.model.connectivity:
            raise ParameterError(
                "no closed form is available with connected=True; use connected=False. With "
                "sparse=True, link_probability, entropy and hamiltonian ignore connectivity"
            )

    def _count_possible_edges(self, stub_classes: tuple[int, ...]) -> int:
        populations = self.model.degree_sampler.populations
        sources, targets = (
            next(
                population.nodes
                for population in populations
                if stub_class in population.stub_classes
            )
            for stub_class in (stub_classes[0], stub_classes[-1])
        )
        return count_possible_edges(
            stub_classes, len(sources), len(targets), len(sources) if sources == targets else 0
        )
