from typing import Any

import click

from threadline.actions.dead_end import dead_end
from threadline.cli import options, output


@click.command("dead-end", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, metavar="ID REASON", shell_complete=options.complete_thread)
@click.option("--reason", help="The reason, as an option.")
@options.writing
def command(words: tuple[str, ...], reason: str | None, as_json: bool, **shared: Any) -> None:
    """Record that a thread leads nowhere, and why.

    The reason is shown to whoever has the idea again. It can be -, for standard input.

    \b
    Example:
      threadline dead-end redis-sessions 'ops will not run a second datastore'
    """
    typed, *rest = (shared["thread"], *words) if shared["thread"] else words or ("",)
    why = options.text_from(*rest, *([reason] if reason else []))
    with options.call_from(shared) as call:
        written = dead_end(call, typed, why)
    output.say_written(written, "marked as a dead end", as_json)
