"""The first files of a project that a thread became."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from threadline.events.event import wording
from threadline.render import phrases
from threadline.render.style import lines_of, one_line
from threadline.threads.completion import distinct_links
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

if TYPE_CHECKING:
    from collections.abc import Iterable

    from threadline.events.schema import Event, Fields

PLAN = "PLAN.md"


def seed_files(standing: DerivedState, show_command: str) -> dict[str, str]:
    """`CLAUDE.md` has what stays true, and the plan what is to be done."""
    thread = standing.thread
    title = phrases.imported(thread.opening) + one_line(thread.title)
    origin = f"This project began as the thread `{one_line(thread.id)}`. For its history: `{show_command}`"
    lasting = [
        *_fields(thread, about="What it is", goal="Goal", problem="Problem", boundary="Boundary"),
        ("Decisions", _items(list(thread.decisions.values()))),
    ]
    to_do = [
        *_fields(thread, goal="Goal", next_action="Next", summary="Where it stands", thinking="Current thinking"),
        ("Blocked", _items(list(thread.blocks.values()))),
        ("Waiting", _items(standing.waits)),
        ("Open questions", _items(list(thread.questions.values()))),
        *_fields(thread, resume_pack="Resume pack"),
        ("Notes", _items(list(thread.notes.values()))),
        ("Links", [f"- {phrases.link(link, phrases.WHOLE)}" for link in distinct_links(thread)]),
    ]
    guide = f"The plan is in {PLAN}. What follows is that thread's record. Words marked [imported] are someone else's."
    return {
        "CLAUDE.md": _without_imports(_document(title, f"{origin}\n\n{guide}", lasting)),
        PLAN: _document(f"Plan: {title}", origin, to_do),
    }


def _fields(thread: Thread, **headings: str) -> list[tuple[str, list[str]]]:
    return [(heading, _lines(thread.fields[name])) for name, heading in headings.items() if name in thread.fields]


def _lines(event: Fields) -> list[str]:
    why = f": {event['why']}" if event.get("why") else ""
    return lines_of(phrases.imported(event) + wording(event) + why)


def _items(entries: Iterable[Event]) -> list[str]:
    return ["- " + "\n  ".join(_lines(each)) + f" ({each['ts'][:10]})" for each in entries]


def _document(title: str, opening: str, sections: list[tuple[str, list[str]]]) -> str:
    parts = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections if lines]
    return "\n\n".join([f"# {title}", opening, *parts]) + "\n"


def _without_imports(text: str) -> str:
    """In CLAUDE.md, `@path` would load that file into every session."""
    return re.sub(r"(?<![^\W_])(?<!\\)@", r"\\@", text)
