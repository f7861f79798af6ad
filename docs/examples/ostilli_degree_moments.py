"""Plot Ostilli's Figs. 2 and 3: a cutoff below n changes how the degree moments grow."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import nx_exchangeable as nxe

H_MIN = 2
SIZES = np.geomspace(100, 1e8, 25).round()
# The sum of k^order over the nodes, as a linear combination of star counts.
STAR_COEFFICIENTS = {2: {"edge": 2, "wedge": 2}, 3: {"edge": 2, "wedge": 6, "star3": 6}}

figure, axes = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
for ax, (gamma, order) in zip(axes, [(2.5, 2), (3.5, 3)], strict=True):
    power = order + 1 - gamma
    target = (gamma - 1) / power * (SIZES**power - H_MIN**power) * H_MIN ** (gamma - 1)
    ax.loglog(SIZES, target, "k--", label="power law up to n")
    for cutoff in sorted([0.5, 1 / (gamma - 1), 0.8, 1, 1.2], reverse=True):
        distribution = nxe.hidden_power_law(gamma, H_MIN, cutoff_exponent=cutoff)
        exact = [nxe.HiddenVariableEnsemble(n, distribution).degree_moment(order) for n in SIZES]
        (line,) = ax.loglog(SIZES, exact, label=f"h up to $n^{{{cutoff:.2g}}}$")
        for n in 300, 3000:
            ensemble = nxe.HiddenVariableEnsemble(n, distribution)
            table = nxe.relative_fluctuations(
                ensemble, list(STAR_COEFFICIENTS[order]), samples=400, seed=1
            )
            moment = table["density"] @ list(STAR_COEFFICIENTS[order].values())
            ax.plot(n, moment, "o", color=line.get_color(), markersize=4)
    ax.set(xlabel="n", ylabel=rf"$\langle k^{order} \rangle$", title=f"γ = {gamma}")
    ax.legend(frameon=False)

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"
output_directory.mkdir(parents=True, exist_ok=True)
figure.savefig(output_directory / "degree_moments.png", dpi=80)
