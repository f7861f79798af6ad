"""A Monte Carlo test: its number of samples, whether they are stored, and its result."""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.limits import check_memory
from ..core.network import FloatArray
from ..core.random_state import Seed, resolve_seed, to_seed_sequence
from ..core.replicates import SeedBatch, run_batches
from ..core.validation import validate_integer
from .accumulator import SIGNIFICANCE_LEVEL, MomentAccumulator, compute_pilot_size, is_nonconstant
from .batches import BatchEvaluator, SampleDiagnostics, StatisticFunction
from .hypotheses import MOTIF, NODE, Hypotheses, build_index
from .null_sampler import NullSampler
from .plots import PlotMetadata
from .result import PARSED_COLUMN, Significance

# If one of r hypotheses is more extreme than all s samples, its q is 2r / (s + 1). This many
# samples for each hypothesis put that below the significance level.
_SAMPLES_PER_HYPOTHESIS = round(2 / SIGNIFICANCE_LEVEL)
_MIN_DEFAULT_SAMPLES, _MAX_DEFAULT_SAMPLES = 1000, 10_000
# This takes a day even for a tiny network.
_MAX_SAMPLES = 10**9
#: Above this many values, only their sums are stored.
MAX_STORED_VALUES = 10**8
# A stored float, and its part of the batches that are in transit.
_BYTES_PER_VALUE = 10.0
_PARSED_NOTE = (
    "The statistic has another value on G once that is parsed to the form of a sample: simple, "
    "with its edges sorted. The test compares that value, in the column "
    f"{PARSED_COLUMN!r}, with the samples."
)


class MonteCarloTest:
    """The arguments that every test has."""

    def __init__(
        self, samples: int | None, seed: Seed, n_jobs: int | None, progress: bool | None
    ) -> None:
        self._sample_count = None if samples is None else validate_integer("samples", samples, 1)
        if self._sample_count and self._sample_count > _MAX_SAMPLES:
            raise ParameterError(f"samples must be <= {_MAX_SAMPLES:,}; got {self._sample_count:,}")
        self._resolved_seed = resolve_seed(seed)
        self.seed = to_seed_sequence(self._resolved_seed)
        self._run_batches = partial(run_batches, seed=self.seed, n_jobs=n_jobs, progress=progress)

    def run(
        self,
        sampler: NullSampler,
        statistic: StatisticFunction,
        hypotheses: Hypotheses,
        metadata: PlotMetadata,
        *,
        default_sample_count: int | None = None,
        notes: Sequence[str] = (),
        input_values: NDArray[Any] | None = None,
    ) -> Significance:
        """Run the test. ``input_values`` are those of G, if ``hypotheses`` has other values."""
        count = self._sample_count or default_sample_count or _choose_sample_count(hypotheses)
        evaluator, diagnostics = BatchEvaluator(sampler, statistic, hypotheses), SampleDiagnostics()
        if hypotheses.fill_value == 0 or count * len(hypotheses) <= MAX_STORED_VALUES:
            values = self._collect_values(evaluator, count, diagnostics)
            if hypotheses.fill_value == 0:
                hypotheses, values = _add_extra_hypotheses(hypotheses, values, diagnostics)
            pilot = values[: compute_pilot_size(len(hypotheses))]
            accumulator = _create_accumulator(hypotheses, pilot)
            sums = accumulator.accumulate_samples(values, accumulator.allocate_sums())
            if hypotheses.offsets is not None:
                values += hypotheses.offsets.astype(float)
            samples = pd.DataFrame(values, columns=hypotheses.labels, copy=False)
        else:
            accumulator, sums = self._collect_sums(evaluator, count, diagnostics)
            samples = None

        columns = accumulator.compute_columns(sums)
        _warn_if_too_few_samples(columns, hypotheses.labels, count)
        table = _build_result_table(columns, hypotheses, count, metadata.motifs is not None)
        if input_values is not None:
            table.insert(1, PARSED_COLUMN, table["observed"])
            table["observed"], notes = input_values, [*notes, _PARSED_NOTE]
        summary, *null_notes = sampler.build_notes(count)
        notes = [summary, *notes, *null_notes, *_describe_diagnostics(diagnostics, count)]
        return Significance(table, samples, notes, self._resolved_seed, metadata)

    def _collect_values(
        self, evaluator: BatchEvaluator, count: int, diagnostics: SampleDiagnostics
    ) -> FloatArray:
        width = len(evaluator.hypotheses)
        check_memory(_BYTES_PER_VALUE * count * width, f"storing samples={count:,}")
        values, start = np.empty((count, width)), 0
        for rows, batch_diagnostics in self._run_batches(evaluator.evaluate_batch, count):
            values[start : start + len(rows)] = rows
            start += len(rows)
            diagnostics.merge(batch_diagnostics)
        return values

    def _collect_sums(
        self, evaluator: BatchEvaluator, count: int, diagnostics: SampleDiagnostics
    ) -> tuple[MomentAccumulator, FloatArray]:
        pilot_size = min(compute_pilot_size(len(evaluator.hypotheses)), count)
        pilot, _ = evaluator.evaluate_batch(SeedBatch(self.seed, range(pilot_size)))
        accumulator = _create_accumulator(evaluator.hypotheses, pilot)
        sums = accumulator.allocate_sums()
        task = partial(evaluator.evaluate_batch, accumulator=accumulator)
        for batch_sums, batch_diagnostics in self._run_batches(task, count, fixed_batches=True):
            sums += batch_sums
            diagnostics.merge(batch_diagnostics)
        return accumulator, sums


