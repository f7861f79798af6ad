"""Run uninterruptible calls in a worker process, which is killed on KeyboardInterrupt.

A worker is reused for later calls, and exits with its parent. It is a new interpreter: a fork can
deadlock on a lock held by another thread, and multiprocessing would rerun the user's script.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any
from weakref import finalize

# The interval at which a waiting parent polls for KeyboardInterrupt.
_POLL_SECONDS = 0.05
# A terminal also sends SIGINT to the worker, which must exit immediately and without a traceback.
_WORKER_SCRIPT = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.path[:] = sys.argv[2:]
from {__name__} import serve_calls
serve_calls(int(sys.argv[1]))
"""


class _WorkerProcess:
    def __init__(self) -> None:
        self.connection, worker_connection = Pipe()
        with worker_connection:
            arguments = map(str, [worker_connection.fileno(), *sys.path])
            command = [sys.executable, "-P", "-c", _WORKER_SCRIPT, *arguments]
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=[worker_connection.fileno()]
            )
        self.parent_pid = os.getpid()
        self.finalizer = finalize(self, _kill_process, self.process, self.parent_pid)


def _kill_process(process: subprocess.Popen[bytes], parent_pid: int) -> None:
    if os.getpid() == parent_pid:
        process.kill()
        process.wait()


_idle_workers: list[_WorkerProcess] = []


def call_in_subprocess[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """Return ``function(*arguments)``. The function, arguments and result must be picklable."""
    worker = _acquire_worker()
    try:
        worker.connection.send((function, arguments))
        while not worker.connection.poll(_POLL_SECONDS):
            pass
        result, error = worker.connection.recv()
    except EOFError, ConnectionError:
        raise ChildProcessError(
            f"the worker process exited with status {worker.process.wait()}; "
            "the system may have run out of memory"
        ) from None
    except BaseException:
        worker.finalizer()
        raise
    _idle_workers.append(worker)
    if error is not None:
        raise error
    return result  # type: ignore[no-any-return]


def _acquire_worker() -> _WorkerProcess:
    with suppress(IndexError):
        while worker := _idle_workers.pop():
            # A fork inherits the list, but not the worker processes.
            if worker.parent_pid == os.getpid() and worker.process.poll() is None:
                return worker
    return _WorkerProcess()


def serve_calls(file_descriptor: int) -> None:
    """Run the worker's request loop until the parent closes the connection."""
    with Connection(file_descriptor) as connection, suppress(EOFError, ConnectionError):
        while True:
            connection.send(_call_capturing_error(*connection.recv()))


def _call_capturing_error(
    function: Callable[..., Any], arguments: tuple[Any, ...]
) -> tuple[Any, Any]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error
