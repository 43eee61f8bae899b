"""Attaching the calling session to a thread, taking it off one, and starting one for it."""

import os

from threadline.events import make
from threadline.events.event import Draft, Event
from threadline.services import tend
from threadline.sessions import binding, gate, state_files
from threadline.sessions.context import Context
from threadline.sessions.state import Attachment, KnownThreads, SessionState
from threadline.store import threads
from threadline.system import clock, paths
from threadline.text.strings import excerpt
from threadline.threads.thread import Thread


def join(
    ctx: Context, thread_id: str, why: str, *, pinned: bool = False, bind: bool = True, source: str = ""
) -> list[Event]:
    """Attach the session, if there is one, and bind the thread to the call's place."""
    enter_root(ctx)
    if ctx.session.thread != thread_id:
        leave(ctx)

    def drafts(thread: Thread) -> list[Draft]:
        binds = binding.rebinding(thread, ctx.place) if bind else []
        return [ctx.caller.signed(draft, "tool") for draft in (*binds, *attach_event(ctx, why, pinned, source))]

    written = threads.append(ctx.index, thread_id, drafts)
    _remember(ctx, thread_id, pinned, binds=bind)
    return written


def start(
    ctx: Context, title: str, drafts: list[Draft], *, pinned: bool = False, bind: bool = True
) -> tuple[str, list[Event]]:
    """Start a thread here with these entries, and attach the session. Returns its id, and its `open` and entries."""
    from threadline.sessions.routing_facts import parent_thread

    enter_root(ctx)
    leave(ctx)
    parent = parent_thread(ctx) if bind else None
    opening = ctx.caller.signed(make.opening(title, [parent.id] if parent else None))
    binds = [binding.bind_of(ctx.place)] if bind and ctx.place.can_hold_threads else []
    around = [
        ctx.caller.signed(draft, "tool") for draft in (*binds, *attach_event(ctx, "it started the thread", pinned))
    ]
    thread_id, written = threads.start(ctx.index, title, [opening, *around, *drafts])
    _remember(ctx, thread_id, pinned, binds=bind)
    return thread_id, [written[0], *written[1 + len(around) :]]


def attach_event(ctx: Context, why: str, pinned: bool, source: str = "") -> list[Draft]:
    session, (worktree, branch) = ctx.session, ctx.place.key
    folder = session.where.started_in
    elsewhere = folder != worktree and (
        paths.contains(folder or worktree, worktree) or paths.contains(worktree, folder)
    )
    cwd = folder if elsewhere else None
    attach = make.attach(worktree, branch, cwd) if ctx.place.folder != os.devnull else make.attach()
    attach |= {
        "pinned": pinned or None,
        "joined": why or None,
        "source": source or None,
        "client": session.process.client,
    }
    return [attach] if ctx.caller.session_id else []


def leave(ctx: Context) -> Event | None:
    """Take the session off its thread. The turn under way goes with it, as that may be what the next work is for."""
    session = ctx.session
    if not session.thread:
        return None
    from threadline.capture.evidence import evidence
    from threadline.capture.kept import on_leaving

    root, thread_id = ctx.roots.by_name.get(session.where.root), session.thread
    stays, session.captured = on_leaving(session.captured)
    session.known.left, session.attachment = thread_id, Attachment()
    clear_note(ctx)
    if not root or (root.syncable and state_files.is_private(session.id)):
        return None
    try:
        return threads.append(
            ctx.workspace.index(root),
            thread_id,
            lambda thread: [
                ctx.caller.signed(make.detach(evidence(stays, thread, "left", clock.now())) | {"left": True}, "tool")
            ],
        )[0]
    except threads.Gone:
        return None


def switch(ctx: Context, thread: Thread) -> None:
    """Put the session on the thread by name, in that thread's own places. No event is written."""
    if ctx.session.thread != thread.id:
        ctx.session.attachment = Attachment(thread.id)
    ctx.session.attachment.pinned = True
    ctx.session.attachment.bound_places = list(map(binding.home_from, thread.places.values()))


def _remember(ctx: Context, thread_id: str, pinned: bool, binds: bool) -> None:
    session = ctx.session
    if session.thread != thread_id:
        session.attachment = Attachment(thread_id)
    session.attachment.pinned, session.attachment.by_visit = pinned, False
    session.where.cleared_at, session.known.offered = None, ""
    session.declined = [each for each in session.declined if each != thread_id]
    if binds and ctx.place.can_hold_threads:
        binding.remember_place(session, ctx.place)
    if not ctx.caller.hook and ctx.caller.session_id:
        session.known.briefed.append(thread_id)
        gate.open_now(session.id)  # so that the next heartbeat records where git stands


def update_notes(ctx: Context, thread: Thread, *, only_own: bool = False) -> None:
    """Show the thread's next action on the tend cards of the live sessions that are on it."""
    from threadline.render.style import one_line

    line = excerpt(one_line(thread.text("next_action")[:2000]), tend.NOTE_LIMIT) if thread.status == "active" else ""
    for session in [ctx.session] if only_own else ctx.running_sessions:
        if (session.thread or session.known.offered, session.where.root) == (thread.id, ctx.root.name):
            _write_note(ctx, session, line)


def clear_note(ctx: Context) -> None:
    _write_note(ctx, ctx.session, "")


def _write_note(ctx: Context, session: SessionState, line: str) -> None:
    try:
        if session.process.client == tend.CLIENT:
            tend.write_note(state_files.file_name(session.id), line)
    except OSError as error:
        if ctx.caller.hook:
            ctx.caller.log_hook_error(error)
        else:
            gate.open_now(session.id)  # the sandbox forbids it here, but hooks run outside


def enter_root(ctx: Context) -> None:
    """Make the call's root the session's. Nothing that it gathered in one root goes with it to another."""
    session = ctx.session
    if session.where.root and session.where.root != ctx.root.name:
        came_from_work = bool(session.thread) or session.where.root != ctx.roots.default.name

        leave(ctx)
        if came_from_work:
            session.captured, session.reading.prompt, session.where.crossed_roots = {}, "", True
        session.known = KnownThreads()
    session.where.root = ctx.root.name
