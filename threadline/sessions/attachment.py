"""Attaching the calling session to a thread, taking it off one, and starting one for it."""

from threadline.capture import kept
from threadline.events import make
from threadline.events.event import Draft, Event
from threadline.sessions import binding, gate, private_marks, tend_cards
from threadline.sessions.context import Context
from threadline.store import threads
from threadline.store.roots import Root
from threadline.system import clock, paths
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
    _note_joined(ctx, thread_id, pinned, is_bound=bind)
    return written


def start(
    ctx: Context, opening: Draft, drafts: list[Draft], *, pinned: bool = False, bind: bool = True
) -> tuple[str, list[Event]]:
    """Start a thread here with these entries, and attach the session. Returns its id, and its `open` and entries."""
    from threadline.sessions.routing_facts import parent_thread

    enter_root(ctx)
    leave(ctx)
    parent = parent_thread(ctx) if bind else None
    if parent:
        opening = opening | {"parents": [parent.id]}
    ties = [binding.bind_of(ctx.place)] if bind and ctx.place.can_hold_threads else []
    ties += attach_event(ctx, "it started the thread", pinned)
    ties = [ctx.caller.signed(draft, "tool") for draft in ties]
    thread_id, written = threads.start(ctx.index, opening["title"], [ctx.caller.signed(opening), *ties, *drafts])
    _note_joined(ctx, thread_id, pinned, is_bound=bind)
    return thread_id, [written[0], *written[1 + len(ties) :]]


def _note_joined(ctx: Context, thread_id: str, pinned: bool, is_bound: bool) -> None:
    session = ctx.session
    session.join(thread_id, pinned)
    if is_bound and ctx.place.can_hold_threads:
        binding.remember_place(session, ctx.place)
    if session.id and not ctx.caller.hook:
        session.known.note_brief(thread_id)
        gate.open_now(session.id)  # so that the next heartbeat records where git stands


def attach_event(ctx: Context, why: str, pinned: bool, source: str = "") -> list[Draft]:
    """The session's `attach` at the call's place. A terminal has none."""
    if not ctx.caller.session_id:
        return []
    if ctx.is_nowhere:
        attach = make.attach()
    else:
        worktree, branch = ctx.place.key
        attach = make.attach(worktree, branch, _above_or_below(ctx.session.where.started_in, worktree))
    client = ctx.session.process.client
    return [attach | {"pinned": pinned or None, "joined": why or None, "source": source or None, "client": client}]


def _above_or_below(folder: str, worktree: str) -> str | None:
    """The folder, if it is a parent of the worktree or lies inside it. Any other may be of another root."""
    if folder and folder != worktree and (paths.contains(folder, worktree) or paths.contains(worktree, folder)):
        return folder
    return None


def switch(ctx: Context, thread: Thread) -> None:
    """Put the session on the thread by name, in that thread's own places. No event is written."""
    ctx.session.pin(thread.id, map(binding.home_from, thread.places.values()))


def leave(ctx: Context) -> Event | None:
    """Take the session off its thread. The turn under way goes with it, as that may be what the next work is for."""
    if not ctx.session.thread:
        return None
    stays, goes_along = kept.on_leaving(ctx.session.captured)
    return _detach(ctx, _root_to_write_in(ctx), stays, goes_along)


def leave_for_good(ctx: Context) -> None:
    """Take the session off its thread between two turns, so that nothing goes with it."""
    _detach(ctx, _root_to_write_in(ctx), ctx.session.captured, {})


def enter_root(ctx: Context) -> None:
    """Make the call's root the session's. What it gathered in one root stays there, unless it is going private."""
    session = ctx.session
    if session.where.root not in ("", ctx.root.name):
        before = ctx.roots.by_name.get(session.where.root)
        if before and before.syncable and not ctx.root.syncable:
            _go_private(ctx, before)
        else:
            _leave_root(ctx)
    session.enter_root(ctx.root.name)


def _go_private(ctx: Context, before: Root) -> None:
    """The turn that reaches a private root belongs there whole. The turns before it stay with their thread."""
    session = ctx.session
    if session.thread:
        stays, goes_along = kept.before_and_from_last_turn(session.captured)
        _detach(ctx, before, stays, goes_along)
        session.where.note_crossing()
    else:
        session.keep(kept.without_work(session.captured))
    if not ctx.root.capture:
        session.leave_words_behind()


def _leave_root(ctx: Context) -> None:
    """Leave the session's root, and leave its unlogged words behind.

    They go along only if they have no thread yet, and were said outside any root's own folders.
    """
    session = ctx.session
    is_homeless = session.where.root == ctx.roots.default.name or (session.where.is_guest and not ctx.root.syncable)
    if session.thread:
        _detach(ctx, _root_to_write_in(ctx), session.captured, {})
    elif is_homeless and ctx.root.capture:
        return
    session.leave_words_behind()


def _root_to_write_in(ctx: Context) -> Root | None:
    """The root of the session's thread. None if it is syncable, and the session has since reached a private root."""
    root = ctx.roots.by_name.get(ctx.session.where.root)
    if root and root.syncable and private_marks.is_private(ctx.session.id):
        return None
    return root


def _detach(ctx: Context, root: Root | None, stays: kept.Captured, goes_along: kept.Captured) -> Event | None:
    """Take the session off its thread, and log what `stays` there. With no `root`, nothing is written."""
    from threadline.capture.evidence import evidence

    def drafts(thread: Thread) -> list[Draft]:
        detach = make.detach(evidence(stays, thread, "left", clock.now())) | {"left": True}
        return [ctx.caller.signed(detach, "tool")]

    try:
        written = threads.append(ctx.workspace.index(root), ctx.session.thread, drafts) if root else []
    except threads.Gone:
        written = []
    ctx.session.leave_thread(goes_along)
    tend_cards.clear(ctx)
    return written[0] if written else None
