"""Sample degree sequences from the degree distributions, conditioned on the edge counts.

The edge count of a type fixes the degree sum of each stub class that the type uses. The nodes of a
population are exchangeable, so only their degree histogram is sampled under those constraints (see
conditional_poisson.py), and the degrees are then assigned to the nodes in random order. A free edge
count is a weaker constraint: the sums of two stub classes must be equal, and the sum of a single
class must be divisible by the edge size.

A multiplex may have dozens of types, whose edge counts a sample from a joint distribution almost
never meets simultaneously. The counts that the user did not set are then left free.
"""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from .._kernels.stub_matching import draw_shuffled_stubs
from ..core.edge_schema import EdgeSchema, get_type_slices, has_two_stub_classes
from ..core.errors import ParameterError, UnfeasibleError
from ..core.network import FloatArray, IntArray
from ..core.random_state import create_rng
from .conditional_poisson import ConditionalPoissonSampler
from .distributions import compute_frequencies
from .edge_counts import EdgeCountSpec, compute_mean_edge_counts, select_edge_counts
from .importance_sampling import compute_proposal_pmf
from .log_probability import compute_sequence_log_prob
from .parity_poisson import ParityPoissonSampler
from .pmf import DegreePMF
from .populations import Population
from .tilting import tilt_rates

# Nodes per block, so that Ctrl-C is handled and the degree array is not copied.
_BLOCK_SIZE = 2**20
# A joint distribution with up to this many types has fixed default edge counts at any cost that
# conditional_poisson.py accepts. With more types, the cost must be within one of the budgets below.
_MAX_TYPES_WITHOUT_BUDGET = 3
_MIN_COST_BUDGET, _COST_BUDGET_PER_NODE = 5e6, 300
# Each free edge count doubles the attempts until all degree sums are even. Up to this many are
# handled by rejection; more if other counts are fixed, which parity_poisson.py enforces slowly.
_MAX_REJECTION_TYPES, _MAX_REJECTION_TYPES_WITH_FIXED = 3, 10
_MAX_DIVISIBILITY_ATTEMPTS = 50_000
# The number of Poisson counts that take as long as assigning and checking one degree.
_POISSON_COUNTS_PER_DEGREE = 10
# A floor on tilted probabilities, which keeps their logarithms finite.
_MIN_PROBABILITY = 1e-300
# In squared standard deviations. Closed forms need the exact tilted pmf, unlike the sampler.
_EXACT_TILT_TOLERANCE = 1e-12

#: A population whose degrees are not fixed, and the pmf that they are sampled from.
type _SampledPopulation = tuple[Population, DegreePMF]


class _LinearConstraint(NamedTuple):
    """The constraint that a linear combination of the classes' degree sums equals ``value``."""

    class_coefficients: dict[int, int]
    value: float


class _HistogramSampler(NamedTuple):
    """Populations that are sampled jointly, their constraints, and the sampler of their counts."""

    population_pmfs: list[_SampledPopulation]
    constraints: list[_LinearConstraint]
    count_sampler: ConditionalPoissonSampler | ParityPoissonSampler

    @classmethod
    def from_constraints(
        cls,
        population_pmfs: list[_SampledPopulation],
        constraints: list[_LinearConstraint],
        enforce_parity: bool,
    ) -> _HistogramSampler:
        system = _build_linear_system(population_pmfs, constraints)
        if enforce_parity:
            ((_, pmf),) = population_pmfs
            return cls(population_pmfs, constraints, ParityPoissonSampler(pmf.rows, *system))
        return cls(population_pmfs, constraints, ConditionalPoissonSampler(*system))


