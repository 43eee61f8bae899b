"""Reads all past sessions, in other processes where that pays, and each fork after its original."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from threadline.clients.protocol import PastSession
from threadline.features.backfill.additions import Addition, SessionReader
from threadline.features.backfill.known import Known
from threadline.features.backfill.workers import read_ahead
from threadline.text import times

_WORTH_PROCESSES = 20 << 20  # bytes


class _ReadAlone(NamedTuple):
    """What a session adds if it owes nothing to another, and the records by which that can be told."""

    past: PastSession
    addition: Addition | None  # none if it could not be read
    records: dict[str, str]


def read_all(
    reader: SessionReader, known: Known, on_disk: list[PastSession]
) -> Iterator[tuple[PastSession, Addition | OSError]]:
    """Each session with what it adds, or the error that kept it from being read."""
    ordered = sorted(on_disk, key=lambda past: _rank(past, known))
    seen: dict[str, str] = {}
    for past, addition, records in _originals_first(_each_alone(reader, ordered), ordered, known):
        if addition and seen.keys().isdisjoint(records) and addition.origin not in reader.marks:
            seen |= records
        else:  # it has copied another's records, or inherits its private root
            try:
                addition = reader.read(past, seen)
            except OSError as error:
                yield past, error
                continue
        if addition.mark:
            reader.marks[past.id] = addition.mark
        yield past, addition


def _each_alone(reader: SessionReader, sessions: list[PastSession]) -> Iterator[_ReadAlone]:
    read = partial(_read_alone, reader)
    if sum(past.size for past in sessions) < _WORTH_PROCESSES:
        return map(read, sessions)
    return (ahead or read(past) for past, ahead in zip(sessions, read_ahead(read, sessions), strict=True))


def _read_alone(reader: SessionReader, past: PastSession) -> _ReadAlone:
    records: dict[str, str] = {}
    with suppress(OSError):  # the second try reports it
        return _ReadAlone(past, reader.read(past, records), records)
    return _ReadAlone(past, None, {})


def _originals_first(readings: Iterable[_ReadAlone], sessions: list[PastSession], known: Known) -> Iterator[_ReadAlone]:
    """In their order, but that a fork waits for its original, whose file may well have been written later."""
    to_come = {past.id for past in sessions}
    waiting: dict[str, list[_ReadAlone]] = defaultdict(list)  # by the original's id
    for reading in readings:
        origin = reading.addition.origin if reading.addition else ""
        if origin in to_come and not _has_claimed_its_records(reading.past, known):
            waiting[origin].append(reading)
            continue
        ready = [reading]
        for each in ready:
            yield each
            to_come.discard(each.past.id)
            ready += waiting.pop(each.past.id, ())
    for in_a_circle in waiting.values():
        yield from in_a_circle


def _rank(past: PastSession, known: Known) -> tuple[bool, str, str]:
    """Of the records that a fork shares, the session that is read first keeps them: in every run, the same one."""
    return not _has_claimed_its_records(past, known), known.of(past.id).since or times.stamp(past.modified), past.id


def _has_claimed_its_records(past: PastSession, known: Known) -> bool:
    return bool(known.of(past.id).parts) or known.was_removed(past.id)
