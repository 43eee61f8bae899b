from typing import Any

import click

from threadline.actions import lifecycle
from threadline.cli import options, output


@click.command("reopen")
@options.thread_argument
@options.writing
def command(as_json: bool, **shared: Any) -> None:
    """Make a closed, parked, draft or dead-end thread active.

    \b
    Example:
      threadline reopen orders-api
    """
    with options.call_from(shared) as call:
        written = lifecycle.reopen(call)
    output.say_written(written, "active", as_json)
