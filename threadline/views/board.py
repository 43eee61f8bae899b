"""The board as text and as JSON."""

from __future__ import annotations

from threadline.model.inference import inferred_next, inferred_steps, is_overtaken
from threadline.model.text import count
from threadline.views import phrases
from threadline.views.style import Style, fit, one_line, pad, span, width_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from threadline.model.board import Board
    from threadline.model.states import Standing

_HEADLINE = 200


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


def rows(standings: list[Standing], names: dict[str, str], style: Style, current: str | None = None) -> list[str]:
    labels = [one_line(names.get(row.thread.id, row.thread.id)) for row in standings]
    name_width = min(max(map(width_of, labels), default=0), max(12, style.width * 2 // 5) if style.width else 40)
    word_width = max((len(row.word) for row in standings), default=0)
    return [
        style.row(
            ("▸ " if row.thread.id == current else "  ", "cyan"),
            (pad(fit(label, name_width) if style.width else label, name_width), "bold"),
            (f"  {span(row.quiet_for):>3}  ", "dim"),
            (phrases.word(row).ljust(word_width + 2), phrases.WORD_COLOURS.get(row.word, "dim")),
            (phrases.headline(row, _HEADLINE), ""),
        )
        for row, label in zip(standings, labels, strict=True)
    ]


def board_plain(board: Board) -> str:
    """One line a thread, its whole id first, with tabs between the columns."""
    cells = [
        (
            one_line(row.thread.id),
            row.word,
            span(row.quiet_for),
            one_line(row.thread.title),
            phrases.headline(row, _HEADLINE),
        )
        for row in board.rows
    ]
    return "\n".join(map("\t".join, cells))


def row_json(standing: Standing, root: str) -> dict[str, Any]:
    thread = standing.thread
    return {
        "id": thread.id,
        "title": thread.title,
        "root": root,
        "status": thread.status,
        "state": standing.state,
        "state_reason": standing.reason,
        "next_action": thread.text("next_action") or None,
        "next_action_stale": standing.next_is_stale,
        "next_action_overtaken": "next_action" in thread.fields and is_overtaken(thread, thread.fields["next_action"]),
        "inferred_next_action": inferred_next(thread),
        "inferred_from": inferred[0] if (inferred := inferred_steps(thread)) else None,
        "asked_you": thread.asked or None,
        "last_activity": standing.last_activity,
        "future_time": standing.has_future_time,
        "live": standing.running,
        "wait_ended": standing.wait_ended,
        "still_noted": standing.still_noted,
        "damaged": bool(thread.damage),
        "imported": bool((thread.opened or {}).get("imported")),
    }


def board_json(boards: list[Board]) -> dict[str, Any]:
    hidden: dict[str, int] = {}
    for word, number in (pair for board in boards for pair in board.hidden.items()):
        hidden[word] = hidden.get(word, 0) + number
    return {"threads": [row_json(row, board.root) for board in boards for row in board.rows], "hidden": hidden}
