"""The format of an array or a frame: one table of the evidence that each format needs."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import ParameterError
from .input_format import InputFormat
from .options import DIRECTED_HINT, ReadOptions
from .table_checks import check_header, check_matrix_margins, check_table_shape
from .tables import Table, format_label, parse_floats

# An unnamed edge list has at most this many columns, and at least this fraction of distinct pairs.
_MAX_UNNAMED_COLUMNS, _MIN_DISTINCT_FRACTION = 8, 0.9
# Most columns of a count matrix hold a zero, and few edge attributes do.
_MAX_ATTRIBUTES_WITH_ZEROS = 2
# Counts in two columns are never equal with probability about exp(-expected number of ties).
_MIN_EXPECTED_TIES = 10


class _Evidence:
    """What is known about a table. Each ``is_*`` method says whether it could have one format."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.num_rows, self.num_columns = table.shape
        self.is_bipartite_requested = options.structure == "bipartite" and options.top_nodes is None
        self.shared_fraction = _compute_shared_label_fraction(table)
        self.has_equal_labels = table.is_square and self.shared_fraction == 1
        self.has_labels = table.has_row_labels or table.has_column_labels

    def list_candidates(self) -> list[InputFormat]:
        return [
            each
            for each, rule in _RULES.items()
            if self.options.structure in ("auto", *rule.structures) and rule.has_evidence(self)
        ]

    def is_adjacency(self) -> bool:
        table = self.table
        if not table.can_be_matrix or self.is_bipartite_requested or table.endpoint_pairs:
            return False
        if not self.has_labels:
            is_two_edges = self.num_columns == 2 and self.options.has_direction
            return table.is_square and table.is_numeric and not is_two_edges
        if self.has_equal_labels:
            return True
        if not table.is_numeric or (self.num_columns == 2 and not table.has_row_labels):
            return False
        # crosstab and pivot name the axes, and may leave few nodes on both.
        is_pivoted = any(isinstance(name, str) for name in table.get_axis_names())
        if self.shared_fraction > (0 if table.is_square or is_pivoted else 0.5):
            return True
        return table.is_square and self._has_adjacency_entries()

    def is_biadjacency(self) -> bool:
        table = self.table
        if not (table.can_be_matrix and self.num_columns > 1 and table.is_numeric):
            return False
        if table.endpoint_pairs:  # species may be called u and v, or i and j
            is_usual = table.column_keys[table.endpoint_pairs[0][0]] not in ("u", "i", "pre")
            return not is_usual and self.num_columns > 3 and table.is_binary
        if self.num_columns == 2:
            is_likely = self.is_bipartite_requested or table.has_row_labels or table.is_square
            is_likely = is_likely or table.is_binary
            is_adjacency = self.has_labels and self.has_equal_labels
            is_excluded = is_adjacency and not self.is_bipartite_requested
            return is_likely and not (self.options.has_direction or is_excluded)
        if self.is_bipartite_requested:
            return True
        if self.num_columns == 3 and self.options.edge_type is not None and not self._is_named:
            return False
        return not (self.has_equal_labels if self.has_labels else table.is_square)

    def is_edge_list(self) -> bool:
        table, options = self.table, self.options
        if table.endpoint_pairs:
            return not self.is_biadjacency()
        if options.structure == "multiplex" or not table.can_be_matrix:
            return self.num_columns > 1
        if self.has_labels and self.has_equal_labels:
            return False
        if self.num_columns == 2:
            is_matrix = self.is_bipartite_requested or self._is_named
            is_matrix = is_matrix or (self.num_rows > 4 and table.is_binary)  # more than all pairs
            return not (is_matrix and self.is_biadjacency())
        if not table.is_numeric:
            is_annotated_matrix = self._is_named and table.column_kinds.count("text") < 2
            return len(table.id_columns) == 2 and not is_annotated_matrix
        # Without `directed`, structure="bipartite" selects a biadjacency matrix.
        is_named_triple = self.num_columns == 3 and table.has_column_labels
        is_matrix = self.is_bipartite_requested and not (options.has_direction or is_named_triple)
        if is_matrix or self.num_columns < 2:
            return False
        if self.num_columns == 3 and not table.is_square:
            if options.structure == "graph" or options.edge_type is not None:
                return True
            return not table.is_binary and (options.has_direction or not self._is_named)
        if self.num_rows == 2 or (table.is_square and self._has_adjacency_entries()):
            return False
        is_directed_rectangle = options.directed is not None and not table.is_square
        has_field_names = table.has_column_labels and self.num_columns <= _MAX_UNNAMED_COLUMNS
        has_field_names = has_field_names and not self._is_named
        if is_directed_rectangle and (options.structure == "auto" or has_field_names):
            return len(table.id_columns) == 2 and not table.is_binary
        return self._has_edge_pairs()

    def is_edge_index(self) -> bool:
        table = self.table
        if table.is_frame or self.num_rows != 2 or self.num_columns <= 3:
            return False
        if self.options.structure == "graph":
            return True
        is_matrix = self.is_bipartite_requested and table.can_be_matrix and table.is_numeric
        return not (is_matrix or "real" in table.column_kinds or table.is_binary)

    def is_hyperedges(self) -> bool:
        table = self.table
        if self.options.structure == "simplicial":
            return not table.has_column_labels or table.find_column("weight") is None
        if table.endpoint_pairs and table.can_be_matrix:
            first = str(table.column_keys[table.endpoint_pairs[0][0]]).strip().lower()
            third = "k" if first == "i" else first.replace("1", "3")
            return third != first and table.find_column(third) is not None
        if table.has_column_labels or self.options.edge_type is not None or not self.is_edge_list():
            return False
        is_triple = self.num_columns == 3 and not (table.is_square and table.can_be_matrix)
        is_tuple = self.num_columns > 2 and not (table.can_be_matrix and table.is_numeric)
        return (is_triple or is_tuple) and set(table.column_kinds) in ({"integer"}, {"text"})

    @property
    def _is_named(self) -> bool:
        """Whether rows have names. Filtering an edge list leaves an index of unnamed integers."""
        table = self.table
        if not table.has_row_labels:
            return False
        is_integer = isinstance(table.get_row_labels()[0], int)
        return not is_integer or isinstance(table.get_axis_names()[0], str)

    def _has_adjacency_entries(self) -> bool:
        """Return whether a square table is symmetric, or has an empty diagonal and matching ids."""
        table, values = self.table, self.table.get_values()
        diagonal = parse_floats(np.diagonal(values))
        is_hollow = diagonal is None or not (np.abs(diagonal) > 0).any()
        if is_hollow and not (table.has_row_labels and table.has_column_labels):
            return True
        # R's read.csv turns the header "1" into "X1", and "a b" into "a.b".
        rows, columns = table.get_row_labels(), table.column_keys
        if table.is_frame and _strip_punctuation(rows[0]) == _strip_punctuation(columns[0]):
            return list(map(_strip_punctuation, rows)) == list(map(_strip_punctuation, columns))
        # The first row rules out most asymmetric tables.
        first_row, first_column = parse_floats(values[0, 1:]), parse_floats(values[1:, 0])
        if first_row is None or first_column is None:
            return False
        if not np.allclose(first_row, first_column, equal_nan=True):
            return False
        floats = parse_floats(values)
        return floats is not None and bool(np.allclose(floats, floats.T, equal_nan=True))

    def _has_edge_pairs(self) -> bool:
        """Return whether two integer columns look like endpoints, and not like counts."""
        table = self.table
        if self.num_columns > min(_MAX_UNNAMED_COLUMNS, self.num_rows - 1) or self._is_named:
            return False
        if len(table.id_columns) < 2 or table.is_binary:
            return False
        others = (x for i, x in enumerate(table.numeric_head) if i not in table.id_columns)
        if sum(x is not None and not x.all() for x in others) > _MAX_ATTRIBUTES_WITH_ZEROS:
            return False
        first, second = (table.numeric_head[index] for index in table.id_columns)
        assert first is not None
        assert second is not None
        if not (first == second).any():
            ids, counts = np.unique(first, return_counts=True)
            expected_ties = counts @ (ids[:, None] == second).mean(axis=1)
            if expected_ties > _MIN_EXPECTED_TIES:  # repeated edges, but no self-loop
                return True
        if len(np.unique(first + 1j * second)) < _MIN_DISTINCT_FRACTION * len(first):
            return False
        pairs = table.get_values()[:, table.id_columns].astype(float)
        return len(np.unique(pairs @ [1, 1j])) >= _MIN_DISTINCT_FRACTION * self.num_rows


