from typing import Any

import click

from threadline.actions import entries
from threadline.cli import options, output
from threadline.model import waits


@click.command("wait", context_settings=options.FREE_TEXT)
@click.argument("kind")
@click.argument("text", nargs=-1, metavar="[TEXT]")
@click.option("--until", metavar="WHEN", help="When it ends or is due: 3d, friday, 2027-01-31 18:00.")
@click.option("--ref", metavar="REF", help="The URL or thread that is waited for, when TEXT describes it.")
@options.writing
def command(kind: str, text: tuple[str, ...], until: str | None, ref: str | None, as_json: bool, **shared: Any) -> None:
    """Record a wait for something outside this machine.

    KIND is human, pr, ci, time, thread or any other word. Waits for a pr, ci, a time or a thread end by themselves.

    \b
    Example:
      threadline wait human 'a reply from the client'
      threadline wait pr https://github.com/acme/orders/pull/12
      threadline wait time --until friday
    """
    words = options.text_from(*text)
    with options.call_from(shared) as call:
        written = entries.wait(call, kind, words, until, ref)
        thread = call.index.head(written.thread)
    said = "wait recorded"
    if thread and written.event["kind"] in ("pr", "ci") and not waits.is_on_github(thread, written.event):
        said += ", but it names nothing on GitHub, so it will not end by itself"
    due = written.event.get("until", "")[:16].replace("T", " ")
    output.say_written(written, f"waiting until {due} UTC" if due else said, as_json)