class DegreeSequenceSampler:
    """A sampler of the degrees of all nodes. Each stub class belongs to one population."""

    def __init__(
        self,
        schema: EdgeSchema,
        populations: Sequence[Population],
        specs: Sequence[EdgeCountSpec],
    ) -> None:
        self.schema, self.populations, self.edge_count_specs = schema, populations, specs
        self.edge_counts: list[int] = []
        #: Whether default edge counts were left free, because fixing them was not feasible.
        self.has_relaxed_edge_counts = False
        self._histogram_samplers: list[_HistogramSampler] = []
        #: For an importance sampler, tables whose ``log_p`` is the log weight of a node.
        self._log_weight_tables: list[_SampledPopulation] = []
        if len(schema.edge_types) > 1 and len(populations) == 1:
            (population,) = populations
            if isinstance(population.distribution, DegreePMF):
                self._prepare_joint_distribution((population, population.distribution))
                return
        # Edge types are independent unless a joint distribution couples them.
        type_indices = list(range(len(schema.edge_types)))
        groups = [type_indices] if len(populations) == 1 else [[i] for i in type_indices]
        for group in groups:
            edge_types = [schema.edge_types[i] for i in group]
            self._prepare_edge_types(edge_types, [specs[i] for i in group])

    def _prepare_joint_distribution(self, joint: _SampledPopulation) -> None:
        """Set up a joint distribution of several types, with fixed default counts if feasible."""
        edge_types = list(self.schema.edge_types)
        if None in self.edge_count_specs:
            if self._try_default_edge_counts(joint):
                return
            self.edge_count_specs = [
                "free" if spec is None else spec for spec in self.edge_count_specs
            ]
            self.has_relaxed_edge_counts, self.edge_counts, self._histogram_samplers = True, [], []
        num_free = self.edge_count_specs.count("free")
        is_all_free = num_free == len(edge_types)
        if num_free <= (_MAX_REJECTION_TYPES if is_all_free else _MAX_REJECTION_TYPES_WITH_FIXED):
            self._prepare_edge_types(edge_types, list(self.edge_count_specs))
        else:
            self.edge_counts = compute_mean_edge_counts(
                edge_types, self.populations, self.edge_count_specs
            )
            constraints = self._build_constraints(self.edge_count_specs)
            self._histogram_samplers = [
                _HistogramSampler.from_constraints([joint], constraints, enforce_parity=True)
            ]

    def _try_default_edge_counts(self, joint: _SampledPopulation) -> bool:
        """Set up ``joint`` with its default edge counts; return False if that is too expensive."""
        if self.edge_count_specs.count("free") > _MAX_REJECTION_TYPES_WITH_FIXED:
            return False
        budget = max(_MIN_COST_BUDGET, _COST_BUDGET_PER_NODE * self.schema.num_nodes)
        try:
            if len(self.schema.edge_types) > _MAX_TYPES_WITHOUT_BUDGET:
                # Estimate the cost at the expected sums first: the integer search may be slow.
                means = enumerate(joint[0].compute_mean_sums().tolist())
                constraints = [
                    _LinearConstraint({i: 1}, mean)
                    for i, mean in means
                    if self.edge_count_specs[i] != "free"
                ]
                system = _build_linear_system([joint], constraints)
                if ConditionalPoissonSampler(*system).cost > budget:
                    return False
            self._prepare_edge_types(list(self.schema.edge_types), list(self.edge_count_specs))
            # Counts that pass the lattice test may still be infeasible. Run a pilot if it is cheap.
            if (count_sampler := self._histogram_samplers[0].count_sampler).cost <= budget:
                count_sampler.sample_counts(create_rng(0))
        except ParameterError, UnfeasibleError:  # raised again if free edge counts also fail
            return False
        return True

    def _prepare_edge_types(
        self, edge_types: list[tuple[int, ...]], specs: list[EdgeCountSpec]
    ) -> None:
        """Select the edge counts of coupled ``edge_types``, and create their histogram samplers."""
        classes = set(chain(*edge_types))
        populations = [p for p in self.populations if classes.intersection(p.stub_classes)]
        edge_counts = select_edge_counts(edge_types, populations, specs)
        self.edge_counts += edge_counts
        sampled = [
            (p, p.distribution) for p in populations if isinstance(p.distribution, DegreePMF)
        ]
        if "free" not in specs:  # a degree cannot exceed the edge count
            sampled = [
                (population, pmf.truncate_degrees(max(edge_counts))) for population, pmf in sampled
            ]

        # Fixed degrees at one endpoint determine the edge count, even if it is "free".
        has_fixed_degrees = len(sampled) < len(populations)
        constraints: list[_LinearConstraint] = []
        for stub_classes, spec, edge_count in zip(edge_types, specs, edge_counts, strict=True):
            if spec != "free" or has_fixed_degrees:
                constraints += _build_edge_count_constraints(stub_classes, edge_count)
            elif has_two_stub_classes(stub_classes):
                constraints.append(_LinearConstraint({stub_classes[0]: 1, stub_classes[1]: -1}, 0))
        # Populations whose degree sums must be equal are sampled as one histogram.
        must_balance = any(len(coefficients) > 1 for coefficients, _ in constraints)
        groups = [sampled] if must_balance else [[entry] for entry in sampled]
        for group in groups:
            sampler = _HistogramSampler.from_constraints(group, constraints, enforce_parity=False)
            self._histogram_samplers.append(sampler)

    def build_importance_sampler(self, num_sampled_nodes: int) -> DegreeSequenceSampler:
        """Return a copy that samples the proposal of importance_sampling.py.

        ``num_sampled_nodes`` is the sum of that property over all the samplers of the model.
        """
        proposal = copy(self)
        proposal._histogram_samplers, proposal._log_weight_tables = [], []
        for population_pmfs, constraints, count_sampler in self._histogram_samplers:
            proposal_pmfs: list[_SampledPopulation] = []
            for population, pmf in population_pmfs:
                # The tilted pmf gives the same samples, and determines which hubs are rare.
                p = np.maximum(self.compute_tilted_pmf(population, pmf), _MIN_PROBABILITY)
                q = compute_proposal_pmf(pmf.rows, p, num_sampled_nodes)
                proposal_pmfs.append((population, replace(pmf, p=q, log_p=np.log(q))))
                proposal._log_weight_tables.append((population, replace(pmf, log_p=np.log(p / q))))
            enforce_parity = isinstance(count_sampler, ParityPoissonSampler)
            proposal._histogram_samplers.append(
                _HistogramSampler.from_constraints(proposal_pmfs, constraints, enforce_parity)
            )
        return proposal

    def compute_importance_weight(self, degrees: IntArray) -> float:
        """Compute the importance weight of ``degrees``; 1 unless this is an importance sampler."""
        return math.prod(
            math.exp(pmf.get_log_probabilities(degrees[population.array_slices].T).sum())
            for population, pmf in self._log_weight_tables
        )

    @property
    def num_sampled_nodes(self) -> int:
        """The total size of the populations whose degrees are not fixed."""
        return sum(len(p.nodes) for p in self.populations if isinstance(p.distribution, DegreePMF))

    @property
    def is_fixed(self) -> bool:
        """Whether every sample has the same degrees."""
        return not self._histogram_samplers

    @property
    def has_one_histogram(self) -> bool:
        """Whether the edge counts determine the degrees up to a permutation of the nodes."""
        count_samplers = [count_sampler for *_, count_sampler in self._histogram_samplers]
        return all(
            isinstance(c, ConditionalPoissonSampler) and c.is_determined for c in count_samplers
        )

    @property
    def cost(self) -> float:
        """The estimated cost of a sample, in units of assigning and checking one degree."""
        parity_cost = sum(
            count_sampler.cost
            for *_, count_sampler in self._histogram_samplers
            if isinstance(count_sampler, ParityPoissonSampler)
        )
        num_degrees = self.schema.num_stub_classes * self.schema.num_nodes
        return num_degrees + parity_cost / _POISSON_COUNTS_PER_DEGREE

    def build_fixed_degrees(self) -> IntArray:
        """Return a (classes, nodes) array with the fixed degrees, and zeros elsewhere."""
        degrees = np.zeros((self.schema.num_stub_classes, self.schema.num_nodes), np.int64)
        for population in self.populations:
            if not isinstance(population.distribution, DegreePMF):
                degrees[population.array_slices] = population.distribution.T
        return degrees

    def sample_degrees(self, rng: np.random.Generator) -> IntArray:
        """Sample a (classes, nodes) array of all the degrees."""
        degrees = self.build_fixed_degrees()
        for population_pmfs, _, count_sampler in self._histogram_samplers:
            counts = self._sample_divisible_counts(population_pmfs[0], count_sampler, rng)
            _assign_degrees(population_pmfs, counts, degrees, rng)
        return degrees

    def _sample_divisible_counts(
        self,
        sampled: _SampledPopulation,
        count_sampler: ConditionalPoissonSampler | ParityPoissonSampler,
        rng: np.random.Generator,
    ) -> IntArray:
        """Sample a histogram whose degree sums are divisible by the edge size.

        This needs rejection only if an edge count is free.
        """
        population, pmf = sampled
        if "free" not in self.edge_count_specs or has_two_stub_classes(self.schema.edge_types[0]):
            return count_sampler.sample_counts(rng)
        for _ in range(_MAX_DIVISIBILITY_ATTEMPTS):
            counts = count_sampler.sample_counts(rng)
            remainders = counts @ pmf.rows % self.schema.edge_size
            if not remainders.any():
                return counts
        raise UnfeasibleError(
            f"the {len(population.stub_classes)} degree sum(s) of the degree distribution are "
            f"almost never all divisible by the edge size {self.schema.edge_size}; pass a fixed "
            "edge count instead of 'free', or use fixed_degrees"
        )

    def compute_log_probability(self, degrees: IntArray) -> float:
        """Compute the log probability that `sample_degrees` returns ``degrees``."""
        if any(p.compute_log_probability(degrees) == -math.inf for p in self.populations):
            return -math.inf
        result = 0.0
        for population_pmfs, constraints, _ in self._histogram_samplers:
            terms, target, _ = system = _build_linear_system(population_pmfs, constraints)
            counts = np.concatenate(
                [
                    np.bincount(
                        pmf.find_row_indices(degrees[population.array_slices].T),
                        minlength=len(pmf.rows),
                    )
                    for population, pmf in population_pmfs
                ]
            )
            if (terms @ counts != target).any():
                return -math.inf
            # The degree sum of an unconstrained class must still be divisible by the edge size.
            population, pmf = population_pmfs[0]
            is_free = [
                all(c not in coefficients for coefficients, _ in constraints)
                for c in population.stub_classes
            ]
            divisible_terms = pmf.rows.T[is_free] if any(is_free) else terms[:0]
            result += compute_sequence_log_prob(
                system, len(population_pmfs), counts, divisible_terms, self.schema.edge_size
            )
        return result

    def compute_mean_histograms(self) -> list[tuple[Population, IntArray, FloatArray]]:
        """Return each population, its degree vectors, and their approximate expected node counts.

        The counts are conditioned on all the edge counts.
        """
        populations = self.populations
        if self.is_fixed:  # the joint degree vector of every node is known
            nodes, classes = range(self.schema.num_nodes), range(self.schema.num_stub_classes)
            populations = [Population(nodes, classes, self.build_fixed_degrees().T)]
        histograms = []
        for population in populations:
            if isinstance(population.distribution, DegreePMF):
                rows = population.distribution.rows
                p = self.compute_tilted_pmf(population, population.distribution, self.edge_counts)
            else:
                rows, p = compute_frequencies(population.distribution)
            histograms.append((population, rows, p * len(population.nodes)))
        return histograms

    def compute_tilted_pmf(
        self,
        population: Population,
        pmf: DegreePMF,
        edge_counts: Sequence[EdgeCountSpec] | None = None,
    ) -> FloatArray:
        """Compute the large-n limit of ``pmf`` given ``edge_counts``, by default those requested.

        An edge count away from its mean tilts p(k) into p(k) exp(θk), with θ chosen to match it.
        """
        system = _build_linear_system(
            [(population, pmf)], self._build_constraints(edge_counts or self.edge_count_specs)
        )
        rates = np.exp(tilt_rates(*system, _EXACT_TILT_TOLERANCE)[0])
        return np.asarray(rates / rates.sum())

    def _build_constraints(self, edge_counts: Sequence[EdgeCountSpec]) -> list[_LinearConstraint]:
        """Build the constraints for the entries of ``edge_counts`` that are integers."""
        constraints: list[_LinearConstraint] = []
        for stub_classes, edge_count in zip(self.schema.edge_types, edge_counts, strict=True):
            if isinstance(edge_count, int):
                constraints += _build_edge_count_constraints(stub_classes, edge_count)
        return constraints


