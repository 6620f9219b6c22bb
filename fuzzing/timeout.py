"""A CPU-time limit for the oracle and for SymPy calls in the generator (main thread, POSIX)."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class CpuTimeout(BaseException):
    """Derives from BaseException so that `except Exception` in a library does not catch it."""


def _raise_timeout(signal_number: int, frame: FrameType | None) -> None:
    raise CpuTimeout


@contextmanager
def limit_cpu_time(seconds: float) -> Iterator[None]:
    """Raise `CpuTimeout` in the block after `seconds` of CPU time."""
    previous_hook = sys.unraisablehook

    def report_other_errors(error: sys.UnraisableHookArgs) -> None:
        # A timeout inside a destructor cannot propagate, and the timer raises it again.
        if error.exc_type is not CpuTimeout:
            previous_hook(error)

    sys.unraisablehook = report_other_errors
    previous_handler = signal.signal(signal.SIGVTALRM, _raise_timeout)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)
        sys.unraisablehook = previous_hook
