"""Tells in bulk that parsed lines need no normalising, which is what makes a cold replay fast."""

from __future__ import annotations

from _operator import itemgetter
from itertools import chain

from threadline.model import events, times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from threadline.model.events import Event

_STAMP_WIDTH = len("2026-07-31T18:04:11.204Z")
_STAMP_MARKS = {4: "-", 7: "-", 10: "T", 13: ":", 16: ":", 19: ".", 23: "Z"}


def all_clean(parsed: list[Any]) -> bool:
    """Whether each is an event with an id that `events.normalise` would leave as it is."""
    if set(map(type, parsed)) - {dict}:
        return False
    shapes: dict[tuple[str, ...], list[Event]] = {}
    for shape, event in zip(map(tuple, parsed), parsed, strict=True):
        try:
            shapes[shape].append(event)
        except KeyError:
            shapes[shape] = [event]
    try:
        return all(_shape_is_clean(shape, alike) for shape, alike in shapes.items())
    except (AttributeError, TypeError, ValueError):
        return False


def _shape_is_clean(keys: tuple[str, ...], alike: list[Event]) -> bool:
    def column(key: str) -> Any:
        return map(itemgetter(key), alike)

    if not {"id", "ts", "type"} <= set(keys) or any(key != key.strip().lower() for key in keys):
        return False
    if not all(column("id")):
        return False
    for kind, by in {*zip(column("type"), column("by") if "by" in keys else column("type"), strict=True)}:
        if kind in ("", "redact") or kind != kind.strip().lower():
            return False
        if by != by.lower() or not set(events.NEEDS.get(kind, ())) <= set(keys):
            return False
        if kind == "status" and not set(column("value")) <= set(events.STATUSES):
            return False
    for key in keys:
        if key in events.TIME_FIELDS:
            clean = _are_stamps(list(column(key)))
        elif key in events.TEXT_FIELDS:
            clean = set(map(type, column(key))) == {str}
        elif key in events.COUNT_FIELDS:
            clean = set(map(type, column(key))) == {int}
        elif key in events.LIST_FIELDS:
            clean = set(map(type, column(key))) == {list} and set(map(type, chain(*column(key)))) <= {str}
        else:
            clean = None not in column(key)
        if not clean:
            return False
    return True


def _are_stamps(stamps: list[str]) -> bool:
    joined = "".join(stamps)
    return (
        all(map(times.parse, stamps))
        and all(joined[at::_STAMP_WIDTH] == mark * len(stamps) for at, mark in _STAMP_MARKS.items())
        and max(stamps) < "9999"
    )
