"""Ranks all of a root's threads against some terms, by two full-text tables.

`words` has each thread's record. `turn_words` has its whole turns, and only commands fill or read it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from sqlite3 import Connection

from threadline.features.search import texts
from threadline.features.search.texts import EVIDENCE, SAID, TITLE, TURNS, Text
from threadline.store.database import require_fts5
from threadline.store.derived import DerivedTable, Statement, TooLargeForAHook
from threadline.store.index import Index
from threadline.store.schema import from_blob
from threadline.text.query import Query, tokens
from threadline.text.words import is_unspaced, stem, words
from threadline.threads.thread import Thread

Scores = dict[str, float]  # by thread

_SCORES = "SELECT id, -bm25({0}, {1}) FROM {0} JOIN threads ON number = {0}.rowid WHERE {0} MATCH ?"
_IN_RECORDS = _SCORES.format("words", "8, 3, 1")
_IN_TURNS = _SCORES.format("turn_words", "0.5")
_HAVING = """
SELECT * FROM (SELECT rowid FROM words WHERE words MATCH ?
UNION SELECT rowid FROM turn_words WHERE turn_words MATCH ?)
"""


def ranked(index: Index, wanted: list[str]) -> list[str]:
    """The threads with every term in their record, best first. It leaves turns out, so that a hook can ask."""
    if not wanted:
        return []
    expression = " AND ".join(map(_or_its_beginning, wanted))
    return _best_first(_scores(index, _records(index), _IN_RECORDS, expression))


def with_all(index: Index, query: Query) -> list[str]:
    """The threads with every term, best first. Those in which the words follow each other lead."""
    if not query.terms:
        return []
    complete = _with_each(index, list(map(_or_its_beginning, query.terms)))
    if len(complete) < 2 or len(query.terms) < 2:
        return _best_first(complete)
    in_a_row = _anywhere(index, _quoted(" ".join(map(stem, words(query.typed)))))
    return sorted(_best_first(complete), key=lambda thread_id: thread_id not in in_a_row)


def with_some(index: Index, wanted: list[str], limit: int) -> Scores:
    if not wanted:
        return {}
    scores = _anywhere(index, " OR ".join(map(_or_its_beginning, wanted)))
    return {thread_id: scores[thread_id] for thread_id in _best_first(scores)[:limit]}


def may_have_literals(index: Index, query: Query, thread_ids: list[str]) -> list[str]:
    """Those in which the words of each literal stand close together. Only their logs can tell for sure."""
    for literal in query.literals:
        # A lone CJK character is indexed apart from its neighbours.
        parts = [stem(word) for word in words(literal.text) if len(word) > 1 or not is_unspaced(word)]
        if len(parts) > 1:
            beginnings = " ".join(f"{_quoted(part)}*" for part in dict.fromkeys(parts))
            close = _anywhere(index, f"NEAR({beginnings}, {2 * len(parts)})")
            thread_ids = [thread_id for thread_id in thread_ids if thread_id in close]
    return thread_ids


def _with_each(index: Index, expressions: list[str]) -> Scores:
    """Each may be in either table. Only the threads that have all are scored, since a common word is in most."""
    if len(expressions) == 1:
        return _anywhere(index, expressions[0])
    require_fts5()
    index.query(_turns(index), lambda db: None)  # the query reads both tables
    return _summed(index.query(_records(index), partial(_scores_of_those_with_each, expressions)))


def _scores_of_those_with_each(expressions: list[str], db: Connection) -> list[Scores]:
    """Their scores in the records, and in the turns."""
    having_each = " INTERSECT ".join([_HAVING] * len(expressions))
    rows = db.execute(having_each, [expression for expression in expressions for _table in range(2)])
    numbers = ", ".join(str(number) for (number,) in rows)
    # The `+` keeps SQLite from running the whole match again for each number.
    queries = (f"{_IN_RECORDS} AND +words.rowid IN ({numbers})", f"{_IN_TURNS} AND +turn_words.rowid IN ({numbers})")
    return [_by_thread(db.execute(query, (" OR ".join(expressions),))) for query in queries]


def _anywhere(index: Index, expression: str) -> Scores:
    in_records = _scores(index, _records(index), _IN_RECORDS, expression)
    in_turns = _scores(index, _turns(index), _IN_TURNS, expression)
    return _summed([in_records, in_turns])


def _records(index: Index) -> DerivedTable:
    return DerivedTable("words", partial(_record_statements, index))


def _turns(index: Index) -> DerivedTable:
    return DerivedTable("turn_words", partial(_turn_statements, index))


def _scores(index: Index, table: DerivedTable, sql: str, expression: str) -> Scores:
    require_fts5()
    return index.query(table, lambda db: _by_thread(db.execute(sql, (expression,))))


def _by_thread(rows: Iterable[tuple[bytes, float]]) -> Scores:
    return {from_blob(thread_id): score for thread_id, score in rows}


def _summed(all_scores: list[Scores]) -> Scores:
    totals: Scores = {}
    for scores in all_scores:
        for thread_id, score in scores.items():
            totals[thread_id] = totals.get(thread_id, 0) + score
    return totals


def _best_first(scores: Scores) -> list[str]:
    return sorted(scores, key=lambda thread_id: (-scores[thread_id], thread_id))


def _or_its_beginning(term: str) -> str:
    """The whole word scores twice."""
    if len(term) <= 2:
        return _quoted(term)
    return f"({_quoted(term)} OR {_quoted(term)}*)"


def _quoted(term: str) -> str:
    """A term as FTS5 takes it literally."""
    return '"' + term.replace('"', '""') + '"'


def _record_statements(index: Index, head: Thread, number: int) -> Iterator[Statement]:
    """A hook takes only the head of a very large thread."""
    insert = "INSERT OR REPLACE INTO words (rowid, title, said, evidence) VALUES (?, ?, ?, ?)"
    try:
        index.require_small_in_a_hook(head.id)
    except TooLargeForAHook:
        if not index.rows("SELECT 1 FROM words WHERE rowid = ?", number):
            yield insert, (number, *_columns(texts.record_in(head, list(head.fields.values())), TITLE, SAID, EVIDENCE))
        raise
    yield insert, (number, *_columns(texts.record_of(index, head), TITLE, SAID, EVIDENCE))


def _turn_statements(index: Index, head: Thread, number: int) -> Iterator[Statement]:
    turns = texts.turns_of(index, head) if head.turn_count else []
    yield "INSERT OR REPLACE INTO turn_words (rowid, turns) VALUES (?, ?)", (number, *_columns(turns, TURNS))


def _columns(thread_texts: list[Text], *columns: int) -> list[str]:
    joined = ("\n".join(text.text for text in thread_texts if text.column == column) for column in columns)
    return [" ".join(tokens(text)) for text in joined]
