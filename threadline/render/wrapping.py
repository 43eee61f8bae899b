"""Stored text laid out for a terminal: long lines are broken between words."""

import textwrap

from threadline.render.style import Style, lines_of
from threadline.text.patterns import lazy

_NARROWEST = 24
_HEADING = lazy(r"#{1,6} ")
_LEAD = lazy(r" *(?:[-*+>] |\d{1,3}[.)] )?")


def wrapped(line: str, width: int | None, indent: str) -> list[str]:
    """A safe line as several, each later one after `indent`. No word is broken, so a path can still be copied."""
    if width is None or len(line) <= width:
        return [line]
    lines = textwrap.wrap(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return lines or [""]


def markdown_lines(text: str, style: Style, indent: int) -> list[str]:
    """A stored text, line for line and safe to print, for a caller that puts `indent` spaces before each line.

    Prose is wrapped to the terminal, under the start of its list item. Code and tables stay as they are.
    """
    width = style.width and max(_NARROWEST, style.width - indent)
    lines = []
    in_code = False
    for line in lines_of(text.strip("\n")):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        in_code ^= is_fence
        if in_code or is_fence or line.lstrip().startswith("|"):
            lines.append(line)
        elif _HEADING.match(line):
            lines += [style.paint(part, "bold") for part in wrapped(line, width, "")]
        else:
            lines += wrapped(line, width, " " * _text_start(line))
    return lines


def _text_start(line: str) -> int:
    """Where the words begin, after any indentation and the mark of a list item."""
    lead = _LEAD.match(line)
    return min(lead.end(), _NARROWEST // 2) if lead else 0
