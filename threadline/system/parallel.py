"""Runs jobs that mostly wait for a child process, a few at a time."""

from __future__ import annotations

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")

_STALLED_AFTER = 0.25
_MOST_BUSY = 4
_MOST_STALLED = 6


def in_parallel(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Each job's result, in order.

    A pool of fixed size is either too small when some jobs hang, or so large that its threads spend their time
    fighting for the interpreter. So this starts one thread for each core, and one more for each job that stalls.
    """
    waiting = deque(enumerate(jobs))
    began: dict[int, float] = {}
    results: dict[int, Result] = {}
    errors: list[Exception] = []

    def work() -> None:
        while not errors:
            try:
                number, job = waiting.popleft()
            except IndexError:
                return
            began[number] = time.monotonic()
            try:
                results[number] = job()
            except Exception as error:
                errors.append(error)
            del began[number]

    busy = min(max(os.cpu_count() or 1, 2), _MOST_BUSY)
    threads: list[threading.Thread] = []
    try:
        while (threads := [thread for thread in threads if thread.is_alive()]) or (waiting and not errors):
            stalled = sum(time.monotonic() - start > _STALLED_AFTER for start in began.copy().values())
            for _ in range(min(busy + min(stalled, _MOST_STALLED) - len(threads), len(waiting))):
                threads.append(threading.Thread(target=work, daemon=True))
                threads[-1].start()
            if threads:
                threads[0].join(_STALLED_AFTER)
    finally:
        waiting.clear()  # after Ctrl-C, nothing new starts
    if errors:
        raise errors[0]
    return [results[number] for number in range(len(jobs))]
