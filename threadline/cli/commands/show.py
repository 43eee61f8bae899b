from typing import Any

import click

from threadline.actions import lookup
from threadline.actions.show import detail
from threadline.cli import options, output
from threadline.views.show import show_json, show_text


@click.command("show")
@options.thread_argument
@options.reading
def command(as_json: bool, **shared: Any) -> None:
    """Show one thread in full.

    \b
    Example:
      threadline show orders-api
    """
    call = options.call_from(shared)
    found = detail(call, lookup.current(call))
    if as_json:
        output.say_json(show_json(found))
    else:
        output.say(show_text(found, output.style()))
