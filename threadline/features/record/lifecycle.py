"""What a person or an agent does to a thread as a whole: new, attach, detach, and its status and state."""

from __future__ import annotations

from threadline.events import make
from threadline.events.event import STATES, word
from threadline.events.schema import StatusName
from threadline.features.record.writing import Written, checked, finish, record
from threadline.sessions import attachment, lookup, tend_cards, thread_names
from threadline.sessions.context import Context
from threadline.sessions.routing_facts import own_threads
from threadline.store import threads
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import shell_word
from threadline.threads.thread import place_key


def new(ctx: Context, title: str) -> Written:
    draft, secrets = checked(make.opening(title.strip()))
    if not draft["title"]:
        raise UsageError("the title is empty", "threadline new 'what this work is'")
    ctx.require_writable()
    own = ctx.index.head(ctx.attached) if ctx.attached else None
    if (
        own
        and own.opened
        and own.title == draft["title"]
        and own.last_entries.get(ctx.caller.session_id) == own.opened["id"]
    ):
        return Written(own.id, own.opened, secrets, retry=True)
    with threads.starting_lock(ctx.root):
        thread_id, entries = attachment.start(ctx, make.opening(draft["title"]), [], pinned=True)
    return finish(ctx, Written(thread_id, entries[0], secrets, started=True))


def attach(ctx: Context, thread_id: str) -> Written:
    """In a session, attach it. In a terminal, bind this place to the thread. Both come from `lookup.to_change`."""
    if not ctx.caller.session_id and not ctx.place.can_hold_threads:
        cause = "outside a session, attach binds this place to the thread, and this folder cannot hold it"
        raise UsageError(cause, f"threadline resume {thread_id}")
    # A session that borrows a branch for other work does not take it from the branch's own thread.
    taken = ctx.caller.session_id and any(each != thread_id for each in own_threads(ctx))
    written = attachment.join(ctx, thread_id, "it was attached by name", pinned=True, bind=not taken)
    thread = lookup.head_of(ctx, thread_id)
    tend_cards.show_next_action(ctx, thread)
    return Written(thread_id, written[-1] if written else thread.places[place_key(*ctx.place.key)])


def detach(ctx: Context) -> Written:
    """In a session, take it off its thread for good. In a terminal, unbind this place."""
    if ctx.caller.session_id:
        thread_id = (not ctx.caller.thread and ctx.attached) or lookup.current(ctx, any_status=False)
        if ctx.attached not in (None, thread_id):
            raise UsageError(f"this session is on {ctx.attached}, not on {thread_id}", "threadline detach")
        stamp = attachment.leave(ctx)
        ctx.session.decline(thread_id)
        tend_cards.clear(ctx)
        return Written(thread_id, stamp or {"id": None, "type": "detach"})
    ctx, thread_id = lookup.to_change(ctx)
    if place_key(*ctx.place.key) not in lookup.head_of(ctx, thread_id).places:
        raise ThreadlineError(f"{thread_id} is not bound to this place", f"threadline show {thread_id}")
    return Written(thread_id, threads.append(ctx.index, thread_id, [ctx.caller.signed(make.unbind(*ctx.place.key))])[0])


def set_status(
    ctx: Context, thread_id: str, status: StatusName, reason: str | None = None, project: str | None = None
) -> Written:
    """`thread_id` comes from `lookup.to_change`."""
    written = record(ctx, make.status(status, reason) | {"project": project}, thread_id)
    if status != "active" and ctx.attached == thread_id:
        ctx.session.attachment.unpin()  # its next write is other work
    return written


def close(ctx: Context, typed: list[str], reason: str | None) -> list[Written]:
    """Every name is looked up before any thread is closed."""
    names = thread_names.one_or_several(ctx, typed)
    found = {thread_id: at for at, thread_id in (lookup.to_change(ctx, each) for each in names or [""])}
    return [set_status(at, thread_id, "closed", reason) for thread_id, at in found.items()]


def reopen(ctx: Context) -> Written:
    return set_status(*lookup.to_change(ctx), "active")


def override_state(ctx: Context, value: str) -> Written:
    if (state := word(value)) not in STATES:
        raise UsageError(f"{value!r} is not a state; the states are {', '.join(STATES)}", "threadline state open")
    if ctx.caller.by == "agent":
        cause = (
            "state is for people: close the work where it lives (merge the PR, finish the ticket), or close the thread"
        )
        raise ThreadlineError(cause, "threadline close")
    ctx, thread_id = lookup.to_change(ctx)
    return record(ctx, make.state(state), thread_id)


def dead_end(ctx: Context, typed: str, reason: str) -> Written:
    if not reason.strip():
        hint = f"threadline dead-end {shell_word(typed) if typed.strip() and ' ' not in typed else 'ID'} 'why it fails'"
        raise UsageError("a dead end needs its thread and its reason; nothing was written", hint)
    if not typed.strip():
        raise UsageError("the thread's id is empty", "threadline board --all")
    return set_status(*lookup.to_change(ctx, typed), "dead-end", reason)
