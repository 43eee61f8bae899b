"""The heartbeat: follow the session, and record what it has done since the last one."""

from __future__ import annotations

import os

from threadline.actions import capture, follow, recording, whereabouts
from threadline.actions.call import Call
from threadline.actions.route_edits import route_edits
from threadline.git import run
from threadline.git.place import locate
from threadline.model import times
from threadline.store import gate, sessions
from threadline.system import clock
from threadline.system.locks import Busy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.claude.payload import Payload
    from threadline.model.briefing import Briefing

_FIRST_NUDGE, _NEXT_NUDGE, _MOST_NUDGES = 6, 40, 3


def beat(payload: Payload, *, turn_over: bool) -> tuple[Briefing | None, bool]:
    """Returns the brief of a place that the session has just reached, and whether to nudge it."""
    run.ration(run.SECONDS_IN_A_HOOK)
    _shut_gate(payload, [locate(payload.cwd).head_file])  # first, so that a failing hook is throttled too
    call = Call(cwd=payload.cwd, session_id=payload.session_id, hook="heartbeat")
    if payload.subagent:
        _on_subagent_tool_use(call, payload)
        return None, False
    with call:
        whereabouts.locate_session(call, payload)
        steps = capture.read_new_steps(call.session, payload.file, payload.last_words if turn_over else None)
        choice = route_edits(call, steps)
    status = recording.status_here(call)
    with call:
        call.index.forget(call.session.thread)  # another hook may have written meanwhile
        if edits := recording.changed_by_commands(call, status):
            choice = route_edits(call, edits) or choice
        recording.record(call, status, turn_over=turn_over)
        if call.session.cursor.get("behind"):
            gate.open_now(call.session_id)
        elif call.place.head_file != call.cwd_place.head_file:
            _shut_gate(payload, [call.cwd_place.head_file, call.place.head_file])
        if turn_over:
            return None, False
        from threadline.actions.briefing import on_arrival

        briefing = on_arrival(call, choice)
        return briefing, not briefing and _nudge_is_due(call)


def _shut_gate(payload: Payload, watched: list[str | None]) -> None:
    gate.shut(payload.session_id, os.environ.get("PWD") or payload.cwd, [file for file in watched if file])


def _on_subagent_tool_use(call: Call, payload: Payload) -> None:
    """A subagent never moves its parent. What it edits in its parent's place is the parent's work.

    Many run at once, so the edit is first put where no lock is needed, and git's status is left to the parent.
    """
    if not (place := follow.place_of_edit(payload.file) if payload.file else None):
        return
    call.note_visit(call.root_of(place))
    own = locate(call.session.edited_in or call.session.cwd or payload.cwd)
    if not place.checkout or place.key != own.key:
        return
    sessions.add_subagent_edit(payload.session_id, payload.file)
    try:
        with call:
            call.go_to(own)
            route_edits(call, capture.read_new_steps(call.session))
            recording.record(call, None, turn_over=False)
    except Busy:
        pass  # the next hook takes it in


def _nudge_is_due(call: Call) -> bool:
    session, now = call.session, clock.now()
    if not call.config.nudge or os.environ.get("THREADLINE_NO_NUDGE", "") not in ("", "0") or not call.attached:
        return False
    needed = _NEXT_NUDGE if session.nudges or session.last_written else _FIRST_NUDGE
    rested = not session.nudged or (times.age(session.nudged, now) or 0) >= 30 * times.MINUTE
    if due := session.unrecorded_work >= needed and rested and session.nudges < _MOST_NUDGES:
        session.unrecorded_work, session.nudges, session.nudged = 0, session.nudges + 1, now
    return due
