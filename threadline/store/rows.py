"""Writes a thread's rows in the index, and reads its head back."""

import marshal
import sqlite3
import zlib
from sqlite3 import Connection

from threadline.store import cards, logs
from threadline.store.heads import Head
from threadline.store.schema import as_blob
from threadline.text import times
from threadline.threads.states import DerivedState
from threadline.threads.thread import restored

OPEN = "~"  # a watched thread's `recency` in `keys`, which sorts after every time
_MARSHAL_VERSION = 4  # the same in every Python, since the plugin and the package may run different ones

_COLUMNS = ("logs", "folder_time", "made", "expires", "watched", *cards.Card._fields)
_SAVE_THREAD = f"""
INSERT INTO threads (id, {", ".join(_COLUMNS)}) VALUES (?{", ?" * len(_COLUMNS)})
ON CONFLICT (id) DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in _COLUMNS)}
"""


class ThreadRows:
    """All that is to be saved of a thread that has just been read. It is worked out before the lock is taken."""

    def __init__(self, head: Head, folder_time: int, now: str, *, was_redacted: bool) -> None:
        thread = head.thread
        state = DerivedState(thread, now)
        self.id = thread.id
        self.signature = head.signature
        self.was_redacted = was_redacted  # since it was last saved, so its old rows may hold removed words
        self.is_partial = thread.unreadable
        self.packed_logs = b"" if self.is_partial else logs.packed(head.signature)  # b"" matches no logs
        self.card = cards.card_for(state)
        self.packed_head = marshal.dumps((head.signature, vars(thread)), _MARSHAL_VERSION)
        self._latest = thread.latest
        self._keys = cards.keys_for(thread)
        expires = state.changes_at()
        self._is_watched = state.listed or state.unfinished or expires != times.NEVER
        self._values = (self.packed_logs, folder_time, now, expires, self._is_watched, *self.card)

    def save(self, db: Connection) -> None:
        if self.was_redacted:
            delete(db, self.id)
        logs_before = saved_logs(db, self.id)
        db.execute(_SAVE_THREAD, (as_blob(self.id), *self._values))
        (number,) = db.execute("SELECT number FROM threads WHERE id = ?", (as_blob(self.id),)).fetchone()
        self._save_keys(db, number)
        if not self.is_partial:
            head = (number, self._latest, zlib.crc32(self.packed_head), self.packed_head)
            db.execute("INSERT OR REPLACE INTO heads VALUES (?, ?, ?, ?)", head)
        if logs_before != self.packed_logs or self.is_partial:
            db.execute("INSERT OR IGNORE INTO pending SELECT ?, name FROM derived_tables", (number,))

    def _save_keys(self, db: Connection, number: int) -> None:
        recency = OPEN if self._is_watched else self.card.last_active
        wanted = {(kind, value, recency, number, self.card.rulings) for kind, value in self._keys}
        if wanted != set(db.execute("SELECT * FROM keys WHERE thread = ?", (number,))):
            db.execute("DELETE FROM keys WHERE thread = ?", (number,))
            db.executemany("INSERT INTO keys VALUES (?, ?, ?, ?, ?)", wanted)


def saved_logs(db: Connection, thread_id: str) -> bytes | None:
    """The packed signature that the thread's row was made from."""
    row = db.execute("SELECT logs FROM threads WHERE id = ?", (as_blob(thread_id),)).fetchone()
    return row[0] if row else None


def saved_head(db: Connection, thread_id: str) -> Head | None:
    query = "SELECT checksum, head FROM heads JOIN threads ON number = thread WHERE id = ?"
    row = db.execute(query, (as_blob(thread_id),)).fetchone()
    if not row:
        return None
    checksum, packed_head = row
    if not isinstance(packed_head, bytes) or zlib.crc32(packed_head) != checksum:
        raise sqlite3.DatabaseError("a head does not match its checksum")
    return unpacked_head(packed_head)


def unpacked_head(packed_head: bytes) -> Head:
    signature, state = marshal.loads(packed_head)
    return Head(restored(state), signature)


def delete(db: Connection, thread_id: str) -> None:
    """Delete the thread from every table, and note that the file is due to be compacted."""
    if db.execute("DELETE FROM threads WHERE id = ?", (as_blob(thread_id),)).rowcount:
        set_fact(db, "has deleted rows", "yes")
    mark_read(db, thread_id)


def mark_unread(db: Connection, thread_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO unread (id) VALUES (?)", (as_blob(thread_id),))


def mark_read(db: Connection, thread_id: str) -> None:
    db.execute("DELETE FROM unread WHERE id = ?", (as_blob(thread_id),))


def fact(db: Connection, name: str) -> str:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row[0] if row else ""


def set_fact(db: Connection, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
