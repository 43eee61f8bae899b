"""What a refresh found, as text and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from threadline.model.text import count
from threadline.views import phrases
from threadline.views.style import Style, ago, one_line

if TYPE_CHECKING:
    from threadline.model.events import Event
    from threadline.model.refreshed import Refreshed


def refresh_text(result: Refreshed, style: Style) -> str:
    lines = []
    for thread_id, (before, after) in result.states.items():
        changes = [_change(event) for event in result.appended[thread_id]]
        changes += [f"now {after.replace('_', ' ')}"] if after != before else []
        if thread_id in result.unanswered:
            last = result.unanswered[thread_id]
            changes.append(
                f"keeps the last facts, checked {ago(last, result.now)}" if last else "not checked on GitHub yet"
            )
        lines += [style.paint(one_line(thread_id), "bold"), *(f"  {change}" for change in changes)] if changes else []
    changed = sum(map(bool, result.appended.values()))
    outcome = f"{changed:,} changed" if changed else "nothing changed"
    return "\n".join([*lines, style.paint(f"{count(len(result.states), 'thread')} checked, {outcome}", "dim")])


def problems(result: Refreshed) -> list[str]:
    """Each cause once, with its mend on a second line."""
    return list(dict.fromkeys(f"{one_line(each.cause)}\n  {one_line(each.hint)}".rstrip() for each in result.problems))


def refresh_json(result: Refreshed) -> dict[str, Any]:
    threads = [
        {
            "id": thread_id,
            "state": word,
            "events": result.appended[thread_id],
            "checked": result.unanswered.get(thread_id, result.now),
        }
        for thread_id, (_, word) in result.states.items()
    ]
    causes = {each.cause: each.hint for each in result.problems}
    return {"threads": threads, "problems": [{"cause": cause, "hint": hint} for cause, hint in causes.items()]}


def _change(event: Event) -> str:
    if event["type"] == "evidence":
        return f"git: {phrases.git(event.get('branch'), event)}"
    return phrases.link(event, 100) if event["type"] == "link" else f"wait ended: {one_line(event['note'])}"
