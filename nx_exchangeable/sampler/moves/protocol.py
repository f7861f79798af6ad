"""The interface between the chain driver, its moves and its initial states."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..._kernels.chain import Chain
from ...core.edge_schema import EdgesByType
from ...core.network import IntArray
from ..target import Target


class ChainResult(NamedTuple):
    #: Listed by edge type.
    edges: IntArray
    edge_counts: list[int]
    sweeps: int = 0
    num_attempted: int = 0
    num_accepted: int = 0

    @classmethod
    def from_chain(cls, chain: Chain, target: Target, sweeps: int) -> ChainResult:
        edges = chain.get_edges()
        return cls(edges, target.edge_counts, sweeps, chain.num_attempted, chain.num_accepted)

    @property
    def edges_by_type(self) -> EdgesByType:
        return EdgesByType(self.edges, self.edge_counts)


class BitPacker(Protocol):
    def pack_edges(self, edges: IntArray) -> NDArray[np.uint64]: ...


class InitialState(Protocol):
    """A state that the target allows, in the representation that a move asks for."""

    @property
    def is_warm_start(self) -> bool:
        """Whether it is already close to the target distribution."""

    def create_chain(self, rng: np.random.Generator) -> Chain:
        """Return the state as a chain of swaps, symmetric in equivalent nodes."""

    def pack_bits(self, packer: BitPacker) -> NDArray[np.uint64]:
        """Return the state as a bit matrix, which the caller must not modify."""

    def symmetrize_edges(self, edges: IntArray, rng: np.random.Generator) -> IntArray:
        """Make ``edges`` that evolved from `pack_bits` symmetric in equivalent nodes."""


class Move(Protocol):
    """A Markov kernel that preserves one target, with the number of steps for one sample."""

    @staticmethod
    def supports(target: Target) -> bool:
        """Return whether this type of move preserves the target distribution."""

    def run(self, state: InitialState, rng: np.random.Generator) -> ChainResult: ...
