"""The commands that record one text and differ only in its type."""

from typing import Any

import click

from threadline.actions import entries
from threadline.cli import options, output


def text_command(kind: str, noun: str, summary: str, example: str) -> click.Command:
    help_text = (
        f"{summary}\n\nA TEXT of - is read from standard input.\n\n\b\nExample:\n  threadline {kind} '{example}'"
    )

    @click.command(kind, help=help_text, context_settings=options.FREE_TEXT)
    @click.argument("text", nargs=-1, required=True, metavar="TEXT")
    @options.writing
    def command(text: tuple[str, ...], as_json: bool, **shared: Any) -> None:
        words = options.text_from(*text)
        with options.call_from(shared) as call:
            written = entries.say(call, kind, words)
        output.say_written(written, f"{noun} recorded", as_json)

    return command
