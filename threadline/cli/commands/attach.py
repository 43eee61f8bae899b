from typing import Any

import click

from threadline.actions import lifecycle
from threadline.cli import options, output
from threadline.cli.commands.brief import brief_text


@click.command("attach")
@options.thread_argument
@options.writing
def command(as_json: bool, **shared: Any) -> None:
    """Attach this session to a thread, and print its brief.

    The attachment holds until it is changed. Outside a session, it binds this worktree and branch to the thread.

    \b
    Example:
      threadline attach orders-api
    """
    with options.call_from(shared) as call:
        written, briefing = lifecycle.attach(call)
    output.say_written(written, "attached" if call.session_id else "bound to this place", as_json)
    if not as_json:
        output.say(brief_text(briefing, for_agent=call.by == "agent"))
