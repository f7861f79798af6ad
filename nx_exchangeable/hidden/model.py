"""A distribution of hidden variables and a kernel, which together sample a `Network`."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..core.errors import ParameterError
from ..core.limits import check_memory, check_size
from ..core.network import Network, create_empty_edges
from ..core.random_state import HashSeedSequence, create_rng
from ..core.row_operations import sort_edges
from ..model import HierarchicalModel
from .distributions import FixedValues, HiddenDistribution, HiddenValues
from .fixed_uniforms import FixedUniforms
from .kernel import Kernel

# Besides its hidden variable, a node has a weight, a bin and an index in that bin.
_BYTES_PER_NODE = 32


@dataclass(frozen=True, eq=False)
class HiddenModel(HierarchicalModel[HiddenValues]):
    """The model behind a `HiddenVariableEnsemble`, used for sampling and for exact results."""

    num_nodes: int
    distribution: HiddenDistribution
    kernel: Kernel
    link_seed: HashSeedSequence | None = None
    empty_network: Network = field(init=False)

    #: Unknown until the hidden variables are sampled, so memory is checked then.
    expected_num_edges = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "empty_network", Network(self.num_nodes, create_empty_edges()))

    @property
    def has_fixed_uniforms(self) -> bool:
        return self.link_seed is not None

    def check_node_limits(self) -> None:
        """Raise ParameterError if the nodes alone exceed the size or memory limit."""
        check_size(self.num_nodes)
        num_bytes = self.num_nodes * (
            _BYTES_PER_NODE + 8 * math.prod(self.distribution.value_shape)
        )
        check_memory(num_bytes, f"sampling {self.num_nodes:,} nodes")

    def sample_network(self, rng: np.random.Generator) -> Network:
        self.check_node_limits()
        hidden = self.distribution.sample_values(self.num_nodes, rng)
        q = self.create_fixed_uniforms(rng) if self.has_fixed_uniforms else rng
        return self.sample_network_given(hidden, q)

    def log_probability(self, network: Network) -> float:
        """Compute the log probability of a network without self-loops or parallel edges."""
        if not isinstance(self.distribution, FixedValues):
            raise ParameterError(
                "log_probability requires hidden to be an array with a value for each node; got a "
                "distribution. Create the ensemble with an array, such as fit_hidden(G)"
            )
        if self.has_fixed_uniforms:  # the ensemble contains a single graph
            only_network = sort_edges(self.sample_network(create_rng(0)))
            return 0.0 if np.array_equal(only_network.edges, network.edges) else -math.inf
        if self.num_nodes < 2:
            return 0.0
        return self.kernel.compute_log_probability(self.distribution.values, network.edges)

    def create_fixed_uniforms(self, rng: np.random.Generator) -> FixedUniforms:
        """Create the uniforms q from ``link_seed``, or from ``rng`` if ``link_seed`` is None."""
        source = rng if self.link_seed is None else create_rng(self.link_seed)
        return FixedUniforms(self.num_nodes, source)

    def sample_network_given(
        self, hidden: HiddenValues, q: np.random.Generator | FixedUniforms
    ) -> Network:
        """Sample a network given ``hidden``; ``q`` is fixed uniforms or a generator of new ones."""
        if isinstance(q, FixedUniforms):
            edges = self.kernel.select_edges(hidden, q)
        else:
            edges = self.kernel.sample_edges(hidden, q)
        return Network(self.num_nodes, edges, node_data={"hidden": hidden})
