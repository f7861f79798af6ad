"""One edge schema with its degree distributions, sampled by either method."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal

import numpy as np

from ..core.edge_schema import EdgeSchema
from ..core.errors import UnfeasibleError
from ..core.network import IntArray
from ..core.validation import validate_choice
from ..degrees.distributions import compute_frequencies
from ..degrees.edge_counts import EdgeCountSpec
from ..degrees.pmf import DegreePMF
from ..degrees.populations import Population
from ..degrees.sequences import DegreeSequenceSampler
from ..degrees.type_conflicts import has_type_conflict
from ..sampler.chain import ChainSampler, check_chain_size
from ..sampler.constraints import Connectivity
from ..sampler.correlation import Correlation, build_correlation_table, tabulate_log_correlation
from ..sampler.graphicality import is_possibly_graphical
from ..sampler.initial_state import InitialStateError
from ..sampler.mixing.chain_length import validate_sweeps
from ..sampler.moves.protocol import ChainResult
from ..sampler.target import Target
from .normalization import GammaNormalization

type SamplingMethod = Literal["switching", "hamiltonian"]

# With very few edges, the search for an initial state is fast and often fails at random, so it is
# retried _SEARCH_BUDGET / num_edges² times.
_SEARCH_BUDGET = 10**4

# Non-graphical degree sequences are redrawn until both budgets are exhausted. The first counts
# sequences. The second counts individual degrees, which gives short sequences more attempts.
_MAX_DRAWS, _MAX_DRAWN_DEGREES = 25, 10**6
# Fixed cost of drawing a sequence, in units of one degree.
_DRAW_OVERHEAD = 200
# If the first _EARLY_STOP_DRAWS sequences are all graphical, their fraction is taken to be 1.
_EARLY_STOP_DRAWS = 200
# A failed search costs two draws plus one per _SEARCH_EDGES_PER_DRAW edges, and at most
# _MAX_SEARCH_COST_FRACTION of _MAX_DRAWN_DEGREES.
_SEARCH_EDGES_PER_DRAW, _MAX_SEARCH_COST_FRACTION = 10**4, 0.3
_MAX_PRINTED_CLASSES, _MAX_PRINTED_DEGREES = 3, 8


class PartModel:
    def __init__(
        self,
        schema: EdgeSchema,
        populations: Sequence[Population],
        edge_count_specs: Sequence[EdgeCountSpec],
        method: SamplingMethod,
        sweeps: int | None,
        correlation: Correlation | None = None,
        connected: bool = False,
    ) -> None:
        self.connectivity = Connectivity.WEAK if connected else Connectivity.ANY
        self.method = validate_choice("method", method, ["switching", "hamiltonian"])
        if correlation is not None and not callable(correlation):
            raise TypeError(f"correlation must be a function of degrees; got {correlation!r:.60}")
        self.schema, self.correlation = schema, correlation
        self._sweeps = validate_sweeps(sweeps)
        self.degree_sampler = DegreeSequenceSampler(schema, populations, edge_count_specs)
        self.edge_counts = self.degree_sampler.edge_counts
        check_chain_size(schema, sum(self.edge_counts))
        if connected and (self.degree_sampler.is_fixed or "free" not in edge_count_specs):
            check_edge_count_connectable(schema.num_nodes, sum(self.edge_counts))

        self._hamiltonian = None
        if method == "hamiltonian" and schema.num_nodes and schema.edge_types:
            from .hamiltonian import HamiltonianChain  # imports scipy, which is slow to load

            self._hamiltonian = HamiltonianChain(self.degree_sampler, correlation, self.gamma)
        self._fixed_degrees = None
        self._cached_sampler: tuple[IntArray, ChainSampler] | None = None
        if self.degree_sampler.is_fixed:
            self._fixed_degrees = degrees = self.degree_sampler.build_fixed_degrees()
            _check_graphical(schema, degrees, self.edge_counts)
            if correlation:
                tabulate_log_correlation(
                    correlation, np.unique(degrees[degrees > 0]), schema.edge_size
                )

    @cached_property
    def gamma(self) -> GammaNormalization | None:
        if self.correlation is None or not any(self.edge_counts):
            return None
        population = self.degree_sampler.populations[0]
        if isinstance(distribution := population.distribution, DegreePMF):
            rows = distribution.rows
            p = self.degree_sampler.compute_tilted_pmf(population, distribution)
        else:
            rows, p = compute_frequencies(distribution)
        return GammaNormalization(self.correlation, rows[:, 0], p, self.schema.edge_size)

    def sample_edges(self, rng: np.random.Generator) -> ChainResult:
        if self._hamiltonian is None:
            return self._sample_degrees_and_edges(self.correlation, self._sweeps, rng)[1]
        sweeps = self._hamiltonian_sweeps if self._sweeps is None else self._sweeps
        return self._hamiltonian.run(
            *self._sample_degrees_and_edges(self.correlation, None, rng), sweeps, rng
        )

    @cached_property
    def _hamiltonian_sweeps(self) -> int:
        """The default chain length. Its pilot run has a fixed seed, so no sample affects it."""
        assert self._hamiltonian is not None
        rng = np.random.default_rng(0)
        return self._hamiltonian.estimate_default_sweeps(
            *self._sample_degrees_and_edges(self.correlation, None, rng), rng
        )

    @cached_property
    def graphical_fraction(self) -> float:
        """The fraction of degree sequences that are graphical, estimated with a fixed seed."""
        if self._fixed_degrees is not None:
            return 1.0
        rng, num_feasible = np.random.default_rng(0), 0
        max_draws = _MAX_DRAWN_DEGREES / (self.degree_sampler.cost + _DRAW_OVERHEAD)
        for num_draws in range(1, int(max(max_draws, _MAX_DRAWS)) + 1):
            num_feasible += _is_possibly_feasible(self._sample_target(rng))
            if num_feasible == num_draws == _EARLY_STOP_DRAWS:
                break
        if not num_feasible:
            raise UnfeasibleError(
                f"the degree distribution is almost never graphical: all {num_draws:,} sampled "
                f"degree sequences of {self.schema.num_nodes:,} nodes were infeasible"
            )
        return num_feasible / num_draws

    def sample_degrees(self, rng: np.random.Generator) -> IntArray:
        if self._hamiltonian is None:
            return self._sample_degrees_and_edges(None, 0, rng)[0]
        return self.schema.compute_degrees(*self.sample_edges(rng).edges_by_type)

    def sample_edges_given(self, degrees: IntArray, rng: np.random.Generator) -> ChainResult:
        """Sample edges given ``degrees``. Their distribution is the same for both methods."""
        # Callers usually pass the same degrees repeatedly, and building their sampler can be slow.
        cached = self._cached_sampler
        if cached is None or cached[0] is not degrees:
            target = self._build_target(degrees, self.schema.count_edges(degrees))
            _check_graphical(self.schema, degrees, target.edge_counts)
            sweeps = None if self._hamiltonian else self._sweeps
            is_fixed = degrees is self._fixed_degrees
            target = _add_correlation(target, self.correlation)
            sampler = ChainSampler(target, sweeps, is_reused=is_fixed)
            cached = self._cached_sampler = degrees, sampler
        for _ in range(1 + _SEARCH_BUDGET // (1 + sum(self.edge_counts)) ** 2):
            with suppress(InitialStateError):
                return cached[1].sample_edges(rng)
        raise UnfeasibleError(
            f"the search found no structure with the degrees {_format_degrees(degrees)}, and there "
            "is probably none. For an observed network, use null_model, which starts from its edges"
        )

    def _sample_degrees_and_edges(
        self, correlation: Correlation | None, sweeps: int | None, rng: np.random.Generator
    ) -> tuple[IntArray, ChainResult]:
        if self._fixed_degrees is not None:
            return self._fixed_degrees, self.sample_edges_given(self._fixed_degrees, rng)
        return sample_until_graphical(
            self._sample_target, self.degree_sampler.cost, correlation, sweeps, rng
        )

    def _sample_target(self, rng: np.random.Generator) -> Target:
        degrees = self.degree_sampler.sample_degrees(rng)
        is_free = "free" in self.degree_sampler.edge_count_specs
        return self._build_target(
            degrees, self.schema.count_edges(degrees) if is_free else self.edge_counts
        )

    def _build_target(self, degrees: IntArray, edge_counts: list[int]) -> Target:
        return Target(self.schema, degrees, edge_counts, self.connectivity)


def sample_until_graphical(
    sample_target: Callable[[np.random.Generator], Target],
    cost_per_sample: float,
    correlation: Correlation | None,
    sweeps: int | None,
    rng: np.random.Generator,
) -> tuple[IntArray, ChainResult]:
    """Draw targets until a structure is found for one, and return its degrees and a sample.

    ``cost_per_sample`` is the cost of one call of ``sample_target``, in units of one degree.
    """
    remaining_draws, remaining_degrees = float(_MAX_DRAWS), float(_MAX_DRAWN_DEGREES)
    while remaining_draws > 0 or remaining_degrees > 0:
        target = sample_target(rng)
        schema, degrees, edge_counts = target.schema, target.degrees, target.edge_counts
        remaining_draws -= 1
        remaining_degrees -= cost_per_sample + _DRAW_OVERHEAD
        if not _is_possibly_feasible(target):
            continue
        check_chain_size(schema, sum(edge_counts))
        with suppress(InitialStateError):
            sampler = ChainSampler(_add_correlation(target, correlation), sweeps)
            return degrees, sampler.sample_edges(rng)
        cost_in_draws, cost_in_degrees = _estimate_failed_search_cost(sum(edge_counts))
        remaining_draws -= cost_in_draws
        remaining_degrees -= cost_in_degrees
    structure = "connected structure" if target.connectivity else "structure"
    if target.groups is not None or target.fixed_pairs is not None:
        raise UnfeasibleError(
            f"no sampled degree sequence is realizable as a {structure} under the groups or frozen "
            f"constraints; the last was {_format_degrees(degrees)}. Use fewer groups or frozen "
            "pairs, or preserve the observed degrees with the null model 'degrees'"
        )
    raise UnfeasibleError(
        f"sampled degree sequences are almost never realizable as a {structure} without self-loops "
        f"or parallel edges; the last was {_format_degrees(degrees)}. Lower k_max, or preserve "
        "observed degrees with fixed_degrees or the null model 'degrees'"
    )


def _add_correlation(target: Target, correlation: Correlation | None) -> Target:
    if correlation is None:
        return target
    table = build_correlation_table(correlation, target.degrees, target.schema.edge_size)
    return target.add_constraints(table)


def _is_possibly_feasible(target: Target) -> bool:
    """Test necessary conditions on ``target``. They are sufficient only for single-type graphs."""
    schema, degrees, edge_counts = target.schema, target.degrees, target.edge_counts
    if len(edge_counts) > 1 and has_type_conflict(degrees):
        return False
    if target.connectivity and sum(edge_counts) + len(target.fixed_edges) < schema.num_nodes - 1:
        return False
    return is_possibly_graphical(schema, degrees, edge_counts)


def check_edge_count_connectable(num_nodes: int, num_edges: int) -> None:
    if num_edges < num_nodes - 1:
        raise UnfeasibleError(
            f"connected=True requires at least {num_nodes - 1:,} edges for n={num_nodes}; "
            f"got {num_edges:,}. Increase the degrees or num_edges"
        )


def _estimate_failed_search_cost(num_edges: int) -> tuple[float, float]:
    """Return the approximate cost of a failed search, in sequences drawn and in degrees drawn."""
    cost_in_draws = 2 + num_edges / _SEARCH_EDGES_PER_DRAW
    num_swaps = 5 * num_edges**2  # every possible swap, a few times
    return cost_in_draws, min(num_swaps, _MAX_SEARCH_COST_FRACTION * _MAX_DRAWN_DEGREES)


def _check_graphical(schema: EdgeSchema, degrees: IntArray, edge_counts: list[int]) -> None:
    if not is_possibly_graphical(schema, degrees, edge_counts):
        raise UnfeasibleError(
            f"no structure has the degrees {_format_degrees(degrees)} without self-loops or "
            "parallel edges: the largest degrees need more neighbors than the other nodes provide"
        )


def _format_degrees(degrees: IntArray) -> str:
    """Format the largest degrees of each stub class for an error message."""
    texts = []
    for row in degrees[:_MAX_PRINTED_CLASSES]:
        descending = np.sort(row[row > 0])[::-1]
        text = ", ".join(map(str, descending[:_MAX_PRINTED_DEGREES]))
        texts.append(f"[{text}, ...]" if len(descending) > _MAX_PRINTED_DEGREES else f"[{text}]")
    return " and ".join(texts)
