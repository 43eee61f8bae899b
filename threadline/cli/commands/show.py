from typing import Any

import click

from threadline.actions import lookup
from threadline.actions.show import detail
from threadline.cli import options, output
from threadline.views.show import show_json, show_text


@click.command("show")
@options.thread_argument
@click.option("--related", is_flag=True, help="Add coworkers' commits in the same folders, and related threads.")
@click.option("--version", type=int, metavar="N", help="Show it as it was at this version; see threadline versions.")
@options.reading
def command(related: bool, version: int | None, as_json: bool, **shared: Any) -> None:
    """Show one thread in full.

    \b
    Example:
      threadline show orders-api
      threadline show orders-api --related
    """
    call = options.call_from(shared)
    thread_id, as_it_was = lookup.current(call), None
    if version is not None:
        from threadline.actions.versions import thread_at

        as_it_was = thread_at(call, thread_id, version)
    found = detail(call, thread_id, as_it_was)
    found.version = version
    if related:
        from threadline.actions.related import related as related_to

        found.related = related_to(call, found.standing.thread)
    if as_json:
        output.say_json(show_json(found))
    else:
        output.say(show_text(found, output.style()))
