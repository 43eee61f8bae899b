from typing import Any

import click

from threadline.actions.link import link
from threadline.cli import options, output
from threadline.model.resources import KINDS, REACHES
from threadline.views.style import clip


@click.command("link")
@click.argument("target", metavar="URL|KEY|PATH")
@click.option("--status", help="Its status where it lives: open, merged, In Review, Done, …")
@click.option("--assignee", metavar="NAME", help="Whom it is assigned to.")
@click.option("--title", help="Its title.")
@click.option("--reach", type=click.Choice(REACHES, case_sensitive=False), help="Who can open it, for sharing.")
@click.option("--summary", help="What it says, for a reader who cannot open it; - reads standard input.")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="What it is, if that is guessed wrong.")
@options.writing
def command(target: str, summary: str | None, as_json: bool, **shared: Any) -> None:
    """Link a PR, ticket, page, message or file.

    Linking it again changes the facts that are given and keeps the rest.

    \b
    Example:
      threadline link https://github.com/acme/orders/pull/12
      threadline link ORD-142 --status 'In Review' --assignee dana
    """
    facts = {name: shared[name] for name in ("status", "assignee", "title", "reach", "kind")}
    summary = summary and options.text_from(summary)
    with options.call_from(shared) as call:
        written = link(call, target, summary=summary, **facts)
    output.say_written(written, f"linked {written.event['kind']} {clip(written.event['ref'], 200)}", as_json)
