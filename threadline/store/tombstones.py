"""What a removed thread leaves in its root, so that a copy which sync brings back stays hidden.

A thread's id is made of its words, so a tombstone never holds it. Its name has the id's random suffix and its
length. Its content tells each log by the time of its first event, and by a check that cannot confirm a guess: it is
either mixed with that event's random id, which goes with the log, or very short.
"""

from __future__ import annotations

import json
import os

from threadline.events.event import VERSION, digest, encode
from threadline.events.log import Log
from threadline.store import logs
from threadline.store.roots import Root
from threadline.system import clock, files, ids
from threadline.text import names, times
from threadline.text.strings import decode_file

_SHORTEST_CHECK, _LONGEST_CHECK = 2, 12  # hex digits


class Tombstones:
    """A root's tombstones, listed once. It is false when there are none."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._by_shape: dict[str, list[str]] = {}
        self._answers: dict[str, bool] = {}
        for name in files.names_in(folder(root)):
            if name.endswith(".json"):
                self._by_shape.setdefault(name.partition("_")[0], []).append(name)

    def __bool__(self) -> bool:
        return bool(self._by_shape)

    def any_since(self, stamp: str) -> bool:
        """Whether a thread has left the root since then, as far as this machine's disk tells."""
        return bool(self) and times.stamp(files.modified(folder(self._root))) >= stamp

    def might_hide(self, thread_id: str) -> bool:
        """Whether some tombstone's name fits this id. Only the thread's logs can tell for sure: see `hide`."""
        return bool(self._by_shape) and _shape(thread_id) in self._by_shape

    def hide(self, thread_id: str) -> bool:
        """Whether this folder is a copy of a removed thread."""
        if not self.might_hide(thread_id):
            return False
        if thread_id not in self._answers:
            self._answers[thread_id] = self._is_a_copy(thread_id)
        return self._answers[thread_id]

    def _is_a_copy(self, thread_id: str) -> bool:
        """Compare the folder's logs with the tombstones whose names fit its id."""
        its_logs = _logs_of(self._root, thread_id)
        # What another machine added while offline shares no event with the tombstone, but it has no `open`.
        has_opening = any(event["type"] == "open" for log in its_logs for event in log.events)
        has_random_suffix = names.stem(thread_id) != thread_id
        if its_logs and has_random_suffix and not has_opening:
            return True
        marks = [mark for name in self._by_shape[_shape(thread_id)] for mark in _marks_in(self._root, name) or ()]
        return _matches_a_mark(thread_id, its_logs, marks)


def leave(root: Root, thread_id: str, reason: str) -> None:
    """Write a tombstone, which hides the thread for good. `reason` is `redact` or `move`."""
    tombstone = {"v": VERSION, "ts": clock.now(), "type": reason, "logs": _marks_for(root, thread_id)}
    path = f"{folder(root)}/{_shape(thread_id)}_{ids.random_text(8)}.json"
    files.replace(path, encode(tombstone), durable=True)
    files.sync_folder(root.path)


def _marks_for(root: Root, thread_id: str) -> list[list[str]]:
    """A time and a check for each of the thread's logs.

    A check that could be guessed is cut to the fewest digits that match no other thread of the same shape.
    """
    first_events = _first_events(thread_id, _logs_of(root, thread_id))
    same_shape = [name for name in files.names_in(root.threads) if _shape(name) == _shape(thread_id)]
    others = {name: _logs_of(root, name) for name in same_shape if name != thread_id}
    for digits in range(_SHORTEST_CHECK, _LONGEST_CHECK + 1):
        marks = [[ts, check if is_random else check[:digits]] for ts, check, is_random in first_events]
        if not any(_matches_a_mark(other, its_logs, marks) for other, its_logs in others.items()):
            break
    return marks


def unreadable(root: Root) -> list[str]:
    """The paths of the tombstones that cannot be parsed, for `doctor`."""
    listed = sorted(name for name in files.names_in(folder(root)) if name.endswith(".json"))
    return [f"{folder(root)}/{name}" for name in listed if _marks_in(root, name) is None]


def folder(root: Root) -> str:
    return os.path.join(root.path, "tombstones")


def _shape(thread_id: str) -> str:
    """What a tombstone's name may tell of an id without giving away its words: its suffix, and its stem's length."""
    stem = names.stem(thread_id)
    return f"{thread_id[len(stem) + 1 :] or 'named'}-{len(composed(stem))}"


def composed(name: str) -> str:
    """The name in Unicode's composed form, since macOS can hand a name back with its accents apart."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def _logs_of(root: Root, thread_id: str) -> list[Log]:
    path = f"{root.threads}/{thread_id}"
    return logs.read_all(path, logs.signature(path), partly=True)


def _first_events(thread_id: str, its_logs: list[Log]) -> list[tuple[str, str, bool]]:
    """For each log's first event: its time, a digest of its id with the thread's, and whether its id is random."""
    first = {(log.events[0]["ts"], log.events[0]["id"]) for log in its_logs if log.events}
    name = composed(thread_id)
    return sorted((ts, digest([name, event_id]), ids.is_event_id(event_id)) for ts, event_id in first)


def _matches_a_mark(thread_id: str, its_logs: list[Log], marks: list[list[str]]) -> bool:
    """True if any of the logs begins with an event that one of a tombstone's marks describes."""
    return any(
        ts == marked_ts and check.startswith(marked_check)
        for ts, check, _ in _first_events(thread_id, its_logs)
        for marked_ts, marked_check in marks
    )


def _marks_in(root: Root, name: str) -> list[list[str]] | None:
    """The marks in one tombstone's file. None when it cannot be parsed."""
    try:
        tombstone = json.loads(decode_file(files.read(f"{folder(root)}/{name}")))
        return [[str(ts), str(check)] for ts, check in tombstone["logs"]]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