class _Rule(NamedTuple):
    #: The values of ``structure``, other than "auto", that the format can have.
    structures: tuple[str, ...]
    has_evidence: Callable[[_Evidence], bool]


_RULES = {
    InputFormat.EDGE_LIST: _Rule(("graph", "bipartite", "multiplex"), _Evidence.is_edge_list),
    InputFormat.EDGE_INDEX: _Rule(("graph", "bipartite"), _Evidence.is_edge_index),
    InputFormat.HYPEREDGES: _Rule(("simplicial",), _Evidence.is_hyperedges),
    InputFormat.ADJACENCY: _Rule(("graph", "bipartite"), _Evidence.is_adjacency),
    InputFormat.BIADJACENCY: _Rule(("bipartite",), _Evidence.is_biadjacency),
}


def detect_input_format(table: Table, options: ReadOptions) -> InputFormat:
    """Return the one format that ``table`` can have, or raise ParameterError."""
    requested = get_requested_format(options)
    if requested and not options.is_inherited:
        check_table_shape(table, requested is InputFormat.HYPEREDGES)
        if requested.is_matrix and not table.can_be_matrix and table.is_frame:
            raise ParameterError(
                f"format={options.format!r} requires an array or a pandas DataFrame; got a "
                f"{table.cls.__name__}, which is always an edge list"
            )
        return requested
    check_table_shape(table, options.structure == "simplicial")
    evidence = _Evidence(table, options)
    candidates = evidence.list_candidates()
    if requested and (requested in candidates or not candidates):
        return requested
    if not table.endpoint_pairs and not (evidence.has_labels and evidence.has_equal_labels):
        check_header(table, options)
    if any(each.is_matrix for each in candidates):
        check_matrix_margins(table, _describe_formats(table, options, candidates))
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise ParameterError(
            f"G is ambiguous{_describe_labels(evidence)}: with shape {table.shape}, it could be "
            f"read in several ways. Pass {_describe_formats(table, options, candidates)}"
        )
    kinds = zip(table.column_keys, table.column_kinds, strict=False)
    text_keys = [key for key, kind in kinds if kind == "text"]
    advice = (
        "A matrix must hold only numbers, with its labels on the axes, and an edge list needs two "
        "columns of ids" + (f"; the columns {text_keys!r:.100} hold text" if text_keys else "")
    )
    if others := _Evidence(table, replace(options, structure="auto")).list_candidates():
        advice = f"With structure='auto' it could be {' or '.join(x.value for x in others)}"
    raise ParameterError(
        f"G, with shape {table.shape}, matches no format for structure={options.structure!r}. "
        + advice
    )


