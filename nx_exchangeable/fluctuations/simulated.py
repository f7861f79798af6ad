"""Fluctuations of motif counts between samples, by simulation.

A *replicate* is one independent draw of the random variables. It contains one network, or several
to average over. sampling_schemes.py draws the replicates, this module counts their motifs, and
variance_ratio.py estimates R.
"""

from functools import partial
from typing import Any

import pandas as pd

from ..core.errors import ParameterError
from ..core.limits import check_memory
from ..core.random_state import HashSeedSequence, Seed, to_seed_sequence
from ..core.replicates import run_replicates
from ..core.validation import validate_choice, validate_integer
from ..ensemble import Ensemble
from ..motifs.counter import MotifCounter
from .result import build_fluctuation_table
from .sampling_schemes import SAMPLING_SCHEMES, ReplicateSampler, create_replicate_sampler
from .variance_ratio import estimate_variance_ratio

# Most of the variance is between hidden variables, so it takes few draws to average q out of a
# count and many to average h out.
_DEFAULT_INNER_SAMPLES = {"hidden_first": 4, "links_first": 32}
# Besides its counts, a network has a size and two weights, and the estimate makes a few copies.
_OTHER_FLOATS_PER_NETWORK = 8


def relative_fluctuations(
    ensemble: Any,
    motifs: Any,
    *,
    sampling: str = "symmetric",
    samples: int = 1000,
    inner_samples: int | None = None,
    induced: bool = False,
    engine: str = "auto",
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Estimate R, the variance of each motif's count over its squared mean.

    One sample is representative of the ensemble only if R is well below 1. R can depend on hubs too
    rare to appear in the samples, so hidden variables and degrees are drawn by importance sampling,
    with more hubs than their distribution has. If that is not possible, as for a callable,
    ``R_high`` is infinite when a few samples dominate the variance.

    Parameters
    ----------
    ensemble : ensemble or callable
        A callable takes an int as ``seed=`` and returns a graph, as networkx's generators do.
    motifs : name, graph, list or mapping
        As for :func:`motif_counts`.
    sampling : str
        Which variables are resampled: the hidden variables h, or the uniform q of each node pair.

        - ``"symmetric"``: both. This is the only choice for a callable or a null model.
        - ``"hidden_first"``: h, with the count averaged over q.
        - ``"links_first"``: q, with the count averaged over h.
        - ``"frozen_hidden"``: q, for the h of ``ensemble.sample_hidden(seed)``.
        - ``"frozen_links"``: h, for one q: that of ``link_seed``, if the ensemble has one.

        In an exchangeable ensemble the degrees take the role of h, and there is no q to fix.
    samples : int
        The number of independent replicates, at least 2.
    inner_samples : int, optional
        The number of graphs in each average: by default 4 for ``"hidden_first"`` and 32 for
        ``"links_first"``. Their sampling variance is subtracted, so a small value widens the
        interval but does not bias R upward.
    induced : bool
        Whether to count only the copies that have no additional edges among their nodes.
    engine : str
        The motif counting engine, as for :func:`motif_counts`.
    seed : seed, optional
        The result depends on it, and not on ``n_jobs``.
    n_jobs : int, optional
        The number of joblib workers. By default one, or what ``joblib.parallel_config`` says.
    progress : bool, optional
        Whether to show a progress bar. The default shows one for long runs in a terminal or
        notebook.

    Returns
    -------
    pandas.DataFrame
        A row for each motif, with its ``mean`` count, its ``density`` (the mean over the number of
        nodes), ``R``, and a 95% interval from ``R_low`` to ``R_high``. R is NaN for a motif that
        never occurred, and 0 where the estimate is below zero.

    Raises
    ------
    ParameterError
        If the model does not support ``sampling``, if ``inner_samples`` is passed for a sampling
        with no inner average, if an argument is out of range, if a count exceeds 1e308, or if the
        samples would not fit in memory.
    TypeError
        If ``ensemble`` is neither an ensemble nor a callable that returns a graph.

    See Also
    --------
    exact_fluctuations : Compute R for hidden-variable ensembles, without sampling.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable
    models. Necessity of a large cut-off in hidden-variable models" (2014).

    Examples
    --------
    >>> ensemble = nxe.HiddenVariableEnsemble(1000, nxe.hidden_power_law(2.5, h_min=2))
    >>> table = nxe.relative_fluctuations(ensemble, ["edge", "triangle"], seed=1)
    >>> (table["R"] < 0.1).to_dict()
    {'edge': True, 'triangle': False}
    """
    sampling = validate_choice("sampling", sampling, SAMPLING_SCHEMES)
    samples = validate_integer("samples", samples, 2)
    num_inner = _resolve_inner_samples(sampling, inner_samples)
    seed_sequence = to_seed_sequence(seed)
    sample_replicate = create_replicate_sampler(ensemble, sampling, num_inner, seed_sequence)
    # Only a sample shows whether a callable returns directed graphs.
    if isinstance(ensemble, Ensemble):
        directed = ensemble.directed
    else:
        directed = next(sample_replicate(seed_sequence)).network.directed
    counter = MotifCounter(motifs, induced=induced, directed=directed, engine=engine)
    num_floats = samples * num_inner * (len(counter.labels) + _OTHER_FLOATS_PER_NETWORK)
    check_memory(8 * num_floats, f"storing the motif counts of samples={samples}")

    task = partial(_measure_replicate, sample_replicate, counter)
    values = run_replicates(task, samples, seed=seed_sequence, n_jobs=n_jobs, progress=progress)
    columns = values.reshape(samples, num_inner, -1).transpose(2, 0, 1)
    node_counts, outer_weights, inner_weights, *counts = columns
    estimates = [
        estimate_variance_ratio(count, outer_weights[:, 0], inner_weights) for count in counts
    ]
    return build_fluctuation_table(counter.labels, estimates, node_counts.mean())


def _resolve_inner_samples(sampling: str, requested: int | None) -> int:
    if requested is None:
        return _DEFAULT_INNER_SAMPLES.get(sampling, 1)
    if sampling not in _DEFAULT_INNER_SAMPLES:
        raise ParameterError(
            f"inner_samples={requested!r} requires sampling in {list(_DEFAULT_INNER_SAMPLES)}; "
            f"got sampling={sampling!r}, which has no inner average"
        )
    return validate_integer("inner_samples", requested, 2)


def _measure_replicate(
    sample_replicate: ReplicateSampler, counter: MotifCounter, seed: HashSeedSequence
) -> list[float]:
    """Concatenate each network's node count, two importance weights and motif counts."""
    values: list[float] = []
    for network, *weights in sample_replicate(seed):
        values += network.num_nodes, *weights, *counter.count_motifs(network)
    return values
