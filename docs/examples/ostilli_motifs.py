"""Plot Ostilli's Figs. 4 to 9: R in the hidden_first sampling, against gamma and against n."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import nx_exchangeable as nxe

MOTIFS = ["wedge", "triangle", "clique4"]
SAMPLING = "hidden_first"


def build_ensemble(n, gamma):
    return nxe.HiddenVariableEnsemble(n, nxe.hidden_power_law(gamma, h_min=2))


figure, (top, bottom) = plt.subplots(2, 3, figsize=(10, 6), layout="constrained")
gammas = np.linspace(2.05, 6.5, 60)
for exponent in 3, 6, 9:
    exact = [
        nxe.exact_fluctuations(build_ensemble(10**exponent, g), MOTIFS, sampling=SAMPLING)
        for g in gammas
    ]
    for ax, motif in zip(top, MOTIFS, strict=True):
        ax.semilogy(gammas, [table.R[motif] for table in exact], label=f"$n = 10^{exponent}$")

sizes = np.geomspace(100, 1e9, 22).round()
lines = {f"γ = {g}": [build_ensemble(n, g) for n in sizes] for g in (2.25, 2.75, 3.5, 5)}
points = {f"γ = {g}": [build_ensemble(n, g) for n in (200, 1000)] for g in (2.25, 2.75, 3.5)}
for ax, motif in zip(bottom, MOTIFS, strict=True):
    nxe.plot_fluctuations(lines, motif, sampling=SAMPLING, ax=ax)
    nxe.plot_fluctuations(points, motif, sampling=SAMPLING, samples=600, ax=ax, seed=1)

for ax, motif in zip(top, MOTIFS, strict=True):
    ax.axvspan(*nxe.divergence_interval(motif, sampling=SAMPLING), color="0.93")
    ax.set(title=motif, xlabel="γ")
top[0].set_ylabel("R")
bottom[0].get_legend().remove()
top[1].legend(frameon=False, loc="lower left")

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"
output_directory.mkdir(parents=True, exist_ok=True)
figure.savefig(output_directory / "motif_fluctuations.png", dpi=68)
