"""The SQLite file of a root's index, or a database in memory when the file cannot be used.

SQLite keeps no checksums, so it may answer wrongly from a file that something else has written to. Each writer
therefore leaves a seal in the lock file: the database's inode, size and times. A file that does not match is replaced.
The journal is a rollback journal. A write-ahead log would defeat the seal, and works on no network or read-only disk.
"""

from __future__ import annotations

import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from sqlite3 import Connection
from typing import TypeVar

from threadline.store import logs, schema
from threadline.store.roots import Root
from threadline.system import clock, files
from threadline.system.locks import Busy, Lock
from threadline.text.errors import ThreadlineError

Answer = TypeVar("Answer")

_PATIENCE = 5.0  # seconds
_SEAL_SIZE = 128
_MOST_RESTARTS = 3
_PAGES_BETWEEN_TIME_CHECKS = 2000
_SECONDS_LEFT_AFTER_COPYING = 0.6
_SIGNS_OF_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT)
_FAILURES = (sqlite3.DatabaseError, OSError, Busy)


class StartOver(Exception):
    """Another database has taken this one's place, so nothing that was learnt from it holds."""


class NoFts5(ThreadlineError):
    """Some builds of SQLite leave it out."""


def require_fts5() -> None:
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            trial.execute("CREATE VIRTUAL TABLE trial USING fts5(words)")
        except sqlite3.OperationalError:
            cause = "this Python's SQLite has no FTS5, which search needs"
            hint = "install threadline with another Python, as in: uv python install; ./install.sh"
            raise NoFts5(cause, hint) from None


