"""The observed network from which a null model is built."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from ..core.row_operations import sort_edges
from ..interop import OutputTemplate, ParsedInput, ReadOptions
from ..interop.bipartite import is_likely_bipartite
from ..interop.input_format import InputFormat
from ..interop.simplification import check_has_weights, simplify_input
from .constraints import ConstraintArguments, parse_constraints
from .node_order import compute_canonical_indices
from .registry import NullModelSpec

_NO_CONSTRAINTS = ConstraintArguments()


class ObservedNetwork:
    """The simplified input network, with the template for writing samples in its format.

    It holds no reference to the input object. With ``topology_only`` it has no edge attributes and
    no ``output_template``. ``spec`` is that of the named null that it is read for.
    """

    output_template: OutputTemplate

    def __init__(
        self,
        parsed_input: ParsedInput,
        topology_only: bool = False,
        constraint_arguments: ConstraintArguments = _NO_CONSTRAINTS,
        spec: NullModelSpec | None = None,
    ) -> None:
        self.options = parsed_input.options
        #: The options that read the same input again, if it is passed with this null.
        self.reading_options = parsed_input.requested_options
        self._input_format = parsed_input.adapter.input_format
        self._null_ambiguity = parsed_input.adapter.null_ambiguity
        counts_parallel_edges = spec is not None and spec.counts_parallel_edges
        if spec is not None and spec.needs_weights:
            check_has_weights(parsed_input)
        simplified = simplify_input(parsed_input, not topology_only, counts_parallel_edges)
        self.network, self.notes = simplified.network, simplified.notes
        self.was_simplified = simplified.was_simplified
        self.lost_attributes = simplified.lost_attributes
        self.constraint_arguments = constraint_arguments
        #: The parsed ``constraint_arguments``, in terms of the node indices of ``network``.
        self.constraints = parse_constraints(constraint_arguments, parsed_input, self.network)
        if not topology_only:
            self.output_template = parsed_input.create_template(simplified.lists_both_directions)

    @cached_property
    def canonical_form(self) -> tuple[Network, IntArray]:
        """The network in canonical node order, and the original index of each of its nodes."""
        indices = compute_canonical_indices(self.network)
        return sort_edges(self.network.relabel_nodes(indices)), indices.argsort()

    def check_unambiguous(self) -> None:
        """Reject an input that may be bipartite, since a unipartite null would add odd cycles."""
        options = self.options
        if options.structure != "auto" or options.top_nodes is not None:
            return
        if self._null_ambiguity and options.directed is None:
            raise ParameterError(self._null_ambiguity)
        if is_likely_bipartite(self.network):
            suggestion = options.format_call(structure="bipartite")
            if self._input_format is InputFormat.ADJACENCY:
                suggestion = "top_nodes (structure='bipartite' would read a biadjacency matrix)"
            raise ParameterError(
                "structure='auto' is ambiguous: G has many cycles and none of odd length, but its "
                f"node sets are not marked; pass {suggestion} if edges may only join the two "
                f"node sets, or {options.format_call(structure='graph')} if they may join any two "
                "nodes"
            )


def parse_observed_input(G: Any, options: ReadOptions) -> ParsedInput:
    # Ordering nodes by first occurrence in G's edges would bias an order-dependent statistic.
    parsed_input = ParsedInput(G, replace(options, sort_ids=True))
    parsed_input.check_weight()
    return parsed_input
