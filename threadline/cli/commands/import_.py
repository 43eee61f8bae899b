import sys
from dataclasses import asdict
from typing import Any

import click

from threadline.actions.import_threads import Imported, import_file, import_stream
from threadline.cli import options, output
from threadline.views import phrases
from threadline.views.style import clip


@click.command("import")
@click.argument("path", metavar="FILE")
@options.root_option
@options.json_option
def command(path: str, as_json: bool, **shared: Any) -> None:
    """Bring in a thread from a page or a JSON file.

    It reads threadline's pages and Pensieve's, and - for standard input. Importing again adds only what is new.

    \b
    Example:
      threadline import ~/Downloads/orders-api-upgrade.html
    """
    with options.call_from(shared) as call:
        found = import_stream(call, sys.stdin.buffer, "the input") if path == "-" else import_file(call, path)
    if as_json:
        output.say_json({"thread": found[0].thread, "threads": [{"id": each.thread} | asdict(each) for each in found]})
    else:
        output.say("\n".join(line for each in found for line in _lines(each)))


def _lines(found: Imported) -> list[str]:
    name, entries = phrases.typed(found.thread), f"{found.added:,} {'entry' if found.added == 1 else 'entries'}"
    if found.started:
        did = f"imported {clip(found.title, 80)!r}, {entries}"
    else:
        did = "a newer copy is already here" if found.older else f"added {entries}" if found.added else "nothing new"
    kept = [f"  your {field} stays; the copy's is in a note: threadline show {name}" for field in found.kept]
    return [f"{name}: {did}", *kept]
