"""Ranks all of a root's rulings by the rare words that they share with a text. The agent judges whether one applies."""

from __future__ import annotations

import marshal
import os
import time
from collections.abc import Iterator
from math import log

from threadline.features.recall.rulings import CORRECTION, Ruling, corrections, decided, rulings
from threadline.features.recall.synonyms import implied_by
from threadline.git.place import Place
from threadline.store import logs
from threadline.store.index import Index
from threadline.store.search_db import SearchDb
from threadline.system import clock
from threadline.text.words import terms
from threadline.threads.thread import Thread

_TABLE = "search-decisions"
_SCHEMA = """
-- Change this number with the terms, or with what a correction is: 4
CREATE TABLE threads (id BLOB PRIMARY KEY, repos TEXT, said INTEGER) WITHOUT ROWID;
CREATE TABLE rulings (number INTEGER PRIMARY KEY, thread BLOB, key INTEGER, is_said INTEGER, terms TEXT, ruling BLOB);
CREATE UNIQUE INDEX by_thread ON rulings (thread, is_said, key);
CREATE TABLE words (term TEXT, number INTEGER, share REAL, PRIMARY KEY (term, number)) WITHOUT ROWID;
"""
# What a shared word is worth, against 1 for one in what was decided.
_IN_A_NAME, _IN_THE_REASON, _AS_A_SYNONYM, _IN_ANOTHER_REPOSITORY = 1.6, 0.5, 0.6, 0.75
_ENOUGH, _FOR_A_LARGER_POOL, _SHARE_OF_BEST = 0.29, 0.02, 0.6  # among more rulings, more match by chance
_SMALL_POOL = 30  # a few rulings say little about which words are common among them
_MOST_TERMS, _ROWS_PER_TERM, _COUNTED, _CANDIDATES = 48, 60, 1000, 60
_SECONDS_AT_A_START, _LARGE = 0.25, 2 << 20
_ENDS = 400  # characters read at each end of a long text; the middle is a paste


def related(index: Index, text: str, here: Place, *, at_a_start: bool = False) -> Iterator[Ruling]:
    """Best first, each checked against its logs as it is taken. git is asked about `here` only once one matches.

    At a start, only this repository's are wanted.
    """
    if not (wanted := _weights(text, with_synonyms=not at_a_start)):
        return
    index.refresh()
    with SearchDb(index, _TABLE, _SCHEMA) as table:
        _catch_up(table, at_a_start)
        pool = (table.db.execute("SELECT max(number) FROM rulings").fetchone()[0] or 0) + _SMALL_POOL
        points, enough, found = _points(table, wanted, pool, at_a_start), _ENOUGH + _FOR_A_LARGER_POOL * log(pool), []
        query = "SELECT thread, key, ruling, repos FROM rulings JOIN threads ON id = thread WHERE number = ?"
        for number in sorted(points, key=lambda number: (-points[number], -number))[:_CANDIDATES]:
            if points[number] < enough:
                break
            thread, key, stored, its_repos = table.db.execute(query, (number,)).fetchone()
            is_here = not set(here.repos).isdisjoint(its_repos.split("\n"))
            elsewhere = 0 if at_a_start else _IN_ANOTHER_REPOSITORY if its_repos and here.repos else 1
            found.append((points[number] * (1 if is_here else elsewhere), os.fsdecode(thread), key, stored))
    found.sort(key=lambda each: -each[0])
    best = 0.0
    for score, thread_id, key, stored in found:
        if score < max(enough, _SHARE_OF_BEST * best):
            return
        if ruling := _in_force(table, thread_id, key, stored):
            best = best or score
            yield ruling


def _weights(text: str, with_synonyms: bool) -> dict[str, float]:
    """Of the person's own words: no code blocks or quotations."""
    own = "\n".join(line for line in "\n".join(text.split("```")[::2]).splitlines() if not line.startswith(">"))
    own = f"{own[:_ENDS]}\n{own[-_ENDS:]}" if len(own) > 2 * _ENDS else own
    said = list(dict.fromkeys(terms(own)))[:_MOST_TERMS]
    implied = [each for term in said for each in implied_by(term)] if with_synonyms else []
    weights = dict.fromkeys(implied, _AS_A_SYNONYM) | dict.fromkeys(said, 1.0)
    return {term: weight / len(said) ** 0.2 for term, weight in weights.items()}  # a long text shares more by chance


def _points(table: SearchDb, wanted: dict[str, float], pool: int, only_rare: bool) -> dict[int, float]:
    db, points = table.db, dict[int, float]()
    for term, weight in wanted.items():
        query = "SELECT number, share FROM words WHERE term = ? ORDER BY number DESC LIMIT ?"
        holders = len(rows := db.execute(query, (term, _ROWS_PER_TERM)).fetchall())
        if holders == _ROWS_PER_TERM:
            if only_rare:
                continue
            holders = db.execute(f"SELECT count(*) FROM ({query})", (term, _COUNTED)).fetchone()[0]
        worth = weight * log(pool / holders) / log(pool) if rows else 0
        for number, share in rows:
            points[number] = points.get(number, 0) + worth * share
    return points


