from typing import Any

import click

from threadline.actions import entries
from threadline.cli import options, output


@click.command("resolve", context_settings=options.FREE_TEXT)
@click.argument("item")
@click.argument("remark", metavar="[NOTE]", required=False)
@click.option("--note", help="How it ended; the same as NOTE.")
@options.writing
def command(item: str, remark: str | None, note: str | None, as_json: bool, **shared: Any) -> None:
    """End a wait, block or question, or withdraw a decision.

    ITEM is its id, its text, or a part of the text that no other has.

    \b
    Example:
      threadline resolve 'reply from the client' 'they said yes'
    """
    item, note = options.text_from(item), options.text_from(*filter(None, (remark, note)))
    with options.call_from(shared) as call:
        written = entries.resolve(call, item, note or None)
    output.say_written(written, "resolved", as_json)
