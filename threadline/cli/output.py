"""Printing to a terminal, to a pipe or as JSON, and questions to the person at the terminal."""

from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING, Any

from threadline.render.style import Style
from threadline.text.inert import inert, inert_json
from threadline.text.strings import valid_unicode

if TYPE_CHECKING:
    from threadline.features.record.writing import Written

# json leaves these as they are, and a terminal would obey them.
_ESCAPED = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F))}


def style() -> Style:
    """Colour on a terminal only. Text fits a terminal, or $COLUMNS and $LINES."""
    on_terminal = sys.stdout.isatty()
    columns, lines = os.get_terminal_size(sys.stdout.fileno()) if on_terminal else (0, 0)
    has_colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Style(has_colour, _size("COLUMNS", columns), _size("LINES", lines))


def _size(variable: str, measured: int) -> int | None:
    value = os.environ.get(variable, "")
    return (int(value) if value.isdecimal() else measured) or None


def say(text: str) -> None:
    """Print to standard output. Any command may be run by an agent, so the text is made inert."""
    if text:
        print(inert(text), flush=True)


def say_aside(text: str) -> None:
    """As `say`, to standard error."""
    print(inert(text), file=sys.stderr)


def warn(text: str) -> None:
    say_aside(f"threadline: {text}")


def say_json(data: Any) -> None:
    text = valid_unicode(json.dumps(data, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))
    printable = text if text.isprintable() else text.translate(_ESCAPED)
    say(inert_json(printable))


def say_either(as_json: bool, data: Any, text: str) -> None:
    if as_json:
        say_json(data)
    else:
        say(text)


def say_written(written: Written, did: str, as_json: bool) -> None:
    """Name the thread that was written to, and whatever else the writer should know."""
    from threadline.features.record import view

    if as_json:
        say_json(written.as_json())
        for notice in view.notices(written):
            warn(notice)
    else:
        say(view.report(written, did, style()))


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def agrees(question: str) -> bool:
    """Asked on standard error, so that `--json` output stays clean. No is the default."""
    import click  # the rest of this module also serves the plugin, which has no click

    return click.confirm(question, default=False, err=True)


def goes_on_despite(warning: str) -> bool:
    """Print the warning, if there is one, and ask a person who is there."""
    if not warning:
        return True
    warn(warning)
    return not has_terminal() or agrees("Go on all the same?")
