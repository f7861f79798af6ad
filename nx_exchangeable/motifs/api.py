"""Public motif functions. Each parses one network and delegates to `counter`."""

from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx

from ..core.network import Network
from ..interop.columns import as_object_array
from ..interop.type_attributes import NO_TYPES, read_typed_network
from .counter import MotifCounter, TypedCensusCounter, find_instances


def motif_counts(
    G: Any,
    motifs: Any,
    *,
    induced: bool = False,
    directed: bool | None = None,
    link_type: Any = None,
    node_type: Any = None,
    engine: str = "auto",
    n_jobs: int | None = None,
) -> dict[Hashable, int]:
    """Count the copies of one or more motifs exactly.

    Parameters
    ----------
    G : network
        A graph, hypergraph, adjacency or biadjacency matrix, or edge list; see :doc:`networks`.
        Self-loops are dropped, parallel edges merged and weights ignored.
    motifs : str, graph, list or mapping
        A name accepted by `motif_graph`, a connected pattern graph, a list of those, or a mapping
        from labels to those. An undirected pattern in a digraph ignores directions.
    induced : bool
        Count only the copies whose nodes have no other edge among them. A name such as ``"030T"``
        or ``"id204"`` is always induced.
    directed : bool, optional
        Required for an edge list or a triangular matrix. False reads a digraph as undirected.
    link_type : str or property map, optional
        The edge attribute that holds types. A pattern edge with this attribute matches only that
        type, and one without it matches any type; a copy counts once, regardless of how many
        mappings match it. ``"sign"`` falls back to the sign of the weight. The type of a node pair
        with parallel edges, as under ``"layer"`` in a multiplex, is the set of their types.
    node_type : str, mapping or property map, optional
        The node attribute that holds types, matched in the same way, or a mapping from node to
        type. With a mapping, patterns use the attribute ``"type"``.
    engine : {"auto", "native", "graph-tool", "networkx"}
        All engines return the same counts. The native formulas, which hubs do not slow down, cover
        every pattern of up to four nodes and, without directions or types, five-node patterns,
        stars and cliques. The other engines enumerate copies. ``"auto"`` selects the first of the
        three that is available and supports the motif.
    n_jobs : int, optional
        The number of threads of the native engine. The default is 1, unless set by
        ``joblib.parallel_config``. The counts do not depend on it.

    Returns
    -------
    dict
        A Python int for each motif, keyed by its name, graph or label in `motifs`.

    Raises
    ------
    ParameterError
        If a motif is unknown, not simple and connected, or directed when G is not, `directed` is
        missing for an edge list or a triangular matrix, `engine` is unknown or cannot count a
        motif, G lacks a type attribute, or the count would not fit in memory.
    TypeError
        If a motif is neither a name nor a graph, or `induced` is not a bool.
    ImportError
        If ``engine="graph-tool"`` and graph-tool is not installed.

    See Also
    --------
    motif_census : Count every pattern of one size.
    motif_degrees : Count the copies at each node.
    motif_instances : List the copies.

    References
    ----------
    A. Pinar, C. Seshadhri and V. Vishal, "ESCAPE: efficiently counting all 5-vertex
    subgraphs" (2017).

    N. Chiba and T. Nishizeki, "Arboricity and subgraph listing algorithms" (1985).

    S. Jain and C. Seshadhri, "The power of pivoting for exact clique counting" (2020).

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_exchangeable as nxe
    >>> nxe.motif_counts(nx.complete_graph(4), ["triangle", "wedge"])
    {'triangle': 4, 'wedge': 12}
    >>> nxe.motif_counts(nx.karate_club_graph(), {"house": nx.house_graph()}, induced=True)
    {'house': 139}
    """
    _, network, type_attributes = read_typed_network(
        G, directed, link_type, node_type, needs_nodes=False
    )
    counter = MotifCounter(
        motifs,
        induced=induced,
        directed=network.directed,
        type_attributes=type_attributes,
        engine=engine,
    )
    return _count_by_label(counter, network, n_jobs)


