"""Finds, among all of a root's decisions and dead ends, the few that share words with a request."""

import os

from threadline.features.recall.dead_ends import decision_terms
from threadline.store import logs
from threadline.store.index import Index
from threadline.store.search_db import SearchDb, phrase
from threadline.threads.thread import Thread

_SCHEMA = """
-- Change this number with the terms: 2
CREATE TABLE rulings (number INTEGER PRIMARY KEY, thread BLOB, event TEXT, what TEXT, why TEXT);
CREATE INDEX by_thread ON rulings (thread, event);
CREATE VIRTUAL TABLE words USING fts5(what, tokenize=ascii, detail=none, columnsize=0);
"""
_TEXT = 400
_MOST_TERMS, _ROWS_PER_TERM, _CANDIDATES = 96, 60, 12


def rulings(thread: Thread) -> dict[str, tuple[str, str]]:
    """What the thread holds as decided, by event id: what and why. A dead end rules out its own title."""
    found = {each["id"]: (each["what"][:_TEXT], each.get("why", "")[:_TEXT]) for each in thread.decisions.values()}
    if thread.status == "dead-end":
        event = thread.status_event
        found[event["id"]] = (f"ruled out: {thread.title[:_TEXT]}", event.get("reason", "")[:_TEXT])
    return found


def candidates(index: Index, clues: list[str]) -> list[tuple[str, str, str, str]]:
    """Thread, event, what and why. Those of a very large thread may no longer be in force: check before citing."""
    with SearchDb(index, "search-decisions", _SCHEMA) as table:
        _catch_up(table)
        points: dict[int, float] = {}
        for term in clues[:_MOST_TERMS]:
            query = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"
            rows = table.db.execute(query, (phrase(term), _ROWS_PER_TERM)).fetchall()
            for (number,) in rows:
                points[number] = points.get(number, 0) + len(rows) ** -0.5  # a rare word says more
        best = sorted(points, key=lambda number: (-points[number], -number))[:_CANDIDATES]
        query = "SELECT thread, event, what, why FROM rulings WHERE number = ?"
        rows = [table.db.execute(query, (number,)).fetchone() for number in best]
    return [(os.fsdecode(thread), event, what, why) for thread, event, what, why in rows]


def _catch_up(table: SearchDb) -> None:
    for thread_id in table.outdated():
        try:
            logs.check_time()
            if head := table.index.head(thread_id):
                _update(table, head)
        except logs.OutOfTime:
            return
        table.caught_up(thread_id)


def _update(table: SearchDb, head: Thread) -> None:
    db, name, current = table.db, os.fsencode(head.id), rulings(head)
    if omitted := head.omitted.get("decisions", 0):
        # The older decisions are read only when the table cannot already hold them.
        has = "SELECT 1 FROM rulings WHERE thread = ? AND event = ? AND what = ? AND why = ?"
        new = {each: texts for each, texts in current.items() if not db.execute(has, (name, each, *texts)).fetchone()}
        held = db.execute("SELECT count(*) FROM rulings WHERE thread = ?", (name,)).fetchone()[0]
        if held + len(new) == len(current) + omitted:
            _insert(table, name, new)
            return
        current = rulings(table.index.whole(head.id, partly=True))
    query = "SELECT number, event, what, why FROM rulings WHERE thread = ?"
    for number, event, *texts in db.execute(query, (name,)).fetchall():
        if current.get(event) == tuple(texts):
            del current[event]
        else:
            db.execute("DELETE FROM rulings WHERE number = ?", (number,))
            db.execute("DELETE FROM words WHERE rowid = ?", (number,))
    _insert(table, name, current)


def _insert(table: SearchDb, name: bytes, new: dict[str, tuple[str, str]]) -> None:
    for event, (what, why) in new.items():
        logs.check_time()  # the rows so far are kept, so a very large thread is done over a few prompts
        added = table.db.execute("INSERT INTO rulings VALUES (NULL, ?, ?, ?, ?)", (name, event, what, why))
        table.db.execute(
            "INSERT INTO words (rowid, what) VALUES (?, ?)", (added.lastrowid, " ".join(decision_terms(what)))
        )
