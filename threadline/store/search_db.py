"""An SQLite database in `local/`. Like any cache, it is believed only while it is exactly as it was left."""

from __future__ import annotations

import zlib
from sqlite3 import Connection, connect

from threadline.store import heads, logs
from threadline.store.index import Index
from threadline.system import cache, files
from threadline.system.locks import Busy, Lock
from threadline.text.errors import ThreadlineError


class NoFts5(ThreadlineError):
    """Some builds of SQLite leave it out."""


def require_fts5() -> None:
    db = connect(":memory:")
    try:
        db.execute("CREATE VIRTUAL TABLE trial USING fts5(words)")
    except db.OperationalError:
        cause = "this Python's SQLite has no FTS5, which search needs"
        raise NoFts5(cause, "install threadline with another Python, as in: uv python install; ./install.sh") from None
    finally:
        db.close()


class SearchDb:
    """Inside `with`, `db` is open, and `outdated()` names the threads whose rows may no longer be right."""

    db: Connection

    def __init__(self, index: Index, name: str, schema: str) -> None:
        self.index = index
        self._path = index.root.local(f"{name}.db")
        self._tag = f"table {heads.CACHE_VERSION} {index.root.path} {schema}"
        self._schema = schema
        self._lock: Lock | None = None
        self._current: set[int] = set()  # the checksums of the cards whose threads are in the table
        self._edition = ""  # of the cards, when the table last held all of them
        self._outdated: dict[str, int] = {}
        self._must_save = False
        self._is_new = True

    def __enter__(self) -> SearchDb:
        try:
            self._lock = Lock(f"{self._path}.lock").__enter__()
            left_as, current, edition = cache.load(f"{self._path}.state", self._tag) or (None, set(), "")
            if left_as is not None and left_as == logs.signature_at(self._path):
                self._current, self._edition, self._is_new = current, edition, False
            else:
                files.replace(self._path, b"")
        except (OSError, Busy):  # a read-only or full disk still gets its answer
            self._release()
        self.db = connect(self._path if self._lock else ":memory:")
        # No journal: a write that is cut short leaves a file that is not as it was left, and is rebuilt.
        self.db.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA secure_delete=ON;")
        self.db.execute("PRAGMA cache_spill=OFF")
        try:
            self.db.executescript(self._schema if self._is_new else "")
        except self.db.OperationalError:  # a full disk has room for an empty file, but not for its tables
            self.db.close()
            self._release()
            require_fts5()
            self.db = connect(":memory:")
            self.db.executescript(self._schema)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if self._lock and not error and (self._is_new or self.db.total_changes or self._must_save):
                self._save()
        finally:
            self.db.close()
            self._release()

    def outdated(self) -> list[str]:
        cards = self.index.cards_since(self._edition)
        if cards is None:
            cards, self._must_save = self.index.packed_cards(), True
            self._current &= set(map(zlib.crc32, cards.values()))
        sums = dict(zip(cards, map(zlib.crc32, cards.values()), strict=True))
        self._outdated = {each: checksum for each, checksum in sums.items() if checksum not in self._current}
        return list(self._outdated)

    def caught_up(self, thread_id: str) -> None:
        self._current.add(self._outdated.pop(thread_id))

    def is_current(self, thread_id: str) -> bool:
        """Whether its rows are from its logs as they are now. A hook has not checked every thread's."""
        return bool(self.index.card(thread_id)) and zlib.crc32(self.index.packed_cards()[thread_id]) in self._current

    def _save(self) -> None:
        try:
            self.db.commit()
        except self.db.OperationalError:
            return  # a full disk; the state no longer matches, so the next use starts again
        edition = "" if self._outdated or self.index.stale else self.index.edition
        cache.save(f"{self._path}.state", self._tag, (logs.signature_at(self._path), self._current, edition))

    def _release(self) -> None:
        if self._lock:
            self._lock.__exit__()
            self._lock = None


def phrase(term: str) -> str:
    """A term as FTS5 takes it literally."""
    return '"' + term.replace('"', '""') + '"'