class Database:
    """Each `read` and `write` is one transaction under the lock, so the functions that they run must be quick."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._path = root.local("index.db")
        self._file: Connection | None = None
        self._inode = 0
        self._memory: Connection | None = None
        self._is_writable = True
        self._restarts = 0

    def __del__(self) -> None:
        self._close()

    @property
    def is_on_disk(self) -> bool:
        return bool(self._file) and self._is_writable

    def read(self, query: Callable[[Connection], Answer]) -> Answer:
        """Run the query. Raises StartOver when the database had to be replaced."""
        if self._is_needless():
            with closing(_empty_database()) as empty:
                return query(empty)
        try:
            if self._memory:
                return query(self._memory)
            with self._lock_and_open(shared=True):
                assert self._file
                return _in_transaction(self._file, "BEGIN", query)
        except _FAILURES as error:
            self._recover_from(error)
            raise StartOver from error

    def write(self, change: Callable[[Connection], object], *, is_needed: bool = True) -> bool:
        """Make the change, and return whether later reads will see it. Raises StartOver as `read` does.

        When the file cannot be written, a change that `is_needed` goes to a copy in memory.
        """
        if self._is_needless():
            return True
        try:
            if not self._memory and self._write_to_file(change):
                return True
            if not self._memory and is_needed:
                self._copy_to_memory()
            if self._memory:
                _in_transaction(self._memory, "BEGIN", change)
            return bool(self._memory)
        except _FAILURES as error:
            self._recover_from(error)
            raise StartOver from error

    def erase(self, deletion: Callable[[Connection], object]) -> None:
        """Delete some rows, and leave no trace of any deleted row in the file. Failing that, remove the file."""
        self._close()
        with Lock(self._root.local("index.lock")) as lock:
            try:
                if self._is_sealed(lock):
                    self._connect()
                    self._change_and_seal(lock, deletion, then_compact=True)
                    return
            except (sqlite3.DatabaseError, OSError):
                pass
            self._close()
            self._remove_file()

    def remove(self) -> None:
        self._close()
        with Lock(self._root.local("index.lock")):
            self._remove_file()

    def _is_needless(self) -> bool:
        """True while the root has no threads folder: merely looking at such a root creates nothing."""
        return not (self._file or self._memory or os.path.isdir(self._root.threads))

    def _lock_and_open(self, *, shared: bool) -> closing[Lock]:
        """Take the lock, with `_file` open on a sealed database. An unsealed one is first replaced by an empty one."""
        lock = Lock(self._root.local("index.lock"), _PATIENCE, shared=shared)
        lock.acquire()
        try:
            is_sealed = self._is_sealed(lock)
            if self._file and not (is_sealed and os.stat(self._path).st_ino == self._inode):
                self._close()
                self._count_restart()
                raise StartOver
            if not is_sealed and shared:
                lock.close()
                return self._lock_and_open(shared=False)
            if not is_sealed:
                self._create_file(lock)
            if not self._file:
                self._connect()
        except BaseException:
            lock.close()
            raise
        return closing(lock)

    def _write_to_file(self, change: Callable[[Connection], object]) -> bool:
        """Make the change in the file. False when the disk is full or read-only, or the lock is not to be had."""
        if not self._is_writable:
            return False
        try:
            with self._lock_and_open(shared=False) as lock:
                self._change_and_seal(lock, change)
        except _FAILURES as error:
            if _is_damage(error):
                raise
            self._is_writable = False
        return self._is_writable

    def _change_and_seal(self, lock: Lock, change: Callable[[Connection], object], then_compact: bool = False) -> None:
        """Run the change as one transaction on the file, and note in the lock file how that leaves it."""
        assert self._file
        self._leave_seal(lock, is_writing=True)  # after a kill, SQLite's journal puts the file right
        try:
            _in_transaction(self._file, "BEGIN IMMEDIATE", change)
            if then_compact:
                _compact(self._file)
        finally:
            if not os.path.exists(f"{self._path}-journal"):
                self._leave_seal(lock, is_writing=False)

    def _copy_to_memory(self) -> None:
        """Go on with a copy of the file. A hook that lacks the time for that goes on reading the file."""
        copy = _connect(":memory:")

        def fill(source: Connection) -> None:
            source.execute("SELECT 1 FROM facts")  # takes SQLite's lock, for which `backup` would wait without end
            source.backup(copy, pages=_PAGES_BETWEEN_TIME_CHECKS, progress=lambda *_: logs.check_time())

        try:
            logs.check_time()
            self.read(fill)
        except logs.OutOfTime:
            copy.close()
            return
        self._close()
        self._memory = copy

    def _recover_from(self, error: Exception) -> None:
        """Remove a damaged file, so that the next use makes a new one. With any other failure, go on in memory."""
        if self._restarts > _MOST_RESTARTS or isinstance(error, sqlite3.ProgrammingError):
            raise error  # the fault is the query's, since a new database in memory has failed too
        is_file_damaged = bool(self._file) and _is_damage(error)
        may_copy_file = not self._memory and not _is_damage(error)
        if is_file_damaged:
            with suppress(OSError, Busy), Lock(self._root.local("index.lock"), _PATIENCE):
                if os.stat(self._path).st_ino == self._inode:
                    self._remove_file()
        self._close()
        self._count_restart()
        if not self._memory and may_copy_file:
            self._memory = self._copy_without_lock()
        if not self._memory and not is_file_damaged:
            self._memory = _empty_database()

    def _copy_without_lock(self) -> Connection | None:
        """A copy of a file whose lock is not to be had. It is good if the seal fits both before and after."""
        from urllib.parse import quote

        def check_time(*_: int) -> None:
            logs.check_time(_SECONDS_LEFT_AFTER_COPYING)

        copy = _connect(":memory:")
        with suppress(*_FAILURES, logs.OutOfTime):
            seal = files.read(self._root.local("index.lock"), _SEAL_SIZE)
            if seal == self._seal(os.stat(self._path), is_writing=False):
                with closing(sqlite3.connect(f"file:{quote(os.fsencode(self._path))}?immutable=1", uri=True)) as source:
                    source.backup(copy, pages=_PAGES_BETWEEN_TIME_CHECKS, progress=check_time)
                if seal == self._seal(os.stat(self._path), is_writing=False):
                    return copy
        copy.close()
        return None

    def _count_restart(self) -> None:
        """Give the file up, for a database in memory, when it keeps failing or being replaced."""
        self._restarts += 1
        if self._restarts >= _MOST_RESTARTS:
            self._memory = _empty_database()

    def _create_file(self, lock: Lock) -> None:
        self._remove_file()
        with closing(_empty_database()) as empty:
            files.replace(self._path, b"")
            with closing(_connect(self._path)) as new:
                new.execute("PRAGMA journal_mode=OFF")  # an unfinished file has no seal, and is made again
                empty.backup(new)
        self._leave_seal(lock, is_writing=False)

    def _remove_file(self) -> None:
        for suffix in ("", "-journal", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.unlink(self._path + suffix)

    def _connect(self) -> None:
        self._inode = os.stat(self._path).st_ino
        self._file = _connect(self._path)

    def _close(self) -> None:
        for connection in filter(None, (self._file, self._memory)):
            connection.close()
        self._file = self._memory = None

    def _is_sealed(self, lock: Lock) -> bool:
        """True if the file is as one of our writers left it, and is of this version and this root."""
        try:
            seal, status = os.pread(lock.descriptor, _SEAL_SIZE, 0), os.stat(self._path)
        except FileNotFoundError:
            return False
        return seal in (self._seal(status, is_writing=False), self._seal(status, is_writing=True))

    def _leave_seal(self, lock: Lock, *, is_writing: bool) -> None:
        os.pwrite(lock.descriptor, self._seal(os.stat(self._path), is_writing=is_writing), 0)

    def _seal(self, status: os.stat_result, *, is_writing: bool) -> bytes:
        """What the lock file holds for a database with this status."""
        state = "writing" if is_writing else f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        root = zlib.crc32(os.fsencode(self._root.path))
        return f"{schema.VERSION} {root} {status.st_ino} {state}".encode().ljust(_SEAL_SIZE)


def _connect(path: str) -> Connection:
    # Our own lock keeps our processes apart, so SQLite waits only for some other program.
    patience = max(0, min(1, clock.time_left() / 6))
    connection = sqlite3.connect(path, patience, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA synchronous=NORMAL")
    return connection


def _empty_database() -> Connection:
    connection = _connect(":memory:")
    connection.executescript(schema.TABLES)
    with suppress(sqlite3.OperationalError):  # all but search works without FTS5
        connection.executescript(schema.FULL_TEXT)
    return connection


def _in_transaction(connection: Connection, begin: str, work: Callable[[Connection], Answer]) -> Answer:
    connection.execute(begin)
    with connection:
        return work(connection)


def _compact(connection: Connection) -> None:
    """Rewrite the file from its live rows. FTS5 keeps deleted words until its segments are merged."""
    for table in ("words", "turn_words"):
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchall():
            connection.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
    connection.execute("VACUUM")


def _is_damage(error: Exception) -> bool:
    """True if the database's content is at fault, and not the disk or a lock."""
    if not isinstance(error, sqlite3.DatabaseError):
        return False
    primary_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return primary_code in _SIGNS_OF_DAMAGE
