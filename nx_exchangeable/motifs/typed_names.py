"""Names of typed patterns, such as ``"triangle; link sign: -1, 1, 1; node age: 7, 7, 9"``.

The untyped name is followed by the types of the edges, in sorted order, and those of the nodes.
Each type is a Python literal: a value, a set of values, or None for any type.
"""

import re
from ast import literal_eval
from collections.abc import Hashable
from typing import Any

import networkx as nx

from ..core.errors import ParameterError

SEPARATOR = ";"
_STRING_LITERAL = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_TYPE_LIST = re.compile(
    rf"""; *(link|node) +({_STRING_LITERAL}|[^:;'"]+):((?:{_STRING_LITERAL}|[^;'"])*)"""
)


def format_type_prefix(element: str, attribute: Hashable) -> str:
    """Return the text that precedes a type list. ``element`` is "link" or "node"."""
    is_identifier = isinstance(attribute, str) and attribute.isidentifier()
    return f"{SEPARATOR} {element} {attribute if is_identifier else repr(attribute)}: "


def set_types(pattern: nx.Graph, name: str) -> None:
    """Set the attributes listed in ``name`` on the edges and nodes of ``pattern``."""
    for element, attribute, values in parse_type_lists(name):
        view = pattern.edges if element == "link" else pattern.nodes
        if len(values) != len(view):
            noun = "edges" if element == "link" else "nodes"
            raise ParameterError(f"motif {name!r} lists {len(values)} types for {len(view)} {noun}")
        for key, value in zip(sorted(view), values, strict=True):
            if value is not None:
                is_set = isinstance(value, set | dict)  # {} is a dict
                view[key][attribute] = frozenset(value) if is_set else value


def parse_type_lists(name: str) -> list[tuple[str, Hashable, list[Any]]]:
    """Parse each type list in ``name`` into ("link" or "node", attribute, values)."""
    type_lists, position = [], name.find(SEPARATOR)
    while 0 <= position < len(name):
        try:
            if not (match := _TYPE_LIST.match(name, position)):
                raise SyntaxError
            text = match[2].strip()
            attribute = text if text.isidentifier() else literal_eval(text)
            type_lists.append((match[1], attribute, literal_eval(f"[{match[3]}]")))
        except SyntaxError, TypeError, ValueError:
            raise ParameterError(
                f"cannot parse the types in motif {name!r}; expected a format such as "
                "\"wedge; link sign: 1, -1; node color: 'red', 'blue', None\""
            ) from None
        position = match.end()
    return type_lists
