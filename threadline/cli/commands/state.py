from typing import Any

import click

from threadline.actions import lifecycle
from threadline.cli import options, output
from threadline.model.events import STATES


@click.command("state")
@click.argument("value", shell_complete=lambda _, __, typed: [name for name in STATES if name.startswith(typed)])
@options.thread_argument
@options.writing
def command(value: str, as_json: bool, **shared: Any) -> None:
    """Override a thread's state until its next activity.

    VALUE is todo, open, loose_ends, complete or forgotten. This is for people; an agent uses close.

    \b
    Example:
      threadline state complete --thread orders-api
    """
    with options.call_from(shared) as call:
        written = lifecycle.override_state(call, value)
    output.say_written(written, written.event["value"] + " until its next activity", as_json)
