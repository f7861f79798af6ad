"""Edge lists in a table of any library: the role of each column, and which rows are edges."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import NO_NODE, BoolArray, IntArray, Network
from ..core.row_operations import find_unique_rows, isin_rows, orient_bipartite_edges
from .adapter import InputAdapter
from .attributes import LAYER_KEY
from .columns import as_numeric_array, is_numeric_column
from .edge_lists import FactorizedIds
from .input_format import InputFormat
from .options import DIRECTED_HINT, TABLE_OPTIONS, ReadOptions
from .table_checks import UNNAMED_COLUMN, check_decimal_commas, check_edge_list_totals
from .tables import Table, parse_floats

# A smaller list of all pairs is as likely to be a complete graph, so only its weights can say that
# a row is no edge.
_MIN_MELTED_PAIRS = 6


class EdgeTableAdapter(InputAdapter):
    """A table with one row for each edge."""

    has_node_list = False
    has_nan_for_missing = True

    def __init__(self, table: Table, options: ReadOptions, input_format: InputFormat) -> None:
        self.cls, self.input_format, self.notes = table.cls, input_format, list(table.notes)
        self._table: Any = table
        self._keys = table.column_keys
        self._endpoint_columns = _select_endpoint_columns(table, options)
        options = self._assign_attributes(table, options)
        self._options, self._weight_key = options, options.value_key
        if options.format == "auto":
            check_decimal_commas(table, self._endpoint_columns, options)
            check_edge_list_totals(table, self._endpoint_columns, options)
        #: The rows that are edges, if some are not.
        self._rows: IntArray | None = None
        #: All rows of a list of every possible pair.
        self._listed_pairs: IntArray | None = None
        directed = options.resolve_directed("an edge list")
        edges, self._ids = factorized = self._read_ids(table, options)
        if edges.min(initial=0) == NO_NODE:
            edges = self._drop_empty_rows(table, edges)
        self.network = Network(len(self._ids), edges, directed, labels=factorized.labels)
        listed = self.network
        self._drop_non_edges(options)
        if options.missing != "auto" and not _count_complete_pairs(listed):
            options.reject_unused(set(TABLE_OPTIONS) - {"missing"}, "a list of only some pairs")
        self.has_node_list = options.num_nodes is not None
        self._first_node = int(self.network.edges[0, 0]) if len(self.network.edges) else None
        self._writer = table.create_writer(self._ids, self._endpoint_columns)

    def _assign_attributes(self, table: Table, options: ReadOptions) -> ReadOptions:
        """Name the other columns. Return ``options`` with names in place of column indices."""
        others = [i for i in range(table.shape[1]) if i not in self._endpoint_columns]
        first_key = self._keys[0]
        is_saved_index = isinstance(first_key, str) and UNNAMED_COLUMN.fullmatch(first_key)
        self._index_key = first_key if is_saved_index and 0 in others else None
        names = {i: self._keys[i] for i in others if i or self._index_key is None}
        roles: dict[str, Any] = {}
        for role in "weight", "layer":
            name = getattr(options, role)
            index = table.find_column(role if name is None else name)
            if index in names:
                is_index = name is None or not table.has_column_labels
                roles[role] = names[index] = role if is_index else name
        if "layer" in roles and options.layer != LAYER_KEY and options.structure == "auto":
            options = replace(options, structure="multiplex")
        if (
            len(names) == 1
            and not roles
            and (name := _infer_attribute_name(table, min(names), options))
        ):
            names = dict.fromkeys(names, name)
        #: The column index of each edge attribute.
        self._attribute_columns = {name: index for index, name in names.items()}
        changes = {role: name for role, name in roles.items() if getattr(options, role) is not None}
        return replace(options, **changes) if changes else options

    def _read_ids(self, table: Table, options: ReadOptions) -> FactorizedIds:
        allows_gaps = options.allow_id_gaps and options.num_nodes is None
        if allows_gaps and (indices := table.read_indices(self._endpoint_columns)):
            return indices
        factorized = table.factorize_columns(self._endpoint_columns)
        if (stripped := factorized.strip_ids()) is not factorized:
            self.notes = [*self.notes, "White space around the ids was removed."]
        return stripped.apply_options(options)

    def _drop_empty_rows(self, table: Table, edges: IntArray) -> IntArray:
        is_incomplete = (edges == NO_NODE).any(axis=1)
        is_empty = (edges == NO_NODE).all(axis=1)
        for index in self._attribute_columns.values():
            is_empty &= _mask_missing(table.get_column(index))
        if (is_invalid := is_incomplete & ~is_empty).any():
            row = table.describe_row(int(is_invalid.argmax()), self._endpoint_columns)
            raise ParameterError(f"{row} has a missing id; drop the rows with missing ids")
        self.notes = [*self.notes, f"Dropped {is_empty.sum():,} empty rows."]
        self._rows = np.flatnonzero(~is_empty)
        return edges.take(self._rows, axis=0)

    def _drop_non_edges(self, options: ReadOptions) -> None:
        """In a list of every possible pair, as ``melt`` gives, drop the rows of weight 0."""
        has_weights = self._weight_key in self._attribute_columns and options.edge_type is None
        names = [self._weight_key] if has_weights else self.list_edge_attributes()
        for name in names:
            if name in (options.layer, options.edge_type) or not self._may_have_zeros(name):
                continue
            values = self.get_edge_attribute(name)
            assert values is not None
            if not (has_weights or is_numeric_column(values)):
                continue
            if not (num_pairs := _count_complete_pairs(self.network)):
                return
            if has_weights:
                self._drop_zero_weights(values, num_pairs, options)
            elif num_pairs >= _MIN_MELTED_PAIRS:
                raise ParameterError(
                    f"G is ambiguous: it lists every pair of nodes, and its column {name!r} has "
                    f"zeros or missing values. If those rows are not edges, pass "
                    f"{options.format_call(weight=name)}; if they are, drop that column"
                )

    def _may_have_zeros(self, name: Hashable) -> bool:
        index = self._attribute_columns[name]
        if index < len(self._table.head) and self._table.column_kinds[index] == "text":
            return name == self._weight_key
        values = self._table.get_column(index)
        if values.dtype.kind not in "biuf":
            return True
        return not values.all() or (values.dtype.kind == "f" and bool(np.isnan(values.sum())))

    def _drop_zero_weights(
        self, values: NDArray[Any], num_pairs: int, options: ReadOptions
    ) -> None:
        network = self.network
        if parse_floats(values) is None and num_pairs < _MIN_MELTED_PAIRS:
            return
        weights = as_numeric_array(values, "the weights of a list of every pair", "convert them")
        is_absent, is_nan = weights == 0, np.isnan(weights)
        is_loop = network.edges[:, 0] == network.edges[:, 1]
        # A list with one row for each unordered pair is a partly weighted complete graph.
        is_triangle = 2 * num_pairs == network.num_nodes * (network.num_nodes - 1)
        if options.missing == "auto" and (is_triangle or num_pairs < _MIN_MELTED_PAIRS):
            is_nan[:] = False
        if options.missing == "auto" and (is_nan & ~is_loop).any():
            raise options.create_missing_error("it lists every pair, some with weight NaN")
        is_dropped = is_absent | is_nan
        if not is_dropped.any():
            return
        unknown_pairs = None
        if options.missing == "unknown" and (is_unknown := is_nan & ~is_loop).any():
            pairs = network.edges[is_unknown]
            known = network.edges[~is_nan]
            if not network.directed:
                pairs, known = np.sort(pairs, axis=1), np.sort(known, axis=1)
            pairs = find_unique_rows(pairs[~isin_rows(pairs, known)])[0]
            unknown_pairs = pairs if len(pairs) else None
        kept = np.flatnonzero(~is_dropped)
        self._rows = kept if self._rows is None else self._rows.take(kept)
        self._listed_pairs = network.edges
        self.network = replace(network, edges=network.edges[kept], unknown_pairs=unknown_pairs)
        self.notes = [*self.notes, f"{is_dropped.sum():,} rows without weight are not edges."]

    def resolve_options(self, options: ReadOptions) -> ReadOptions:
        return self._options

    def list_edge_attributes(self) -> Collection[Any]:
        return self._attribute_columns.keys()

    def get_edge_attribute(self, name: Hashable) -> NDArray[Any] | None:
        if name not in self._attribute_columns:
            return None
        values: NDArray[Any] = self._table.get_column(self._attribute_columns[name])
        return values.copy() if self._rows is None else values.take(self._rows)

    def format_node_values(self, values: NDArray[Any]) -> Any:
        return self._writer.format_node_values(self.network.labels, values)

    def copy_input(self) -> Any:
        return self._table.copy_input()

    def _detach_input(self, omitted_attributes: Collection[str]) -> None:
        self._table = self._rows = None

    def can_build_output(self, create_using: Any) -> bool:
        # numpy.ndarray requests an integer edge array without weights.
        return create_using is self.cls and self._writer.can_add_columns

    def build_output(self, network: Network, create_using: Any) -> Any:
        weights, weight_name = network.weights, network.weight
        has_weight_column = self._writer.can_add_columns or weight_name in self._attribute_columns
        if weights is not None and not has_weight_column:  # they are multiplicities
            network = network.select_edges(np.arange(len(weights)).repeat(weights.astype(np.int64)))
        edges, edge_data = self._orient_edges(network), dict(network.edge_data)
        if self.lists_both_directions and not network.directed:
            edges = np.concatenate([edges, edges[:, ::-1]])
            edge_data = {name: np.concatenate([x, x]) for name, x in edge_data.items()}
        if self._listed_pairs is not None and edge_data.keys() == {weight_name}:
            edges, edge_data[weight_name] = self._add_non_edges(network, edges, edge_data)
        keys = {name: self._keys[index] for name, index in self._attribute_columns.items()}
        columns = {keys.get(name, name): values for name, values in edge_data.items()}
        if self._index_key is not None:
            columns[self._index_key] = np.arange(len(edges))
        return self._writer.build(edges, columns)

    def _orient_edges(self, network: Network) -> IntArray:
        """Return the edges, with each bipartite node set in the column it has in input row 0."""
        if network.node_sets is None or network.directed or self._first_node is None:
            return network.edges
        is_first = network.node_sets == network.node_sets[self._first_node]
        return orient_bipartite_edges(network.edges, is_first)

    def _add_non_edges(
        self, network: Network, edges: IntArray, edge_data: dict[Any, NDArray[Any]]
    ) -> tuple[IntArray, NDArray[Any]]:
        """Append the input's other pairs, with weight 0, or NaN if they are unknown."""
        assert self._listed_pairs is not None

        def mask_among(pairs: IntArray, others: IntArray) -> BoolArray:
            both = others if network.directed else np.concatenate([others, others[:, ::-1]])
            return isin_rows(pairs, both)

        pairs = self._listed_pairs[~mask_among(self._listed_pairs, edges)]
        (weights,) = edge_data.values()
        fill_values = np.zeros(len(pairs), weights.dtype)
        if self.network.unknown_pairs is not None:
            fill_values = np.where(mask_among(pairs, self.network.unknown_pairs), np.nan, 0)
        return np.concatenate([edges, pairs]), np.concatenate([weights, fill_values])


