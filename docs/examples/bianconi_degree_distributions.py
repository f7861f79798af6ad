"""Plot Bianconi's Fig. 1: sampled and target degree distributions on 2,000 nodes, by method."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import nx_exchangeable as nxe

NUM_NODES, NUM_SAMPLES = 2000, 50
# The Hamiltonian chain needs a bounded distribution, and matches it below half the structural
# cutoff.
PANELS = {
    "exponential": {f"scale {scale}": nxe.exponential(scale, 1, 35) for scale in (2, 4, 6)},
    "power law": {f"γ = {gamma}": nxe.power_law(gamma, 2, 35) for gamma in (2.4, 3, 3.5)},
}
MARKERS = {"switching": "o", "hamiltonian": "x"}
MARKER_STYLE = {"markersize": 4, "fillstyle": "none"}
ALL_DEGREES = np.arange(36)

figure, axes = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
for ax, (title, distributions) in zip(axes, PANELS.items(), strict=True):
    for name, distribution in distributions.items():
        degrees = ALL_DEGREES[distribution.k_min :]
        p = np.exp(distribution.compute_log_weights(degrees))
        (line,) = ax.plot(degrees, p / p.sum(), "--", linewidth=1, label=name)
        for method, marker in MARKERS.items():
            ensemble = nxe.GraphEnsemble(NUM_NODES, distribution, method=method)
            samples = ensemble.samples(NUM_SAMPLES, seed=1, create_using=np.ndarray)
            sampled_degrees = np.concatenate([np.bincount(edges.ravel()) for edges in samples])
            node_counts = np.bincount(sampled_degrees, minlength=len(ALL_DEGREES))
            fractions = node_counts[degrees] / len(sampled_degrees)
            ax.plot(degrees, fractions, marker, color=line.get_color(), **MARKER_STYLE)
    for method, marker in MARKERS.items():
        ax.plot([], marker, color="black", label=method, **MARKER_STYLE)
    ax.set(title=title, xlabel="k", ylabel="p(k)", yscale="log", ylim=(5e-6, 1))
    ax.legend(frameon=False)
axes[1].set_xscale("log")
axes[1].set_xticks([2, 5, 10, 20], ["2", "5", "10", "20"])
axes[1].set_xticks([], minor=True)

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"
figure.savefig(output_directory / "degree_distributions.png", dpi=80)
