"""Hooks follow a session from place to place, as `model.routing` decides."""

from __future__ import annotations

import os

from threadline.actions import attachment, binding
from threadline.actions.call import home_from
from threadline.actions.routing import Route
from threadline.git.place import Place, locate
from threadline.model import names
from threadline.model.errors import Failure
from threadline.model.routing import Choice
from threadline.store import threads
from threadline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call


def place_of_edit(path: str) -> Place | None:
    """None for files that are not the work: the client's own, the store's, and temporary ones."""
    real = os.path.realpath(path)
    if paths.is_agents_own(real) or paths.contains(os.path.realpath(paths.store_home()), real):
        return None
    place = locate(os.path.dirname(real))
    return place if place.checkout or not paths.is_temporary(real) else None


def file_as_logged(call: Call, path: str) -> str:
    """From the top of the worktree in the thread's first repository, and whole anywhere else."""
    real, homes = os.path.realpath(path), call.session.homes
    at_home = not homes or not call.attached or binding.home_in(call.session, call.place) is homes[0]
    return os.path.relpath(real, call.place.folder) if at_home and paths.contains(call.place.folder, real) else real


def follow(
    call: Call, act: str, *, edited: list[str] | None = None, committed: bool = False, is_work: bool = True
) -> Choice:
    """Attach, switch, carry or start as the rules say, for the call's place. What is not work is a conversation."""
    if named := named_at_launch(call):
        pin(call, named)
        return Choice("join", named)
    route = Route(call, act, committed=committed)
    if call.refusal():
        return route.choice
    try:
        if route.choice.action == "start":
            return _start(call, edited, is_work)
        apply(call, route)
        call.session.passing |= act == "arrive" and route.choice.action == "join"
    except (Failure, OSError) as error:  # the brief can be given all the same
        call.trouble(error)
    return route.choice


def named_at_launch(call: Call) -> str | None:
    """The thread that THREADLINE_THREAD names, until the session is attached to it as by `attach`."""
    if not call.named_thread or (call.attached and call.session.pinned and call.hook != "start") or call.refusal():
        return None
    from threadline.actions.lookup import named

    try:
        return named(call, call.named_thread)
    except Failure as error:
        call.trouble(error)
        return None


def pin(call: Call, thread_id: str, source: str = "") -> None:
    attachment.join(call, thread_id, "it was named at launch", pinned=True, bind=False, source=source)
    thread = call.index.head(thread_id)
    call.session.homes = [home_from(bind) for bind in thread.places.values()] if thread else []


def apply(call: Call, route: Route, source: str = "") -> None:
    choice, place = route.choice, call.place
    if choice.action == "join" and choice.thread:
        attachment.join(call, choice.thread, route.why.get(choice.thread, ""), source=source)
    elif choice.action in ("bind", "carry") and choice.thread:
        home = route.home if choice.action == "carry" else None
        left = [binding.unbind_of(home["worktree"], home["branch"])] if home else []
        threads.append(
            call.index,
            choice.thread,
            lambda thread: [call.signed(draft) for draft in (*left, *binding.rebinding(thread, place))],
        )
        binding.settle(call.session, place)
    elif choice.action == "settle":
        binding.settle(call.session, place)
    elif choice.action != "use":
        attachment.leave(call)


def _start(call: Call, edited: list[str] | None, is_work: bool) -> Choice:
    attachment.leave(call)
    with threads.starting_lock(call.root):
        call.index.look_again()
        call.index.check_all()
        route = Route(call, "edit")
        if call.index.stale:  # the thread may exist among those not yet read; the evidence waits
            return Choice("none")
        if route.choice.action != "start":
            apply(call, route)
            return route.choice
        # A conversation is bound nowhere: it must not become the thread of the branch it happened on.
        thread_id, _ = attachment.start(call, _title(call, edited or []), [], bind=is_work)
    call.session.briefed.append(thread_id)
    return Choice("use", thread_id)


def _title(call: Call, edited: list[str]) -> str:
    from threadline.capture.evidence import title_of

    session, place = call.session, call.place
    # After /clear or other work, the session's title still names what came before.
    title = "" if session.left else session.captured.get("title")
    request = title_of(session.captured)
    branch = place.key[1] if place.kind == "feature" else ""
    folder = os.path.basename(place.key[0])
    return names.title_from(
        title or request or branch or (f"{folder}: {edited[0]}" if edited else f"Session in {folder}")
    )
