from typing import Any

import click

from threadline.actions import entries
from threadline.cli import options, output


@click.command("decide", context_settings=options.FREE_TEXT)
@click.argument("what")
@click.argument("why")
@click.option("--replaces", metavar="ITEM", help="The decision that this one replaces: its id or text.")
@options.writing
def command(what: str, why: str, replaces: str | None, as_json: bool, **shared: Any) -> None:
    """Record what was chosen or ruled out, and why.

    Either text can be -, for standard input.

    \b
    Example:
      threadline decide 'ruled out Redis for sessions' 'ops will not run a second datastore'
    """
    what, why = options.text_from(what), options.text_from(why)
    with options.call_from(shared) as call:
        written = entries.decide(call, what, why, replaces)
    output.say_written(written, "decision recorded", as_json)
