"""Reads a session's messages into steps. A position is the time at which a message was made, in milliseconds."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from typing import Any

from threadline.clients import pointing, reading
from threadline.clients.opencode import tools
from threadline.clients.opencode.database import VERSION_1, Database
from threadline.clients.opencode.requests import request_in_parts
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json, Reading
from threadline.clients.steps import (
    AgentMessage,
    Compacted,
    Continues,
    Interrupted,
    Rewound,
    Step,
    Titled,
    ToolCalls,
    UserMessage,
)
from threadline.text import times

_RUN_BY_HAND = "The following tool was executed by the user"
_LEAST_COST = 1000  # a message's query takes as long as this many bytes
# A request's row also holds the diffs of its whole turn.
_DATA = "CASE WHEN json_valid(data) THEN json_remove(data, '$.summary.diffs') ELSE '' END"
_MESSAGE_BEFORE = f"""SELECT {_DATA} FROM message WHERE session_id = ? AND time_created <= ?
AND (time_created, id) < (?, ?) ORDER BY time_created DESC, id DESC LIMIT 1"""
# These hold for either version's tables.
_MESSAGES = """SELECT id, time_created, {data} FROM {messages}
WHERE session_id = ? AND time_created >= ? AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT 50"""
_LAST_MADE_BEFORE = "SELECT max(time_created) FROM {messages} WHERE session_id = ? AND time_created < ?"
_SESSION_THAT_MADE = """SELECT session.id FROM {sessions} AS session CROSS JOIN {messages} AS message
ON message.session_id = session.id WHERE session.time_created <= ?1 AND message.time_created = ?1 LIMIT 1"""


class SessionReading(Reading):
    """Rows change in place, so the cursor's `open` has the messages to read again.

    For each it keeps when it was `made`, the `parts` already told, and how many `calls` were counted.
    After `/undo` the offset stays, and `needs` is the earlier position from which `/redo` would be read.
    """

    TABLES = VERSION_1
    DATA = _DATA  # a message as JSON, with its `role`

    def __init__(self, db: Database, session_id: str, cursor: Cursor) -> None:
        super().__init__(cursor)
        self.db = db
        self.session_id = session_id
        self.open = {message_id: told for message_id, told in self.cursor.get("open", {}).items() if _is_sound(told)}
        self.cursor["open"] = self.open
        self.unfinished: list[Step] = []
        self.bytes_read = 0
        self.furthest = (self.position, self.time)
        if "needs" in self.cursor:
            self.position, self.time = self.cursor.pop("needs"), ""

    def read(self, until: int | None) -> tuple[list[Step], Cursor]:
        query = "SELECT directory, title, time_created, revert FROM {sessions} WHERE id = ?"
        for folder, title, began, revert in self._rows(query, self.session_id):
            self.move(self._folder_at(self.position, folder))
            undone_from = self._undone_from(revert)
            if self.position:
                self._notice_undo(undone_from)
            else:
                self._notice_fork(began)
            self._read_messages(began, min(undone_from, until or math.inf))
            if self.cursor["behind"]:
                break
            if self.has_news:
                self.add(*self.unfinished)
            self._notice_title(title or "")
        offset, time = self.furthest
        if self.position < offset:
            self.cursor["needs"], self.position = self.position, offset
        self.time = max(self.time, time)
        return self.result("0")

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self.db.rows(query.format(data=self.DATA, **self.TABLES._asdict()), *values)

    def _folder_at(self, position: int, latest: str) -> str:
        """Where the session was at a position. Version 1 keeps only the latest."""
        return latest

    def _read_messages(self, began: int, until: float) -> None:
        unread = self.position
        since = min([unread, *(told["made"] for told in self.open.values())])
        for message_id, made, data in self._messages_since(since):
            if made >= until:
                break
            message = reading.parsed(data)
            # A position cannot lie between two messages of the same millisecond.
            if self.in_pieces and made >= self.position > unread and self._piece_ends_before(message):
                self.cursor["behind"] = True
                break
            if made >= unread or message_id in self.open:
                next_position = max(self.position, made + 1)
                self.position = made
                self.bytes_read += max(len(data), _LEAST_COST)
                self.records_read += 1
                self.attempt(self._take, message_id, message, began)
                self.position = next_position

    def _messages_since(self, since: int) -> Iterator[tuple[str, int, str]]:
        """Each message's id, time and data. They are fetched a few at a time, so that a piece pays only for its own."""
        last_id = ""
        while rows := self._rows(_MESSAGES, self.session_id, since, since, last_id):
            yield from rows
            last_id, since, _ = rows[-1]

    def _piece_ends_before(self, message: Json) -> bool:
        return self.is_full(self.bytes_read, pieces=1 if message.get("role") == "user" else 2)

    def _take(self, message_id: str, message: Json, began: int) -> None:
        if message["time"]["created"] < began:  # a fork begins with copies of another session's messages
            self.records_read -= 1
            return
        self.reach(message["time"]["created"])
        told = self.open.pop(message_id, None) or {"made": self.position, "parts": [], "calls": 0}
        if not self._take_message(message_id, message, told):
            self.open[message_id] = told

    def _take_message(self, message_id: str, message: Json, told: Json) -> bool:
        """Returns whether it is whole, and need not be read again."""
        parts = self._parts_of(message_id)
        if message["role"] == "user":
            self._take_request(message_id, list(parts.values()))
            return bool(parts)
        return self._take_answer(message, parts, told)

    def _parts_of(self, message_id: str) -> dict[str, Json]:
        rows = self.db.rows("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", message_id)
        self.bytes_read += sum(len(data) for _, data in rows)
        return {part_id: reading.parsed(data) for part_id, data in rows if not data.startswith('{"type":"reasoning"')}

    def _take_request(self, message_id: str, parts: list[Json]) -> None:
        request = request_in_parts(parts)
        if request and not self._is_sent_again(message_id):
            self.unfinished.clear()
            self.add(UserMessage(request))
        addresses = [part["url"].partition("?")[0] for part in parts if part.get("type") == "file"]
        self.add(*pointing.paths_seen([url for url in addresses if url.startswith("file://")], self.folder))

    def _is_sent_again(self, message_id: str) -> bool:
        """True for the client's copy of a request that overflowed the context, which follows the summary."""
        for (data,) in self.db.rows(_MESSAGE_BEFORE, self.session_id, self.position, self.position, message_id):
            before = reading.parsed(data)
            if before.get("summary") is True and not before.get("error"):
                return any(part.get("overflow") for part in self._parts_of(before.get("parentID", "")).values())
        return False

    def _is_run_by_hand(self, message: Json, parts: dict[str, Json]) -> bool:
        """True for a command that the person ran with `!`. It is saved as an answer, but reopens no turn."""
        if len(parts) != 1 or "parentID" not in message:
            return False
        return any(part.get("text") == _RUN_BY_HAND for part in self._parts_of(message["parentID"]).values())

    def _take_answer(self, message: Json, parts: dict[str, Json], told: Json) -> bool:
        """Returns whether it is complete."""
        self.open.clear()  # an earlier answer that is still open was killed
        self.unfinished.clear()
        calls = 0
        is_the_agents = not self._is_run_by_hand(message, parts)
        for part_id, part in parts.items():
            if part.get("type") == "tool" and is_the_agents:
                calls += 1
            if calls > told["calls"]:
                told["calls"] = calls
                self.add(ToolCalls(1))
            if part_id not in told["parts"] and self.attempt(self._take_part, part, message):
                told["parts"].append(part_id)
        if _is_complete(message):
            self.reach(message["time"]["completed"])
            if error := message.get("error"):
                self.add(self._ended_by(error))
        return _is_complete(message)

    def _ended_by(self, error: Json) -> Step:
        return Interrupted() if error["name"] == "MessageAbortedError" else reading.cut_short(error)

    def _take_part(self, part: Json, message: Json) -> bool:
        """Returns whether it has been told, and need not be read again."""
        if part["type"] == "tool":
            return self._take_call(part["tool"], part["state"])
        has_ended = _is_complete(message) or "end" in part.get("time", {})
        if part["type"] != "text" or not has_ended:
            return False
        if words := part["text"].strip():
            self.add(Compacted(words) if message.get("summary") is True else AgentMessage(words))
        return True

    def _take_call(self, tool: str, state: Json) -> bool:
        if state["status"] not in ("completed", "error"):
            self.unfinished += tools.unfinished(tool, state)
            return False
        self.reach(state.get("time", {}).get("end"))
        self.add(*tools.seen_by(tool, state, self.folder))
        self.add(*tools.finished(tool, state, self.folder))
        return True

    def _undone_from(self, revert: str | None) -> float:
        """The position of the first message that `/undo` has taken back. The next request deletes them."""
        message_id = reading.parsed(revert or "").get("messageID")
        rows = self._rows("SELECT time_created FROM {messages} WHERE id = ?", str(message_id))
        return rows[0][0] if rows else math.inf

    def _notice_undo(self, undone_from: float) -> None:
        """Go back to the last message that stands, if that is no longer the last one read."""
        last_kept = self._last_made_before(min(self.position, undone_from))
        if last_kept + 1 < self.position:
            self.add(Rewound(times.read_logged(last_kept) or ""))
            self.open.clear()
            self.position, self.time = last_kept + 1, ""

    def _notice_fork(self, began: int) -> None:
        """A fork does not name its original, but its copies keep their times."""
        if last_copied := self._last_made_before(began):
            self.add(*(Continues(origin) for (origin,) in self._rows(_SESSION_THAT_MADE, last_copied)))

    def _last_made_before(self, position: float) -> int:
        return self._rows(_LAST_MADE_BEFORE, self.session_id, position)[0][0] or 0

    def _notice_title(self, title: str) -> None:
        checksum = zlib.crc32(title.encode(errors="replace"))
        if title and checksum != self.cursor.get("title") and not title.startswith("New session - "):
            self.cursor["title"] = checksum
            self.add(Titled(title))


def _is_sound(told: object) -> bool:
    """What is known of an open message can come from a log, which anybody may edit."""
    kinds = {"made": int, "parts": list, "calls": int}
    return isinstance(told, dict) and all(isinstance(told.get(name), kind) for name, kind in kinds.items())


def _is_complete(answer: Json) -> bool:
    return "completed" in answer["time"]
