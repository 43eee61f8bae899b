from typing import Any

import click

from threadline.actions.undo import undo
from threadline.cli import options, output
from threadline.views.log import summary


@click.command("undo")
@click.argument("which", metavar="[ID]", required=False, shell_complete=options.complete_thread)
@click.option("--event", metavar="EVENT", help="The entry to take back: its id or text.")
@options.writing
def command(which: str | None, event: str | None, as_json: bool, **shared: Any) -> None:
    """Take back the last entry, so that the value before it returns.

    A session undoes only its own entries unless it names one. ID is a thread or an entry. The log keeps both.

    \b
    Example:
      threadline undo
    """
    with options.call_from(shared) as call:
        written, undone = undo(call, which, event)
    output.say_written(written, f"took back {undone['type']} {summary(undone, 80)}", as_json)
