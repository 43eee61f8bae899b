"""Reads a chat into steps. It is a log of changes: a message is written again each time that it progresses."""

from __future__ import annotations

import functools
import os
from typing import BinaryIO

from threadline.clients import pointing, reading
from threadline.clients.gemini import requests, rewinds, tools
from threadline.clients.gemini.messages import request_of, text_of, words_in
from threadline.clients.hook_input import text_in
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.reading import Json, LineReading, LineTranscript, Reading
from threadline.clients.steps import (
    AgentMessage,
    Compacted,
    Continues,
    Interjection,
    Interrupted,
    Step,
    ToolCalls,
    UserMessage,
)
from threadline.system import files
from threadline.text import times

_AFTER_A_SUMMARY = "Got it. Thanks for the additional context!"
_IMPORTED_FROM = "Imported session from "
_MESSAGES_KEPT = 40


def transcript_of(path: str, folder: str) -> Transcript:
    """No record names the folder."""
    if path.endswith(".json"):
        return _WholeChat(path, folder)
    return LineTranscript(path, lambda file, cursor: _ChatLog(file, cursor, folder))


class _Messages:
    """Turns messages into the steps of a read.

    The cursor's `told` says how much of each recent message has been told: whether it `spoke`, how many `calls` it
    made, and which of those are `done`. While the cursor is `copying`, the client is writing old messages again under
    new ids.
    """

    def __init__(self, read: Reading, folder: str) -> None:
        self.read = read
        self.told: dict[str, Json] = read.cursor.setdefault("told", {})
        self.last_calls: list[Json] = []
        read.move(folder)

    def begins_turn(self, message: Json) -> bool:
        return bool(request_of(message)) and message["id"] not in self.told

    def can_pause_before(self, message: Json) -> bool:
        """An answer replaces the calls that are under way, but the one after a summary changes the step before it."""
        if self.read.cursor.get("copying"):
            return True
        return message.get("type") == "gemini" and words_in(message) != _AFTER_A_SUMMARY

    def take(self, message: Json) -> None:
        read = self.read
        if (times.read_logged(message.get("timestamp")) or "9") < read.cursor.get("imported", ""):
            return
        is_new = message["id"] not in self.told
        told = self._told_of(message["id"])
        read.reach(message.get("timestamp"))
        kind, text = message["type"], words_in(message)
        if text == _AFTER_A_SUMMARY:
            self._take_compression()
        elif self._begins_a_copy(message["id"], text):
            read.cursor["copying"] = True
        elif kind == "gemini" and not text.startswith("[The previous response was interrupted"):
            self._take_answer(text.strip(), message.get("toolCalls") or [], told)
        elif kind == "user" and is_new:
            self._take_user_message(message)
        elif kind == "info" and message["id"].startswith("import-"):
            self._take_import(text.removeprefix(_IMPORTED_FROM))
        elif kind == "info" and text.startswith("Request cancelled"):
            self.last_calls = []
            read.add(Interrupted())
        elif kind == "error" and is_new and "API Error" in text:
            read.add(reading.cut_short(text))

    def add_unfinished(self) -> None:
        for call in self.last_calls:
            if not tools.is_finished(call):
                self.read.add(*tools.unfinished(call))

    def _told_of(self, message_id: str) -> Json:
        told = self.told.setdefault(message_id, {"calls": 0, "done": []})
        if len(self.told) > _MESSAGES_KEPT:
            del self.told[next(iter(self.told))]
        return told

    def _take_user_message(self, message: Json) -> None:
        read, sent = self.read, text_of(message.get("content"))
        if request := request_of(message):
            self.last_calls = []
            read.add(UserMessage(request))
        elif hint := requests.hint_in(sent):
            read.add(Interjection(hint))
        read.add(*pointing.paths_seen(requests.files_in(sent), read.folder))

    def _take_import(self, source: str) -> None:
        """`--session-file` begins a session with another's messages, which keep their earlier times."""
        self.read.cursor["imported"] = self.read.time
        if origin := reading.first_record(source).get("sessionId"):
            self.read.add(Continues(str(origin)))

    def _take_compression(self) -> None:
        """The last request was really a summary, and what the compression kept follows, up to the next patch."""
        read = self.read
        read.cursor["copying"] = True
        if read.steps and isinstance(summary := read.steps[-1], UserMessage):
            read.steps.pop()
            read.add(Compacted(_where_it_stands(summary.text)))

    def _begins_a_copy(self, message_id: str, text: str) -> bool:
        """The client writes the whole history again when it trims tool output or fails to compress.

        The opening message then has a UUID for an id, where at first it had a hash.
        """
        return requests.is_the_opening(text) and "-" in message_id and len(self.told) > 1

    def _take_answer(self, text: str, calls: list[Json], told: Json) -> None:
        read = self.read
        self.last_calls = calls
        if text and not told.get("spoke"):
            told["spoke"] = True
            read.add(AgentMessage(text))
        if new_calls := calls[told["calls"] :]:
            told["calls"] = len(calls)
            read.add(ToolCalls(len(new_calls)))
            for call in new_calls:
                read.add(*tools.seen_by(call, read.folder))
        for number, call in enumerate(calls):
            if tools.is_finished(call) and number not in told["done"]:
                told["done"].append(number)
                began = read.time
                read.reach(call.get("timestamp"))
                read.add(*tools.finished(call, read.folder, began))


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
                self._take_first_snapshot(line)
            return
        record = reading.parsed(line)
        if "$rewindTo" in record:
            self.add(*rewinds.made_by(self.file, self.position, record["$rewindTo"]))
        elif "sessionId" not in record and not self.cursor.get("copying"):
            self.cursor["needs"] = self.position  # this message may be written again, or begin a copy
            self.messages.take(record)

    def add_unfinished(self) -> None:
        self.messages.add_unfinished()

    def _take_first_snapshot(self, line: bytes) -> None:
        """Some versions set the whole history at once. Only before the first message is that no copy."""
        if line.startswith(b'{"$set"') and not self.time:
            for message in reading.parsed(line)["$set"].get("messages", ()):
                self.attempt(self.messages.take, message)


