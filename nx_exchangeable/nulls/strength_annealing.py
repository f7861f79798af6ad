"""Simulated annealing of edge attributes, to approximate each node's strength (total weight)."""

from dataclasses import replace

import numpy as np

from .._kernels.strengths import anneal_strengths
from ..core.network import FloatArray, IndexArray, IntArray, Network
from .edge_attributes import EdgeAttributeSampler

#: Graph attribute for the root-mean-square error of the strengths, divided by their standard
#: deviation.
STRENGTH_ERROR_KEY = "strength_error"

# The temperature falls geometrically over _COOLING_SWEEPS sweeps: from the squared range of the
# weights, where any swap is accepted, to _FINAL_TEMPERATURE_FACTOR times their variance.
# _QUENCH_SWEEPS sweeps at zero temperature follow.
_COOLING_SWEEPS, _FINAL_TEMPERATURE_FACTOR, _QUENCH_SWEEPS = 240, 1e-4, 16


class StrengthAnnealer(EdgeAttributeSampler):
    """An attribute sampler that anneals each stratum (sign or layer) to its observed strengths."""

    def __init__(self, observed: Network) -> None:
        super().__init__(observed, with_replacement=False)
        assert observed.weights is not None
        sorted_network = observed.select_edges(observed.weights.argsort(kind="stable"))
        weights = sorted_network.edge_data[observed.weight].astype(float)
        # Normalize by the largest magnitude, whose square could overflow or underflow.
        self._weights = weights / (np.abs(weights).max() or 1)
        self._strength_indices = _compute_strength_indices(sorted_network)
        self._num_strengths = observed.num_nodes * (2 if observed.directed else 1)

    def sample_attributes(self, network: Network, rng: np.random.Generator) -> Network:
        strength_indices = _compute_strength_indices(network)
        record_indices = np.empty(len(strength_indices), np.int64)
        errors, target_strengths = [], []
        for edge_indices, stratum in self.iterate_strata(network):
            weights, edge_indices = self._weights.take(stratum), rng.permutation(edge_indices)
            observed = self._compute_strengths(
                self._strength_indices.take(stratum, axis=0), weights
            )
            rows = np.column_stack(
                [strength_indices.take(edge_indices, axis=0), edge_indices]
            ).astype(np.uint32)
            residuals = self._compute_strengths(rows[:, :2], weights) - observed
            anneal_strengths(rows, weights, residuals, _build_temperature_schedule(weights), rng)
            record_indices[rows[:, 2]] = stratum
            has_edges = np.bincount(rows[:, :2].ravel(), minlength=len(observed)) > 0
            errors.append(residuals[has_edges])
            target_strengths.append(np.abs(observed[has_edges]))
        graph_data = {
            STRENGTH_ERROR_KEY: _compute_relative_error(
                np.concatenate(errors), np.concatenate(target_strengths)
            )
        }
        return replace(
            self.assign_attributes(network, record_indices),
            graph_data={**network.graph_data, **graph_data},
        )

    def _compute_strengths(self, strength_indices: IndexArray, weights: FloatArray) -> FloatArray:
        return np.asarray(
            np.bincount(strength_indices.ravel(), weights.repeat(2), self._num_strengths), float
        )


def _compute_strength_indices(network: Network) -> IntArray:
    """Return the two strength indices of each edge. In-strengths follow the out-strengths."""
    return np.asarray(network.edges + np.array([0, network.num_nodes * network.directed]))


def _build_temperature_schedule(weights: FloatArray) -> FloatArray:
    if not (weight_range := np.ptp(weights)):
        return np.zeros(0)
    temperatures = np.geomspace(
        weight_range**2, _FINAL_TEMPERATURE_FACTOR * weights.var(), _COOLING_SWEEPS
    )
    return np.append(temperatures, np.zeros(_QUENCH_SWEEPS))


def _compute_relative_error(errors: FloatArray, strengths: FloatArray) -> float:
    """Return the RMS of ``errors``, divided by the standard deviation of ``strengths``.

    If all strengths are equal up to rounding, divide by their common value instead.
    """
    scale = strengths.std() if not np.allclose(strengths, strengths[0], 1e-9, 0) else strengths[0]
    return float(np.sqrt(np.mean(errors**2)) / (scale or 1))
