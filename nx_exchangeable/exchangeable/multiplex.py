"""Multiplex networks: independent layers, or edges typed by their set of layers (multilinks)."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.edge_partition import EdgePartition, EdgeType, Multilink
from ..core.edge_schema import compute_max_degree
from ..core.errors import ParameterError
from ..core.network import Network, create_empty_edges
from ..core.validation import validate_boolean
from ..degrees.distributions import get_source_network, replace_degrees
from ..degrees.edge_counts import EdgeCountSpec, get_requested_edge_count, validate_edge_count_spec
from ..degrees.pmf import DegreeDistribution, count_degree_columns, parse_degree_distribution
from ..degrees.populations import Population
from .ensemble import ExchangeableEnsemble, validate_node_count
from .part_model import PartModel, SamplingMethod

if TYPE_CHECKING:
    from .probabilities import PartProbabilities


class MultiplexEnsemble(ExchangeableEnsemble):
    """The ensemble of :func:`exchangeable_multiplex`, which describes the arguments fully.

    Parameters
    ----------
    n : int
        The number of nodes.
    degree_distribution : list, mapping or degree distribution
        A distribution for each layer, one for each multilink type, or a joint distribution.
    multilinks : list of tuples, optional
        The multilink type of each column of a joint distribution.
    num_edges : list, mapping, "free" or None
        The number of edges of each layer or type.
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
    >>> nxe.MultiplexEnsemble(100, [{2: 1}, {4: 1}]).num_layers
    2
    """

    def __init__(
        self,
        n: int,
        degree_distribution: Any,
        *,
        multilinks: Sequence[Sequence[int]] | None = None,
        num_edges: EdgeCountSpec
        | Sequence[EdgeCountSpec]
        | Mapping[Multilink, EdgeCountSpec] = None,
        method: SamplingMethod = "switching",
        sweeps: int | None = None,
    ) -> None:
        n = validate_node_count("n", n)
        self._is_layered = isinstance(degree_distribution, list | tuple)
        self._multilinks, distributions = _parse_types_and_distributions(
            degree_distribution, multilinks, n
        )
        edge_count_specs = _parse_edge_count_specs(num_edges, self._multilinks)

        types = [EdgeType.from_multilink(multilink) for multilink in self._multilinks]
        # The edge types, distributions and edge count specs of each part.
        parts = [(types, distributions, edge_count_specs)]
        if self._is_layered:
            parts = [
                ([edge_type], [distribution], [spec])
                for edge_type, distribution, spec in zip(
                    types, distributions, edge_count_specs, strict=True
                )
            ]
        empty_network = Network(
            n,
            create_empty_edges(),
            layers=np.empty(0, np.int64),
            layer_labels=range(len(self._multilinks[0])),
        )
        partition = EdgePartition(empty_network, [part_types for part_types, _, _ in parts])
        models = [
            PartModel(
                schema,
                _build_populations(n, part_distributions, part_specs),
                part_specs,
                method,
                sweeps,
            )
            for schema, (_, part_distributions, part_specs) in zip(
                partition.schemas, parts, strict=True
            )
        ]
        super().__init__(partition, models)

    @property
    def num_layers(self) -> int:
        """The number of layers, empty ones included.

        Examples
        --------
        >>> nxe.MultiplexEnsemble(100, {(1, 0, 0): {2: 1}}).num_layers
        3
        """
        return len(self._multilinks[0])

    def _locate_edge_types(self) -> list[tuple[PartProbabilities, int]]:
        """Return the part of each type in ``_multilinks``, and the type's index in that part."""
        parts = self._model.part_probabilities
        return [(part, i) for part in parts for i in range(len(part.model.edge_counts))]

    @property
    def structural_cutoff(self) -> dict[Multilink, float]:
        """The cutoff of each multilink type. An independent layer has a key such as (0, 1, 0).

        Examples
        --------
        >>> nxe.MultiplexEnsemble(100, [{1: 1}, {4: 1}]).structural_cutoff
        {(1, 0): 10.0, (0, 1): 20.0}
        """
        cutoffs = [
            part.compute_structural_cutoff(type_index)
            for part, type_index in self._locate_edge_types()
        ]
        return dict(zip(self._multilinks, cutoffs, strict=True))

    def link_probability(
        self, *degrees: Any, multilink: Sequence[int] | None = None, sparse: bool = False
    ) -> Any:
        """Return the probability that a node pair has the type ``multilink``, by default any type.

        Parameters
        ----------
        *degrees : int or array_like
            The number of edges of that type at each of the two nodes.
        multilink : tuple, optional
            For independent layers, one layer, written as in ``structural_cutoff``. The result is
            the probability of an edge in that layer, regardless of the other layers.
        sparse : bool
            Whether to use Bianconi's formula, the only one for several multilink types.

        Returns
        -------
        float or numpy.ndarray
            The probability.

        Raises
        ------
        ParameterError
            If ``multilink`` is invalid, or ``degrees`` are passed without it. Without
            ``sparse``, also if there are several types and a degree exceeds its cutoff.

        Examples
        --------
        >>> nxe.MultiplexEnsemble(100, [{2: 1}, {4: 1}]).link_probability(4, 4, multilink=(0, 1))
        0.04...
        """
        type_locations, sparse = self._locate_edge_types(), validate_boolean("sparse", sparse)
        if multilink is None and len(type_locations) == 1:
            multilink = self._multilinks[0]
        if multilink is None:
            if degrees:
                raise ParameterError(
                    f"multilink must be one of {self._multilinks} if degrees are passed; got None"
                )
            probabilities = [
                part.compute_edge_probability((), sparse, i) for part, i in type_locations
            ]
            if self._is_layered:
                return 1 - math.prod(1 - p for p in probabilities)
            return sum(probabilities)
        (requested_type,) = _validate_multilinks("multilink", [multilink], self.num_layers)
        if requested_type in self._multilinks:
            part, type_index = type_locations[self._multilinks.index(requested_type)]
            return part.compute_edge_probability(degrees, sparse, type_index)
        if not self._is_layered:
            return 0.0
        if degrees:
            raise ParameterError(
                f"multilink must be a single layer, one of {self._multilinks}, if degrees are "
                f"passed for independent layers; got {multilink!r:.60}"
            )
        layers = [
            part
            for (part, _), is_present in zip(type_locations, requested_type, strict=True)
            if is_present
        ]
        return math.prod(part.compute_edge_probability((), sparse) for part in layers)


