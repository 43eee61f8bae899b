"""Fits a brief's lines into its room. Many are shortened before one is dropped."""

from threadline.render.style import one_line
from threadline.text.strings import both_ends

_MARK = "| "


class Line:
    """The lower its `rank`, the longer it is kept. Its text may be cut to `least`; `start` is as for `both_ends`.

    A `heading` stands once above the lines that share it.
    """

    def __init__(
        self, rank: float, label: str, text: str, least: int = 0, start: float = 0.65, heading: str = ""
    ) -> None:
        self.rank = rank
        self.label = label
        self.text = one_line(text)
        self.least = min(least or len(self.text), len(self.text))
        self.start = start
        self.heading = heading


def newest_first(label: str, texts: list[str], rank: float, least: int = 0) -> list[Line]:
    """Older lines of a kind matter less, so that no one kind crowds out the rest."""
    return [Line(rank + age * 0.6, label, text, least) for age, text in enumerate(reversed(texts))]


def fitted(lines: list[Line], room: int) -> tuple[list[str], int]:
    """The lines that fit, in their order and marked as a record, and how many did not."""
    lines = [line for line in lines if line.text]
    sizes: dict[Line, int] = {}
    headed = {""}
    for line in sorted(lines, key=lambda line: line.rank):
        heading = 0 if line.heading in headed else len(f"{_MARK}{line.heading}\n")
        if (needed := heading + len(f"{_MARK}{line.label}\n") + line.least) > room:
            break
        sizes[line], room = line.least, room - needed
        headed.add(line.heading)
    _share_out(sizes, room)
    record, heading_above = [], ""
    for line in filter(sizes.__contains__, lines):
        record += [_MARK + line.heading] if line.heading and line.heading != heading_above else []
        heading_above = line.heading
        whole = sizes[line] == len(line.text)
        record.append(_MARK + line.label + (line.text if whole else both_ends(line.text, sizes[line], line.start)))
    return record, len(lines) - len(sizes)


def _share_out(sizes: dict[Line, int], room: int) -> None:
    """Each shortened line grows in proportion to its least size, so the short ones become whole first."""
    short = sorted(
        (line for line in sizes if line.least < len(line.text)), key=lambda line: len(line.text) / line.least
    )
    shares = sum(line.least for line in short)
    for line in short:
        more = min(len(line.text) - line.least, room * line.least // shares)
        sizes[line] += more
        room, shares = room - more, shares - line.least
