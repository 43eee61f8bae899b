"""Reads local resources for their summaries: from end to end, but within a fixed size."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from threadline.clients import registry
from threadline.clients.steps import AgentMessage, FileEdit, UserMessage
from threadline.features.share import summaries
from threadline.git.place import locate
from threadline.system import files
from threadline.text import resources, urls
from threadline.text.strings import count, decode, decode_file, wide_encoding

if TYPE_CHECKING:
    from threadline.sessions.context import Context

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


def read_transcript(ctx: Context, path: str, period: tuple[str, str], withheld: set[str]) -> Reading:
    """Requests and replies in the period; never tool output, nor a turn that touched what is withheld or private."""
    reading, edits = Reading(), []
    turns: list[list[str]] = [[]]
    tainted: set[int] = set()
    folders = set()
    try:
        for number, window in enumerate(_windows(path, _TRANSCRIPT_BYTES)):
            if number:  # what this turn touched before the sample began is not known
                tainted.add(len(turns))
                turns.append([])
            lines = decode(window).split("\n")
            sample = registry.history().steps_in_sample(line * (len(line) <= _LONGEST_RECORD) for line in lines)
            for line, steps in zip(lines, sample, strict=True):
                folders |= {step.folder for step in steps if step.folder}
                edits += [step.path for step in steps if isinstance(step, FileEdit)]
                turns += [[]] if any(isinstance(step, UserMessage) for step in steps) else []
                said = [step.text[:_LONGEST_TEXT] for step in steps if isinstance(step, UserMessage | AgentMessage)]
                if (
                    any(name in line for name in withheld)
                    or _uses_messaging(line)
                    or any(map(_names_a_private_page, said))
                ):
                    tainted.add(len(turns) - 1)
                if period[0] <= (steps[0].time or period[0]) <= period[1]:
                    turns[-1] += said
    except OSError:
        return reading
    visited = {ctx.root_of(locate(folder)) for folder in folders}
    if not visited <= {ctx.root, ctx.roots.default}:  # its words belong to another root too
        return reading
    reading.texts = [text for at, turn in enumerate(turns) if at not in tainted for text in turn]
    reading.edits = list(dict.fromkeys(edits))
    if any(ctx.root_of(locate(os.path.dirname(each))) not in (ctx.root, ctx.roots.default) for each in reading.edits):
        return Reading()
    return reading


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
