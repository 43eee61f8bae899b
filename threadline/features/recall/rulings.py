"""What a thread has settled: its decisions, its being a dead end, and the corrections that users gave."""

from __future__ import annotations

import zlib

from threadline.events.schema import Fields
from threadline.text.objections import is_correction
from threadline.threads.thread import FROM_AN_AGENT, Thread

DECISION, DEAD_END, CORRECTION = "decision", "dead end", "correction"
_TEXT = 400


class Ruling:
    """`key` is the same wherever the same thing was said, and holds none of its words."""

    def __init__(self, thread: Thread, kind: str, what: str, why: str, event: Fields) -> None:
        self.thread, self.kind, self.event = thread, kind, event
        self.what, self.why = what[:_TEXT], why[:_TEXT]
        self.names = " ".join(event.get("rejects", ()))[:_TEXT]
        self.key = zlib.crc32(f"{kind}\0{self.what}\0{self.why}\0{self.names}".encode(errors="replace"))


def decided(thread: Thread) -> list[Ruling]:
    """Oldest first. A dead end rules out its own title."""
    found = [Ruling(thread, DECISION, each["what"], each.get("why", ""), each) for each in thread.decisions.values()]
    if thread.status == "dead-end":
        found.append(Ruling(thread, DEAD_END, thread.title, thread.status_event.get("reason", ""), thread.status_event))
    return found


def corrections(thread: Thread) -> list[Ruling]:
    by_the_user = [(session, text) for session, text in thread.said if not text.startswith(FROM_AN_AGENT)]
    said = [(session, text) for session, text in by_the_user if is_correction(text)]
    return [
        Ruling(
            thread,
            CORRECTION,
            text,
            "",
            {"session": session, "ts": thread.sessions.get(session, {}).get("last", thread.latest)},
        )
        for session, text in said
    ]


def rulings(thread: Thread) -> dict[int, Ruling]:
    return {each.key: each for each in (*decided(thread), *corrections(thread))}