class PooledDegreeSampler:
    """A sampler for populations whose pooled degrees have a given sum in each stub class."""

    def __init__(self, populations: Sequence[Population], degree_sums: dict[int, int]) -> None:
        population_pmfs = [
            (p, p.distribution) for p in populations if isinstance(p.distribution, DegreePMF)
        ]
        constraints = [
            _LinearConstraint({stub_class: 1}, value) for stub_class, value in degree_sums.items()
        ]
        self._histogram_sampler = _HistogramSampler.from_constraints(
            population_pmfs, constraints, enforce_parity=False
        )

    def sample_degrees_into(self, degrees: IntArray, rng: np.random.Generator) -> None:
        population_pmfs, _, count_sampler = self._histogram_sampler
        _assign_degrees(population_pmfs, count_sampler.sample_counts(rng), degrees, rng)


def _assign_degrees(
    population_pmfs: list[_SampledPopulation],
    counts: IntArray,
    degrees: IntArray,
    rng: np.random.Generator,
) -> None:
    """Expand the histogram ``counts`` into ``degrees``, shuffled within each population."""
    start = 0
    for population, pmf in population_pmfs:
        rows = draw_shuffled_stubs(counts[start : start + len(pmf.rows)], rng)
        for block_start in range(0, len(rows), _BLOCK_SIZE):
            block = slice(block_start, block_start + _BLOCK_SIZE)
            degrees[population.array_slices][:, block] = pmf.rows.T.take(rows[block], axis=1)
        start += len(pmf.rows)


