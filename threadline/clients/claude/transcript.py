"""Reads a transcript into steps.

Of what the agent says between two other steps, only its last words are wanted. So they are held back, unparsed,
until something else happens.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import BinaryIO

from threadline.clients import lines
from threadline.clients.claude import records, unparsed
from threadline.clients.claude.rewinds import Rewinds
from threadline.clients.claude.tools import EDIT_TOOLS
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, LineReading, LineTranscript, despite_shape
from threadline.clients.steps import (
    AgentMessage,
    Command,
    Continues,
    FileEdit,
    Linked,
    Messaging,
    Moved,
    PathSeen,
    RootSeen,
    Step,
    Titled,
    TodosChanged,
    ToolCalls,
    UserMessage,
)

_STRETCH = 128 << 10  # nothing is held back from one such stretch of the file to the next, so a piece can end there
# These need not wait for the words that are held back: it is no matter which came first.
_BESIDE_THE_WORDS = (FileEdit, Command, PathSeen, RootSeen, Messaging, TodosChanged, Titled, Linked)
_KEPT_OF_A_SUBAGENT = (FileEdit, Command, PathSeen, RootSeen, Messaging)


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


class _HeldBack:
    """The agent's last words and the tool calls around them, which are no steps yet."""

    words = b""
    calls_before = 0
    calls_after = 0
    last_unparsed = b""  # the latest message, if it was passed over; it tells the time

    def replace_words(self, line: bytes) -> None:
        self.words = line
        self.calls_before += self.calls_after
        self.calls_after = 0


