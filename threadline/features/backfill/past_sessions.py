"""Reads all past sessions, in other processes where that pays."""

from collections.abc import Iterator
from typing import NamedTuple

from threadline.clients.protocol import PastSession
from threadline.features.backfill.additions import Addition, SessionReader
from threadline.features.backfill.known import Known
from threadline.features.backfill.workers import read_ahead
from threadline.text import times

_WORTH_PROCESSES = 20 << 20  # bytes


class _ReadAlone(NamedTuple):
    """What a session adds if it is no fork of another, and the records by which that can be told."""

    addition: Addition
    records: dict[str, str]


def read_all(
    reader: SessionReader, known: Known, on_disk: list[PastSession]
) -> Iterator[tuple[PastSession, Addition | OSError]]:
    """Each session with what it adds, or the error that kept it from being read."""

    def read_alone(past: PastSession) -> _ReadAlone:
        records: dict[str, str] = {}
        return _ReadAlone(reader.read(past, records), records)

    ordered = sorted(on_disk, key=lambda past: _rank(past, known))
    ahead: Iterator[_ReadAlone | None] = iter([None] * len(ordered))
    if sum(past.size for past in ordered) >= _WORTH_PROCESSES:
        ahead = read_ahead(read_alone, ordered)
    seen: dict[str, str] = {}
    for past, alone in zip(ordered, ahead, strict=True):
        if alone and seen.keys().isdisjoint(alone.records):
            seen |= alone.records
            addition = alone.addition
        else:
            try:
                addition = reader.read(past, seen)
            except OSError as error:
                yield past, error
                continue
        if addition.mark:
            reader.marks[past.id] = addition.mark
        yield past, addition


def _rank(past: PastSession, known: Known) -> tuple[bool, str, str]:
    """Of the records that a fork shares, the session that is read first keeps them: in every run, the same one."""
    held = known.of(past.id)
    has_claimed_them = bool(held.parts) or known.was_removed(past.id)
    return not has_claimed_them, held.since or times.stamp(past.modified), past.id
