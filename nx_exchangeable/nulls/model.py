"""The assembly of a named null from an edge model and the observed data."""

from dataclasses import replace

import numpy as np

from ..core.errors import ParameterError
from ..core.network import Network
from ..model import Model
from .observed import ObservedNetwork
from .observed_data import ObservedData, ObservedDataModel
from .registry import FixedTopologyModel, NullModelSpec


def build_null_model(observed: ObservedNetwork, spec: NullModelSpec) -> ObservedDataModel:
    """Build a model that samples on nodes in canonical order, and restores the observed order."""
    network, original_indices = observed.canonical_form
    constraints = observed.constraints.relabel_nodes(original_indices.argsort())
    constraints, free, fixed = constraints.split_fixed_edges(network, spec.merges_mutual_arcs)
    if spec.splits_signs:
        free = _convert_signs_to_layers(free)
    modeled = free if spec.needs_weights else replace(free, edge_data={})
    edge_model: Model
    attribute_sampler = None
    if len(free.edges):
        edge_model = spec.build_model(modeled, constraints)
        attribute_sampler = spec.build_attribute_sampler(free) if free.edge_data else None
    else:  # there is nothing to fit, and every null gives the network itself
        edge_model = FixedTopologyModel(modeled)
    fixed_network = fixed if len(fixed.edges) else None
    template = observed.network.drop_edges()
    data = ObservedData(template, original_indices, attribute_sampler, fixed_network)
    return ObservedDataModel(edge_model, data)


def _convert_signs_to_layers(network: Network) -> Network:
    """Put negative, zero and positive edges in three mutually exclusive layers."""
    if network.weights is None and len(network.edges):
        raise ParameterError(
            "this null requires edge weights, and G has none; pass the attribute's name as "
            "weight=, or use the null 'degrees'"
        )
    weights = np.zeros(0) if network.weights is None else network.weights
    layers = (weights >= 0).astype(np.int64) + (weights > 0)
    return replace(network, layers=layers, layer_labels=range(3))
