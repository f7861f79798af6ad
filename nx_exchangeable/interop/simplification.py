"""From an input's rows to a simple network: what is merged or dropped, and the notes on that."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import ParameterError
from ..core.grouping import Classes
from ..core.network import NO_NODE, Network
from ..core.row_operations import simplify_network, sort_edges, sort_endpoints
from .columns import drop_missing_columns, is_numeric_column
from .matrices import SYMMETRY_RTOL
from .reader import ParsedInput
from .structures import mask_adjacent_pairs

# If this fraction of the edges is listed in both directions, all were probably meant to be.
_MIN_MIRRORED_FRACTION = 0.9


class SimplifiedInput(NamedTuple):
    network: Network
    #: Sentences on how the input was parsed, and on what was merged or dropped.
    notes: list[str]
    #: Whether the input had self-loops or parallel edges.
    was_simplified: bool = False
    #: Whether the input listed each undirected edge once in each direction.
    lists_both_directions: bool = False
    #: The numeric attributes, other than the weight, whose values differed among merged edges.
    lost_attributes: tuple[Any, ...] = ()


def simplify_input(
    parsed_input: ParsedInput, with_edge_data: bool = True, counts_parallel_edges: bool = False
) -> SimplifiedInput:
    """Remove self-loops and merge parallel edges.

    With ``counts_parallel_edges``, the multiplicity of an unweighted edge becomes its weight.
    """
    options, input_format = parsed_input.options, parsed_input.adapter.input_format
    with_edge_data = with_edge_data and options.weight is not None
    raw = parsed_input.attach_edge_data() if with_edge_data else parsed_input.network
    notes = [f"The input was parsed as {input_format.value}."] if input_format else []
    notes += parsed_input.notes
    reduction = "sum" if options.duplicates == "auto" else options.duplicates
    network, num_self_loops, num_parallel = simplify_network(raw, reduction, keep_singletons=True)
    if counts_parallel_edges and raw.weights is None and num_parallel:
        unit_weights = {raw.weight: np.ones(len(raw.edges), np.int64)}
        raw = replace(raw, edge_data={**raw.edge_data, **unit_weights})
        network = simplify_network(raw, reduction)[0]
    if parsed_input.skeleton:
        skeleton, num_self_loops, num_parallel = simplify_network(parsed_input.skeleton)
        _check_edges_in_simplices(skeleton, raw)

    lost_attributes = _find_lost_attributes(raw) if num_parallel and raw.edge_data else ()
    is_mirrored = False
    if num_parallel >= _MIN_MIRRORED_FRACTION * len(network.edges) > 0 and _has_directed_rows(
        parsed_input
    ):
        network, is_mirrored = _merge_directions(raw, network, parsed_input)
    if is_mirrored:
        notes.append("Each edge was listed in both directions, and counts once.")
        num_parallel -= len(network.edges)
    if num_self_loops or num_parallel:
        nouns = "simplices with a repeated node", "duplicates"
        if not network.is_complex:
            nouns = "self-loops", "parallel edges"
        notes.append(f"Dropped {num_self_loops:,} {nouns[0]} and {num_parallel:,} {nouns[1]}.")
    if num_parallel and network.edge_data:
        notes.append(
            f"Merged edges have the {reduction} of the weights and the other attributes of the "
            "first edge."
        )
    if network.unknown_pairs is not None:
        num_unknown = len(network.unknown_pairs)
        notes.append(f"{num_unknown:,} node pairs are unknown and are never adjacent.")
    if not with_edge_data and parsed_input.has_visible_edge_data():
        notes.append("Weights and other edge attributes were ignored.")
    was_simplified = bool(num_self_loops or num_parallel)
    return SimplifiedInput(network, notes, was_simplified, is_mirrored, lost_attributes)


def check_has_weights(parsed_input: ParsedInput) -> None:
    """Reject an input without weights that has attributes which could have been meant as such."""
    options, attributes = parsed_input.options, parsed_input.list_edge_attributes()
    if options.weight is None or options.weight in attributes:
        return
    columns = drop_missing_columns({x: parsed_input.get_edge_attribute(x) for x in attributes})
    if names := [name for name, values in columns.items() if is_numeric_column(values)]:
        raise ParameterError(
            f"G is ambiguous: it has no edge attribute {options.weight!r}, but has the numeric "
            f"attributes {names!r:.200}. Select the weights, as in "
            f"{options.format_call(weight=names[0])}, or pass {options.format_call(weight=None)} "
            "if every weight is 1"
        )


def warn_lost_attributes(names: tuple[Any, ...]) -> None:
    if names:
        warnings.warn(
            f"parallel edges of G differ in the numeric attributes {list(names)}, and each merged "
            "edge keeps only its first value. To sum one, pass "
            f"parse_network(G, weight={names[0]!r}); to drop all, parse_network(G, weight=None)",
            skip_file_prefixes=(str(Path(__file__).parents[1]),),
        )


def _has_directed_rows(parsed_input: ParsedInput) -> bool:
    """Return whether the input gives a direction to each edge of an undirected network."""
    network, adapter = parsed_input.network, parsed_input.adapter
    if network.directed or network.is_complex:
        return False
    return adapter.network.directed or not adapter.is_graph


def _merge_directions(
    raw: Network, merged: Network, parsed_input: ParsedInput
) -> tuple[Network, bool]:
    """Count an edge once if ``raw`` lists every edge in both directions, and say whether it does.

    ``merged`` is the simple network in which both directions count.
    """
    options = parsed_input.options
    arcs = simplify_network(replace(raw, directed=True))[0]
    num_mirrored = len(arcs.edges) - len(merged.edges)
    is_mirrored = num_mirrored == len(merged.edges)
    if options.duplicates == "sum" and merged.weights is not None:
        return merged, False
    if merged.weights is None or options.duplicates != "auto":
        return merged, is_mirrored
    if num_mirrored < _MIN_MIRRORED_FRACTION * len(merged.edges):
        return merged, False
    cause = "nearly every edge in both directions, but not all"
    if is_mirrored:
        is_forward = arcs.edges[:, 0] < arcs.edges[:, 1]
        forward, backward = (
            sort_edges(replace(arcs.select_edges(np.flatnonzero(mask)), directed=False))
            for mask in (is_forward, ~is_forward)
        )
        weights, reverse_weights = (each.edge_data[raw.weight] for each in (forward, backward))
        rtol = SYMMETRY_RTOL if weights.dtype.kind == "f" else 0
        is_equal = np.isclose(weights, reverse_weights, rtol, 0)
        if is_equal.all():
            return forward, True
        index = is_equal.argmin()
        cause = (
            f"every edge in both directions, but {forward.get_labels(forward.edges[index])} has "
            f"the weights {weights[index]} and {reverse_weights[index]}"
        )
    calls = (options.format_call(duplicates=each) for each in ("mean", "max", "sum"))
    raise ParameterError(
        f"G is ambiguous as an undirected network: it lists {cause}. Say how two weights combine: "
        f"pass {', or '.join(calls)}"
    )


def _find_lost_attributes(raw: Network) -> tuple[Any, ...]:
    columns = {
        name: values.astype(float)
        for name, values in raw.edge_data.items()
        if name != raw.weight and is_numeric_column(values)
    }
    if not columns:
        return ()
    rows = sort_endpoints(raw) - NO_NODE
    pairs = Classes.from_keys(rows if raw.layers is None else np.column_stack([rows, raw.layers]))
    first = pairs.find_representatives().take(pairs.labels)
    is_edge = rows[:, 0] != rows[:, 1]
    return tuple(
        name
        for name, values in columns.items()
        if not np.array_equal(values[is_edge], values.take(first)[is_edge], equal_nan=True)
    )


def _check_edges_in_simplices(skeleton: Network, complex_: Network) -> None:
    is_in_simplex = mask_adjacent_pairs(skeleton.edges, complex_.get_adjacent_pairs())
    if num_uncovered := np.count_nonzero(~is_in_simplex):
        raise ParameterError(
            "every edge of the simplicial complex G must be in a maximal simplex; got "
            f"{num_uncovered:,} that are not. Drop them with "
            "from_simplices(simplices(G), nodes=G), or pass parse_network(G, structure='graph')"
        )
