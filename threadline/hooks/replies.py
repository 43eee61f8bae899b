"""Each hook: the action that it runs, and what it tells the model and the person. Each imports only its own."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from threadline.clients.claude.payload import Payload
    from threadline.model.briefing import Briefing

    Reply = dict[str, object]


def _reply(event: str, context: str, message: str = "") -> Reply:
    reply: Reply = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}} if context else {}
    return reply | ({"systemMessage": message} if message else {})


def _briefed(event: str, briefing: Briefing) -> Reply:
    from threadline.views.agent_brief import agent_brief
    from threadline.views.brief import brief
    from threadline.views.style import Style

    return _reply(event, agent_brief(briefing), brief(briefing, Style()))


def _start(payload: Payload) -> Reply:
    from threadline.actions.session_start import start

    return _briefed("SessionStart", start(payload))


def _tool(payload: Payload) -> Reply:
    payload.file = ""  # only the edit hook's file was edited
    return _edit(payload)


def _edit(payload: Payload) -> Reply:
    from threadline.actions.heartbeat import beat

    event = "PostToolUseFailure" if payload.event == "PostToolUseFailure" else "PostToolUse"
    briefing, nudge = beat(payload, turn_over=False)
    if briefing:
        return _briefed(event, briefing)
    if nudge:
        from threadline.views.agent_brief import NUDGE

        return _reply(event, NUDGE)
    return {}


def _stop(payload: Payload) -> Reply:
    from threadline.actions.heartbeat import beat

    beat(payload, turn_over=True)
    return {}  # context from this hook would force another turn


def _prompt(payload: Payload) -> Reply:
    from threadline.actions.prompt import hear

    briefing, rulings = hear(payload)
    if briefing:
        return _briefed("UserPromptSubmit", briefing)
    if rulings:
        from threadline.views.dead_ends import dead_end_lines

        return _reply("UserPromptSubmit", dead_end_lines(rulings))
    return {}


def _subagent(payload: Payload) -> Reply:
    from threadline.actions.briefing import for_subagent
    from threadline.views.agent_brief import subagent_brief

    briefing = for_subagent(payload)
    return _reply("SubagentStart", subagent_brief(briefing) if briefing else "")


def _end(payload: Payload) -> Reply:
    from threadline.actions.session_end import end

    end(payload)
    return {}


HOOKS: dict[str, Callable[[Payload], Reply]] = {
    "start": _start,
    "prompt": _prompt,
    "tool": _tool,
    "edit": _edit,
    "stop": _stop,
    "subagent": _subagent,
    "end": _end,
}
