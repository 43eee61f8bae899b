"""The time of day, and the time that this process has left."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from threadline.text import times

_deadline = float("inf")
_SOON = 0.001  # a timer of zero would never go off


class TimeIsUp(BaseException):
    """Interrupts a block in `leaving`. Like KeyboardInterrupt, it passes through `except Exception`."""


def now() -> str:
    """The present as a stamp. `THREADLINE_NOW` pins it, for tests."""
    return times.read_logged(os.environ.get("THREADLINE_NOW")) or times.stamp(time.time())


def stopwatch() -> float:
    """The seconds by which time limits go."""
    return time.monotonic() / in_real_time(1)


def in_real_time(seconds: float) -> float:
    """How long that many seconds of the stopwatch take. `THREADLINE_SLOWDOWN` slows it, for tests on a busy machine."""
    slowdown = os.environ.get("THREADLINE_SLOWDOWN", "")
    return seconds * max(1, int(slowdown)) if slowdown.isdecimal() else seconds


def allow(seconds: float) -> None:
    """From here on, locks, child processes and long reads give up once `seconds` have passed."""
    global _deadline
    _deadline = stopwatch() + seconds


def is_limited() -> bool:
    """Whether this process has a deadline, as a hook does."""
    return time_left() != float("inf")


def time_left() -> float:
    return _deadline - stopwatch()


@contextmanager
def leaving(seconds: float) -> Iterator[None]:
    """Interrupt the block with `TimeIsUp`, whatever it is doing, once only this much of the time is left."""
    if not is_limited():
        yield
        return

    def interrupt(*_: object) -> NoReturn:
        raise TimeIsUp

    outer_alarm = time.monotonic() + signal.getitimer(signal.ITIMER_REAL)[0]
    outer_handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, max(in_real_time(time_left() - seconds), _SOON))
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, outer_handler)
        if callable(outer_handler):
            signal.setitimer(signal.ITIMER_REAL, max(outer_alarm - time.monotonic(), _SOON))
