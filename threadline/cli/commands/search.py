from typing import Any

import click

from threadline.actions.search import search
from threadline.cli import options, output
from threadline.views.search import search_json, search_text


@click.command("search", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many threads to list.")
@options.root_option
@options.json_option
def command(words: tuple[str, ...], limit: int, as_json: bool, **shared: Any) -> None:
    """Find threads, closed ones too, by any of their words.

    It lists those with all of the words, or when there are none, those with some.

    \b
    Example:
      threadline search login collision
    """
    call = options.call_from(shared)
    hits, total = search(call, options.text_from(*words), limit)
    if as_json:
        output.say_json(search_json(hits, total, call.root.name))
    else:
        output.say(search_text(hits, total, output.style()))
