"""Plot Ostilli's Figs. 10 to 12: R of the triangle in the three samplings."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import nx_exchangeable as nxe

GAMMAS = np.linspace(2.05, 6.5, 36)
SAMPLE_COUNTS = {"symmetric": 2000, "hidden_first": 1000, "links_first": 100}


def build_ensemble(n, gamma):
    return nxe.HiddenVariableEnsemble(n, nxe.hidden_power_law(gamma, h_min=2))


figure, (by_gamma, by_size) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
for sampling, samples in SAMPLE_COUNTS.items():
    exact = [
        nxe.exact_fluctuations(build_ensemble(10**6, gamma), "triangle", sampling=sampling).R.item()
        for gamma in GAMMAS
    ]
    by_gamma.semilogy(GAMMAS, exact)
    line = {sampling: [build_ensemble(n, 4) for n in np.geomspace(100, 10**6, 9).round()]}
    points = {sampling: [build_ensemble(n, 4) for n in (100, 316)]}
    nxe.plot_fluctuations(line, "triangle", sampling=sampling, ax=by_size)
    nxe.plot_fluctuations(
        points, "triangle", sampling=sampling, samples=samples, ax=by_size, seed=1
    )
by_gamma.set(xlabel="γ", ylabel="R of the triangle", title="n = 1,000,000")
by_size.set(title="γ = 4")

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"
output_directory.mkdir(parents=True, exist_ok=True)
figure.savefig(output_directory / "samplings.png", dpi=80)
