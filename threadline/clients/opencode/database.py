"""OpenCode's database, read-only. It holds credentials too: only the tables of sessions can be read."""

from __future__ import annotations

import os
import sqlite3
from typing import Any, NamedTuple


class Tables(NamedTuple):
    """Where one version of OpenCode keeps its sessions."""

    sessions: str
    messages: str
    parts: str


VERSION_1 = Tables("session", "message", "part")
VERSION_2 = Tables("session_v2", "session_message", "session_part")
_READABLE = ("sqlite_master", "json_each", *VERSION_1, *VERSION_2)
_SECONDS_TO_WAIT = 0.3


class Database:
    """`with Database(path) as db`. Whatever goes wrong is an OSError, as for a transcript that is a file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._names: set[str] = set()

    def __enter__(self) -> Database:
        # Without its log nobody has it open, and SQLite would leave a new log beside it.
        mode = "mode=ro" if os.path.exists(f"{self.path}-wal") else "mode=ro&immutable=1"
        name = self.path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
        try:
            self._db = sqlite3.connect(f"file:{name}?{mode}", _SECONDS_TO_WAIT, uri=True)
        except sqlite3.Error as error:
            raise OSError(0, str(error), self.path) from None
        self._db.text_factory = lambda data: data.decode(errors="replace")
        self._db.set_authorizer(_authorize)
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise OSError(0, str(error), self.path) from None

    def has_table(self, name: str) -> bool:
        if not self._names:
            self._names = {name for (name,) in self.rows("SELECT name FROM sqlite_master")}
        return name in self._names

    def versions(self) -> list[Tables]:
        """The versions that have used this database. Version 2 copies version 1's sessions, and leaves its tables."""
        versions = [tables for tables in (VERSION_1, VERSION_2) if self.has_table(tables.sessions)]
        if not versions:
            raise OSError(0, "it has no table of sessions that threadline knows", self.path)
        return versions

    def tables_of(self, session_id: str) -> Tables | None:
        """Those in which the session has gone on longest. A copy that nobody has touched yields to its original."""
        progress = {}
        for tables in self.versions():
            last_message = f"SELECT max(time_created) FROM {tables.messages} WHERE session_id = ?1"
            query = f"SELECT time_updated, ({last_message}) FROM {tables.sessions} WHERE id = ?1"
            for updated, last_made in self.rows(query, session_id):
                progress[tables] = max(updated, last_made or 0)
        return max(progress, key=progress.__getitem__, default=None)


def _authorize(action: int, table: str | None, *_: object) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE else sqlite3.SQLITE_OK


def holds(path: str, session_id: str) -> bool:
    try:
        with Database(path) as db:
            return db.tables_of(session_id) is not None
    except OSError:
        return False


def has_changes(path: str, session_id: str, since: int) -> bool:
    """Whether the session has a message from that time on, or an `/undo` that may have moved."""
    try:
        with Database(path) as db:
            tables = db.tables_of(session_id)
            if tables is None:
                return False
            undo = f"SELECT 1 FROM {tables.sessions} WHERE id = ? AND revert IS NOT NULL"
            message = f"SELECT 1 FROM {tables.messages} WHERE session_id = ? AND time_created >= ? LIMIT 1"
            return bool(db.rows(undo, session_id) or db.rows(message, session_id, since))
    except OSError:
        return False


def top_of(path: str, session_id: str) -> str:
    """The first of a session's ancestors in version 2's tables, or the session itself."""
    query = "SELECT parent_id FROM session_v2 WHERE id = ? AND parent_id IS NOT NULL"
    line = [session_id]
    with Database(path) as db:
        while (parents := db.rows(query, line[-1])) and parents[0][0] not in line:
            line.append(parents[0][0])
    return line[-1]
