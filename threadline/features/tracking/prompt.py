"""UserPromptSubmit: note the request, and tell of the work that it continues or asks about, and what was settled."""

from __future__ import annotations

import os

from threadline.clients import registry
from threadline.clients.hook_input import HookInput
from threadline.clients.steps import Plan, UserMessage
from threadline.features.brief.briefing import Briefing
from threadline.features.tracking import answers_given, hook_session
from threadline.features.tracking.asked_about import threads_asked_about
from threadline.features.tracking.next_task import leave_if_another_task
from threadline.sessions import gate, withholding
from threadline.sessions.context import Context
from threadline.sessions.imported import is_for_elsewhere
from threadline.sessions.state import SessionState
from threadline.system import clock
from threadline.text.likeness import is_chatter

_LONGEST = 8000  # what follows is a paste


def on_prompt(payload: HookInput) -> tuple[Briefing | None, list[str]]:
    """The brief that the request calls for; and lines: rows of earlier work, and the rulings that may bear on it."""
    if payload.by_subagent:
        return None, []
    steps = registry.client(payload.client).steps_in_prompt(payload.prompt)
    typed = [step.text for step in steps if isinstance(step, UserMessage | Plan)]
    if not typed:
        return None, []
    with hook_session.locked_session(payload, "prompt") as ctx:
        session = ctx.session
        if payload.may_be_the_clients and payload.prompt_id and payload.prompt_id == session.reading.prompt_id:
            return None, []  # it goes on with the same turn, as when another hook has blocked its end
        if payload.attached:
            from threadline.clients.pointing import paths_seen

            hook_session.note_roots_reached(ctx, paths_seen(payload.attached, payload.cwd))
        is_between_turns = session.last_turn_state == "answered" and not session.reading.prompt
        kept_text = withholding.text_policy(session.id, ctx.root.capture).clean(typed[0])
        session.reading.hear_prompt(kept_text, clock.now(), payload.prompt_id)
        if payload.briefs_with_prompt:
            gate.open_now(session.id)  # the client compacts after this hook, which the next should notice
        if session.where.is_guest:
            return None, []  # a glance at a private root is no reason to be told of its other work
        request = "\n".join(typed)[:_LONGEST]
        if is_between_turns:  # before the agent can record anything for it
            leave_if_another_task(ctx, request, clock.now())
        briefing, rows = _recalled(ctx, request), ""
        if _take_first_request(session, request) and not briefing and not ctx.attached:
            from threadline.features.tracking.first_request import on_first_request

            briefing, rows = on_first_request(ctx, request, steps)
        return briefing, [rows, answers_given.take(ctx), *_possibly_related(ctx, request)]


def _take_first_request(session: SessionState, request: str) -> bool:
    """True for the first request that says anything, as "hello" does not."""
    if session.known.has_had_a_request:
        return False
    from threadline.sessions.continuing import is_only_courtesy

    return not is_only_courtesy(request) and session.known.take_first_request()


def _recalled(ctx: Context, request: str) -> Briefing | None:
    """The brief of the thread that the request asks about, if it asks about one."""
    thread_ids = threads_asked_about(ctx.index, request, already_told={*ctx.session.known.briefed, ctx.session.thread})
    thread_ids = [thread.id for thread in ctx.index.heads(thread_ids) if not is_for_elsewhere(thread, ctx.place)]
    if not thread_ids:
        return None
    from threadline.features.brief.gather import of_thread
    from threadline.features.brief.telling import tell

    best, *others = thread_ids
    briefing, _ = of_thread(ctx, best, "attached" if best == ctx.attached else "recalled", others)
    return tell(ctx, briefing)


def _possibly_related(ctx: Context, request: str) -> list[str]:
    """A line for each of the few rulings that are most like the request, and new to the session."""
    if not os.path.isdir(ctx.root.threads) or is_chatter(request):
        return []
    from threadline.features.recall.reminders import take_reminders
    from threadline.features.recall.view import possibly_related

    return [possibly_related(ruling, ctx.place) for ruling in take_reminders(ctx, request)]
