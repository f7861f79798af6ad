# The lazily imported names of __init__.py, for type checkers and editors.

from .core.errors import ParameterError as ParameterError
from .core.errors import UnfeasibleError as UnfeasibleError
from .degrees.distributions import empirical as empirical
from .degrees.distributions import exponential as exponential
from .degrees.distributions import fixed_degrees as fixed_degrees
from .degrees.distributions import power_law as power_law
from .degrees.distributions import weights as weights
from .degrees.plots import plot_degree_distribution as plot_degree_distribution
from .exchangeable.bipartite import BipartiteEnsemble as BipartiteEnsemble
from .exchangeable.fit_correlation import fit_correlation as fit_correlation
from .exchangeable.graph import GraphEnsemble as GraphEnsemble
from .exchangeable.multiplex import MultiplexEnsemble as MultiplexEnsemble
from .exchangeable.simplicial import SimplicialEnsemble as SimplicialEnsemble
from .fluctuations.exact import exact_fluctuations as exact_fluctuations
from .fluctuations.exponents import divergence_interval as divergence_interval
from .fluctuations.exponents import fluctuation_exponent as fluctuation_exponent
from .fluctuations.plots import plot_fluctuations as plot_fluctuations
from .fluctuations.simulated import relative_fluctuations as relative_fluctuations
from .generators import exchangeable_bipartite as exchangeable_bipartite
from .generators import exchangeable_graph as exchangeable_graph
from .generators import exchangeable_multiplex as exchangeable_multiplex
from .generators import exchangeable_simplicial_complex as exchangeable_simplicial_complex
from .generators import hidden_variable_graph as hidden_variable_graph
from .hidden.ensemble import HiddenVariableEnsemble as HiddenVariableEnsemble
from .hidden.fitting import fit_hidden as fit_hidden
from .hidden.parse_distribution import hidden_power_law as hidden_power_law
from .inference.result import Significance as Significance
from .inference.significance import motif_significance as motif_significance
from .inference.significance import significance as significance
from .interop.constructors import from_layers as from_layers
from .interop.constructors import from_simplices as from_simplices
from .interop.constructors import simplices as simplices
from .interop.parsed_network import ParsedNetwork as ParsedNetwork
from .interop.parsed_network import parse_network as parse_network
from .motifs.api import motif_census as motif_census
from .motifs.api import motif_counts as motif_counts
from .motifs.api import motif_degrees as motif_degrees
from .motifs.api import motif_instances as motif_instances
from .motifs.orbit_tables import orbit_counts as orbit_counts
from .motifs.patterns import motif_graph as motif_graph
from .nulls.ensemble import null_model as null_model

__version__: str
