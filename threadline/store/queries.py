"""The SQL behind the index's named queries."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from threadline.store.cards import Card, Key
from threadline.store.rows import OPEN
from threadline.store.schema import as_blob, from_blob

_CARDS = f"SELECT id, {', '.join(f'threads.{column}' for column in Card._fields)} FROM threads"
_BY_KEY = f"{_CARDS} JOIN keys ON thread = number WHERE kind = ?"
_AFTER_ANY_TEXT = "\U0010ffff"


def card(db: Connection, thread_id: str) -> Card | None:
    return _cards(db.execute(f"{_CARDS} WHERE id = ?", (as_blob(thread_id),))).get(thread_id)


def all_cards(db: Connection) -> dict[str, Card]:
    return _cards(db.execute(_CARDS))


def watched_cards(db: Connection) -> dict[str, Card]:
    return _cards(db.execute(f"{_CARDS} WHERE watched"))


def cards_in_state(db: Connection, word: str) -> dict[str, Card]:
    return _cards(db.execute(f"{_CARDS} WHERE word = ?", (word,)))


def latest_finished(db: Connection, most: int) -> list[str]:
    query = "SELECT id FROM threads WHERE NOT watched ORDER BY last_active DESC LIMIT ?"
    return [from_blob(blob) for (blob,) in db.execute(query, (most,))]


def count_listed(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM threads WHERE watched AND listed").fetchone()[0])


def count_by_state(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT word, count(*) FROM threads GROUP BY word"))


def cards_with_keys(db: Connection, keys: list[Key], most_finished: int, condition: str = "1") -> dict[str, Card]:
    """For each key, the watched threads and the latest of the others. With -1, all of them."""
    query = f"{_BY_KEY} AND value = ? AND {condition}"
    latest_finished = f"{query} AND recency < ? ORDER BY recency DESC LIMIT ?"
    cards: dict[str, Card] = {}
    for key in keys:
        cards |= _cards(db.execute(f"{query} AND recency = ?", (*key, OPEN)))
        cards |= _cards(db.execute(latest_finished, (*key, OPEN, most_finished)))
    return cards


def cards_with_key_starting(db: Connection, key: Key) -> dict[str, Card]:
    kind, prefix = key
    return _cards(db.execute(f"{_BY_KEY} AND value BETWEEN ? AND ?", (kind, prefix, prefix + _AFTER_ANY_TEXT)))


def ids_with_stems(db: Connection, stems: Iterable[str]) -> list[str]:
    """The ids that are one of the stems, or that go on from one with a dash."""
    query = "SELECT id FROM (SELECT id FROM threads UNION ALL SELECT id FROM unread) WHERE id BETWEEN ? AND ?"
    ranges = [(as_blob(stem), as_blob(f"{stem}.")) for stem in stems]  # "." follows "-"
    return [from_blob(blob) for bounds in ranges for (blob,) in db.execute(query, bounds)]


def cards_with_rulings(db: Connection, keys: list[Key], most_finished: int) -> dict[str, Card]:
    """The latest first."""
    cards = cards_with_keys(db, keys, most_finished, "keys.rulings > 0")
    dead_ends, parameters = _dead_ends_of_threads_with(keys)
    latest = f"{_CARDS} WHERE number IN (SELECT thread FROM ({dead_ends})) ORDER BY last_active DESC LIMIT ?"
    cards |= _cards(db.execute(latest, (*parameters, most_finished)))
    return dict(sorted(cards.items(), key=lambda pair: pair[1].last_active, reverse=True))


def count_rulings(db: Connection, keys: list[Key]) -> int:
    dead_ends, parameters = _dead_ends_of_threads_with(keys)
    by_key = ["SELECT thread, rulings FROM keys WHERE kind = ? AND value = ? AND rulings > 0"] * len(keys)
    query = f"SELECT total(rulings) FROM ({' UNION '.join([dead_ends, *by_key])})"
    return int(db.execute(query, parameters * 2).fetchone()[0])


def _dead_ends_of_threads_with(keys: list[Key]) -> tuple[str, list[str]]:
    """SQL for the number and rulings of each dead end whose parent has any of the keys, and its parameters."""
    has_a_key = " OR ".join(["(place.kind = ? AND place.value = ?)"] * len(keys)) or "0"
    query = f"""
    SELECT dead_end.thread, dead_end.rulings FROM keys AS dead_end
    CROSS JOIN keys AS parent ON parent.kind = 'name' AND parent.value = dead_end.value
    CROSS JOIN keys AS place INDEXED BY keys_by_thread ON place.thread = parent.thread
    WHERE dead_end.kind = 'dead end of' AND ({has_a_key})
    """
    return query, [part for key in keys for part in key]


def _cards(card_rows: Iterable[tuple[Any, ...]]) -> dict[str, Card]:
    return {from_blob(row[0]): Card._make(row[1:]) for row in card_rows}
