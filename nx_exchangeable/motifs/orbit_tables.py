"""`orbit_counts`: a DataFrame of orbit counts per node or edge, indexed by the user's labels."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from .. import interop
from ..core.errors import ParameterError
from ..core.limits import check_memory
from ..core.validation import validate_choice, validate_integer
from .edge_orbits import count_edge_orbits, find_first_occurrences
from .formulas import build_orbit_combination
from .local_counts import LocalCounts
from .orbits import build_induced_transform
from .products import CountTable, LinearCombination
from .ranking import build_ranked_graph
from .triad_roles import DIRECTIONS, count_edges_by_direction, count_triad_roles, get_role_names

# The number of columns per size, keyed by (by, directed).
_NUM_COLUMNS = {
    ("node", False): {2: 1, 3: 4, 4: 15, 5: 73},
    ("link", False): {3: 2, 4: 12},
    ("node", True): {2: 3, 3: 30},
}
# One entry of the result, plus about one entry of the local counts.
_BYTES_PER_ENTRY = 16.0
# The number of per-edge arrays grows from one at size 3 to ten at size 5.
_BYTES_PER_EDGE = {2: 0.0, 3: 8.0, 4: 40.0, 5: 80.0}


def orbit_counts(
    G: Any,
    size: int = 4,
    *,
    by: str = "node",
    directed: bool | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Count the induced patterns in which each node, or each edge, is in each orbit.

    An orbit is a set of nodes or edges of a connected pattern that its automorphisms map to each
    other. A node's row is also called its graphlet degree vector. :doc:`orbits` has figures.

    Parameters
    ----------
    G : network
        The network, in any format accepted by `motif_counts`.
        Self-loops are dropped, parallel edges merged and weights ignored.
    size : int
        The maximum number of nodes in a pattern. Sizes 2 to 5 give 1, 4, 15 and 73 node orbits, and
        sizes 3 and 4 give 2 and 12 edge orbits. In a digraph, size 3 gives the 30 triad roles, and
        size 2 the numbers of ``"out"``, ``"in"`` and ``"mutual"`` neighbors.
    by : {"node", "link"}
        Whether the result has one row per node or one row per edge.
    directed : bool, optional
        Required for an edge list or a triangular matrix. False reads a digraph as undirected.
    n_jobs : int, optional
        The number of threads. The default is 1, unless set by ``joblib.parallel_config``.
        The counts do not depend on it.

    Returns
    -------
    pandas.DataFrame
        One row per node, indexed by label; or one row per edge, indexed by the endpoints of its
        first occurrence in G. Columns follow ORCA's numbering. A role is named by its triad and the
        directions of the node's edges in it, as in ``"030T in-out"``. A column holds int64, or
        Python ints if a count overflows int64.

    Raises
    ------
    ParameterError
        If there are no orbits for this `size`, `by` and direction, `directed` is missing for an
        edge list or a triangular matrix, or the count would not fit in memory.
    TypeError
        If `size` is not a number.

    See Also
    --------
    motif_degrees : Count the copies of one pattern at each node, in any orbit.

    References
    ----------
    N. Pržulj, "Biological network comparison using graphlet degree distribution" (2007).

    T. Hočevar and J. Demšar, "Computation of graphlet orbits for nodes and edges in sparse
    graphs" (2016).

    N. Pashanasangi and C. Seshadhri, "Efficiently counting vertex orbits of all 5-vertex
    subgraphs, by EVOKE" (2020).

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_exchangeable as nxe
    >>> nxe.orbit_counts(nx.Graph(["ab", "bc", "ca", "cd"]), 3)
       0  1  2  3
    a  2  1  0  1
    b  2  1  0  1
    c  3  0  2  1
    d  1  2  0  0
    """
    size, by = validate_integer("size", size), validate_choice("by", by, ("node", "link"))
    parsed_input = interop.parse_input_edges(G, directed)
    network = parsed_input.network
    num_columns = _get_column_count(size, by, network.directed)
    local_counts = LocalCounts(build_ranked_graph(network, n_jobs))
    num_edges = len(local_counts.graph.low)
    num_rows = network.num_nodes if by == "node" else num_edges
    num_bytes = _BYTES_PER_ENTRY * num_rows * num_columns + _BYTES_PER_EDGE[size] * num_edges
    check_memory(num_bytes, "counting orbits")
    if size >= 4:
        local_counts.cache_cliques_and_triangles()

    labels: Any = parsed_input.adapter.get_labels() or range(network.num_nodes)
    index: Any = pd.Index(labels, tupleize_cols=False)
    if by == "link":
        pairs = network.get_adjacent_pairs()
        rows, edge_indices = find_first_occurrences(local_counts.graph, pairs)
        endpoints: Any = pairs if len(rows) == len(pairs) else pairs[rows]
        index = pd.MultiIndex([index, index], endpoints.T, names=["source", "target"])
        return pd.DataFrame(count_edge_orbits(local_counts, size, edge_indices), index, copy=False)
    table, columns = _count_node_orbits(local_counts, size, network.directed)
    frame = pd.DataFrame(table.counts, index, columns, copy=False)
    for column, counts in table.overflow_columns.items():
        frame[frame.columns[column]] = pd.Series(counts, index, object)
    return frame


def _get_column_count(size: int, by: str, directed: bool) -> int:
    sizes = _NUM_COLUMNS.get((by, directed), {})
    if size in sizes:
        return sizes[size]
    if directed:
        raise ParameterError(
            f"a directed graph requires by='node' and size=2 or 3; got by={by!r}, size={size}. "
            "Pass size=3 for triad roles, or directed=False to ignore directions"
        )
    raise ParameterError(
        f"size must be from {min(sizes)} to {max(sizes)} for by={by!r}; got {size}"
    )


def _count_node_orbits(
    local_counts: LocalCounts, size: int, directed: bool
) -> tuple[CountTable, list[str] | None]:
    """Return the counts in the user's node order, and the column names if they are not numbers."""
    if directed and size == 2:
        counts = count_edges_by_direction(local_counts).T[local_counts.graph.rank]
        return CountTable(counts, {}), list(DIRECTIONS)
    node_by_rank = np.empty_like(local_counts.graph.rank)
    node_by_rank[local_counts.graph.rank] = np.arange(len(node_by_rank), dtype=np.int32)
    if directed:
        return count_triad_roles(local_counts, node_by_rank), get_role_names()
    return _build_induced_combination(size).evaluate_by_node(local_counts, node_by_rank), None


@cache
def _build_induced_combination(size: int) -> LinearCombination:
    return build_orbit_combination(build_induced_transform(size, "node"))
