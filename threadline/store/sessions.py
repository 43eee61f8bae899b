"""Every session of every thread, with its client. A head has only the latest few."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from threadline.store.derived import DerivedTable, Statement
from threadline.store.index import Index
from threadline.store.schema import as_blob, from_blob
from threadline.text.known_clients import CLIENTS
from threadline.threads.thread import Thread

_FIRST_CLIENT = next(iter(CLIENTS))  # the earliest logs name none


def clients(index: Index) -> list[str]:
    """Those that have had a session in the root."""
    return [from_blob(client) for (client,) in _rows(index, "SELECT DISTINCT client FROM sessions")]


def threads_of(index: Index, session_id: str) -> list[str]:
    query = "SELECT id FROM sessions JOIN threads ON number = thread WHERE session = ? ORDER BY id"
    return [from_blob(thread_id) for (thread_id,) in _rows(index, query, as_blob(session_id))]


def _rows(index: Index, query: str, *parameters: bytes) -> list[Any]:
    table = DerivedTable("sessions", partial(_statements, index))
    return index.query(table, lambda db: db.execute(query, parameters).fetchall())


def _statements(index: Index, thread: Thread, number: int) -> Iterator[Statement]:
    if "sessions" in thread.omitted:
        thread = index.whole(thread.id, partly=True)
    yield "DELETE FROM sessions WHERE thread = ?", (number,)
    for session in thread.sessions.values():
        texts = (session["id"], session.get("client", _FIRST_CLIENT))
        yield "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", (number, *map(as_blob, texts))
