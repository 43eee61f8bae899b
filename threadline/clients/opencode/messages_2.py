"""Reads a session of OpenCode 2, which has a kind of message for each thing that can happen in one."""

from __future__ import annotations

from threadline.clients import pointing, reading
from threadline.clients.opencode import parts_2
from threadline.clients.opencode.database import VERSION_1, VERSION_2
from threadline.clients.opencode.messages import SessionReading
from threadline.clients.opencode.requests import request_in_message
from threadline.clients.reading import Json
from threadline.clients.steps import Compacted, CutShort, Interrupted, Step, UserMessage, Woken

_FOLDER_BEFORE_A_MOVE = """SELECT json_extract(data, '$.previous.location.directory') FROM session_message
WHERE session_id = ? AND type = 'location-switched' AND time_created >= ? AND json_valid(data) ORDER BY seq LIMIT 1"""


class SessionReading2(SessionReading):
    TABLES = VERSION_2
    DATA = "CASE WHEN json_valid(data) THEN json_set(json_remove(data, '$.content'), '$.role', type) ELSE '' END"

    def _folder_at(self, position: int, latest: str) -> str:
        moves = self.db.rows(_FOLDER_BEFORE_A_MOVE, self.session_id, position)
        return next((folder for (folder,) in moves if folder), latest)

    def _take_message(self, message_id: str, message: Json, told: Json) -> bool:
        if message["role"] in ("user", "assistant") and (original := self._before_migration(message_id)):
            return super()._take_message(message_id, original, told)
        match message["role"]:
            case "user" | "synthetic":
                self._take_input(message)
            case "assistant":
                return self._take_answer(message, self._content_of(message_id), told)
            case "compaction" if message["status"] == "running":
                return False
            case "compaction" if message["status"] == "completed" and message["summary"].strip():
                self.add(Compacted(message["summary"].strip()))
            case "idle":
                self._take_end(message)
            case "location-switched":
                self.move(message["location"]["directory"])
        return True

    def _before_migration(self, message_id: str) -> Json:
        """The message as version 1 left it. The copy has lost which command was typed, and old tool output."""
        if not self.db.has_table(VERSION_1.messages):
            return {}
        rows = self.db.rows(f"SELECT {SessionReading.DATA} FROM message WHERE id = ?", message_id)
        return reading.parsed(rows[0][0]) if rows else {}

    def _take_input(self, message: Json) -> None:
        """A message from the person, or from the client: editor state, a background job's end, a schedule."""
        if request := request_in_message(message):
            self.unfinished.clear()
            self.add(UserMessage(request))
        elif {"source", "schedule"} & set(message.get("metadata", ())):
            self.add(Woken())
        elif message["role"] == "synthetic":
            self.add(*pointing.seen_in_text(message["text"], self.folder))
        addresses = [file.get("source", {}).get("uri", "").partition("?")[0] for file in message.get("files", ())]
        self.add(*pointing.paths_seen([url for url in addresses if url.startswith("file://")], self.folder))

    def _content_of(self, message_id: str) -> dict[str, Json]:
        """An answer's parts by their place. A text has no time of its own: it has ended once another part follows."""
        stored = parts_2.stored(self.db, message_id)
        self.bytes_read += sum(map(len, stored))
        parts = [self.attempt(parts_2.as_version_1, reading.parsed(part)) for part in stored]
        for part in filter(None, parts[:-1]):
            part["time"] = {"end": None}
        return {str(place): part for place, part in enumerate(parts) if part}

    def _take_call(self, tool: str, state: Json) -> bool:
        """MCP tools are called from inside a script, whose result lists the calls."""
        is_over = super()._take_call(tool, state)
        if is_over:
            for call in state.get("metadata", {}).get("toolCalls", ()):
                self.add(*pointing.seen_by_call(call["tool"], call.get("input"), self.folder))
        return is_over

    def _take_end(self, idle: Json) -> None:
        """A turn can fail or be stopped between two answers, and then only this tells."""
        if idle["outcome"] == "succeeded" or (self.steps and isinstance(self.steps[-1], Interrupted | CutShort)):
            return
        self.add(Interrupted() if idle["outcome"] == "interrupted" else reading.cut_short(idle.get("error")))

    def _ended_by(self, error: Json) -> Step:
        if "type" not in error:  # from before the migration
            return super()._ended_by(error)
        return Interrupted() if error["type"] == "aborted" else reading.cut_short(error)
