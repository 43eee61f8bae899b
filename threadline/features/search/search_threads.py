"""Ranks all of a root's threads against some words."""

from __future__ import annotations

import os

from threadline.features.search import searchable
from threadline.store import heads, logs
from threadline.store.search_db import SearchDb, phrase
from threadline.threads import replay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.store.index import Index

_SCHEMA = """
CREATE TABLE threads (number INTEGER PRIMARY KEY, id BLOB UNIQUE);
CREATE VIRTUAL TABLE words USING fts5(title, said, evidence, tokenize=ascii);
"""
_RANKED = """
SELECT id FROM words JOIN threads ON number = words.rowid WHERE words MATCH ? ORDER BY bm25(words, 8, 3, 1), id
"""


def ranked(index: Index, terms: list[str], *, need_all: bool = False) -> list[str]:
    """The threads with every term, best first. When none has them all, those with any. Check the index first."""
    groups = [f"({phrase(term)} OR {phrase(term)}*)" if len(term) > 2 else phrase(term) for term in terms]
    with SearchDb(index, "search", _SCHEMA) as table:
        _catch_up(table)
        for joint in ((" AND ",) if need_all else (" AND ", " OR ")) if groups else ():
            found = [os.fsdecode(row[0]) for row in table.db.execute(_RANKED, (joint.join(groups),))]
            if found := [thread_id for thread_id in found if thread_id in index.packed_cards()]:
                return found
    return []


def lines_of(index: Index, thread_id: str) -> list[searchable.Line]:
    history = heads.history(index.root, thread_id)
    return searchable.lines(replay.thread_from(thread_id, history), replay.standing_events(history))


def _catch_up(table: SearchDb) -> None:
    db, index = table.db, table.index
    gone = [
        row for row in db.execute("SELECT number, id FROM threads") if os.fsdecode(row[1]) not in index.packed_cards()
    ]
    for number, _ in gone:
        db.execute("DELETE FROM threads WHERE number = ?", (number,))
        db.execute("DELETE FROM words WHERE rowid = ?", (number,))
    for thread_id in table.outdated():
        try:
            logs.check_time()
            columns = searchable.columns(lines_of(index, thread_id))
        except logs.OutOfTime:
            index.stale = True
            return
        name = (os.fsencode(thread_id),)
        db.execute("INSERT OR IGNORE INTO threads (id) VALUES (?)", name)
        number = db.execute("SELECT number FROM threads WHERE id = ?", name).fetchone()[0]
        db.execute(
            "INSERT OR REPLACE INTO words (rowid, title, said, evidence) VALUES (?, ?, ?, ?)", (number, *columns)
        )
        table.caught_up(thread_id)
