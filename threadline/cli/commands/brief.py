from typing import Any

import click

from threadline.actions.briefing import on_request
from threadline.cli import options, output
from threadline.model.briefing import Briefing
from threadline.views.agent_brief import agent_brief
from threadline.views.brief import brief
from threadline.views.style import Style


def brief_text(briefing: Briefing, for_agent: bool) -> str:
    return agent_brief(briefing) if for_agent else brief(briefing, output.style())


@click.command("brief")
@options.thread_argument
@click.option("--agent/--human", "for_agent", default=None, help="Whose brief. The default is the caller's.")
@options.reading
def command(for_agent: bool | None, as_json: bool, **shared: Any) -> None:
    """Print what a new session here would be told.

    \b
    Example:
      threadline brief --agent
    """
    call = options.call_from(shared)
    briefing = on_request(call)
    if as_json:
        thread = briefing.standing and briefing.standing.thread.id
        texts = {"context": agent_brief(briefing), "message": brief(briefing, Style())}
        output.say_json({"thread": thread, "relation": thread and briefing.relation, **texts})
    else:
        output.say(brief_text(briefing, call.by == "agent" if for_agent is None else for_agent))
