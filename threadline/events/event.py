"""The types and fields of format 1. An event is a dict that is never changed."""

from __future__ import annotations

import json
from typing import TypeGuard

from threadline.events.schema import Draft as Draft
from threadline.events.schema import Event as Event
from threadline.events.schema import FieldName, StateName, StatusName
from threadline.events.schema import Fields as Fields
from threadline.text.strings import valid_unicode

VERSION = 1
LINE_LIMIT = 1 << 20
FIELDS: tuple[FieldName, ...]
FIELDS = ("title", "next_action", "goal", "problem", "summary", "about", "boundary", "thinking", "resume_pack")
STATUSES: tuple[StatusName, ...] = ("draft", "active", "parked", "dead-end", "landed", "closed")
STATES: tuple[StateName, ...] = ("todo", "open", "loose_ends", "complete", "forgotten")

# Each known type, and the fields without which it means nothing. An entry is what a person or an agent says.
_TYPES: dict[str, dict[str, tuple[str, ...]]] = {
    "entry": {
        "open": (),
        "set": ("field", "value"),
        "decide": ("what",),
        "wait": ("text",),
        "step": ("text",),
        "block": ("text",),
        "ask": ("text",),
        "note": ("text",),
        "resolve": ("item",),
        "link": ("ref",),
        "status": ("value",),
        "state": ("value",),
    },
    "bookkeeping": {
        "retract": ("item",),
        "bind": ("worktree",),
        "unbind": ("worktree",),
        "attach": ("session",),
        "heartbeat": ("session",),
        "detach": ("session",),
        "turn": ("session",),
        "evidence": ("worktree",),
        "handoff": (),
    },
}
# Each field, by what it holds. The writer scrubs prose, and any field that is not here.
_HOLDS = {
    "prose": """title value what why text note reason ref summary kind status assignee author
        request first_request last_words asked unanswered running recap plan rests_on quote pr_title""",
    "name": """id type by session host field replaces item project source client joined turn imported moved_from
        worktree branch repo clone upstream born commit merged cwd transcript read_to reach checks review checksum
        rewound_to""",
    "time": "ts order until merged_at worked_at",
    "count": "v dirty own_dirty unpushed ahead behind edits requests",
    "names": "parents files todo_ids tickets prs repos",
    # Whoever makes these scrubs them, before cutting them.
    "quotes": """said asides withdrawn earlier_answers remains earlier_remains todos failing commits rejects
        done questions decided reasons quotes messages plans commands errors""",
    "quote": "answer",
    # Flags and keys, which are read as they were written.
    "mark": """pinned left cut_off limit default folder superseded worked gone own reread remains_are_older read_from
        said_ago answers_ago turns links proposed whole unfinished continues aside messaging names_thread reach_from
        key service title_from merged_into carried_from origin sender note_keys redacted digest as_of made""",
}
# The fields that say who wrote an event and when, rather than what it says.
ENVELOPE = frozenset(("v", "id", "ts", "order", "by", "session", "host"))


def _holding(*kinds: str) -> frozenset[str]:
    return frozenset(name for kind in kinds for name in _HOLDS[kind].split())


NEEDS = _TYPES["entry"] | _TYPES["bookkeeping"]
ENTRIES = frozenset(_TYPES["entry"])
WRITTEN = ENTRIES | {"handoff"}  # with a model's notes, which are no activity
TEXT_FIELDS = _holding("prose", "name", "time", "quote")
TIME_FIELDS = _holding("time")
COUNT_FIELDS = _holding("count")
LIST_FIELDS = _holding("names", "quotes")
UNSCRUBBED = _holding(*_HOLDS) - _holding("prose")
TURN_TEXTS = frozenset(("messages", "plans", "commands", "errors", "answer"))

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


def is_status(name: str) -> TypeGuard[StatusName]:
    return name in STATUSES


def is_understood(event: Fields) -> bool:
    """False for what a later release wrote: that is kept and ignored."""
    return event["type"] in NEEDS and int(event.get("v", VERSION)) <= VERSION


def position(event: Event) -> str:
    """Where an event sorts."""
    return event.get("order") or event["ts"]


def with_id(event: Event, event_id: str) -> Event:
    copy = event.copy()
    copy["id"] = event_id
    return copy


def content(event: Fields) -> Draft:
    return {key: value for key, value in event.items() if key not in ENVELOPE}


def wording(event: Fields) -> str:
    """An entry's main text."""
    return next((str(event[key]) for key in ("what", "text", "value", "title", "ref", "item") if key in event), "")


def events_in(draft: Draft, now: str) -> list[Draft]:
    """The draft, then its `links`, and a `turn` for each of its `turns`, since together they might not fit one line.

    A turn is dated when it began, and sorts where the draft does.
    """
    if "turns" not in draft and "links" not in draft:
        return [draft]
    written = draft.get("ts", now)
    order = draft.get("order") or draft.get("ts") or True
    signed: Draft = {name: draft[name] for name in ("by", "session", "source") if name in draft}
    events = [{name: value for name, value in draft.items() if name not in ("turns", "links")}]
    events += [{**link, **signed, "by": "tool", "ts": written, "order": order} for link in draft.get("links", ())]
    for turn in draft.get("turns", ()):
        events.append({"type": "turn", **signed, **turn, "ts": min(turn["ts"] or written, written), "order": order})
    return events


def digest(value: object) -> str:
    import hashlib

    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=6).hexdigest()


def encode(event: Fields) -> bytes:
    return valid_unicode(json.dumps(event, ensure_ascii=False, separators=(",", ":"))).encode() + b"\n"
