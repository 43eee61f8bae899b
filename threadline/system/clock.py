"""The time of day, and the time that this process has left."""

import os
import time

from threadline.text import times

_deadline = float("inf")


def now() -> str:
    """The present as a stamp. `THREADLINE_NOW` pins it, for tests."""
    return times.read_logged(os.environ.get("THREADLINE_NOW")) or times.stamp(time.time())


def allow(seconds: float) -> None:
    """From here on, locks, child processes and long reads give up once `seconds` have passed."""
    global _deadline
    _deadline = time.monotonic() + seconds


def is_limited() -> bool:
    """Whether this process has a deadline, as a hook does."""
    return time_left() != float("inf")


def time_left() -> float:
    return _deadline - time.monotonic()
