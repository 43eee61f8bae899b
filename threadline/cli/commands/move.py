from typing import Any

import click

from threadline.actions import move
from threadline.cli import options, output
from threadline.model.text import count


@click.command("move")
@click.argument("words", nargs=-1, metavar="[ENTRY] [TARGET]")
@click.option("--to", metavar="ID", shell_complete=options.complete_thread, help="The thread to move to; or TARGET.")
@click.option("--session", metavar="[ID]", is_flag=False, flag_value="", help="Move all that this session wrote.")
@options.writing
def command(words: tuple[str, ...], to: str | None, session: str | None, as_json: bool, **shared: Any) -> None:
    """Move an entry, or all that one session wrote, to another thread.

    ENTRY is an id or text from `threadline log`. --thread names the thread to move from.

    \b
    Example:
      threadline move 7KQ2M9X4TD --to orders-api
      threadline move --session 5b45d64d --to orders-api
    """
    given = [*words, *([to] if to else [])]
    if len(given) != (2 if session is None else 1):
        raise click.UsageError("Name an entry or a --session, and the thread to move --to.")
    with options.call_from(shared) as call:
        if session is None:
            written, moved = move.move_entry(call, *given)
        else:
            written, moved = move.move_session(call, session, given[0])
    output.say_written(written, f"{count(moved, 'item')} moved here", as_json)
