"""What sessions have done since their last note."""

from dataclasses import dataclass

from threadline.events.event import is_understood, position
from threadline.events.schema import Event, Fields
from threadline.sessions.context import Context
from threadline.store import heads
from threadline.store.roots import Root
from threadline.threads import replay

_WORK = ("edits", "files", "commits")
_A_DISCUSSION = 3  # messages from the user


@dataclass
class Part:
    """Of one session, in one thread."""

    thread: str
    session: str
    since: str  # its last note, if it was resumed after one
    until: str
    events: list[Fields]

    @property
    def is_real_work(self) -> bool:
        said = sum(len(each.get("said", ())) or "request" in each for each in self.events)
        return said >= _A_DISCUSSION or any(each.get(name) for each in self.events for name in _WORK)


def unnoted_part(thread_id: str, history: list[Event], session_id: str, *, again: bool = False) -> Part | None:
    """A note that was undone is not written again, unless that is asked for."""
    standing = replay.standing_events(history)
    notes = (each for each in (standing if again else history) if each["type"] == "handoff")
    since = max((position(each) for each in notes if each.get("session") == session_id), default="")
    own = [each for each in standing if each.get("session") == session_id and position(each) > since]
    own = [each for each in own if is_understood(each) and each["type"] != "handoff"]
    if not any(name in each for each in own for name in ("turn", "request", *_WORK)):
        return None
    return Part(thread_id, session_id, since, position(own[-1]), list(own))


def past_sessions(ctx: Context, root: Root, since: str) -> list[Part]:
    """Those that did real work and have no note, the latest first. Each is taken in the thread where it ended."""
    last: dict[str, tuple[str, Part | None]] = {}
    running = {each.id for each in ctx.running_sessions}
    for thread_id in ctx.workspace.index(root).all_threads():
        history = heads.history(root, thread_id)
        for name, session in replay.thread_from(thread_id, history).sessions.items():
            if name not in running and session["last"] >= max(since, last.get(name, ("",))[0]):
                last[name] = session["last"], unnoted_part(thread_id, history, name)
    parts = (part for _, part in last.values() if part and part.is_real_work)
    return sorted(parts, key=lambda part: part.until, reverse=True)
