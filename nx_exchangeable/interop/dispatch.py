"""Dispatch from an input or output type to the library module that handles it.

A library module is imported on first use of one of its types. For input, it defines
``create_adapter``, which returns an ``InputAdapter``. For ``create_using``, it defines
``OUTPUT_CAPABILITIES``, ``check_output_type`` (which returns an error message or None) and
``write_network``.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

import networkx as nx

from .snapshot import Snapshot

_MODULE_NAMES = {
    ("graph_tool", "Graph"): "graph_tool",
    ("gudhi", "SimplexTree"): "gudhi",
    ("igraph", "Graph"): "igraph",
    ("networkx", "Graph"): "networkx",
    ("numpy", "ndarray"): "arrays",
    ("pandas", "DataFrame"): "pandas",
    ("polars", "DataFrame"): "narwhals",
    ("pyarrow", "Table"): "narwhals",
    ("scipy", "sparray"): "sparse",
    ("scipy", "spmatrix"): "sparse",
    ("xgi", "Hypergraph"): "xgi",
}
_GRAPH_MODULES = "graph_tool", "igraph", "networkx"
_COMPLEX_MODULES = "gudhi", "xgi"

_VIEWS = nx.classes.reportviews
#: Containers that are read as edge lists. Objects of other types are never iterated.
_EDGE_CONTAINER_TYPES = (
    list,
    tuple,
    set,
    frozenset,
    Iterator,
    _VIEWS.OutEdgeView,
    _VIEWS.OutEdgeDataView,
)


def _get_module_name(cls: type) -> str | None:
    """Return the module name for ``cls``. Compare class names, to avoid importing libraries."""
    for base in cls.__mro__:
        if name := _MODULE_NAMES.get((base.__module__.partition(".")[0], base.__name__)):
            return name
    return None


@cache
def _import_library_module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


def get_writer_module(cls: type) -> Any:
    """Return the module that writes ``cls``, or None."""
    name = _get_module_name(cls)
    return name and _import_library_module(name)


def get_reader_module(G: Any) -> Any:
    """Return the module that reads ``G``."""
    if name := _get_module_name(type(G)) or (isinstance(G, _EDGE_CONTAINER_TYPES) and "arrays"):
        return _import_library_module(name)
    raise TypeError(
        "the input must be a networkx, graph-tool or igraph graph; an xgi.Hypergraph or "
        "gudhi.SimplexTree; a numpy array, scipy sparse matrix, pandas or polars DataFrame or "
        "pyarrow Table; a list of pairs; or the result of parse_network; got "
        + f"{type(G).__module__}.{type(G).__qualname__}".removeprefix("builtins.")
    )


def is_graph(G: Any) -> bool:
    """Return whether ``G`` stores its directedness and attributes, as a graph object does."""
    return isinstance(G, Snapshot) or _get_module_name(type(G)) in _GRAPH_MODULES


def has_parallel_edge_support(G: Any) -> bool:
    """Return whether a repeated edge of ``G`` is a parallel edge, and not merely a repeated row."""
    return G._adapter.is_graph if isinstance(G, Snapshot) else is_graph(G)


def is_network(G: Any) -> bool:
    """Return whether ``G`` is unambiguously a network, and not a sequence of numbers."""
    name = _get_module_name(type(G))
    if name in ("pandas", "narwhals"):
        return bool(_import_library_module(name).has_endpoint_columns(G))
    is_view_or_parsed = isinstance(G, _VIEWS.OutEdgeView | Snapshot)
    return is_view_or_parsed or name in (*_GRAPH_MODULES, *_COMPLEX_MODULES, "sparse")
