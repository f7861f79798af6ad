"""Running a kernel over the nodes of a ranked graph, on that graph's threads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._kernels.ranking import RankedGraph
from ..core.threads import compute_range_bounds, run_on_threads, sum_thread_results


def run_over_nodes[Result](
    graph: RankedGraph, kernel: Callable[..., Result], *arguments: Any
) -> list[Result]:
    """Return each thread's ``kernel(*arguments, ranges)``, for ranges of the nodes."""
    if graph.num_threads == 1:
        return [kernel(*arguments)]
    # Balance both the nodes of a range and their edges to lower ranks.
    node_bounds = compute_range_bounds(len(graph.degree), graph.num_threads)
    edge_bounds = graph.high[compute_range_bounds(len(graph.high), graph.num_threads)[:-1]]
    bounds = np.union1d(node_bounds, edge_bounds)
    return run_on_threads(graph.num_threads, bounds, kernel, *arguments)


def sum_over_threads[Result](
    graph: RankedGraph, kernel: Callable[..., Result], *arguments: Any
) -> Result:
    """Sum the results of `run_over_nodes`."""
    if graph.num_threads == 1:
        return kernel(*arguments)
    total: Result = sum_thread_results(run_over_nodes(graph, kernel, *arguments))
    return total
