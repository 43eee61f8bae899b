from typing import Any

import click

from threadline.actions import lifecycle
from threadline.cli import options, output


@click.command("new", context_settings=options.FREE_TEXT)
@click.argument("title", nargs=-1, required=True, metavar="TITLE")
@options.root_option
@options.by_option
@options.json_option
def command(title: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Start a thread here, and attach this session to it.

    \b
    Example:
      threadline new 'Orders API upgrade'
    """
    words = options.text_from(*title)
    with options.call_from(shared) as call:
        written = lifecycle.new(call, words)
    output.say_written(written, "started", as_json)
