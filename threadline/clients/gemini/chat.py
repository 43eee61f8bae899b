"""Reads a chat into steps. It is a log of changes: a message is written again each time that it progresses."""

from __future__ import annotations

import functools
import os
import re
from typing import Any, BinaryIO

from threadline.clients import pointing, reading
from threadline.clients.gemini.requests import request_in
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.reading import Json, LineReading, LineTranscript, Reading
from threadline.clients.steps import (
    AgentMessage,
    Answered,
    Asked,
    Compacted,
    InFlight,
    Interrupted,
    Rejected,
    Rewound,
    Step,
    ToolCalls,
    UserMessage,
)
from threadline.system import files
from threadline.text import times

_AFTER_A_SUMMARY = "Got it. Thanks for the additional context!"
_ATTACHED_FILE = re.compile(r"(?m)^Content from @(.+):$")
_EDITS = ("replace", "write_file")
_FINISHED = ("success", "error", "cancelled")
_MESSAGES_KEPT = 40


def transcript_of(path: str, folder: str) -> Transcript:
    """No record names the folder."""
    if path.endswith(".json"):
        return _WholeChat(path, folder)
    return LineTranscript(path, lambda file, cursor: _ChatLog(file, cursor, folder))


class _Messages:
    """Turns messages into the steps of a read. The cursor remembers how much of each recent one has been told."""

    def __init__(self, read: Reading, folder: str) -> None:
        self.read = read
        self.told: dict[str, Json] = read.cursor.setdefault("told", {})
        self.last_calls: list[Json] = []
        read.move(folder)

    def begins_turn(self, message: Json) -> bool:
        if message.get("type") != "user" or message["id"] in self.told:
            return False
        return bool(request_in(_text_of(message.get("displayContent") or message.get("content"))))

    def can_pause_before(self, message: Json) -> bool:
        """An answer replaces the calls that are under way, but the one after a summary changes the step before it."""
        if self.read.cursor.get("copying"):
            return True
        return message.get("type") == "gemini" and _text_of(message.get("content")) != _AFTER_A_SUMMARY

    def take(self, message: Json) -> None:
        read, is_new = self.read, message["id"] not in self.told
        told = self.told.setdefault(message["id"], {"before": read.time, "calls": 0, "done": []})
        if len(self.told) > _MESSAGES_KEPT:
            del self.told[next(iter(self.told))]
        read.time = max(read.time, times.read_logged(message.get("timestamp")) or "")
        text = _text_of(message.get("displayContent") or message.get("content"))
        if text == _AFTER_A_SUMMARY:
            read.cursor["copying"] = True  # what the compression kept follows under new ids, up to the next patch
            if read.steps and isinstance(summary := read.steps[-1], UserMessage):
                read.steps.pop()
                read.add(Compacted(_where_it_stands(summary.text)))
        elif text.startswith("<session_context>") and "-" in message["id"] and len(self.told) > 1:
            # The opening message has a hash for an id. Under a UUID it starts a copy of the whole history, which
            # the client writes when it trims tool output or fails to compress.
            read.cursor["copying"] = True
        elif message["type"] == "gemini" and not text.startswith("[The previous response was interrupted"):
            self._answer(text.strip(), message.get("toolCalls") or [], told)
        elif message["type"] == "user" and is_new and (request := request_in(text)):
            told["asks"], self.last_calls = True, []
            attached = _ATTACHED_FILE.findall(_text_of(message.get("content")))
            read.add(UserMessage(request), *pointing.paths_seen(attached, read.folder))
        elif message["type"] == "info" and text.startswith("Request cancelled"):
            self.last_calls = []
            read.add(Interrupted())
        elif message["type"] == "error" and is_new and "API Error" in text:
            read.add(reading.cut_short(text))

    def _answer(self, text: str, calls: list[Json], told: Json) -> None:
        read, self.last_calls = self.read, calls
        if text and not told.get("spoke"):
            told["spoke"] = True
            read.add(AgentMessage(text))
        if len(calls) > told["calls"]:
            read.add(ToolCalls(len(calls) - told["calls"]))
            for call in calls[told["calls"] :]:
                read.add(*_seen_by(call, read.folder))
            told["calls"] = len(calls)
        for number, call in enumerate(calls):
            if call.get("status") in _FINISHED and number not in told["done"]:
                told["done"].append(number)
                began, read.time = read.time, max(read.time, times.read_logged(call.get("timestamp")) or "")
                read.add(*_finished(call, read.folder, began))

    def rewind(self, message_id: str) -> None:
        """The client also takes back a request that failed, which the person has not withdrawn."""
        undone = list(self.told.values())[list(self.told).index(message_id) :]
        if undone[0].get("asks") and any(each.get("spoke") and not each["calls"] for each in undone):
            self.read.add(Rewound(undone[0]["before"]))

    def add_unfinished(self) -> None:
        for call in (each for each in self.last_calls if each.get("status") not in _FINISHED):
            if call["name"] == "run_shell_command":
                self.read.add(InFlight(call["args"]["command"].strip()))
            elif call["name"] == "ask_user":
                self.read.add(Asked(" ".join(each["question"].strip() for each in call["args"]["questions"])))


