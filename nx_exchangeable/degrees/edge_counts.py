"""Select the edge count of each edge type: the requested one, or the nearest feasible default.

The *target* count is the expected number of stubs divided by the stubs per edge. If the two
endpoints of an edge have different degree distributions, it is the inverse-variance weighted mean
of their expected sums. The target may be infeasible, so boxes of increasing radius around it are
searched for a feasible count.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, Literal

import numpy as np

from ..core.errors import ParameterError, UnfeasibleError
from ..core.limits import check_size
from ..core.network import IntArray
from ..core.validation import validate_choice, validate_integer
from .populations import Population

#: None selects the edge count that the degree distributions imply.
type EdgeCountSpec = int | Literal["free"] | None

# The maximum size of a search box, which takes a few seconds.
_MAX_CANDIDATES = 3e6
# With fast growth, all the boxes together cost little more than the last one.
_RADIUS_GROWTH = 4
# The search ends when the radius exceeds the target by this much, so small targets get a wide box.
_EXTRA_RADIUS = 64
# Expected sums that differ by more than this relative tolerance are probably a user error.
_MEAN_RTOL = 0.01


def validate_edge_count_spec(name: str, value: Any) -> EdgeCountSpec:
    """Validate and return an argument such as ``num_edges``."""
    if isinstance(value, str):
        validate_choice(f"{name}, if a string,", value, ["free"])
        return "free"
    if value is None:
        return None
    check_size(0, count := validate_integer(name, value))
    return count


def get_requested_edge_count(spec: EdgeCountSpec) -> int:
    """Return the edge count that the user requested, or 0 for None and "free"."""
    return spec if isinstance(spec, int) else 0


def select_edge_counts(
    edge_types: Sequence[tuple[int, ...]],
    populations: Sequence[Population],
    specs: Sequence[EdgeCountSpec],
) -> list[int]:
    """Return an edge count for each of ``edge_types`` that is feasible for all ``populations``.

    A spec of "free" gets the same value as None.
    """
    means, targets = _compute_target_counts(edge_types, populations, specs)
    stubs_per_edge = [
        np.array([[classes.count(c) for c in population.stub_classes] for classes in edge_types])
        for population in populations
    ]
    is_adjustable = [not isinstance(spec, int) for spec in specs]
    radius = 0
    while (2 * radius + 1) ** sum(is_adjustable) <= _MAX_CANDIDATES:
        candidates = _list_nearby_counts(targets, is_adjustable, radius)
        for population, stubs in zip(populations, stubs_per_edge, strict=True):
            if len(candidates):
                candidates = candidates[population.can_have_sums(candidates @ stubs)]
        if len(candidates):
            return list(candidates[0].tolist())
        if not any(is_adjustable) or radius > max(targets) + _EXTRA_RADIUS:
            break
        radius = max(1, _RADIUS_GROWTH * radius)
    sums = ", ".join(f"{mean:.10g}" for mean in means.values())
    if not any(is_adjustable):
        raise UnfeasibleError(
            f"the requested edge count ({', '.join(map(str, targets))}) is infeasible for the "
            f"degree distribution (expected degree sums: {sums}); pass another count, or None"
        )
    raise UnfeasibleError(
        f"no feasible degree sums near the expected ones ({sums}) give an integer number of edges "
        f"of size {len(edge_types[0])}; change a degree or the number of nodes"
    )


def compute_mean_edge_counts(
    edge_types: Sequence[tuple[int, ...]],
    populations: Sequence[Population],
    specs: Sequence[EdgeCountSpec],
) -> list[int]:
    """Return the rounded target counts, whether or not they are jointly feasible."""
    return [round(count) for count in _compute_target_counts(edge_types, populations, specs)[1]]


def _compute_target_counts(
    edge_types: Sequence[tuple[int, ...]],
    populations: Sequence[Population],
    specs: Sequence[EdgeCountSpec],
) -> tuple[dict[int, float], list[float]]:
    """Return the expected stub count of each class, and the target edge count of each type."""
    means = {
        stub_class: mean
        for population in populations
        for stub_class, mean in zip(
            population.stub_classes, population.compute_mean_sums().tolist(), strict=True
        )
    }
    targets = [
        spec if isinstance(spec, int) else _compute_implied_count(stub_classes, means, populations)
        for stub_classes, spec in zip(edge_types, specs, strict=True)
    ]
    num_stubs = sum(
        count * len(stub_classes) for count, stub_classes in zip(targets, edge_types, strict=True)
    )
    check_size(0, num_stubs / 2)  # the limit counts edges of two stubs
    return means, targets


def _list_nearby_counts(
    targets: Sequence[float], is_adjustable: Sequence[bool], radius: int
) -> IntArray:
    """Return the edge count vectors within ``radius`` of ``targets``, nearest first."""
    if not radius:
        return np.array([[round(count) for count in targets]])
    ranges = [
        range(max(0, round(count) - radius * can_change), round(count) + radius * can_change + 1)
        for count, can_change in zip(targets, is_adjustable, strict=True)
    ]
    box = np.array(ranges).T if len(ranges) == 1 else np.array(list(product(*ranges)))
    squared_distances = ((box - targets) ** 2).sum(axis=1)
    return np.asarray(box[squared_distances.argsort(kind="stable")])


def _compute_implied_count(
    stub_classes: tuple[int, ...], means: dict[int, float], populations: Sequence[Population]
) -> float:
    """Return the edge count that one distribution implies, or the inverse-variance mean of two."""
    if stub_classes[0] == stub_classes[-1]:
        return means[stub_classes[0]] / len(stub_classes)
    endpoints = [
        next(p for p in populations if stub_class in p.stub_classes) for stub_class in stub_classes
    ]
    first_mean, second_mean = (means[stub_class] for stub_class in stub_classes)
    first_variance, second_variance = (
        endpoint.compute_sum_variances()[stub_class - endpoint.stub_classes.start]
        for endpoint, stub_class in zip(endpoints, stub_classes, strict=True)
    )
    if variance := first_variance + second_variance:
        count = float(first_mean + (second_mean - first_mean) * first_variance / variance)
        # Node counts are integers, so the two sums can differ by half of a mean degree.
        atol = max(1, *(count / max(len(endpoint.nodes), 1) for endpoint in endpoints)) / 2
        if all(abs(count - mean) <= _MEAN_RTOL * mean + atol for mean in (first_mean, second_mean)):
            return count
    elif first_mean == second_mean:
        return first_mean

    error_type = ParameterError if variance else UnfeasibleError
    if endpoints[0].nodes == endpoints[1].nodes:
        raise error_type(
            f"the out-degrees imply {first_mean:.10g} arcs, but the in-degrees imply "
            f"{second_mean:.10g}; give them the same mean, or set num_edges"
        )
    m = len(endpoints[1].nodes)
    suggested_m = round(m * first_mean / second_mean) if second_mean else m
    advice = f"pass m={suggested_m}, " if suggested_m != m else ""
    raise error_type(
        f"top_distribution implies {first_mean:.10g} edges, but bottom_distribution implies "
        f"{second_mean:.10g}; {advice}change a distribution, or set num_edges"
    )
