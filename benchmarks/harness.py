"""Timing and reporting functions shared by all suites."""

import _thread
import gc
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

RSCRIPT = Path(sys.prefix) / "r" / "bin" / "Rscript"
SIGNAL_INTERVAL_SECONDS = 0.05
MIN_RUNS, MAX_RUNS = 3, 500
# Run gc.collect() only after calls longer than this, for which its cost is negligible.
GC_THRESHOLD_SECONDS = 0.2

missed_targets: list[str] = []


def time_calls(
    calls: Mapping[str, Callable[[], object]], time_budget: float = 2.0
) -> dict[str, float]:
    """Return the median time of each call, in seconds.

    Calls are interleaved, so background load affects them equally. Each is repeated until it has
    used `time_budget` seconds or run `MAX_RUNS` times, and at least `MIN_RUNS` times unless a
    single run exceeds `time_budget`. Deallocating the result is not timed.
    """
    times: dict[str, list[float]] = {name: [] for name in calls}

    def needs_more_runs(durations: list[float]) -> bool:
        if len(durations) < MIN_RUNS:
            return not durations or min(durations) < time_budget
        return sum(durations) < time_budget and len(durations) < MAX_RUNS

    while pending := [name for name, durations in times.items() if needs_more_runs(durations)]:
        for name in pending:
            start = time.perf_counter()
            result = calls[name]()
            times[name].append(time.perf_counter() - start)
            del result
            if times[name][-1] > GC_THRESHOLD_SECONDS:
                gc.collect()
    return {name: statistics.median(durations) for name, durations in times.items()}


def measure_median_time(call: Callable[[], object], time_budget: float = 1.0) -> float:
    return time_calls({"call": call}, time_budget)["call"]


def time_r_script(script: str, matrix: np.ndarray) -> float:
    """Run an R script on a file that contains `matrix`, and return the time that it prints."""
    with tempfile.NamedTemporaryFile() as file:
        np.savetxt(file.name, matrix, "%d")
        return float(subprocess.check_output([RSCRIPT, "-e", script, file.name]))


def measure_peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure_time_and_signal_gap(call):
    """Return the duration of `call` and the longest interval in which it handled no signal."""
    timestamps = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: timestamps.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, SIGNAL_INTERVAL_SECONDS, SIGNAL_INTERVAL_SECONDS)
    try:
        _result = call()  # the reference keeps deallocation out of the timing
        timestamps.append(time.perf_counter())
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return timestamps[-1] - timestamps[0], np.diff(timestamps).max()


def measure_interrupt_latency(call, delays):
    """Return the maximum time that `call` takes to stop on a SIGINT sent after each of `delays`."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    latencies = []
    for delay in delays:
        timer = threading.Timer(delay, _thread.interrupt_main)
        start = time.perf_counter()
        try:
            timer.start()
            call()
            timer.cancel()
        except KeyboardInterrupt:
            latencies.append(time.perf_counter() - start - delay)
    return max(latencies)


def report_metric(
    label: str,
    value: float,
    unit: str = "x",
    *,
    min_value: float | None = None,
    max_value: float | None = None,
    detail: str = "",
) -> None:
    """Print `value` with its target, if any, and record a miss in `missed_targets`."""
    is_met = (min_value is None or value >= min_value) and (max_value is None or value <= max_value)
    target = f">= {min_value:g}" if min_value else f"<= {max_value:g}" if max_value else ""
    status = "" if not target else "ok" if is_met else "MISSED"
    print(f"{label:<66}{value:>10.4g} {unit:<8}{target:<9}{status:<7}{detail}", flush=True)
    if not is_met:
        missed_targets.append(label)


def report_speedup(
    label: str, times: Mapping[str, float], min_speedup: float | None = None
) -> None:
    """Print the speedup of `times["ours"]` over the fastest other entry."""
    fastest_peer = min(seconds for name, seconds in times.items() if name != "ours")
    report_metric(
        label,
        fastest_peer / times["ours"],
        min_value=min_speedup,
        detail=format_milliseconds(times),
    )


def format_milliseconds(times: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {seconds * 1e3:.4g} ms" for name, seconds in times.items())
