"""Exact motif moments when the nodes draw their hidden values independently.

Write t(F) for the mean over h of the product of p over the edges of a diagram F. For a motif M with
v nodes and a automorphisms, and with (n)_v = n(n-1)…(n-v+1),

    mean = (n)_v t(M) / a
    R    = Σ_F (n)_|F| / (n)_v² · (t(F) / t(M)² - 1)

over the unions F of two overlapping copies of M; copies with no common node are independent. The
first factor is the probability of the overlap, and the second is its normalized covariance. Each
covariance is refined on finer grids only until its error is negligible relative to the partial sum.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial

from ..hidden.model import HiddenModel
from ..hidden.quadrature.extrapolation import (
    SAFETY_FACTOR,
    compute_change_tolerance,
    find_converged_value,
)
from ..hidden.quadrature.grids import GridSequence, QuadratureGrid, compute_max_grid_size
from ..hidden.quadrature.midpoint_rule import find_uniform_breakpoints
from . import links_first
from .contraction import compute_cost_exponent, contract_diagram
from .overlaps import SHARED_EDGE_POWER, Diagram, count_overlap_diagrams, find_automorphisms

# The relative rounding error of one t(F) / t(M)².
_QUOTIENT_RTOL = 1e-14
_EDGE = Diagram(2, ((0, 1, 1),))


class IidHiddenMoments:
    """Motif moments of one model and sampling, on quadrature grids that all motifs share."""

    def __init__(self, model: HiddenModel, sampling: str) -> None:
        self._model, self._sampling = model, sampling
        self._n = model.num_nodes
        self._grids = GridSequence(model)
        #: Results of `_compute_scaled_t`, by diagram and grid spacing.
        self._scaled_t_cache: dict[tuple[Diagram, float], float] = {}

    def compute_moments(self, motif: Diagram) -> tuple[float, float, float]:
        """Return the mean count, its R, and a bound on the rounding error of R."""
        t_scale = self._p_scale**motif.num_factors
        num_copies = math.perm(self._n, motif.num_nodes) / len(find_automorphisms(motif))
        scaled_t = self._integrate_scaled_t(motif)
        if not (mean := num_copies * scaled_t * t_scale):
            return 0.0, math.nan, 0.0
        if self._sampling == "links_first":
            return mean, self._compute_links_first_ratio(motif, scaled_t * t_scale), 0.0
        return mean, *self._compute_ratio(motif)

    @cached_property
    def _p_scale(self) -> float:
        """A scale for p that keeps twenty factors from underflowing or, for hubs, overflowing.

        This is the cheapest integral and is computed first, so a kernel that does not converge
        raises immediately.
        """
        mean_p = find_converged_value(
            (grid.spacing, contract_diagram(_EDGE, grid.weights, grid.p))
            for grid in self._iterate_grids(_EDGE)
        )
        return math.sqrt(mean_p) or 1.0

    def _iterate_grids(self, diagram: Diagram) -> Iterator[QuadratureGrid]:
        return self._grids.iterate_grids(compute_max_grid_size(compute_cost_exponent(diagram)))

    def _compute_scaled_t(self, diagram: Diagram, grid: QuadratureGrid) -> float:
        """Return t(diagram) on ``grid``, with p divided by `_p_scale`."""
        if (key := (diagram, grid.spacing)) not in self._scaled_t_cache:
            self._scaled_t_cache[key] = contract_diagram(
                diagram, grid.weights, grid.p / self._p_scale
            )
        return self._scaled_t_cache[key]

    def _integrate_scaled_t(self, diagram: Diagram) -> float:
        return find_converged_value(
            (grid.spacing, self._compute_scaled_t(diagram, grid))
            for grid in self._iterate_grids(diagram)
        )

    def _compute_overlap_probability(
        self, motif: Diagram, union: Diagram, multiplicity: int
    ) -> float:
        """Return the probability that two random embeddings of ``motif`` overlap in ``union``."""
        num_pairs = multiplicity * math.perm(self._n, union.num_nodes)
        return num_pairs / math.perm(self._n, motif.num_nodes) ** 2

    def _compute_ratio(self, motif: Diagram) -> tuple[float, float]:
        """Return R and a bound on its rounding error."""
        unions = count_overlap_diagrams(motif, SHARED_EDGE_POWER[self._sampling])
        self._grids.check_size(compute_max_grid_size(max(map(compute_cost_exponent, unions))))
        ratio = rounding_error = 0.0
        # Large, cheap terms are summed first, so most expensive terms need only a coarse grid.
        for union in sorted(
            unions, key=lambda union: (compute_cost_exponent(union), -union.num_nodes)
        ):
            probability = self._compute_overlap_probability(motif, union, unions[union])
            if not probability:
                continue
            covariance = self._compute_covariance(
                motif, union, abs(ratio) / probability, len(unions)
            )
            if covariance:
                ratio += probability * covariance
                rounding_error += probability * _QUOTIENT_RTOL
        return ratio, rounding_error

    def _compute_covariance(
        self, motif: Diagram, union: Diagram, partial_sum: float, num_terms: int
    ) -> float:
        """Return t(F) / t(M)² - 1 for F = ``union``, or zero if it is within rounding error.

        ``partial_sum`` is the sum of the earlier terms divided by the probability of this one. The
        tolerance is divided equally among ``num_terms`` terms.
        """
        # If a shared edge counts once, F has fewer factors of the scale than M².
        quotient_scale = self._p_scale ** (union.num_factors - 2 * motif.num_factors)

        def iterate_estimates() -> Iterator[tuple[float, float]]:
            for grid in self._iterate_grids(union):
                if t_motif := self._compute_scaled_t(motif, grid):
                    t_union = self._compute_scaled_t(union, grid)
                    yield grid.spacing, t_union / t_motif / t_motif * quotient_scale

        def compute_tolerance(quotient: float) -> float:
            return max(
                compute_change_tolerance(partial_sum + abs(quotient - 1)) / num_terms,
                _QUOTIENT_RTOL,
            )

        covariance = find_converged_value(iterate_estimates(), compute_tolerance) - 1
        return covariance if abs(covariance) > _QUOTIENT_RTOL else 0.0

    def _compute_links_first_ratio(self, motif: Diagram, t_motif: float) -> float:
        """Return R when only q varies, with one term for each number of shared edges."""
        probabilities: defaultdict[int, float] = defaultdict(float)
        for union, multiplicity in count_overlap_diagrams(motif, shared_power=1).items():
            num_shared_edges = 2 * motif.num_factors - union.num_factors
            if num_shared_edges and union.num_nodes <= self._n:
                probabilities[num_shared_edges] += self._compute_overlap_probability(
                    motif, union, multiplicity
                )
        self._grids.check_size(links_first.MAX_GRID_SIZES[motif.num_factors])
        ratio = 0.0
        # The cheap term is summed first, so the expensive one may need only a coarse grid.
        for num_shared_edges, probability in sorted(probabilities.items()):
            ratio += probability * self._compute_links_first_covariance(
                motif, t_motif, num_shared_edges, ratio / probability, len(probabilities)
            )
        return ratio

    def _compute_links_first_covariance(
        self,
        motif: Diagram,
        t_motif: float,
        num_shared_edges: int,
        partial_sum: float,
        num_terms: int,
    ) -> float:
        """Return the covariance of two copies over t(M)²; see `_compute_covariance`."""
        all_shared = num_shared_edges == motif.num_factors
        grids = GridSequence(self._model, partial(find_uniform_breakpoints, paired=all_shared))
        return find_converged_value(
            links_first.iterate_covariances(motif, num_shared_edges, grids, t_motif),
            lambda covariance: (
                (partial_sum + covariance) * links_first.RTOL / SAFETY_FACTOR / num_terms
            ),
            refinements=2,  # at this loose tolerance, two coarse grids may agree by coincidence
        )
