"""The events of format 1, and how a loosely written one is read. An event is a dict that is never changed."""

from __future__ import annotations

from threadline.text import quick_json, times
from threadline.text.strings import valid_unicode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]
else:
    Event = dict

VERSION = 1
FIELDS = ("title", "next_action", "goal", "problem", "summary", "about", "boundary", "thinking", "resume_pack")
STATUSES = ("draft", "active", "parked", "dead-end", "landed", "closed")
STATES = ("todo", "open", "loose_ends", "complete", "forgotten")

# Each known type, and the fields without which it means nothing.
NEEDS: dict[str, tuple[str, ...]] = {
    "open": (),
    "set": ("field", "value"),
    "decide": ("what",),
    "wait": ("text",),
    "block": ("text",),
    "ask": ("text",),
    "note": ("text",),
    "resolve": ("item",),
    "retract": ("item",),
    "bind": ("worktree",),
    "unbind": ("worktree",),
    "link": ("ref",),
    "status": ("value",),
    "state": ("value",),
    "attach": ("session",),
    "heartbeat": ("session",),
    "detach": ("session",),
    "evidence": ("worktree",),
}
# What people and agents say, as opposed to what the tool keeps about sessions and places.
ENTRIES = frozenset(("open", "set", "decide", "wait", "block", "ask", "note", "resolve", "link", "status", "state"))
# The fields that say who wrote an event and when, rather than what it says.
ENVELOPE = frozenset(("v", "id", "ts", "order", "by", "session", "host"))

PROSE_FIELDS = frozenset(
    ("title", "value", "what", "why", "text", "note", "reason", "ref", "summary", "kind", "status", "assignee")
) | {"request", "first_request", "last_words", "asked", "unanswered", "running", "recap", "plan"}
TEXT_FIELDS = (
    PROSE_FIELDS
    | {"id", "ts", "order", "type", "by", "session", "host", "field", "replaces", "item", "until", "project"}
    | {"worktree", "branch", "repo", "clone", "born", "commit", "merged", "reach", "checks", "review", "merged_at"}
    | {"cwd", "transcript", "source", "joined", "read_to", "imported", "author", "moved_from", "upstream"}
    | {"turn", "worked_at"}
)
COUNT_FIELDS = frozenset(("v", "dirty", "own_dirty", "unpushed", "ahead", "behind", "edits", "requests"))
LIST_FIELDS = frozenset(("parents", "files", "commits", "todos", "todo_ids", "tickets", "prs", "failing")) | {
    "said",
    "asides",
    "withdrawn",
    "earlier_answers",
    "remains",
}
TIME_FIELDS = ("ts", "order", "until", "merged_at", "worked_at")

_FIELD_ALIASES = {"next": "next_action", "next_step": "next_action", "nextaction": "next_action"}


class Unreadable(ValueError):
    """An object that cannot be taken for an event. Its text is the cause."""


def word(text: str) -> str:
    """A field or state name, however it was typed."""
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def field_name(text: str) -> str:
    return text if text in FIELDS else _FIELD_ALIASES.get(word(text), word(text))


def status_name(text: str) -> str:
    return word(text).replace("_", "-")


def is_understood(event: Event) -> bool:
    """False for what a later release wrote: that is kept and ignored."""
    return event["type"] in NEEDS and event.get("v", VERSION) <= VERSION


def position(event: Event) -> str:
    """Where an event sorts."""
    return event.get("order") or event["ts"]  # type: ignore[no-any-return]


def content(event: Event) -> Event:
    return {key: value for key, value in event.items() if key not in ENVELOPE}


def wording(event: Event) -> str:
    """An entry's main text."""
    return next((str(event[key]) for key in ("what", "text", "value", "title", "ref", "item") if key in event), "")


def digest(value: object) -> str:
    import hashlib

    return hashlib.blake2b(
        quick_json.dumps(value, ascii_only=True, compact=False, sort_keys=True).encode(), digest_size=6
    ).hexdigest()


def encode(event: Event) -> bytes:
    return valid_unicode(quick_json.dumps(event)).encode() + b"\n"


def normalise(written: dict[str, Any]) -> Event:
    """The event as the tool would have written it, apart from a missing id. Raises Unreadable."""
    event: Event = {}
    for key, value in written.items():
        name = key.strip().lower()
        if event.setdefault(name, value) is not value and event[name] != value:
            raise Unreadable(f'"{name}" is given twice, with different values')
    for name in ("type", "ts"):
        if event.get(name) in (None, ""):
            raise Unreadable(f'"{name}" is missing')
    if event.get("value", "") is None:
        event["value"] = ""
    event = {name: value for name, value in event.items() if value is not None}
    event["type"] = _as_text(event["type"]).strip().lower()
    if "v" in event:
        event["v"] = _as_count(event["v"])
    understood = is_understood(event)
    for name in [name for name in event if understood or name in ENVELOPE]:
        event[name] = _as_declared(name, event[name])
    if understood:
        _check_meaning(event)
    return event


def _as_declared(name: str, value: Any) -> Any:
    if name in TIME_FIELDS:
        instant = times.read_logged(value)
        if name in ENVELOPE and (instant is None or instant >= "9999"):
            raise Unreadable(f'"{name}" is not a clear time: {_as_text(value)[:40]}; write it as 2026-07-31T18:04:11Z')
        return instant or _as_text(value)
    if name in TEXT_FIELDS:
        return _as_text(value).lower() if name == "by" else _as_text(value)
    if name in LIST_FIELDS:
        return [_as_text(item) for item in (value if isinstance(value, list) else [value])]
    return _as_count(value) if name in COUNT_FIELDS else value


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else quick_json.dumps(value, compact=False)


def _as_count(value: Any) -> int:
    try:
        return int(float(value))
    except (TypeError, ValueError, OverflowError):
        return 0


def _check_meaning(event: Event) -> None:
    kind = event["type"]
    if kind == "wait" and "text" not in event and (subject := event.get("ref") or event.get("until")):
        event["text"] = subject
    for name in NEEDS[kind]:
        if name not in event:
            raise Unreadable(f'a "{kind}" event needs "{name}"')
    if kind == "status" and status_name(event["value"]) not in STATUSES:
        raise Unreadable(f'"{event["value"][:40]}" is not a status; use one of {", ".join(STATUSES)}')
