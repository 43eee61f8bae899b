"""Reads a transcript into steps. Most of its lines cannot matter, and are passed over unparsed."""

from __future__ import annotations

from collections.abc import Callable
from typing import BinaryIO

from threadline.clients import lines
from threadline.clients.claude import records
from threadline.clients.claude.tools import EDIT_TOOLS, REJECTION
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, LineReading, LineTranscript, despite_shape
from threadline.clients.steps import (
    AgentMessage,
    Command,
    Continues,
    FileEdit,
    Linked,
    Moved,
    PathSeen,
    Rewound,
    RootSeen,
    Step,
    Titled,
    TodosChanged,
    ToolCalls,
    UserMessage,
)
from threadline.text import times

_HEAD = 1000  # a record says what it is within this many bytes
_STRETCH = 128 << 10  # nothing is held back from one such stretch of the file to the next, so a piece can end there
_MOST_LINKS = 50  # from a request up to the message before it
# It is no matter which of them came first.
_BESIDE_THE_WORDS = (FileEdit, Command, PathSeen, RootSeen, TodosChanged, Titled, Linked)


def _spellings(pattern: str, *values: str) -> tuple[bytes, ...]:
    return tuple(pattern.format(gap, value).encode() for value in values for gap in ("", " "))


# A quote inside a JSON string is escaped, so these match only a record's own structure.
_WANTED_TYPES = _spellings('{{"type":{}"{}"', "user", "assistant", "system", "attachment", "pr-link", *records.TITLES)
_ASSISTANT = _spellings('"role":{}"{}"', "assistant")
_ATTACHED = _spellings('"type":{}"{}"', *records.ATTACHED)
_RESULT = (
    *_spellings('"role":{0}"user",{0}"content":{0}[{{"{1}"', "tool_use_id"),
    *_spellings('"role":{0}"user",{0}"content":{0}[{{"type":{0}"{1}"', "tool_result"),
)
_REJECTION = REJECTION.encode()
_NOWHERE = b"\n\n"  # no line holds it


class ClaudeTranscript(LineTranscript):
    """`seen` holds the records read so far in any file, each with its session, since a fork copies them."""

    def __init__(
        self,
        path: str,
        session_id: str = "",
        *,
        seen: dict[str, str] | None = None,
        parse: Callable[[bytes], Json | None] = records.parse,
    ) -> None:
        super().__init__(path, lambda file, cursor: _Reading(self, file, cursor))
        self.session_id = session_id
        self.seen = seen
        self.parse = parse


