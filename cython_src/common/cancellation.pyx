"""Cancellation of compiled loops in worker threads, since only the main thread receives SIGINT."""

from interrupts cimport register_cancel_event


def set_cancel_event(event):
    """Make the compiled loops of this thread raise KeyboardInterrupt once `event` is set."""
    register_cancel_event(event)
