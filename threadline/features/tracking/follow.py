"""Puts a session on the thread that `sessions.routing` chooses for its place."""

from __future__ import annotations

import os
from collections.abc import Sequence

from threadline.events import make
from threadline.events.schema import Draft
from threadline.git.place import Place, as_seen_from, locate
from threadline.sessions import attachment, binding
from threadline.sessions.context import Context
from threadline.sessions.routing import Act, Choice
from threadline.sessions.routing_facts import choose_thread
from threadline.sessions.state import SessionState
from threadline.store import threads
from threadline.system import paths
from threadline.text import names
from threadline.text.errors import ThreadlineError
from threadline.threads.thread import Thread


def place_of_edit(path: str, started_in: str) -> Place | None:
    """The place of an edited file, for a session that began in `started_in`.

    None for files that are not the work: the client's own, the store's, and temporary ones.
    """
    real = os.path.realpath(path)
    if paths.is_agents_own(real) or paths.contains(os.path.realpath(paths.store_home()), real):
        return None
    place = as_seen_from(started_in, locate(os.path.dirname(real)))
    if not place.checkout and paths.is_temporary(real):
        return None
    return place


def file_as_logged(ctx: Context, path: str) -> str:
    """A file's name in a log: from the top of the worktree in the thread's first repository, and whole elsewhere."""
    real = os.path.realpath(path)
    bound_places = ctx.session.attachment.bound_places
    if ctx.attached and bound_places and not binding.is_in_the_repository_of(bound_places[0], ctx.place):
        return real
    if paths.contains(ctx.place.folder, real):
        return os.path.relpath(real, ctx.place.folder)
    return real


def follow(
    ctx: Context,
    act: Act,
    *,
    edited: Sequence[str] = (),
    committed: bool = False,
    is_work: bool = True,
    may_start: bool = True,
) -> Choice:
    """Choose the session's thread at the call's place, and attach it, switch it or start one accordingly.

    A new thread that is not `is_work` is a conversation. Unless it `may_start`, the session is left with none for now.
    """
    choice = choose_thread(ctx, act, committed=committed)
    if ctx.refusal():
        return choice
    try:
        if choice.action == "start":
            attachment.leave(ctx)
            return _start(ctx, edited, is_work) if may_start else Choice("none")
        apply(ctx, choice, is_work=is_work)
        if act == "arrive" and choice.action == "join":
            ctx.session.attachment.note_visit()
    except (ThreadlineError, OSError) as error:  # the brief can be given all the same
        ctx.caller.log_hook_error(error)
    return choice


def apply(ctx: Context, choice: Choice, source: str = "", *, is_work: bool = True) -> None:
    """Carry out any choice but `start`. `source` is why the session is starting, if it is."""
    if choice.action == "use":
        return
    if choice.action == "settle":
        binding.remember_place(ctx.session, ctx.place)
    elif choice.action == "pin" and choice.thread:
        attachment.join(ctx, choice.thread, "it was named at launch", pinned=True, bind=False, source=source)
        if thread := ctx.index.head(choice.thread):
            attachment.switch(ctx, thread)
    elif choice.action == "join" and choice.thread:
        # A conversation becomes the thread of its place only once work follows.
        stays_a_conversation = not is_work and (thread := ctx.index.head(choice.thread)) and not thread.places
        attachment.join(ctx, choice.thread, choice.why, bind=not stays_a_conversation, source=source)
    elif choice.action in ("bind", "carry") and choice.thread:
        _bind_here(ctx, choice.thread, unbinds_the_last=choice.action == "carry")
    else:
        attachment.leave(ctx)


def _bind_here(ctx: Context, thread_id: str, unbinds_the_last: bool) -> None:
    """Bind the session's thread to the call's place, perhaps instead of its last place in this repository."""
    last_place = binding.home_in(ctx.session, ctx.place) if unbinds_the_last else None

    def drafts(thread: Thread) -> list[Draft]:
        changes = binding.rebinding(thread, ctx.place)
        if last_place:
            changes.insert(0, make.unbind(last_place["worktree"], last_place["branch"]))
        return [ctx.caller.signed(draft) for draft in changes]

    threads.append(ctx.index, thread_id, drafts)
    binding.remember_place(ctx.session, ctx.place)


def _start(ctx: Context, edited: Sequence[str], is_work: bool) -> Choice:
    """Start a thread for the session, unless another session has just started the one for this place."""
    with threads.starting_lock(ctx.root):
        ctx.index.look_again()
        choice = choose_thread(ctx, "edit")
        if ctx.index.stale:  # the thread may exist among those not yet read; the evidence waits
            return Choice("none")
        if choice.action != "start":
            apply(ctx, choice, is_work=is_work)
            return choice
        title = _title_by_words(ctx.session) or _title_by_place(ctx, edited)
        # A conversation is bound nowhere: it must not become the thread of the branch it happened on.
        thread_id, _ = attachment.start(ctx, make.unnamed_opening(names.title_from(title), "work"), [], bind=is_work)
    ctx.session.known.note_brief(thread_id)
    return Choice("use", thread_id)


def _title_by_words(session: SessionState) -> str:
    from threadline.capture.evidence import title_of

    # After /clear or other work, the client's title for the session still names what came before.
    if not session.known.left and (title := session.captured.get("title")):
        return title
    return title_of(session.captured)


def _title_by_place(ctx: Context, edited: Sequence[str]) -> str:
    if ctx.place.kind == "feature":
        return ctx.place.key[1]
    name = ctx.root.name if ctx.is_nowhere else ctx.place.name
    if edited:
        return f"{name}: {edited[0]}"
    return f"Session in {name}"
