"""The five sampling schemes: the networks of one replicate, and their importance weights.

A scheme resamples the hidden variables h, the uniform variables q of the node pairs, or both, and
may average over one of them within each replicate. h is always resampled by importance sampling
(see degrees/importance_sampling.py), and its weight applies to the replicate or to the network,
whichever that h belongs to. A replicate sampler is a partial of a module-level function, so that it
can be pickled for workers.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import interop
from ..core.errors import ParameterError
from ..core.network import Network
from ..core.random_state import HashSeedSequence, create_rng
from ..core.replicates import SeededCall
from ..ensemble import Ensemble, get_model
from ..exchangeable.ensemble import ExchangeableEnsemble
from ..exchangeable.model import ExchangeableModel
from ..hidden.ensemble import HiddenVariableEnsemble
from ..hidden.fixed_uniforms import FixedUniforms
from ..hidden.model import HiddenModel
from ..model import HierarchicalModel, Model

SAMPLING_SCHEMES = ("symmetric", "hidden_first", "links_first", "frozen_hidden", "frozen_links")


class WeightedNetwork(NamedTuple):
    """One network of a replicate, with its importance weights."""

    network: Network
    #: The weight of the entire replicate, the same for all its networks.
    outer_weight: float = 1.0
    #: The weight of this network within its replicate.
    inner_weight: float = 1.0


type ReplicateSampler = Callable[[HashSeedSequence], Iterator[WeightedNetwork]]


def create_replicate_sampler(
    ensemble: Any, sampling: str, inner_samples: int, seed: HashSeedSequence
) -> ReplicateSampler:
    """Return a function from a seed to one replicate. ``seed`` draws what all replicates share."""
    if isinstance(ensemble, HiddenVariableEnsemble):
        return _create_hidden_sampler(
            get_model(ensemble), sampling, inner_samples, create_rng(seed)
        )
    if not isinstance(ensemble, Ensemble) and not callable(ensemble):
        raise TypeError(
            "ensemble must be an ensemble, or a callable that takes seed= and returns a graph, "
            f"such as functools.partial(nx.gnp_random_graph, 100, 0.1); got {ensemble!r:.60}"
        )
    if sampling == "symmetric":
        if isinstance(ensemble, ExchangeableEnsemble):
            return partial(_sample_weighted, get_model(ensemble).build_importance_sampler())
        if isinstance(ensemble, Ensemble):
            return partial(_sample_unweighted, get_model(ensemble))
        return partial(_sample_from_callable, SeededCall(ensemble))
    if not isinstance(ensemble, ExchangeableEnsemble):
        raise ParameterError(
            "sampling must be 'symmetric' for a null model or a callable, which has no hidden "
            f"variables or degrees to fix; got {sampling!r}"
        )
    if sampling == "hidden_first":
        return partial(
            _sample_degrees_first, get_model(ensemble).build_importance_sampler(), inner_samples
        )
    if sampling == "frozen_hidden":
        model = get_model(ensemble)
        return partial(_sample_conditional, model, model.sample_degrees(create_rng(seed)))
    raise ParameterError(
        "sampling must be 'symmetric', 'hidden_first' or 'frozen_hidden' for an exchangeable "
        f"ensemble, which has no uniform variable q per node pair; got {sampling!r}"
    )


def _create_hidden_sampler(
    model: HiddenModel, sampling: str, inner_samples: int, rng: np.random.Generator
) -> ReplicateSampler:
    model.check_node_limits()
    if sampling == "frozen_links":
        return partial(_sample_frozen_links, model, model.create_fixed_uniforms(rng))
    if model.has_fixed_uniforms:
        raise ParameterError(
            f"sampling={sampling!r} resamples the uniform variables q that link_seed fixes; "
            "omit link_seed, or use sampling='frozen_links'"
        )
    if sampling == "frozen_hidden":
        return partial(
            _sample_conditional, model, model.distribution.sample_values(model.num_nodes, rng)
        )
    return partial(
        _sample_links_first if sampling == "links_first" else _sample_hidden_first,
        model,
        inner_samples,
    )


def _sample_unweighted(model: Model, seed: HashSeedSequence) -> Iterator[WeightedNetwork]:
    yield WeightedNetwork(model.sample_network(create_rng(seed)))


def _sample_weighted(model: ExchangeableModel, seed: HashSeedSequence) -> Iterator[WeightedNetwork]:
    yield WeightedNetwork(*model.sample_with_weight(create_rng(seed)))


def _sample_from_callable(call: SeededCall, seed: HashSeedSequence) -> Iterator[WeightedNetwork]:
    # Input that does not declare whether it is directed is read as undirected.
    options = interop.ReadOptions(default_directed=False)
    yield WeightedNetwork(interop.ParsedInput(call(seed), options, edges_only=True).network)


def _sample_conditional[Latent](
    model: HierarchicalModel[Latent], fixed_values: Latent, seed: HashSeedSequence
) -> Iterator[WeightedNetwork]:
    """Sample new edges given ``fixed_values``, which are hidden variables or degrees."""
    yield WeightedNetwork(model.sample_network_given(fixed_values, create_rng(seed)))


def _sample_degrees_first(
    model: ExchangeableModel, inner_samples: int, seed: HashSeedSequence
) -> Iterator[WeightedNetwork]:
    rng = create_rng(seed)
    degrees = model.sample_degrees(rng)
    weight = model.compute_importance_weight(degrees)
    for _ in range(inner_samples):
        yield WeightedNetwork(model.sample_network_given(degrees, rng), outer_weight=weight)


def _sample_hidden_first(
    model: HiddenModel, inner_samples: int, seed: HashSeedSequence
) -> Iterator[WeightedNetwork]:
    """Sample h once and q per network. With ``inner_samples=1`` this is the symmetric scheme."""
    rng = create_rng(seed)
    hidden, weight = model.distribution.sample_weighted_values(model.num_nodes, rng)
    for _ in range(inner_samples):
        yield WeightedNetwork(model.sample_network_given(hidden, rng), outer_weight=weight)


def _sample_links_first(
    model: HiddenModel, inner_samples: int, seed: HashSeedSequence
) -> Iterator[WeightedNetwork]:
    rng = create_rng(seed)
    q = model.create_fixed_uniforms(rng)
    for _ in range(inner_samples):
        hidden, weight = model.distribution.sample_weighted_values(model.num_nodes, rng)
        yield WeightedNetwork(model.sample_network_given(hidden, q), inner_weight=weight)


def _sample_frozen_links(
    model: HiddenModel, q: FixedUniforms, seed: HashSeedSequence
) -> Iterator[WeightedNetwork]:
    hidden, weight = model.distribution.sample_weighted_values(model.num_nodes, create_rng(seed))
    yield WeightedNetwork(model.sample_network_given(hidden, q), outer_weight=weight)