def _shares(ruling: Ruling) -> dict[str, float]:
    """A word counts for more the rarer it is in English, and the fewer stand beside it."""
    from threadline.text import lexicon  # only a new ruling needs it

    what = {term: lexicon.rarity(term) for term in terms(ruling.what)}
    shares = {term: _IN_THE_REASON * lexicon.rarity(term) for term in terms(ruling.why)} | what
    shares |= dict.fromkeys(terms(ruling.names), _IN_A_NAME)
    return {term: share / max(1, sum(what.values())) ** 0.25 for term, share in shares.items()}


def _in_force(table: SearchDb, thread_id: str, key: int, stored: bytes) -> Ruling | None:
    """What was replaced or withdrawn is never cited."""
    if not (head := table.index.head(thread_id)) or table.index.stale:
        return None
    ruling = next((each for kind in (decided, corrections) for each in kind(head) if each.key == key), None)
    if ruling or not head.omitted:
        return ruling
    if not head.redacted and table.is_current(thread_id):
        return Ruling(head, *marshal.loads(stored))
    try:
        return rulings(thread).get(key) if (thread := _whole(table.index, thread_id)) else None
    except logs.OutOfTime:
        return None


def _whole(index: Index, thread_id: str) -> Thread | None:
    """None in a hook, for a thread that would hold it up."""
    is_a_hook = clock.time_left() != float("inf")
    is_too_large = is_a_hook and logs.size_of(logs.signature(index.root.folder_of(thread_id))) > _LARGE
    return None if is_too_large else index.whole(thread_id, partly=True)


def catch_up(index: Index) -> None:
    """Outside a hook, this also takes in the older rulings of very large threads."""
    with SearchDb(index, _TABLE, _SCHEMA) as table:
        _catch_up(table, at_a_start=False)


def _catch_up(table: SearchDb, at_a_start: bool) -> None:
    """A start, which has a brief to give, leaves a long backlog to the prompts."""
    until = time.monotonic() + _SECONDS_AT_A_START
    for thread_id in table.outdated():
        if at_a_start and time.monotonic() > until:
            return
        try:
            logs.check_time()
            if not (head := table.index.head(thread_id)) or _update(table, head):
                table.caught_up(thread_id)
        except logs.OutOfTime:
            return


def _update(table: SearchDb, head: Thread) -> bool:
    """What a head leaves out is read only when the table cannot already hold it. Returns whether it now holds all."""
    db, name = table.db, os.fsencode(head.id)
    said_before = (db.execute("SELECT said FROM threads WHERE id = ?", (name,)).fetchone() or (0,))[0]
    repos = "\n".join({bind["repo"]: 0 for bind in head.places.values() if "repo" in bind})
    _note_thread(table, name, repos, said_before)
    lacks_older = said_before < head.omitted.get("said", 0) or not _holds_older_decisions(table, name, head)
    enough = _whole(table.index, head.id) if lacks_older else head
    thread = enough or head
    for is_said, kind, current in ((False, "decisions", decided(thread)), (True, "said", corrections(thread))):
        if kind not in thread.omitted:
            _delete_others(table, name, is_said, {each.key for each in current})
        for ruling in current:
            _insert(table, name, ruling)
    if enough:
        _note_thread(table, name, repos, len(head.said) + head.omitted.get("said", 0))
    return bool(enough)


def _note_thread(table: SearchDb, name: bytes, repos: str, said: int) -> None:
    if table.db.execute("SELECT repos, said FROM threads WHERE id = ?", (name,)).fetchone() != (repos, said):
        table.db.execute("INSERT OR REPLACE INTO threads VALUES (?, ?, ?)", (name, repos, said))


def _holds_older_decisions(table: SearchDb, name: bytes, head: Thread) -> bool:
    if "decisions" not in head.omitted:
        return True
    held = table.db.execute("SELECT count(*) FROM rulings WHERE thread = ? AND is_said = 0", (name,)).fetchone()[0]
    return bool(held - sum(_has(table, name, each) for each in decided(head)) == head.omitted["decisions"])


def _has(table: SearchDb, name: bytes, ruling: Ruling) -> bool:
    query = "SELECT 1 FROM rulings WHERE thread = ? AND is_said = ? AND key = ?"
    return bool(table.db.execute(query, (name, ruling.kind == CORRECTION, ruling.key)).fetchone())


def _delete_others(table: SearchDb, name: bytes, is_said: bool, keys: set[int]) -> None:
    query = "SELECT number, key, terms FROM rulings WHERE thread = ? AND is_said = ?"
    for number, key, held in table.db.execute(query, (name, is_said)).fetchall():
        if key not in keys:
            table.db.execute("DELETE FROM rulings WHERE number = ?", (number,))
            table.db.executemany(
                "DELETE FROM words WHERE term = ? AND number = ?", [(term, number) for term in held.split()]
            )


def _insert(table: SearchDb, name: bytes, ruling: Ruling) -> None:
    if _has(table, name, ruling):
        return
    logs.check_time()  # the rows so far are kept, so a very large thread is done over a few prompts
    shares = _shares(ruling)
    stored = marshal.dumps((ruling.kind, ruling.what, ruling.why, dict(ruling.event)))
    row = (name, ruling.key, ruling.kind == CORRECTION, " ".join(shares), stored)
    number = table.db.execute("INSERT INTO rulings VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    table.db.executemany(
        "INSERT INTO words VALUES (?, ?, ?)", [(term, number, share) for term, share in shares.items()]
    )