def get_requested_format(options: ReadOptions) -> InputFormat | None:
    """Return the format that ``options`` states, after checking it against ``structure``."""
    if options.format == "auto":
        return None if options.source is None else InputFormat.EDGE_LIST
    requested = InputFormat[options.format.upper()]
    if options.structure not in ("auto", *_RULES[requested].structures):
        if options.is_inherited:
            return None
        raise ParameterError(
            f"format={options.format!r} cannot have structure={options.structure!r}; omit one"
        )
    return requested


def _describe_formats(table: Table, options: ReadOptions, formats: list[InputFormat]) -> str:
    """Name each of ``formats`` with the call that selects it."""
    texts = []
    directed = options.assumed_directed
    for each in formats:
        changes: dict[str, object] = {"format": each.name.lower()}
        if each in (InputFormat.BIADJACENCY, InputFormat.HYPEREDGES):
            changes["directed"] = None
        elif each is not InputFormat.ADJACENCY or table.shape == (2, 2):
            changes["directed"] = bool(directed)
        if each is InputFormat.EDGE_LIST and table.id_columns not in ([0, 1], [0], [1], []):
            changes["source"], changes["target"] = (table.column_keys[i] for i in table.id_columns)
        texts.append(f"{options.format_call(**changes)} for {each.value}")
        if each is InputFormat.EDGE_LIST and table.shape[1] == 3 and not table.has_column_labels:
            call = options.format_call(**changes, structure="multiplex")
            texts.append(f"{call} if the third column holds layers, not weights")
    hint = "" if directed is not None or "directed=False" not in "".join(texts) else DIRECTED_HINT
    return ", or ".join(texts) + hint


def _describe_labels(evidence: _Evidence) -> str:
    if evidence.has_labels and 0 < evidence.shared_fraction < 1:
        rows, columns = evidence.table.get_row_labels(), evidence.table.column_keys
        example = max(set(map(format_label, rows)) ^ set(map(format_label, columns)), default=None)
        return (
            f", since its rows and columns share some labels, but {example!r} is only on one axis"
        )
    if evidence.has_labels and evidence.table.is_square:
        return ", since it is square but its row and column labels differ"
    return ""


def _compute_shared_label_fraction(table: Table) -> float:
    """Return the fraction of the shorter axis's labels that are on the other axis too."""
    if not (table.can_be_matrix and (table.has_row_labels or table.has_column_labels)):
        return 0.0
    # The rows of a long table cannot be nodes that its few columns share.
    if table.endpoint_pairs or not 0 < table.shape[0] <= 100 * table.shape[1]:
        return 0.0
    rows, columns = table.get_row_labels(), table.column_keys
    if table.is_square and rows == columns:
        return 1.0
    return len(set(map(format_label, rows)) & set(map(format_label, columns))) / min(table.shape)


def _strip_punctuation(label: object) -> str:
    return re.sub(r"^X(?=\d)|[\W_]", "", format_label(label))
