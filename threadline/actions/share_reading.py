"""Reads local resources for their summaries: from end to end, but within a fixed size."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from threadline.clients.claude.records import Records, words_of
from threadline.clients.steps import FileEdit, UserMessage
from threadline.git.place import locate
from threadline.model import resources, summaries, times, urls
from threadline.model.text import count, decode, decode_file, wide_encoding
from threadline.system import files

if TYPE_CHECKING:
    from threadline.actions.call import Call

_WINDOWS = 64
_FILE_BYTES, _TRANSCRIPT_BYTES = 2 << 20, 32 << 20
_LONGEST_RECORD, _LONGEST_TEXT = 256 << 10, 8000
# What an agent says after using one of these tools may repeat a private message.
_MESSAGING = ("slack", "discord", "teams", "mail", "outlook", "message", "chat", "whatsapp", "telegram")


@dataclass
class Reading:
    """`remark` is what to say when the texts give no summary."""

    texts: list[str] = field(default_factory=list)
    remark: str = ""
    edits: list[str] = field(default_factory=list)


def read_file(path: str) -> Reading:
    if any(map(summaries.is_credentials_name, (path, os.path.realpath(path)))):
        return Reading(remark="Not summarised: it may hold credentials.")
    try:
        if os.path.isdir(path):
            return Reading(remark=f"A folder of {count(len(os.listdir(path)), 'item')}.")
        parts, size = list(_windows(path, _FILE_BYTES)), os.path.getsize(path)
    except OSError:
        return Reading(remark="A file that could not be read when this copy was made.")
    start = parts[0][:4096] if parts else b""
    if (b"\0" in start and not (wide_encoding(start) and len(parts) == 1)) or start.startswith(b"%PDF"):
        return Reading(remark=f"A file of {count(size, 'byte')} that is not text.")
    texts = [decode_file(part) for part in parts]
    if any(map(summaries.holds_credentials, texts)):
        return Reading(remark="Not summarised: it may hold credentials.")
    return Reading(texts, f"A text file of {count(size, 'byte')}.")


def read_transcript(call: Call, path: str, period: tuple[str, str], withheld: set[str]) -> Reading:
    """Requests and replies in the period; never tool output, nor a turn that touched what is withheld or private."""
    reading, records, edits = Reading(), Records({}), []
    turns: list[list[str]] = [[]]
    tainted: set[int] = set()
    folders = set()
    try:
        for line in _lines(path):
            if line is None:  # what this turn touched before the sample began is not known
                tainted.add(len(turns))
                turns.append([])
                continue
            record = _record(line)
            if isinstance(folder := record.get("cwd"), str) and "\0" not in folder:
                folders.add(folder)
            steps = [] if record.get("isSidechain") else records.steps_of(record)
            edits += [step.path for step in steps if isinstance(step, FileEdit)]
            requests = [step.text for step in steps if isinstance(step, UserMessage)]
            turns += [[]] if requests else []
            said = [text[:_LONGEST_TEXT] for text in (*requests, words_of(record)) if text]
            if any(name in line for name in withheld) or _uses_messaging(line) or any(map(_names_a_private_page, said)):
                tainted.add(len(turns) - 1)
            if period[0] <= (times.read_logged(record.get("timestamp")) or period[0]) <= period[1]:
                turns[-1] += said
    except OSError:
        return reading
    visited = {call.root_of(locate(folder)) for folder in folders}
    if not visited <= {call.root, call.roots.default}:  # its words belong to another root too
        return reading
    reading.texts = [text for at, turn in enumerate(turns) if at not in tainted for text in turn]
    reading.edits = list(dict.fromkeys(edits))
    if any(
        call.root_of(locate(os.path.dirname(each))) not in (call.root, call.roots.default) for each in reading.edits
    ):
        return Reading()
    return reading


def _lines(path: str) -> Iterator[str | None]:
    """None stands for a part that was skipped."""
    for number, part in enumerate(_windows(path, _TRANSCRIPT_BYTES)):
        yield from [None] if number else []
        yield from decode(part).split("\n")


def _record(line: str) -> dict[str, object]:
    try:
        record = json.loads(line) if len(line) <= _LONGEST_RECORD else None
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _names_a_private_page(text: str) -> bool:
    return any(resources.resource(url).reach == "private" for url in urls.found_in(text))


def _uses_messaging(line: str) -> bool:
    tools = (part[:80].partition('"')[0].lower() for part in line.split('"mcp__')[1:] if '"tool_use"' in line)
    return any(word in tool for tool in tools for word in _MESSAGING)


def _windows(path: str, budget: int) -> Iterator[bytes]:
    """The whole file; or, of a larger one, even samples from its first line to its last."""
    with open(files.open_regular(path), "rb") as file:
        size, width = os.fstat(file.fileno()).st_size, budget // _WINDOWS
        if size <= budget:
            yield file.read(budget)
            return
        for number in range(_WINDOWS):
            file.seek((size - width) * number // (_WINDOWS - 1))
            part = file.read(width)
            part = part.partition(b"\n")[2] if number else part
            yield part.rpartition(b"\n")[0] if number < _WINDOWS - 1 else part
