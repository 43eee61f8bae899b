from typing import Any

import click

from threadline.actions import lookup
from threadline.actions.show import history
from threadline.cli import options, output
from threadline.views.log import log_text


@click.command("log")
@options.thread_argument
@click.option("--entries", is_flag=True, help="Leave out what the tool keeps about sessions and places.")
@options.reading
def command(entries: bool, as_json: bool, **shared: Any) -> None:
    """List a thread's events, oldest first.

    \b
    Example:
      threadline log orders-api --entries
    """
    call = options.call_from(shared)
    thread_id = lookup.current(call)
    events, retracted = history(call, thread_id, only_entries=entries)
    if as_json:
        output.say_json({"thread": thread_id, "events": events, "retracted": sorted(retracted)})
    else:
        output.say(log_text(events, retracted, output.style()))
