"""Attaching an observed network's node labels and edge attributes to a sample."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.network import AttributeColumns, IntArray, Network, relabel_edges
from ..core.row_operations import sort_edges
from ..model import Model
from .edge_attributes import EdgeAttributeSampler


@dataclass(frozen=True, eq=False)
class ObservedData:
    """What a sample takes from the observed network. Each field is optional."""

    #: A network without edges, whose labels, node sets and layer labels replace the sample's.
    template: Network | None = None
    #: The index in ``template`` of each of the sample's nodes, where that is not its own index.
    node_indices: IntArray | None = None
    attribute_sampler: EdgeAttributeSampler | None = None
    #: Edges that every sample has, with their attributes. They require a ``template``.
    fixed_network: Network | None = None

    @classmethod
    def from_same_size(cls, empty_sample: Network, observed: Network) -> ObservedData:
        """Label the samples of a model that has as many nodes as ``observed``, top nodes first."""
        template = replace(empty_sample, labels=observed.labels, weight=observed.weight)
        if not isinstance(observed.layer_labels, range):
            template = replace(template, layer_labels=observed.layer_labels)
        if empty_sample.node_sets is None or observed.node_sets is None:
            return cls(template)
        top_nodes_first = observed.node_sets.argsort(kind="stable")
        return cls(replace(template, node_sets=observed.node_sets), top_nodes_first)

    def attach(self, sample: Network, rng: np.random.Generator) -> Network:
        if self.attribute_sampler is not None:
            sample = self.attribute_sampler.sample_attributes(sample, rng)
        template, fixed = self.template, self.fixed_network
        if template is None:
            return sample
        edges, edge_data = sample.edges, sample.edge_data
        layers = None if template.layers is None else sample.layers
        if fixed is not None:
            edges = np.concatenate([edges, fixed.edges])
            edge_data = _concatenate_edge_data(sample, fixed)
            if fixed.layers is not None and layers is not None:
                layers = np.append(layers, fixed.layers)
        return template.replace_fields(
            edges=edges if self.node_indices is None else relabel_edges(edges, self.node_indices),
            layers=layers,
            edge_data=edge_data,
            node_data=template.node_data or sample.node_data,
            graph_data=sample.graph_data,
        )


def _concatenate_edge_data(sample: Network, fixed: Network) -> AttributeColumns:
    if not len(sample.edges):
        return dict(fixed.edge_data)
    unit_weights = np.ones(len(fixed.edges), np.int64)  # for an unweighted network
    return {
        name: np.concatenate([values, fixed.edge_data.get(name, unit_weights)])
        for name, values in sample.edge_data.items()
    }


class ObservedDataModel(Model):
    """``edge_model``, with ``data`` attached. A seed gives the same edges with any attributes."""

    def __init__(self, edge_model: Model, data: ObservedData) -> None:
        self.edge_model, self.data = edge_model, data
        self.empty_network = data.template or edge_model.empty_network
        num_fixed = 0 if data.fixed_network is None else len(data.fixed_network.edges)
        self.expected_num_edges = edge_model.expected_num_edges + num_fixed
        self.notes = edge_model.notes
        self.is_started_from_observed = edge_model.is_started_from_observed

    def sample_network(self, rng: np.random.Generator) -> Network:
        return self.data.attach(self.edge_model.sample_network(rng), rng)

    def log_probability(self, network: Network) -> float:
        """Return the log-probability of the edges, for a model without fixed edges."""
        if self.data.node_indices is not None:
            network = sort_edges(network.relabel_nodes(self.data.node_indices.argsort()))
        return float(self.edge_model.log_probability(network))

    def restart_from_sample(self, rng: np.random.Generator) -> ObservedDataModel:
        return ObservedDataModel(self.edge_model.restart_from_sample(rng), self.data)

    def drop_attributes(self) -> ObservedDataModel:
        return ObservedDataModel(self.edge_model, replace(self.data, attribute_sampler=None))
