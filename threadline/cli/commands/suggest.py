from typing import Any

import click

from threadline.actions.suggest import Suggester
from threadline.cli import options, output
from threadline.model.errors import WrongCall
from threadline.views import tangents as view


@click.command("suggest", context_settings=options.FREE_TEXT)
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--limit", type=click.IntRange(min=1), default=3, show_default=True, help="How many at most.")
@options.root_option
@options.json_option
def command(text: tuple[str, ...], limit: int, as_json: bool, **shared: Any) -> None:
    """List the threads that a thought may belong to, dead ends first.

    \b
    Example:
      threadline suggest 'keep the sessions in Redis'
    """
    if not (words := options.text_from(*text)).strip():
        raise WrongCall("the text is empty", "threadline suggest 'half a thought or a URL'")
    close = Suggester(options.call_from(shared)).suggest(words, limit)
    if as_json:
        output.say_json({"threads": view.suggestions_json(close)})
    else:
        output.say(view.suggestions_text(close, output.style()))