class _WholeChat:
    """Earlier versions kept a session as one JSON object. A position is a message's number."""

    def __init__(self, path: str, folder: str) -> None:
        self.path = path
        self.folder = folder

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        read = Reading(cursor)
        messages = _Messages(read, self.folder)
        for message in _messages_in(_files_of(self.path))[read.position : until]:
            is_full = read.in_pieces and read.position > cursor.get("offset", 0) and read.is_full(0)
            if is_full and reading.despite_shape(messages.can_pause_before, message):
                read.cursor["behind"] = True
                return read.result("0")
            read.attempt(messages.take, message)
            read.records_read += 1
            read.position += 1
        reading.despite_shape(messages.add_unfinished)
        return read.result("0")


def _files_of(path: str) -> tuple[tuple[str, int, int], ...]:
    """Each file of a whole chat, with its time and size. After a compression the session went on in a new one."""
    folder, name = os.path.split(path)
    ending = "-" + name.rpartition("-")[2]
    names = {name, *(other for other in files.names_in(folder) if other.endswith(ending))}
    statuses = {f"{folder}/{name}": os.stat(f"{folder}/{name}") for name in sorted(names)}
    return tuple((path, status.st_mtime_ns, status.st_size) for path, status in statuses.items())


@functools.lru_cache(maxsize=1)
def _messages_in(chat_files: tuple[tuple[str, int, int], ...]) -> list[Json]:
    """A whole chat's messages, parsed once for all its pieces."""
    messages: list[Json] = []
    for path, _, _ in chat_files:
        listed = reading.parsed(files.read(path)).get("messages")
        if isinstance(listed, list):
            earlier = {text_in(message, "id") for message in messages}
            messages += [message for message in listed if text_in(message, "id") not in earlier]
    return messages


def _where_it_stands(summary: str) -> str:
    for tag in ("task_state", "current_plan"):
        if part := summary.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip():
            return part
    return summary
