"""How far a transcript has been read.

A cursor's `offset` and `proof` say where to go on, and `time` is its last message's. `after` hides older records,
and `own` those of other sessions. The rest is what the reader remembers.
"""

from __future__ import annotations

import os

from threadline.clients.protocol import Cursor


def is_at_the_end(path: str, session_id: str, cursor: Cursor) -> bool:
    """Of a transcript that is a file."""
    try:
        return bool(os.path.getsize(path) == cursor.get("offset", 0))
    except OSError:
        return True


def bookmark(cursor: Cursor) -> str | None:
    """A `detach` event's `read_to`, from which a resumed session goes on."""
    return f"{cursor['offset']} {cursor['proof']} {cursor['time']}" if cursor.get("offset") else None


def from_bookmark(text: str) -> Cursor:
    offset, proof, time = [*text.split(" "), "", ""][:3]
    return {"offset": int(offset), "proof": proof, "time": time} if offset.isdecimal() and len(offset) < 16 else {}