class _ChatLog(LineReading):
    def __init__(self, file: BinaryIO, cursor: Cursor, folder: str) -> None:
        super().__init__(file, cursor)
        self.messages = _Messages(self, folder)

    def begins_turn(self, line: bytes) -> bool:
        return self.messages.begins_turn(reading.parsed(line))

    def can_pause_before(self, line: bytes) -> bool:
        return self.messages.can_pause_before(reading.parsed(line))

    def take(self, line: bytes) -> None:
        # A patch removes what compression or a resume left out of the context, which is still history.
        if line.startswith((b'{"$set"', b'{"$patch"')):
            is_time_alone = line.startswith(b'{"$set":{"lastUpdated"') and b"," not in line  # it follows a copy too
            if not is_time_alone:
                self.cursor.pop("copying", None)
            return
        record = reading.parsed(line)
        if "$rewindTo" in record:
            self.messages.rewind(record["$rewindTo"])
        elif not self.cursor.get("copying"):
            self.cursor["needs"] = self.position  # this message may be written again, or begin a copy
            self.messages.take(record)

    def add_unfinished(self) -> None:
        self.messages.add_unfinished()


class _WholeChat:
    """Earlier versions kept a session as one JSON object. A position is a message's number."""

    def __init__(self, path: str, folder: str) -> None:
        self.path = path
        self.folder = folder

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        read = Reading(cursor)
        messages = _Messages(read, self.folder)
        status = os.stat(self.path)
        for message in _messages_in(self.path, status.st_mtime_ns, status.st_size)[read.position : until]:
            is_full = read.in_pieces and read.position > cursor.get("offset", 0) and read.is_full(0)
            if is_full and reading.despite_shape(messages.can_pause_before, message):
                read.cursor["behind"] = True
                return read.result("0")
            reading.despite_shape(messages.take, message)
            read.position += 1
        reading.despite_shape(messages.add_unfinished)
        return read.result("0")


@functools.lru_cache(maxsize=1)
def _messages_in(path: str, modified: int, size: int) -> list[Json]:
    """A whole chat's messages, parsed once for all its pieces."""
    listed = reading.parsed(files.read(path)).get("messages")
    return listed if isinstance(listed, list) else []


def _seen_by(call: Json, folder: str) -> list[Step]:
    arguments = {name: value for name, value in call.get("args", {}).items() if name != "command"}
    return pointing.seen_by_call(call.get("name", ""), arguments, folder)


def _finished(call: Json, folder: str, began: str) -> list[Step]:
    tool, given = call["name"], call["args"]
    responses = [
        part["functionResponse"]["response"] for part in call.get("result") or () if "functionResponse" in part
    ]
    output = "\n".join(str(each.get("output") or each.get("error") or "") for each in responses).partition(
        "\n\n<hook_context>"
    )[0]
    if call["status"] == "cancelled":
        edit = f"an edit of {os.path.basename(given['file_path'])}" if tool in _EDITS else tool
        refused = f"`{given['command']}`" if tool == "run_shell_command" else edit
        return [Rejected(refused, "") if "User denied" in output else Interrupted()]
    if tool == "run_shell_command":
        output, code = _shell_result(output)
        has_ended = call["status"] == "success" and not given.get("is_background")
        ran_in = os.path.normpath(os.path.join(folder, given.get("dir_path") or given.get("directory") or ""))
        return reading.ran(given["command"], code if has_ended else None, output, ran_in, began)
    if call["status"] != "success":
        return []
    if tool in _EDITS:
        return reading.edits(folder, [given["file_path"]])
    if tool == "write_todos":
        return [reading.todo_list((each["description"], each["status"]) for each in given["todos"])]
    answers = reading.parsed(_untagged(output)).get("answers", {}) if tool == "ask_user" else {}
    return [Answered(given["questions"][int(number)]["question"].strip(), answer) for number, answer in answers.items()]


def _shell_result(output: str) -> tuple[str, int | None]:
    """The facts follow the output, and leave out an exit code of 0."""
    lines, code = _untagged(output).split("\n"), "0"
    while lines and lines[-1].startswith(
        ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")
    ):
        name, _, value = lines.pop().partition(": ")
        code = value if name == "Exit Code" or (name == "Signal" and value != "(none)") else code
    return "\n".join(lines).partition("Output: ")[2], int(code) if code.isdecimal() else None


def _untagged(output: str) -> str:
    return output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _where_it_stands(summary: str) -> str:
    for tag in ("task_state", "current_plan"):
        if part := summary.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip():
            return part
    return summary


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_text_of, content))
    if isinstance(content, dict):
        return "" if content.get("thought") else content.get("text", "")
    return content or ""
