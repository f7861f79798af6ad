"""Sets of nodes with a common degree distribution.

The endpoints of an edge are *stubs*, and each stub has a *class*: in or out, top or bottom, or its
multilink type. A node has one degree per class. A *population* is the block of the (classes, nodes)
degree array that one distribution fills: an entire graph, one bipartite node set, or one layer.
"""

from dataclasses import dataclass

import numpy as np

from ..core.errors import ParameterError, UnfeasibleError
from ..core.network import BoolArray, FloatArray, IntArray
from .distributions import FixedDegrees
from .feasible_sums import mask_feasible_sums
from .pmf import (
    DEFAULT_MAX_DEGREE_RATIO,
    DegreeDistribution,
    DegreePMF,
    count_degree_columns,
    tabulate_pmf,
)


@dataclass(frozen=True, eq=False)
class Population:
    """The degrees of ``nodes`` in ``stub_classes``: a pmf, or a fixed degree vector per node."""

    nodes: range
    stub_classes: range
    distribution: DegreePMF | IntArray

    @classmethod
    def from_distribution(
        cls,
        distribution: DegreeDistribution,
        nodes: range,
        stub_classes: range,
        max_degree: int,
        requested_sum: int = 0,
        max_degree_ratio: float = DEFAULT_MAX_DEGREE_RATIO,
    ) -> Population:
        """Create the population that follows ``distribution``, with degrees up to ``max_degree``.

        ``requested_sum`` and ``max_degree_ratio`` set where `tabulate_pmf` truncates the tail.
        """
        if not isinstance(distribution, FixedDegrees):
            if not nodes:
                return cls(nodes, stub_classes, np.zeros((0, len(stub_classes)), np.int64))
            _check_columns(distribution, len(stub_classes))
            pmf = tabulate_pmf(
                distribution, len(nodes), max_degree, requested_sum, max_degree_ratio
            )
            return cls(nodes, stub_classes, pmf)
        degrees = distribution.observed.degrees
        if len(degrees) != len(nodes):
            raise ParameterError(
                f"fixed_degrees must have one degree for each of the {len(nodes)} nodes; "
                f"got {len(degrees)}. Use empirical to resample them for any number of nodes"
            )
        if nodes:
            _check_columns(distribution, len(stub_classes))
        if degrees.max(initial=0) > max_degree:
            raise UnfeasibleError(
                f"fixed_degrees contains degree {degrees.max()}, but the maximum possible degree "
                f"is {max_degree}"
            )
        return cls(nodes, stub_classes, degrees.reshape(len(nodes), len(stub_classes)))

    @property
    def array_slices(self) -> tuple[slice, slice]:
        """The index of this population's block in a (classes, nodes) array."""
        classes, nodes = self.stub_classes, self.nodes
        return slice(classes.start, classes.stop), slice(nodes.start, nodes.stop)

    def compute_log_probability(self, degrees: IntArray) -> float:
        """Compute the unconditioned log probability of this population's block of ``degrees``."""
        rows = degrees[self.array_slices].T
        if isinstance(self.distribution, DegreePMF):
            return float(self.distribution.get_log_probabilities(rows).sum())
        return 0.0 if np.array_equal(rows, self.distribution) else -np.inf

    def compute_mean_sums(self) -> FloatArray:
        """Compute the expected number of stubs in each class."""
        if isinstance(self.distribution, DegreePMF):
            return len(self.nodes) * self.distribution.mean
        return np.asarray(self.distribution.sum(axis=0, dtype=float))

    def compute_sum_variances(self) -> FloatArray:
        """Compute the unconditioned variance of the number of stubs in each class."""
        if isinstance(self.distribution, DegreePMF):
            pmf = self.distribution
            return np.asarray(len(self.nodes) * pmf.p @ (pmf.rows - pmf.mean) ** 2)
        return np.zeros(len(self.stub_classes))

    def can_have_sums(self, sums: IntArray) -> BoolArray:
        """Return whether each row of ``sums`` is a feasible vector of degree sums."""
        if isinstance(self.distribution, DegreePMF):
            return mask_feasible_sums(self.distribution, len(self.nodes), sums)
        return np.asarray((sums == self.distribution.sum(axis=0)).all(axis=1))


def _check_columns(distribution: DegreeDistribution, expected: int) -> None:
    if (actual := count_degree_columns(distribution)) != expected:
        raise ParameterError(
            f"the degree distribution must give each node {expected} degree(s); got {actual}. "
            "Vectors (k_in, k_out) require directed=True, multidegrees require multilinks=, and "
            "(node, degree) pairs must be passed as a dict"
        )
