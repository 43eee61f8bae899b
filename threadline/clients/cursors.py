"""How far a transcript has been read: as a cursor in a session's state, and as a bookmark in a log.

A cursor's `offset` and `proof` say where to go on, and `time` is its last message's. `behind` is true when the read
stopped before the end. `after` hides older records, and `own` those of other sessions. `records` counts those read,
and `misread` those not understood. The rest is what the reader remembers. A bookmark leaves most of that out, and the
reader learns it again from the records before the offset.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

from threadline.clients.protocol import Cursor

# What a bookmark carries beside its position. `needs` is the position of the oldest record that still matters.
_CARRIED = {
    "behind": bool,
    "needs": int,
    "request_at": int,
    "after": str,
    "own": str,
    "title": int,
    "goal": int,
    "open": dict,
}


def is_at_the_end(path: str, session_id: str, cursor: Cursor) -> bool:
    """Whether a transcript that is a file has nothing after the cursor."""
    try:
        return bool(os.path.getsize(path) == cursor.get("offset", 0))
    except OSError:
        return True


def bookmark(cursor: Cursor) -> str | None:
    """An event's `read_to`, from which a later process goes on. None when nothing has been read."""
    if not cursor.get("offset"):
        return None
    carried = {name: cursor[name] for name in _CARRIED if cursor.get(name)}
    if cursor.get("after", "") < cursor["time"]:  # the read is past all that was hidden
        carried.pop("after", None)
        carried.pop("own", None)
    text = f"{cursor['offset']} {cursor['proof']} {cursor['time']}"
    if carried:
        text += " " + json.dumps(carried, separators=(",", ":"))
    return text


def from_bookmark(text: str) -> Cursor:
    """The cursor that goes on from a bookmark. It is empty if the text is not one."""
    offset, proof, time, carried = [*text.split(" ", 3), "", "", ""][:4]
    if not offset.isdecimal() or len(offset) > 15:
        return {}
    return _carried_in(carried) | {"offset": int(offset), "proof": proof, "time": time, "from_bookmark": True}


def furthest(bookmarks: Iterable[str | None]) -> str | None:
    """Of one session's bookmarks, the one that has read most; the last given, of those that are level.

    The time decides before the offset, since a client can write its transcript anew, and shorter.
    """
    valid = [text for text in bookmarks if text and from_bookmark(text)]
    return max(reversed(valid), key=_progress, default=None)


def _progress(text: str) -> tuple[str, int]:
    cursor = from_bookmark(text)
    return max(cursor["time"], cursor.get("after", "")), cursor["offset"]


def _carried_in(text: str) -> Cursor:
    try:
        fields = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return {}
    return {name: fields[name] for name, kind in _CARRIED.items() if isinstance(fields.get(name), kind)}
