"""Bipartite graphs."""

from typing import Any

import numpy as np

from ..core.edge_partition import EdgePartition, EdgeType, compute_degree_sequences
from ..core.edge_schema import EdgeSchema
from ..core.errors import ParameterError
from ..core.limits import MAX_NODES, check_size
from ..core.network import BOTTOM, TOP, Network, create_empty_edges
from ..degrees.distributions import FixedDegrees, get_source_network, replace_degrees
from ..degrees.edge_counts import EdgeCountSpec, get_requested_edge_count, validate_edge_count_spec
from ..degrees.pmf import DegreeDistribution, ParametricDistribution, parse_degree_distribution
from ..degrees.populations import Population
from .ensemble import ExchangeableEnsemble, validate_node_count
from .part_model import PartModel, SamplingMethod

# With a cutoff such as √m, m converges in a few iterations; rounding may then make it alternate.
_MAX_ITERATIONS = 50


class BipartiteEnsemble(ExchangeableEnsemble):
    """The ensemble of :func:`exchangeable_bipartite`, which describes the arguments fully.

    Parameters
    ----------
    n : int
        The number of top nodes.
    m : int or None
        The number of bottom nodes. If None, it is chosen so that the expected degree sums agree.
    top_distribution, bottom_distribution : degree distribution
        The degree distribution of each node set.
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
    >>> nxe.BipartiteEnsemble(30, None, {2: 1}, {3: 1}).num_nodes
    50
    """

    def __init__(
        self,
        n: int,
        m: int | None,
        top_distribution: Any,
        bottom_distribution: Any,
        *,
        num_edges: EdgeCountSpec = None,
        method: SamplingMethod = "switching",
        sweeps: int | None = None,
    ) -> None:
        n = validate_node_count("n", n)
        edge_count_spec = validate_edge_count_spec("num_edges", num_edges)
        m = None if m is None else validate_node_count("m", m)
        top = _select_node_set(parse_degree_distribution(top_distribution, n), "top")
        bottom = _select_node_set(parse_degree_distribution(bottom_distribution, m), "bottom")
        requested_edge_count = get_requested_edge_count(edge_count_spec)
        if m is None:
            m = _infer_bottom_size(n, top, bottom, requested_edge_count)
        check_size(n + m)
        populations = [
            Population.from_distribution(top, range(n), range(1), m, requested_edge_count),
            Population.from_distribution(
                bottom, range(n, n + m), range(1, 2), n, requested_edge_count
            ),
        ]
        # Built first, because it rejects sizes at which node_sets would not fit in memory.
        schema = EdgeSchema.create_bipartite(n + m)
        part = PartModel(schema, populations, [edge_count_spec], method, sweeps)
        node_sets = np.array([TOP, BOTTOM], np.int8).repeat([n, m])
        empty_network = Network(n + m, create_empty_edges(), node_sets=node_sets)
        super().__init__(EdgePartition(empty_network, [[EdgeType()]]), [part])


def _select_node_set(distribution: DegreeDistribution, node_set: str) -> DegreeDistribution:
    """If ``distribution`` was read from a bipartite graph, restrict it to ``node_set``."""
    source = get_source_network(distribution)
    if source is None or source.node_sets is None or source.directed:
        return distribution
    return replace_degrees(distribution, compute_degree_sequences(source)[node_set])


def _infer_bottom_size(
    n: int, top: DegreeDistribution, bottom: DegreeDistribution, requested_edge_count: int
) -> int:
    """Return the m at which the expected degree sums agree. A degree cutoff may depend on m."""
    if isinstance(bottom, FixedDegrees):
        return len(bottom.observed.degrees)
    # The initial m is large enough that neither distribution's cutoff leaves its support empty.
    min_degrees = [
        distribution.get_support(n)[0]
        for distribution in (top, bottom)
        if isinstance(distribution, ParametricDistribution)
    ]
    m = max(n, 1, *(int(degree) ** 2 for degree in min_degrees))
    for _ in range(_MAX_ITERATIONS):
        max_degree = m if isinstance(top, ParametricDistribution) else MAX_NODES
        edge_count = requested_edge_count or _compute_mean_degree_sum(top, n, max_degree)
        if not edge_count:
            return 0
        bottom_degree_sum = _compute_mean_degree_sum(bottom, m, n)
        if not bottom_degree_sum:
            raise ParameterError("m=None requires a bottom_distribution with mean > 0; got mean 0")
        previous_m, m = m, max(1, round(m * edge_count / bottom_degree_sum))
        check_size(m)
        if m == previous_m:
            break
    return m


def _compute_mean_degree_sum(
    distribution: DegreeDistribution, num_nodes: int, max_degree: int
) -> float:
    population = Population.from_distribution(distribution, range(num_nodes), range(1), max_degree)
    return float(population.compute_mean_sums()[0])
