"""Shared assertions and statistical tests."""

import _thread
import itertools
import signal
import threading
import time
from collections import Counter

import pytest
from scipy import stats

# False positive rate of one check. A biased sampler gives p-values far below it.
SIGNIFICANCE_LEVEL = 1e-4
# Minimum expected count per cell for the chi-square approximation to hold.
MIN_EXPECTED_COUNT = 10


def compute_chi_square_pvalue(outcomes, distribution):
    """Return the chi-square p-value of `outcomes` under `distribution`, a dict of weights.

    Raise ValueError if there are too few outcomes to fill two cells, because a one-cell test
    cannot fail. A distribution with exactly one possible outcome is exempt, and gives 1.
    """
    counts = Counter(outcomes)
    support = {outcome for outcome, weight in distribution.items() if weight > 0}
    assert set(counts) <= support, "sampled an outcome that distribution excludes"
    if counts and len(support) == 1:
        return 1.0
    scale = counts.total() / sum(distribution.values())
    # Pool rare outcomes by expected count only: using the observed counts would bias the test.
    expected, observed = [0.0], [0]
    for outcome in sorted(distribution, key=distribution.get, reverse=True):
        if expected[-1] >= MIN_EXPECTED_COUNT:
            expected, observed = [*expected, 0.0], [*observed, 0]
        expected[-1] += distribution[outcome] * scale
        observed[-1] += counts[outcome]
    if len(expected) > 1 and expected[-1] < MIN_EXPECTED_COUNT:
        expected[-2:], observed[-2:] = [sum(expected[-2:])], [sum(observed[-2:])]
    if len(expected) == 1:
        raise ValueError(
            "outcomes must fill at least 2 cells with an expected count >= "
            f"{MIN_EXPECTED_COUNT}; got {counts.total()} samples for a distribution with "
            f"{len(support)} possible outcomes"
        )
    return stats.chisquare(observed, expected).pvalue


def assert_interruptible(call, interrupt_delay=0.3):
    """Assert that SIGINT, sent after `interrupt_delay` seconds, stops the long-running `call`."""
    # A shell starts its background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    finished = threading.Event()

    def send_interrupts():
        # Retry every 10 s, because Python discards an exception raised in a finalizer.
        for delay in itertools.chain([interrupt_delay], itertools.repeat(10)):
            if finished.wait(delay):
                return
            _thread.interrupt_main()

    start = time.monotonic()
    threading.Thread(target=send_interrupts).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        finished.set()
    # The margin allows for a loaded machine. The benchmarks check the 1 s latency target.
    assert time.monotonic() - start < interrupt_delay + 20
