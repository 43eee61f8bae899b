"""SessionStart: dead_sessions, find the thread, brief the session and attach it."""

from __future__ import annotations

import os

from threadline.actions import attachment, briefing, dead_sessions, follow, whereabouts
from threadline.actions.call import Call
from threadline.actions.routing import Route
from threadline.clients.claude import liveness
from threadline.git import run
from threadline.git.place import locate
from threadline.model.errors import Failure
from threadline.model.routing import Choice
from threadline.store import gate, sessions, threads
from threadline.store.logs import OutOfTime
from threadline.system import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.claude.payload import Payload
    from threadline.model.briefing import Briefing


def start(payload: Payload) -> Briefing:
    run.ration(run.SECONDS_IN_A_HOOK)
    client = liveness.client() if payload.source in ("clear", "fork") else None
    before = _predecessor(client, payload.session_id) if client else None
    dead_sessions.salvage_all(
        locate(payload.cwd).folder, payload.session_id, client if payload.source == "clear" else None
    )
    gate.open_now(payload.session_id)
    with Call(cwd=payload.cwd, session_id=payload.session_id, hook="start") as call:
        session = call.session
        if payload.source in ("startup", "clear", "fork") and not session.seen:
            call.begin_afresh()
            _inherit(session, before, payload.source)
        whereabouts.locate_session(call, payload)
        if payload.source == "clear":
            session.cleared_at = call.place.key
        launched = os.environ.get("THREADLINE_LAUNCHED")
        if launched and (launched, payload.source) not in (("new", "startup"), (session.id, "resume")):
            call.named_thread = None
        session.briefed, session.visited = [], call.cwd_place.key
        return _brief_and_attach(call, payload.source)


def _predecessor(client: tuple[int, str, str], session_id: str) -> sessions.Session | None:
    """/clear and a fork get a new id with no pointer to the old one; only the client's process links them."""
    running = (each for each in sessions.load_all() if each.process == client and each.id != session_id)
    return sessions.take_over(client) or max(running, key=lambda each: each.seen, default=None)


def _inherit(session: sessions.Session, before: sessions.Session | None, source: str) -> None:
    if source == "clear":
        if before:
            session.root, session.left = before.root, before.thread or (before.left if before.cleared_at else "")
    elif source == "fork":
        # Its transcript begins with a copy of the other's records, which are already evidence there.
        session.forked, session.cursor = True, {"own": session.id, "after": clock.now()}
        if before:
            for name in ("root", "thread", "pinned", "homes", "edited_in", "cwd", "crossed_roots"):
                setattr(session, name, getattr(before, name))
            if sessions.is_private(before.id):
                sessions.mark_private(session.id)


def _brief_and_attach(call: Call, source: str) -> Briefing:
    # The brief comes first: attaching is what marks the news as seen.
    route = (
        None if (named := follow.named_at_launch(call)) else Route(call, "resume" if source == "resume" else "arrive")
    )
    choice = route.choice if route else Choice("join", named)
    told, evidence = briefing.for_choice(call, choice)
    if named and (version := os.environ.get("THREADLINE_VERSION", "")).isdecimal():
        briefing.wind_back(call, told, named, int(version))
    if call.refusal():
        return told
    try:
        if evidence and choice.thread and choice.action not in ("offer", "show"):
            threads.append(call.index, choice.thread, evidence)
        if route:
            follow.apply(call, route, source)
        else:
            follow.pin(call, str(named), source)
        if choice.action != "join" and call.attached:
            drafts = attachment.attach_event(call, "", call.session.pinned, source)
            threads.append(call.index, call.attached, [call.signed(draft) for draft in drafts])
    except (Failure, OSError, OutOfTime) as error:  # the brief can be given all the same
        call.trouble(error)
    if choice.thread and (thread := call.index.head(choice.thread)):
        attachment.update_notes(call, thread, only_own=True)
    return told
