"""Attaching the calling session to a thread, taking it off one, and starting one for it."""

from __future__ import annotations

import os

from threadline.actions import binding, whereabouts
from threadline.clients.claude import tend
from threadline.model.text import excerpt
from threadline.store import gate, sessions, threads
from threadline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event
    from threadline.model.thread import Thread


def join(
    call: Call, thread_id: str, why: str, *, pinned: bool = False, bind: bool = True, source: str = ""
) -> list[Event]:
    """Attach the session, if there is one, and bind the thread to the call's place."""
    whereabouts.enter_root(call)
    if call.session.thread != thread_id:
        leave(call)

    def drafts(thread: Thread) -> list[Event]:
        binds = binding.rebinding(thread, call.place) if bind else []
        return [call.signed(draft, "tool") for draft in (*binds, *attach_event(call, why, pinned, source))]

    written = threads.append(call.index, thread_id, drafts)
    _remember(call, thread_id, pinned, settle=bind)
    return written


def start(
    call: Call, title: str, drafts: list[Event], *, pinned: bool = False, bind: bool = True
) -> tuple[str, list[Event]]:
    """Start a thread here with these entries, and attach the session. Returns its id, and its `open` and entries."""
    from threadline.actions.routing import parent_thread

    whereabouts.enter_root(call)
    leave(call)
    parent = parent_thread(call) if bind else None
    opening = call.signed({"type": "open", "title": title, "parents": parent and [parent.id]})
    binds = [binding.bind_of(call.place)] if bind and call.place.can_hold_threads else []
    around = [call.signed(draft, "tool") for draft in (*binds, *attach_event(call, "it started the thread", pinned))]
    thread_id, written = threads.start(call.index, title, [opening, *around, *drafts])
    _remember(call, thread_id, pinned, settle=bind)
    return thread_id, [written[0], *written[1 + len(around) :]]


def attach_event(call: Call, why: str, pinned: bool, source: str = "") -> list[Event]:
    session, (worktree, branch) = call.session, call.place.key
    launched_above = session.cwd != worktree and paths.contains(session.cwd, worktree)
    facts = {"worktree": worktree, "branch": branch, "cwd": session.cwd if launched_above else None}
    facts = (facts if call.place.folder != os.devnull else {}) | {"joined": why, "source": source}
    attach: Event = {"type": "attach", "pinned": pinned or None} | {name: fact or None for name, fact in facts.items()}
    return [attach] if call.session_id else []


def leave(call: Call) -> Event | None:
    """Take the session off its thread. The turn under way goes with it, as that may be what the next work is for."""
    session = call.session
    if not session.thread:
        return None
    from threadline.capture.evidence import evidence
    from threadline.capture.kept import on_leaving

    root, thread_id = call.roots.by_name.get(session.root), session.thread
    stays, session.captured = on_leaving(session.captured)
    session.left, session.thread, session.pinned, session.working, session.homes = thread_id, "", False, False, []
    clear_note(call)
    if not root or (root.syncable and sessions.is_private(session.id)):
        return None
    try:
        return threads.append(
            call.index_of(root),
            thread_id,
            lambda thread: [call.signed({"type": "detach", "left": True, **evidence(stays, thread, "left")}, "tool")],
        )[0]
    except threads.Gone:
        return None


def _remember(call: Call, thread_id: str, pinned: bool, settle: bool) -> None:
    session = call.session
    call.begin_afresh()
    session.thread, session.pinned = thread_id, pinned
    session.cleared_at, session.offered, session.passing = None, "", False
    session.declined = [each for each in session.declined if each != thread_id]
    if settle and call.place.can_hold_threads:
        binding.settle(session, call.place)
    if not call.hook and call.session_id:
        session.briefed.append(thread_id)
        gate.open_now(session.id)  # so that the next heartbeat records where git stands


def update_notes(call: Call, thread: Thread, *, only_own: bool = False) -> None:
    """Show the thread's next action on the tend cards of the live sessions that are on it."""
    from threadline.views.style import one_line

    line = excerpt(one_line(thread.text("next_action")[:2000]), tend.NOTE_LIMIT) if thread.status == "active" else ""
    for session in [call.session] if only_own else call.live_sessions:
        if (session.thread or session.offered, session.root) == (thread.id, call.root.name):
            _write_note(call, session.id, line)


def clear_note(call: Call) -> None:
    _write_note(call, call.session_id, "")


def _write_note(call: Call, session_id: str, line: str) -> None:
    try:
        tend.write_note(sessions.file_name(session_id), line)
    except OSError as error:
        if call.hook:
            call.trouble(error)
        else:
            gate.open_now(session_id)  # the sandbox forbids it here, but hooks run outside
