"""Context packs: Markdown notes, written at a hand-off, that list what is still open. There is no fixed grammar."""

import re
from dataclasses import dataclass, field

from threadline.features.radar.packs import wording
from threadline.features.radar.packs.mentions import Mentions, mentions

_LONGEST_LINE = 2000
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_BULLET = re.compile(r"(\s*)(?:[-*+]|\d+[.)])\s+")
_CELL_END = re.compile(r"(?<!\\)\|(?![^\[|]*\]\])")  # not the bar of a [[page|name]] link
_THREAD_COLUMN = re.compile(r"\b(?:threads?|lanes?|next|first move|blockers?)\b")


@dataclass
class Item:
    line: int
    kind: str  # next, lane, blocker or thread
    text: str
    own: Mentions
    date: str | None = None  # a table's row may have its own


@dataclass
class Pack:
    lines: list[str]
    snapshot: str | None  # a stamp, at the start of that day
    items: list[Item] = field(default_factory=list)
    heading: Mentions = field(default_factory=Mentions)  # of its name, and of what stands before any section
    by_line: dict[int, Mentions] = field(default_factory=dict)  # of every line that is not ticked off
    sections: dict[int, Mentions] = field(default_factory=dict)  # of each line's section, which often says where

    def around(self, line: int) -> tuple[Mentions, Mentions]:
        return self.sections[line], self.heading


def read_pack(text: str, name: str, *, ledger: bool = False) -> Pack:
    """`name` is the file's, without its ending. In a ledger, every list item and table row is a thread."""
    lines = [line[:_LONGEST_LINE].rstrip() for line in text.removeprefix("\ufeff").split("\n")]
    reader = _Reader(Pack(lines, wording.snapshot(lines, name)), "thread" if ledger else None)
    reader.section.names.add(wording.without_date(name))
    for number, line in enumerate(lines, 1):
        reader.read(number, line)
        reader.pack.sections[number] = reader.section
    return reader.pack


def is_table_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def ticked_off(line: str) -> str:
    """The line as it should read once its item is done."""
    if is_table_row(line):
        before, first, rest = [*_CELL_END.split(line, 2), "", ""][:3]
        return f"{before}| ~~{first.strip()}~~ |{rest}"
    if "[ ]" in line:
        return line.replace("[ ]", "[x]", 1)
    start = bullet.end() if (bullet := _BULLET.match(line)) else 0
    return f"{line} (done)" if _HEADING.match(line) else f"{line[:start]}~~{line[start:]}~~"


class _Reader:
    def __init__(self, pack: Pack, usual_kind: str | None) -> None:
        self.pack = pack
        self.usual_kind = usual_kind
        self.section = pack.heading
        self.headings: list[tuple[int, str | None]] = []  # the level and the kind of those that are open
        self.label: str | None = None  # of a line such as "Blockers:", whose list follows
        self.label_indent = -1
        self.item_indent: int | None = None  # while deeper lines belong to the last item
        self.last: Item | None = None
        self.columns: list[str] | None = None
        self.fenced = False

    def read(self, number: int, line: str) -> None:
        if line.lstrip().startswith(("```", "~~~")):
            self.fenced = not self.fenced
        elif self.fenced:
            self._note(number, line)
        elif is_table_row(line):
            self._row(number, line)
        else:
            self.columns = None
            if heading := _HEADING.match(line):
                self._heading(number, len(heading[1]), _plain(heading[2]))
            elif line.strip():
                self._text(number, line)
            else:
                self.last = None

    def _kind(self) -> str | None:
        return self.label or next((kind for _, kind in reversed(self.headings) if kind), self.usual_kind)

    def _heading(self, number: int, level: int, title: str) -> None:
        self.headings = [each for each in self.headings if each[0] < level]
        self.label = self.item_indent = self.last = None
        kind, rest = wording.labelled(title)
        if wording.is_done_heading(title):
            kind, rest = "done", ""
        elif not kind and level > 1:
            self.section = Mentions()
        self.headings.append((level, None if rest else kind))
        if rest and kind:
            self._add(number, kind, rest, title)
        elif not kind:
            self._note(number, title, all_names=True)

    def _text(self, number: int, line: str) -> None:
        bullet = _BULLET.match(line)
        indent = len(line) - len(line.lstrip())
        text = _plain(line[bullet.end() if bullet else 0 :])
        kind, rest = wording.labelled(text)
        if self.label and (indent <= self.label_indent or (not bullet and self.item_indent is not None and not indent)):
            self.label = None
        is_deeper = self.item_indent is not None and indent > self.item_indent
        if wording.is_done(text) or self._kind() == "done":
            self.item_indent, self.last = self.item_indent if is_deeper else indent, None
        elif kind and not rest:
            self.label, self.label_indent, self.item_indent = kind, indent if bullet else -1, None
        elif is_deeper and not kind:
            if self.last:
                self.pack.by_line[number] = mentions(text)
                self.last.own |= self.pack.by_line[number]
                self.last.text += "" if bullet else f" {text}"
        elif kind or self._lists(bool(bullet), text):
            self.item_indent = indent
            self._add(number, kind or self._kind() or "next", rest or text, text)
        else:
            self._note(number, text)

    def _lists(self, is_bullet: bool, text: str) -> bool:
        """Whether the line is an item of the list it is in. Under a label, so is a first paragraph."""
        labelled = self.label or (self.headings and self.headings[-1][1])
        return bool(self._kind() if is_bullet else labelled and self.item_indent is None and not text.endswith(":"))

    def _row(self, number: int, line: str) -> None:
        cells = [_plain(cell) for cell in _CELL_END.split(line.strip().strip("|"))]
        if self.columns is None:
            self.columns = [cell.lower() for cell in cells]
            return
        row = dict(zip(self.columns, cells, strict=False))

        def cell(pattern: str) -> str:
            return next((value for column, value in row.items() if re.search(pattern, column)), "")

        if self._kind() == "done" or wording.is_done(cells[0]) or wording.is_done_state(cell("state|status")):
            return
        if not (self._kind() or any(map(_THREAD_COLUMN.search, self.columns))):
            self._note(number, line)
            return
        name, move = cell("thread|lane|blocker|item|title|name") or cells[0], cell("next|move|action")
        text = name if move == name or wording.is_nothing(move) else f"{name}: {move}"
        kind = "blocker" if self._kind() == "blocker" or "blocker" in self.columns[0] else "thread"
        self._add(number, kind, text, line, wording.date_in(cell("updated|touched|last|snapshot|as of|since|^date")))

    def _add(self, number: int, kind: str, text: str, line: str, date: str | None = None) -> None:
        text, self.last = text.removeprefix("[ ]").strip(), None
        if not (wording.is_nothing(text) or wording.is_done(text)):
            self.pack.by_line[number] = mentions(line)
            self.last = Item(number, kind, text, self.pack.by_line[number], date)
            self.pack.items.append(self.last)

    def _note(self, number: int, text: str, *, all_names: bool = False) -> None:
        self.pack.by_line[number] = mentions(text, all_names=all_names)
        self.section.add(self.pack.by_line[number])


def _plain(text: str) -> str:
    return text.replace("**", "").strip().removeprefix("> ")
