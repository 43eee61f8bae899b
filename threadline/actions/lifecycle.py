"""What a person or an agent does to a thread as a whole: new, attach, detach, and its status and state."""

from __future__ import annotations

from threadline.actions import attachment, binding, lookup
from threadline.actions.record import Written, checked, finish, record
from threadline.actions.routing import Route
from threadline.model import events
from threadline.model.errors import Failure, WrongCall
from threadline.model.thread import place_key
from threadline.store import threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.briefing import Briefing


def new(call: Call, title: str) -> Written:
    draft, secrets = checked({"type": "open", "title": title.strip()})
    if not draft["title"]:
        raise WrongCall("the title is empty", "threadline new 'what this work is'")
    if refusal := call.refusal():
        raise refusal
    own = call.index.head(call.attached) if call.attached else None
    if own and own.opened and own.title == draft["title"] and own.last_entries.get(call.session_id) == own.opened["id"]:
        written = Written(own.id, own.opened, secrets)
        written.retry = True
        return written
    with threads.starting_lock(call.root):
        thread_id, entries = attachment.start(call, draft["title"], [], pinned=True)
    written = Written(thread_id, entries[0], secrets)
    written.started = True
    return finish(call, written)


def attach(call: Call) -> tuple[Written, Briefing]:
    """In a session, attach it. In a terminal, bind this place to the thread."""
    from threadline.actions.briefing import of_thread

    thread_id = lookup.to_change(call)
    if not call.session_id and not call.place.can_hold_threads:
        cause = "outside a session, attach binds this place to the thread, and this folder cannot hold it"
        raise WrongCall(cause, f"threadline resume {thread_id}")
    # A session that borrows a branch for other work does not take it from the branch's own thread.
    taken = call.session_id and any(each != thread_id for each in Route(call, "read").own_threads())
    briefing, _ = of_thread(call, thread_id, "attached", [])  # first: attaching marks the news as seen
    written = attachment.join(call, thread_id, "it was attached by name", pinned=True, bind=not taken)
    thread = lookup.head_of(call, thread_id)
    attachment.update_notes(call, thread)
    return Written(thread_id, written[-1] if written else thread.places[place_key(*call.place.key)]), briefing


def detach(call: Call) -> Written:
    """In a session, take it off its thread for good. In a terminal, unbind this place."""
    if call.session_id:
        thread_id = lookup.current(call, call.named_thread or call.attached, any_status=False)
        if call.attached not in (None, thread_id):
            raise WrongCall(f"this session is on {call.attached}, not on {thread_id}", "threadline detach")
        stamp = attachment.leave(call)
        call.session.declined.append(thread_id)
        call.session.offered = ""
        attachment.clear_note(call)
        return Written(thread_id, stamp or {"id": None, "type": "detach"})
    thread_id = lookup.to_change(call)
    if place_key(*call.place.key) not in lookup.head_of(call, thread_id).places:
        raise Failure(f"{thread_id} is not bound to this place", f"threadline show {thread_id}")
    return Written(
        thread_id, threads.append(call.index, thread_id, [call.signed(binding.unbind_of(*call.place.key))])[0]
    )


def set_status(
    call: Call, thread_id: str, status: str, reason: str | None = None, project: str | None = None
) -> Written:
    """`thread_id` comes from `lookup.to_change`."""
    written = record(call, {"type": "status", "value": status, "reason": reason, "project": project}, thread_id)
    if status != "active" and call.attached == thread_id:
        call.session.pinned = False  # its next write is other work
    return written


def close(call: Call, typed: list[str], reason: str | None) -> list[Written]:
    """Every name is looked up before any thread is closed."""
    found, place = {}, call.place
    for each in typed or [""]:
        call.go_to(place)
        found[lookup.to_change(call, each)] = call.root
    closed = []
    for thread_id, root in found.items():
        call.use_root(root)
        closed.append(set_status(call, thread_id, "closed", reason))
    return closed


def reopen(call: Call) -> Written:
    return set_status(call, lookup.to_change(call), "active")


def override_state(call: Call, value: str) -> Written:
    if (state := events.word(value)) not in events.STATES:
        raise WrongCall(f"{value!r} is not a state; the states are {', '.join(events.STATES)}", "threadline state open")
    if call.by == "agent":
        cause = (
            "state is for people: close the work where it lives (merge the PR, finish the ticket), or close the thread"
        )
        raise Failure(cause, "threadline close")
    return record(call, {"type": "state", "value": state}, lookup.to_change(call))
