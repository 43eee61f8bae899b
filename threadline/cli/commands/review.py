from typing import Any

import click

from threadline.actions.review import review
from threadline.cli import options, output
from threadline.views import tangents as view


@click.command("review")
@options.root_option
@options.json_option
def command(as_json: bool, **shared: Any) -> None:
    """Propose which active threads to park, merge or close.

    Each comes with its reason and its command. Nothing is changed.

    \b
    Example:
      threadline review
    """
    proposals = review(options.call_from(shared))
    if as_json:
        output.say_json(view.review_json(proposals, shared["root"]))
    else:
        output.say(view.review_text(proposals, shared["root"], output.style()))
