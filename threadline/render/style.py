"""Stored text made safe to print, widths, colour, and ages."""

from threadline.text import times
from threadline.text.strings import first_words, valid_unicode

_COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
# Control characters, and those that break a line or reorder it.
_OBEYED = (*range(32), *range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SHOWN = {code: f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}" for code in _OBEYED}
_NARROW = frozenset("–—‘’“”•…←↑→↓▸⚠⧗↳✓✗")


def visible(text: str) -> str:
    """`text` with control characters and escape sequences shown, so that no terminal obeys them."""
    return text if text.isprintable() else valid_unicode(text).translate(_SHOWN)


def lines_of(text: str) -> list[str]:
    return [visible(line.expandtabs(4)) for line in text.replace("\r\n", "\n").split("\n")]


def one_line(text: str) -> str:
    """On one line, stored text cannot pass for a line of the view around it."""
    return text if text.isprintable() else " ".join(filter(None, map(str.strip, lines_of(text))))


def clip(text: str, limit: int) -> str:
    """One safe line of at most `limit` characters. A cut is marked, and falls between words."""
    start = first_words(text, limit * 2)
    line = one_line(start)
    if start == text and len(line) <= limit:
        return line
    return first_words(line, limit - 1) + "…"


def width_of(text: str) -> int:
    """In terminal cells. wcwidth takes longer to import than a board to print, so Latin text does without."""
    if text.isascii() or all((char < "\u0300" and char != "\xad") or char in _NARROW for char in set(text)):
        return len(text)
    from threadline.text.libraries import optional

    return max(0, int(wcwidth.wcswidth(text))) if (wcwidth := optional("wcwidth")) else len(text)


def fit(line: str, width: int) -> str:
    """A safe line, cut to at most `width` cells."""
    if len(line) <= width * 4 and width_of(line) <= width:
        return line
    shortest, longest = 0, min(len(line), width * 4)
    while shortest < longest:
        middle = (shortest + longest + 1) // 2
        shortest, longest = (middle, longest) if width_of(line[:middle]) < width else (shortest, middle - 1)
    return line[:shortest] + "…" if width > 0 else ""


def pad(line: str, width: int) -> str:
    return line + " " * (width - width_of(line))


def span(seconds: float | None) -> str:
    """An age in a few cells. One that is unknown, or in the future, is a question mark."""
    if seconds is None:
        return "?"
    for size, unit in ((365 * times.DAY, "y"), (times.DAY, "d"), (times.HOUR, "h"), (times.MINUTE, "m")):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return "now"


def ago(instant: str | None, now: str) -> str:
    age = span(times.age(instant, now))
    return {"now": "just now", "?": "at a time in the future" if instant else "at an unknown time"}.get(
        age, f"{age} ago"
    )


class Style:
    """How to print: `width` and `height` are None when the text need not fit."""

    def __init__(self, colour: bool = False, width: int | None = None, height: int | None = None) -> None:
        self.colour = colour
        self.width = width
        self.height = height

    def paint(self, text: str, colour: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self.colour and text and colour else text

    def row(self, *cells: tuple[str, str]) -> str:
        """Safe texts with their colours, side by side, cut to the width."""
        painted, left = [], self.width
        for text, colour in cells:
            if left is not None:
                text = fit(text, left)
                left -= width_of(text)
            painted.append(self.paint(text, colour))
        return "".join(painted).rstrip()
