"""Reads a session's events into steps.

The client appends them, except at a rewind: that cuts the file short, and then appends a notice.
"""

from __future__ import annotations

import re
import zlib
from functools import partial
from typing import BinaryIO

from threadline.clients import lines, pointing, reading
from threadline.clients.copilot import beside, forks, tools
from threadline.clients.copilot.tools import Call
from threadline.clients.hook_input import text_in
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.reading import Json, LineReading, LineTranscript
from threadline.clients.steps import (
    AgentMessage,
    Compacted,
    Continues,
    Interjection,
    Interrupted,
    Rewound,
    Step,
    Titled,
    ToolCalls,
    UserMessage,
    Woken,
)
from threadline.text import times

# Most of a transcript's bytes, and the only records that repeat what hooks have said.
_PASSED_OVER = re.compile(rb'\{"type": ?"(?:hook\.|model\.|system\.message|session\.usage|assistant\.turn_)')
_REQUEST = re.compile(rb'\{"type": ?"user\.message"')
_MOST_CALLS = 50


def transcript_of(path: str) -> Transcript:
    return LineTranscript(path, partial(_Events, path))


class _Events(LineReading):
    """The cursor keeps the positions of the `calls` that have not returned, and by shell of those in the `background`.

    Its `last_step` is the time to which a rewind goes back, and `title` is a checksum of the name that was last told.
    """

    def __init__(self, path: str, file: BinaryIO, cursor: Cursor) -> None:
        super().__init__(file, cursor)
        self.path = path
        self.copied_before = forks.copied_before(file)
        self.background: dict[str, int] = self.cursor.setdefault("background", {})
        self.calls: dict[str, int] = self.cursor.setdefault("calls", {})
        self.by_subagent = False  # the record in hand is one's
        if self.position and not self.folder:
            reading.despite_shape(self._recall_place)

    def begins_turn(self, line: bytes) -> bool:
        if not _REQUEST.match(line):
            return False
        record = reading.parsed(line)
        return "agentId" not in record and isinstance(_step_for(record["data"]), UserMessage)

    def take(self, line: bytes) -> None:
        if _PASSED_OVER.match(line):
            return
        record = reading.parsed(line)
        kind, data = record["type"], record["data"]
        if _time_of(record) < self.copied_before:
            return
        self.reach(record["timestamp"])
        self.by_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        if kind == "tool.execution_start":
            self._take_call(data)
        elif kind == "tool.execution_complete":
            self._take_result(data)
        elif not self.by_subagent:
            self._take_event(kind, data)

    def add(self, *steps: Step) -> None:
        if self.by_subagent:
            for step in steps:
                step.by_subagent = True
        elif steps:
            self.cursor["last_step"] = self.time
        super().add(*steps)

    def pause(self) -> None:
        self.by_subagent = False
        self.cursor["needs"] = min([*self.calls.values(), *self.background.values()], default=None)

    def add_unfinished(self) -> None:
        for position in self.calls.values():
            if not self.record_at(position).get("agentId"):
                self.add(*self._call_at(position).unfinished())
        name = beside.given_name(self.path)
        checksum = zlib.crc32(name.encode(errors="replace"))
        if name and checksum != self.cursor.get("title"):
            self.cursor["title"] = checksum
            self.add(Titled(name, by_the_user=True))

    def _take_event(self, kind: str, data: Json) -> None:
        if kind == "user.message":
            self._take_message(data)
        elif kind == "assistant.message" and data["content"].strip():
            self.add(AgentMessage(data["content"].strip()))
        elif kind == "session.task_complete" and data.get("success", True) and data.get("summary"):
            self.add(AgentMessage(data["summary"].strip()))
        elif kind == "human_response.recorded" and data["actor"] != "host_automation":
            self.add(*tools.steps_in_response(data["response"]))
        elif kind == "system.notification":
            self.add(Woken(was_a_prompt=True))
        elif kind == "abort":
            self._take_abort(data)
        elif kind == "session.error":
            self.add(reading.cut_short(_cause_of(data)))
        elif kind == "session.compaction_complete" and data["success"]:
            self.add(Compacted(_where_it_stands(text_in(data, "summaryContent"))))
        elif kind in ("session.start", "session.resume"):
            self.calls.clear()
            self.background.clear()
            self._go_to(data.get("context", {}))
        elif kind == "session.context_changed":
            self._go_to(data)
        elif kind == "session.info":
            self._take_notice(data)

    def _take_message(self, message: Json) -> None:
        step = _step_for(message)
        if isinstance(step, UserMessage):
            self.calls.clear()
        attached = [text_in(item, "path") or text_in(item, "filePath") for item in message.get("attachments") or ()]
        self.add(step, *pointing.paths_seen(attached, self.folder))

    def _take_abort(self, abort: Json) -> None:
        """A signal that ends the client is `user_abort`. That cuts the turn off, and nobody has called it off."""
        if abort.get("reason") == "autopilot_credit_limit":
            self.add(reading.cut_short("credit"))
        elif abort.get("reason") != "user_abort":
            self.calls.clear()
            self.add(Interrupted())

    def _take_notice(self, notice: Json) -> None:
        if notice["infoType"] == "rewind":
            self.calls.clear()
            super().add(Rewound(self.cursor.get("last_step", "")))
        elif notice["infoType"] == "fork":
            origin = forks.origin_in(notice, self.record_at(0)["data"]["sessionId"])
            if origin:
                super().add(Continues(origin))

    def _go_to(self, context: Json) -> None:
        self.move(context.get("cwd"), text_in(context, "branch"))

    def _recall_place(self) -> None:
        """A read that begins far into the file has not met the record that names the folder."""
        moves = ("session.resume", "session.context_changed")
        latest = max(lines.line_before(self.file, self.position, "type", kind)[1] for kind in moves)
        data = self.record_at(latest)["data"]
        self._go_to(data.get("context", data))

    def _take_call(self, start: Json) -> None:
        call = Call(start, self.time, self.position)
        _remember(self.calls, start["toolCallId"], self.position)
        if not self.by_subagent:
            self.add(ToolCalls(1))
        self.add(*call.seen(self.folder))

    def _take_result(self, end: Json) -> None:
        position = self.calls.pop(end["toolCallId"], None)
        if position is None:  # as for a command that the person ran with `!`
            return
        call = self._call_at(position)
        steps = call.finished(end, self.folder)
        if call.tool == tools.SHELL and (shell := tools.shell_left_running(end)):
            _remember(self.background, shell, position)
        elif call.tool == "read_bash" and tools.exit_code_in(end) is not None:
            if started_at := self.background.pop(str(call.arguments["shellId"]), None):
                steps = self._call_at(started_at).ran(end, self.folder)
        elif call.changes_todos and end["success"]:
            steps = beside.todos(self.path, self.time)
        self.add(*steps)
        if call.tool == tools.SHELL and re.search(r"\bgit (checkout|switch)\b", call.command):
            self.move(self.folder)  # the branch that the transcript named may be another by now

    def _call_at(self, position: int) -> Call:
        record = self.record_at(position)
        return Call(record["data"], _time_of(record), position)


def _time_of(record: Json) -> str:
    return times.read_logged(record["timestamp"]) or ""


def _remember(positions: dict[str, int], name: str, position: int) -> None:
    positions[name] = position
    if len(positions) > _MOST_CALLS:
        del positions[next(iter(positions))]


def _step_for(message: Json) -> Step:
    """`content` is what the person typed. A message from a skill, a schedule or another agent has a `source`."""
    typed = message["content"].strip()
    if not typed or message.get("isAutopilotContinuation") or message.get("source", "user") != "user":
        return Woken(was_a_prompt=True)
    if message.get("delivery") == "steering":
        return Interjection(typed)
    return UserMessage(typed)


def _cause_of(error: Json) -> str:
    if error.get("statusCode") in (402, 429):
        return "usage limit"
    return f"{error.get('errorType')} {error['message']}"


def _where_it_stands(summary: str) -> str:
    return summary.partition("<next_steps>")[2].partition("</next_steps>")[0].strip() or summary
