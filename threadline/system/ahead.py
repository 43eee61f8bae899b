"""Computes results in other processes, a little ahead of the one that uses them."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 3


def ahead(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result | None]:
    """Each item's result, in order; None where a worker failed or none could start, for the caller to do itself.

    multiprocessing's pools hang when one side is killed. Plain pipes end the other side, and bound the backlog.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, _MOST_WORKERS) if cores > 1 and threading.active_count() == 1 else 0
    pipes: list[Connection] = []
    try:
        for number in range(count):
            _start(work, items[number::count], pipes)
        for number in range(len(items)):
            try:
                yield pipes[number % count].recv() if count else None
            except (EOFError, OSError):
                yield None
    finally:
        for pipe in pipes:
            pipe.close()


def _start(work: Callable[[Item], Result], items: Sequence[Item], pipes: list[Connection]) -> None:
    import multiprocessing

    ours, theirs = multiprocessing.Pipe()
    pipes.append(ours)

    def serve() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for pipe in pipes:
            pipe.close()
        try:
            for item in items:
                theirs.send(work(item))
        except Exception:  # the caller meets the same error, and can report it
            return

    with theirs:
        try:
            multiprocessing.get_context("fork").Process(target=serve, daemon=True).start()
        except OSError:
            return