def _select_endpoint_columns(table: Table, options: ReadOptions) -> tuple[int, int]:
    """Return the indices of the source and target columns."""
    keys = table.column_keys
    if options.source is not None:
        source, target = table.find_column(options.source), table.find_column(options.target)
        if source is not None and target is not None:
            return source, target
        if not options.is_inherited:
            name = "source" if source is None else "target"
            raise ParameterError(
                f"{name}={getattr(options, name)!r} is not among the columns {list(keys)!r:.200}"
            )
    if len(keys) < 2:
        raise ParameterError(f"an edge list needs at least two columns; got shape {table.shape}")
    pairs = table.endpoint_pairs
    if len(pairs) == 1:
        return pairs[0]
    if not pairs:
        is_confirmed = len(keys) == 3 and _infer_attribute_name(table, 2, options) is not None
        if len(keys) == 2 or is_confirmed or options.format != "auto":
            return 0, 1
        first, second = table.id_columns if len(table.id_columns) == 2 else (0, 1)
        pairs = [(first, second)]
    directed = bool(options.directed or options.default_directed)
    calls = [
        options.format_call(source=keys[u], target=keys[v], directed=directed) for u, v in pairs
    ]
    raise ParameterError(
        f"G is ambiguous: its columns {list(keys)!r:.200} do not say which two hold the endpoints. "
        f"Name them with source and target, as in {' or '.join(calls)}"
        + ("" if options.has_direction else DIRECTED_HINT)
    )


