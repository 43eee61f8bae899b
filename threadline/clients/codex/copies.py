"""Tells a rollout's own records from those that it was given by a parent, an original or another client."""

import zlib

from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json

_IMPORTED = "external-import-turn"
_MIGRATED = "rollout-"  # and a line's number, for a turn that had no id


class Copies:
    """`seen` holds the turns and calls read so far in any file, each with its session.

    While the cursor is `copying`, the turn under way is another session's.
    """

    def __init__(self, meta: Json, cursor: Cursor, seen: dict[str, str]) -> None:
        self.meta = meta
        self.cursor = cursor
        self.seen = seen

    def include(self, record: Json, payload: Json) -> bool:
        """Whether the record is a copy. Each is asked about once, in order."""
        item = payload.get("item") or payload
        if payload.get("type") == "task_started":
            self._begin_turn(str(payload.get("turn_id") or ""))
        elif item.get("type") in ("user_message", "UserMessage") and not self.cursor.get("named_turn"):
            self._begin_unnamed_turn(item.get("message") or "".join(part.get("text", "") for part in item["content"]))
        return self._is_the_parents_call(record, item) or bool(self.cursor.get("copying"))

    def _begin_turn(self, turn_id: str) -> None:
        """Only an id that is no counter names the same turn in every file."""
        is_named = bool(turn_id) and not turn_id.isdecimal() and not turn_id.startswith(_MIGRATED)
        self.cursor["named_turn"] = is_named
        self.cursor["copying"] = turn_id.startswith(_IMPORTED) or (is_named and self._is_anothers(turn_id))

    def _begin_unnamed_turn(self, request: str) -> None:
        """A fork shares such a turn with its original if all their requests so far are the same."""
        asked = self.cursor["asked"] = zlib.crc32(request.encode(errors="replace"), self.cursor.get("asked", 0))
        family = filter(None, (self.meta.get("id"), self.meta.get("forked_from_id")))
        claims = [self._is_anothers(f"{session} {asked}") for session in family]
        self.cursor["copying"] = any(claims)

    def _is_the_parents_call(self, record: Json, item: Json) -> bool:
        """A subagent's inherited records come before an ordinal, but a migration puts all of its own there too."""
        call_id = item.get("id") if item.get("type") in ("FileChange", "CommandExecution") else item.get("call_id")
        if not call_id or not self._is_anothers(call_id):
            return False
        return bool(record.get("ordinal", 0) < (self.meta.get("subagent_history_start_ordinal") or 0))

    def _is_anothers(self, key: str) -> bool:
        """The first session in which a key is seen keeps it."""
        own: str = self.meta.get("id", "")
        return self.seen.setdefault(key, own) != own
