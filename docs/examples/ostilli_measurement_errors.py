"""Plot how errors in given hidden values change motif counts, instead of Ostilli's equation 26.

Both graphs of a pair have the same link_seed, so they differ only through the errors.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import nx_exchangeable as nxe

MOTIFS = ["edge", "wedge", "triangle", "star3"]
DISTRIBUTION = nxe.hidden_power_law(2.5, h_min=2)
NUM_GRAPH_PAIRS = 60
rng = np.random.default_rng(1)


def count_motifs(hidden, link_seed):
    ensemble = nxe.HiddenVariableEnsemble(len(hidden), hidden, link_seed=link_seed)
    edges = ensemble.sample(create_using=np.ndarray)
    return np.array(list(nxe.motif_counts(edges, MOTIFS, directed=False).values()), float)


def compute_rms_change(n, error):
    """Return the root mean square of the relative change in each count."""
    changes = []
    for link_seed in range(NUM_GRAPH_PAIRS):
        true_values = nxe.HiddenVariableEnsemble(n, DISTRIBUTION).sample_hidden(rng)
        measured_values = true_values * rng.lognormal(-(error**2) / 2, error, n)
        changes.append(
            count_motifs(measured_values, link_seed) / count_motifs(true_values, link_seed) - 1
        )
    return np.sqrt(np.mean(np.square(changes), axis=0))


figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
errors, sizes = [0.01, 0.03, 0.1, 0.3], [300, 1000, 3000, 10_000, 30_000]
left.loglog(errors, [compute_rms_change(3000, error) for error in errors], "o-", label=MOTIFS)
left.set(xlabel="relative error of each h", ylabel="relative change in the count")
left.set_title("γ = 2.5, n = 3,000")
left.legend(frameon=False)
right.loglog(sizes, [compute_rms_change(n, 0.1) for n in sizes], "o-")
right.set(xlabel="n", title="γ = 2.5, errors of 10%")

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"
output_directory.mkdir(parents=True, exist_ok=True)
figure.savefig(output_directory / "measurement_errors.png", dpi=80)
