"""Simplicial complexes, with simplices of one dimension or of several."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from .._kernels.chain import MAX_EDGE_SIZE
from ..core.edge_partition import EdgePartition, EdgeType
from ..core.edge_schema import compute_max_degree
from ..core.errors import ParameterError
from ..core.network import Network, create_empty_edges
from ..core.validation import validate_integer
from ..degrees.distributions import get_source_network, replace_degrees
from ..degrees.edge_counts import EdgeCountSpec, get_requested_edge_count, validate_edge_count_spec
from ..degrees.pmf import DEFAULT_MAX_DEGREE_RATIO, DegreeDistribution, parse_degree_distribution
from ..degrees.populations import Population
from ..sampler.correlation import Correlation
from .ensemble import ExchangeableEnsemble, validate_node_count
from .part_model import PartModel, SamplingMethod

if TYPE_CHECKING:
    from .probabilities import PartProbabilities

# The maximum degree is a binomial coefficient, which can overflow the int64 degree tables.
_MAX_DEGREE = 2**62
_SEQUENCE_TYPES = list, tuple, range, np.ndarray


class SimplicialEnsemble(ExchangeableEnsemble):
    """The ensemble of :func:`exchangeable_simplicial_complex`, which describes the arguments.

    Parameters
    ----------
    n : int
        The number of nodes.
    degree_distribution : degree distribution or list
        The distribution of a node's number of top simplices.
    dimension : int or list
        A top simplex has ``dimension + 1`` nodes. With a list, the other lists follow its order.
    correlation : callable or list, optional
        Q, the weight of a simplex as a function of the degrees of its nodes.
    num_simplices : int, "free", None or list
        The number of top simplices.
    method : "switching" or "hamiltonian"
        Whether to sample the exact distribution or run Bianconi's Metropolis-Hastings chain.
    sweeps : int, optional
        The length of the chain.

    Raises
    ------
    ParameterError
        If an argument is invalid, or a sample would exceed the size limits.
    UnfeasibleError
        If no structure satisfies the arguments.

    References
    ----------
    G. Bianconi, "Statistical physics of exchangeable sparse simple networks, multiplex networks,
    and simplicial complexes", Phys. Rev. E 105, 034310 (2022).

    Examples
    --------
    >>> len(nxe.simplices(nxe.SimplicialEnsemble(30, {2: 1}).sample(seed=1)))
    20
    """

    def __init__(
        self,
        n: int,
        degree_distribution: Any,
        dimension: int | Sequence[int] = 2,
        *,
        correlation: Correlation | Sequence[Correlation | None] | None = None,
        num_simplices: EdgeCountSpec | Sequence[EdgeCountSpec] = None,
        method: SamplingMethod = "switching",
        sweeps: int | None = None,
    ) -> None:
        n = validate_node_count("n", n)
        self._has_dimension_list = isinstance(dimension, _SEQUENCE_TYPES)
        sizes = _parse_simplex_sizes(dimension)
        if len(sizes) > 1 and isinstance(num_simplices, Real):
            raise ParameterError(
                "num_simplices must be a list with a count for each dimension in "
                f"dimension={dimension!r:.60}; got {num_simplices!r:.60}"
            )
        arguments = {
            "degree_distribution": degree_distribution,
            "correlation": correlation,
            "num_simplices": num_simplices,
        }
        columns = [
            self._broadcast_argument(name, value, sizes) for name, value in arguments.items()
        ]
        # Sorted by size, so that a seeded sample does not depend on the order of the lists.
        by_size = sorted(zip(sizes, *columns, strict=True), key=lambda row: row[0])
        empty_network = Network(n, create_empty_edges(max(sizes)), is_complex=True)
        partition = EdgePartition(empty_network, [[EdgeType(size)] for size in sorted(sizes)])
        parts = []
        for schema, (size, distribution, part_correlation, simplex_count) in zip(
            partition.schemas, by_size, strict=True
        ):
            edge_count_spec = validate_edge_count_spec("num_simplices", simplex_count)
            distribution = _select_simplex_size(
                parse_degree_distribution(distribution, n), size, sizes
            )
            population = _build_population(distribution, n, size, edge_count_spec)
            parts.append(
                PartModel(schema, [population], [edge_count_spec], method, sweeps, part_correlation)
            )
        super().__init__(partition, parts)

    def _broadcast_argument(self, name: str, value: Any, sizes: list[int]) -> list[Any]:
        """Return the value of the argument ``name`` for each size, repeating a single value."""
        is_sequence = isinstance(value, _SEQUENCE_TYPES)
        if is_sequence and self._has_dimension_list and len(value) == len(sizes):
            return list(value)
        if is_sequence and (self._has_dimension_list or not all(map(np.isscalar, value))):
            dimension = [size - 1 for size in sizes] if self._has_dimension_list else sizes[0] - 1
            raise ParameterError(
                f"{name} has {len(value)} values, so dimension must be a list of the same length, "
                f"as in dimension=[1, 2]; got {dimension}"
            )
        return [value] * len(sizes)

    @property
    def structural_cutoff(self) -> Any:
        """The degree at which Bianconi's formula reaches 1; a dict if ``dimension`` is a list.

        Examples
        --------
        >>> nxe.SimplicialEnsemble(100, [{4: 1}, {3: 1}], [1, 2]).structural_cutoff[1]
        20.0
        """
        cutoffs = {
            size - 1: part.compute_structural_cutoff()
            for size, part in self._get_parts_by_size().items()
        }
        return cutoffs if self._has_dimension_list else cutoffs.popitem()[1]

    def _get_parts_by_size(self) -> dict[int, PartProbabilities]:
        return {part.model.schema.edge_size: part for part in self._model.part_probabilities}

    def _select_part(self, degrees: Sequence[Any]) -> PartProbabilities:
        by_size = self._get_parts_by_size()
        if len(by_size) > 1 and len(degrees) not in by_size:
            raise TypeError(
                "degrees must have one value for each node of a simplex, so its length must be in "
                f"{list(by_size)}; got {len(degrees)}"
            )
        return by_size.get(len(degrees), self._model.part_probabilities[0])


def _parse_simplex_sizes(dimension: Any) -> list[int]:
    dimensions = list(dimension) if isinstance(dimension, _SEQUENCE_TYPES) else [dimension]
    sizes = [validate_integer("dimension", value, 1) + 1 for value in dimensions]
    if not sizes or len(set(sizes)) < len(sizes):
        raise ParameterError(
            f"dimension must contain one or more distinct integers; got {dimensions!r:.60}"
        )
    if max(sizes) > MAX_EDGE_SIZE:
        raise ParameterError(
            f"dimension must not exceed the limit of {MAX_EDGE_SIZE - 1}; got {max(sizes) - 1}"
        )
    return sizes


def _format_dimensions(sizes: Iterable[int]) -> str:
    dimensions = [size - 1 for size in sizes]
    return str(dimensions if len(dimensions) > 1 else dimensions[0])


def _select_simplex_size(
    distribution: DegreeDistribution, size: int, sizes: list[int]
) -> DegreeDistribution:
    """If ``distribution`` was read from a complex, restrict it to simplices of ``size`` nodes."""
    source = get_source_network(distribution)
    if source is None or not source.is_complex:
        return distribution
    by_size = source.group_edges_by_size()
    if size not in by_size or not by_size.keys() <= set(sizes):
        raise ParameterError(
            "dimension must match the observed complex, which has dimension "
            f"{_format_dimensions(by_size)}; got {_format_dimensions(sizes)}"
        )
    return replace_degrees(
        distribution, np.bincount(by_size[size].ravel(), minlength=source.num_nodes)
    )


def _build_population(
    distribution: DegreeDistribution, n: int, size: int, edge_count_spec: EdgeCountSpec
) -> Population:
    max_degree = min(compute_max_degree(n, size), _MAX_DEGREE)
    max_degree_ratio = DEFAULT_MAX_DEGREE_RATIO if edge_count_spec == "free" else 1 / size
    return Population.from_distribution(
        distribution,
        range(n),
        range(1),
        max_degree,
        get_requested_edge_count(edge_count_spec) * size,
        max_degree_ratio,
    )
