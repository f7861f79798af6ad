"""The stationary distribution of a chain."""

from collections.abc import Set
from functools import cached_property
from typing import cast

import numpy as np

from ..core.edge_schema import EdgeSchema, get_type_slices, has_two_stub_classes
from ..core.network import IntArray, create_empty_edges
from .constraints import (
    Connectivity,
    Constraint,
    CorrelationTable,
    FixedPairs,
    NodeGroups,
    TriangleCensus,
)

type ConstraintTypes = Set[type[Constraint]]


class Target:
    """The structures with given degrees, under a set of constraints.

    It holds only conserved quantities, so whatever is computed from it is the same in every state
    of the chain. Among ``constraints``, None and ``Connectivity.ANY`` are ignored.
    """

    def __init__(
        self,
        schema: EdgeSchema,
        degrees: IntArray,
        edge_counts: list[int],
        *constraints: Constraint | None,
        is_directed: bool = False,
    ) -> None:
        self.schema, self.degrees, self.edge_counts = schema, degrees, edge_counts
        self.num_edges = sum(edge_counts)
        self.constraints = {type(each): each for each in constraints if each}
        #: Whether an edge with two stub classes is an arc, and not an undirected bipartite edge.
        self.is_directed = is_directed

    def has(self, constraint_type: type[Constraint]) -> bool:
        return constraint_type in self.constraints

    def has_only(self, supported: ConstraintTypes) -> bool:
        return self.constraints.keys() <= supported

    def require_only(self, supported: ConstraintTypes, purpose: str) -> None:
        """Raise NotImplementedError if some constraint is not ``supported``."""
        if not self.has_only(supported):
            names = sorted(each.__name__ for each in self.constraints if each not in supported)
            raise NotImplementedError(f"{purpose} does not support the constraints {names}")

    def get_constraint[C: Constraint](self, constraint_type: type[C]) -> C | None:
        return cast("C | None", self.constraints.get(constraint_type))

    def add_constraints(self, *constraints: Constraint) -> Target:
        """Return a copy that also has ``constraints``."""
        return self._copy(self.degrees, *self.constraints.values(), *constraints)

    def drop_constraints(self, *constraint_types: type[Constraint]) -> Target:
        """Return a copy without constraints of these types."""
        kept = (each for each in self.constraints.values() if type(each) not in constraint_types)
        return self._copy(self.degrees, *kept)

    def replace_degrees(self, degrees: IntArray) -> Target:
        """Return a copy with other ``degrees`` that have the same sums."""
        return self._copy(degrees, *self.constraints.values())

    def _copy(self, degrees: IntArray, *constraints: Constraint) -> Target:
        return Target(
            self.schema, degrees, self.edge_counts, *constraints, is_directed=self.is_directed
        )

    @property
    def correlation_table(self) -> CorrelationTable | None:
        return self.get_constraint(CorrelationTable)

    @property
    def groups(self) -> NodeGroups | None:
        return self.get_constraint(NodeGroups)

    @property
    def connectivity(self) -> Connectivity:
        return self.get_constraint(Connectivity) or Connectivity.ANY

    @property
    def fixed_pairs(self) -> IntArray | None:
        fixed = self.get_constraint(FixedPairs)
        return fixed.pairs if fixed else None

    @property
    def fixed_edges(self) -> IntArray:
        fixed = self.get_constraint(FixedPairs)
        return fixed.edges if fixed else create_empty_edges()

    @property
    def forbidden_pairs(self) -> IntArray:
        """The fixed pairs, in both orders unless the schema is ordered."""
        pairs = self.fixed_pairs
        if pairs is None:
            return create_empty_edges()
        return pairs if self.schema.ordered else np.concatenate([pairs, pairs[:, ::-1]])

    @property
    def has_global_constraints(self) -> bool:
        """Whether accepting a move depends on more than the pairs that it changes."""
        return self.has(Connectivity) or self.has(TriangleCensus)

    @cached_property
    def type_ranges(self) -> IntArray:
        """A row (first edge, edge count, has two stub classes) for each type that has edges."""
        counts = self.edge_counts
        types = zip(self.schema.edge_types, get_type_slices(counts), counts, strict=True)
        rows = [
            (edge_slice.start, count, has_two_stub_classes(stub_classes))
            for stub_classes, edge_slice, count in types
            if count
        ]
        return np.array(rows, np.int64).reshape(-1, 3)
