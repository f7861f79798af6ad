"""Motif names and their pattern graphs.

A name is a word, a triad code, or a prefix and a number: a member of a graph family such as
``cycle4``, an index into networkx's atlas, or the adjacency mask of a four-node digraph. Types may
follow, as `typed_names` describes. Names and user-supplied graphs are both converted to simple,
connected networkx graphs on the nodes ``0..v-1``.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

import networkx as nx

from .. import interop
from ..core.errors import ParameterError
from ..interop.type_attributes import NO_TYPES, TypeAttributes, read_typed_network
from .adjacency_masks import decode_mask
from .type_sets import TypeSet, as_type_set
from .typed_names import SEPARATOR, parse_type_lists, set_types

#: The connected triads, in the order of ``nx.triadic_census``.
TRIADS = (
    *("021D", "021U", "021C", "111D", "111U", "030T", "030C"),
    *("201", "120D", "120U", "120C", "210", "300"),
)
# Recognized so that the error reports them as disconnected rather than unknown.
_DISCONNECTED_TRIADS = "003", "012", "102"
NAMED_GRAPHS = {
    "edge": [(0, 1)],
    "wedge": [(0, 1), (0, 2)],
    "triangle": [(0, 1), (0, 2), (1, 2)],
    "paw": [(0, 1), (0, 2), (1, 2), (0, 3)],
    "diamond": [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3)],
    "fork": [(0, 1), (0, 2), (0, 3), (3, 4)],
    "bowtie": [(0, 1), (0, 2), (1, 2), (0, 3), (0, 4), (3, 4)],
}
_NAMED_DIGRAPHS = {
    "feed_forward_loop": [(0, 1), (0, 2), (1, 2)],
    "bifan": [(0, 2), (0, 3), (1, 2), (1, 3)],
}
# The constructor and the minimum parameter of each family.
_GRAPH_FAMILIES = {
    "path": (nx.path_graph, 2),
    "star": (nx.star_graph, 1),
    "cycle": (nx.cycle_graph, 3),
    "clique": (nx.complete_graph, 2),
}
#: The ``nx.graph_atlas`` indices of the graphs with each node count.
ATLAS_INDICES = {
    2: range(2, 4),
    3: range(4, 8),
    4: range(8, 19),
    5: range(19, 53),
    6: range(53, 209),
    7: range(209, 1253),
}
_MAX_ATLAS_INDEX = ATLAS_INDICES[7][-1]
# A pattern is built as a networkx graph, which takes seconds at this size.
_MAX_PATTERN_EDGES = 10**6
# 18 digits exceed every limit here, and stay below Python's limit on str-to-int conversion.
_NUMBERED_NAME = re.compile(r"(G|id|path|star|cycle|clique)(\d{1,18})")
# The similarity needed to suggest a known name: "4-cycle" reaches it, and "square" does not.
_MIN_SIMILARITY = 0.65

#: An arc (i, j) of a pattern, or a node (i, i).
type MatrixIndex = tuple[int, int]


class Motif(NamedTuple):
    """A connected pattern on ``0..v-1``, and whether its copies must be induced."""

    pattern: nx.Graph
    induced: bool


def motif_graph(name: str) -> nx.Graph:
    """Build the pattern graph of a motif name.

    Parameters
    ----------
    name : str
        ``"edge"``, ``"wedge"``, ``"triangle"``, ``"paw"``, ``"diamond"``, ``"fork"`` or
        ``"bowtie"``; ``"path4"``, ``"star3"``, ``"cycle4"`` or ``"clique4"``, with any number;
        ``"G34"`` for ``nx.graph_atlas(34)``; a connected triad code such as ``"030T"``;
        ``"feed_forward_loop"`` or ``"bifan"``; or ``"id204"`` for the four-node digraph whose
        arcs i→j sum to 204 in Σ 2^(4i+j). Types may follow, as in the keys of a typed census:
        ``"wedge; link sign: -1, 1; node age: 7, 7, None"`` lists the types of the edges, in
        sorted order, and of the nodes. None matches any type.

    Returns
    -------
    networkx.Graph or networkx.DiGraph
        A new graph on the nodes ``0..v-1``, with any types as attributes.

    Raises
    ------
    ParameterError
        If the name is unknown, or its pattern is disconnected or has more than 1,000,000 edges.
    TypeError
        If `name` is not a string.

    References
    ----------
    R. C. Read and R. J. Wilson, "An Atlas of Graphs", Oxford University Press (1998).

    Examples
    --------
    >>> import nx_exchangeable as nxe
    >>> list(nxe.motif_graph("paw").edges)
    [(0, 1), (0, 2), (0, 3), (1, 2)]
    >>> nxe.motif_graph("bifan").is_directed()
    True
    >>> list(nxe.motif_graph("wedge; link sign: -1, 1").edges(data="sign"))
    [(0, 1, -1), (0, 2, 1)]
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be a string such as 'triangle'; got {name!r:.60}")
    pattern = _validate_pattern(_build_named_pattern(_strip_types(name)), repr(name))
    set_types(pattern, name)
    return pattern


