"""Keeps every thread's rulings in the index, with the terms that each is found by."""

import json
from collections.abc import Iterator
from functools import partial

from threadline.features.recall.rulings import CORRECTION, Ruling, corrections, decided
from threadline.store import logs
from threadline.store.derived import DerivedTable, Statement, TooLargeForAHook
from threadline.store.index import Index
from threadline.text.words import terms
from threadline.threads.thread import Thread

# What a shared word is worth, against 1 for one in what was decided.
_IN_A_NAME, _IN_THE_REASON = 1.6, 0.5
_ADD_RULING = "INSERT OR IGNORE INTO rulings VALUES (NULL, ?, ?, ?, ?)"
_ADD_TERM = "INSERT OR IGNORE INTO ruling_terms SELECT ?, number, ? FROM rulings WHERE thread = ? AND key = ?"


def rulings_table(index: Index) -> DerivedTable:
    return DerivedTable("rulings", partial(_statements, index))


def stored_ruling(head: Thread, stored: str) -> Ruling:
    """The ruling that a row's `ruling` column holds."""
    return Ruling(head, *json.loads(stored))


def _statements(index: Index, head: Thread, number: int) -> Iterator[Statement]:
    """The head is enough when the table already holds what it leaves out. Only otherwise is the thread read whole."""
    held = dict(index.rows("SELECT key, is_correction FROM rulings WHERE thread = ?", number))
    thread = head
    if _lacks_older_decisions(head, held) or _lacks_older_messages(index, head, number):
        try:
            index.require_small_in_a_hook(head.id)
        except TooLargeForAHook:
            yield from _changes(head, number, held)
            raise
        thread = index.whole(head.id, partly=True)
    yield from _changes(thread, number, held)
    messages = len(head.said) + head.omitted.get("said", 0)
    yield "INSERT OR REPLACE INTO messages_judged VALUES (?, ?)", (number, messages)


def _lacks_older_decisions(head: Thread, held: dict[int, bool]) -> bool:
    if "decisions" not in head.omitted:
        return False
    held_decisions = {key for key, is_correction in held.items() if not is_correction}
    older = held_decisions - {ruling.key for ruling in decided(head)}
    return len(older) != head.omitted["decisions"]


def _lacks_older_messages(index: Index, head: Thread, number: int) -> bool:
    if "said" not in head.omitted:
        return False
    return not index.rows("SELECT 1 FROM messages_judged WHERE thread = ? AND count >= ?", number, head.omitted["said"])


def _changes(thread: Thread, number: int, held: dict[int, bool]) -> Iterator[Statement]:
    """Add the thread's new rulings, and delete those that it no longer has, unless they may merely be left out."""
    current = {ruling.key: ruling for ruling in (*decided(thread), *corrections(thread))}
    for key, is_correction in held.items():
        collection = "said" if is_correction else "decisions"
        if key not in current and collection not in thread.omitted:
            yield "DELETE FROM rulings WHERE thread = ? AND key = ?", (number, key)
    for key, ruling in current.items():
        if key in held:
            continue
        logs.check_time()  # the rows so far are kept, so a very large thread is done over a few prompts
        stored = json.dumps((ruling.kind, ruling.what, ruling.why, ruling.event))
        yield _ADD_RULING, (number, key, ruling.kind == CORRECTION, stored)
        for term, share in _shares(ruling).items():
            yield _ADD_TERM, (term, share, number, key)


def _shares(ruling: Ruling) -> dict[str, float]:
    """A word counts for more the rarer it is in English, and the fewer stand beside it."""
    from threadline.text import lexicon  # only a new ruling needs it

    what = {term: lexicon.rarity(term) for term in terms(ruling.quote)}
    shares = {term: _IN_THE_REASON * lexicon.rarity(term) for term in terms(ruling.why)} | what
    shares |= dict.fromkeys(terms(ruling.names), _IN_A_NAME)
    return {term: share / max(1, sum(what.values())) ** 0.25 for term, share in shares.items()}
