"""Backend metadata, loaded on every ``import networkx``. This module must import nothing."""

_SAME_RESULTS = """
    average_clustering average_shortest_path_length clustering degree_assortativity_coefficient
    global_efficiency square_clustering transitivity triadic_census triangles
"""
_SAME_DISTRIBUTION = """
    bipartite_configuration_model configuration_model directed_configuration_model double_edge_swap
    expected_degree_graph fast_gnp_random_graph gnp_random_graph stochastic_block_model
"""
_UNIFORM_DISTRIBUTION = """
    random_degree_sequence_graph random_reference random_regular_graph rich_club_coefficient sigma
"""
_ADDITIONAL_DOCS = {
    **dict.fromkeys(_SAME_RESULTS.split(), "The same results. Hubs do not slow it down."),
    **dict.fromkeys(
        _SAME_DISTRIBUTION.split(), "The same distribution, but a different graph for a given seed."
    ),
    **dict.fromkeys(
        _UNIFORM_DISTRIBUTION.split(), "Graphs are uniformly distributed for the given degrees."
    ),
}


def get_info() -> dict[str, object]:
    return {
        "backend_name": "exchangeable",
        "project": "nx-exchangeable",
        "package": "nx_exchangeable",
        "short_summary": "Exact, fast random graphs and motif counts, in Cython.",
        "functions": {name: {"additional_docs": docs} for name, docs in _ADDITIONAL_DOCS.items()},
    }
