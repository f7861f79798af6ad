"""The edge attributes of an observed network, assigned to the edges of any model's samples."""

from collections.abc import Iterator

import numpy as np

from ..core.grouping import split_by_label
from ..core.network import IntArray, Network


class EdgeAttributeSampler:
    """Permutes the edge attributes of ``observed`` over a sample's edges, stratified by layer.

    It samples with replacement if ``with_replacement`` is set, and wherever a sample or a layer has
    another number of edges than was observed.
    """

    def __init__(self, observed: Network, with_replacement: bool = False) -> None:
        if observed.weights is not None:
            # Sorted by weight, so that a seed's result does not depend on which edge had which.
            observed = observed.select_edges(observed.weights.argsort(kind="stable"))
        self._records, self._weight_key = observed.edge_data, observed.weight
        self._num_records, self._with_replacement = len(observed.edges), with_replacement
        self._strata = {} if observed.layers is None else _group_by_layer(observed.layers)

    def sample_attributes(self, network: Network, rng: np.random.Generator) -> Network:
        record_indices = np.empty(len(network.edges), np.int64)
        for edges, stratum in self.iterate_strata(network):
            indices = self._sample_indices(len(stratum), len(edges), rng)
            record_indices[edges] = stratum.take(indices)
        return self.assign_attributes(network, record_indices)

    def iterate_strata(self, network: Network) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield the indices of each layer's edges, and of its records in order of weight."""
        all_records = np.arange(self._num_records)
        if network.layers is None:
            yield np.arange(len(network.edges)), all_records
            return
        for layer, edges in _group_by_layer(network.layers).items():
            # A layer that was observed empty samples from all layers.
            yield edges, self._strata.get(layer, all_records)

    def assign_attributes(self, network: Network, record_indices: IntArray) -> Network:
        """Return ``network`` with the observed record ``record_indices[i]`` on edge i."""
        edge_data = {name: values.take(record_indices) for name, values in self._records.items()}
        edge_data = {**network.edge_data, **edge_data}
        return network.replace_fields(edge_data=edge_data, weight=self._weight_key)

    def _sample_indices(self, num_records: int, size: int, rng: np.random.Generator) -> IntArray:
        if self._with_replacement or num_records != size:
            return rng.integers(num_records, size=size)
        return rng.permutation(num_records)


def _group_by_layer(layers: IntArray) -> dict[int, IntArray]:
    """Return the edge indices of each non-empty layer."""
    return {layer: edges for layer, edges in enumerate(split_by_label(layers)) if len(edges)}
