"""Where a session is, as its hooks see it, and so in which root."""

from __future__ import annotations

import os

from threadline.clients.claude import liveness
from threadline.git.place import Place, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.clients.claude.payload import Payload


def locate_session(call: Call, payload: Payload) -> None:
    """Take in what every hook learns of its session, and move the call to the session's place."""
    session = call.session
    session.hooked = True
    session.process = liveness.client() or session.process
    if os.path.isfile(payload.transcript) or not session.transcript:
        session.transcript = payload.transcript
    call.go_to(place := _session_place(call, payload.cwd))
    call.recover_session()
    go_to(call, place)


def _session_place(call: Call, cwd: str) -> Place:
    """That of the repository file it last edited, otherwise its folder's. Walking into another root starts afresh."""
    session, here = call.session, call.cwd_place
    edited = locate(session.edited_in) if session.edited_in else None
    if edited and cwd != session.cwd and here.checkout and call.root_of(here) is not call.root_of(edited):
        edited = None
    session.cwd = cwd
    if edited and edited.checkout:
        return edited
    session.edited_in = ""
    return here


def go_to(call: Call, place: Place) -> None:
    session = call.session
    # Stepping out to a parent folder is not a visit to the default root.
    if not place.checkout and session.root in call.roots.by_name and call.root_of(place) is call.roots.default:
        call.place = place
        call.use_root(call.roots.named(session.root) if session.thread else call.roots.default)
    else:
        call.go_to(place)
    enter_root(call)


def enter_root(call: Call) -> None:
    """Make the call's root the session's. Nothing that it gathered in one root goes with it to another."""
    session = call.session
    if session.root and session.root != call.root.name:
        came_from_work = bool(session.thread) or session.root != call.roots.default.name
        from threadline.actions.attachment import leave

        leave(call)
        if came_from_work:
            session.captured, session.prompt, session.crossed_roots = {}, "", True
        session.left, session.offered, session.briefed = "", "", []
    session.root = call.root.name
