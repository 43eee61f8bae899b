import os
import sys
from typing import Any

import click

from threadline.actions.import_threads import Imported, import_file, import_stream
from threadline.cli import options, output
from threadline.model.errors import Failure
from threadline.model.text import shell_word
from threadline.views import phrases
from threadline.views.style import clip


@click.command("import")
@click.argument("path", metavar="FILE|DIR")
@options.root_option
@options.json_option
def command(path: str, as_json: bool, **shared: Any) -> None:
    """Bring in a thread from a page or a JSON file, or a folder of Markdown notes.

    It reads threadline's pages and Pensieve's, and - for standard input. Importing again adds only what is new.

    \b
    Example:
      threadline import ~/Downloads/orders-api-upgrade.html
      threadline import ~/vault/ideas
    """
    if os.path.isdir(os.path.expanduser(path)) or path.lower().endswith((".md", ".markdown")):
        return _import_notes(path, as_json, shared)
    with options.call_from(shared) as call:
        found = import_stream(call, sys.stdin.buffer, "the input") if path == "-" else import_file(call, path)
    if as_json:
        return output.say_json(
            {"thread": found[0].thread, "threads": [{"id": each.thread} | each.as_json() for each in found]}
        )
    return output.say("\n".join(line for each in found for line in _lines(each)))


def _import_notes(folder: str, as_json: bool, shared: dict[str, Any]) -> None:
    from threadline.actions.obsidian import import_notes
    from threadline.views.obsidian import imported_text

    with options.call_from(shared) as call:
        notes = import_notes(call, folder).as_json()
    if as_json:
        output.say_json(notes)
    else:
        output.say(imported_text(notes))
    if not notes["threads"]:
        raise Failure("no note could be imported", f"mend them, then: threadline import {shell_word(folder)}")


def _lines(found: Imported) -> list[str]:
    name, entries = phrases.typed(found.thread), f"{found.added:,} {'entry' if found.added == 1 else 'entries'}"
    if found.started:
        did = f"imported {clip(found.title, 80)!r}, {entries}"
    else:
        did = "a newer copy is already here" if found.older else f"added {entries}" if found.added else "nothing new"
    kept = [f"  your {field} stays; the copy's is in a note: threadline show {name}" for field in found.kept]
    return [f"{name}: {did}", *kept]
