from typing import Any

import click

from threadline.actions import lookup
from threadline.actions.versions import versions
from threadline.cli import options, output
from threadline.views.versions import versions_json, versions_text


@click.command("versions")
@options.thread_argument
@options.reading
def command(as_json: bool, **shared: Any) -> None:
    """List the points where a thread changed, oldest first.

    `show`, `export` and `resume --new` take one of the numbers as --version.

    \b
    Example:
      threadline versions orders-api
    """
    call = options.call_from(shared)
    thread_id = lookup.current(call)
    found = versions(call, thread_id)
    if as_json:
        output.say_json({"thread": thread_id, "versions": versions_json(found)})
    else:
        output.say(versions_text(found, output.style()))
