"""Notices that the person went back in the conversation. No record says so: only a request's parent shows it."""

from collections.abc import Callable
from typing import BinaryIO

from threadline.clients import lines
from threadline.clients.claude import records, unparsed
from threadline.clients.protocol import Cursor
from threadline.clients.reading import Json
from threadline.clients.steps import Rewound, Step

_MOST_LINKS = 50  # from a request up to the message before it


class Rewinds:
    """The cursor keeps where the last request is, and the parent of the first that was read."""

    def __init__(self, file: BinaryIO, cursor: Cursor, parse: Callable[[bytes], Json | None]) -> None:
        self.file = file
        self.cursor = cursor
        self.parse = parse

    def made_by(self, request: Json, position: int) -> list[Step]:
        """A request that follows from before the last one takes the place of that, and of all between."""
        last_request = self.cursor.get("request_at")
        self.cursor["request_at"] = position
        if last_request is None:
            self.cursor["first_parent"] = request.get("parentUuid", False)
            return []
        if "parentUuid" not in request:
            return []
        time = self._time_gone_back_to(request["parentUuid"], position, last_request)
        replaces_the_first = request["parentUuid"] == self.cursor.get("first_parent", False)
        return [Rewound(time)] if time or replaces_the_first else []

    def _time_gone_back_to(self, parent: object, position: int, last_request: int) -> str:
        """The time of the nearest message among a record's ancestors, if that comes before the last request."""
        for _ in range(_MOST_LINKS):
            if not isinstance(parent, str):
                break
            line, position = lines.line_before(self.file, position, "uuid", parent)
            if position >= last_request and unparsed.role_at(line) >= 0:
                break
            record = self.parse(line) or {}
            if record.get("type") in ("user", "assistant"):
                return records.time_of(record) if position < last_request else ""
            parent = record.get("parentUuid")
        return ""
