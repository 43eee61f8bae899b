"""The threads that are not done, closest to done first, as an agent reads them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from threadline.model.text import count
from threadline.views import phrases
from threadline.views.style import ago, clip, one_line

if TYPE_CHECKING:
    from threadline.model.board import Board
    from threadline.model.steps_left import Left

_STEPS, _LINE = 8, 200


def steps_left_text(board: Board, ranked: list[Left], limit: int) -> str:
    if not ranked:
        return f"No open threads in the root {board.root}."
    lines = [f"{count(len(ranked), 'open thread')} in the root {board.root}, closest to done first."]
    for left in ranked[:limit]:
        lines += ["", *_thread(left, left.standing.thread.id == board.current)]
    if len(ranked) > limit:
        lines += ["", f"{len(ranked) - limit:,} more; raise limit to see them."]
    return "\n".join(lines)


def _thread(left: Left, is_current: bool) -> list[str]:
    standing, thread = left.standing, left.standing.thread
    facts = [phrases.word(standing), f"active {ago(standing.last_activity, standing.now)}"]
    facts += ["the thread here"] if is_current else ["another session is on it"] if standing.running else []
    facts += ["its next action is stale"] if standing.next_is_stale else []
    declared = thread.fields.get("next_action")
    is_overtaken = declared and not standing.next_is_stale and phrases.overtaken(thread, declared)
    facts += ["later work may have overtaken its next action"] if is_overtaken else []
    title = phrases.imported(thread.opened or {}) + clip(thread.title, _LINE)
    lines = [f"{one_line(thread.id)}: {title} ({', '.join(facts)})"]
    lines += [f"  {number}. {clip(step, _LINE)}" for number, step in enumerate(left.steps[:_STEPS], 1)]
    if len(left.steps) > _STEPS:
        lines.append(f"  and {count(len(left.steps) - _STEPS, 'more step')}")
    return lines if left.steps else [*lines, f"  {phrases.next_action(standing, _LINE) or 'no steps are recorded'}"]
