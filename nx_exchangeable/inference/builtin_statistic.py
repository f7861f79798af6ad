"""Built-in statistics selected by name: validation against the network, and their hypotheses."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.network import TOP, Network
from ..core.validation import validate_choice
from ..measures.cache import NetworkCache
from ..measures.statistics import STATISTICS, NotConnectedError, OutputLevel
from .hypotheses import (
    DEGREE,
    NODE,
    OTHER_NODE,
    STATISTIC,
    Hypotheses,
    build_node_index,
    check_hypothesis_count,
)
from .null_sampler import NullSample, SampleRequirements


def parse_statistic_names(statistic: Any) -> list[str]:
    names = [statistic] if isinstance(statistic, str) else statistic
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise TypeError(
            "statistic must be a function of a graph, a name such as 'clustering', or a list of "
            f"names; got {statistic!r:.60}"
        )
    if not names:
        raise ParameterError(
            f"statistic must contain at least one name, such as 'clustering'; got {statistic!r}"
        )
    return [str(validate_choice("statistic", name, STATISTICS)) for name in dict.fromkeys(names)]


def get_sample_requirements(names: list[str]) -> SampleRequirements:
    needs_weights = any(STATISTICS[name].needs_weights for name in names)
    return SampleRequirements(
        edge_data=needs_weights,
        weights=needs_weights,
        same_nodes=any(STATISTICS[name].needs_bipartite for name in names),
    )


class BuiltinStatistics:
    """A callable that returns a sample's value for each of the ``hypotheses``.

    With ``is_list``, the label of each hypothesis starts with the name of its statistic.
    """

    def __init__(self, names: list[str], observed: Network, is_list: bool) -> None:
        for name in names:
            _check_network_supported(name, observed)
        self._statistics = [STATISTICS[name] for name in names]
        results = self._compute_statistics(observed, "G")
        #: For each per-degree statistic, the degrees at which the observed value is defined.
        self._defined_degrees = {
            index: np.flatnonzero(~np.isnan(results[index]))
            for index, statistic in enumerate(self._statistics)
            if statistic.output_level is OutputLevel.DEGREE
        }
        keys = [self._build_keys(index, observed) for index in range(len(names))]
        for name, statistic_keys in zip(names, keys, strict=True):
            if statistic_keys is not None and statistic_keys.empty:
                raise ParameterError(
                    f"statistic={name!r} has no values, because G has too few nodes or edges; "
                    f"got {observed.num_nodes:,} nodes and {len(observed.edges):,} edges"
                )
        self.hypotheses = Hypotheses(
            _build_labels(names, keys, is_list), self._flatten_results(results)
        )
        self.notes: list[str] = []
        if not observed.is_matrix_representable:
            self.notes.append("Statistics are computed on the graph of adjacent node pairs.")

    def __call__(self, sample: NullSample) -> Any:
        return self._flatten_results(self._compute_statistics(sample.network, "a sample"))

    def _compute_statistics(self, network: Network, network_name: str) -> list[Any]:
        cache = NetworkCache(network)
        try:
            return [statistic.function(cache) for statistic in self._statistics]
        except NotConnectedError:
            raise ParameterError(_describe_disconnection(network_name, network.directed)) from None

    def _flatten_results(self, results: list[Any]) -> Any:
        if all(statistic.output_level is OutputLevel.NETWORK for statistic in self._statistics):
            return results
        for index, degrees in self._defined_degrees.items():
            results[index] = _select_at_degrees(results[index], degrees)
        return results[0] if len(results) == 1 else np.hstack(results)

    def _build_keys(self, index: int, observed: Network) -> pd.Index | None:
        """Return the keys of the statistic at ``index``, or None if it has a single value."""
        if index in self._defined_degrees:
            return pd.Index(self._defined_degrees[index], name=DEGREE)
        if self._statistics[index].output_level is OutputLevel.NETWORK:
            return None
        top_nodes = build_node_index(observed)[observed.node_sets == TOP]
        pairs: Any = np.triu_indices(len(top_nodes), 1)
        levels: Any = [top_nodes, top_nodes]
        return pd.MultiIndex(levels, pairs, names=[NODE, OTHER_NODE])


def _select_at_degrees(by_degree: NDArray[Any], degrees: NDArray[Any]) -> NDArray[Any]:
    """Return ``by_degree`` at ``degrees``, with NaN above the sample's maximum degree."""
    return np.asarray(np.append(by_degree, np.nan).take(degrees, mode="clip"))


def _build_labels(names: list[str], keys: list[pd.Index | None], is_list: bool) -> pd.Index:
    if all(statistic_keys is None for statistic_keys in keys):
        return pd.Index(names)
    if not is_list and keys[0] is not None:
        return keys[0]
    key_lists = [
        [""] if statistic_keys is None else statistic_keys.tolist() for statistic_keys in keys
    ]
    inner_level = pd.Index(
        [key for statistic_keys in key_lists for key in statistic_keys],
        dtype=object,
        tupleize_cols=False,
    )
    outer_level = np.repeat(names, [len(statistic_keys) for statistic_keys in key_lists])
    return pd.MultiIndex.from_arrays([outer_level, inner_level], names=[STATISTIC, None])


def _check_network_supported(name: str, network: Network) -> None:
    statistic, problem = STATISTICS[name], None
    if statistic.needs_bipartite and (
        network.node_sets is None or not network.is_matrix_representable
    ):
        problem = (
            "requires a bipartite graph or a biadjacency matrix; "
            "pass structure='bipartite' or top_nodes"
        )
    elif statistic.directed is False and network.directed:
        problem = "requires an undirected network; pass directed=False to ignore edge directions"
    elif statistic.directed and not network.directed:
        problem = "requires a directed network; pass a digraph, or an edge list with directed=True"
    elif statistic.needs_weights and not network.is_matrix_representable:
        problem = "requires one weight for each adjacent pair; pass structure='graph'"
    elif statistic.needs_weights and network.weights is None:
        problem = "requires edge weights, which G lacks; name their attribute with weight="
    if problem:
        raise ParameterError(f"G is a {network.description}, but statistic={name!r} {problem}")
    if statistic.output_level is OutputLevel.PAIR:
        check_hypothesis_count(math.comb(np.count_nonzero(network.node_sets == TOP), 2))


def _describe_disconnection(network_name: str, directed: bool) -> str:
    connectivity = "strongly connected" if directed else "connected"
    option = "'strongly'" if directed else "True"
    remedy = f"pass connected={option} with a null model that preserves degrees"
    if network_name == "G":
        remedy = f"test its largest {connectivity} component with connected={option}"
    alternative = "" if directed else ", or use statistic='efficiency'"
    return (
        f"statistic='path_length' is undefined because {network_name} is not {connectivity}; "
        f"{remedy}{alternative}"
    )
