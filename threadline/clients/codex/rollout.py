"""Reads a rollout into steps.

Today's tell what happened as items. Legacy ones have events instead, and the oldest only the model's own messages.
In all three, a call that nothing else has reported is told by its output.
"""

from __future__ import annotations

import zlib
from typing import Any, BinaryIO

from threadline.clients import pointing, reading
from threadline.clients.codex.calls import Call, command_line, files_in_patch
from threadline.clients.codex.requests import REQUEST_HEADING, request_in
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, LineReading
from threadline.clients.steps import (
    AgentMessage,
    Answered,
    Asked,
    Compacted,
    Continues,
    InFlight,
    Interjection,
    Interrupted,
    Rejected,
    Rewound,
    Step,
    Titled,
    ToolCalls,
    UserMessage,
    Woken,
)
from threadline.text import times

_HEAD = 160  # a record says what it is within this many bytes
_PASSED_OVER = (b'"token_', b'reasoning"', b'"world_state"', b'"thread_settings_applied"')
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
# The items of today, and the legacy events that they replaced.
_ITEMS = {"UserMessage": "user_message", "AgentMessage": "agent_message", "Plan": "agent_message"}
_ITEMS |= {"CommandExecution": "exec_command_end", "FileChange": "patch_apply_end"}
_ITEMS |= {"EnteredReviewMode": "entered_review_mode", "ExitedReviewMode": "exited_review_mode"}
_REQUESTS_KEPT = 20