class _Reading(LineReading):
    def __init__(self, transcript: ClaudeTranscript, file: BinaryIO, cursor: Cursor) -> None:
        super().__init__(file, cursor)
        self.transcript, self.parse = transcript, transcript.parse
        self.records = records.Records(self.cursor, self._record_of_call)
        self._stretch = self.position // _STRETCH
        self._where = _NOWHERE  # the folder and branch, as the last parsed line spells them
        self._copying = False  # the last parsed message was not this session's, or not new
        self._words = b""  # the last line with the agent's words, parsed only if it stays the last
        self._calls_before = self._calls_after = 0  # tool calls, on either side of those words
        self._tail: list[bytes] = []  # what was passed over since the agent last began a message
        self._in_results = False
        despite_shape(self._recall_calls)

    def take(self, line: bytes) -> None:
        if self.position // _STRETCH != self._stretch:
            self._begin_stretch()
        if not self._passes_over(line):
            self._take(line)

    def begins_turn(self, line: bytes) -> bool:
        record = self.parse(line) or {}
        if record.get("type") != "user" or self._is_hidden(record, times.read_logged(record.get("timestamp")) or ""):
            return False
        return any(isinstance(step, UserMessage) for step in records.Records({}).steps_of(record))

    def can_pause_before(self, line: bytes) -> bool:
        return self.position // _STRETCH != self._stretch

    def _begin_stretch(self) -> None:
        """Go on as a new read would."""
        tail = self._tail
        self._flush()
        self._stretch, self._where, self._tail = self.position // _STRETCH, _NOWHERE, tail

    def _recall_calls(self) -> None:
        """The cursor keeps only where the calls that had no result are."""
        waiting = self.cursor.get("calls", {})
        for position in dict.fromkeys(waiting.values()):
            record = self.parse(lines.line_at(self.file, position)) or {}
            self.records.steps_of(record, times.read_logged(record.get("timestamp")) or "", position)
        self.records.calls = {call_id: call for call_id, call in self.records.calls.items() if call_id in waiting}

    def _passes_over(self, line: bytes) -> bool:
        """Whether all that the line tells has been noted. One that is not recognised is parsed."""
        if line.startswith(b'{"type":') and not line.startswith(_WANTED_TYPES):
            return True
        role = line.find(b'"role":', 0, _HEAD)
        if role < 0 or line.find(b'"progress"', 0, role) >= 0:
            head = line[:_HEAD]
            is_bookkeeping = b'"progress"' in head or b'"attachment"' in head or b'"system"' in head
            if any(kind in head for kind in _ATTACHED):
                return False
            return is_bookkeeping and b'"queued_command"' not in head and b'"away_summary"' not in head
        where = self._where
        if not (line.endswith(where, 0, -2) or line.rfind(where, -_HEAD) >= 0 or line.find(where, 0, _HEAD) >= 0):
            return False
        if line.startswith(_ASSISTANT, role):
            return self._passes_over_message(line, role)
        return line.startswith(_RESULT, role) and self._passes_over_result(line, role)

    def _passes_over_message(self, line: bytes, role: int) -> bool:
        if line.find(b'"name":', role) >= 0:
            return False
        if line.find(b'"text":', role) >= 0:
            if line.find(b"true", 0, role) >= 0 or line.find(b'"<synthetic>"', 0, _HEAD) >= 0:
                return False  # it may be a subagent's, or the client's
            self._note_words(line)
        if self._in_results:
            self._tail, self._in_results = [], False
        self._tail.append(line)
        return True

    def _passes_over_result(self, line: bytes, role: int) -> bool:
        self._in_results = True
        if calls := self.records.calls:
            end = line.find(b'"toolUseResult"')  # an edit's result goes on with the whole file
            own = [each for each in calls if line.find(each.encode(errors="replace"), role, end) >= 0]
            if own:
                is_plain = line.find(b'"is_error"', role, end) < 0 and line.find(b"true", 0, role) < 0
                if own[1:] or calls[own[0]].tool not in EDIT_TOOLS or not is_plain:
                    return False
                self._add(self.records.steps_of(_plain_result(own[0])))
        if line.find(_REJECTION, role, role + 200) >= 0:
            return False
        self._tail.append(line)
        return True

    def _take(self, line: bytes) -> None:
        if (record := self.parse(line)) is None:
            return
        kind, time = record.get("type"), times.read_logged(record.get("timestamp")) or ""
        if kind in ("user", "assistant"):
            self._take_message(record, line, time)
        elif kind == "summary" and "leafUuid" in record:  # older clients put other conversations' titles here too
            if lines.line_before(self.file, self.position, "uuid", str(record["leafUuid"]))[0]:
                self._add(self.records.steps_of(record))
        elif not self._is_copy(record, time):
            self._add(self.records.steps_of(record) + self._seen_in(record))

    def _seen_in(self, record: Json) -> list[Step]:
        return despite_shape(records.seen_in, record, self.folder) or []

    def _take_message(self, record: Json, line: bytes, time: str) -> None:
        self._follow(record, line, time)
        is_copy = self._is_copy(record, time)
        if self._copying and not is_copy:
            self._flush()  # the words that were held back may be the last of the copies
        self._copying = is_copy
        if self._copying:
            self._words, self._calls_before, self._calls_after, self._tail = b"", 0, 0, []
            return
        steps = self.records.steps_of(record, time, self.position) + self._seen_in(record)
        if record.get("isSidechain"):
            steps = [step for step in steps if isinstance(step, FileEdit | Command | PathSeen | RootSeen)]
            for step in steps:
                step.by_subagent = True
        elif record["type"] == "assistant":
            if records.words_of(record):
                self._note_words(line)
            self._calls_after += len(records.blocks_of(record, "tool_use"))
        elif any(isinstance(step, UserMessage) for step in steps):
            steps = [*self._rewind(record), *steps]
            self._where = _place_as_spelled_in(line)  # as a read that begins here would
        self._add(steps, time)
        if record["type"] == "user" and self._tail:
            self._tail.append(line)

    def _follow(self, record: Json, line: bytes, time: str) -> None:
        folder, branch = record.get("cwd"), record.get("gitBranch")
        if not isinstance(folder, str) or not folder.startswith("/") or "\0" in folder:
            return
        branch = branch if isinstance(branch, str) and "\0" not in branch and branch != "HEAD" else ""
        if moved := folder != self.folder or branch != self.branch:
            self._flush()
            self.folder, self.branch = folder, branch
            self.steps.append(Moved().at(time, folder, branch, self.position))
        if moved or self._where is _NOWHERE:
            self._where = _place_as_spelled_in(line)

    def _is_hidden(self, record: Json, time: str) -> bool:
        """Whether the cursor hides the record, as too old or as another session's."""
        if time and time <= self.cursor.get("after", ""):
            return True
        own = self.cursor.get("own")
        return own is not None and ("forkedFrom" in record or record.get("sessionId", own) != own)

    def _is_copy(self, record: Json, time: str) -> bool:
        cursor, seen = self.cursor, self.transcript.seen
        if self._is_hidden(record, time):
            return True
        if seen is None or not isinstance(uuid := record.get("uuid"), str):
            return False
        key, own = f"{uuid} {time}", self.transcript.session_id
        if key not in seen:
            seen[key] = own
            return False
        if seen[key] not in (own, cursor.get("origin")):
            cursor["origin"] = seen[key]
            self.steps.append(Continues(seen[key]).at("", self.folder, self.branch, self.position))
        return True

    def _rewind(self, request: Json) -> list[Step]:
        """A request that follows from before the last one takes the place of that, and of all between."""
        cursor, record, position = self.cursor, request, self.position
        last, cursor["request_at"] = cursor.get("request_at"), position
        parent = request.get("parentUuid", False)
        if last is None:
            cursor["first_parent"] = parent
            return []
        if parent is not False and parent == cursor.get("first_parent"):
            return [Rewound("")]
        for _ in range(_MOST_LINKS):
            if not isinstance(parent, str):
                break
            line, position = lines.line_before(self.file, position, "uuid", parent)
            if position >= last and line.find(b'"role":', 0, _HEAD) >= 0 and b'"progress"' not in line[:_HEAD]:
                break
            record = self.parse(line) or {}
            if record.get("type") in ("user", "assistant"):
                time = times.read_logged(record.get("timestamp"))
                return [Rewound(time)] if time and position < last else []
            parent = record.get("parentUuid")
        return []

    def _record_of_call(self, call_id: str) -> Json | None:
        return self.parse(lines.line_before(self.file, self.position, "id", call_id)[0])

    def _note_words(self, line: bytes) -> None:
        self._words, self._calls_before, self._calls_after = line, self._calls_before + self._calls_after, 0

    def _add(self, steps: list[Step], time: str = "") -> None:
        if not all(isinstance(step, _BESIDE_THE_WORDS) for step in steps):
            self._flush()
        self.time = max(self.time, time)
        self.steps += [step.at(time or self.time, self.folder, self.branch, self.position) for step in steps]

    def _flush(self) -> None:
        """Report the words and the calls that have been held back."""
        steps: list[Step] = [ToolCalls(self._calls_before)] if self._calls_before else []
        last = None
        for line in dict.fromkeys(filter(None, (self._words, *self._tail[-1:]))):
            last = self.parse(line) or {}
            time = times.read_logged(last.get("timestamp")) or ""
            if self._copying and self._is_copy(last, time):
                steps, self._calls_after = [], 0
                continue
            self.time = max(self.time, time)
            if self.transcript.seen is not None:
                self.transcript.seen[f"{last.get('uuid')} {time}"] = self.transcript.session_id
            steps += [AgentMessage(words)] if line is self._words and (words := records.words_of(last)) else []
        steps += [ToolCalls(self._calls_after)] if self._calls_after else []
        self.steps += [step.at(self.time, self.folder, self.branch, self.position) for step in steps]
        self._words, self._calls_before, self._calls_after, self._tail = b"", 0, 0, []

    def pause(self) -> None:
        self._flush()
        self.cursor["calls"] = {call_id: call.position for call_id, call in self.records.calls.items()}
        self.cursor["needs"] = min(self.cursor["calls"].values(), default=None)

    def add_unfinished(self) -> None:
        self._add(self.records.unfinished())


def _place_as_spelled_in(line: bytes) -> bytes:
    """The part of a line that names its folder and branch."""
    start = line.rfind(b'"cwd":')
    if start < 0:
        return _NOWHERE
    last_name = max(start, line.find(b'"gitBranch":', start, start + _HEAD))
    opening_quote = line.find(b'"', line.find(b":", last_name))
    return line[start : line.find(b'"', opening_quote + 1) + 1]


def _plain_result(call_id: str) -> Json:
    return {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": call_id}]}}