def _build_edge_count_constraints(
    stub_classes: tuple[int, ...], edge_count: int
) -> list[_LinearConstraint]:
    """Build the degree-sum constraints of ``edge_count`` edges with these ``stub_classes``."""
    return [
        _LinearConstraint({stub_class: 1}, edge_count * stub_classes.count(stub_class))
        for stub_class in sorted(set(stub_classes))
    ]


def _build_linear_system(
    population_pmfs: list[_SampledPopulation], constraints: list[_LinearConstraint]
) -> tuple[IntArray, IntArray, FloatArray]:
    """Return the terms, target and log rates of the populations' concatenated pmf rows.

    The first equations count the nodes of each population. The others are the ``constraints`` that
    involve their stub classes.
    """
    populations = [population for population, _ in population_pmfs]
    classes = {stub_class for population in populations for stub_class in population.stub_classes}
    constraints = [c for c in constraints if not classes.isdisjoint(c.class_coefficients)]
    row_slices = get_type_slices([len(pmf.rows) for _, pmf in population_pmfs])
    terms = np.zeros((len(populations) + len(constraints), row_slices[-1].stop), np.int64)
    log_rates = np.empty(row_slices[-1].stop)
    for index, (population, pmf) in enumerate(population_pmfs):
        rows = row_slices[index]
        terms[index, rows] = 1
        log_rates[rows] = pmf.log_p + np.log(len(population.nodes))
        for equation, (coefficients, _) in zip(terms[len(populations) :], constraints, strict=True):
            for stub_class in coefficients.keys() & population.stub_classes:
                degrees = pmf.rows[:, stub_class - population.stub_classes.start]
                equation[rows] += coefficients[stub_class] * degrees
    node_counts = [len(population.nodes) for population in populations]
    sums: IntArray = np.array(node_counts + [value for _, value in constraints], np.int64)
    return terms, sums, log_rates
