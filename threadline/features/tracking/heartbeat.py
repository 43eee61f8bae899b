"""The heartbeat: follow the session, and record what it has done since the last one."""

from __future__ import annotations

import os

from threadline.clients.hook_input import HookInput
from threadline.clients.steps import AgentMessage, Compacted, CutShort, Step
from threadline.features.brief.briefing import Briefing
from threadline.features.tracking import follow, recording
from threadline.features.tracking.route_edits import route_edits
from threadline.git import run
from threadline.git.place import locate
from threadline.sessions import gate, session_location, state_files, transcripts
from threadline.sessions.context import Context, Locked, enter
from threadline.system import clock
from threadline.system.locks import Busy
from threadline.text import times

_FIRST_NUDGE, _NEXT_NUDGE, _MOST_NUDGES = 6, 40, 3


def on_tool_use(payload: HookInput) -> tuple[Briefing | None, str]:
    """Returns the brief of a place that the session has just reached, and any warning or nudge."""
    return _beat(payload, turn_over=False)


def on_stop(payload: HookInput) -> None:
    _beat(payload, turn_over=True)


def _beat(payload: HookInput, *, turn_over: bool) -> tuple[Briefing | None, str]:
    run.set_git_budget(run.SECONDS_IN_A_HOOK)
    _shut_gate(payload, [locate(payload.cwd).head_file])  # first, so that a failing hook is throttled too
    caller = session_location.hook_caller(payload, "heartbeat")
    if payload.by_subagent:
        _on_subagent_tool_use(enter(caller), payload)
        return None, ""
    with Locked(caller) as ctx:
        ctx = session_location.locate_session(ctx, payload)
        steps = transcripts.read_new_steps(ctx.session, payload.edited, _ending(payload) if turn_over else None)
        if payload.briefs_with_prompt and any(isinstance(step, Compacted) for step in steps):
            from threadline.features.tracking.owed_brief import owe

            owe(payload.session_id, "compact")
        before, choice = route_edits(ctx, steps)
    status = recording.status_here(before)
    with Locked(caller, before.workspace) as ctx:
        # Meanwhile another hook may have written, or `move --root` taken the thread away.
        ctx = ctx.go_to(before.place, None if ctx.session.where.root_overrides else before.root)
        ctx.index.forget(ctx.session.thread)
        if edits := recording.changed_by_commands(ctx, status):
            ctx, later = route_edits(ctx, edits)
            choice = later or choice
        recording.record(ctx, status, turn_over=turn_over)
        if ctx.session.reading.cursor.get("behind"):
            gate.open_now(payload.session_id)
        elif ctx.place.head_file != ctx.cwd_place.head_file:
            _shut_gate(payload, [ctx.cwd_place.head_file, ctx.place.head_file])
        if turn_over:
            return None, ""
        from threadline.features.brief.gather import on_arrival
        from threadline.features.tracking.collisions import take_warning

        warning = take_warning(ctx, payload.edited) if payload.edited else ""
        if briefing := on_arrival(ctx, choice):
            from threadline.features.brief.telling import tell

            return tell(ctx, briefing), warning
        return None, warning or (_NUDGE if _take_nudge(ctx) else "")


def _ending(payload: HookInput) -> Step | None:
    if payload.hit_limit:
        return CutShort(by_limit=True)
    return None if payload.last_words is None else AgentMessage(payload.last_words)


def _shut_gate(payload: HookInput, watched: list[str | None]) -> None:
    folder = os.environ.get("PWD") or payload.cwd
    gate.shut(payload.session_id, folder, [file for file in watched if file], payload.gate_alias)


def _on_subagent_tool_use(seen: Context, payload: HookInput) -> None:
    """What a subagent edits in its parent's place is the parent's work.

    Many run at once, so the edit is first put where no lock is needed, and git's status is left to the parent.
    """
    if not (edits := [(path, place) for path in payload.edited if (place := follow.place_of_edit(seen, path))]):
        return
    own = locate(seen.session.where.edited_in or seen.session.where.cwd or payload.cwd)
    for path, place in edits:
        seen.note_visit(seen.root_of(place))
        if place.checkout and place.key == own.key:
            state_files.add_subagent_edit(payload.session_id, path)
    if not any(place.checkout and place.key == own.key for _, place in edits):
        return
    try:
        with Locked(seen.caller, seen.workspace) as ctx:
            ctx, _ = route_edits(ctx.go_to(own), transcripts.read_new_steps(ctx.session))
            recording.record(ctx, None, turn_over=False)
    except Busy:
        pass  # the next hook takes it in


def _take_nudge(ctx: Context) -> bool:
    """Spends a nudge, if one is due."""
    pace, now = ctx.session.pace, clock.now()
    if not ctx.roots.config.nudge or os.environ.get("THREADLINE_NO_NUDGE", "") not in ("", "0") or not ctx.attached:
        return False
    needed = _NEXT_NUDGE if pace.nudges or ctx.session.last_written else _FIRST_NUDGE
    rested = not pace.nudged or (times.age(pace.nudged, now) or 0) >= 30 * times.MINUTE
    if due := pace.unrecorded_work >= needed and rested and pace.nudges < _MOST_NUDGES:
        pace.unrecorded_work, pace.nudges, pace.nudged = 0, pace.nudges + 1, now
    return due


_NUDGE = (
    "threadline: nothing is recorded for this work. When convenient, run threadline set next_action '<the next step>', "
    "and threadline decide '<what>' '<why>' for anything chosen or ruled out."
)
