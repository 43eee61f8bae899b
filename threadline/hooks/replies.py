"""Each hook: what it runs, and what it tells the model and the person. Each imports only its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from threadline.clients.hook_input import HookInput

if TYPE_CHECKING:
    from threadline.features.brief.briefing import Briefing

Reply = tuple[str, str]  # for the model, and for the person

_SILENCE = ("", "")


def _reply(payload: HookInput, briefings: list[Briefing | None], lines: list[str]) -> Reply:
    """The person sees only the first brief."""
    told = [briefing for briefing in briefings if briefing]
    if not told:
        return "\n".join(filter(None, lines)), ""
    from threadline.features.brief.human_brief import brief
    from threadline.features.brief.whole_reply import whole_reply
    from threadline.render.style import Style

    return whole_reply(told, lines, payload.client), brief(told[0], Style())


def _start(payload: HookInput) -> Reply:
    from threadline.features.tracking.session_start import on_start

    return _reply(payload, [on_start(payload)], [])


def _defer(payload: HookInput) -> Reply:
    from threadline.features.tracking.owed_brief import owe

    owe(payload.session_id, payload.source)
    return _SILENCE


def _owed(payload: HookInput) -> Briefing | None:
    if not payload.briefs_with_prompt:
        return None
    from threadline.features.tracking.owed_brief import take

    return take(payload)


def _tool(payload: HookInput) -> Reply:
    if payload.runs_every_entry and payload.edited:
        return _SILENCE  # the edit hook takes it
    if not payload.is_only_source:
        payload.edited = ()  # only the edit hook's file was edited
    return _after_a_call(payload)


def _edit(payload: HookInput) -> Reply:
    if payload.runs_every_entry and not payload.edited:
        return _SILENCE  # the tool hook takes it
    return _after_a_call(payload)


def _after_a_call(payload: HookInput) -> Reply:
    from threadline.features.tracking.heartbeat import on_tool_use

    briefing, line = on_tool_use(payload)
    return _reply(payload, [_owed(payload) or briefing], [line])


def _stop(payload: HookInput) -> Reply:
    from threadline.features.tracking.heartbeat import on_stop

    on_stop(payload)
    return _SILENCE  # context from this hook would force another turn


def _prompt(payload: HookInput) -> Reply:
    from threadline.features.tracking.prompt import on_prompt

    owed = _owed(payload)
    try:
        recalled, lines = on_prompt(payload)
    except Exception as error:
        if not owed:
            raise
        from threadline.store import hook_errors

        hook_errors.record("prompt", error)
        recalled, lines = None, []  # the brief is not owed any more, so it must be given now
    return _reply(payload, [owed, recalled], lines)


def _subagent(payload: HookInput) -> Reply:
    from threadline.features.brief.agent_brief import subagent_brief
    from threadline.features.brief.gather import for_subagent
    from threadline.features.tracking.hook_session import caller_of

    briefing = for_subagent(caller_of(payload, "subagent"))
    return subagent_brief(briefing) if briefing else "", ""


def _permission(payload: HookInput) -> Reply:
    from threadline.sessions import permission_prompts

    permission_prompts.mark(payload.session_id)
    return _SILENCE  # some clients would take an answer for a decision


def _end(payload: HookInput) -> Reply:
    from threadline.features.tracking.ending import on_end

    on_end(payload)
    return _SILENCE


HOOKS: dict[str, Callable[[HookInput], Reply]] = {
    "start": _start,
    "defer": _defer,
    "prompt": _prompt,
    "tool": _tool,
    "edit": _edit,
    "stop": _stop,
    "subagent": _subagent,
    "permission": _permission,
    "end": _end,
}