def _choose_sample_count(hypotheses: Hypotheses) -> int:
    count = _SAMPLES_PER_HYPOTHESIS * len(hypotheses)
    return min(max(count, _MIN_DEFAULT_SAMPLES), _MAX_DEFAULT_SAMPLES)


def _create_accumulator(hypotheses: Hypotheses, pilot: FloatArray) -> MomentAccumulator:
    observed = hypotheses.align_values(hypotheses.observed)[0]
    return MomentAccumulator(np.array(observed, float), pilot)


def _add_extra_hypotheses(
    hypotheses: Hypotheses, values: FloatArray, diagnostics: SampleDiagnostics
) -> tuple[Hypotheses, FloatArray]:
    """Add a hypothesis, and a column of ``values``, for each key that only samples have."""
    extra_values, diagnostics.extra_values = diagnostics.extra_values, []
    keys = dict.fromkeys(key for sample in extra_values for key in sample)
    columns = {key: column for column, key in enumerate(keys, len(hypotheses))}
    width = len(hypotheses) + len(keys)
    check_memory(_BYTES_PER_VALUE * len(values) * width, f"storing samples={len(values):,}")
    values = np.pad(values, [(0, 0), (0, len(keys))])
    for row, sample in zip(values, extra_values, strict=True):
        row[[columns[key] for key in sample]] = list(sample.values())
    observed = hypotheses.observed.tolist() + [0] * len(keys)
    return Hypotheses(build_index([*hypotheses.labels, *keys]), observed, fill_value=0), values


@np.errstate(all="ignore")
def _build_result_table(
    columns: dict[str, Any], hypotheses: Hypotheses, count: int, has_profile: bool
) -> pd.DataFrame:
    columns = {"observed": hypotheses.observed, **columns}
    num_samples = columns.pop("samples")
    if hypotheses.offsets is not None:
        columns["mean"] = columns["mean"] + hypotheses.offsets.astype(float)
    columns["ratio"] = hypotheses.observed.astype(float) / columns["mean"]
    if has_profile:
        columns["profile"] = _compute_profile(columns["z"], hypotheses.labels)
    if (num_samples < count).any():
        columns["samples"] = num_samples
    return pd.DataFrame(columns, hypotheses.labels)


def _compute_profile(z: FloatArray, labels: pd.Index) -> FloatArray:
    """Scale the finite z-scores to unit length: all of them, or those of each node."""
    z = np.where(np.isfinite(z), z, np.nan)
    if NODE not in labels.names:
        return np.asarray(z / np.sqrt(np.nansum(z**2)))
    by_node = z.reshape(-1, len(labels.unique(MOTIF)) or 1)
    return np.ravel(by_node / np.sqrt(np.nansum(by_node**2, axis=1, keepdims=True)))


def _describe_diagnostics(diagnostics: SampleDiagnostics, count: int) -> Iterator[str]:
    if diagnostics.strength_errors:
        error_sum, max_error = diagnostics.strength_errors
        yield (
            f"Strengths are off by {error_sum / count:.2%} of their standard deviation "
            f"in a typical sample, and by {max_error:.2%} at most."
        )
    if not diagnostics.has_moved:
        yield "The chain cannot move: every sample has the observed edges."
    if diagnostics.extra_values:
        key = next(iter(diagnostics.extra_values[0]))
        yield f"Keys that only samples have, such as {key!r}, get no row."


def _warn_if_too_few_samples(columns: dict[str, Any], labels: pd.Index, count: int) -> None:
    num_samples = columns["samples"]
    has_minimum_p = np.minimum(columns["p_greater"], columns["p_less"]) == 1 / (1 + num_samples)
    unresolved = np.flatnonzero(has_minimum_p & (columns["q"] > SIGNIFICANCE_LEVEL))
    if not len(unresolved):
        return
    # A key that most samples lack needs proportionally more samples.
    factor = count / num_samples[unresolved].min()
    required = math.ceil(_SAMPLES_PER_HYPOTHESIS * is_nonconstant(columns).sum() * factor)
    (first,) = labels[unresolved[:1]].tolist()
    others = f" and {len(unresolved) - 1:,} more are" if len(unresolved) > 1 else " is"
    warnings.warn(
        f"too few samples: the row {first!r}{others} more extreme than every sample, but "
        f"q > {SIGNIFICANCE_LEVEL}; pass samples={required:_}",
        stacklevel=4,
    )
