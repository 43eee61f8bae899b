"""Ranks all of a root's rulings by the rare words that they share with a text. The agent judges whether one applies."""

from collections.abc import Iterator
from math import log
from sqlite3 import Connection
from typing import NamedTuple

from threadline.features.recall.rulings import Ruling, corrections, decided, rulings
from threadline.features.recall.synonyms import implied_by
from threadline.features.recall.table import rulings_table, stored_ruling
from threadline.git.place import Place
from threadline.sessions.imported import is_for_elsewhere
from threadline.store import logs
from threadline.store.derived import TooLargeForAHook
from threadline.store.index import Index
from threadline.store.schema import from_blob
from threadline.text.words import terms

# What a shared word is worth, against 1 for one in what was decided.
_AS_A_SYNONYM, _IN_ANOTHER_REPOSITORY = 0.6, 0.75
_ENOUGH, _FOR_A_LARGER_POOL, _SHARE_OF_BEST = 0.29, 0.02, 0.6  # among more rulings, more match by chance
_SMALL_POOL = 30  # a few rulings say little about which words are common among them
_MOST_TERMS, _ROWS_PER_TERM, _COUNTED, _CANDIDATES = 48, 60, 1000, 60
_SECONDS_AT_A_START = 0.25  # a start has a brief to give, and leaves a long backlog to the prompts
_ENDS = 400  # characters read at each end of a long text; the middle is a paste
_RULING = "SELECT thread, id, key, ruling FROM rulings JOIN threads ON threads.number = thread WHERE rulings.number = ?"
_CORRECTIONS = "SELECT id, ruling FROM rulings JOIN threads ON threads.number = thread WHERE is_correction"
_REPOS = "SELECT value FROM keys WHERE thread = ? AND kind IN ('repo', 'rules of')"


class _Candidate(NamedTuple):
    points: float
    thread_id: str
    key: int
    stored: str
    repos: set[str]


def related(index: Index, text: str, here: Place, *, at_a_start: bool = False) -> Iterator[Ruling]:
    """Best first, each checked against its logs as it is taken. git is asked about `here` only once one matches.

    At a start, only this repository's are wanted.
    """
    if not (wanted := _weights(text, with_synonyms=not at_a_start)):
        return
    seconds = _SECONDS_AT_A_START if at_a_start else float("inf")
    candidates, enough = index.query(rulings_table(index), lambda db: _candidates(db, wanted, at_a_start), seconds)
    scored = [(candidate.points * _place_weight(candidate, here, at_a_start), candidate) for candidate in candidates]
    scored.sort(key=lambda pair: -pair[0])
    best = 0.0
    for score, candidate in scored:
        if score < max(enough, _SHARE_OF_BEST * best):
            return
        ruling = _in_force(index, candidate)
        if not ruling or ruling.is_withdrawn or is_for_elsewhere(ruling.thread, here):
            continue
        if ruling.is_a_rule and candidate.repos.isdisjoint((here.clone, *here.repos)):
            continue
        best = best or score
        yield ruling


def _candidates(db: Connection, wanted: dict[str, float], only_rare: bool) -> tuple[list[_Candidate], float]:
    """The rulings with enough points, the best first, and how many are enough."""
    pool = (db.execute("SELECT max(number) FROM rulings").fetchone()[0] or 0) + _SMALL_POOL
    points = _points(db, wanted, pool, only_rare)
    enough = _ENOUGH + _FOR_A_LARGER_POOL * log(pool)
    candidates = []
    for number in sorted(points, key=lambda number: (-points[number], -number))[:_CANDIDATES]:
        if points[number] < enough:
            break
        thread, thread_id, key, stored = db.execute(_RULING, (number,)).fetchone()
        repos = {repo for (repo,) in db.execute(_REPOS, (thread,))}
        candidates.append(_Candidate(points[number], from_blob(thread_id), key, stored, repos))
    return candidates, enough


def _place_weight(candidate: _Candidate, here: Place, only_here: bool) -> float:
    if not candidate.repos.isdisjoint((here.clone, *here.repos)):
        return 1
    if only_here:
        return 0
    return _IN_ANOTHER_REPOSITORY if candidate.repos and here.repos else 1


def terms_asked(text: str) -> list[str]:
    """The terms of the person's own words: no code blocks or quotations, and only the ends of a long text."""
    outside_code = "\n".join(text.split("```")[::2])
    own = "\n".join(line for line in outside_code.splitlines() if not line.startswith(">"))
    if len(own) > 2 * _ENDS:
        own = f"{own[:_ENDS]}\n{own[-_ENDS:]}"
    return list(dict.fromkeys(terms(own)))[:_MOST_TERMS]


def _weights(text: str, with_synonyms: bool) -> dict[str, float]:
    """What each term of the text is worth, and each that one of them stands for."""
    said = terms_asked(text)
    implied = [each for term in said for each in implied_by(term)] if with_synonyms else []
    weights = dict.fromkeys(implied, _AS_A_SYNONYM) | dict.fromkeys(said, 1.0)
    return {term: weight / len(said) ** 0.2 for term, weight in weights.items()}  # a long text shares more by chance


def _points(db: Connection, wanted: dict[str, float], pool: int, only_rare: bool) -> dict[int, float]:
    points: dict[int, float] = {}
    for term, weight in wanted.items():
        query = "SELECT ruling, share FROM ruling_terms WHERE term = ? ORDER BY ruling DESC LIMIT ?"
        holders = len(rows := db.execute(query, (term, _ROWS_PER_TERM)).fetchall())
        if holders == _ROWS_PER_TERM:
            if only_rare:
                continue
            holders = db.execute(f"SELECT count(*) FROM ({query})", (term, _COUNTED)).fetchone()[0]
        worth = weight * log(pool / holders) / log(pool) if rows else 0
        for number, share in rows:
            points[number] = points.get(number, 0) + worth * share
    return points


def _in_force(index: Index, candidate: _Candidate) -> Ruling | None:
    """The candidate as its thread has it now. What was replaced or withdrawn is never cited."""
    head = index.head(candidate.thread_id)
    if not head or index.stale:
        return None
    for rulings_of in (decided, corrections):
        for ruling in rulings_of(head):
            if ruling.key == candidate.key:
                return ruling
    if not head.omitted:
        return None
    if not head.redacted and index.is_taken_in(rulings_table(index), head.id):
        return stored_ruling(head, candidate.stored)
    try:
        index.require_small_in_a_hook(head.id)
        return rulings(index.whole(head.id, partly=True)).get(candidate.key)
    except (TooLargeForAHook, logs.OutOfTime):
        return None


def standing_corrections(index: Index) -> list[Ruling]:
    """All of the root's that have not been withdrawn. For a command, which compares every thread with its logs."""
    rows = index.query(rulings_table(index), lambda db: db.execute(_CORRECTIONS).fetchall())
    heads = ((index.head(from_blob(thread_id)), stored) for thread_id, stored in rows)
    held = (stored_ruling(head, stored) for head, stored in heads if head)
    return [ruling for ruling in held if not ruling.is_withdrawn]


def catch_up(index: Index) -> None:
    """Outside a hook, this also takes in the older rulings of very large threads."""
    index.query(rulings_table(index), lambda db: None)
