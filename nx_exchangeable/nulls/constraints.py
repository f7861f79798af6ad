"""Optional constraints of a null model: node groups, connectivity and fixed pairs."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import ParameterError
from ..core.network import NO_NODE, TOP, IntArray, Network, create_empty_edges
from ..core.row_operations import find_unique_rows, isin_rows, orient_bipartite_edges
from ..interop import ParsedInput
from ..interop.columns import argsort_labels, is_missing
from ..interop.input_format import InputFormat
from ..interop.options import is_property_map
from ..sampler.components import label_components
from ..sampler.constraints import Connectivity
from ..sampler.mixing.chain_length import validate_sweeps


class ConstraintArguments(NamedTuple):
    """The constraint arguments of ``null_model``, before validation."""

    groups: Any = None
    connected: bool | str = False
    frozen: Any = None
    sweeps: int | None = None

    def list_provided_names(self) -> list[str]:
        return [
            name
            for name, value in self._asdict().items()
            if value is not None and value is not False
        ]


@dataclass(frozen=True, eq=False)
class Constraints:
    #: Group index of each node.
    groups: IntArray | None = None
    connectivity: Connectivity = Connectivity.ANY
    #: Unique node pairs whose adjacency cannot change. In a bipartite graph the top node is first.
    fixed_pairs: IntArray | None = None
    #: The fixed pairs that are edges.
    fixed_edges: IntArray = field(default_factory=create_empty_edges)
    sweeps: int | None = None

    @property
    def is_empty(self) -> bool:
        return self.groups is None and self.fixed_pairs is None and not self.connectivity

    def relabel_nodes(self, new_indices: IntArray) -> Constraints:
        """Return the constraints after relabeling node i as ``new_indices[i]``."""
        return replace(
            self,
            groups=None if self.groups is None else self.groups[new_indices.argsort()],
            fixed_pairs=None if self.fixed_pairs is None else new_indices.take(self.fixed_pairs),
        )

    def split_fixed_edges(
        self, network: Network, fix_reverse_arcs: bool
    ) -> tuple[Constraints, Network, Network]:
        """Return the normalized constraints, the free subnetwork and the fixed subnetwork.

        ``network`` must be simplified. With ``fix_reverse_arcs``, fixing an arc also fixes its
        reverse.
        """
        pair_arrays = [
            pairs for pairs in (self.fixed_pairs, network.unknown_pairs) if pairs is not None
        ]
        pairs = np.concatenate([create_empty_edges(), *pair_arrays])
        if network.node_sets is not None:
            first, second = network.node_sets.take(pairs).T
            pairs = pairs[first != second]
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        if not len(pairs):
            # A simplex of one node has nothing to swap.
            is_fixed = network.edges[:, 1] == NO_NODE
            free = network.select_edges(np.flatnonzero(~is_fixed)) if is_fixed.any() else network
            return (
                replace(self, fixed_pairs=None),
                free,
                network.select_edges(np.flatnonzero(is_fixed)),
            )
        edges = network.edges
        if fix_reverse_arcs or not network.directed:
            pairs, edges = np.sort(pairs, axis=1), np.sort(edges, axis=1)
        pairs, is_fixed = find_unique_rows(pairs)[0], isin_rows(edges, pairs)
        if network.node_sets is not None and not network.directed:
            pairs = orient_bipartite_edges(pairs, network.node_sets == TOP)
        free, fixed = (network.select_edges(np.flatnonzero(mask)) for mask in (~is_fixed, is_fixed))
        return replace(self, fixed_pairs=pairs, fixed_edges=fixed.edges), free, fixed


def parse_constraints(
    arguments: ConstraintArguments, parsed_input: ParsedInput, network: Network
) -> Constraints:
    """Validate ``arguments`` against ``network``, the simplified network of ``parsed_input``."""
    return Constraints(
        None
        if arguments.groups is None
        else _parse_groups(arguments.groups, parsed_input, network),
        _parse_connectivity(arguments.connected, network),
        None
        if arguments.frozen is None
        else _parse_fixed_pairs(arguments.frozen, parsed_input, network),
        sweeps=validate_sweeps(arguments.sweeps),
    )


def _get_node_labels(network: Network) -> Sequence[Hashable]:
    return network.labels or range(network.num_nodes)


def _parse_groups(groups: Any, parsed_input: ParsedInput, network: Network) -> IntArray:
    labels = _get_node_labels(network)
    if hasattr(groups, "get_levels"):  # a nested block state of graph-tool
        groups = groups.get_levels()[0]
    if hasattr(groups, "get_blocks"):
        groups = groups.get_blocks()
    elif getattr(groups, "shape", ())[1:] == (1,):
        groups = groups.iloc[:, 0] if hasattr(groups, "iloc") else np.asarray(groups).ravel()
    if is_property_map(groups):
        values = parsed_input.adapter.read_property_map("groups", groups, "v")[1].tolist()
    elif isinstance(groups, str):
        column = parsed_input.get_node_attribute(groups)
        if column is None:
            raise ParameterError(f"groups must name a node attribute of G; got {groups!r}")
        values = column.tolist()
    elif hasattr(groups, "items"):
        values = _lookup_groups(groups, labels)
    elif hasattr(groups, "__iter__") and not isinstance(groups, set | frozenset):
        values = list(groups)
        if values and all(isinstance(value, set | frozenset) for value in values):
            values = _lookup_groups(_map_nodes_to_parts(values), labels)
        elif len(values) != len(labels):
            raise ParameterError(
                f"groups must have one entry for each of the {len(labels):,} nodes of G; "
                f"got {len(values):,} entries"
            )
        elif not _has_unambiguous_order(parsed_input, network):
            raise ParameterError(
                "groups is ambiguous as a sequence, because the node order of G is undefined or "
                f"differs from label order; got {groups!r:.60}. Pass a mapping from node to group"
            )
    else:
        raise TypeError(
            f"groups must be a node attribute name, a mapping or a sequence; got {groups!r:.60}"
        )
    try:
        group_labels = list(dict.fromkeys(values))
    except TypeError:
        raise TypeError(
            f"groups must assign one hashable label to each node; got {values!r:.60}"
        ) from None
    for group_label in filter(is_missing, group_labels):
        node = next(
            label for label, value in zip(labels, values, strict=True) if value is group_label
        )
        raise ParameterError(
            "groups must assign a group to every node, if necessary a singleton group; "
            f"got {group_label!r} for node {node!r}"
        )
    group_indices = {
        group_labels[position]: index for index, position in enumerate(argsort_labels(group_labels))
    }
    return np.array([group_indices[value] for value in values], np.int64)


def _has_unambiguous_order(parsed_input: ParsedInput, network: Network) -> bool:
    """Return whether G has a node order that, for labels 0..n-1, agrees with label order."""
    if not parsed_input.adapter.has_node_list:
        return network.labels is None
    node_indices = parsed_input.format_node_values(np.arange(network.num_nodes))
    indices = [index for _, index in node_indices.items()] if hasattr(node_indices, "items") else []
    return indices == sorted(indices)


def _lookup_groups(groups: Mapping[Any, Any], labels: Sequence[Hashable]) -> list[Any]:
    by_label = dict(groups.items())
    return [by_label.get(label) for label in labels]


def _map_nodes_to_parts(parts: Sequence[Any]) -> dict[Hashable, int]:
    """Map each node to the index of its set in ``parts``, as returned by ``nx.community``."""
    node_groups: dict[Hashable, int] = {}
    for index, part in enumerate(parts):
        if overlap := node_groups.keys() & part:
            raise ParameterError(
                f"groups must be disjoint sets; got node {overlap.pop()!r} in two sets"
            )
        node_groups.update(dict.fromkeys(part, index))
    return node_groups


def _parse_fixed_pairs(frozen: Any, parsed_input: ParsedInput, network: Network) -> IntArray:
    if isinstance(frozen, str) or not hasattr(frozen, "__iter__"):
        raise TypeError(f"frozen must be an iterable of node pairs; got {frozen!r:.60}")
    rows = np.asarray(frozen, object).tolist() if hasattr(frozen, "__array__") else frozen
    node_indices = {label: index for index, label in enumerate(_get_node_labels(network))}

    def get_index(node: Any, pair: tuple[Any, ...]) -> int:
        index = node_indices.get(node) if isinstance(node, Hashable) else None
        if index is None and (index := parsed_input.adapter.get_node_index(node)) is None:
            raise ParameterError(f"frozen must contain only nodes of G; got {node!r} in {pair!r}")
        return index

    pairs = []
    for pair in rows:
        nodes = tuple(pair) if hasattr(pair, "__iter__") else ()
        if len(nodes) != 2 or any(isinstance(node, bool) for node in nodes):
            raise ParameterError(f"frozen must contain only node pairs; got {pair!r:.60}")
        pairs.append([get_index(node, nodes) for node in nodes])
        is_same_set = network.node_sets is not None and len(set(network.node_sets[pairs[-1]])) == 1
        if is_same_set and parsed_input.adapter.input_format is InputFormat.BIADJACENCY:
            raise ParameterError(
                f"each pair in frozen must be a row and a column; got {nodes!r}. An unlabeled "
                "biadjacency matrix numbers its rows first and then its columns. Alternatively, "
                "set the entry to NaN"
            )
    return np.array(pairs, np.int64).reshape(-1, 2)


def _parse_connectivity(connected: Any, network: Network) -> Connectivity:
    if isinstance(connected, str):
        if connected != "strongly":
            raise ParameterError(f"connected must be True, False or 'strongly'; got {connected!r}")
        if not network.directed:
            raise ParameterError(
                "connected='strongly' requires a directed graph, but G is undirected; "
                "pass connected=True"
            )
    elif not isinstance(connected, bool | np.bool_):
        raise TypeError(f"connected must be True, False or 'strongly'; got {connected!r:.60}")
    if not connected:
        return Connectivity.ANY
    connectivity = Connectivity.STRONG if connected == "strongly" else Connectivity.WEAK
    _check_connected(network, connectivity)
    return connectivity


def _check_connected(network: Network, connectivity: Connectivity) -> None:
    n, mode = network.num_nodes, connectivity.name.lower()
    node_components = label_components(n, network.get_adjacent_pairs(), connectivity)
    if (num_components := len(sizes := np.bincount(node_components))) > 1:
        (example_node,) = network.get_labels([np.argmax(node_components == sizes.argmax())])
        adverb = f"{mode}ly " if network.directed else ""
        raise ParameterError(
            f"connected requires G to be {adverb}connected; got {num_components:,} components. "
            f"The largest has {sizes.max():,} of {n:,} nodes, including {example_node!r}; "
            "pass only that component"
        )