def _infer_attribute_name(table: Table, index: int, options: ReadOptions) -> Hashable:
    """Return the attribute that column ``index`` holds beside the endpoints, or None if unknown."""
    if table.endpoint_pairs or (table.has_column_labels and options.source is not None):
        return None
    if options.structure == "multiplex":
        layer: Hashable = options.layer
        return layer
    is_requested = options.format != "auto" or options.source is not None
    is_unnamed = (
        is_requested and not table.has_column_labels and table.column_kinds[index] != "text"
    )
    is_value = is_unnamed or options.structure == "graph" or options.edge_type is not None
    return options.value_key if is_value else None


def _mask_missing(values: NDArray[Any]) -> BoolArray:
    if values.dtype == object:
        return np.array([value is None or value == "" for value in values.tolist()], bool)
    return np.asarray(values != values)


def _count_complete_pairs(network: Network) -> int:
    """Return the number of distinct rows if they are every possible pair, and otherwise 0."""
    edges = network.edges
    num_sources, num_targets = (np.count_nonzero(np.bincount(ends)) for ends in edges.T)
    # Every possible pair is a full grid or a triangle, with or without its diagonal.
    if min(num_sources, num_targets) < 2 or 2 * len(edges) < num_sources * num_targets:
        return 0
    pairs = find_unique_rows(edges)[0]
    if len(pairs) == num_sources * num_targets:
        return len(pairs)
    n = len(np.unique(pairs))
    unordered = find_unique_rows(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1))[0]
    num_arcs = np.count_nonzero(pairs[:, 0] != pairs[:, 1])
    is_complete = 2 * len(unordered) == n * (n - 1) and num_arcs % len(unordered) == 0
    return len(pairs) if is_complete else 0
