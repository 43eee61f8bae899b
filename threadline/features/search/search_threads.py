"""Ranks all of a root's threads against some words, and finds the line of one that matches best."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from threadline.events.event import ENTRIES, LIST_FIELDS, field_name, is_understood
from threadline.events.schema import Fields
from threadline.store import heads
from threadline.store.database import require_fts5
from threadline.store.derived import DerivedTable, Statement, TooLargeForAHook
from threadline.store.index import Index
from threadline.store.schema import from_blob
from threadline.text import names
from threadline.text.words import is_unspaced, stem, terms, words
from threadline.threads import replay
from threadline.threads.handoff import decisions_in
from threadline.threads.thread import Thread

Line = tuple[int, str, str]  # its column, a label, and its text

_RANKED = """
SELECT id, bm25(words, 8, 3, 1) AS score FROM words JOIN threads ON number = words.rowid
WHERE words MATCH ? ORDER BY score, id LIMIT ?
"""
TITLE, SAID, EVIDENCE = range(3)
_MOST_TERMS = 32
_PARTS = ("what", "why", "text", "value", "ref", "title", "summary", "note", "reason", "rests_on")
_EVIDENCE = {"first_request": "request", "request": "request", "last_words": "last words", "title": "session"}
_EVIDENCE |= {"said": "request", "asides": "side question", "earlier_answers": "answer", "asked": "asked"}
_EVIDENCE |= {"remains": "remains", "plan": "plan", "recap": "recap", "failing": "failing", "prs": "pr"}
_EVIDENCE |= {"branch": "branch", "todos": "todo", "files": "file", "commits": "commit", "tickets": "ticket"}


def ranked(index: Index, wanted: list[str]) -> list[str]:
    """The threads with every term, best first."""
    return list(_scores(index, wanted, " AND ", -1))


def with_some(index: Index, wanted: list[str], limit: int) -> dict[str, float]:
    return _scores(index, wanted, " OR ", limit)


def _scores(index: Index, wanted: list[str], joint: str, limit: int) -> dict[str, float]:
    if not wanted:
        return {}
    require_fts5()
    groups = [f"({_phrase(term)} OR {_phrase(term)}*)" if len(term) > 2 else _phrase(term) for term in wanted]
    table = DerivedTable("words", partial(_statements, index))
    rows = index.query(table, lambda db: db.execute(_RANKED, (joint.join(groups), limit)).fetchall())
    return {from_blob(thread_id): -score for thread_id, score in rows}


def _phrase(term: str) -> str:
    """A term as FTS5 takes it literally."""
    return '"' + term.replace('"', '""') + '"'


def lines_of(index: Index, thread_id: str) -> list[Line]:
    history = heads.history(index.root, thread_id)
    return _lines(replay.thread_from(thread_id, history), replay.standing_events(history))


def _statements(index: Index, head: Thread, number: int) -> Iterator[Statement]:
    """Put the thread's words in the full-text table. A hook takes only the head of a very large thread."""
    insert = "INSERT OR REPLACE INTO words (rowid, title, said, evidence) VALUES (?, ?, ?, ?)"
    try:
        index.require_small_in_a_hook(head.id)
    except TooLargeForAHook:
        if not index.rows("SELECT 1 FROM words WHERE rowid = ?", number):
            yield insert, (number, *_columns(_lines(head, list(head.fields.values()))))
        raise
    yield insert, (number, *_columns(lines_of(index, head.id)))


def _lines(thread: Thread, derived: Sequence[Fields]) -> list[Line]:
    """All that was said there, also what has since been replaced or resolved, and the evidence."""
    found: list[Line] = [(TITLE, "title", thread.title)]
    for event in filter(is_understood, reversed(derived)):
        kind = event["type"]
        if kind in ("resolve", "status"):
            found.append((SAID, kind, event.get("note") or event.get("reason") or ""))
        elif event["type"] == "handoff":
            noted = (text for name in ("done", "remains", "questions") for text in event.get(name, ()))
            found += [(EVIDENCE, "note, by a model", text) for text in noted]
            for each in decisions_in(event):
                column, label = (SAID, "decide") if each["id"] in thread.decisions else (EVIDENCE, "earlier decide")
                found.append((column, f"{label}, by a model", f"{each['what']}: {each['why']}"))
        elif kind in ENTRIES and kind != "state":
            label = field_name(event["field"]) if kind == "set" else kind
            label += ", imported" if event.get("imported") else ", by a model" if event.get("by") == "model" else ""
            text = ": ".join(event[part] for part in _PARTS if event.get(part))
            text += f" (rejects {', '.join(event['rejects'])})" if event.get("rejects") else ""
            found.append((SAID, label, text) if thread.in_force(event["id"]) else (EVIDENCE, f"earlier {label}", text))
        else:
            for name in filter(event.__contains__, _EVIDENCE):
                texts = event[name] if name in LIST_FIELDS else [event[name]]
                found += [(EVIDENCE, _EVIDENCE[name], text) for text in texts]
    found.append((EVIDENCE, "id", names.stem(thread.id)))
    return sorted((line for line in dict.fromkeys(found) if line[2]), key=lambda line: line[0])


def _tokens(text: str) -> list[str]:
    """Stop words stay, for a query made of nothing else; and a single CJK character can be found."""
    found = list(map(stem, words(text)))
    return found if text.isascii() else found + [char for char in text if is_unspaced(char)]


def _columns(found: list[Line]) -> list[str]:
    return [" ".join(_tokens("\n".join(text for at, _, text in found if at == column))) for column in range(3)]


def query_terms(query: str) -> list[str]:
    return list(dict.fromkeys(terms(query) or map(stem, words(query))))[:_MOST_TERMS]


def best_line(found: list[Line], wanted: list[str]) -> tuple[str, str]:
    """The label and the text of the line with most of the terms. Of a long entry, only its best part."""

    def score(text: str) -> int:
        present = " " + " ".join(_tokens(text))
        return sum(f" {term}" in present for term in wanted)

    # An entry says more than the title, which is shown anyway.
    _, label, text = max(found, key=lambda line: (score(line[2]), line[0] == SAID))
    if len(text) > 200:
        parts = [("…" if at else "") + text[at : at + 160] for at in range(0, len(text), 80)]
        text = max(parts, key=score) + "…"
    return label, text
