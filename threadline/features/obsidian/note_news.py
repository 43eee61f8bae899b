"""What a note adds to a thread. A note that is merely out of date takes nothing back."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from threadline.events import make
from threadline.events.event import field_name, status_name, wording
from threadline.features.obsidian.note import same_words
from threadline.features.obsidian.note_body import Entry
from threadline.threads import replay

if TYPE_CHECKING:
    from threadline.events.schema import Draft, Event, Fields

SOURCE = "markdown"
_ITEMS = ("decide", "ask", "wait", "block", "note", "link")


def news(entries: list[Entry], history: list[Event]) -> list[Draft]:
    """The drafts to append. `history` is every event of the thread, retracted ones too."""
    held = Counter(_identity(event) for event in history if event["type"] in _ITEMS)
    lines = _imported_lines(history)
    thread = replay.thread_from("", history)
    drafts = []
    for entry in entries:
        draft, kind = entry.draft, entry.draft["type"]
        if kind not in _ITEMS:
            drafts += [draft] if _is_new_value(entry, history) else []
            continue
        held[identity := _identity(draft)] -= 1
        if is_new := held[identity] < 0:
            drafts += _new_lines(draft, lines) if kind == "note" else [draft]
        if entry.done:
            still_open = [each["id"] for each in thread.items(kind).values() if _identity(each) == identity]
            ended = {event["item"] for event in history if event["type"] == "resolve"}
            items = [draft["text"]] if is_new else [each for each in still_open if each not in ended]
            drafts += [make.resolve(item) for item in items]
    return drafts


def _identity(event: Fields) -> tuple[str, str]:
    words = event["ref"] if event["type"] == "link" else wording(event)
    more = event.get("title") if event["type"] == "link" else event.get("why")
    return event["type"], same_words(words, more or "")


def _imported_lines(history: list[Event]) -> dict[str, set[str]]:
    """The lines of the sections that were kept as notes, by their heading."""
    found: dict[str, set[str]] = {}
    for event in history:
        if event["type"] == "note" and event.get("imported") == SOURCE:
            heading, *lines = map(same_words, event["text"].split("\n"))
            found.setdefault(heading, set()).update(lines)
    return found


def _new_lines(draft: Draft, imported: dict[str, set[str]]) -> list[Draft]:
    heading, *lines = draft["text"].split("\n")
    if "ts" in draft or (before := imported.get(same_words(heading))) is None:
        return [draft]
    added = [line for line in lines if line.strip() and same_words(line) not in before]
    return [draft | {"text": "\n".join([heading, *added])}] if added else []


def _is_new_value(entry: Entry, history: list[Event]) -> bool:
    """A value that the thread once had is new only if the note has gone back to it."""
    slot, value = _slot(entry.draft), _value(entry.draft)
    past = [make.status("active"), *history]
    past = [event for event in past if _slot(event) == slot]
    if "ts" in entry.draft:
        since = 0
    else:
        imports = [at for at, event in enumerate(past) if event.get("imported") == SOURCE]
        since = imports[-1] if imports else max(0, len(past) - 1) if entry.edited else 0
    return value not in map(_value, past[since:])


def _slot(event: Fields) -> str | None:
    if event["type"] == "set":
        return field_name(event["field"])
    if event["type"] in ("open", "heartbeat", "detach") and "title" in event:
        return "title"
    return "status" if event["type"] == "status" else None


def _value(event: Fields) -> str:
    if event["type"] == "status":
        return same_words(status_name(event["value"]), event.get("reason", ""))
    return same_words(event["value"] if event["type"] == "set" else event["title"])
