"""Reads a session's transcript from where the last read stopped."""

from __future__ import annotations

import os
import zlib

from threadline.claude.records import Span
from threadline.model import quick_json, times
from threadline.system import clock, files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

LINE_LIMIT = 16 << 20
_LONG_LINE = 16 << 10
_PROOF = 256  # this many bytes before the offset prove that it is still the same file
_TIME_TO_RECORD = 0.9


def find(session_id: str, *known: str) -> str | None:
    """The transcript: where it was said to be, or else under any project, since the client moves them."""
    for path in known:
        if path and os.path.isfile(path):
            return path
    projects = os.path.join(paths.claude_home(), "projects")
    found = [
        path for name in files.names_in(projects) if os.path.isfile(path := f"{projects}/{name}/{session_id}.jsonl")
    ]
    return max(found, key=os.path.getmtime, default=None)


def read_on(path: str, cursor: dict[str, Any]) -> Span:
    """What is new since `cursor`, which is plain data and moves on.

    Its `offset` and `proof` say where to go on, `time` is the last record's, `after` hides older records,
    `own` hides those of other sessions, and `behind` is set when a hook had to stop early.
    """
    span = Span(cursor)
    with open(files.open_regular(path), "rb") as file:
        offset = cursor.get("offset", 0)
        if offset and _proof(file, offset) != cursor.get("proof"):
            offset, cursor["after"] = 0, cursor.get("time", "")  # it was rewritten; only the times can tell
        file.seek(offset)
        cursor["behind"] = False
        for line, end in lines(file):
            offset = end
            if record := _record(line, span):
                _take(span, record, cursor)
            if clock.time_left() < _TIME_TO_RECORD:
                cursor["behind"] = True
                break
        cursor |= {"offset": offset, "proof": _proof(file, offset)}
    cursor["time"] = max(cursor.get("time", ""), span.last_time)
    return span


def lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each whole line, with the offset after it. One over the limit comes empty; half a line waits."""
    offset, overlong = file.tell(), False
    while line := file.readline(1 << 20 if overlong else LINE_LIMIT):
        offset += len(line)
        if line.endswith(b"\n"):
            yield b"" if overlong else line, offset
            overlong = False
        elif len(line) == LINE_LIMIT or overlong:
            overlong = True
        else:
            return
        del line


def from_bookmark(text: str) -> dict[str, Any]:
    """The cursor from a `detach` event's `read_to`, so that a resumed session goes on from there."""
    offset, proof, time = [*text.split(" "), "", ""][:3]
    return {"offset": int(offset), "proof": proof, "time": time} if offset.isdecimal() and len(offset) < 16 else {}


def bookmark(path: str, offset: int, time: str) -> str:
    """The `read_to` of a read that stopped at `offset`, after a record of that time."""
    with open(files.open_regular(path), "rb", buffering=0) as file:
        return f"{offset} {_proof(file, offset)} {time}"


def parse(line: bytes) -> dict[str, Any] | None:
    """The line's record, despite bad bytes, or half of another record before it."""
    text = line.decode(errors="replace").lstrip("\ufeff\0")
    for start in dict.fromkeys((0, max(0, text.rfind('{"parentUuid"')))):
        try:
            record = quick_json.loads(text[start:])
        except (ValueError, RecursionError):
            continue
        return record if isinstance(record, dict) else None
    return None


def _proof(file: BinaryIO, offset: int) -> str:
    start = max(0, offset - _PROOF)
    return f"{zlib.crc32(os.pread(file.fileno(), offset - start, start)):x}"


def _record(line: bytes, span: Span) -> dict[str, Any] | None:
    if len(line) > _LONG_LINE:  # nearly always a tool's output, which is not worth parsing
        start = line[:2048]
        is_result = b'"tool_use_id"' in start and not span.needs_result(line)
        if is_result or (b'"message"' not in start and b'"message"' not in line):
            return None
    return parse(line)


def _take(span: Span, record: dict[str, Any], cursor: dict[str, Any]) -> None:
    if isinstance(folder := record.get("cwd"), str) and "\0" not in folder:
        span.folders.add(folder)
    time = record.get("type") in ("user", "assistant") and times.read_logged(record.get("timestamp"))
    is_copy = "forkedFrom" in record or record.get("sessionId", cursor.get("own")) != cursor.get("own")
    if (time and time <= cursor.get("after", "")) or (is_copy and "own" in cursor):
        return
    span.last_time = max(span.last_time, time or "")
    span.take(record)
