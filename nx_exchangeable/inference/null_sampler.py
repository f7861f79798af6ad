"""The samples that an observed network is tested against, from any type of null."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import interop
from ..core.errors import ParameterError
from ..core.network import IndexArray, Network
from ..core.random_state import HashSeedSequence, create_rng
from ..core.replicates import SeededCall
from ..core.row_operations import sort_edges
from ..ensemble import Ensemble, get_model
from ..exchangeable.ensemble import ExchangeableEnsemble
from ..interop import ReadOptions
from ..interop.alignment import align_nodes, parse_input_like
from ..interop.bipartite import mask_same_set_edges
from ..interop.simplification import check_has_weights, warn_lost_attributes
from ..interop.type_attributes import read_node_types, resolve_type_maps
from ..interop.writer import Writer
from ..model import Model
from ..nulls.constraints import ConstraintArguments
from ..nulls.edge_attributes import EdgeAttributeSampler
from ..nulls.ensemble import NullModel, get_observed_network
from ..nulls.observed import ObservedNetwork, parse_observed_input
from ..nulls.observed_data import ObservedData, ObservedDataModel
from ..nulls.registry import NULL_MODELS, find_null_model_spec
from .motif_types import MotifTypeMapper

_ATTRIBUTE_NOTE = "Samples carry the observed edge attributes, assigned at random."


class NullSample(NamedTuple):
    network: Network
    #: Converts it to the type that the statistic takes, if the statistic takes an object.
    writer: Writer | None = None

    def to_output(self) -> Any:
        """Convert it, with its edges sorted as the observed ones are: a statistic may use that."""
        assert self.writer is not None
        return self.writer(sort_edges(self.network))


class SampleRequirements(NamedTuple):
    """What a statistic needs of a sample beyond its edges. Nothing else is read or built."""

    edge_data: bool = False
    #: The observed nodes, in their node sets.
    same_nodes: bool = False
    #: An object of the type ``create_using``, for which None stands for the observed form.
    output_object: bool = False
    create_using: Any = None
    #: As `motif_counts` takes them. They require ``edge_data`` and ``same_nodes``.
    link_type: Any = None
    node_type: Any = None
    #: Whether it is known to be about the weights. That requires ``edge_data``.
    weights: bool = False


type NullSampleFunction = Callable[[HashSeedSequence], NullSample]


class NullSampler:
    """An observed network and a null, prepared for one test."""

    def __init__(
        self,
        G: Any,
        null: Any,
        seed: HashSeedSequence,
        options: ReadOptions,
        constraint_arguments: ConstraintArguments,
        requirements: SampleRequirements,
    ) -> None:
        _check_null_arguments(null, options, constraint_arguments)
        spec = find_null_model_spec(null.keep if isinstance(null, NullModel) else null)
        if isinstance(null, NullModel):
            options = get_observed_network(null).reading_options
        needs_data = requirements.edge_data or (spec is not None and spec.needs_weights)
        self._parsed = parsed = parse_observed_input(G, options)
        link_type, node_type = requirements.link_type, requirements.node_type
        link_type, node_type = resolve_type_maps(parsed, link_type, node_type)
        self._requirements = requirements._replace(link_type=link_type, node_type=node_type)
        if requirements.weights:
            check_has_weights(parsed)
        self.observed = ObservedNetwork(parsed, not needs_data, constraint_arguments, spec)
        network = self.observed.network
        self.type_mapper = MotifTypeMapper(parsed, network, link_type, node_type)
        self._writer = None
        if requirements.output_object:
            warn_lost_attributes(self.observed.lost_attributes)
            self._writer = self.observed.output_template.create_writer(
                requirements.create_using, network, len(network.edges)
            )
        if isinstance(null, str):
            null = NullModel(self.observed, null, parameter="null")

        #: Whether samples come from a chain that starts at the observed network.
        self.is_chain = False
        self._null_notes: list[str] = []
        if isinstance(null, NullModel):
            self._null_name = repr(null.keep)
            self.sample_null = self._prepare_null_model(null, seed)
        elif isinstance(null, Ensemble):
            self._null_name = repr(null)
            self.sample_null = self._prepare_ensemble(null)
        elif callable(null):
            self._null_name = getattr(getattr(null, "func", null), "__name__", "a function")
            self.sample_null = self._prepare_callable(null)
        else:
            raise TypeError(
                "null must be a name such as 'degrees', an ensemble, or a function that takes "
                f"seed= and returns a graph; got {null!r:.60}"
            )

    @property
    def observed_sample(self) -> NullSample:
        """The observed network, as a statistic receives it."""
        return NullSample(self.observed.network, self._writer)

    @property
    def is_input_altered(self) -> bool:
        """Whether parsing dropped or merged something, so that G has what no sample can have."""
        parsed = self._parsed
        return self.observed.was_simplified or len(parsed.notes) > len(parsed.structure.notes)

    @property
    def is_input_comparable(self) -> bool:
        """Whether G has the form of a sample, whose edges are sorted: a statistic may use that."""
        parsed = self._parsed
        is_sorted = np.array_equal(parsed.network.edges, self.observed.network.edges)
        return not self.is_input_altered and (is_sorted or parsed.adapter.has_edge_indices)

    def copy_input(self) -> Any:
        """Return a copy of G for a statistic, or None if the user asked for G to be converted."""
        parsed, adapter = self._parsed, self._parsed.adapter
        drops_attributes = parsed.options.weight is None and parsed.has_visible_edge_data()
        drops_directions = adapter.is_graph and adapter.network.directed != parsed.network.directed
        is_converted = drops_attributes or drops_directions or parsed.has_text_weights
        if is_converted or self._requirements.create_using is not None:
            return None
        if not parsed.is_snapshot:
            return adapter.copy_input()
        if (order := adapter.get_edge_order()) is None or self.is_input_altered or parsed.skeleton:
            return None
        assert self._writer is not None
        return self._writer(parsed.attach_edge_data().select_edges(order))

    def build_notes(self, sample_count: int) -> list[str]:
        """Return sentences that say what was tested."""
        network = self.observed.network
        return [
            f"Read as a {network.description} of {network.num_nodes:,} nodes, against "
            f"{sample_count:,} samples of the null {self._null_name}.",
            *self.observed.notes,
            *self._null_notes,
        ]

    def _prepare_null_model(self, null: NullModel, seed: HashSeedSequence) -> NullSampleFunction:
        observed, source = self.observed.network, get_observed_network(null)
        model, spec = get_model(null), NULL_MODELS[null.keep]
        _check_same_structure(model.empty_network, observed)
        self._null_notes += [*model.notes, _describe_p_values(spec.approximation_reason)]
        self.is_chain = model.is_started_from_observed
        if spec.splits_signs:
            self.type_mapper.check_signs(observed)
        if spec.restarts_from_sample:
            model = model.restart_from_sample(create_rng(seed.derive_child(0, 0)))
        if not self._requirements.edge_data:
            model = model.drop_attributes()
        elif model.data.attribute_sampler is not None and not spec.needs_weights:
            self._null_notes.append(_ATTRIBUTE_NOTE)
        # The null of an unweighted network takes the attributes of G.
        if not source.network.edge_data and (sampler := self._create_attribute_sampler()):
            model = ObservedDataModel(model, ObservedData(attribute_sampler=sampler))
            self._null_notes.append(_ATTRIBUTE_NOTE)
        if source is self.observed:
            return partial(_sample_from_model, model, None, self._writer)
        has_same_nodes = null.num_nodes == observed.num_nodes
        has_same_nodes &= source.network.labels == observed.labels
        return self._bind_model(model, has_same_nodes, source)

    def _prepare_ensemble(self, null: Ensemble[Model]) -> NullSampleFunction:
        observed, model = self.observed.network, get_model(null)
        _check_same_structure(model.empty_network, observed)
        _check_same_dimensions(model.empty_network, observed)
        self._null_notes += model.notes
        data = ObservedData()
        if has_same_nodes := null.num_nodes == observed.num_nodes:
            data = ObservedData.from_same_size(model.empty_network, observed)
        if sampler := self._create_attribute_sampler(not isinstance(null, ExchangeableEnsemble)):
            data = replace(data, attribute_sampler=sampler)
            self._null_notes.append(_ATTRIBUTE_NOTE)
        return self._bind_model(ObservedDataModel(model, data), has_same_nodes, None)

    def _bind_model(
        self, model: Model, has_same_nodes: bool, source: ObservedNetwork | None
    ) -> NullSampleFunction:
        """Return the sample function of a model that was built from ``source``, and not from G."""
        requirements = self._requirements
        if requirements.same_nodes:
            _check_same_nodes(has_same_nodes)
            return partial(_sample_from_model, model, self.observed.network, None)
        if not requirements.output_object:
            writer = None
        elif has_same_nodes:
            writer = self._build_validating_writer()
        else:
            create_using = _get_output_class(self.observed, requirements)
            create = source.output_template.create_writer if source else interop.create_writer
            writer = create(create_using, model.empty_network, model.expected_num_edges)
        return partial(_sample_from_model, model, None, writer)

    def _prepare_callable(self, function: Callable[..., Any]) -> NullSampleFunction:
        data = ObservedData(attribute_sampler=self._create_attribute_sampler())
        if data.attribute_sampler:
            self._null_notes.append("A sample without edge attributes gets the observed ones.")
        writer = self._build_validating_writer() if self._requirements.output_object else None
        call = SeededCall(function)
        return partial(_sample_from_callable, call, self.observed, self._requirements, data, writer)

    def _create_attribute_sampler(
        self, with_replacement: bool = False
    ) -> EdgeAttributeSampler | None:
        network = self.observed.network
        if self._requirements.edge_data and network.edge_data and len(network.edges):
            return EdgeAttributeSampler(self.observed.canonical_form[0], with_replacement)
        return None

    def _build_validating_writer(self) -> Writer | None:
        """Return the observed network's writer, for samples that may not respect its node sets."""
        node_sets = self.observed.network.node_sets
        if node_sets is None or self.observed.output_template.supports_any_nodes:
            return self._writer
        return partial(_write_bipartite, node_sets, self._writer)


