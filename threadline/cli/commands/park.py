from typing import Any

import click

from threadline.actions import lifecycle, lookup
from threadline.cli import options, output


@click.command("park")
@options.thread_argument
@click.argument("why", required=False, metavar="[REASON]")
@click.option("--reason", help="Why it is put aside, or until when.")
@options.writing
def command(why: str | None, reason: str | None, as_json: bool, **shared: Any) -> None:
    """Put a thread aside. It leaves the board until it is reopened.

    \b
    Example:
      threadline park solar-srec --reason 'after the audit'
    """
    reason = options.text_from(*filter(None, (why, reason))) or None
    with options.call_from(shared) as call:
        written = lifecycle.set_status(call, lookup.to_change(call), "parked", reason)
    output.say_written(written, "parked", as_json)
