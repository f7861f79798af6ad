"""A worker process returns results and exceptions, is reused, and is killed on Ctrl-C."""

import os
import time

import pytest

from nx_exchangeable.core.subprocess_call import call_in_subprocess
from tests.assertions import assert_interruptible


def test_call_in_subprocess_reuses_worker_after_result_or_exception():
    worker_pid = call_in_subprocess(os.getpid)
    with pytest.raises(ZeroDivisionError):
        call_in_subprocess(divmod, 1, 0)
    assert call_in_subprocess(os.getpid) == worker_pid != os.getpid()


def test_call_in_subprocess_kills_worker_on_interrupt():
    worker_pid = call_in_subprocess(os.getpid)
    assert_interruptible(lambda: call_in_subprocess(time.sleep, 600))
    with pytest.raises(ProcessLookupError):
        os.kill(worker_pid, 0)
    assert call_in_subprocess(abs, -1) == 1


def test_call_in_subprocess_reports_worker_exit_status():
    with pytest.raises(ChildProcessError, match="status 3"):
        call_in_subprocess(os._exit, 3)
