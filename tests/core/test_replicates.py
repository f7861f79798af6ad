import io
import os
import time
from functools import partial
from types import SimpleNamespace

import joblib
import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.core import replicates
from nx_exchangeable.core.random_state import create_rng, to_seed_sequence
from nx_exchangeable.core.replicates import SeededCall, run_replicates
from tests.assertions import SIGNIFICANCE_LEVEL, assert_interruptible


def collect_draws_and_pids(count=50, **kwargs):
    results = run_replicates(
        lambda seed: [create_rng(seed).random(), os.getpid()], count, seed=7, **kwargs
    )
    return results[:, 0].tolist(), set(results[:, 1])


def test_run_replicates_uses_one_child_seed_per_replicate():
    children = np.random.SeedSequence(7).spawn(50)
    draws = [create_rng(child).random() for child in children]
    assert collect_draws_and_pids() == (draws, {os.getpid()})


def test_seed_sequences_with_similar_keys_are_independent():
    keys = [(), (0,), (0, 0), (1, 1), (11,), *((i,) for i in range(12, 700))]
    streams = [to_seed_sequence(seed).derive_child(*key) for seed in (1, 11, 0x11) for key in keys]
    first_draws = np.array([create_rng(stream).random() for stream in streams])
    assert len(set(first_draws)) == len(first_draws)
    assert stats.kstest(first_draws, "uniform").pvalue > SIGNIFICANCE_LEVEL
    assert stats.pearsonr(first_draws[1:], first_draws[:-1]).pvalue > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("count", [1, 3, 1001])
def test_run_replicates_is_independent_of_worker_count(count):
    draws, pids = collect_draws_and_pids(count, n_jobs=2)
    assert draws == collect_draws_and_pids(count)[0]
    assert os.getpid() not in pids


def test_run_replicates_respects_parallel_config():
    with joblib.parallel_config(n_jobs=2):
        assert os.getpid() not in collect_draws_and_pids()[1]
        assert collect_draws_and_pids(n_jobs=1)[1] == {os.getpid()}


def test_run_replicates_runs_on_dask_workers(dask_client):
    with joblib.parallel_config(backend="dask"):
        draws, pids = collect_draws_and_pids()
    assert draws == collect_draws_and_pids()[0]
    assert pids <= set(dask_client.run(os.getpid).values())


def test_run_replicates_bounds_task_serialization_count():
    pickle_calls = []

    class Task:
        def __reduce__(self):
            pickle_calls.append(1)
            return partial, (lambda seed: [1],)

    assert run_replicates(Task(), 5000, n_jobs=2).sum() == 5000
    assert len(pickle_calls) <= 24


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_run_replicates_propagates_exceptions(n_jobs):
    with pytest.raises(ZeroDivisionError):
        run_replicates(lambda seed: [1 / 0], 10, n_jobs=n_jobs)


def test_run_replicates_rejects_results_of_different_lengths():
    lengths = iter([3, 2, 1])
    with pytest.raises(nxe.ParameterError, match="same number of values"):
        run_replicates(lambda _: [0] * next(lengths), 3)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_run_replicates_is_interruptible(n_jobs):
    assert_interruptible(lambda: run_replicates(lambda _: [time.sleep(0.01)], 10**6, n_jobs=n_jobs))


@pytest.mark.parametrize(
    ("is_terminal", "is_slow", "progress", "is_shown"),
    [
        (True, True, None, True),
        (True, False, None, False),
        (False, True, None, False),
        (True, True, False, False),
        (False, False, True, True),
    ],
)
def test_progress_bar_depends_on_terminal_duration_and_option(
    monkeypatch, is_terminal, is_slow, progress, is_shown
):
    class Stream(io.StringIO):
        def isatty(self):
            return is_terminal

    monkeypatch.setattr("sys.stderr", stream := Stream())
    monkeypatch.setattr(replicates, "_PROGRESS_DELAY_SECONDS", 0.01 if is_slow else 60)
    run_replicates(lambda seed: [time.sleep(0.05)], 3, progress=progress)
    assert ("/3" in stream.getvalue()) == is_shown


@pytest.mark.parametrize(("n_jobs", "error"), [(0, nxe.ParameterError), ("2", TypeError)])
def test_run_replicates_rejects_invalid_n_jobs(n_jobs, error):
    with pytest.raises(error, match="n_jobs"):
        run_replicates(lambda seed: [0], 3, n_jobs=n_jobs)


def test_seeded_call_makes_networkx_generator_reproducible():
    call = SeededCall(partial(nx.gnp_random_graph, 20, 0.5))
    edge_lists = [list(call(to_seed_sequence(i)).edges) for i in (1, 1, 2)]
    assert edge_lists[0] == edge_lists[1] != edge_lists[2]


def test_progress_bar_supports_write_only_stderr(monkeypatch):
    written = []
    monkeypatch.setattr("sys.stderr", SimpleNamespace(write=written.append))
    assert run_replicates(lambda seed: [1], 3).sum() == 3
    assert not written
    run_replicates(lambda seed: [1], 3, progress=True)
    assert "3/3" in "".join(written)


def test_relative_fluctuations_rejects_count_exceeding_float_range():
    star = nx.star_graph(3000)
    with pytest.raises(nxe.ParameterError, match="above 1e308"):
        nxe.relative_fluctuations(lambda seed: star, "star1000", samples=2)
