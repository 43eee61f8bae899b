"""What a transcript's line shows without being parsed. Most lines cannot matter, and some hold whole files.

A quote inside a JSON string is escaped, so a pattern with quotes matches only a record's own structure.
Whenever a line is not recognised here, it is parsed.
"""

import re

from threadline.clients.claude import records
from threadline.clients.claude.tools import REJECTION

NOWHERE = b"\n\n"  # no line holds it
_HEAD = 1000  # a record says what it is within this many bytes


def _spellings(pattern: str, *values: str) -> tuple[bytes, ...]:
    """Each value in the pattern, with and without a space after a colon."""
    return tuple(pattern.format(gap, value).encode() for value in values for gap in ("", " "))


_WANTED_TYPES = _spellings('{{"type":{}"{}"', "user", "assistant", "system", "attachment", "pr-link", *records.TITLES)
_ASSISTANT = _spellings('"role":{}"{}"', "assistant")
_RESULT = (
    *_spellings('"role":{0}"user",{0}"content":{0}[{{"{1}"', "tool_use_id"),
    *_spellings('"role":{0}"user",{0}"content":{0}[{{"type":{0}"{1}"', "tool_result"),
)
_PROGRESS = re.compile(rb'"type": ?"progress"')
_NOTICE = re.compile(rb'"type": ?"(?:progress|attachment|system)"|"attachment": ?\{')
_WANTED_NOTICE = re.compile(rf'type": ?"(?:queued_command|away_summary|{"|".join(records.ATTACHED)})"'.encode())
_REJECTION = REJECTION.encode()


def role_at(line: bytes) -> int:
    """Where the line's message names its role, or -1 when it has none. A progress record only quotes a message."""
    role = line.find(b'"role":', 0, _HEAD)
    if role < 0 or _PROGRESS.search(line, 0, role):
        return -1
    return role


def is_bookkeeping(line: bytes) -> bool:
    """Whether a line with no message gives no step."""
    if line.startswith(b'{"type":') and not line.startswith(_WANTED_TYPES):
        return True
    return bool(_NOTICE.search(line, 0, _HEAD)) and not _WANTED_NOTICE.search(line, 0, _HEAD)


def place_in(line: bytes) -> bytes:
    """The part of a line that names its folder and branch."""
    start = line.rfind(b'"cwd":')
    if start < 0:
        return NOWHERE
    last_name = max(start, line.find(b'"gitBranch":', start, start + _HEAD))
    opening_quote = line.find(b'"', line.find(b":", last_name))
    return line[start : line.find(b'"', opening_quote + 1) + 1]


def has_place(line: bytes, place: bytes) -> bool:
    """Newer clients write the place last, and older ones first."""
    return line.endswith(place, 0, -2) or line.rfind(place, -_HEAD) >= 0 or line.find(place, 0, _HEAD) >= 0


def is_agent_without_calls(line: bytes, role: int) -> bool:
    """Either of a call's keys will have it parsed, so that a change to the other is noticed."""
    return line.startswith(_ASSISTANT, role) and line.find(b'"name":', role) < 0 and line.find(b'"input":', role) < 0


def has_text(line: bytes, role: int) -> bool:
    return line.find(b'"text":', role) >= 0


def may_be_anothers(line: bytes, role: int) -> bool:
    """Whether a flag or the model's name may make it a subagent's message, or the client's."""
    return line.find(b"true", 0, role) >= 0 or line.find(b'"<synthetic>"', 0, _HEAD) >= 0


def is_result(line: bytes, role: int) -> bool:
    """Whether it is the result of tool calls that the person did not refuse."""
    return line.startswith(_RESULT, role) and line.find(_REJECTION, role, role + 200) < 0


def result_in(line: bytes, role: int) -> bytes:
    """The result as the model saw it. After that, an edit's record goes on with the whole file."""
    return line[role : line.find(b'"toolUseResult"', role)]
