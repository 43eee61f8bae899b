"""Hooks follow a session from place to place, as `sessions.routing` decides."""

from __future__ import annotations

import os

from threadline.events import make
from threadline.git.place import Place, as_seen_from, locate
from threadline.sessions import attachment, binding
from threadline.sessions.context import Context
from threadline.sessions.routing import Act, Choice
from threadline.sessions.routing_facts import choose_thread
from threadline.store import threads
from threadline.system import paths
from threadline.text import names
from threadline.text.errors import ThreadlineError


def place_of_edit(ctx: Context, path: str) -> Place | None:
    """None for files that are not the work: the client's own, the store's, and temporary ones."""
    real = os.path.realpath(path)
    if paths.is_agents_own(real) or paths.contains(os.path.realpath(paths.store_home()), real):
        return None
    place = as_seen_from(ctx.session.where.started_in, locate(os.path.dirname(real)))
    return place if place.checkout or not paths.is_temporary(real) else None


def file_as_logged(ctx: Context, path: str) -> str:
    """From the top of the worktree in the thread's first repository, and whole anywhere else."""
    real, homes = os.path.realpath(path), ctx.session.attachment.bound_places
    at_home = not homes or not ctx.attached or binding.home_in(ctx.session, ctx.place) is homes[0]
    return os.path.relpath(real, ctx.place.folder) if at_home and paths.contains(ctx.place.folder, real) else real


def follow(
    ctx: Context, act: Act, *, edited: list[str] | None = None, committed: bool = False, is_work: bool = True
) -> Choice:
    """Attach, switch, carry or start as the rules say, for the call's place. What is not work is a conversation."""
    choice = choose_thread(ctx, act, committed=committed)
    if ctx.refusal():
        return choice
    try:
        if choice.action == "start":
            return _start(ctx, edited, is_work)
        apply(ctx, choice)
        ctx.session.attachment.by_visit |= act == "arrive" and choice.action == "join"
    except (ThreadlineError, OSError) as error:  # the brief can be given all the same
        ctx.caller.log_hook_error(error)
    return choice


def apply(ctx: Context, choice: Choice, source: str = "") -> None:
    place = ctx.place
    if choice.action == "pin" and choice.thread:
        attachment.join(ctx, choice.thread, "it was named at launch", pinned=True, bind=False, source=source)
        if thread := ctx.index.head(choice.thread):
            attachment.switch(ctx, thread)
    elif choice.action == "join" and choice.thread:
        attachment.join(ctx, choice.thread, choice.why, source=source)
    elif choice.action in ("bind", "carry") and choice.thread:
        home = binding.home_in(ctx.session, place) if choice.action == "carry" else None
        left = [make.unbind(home["worktree"], home["branch"])] if home else []
        threads.append(
            ctx.index,
            choice.thread,
            lambda thread: [ctx.caller.signed(draft) for draft in (*left, *binding.rebinding(thread, place))],
        )
        binding.remember_place(ctx.session, place)
    elif choice.action == "settle":
        binding.remember_place(ctx.session, place)
    elif choice.action != "use":
        attachment.leave(ctx)


def _start(ctx: Context, edited: list[str] | None, is_work: bool) -> Choice:
    attachment.leave(ctx)
    with threads.starting_lock(ctx.root):
        ctx.index.look_again()
        choice = choose_thread(ctx, "edit")
        if ctx.index.stale:  # the thread may exist among those not yet read; the evidence waits
            return Choice("none")
        if choice.action != "start":
            apply(ctx, choice)
            return choice
        # A conversation is bound nowhere: it must not become the thread of the branch it happened on.
        thread_id, _ = attachment.start(ctx, _title(ctx, edited or []), [], bind=is_work)
    ctx.session.known.briefed.append(thread_id)
    return Choice("use", thread_id)


def _title(ctx: Context, edited: list[str]) -> str:
    from threadline.capture.evidence import title_of

    session, place = ctx.session, ctx.place
    # After /clear or other work, the session's title still names what came before.
    title = "" if session.known.left else session.captured.get("title")
    request = title_of(session.captured)
    branch = place.key[1] if place.kind == "feature" else ""
    folder = os.path.basename(place.key[0])
    return names.title_from(
        title or request or branch or (f"{folder}: {edited[0]}" if edited else f"Session in {folder}")
    )
