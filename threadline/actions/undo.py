"""Takes an entry back."""

from __future__ import annotations

from threadline.actions import lookup
from threadline.actions.call import Call
from threadline.actions.entries import matching_entries
from threadline.actions.record import Written, finish
from threadline.model import events, replay
from threadline.model.errors import WrongCall
from threadline.model.text import excerpt, shell_word
from threadline.store import heads, threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.events import Event


def undo(call: Call, typed: str | None, entry: str | None) -> tuple[Written, Event]:
    """Retract the named entry; or a session's own last one; or, for a person, the thread's. Returns it too."""
    if typed and not entry:
        try:
            lookup.named(call, typed, to_write=True)
        except WrongCall:
            typed, entry = None, typed
    thread_id = source_thread(call, typed)
    undone: list[Event] = []

    def retraction(_: object) -> list[Event]:
        standing = entries_of(call, thread_id)
        own = [each for each in standing if not call.session_id or each.get("session") == call.session_id]
        if not entry and not own:
            whose = "this session has" if call.session_id else "there is"
            raise WrongCall(f"{whose} nothing to undo in {thread_id}", f"threadline log {shell_word(thread_id)}")
        undone.append(one_entry(entry, standing, thread_id) if entry else own[-1])
        return [call.signed({"type": "retract", "item": undone[0]["id"]})]

    return finish(call, Written(thread_id, threads.append(call.index, thread_id, retraction)[0])), undone[0]


def source_thread(call: Call, typed: str | None) -> str:
    """The thread that was named, or else the one that the session last wrote to."""
    last = call.session.last_written
    if not (typed or call.named_thread) and last and last[0] == call.root.name and call.index.head(last[1]):
        return last[1]
    return lookup.to_change(call, typed)


def entries_of(call: Call, thread_id: str) -> list[Event]:
    """What people and agents have said there and not taken back, apart from starting the thread."""
    standing = replay.standing_events(heads.history(call.root, thread_id))
    return [each for each in standing if each["type"] in events.ENTRIES - {"open"} and each.get("by") != "tool"]


def one_entry(typed: str, entries: list[Event], thread_id: str) -> Event:
    found = matching_entries(typed, entries)
    if len(found) != 1:
        cause = f"{excerpt(typed, 60)!r} matches {len(found) or 'no'} entries in {thread_id}; give one's id"
        raise WrongCall(cause, f"threadline log {shell_word(thread_id)}")
    return found[0]
