"""Coverage of the simulated confidence intervals for R: ``python -m benchmarks coverage``.

The full suite takes almost an hour. ``python -m benchmarks.coverage NUM_SEEDS NAME_FILTER`` runs
only the cases whose name contains ``NAME_FILTER``.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import comb

import nx_exchangeable as nxe

from .harness import report_metric

GAMMAS = [2.5, 3.0, 3.5, 4.0, 4.5]
STAR_LEAF_COUNTS = {"wedge": 2, "star3": 3}


class CoverageCase(NamedTuple):
    name: str
    source: Any
    #: Returns the reference R of each motif.
    compute_reference: Callable[[], dict[str, float]]
    sampling: str = "symmetric"
    samples: int = 1000
    min_coverage: float = 0.85
    #: Target for the median relative error, if there is one.
    max_error: float | None = None


def iterate_hidden_cases() -> Iterator[CoverageCase]:
    def compute_exact_ratios(ensemble: Any, sampling: str) -> dict[str, float]:
        return dict(nxe.exact_fluctuations(ensemble, ["wedge", "triangle"], sampling=sampling)["R"])

    for n, gamma, sampling, samples, max_error in [
        (3_000, 3.5, "symmetric", 2000, 0.1),
        (10_000, 3.5, "symmetric", 2000, None),
        (1_000, 2.5, "symmetric", 1000, None),
        (1_000, 4.5, "symmetric", 1000, None),
        (1_000, 3.5, "hidden_first", 1000, None),
        (100, 3.5, "links_first", 300, None),
    ]:
        ensemble = nxe.HiddenVariableEnsemble(n, nxe.hidden_power_law(gamma, h_min=2))
        name = f"hidden, {sampling}, n = {n}, gamma = {gamma}"
        compute_reference = partial(compute_exact_ratios, ensemble, sampling)
        yield CoverageCase(name, ensemble, compute_reference, sampling, samples, 0.9, max_error)


def compute_star_ratios(
    gamma: float, k_max: int, node_set_sizes: Sequence[int], degree_sum: int | None
) -> dict[str, float]:
    """Compute R for star motifs, whose count is a sum over nodes, assuming i.i.d. degrees.

    All node sets are conditioned on the same degree sum: ``degree_sum``, or any value if it is
    None. Graphicality is ignored, so ``k_max`` must make non-graphical sequences negligible.
    """
    degrees = np.arange(2, k_max + 1)
    p = np.zeros(64 * max(node_set_sizes))  # far above any likely degree sum
    p[degrees] = degrees**-gamma / (degrees**-gamma).sum()
    sum_slice = slice(None) if degree_sum is None else slice(degree_sum, degree_sum + 1)
    ratios = {}
    for motif, num_leaves in STAR_LEAF_COUNTS.items():
        # Generating functions, in the degree, of a node's probability, stars and squared stars.
        probability_gf, stars_gf, squares_gf = (
            np.fft.rfft(p * comb(np.arange(len(p)), num_leaves) ** power) for power in range(3)
        )
        # For each degree sum: its probability, and the first two moments of the count times it.
        probability, first_moment, second_moment = 1.0, 0.0, 0.0
        for n in node_set_sizes:
            set_probability, set_first_moment, set_second_moment = np.fft.irfft(
                [
                    probability_gf**n,
                    n * stars_gf * probability_gf ** (n - 1),
                    n * squares_gf * probability_gf ** (n - 1)
                    + n * (n - 1) * stars_gf**2 * probability_gf ** (n - 2),
                ]
            )[:, sum_slice]
            second_moment = (
                second_moment * set_probability
                + 2 * first_moment * set_first_moment
                + probability * set_second_moment
            )
            first_moment = first_moment * set_probability + probability * set_first_moment
            probability = probability * set_probability
        ratios[motif] = np.sum(second_moment) * np.sum(probability) / np.sum(first_moment) ** 2 - 1
    return ratios


def estimate_reference_ratios(ensemble: Any, sampling: str = "symmetric") -> dict[str, float]:
    """Estimate R from 20 times the default sample count, for cases without a formula."""
    table = nxe.relative_fluctuations(
        ensemble, ["wedge", "triangle"], sampling=sampling, samples=20_000, seed=10**6
    )
    return dict(table["R"])


def iterate_exchangeable_cases(n: int = 1000) -> Iterator[CoverageCase]:
    for gamma, num_edges in product(GAMMAS, ["free", None]):
        # For gamma < 3, two degrees near n are common, and such sequences are not graphical.
        k_max = n // 3 if gamma < 3 else n - 1
        distribution = nxe.power_law(gamma, 2, k_max)
        suffix = f"{num_edges or 'fixed'}, gamma = {gamma}"

        graph = nxe.GraphEnsemble(n, distribution, num_edges=num_edges)
        degree_sum = None if num_edges else 2 * graph.sample(0).number_of_edges()
        compute_reference = partial(compute_star_ratios, gamma, k_max, [n], degree_sum)
        yield CoverageCase(f"graph, {suffix}", graph, compute_reference)
        yield CoverageCase(
            f"graph by hidden_first, {suffix}", graph, compute_reference, "hidden_first"
        )
        yield CoverageCase(f"callable source, {suffix}", graph.sample, compute_reference)

        bipartite = nxe.BipartiteEnsemble(n, n, distribution, distribution, num_edges=num_edges)
        degree_sum = None if num_edges else bipartite.sample(0).number_of_edges()
        compute_reference = partial(compute_star_ratios, gamma, k_max, [n, n], degree_sum)
        yield CoverageCase(f"bipartite, {suffix}", bipartite, compute_reference)

        for structure, ensemble in {
            "directed": nxe.GraphEnsemble(n, distribution, directed=True, num_edges=num_edges),
            "multiplex": nxe.MultiplexEnsemble(
                n, [distribution, distribution], num_edges=num_edges
            ),
            "simplicial": nxe.SimplicialEnsemble(n, distribution, num_simplices=num_edges),
        }.items():
            yield CoverageCase(
                f"{structure}, {suffix}", ensemble, partial(estimate_reference_ratios, ensemble)
            )


def measure_coverage(case: CoverageCase, num_seeds: int) -> None:
    references = case.compute_reference()
    tables = [
        nxe.relative_fluctuations(
            case.source, list(references), sampling=case.sampling, samples=case.samples, seed=seed
        )
        for seed in range(num_seeds)
    ]
    for motif, reference in references.items():
        ratio, low, high = np.array([t.loc[motif, ["R", "R_low", "R_high"]] for t in tables]).T
        report_metric(
            f"coverage: {motif}, {case.name}",
            np.mean((low <= reference) & (reference <= high)),
            "",
            min_value=case.min_coverage,
            detail=f"R = {reference:.3g}, bias {ratio.mean() / reference - 1:+.2f}, "
            f"{np.isinf(high).mean():.0%} unbounded",
        )
        if case.max_error:
            error = np.median(np.abs(ratio / reference - 1))
            report_metric(
                f"median error: {motif}, {case.name}", error, "", max_value=case.max_error
            )


def run(num_seeds: int = 100, name_filter: str = "") -> None:
    for case in *iterate_hidden_cases(), *iterate_exchangeable_cases():
        if name_filter in case.name:
            measure_coverage(case, num_seeds)


if __name__ == "__main__":
    run(int(sys.argv[1]), sys.argv[2])
