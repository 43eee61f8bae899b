"""Changes several of the client's files together: all of them or none, and each one whole."""

import errno
import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from threadline.system import files
from threadline.text.errors import ThreadlineError

_STALE_SECONDS = 10  # the client keeps touching a lock that it holds, and breaks one that is older than this


class Change(NamedTuple):
    """None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


def check_writable(changes: Sequence[Change]) -> None:
    for change in changes:
        target = os.path.realpath(change.path)
        folder = os.path.dirname(target)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        for path in filter(os.path.exists, (folder, target)):
            # A rename, or root, could get past a read-only mode, but someone set it on purpose.
            if not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222:
                raise PermissionError(errno.EACCES, "it is read-only", path)


def apply(changes: Sequence[Change]) -> None:
    for done, change in enumerate(changes):
        try:
            _put(change.path, change.after)
        except OSError as error:
            for earlier in reversed(changes[:done]):
                _put(earlier.path, earlier.before)
            raise OSError(error.errno, error.strerror, change.path) from None


@contextmanager
def client_lock(path: str) -> Iterator[None]:
    """The lock that running sessions take to rewrite `path`: a folder beside it."""
    lock, give_up = f"{path}.lock", time.monotonic() + 2 * _STALE_SECONDS
    files.make_folder(os.path.dirname(path))
    while True:
        with suppress(FileExistsError):
            os.mkdir(lock)
            break
        if time.monotonic() > give_up:
            raise ThreadlineError(f"the client keeps {path} locked", "close its sessions, then run the command again")
        with suppress(FileNotFoundError):
            if abs(time.time() - os.stat(lock).st_mtime) > _STALE_SECONDS:
                os.rmdir(lock)
        time.sleep(0.05)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            os.rmdir(lock)


def _put(path: str, content: bytes | None) -> None:
    target = os.path.realpath(path)  # a symlink stays a symlink
    if content is None:
        os.unlink(target)
    elif os.path.exists(target):
        was = os.stat(target)
        files.replace(target, content, durable=True, mode=stat.S_IMODE(was.st_mode))
        with suppress(OSError):
            os.chmod(target, stat.S_IMODE(was.st_mode))  # whatever the umask
            os.chown(target, was.st_uid, was.st_gid)
    else:
        files.replace(target, content, durable=True)