def _check_null_arguments(null: Any, options: ReadOptions, arguments: ConstraintArguments) -> None:
    """Reject the arguments that a null which is already built would ignore."""
    ignored = [] if isinstance(null, str) else arguments.list_provided_names()
    if isinstance(null, NullModel):
        ignored += options.list_non_default_fields()
    if ignored:
        raise ParameterError(
            f"{sorted(ignored)} cannot be used with null={null!r:.80}; pass them to the call that "
            "creates the null"
        )


def _describe_p_values(approximation_reason: str | None) -> str:
    if approximation_reason:
        return f"The p-values are approximate, since {approximation_reason}."
    return "The p-values are exact."


def _sample_from_model(
    model: Model, observed: Network | None, writer: Writer | None, seed: HashSeedSequence
) -> NullSample:
    """Draw a sample. With ``observed``, it takes that network's node sets."""
    network = model.sample_network(create_rng(seed))
    if observed is not None:
        network = _assign_node_sets(network, observed.node_sets)
    return NullSample(network, writer)


def _sample_from_callable(
    call: SeededCall,
    observed: ObservedNetwork,
    requirements: SampleRequirements,
    data: ObservedData,
    observed_writer: Writer | None,
    seed: HashSeedSequence,
) -> NullSample:
    """Read a user's null network as the observed one was read. It keeps its nodes and data."""
    parsed = parse_input_like(call(seed), observed.network, observed.options)
    sample = ObservedNetwork(parsed, topology_only=not requirements.edge_data)
    network, node_sets = sample.network, observed.network.node_sets
    _check_same_structure(network, observed.network)
    if not network.edge_data:
        # Otherwise a weighted statistic would find G significant merely for having weights.
        network = data.attach(network, create_rng(seed.derive_child(0)))
    if isinstance(requirements.node_type, str | int):
        node_data = read_node_types(parsed, requirements.node_type, allow_missing=True)
        network = replace(network, node_data=node_data)
    if requirements.same_nodes:
        aligned = align_nodes(observed.network, network, parsed.adapter.has_node_list)
        _check_same_nodes(aligned.num_nodes == observed.network.num_nodes)
        return NullSample(_assign_node_sets(aligned, node_sets))
    if not requirements.output_object:
        return NullSample(network)
    if not observed.output_template.supports_any_nodes:
        aligned = align_nodes(observed.network, network, parsed.adapter.has_node_list)
        if aligned.num_nodes == observed.network.num_nodes:
            return NullSample(replace(aligned, node_sets=node_sets), observed_writer)
    create_using = requirements.create_using
    if not sample.output_template.has_same_format(observed.output_template):
        create_using = _get_output_class(observed, requirements)
    writer = sample.output_template.create_writer(create_using, network, len(network.edges))
    return NullSample(network, writer)


