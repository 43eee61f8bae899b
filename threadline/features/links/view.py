"""What a refresh found: as data, as text and as JSON."""

from dataclasses import dataclass, field
from typing import Any

from threadline.events.schema import Event
from threadline.render import phrases
from threadline.render.style import Style, ago, one_line
from threadline.text.errors import ThreadlineError
from threadline.text.strings import count


@dataclass
class Refreshed:
    now: str
    appended: dict[str, list[Event]] = field(default_factory=dict)  # for each thread that was checked
    states: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's word, before and after
    unanswered: dict[str, str | None] = field(default_factory=dict)  # these keep the facts of that time, if any
    problems: list[ThreadlineError] = field(default_factory=list)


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
    if event["type"] == "resolve":
        return f"wait ended: {one_line(event['note'])}"
    return phrases.link(event, 100) if event["type"] == "link" else ""
