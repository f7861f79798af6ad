"""Detection of an input's structure, and of the layers or simplices in its attributes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import IntArray, Network
from ..core.row_operations import isin_rows
from . import attributes
from .adapter import InputAdapter
from .attributes import DIMENSION_KEY, LAYER_KEY, LAYER_LABEL_KEY, LAYER_ORDER_KEY, SIMPLICES_KEY
from .bipartite import assign_node_sets
from .columns import is_missing
from .options import ReadOptions

# A larger int is treated as a name, such as a year, so it does not imply empty layers before it.
_MAX_INDEXED_LAYERS = 1024
_AS_GRAPH = "parse_network(G, structure='graph')"


class DetectedStructure(NamedTuple):
    network: Network
    notes: Sequence[str] = ()
    #: The edge attributes that store the layers: (), (layer,) or (layer index, layer label).
    layer_attributes: tuple[Hashable, ...] = ()
    #: The node and graph attributes that encode simplices, which are invalid for other edges.
    simplex_attributes: tuple[str, ...] = ()


def detect_structure(
    adapter: InputAdapter, network: Network, options: ReadOptions
) -> DetectedStructure:
    """Return ``network`` with the structure that ``options`` requests or ``adapter`` stores."""
    requested = "bipartite" if options.top_nodes is not None else options.structure
    if options.layer != LAYER_KEY:
        requested = "multiplex"
    if network.is_complex or network.node_sets is not None:
        return _validate_fixed_structure(adapter, network, requested, options)

    simplex_lists = _read_simplex_lists(adapter)
    simplex_attributes: tuple[str, ...] = ()
    if simplex_lists is not None:
        simplex_attributes = SIMPLICES_KEY, *_get_name_variants(DIMENSION_KEY)
    detected: DetectedStructure | None = None
    if requested == "simplicial" or (requested == "auto" and simplex_lists is not None):
        detected = DetectedStructure(_decode_complex(adapter, network, simplex_lists))
    if detected is None and requested in ("auto", "multiplex"):
        is_required = requested == "multiplex"
        detected = detect_layers(adapter, network, options.layer, is_required)
    if detected is None and requested in ("auto", "bipartite"):
        detected = DetectedStructure(
            *assign_node_sets(adapter, network, options.top_nodes, requested == "bipartite")
        )
    return (detected or DetectedStructure(network))._replace(simplex_attributes=simplex_attributes)


def _validate_fixed_structure(
    adapter: InputAdapter, network: Network, requested: str, options: ReadOptions
) -> DetectedStructure:
    """Check ``options`` for a biadjacency matrix or a simplex list, whose structure is fixed."""
    if requested not in ("auto", network.structure) or options.top_nodes is not None:
        raise ParameterError(
            f"{adapter.description} is always a {network.description}; omit "
            f"{options.describe_structure()}, or convert the input to a graph"
        )
    return DetectedStructure(network)


def _get_name_variants(name: str) -> tuple[str, str]:
    """Return ``name`` with and without underscores, which igraph's GML writer removes."""
    return name, name.replace("_", "")


def _lookup_name_variants(get_value: Callable[[str], Any], name: str) -> tuple[str | None, Any]:
    candidates = ((variant, get_value(variant)) for variant in _get_name_variants(name))
    return next((pair for pair in candidates if pair[1] is not None), (None, None))


def detect_layers(
    adapter: InputAdapter, network: Network, layer: Hashable, is_required: bool
) -> DetectedStructure | None:
    """Return ``network`` with the layers that ``adapter`` stores, or None if there are none."""
    if is_required:
        values = adapter.get_edge_attribute(layer)
    else:
        values = adapter.get_layer_attribute(layer)
    layer_attributes: tuple[Hashable, ...] = (layer,)
    notes = []
    if values is None and layer == LAYER_KEY and (values := adapter.get_layer_keys()) is not None:
        layer_attributes, notes = (), ["The edge keys were used as layer names."]
    if values is None and not is_required:
        return None
    if values is None and len(network.edges):
        raise ParameterError(
            f"a multiplex requires the attribute {layer!r} on every edge, but no edge has it; "
            "select another with parse_network(G, layer=...), call from_layers, or pass "
            f"{_AS_GRAPH}"
        )
    names, indices = _factorize_layers(np.empty(0) if values is None else values, network, layer)

    stored_order = _lookup_name_variants(adapter.get_graph_data().get, LAYER_ORDER_KEY)[1]
    label_attribute, edge_labels = _lookup_name_variants(
        adapter.get_layer_attribute, LAYER_LABEL_KEY
    )
    labels: Sequence[Hashable]
    has_index_names = all(isinstance(x, int) and 0 <= x < _MAX_INDEXED_LAYERS for x in names)
    if has_index_names and layer == LAYER_KEY and label_attribute:
        indices = np.array(names, np.int64).take(indices)
        labels = _build_layer_labels(indices, edge_labels, stored_order)
        layer_attributes = LAYER_KEY, label_attribute
    else:
        if has_index_names and not stored_order:
            labels = range(max(names, default=-1) + 1)
        else:
            labels = attributes.sort_layer_labels(names, stored_order)
        indices = np.array(list(map(labels.index, names)), np.int64).take(indices)
    return DetectedStructure(
        replace(network, layers=indices, layer_labels=labels), notes, layer_attributes
    )


