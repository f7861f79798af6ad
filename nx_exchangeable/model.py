"""The private interface of a random network model, which works on arrays only."""

from abc import abstractmethod
from typing import Protocol

import numpy as np

from .core.errors import ParameterError
from .core.network import Network


class Model(Protocol):
    """A distribution of networks. Implementations subclass it, to inherit the defaults."""

    #: A sample without its edges.
    empty_network: Network
    #: About how many edges a sample has, so that memory can be checked before sampling.
    expected_num_edges: float
    #: Sentences for a test's result, on how samples differ from what a user would expect.
    notes: tuple[str, ...] = ()
    #: Whether each sample is the end of a chain that starts at an observed network.
    is_started_from_observed: bool = False

    @abstractmethod
    def sample_network(self, rng: np.random.Generator) -> Network: ...

    def log_probability(self, network: Network) -> float:
        """Return the log-probability of a simplified network."""
        raise ParameterError("log_probability is not available for this model")

    def restart_from_sample(self, rng: np.random.Generator) -> Model:
        """Return the model with its chains started from one of its samples.

        The chain is reversible, so under the null hypothesis the observed network and the new
        model's samples are exchangeable, however slowly it mixes (Besag and Clifford, 1989).
        A model with independent samples returns itself.
        """
        return self


class HierarchicalModel[Latent](Model, Protocol):
    """A model that draws latent variables, degrees or hidden values, and then edges given them."""

    def sample_network_given(self, latent: Latent, rng: np.random.Generator, /) -> Network: ...
