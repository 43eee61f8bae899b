"""The board as text, as lines for scripts, and as JSON."""

from collections import Counter
from typing import Any

from threadline.features.browse.board import FEW_IDEAS, SECTIONS, Board, Row
from threadline.render import phrases
from threadline.render.rows import HEADLINE, row_json
from threadline.render.style import Style, clip, fit, one_line, pad, span, width_of
from threadline.text.known_clients import client_label
from threadline.text.strings import both_ends, count

_HEADINGS = dict(
    zip(SECTIONS, ("Needs you", "In progress", "Waiting on others", "Dives and drafts", "Not open"), strict=True)
)
_ONE_LINE_FROM = 120  # columns
_NAME, _PLACE = 28, 34  # the most that each takes of a row on one line


def label(row: Row) -> tuple[str, str]:
    """A word for how it stands, and its colour."""
    if row.need:
        return row.need[0], "red" if row.need[0] in ("blocked", "cut off") else "yellow"
    if row.section == "waiting" or (row.derived.is_at_work and row.derived.listed):
        return ("waiting", "dim") if row.section == "waiting" else ("working", "green")
    return phrases.word(row.derived), phrases.WORD_COLOURS.get(row.derived.word, "dim")


def about(row: Row) -> str:
    """What it needs or waits for, and what is next."""
    derived = row.derived
    if row.need and row.need[1]:
        first = f"(+{row.more_needs}) " * bool(row.more_needs) + one_line(both_ends(row.need[1][-4000:], HEADLINE))
    elif row.section == "waiting":
        first = phrases.wait(derived.waits[-1], derived.now, HEADLINE)
    else:
        return phrases.headline(derived, HEADLINE)
    step = phrases.next_action(derived, HEADLINE)
    is_said = not step or step.rpartition(") ")[2][:40] in first
    return phrases.cautions(derived) + first + ("" if is_said else f" · then: {step}")


def board_text(board: Board, style: Style, titled: bool = False) -> str:
    noun = "thread" if board.filtered else "open thread"
    heading = count(len(board.rows), noun) if board.rows else f"No {noun}s"
    lines = [style.row((f"{board.root}: " if titled else "", "bold"), (heading, "bold"))]
    hidden, rows = board.hidden.copy(), [*board.rows, *board.drafts]
    dives, drafts = sum(row.section == "ideas" for row in board.rows), 0 if board.filtered else hidden.pop("draft", 0)
    is_folded = not board.filtered and dives + drafts > FEW_IDEAS
    layout = _Layout(board, [row for row in rows if not (is_folded and row.section == "ideas")], style)
    for section, title in _HEADINGS.items():
        if own := [row for row in layout.rows if row.section == section]:
            lines += ["", style.paint(title, "cyan"), *(line for row in own for line in layout.lines(row))]
    if is_folded:
        folded = " and ".join(count(number, name) for number, name in ((dives, "dive"), (drafts, "draft")) if number)
        lines += [
            "",
            style.row((f"{_HEADINGS['ideas']}: ", "cyan"), (folded, ""), (" · threadline board --all", "dim")),
        ]
    left_out = ", ".join(f"{number:,} {word.replace('_', ' ')}" for word, number in sorted(hidden.items()))
    footer = [f"not shown: {left_out}"] if left_out and not board.filtered else []
    if board.rows or board.hidden:
        footer.append("threadline show <word> · resume <word> · board --all")
    elif board.repos:
        footer.append(f"there are threads in {one_line(', '.join(sorted(board.repos)))}")
    else:
        footer.append("threadline next '…' starts one; so does an agent's first edit")
    return "\n".join([*lines, "", *(style.row((f"  {line}", "dim")) for line in footer)])


class _Layout:
    """On a narrow terminal a row takes two lines, so that a question can be read."""

    def __init__(self, board: Board, rows: list[Row], style: Style) -> None:
        self.board, self.rows, self.style = board, rows, style
        self.is_narrow = bool(style.width and style.width < _ONE_LINE_FROM)
        self.name = min(max((width_of(self._name(row)) for row in rows), default=0), _NAME if style.width else 40)
        self.place = min(max(map(width_of, map(one_line, {str(row.where) for row in rows})), default=0), _PLACE)
        self.word = max((len(label(row)[0]) for row in rows), default=0)

    def _name(self, row: Row) -> str:
        return one_line(self.board.names.get(row.id, row.id))

    def lines(self, row: Row) -> list[str]:
        style, (word, colour) = self.style, label(row)
        name, place = self._name(row), one_line(str(row.where))
        live = "● " + ", ".join(map(client_label, row.clients)) + "  " if row.clients else ""
        room = (style.width or 0) - self.name - 9 - width_of(live) if self.is_narrow else self.place
        name, place = (fit(name, self.name), fit(place, max(room, 8))) if style.width else (name, place)
        first = [
            ("▸ " if row.id == self.board.current else "  ", "cyan"),
            (pad(name, self.name), "bold"),
            (f"  {span(row.derived.quiet_for):>3}  ", "dim"),
            (f"{pad(place, 0 if self.is_narrow else self.place)}  " if self.place else "", ""),
        ]
        if self.is_narrow:
            return [style.row(*first, (live, "green")), style.row((f"    {word}: ", colour), (about(row), ""))]
        return [style.row(*first, (word.ljust(self.word + 2), colour), (live, "green"), (about(row), ""))]


def board_plain(board: Board) -> str:
    """One line a thread, its whole id first, with tabs between the columns."""
    cells = [
        (
            one_line(each.thread.id),
            each.word,
            span(each.quiet_for),
            one_line(each.thread.title),
            phrases.headline(each, HEADLINE),
        )
        for each in (row.derived for row in board.rows)
    ]
    return "\n".join(map("\t".join, cells))


def board_json(boards: list[Board]) -> dict[str, Any]:
    hidden = sum((board.hidden for board in boards), Counter[str]())
    return {
        "threads": [row_json(row.derived, board.root) | _facts(row) for board in boards for row in board.rows],
        "hidden": hidden,
    }


def _facts(row: Row) -> dict[str, Any]:
    return {
        "section": row.section,
        "needs": row.need and {"kind": row.need[0], "text": clip(row.need[1], phrases.WHOLE)},
        "repo": row.where.repo or None,
        "branch": row.where.branch or None,
        "live_clients": row.clients,
    }
