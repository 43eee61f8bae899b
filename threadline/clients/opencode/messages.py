"""Reads a session's messages into steps. A position is the time at which a message was made, in milliseconds."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator

from threadline.clients import pointing, reading
from threadline.clients.opencode.database import Database
from threadline.clients.opencode.requests import request_in
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, Reading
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
    Titled,
    ToolCalls,
    UserMessage,
)
from threadline.text import times

_EDITS = ("edit", "write", "multiedit")
_REQUESTS_KEPT = 20
_LEAST_COST = 1000  # a message's query takes as long as this many bytes
# A request's row also holds the diffs of its whole turn.
_MESSAGES = """SELECT id, time_created, CASE WHEN json_valid(data) THEN json_remove(data, '$.summary.diffs') ELSE '' END
FROM message WHERE session_id = ? AND time_created >= ? AND (time_created, id) > (?, ?)
ORDER BY time_created, id LIMIT 50"""


class SessionTranscript:
    def __init__(self, path: str, session_id: str) -> None:
        self.path = path
        self.session_id = session_id

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        with Database(self.path) as db:
            return _SessionReading(db, self.session_id, cursor).read(until)


class _SessionReading(Reading):
    """Rows change in place, so the cursor's `open` has the messages to read again, each with the parts already told."""

    def __init__(self, db: Database, session_id: str, cursor: Cursor) -> None:
        super().__init__(cursor)
        self.db, self.session_id = db, session_id
        self.open: dict[str, Json] = self.cursor.setdefault("open", {})
        self.unfinished: list[Step] = []
        self.bytes_read = 0

    def read(self, until: int | None) -> tuple[list[Step], Cursor]:
        query = "SELECT directory, title, time_created, revert FROM session WHERE id = ?"
        for folder, title, began, revert in self.db.rows(query, self.session_id):
            self.move(folder)
            reverted = reading.parsed(revert or "").get("messageID")
            self._notice_undo(reverted)
            self._read_messages(began, until, reverted)
            if self.cursor["behind"]:
                break
            if self.has_news:
                self.add(*self.unfinished)
            named = zlib.crc32(title.encode(errors="replace"))
            if named != self.cursor.get("title") and not title.startswith("New session - "):
                self.cursor["title"] = named
                self.add(Titled(title))
        return self.result("0")

    def _read_messages(self, began: int, until: int | None, reverted: str | None) -> None:
        unread = self.position
        since = min([unread, *(each["made"] for each in self.open.values())])
        for message_id, made, data in self._messages_since(since):
            if message_id == reverted or (until is not None and made >= until):
                break
            message = reading.parsed(data)
            # A position cannot lie between two messages of the same millisecond.
            if self.in_pieces and made >= self.position > unread and self._piece_ends_before(message):
                self.cursor["behind"] = True
                break
            if made >= unread or message_id in self.open:
                after, self.position = max(self.position, made + 1), made
                self.bytes_read += max(len(data), _LEAST_COST)
                reading.despite_shape(self._take, message_id, message, began)
                self.position = after

    def _messages_since(self, since: int) -> Iterator[tuple[str, int, str]]:
        """Each message's id, time and data. They are fetched a few at a time, so that a piece pays only for its own."""
        last_id = ""
        while rows := self.db.rows(_MESSAGES, self.session_id, since, since, last_id):
            yield from rows
            last_id, since, _ = rows[-1]

    def _piece_ends_before(self, message: Json) -> bool:
        return self.is_full(self.bytes_read, pieces=1 if message.get("role") == "user" else 2)

    def _take(self, message_id: str, message: Json, began: int) -> None:
        if message["time"]["created"] < began:
            return  # a fork begins with copies of another session's messages
        self._reach(message["time"]["created"])
        rows = self.db.rows("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", message_id)
        self.bytes_read += sum(len(data) for _, data in rows)
        parts = {name: reading.parsed(data) for name, data in rows if not data.startswith('{"type":"reasoning"')}
        told = self.open.pop(message_id, None) or {"made": self.position, "parts": [], "calls": 0}
        if message["role"] == "user":
            self._request(message_id, list(parts.values()))
            is_over = bool(parts)
        else:
            self.open.clear()  # an earlier answer that is still open was killed
            self.unfinished.clear()
            is_over = self._answer(message, parts, told)
        if not is_over:
            self.open[message_id] = told

    def _request(self, message_id: str, parts: list[Json]) -> None:
        texts = (
            part["text"]
            for part in parts
            if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
        )
        if request := request_in("\n".join(texts)):
            self.unfinished.clear()
            requests = self.cursor.get("requests", [])
            self.cursor["requests"] = [*requests, [message_id, self.cursor.get("answered", "")]][-_REQUESTS_KEPT:]
            self.add(UserMessage(request))
        addresses = [part["url"].partition("?")[0] for part in parts if part.get("type") == "file"]
        self.add(*pointing.paths_seen([url for url in addresses if url.startswith("file://")], self.folder))

    def _answer(self, message: Json, parts: dict[str, Json], told: Json) -> bool:
        """Returns whether the message is whole."""
        is_over, calls = "completed" in message["time"], 0
        for name, part in parts.items():
            if part.get("type") == "tool" and (calls := calls + 1) > told["calls"]:
                told["calls"] = calls
                self.add(ToolCalls(1))
            if name not in told["parts"] and reading.despite_shape(self._part, part, message, is_over):
                told["parts"].append(name)
        if is_over:
            self._reach(message["time"]["completed"])
            if error := message.get("error"):
                self.add(Interrupted() if error["name"] == "MessageAbortedError" else reading.cut_short(error))
        self.cursor["answered"] = self.time
        return is_over

    def _part(self, part: Json, message: Json, is_over: bool) -> bool:
        """Returns whether it has been told."""
        if part["type"] == "text" and (is_over or "end" in part.get("time", {})):
            if words := part["text"].strip():
                self.add(Compacted(words) if message.get("summary") is True else AgentMessage(words))
            return True
        if part["type"] != "tool":
            return False
        state = part["state"]
        if state["status"] in ("completed", "error"):
            self._reach(state.get("time", {}).get("end"))
            arguments = {name: value for name, value in state["input"].items() if name != "command"}
            self.add(*pointing.seen_by_call(part["tool"], arguments, self.folder))
            self.add(*_finished(part["tool"], state, self.folder))
            return True
        if part["tool"] == "bash":
            self.unfinished.append(InFlight(state["input"]["command"].strip()))
        elif part["tool"] == "question":
            self.unfinished.append(Asked(" ".join(each["question"].strip() for each in state["input"]["questions"])))
        return False

    def _notice_undo(self, reverted: str | None) -> None:
        """`/undo` marks the first message that it takes back, and the next request deletes them."""
        requests, undone = self.cursor.get("requests", []), None
        while requests and (
            (reverted and requests[-1][0] >= reverted)
            or not self.db.rows("SELECT id FROM message WHERE id = ?", requests[-1][0])
        ):
            undone = requests.pop()
        if undone:
            self.add(Rewound(undone[1]))

    def _reach(self, milliseconds: object) -> None:
        self.time = max(self.time, times.read_logged(milliseconds) or "")


