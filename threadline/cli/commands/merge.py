from typing import Any

import click

from threadline.actions.merge import merge
from threadline.cli import options, output
from threadline.views.style import one_line


@click.command("merge")
@click.argument("ids", nargs=-1, required=True, metavar="ID ID...", shell_complete=options.complete_thread)
@click.option("--title", help="The new thread's title. Without it, the parents' titles joined.")
@options.root_option
@options.by_option
@options.json_option
def command(ids: tuple[str, ...], title: str | None, as_json: bool, **shared: Any) -> None:
    """Make one thread of two, with their decisions and open items.

    Both become its parents, and are closed as merged. Nothing is deleted.

    \b
    Example:
      threadline merge search-cache faster-search --title 'Search speed'
    """
    with options.call_from(shared) as call:
        written = merge(call, list(ids), title)
    output.say_written(written, f"merged from {one_line(' and '.join(written.event['parents']))}", as_json)