def _build_populations(
    n: int, distributions: Sequence[DegreeDistribution], edge_count_specs: Sequence[EdgeCountSpec]
) -> list[Population]:
    """Build the populations of a part with one distribution per type or one joint distribution."""
    num_columns = len(edge_count_specs) // len(distributions)
    requested_degree_sum = 2 * max(map(get_requested_edge_count, edge_count_specs))
    return [
        Population.from_distribution(
            distribution,
            range(n),
            range(i, i + num_columns),
            compute_max_degree(n),
            requested_degree_sum,
        )
        for i, distribution in enumerate(distributions)
    ]


def _parse_types_and_distributions(
    degree_distribution: Any, multilinks: Sequence[Sequence[int]] | None, n: int
) -> tuple[list[Multilink], list[DegreeDistribution]]:
    """Return the multilink types, and one distribution per type or one joint distribution."""
    is_layered = isinstance(degree_distribution, list | tuple)
    is_typed = isinstance(degree_distribution, Mapping) and not any(
        isinstance(value, Real) for value in degree_distribution.values()
    )
    if is_layered or is_typed:
        if multilinks is not None:
            raise ParameterError(
                "multilinks must be None unless degree_distribution is a joint distribution; "
                f"got {multilinks!r:.60}"
            )
        arguments = degree_distribution if is_layered else degree_distribution.values()
        distributions = [parse_degree_distribution(argument, n) for argument in arguments]
        layers = np.eye(len(distributions), dtype=int)
        keys = layers if is_layered else degree_distribution
        return _validate_multilinks("degree_distribution", keys), distributions

    distribution = parse_degree_distribution(degree_distribution, n)
    if (source := get_source_network(distribution)) and source.layers is not None:
        if source.directed:
            raise ParameterError(
                "degree_distribution must come from an undirected multiplex; got a directed one. "
                "Use null_model to randomize it"
            )
        if not len(source.edges):
            raise ParameterError(
                "degree_distribution comes from a multiplex with no edges other than self-loops, "
                "so it has no multilink types"
            )
        partition = EdgePartition.from_network(source)
        observed_types = [
            edge_type.to_multilink(len(source.layer_labels)) for edge_type in partition.edge_types
        ]
        (columns,) = partition.compute_degrees(source)
        types = _validate_multilinks(
            "multilinks",
            observed_types if multilinks is None else multilinks,
            len(observed_types[0]),
        )
        if missing := set(observed_types) - set(types):
            raise ParameterError(
                "multilinks must include every type of the observed multiplex; "
                f"got {multilinks!r:.60}, which omits {missing.pop()}"
            )
        columns_by_type = dict(zip(observed_types, columns, strict=True))
        zeros = np.zeros_like(columns[0])
        degrees = np.column_stack([columns_by_type.get(multilink, zeros) for multilink in types])
        return types, [replace_degrees(distribution, degrees)]
    if multilinks is None:
        num_columns = count_degree_columns(distribution)
        raise ParameterError(
            f"multilinks must give the type of each of the {num_columns} column(s) of "
            "degree_distribution, as in multilinks=[(1, 0), (0, 1), (1, 1)]; got None. For "
            "independent layers, pass a list with one distribution per layer"
        )
    return _validate_multilinks("multilinks", multilinks), [distribution]


def _validate_multilinks(
    name: str, multilinks: Any, num_layers: int | None = None
) -> list[Multilink]:
    multilinks = list(multilinks)
    types = [tuple(t) if hasattr(t, "__iter__") else (t, None) for t in multilinks]
    if not types:
        raise ParameterError(f"{name} must specify at least one layer or multilink type; got none")
    num_layers = num_layers or len(types[0])
    for value, multilink in zip(multilinks, types, strict=True):
        if len(multilink) != num_layers or not {1} <= set(multilink) <= {0, 1}:
            raise ParameterError(
                f"a multilink type in {name} must have a 0 or a 1 for every layer and at least "
                f"one 1, such as (1, 0); got {value!r:.60}"
            )
    if len(set(types)) < len(types):
        raise ParameterError(f"{name} must not contain a multilink type twice; got {types}")
    return [tuple(map(int, multilink)) for multilink in types]


def _parse_edge_count_specs(num_edges: Any, types: list[Multilink]) -> list[EdgeCountSpec]:
    if isinstance(num_edges, Mapping):
        if unknown := num_edges.keys() - types:
            raise ParameterError(
                f"the keys of num_edges must be among {types}; got {unknown.pop()!r:.60}"
            )
        values = [num_edges.get(multilink) for multilink in types]
    elif num_edges is None or isinstance(num_edges, str):
        values = [num_edges] * len(types)
    else:
        values = list(num_edges) if hasattr(num_edges, "__iter__") else [num_edges]
    if len(values) != len(types):
        raise ParameterError(
            f"num_edges must have a value for each of the {len(types)} layers or types; "
            f"got {num_edges!r:.60}"
        )
    return [validate_edge_count_spec("num_edges", value) for value in values]
