"""The task of one worker: drawing a batch of samples and evaluating the statistic on them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import batched
from typing import Any

import numpy as np

from ..core.network import FloatArray, Network
from ..core.replicates import SeedBatch, to_float_rows
from ..core.row_operations import sort_edges
from ..nulls.strength_annealing import STRENGTH_ERROR_KEY
from .accumulator import MomentAccumulator
from .hypotheses import Hypotheses, StatisticValues
from .null_sampler import NullSample, NullSampler

type StatisticFunction = Callable[[NullSample], StatisticValues]

# Small samples are drawn and then evaluated in chunks, which keeps each step's code in the CPU
# cache and saves a quarter of the time. A chunk holds at most this many samples, and this many
# nodes, edges and values.
_MAX_CHUNK_SAMPLES, _MAX_CHUNK_ITEMS = 32, 20_000


@dataclass
class SampleDiagnostics:
    """What is known about some samples, apart from the values of the hypotheses."""

    has_moved: bool = False
    #: The sum and the maximum of the samples' errors, if their strengths are annealed.
    strength_errors: tuple[float, float] | None = None
    #: Values whose keys are not among the hypotheses: of every sample if they will be added to
    #: those, and otherwise of one sample.
    extra_values: list[dict[Hashable, Any]] = field(default_factory=list)

    def merge(self, later: SampleDiagnostics) -> None:
        self.has_moved |= later.has_moved
        self.extra_values += later.extra_values
        if later.strength_errors:
            self.add_strength_errors(*later.strength_errors)

    def add_strength_errors(self, error_sum: float, max_error: float) -> None:
        earlier_sum, earlier_max = self.strength_errors or (0, 0)
        self.strength_errors = earlier_sum + error_sum, max(earlier_max, max_error)


class BatchEvaluator:
    """Picklable, and safe across threads."""

    def __init__(
        self, sampler: NullSampler, statistic: StatisticFunction, hypotheses: Hypotheses
    ) -> None:
        self._sample_null, self._compute_statistic = sampler.sample_null, statistic
        self.hypotheses = hypotheses
        observed, writer = sampler.observed_sample
        self._initial_network = observed if sampler.is_chain else None
        num_items = 1 + observed.num_nodes + len(observed.edges) + len(hypotheses)
        chunk_size = min(1 + _MAX_CHUNK_ITEMS // num_items, _MAX_CHUNK_SAMPLES)
        # A user's function may be slow, and the progress bar advances a chunk at a time.
        self._chunk_size = 1 if writer else chunk_size

    def evaluate_batch(
        self, seeds: SeedBatch, accumulator: MomentAccumulator | None = None
    ) -> tuple[FloatArray, SampleDiagnostics]:
        """Return a row of values for each seed, or with ``accumulator`` only their sums."""
        diagnostics, size = SampleDiagnostics(), self._chunk_size
        shape = len(seeds), len(self.hypotheses)
        result = np.empty(shape) if accumulator is None else accumulator.allocate_sums()
        for index, chunk in enumerate(batched(seeds, size, strict=False)):
            samples = [self._sample_null(seed) for seed in chunk]
            rows = to_float_rows([self._evaluate_sample(each, diagnostics) for each in samples])
            if accumulator is None:
                result[index * size : (index + 1) * size] = rows
            else:
                accumulator.accumulate_samples(rows, result)
        return result, diagnostics

    def _evaluate_sample(self, sample: NullSample, diagnostics: SampleDiagnostics) -> Any:
        values, extra_values = self.hypotheses.align_values(self._compute_statistic(sample))
        if self.hypotheses.fill_value == 0 or (extra_values and not diagnostics.extra_values):
            diagnostics.extra_values.append(extra_values or {})
        diagnostics.has_moved = diagnostics.has_moved or self._has_moved(sample.network)
        if (error := sample.network.graph_data.get(STRENGTH_ERROR_KEY)) is not None:
            diagnostics.add_strength_errors(error, error)
        return values

    def _has_moved(self, sample: Network) -> bool:
        if self._initial_network is None or sample.graph_data["acceptance_rate"] > 0:
            return True
        sample, initial = sort_edges(sample), self._initial_network
        layers: Any = sample.layers, initial.layers
        return not (np.array_equal(sample.edges, initial.edges) and np.array_equal(*layers))
