"""Exclusive locks that the kernel releases when their holder dies."""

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

    def __init__(self, path: str, patience: float = _PATIENCE) -> None:
        self.path = path
        self.patience = patience
        self.descriptor = -1

    def __enter__(self) -> Lock:
        files.make_folder(os.path.dirname(self.path))
        self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        # A hook spends only part of its time waiting, so that it can still answer.
        end = time.monotonic() + min(self.patience, clock.time_left() / 3)
        try:
            while not self._try():
                if time.monotonic() >= end:
                    raise Busy(f"another process holds the lock {self.path}", "wait for it to end, and try again")
                time.sleep(0.004)
        except BaseException:
            os.close(self.descriptor)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def _try(self) -> bool:
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
