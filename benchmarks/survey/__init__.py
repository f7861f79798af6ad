"""Measure the scaling of every public function at four sizes, for all types and extreme inputs.

Each row gives nanoseconds per node and edge of the input or result, which should be constant from
n = 10^3 except for cache effects. The last three columns are the growth of that rate between the
two largest sizes, the growth of memory per element from 10^4 to 10^5, and the maximum SIGINT
latency at the largest size.
"""

import warnings
from functools import partial

import nx_exchangeable as nxe

from ..harness import (
    measure_median_time,
    measure_peak_bytes,
    measure_time_and_signal_gap,
    missed_targets,
)
from .cases import iterate_cases

SIZES = [30, 10**3, 10**5, 10**6]
MAX_GROWTH = 3


def measure_best_time(call):
    """Return the time and maximum signal gap of `call`.

    Calls of up to 1 s are repeated, because the first run includes imports and page faults.
    """
    seconds, signal_gap = measure_time_and_signal_gap(call)
    return (seconds if seconds > 1 else min(seconds, measure_median_time(call, 0.05))), signal_gap


def measure_scaling(name, make_call, max_size=SIZES[-1]):
    sizes = [n for n in SIZES if n < max_size] + [max_size]
    make_call(sizes[0])()
    times, signal_gaps = zip(*(measure_best_time(make_call(n)) for n in sizes), strict=True)
    rates = [seconds / (3 * n) * 1e9 for seconds, n in zip(times, sizes, strict=True)][1:]
    # Tracing slows the calls that build Python objects, so memory is compared at smaller sizes.
    traced_size = min(max_size, 10**5)
    peak_bytes = measure_peak_bytes(make_call(traced_size))
    memory_growth = peak_bytes / measure_peak_bytes(make_call(traced_size // 10)) / 10
    time_growth, columns = rates[-1] / rates[-2], "".join(f"{rate:>12.0f}" for rate in rates)
    print(f"{name:<50}{times[0] * 1e6:>10.0f}{columns:<36}", end="")
    print(f"{time_growth:>7.1f}{memory_growth:>7.1f}{signal_gaps[-1]:>7.2f}", flush=True)
    if max_size == SIZES[-1] and max(time_growth, memory_growth) > MAX_GROWTH:
        missed_targets.append(name)


def run():
    warnings.filterwarnings("ignore", "too few samples")
    columns = "".join(f"{f'ns at {n:.0e}':>12}" for n in SIZES[1:])
    print(f"{'':<50}{'us at 30':>10}{columns} growth memory  gap s")
    for case in iterate_cases():
        measure_scaling(*case)
    for function in (
        partial(nxe.fluctuation_exponent, gamma=2.7),
        nxe.divergence_interval,
        nxe.motif_graph,
    ):
        name = getattr(function, "func", function).__name__
        print(f"{name:<50}{measure_median_time(partial(function, 'diamond'), 0.1) * 1e6:>10.0f}")
