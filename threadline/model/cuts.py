"""A cut says where text was redacted from one event, and nothing of the text. Replay makes it in every copy."""

from __future__ import annotations

import json

from threadline.model import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from threadline.model.events import Event

    Cut = dict[str, Any]
    Spans = list[tuple[int, int]]

MARK = "[redacted]"
# What makes an event what it is, rather than what it says.
_FRAME = frozenset(("v", "id", "ts", "order", "type", "by", "session", "field", "redacted", *events.TIME_FIELDS))
_DERIVED_ID_SHOWN = 2  # such an id is a hash of the line, so more of it could confirm a guess


def cut_for(event: Event, find: Callable[[str], Spans]) -> Cut | None:
    """The cut that takes out what `find` finds, if it finds anything."""
    texts: list[str] = []
    _with_texts(event, lambda text: texts.append(text) or text)  # type: ignore[func-returns-value]
    parts = [[number, len(text), spans] for number, text in enumerate(texts) if (spans := find(text))]
    if not parts:
        return None
    cut = {"item": _item(event), "at": event["ts"], "of": event["type"], "after": _made_in(event), "parts": parts}
    return dict(json.loads(json.dumps(cut)))


def _item(event: Event) -> str:
    return str(event["id"][:_DERIVED_ID_SHOWN] if has_derived_id(event) else event["id"])


def has_derived_id(event: Event) -> bool:
    return len(event["id"]) == 12 and not event["id"].strip("0123456789abcdef")


def read_cut(written: Event) -> Cut:
    """The cut in a `redact` line. Raises Unreadable."""
    try:
        cut: Cut = {name: str(written[name]) for name in ("item", "at", "of")}
        cut["after"] = [str(name) for name in written["after"]]
        cut["parts"] = [
            [int(number), int(size), [[int(start), int(end)] for start, end in spans]]
            for number, size, spans in written["parts"]
        ]
    except (KeyError, TypeError, ValueError, OverflowError):
        raise events.Unreadable('a "redact" event that does not say what was cut') from None
    return cut


def healer(cuts: list[Cut]) -> Callable[[Event], Event]:
    """A function that makes these cuts in an event. It returns the very same event when none is due."""
    by_time: dict[str, dict[str, list[Cut]]] = {}
    for cut in sorted(cuts, key=lambda cut: (len(cut["after"]), _name(cut))):
        by_time.setdefault(cut["at"], {}).setdefault(cut["item"], []).append(cut)

    def heal(event: Event) -> Event:
        if here := by_time.get(event["ts"]):
            for cut in here.get(_item(event), ()):
                event = made(cut, event)
        return event

    return heal


def healed(ordered: list[Event], cuts: list[Cut]) -> list[Event]:
    """The events with the cuts made. A copy that came back becomes a duplicate of the line that was rewritten."""
    heal = healer(cuts)
    rewritten = {_content(event): event for event in ordered if "redacted" in event}
    result = []
    for event in ordered:
        if (clean := heal(event)) is not event:
            # A line that shared its id with another was rewritten under the longer id that replay gave it.
            twin = rewritten.get(_content(clean), clean)
            clean = twin if twin["id"].startswith(clean["id"] + "-") else clean
        result.append(clean)
    return result


def made(cut: Cut, event: Event) -> Event:
    already, name = _made_in(event), _name(cut)
    if name in already or event["type"] != cut["of"]:
        return event
    parts = {number: (size, spans) for number, size, spans in cut["parts"]}
    sizes: list[int] = []
    _with_texts(event, lambda text: sizes.append(len(text)) or text)  # type: ignore[func-returns-value]
    fits = all(sizes[number : number + 1] == [size] for number, (size, _) in parts.items())
    if not fits and already == cut["after"]:
        return event  # another event, to which a hand-writer gave the same id
    # Where two machines cut one text at once, or an earlier cut has yet to arrive, the positions cannot be trusted.
    numbers = iter(range(len(sizes)))

    def cut_out(text: str) -> str:
        if (part := parts.get(next(numbers))) is None:
            return text
        return without(text, part[1]) if part[0] == len(text) and already == cut["after"] else MARK

    return _with_texts(event, cut_out) | {"redacted": sorted([*already, name])}


def without(text: str, spans: Spans) -> str:
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return MARK.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def changed_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Plain data with each text in it changed. Texts are met in the order of their keys."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return value | {key: changed_texts(value[key], change) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return type(value)(changed_texts(item, change) for item in value)
    return value


def _with_texts(event: Event, change: Callable[[str], str]) -> Event:
    fixed = _FRAME | {"value"} if event["type"] in ("status", "state") else _FRAME
    return event | dict(changed_texts({key: event[key] for key in event.keys() - fixed}, change))


def _made_in(event: Event) -> list[str]:
    names = event.get("redacted")
    return [str(name) for name in names] if isinstance(names, list) else []


def _name(cut: Cut) -> str:
    return events.digest([cut["after"], cut["parts"]])[:6]


def _content(event: Event) -> str:
    return json.dumps(event | {"id": ""}, sort_keys=True)
