"""Read observed degrees from sequences, arrays, mappings, degree views and networks."""

import sys
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass, field, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .. import interop
from ..core.edge_partition import EdgePartition, EdgeType
from ..core.errors import ParameterError
from ..core.network import NO_NODE, IntArray, Network
from ..core.row_operations import simplify_network
from ..interop import ReadOptions
from ..interop.columns import is_index_permutation
from ..interop.reader import parse_input_for_degrees

_DEGREE_VIEW = nx.classes.reportviews.DiDegreeView
_CONTAINERS = Sequence, Mapping, ValuesView, Iterator


@dataclass(frozen=True, eq=False)
class ObservedDegrees:
    """A degree or degree vector for each node."""

    degrees: IntArray
    #: The network, if it is bipartite, a multiplex or a complex; the matching generator reads it.
    source_network: Network | None = field(default=None, repr=False)


def to_numeric_array(values: Any, name: str) -> NDArray[Any]:
    """Convert ``values`` to a finite numeric array of 1 or 2 dimensions. Errors cite ``name``."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ParameterError(f"{name} must all have the same length; got {values!r:.60}") from None
    if array.dtype == object and all(isinstance(x, Real | Decimal) for x in array.flat):
        floats = [float(x) if abs(x) < sys.float_info.max else np.inf for x in array.flat]
        array = np.reshape(floats, array.shape)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise TypeError(f"{name} must be numbers or vectors of numbers; got {values!r:.60}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ParameterError(f"{name} must be finite; got {array[~np.isfinite(array)][0]}")
    return array


def validate_degrees(array: NDArray[Any]) -> IntArray:
    """Return a copy of ``array`` as int64. Raise ParameterError if a value is not a degree."""
    is_invalid = (array < 0) | (array > np.float64(2**62))
    if array.dtype.kind == "f":
        is_invalid |= np.floor(array) != array
    if is_invalid.any():
        raise ParameterError(f"degrees must be integers in [0, 2**62]; got {array[is_invalid][0]}")
    return array.astype(np.int64)


def read_node_values(source: Any, name: str) -> NDArray[Any]:
    """Return a scalar or vector per node, ordered by label if the labels are 0..n-1."""
    if isinstance(source, _DEGREE_VIEW):
        source = dict(source)
    elif hasattr(source, "get_2d_array"):  # graph-tool's property map
        source = list(source)
    # Other iterables are rejected: a hypergraph, for example, would yield its node ids.
    is_container = isinstance(source, _CONTAINERS) or hasattr(source, "__array__")
    if not is_container or isinstance(source, str) or interop.is_network(source):
        raise TypeError(
            f"{name} must be a sequence, an array, a mapping, a Series or a degree view; "
            f"got {source!r:.60}"
        )

    labels = None
    if isinstance(source, Mapping):
        labels, source = list(source), source.values()
    elif hasattr(source, "to_numpy") and hasattr(source, "index"):
        labels, source = source.index.tolist(), source.to_numpy()
    values = to_numeric_array(source if hasattr(source, "__array__") else list(source), name)
    if labels and is_index_permutation(labels) and len(set(labels)) == len(labels):
        return np.asarray(values[np.argsort(labels)])
    return values


def is_square(source: Any) -> bool:
    """Return whether ``source`` is an array or DataFrame that could be an adjacency matrix."""
    shape: tuple[int, ...] = getattr(source, "shape", ())
    return len(shape) == 2 and shape[0] == shape[1] > 1


def read_degrees(source: Any, directed: bool | None = None) -> ObservedDegrees:
    """Read degrees, or a network's degrees. If ``directed`` is set, ``source`` is a network."""
    if directed is not None or interop.is_network(source):
        return read_network_degrees(source, ReadOptions(directed=directed))
    if is_square(source):
        raise ParameterError(
            f"degrees_or_graph is ambiguous; got a square {type(source).__name__} of shape "
            f"{source.shape}. Pass directed=True or directed=False if it is an adjacency matrix, "
            "or a list of its rows if each row is a node's degree vector"
        )
    return read_array_degrees(read_node_values(source, "degrees"))


def read_array_degrees(array: NDArray[Any]) -> ObservedDegrees:
    degrees = validate_degrees(array)
    return ObservedDegrees(degrees[:, 0] if degrees.shape[1:] == (1,) else degrees)


def read_network_degrees(G: Any, options: ReadOptions) -> ObservedDegrees:
    parsed = parse_input_for_degrees(G, options)
    network = parsed.network
    single_type = replace(parsed.skeleton or network, layers=None, node_sets=None)
    if network.labels is not None and is_index_permutation(network.labels):
        label_indices = np.array(network.labels, np.int64)
        network = network.relabel_nodes(label_indices)
        single_type = single_type.relabel_nodes(label_indices)
    source_network = None if network.structure == "graph" else simplify_network(network)[0]
    return ObservedDegrees(_compute_degrees(simplify_network(single_type)[0]), source_network)


def _compute_degrees(network: Network) -> IntArray:
    """Return each node's number of edges or simplices, or (in-degree, out-degree) if directed."""
    if network.is_complex:
        return np.bincount(network.edges[network.edges != NO_NODE], minlength=network.num_nodes)
    (degrees,) = EdgePartition(network.drop_edges(), [[EdgeType()]]).compute_degrees(network)
    return degrees.T if network.directed else degrees[0]
