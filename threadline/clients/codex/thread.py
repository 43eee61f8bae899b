"""Reads a thread's rollouts as one transcript.

After a revert the old file stays as it is, and the new one's `history_base` says how much of it still holds.
A position is a file's number times `_SPAN`, plus the offset in that file.
"""

from __future__ import annotations

import os
from functools import cached_property, partial

from threadline.clients import lines, reading
from threadline.clients.codex import files
from threadline.clients.codex.rollout import RolloutReading
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, LineTranscript
from threadline.clients.steps import Command, Continues, FileEdit, Moved, PathSeen, Rewound, RootSeen, Step
from threadline.text import times

_SPAN = 10**11
_LONGEST_HEADING = 1 << 20
_KEPT_BETWEEN_FILES = ("time", "place", "after", "records", "misread", "goal", "behind")


def heading_of(path: str) -> Json:
    """A rollout's first record, as one object. It is empty if the file cannot be read."""
    try:
        with files.open_rollout(path, _LONGEST_HEADING) as file:
            record = reading.parsed(lines.line_at(file, 0))
    except OSError:
        return {}
    payload = record.get("payload")
    return record | payload if isinstance(payload, dict) else record


class ThreadTranscript:
    """`paths` are all the thread's files. `seen` is as for `RolloutReading`."""

    def __init__(self, paths: list[str], seen: dict[str, str] | None = None) -> None:
        self.paths = sorted(paths, key=_order) if len(paths) > 1 else paths
        self.reading = partial(RolloutReading, seen=seen)

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        number, offset = divmod(cursor.get("offset", 0), _SPAN)
        if number >= len(self.paths):  # a file is gone, so only the times can tell what is new
            number, offset, cursor = 0, 0, {"after": cursor.get("time", "")}
        cursor = cursor | {"offset": offset}
        steps: list[Step] = []
        while True:
            start = number * _SPAN
            ends_here = until is not None and until < start + _SPAN
            more, cursor = self._read_file(number, cursor, until - start if until is not None and ends_here else None)
            steps += more
            if ends_here or cursor["behind"] or number + 1 == len(self.paths):
                return steps, cursor | {"offset": start + cursor["offset"]}
            number += 1
            cursor = {name: cursor[name] for name in _KEPT_BETWEEN_FILES if name in cursor}

    def proof(self, position: int) -> str:
        number, offset = divmod(position, _SPAN)
        if number >= len(self.paths):
            return ""
        with files.open_rollout(self.paths[number]) as file:
            return lines.proof(file, offset)

    def _read_file(self, number: int, cursor: Cursor, until: int | None) -> tuple[list[Step], Cursor]:
        path = self.paths[number]
        began = cursor.get("offset", 0)
        steps, after = LineTranscript(path, self.reading, files.open_rollout).read(cursor, until)
        if number + 1 < len(self.paths):
            kept_to = self._kept_to.get(path, 0)
            steps = [step for step in steps if step.position < kept_to or _outlasts_a_revert(step)]
        if number and not began and after["offset"]:
            steps[:0] = self._revert_before(path, cursor.get("place", ("", "")))
        for step in steps:
            step.position += number * _SPAN
        return steps, after

    @cached_property
    def _kept_to(self) -> dict[str, int]:
        """For each earlier file on the line that the conversation followed, the offset at which it left that file."""
        kept_to: dict[str, int] = {}
        path, offset = self._base_of(self.paths[-1])
        while path and path not in kept_to:
            kept_to[path] = offset
            path, offset = self._base_of(path)
        return kept_to

    def _base_of(self, path: str) -> tuple[str, int]:
        """The file that this one goes on from, and the offset there. There is none if every turn was taken back."""
        base = heading_of(path).get("history_base")
        if isinstance(base, dict) and isinstance(base.get("end_byte_offset"), int):
            for earlier in self.paths:
                if files.rollout_id(earlier) == base.get("thread_id"):
                    return earlier, base["end_byte_offset"]
        return "", 0

    def _revert_before(self, path: str, place: tuple[str, str]) -> list[Step]:
        """The step that takes back what was read before the revert was known."""
        base, offset = self._base_of(path)
        back_to = _time_of(self.paths[0])
        if base:
            with files.open_rollout(base) as file:
                last_kept = reading.parsed(lines.line_ending_at(file, min(offset, file.seek(0, os.SEEK_END))))
            back_to = times.read_logged(last_kept.get("timestamp")) or _time_of(path)
        return [Rewound(back_to).at(_time_of(path), *place)]


def _order(path: str) -> tuple[bool, str, str]:
    return files.follows_a_revert(path), _time_of(path), os.path.basename(path)


def _time_of(path: str) -> str:
    return times.read_logged(heading_of(path).get("timestamp")) or ""


def _outlasts_a_revert(step: Step) -> bool:
    """A revert takes back words, and leaves the files and the commits as they are."""
    if isinstance(step, Command):
        return "commit" in step.line
    return isinstance(step, FileEdit | PathSeen | RootSeen | Moved | Continues)