class RolloutReading(LineReading):
    """`seen` holds the turns read so far in any file, each with its session, since a legacy fork copies them."""

    def __init__(self, file: BinaryIO, cursor: Cursor, seen: dict[str, str] | None = None) -> None:
        super().__init__(file, cursor)
        self.seen = {} if seen is None else seen
        first = self.record_at(0)
        self.is_oldest = "payload" not in first
        self.meta: Json = first["payload"] if isinstance(first.get("payload"), dict) else first
        self.calls: dict[str, Call] = {}  # those of this turn that have no result yet, by id
        for position in self.cursor.get("calls", ()):
            reading.despite_shape(self._recall_call, position)
        if not self.folder:
            reading.despite_shape(self._begin)

    def _begin(self) -> None:
        self.time = self.time or times.read_logged(self.meta.get("timestamp")) or ""
        self.move(self.meta.get("cwd"), "" if self.position else self._launch_branch())
        if not self.position and self.meta.get("forked_from_id"):
            self.add(Continues(self.meta["forked_from_id"]))

    def _launch_branch(self) -> str:
        return str((self.meta.get("git") or {}).get("branch") or "")

    def _recall_call(self, position: int) -> None:
        record = self.record_at(position)
        payload, time = record.get("payload", record), times.read_logged(record.get("timestamp")) or self.time
        self.calls[payload["call_id"]] = Call(payload, self.folder, time, position)

    def begins_turn(self, line: bytes) -> bool:
        if b'"task_started"' in line[:_HEAD]:
            return True
        return not self.cursor.get("turn") and b'"user_message"' in line[:_HEAD]

    def take(self, line: bytes) -> None:
        head = line[:_HEAD]
        if any(mark in head for mark in _PASSED_OVER) or (b'"type":"message"' in head and not self.is_oldest):
            return
        record = reading.parsed(line)
        payload = record.get("payload", record)
        if record.get("ordinal", 0) < self.meta.get("subagent_history_start_ordinal", 0):
            return
        if payload.get("type") == "task_started" and (turn := payload.get("turn_id")):
            self.cursor["copying"] = self.seen.setdefault(turn, self.meta["id"]) != self.meta["id"]
        if self.cursor.get("copying"):
            return
        self.time = max(self.time, times.read_logged(record.get("timestamp")) or "")
        if record["type"] == "turn_context":
            self.move(payload["cwd"], self.branch if payload["cwd"] == self.folder else "")
        elif record["type"] == "compacted" and payload["message"]:
            self.add(Compacted(payload["message"].partition("\n")[2] or payload["message"]))
        elif record["type"] == "event_msg":
            item = payload.get("item") if payload["type"] == "item_completed" else None
            self._event(_ITEMS.get(item["type"], item["type"]) if item else payload["type"], item or payload)
        elif payload.get("type") in _CALLS:
            self._call(payload)
        elif payload.get("type", "").endswith("_call_output"):
            self._output(payload["call_id"], _text_of(payload["output"]))
        elif self.is_oldest and record["type"] == "message":
            self._oldest_message(record["role"], _text_of(record["content"]))

    def _event(self, kind: str, event: Json) -> None:
        cursor = self.cursor
        if kind == "user_message":
            self._request(event.get("message") or _text_of(event["content"]))
            self._attachments(event)
        elif kind in ("McpToolCall", "mcp_tool_call_end"):  # a script's calls have no record of their own
            called = event.get("invocation", event)
            self.add(*pointing.seen_by_call(called["server"], called.get("arguments"), self.folder))
        elif kind == "agent_message":
            self.add(AgentMessage((event.get("message") or event.get("text") or _text_of(event["content"])).strip()))
            self.add(*[ToolCalls(0)] * (event.get("phase") == "commentary"))  # the turn goes on
        elif kind == "exec_command_end":
            self._command(event)
        elif kind == "patch_apply_end":
            self._patch(event)
        elif kind in ("task_started", "task_complete", "turn_aborted", "error"):
            self._turn_edge(kind, event)
        elif kind in ("entered_review_mode", "exited_review_mode"):
            cursor["reviewing"] = kind == "entered_review_mode"
            self.add(*[Woken()] * cursor["reviewing"])
        elif (
            kind == "thread_rolled_back"
            and event["num_turns"]
            and (undone := cursor["requests"][-event["num_turns"] :])
        ):
            del cursor["requests"][-len(undone) :]
            self.add(Rewound(undone[0]))
        elif kind == "thread_name_updated":
            self.add(Titled(event["thread_name"].strip()))

    def _turn_edge(self, kind: str, event: Json) -> None:
        self.calls.clear()
        self.cursor |= {"turn": "begun" if kind == "task_started" else "", "returned": [], "processes": {}}
        self.cursor["needs"] = self.position if kind == "task_started" else None
        if kind == "turn_aborted":
            self.add(Interrupted())
        elif kind == "error" or event.get("error"):
            self.add(reading.cut_short(event.get("error") or event))

    def _request(self, text: str) -> None:
        cursor, request = self.cursor, request_in(text)
        if not request or cursor.get("reviewing"):  # the request for a review is the client's
            return
        if cursor.get("turn") == "asked":
            self.add(Interjection(request))
            return
        cursor["turn"] = "asked" if cursor.get("turn") else ""  # legacy rollouts may not say where a turn ends
        cursor["requests"] = [*cursor.get("requests", ()), cursor.get("last_step", "")][-_REQUESTS_KEPT:]
        self.calls.clear()
        self.add(UserMessage(request))

    def _attachments(self, request: Json) -> None:
        """Images and mentioned files, and what an editor's extension says is open."""
        parts = request.get("content", [])
        paths = [*(request.get("local_images") or ()), *(part["path"] for part in parts if "path" in part)]
        from_the_editor = (request.get("message") or _text_of(parts)).rpartition(REQUEST_HEADING)[0]
        self.add(*pointing.paths_seen(paths, self.folder), *pointing.seen_in_text(from_the_editor, self.folder))

    def add(self, *steps: Step) -> None:
        super().add(*steps)
        if steps:
            self.cursor["last_step"] = self.time  # to which a rollback of the next turn goes

    def _oldest_message(self, role: str, text: str) -> None:
        if role == "assistant":
            self.add(AgentMessage(text.strip()))
        elif text.startswith("<environment_context>"):
            folder = text.partition("<cwd>")[2].partition("</cwd>")[0] or text.partition("working directory: ")[2]
            self.move(folder.partition("\n")[0], self._launch_branch())
        elif role == "user" and not text.startswith(("<user_instructions>", "# AGENTS.md")):
            self._request(text)

    def _call(self, payload: Json) -> None:
        self.add(ToolCalls(1))
        call = self.calls[payload["call_id"]] = Call(payload, self.folder, self.time, self.position)
        self.add(*call.seen())
        if plan := call.plan():
            self.add(reading.todo_list(plan))

    def _command(self, event: Json) -> None:
        call, line = self.calls.pop(event.get("call_id") or event["id"], None), command_line(event["command"])
        self.cursor["returned"] = [*self.cursor.get("returned", ()), _checksum(line)][-200:]
        if event.get("status") == "declined":
            self.add(Rejected(f"`{line}`", ""))
            return
        began = (
            times.read_logged(event.get("started_at_ms")) or (call or next(reversed(self.calls.values()), self)).time
        )
        output = event.get("aggregated_output") or event.get("stdout") or ""
        folder = pointing.without_file_scheme(event.get("cwd") or self.folder)
        self._ran(line, event.get("exit_code"), output, folder, began)

    def _ran(self, line: str, exit_code: object, output: str, folder: str, began: str) -> None:
        if "*** Begin Patch" in line and exit_code == 0:
            self.add(*reading.edits(folder, files_in_patch(line.replace("'\"'\"'", "'"))))
            return
        self.add(*reading.ran(line, exit_code, output, folder, began))
        if "git checkout" in line or "git switch" in line:
            self.move(self.folder)  # a rollout names only the branch that it began on

    def _patch(self, event: Json) -> None:
        self.calls.pop(event.get("call_id") or event["id"], None)
        changes = event["changes"]
        if event.get("status") == "declined":
            self.add(Rejected(f"an edit of {next(iter(changes)).rpartition('/')[2]}", ""))
        elif event.get("success", event.get("status") == "completed"):
            moved = (change.get("move_path") for change in changes.values())
            self.add(*reading.edits(self.folder, [*changes, *filter(None, moved)]))

    def _output(self, call_id: str, output: str) -> None:
        call = self.calls.pop(call_id)
        if call.tool == "write_stdin":  # it polls a command that is still running
            call = self.calls.pop(call_id := self.cursor["processes"][str(call.arguments["session_id"])])
        status, _, printed = output.partition("Output:\n")
        if "Process running with session ID " in status:
            self.cursor.setdefault("processes", {})[status.partition("session ID ")[2].split()[0]] = call_id
            self.calls[call_id] = call
        elif call.script:
            self._script_ended(call_id, call, output)
        elif questions := call.questions():
            answers = reading.parsed(output)["answers"]
            self.add(
                *(
                    Answered(questions[name], ": ".join(each["answers"]))
                    for name, each in answers.items()
                    if each["answers"]
                )
            )
        elif "rejected by user" in status[:200]:
            self.add(Rejected("an edit" if call.patch else f"`{call.commands()[0]}`", ""))
        elif call.patch:
            self.add(*reading.edits(call.folder, files_in_patch(call.patch) if "Success." in output[:200] else ()))
        elif oldest := reading.parsed(output):
            self._ran(call.commands()[0], oldest["metadata"]["exit_code"], oldest["output"], call.folder, call.time)
        else:
            code = status.replace("Exit code: ", "with code ").partition("with code ")[2].partition("\n")[0]
            self._ran(call.commands()[0], int(code) if code.isdecimal() else None, printed, call.folder, call.time)

    def _script_ended(self, call_id: str, call: Call, output: str) -> None:
        if output.startswith("Script running") or '"session_id":' in output:
            self.calls[call_id] = call  # one of its commands runs on
        elif (
            self.meta.get("history_mode") != "paginated"
        ):  # nothing else tells of its commands, and this not how they ended
            for line in self._unreturned(call):
                self._ran(line, None, output, call.folder, call.time)

    def _unreturned(self, call: Call) -> list[str]:
        returned = self.cursor.get("returned", ()) if call.script else ()
        return [line for line in call.commands() if _checksum(line) not in returned]

    def pause(self) -> None:
        self.cursor["calls"] = [call.position for call in self.calls.values()]
        if not self.cursor.get("turn"):  # a legacy rollout may not say where a turn begins
            self.cursor["needs"] = min(self.cursor["calls"], default=None)

    def add_unfinished(self) -> None:
        for call in self.calls.values():
            self.add(*map(InFlight, self._unreturned(call)[:1]))
            self.add(*([Asked(" ".join(call.questions().values()))] if call.questions() else []))


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)


def _checksum(line: str) -> int:
    return zlib.crc32(line.encode(errors="replace"))
