"""Time one exact R after its motif is cached, as the maximum over distributions and sizes."""

from functools import partial
from itertools import product

import nx_exchangeable as nxe

from .harness import measure_median_time, report_metric

SIZES = [10**3, 10**12]
GAMMAS = [2.5, 3.5]
KERNELS = ["logistic", "chung_lu", "poisson"]
# (label, motifs, sampling, maximum time in milliseconds)
CASES = [
    ("three nodes", ["wedge", "triangle"], "symmetric", 10),
    ("four nodes", ["path4", "star3", "cycle4", "paw", "diamond", "clique4"], "symmetric", 1000),
    ("three nodes, links_first", ["wedge", "triangle"], "links_first", 10),
]


def measure_milliseconds(motif: str, sampling: str, kernel: str, n: int, gamma: float) -> float:
    ensemble = nxe.HiddenVariableEnsemble(n, nxe.hidden_power_law(gamma, h_min=2), kernel=kernel)
    # Fill the motif cache using a two-point distribution, so that the timing excludes it.
    warmup_ensemble = nxe.HiddenVariableEnsemble(n, nxe.weights({1: 1, 2: 1}))
    nxe.exact_fluctuations(warmup_ensemble, motif, sampling=sampling)
    call = partial(nxe.exact_fluctuations, ensemble, motif, sampling=sampling)
    return 1e3 * measure_median_time(call, time_budget=0.2)


def run() -> None:
    for (label, motifs, sampling, max_milliseconds), kernel in product(CASES, KERNELS):
        slowest, motif, n, gamma = max(
            (measure_milliseconds(motif, sampling, kernel, n, gamma), motif, n, gamma)
            for motif, n, gamma in product(motifs, SIZES, GAMMAS)
        )
        detail = f"{motif}, n = {n:.0e}, gamma = {gamma}"
        report_metric(
            f"exact R, {label}, {kernel}", slowest, "ms", max_value=max_milliseconds, detail=detail
        )
    for motif, n in product(["path5", "bowtie", "G49", "clique5"], SIZES):
        seconds = measure_milliseconds(motif, "symmetric", "logistic", n, 2.5) / 1e3
        report_metric(f"exact R, {motif}, logistic, n = {n:.0e}", seconds, "s")