def get_pattern_types(pattern: nx.Graph) -> dict[MatrixIndex, TypeSet]:
    """Return the types that a resolved pattern requires. An undirected edge has two entries."""
    types: dict[MatrixIndex, TypeSet] = pattern.graph.get("types", {})
    return types


def resolve_motifs(
    motifs: Any, type_attributes: TypeAttributes = NO_TYPES
) -> dict[Hashable, nx.Graph]:
    """Convert ``motifs`` to connected patterns on ``0..v-1``, keyed by their result labels.

    A pattern named by a triad code or an adjacency mask has ``pattern.graph["induced"]`` set.
    """
    if _is_single_motif(motifs):
        return {motifs: _resolve_motif(motifs, type_attributes)}
    if isinstance(motifs, Mapping):
        patterns = {
            label: _resolve_motif(motif, type_attributes) for label, motif in motifs.items()
        }
    elif isinstance(motifs, Iterable):
        resolved = [(motif, _resolve_motif(motif, type_attributes)) for motif in motifs]
        # str() converts numpy strings to built-in strings.
        patterns = {str(key) if isinstance(key, str) else key: graph for key, graph in resolved}
    else:
        raise TypeError(
            "motifs must be a name, a pattern graph, or a list or mapping of those; "
            f"got {motifs!r:.60}. Use motif_census to count every pattern of one size"
        )
    if not patterns:
        raise ParameterError(
            f"motifs must contain at least one motif, such as 'triangle'; got {motifs!r:.60}"
        )
    return patterns


def _is_single_motif(motif: Any) -> bool:
    return isinstance(motif, str) or interop.is_graph(motif)


def _resolve_motif(motif: Any, type_attributes: TypeAttributes) -> nx.Graph:
    if not _is_single_motif(motif):
        raise TypeError(
            "a motif must be a name or a pattern graph, such as 'wedge' or "
            f"nx.Graph([(0, 1), (1, 2)]); got {motif!r:.60}"
        )
    if not isinstance(motif, str):
        return _convert_pattern(motif, type_attributes)
    pattern = motif_graph(motif)
    for element, attribute, _ in parse_type_lists(motif):
        if attribute != (type_attributes.edge if element == "link" else type_attributes.node):
            raise ParameterError(f"motif {motif!r} has types; pass {element}_type={attribute!r}")
    if SEPARATOR in motif:
        pattern = _convert_pattern(pattern, type_attributes)
    base_name = _strip_types(motif)
    pattern.graph["induced"] = base_name in TRIADS or base_name.startswith("id")
    return pattern


def _strip_types(name: str) -> str:
    return name.partition(SEPARATOR)[0]


def _convert_pattern(motif: Any, type_attributes: TypeAttributes) -> nx.Graph:
    _, network, _ = read_typed_network(motif, None, *type_attributes, is_pattern=True)
    edges = list(map(tuple, network.edges.tolist()))
    pattern = nx.empty_graph(network.num_nodes, nx.DiGraph if network.directed else nx.Graph)
    pattern.add_edges_from(edges)
    types: dict[MatrixIndex, TypeSet] = {}
    for (i, j), type_ in _iter_required_types(edges, type_attributes.get_edge_types(network)):
        for arc in [(i, j)] if network.directed else [(i, j), (j, i)]:
            types[arc] = types.get(arc, type_) | type_
    # Parallel edges of different types specify a set of types, such as a pair's layers.
    num_parallel_edges = sum(max(len(types.get(edge, ())) - 1, 0) for edge in pattern.edges)
    has_duplicate_edges = pattern.number_of_edges() + num_parallel_edges < len(edges)
    if nx.number_of_selfloops(pattern) or has_duplicate_edges:
        raise ParameterError(
            f"motif ({motif}) has a self-loop or a parallel edge; remove it, because motifs are "
            "counted in the simple graph"
        )
    nodes = [(node, node) for node in pattern]
    node_values = network.node_data.get(type_attributes.node)
    pattern.graph["types"] = types | dict(_iter_required_types(nodes, node_values))
    return _validate_pattern(pattern, f"({motif})")