def _factorize_layers(
    values: NDArray[Any], network: Network, layer: Hashable
) -> tuple[list[Any], IntArray]:
    """Return the unique layer names, and each edge's index into them."""
    edge_values = values.tolist()
    try:
        name_index = {name: code for code, name in enumerate(dict.fromkeys(edge_values))}
    except TypeError:
        unhashable_value = next(name for name in edge_values if not isinstance(name, Hashable))
        raise ParameterError(
            f"the edge attribute {layer!r} must be a single hashable layer name; got "
            f"{unhashable_value!r:.60}. List the edge once per layer, or pass {_AS_GRAPH}"
        ) from None
    for name in name_index:
        if is_missing(name) or name == "":
            edge_index = next(i for i, value in enumerate(edge_values) if value is name)
            raise ParameterError(
                f"the edge {network.get_labels(network.edges[edge_index])} has no {layer!r} "
                "attribute, unlike other edges; set it, select another with "
                f"parse_network(G, layer=...), or pass {_AS_GRAPH}"
            )
    codes = np.fromiter(map(name_index.__getitem__, edge_values), np.int64, len(edge_values))
    return list(map(_restore_integer, name_index)), codes


def _restore_integer(value: Any) -> Any:
    """Convert an integer-valued number to int: igraph reads all numbers in a file as floats."""
    is_integer = isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0
    return int(value) if is_integer else value


def _build_layer_labels(
    layer_indices: IntArray, edge_labels: NDArray[Any], stored_order: Any
) -> list[Any]:
    """Return the label of each layer. An empty layer gets its stored label, or else its index."""
    used_layers, first_edges = np.unique(layer_indices, return_index=True)
    first_labels = map(_restore_integer, edge_labels[first_edges])
    used_labels = dict(zip(used_layers.tolist(), first_labels, strict=True))
    labels = dict(enumerate(attributes.sort_layer_labels((), stored_order))) | used_labels
    return [labels.get(index, index) for index in range(max(labels, default=-1) + 1)]


def _read_dimension(adapter: InputAdapter) -> int | None:
    dimension = _lookup_name_variants(adapter.get_graph_data().get, DIMENSION_KEY)[1]
    return None if dimension is None else int(float(dimension))


def _read_simplex_lists(adapter: InputAdapter) -> list[str] | None:
    """Return each node's encoded simplex list, or None if the graph does not encode a complex."""
    values = adapter.get_node_attribute(SIMPLICES_KEY)
    has_dimension = _read_dimension(adapter) is not None
    if values is None:
        return [] if has_dimension else None
    simplex_lists = ["" if is_missing(x) else str(_restore_integer(x)) for x in values.tolist()]
    # Without a dimension, a numeric attribute with this name is unrelated user data.
    has_strings = any(isinstance(x, str) for x in values.tolist())
    if attributes.is_simplex_encoding(simplex_lists) and (has_dimension or has_strings):
        return simplex_lists
    return [] if has_dimension else None


def _decode_complex(
    adapter: InputAdapter, network: Network, simplex_lists: list[str] | None
) -> Network:
    """Return the complex of the stored simplices whose nodes and edges are all in ``network``."""
    if simplex_lists is None:
        raise ParameterError(
            f"the graph stores no simplices in the node attribute {SIMPLICES_KEY!r}; build a "
            "complex with from_simplices"
        )
    if network.directed:
        raise ParameterError(
            "a simplicial complex must be undirected; got a directed graph. Pass "
            f"parse_network(G, directed=False) or {_AS_GRAPH}"
        )
    if not simplex_lists and len(network.edges):
        raise ParameterError(
            f"the complex is missing the node attribute {SIMPLICES_KEY!r}, which encodes its "
            f"simplices; rebuild it with from_simplices, or pass {_AS_GRAPH}"
        )
    rows = attributes.decode_simplices(simplex_lists, _read_dimension(adapter))
    stored_complex = replace(network, edges=rows, is_complex=True)
    is_adjacent = mask_adjacent_pairs(stored_complex.get_adjacent_pairs(), network.edges)
    incomplete_simplices = stored_complex.get_pair_edge_indices()[~is_adjacent]
    return replace(stored_complex, edges=np.delete(rows, incomplete_simplices, axis=0))


def mask_adjacent_pairs(pairs: IntArray, edges: IntArray) -> Any:
    """Return a mask of the ``pairs`` that are among the undirected ``edges``."""
    return isin_rows(np.sort(pairs, axis=1), np.sort(edges, axis=1))
