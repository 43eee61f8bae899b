from typing import Any

import click

from threadline.actions import lifecycle
from threadline.cli import options, output


@click.command("close")
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=options.complete_thread)
@click.option("--reason", help="Why it is closed.")
@options.writing
def command(ids: tuple[str, ...], reason: str | None, as_json: bool, **shared: Any) -> None:
    """Close threads. They leave the board, and can still be searched.

    \b
    Example:
      threadline close orders-api solar-srec --reason shipped
    """
    named = [*ids, *([shared["thread"]] if shared["thread"] else [])]
    with options.call_from(shared) as call:
        closed = lifecycle.close(call, named, reason and options.text_from(reason))
    if as_json:
        output.say_json(closed[0].as_json() | {"threads": [written.as_json() for written in closed]})
        return
    for written in closed:
        output.say_written(written, "closed", as_json=False)
