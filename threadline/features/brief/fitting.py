"""Fits a brief's lines into its room. Many are shortened before one is dropped."""

from collections.abc import Iterable

from threadline.render.style import one_line
from threadline.text.strings import both_ends

MARK = "| "
ESSENTIAL = 5  # lines of a lower rank get their least size before any text gets its whole


class Line:
    """The lower its `rank`, the longer it is kept. Its text may be cut to `least`; `start` is as for `both_ends`.

    A `heading` stands once above the lines that share it.
    """

    comes_whole = False  # it is made whole before any line that is not essential gets room
    is_background = False  # it makes do with what is left of a small allowance, unless it is essential

    def __init__(
        self, rank: float, label: str, text: str, least: int = 0, start: float = 0.65, heading: str = ""
    ) -> None:
        self.rank = rank
        self.label = label
        self.text = one_line(text)
        self.least = min(least or len(self.text), len(self.text))
        self.start = start
        self.heading = heading

    def cut_to(self, size: int) -> str:
        """The text in at most `size` characters, which is less than it has."""
        return both_ends(self.text, size, self.start)


def newest_first(label: str, texts: list[str], rank: float, least: int = 0) -> list[Line]:
    """Older lines of a kind matter less, so that no one kind crowds out the rest."""
    return [Line(rank + age * 0.6, label, text, least) for age, text in enumerate(reversed(texts))]


def in_the_background(line: Line) -> Line:
    line.is_background = True
    return line


def fitted(lines: list[Line], room: int, allowance: int = 0) -> tuple[list[str], list[Line]]:
    """The lines that fit, in their order and marked as a record, and those that did not.

    Background takes no more than `allowance`, so that a brief is long only when it has much to say.
    """
    lines = [line for line in lines if line.text]
    by_rank = sorted(lines, key=lambda line: line.rank)
    foreground = [line for line in by_rank if not line.is_background]
    background = [line for line in by_rank if line.is_background]

    space = _Space(room)
    if space.admit(line for line in by_rank if line.rank < ESSENTIAL):
        space.share_out(line for line in foreground if line.comes_whole)
        space.admit(foreground)
    space.share_out(foreground)
    space.left = min(space.left, allowance)
    space.admit(background)
    space.share_out(background)
    return _record(lines, space.sizes), [line for line in lines if line not in space.sizes]


class _Space:
    """The room that is left, and the size that each admitted line has been given."""

    def __init__(self, room: int) -> None:
        self.left = room
        self.sizes: dict[Line, int] = {}
        self._headings = {""}

    def admit(self, lines: Iterable[Line]) -> bool:
        """Give each line its least size, in order. False if one did not fit, which keeps out all after it."""
        for line in lines:
            if line in self.sizes:
                continue
            needed = len(f"{MARK}{line.label}\n") + line.least
            if line.heading not in self._headings:
                needed += len(f"{MARK}{line.heading}\n")
            if needed > self.left:
                return False
            self.sizes[line] = line.least
            self.left -= needed
            self._headings.add(line.heading)
        return True

    def share_out(self, lines: Iterable[Line]) -> None:
        """Each shortened line grows in proportion to its least size, so the short ones become whole first."""
        short = [line for line in lines if line in self.sizes and self.sizes[line] < len(line.text)]
        short.sort(key=lambda line: len(line.text) / line.least)
        shares = sum(line.least for line in short)
        for line in short:
            more = min(len(line.text) - self.sizes[line], self.left * line.least // shares)
            self.sizes[line] += more
            self.left -= more
            shares -= line.least


def _record(lines: list[Line], sizes: dict[Line, int]) -> list[str]:
    record = []
    heading_above = ""
    for line in filter(sizes.__contains__, lines):
        if line.heading and line.heading != heading_above:
            record.append(MARK + line.heading)
        heading_above = line.heading
        text = line.text
        if sizes[line] < len(text):
            text = line.cut_to(sizes[line])
        record.append(MARK + line.label + text)
    return record
