"""Reads a rollout into steps.

Today's tell what happened as items. Legacy ones have events instead, and the oldest only the model's own messages.
"""

from __future__ import annotations

import re
import zlib
from typing import Any, BinaryIO

from threadline.clients import pointing, reading
from threadline.clients.codex import requests
from threadline.clients.codex.calls import Call
from threadline.clients.codex.copies import Copies
from threadline.clients.codex.tools import Tools
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, LineReading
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

_HEAD = 160  # a record says what it is within this many bytes
_PASSED_OVER = re.compile(rb'"type":"(?:token_\w+|\w*reasoning|world_state|thread_settings_applied)"')
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
# The items of today, and the legacy events that they replaced.
_EVENT_OF_ITEM = {
    "UserMessage": "user_message",
    "AgentMessage": "agent_message",
    "Plan": "agent_message",
    "CommandExecution": "exec_command_end",
    "FileChange": "patch_apply_end",
    "McpToolCall": "mcp_tool_call_end",
    "EnteredReviewMode": "entered_review_mode",
    "ExitedReviewMode": "exited_review_mode",
}
_REQUESTS_KEPT = 100


class RolloutReading(LineReading):
    """`seen` holds what has been read so far in any file, since a legacy fork and a subagent copy records.

    The cursor's `turn` is "begun", then "asked" once it has its request, and empty between turns.
    Its `goal` and `last_request` are checksums.
    """

    def __init__(self, file: BinaryIO, cursor: Cursor, seen: dict[str, str] | None = None) -> None:
        super().__init__(file, cursor)
        first = self.record_at(0)
        self.is_oldest = "payload" not in first
        self.meta: Json = first["payload"] if isinstance(first.get("payload"), dict) else first
        self.copies = Copies(self.meta, self.cursor, {} if seen is None else seen)
        self.tools = Tools(self, is_paginated=self.meta.get("history_mode") == "paginated")
        for position in self.cursor.get("calls", ()):
            reading.despite_shape(self._recall_call, position)
        if not self.folder:
            reading.despite_shape(self._begin)

    def begins_turn(self, line: bytes) -> bool:
        if b'"task_started"' in line[:_HEAD]:
            return True
        return not self.cursor.get("turn") and b'"user_message"' in line[:_HEAD]

    def take(self, line: bytes) -> None:
        if _PASSED_OVER.search(line, 0, _HEAD):
            return
        if b'"type":"message"' in line[:_HEAD] and not self.is_oldest:
            return  # an item or an event has the same words, without the client's
        record = reading.parsed(line)
        payload = record.get("payload", record)
        if self.copies.include(record, payload):
            return
        self.reach(record.get("timestamp"))
        if self.is_oldest and record and "type" not in record:
            return  # its heading, or a note of its state
        kind = record["type"]
        if kind == "turn_context":
            self.move(payload["cwd"], self.branch if payload["cwd"] == self.folder else "")
        elif kind == "compacted" and payload["message"]:
            self.add(Compacted(payload["message"].partition("\n")[2] or payload["message"]))
        elif kind == "event_msg" and payload["type"] == "item_completed":
            item = payload["item"]
            self._take_event(_EVENT_OF_ITEM.get(item["type"], ""), item)
        elif kind == "event_msg":
            self._take_event(payload["type"], payload)
        elif payload.get("type") in _CALLS:
            self.tools.take_call(payload)
        elif payload.get("type", "").endswith("_call_output"):
            self.tools.take_output(payload["call_id"], _text_of(payload["output"]))
        elif kind == "message" and self.is_oldest:
            self._take_oldest_message(record["role"], _text_of(record["content"]))

    def add(self, *steps: Step) -> None:
        super().add(*steps)
        if steps:
            self.cursor["last_step"] = self.time  # to which a rollback of the next turn goes

    def pause(self) -> None:
        self.cursor["calls"] = [call.position for call in self.tools.calls.values()]
        if not self.cursor.get("turn"):  # a legacy rollout may not say where a turn begins
            self.cursor["needs"] = min(self.cursor["calls"], default=None)

    def add_unfinished(self) -> None:
        self.tools.add_unfinished()

    def _begin(self) -> None:
        """Take the time and the place from the first record."""
        self.time = self.time or times.read_logged(self.meta.get("timestamp")) or ""
        if self.position:
            self.move(self.meta.get("cwd"))
            return
        self.move(self.meta.get("cwd"), self._launch_branch())
        if self.meta.get("forked_from_id"):
            self.add(Continues(self.meta["forked_from_id"]))

    def _launch_branch(self) -> str:
        git = self.meta.get("git") or {}
        return str(git.get("branch") or "")

    def _recall_call(self, position: int) -> None:
        record = self.record_at(position)
        payload = record.get("payload", record)
        time = times.read_logged(record.get("timestamp")) or self.time
        self.tools.calls[payload["call_id"]] = Call(payload, self.folder, time, position)

    def _take_event(self, kind: str, event: Json) -> None:
        if kind == "user_message":
            self.cursor["migrated"] = str(event.get("id")).startswith("item-")
            self._take_request(_typed_in(event))
            self._take_attachments(event)
        elif kind == "agent_message":
            self.add(AgentMessage(requests.answer_in(_words_in(event))))
            if event.get("phase") == "commentary":
                self.add(ToolCalls(0))  # the turn goes on
        elif kind == "mcp_tool_call_end":  # a script's calls have no record of their own
            called = event.get("invocation", event)
            tool = f"{called['server']}__{called.get('tool', '')}"
            self.add(*pointing.seen_by_call(tool, called.get("arguments"), self.folder))
        elif kind == "exec_command_end":
            self.tools.take_command(event)
        elif kind == "patch_apply_end":
            self.tools.take_patch(event)
        elif kind == "task_started":
            self.tools.forget_turn()
            self.cursor |= {"turn": "begun", "needs": self.position}
        elif kind in ("task_complete", "turn_aborted", "error"):
            self._end_turn(kind, event)
        elif kind == "entered_review_mode":
            self.cursor["reviewing"] = True
            self.add(Woken())
        elif kind == "exited_review_mode":
            self.cursor["reviewing"] = False
        elif kind == "thread_rolled_back":
            self._roll_back(event["num_turns"])
        elif kind == "thread_goal_updated":
            self._take_goal(event)
        elif kind == "thread_name_updated":
            self.add(Titled(event["thread_name"].strip()))

    def _end_turn(self, kind: str, event: Json) -> None:
        self.tools.forget_turn()
        self.cursor["turn"] = ""
        if kind == "turn_aborted":
            self.add(Interrupted())
        elif kind == "error" or event.get("error"):
            self.add(reading.cut_short(event.get("error") or event))

    def _roll_back(self, turns: int) -> None:
        """The cursor's `requests` has, for each recent request, the time of the step before it."""
        times_before = self.cursor.get("requests", [])
        if turns and times_before:
            self.add(Rewound(times_before[-turns:][0]))
            del times_before[-turns:]

    def _take_goal(self, event: Json) -> None:
        """`/goal` sends no message. The record also comes with each change of status, and for the agent's goals."""
        objective = event["goal"]["objective"].strip()
        if _checksum(objective) == self.cursor.get("goal"):
            return
        self.cursor["goal"] = _checksum(objective)
        is_the_agents = event.get("turnId") and self.cursor.get("turn") == "asked"
        if objective and not is_the_agents and self.cursor["goal"] != self.cursor.get("last_request"):
            self._add_request(UserMessage(objective))
            self.cursor["goal_is_last"] = True

    def _take_request(self, text: str) -> None:
        if self.cursor.get("reviewing"):  # the request for a review is the client's
            return
        for step in requests.steps_of(text):
            if not isinstance(step, UserMessage):
                self.add(step)
                continue
            self.cursor["last_request"] = _checksum(step.text.removeprefix("/goal").strip())
            repeats_the_goal = self.cursor["last_request"] == self.cursor.get("goal")
            if not (self.cursor.pop("goal_is_last", False) and repeats_the_goal):
                self._add_request(step)

    def _add_request(self, request: UserMessage) -> None:
        cursor = self.cursor
        if cursor.get("turn") == "asked":
            self.add(Interjection(request.text))
            return
        if cursor.get("turn"):  # a legacy rollout may not say where a turn ends
            cursor["turn"] = "asked"
        time_before = cursor.get("last_step") or (self.time and times.shifted(self.time, -0.001))
        cursor["requests"] = [*cursor.get("requests", ()), time_before][-_REQUESTS_KEPT:]
        self.tools.calls.clear()
        self.add(request)

    def _take_attachments(self, request: Json) -> None:
        """Images and mentioned files, and what an editor's extension says is open."""
        images = request.get("local_images") or []
        mentioned = [part["path"] for part in request.get("content", ()) if "path" in part]
        self.add(*pointing.paths_seen([*images, *mentioned], self.folder))
        from_the_editor, _ = requests.split_context(_words_in(request))
        self.add(*pointing.seen_in_text(from_the_editor, self.folder))

    def _take_oldest_message(self, role: str, text: str) -> None:
        if role == "assistant":
            self.add(AgentMessage(text.strip()))
        elif text.startswith("<environment_context>"):
            folder = text.partition("<cwd>")[2].partition("</cwd>")[0] or text.partition("working directory: ")[2]
            self.move(folder.partition("\n")[0], self._launch_branch())
        elif role == "user" and not text.startswith(("<user_instructions>", "# AGENTS.md")):
            self._take_request(text)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _typed_in(request: Json) -> str:
    """An app that wraps the request in context adds further parts of its own, which describe the images."""
    first_part = _text_of(request.get("content", [])[:1])
    context, _ = requests.split_context(first_part)
    return first_part if context else _words_in(request)


def _words_in(event: Json) -> str:
    """The words of a legacy event, a plan or a message item."""
    for field in ("message", "text"):
        if isinstance(event.get(field), str):
            return str(event[field])
    return _text_of(event["content"])


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)
