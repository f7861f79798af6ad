"""Networks whose degrees are drawn from those of an observed one."""

import numpy as np

from ..core.edge_partition import EdgePartition
from ..core.errors import ParameterError
from ..core.grouping import Classes, split_by_label
from ..core.network import TOP, BoolArray, IntArray, Network
from ..core.row_operations import find_unique_rows
from ..degrees.distributions import build_empirical_distribution
from ..degrees.pmf import DegreePMF
from ..degrees.populations import Population
from ..degrees.sequences import PooledDegreeSampler
from ..exchangeable.model import ExchangeableModel
from ..exchangeable.part_model import PartModel, sample_until_graphical
from ..model import Model
from ..sampler.chain import join_chain_results
from ..sampler.constraints import Connectivity
from ..sampler.target import Target
from .constraints import Constraints
from .exact_degrees import build_target
from .observed_data import ObservedData, ObservedDataModel


def build_degree_distribution_model(network: Network, sweeps: int | None) -> Model:
    """Build the exchangeable model with the edge counts and degree distribution of ``network``."""
    n, observed = network.num_nodes, network.drop_edges()
    num_top = None
    if network.node_sets is not None:
        num_top = int(np.count_nonzero(network.node_sets == TOP))
        network = network.order_top_nodes_first()
    partition = EdgePartition.from_network(network)
    parts = []
    for schema, part in zip(partition.schemas, partition.split_network(network), strict=True):
        degrees = schema.compute_degrees(*part)
        ranges = [(range(n), range(schema.num_stub_classes))]
        if num_top is not None:
            ranges = [(range(num_top), range(1)), (range(num_top, n), range(1, 2))]
        populations = []
        for nodes, classes in ranges:
            distribution = build_empirical_distribution(degrees[np.ix_(classes, nodes)].T)
            max_degree = int(degrees.max())
            populations.append(
                Population.from_distribution(distribution, nodes, classes, max_degree)
            )
        # With several types, None fixes the observed edge counts only where that is feasible.
        counts = part.edge_counts
        specs = [None] * len(counts) if len(counts) > 1 else counts
        parts.append(PartModel(schema, populations, specs, "switching", sweeps))
    model = ExchangeableModel(partition, parts)
    return ObservedDataModel(model, ObservedData.from_same_size(model.empty_network, observed))


class ConstrainedDegreeDistributionModel(Model):
    """Degrees drawn from the observed ones, and edges that meet some constraints.

    A *pool* is the nodes of one group and node set. Each node draws its degrees from those of its
    pool, conditioned on the pool's sums and on some allowed network having them. The network is
    then uniform among those. Degrees that a node could never have are removed from its
    distribution beforehand, which changes only the number of rejected draws.
    """

    def __init__(self, network: Network, constraints: Constraints) -> None:
        if not network.is_matrix_representable:
            raise ParameterError(
                "groups, connected and frozen are not supported with the null "
                f"'degree_distribution' for a {network.description}; omit them, or use 'degrees'"
            )
        self._partition = partition = EdgePartition.from_network(network)
        self._sweeps = constraints.sweeps
        self.empty_network, self.expected_num_edges = partition.empty_network, len(network.edges)
        (schema,), (part,) = partition.schemas, partition.split_network(network)
        self._observed_target = target = build_target(schema, part, network.directed, constraints)

        degrees, zeros = target.degrees, np.zeros(network.num_nodes, np.int64)
        node_sets = zeros if network.node_sets is None else zeros + (network.node_sets != TOP)
        groups = zeros if constraints.groups is None else constraints.groups
        pools = find_unique_rows(np.column_stack([groups, node_sets]))[1]
        bounds = _compute_degree_bounds(target, node_sets)
        # A population is a range of nodes, so degrees are drawn with the nodes in another order.
        order: list[int] = []
        self._pools = []
        for members in split_by_label(pools):
            pool_degrees = degrees[:, members]
            populations, nodes = _build_populations(pool_degrees.T, bounds[members], len(order))
            sums = dict(enumerate(pool_degrees.sum(axis=1).tolist()))
            self._pools.append(PooledDegreeSampler(populations, sums))
            order += members[nodes].tolist()
        self._inverse_order = np.argsort(order)

    def sample_network(self, rng: np.random.Generator) -> Network:
        cost = self._observed_target.degrees.size
        result = sample_until_graphical(self._sample_target, cost, None, self._sweeps, rng)[1]
        return join_chain_results(self._partition, [result])

    def _sample_target(self, rng: np.random.Generator) -> Target:
        degrees = np.empty_like(self._observed_target.degrees)
        for pool in self._pools:
            pool.sample_degrees_into(degrees, rng)
        return self._observed_target.replace_degrees(degrees.take(self._inverse_order, axis=1))


def _compute_degree_bounds(target: Target, node_sets: IntArray) -> IntArray:
    """Return a row for each node: its minimum degree sum, minimum degrees and maximum degrees."""
    schema, n = target.schema, target.schema.num_nodes
    num_partners = n - np.bincount(node_sets)[node_sets] if node_sets.any() else n - 1
    maximum = np.broadcast_to(num_partners, target.degrees.shape)
    if target.fixed_pairs is not None:
        maximum = maximum - schema.compute_degrees(target.fixed_pairs, [len(target.fixed_pairs)])
    fixed = schema.compute_degrees(target.fixed_edges, [len(target.fixed_edges)])
    minimum_sum = ~fixed.any(axis=0) & (target.connectivity == Connectivity.WEAK)
    minimum = (fixed == 0) & (target.connectivity == Connectivity.STRONG)
    return np.vstack([minimum_sum, minimum, maximum]).T


def _build_populations(
    degrees: IntArray, bounds: IntArray, start: int
) -> tuple[list[Population], IntArray]:
    """Group a pool's nodes by the rows of ``degrees`` that they may draw.

    Return the populations, whose node ranges begin at ``start``, and the nodes in that order.
    """
    rows, _, row_counts = Classes.from_keys(degrees)
    p, classes = row_counts / len(degrees), range(degrees.shape[1])
    pmf = DegreePMF(rows, np.log(p), p, p @ rows)
    distinct_bounds, bound_indices = find_unique_rows(bounds)
    is_allowed = np.array([_mask_rows_in_bounds(rows, each) for each in distinct_bounds])
    masks, mask_indices = np.unique(is_allowed, axis=0, return_inverse=True)
    members = split_by_label(mask_indices.ravel()[bound_indices])
    populations = []
    for mask, nodes in zip(masks, members, strict=True):
        node_range = range(start, start + len(nodes))
        populations.append(Population(node_range, classes, pmf.condition_on_rows(mask)))
        start += len(nodes)
    return populations, np.concatenate(members)


def _mask_rows_in_bounds(rows: IntArray, bounds: IntArray) -> BoolArray:
    minimum, maximum = bounds[1:].reshape(2, -1)
    is_within = ((minimum <= rows) & (rows <= maximum)).all(axis=1)
    return np.asarray(is_within & (rows.sum(axis=1) >= bounds[0]))
