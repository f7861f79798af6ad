"""The formats of an array or a frame."""

from enum import Enum


class InputFormat(Enum):
    """The lowercase name of a member is its value of ``format``."""

    ADJACENCY = "an adjacency matrix"
    BIADJACENCY = "a biadjacency matrix"
    EDGE_LIST = "an edge list"
    EDGE_INDEX = "an edge index, with one column per edge"
    HYPEREDGES = "a list of hyperedges"

    @property
    def is_matrix(self) -> bool:
        return self in (InputFormat.ADJACENCY, InputFormat.BIADJACENCY)
