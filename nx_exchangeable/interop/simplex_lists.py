"""Code shared by the libraries that store lists of simplices."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.network import Network, pad_simplices
from .adapter import InputAdapter, merge_graph_data
from .columns import copy_mutable_columns, drop_default_labels
from .dispatch import get_writer_module


def check_output_type(cls: type, empty_network: Network) -> str | None:
    if not empty_network.is_complex:
        return "supports only simplicial complexes; use a graph class or numpy.ndarray"
    return None


def check_maximal_simplices(cls: type, rows: Sequence[Any], is_face: Callable[[Any], bool]) -> None:
    """Raise ParameterError if a row is a face of another simplex, which ``cls`` would merge."""
    if face := next(filter(is_face, rows), None):
        raise ParameterError(
            f"the simplex {tuple(face)} is a face of another simplex, and {cls.__name__} cannot "
            "store it separately; pass create_using=xgi.Hypergraph or a graph class"
        )


class SimplexListAdapter(InputAdapter):
    """A list of nodes and simplices. Output goes through the module's ``write_network``."""

    def __init__(self, cls: type, nodes: list[Any], simplices: Sequence[Collection[Any]]) -> None:
        label_index = dict(zip(nodes, range(len(nodes)), strict=True))
        member_labels = chain.from_iterable(simplices)
        members = np.fromiter(map(label_index.__getitem__, member_labels), np.int64)
        rows = pad_simplices(members, np.fromiter(map(len, simplices), np.int64))
        self.cls = cls
        self.network = Network(len(nodes), rows, is_complex=True, labels=drop_default_labels(nodes))

    def build_output(self, network: Network, create_using: Any) -> Any:
        graph_data = merge_graph_data(self._graph_data, network.graph_data)
        node_data = copy_mutable_columns(self._node_columns)
        network = replace(
            network, labels=self.network.labels, node_data=node_data, graph_data=graph_data
        )
        return get_writer_module(self.cls).write_network(self.cls, network)
