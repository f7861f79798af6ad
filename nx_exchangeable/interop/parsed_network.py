"""The public entry point for reading a network with explicit options."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..core.errors import ParameterError
from .options import ReadOptions
from .reader import ParsedInput
from .simplification import simplify_input
from .snapshot import Snapshot, SnapshotAdapter


class ParsedNetwork(Snapshot):
    """A network as :func:`parse_network` read it, for every function that takes a network.

    It is immutable and picklable, and later changes to the input do not affect it. Its repr gives
    the format, the structure, the node and edge counts, the weight attribute, and what was merged
    or dropped.

    Parameters
    ----------
    parsed_input : object
        Internal. Call :func:`parse_network` to create an instance.

    Raises
    ------
    ParameterError
        If an attribute of the input cannot be read.

    Examples
    --------
    >>> nxe.parse_network(nx.karate_club_graph())
    <ParsedNetwork: a simple graph with 34 nodes and 78 edges
      format: networkx.Graph
      weight: 'weight'>
    """

    def __init__(self, parsed_input: ParsedInput) -> None:
        self._options, structure = parsed_input.options, parsed_input.structure
        self._requested_options = parsed_input.requested_options
        self._adapter = SnapshotAdapter(parsed_input.adapter, structure)
        if structure.network.edges is parsed_input.adapter.network.edges:
            structure = structure._replace(
                network=replace(structure.network, edges=self._adapter.network.edges)
            )
        self._structure = structure

    def __repr__(self) -> str:
        return self._description

    @cached_property
    def _description(self) -> str:
        parsed_input, input_format = ParsedInput(self), self._adapter.input_format
        unresolved = []
        try:
            network, notes, *_, lost_attributes = simplify_input(parsed_input)
        except ParameterError as error:  # counting motifs still works
            network, notes, *_, lost_attributes = simplify_input(parsed_input, False)
            unresolved.append(f"Weights cannot be used: {error}")
        if self._adapter.null_ambiguity and self._options.directed is None:
            unresolved.append(f"For a null model, {self._adapter.null_ambiguity}")
        cls = self._adapter.cls
        source = f"{cls.__module__.partition('.')[0]}.{cls.__name__}".removeprefix("builtins.")
        if input_format:
            source = f"{input_format.name.lower()!r}, in a {source}"
        noun = "simplices" if network.is_complex else "edges"
        lines = [
            f"<ParsedNetwork: a {network.description} with {network.num_nodes:,} nodes and "
            f"{len(network.edges):,} {noun}",
            f"format: {source}",
            f"weight: {None if network.weights is None else network.weight!r}",
        ]
        if others := [name for name in network.edge_data if name != network.weight]:
            lines.append(f"other edge attributes: {others}")
        lines += notes[bool(input_format) :]
        if lost_attributes:
            lines.append(f"Merged edges differed in {list(lost_attributes)}.")
        return "\n  ".join([*lines, *unresolved]) + ">"


def parse_network(
    G: Any,
    *,
    format: str = "auto",
    directed: bool | None = None,
    structure: str = "auto",
    source: Hashable = None,
    target: Hashable = None,
    weight: Any = "weight",
    layer: Any = "layer",
    top_nodes: Iterable[Any] | None = None,
    num_nodes: int | None = None,
    missing: str = "auto",
    duplicates: str = "auto",
) -> ParsedNetwork:
    """Read a network once, with explicit options, for every function that takes a network.

    Print the result to see how ``G`` was read. Null samples of it have the format of ``G``.

    Parameters
    ----------
    G : network
        A graph, hypergraph, matrix or edge list, as :doc:`networks` describes.
    format : "auto", "edge_list", "edge_index", "adjacency", "biadjacency" or "hyperedges"
        The format of an array or a frame. An edge index has two rows and a column for each edge.
        By default it is detected, and an input that fits two formats is an error.
    directed : bool, optional
        Required for an edge list or a triangular matrix. False reads a digraph as undirected.
    structure : "auto", "graph", "bipartite", "multiplex" or "simplicial"
        By default it follows from the format, or from the attributes of a graph.
    source, target : str or int, optional
        The endpoint columns of an edge list: their names, or their indices in an array.
    weight : str, int, property map or None
        The column or edge attribute that holds the weights. None drops all edge attributes.
    layer : str, int or property map
        The column or edge attribute that holds the layer of each edge.
    top_nodes : iterable, optional
        One node set of a bipartite graph that has no ``bipartite`` node attribute.
    num_nodes : int, optional
        For a list with integer ids: the nodes are ``0..num_nodes-1``, isolated ones included.
    missing : "auto", "unknown" or "absent"
        What NaN means in a matrix, or in a list of every pair. By default it means "unknown", but
        is an error in a matrix without zeros.
    duplicates : "auto", "sum", "mean" or "max"
        How parallel edges combine their weights. By default they are summed, except that an
        undirected input which lists every edge in both directions counts each edge once.

    Returns
    -------
    ParsedNetwork
        An immutable copy of the network.

    Raises
    ------
    ParameterError
        If ``G`` is ambiguous, or an option does not apply to it.
    TypeError
        If ``G`` is of no type that holds a network.

    Examples
    --------
    >>> rows = [(1, 2, 5, 101), (2, 3, -1, 102), (3, 1, 2, 105), (3, 4, 1, 107), (4, 3, 1, 107)]
    >>> network = nxe.parse_network(rows, format="edge_list", weight=2, directed=False)
    >>> network
    <ParsedNetwork: a simple graph with 4 nodes and 4 edges
      format: 'edge_list', in a list
      weight: 'weight'
      other edge attributes: [3]
      Dropped 0 self-loops and 1 parallel edges.
      Merged edges have the sum of the weights and the other attributes of the first edge.>
    >>> nxe.motif_counts(network, "triangle")
    {'triangle': 1}
    """
    options = ReadOptions(
        format=format,
        directed=directed,
        structure=structure,
        source=source,
        target=target,
        weight=weight,
        layer=layer,
        top_nodes=top_nodes,
        num_nodes=num_nodes,
        missing=missing,
        duplicates=duplicates,
        sort_ids=True,
    )
    parsed_input = ParsedInput(G, options)
    parsed_input.check_weight()
    return ParsedNetwork(parsed_input)
