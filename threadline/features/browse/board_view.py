"""The board as text, as lines for scripts, and as JSON."""

from collections import Counter
from typing import Any

from threadline.features.browse.board import FEW_IDEAS, SECTIONS, Board, Row
from threadline.features.browse.board_lines import Line, session_line, thread_line
from threadline.features.browse.live import WaitingSession
from threadline.render import phrases
from threadline.render.rows import HEADLINE, row_json
from threadline.render.style import Style, clip, fit, one_line, pad, span, width_of
from threadline.text.strings import count

_HEADINGS = dict(
    zip(SECTIONS, ("Needs you", "In progress", "Waiting on others", "Dives and drafts", "Not open"), strict=True)
)
_FOUND = "The latest from past sessions"
_ONE_LINE_FROM = 120  # columns
_TITLE, _PLACE = 42, 26  # the most that each takes of a row on one line
_LEAST_PLACE = 16
_FOR_THE_PROMPT = 2  # lines of the screen


def board_text(board: Board, style: Style, titled: bool = False) -> str:
    """Unless it is filtered, it fits the screen: the first sections get the room, and the rest is counted."""
    heading = style.row((f"{board.root}: " if titled else "", "bold"), (_heading(board), "bold"))
    sections = _sections(board)
    footer = _footer(board)
    cut_off: list[str] = []
    if style.height and not board.filtered:
        room = style.height - _FOR_THE_PROMPT - len([heading, "", *footer])
        sections, cut_off = _within(sections, room, 2 if _is_narrow(style) else 1)
    layout = _Layout([line for lines in sections.values() for line in lines], style)
    text = [heading]
    for title, lines in sections.items():
        text += ["", style.paint(title, "cyan")]
        for line in lines:
            text += layout.drawn(line)
    text.append("")
    if cut_off:
        text.append(style.row((f"  also: {', '.join(cut_off)}", "yellow")))
    return "\n".join([*text, *(style.row((f"  {line}", "dim")) for line in footer)])


def _heading(board: Board) -> str:
    noun = "thread" if board.filtered else "open thread"
    if board.rows:
        return count(len(board.rows), noun)
    if board.waiting_sessions:
        return count(len(board.waiting_sessions), "waiting session")
    if board.found:
        return f"{count(board.hidden.total(), 'thread')}, with nothing left open"
    return f"No {noun}s"


def _folded_ideas(board: Board) -> str:
    """The count that stands for dives and drafts, where there are more than a few."""
    dives = sum(row.section == "ideas" for row in board.rows)
    drafts = board.hidden["draft"]
    if board.filtered or dives + drafts <= FEW_IDEAS:
        return ""
    return " and ".join(count(number, noun) for number, noun in ((dives, "dive"), (drafts, "draft")) if number)


def _sections(board: Board) -> dict[str, list[Line]]:
    """The lines under each heading that has any."""
    rows = [*board.rows, *board.drafts]
    if _folded_ideas(board):
        rows = [row for row in rows if row.section != "ideas"]
    titles = Counter(row.derived.thread.title for row in (*rows, *board.found))

    def line_of(row: Row) -> Line:
        has_a_namesake = titles[row.derived.thread.title] > 1
        return thread_line(row, row.id == board.current, row.id if has_a_namesake else "")

    sections: dict[str, list[Line]] = {title: [] for title in _HEADINGS.values()}
    sections[_HEADINGS["needs_you"]] += [session_line(waiting, board.now) for waiting in board.waiting_sessions]
    for row in rows:
        sections[_HEADINGS[row.section]].append(line_of(row))
    sections[_FOUND] = list(map(line_of, board.found))
    return {title: lines for title, lines in sections.items() if lines}


def _footer(board: Board) -> list[str]:
    footer = []
    if ideas := _folded_ideas(board):
        footer.append(f"{_HEADINGS['ideas']}: {ideas}")
    counts = sorted(board.hidden.items())
    hidden = [f"{number:,} {word.replace('_', ' ')}" for word, number in counts if word != "draft"]
    if hidden and not board.filtered:
        footer.append(f"{'in all' if board.found else 'not shown'}: {', '.join(hidden)}")
    if board.rows or board.hidden:
        footer.append("threadline show <word> · resume <word> · board --all")
    elif board.repos:
        footer.append(f"there are threads in {one_line(', '.join(sorted(board.repos)))}")
    else:
        footer.append("threadline next '…' starts one; so does an agent's first edit")
    return footer


