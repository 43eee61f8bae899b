"""OpenCode's database, read-only. It holds credentials too: only `session`, `message` and `part` can be read."""

from __future__ import annotations

import os
import sqlite3
from typing import Any

_TABLES = ("session", "message", "part")
_SECONDS_TO_WAIT = 0.3


class Database:
    """`with Database(path) as db`. Whatever goes wrong is an OSError, as for a transcript that is a file."""

    def __init__(self, path: str) -> None:
        self.path = path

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


def _authorize(action: int, table: str | None, *_: object) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK


def finds(path: str, query: str, *values: object) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with Database(path) as db:
            return bool(db.rows(query, *values))
    except OSError:
        return False
