"""Checks for what saving and loading a table leaves in its data: labels, headers and totals."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from .columns import is_missing
from .options import ReadOptions
from .tables import Table, find_endpoint_pairs, format_label, parse_floats

# The header that pandas.read_csv gives to a column without a name.
UNNAMED_COLUMN = re.compile(r"Unnamed: \d+")
# read_csv appends ".1" to a repeated header.
_NUMBER = re.compile(r"-?\d+([.,]\d+)*(e[-+]?\d+)?|(True|False)(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"\s*-?\d+(,\d+)?\s*")
_ID_NAME = re.compile(r"(.*[\W_])?id|index|node|source|from|site|sample|plot|year", re.IGNORECASE)
_SEPARATORS = {";": "';'", "\t": r"'\t'", "|": "'|'", ",": "','", " ": r"r'\s+'"}
# Shorter runs of consecutive, evenly spaced or shuffled, and increasing values occur in counts.
_MIN_CONSECUTIVE, _MIN_SHUFFLED, _MIN_INCREASING = 4, 6, 9
# The relative error of a total that was rounded when it was saved.
_TOTAL_RTOL = 1e-5
_MIN_SUMMED_EDGES = 3
_LABEL_ADVICE = "move it to the index, as read_csv(..., index_col=0) does"


def check_table_shape(table: Table, is_hyperedge_list: bool) -> None:
    """Reject a table that no format can explain, whatever the options."""
    num_rows, num_columns = table.shape
    is_text = num_columns == 1 and num_rows > 0 and table.column_kinds == ["text"]
    texts = table.head[0][:2].tolist() if is_text else []
    if num_columns == 1 and table.has_column_labels and not is_hyperedge_list:
        texts.extend(table.column_keys)
    if num_columns == 0 and table.has_row_labels:  # index_col=0 took the only column
        texts.extend(table.get_row_labels()[-1:])
    for text in map(str, texts):
        if separator := next((name for each, name in _SEPARATORS.items() if each in text), None):
            _raise_single_column(text, f"read_csv(..., sep={separator})")
    if is_text and not is_hyperedge_list:
        _raise_single_column(texts[0], "its separator")
    if not table.has_column_labels or table.endpoint_pairs:
        return
    for index, key in enumerate(table.column_keys[:2]):
        if isinstance(key, str) and UNNAMED_COLUMN.fullmatch(key):
            cause = "has no header; if the file has title rows, use read_csv(..., skiprows=)"
            if not index:
                cause = f"holds the row labels of a saved frame; {_LABEL_ADVICE}"
            raise ParameterError(f"the column {key!r} of G {cause}")


def _raise_single_column(text: str, advice: str) -> None:
    raise ParameterError(
        f"G has a single column, with text such as {text!r:.60}; read the file with {advice}. "
        "Use skiprows= for title rows, and decimal=',' for decimal commas"
    )


def check_header(table: Table, options: ReadOptions) -> None:
    """Reject a header that was read as data, data that was read as a header, or a label column."""
    if table.shape[0] < 2 or not table.shape[1] or options.structure == "simplicial":
        return
    if table.is_frame and _is_header_data(table):
        raise ParameterError(
            f"the column labels {list(table.column_keys[:4])!r:.80} of G look like its first row; "
            "read the file with read_csv(..., header=None), or if they are labels, pass "
            f"{_format_confirmation(table, options)}"
        )
    first_row = [column[:1].tolist()[0] for column in table.head]
    rest = [parse_floats(column[1:]) for column in table.head]
    has_text_above_numbers = any(
        kind == "text" and numbers is not None and len(numbers) > 1
        for kind, numbers in zip(table.column_kinds, rest, strict=True)
    )
    is_from_file = table.is_frame or table.can_be_matrix  # unlike a list of tuples
    is_title = isinstance(first_row[0], str) and all(map(is_missing, first_row[1:]))
    is_title = is_title and len(first_row) > 2 and not table.has_column_labels
    if is_from_file and (is_title or has_text_above_numbers or _has_endpoint_names(first_row)):
        raise ParameterError(
            f"the first row {first_row[:4]!r:.80} of G looks like a header or a title; read the "
            "file with read_csv(..., header=0), and skiprows= for title rows. If it is data, pass "
            f"{_format_confirmation(table, options)}"
        )
    kinds = table.column_kinds
    if table.can_be_matrix and len(kinds) > 2 and kinds[0] == "text" and "text" not in kinds[1:]:
        labels = table.head[0].tolist()
        is_edge_list = len(kinds) == 3 and options.structure in ("graph", "multiplex")
        if not is_edge_list and len(set(map(str, labels))) == len(labels):
            raise ParameterError(
                f"the first column of G, with {labels[0]!r:.60}, looks like row labels; "
                f"{_LABEL_ADVICE}. If G is an edge list, pass "
                f"{_format_confirmation(table, options)}"
            )


def _has_endpoint_names(row: list[Any]) -> bool:
    """Return whether ``row`` has the usual endpoint names. Single letters are common ids too."""
    return any(len(row[source].strip()) > 1 for source, _ in find_endpoint_pairs(row))


def _is_header_data(table: Table) -> bool:
    keys = table.column_keys[: len(table.head)]
    if not all(isinstance(key, str) for key in keys):
        return False
    names = [str(key).strip() for key in keys]
    if table.is_numeric and (table.shape[1] > 3 or table.has_row_labels):
        # Labels may be any numbers, but only entries repeat or have fractions.
        if table.has_row_labels and all(map(str.isdigit, names)):
            return False
        if not all(map(_NUMBER.fullmatch, names)):
            return False
        # Increasing integers, such as years or positions, are labels.
        return not all(map(str.isdigit, names)) or any(
            int(first) >= int(second) for first, second in pairwise(names)
        )
    ids = {_mask_digits(value) for column in table.head[:2] for value in column.tolist()}
    return any(_mask_digits(name) in ids for name in names[:2])


def _mask_digits(value: Any) -> str:
    return re.sub(r"\d[\d.]*", "#", str(value).strip())


def _format_confirmation(table: Table, options: ReadOptions) -> str:
    if table.is_numeric and table.shape[1] > 3:
        return options.format_call(format="biadjacency", directed=None)
    source, target = table.column_keys[:2]
    directed = bool(options.directed or options.default_directed)
    return options.format_call(source=source, target=target, directed=directed)


def check_matrix_margins(table: Table, confirmation: str) -> None:
    """Reject a first row or column that numbers the others, or a last one that sums them.

    ``confirmation`` names the calls that read the table as it is.
    """
    if min(table.shape) < 2 or table.get_values().dtype.kind == "b":
        return
    values = table.get_values()
    axes = [
        ("column", "row", values, table.has_row_labels, table.column_keys),
        ("row", "column", values.T, table.has_column_labels, table.get_row_labels()),
    ]
    for name, other_name, lines, has_labels, keys in axes:
        if not has_labels and _is_numbering(lines, keys):
            advice = _LABEL_ADVICE if name == "column" else "read it as the header"
            raise ParameterError(
                f"the first {name} of G, {keys[0]!r}, looks like {other_name} labels; {advice}. "
                f"If it is data, pass {confirmation}"
            )
        if len(keys) > 2 and _is_last_column_total(lines) and not table.is_binary:
            selection = ":, :-1" if name == "column" else ":-1"
            raise ParameterError(
                f"the last {name} of G, {keys[-1]!r}, is the sum of the others; drop it, as "
                f"G{'.iloc' * table.is_frame}[{selection}] does. If it is data, pass {confirmation}"
            )


def _is_numbering(values: NDArray[Any], keys: Sequence[Hashable]) -> bool:
    """Return whether the first column of ``values`` looks like ids and not like entries."""
    rest, corner = parse_floats(values[1:1000, 0]), parse_floats(values[:1, 0])
    if rest is None or len(rest) < _MIN_CONSECUTIVE - 1 or not _are_distinct_integers(rest):
        return False
    if corner is None or np.isnan(corner[0]):  # the corner between two sets of labels
        return True
    column = np.concatenate([corner, rest])
    if not _are_distinct_integers(column):
        return False
    if _ID_NAME.fullmatch(str(keys[0]).strip()):
        return True
    if isinstance(keys[0], str) and {*map(format_label, keys[1:1001])} == {
        *map(format_label, column)
    }:
        return True
    # In a distance matrix, the first row and the first column both count up.
    if values.shape[0] == values.shape[1] and np.array_equal(values[0], values[:, 0]):
        return False
    steps = np.diff(np.sort(column) if len(column) >= _MIN_SHUFFLED else column)
    if steps[0] > 0 and (steps == steps[0]).all():
        return bool(steps[0] == 1) or len(column) >= _MIN_SHUFFLED
    if (np.diff(column) > 0).all() and len(column) >= _MIN_INCREASING:
        return True
    others = parse_floats(values[:20, 1:20])
    return others is not None and bool(np.isin(others, (0, 1)).all())


def _are_distinct_integers(values: NDArray[Any]) -> bool:
    return bool((np.floor(values) == values).all()) and len(np.unique(values)) == len(values)


def _is_last_column_total(values: NDArray[Any]) -> bool:
    """Return whether the last column sums the others. Most tables fail on their first rows."""
    has_total = False
    for rows in values[:8], values[8:64], values[64:]:
        if (floats := parse_floats(rows)) is None:
            return False
        with np.errstate(invalid="ignore"):
            totals, sums = floats[:, -1], np.nansum(floats[:, :-1], axis=1)
            is_total = np.abs(totals - sums) <= _TOTAL_RTOL * np.abs(totals)
        is_total &= np.isfinite(totals)
        # The corner of a table with both margins may be blank.
        is_total[-1:] |= np.isnan(totals[-1:])
        if not is_total.all():
            return False
        has_total |= bool(np.nansum(np.abs(totals)))
    return has_total


def check_decimal_commas(
    table: Table, endpoint_columns: Sequence[int], options: ReadOptions
) -> None:
    """Reject a column of numbers that were read as text because of their commas."""
    for index, column in enumerate(table.head):
        if index not in endpoint_columns and table.column_kinds[index] == "text":
            texts = [str(value) for value in column.tolist() if value is not None]
            if all(map(_DECIMAL_COMMA.fullmatch, texts)):
                raise ParameterError(
                    f"the column {table.column_keys[index]!r} of G holds numbers as text, such as "
                    f"{max(texts, key=len)!r}; read the file with read_csv(..., decimal=',') or "
                    f"thousands=','. If it is text, pass {options.format_call(format='edge_list')}"
                )


def check_edge_list_totals(
    table: Table, endpoint_columns: Sequence[int], options: ReadOptions
) -> None:
    """Reject an edge list whose last row has new ids and sums every numeric column."""
    if table.shape[0] <= _MIN_SUMMED_EDGES:
        return
    numeric = [i for i, kind in enumerate(table.column_kinds) if kind != "text"]
    for index in numeric:
        head = table.numeric_head[index]
        last = parse_floats(table.get_column(index, slice(table.shape[0] - 1, None)))
        assert head is not None
        # This spares a pass over a long list, unless its later values are negative.
        if last is None or (head.min() >= 0 and head[:-1].sum() > last[0] * (1 + _TOTAL_RTOL)):
            return
        column = parse_floats(table.get_column(index))
        if column is None or not np.isclose(np.nansum(column[:-1]), last[0], _TOTAL_RTOL, 0):
            return
    if not numeric:
        return
    ids = np.column_stack([table.get_column(index).astype(object) for index in endpoint_columns])
    if set(ids[-1]).isdisjoint(ids[:-1].flat):
        raise ParameterError(
            f"the last {table.describe_row(table.shape[0] - 1, endpoint_columns)} of G is the sum "
            "of the others; drop it. If it is an edge, pass "
            f"{options.format_call(format='edge_list')}"
        )