def _within(sections: dict[str, list[Line]], room: int, row_height: int) -> tuple[dict[str, list[Line]], list[str]]:
    """What fits in this many lines of the screen, and a count of the rest of each section."""
    above_a_section = 2
    if sum(above_a_section + row_height * len(lines) for lines in sections.values()) <= room:
        return sections, []
    room -= 1  # for the counts
    shown: dict[str, list[Line]] = {}
    cut_off = []
    for title, lines in sections.items():
        fitting = min(len(lines), max((room - above_a_section) // row_height, 0 if shown else 1))
        if fitting:
            shown[title] = lines[:fitting]
            room -= above_a_section + row_height * fitting
        if fitting < len(lines):
            what = "need you" if title == _HEADINGS["needs_you"] else title.lower()
            cut_off.append(f"{len(lines) - fitting:,}{' more' if fitting else ''} {what}")
    return shown, cut_off


def _is_narrow(style: Style) -> bool:
    return bool(style.width and style.width < _ONE_LINE_FROM)


class _Layout:
    """On a narrow terminal a row takes two lines, so that a question can be read."""

    def __init__(self, lines: list[Line], style: Style) -> None:
        self._style = style
        self._title = max((width_of(line.title) for line in lines), default=0)
        self._place = max((width_of(line.place) for line in lines), default=0)
        if style.width:
            self._title, self._place = min(self._title, _TITLE), min(self._place, _PLACE)
        self._word = max((len(line.word) for line in lines), default=0)

    def drawn(self, line: Line) -> list[str]:
        style = self._style
        mark = ("▸ " if line.is_current else "  ", "cyan")
        clients = f"● {line.clients}  " if line.clients else ""
        if not style.width:
            cells = [(pad(line.title, self._title), "bold"), _age(line), self._place_cell(line.place)]
        elif _is_narrow(style):
            return [self._first_of_two(line, mark, clients, style.width), self._second_of_two(line)]
        else:
            title = pad(fit(line.title, self._title), self._title)
            cells = [(title, "bold"), _age(line), self._place_cell(fit(line.place, self._place))]
        word = (line.word.ljust(self._word + 2), line.colour)
        return [style.row(mark, *cells, word, (clients, "green"), (line.about, ""))]

    def _place_cell(self, place: str) -> tuple[str, str]:
        return f"{pad(place, self._place)}  " if self._place else "", ""

    def _first_of_two(self, line: Line, mark: tuple[str, str], clients: str, width: int) -> str:
        """The title gets what the place can spare."""
        room = width - len(mark[0] + _age(line)[0]) - width_of(clients)
        place = f"{fit(line.place, max(room - width_of(line.title) - 2, _LEAST_PLACE))}  " if line.place else ""
        title = fit(line.title, max(room - width_of(place), _LEAST_PLACE))
        return self._style.row(mark, (title, "bold"), _age(line), (place, ""), (clients, "green"))

    def _second_of_two(self, line: Line) -> str:
        return self._style.row((f"    {line.word}{': ' if line.about else ''}", line.colour), (line.about, ""))


def _age(line: Line) -> tuple[str, str]:
    return f"  {line.age:>3}  ", "dim"


def board_plain(board: Board) -> str:
    """One line a thread, its whole id first, with tabs between the columns."""
    lines = []
    for row in board.rows:
        derived = row.derived
        title, headline = one_line(derived.thread.title), phrases.headline(derived, HEADLINE)
        lines.append("\t".join((one_line(row.id), derived.word, span(derived.quiet_for), title, headline)))
    return "\n".join(lines)


def board_json(boards: list[Board]) -> dict[str, Any]:
    hidden = sum((board.hidden for board in boards), Counter[str]())
    return {
        "threads": [row_json(row.derived, board.root) | _facts(row) for board in boards for row in board.rows],
        "hidden": hidden,
        "waiting_sessions": [_session_json(waiting) for board in boards for waiting in board.waiting_sessions],
    }


def _session_json(waiting: WaitingSession) -> dict[str, Any]:
    session = waiting.session
    return {
        "session": session.id,
        "client": session.process.client,
        "cwd": session.where.cwd,
        "request": waiting.request,
        "needs": {"kind": waiting.need[0], "text": clip(waiting.need[1], phrases.WHOLE)},
    }


def _facts(row: Row) -> dict[str, Any]:
    return {
        "section": row.section,
        "needs": row.need and {"kind": row.need[0], "text": clip(row.need[1], phrases.WHOLE)},
        "repo": row.where.repo or None,
        "branch": row.where.branch or None,
        "live_clients": row.clients,
    }