def _iter_required_types(entries: list[Any], values: Any) -> Iterator[tuple[MatrixIndex, TypeSet]]:
    """Yield each entry that requires a type, with that type.

    A missing value matches any type, but an empty set matches only an untyped edge or node.
    """
    if values is None:
        return
    for entry, value in zip(entries, values.tolist(), strict=True):
        if (type_ := as_type_set(value)) or isinstance(value, set | frozenset):
            yield entry, type_


def _validate_pattern(pattern: nx.Graph, description: str) -> nx.Graph:
    if not pattern.number_of_edges():
        raise ParameterError(f"motif {description} has no edges; at least one is required")
    is_connected = nx.is_weakly_connected if pattern.is_directed() else nx.is_connected
    if not is_connected(pattern):
        raise ParameterError(
            f"motif {description} is disconnected; only connected patterns can be counted"
        )
    return pattern


def _build_named_pattern(name: str) -> nx.Graph:
    if name in NAMED_GRAPHS:
        return nx.Graph(NAMED_GRAPHS[name])
    if name in _NAMED_DIGRAPHS:
        return _build_digraph(_NAMED_DIGRAPHS[name])
    if name in (*TRIADS, *_DISCONNECTED_TRIADS):
        return nx.convert_node_labels_to_integers(nx.triad_graph(name), ordering="sorted")
    if not (match := _NUMBERED_NAME.fullmatch(name)):
        raise _build_unknown_motif_error(name)
    prefix, number = match[1], int(match[2])
    if prefix == "G":
        if number > _MAX_ATLAS_INDEX:
            raise ParameterError(f"unknown motif {name!r}: the atlas ends at 'G{_MAX_ATLAS_INDEX}'")
        return _get_atlas_graph(number).copy()
    if prefix == "id":
        arcs = decode_mask(number, 4)
        has_self_loop = any(source == target for source, target in arcs)
        has_fifth_node = number.bit_length() > 4 * 4
        if has_self_loop or has_fifth_node:
            raise ParameterError(
                f"motif {name!r} is not a four-node digraph, whose number is Σ 2^(4i+j) over its "
                "arcs i→j, as in 'id204'; use triad codes such as '030T' for three-node digraphs"
            )
        return _build_digraph(arcs, 4)
    build_graph, min_number = _GRAPH_FAMILIES[prefix]
    if number < min_number:
        raise ParameterError(f"unknown motif {name!r}: the smallest is '{prefix}{min_number}'")
    max_edges = number * (number - 1) // 2 if prefix == "clique" else number
    if max_edges > _MAX_PATTERN_EDGES:
        raise ParameterError(f"motif {name!r} exceeds the limit of {_MAX_PATTERN_EDGES:,} edges")
    return build_graph(number)


@cache
def _get_atlas_graph(index: int) -> nx.Graph:
    # Each lookup reads the atlas file from the start, so load it once for high indices.
    return nx.graph_atlas(index) if index < ATLAS_INDICES[6].start else _load_atlas()[index]


_load_atlas = cache(nx.graph_atlas_g)


def _build_digraph(arcs: list[tuple[int, int]], size: int = 0) -> nx.DiGraph:
    pattern = nx.empty_graph(size or 1 + max(map(max, arcs)), nx.DiGraph)
    pattern.add_edges_from(arcs)
    return pattern


def _build_unknown_motif_error(name: str) -> ParameterError:
    digits = re.sub(r"\D", "", name) or "4"
    numbered_names = [f"{prefix}{digits}" for prefix in (*_GRAPH_FAMILIES, "G", "id")]
    name_by_lowercase = {
        candidate.lower(): candidate
        for candidate in (*NAMED_GRAPHS, *_NAMED_DIGRAPHS, *TRIADS, *numbered_names)
    }
    matches = get_close_matches(name.lower(), name_by_lowercase, cutoff=_MIN_SIMILARITY)
    suggestions = [repr(name_by_lowercase[match]) for match in matches]
    hint = f"; did you mean {' or '.join(suggestions)}?" if suggestions else "."
    return ParameterError(
        f"unknown motif {name!r}{hint} Names are {', '.join([*NAMED_GRAPHS, *_NAMED_DIGRAPHS])}; "
        f"path, star, cycle or clique with a number, as in 'cycle4'; atlas numbers such as 'G34'; "
        f"triad codes such as '030T'; and four-node digraphs such as 'id204'"
    )
