"""Relaxation time of a node's degree in the Hamiltonian chain, as a birth-death process."""

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from ..core.network import FloatArray

# Each tail of the distribution is truncated where its expected number of nodes is below this.
_MIN_TAIL_NODE_COUNT = 1e-3
# A smaller eigenvalue is below the rounding error of the others, and far too slow in any case.
_MIN_RATE = 1e-12


def estimate_relaxation_sweeps(
    node_counts: FloatArray, relocation_rate: float, transfer_rate: float
) -> float:
    """Estimate the relaxation time in sweeps, where ``node_counts[k]`` nodes have degree k.

    ``relocation_rate`` and ``transfer_rate`` are in moves per stub and sweep.
    """
    degrees = np.arange(len(node_counts))
    mean = node_counts @ degrees / node_counts.sum()
    tail_counts = np.minimum(node_counts.cumsum(), node_counts[::-1].cumsum()[::-1])
    is_kept = tail_counts > _MIN_TAIL_NODE_COUNT
    node_counts, degrees = node_counts[is_kept].clip(np.finfo(float).tiny), degrees[is_kept]
    if len(node_counts) < 2:
        return 0.0
    # The Metropolis flux between two degrees is the smaller of the two proposal rates. Relocations
    # propose nodes uniformly, and transfers propose them in proportion to their degree.
    death_rates = node_counts[1:] * degrees[1:]
    fluxes = relocation_rate * np.minimum(death_rates, node_counts[:-1] * mean)
    fluxes += transfer_rate * np.minimum(death_rates, node_counts[:-1] * degrees[:-1])
    diagonal = (np.append(fluxes, 0) + np.append(0, fluxes)) / node_counts
    off_diagonal = -fluxes / np.sqrt(node_counts[:-1]) / np.sqrt(node_counts[1:])
    (rate,) = eigvalsh_tridiagonal(diagonal, off_diagonal, select="i", select_range=(1, 1))
    return 1 / float(max(rate, _MIN_RATE))
