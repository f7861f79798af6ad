"""The maximum-entropy model of a graph, with one edge class per pair of degree classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.limits import check_memory
from ..core.network import FloatArray, IntArray
from .edge_classes import EdgeState, fit_edge_classes

# An edge class's parameter indices, weights, probabilities and Hessian indices.
_BYTES_PER_EDGE_CLASS = 200


class DegreeClasses(NamedTuple):
    """The degree classes at one endpoint: the positive degree and the node count of each."""

    degrees: FloatArray
    sizes: FloatArray


class Fugacities(NamedTuple):
    """The fitted parameters of a model in which an edge has odds x y Q."""

    log_x: FloatArray
    log_y: FloatArray
    has_converged: bool


@dataclass(frozen=True, eq=False)
class ClassPairModel:
    sources: DegreeClasses
    #: The same object as ``sources`` if the two endpoints are interchangeable.
    targets: DegreeClasses
    #: For each pair of classes, the number of nodes in both, whose self-loops are excluded.
    self_pair_counts: FloatArray

    @classmethod
    def create_undirected(cls, degree_classes: DegreeClasses) -> ClassPairModel:
        """Create an undirected model. A class with mean size below 1 has no internal pairs."""
        sizes = degree_classes.sizes
        check_class_memory(len(sizes), len(sizes))
        return cls(degree_classes, degree_classes, np.diag(sizes * np.minimum(sizes, 1)))

    @property
    def has_two_stub_classes(self) -> bool:
        return self.sources is not self.targets

    @property
    def ordered_pair_counts(self) -> FloatArray:
        """For each pair of classes, the number of (source, target) pairs of distinct nodes."""
        pair_counts = np.outer(self.sources.sizes, self.targets.sizes) - self.self_pair_counts
        return np.asarray(pair_counts.clip(0))

    @property
    def possible_edge_counts(self) -> FloatArray:
        """The size of each edge class. An undirected edge counts half in (i, j), half in (j, i)."""
        return self.ordered_pair_counts / (1 if self.has_two_stub_classes else 2)

    def build_equations(self) -> tuple[FloatArray, IntArray, FloatArray, FloatArray]:
        """Return the inputs of ``fit_edge_classes``.

        These are the log size and the two parameter indices of each edge class, then the target
        count and the initial value of each parameter.
        """
        endpoints = [self.sources, self.targets] if self.has_two_stub_classes else [self.sources]
        degrees, sizes = np.hstack(endpoints)
        parameter_indices = np.indices(self.self_pair_counts.shape).reshape(2, -1).T
        parameter_indices[:, 1] += len(degrees) - len(self.targets.degrees)
        # In the sparse limit, x = k / √stubs.
        initial_values = np.log(degrees) - np.log(self.sources.degrees @ self.sources.sizes) / 2
        with np.errstate(divide="ignore"):
            log_sizes = np.log(self.possible_edge_counts).ravel()
        return log_sizes, parameter_indices, degrees * sizes, initial_values

    def fit_fugacities(self, log_q: FloatArray, warm_start: Fugacities | None = None) -> Fugacities:
        log_sizes, parameter_indices, target_counts, initial_values = self.build_equations()
        initial_values -= log_q.max() / 2
        if warm_start is not None:
            initial_values = np.append(warm_start.log_x, warm_start.log_y)[: len(initial_values)]
        states = [EdgeState(parameter_indices, log_q.ravel())]
        values, _, has_converged = fit_edge_classes(
            log_sizes, states, target_counts, initial_values
        )
        return Fugacities(values[: len(log_q)], values[-log_q.shape[1] :], has_converged)


def check_class_memory(num_source_classes: int, num_target_classes: int) -> None:
    num_bytes = _BYTES_PER_EDGE_CLASS * num_source_classes * num_target_classes
    check_memory(num_bytes, f"a model with {num_source_classes:,} distinct degrees")
