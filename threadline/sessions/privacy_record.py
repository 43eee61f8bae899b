"""The privacy choices that were made in each session, kept for as long as its transcript might be read.

A record is not a cache, so it lies outside `local/`. It holds times and checksums, and none of the session's words.
Only a session with something to note has one.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, NamedTuple

from threadline.events.event import digest
from threadline.store import backfilled
from threadline.store.roots import Root
from threadline.system import clock, files, paths
from threadline.system.locks import Lock
from threadline.text import times
from threadline.text.fingerprints import Fingerprint

_VERSION = 1
THE_START = ""  # before every time

Reason = Literal["off", "uncaptured", "redacted"]


class Span(NamedTuple):
    """A time whose words are withheld, both ends included. Of an `uncaptured` one, files and hashes are still kept."""

    reason: Reason
    since: str
    until: str = times.NEVER

    @property
    def is_open(self) -> bool:
        return self.until == times.NEVER

    def covers(self, time: str) -> bool:
        return self.since <= time <= self.until


class PrivacyRecord:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.fingerprints: list[Fingerprint] = []  # of redacted texts
        self.roots: list[str] = []  # those that it has been in, but for the default one
        self.marked_to = ""  # the bookmark up to which its requests are noted in `copied_requests`
        self.copying = ""  # the session from which the last turn that was read is a copy

    @property
    def withholds_words(self) -> bool:
        return bool(self.spans or self.fingerprints)

    def reasons_at(self, time: str) -> set[Reason]:
        return {span.reason for span in self.spans if span.covers(time)}

    def open_reasons(self) -> set[Reason]:
        return {span.reason for span in self.spans if span.is_open}

    def add_span(self, new: Span) -> None:
        """Adds it, unless one for the same reason already holds all of it."""
        alike = [span for span in self.spans if span.reason == new.reason]
        if not any(span.covers(new.since) and span.covers(new.until) for span in alike):
            self.spans.append(new)

    def close(self, reason: Reason, until: str) -> None:
        for number, span in enumerate(self.spans):
            if span.reason == reason and span.is_open:
                self.spans[number] = span._replace(until=until)

    def add_fingerprints(self, fingerprints: Iterable[Fingerprint]) -> None:
        self.fingerprints = list(dict.fromkeys([*self.fingerprints, *fingerprints]))

    def add_roots(self, names: Iterable[str]) -> None:
        self.roots = list(dict.fromkeys([*self.roots, *names]))

    def as_json(self) -> dict[str, Any]:
        return {
            "v": _VERSION,
            "spans": [span._asdict() for span in self.spans],
            "fingerprints": list(self.fingerprints),
            "roots": list(self.roots),
            "marked_to": self.marked_to,
            "copying": self.copying,
        }


def begin(session_id: str, reason: Reason) -> None:
    """Withholds what is said from now on."""
    if reason not in load(session_id).open_reasons():
        note_span(session_id, Span(reason, clock.now()))


def end(session_id: str, reason: Reason) -> None:
    """What is said from now on is no longer withheld for this reason."""
    if reason in load(session_id).open_reasons():
        with suppress(OSError), changing(session_id) as record:  # a read-only store still gives a brief
            record.close(reason, clock.now())


def note_capture(session_id: str, root: Root) -> None:
    """The session is now in this root, whose `capture` decides about what is said from here on."""
    if root.capture:
        end(session_id, "uncaptured")
    else:
        with suppress(OSError):
            begin(session_id, "uncaptured")


def note_span(session_id: str, span: Span) -> None:
    with changing(session_id) as record:
        record.add_span(span)


def note_redacted_text(session_id: str, fingerprints: Iterable[Fingerprint]) -> None:
    with changing(session_id) as record:
        record.add_fingerprints(fingerprints)


def note_if_removed(session_id: str, root: Root) -> None:
    """For a resumed session that no thread of the root knows. If one did, it was removed, maybe on another machine."""
    if any(span.reason == "redacted" for span in load(session_id).spans):
        return
    if backfilled.has_held(root, session_id):
        with suppress(OSError):
            note_span(session_id, Span("redacted", THE_START, clock.now()))


def note_root(session_id: str, root: Root) -> None:
    """The session has been in this root. The default one is where every other folder lies, and says nothing."""
    if session_id and not root.is_default and root.name not in load(session_id).roots:
        with changing(session_id) as record:
            record.add_roots([root.name])


def inherit(session_id: str, origin_id: str, until: str) -> None:
    """The session goes on from another's conversation as it was at `until`, and so with the choices made in that."""
    origin = load(origin_id)
    if not (origin.withholds_words or origin.roots):
        return
    with changing(session_id) as record:
        for span in origin.spans:
            if span.since <= until:
                record.add_span(span._replace(until=min(span.until, until)))
        record.add_fingerprints(origin.fingerprints)
        record.add_roots(origin.roots)


def load(session_id: str) -> PrivacyRecord:
    """A record that cannot be read might have withheld anything, so it withholds everything so far."""
    record = PrivacyRecord()
    try:
        os.stat(folder("sessions"))  # most homes have no record, and naming one loads OpenSSL
        stored = json.loads(files.read(_path(session_id)))
        if stored["v"] != _VERSION:
            raise ValueError("another version wrote it")
        record.spans = [Span(span["reason"], str(span["since"]), str(span["until"])) for span in stored["spans"]]
        record.fingerprints = [(int(size), int(checksum)) for size, checksum in stored["fingerprints"]]
        record.roots = list(stored["roots"])
        record.marked_to = str(stored["marked_to"])
        record.copying = str(stored["copying"])
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ValueError, KeyError, TypeError):
        record.spans = [Span("off", THE_START)]
    return record


@contextmanager
def changing(session_id: str) -> Iterator[PrivacyRecord]:
    """The record, which is saved at the end if it has changed."""
    with Lock(paths.local("privacy.lock")):
        record = load(session_id)
        before = record.as_json()
        yield record
        if record.as_json() != before:
            files.replace(_path(session_id), json.dumps(record.as_json()).encode())


def folder(*parts: str) -> str:
    return os.path.join(paths.store_home(), "privacy", *parts)


def _path(session_id: str) -> str:
    return folder("sessions", f"{digest(session_id)}.json")
