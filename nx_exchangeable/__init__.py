"""Exact, fast random networks with a chosen degree distribution, for networkx and graph-tool.

networkx imports this package as a plugin, so each name is loaded only when it is first used.
"""

from importlib import import_module

_EXPORTS = {
    "fluctuations.exact": ["exact_fluctuations"],
    "fluctuations.exponents": ["divergence_interval", "fluctuation_exponent"],
    "fluctuations.plots": ["plot_fluctuations"],
    "fluctuations.simulated": ["relative_fluctuations"],
    "inference.result": ["Significance"],
    "degrees.plots": ["plot_degree_distribution"],
    "inference.significance": ["motif_significance", "significance"],
    "hidden.fitting": ["fit_hidden"],
    "hidden.parse_distribution": ["hidden_power_law"],
    "degrees.distributions": ["empirical", "exponential", "fixed_degrees", "power_law", "weights"],
    "exchangeable.bipartite": ["BipartiteEnsemble"],
    "exchangeable.fit_correlation": ["fit_correlation"],
    "exchangeable.graph": ["GraphEnsemble"],
    "hidden.ensemble": ["HiddenVariableEnsemble"],
    "exchangeable.multiplex": ["MultiplexEnsemble"],
    "nulls.ensemble": ["null_model"],
    "exchangeable.simplicial": ["SimplicialEnsemble"],
    "core.errors": ["ParameterError", "UnfeasibleError"],
    "generators": [
        "exchangeable_bipartite",
        "exchangeable_graph",
        "exchangeable_multiplex",
        "exchangeable_simplicial_complex",
        "hidden_variable_graph",
    ],
    "interop.constructors": ["from_layers", "from_simplices", "simplices"],
    "interop.parsed_network": ["ParsedNetwork", "parse_network"],
    "motifs.api": ["motif_census", "motif_counts", "motif_degrees", "motif_instances"],
    "motifs.orbit_tables": ["orbit_counts"],
    "motifs.patterns": ["motif_graph"],
}
_MODULE_BY_NAME = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_MODULE_BY_NAME)
__version__ = "0.3.0"


def __getattr__(name: str) -> object:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
