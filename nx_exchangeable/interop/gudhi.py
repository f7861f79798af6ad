"""GUDHI simplex trees, which store every face."""

from itertools import combinations
from typing import Any

import numpy as np

from ..core.limits import check_memory
from ..core.network import Network
from .adapter import InputAdapter
from .capabilities import OutputCapabilities
from .columns import as_integer_labels
from .options import ReadOptions
from .simplex_lists import SimplexListAdapter, check_maximal_simplices
from .simplex_lists import check_output_type as check_output_type

OUTPUT_CAPABILITIES = OutputCapabilities(
    bytes_per_node=100, bytes_per_edge=400, accepts_instances=False, supports_node_data=False
)

_FILTRATION_KEY = "filtration"


def write_network(cls: type, network: Network) -> Any:
    simplices_by_size, sizes = network.group_edges_by_size(), network.edge_sizes
    num_faces = sum(len(rows) * 2.0**size for size, rows in simplices_by_size.items())
    check_memory(50 * num_faces, "a SimplexTree with all faces")
    ids = as_integer_labels(network.labels)
    # Vertices are 32-bit, and -1 is the null vertex.
    if ids is None or (ids == -1).any() or not -(2**31) <= ids.min() <= ids.max() < 2**31:
        ids = np.arange(network.num_nodes)
    filtrations = network.edge_data.get(_FILTRATION_KEY, np.zeros(len(sizes)))
    tree = cls()
    tree.insert_batch(ids[None], np.zeros(len(ids)))
    for size in sorted(simplices_by_size, reverse=True):
        rows = ids[simplices_by_size[size]]
        if size < max(simplices_by_size):
            check_maximal_simplices(cls, rows.tolist(), tree.find)
        tree.insert_batch(rows.T, filtrations[sizes == size].astype(float))
    return tree


def create_adapter(tree: Any, options: ReadOptions) -> InputAdapter:
    return _SimplexTreeAdapter(tree)


class _SimplexTreeAdapter(SimplexListAdapter):
    def __init__(self, tree: Any) -> None:
        filtrations = {tuple(simplex): value for simplex, value in tree.get_simplices()}
        faces = {face for row in filtrations for face in combinations(row, len(row) - 1)}
        maximal_simplices = [row for row in filtrations if len(row) > 1 and row not in faces]
        nodes = [row[0] for row in filtrations if len(row) == 1]
        super().__init__(type(tree), nodes, maximal_simplices)
        self._input = tree
        if any(filtrations.values()):
            values = np.array([filtrations[row] for row in maximal_simplices])
            self._edge_columns = {_FILTRATION_KEY: values}
            self.notes = ["Dropped the filtration values of non-maximal simplices."]

    def copy_input(self) -> Any:
        return self._input.copy()