def _get_output_class(observed: ObservedNetwork, requirements: SampleRequirements) -> Any:
    """Return the type in which a statistic receives a sample that has other nodes than G."""
    if requirements.create_using is None and not observed.output_template.supports_any_nodes:
        raise ParameterError(
            "the samples of null have other nodes than G, and so cannot take its form; "
            "pass create_using=nx.Graph, or another type that the statistic takes"
        )
    return requirements.create_using or observed.output_template.cls


def _write_bipartite(node_sets: IndexArray, writer: Any, network: Network) -> Any:
    _check_bipartite(network, node_sets)
    return writer(network)


def _assign_node_sets(network: Network, node_sets: IndexArray | None) -> Network:
    if node_sets is not None:
        _check_bipartite(network, node_sets)
    return replace(network, node_sets=node_sets)


def _check_bipartite(network: Network, node_sets: IndexArray) -> None:
    if mask_same_set_edges(network, node_sets).any():
        raise ParameterError(
            "a sample of null has an edge within one of G's two node sets, and so cannot take G's "
            "form; pass a bipartite null, or pass G as a graph"
        )


def _check_same_nodes(has_same_nodes: bool) -> None:
    if not has_same_nodes:
        raise ParameterError(
            "this test requires samples on the nodes of G, but those of null have other nodes; "
            "pass a null that is built from G, such as null='degrees'"
        )