class _Reading(LineReading):
    def __init__(self, transcript: ClaudeTranscript, file: BinaryIO, cursor: Cursor) -> None:
        super().__init__(file, cursor)
        self.session_id = transcript.session_id
        self.seen = transcript.seen
        self.parse = transcript.parse
        self.records = records.Records(self.cursor, self._record_of_call)
        self.rewinds = Rewinds(file, self.cursor, self.parse)
        self._held = _HeldBack()
        self._stretch = self.position // _STRETCH
        self._spelled_place = unparsed.NOWHERE  # a message that spells it otherwise is parsed
        self._copying = False  # the last parsed message was not this session's, or not new
        despite_shape(self._recall_calls)

    def take(self, line: bytes) -> None:
        if self.position // _STRETCH != self._stretch:  # go on as a read that begins here would
            self._release()
            self._stretch = self.position // _STRETCH
            self._spelled_place = unparsed.NOWHERE
        if not self._passes_over(line):
            self._take_record(line)

    def begins_turn(self, line: bytes) -> bool:
        record = self.parse(line) or {}
        if record.get("type") != "user" or self._is_hidden(record, records.time_of(record)):
            return False
        return any(isinstance(step, UserMessage) for step in records.Records({}).steps_of(record))

    def can_pause_before(self, line: bytes) -> bool:
        return self.position // _STRETCH != self._stretch

    def pause(self) -> None:
        self._release()
        self.cursor["calls"] = {call_id: call.position for call_id, call in self.records.calls.items()}
        self.cursor["needs"] = min(self.cursor["calls"].values(), default=None)

    def add_unfinished(self) -> None:
        self._add(self.records.unfinished())

    def _recall_calls(self) -> None:
        """The cursor keeps only where the calls that had no result are."""
        waiting = self.cursor.get("calls", {})
        for position in dict.fromkeys(waiting.values()):
            record = self.parse(lines.line_at(self.file, position)) or {}
            self.records.steps_of(record, records.time_of(record), position)
        self.records.calls = {call_id: call for call_id, call in self.records.calls.items() if call_id in waiting}

    def _record_of_call(self, call_id: str) -> Json | None:
        line, _ = lines.line_before(self.file, self.position, "id", call_id)
        return self.parse(line)

    def _passes_over(self, line: bytes) -> bool:
        """Note what the line tells, if that takes no parsing. Returns whether it did."""
        role = unparsed.role_at(line)
        if role < 0:
            return unparsed.is_bookkeeping(line)
        if not unparsed.has_place(line, self._spelled_place):
            return False
        if unparsed.is_agent_without_calls(line, role):
            is_noted = self._passes_over_words(line, role)
        else:
            is_noted = unparsed.is_result(line, role) and self._passes_over_result(line, role)
        if is_noted:
            self._held.last_unparsed = line
        return is_noted

    def _passes_over_words(self, line: bytes, role: int) -> bool:
        if unparsed.has_text(line, role):
            if unparsed.may_be_anothers(line, role):
                return False
            self._held.replace_words(line)
        return True

    def _passes_over_result(self, line: bytes, role: int) -> bool:
        """A result needs no parsing when no call waits for it, or it is that of one edit which succeeded."""
        calls = self.records.calls
        if not calls:
            return True
        result = unparsed.result_in(line, role)
        answered = [call_id for call_id in calls if call_id.encode(errors="replace") in result]
        if not answered:
            return True
        is_one_edit = len(answered) == 1 and calls[answered[0]].tool in EDIT_TOOLS
        if not is_one_edit or b'"is_error"' in result or unparsed.may_be_anothers(line, role):
            return False
        success = {"type": "tool_result", "tool_use_id": answered[0]}
        self._add(self.records.steps_of({"type": "user", "message": {"content": [success]}}))
        return True

    def _take_record(self, line: bytes) -> None:
        record = self.parse(line)
        if record is None:
            raise ValueError("the line is no record")
        kind, time = record.get("type"), records.time_of(record)
        if kind in ("user", "assistant"):
            self._take_message(record, line, time)
        elif kind == "summary" and "leafUuid" in record:  # older clients put other conversations' titles here too
            leaf, _ = lines.line_before(self.file, self.position, "uuid", str(record["leafUuid"]))
            if leaf:
                self._add(self.records.steps_of(record))
        elif not self._is_copy(record, time):
            self._add(self._steps_of(record, time))

    def _steps_of(self, record: Json, time: str) -> list[Step]:
        most_misread = self.cursor["misread"] + 1  # both readings may fail, and it is one record
        steps = self.records.steps_of(record, time, self.position)
        steps += self.attempt(records.seen_in, record, self.folder) or []
        self.cursor["misread"] = min(self.cursor["misread"], most_misread)
        return steps

    def _take_message(self, record: Json, line: bytes, time: str) -> None:
        self._follow(record, line, time)
        is_copy = self._is_copy(record, time)
        if self._copying and not is_copy:
            self._release()  # the words that were held back may be the last of the copies
        self._copying = is_copy
        if is_copy:
            self._held = _HeldBack()
            return
        steps = self._steps_of(record, time)
        if record.get("isSidechain"):
            steps = [step for step in steps if isinstance(step, _KEPT_OF_A_SUBAGENT)]
            for step in steps:
                step.by_subagent = True
        elif record["type"] == "assistant":
            if records.words_of(record):
                self._held.replace_words(line)
            self._held.calls_after += len(records.blocks_of(record, "tool_use"))
        elif any(isinstance(step, UserMessage) for step in steps):
            steps = self.rewinds.made_by(record, self.position) + steps
            self._spelled_place = unparsed.place_in(line)  # as a read that begins here would
        self._add(steps, time)
        self._held.last_unparsed = b""

    def _follow(self, record: Json, line: bytes, time: str) -> None:
        """Go to the folder and branch that a message names."""
        folder, branch = record.get("cwd"), record.get("gitBranch")
        if not isinstance(folder, str) or not folder.startswith("/") or "\0" in folder:
            return
        if not isinstance(branch, str) or "\0" in branch or branch == "HEAD":
            branch = ""
        has_moved = (folder, branch) != (self.folder, self.branch)
        if has_moved:
            self._release()
            self.folder, self.branch = folder, branch
            self.steps.append(Moved().at(time, folder, branch, self.position))
        if has_moved or self._spelled_place is unparsed.NOWHERE:
            self._spelled_place = unparsed.place_in(line)

    def _is_hidden(self, record: Json, time: str) -> bool:
        """Whether the cursor hides the record, as too old or as another session's."""
        if time and time <= self.cursor.get("after", ""):
            return True
        own = self.cursor.get("own")
        return own is not None and ("forkedFrom" in record or record.get("sessionId", own) != own)

    def _is_copy(self, record: Json, time: str) -> bool:
        """Whether the record is hidden, or was read before. Another session's says that this one continues it."""
        if self._is_hidden(record, time):
            return True
        if self.seen is None or not isinstance(record.get("uuid"), str):
            return False
        key = _key_of(record, time)
        if key not in self.seen:
            self.seen[key] = self.session_id
            return False
        origin = self.seen[key]
        if origin not in (self.session_id, self.cursor.get("origin")):
            self.cursor["origin"] = origin
            self.steps.append(Continues(origin).at("", self.folder, self.branch, self.position))
        return True

    def _add(self, steps: list[Step], time: str = "") -> None:
        if not all(isinstance(step, _BESIDE_THE_WORDS) for step in steps):
            self._release()
        self.time = max(self.time, time)
        self.steps += [step.at(time or self.time, self.folder, self.branch, self.position) for step in steps]

    def _release(self) -> None:
        """Add the words and the calls that have been held back."""
        held, self._held = self._held, _HeldBack()
        steps: list[Step] = []
        if held.calls_before:
            steps.append(ToolCalls(held.calls_before))
        if held.words and (words := records.words_of(self._parse_late(held.words))):
            steps.append(AgentMessage(words))
        if held.last_unparsed and held.last_unparsed is not held.words:
            self._parse_late(held.last_unparsed)
        if held.calls_after:
            steps.append(ToolCalls(held.calls_after))
        self.steps += [step.at(self.time, self.folder, self.branch, self.position) for step in steps]

    def _parse_late(self, line: bytes) -> Json:
        """Parse a message that was held back, and go on to its time. A copy comes empty."""
        record = self.parse(line) or {}
        time = records.time_of(record)
        if self._copying and self._is_copy(record, time):
            return {}
        self.time = max(self.time, time)
        if self.seen is not None:
            self.seen[_key_of(record, time)] = self.session_id
        return record


def _key_of(record: Json, time: str) -> str:
    return f"{record.get('uuid')} {time}"
