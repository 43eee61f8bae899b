"""One log file's bytes, read into events and damage."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from operator import itemgetter
from typing import Any

from threadline.events.event import (
    COUNT_FIELDS,
    LINE_LIMIT,
    LIST_FIELDS,
    NEEDS,
    STATUSES,
    TEXT_FIELDS,
    TIME_FIELDS,
    VERSION,
    Event,
    Unreadable,
    digest,
    with_id,
)
from threadline.text import strings, times

WHOLE_FILE_LIMIT = 1 << 20  # below it, an object may span lines
_MOST_DAMAGE = 1000
_BATCH = 2000
_SHALLOW = 256  # a line with no more brackets than this cannot be nested too deeply
_STAMP_WIDTH = len("2026-07-31T18:04:11.204Z")
_STAMP_MARKS = {4: "-", 7: "-", 10: "T", 13: ":", 16: ":", 19: ".", 23: "Z"}


def _refuse_constant(name: str) -> None:
    raise ValueError(f"not JSON: {name}")


_STRICT_JSON = json.JSONDecoder(parse_constant=_refuse_constant)


def _standard_loads(line: bytes) -> Any:
    if b"\\ud" in line or b"\\uD" in line:  # perhaps half a surrogate pair, which json lets through
        raise ValueError
    return _STRICT_JSON.decode(line.decode())


class Log:
    """Feed it the file's bytes in chunks of any size; it holds one chunk and one line at a time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.events: list[Event] = []
        self.damage: list[dict[str, Any]] = []
        self.cuts: list[dict[str, Any]] = []  # what its `redact` lines say
        self.readable = True
        self._lines = 0
        self._seen: dict[str, int] = {}

    def report(self, line: int, problem: str) -> None:
        """Note damage once a line. Line 0 is the file as a whole."""
        if self.damage and self.damage[-1]["line"] == line:
            return
        if len(self.damage) >= _MOST_DAMAGE:
            del self.damage[_MOST_DAMAGE:]
            problem = "the last of more damaged lines than can be listed"
        self.damage.append({"file": strings.valid_unicode(self.name), "line": line, "problem": problem})

    def read(self, chunks: Iterable[bytes], size: int, loads: Callable[[bytes], Any] = _standard_loads) -> Log:
        if size < WHOLE_FILE_LIMIT:
            data = b"".join(chunks)
            if not self._take_clean(data.removesuffix(b"\n").split(b"\n"), loads):
                self._take_loose(data, 1)
            return self
        rest, overlong = b"", False
        for chunk in chunks:
            *lines, rest = (rest + chunk).split(b"\n")
            if overlong and lines:
                overlong, lines = False, lines[1:]
            for start in range(0, len(lines), _BATCH):
                self._take_lines(lines[start : start + _BATCH], loads)
            if overlong or len(rest) > LINE_LIMIT:
                if not overlong:
                    self._take_lines([rest], loads)
                overlong, rest = True, b""
        self._take_lines([rest], loads)
        return self

    def _take_lines(self, lines: list[bytes], loads: Callable[[bytes], Any]) -> None:
        first = self._lines + 1
        self._lines += len(lines)
        if self._take_clean(lines, loads):
            return
        for number, line in enumerate(lines, first):
            if len(line) > LINE_LIMIT:
                self.report(number, "longer than 1 MiB; skipped")
            elif line:
                self._take_loose(line, number)

    def _take_clean(self, lines: list[bytes], loads: Callable[[bytes], Any]) -> bool:
        long_lines = [line for line in lines if len(line) > 2 * _SHALLOW]
        if any(len(line) > LINE_LIMIT or _may_be_too_deep(line) for line in long_lines):
            return False
        try:
            parsed = list(map(loads, lines))
        except (ValueError, RecursionError):
            return False
        if clean := all_clean(parsed):
            self.events += parsed
        return clean

    def _take_loose(self, data: bytes, first_line: int) -> None:
        from threadline.events.loose_json import located, normalise

        problems = list(_stray_bytes(data))
        for line, found, _, _ in located(strings.decode(data).replace("\0", "")):
            try:
                if isinstance(found, str):
                    raise Unreadable(found)
                self._take(normalise(found))
            except Unreadable as cause:
                problems.append((line, str(cause)))
        for line, problem in sorted(problems, key=lambda found: (found[0], found[1].endswith("kept"))):
            self.report(first_line + line, problem)

    def _take(self, event: Event) -> None:
        if str(event["type"]) == "redact" and event.get("v", VERSION) <= VERSION:
            from threadline.events.redactions import read_cut

            self.cuts.append(read_cut(event))
        else:
            self.events.append(self.identified(event))
            if event["type"] == "wait" and (until := event.get("until")) and not times.read_logged(until):
                raise Unreadable(f'"until" is not a clear time: {str(until)[:40]}; the wait was kept')

    def identified(self, event: Event) -> Event:
        """The event with an id. Call it once for each of the file's events, in order."""
        if event.get("id"):
            return event
        # Counting the identical lines before it keeps A, B, A from collapsing into A, B.
        key = digest(event)
        self._seen[key] = self._seen.get(key, 0) + 1
        return with_id(event, digest([key, self._seen[key]]))


