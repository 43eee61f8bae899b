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

_SHORTEST_CHECK = 2  # hex digits


class Tombstones:
    """A root's tombstones as they were when this was made. With none, that costs one system call."""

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
        return bool(self._by_shape) and _shape(thread_id) in self._by_shape

    def hide(self, thread_id: str) -> bool:
        """Whether this folder is a copy of a removed thread."""
        if not self.might_hide(thread_id):
            return False
        if thread_id not in self._answers:
            read = _logs_of(self._root, thread_id)
            marks = [mark for name in self._by_shape[_shape(thread_id)] for mark in _read(self._root, name) or ()]
            # What another machine added while offline shares no event with the tombstone, but it has no `open`.
            opened = any(event["type"] == "open" for log in read for event in log.events)
            leftover = bool(read) and names.stem(thread_id) != thread_id and not opened
            self._answers[thread_id] = leftover or _bears(thread_id, read, marks)
        return self._answers[thread_id]


def leave(root: Root, thread_id: str, reason: str) -> None:
    """Hide the thread for good, durably. `reason` is `redact` or `move`."""
    read = _logs_of(root, thread_id)
    alike = [each for each in files.names_in(root.threads) if each != thread_id and _shape(each) == _shape(thread_id)]
    others = {each: _logs_of(root, each) for each in alike}
    for digits in range(_SHORTEST_CHECK, 13):
        marks = [[ts, check if random else check[:digits]] for ts, check, random in _first_events(thread_id, read)]
        if not any(_bears(other, its_logs, marks) for other, its_logs in others.items()):
            break
    tombstone = {"v": VERSION, "ts": clock.now(), "type": reason, "logs": marks}
    path = f"{folder(root)}/{_shape(thread_id)}_{ids.random_text(8)}.json"
    files.replace(path, encode(tombstone), durable=True)
    files.sync_folder(root.path)


def unreadable(root: Root) -> list[str]:
    listed = sorted(name for name in files.names_in(folder(root)) if name.endswith(".json"))
    return [f"{folder(root)}/{name}" for name in listed if _read(root, name) is None]


def folder(root: Root) -> str:
    return os.path.join(root.path, "tombstones")


def _shape(thread_id: str) -> str:
    stem = names.stem(thread_id)
    return f"{thread_id[len(stem) + 1 :] or 'named'}-{len(_composed(stem))}"


def _composed(name: str) -> str:
    """The same on every machine: macOS can hand a name back with its accents apart."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def _logs_of(root: Root, thread_id: str) -> list[Log]:
    path = f"{root.threads}/{thread_id}"
    return logs.read_all(path, logs.signature(path), partly=True)


def _first_events(thread_id: str, read: list[Log]) -> list[tuple[str, str, bool]]:
    """Each log's first event: its time, its check, and whether its id is a random one."""
    first = {(log.events[0]["ts"], log.events[0]["id"]) for log in read if log.events}
    return sorted((ts, digest([_composed(thread_id), own]), ids.is_event_id(own)) for ts, own in first)


def _bears(thread_id: str, read: list[Log], marks: list[list[str]]) -> bool:
    return any(
        ts == marked and check.startswith(start)
        for ts, check, _ in _first_events(thread_id, read)
        for marked, start in marks
    )


def _read(root: Root, name: str) -> list[list[str]] | None:
    try:
        return [
            [str(ts), str(check)] for ts, check in json.loads(decode_file(files.read(f"{folder(root)}/{name}")))["logs"]
        ]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
