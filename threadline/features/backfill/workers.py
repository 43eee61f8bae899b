"""Reads and captures transcripts in other processes, a little ahead of the one that uses them."""

import mmap
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import TypeVar

from threadline.clients.protocol import PastSession

Result = TypeVar("Result")
Read = Callable[[PastSession], Result]

_MOST_WORKERS = 4
_AHEAD = 32  # one session can be as long as twenty others, and no worker should wait for it
_LARGEST_READING = 64 << 20

_inherited: tuple[Read[object], list[mmap.mmap]]  # set in each worker


def read_ahead(read: Read[Result], sessions: list[PastSession]) -> Iterator[Result | None]:
    """Each one's reading, in order; None where a worker failed or none could start, for the caller to do itself."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    done = 0
    if cores > 1 and threading.active_count() == 1:
        with suppress(BrokenExecutor, OSError, NotImplementedError):
            for reading in _from_pool(read, sessions, min(cores, _MOST_WORKERS)):
                done += 1
                yield reading
    yield from [None] * (len(sessions) - done)


def _from_pool(read: Read[Result], sessions: list[PastSession], workers: int) -> Iterator[Result | None]:
    # A pool hangs if a worker is killed halfway through sending a long result, so readings come in shared memory.
    slots = [mmap.mmap(-1, _LARGEST_READING) for _ in range(_AHEAD)]
    watched, held = os.pipe()
    fork = multiprocessing.get_context("fork")
    with (
        open(watched),
        open(held, "w"),
        ProcessPoolExecutor(workers, fork, _start, (read, slots, watched, held)) as pool,
    ):
        pending = [pool.submit(_work, past, slot) for slot, past in enumerate(sessions[:_AHEAD])]
        for number in range(len(sessions)):
            slot = number % _AHEAD
            # The caller meets the same error as a worker did, and can report it.
            yield None if pending[slot].exception() else pickle.loads(slots[slot])
            if number + _AHEAD < len(sessions):
                pending[slot] = pool.submit(_work, sessions[number + _AHEAD], slot)


def _start(read: Read[object], slots: list[mmap.mmap], watched: int, held: int) -> None:
    """A pool's workers would outlive a parent that is killed. These end when its side of the pipe closes."""
    global _inherited
    _inherited = read, slots
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.close(held)

    def end_with_parent() -> None:
        os.read(watched, 1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(past: PastSession, slot: int) -> None:
    read, slots = _inherited
    slots[slot].seek(0)
    pickle.dump(read(past), slots[slot])
