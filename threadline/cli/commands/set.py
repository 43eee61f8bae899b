from typing import Any

import click

from threadline.actions import entries
from threadline.cli import options, output
from threadline.model.events import FIELDS, field_name


@click.command("set", context_settings=options.FREE_TEXT)
@click.argument("field", shell_complete=lambda _, __, typed: [name for name in FIELDS if name.startswith(typed)])
@click.argument("value", nargs=-1, required=True, metavar="VALUE")
@options.writing
def command(field: str, value: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Set the next action, or another field.

    FIELD is next_action (or next), title, goal, problem, summary, about, boundary, thinking or resume_pack.
    The last value wins, and an empty one clears. A VALUE of - is read from standard input.

    \b
    Example:
      threadline set next_action 'verify the live login collisions'
    """
    text = options.text_from(*value)
    with options.call_from(shared) as call:
        written = entries.set_field(call, field, text)
    did = "set" if text.strip() else "cleared"
    output.say_written(written, f"{field_name(field)} {did}", as_json)
