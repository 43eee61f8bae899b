"""Takes an entry back."""

from __future__ import annotations

from threadline.events import make
from threadline.events.event import ENTRIES
from threadline.features.record.entries import matching_entries
from threadline.features.record.writing import Written, finish
from threadline.sessions import lookup, thread_names
from threadline.sessions.context import Context
from threadline.store import heads, threads
from threadline.text.errors import UsageError
from threadline.text.strings import excerpt, shell_word
from threadline.threads import replay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.events.schema import Draft, Event


def undo(ctx: Context, typed: str | None, entry: str | None) -> tuple[Written, Event]:
    """Retract the named entry; or a session's own last one; or, for a person, the thread's. Returns it too."""
    if typed and not entry:
        try:
            thread_names.named(thread_names.where_to_write(ctx, typed), typed)
        except UsageError:
            typed, entry = None, typed
    ctx, thread_id = source_thread(ctx, typed)
    undone: list[Event] = []

    def retraction(_: object) -> list[Draft]:
        standing = entries_of(ctx, thread_id)
        own = [each for each in standing if not ctx.caller.session_id or each.get("session") == ctx.caller.session_id]
        if not entry and not own:
            whose = "this session has" if ctx.caller.session_id else "there is"
            raise UsageError(f"{whose} nothing to undo in {thread_id}", f"threadline log {shell_word(thread_id)}")
        undone.append(one_entry(entry, standing, thread_id) if entry else own[-1])
        return [ctx.caller.signed(make.retract(undone[0]["id"]))]

    return finish(ctx, Written(thread_id, threads.append(ctx.index, thread_id, retraction)[0])), undone[0]


def source_thread(ctx: Context, typed: str | None) -> tuple[Context, str]:
    """The thread that was named, or else the one that the session last wrote to."""
    last = ctx.session.last_written
    if not (typed or ctx.caller.thread) and last and last[0] == ctx.root.name and ctx.index.head(last[1]):
        return ctx, last[1]
    return lookup.to_change(ctx, typed)


def entries_of(ctx: Context, thread_id: str) -> list[Event]:
    """What people and agents have said there and not taken back, apart from starting the thread."""
    standing = replay.standing_events(heads.history(ctx.root, thread_id))
    return [each for each in standing if each["type"] in ENTRIES - {"open"} and each.get("by") != "tool"]


def one_entry(typed: str, entries: list[Event], thread_id: str) -> Event:
    found = matching_entries(typed, entries)
    if len(found) != 1:
        cause = f"{excerpt(typed, 60)!r} matches {len(found) or 'no'} entries in {thread_id}; give one's id"
        raise UsageError(cause, f"threadline log {shell_word(thread_id)}")
    return found[0]
