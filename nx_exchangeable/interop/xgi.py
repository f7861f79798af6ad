"""XGI hypergraphs, whose edges are the top simplices, and complexes, which store every face."""

from copy import deepcopy
from itertools import count
from typing import Any

import xgi

from .._kernels.networkx_writer import create_empty_dicts
from ..core.network import Network
from .adapter import InputAdapter
from .capabilities import OutputCapabilities
from .columns import copy_mutable_columns, extract_columns, fill_attribute_dicts
from .options import ReadOptions
from .simplex_lists import SimplexListAdapter, check_maximal_simplices
from .simplex_lists import check_output_type as check_output_type

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=600, bytes_per_edge=1200, accepts_instances=False, supports_node_data=True
)


def write_network(cls: type, network: Network) -> Any:
    labels = network.labels or range(network.num_nodes)
    H = cls()
    for name, value in network.graph_data.items():
        H[name] = value
    node_dicts = fill_attribute_dicts(network.node_data, create_empty_dicts(len(labels)))
    H.add_nodes_from(zip(labels, node_dicts, strict=True))
    rows = network.get_labeled_edges()
    edge_dicts = fill_attribute_dicts(network.edge_data, create_empty_dicts(len(rows)))
    if isinstance(H, xgi.SimplicialComplex):
        # Insert by decreasing size, so that ``has_simplex`` detects faces of earlier simplices.
        for row, data in sorted(zip(rows, edge_dicts, strict=True), key=lambda x: -len(x[0])):
            check_maximal_simplices(cls, [row], H.has_simplex)
            H.add_simplices_from([(list(row), data)])
    else:
        # Pass a dict, so that XGI does not infer the format from the first labels.
        H.add_edges_from(dict(enumerate(map(list, rows))))
        H.set_edge_attributes({i: data for i, data in enumerate(edge_dicts) if data})
    return H


def create_adapter(H: Any, options: ReadOptions) -> InputAdapter:
    return _HypergraphAdapter(H)


class _HypergraphAdapter(SimplexListAdapter):
    def __init__(self, H: Any) -> None:
        edges = H.edges.maximal() if isinstance(H, xgi.SimplicialComplex) else H.edges
        members = edges.members(dtype=dict)
        super().__init__(type(H), list(H.nodes), list(members.values()))
        self._input = H
        self._node_columns = copy_mutable_columns(extract_columns([H.nodes[x] for x in H.nodes]))
        self._edge_columns = extract_columns([H.edges[edge] for edge in members])
        self._graph_data = dict(H._net_attr)  # XGI has no public accessor for all of these

    def copy_input(self) -> Any:
        # XGI's copy() copies its id counter, which Python 3.14 does not support.
        H, next_id = self._input, max((x for x in self._input.edges if type(x) is int), default=-1)
        duplicate = type(H)()
        state = deepcopy(H.__getstate__(), {id(H._edge_uid): count(next_id + 1)})
        duplicate.__setstate__(state)
        return duplicate