def motif_census(
    G: Any,
    size: int,
    *,
    directed: bool | None = None,
    link_type: Any = None,
    node_type: Any = None,
    engine: str = "auto",
    n_jobs: int | None = None,
) -> dict[Hashable, int]:
    """Count the induced copies of every connected pattern of one size.

    Parameters
    ----------
    G : network
        The network, in any format accepted by `motif_counts`.
    size : int
        The number of nodes: from 2 to 7, or 3 or 4 for a digraph.
    directed : bool, optional
        Required for an edge list or a triangular matrix. A digraph gets the census of directed
        patterns, unless this is False.
    link_type, node_type : optional
        As in `motif_counts`. The census then also distinguishes patterns by their types.
    engine : {"auto", "native", "graph-tool", "networkx"}
        The native engine covers sizes up to 4, and 5 without types. The other engines enumerate
        every connected set of nodes.
    n_jobs : int, optional
        The number of threads of the native engine. The default is 1, unless set by
        ``joblib.parallel_config``. The counts do not depend on it.

    Returns
    -------
    dict
        A Python int for each pattern, zeros included, keyed by its name in `motif_graph`. With
        types, only the patterns that occur, under names such as ``"wedge; link sign: -1, 1"``.

    Raises
    ------
    ParameterError
        If there is no census of this size, `directed` is missing for an edge list or a triangular
        matrix, `engine` is unknown or cannot count that size, G lacks a type attribute or
        has too many types, or the count would not fit in memory.
    TypeError
        If `size` is not a number.
    ImportError
        If ``engine="graph-tool"`` and graph-tool is not installed.

    References
    ----------
    A. Pinar, C. Seshadhri and V. Vishal, "ESCAPE: efficiently counting all 5-vertex
    subgraphs" (2017).

    S. Wernicke, "Efficient detection of network motifs" (2006).

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_exchangeable as nxe
    >>> nxe.motif_census(nx.karate_club_graph(), 4)
    {'star3': 1098, 'path4': 681, 'paw': 452, 'cycle4': 36, 'diamond': 85, 'clique4': 11}
    >>> nxe.motif_census(nx.karate_club_graph(), 2, node_type="club")
    {"edge; node club: 'Mr. Hi', 'Mr. Hi'": 35, "edge; node club: 'Mr. Hi', 'Officer'": 11, ...}
    """
    _, network, type_attributes = read_typed_network(
        G, directed, link_type, node_type, needs_nodes=False
    )
    if type_attributes != NO_TYPES:
        census = TypedCensusCounter(
            size, directed=network.directed, type_attributes=type_attributes, engine=engine
        )
        return census.count_motifs(network, n_jobs)
    counter = MotifCounter.from_census(size, directed=network.directed, engine=engine)
    return _count_by_label(counter, network, n_jobs)


