"""Tests of a statistic, or of motif counts, against a null model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import ParameterError
from ..core.random_state import Seed
from ..core.validation import validate_boolean
from ..ensemble import validate_output_class
from ..interop import ReadOptions
from ..interop.type_attributes import NO_TYPES, TypeAttributes
from ..motifs.counter import MotifCounter, TypedCensusCounter
from ..nulls.constraints import ConstraintArguments
from .builtin_statistic import BuiltinStatistics, get_sample_requirements, parse_statistic_names
from .callable_statistic import CallableStatistic
from .hypotheses import (
    MOTIF,
    NODE,
    Hypotheses,
    build_index,
    build_node_index,
    check_hypothesis_count,
)
from .monte_carlo_test import MonteCarloTest
from .motif_types import MotifTypeMapper
from .null_sampler import NullSample, NullSampler, SampleRequirements
from .plots import PlotMetadata
from .result import Significance

# A user-defined statistic may be slow, so its default sample count does not grow with the number of
# hypotheses.
_DEFAULT_CALLABLE_SAMPLES = 1000


def significance(
    G: Any,
    statistic: Callable[[Any], Any] | str | Sequence[str],
    *,
    null: Any = "degrees",
    samples: int | None = None,
    create_using: type | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    groups: Any = None,
    connected: bool | str = False,
    frozen: Iterable[Any] | None = None,
    weight: Any = "weight",
    directed: bool | None = None,
    structure: str = "auto",
    top_nodes: Iterable[Any] | None = None,
    layer: Any = "layer",
    sweeps: int | None = None,
) -> Significance:
    """Test a statistic of ``G`` against its distribution under a null model.

    A p-value is (1 + number of samples at least as extreme) / (1 + ``samples``). Under null models
    that preserve degrees exactly, it is valid for any mixing time of the chain. Under
    ``"degree_distribution"`` and ``"expected_degrees"``, which are fitted to G, it is approximate.

    Parameters
    ----------
    G : network
        A graph, hypergraph, adjacency matrix, biadjacency matrix or edge list, as :doc:`networks`
        describes.
    statistic : str, list of str or callable
        Built-in statistics are much faster than a function, since they build no graph object.
        :doc:`significance` defines them.

        - One row: ``"transitivity"``, ``"clustering"``, ``"weighted_clustering"``,
          ``"assortativity"``, ``"reciprocity"``, ``"path_length"``, ``"efficiency"``, ``"nodf"``
          and ``"c_score"``.
        - A row for each degree: ``"rich_club"``, ``"weighted_rich_club"``, ``"neighbor_degree"``
          and ``"clustering_by_degree"``.
        - A row for each pair of top nodes: ``"cooccurrence"``.

        A function takes a network in the format of G, and returns a number, or a mapping, Series,
        array, DataFrame, tuple or property map of numbers. A sample is excluded from each row for
        which it has no key or the value NaN. The function receives G in the same form as a
        sample: with node and edge attributes, without self-loops or parallel edges, and with
        sorted edges.
    null : str, ensemble or callable
        A ``keep`` value of :func:`null_model`, an ensemble, or a function that takes ``seed=`` and
        returns a network. A sample without edge attributes is assigned those of G at random.
    samples : int, optional
        The number of null samples. By default 1,000 for a function; for built-in statistics and
        motifs, 40 per row, clipped to the range from 1,000 to 10,000.
    create_using : class, optional
        The type that a function receives. By default, the format of G.
    seed : seed, optional
        The result depends on it, and not on ``n_jobs``.
    n_jobs : int, optional
        The number of joblib workers. By default 1, or the ``joblib.parallel_config`` setting.
    progress : bool, optional
        Whether to show a progress bar. By default it appears on long runs in a terminal or a
        notebook.
    groups, connected, frozen, weight, directed, structure, top_nodes, layer, sweeps : optional
        As in :func:`null_model`.

    Returns
    -------
    Significance
        Prints as a table, and has ``table``, ``samples`` and ``plot()``.

    Raises
    ------
    ParameterError
        If ``null`` does not support the structure of G, or a built-in statistic is undefined for G
        or for a sample.

    Warns
    -----
    UserWarning
        If an observed value is more extreme than every sample, but ``samples`` is too small for
        its q to reach 0.05.

    References
    ----------
    J. Besag and P. Clifford, "Generalized Monte Carlo significance tests", Biometrika 76, 633
    (1989).

    Examples
    --------
    >>> G = nx.les_miserables_graph()
    >>> result = nxe.significance(G, ["transitivity", "path_length"], connected=True, seed=1)
    >>> result.table.observed.round(3).to_dict()
    {'transitivity': 0.499, 'path_length': 2.641}
    >>> result = nxe.significance(G, nx.transitivity, samples=99, seed=1)
    >>> float(result.table.loc["statistic", "p_greater"])
    0.01
    """
    options = ReadOptions(weight, directed, structure, top_nodes, layer)
    constraint_arguments = ConstraintArguments(groups, connected, frozen, sweeps)
    test = MonteCarloTest(samples, seed, n_jobs, progress)
    if callable(statistic):
        requirements = SampleRequirements(
            edge_data=True, output_object=True, create_using=validate_output_class(create_using)
        )
        null_sampler = NullSampler(G, null, test.seed, options, constraint_arguments, requirements)
        callable_statistic = CallableStatistic(statistic, null_sampler)
        hypotheses, metadata = callable_statistic.hypotheses, PlotMetadata()
        return test.run(
            null_sampler,
            callable_statistic,
            hypotheses,
            metadata,
            default_sample_count=_DEFAULT_CALLABLE_SAMPLES,
            input_values=callable_statistic.input_values,
        )
    names = parse_statistic_names(statistic)
    if create_using is not None:
        raise ParameterError(
            "create_using must be None for a built-in statistic, which builds no graph object; "
            f"got {create_using!r:.60}"
        )
    null_sampler = NullSampler(
        G, null, test.seed, options, constraint_arguments, get_sample_requirements(names)
    )
    builtin_statistics = BuiltinStatistics(
        names, null_sampler.observed.network, not isinstance(statistic, str)
    )
    return test.run(
        null_sampler,
        builtin_statistics,
        builtin_statistics.hypotheses,
        PlotMetadata(names[0]),
        notes=builtin_statistics.notes,
    )


def motif_significance(
    G: Any,
    motifs: Any = 3,
    *,
    by_node: bool = False,
    induced: bool | None = None,
    link_type: Any = None,
    node_type: Any = None,
    engine: str = "auto",
    null: Any = "degrees",
    samples: int | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    groups: Any = None,
    connected: bool | str = False,
    frozen: Iterable[Any] | None = None,
    weight: Any = "weight",
    directed: bool | None = None,
    structure: str = "auto",
    top_nodes: Iterable[Any] | None = None,
    layer: Any = "layer",
    sweeps: int | None = None,
) -> Significance:
    """Test which motifs are over- or underrepresented in ``G`` relative to a null model.

    No graph object is built for a sample, so this is much faster than :func:`significance`.

    Parameters
    ----------
    G : network
        As in :func:`significance`.
    motifs : int, name, graph, list or mapping
        An int means every connected pattern of that size; for others see :func:`motif_counts`.
    by_node : bool
        Whether to test the copies that contain each node, as :func:`motif_degrees` counts them.
    induced : bool, optional
        By default a census is induced, and other counts are not.
    link_type, node_type : optional
        As in :func:`motif_counts`. Edge types come from the edge attributes or layers of each
        sample, and nodes keep their types from G. A census has a row for each pattern in G or in
        any sample.
    engine : str
        As in :func:`motif_counts`.
    null, samples, seed, n_jobs, progress : optional
        As in :func:`significance`.
    groups, connected, frozen, weight, directed, structure, top_nodes, layer, sweeps : optional
        As in :func:`null_model`. Weights do not affect a count, except through ``link_type``.

    Returns
    -------
    Significance
        With a row for each motif or, with ``by_node``, for each node and motif.

    Raises
    ------
    ParameterError
        If ``null`` does not support the structure of G, or a motif cannot be counted in G or has
        more than 1e290 copies.

    References
    ----------
    R. Milo et al., "Network motifs: simple building blocks of complex networks", Science 298, 824
    (2002).

    Examples
    --------
    >>> result = nxe.motif_significance(nx.karate_club_graph(), "triangle", seed=1)
    >>> bool(0.9 < result.table.loc["triangle", "z"] < 1.5)
    True
    """
    induced = None if induced is None else validate_boolean("induced", induced)
    options = ReadOptions(weight, directed, structure, top_nodes, layer)
    constraint_arguments = ConstraintArguments(groups, connected, frozen, sweeps)
    test = MonteCarloTest(samples, seed, n_jobs, progress)
    same_nodes = validate_boolean("by_node", by_node) or node_type is not None
    requirements = SampleRequirements(
        link_type is not None, same_nodes, link_type=link_type, node_type=node_type
    )
    null_sampler = NullSampler(G, null, test.seed, options, constraint_arguments, requirements)
    network, type_mapper = null_sampler.observed.network, null_sampler.type_mapper
    if isinstance(motifs, int | np.integer) and type_mapper.names != NO_TYPES:
        if by_node:
            raise ParameterError(
                "by_node=True with link_type or node_type requires motifs by name, as motif_census "
                f"returns them; got motifs={motifs!r}"
            )
        census = TypedCensusCounter(
            int(motifs),
            induced=induced is not False,
            directed=network.directed,
            type_attributes=type_mapper.names,
            engine=engine,
        )
        count_census = partial(_count_motifs, census, type_mapper)
        hypotheses = Hypotheses.from_counts(count_census(null_sampler.observed_sample))
        note = f"Counts are {'induced' if census.induced else 'not induced'}."
        return test.run(
            null_sampler, count_census, hypotheses, PlotMetadata(motifs={}), notes=[note]
        )
    counter = _create_counter(motifs, induced, network.directed, type_mapper.names, engine)
    labels = build_index(counter.labels)
    if by_node:
        check_hypothesis_count(network.num_nodes * len(labels))
        labels = pd.MultiIndex.from_product(
            [build_node_index(network), labels], names=[NODE, MOTIF]
        )
    count_motifs = partial(
        _count_motifs_by_node if by_node else _count_motifs, counter, type_mapper
    )
    hypotheses = Hypotheses(labels, count_motifs(null_sampler.observed_sample))
    metadata = PlotMetadata(motifs=dict(motifs) if isinstance(motifs, Mapping) else {})
    return test.run(
        null_sampler, count_motifs, hypotheses, metadata, notes=[_describe_induced(counter)]
    )


def _create_counter(
    motifs: Any, induced: bool | None, directed: bool, type_attributes: TypeAttributes, engine: str
) -> MotifCounter:
    if isinstance(motifs, int | np.integer):
        census = MotifCounter.from_census(int(motifs), directed=directed, engine=engine)
        if induced is None or induced is True:
            return census
        motifs = census.labels
    return MotifCounter(
        motifs,
        induced=induced or False,
        directed=directed,
        type_attributes=type_attributes,
        engine=engine,
    )


def _count_motifs(
    counter: MotifCounter | TypedCensusCounter, type_mapper: MotifTypeMapper, sample: NullSample
) -> Any:
    return counter.count_motifs(type_mapper.attach_types(sample.network))


def _count_motifs_by_node(
    counter: MotifCounter, type_mapper: MotifTypeMapper, sample: NullSample
) -> Any:
    return np.column_stack(
        counter.count_motifs_by_node(type_mapper.attach_types(sample.network))
    ).ravel()


def _describe_induced(counter: MotifCounter) -> str:
    induced_labels = [
        label
        for label, is_induced in zip(counter.labels, counter.induced, strict=True)
        if is_induced
    ]
    if len(induced_labels) in (0, len(counter.labels)):
        return f"Counts are {'induced' if induced_labels else 'not induced'}."
    return f"Counts are induced only for {', '.join(map(str, induced_labels))}."
