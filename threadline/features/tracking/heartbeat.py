"""The heartbeat, after a tool call and at the end of a turn: follow the session, and record what it has done."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from threadline.clients.hook_input import HookInput
from threadline.clients.steps import Step
from threadline.features.brief.briefing import Briefing
from threadline.features.tracking import command_edits, hook_session, nudge, owed_brief, recording, subagents
from threadline.features.tracking.catching_up import catch_up
from threadline.features.tracking.route_steps import Router
from threadline.git import run
from threadline.git.place import Place, locate
from threadline.sessions import gate
from threadline.sessions.context import Context, Locked, enter
from threadline.sessions.routing import Choice


def on_tool_use(payload: HookInput) -> tuple[Briefing | None, str]:
    """Returns the brief of a place that the session has just reached, and any warning or nudge."""
    from threadline.features.brief.gather import on_arrival
    from threadline.features.tracking.collisions import take_warning

    _begin(payload)
    if payload.by_subagent:
        caller = hook_session.caller_of(payload, "heartbeat")
        if payload.is_only_source:
            hook_session.note_roots_reached(enter(caller), hook_session.call_in(payload))
        subagents.take_edits(caller, payload.edited)
        return None, ""
    with _beat(payload, hook_session.call_in(payload), turn_over=False) as (ctx, choice):
        warning = take_warning(ctx, payload.edited)
        if briefing := on_arrival(ctx, choice):
            from threadline.features.brief.telling import tell

            return tell(ctx, briefing), warning
        return None, warning or nudge.take(ctx)


def on_stop(payload: HookInput) -> None:
    _begin(payload)
    if not payload.by_subagent:
        with _beat(payload, hook_session.ending_in(payload), turn_over=True):
            pass


def _begin(payload: HookInput) -> None:
    """Set git's time budget, and throttle the next heartbeats. It comes first, so a failing hook is throttled too."""
    run.set_git_budget(run.SECONDS_IN_A_HOOK)
    _shut_gate(payload, locate(payload.cwd))


@contextmanager
def _beat(payload: HookInput, reported: list[Step], *, turn_over: bool) -> Iterator[tuple[Context, Choice | None]]:
    """Take and record the session's new steps. Yields the session, still locked, and its last choice of thread."""
    with hook_session.locked_session(payload, "heartbeat") as ctx:
        router = Router(ctx, turn_over=turn_over)
        catch_up(router, reported)
        if payload.briefs_with_prompt and router.saw_a_compaction:
            owed_brief.owe(payload.session_id, "compact")
    reached, choice = router.ctx, router.choice

    status = recording.status_here(reached)

    with Locked(reached.caller, reached.workspace) as ctx:
        # Meanwhile another hook may have written, or `move --root` taken the thread away.
        was_moved = ctx.session.where.root_overrides and not reached.is_nowhere
        ctx = ctx.go_to(reached.place, None if was_moved else reached.root)
        ctx.index.forget(ctx.session.thread)
        if edits := command_edits.changed_by_commands(ctx, status):
            router = Router(ctx, turn_over=turn_over)
            router.take(edits)
            ctx, choice = router.ctx, router.choice or choice
        is_behind = ctx.session.reading.is_behind
        recording.record(ctx, status, turn_over=turn_over and not is_behind)
        if is_behind or ctx.session.reading.is_blind:
            gate.open_now(payload.session_id)
        elif ctx.place.head_file != ctx.cwd_place.head_file:
            _shut_gate(payload, ctx.cwd_place, ctx.place)
        yield ctx, choice


def _shut_gate(payload: HookInput, *watched: Place) -> None:
    """Let the shell entry skip heartbeats for a while, unless the branch changes in one of these places."""
    folder = os.environ.get("PWD") or payload.cwd
    head_files = [place.head_file for place in watched if place.head_file]
    gate.shut(payload.session_id, folder, head_files, payload.gate_alias)