def _may_be_too_deep(line: bytes) -> bool:
    """Brackets inside texts, as in quoted code, do not count."""
    if line.count(b"[") + line.count(b"{") <= _SHALLOW:
        return False
    structure = re.sub(rb'"(?:[^"\\]++|\\.)*+"?', b"", line)
    return structure.count(b"[") + structure.count(b"{") > _SHALLOW


def _stray_bytes(data: bytes) -> Iterable[tuple[int, str]]:
    for number, line in enumerate(data.split(b"\n")):
        if b"\0" in line:
            yield number, "holds NUL bytes; the rest was kept"
        elif not line.isascii() and line.decode(errors="ignore").encode() != line:
            yield number, "not UTF-8; read as Windows-1252 and kept"


def all_clean(parsed: list[Any]) -> bool:
    """Whether each is an event with an id that `normalise` would leave. Telling in bulk makes a cold replay fast."""
    if set(map(type, parsed)) - {dict}:
        return False
    by_keys: dict[tuple[str, ...], list[dict[str, Any]]] = defaultdict(list)
    for event in parsed:
        by_keys[tuple(event)].append(event)
    columns: dict[str, list[Any]] = defaultdict(list)
    try:
        for keys, alike in by_keys.items():
            if not _have_what_they_need(alike, keys):
                return False
            for key, values in zip(keys, zip(*map(dict.values, alike), strict=True), strict=True):
                columns[key] += values
        return all(_column_is_clean(key, column) for key, column in columns.items())
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _have_what_they_need(alike: list[dict[str, Any]], keys: tuple[str, ...]) -> bool:
    """Of events with the same keys: whether those are enough for each one's type."""
    kinds = set(map(itemgetter("type"), alike))
    needed = {"id", "ts"}.union(*(NEEDS.get(kind, ()) for kind in kinds))
    if "status" in kinds and not all(event.get("value") in STATUSES for event in alike):
        return False
    return needed.issubset(keys)


def _column_is_clean(key: str, column: list[Any]) -> bool:
    """Joining is the quickest test for text: it raises TypeError at anything else."""
    if key != key.strip().lower():
        return False
    if key == "id":
        return bool("".join(column)) and all(column)
    if key == "by":
        return all(by == by.lower() for by in set(column))
    if key == "type":
        return all(kind == kind.strip().lower() and kind not in ("", "redact") for kind in set(column))
    if key in TIME_FIELDS:
        return _are_stamps(column)
    if key in COUNT_FIELDS:
        return set(map(type, column)) == {int}
    if key in LIST_FIELDS:
        "".join(chain.from_iterable(column))
        return set(map(type, column)) == {list}
    if key in TEXT_FIELDS:
        "".join(column)
        return True
    return None not in column


def _are_stamps(stamps: list[str]) -> bool:
    joined = "".join(stamps)
    return (
        all(map(times.parse, stamps))
        and all(joined[at::_STAMP_WIDTH] == mark * len(stamps) for at, mark in _STAMP_MARKS.items())
        and max(stamps) < "9999"
    )
