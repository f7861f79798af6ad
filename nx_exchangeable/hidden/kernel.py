"""The interface that built-in and callable kernels share."""

from typing import Protocol

import numpy as np

from ..core.network import FloatArray, IntArray
from .distributions import HiddenValues
from .fixed_uniforms import FixedUniforms


class Kernel(Protocol):
    """A symmetric edge probability p(h, h'). A pair is an edge if its uniform q is below its p.

    In every method, ``hidden`` holds one scalar or vector per node, and edges are rows of two node
    indices.
    """

    @property
    def name(self) -> str | None:
        """The key in `BUILTIN_KERNELS`, or None for a callable kernel."""

    @property
    def scale(self) -> float | None:
        """The divisor in z = h h' / scale, or None for a callable kernel."""

    def __call__(self, h: HiddenValues, other: HiddenValues) -> FloatArray:
        """Return p for each pair. The arguments broadcast, with vectors along the last axis."""

    def sample_edges(self, hidden: HiddenValues, rng: np.random.Generator) -> IntArray:
        """Sample each pair independently with its probability p."""

    def select_edges(self, hidden: HiddenValues, q: FixedUniforms) -> IntArray:
        """Return the pairs whose fixed uniform in ``q`` is below their p, sorted."""

    def compute_log_probability(self, hidden: HiddenValues, edges: IntArray) -> float:
        """Compute the log probability that `sample_edges` gives exactly the set ``edges``.

        The rows of ``edges`` must be distinct, each with its lower node first.
        """
