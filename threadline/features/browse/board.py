"""The board: a root's threads, from the logs and the clock alone."""

from collections import Counter
from typing import Any

from threadline.render import phrases
from threadline.render.rows import HEADLINE, row_json, rows
from threadline.render.style import Style, one_line, span
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.store.roots import Root
from threadline.text import names
from threadline.text.strings import count
from threadline.threads.states import DerivedState
from threadline.threads.thread import place_key


class Board:
    def __init__(self, root: str, filtered: bool) -> None:
        self.root = root
        self.filtered = filtered  # it is not the default choice of rows
        self.rows: list[DerivedState] = []
        self.hidden = Counter[str]()  # how many are left out, by their word
        self.names: dict[str, str] = {}  # short ids
        self.current: str | None = None  # the caller's own thread


def board(ctx: Context, root: Root | None = None, *, everything: bool = False, status: str | None = None) -> Board:
    """The threads that need attention; or `everything`; or those with this status or state."""
    index = ctx.workspace.index(root or ctx.root)
    ctx.note_visit(index.root)
    cards = index.check_all()
    running = {session.thread for session in ctx.running_sessions if session.where.root == index.root.name}
    result = Board(index.root.name, filtered=everything or bool(status))
    for thread_id, card in cards.items():
        word = card.word
        wanted = everything or card.listed or status == word or (status == "active" and card.active)
        if (wanted or thread_id in running) and (thread := index.head(thread_id)):
            derived = derived_state_of(ctx, thread, index)
            word = derived.word
            if status in (word, thread.status) if status else everything or derived.listed:
                result.rows.append(derived)
                continue
        result.hidden[word] += 1
    result.rows.sort(key=lambda row: (row.unfinished, row.rank, row.thread.id), reverse=True)
    result.names = names.shortened([row.thread.id for row in result.rows], index.folder_names())
    result.current = _here(ctx, result) if index.root is ctx.root else None
    return result


def _here(ctx: Context, result: Board) -> str | None:
    here = place_key(*ctx.place.key)
    bound = (row.thread.id for row in result.rows if here in row.thread.places)
    return ctx.session.thread or next(bound, None)


def board_text(board: Board, style: Style, titled: bool = False) -> str:
    noun = "thread" if board.filtered else "open thread"
    heading = count(len(board.rows), noun) if board.rows else f"No {noun}s"
    lines = [style.row((f"{board.root}: " if titled else "", "bold"), (heading, "bold"))]
    lines += rows(board.rows, board.names, style, board.current)
    hidden = ", ".join(f"{number:,} {word.replace('_', ' ')}" for word, number in sorted(board.hidden.items()))
    footer = [f"not shown: {hidden}"] if hidden and not board.filtered else []
    if board.rows or board.hidden:
        footer.append("threadline show <id> · threadline board --all")
    else:
        footer.append("threadline set next_action '…' starts one; so does an agent's first edit")
    return "\n".join([*lines, "", *(style.row((f"  {line}", "dim")) for line in footer)])


def board_plain(board: Board) -> str:
    """One line a thread, its whole id first, with tabs between the columns."""
    cells = [
        (
            one_line(row.thread.id),
            row.word,
            span(row.quiet_for),
            one_line(row.thread.title),
            phrases.headline(row, HEADLINE),
        )
        for row in board.rows
    ]
    return "\n".join(map("\t".join, cells))


def board_json(boards: list[Board]) -> dict[str, Any]:
    hidden = sum((board.hidden for board in boards), Counter[str]())
    return {"threads": [row_json(row, board.root) for board in boards for row in board.rows], "hidden": hidden}