def motif_degrees(
    G: Any,
    motif: Any,
    *,
    induced: bool = False,
    directed: bool | None = None,
    link_type: Any = None,
    node_type: Any = None,
    engine: str = "auto",
    n_jobs: int | None = None,
) -> Any:
    """Count the copies of one motif that contain each node.

    Parameters
    ----------
    G : network
        The network, in any format accepted by `motif_counts`.
    motif : str or graph
        A name accepted by `motif_graph`, or a connected pattern graph.
    induced : bool
        Count only the copies whose nodes have no other edge among them.
    directed : bool, optional
        Required for an edge list or a triangular matrix. False reads a digraph as undirected.
    link_type, node_type : optional
        As in `motif_counts`.
    engine : {"auto", "native", "graph-tool", "networkx"}
        The native engine covers every pattern of up to four nodes and, without directions or types,
        five-node patterns, cliques, and stars that are not induced.
    n_jobs : int, optional
        The number of threads of the native engine. The default is 1, unless set by
        ``joblib.parallel_config``. The counts do not depend on it.

    Returns
    -------
    dict, vertex property map, Series or array
        A dict for networkx, a property map for graph-tool, a Series for a DataFrame, and otherwise
        an array indexed by node. These hold int64, or Python ints if a count overflows int64.

    Raises
    ------
    ParameterError
        If the motif is unknown, not simple and connected, or directed when G is not, `directed` is
        missing for an edge list or a triangular matrix, `engine` is unknown or cannot count it by
        node, G lacks a type attribute, or the count would not fit in memory.
    TypeError
        If the motif is neither a name nor a graph, or `induced` is not a bool.
    ImportError
        If ``engine="graph-tool"`` and graph-tool is not installed.

    References
    ----------
    A. Pinar, C. Seshadhri and V. Vishal, "ESCAPE: efficiently counting all 5-vertex
    subgraphs" (2017).

    N. Chiba and T. Nishizeki, "Arboricity and subgraph listing algorithms" (1985).

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_exchangeable as nxe
    >>> nxe.motif_degrees(nx.Graph(["ab", "bc", "ca", "cd"]), "triangle")
    {'a': 1, 'b': 1, 'c': 1, 'd': 0}
    """
    parsed_input, network, type_attributes = read_typed_network(G, directed, link_type, node_type)
    counter = MotifCounter(
        [motif],
        induced=induced,
        directed=network.directed,
        type_attributes=type_attributes,
        engine=engine,
    )
    return parsed_input.format_node_values(counter.count_motifs_by_node(network, n_jobs)[0])


def motif_instances(
    G: Any,
    motif: Any,
    *,
    induced: bool = False,
    directed: bool | None = None,
    link_type: Any = None,
    node_type: Any = None,
    engine: str = "auto",
) -> Iterator[tuple[Any, ...]]:
    """Iterate lazily over the copies of one motif, yielding each once.

    Parameters
    ----------
    G : network
        The network, in any format accepted by `motif_counts`. It is read at call time.
    motif : str or graph
        A name accepted by `motif_graph`, or a connected pattern graph of up to 500 nodes.
    induced : bool
        List only the copies whose nodes have no other edge among them.
    directed : bool, optional
        Required for an edge list or a triangular matrix. False reads a digraph as undirected.
    link_type, node_type : optional
        As in `motif_counts`.
    engine : {"auto", "native", "graph-tool", "networkx"}
        All engines yield the same tuples, but not in the same order. The native search supports
        any pattern.

    Returns
    -------
    iterator of tuple
        For each copy, the node labels of G in the order of the pattern's nodes. The number of
        tuples equals the count from `motif_counts`.

    Raises
    ------
    ParameterError
        If the motif is unknown, too large, not simple and connected, or directed when G is not,
        `directed` is missing for an edge list or a triangular matrix, `engine` is unknown, or G
        lacks a type attribute.
    TypeError
        If the motif is neither a name nor a graph, or `induced` is not a bool.
    ImportError
        If ``engine="graph-tool"`` and graph-tool is not installed.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_exchangeable as nxe
    >>> list(nxe.motif_instances(nx.DiGraph(["xy", "yz", "xz", "zw"]), "feed_forward_loop"))
    [('x', 'y', 'z')]
    """
    parsed_input, network, type_attributes = read_typed_network(G, directed, link_type, node_type)
    if isinstance(motif, nx.Graph):
        motif = nx.convert_node_labels_to_integers(motif)  # keeps the node order, for any labels
    batches = find_instances(network, motif, induced, type_attributes, engine)
    labels = as_object_array(parsed_input.adapter.get_labels() or range(network.num_nodes))
    return (tuple(nodes) for batch in batches for nodes in labels[batch].tolist())


def _count_by_label(
    counter: MotifCounter, network: Network, n_jobs: int | None
) -> dict[Hashable, int]:
    return dict(zip(counter.labels, counter.count_motifs(network, n_jobs), strict=True))
