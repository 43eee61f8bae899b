"""What a thread has settled: its decisions, its being a dead end, and the corrections that users gave."""

from __future__ import annotations

import zlib

from threadline.events.schema import Fields
from threadline.text.objections import is_correction
from threadline.threads.thread import FROM_AN_AGENT, Thread, message_id

DECISION, DEAD_END, CORRECTION = "decision", "dead end", "correction"
_TEXT = 400


class Ruling:
    """`key` is the same wherever the same thing was said, and holds none of its words."""

    def __init__(self, thread: Thread, kind: str, what: str, why: str, event: Fields) -> None:
        self.thread, self.kind, self.event = thread, kind, event
        self.what, self.why = what[:_TEXT], why[:_TEXT]
        self.names = " ".join(event.get("rejects", ()))[:_TEXT]
        self.key = zlib.crc32(f"{kind}\0{self.what}\0{self.why}\0{self.names}".encode(errors="replace"))

    @property
    def is_a_rule(self) -> bool:
        return self.kind == DECISION and self.thread.holds_rules

    @property
    def is_withdrawn(self) -> bool:
        """True for a correction that was resolved. Its message stays in the thread, as a decision does not."""
        return self.kind == CORRECTION and self.event["id"] in self.thread.resolved_messages

    @property
    def quote(self) -> str:
        """What was settled, without what was pasted beside it."""
        return str(self.event["quote"]) if self.kind == CORRECTION else self.what


def decided(thread: Thread) -> list[Ruling]:
    """Oldest first. A dead end rules out its own title."""
    found = [Ruling(thread, DECISION, each["what"], each.get("why", ""), each) for each in thread.decisions.values()]
    if thread.status == "dead-end":
        found.append(Ruling(thread, DEAD_END, thread.title, thread.status_event.get("reason", ""), thread.status_event))
    return found


def corrections(thread: Thread) -> list[Ruling]:
    """What users ruled out for later work too, withdrawn or not. The event has the parts of each objection."""
    objecting = [(session, text) for session, text in thread.said if is_correction(text)]
    if not objecting:
        return []
    from threadline.text.lasting import lasting_objection

    lasting = []
    for session, text in objecting:
        if not text.startswith(FROM_AN_AGENT) and (objection := lasting_objection(text)):
            said_at = thread.sessions.get(session, {}).get("last", thread.latest)
            event = {"id": message_id(text), "session": session, "ts": said_at, **objection._asdict()}
            lasting.append(Ruling(thread, CORRECTION, text, "", event))
    return lasting


def rulings(thread: Thread) -> dict[int, Ruling]:
    return {each.key: each for each in (*decided(thread), *corrections(thread))}