def _check_same_dimensions(null: Network, observed: Network) -> None:
    """Reject an ensemble whose node sets, layers or simplices do not match the observed ones."""
    # Each property, as G has it and as the null has it.
    properties: dict[str, tuple[Any, Any]] = {
        "nodes in a simplex": (observed.edges.shape[1], null.edges.shape[1])
    }
    if not isinstance(observed.layer_labels, range):
        properties["layers"] = len(observed.layer_labels), len(null.layer_labels)
    if null.node_sets is not None and observed.node_sets is not None:
        sizes = np.bincount(observed.node_sets).tolist(), np.bincount(null.node_sets).tolist()
        if null.num_nodes == observed.num_nodes:
            properties["sizes of node sets"] = sizes
    for name, (in_observed, in_null) in properties.items():
        if in_observed != in_null:
            raise ParameterError(f"G and null differ in their {name}: {in_observed} and {in_null}")


def _check_same_structure(null: Network, observed: Network) -> None:
    """Reject a null of another structure. A bipartite graph also counts as a graph."""
    null_structure, observed_structure = (
        "directed" if network.directed else replace(network, node_sets=None).structure
        for network in (null, observed)
    )
    if null_structure != observed_structure:
        raise ParameterError(
            f"the samples of null have the structure {null_structure!r}, but G has "
            f"{observed_structure!r}; pass a null of G's structure, or read G with structure="
        )
