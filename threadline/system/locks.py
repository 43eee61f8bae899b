"""Locks that the kernel releases when their holder dies."""

from __future__ import annotations

import fcntl
import os
import time

from threadline.system import clock, files
from threadline.text.errors import ThreadlineError

_PATIENCE = 60.0


class Busy(ThreadlineError):
    pass


class Lock:
    """Held inside `with`. The file is never replaced, and its content is the holder's to use."""

    def __init__(self, path: str, patience: float = _PATIENCE, *, shared: bool = False) -> None:
        self.path = path
        self.patience = patience
        self.shared = shared  # with other readers; such a lock can be taken on a read-only disk
        self.descriptor = -1

    def __enter__(self) -> Lock:
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def acquire(self) -> None:
        files.make_folder(os.path.dirname(self.path))
        access = os.O_RDONLY | os.O_NONBLOCK if self.shared else os.O_RDWR
        self.descriptor = os.open(self.path, access | os.O_CREAT, 0o600)
        # A hook spends only part of its time waiting, so that it can still answer.
        end = time.monotonic() + min(self.patience, clock.time_left() / 3)
        try:
            while not self._try():
                if time.monotonic() >= end:
                    raise Busy(f"another process holds the lock {self.path}", "wait for it to end, and try again")
                time.sleep(0.004)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self.descriptor >= 0:
            os.close(self.descriptor)
            self.descriptor = -1

    def _try(self) -> bool:
        try:
            fcntl.flock(self.descriptor, (fcntl.LOCK_SH if self.shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