def _finished(tool: str, state: Json, folder: str) -> list[Step]:
    given, details, error = state["input"], state.get("metadata") or {}, state.get("error", "")
    if "The user rejected permission" in error:
        edit = f"an edit of {os.path.basename(given['filePath'])}" if tool in _EDITS else tool
        return [Rejected(f"`{given['command']}`" if tool == "bash" else edit, error.partition("feedback: ")[2])]
    if tool == "bash":
        output = state.get("output", "").partition("\n\n<threadline>")[0]
        began = times.read_logged(state.get("time", {}).get("start")) or ""
        ran_in = os.path.normpath(os.path.join(folder, given.get("workdir") or ""))
        return reading.ran(given["command"], details.get("exit"), output, ran_in, began)
    if state["status"] == "error":
        return []
    if tool in _EDITS:
        return reading.edits(folder, [given["filePath"]])
    if tool == "apply_patch":
        return reading.edits(folder, (each.get("movePath") or each["filePath"] for each in details["files"]))
    if tool == "todowrite":
        return [reading.todo_list((each["content"], each["status"]) for each in given["todos"])]
    answered = zip(given["questions"], details["answers"], strict=False) if tool == "question" else ()
    return [Answered(asked["question"].strip(), ", ".join(answer)) for asked, answer in answered if answer]
