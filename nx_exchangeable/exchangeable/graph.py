"""Simple graphs, undirected or directed."""

from dataclasses import replace
from typing import Any

from ..core.edge_partition import EdgePartition, EdgeType
from ..core.edge_schema import compute_max_degree
from ..core.errors import ParameterError, UnfeasibleError
from ..core.network import Network, create_empty_edges
from ..core.validation import validate_boolean
from ..degrees.edge_counts import EdgeCountSpec, get_requested_edge_count, validate_edge_count_spec
from ..degrees.pmf import DegreePMF, count_degree_columns, parse_degree_distribution
from ..degrees.populations import Population
from ..sampler.correlation import Correlation
from .ensemble import ExchangeableEnsemble, validate_node_count
from .part_model import PartModel, SamplingMethod, check_edge_count_connectable


class GraphEnsemble(ExchangeableEnsemble):
    """The ensemble of :func:`exchangeable_graph`, which describes the arguments fully.

    Parameters
    ----------
    n : int
        The number of nodes.
    degree_distribution : degree distribution
        For a digraph, it may also be a joint distribution or a pair of distributions.
    directed : bool
        Whether edges are directed.
    connected : bool
        Whether every sample is connected. Undirected only.
    correlation : callable, optional
        Q(k, k'), the weight of an edge between nodes of degrees k and k'.
    num_edges : int, "free" or None
        The number of edges.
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
    >>> ensemble = nxe.GraphEnsemble(1000, {2: 0.5, 6: 0.5})
    >>> [G.number_of_edges() for G in ensemble.samples(3, seed=1)]
    [2000, 2000, 2000]
    >>> round(ensemble.link_probability(2, 6), 4)
    0.003
    """

    def __init__(
        self,
        n: int,
        degree_distribution: Any,
        *,
        directed: bool = False,
        connected: bool = False,
        correlation: Correlation | None = None,
        num_edges: EdgeCountSpec = None,
        method: SamplingMethod = "switching",
        sweeps: int | None = None,
    ) -> None:
        n = validate_node_count("n", n)
        edge_count_spec = validate_edge_count_spec("num_edges", num_edges)
        partition = EdgePartition(
            Network(n, create_empty_edges(), validate_boolean("directed", directed)), [[EdgeType()]]
        )
        if validate_boolean("connected", connected) and (directed or method == "hamiltonian"):
            option = "directed=True" if directed else "method='hamiltonian'"
            raise ParameterError(f"connected=True is not supported with {option}")
        if not directed:
            distributions = [(parse_degree_distribution(degree_distribution, n), range(1))]
        elif correlation is not None:
            raise ParameterError(
                "correlation requires an undirected graph; "
                f"got correlation={correlation!r:.60} with directed=True"
            )
        else:
            distributions = _parse_directed_distributions(degree_distribution, n)
        requested_degree_sum = get_requested_edge_count(edge_count_spec) * (1 if directed else 2)
        populations = [
            Population.from_distribution(
                distribution, range(n), stub_classes, compute_max_degree(n), requested_degree_sum
            )
            for distribution, stub_classes in distributions
        ]
        connected = connected and n > 1  # a single node is connected without edges
        if connected:
            populations = [_exclude_isolated_nodes(populations[0], edge_count_spec)]
        schema = partition.schemas[0]
        part = PartModel(
            schema, populations, [edge_count_spec], method, sweeps, correlation, connected
        )
        super().__init__(partition, [part])


def _exclude_isolated_nodes(population: Population, edge_count_spec: EdgeCountSpec) -> Population:
    """Condition on degree > 0. The default edge count remains that of the original distribution."""
    distribution, n = population.distribution, len(population.nodes)
    if not isinstance(distribution, DegreePMF):
        if not distribution.all():
            raise UnfeasibleError(
                "connected=True requires every degree to be >= 1; "
                f"degree_distribution gives node {distribution.argmin()} degree 0"
            )
        return population
    if not distribution.rows.any():
        raise UnfeasibleError(
            "connected=True requires every degree to be >= 1; "
            "degree_distribution gives every node degree 0"
        )
    if edge_count_spec != "free":
        num_edges = edge_count_spec
        if num_edges is None:
            num_edges = round(population.compute_mean_sums()[0] / 2)
        check_edge_count_connectable(n, num_edges)
    conditioned = distribution.condition_on_rows(distribution.rows[:, 0] > 0)
    if edge_count_spec == "free":
        conditioned = replace(conditioned, mean=conditioned.p @ conditioned.rows)
    return replace(population, distribution=conditioned)


def _parse_directed_distributions(degree_distribution: Any, n: int) -> list[tuple[Any, range]]:
    """Return the in-degree and out-degree distributions, each with the stub classes it covers."""
    if isinstance(degree_distribution, tuple | list) and len(degree_distribution) == 2:
        return [
            (parse_degree_distribution(marginal, n), range(i, i + 1))
            for i, marginal in enumerate(degree_distribution)
        ]
    distribution = parse_degree_distribution(degree_distribution, n)
    if count_degree_columns(distribution) == 1:
        return [(distribution, range(1)), (distribution, range(1, 2))]
    return [(distribution, range(2))]
