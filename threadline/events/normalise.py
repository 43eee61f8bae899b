"""Reads a loosely written event as the tool would have written it."""

from threadline.events.event import (
    COUNT_FIELDS,
    ENVELOPE,
    LIST_FIELDS,
    NEEDS,
    STATUSES,
    TEXT_FIELDS,
    TIME_FIELDS,
    Event,
    Unreadable,
    cast,
    is_status,
    is_understood,
    status_name,
)
from threadline.text import quick_json, times
from threadline.text.quick_typing import Any


def normalise(written: dict[str, Any]) -> Event:
    """The event as the tool would have written it, apart from a missing id. Raises Unreadable."""
    event: dict[str, Any] = {}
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
    return cast("Event", event)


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


def _check_meaning(event: dict[str, Any]) -> None:
    kind = event["type"]
    if kind == "wait" and "text" not in event and (subject := event.get("ref") or event.get("until")):
        event["text"] = subject
    for name in NEEDS[kind]:
        if name not in event:
            raise Unreadable(f'a "{kind}" event needs "{name}"')
    if kind == "status" and not is_status(status_name(event["value"])):
        raise Unreadable(f'"{event["value"][:40]}" is not a status; use one of {", ".join(STATUSES)}')
