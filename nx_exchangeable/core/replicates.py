"""Independent replicates of a random task, on one core, several, or a cluster.

Replicate i gets the i-th child of one seed, and results are combined in the order of the
replicates, so nothing depends on which worker computes them. joblib's workers take them in batches.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from .errors import ParameterError
from .network import FloatArray
from .random_state import HashSeedSequence, Seed, to_seed_sequence
from .validation import validate_boolean, validate_integer, validate_n_jobs

type Task = Callable[[HashSeedSequence], Sequence[float] | FloatArray]

# A shorter run shows no progress bar by default.
_PROGRESS_DELAY_SECONDS = 2.0
# Batch sizes, as fractions of a worker's replicates. Each batch pickles the task, so batches are
# large; they shrink toward the end to balance the load. That gives about ten for each worker.
_MAX_BATCH_FRACTION, _MIN_BATCH_FRACTION = 1 / 8, 1 / 64
# The number of batches where that must not depend on the workers.
_NUM_FIXED_BATCHES = 64


@dataclass(frozen=True)
class SeedBatch:
    """The seeds of some replicates. Iterating over them advances ``progress_bar``."""

    parent: HashSeedSequence
    replicates: range
    progress_bar: tqdm[Any] | None = None

    def __len__(self) -> int:
        return len(self.replicates)

    def __iter__(self) -> Iterator[HashSeedSequence]:
        for replicate in self.replicates:
            yield self.parent.derive_child(replicate)
            if self.progress_bar is not None:
                self.progress_bar.update()


@dataclass(frozen=True)
class SeededCall:
    """A user's callable that takes ``seed=`` and returns a graph, as a function of a child seed."""

    function: Callable[..., Any]

    def __call__(self, seed: HashSeedSequence) -> Any:
        return self.function(seed=seed.to_int())


def run_replicates(
    task: Task,
    count: int,
    *,
    seed: Seed | HashSeedSequence = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> FloatArray:
    """Return an array whose row i is ``task(seed.derive_child(i))``, on any number of workers."""
    evaluate = partial(_evaluate_batch, task)
    batches = list(run_batches(evaluate, count, seed=seed, n_jobs=n_jobs, progress=progress))
    _check_equal_lengths([batch[0] for batch in batches])
    return np.concatenate(batches)


def run_batches[Result](
    evaluate: Callable[[SeedBatch], Result],
    count: int,
    *,
    seed: Seed | HashSeedSequence,
    n_jobs: int | None,
    progress: bool | None,
    fixed_batches: bool = False,
) -> Iterator[Result]:
    """Yield ``evaluate(seeds)`` for each batch of the replicates, in their order.

    With ``fixed_batches`` the batches do not depend on the workers, so sums round identically.
    ``n_jobs=None`` follows an enclosing ``joblib.parallel_config``. ``progress=None`` shows a bar
    only for a long run in a terminal or a notebook.
    """
    count, parent = validate_integer("count", count, 1), to_seed_sequence(seed)
    progress = None if progress is None else validate_boolean("progress", progress)

    num_workers = int(joblib.effective_n_jobs(validate_n_jobs(n_jobs)))
    batches = list(_split_evenly(count) if fixed_batches else _split_decreasing(count, num_workers))
    with _create_progress_bar(count, progress) as bar:
        if num_workers == 1:
            for replicates in batches:
                yield evaluate(SeedBatch(parent, replicates, None if bar.disable else bar))
            return
        # No memory mapping: it would give the task read-only copies of its arrays.
        parallel = joblib.Parallel(n_jobs, return_as="generator", batch_size=1, max_nbytes=None)
        results = parallel(joblib.delayed(evaluate)(SeedBatch(parent, each)) for each in batches)
        for replicates, result in zip(batches, results, strict=True):
            bar.update(len(replicates))
            yield result


def to_float_rows(rows: Sequence[Sequence[Any] | FloatArray]) -> FloatArray:
    """Convert the values of some samples to an array with a row for each sample."""
    _check_equal_lengths(rows)
    try:
        return np.array(rows, float)
    except OverflowError:
        raise ParameterError(
            "a sample gave a value above 1e308, the maximum of a float; count a smaller motif, or "
            "measure the logarithm. motif_counts returns exact integers"
        ) from None


def _check_equal_lengths(rows: Sequence[Sequence[Any] | FloatArray]) -> None:
    for row in rows:
        if len(row) != len(rows[0]):
            raise ParameterError(
                "every sample must give the same number of values; "
                f"got {len(rows[0])} and then {len(row)}"
            )


def _evaluate_batch(task: Task, seeds: SeedBatch) -> FloatArray:
    return to_float_rows([task(seed) for seed in seeds])


def _split_evenly(count: int) -> Iterator[range]:
    bounds = {count * batch // _NUM_FIXED_BATCHES for batch in range(_NUM_FIXED_BATCHES + 1)}
    return (range(start, stop) for start, stop in pairwise(sorted(bounds)))


def _split_decreasing(count: int, num_workers: int) -> Iterator[range]:
    start = 0
    while start < count:
        size = max((count - start) / 2, count * _MIN_BATCH_FRACTION)
        size = min(size, count * _MAX_BATCH_FRACTION)
        stop = min(start + math.ceil(size / num_workers), count)
        yield range(start, stop)
        start = stop


def _create_progress_bar(total: int, progress: bool | None) -> tqdm[Any]:
    # Editors and loggers replace stderr with objects that can only write, and pythonw with None.
    is_terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    is_interactive = "ipykernel" in sys.modules or is_terminal
    return tqdm(
        total=total,
        unit="sample",
        disable=not (is_interactive if progress is None else progress),
        delay=0 if progress else _PROGRESS_DELAY_SECONDS,
        leave=bool(progress),
    )
