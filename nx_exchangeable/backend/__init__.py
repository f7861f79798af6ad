"""The networkx backend ``exchangeable``, which operates directly on networkx graphs.

Each function has the name that networkx dispatches on. A call whose result would differ from
networkx's raises ``NotImplementedError``, so that priority dispatch tries the next backend. Invalid
input is forwarded to the networkx implementation, so that the exception is identical.
"""

from typing import Any

from .algorithms import (
    average_clustering,
    average_shortest_path_length,
    clustering,
    degree_assortativity_coefficient,
    global_efficiency,
    square_clustering,
    transitivity,
    triadic_census,
    triangles,
)
from .degree_sequence import (
    random_degree_sequence_graph,
    random_reference,
    random_regular_graph,
    rich_club_coefficient,
    sigma,
)
from .generators import (
    bipartite_configuration_model,
    configuration_model,
    directed_configuration_model,
    expected_degree_graph,
    fast_gnp_random_graph,
    gnp_random_graph,
    stochastic_block_model,
)
from .swaps import double_edge_swap

__all__ = [
    "average_clustering",
    "average_shortest_path_length",
    "bipartite_configuration_model",
    "clustering",
    "configuration_model",
    "degree_assortativity_coefficient",
    "directed_configuration_model",
    "double_edge_swap",
    "expected_degree_graph",
    "fast_gnp_random_graph",
    "global_efficiency",
    "gnp_random_graph",
    "random_degree_sequence_graph",
    "random_reference",
    "random_regular_graph",
    "rich_club_coefficient",
    "sigma",
    "square_clustering",
    "stochastic_block_model",
    "transitivity",
    "triadic_census",
    "triangles",
]

# The second argument of these functions, ``nodes``, may select a subset of the nodes.
_NODE_SUBSET_FUNCTIONS = "average_clustering", "clustering", "square_clustering", "triangles"


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return True


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    if (
        name in _NODE_SUBSET_FUNCTIONS
        and (args[1] if len(args) > 1 else kwargs.get("nodes")) is not None
    ):
        return "networkx reads only the neighborhoods of the requested nodes"
    return True


def convert_from_nx(G: Any, *args: Any, **kwargs: Any) -> Any:
    return G


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result
