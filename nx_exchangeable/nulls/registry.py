"""The named null models.

A null has three independent parts. Its `EdgePartition` and groups say which stubs may be swapped,
its other constraints which states are allowed, and its attribute sampler how weights are assigned.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .._kernels.chain import MAX_EDGE_SIZE
from ..core.edge_partition import EdgePartition
from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from ..core.row_operations import find_unique_rows
from ..model import Model
from ..sampler.constraints import Constraint, GroupDegrees, TriangleCensus
from .constraints import Constraints
from .degree_distribution import ConstrainedDegreeDistributionModel, build_degree_distribution_model
from .edge_attributes import EdgeAttributeSampler
from .exact_degrees import ExactDegreesModel
from .integer_strengths import build_integer_strength_model
from .strength_annealing import StrengthAnnealer

_CHAIN_OPTIONS = "groups", "connected", "frozen", "sweeps"


class NullModelSpec(NamedTuple):
    supports_network: Callable[[Network], bool]
    #: Takes the simplified network without its fixed edges.
    build_model: Callable[[Network, Constraints], Model]
    supported_options: tuple[str, ...] = _CHAIN_OPTIONS
    build_attribute_sampler: Callable[[Network], EdgeAttributeSampler] = EdgeAttributeSampler
    runs_chain: bool = True
    supports_unknown_pairs: bool = True
    #: Whether a test samples from one of the null's own samples (Besag and Clifford, 1989).
    restarts_from_sample: bool = True
    #: Why its p-values are approximate, if they are. Only the result's notes use this.
    approximation_reason: str | None = None
    needs_weights: bool = False
    #: Whether the multiplicity of an unweighted edge is its weight.
    counts_parallel_edges: bool = False
    #: Whether positive, zero and negative edges are separate layers.
    splits_signs: bool = False
    #: Whether two opposite arcs move as one edge.
    merges_mutual_arcs: bool = False
    #: The options with which its model has a ``log_probability``; None if it never has.
    log_probability_options: tuple[str, ...] | None = None


class FixedTopologyModel(Model):
    """Every sample has the observed edges."""

    def __init__(self, network: Network) -> None:
        self._network = replace(network, edge_data={})
        self.empty_network, self.expected_num_edges = network.drop_edges(), len(network.edges)

    def sample_network(self, rng: np.random.Generator) -> Network:
        return self._network

    def log_probability(self, network: Network) -> float:
        return 0.0 if np.array_equal(network.edges, self._network.edges) else -np.inf


def _build_degrees_model(network: Network, constraints: Constraints) -> Model:
    return ExactDegreesModel(network, EdgePartition.from_network(network), constraints)


def _build_layer_degrees_model(network: Network, constraints: Constraints) -> Model:
    partition = EdgePartition.from_network(network, independent_layers=True)
    return ExactDegreesModel(network, partition, constraints)


def _build_mutual_degrees_model(
    network: Network, constraints: Constraints, extra: Constraint | None = None
) -> Model:
    partition = EdgePartition.from_network(network, mutual_pairs=network.directed)
    return ExactDegreesModel(network, partition, constraints, extra)


def _refine_groups(groups: IntArray | None, values: IntArray) -> IntArray:
    """Return groups whose nodes also have equal ``values``."""
    return find_unique_rows(np.column_stack([values] if groups is None else [groups, values]))[1]


def _build_joint_degrees_model(network: Network, constraints: Constraints) -> Model:
    endpoints = np.concatenate([network.edges, constraints.fixed_edges]).ravel()
    groups = _refine_groups(constraints.groups, np.bincount(endpoints, minlength=network.num_nodes))
    return _build_degrees_model(network, replace(constraints, groups=groups))


def _build_group_degrees_model(network: Network, constraints: Constraints) -> Model:
    if constraints.groups is None:
        raise ParameterError("the null 'group_degrees' requires groups; got groups=None")
    if network.node_sets is not None and network.directed:  # the groups then encode the node sets
        groups = _refine_groups(constraints.groups, network.node_sets.astype(np.int64))
        network, constraints = replace(network, node_sets=None), replace(constraints, groups=groups)
    partition = EdgePartition.from_network(network)
    return ExactDegreesModel(network, partition, constraints, GroupDegrees())


def _build_degree_distribution_model(network: Network, constraints: Constraints) -> Model:
    if constraints.is_empty:
        return build_degree_distribution_model(network, constraints.sweeps)
    return ConstrainedDegreeDistributionModel(network, constraints)


def _build_expected_degrees_model(network: Network, constraints: Constraints) -> Model:
    from .expected_degrees import ExpectedDegreesModel  # imports scipy, which is slow to load

    return ExpectedDegreesModel(network, constraints.groups)


def _build_sampler_without_weights(network: Network) -> EdgeAttributeSampler:
    """Build the attribute sampler of a model that draws the weights itself."""
    others = {name: data for name, data in network.edge_data.items() if name != network.weight}
    return EdgeAttributeSampler(replace(network, edge_data=others), with_replacement=True)


def _is_matrix_representable(network: Network) -> bool:
    return network.is_matrix_representable


def _is_not_directed_bipartite(network: Network) -> bool:
    return not network.directed or network.node_sets is None


def _is_unipartite_graph(network: Network) -> bool:
    return network.is_matrix_representable and network.node_sets is None


_FITTED = "the null is fitted to the observed network"

NULL_MODELS = {
    "degrees": NullModelSpec(
        lambda network: True, _build_degrees_model, log_probability_options=("sweeps",)
    ),
    "degree_distribution": NullModelSpec(
        _is_not_directed_bipartite,
        _build_degree_distribution_model,
        restarts_from_sample=False,
        approximation_reason=_FITTED,
        log_probability_options=("sweeps",),
    ),
    "expected_degrees": NullModelSpec(
        lambda network: network.is_matrix_representable and _is_not_directed_bipartite(network),
        _build_expected_degrees_model,
        supported_options=("groups",),
        build_attribute_sampler=partial(EdgeAttributeSampler, with_replacement=True),
        runs_chain=False,
        supports_unknown_pairs=False,
        restarts_from_sample=False,
        approximation_reason=_FITTED,
        log_probability_options=("groups",),
    ),
    "joint_degrees": NullModelSpec(
        lambda network: network.is_matrix_representable and not network.directed,
        _build_joint_degrees_model,
    ),
    "mutual_degrees": NullModelSpec(
        lambda network: _is_unipartite_graph(network) and network.directed,
        _build_mutual_degrees_model,
        merges_mutual_arcs=True,
    ),
    "layer_degrees": NullModelSpec(
        lambda network: network.layers is not None, _build_layer_degrees_model
    ),
    "group_degrees": NullModelSpec(_is_matrix_representable, _build_group_degrees_model),
    "triads": NullModelSpec(
        _is_unipartite_graph,
        partial(_build_mutual_degrees_model, extra=TriangleCensus()),
        restarts_from_sample=False,
        approximation_reason="samples are found by annealing",
        merges_mutual_arcs=True,
    ),
    "links": NullModelSpec(
        lambda network: True,
        lambda network, _: FixedTopologyModel(network),
        supported_options=(),
        runs_chain=False,
    ),
    "signed_degrees": NullModelSpec(
        _is_matrix_representable, _build_degrees_model, needs_weights=True, splits_signs=True
    ),
    "strengths": NullModelSpec(
        _is_matrix_representable,
        _build_degrees_model,
        build_attribute_sampler=StrengthAnnealer,
        restarts_from_sample=False,
        approximation_reason="weights are assigned by annealing",
        needs_weights=True,
        splits_signs=True,
    ),
    "totals": NullModelSpec(
        _is_matrix_representable,
        build_integer_strength_model,
        build_attribute_sampler=_build_sampler_without_weights,
        needs_weights=True,
        counts_parallel_edges=True,
    ),
}


def find_null_model_spec(name: object) -> NullModelSpec | None:
    return NULL_MODELS.get(name) if isinstance(name, str) else None


def get_null_model_spec(
    parameter: str, name: str, network: Network, provided_options: list[str]
) -> NullModelSpec:
    """Return the spec of the null ``name``, which the user passed as ``parameter``.

    Raise ParameterError unless it supports ``network`` and the ``provided_options``.
    """
    names = [each for each, spec in NULL_MODELS.items() if spec.supports_network(network)]
    if not (isinstance(name, str) and name in names):
        raise ParameterError(
            f"{parameter} must be one of {names} for a {network.description}; got {name!r}"
        )
    spec = NULL_MODELS[name]
    if (size := network.edges.shape[1]) > MAX_EDGE_SIZE and spec.runs_chain:
        raise ParameterError(f"G has a simplex of {size} nodes, above the limit of {MAX_EDGE_SIZE}")
    for option in provided_options:
        if option not in spec.supported_options:
            raise ParameterError(
                f"{option} is not supported with {parameter}={name!r}; "
                f"supported options: {list(spec.supported_options)}"
            )
        if network.is_complex and option != "sweeps":
            raise ParameterError(f"{option} is not supported for a simplicial complex")
    if network.unknown_pairs is not None and not spec.supports_unknown_pairs:
        raise ParameterError(
            f"{parameter}={name!r} cannot exclude the {len(network.unknown_pairs):,} unknown pairs "
            f"of G; pass {parameter}='degrees', or fill those entries with zeros"
        )
    return spec
