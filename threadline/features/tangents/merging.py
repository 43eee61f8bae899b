"""What a merged thread takes over from its parents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from threadline.events import make
from threadline.events.event import FIELDS, content, digest
from threadline.text import resources
from threadline.text.strings import TEXT_LIMIT, excerpt
from threadline.threads import waits
from threadline.threads.completion import distinct
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

if TYPE_CHECKING:
    from threadline.events.schema import Draft, Event, Fields, Set, Wait

_NEXT_ROOM = 560  # what a brief shows of a next action, shared among the parents
_TITLE_LENGTH = 100


def merged_into(thread: Thread) -> str | None:
    target = thread.status_event.get("merged_into")
    return target if isinstance(target, str) else None


def title_for(parents: list[Thread]) -> str:
    titles = dict.fromkeys(parent.title for parent in parents)
    return " + ".join(excerpt(title, max(20, _TITLE_LENGTH // len(titles))) for title in titles)


def copy_of(event: Fields, source: str) -> Draft:
    """The event with its id, author and date. The decision that it replaced stays behind."""
    return {"host": None, **event, "replaces": None, "moved_from": None, "carried_from": source}


def carried(parents: list[DerivedState], own_waits: set[str]) -> list[Draft]:
    """Copies of what is in force in the parents, each said once. `own_waits` are the subjects to wait for no more."""
    copies: dict[object, Draft] = {}
    links = [link for each in parents for link in distinct(each.thread.links.values())]
    private = {resources.identity(link["ref"]) for link in links if link.get("reach") == "private"}
    for standing in parents:
        thread = standing.thread
        going_on: list[Event] = [wait for wait in standing.waits if not is_wait_for(wait, own_waits)]
        for kind in (thread.decisions, thread.blocks, thread.questions, thread.notes, thread.links, thread.places):
            going_on += kind.values()
        for event in going_on:
            said = {name: value for name, value in content(event).items() if not name.endswith("_from")}
            # Of two links or binds, the later wins on replay.
            same = event["ts"] if event["type"] in ("link", "bind") else ""
            copy = copy_of(event, thread.id)
            if event["type"] == "link" and resources.identity(event["ref"]) in private:
                copy["reach"] = "private"  # the later link must not open what the other parent kept back
            copies.setdefault((digest(said), same), copy)
    return list(copies.values())


def is_wait_for(wait: Wait, subjects: set[str]) -> bool:
    return waits.kind_of(wait) == "thread" and waits.subject_of(wait) in subjects


def fields(parents: list[Thread]) -> list[Draft]:
    """A field that the parents agree on is copied. Where they differ, a new draft holds every value."""
    drafts: list[Draft] = []
    for field in FIELDS[1:]:
        holders = list({each.text(field): each for each in parents if field in each.fields}.values())
        if len(holders) == 1:
            drafts.append(copy_of(holders[0].fields[field], holders[0].id))
        elif holders:
            room = (_NEXT_ROOM if field == "next_action" else TEXT_LIMIT // 5) // len(holders)
            values = [f"({number}) {each.text(field)}" for number, each in enumerate(holders, 1)]
            joined = "\n".join(value if len(value) <= room else excerpt(value, room) for value in values)
            # Joining a stranger's words to one's own must not make them one's own.
            foreign: Fields = next((each.fields[field] for each in holders if each.fields[field].get("imported")), {})
            marks = {name: foreign.get(name) for name in ("imported", "author")}
            drafts.append(make.set_field(field, joined) | marks)
            cut = [each for each, value in zip(holders, values, strict=True) if len(value) > room]
            drafts += [_as_note(each.fields[field], each.id) for each in cut]
    return drafts


def _as_note(event: Set, source: str) -> Draft:
    return copy_of(event, source) | make.note(event["value"]) | {"field": None, "value": None}
