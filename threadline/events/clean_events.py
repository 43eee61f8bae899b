"""Tells in bulk that parsed lines need no normalising, which is what makes a cold replay fast."""

from __future__ import annotations

from itertools import chain

from threadline.events.event import COUNT_FIELDS, LIST_FIELDS, NEEDS, STATUSES, TEXT_FIELDS, TIME_FIELDS
from threadline.text import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_STAMP_WIDTH = len("2026-07-31T18:04:11.204Z")
_STAMP_MARKS = {4: "-", 7: "-", 10: "T", 13: ":", 16: ":", 19: ".", 23: "Z"}


def all_clean(parsed: list[Any]) -> bool:
    """Whether each is an event with an id that `normalise` would leave as it is."""
    if set(map(type, parsed)) - {dict}:
        return False
    shapes: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for shape, event in zip(map(tuple, parsed), parsed, strict=True):
        try:
            shapes[shape].append(event)
        except KeyError:
            shapes[shape] = [event]
    try:
        return all(_shape_is_clean(shape, alike) for shape, alike in shapes.items())
    except (AttributeError, TypeError, ValueError):
        return False


def _shape_is_clean(keys: tuple[str, ...], alike: list[dict[str, Any]]) -> bool:
    if not {"id", "ts", "type"} <= set(keys) or any(key != key.strip().lower() for key in keys):
        return False
    values = list(chain.from_iterable(map(dict.values, alike)))
    columns = {key: values[at :: len(keys)] for at, key in enumerate(keys)}
    if not all(columns["id"]) or any(by != by.lower() for by in set(columns.get("by", ()))):
        return False
    for kind in set(columns["type"]):
        if kind in ("", "redact") or kind != kind.strip().lower() or not set(NEEDS.get(kind, ())) <= set(keys):
            return False
        if kind == "status" and not set(columns["value"]) <= set(STATUSES):
            return False
    return all(_column_is_clean(key, column) for key, column in columns.items())


def _column_is_clean(key: str, column: list[Any]) -> bool:
    """Joining is the quickest test for text: it raises TypeError at anything else."""
    if key in TIME_FIELDS:
        return _are_stamps(column)
    if key in COUNT_FIELDS:
        return set(map(type, column)) == {int}
    if key in LIST_FIELDS:
        "".join(chain.from_iterable(column))
        return set(map(type, column)) == {list}
    if key in TEXT_FIELDS:
        "".join(column)
        return True
    return None not in column


def _are_stamps(stamps: list[str]) -> bool:
    joined = "".join(stamps)
    return (
        all(map(times.parse, stamps))
        and all(joined[at::_STAMP_WIDTH] == mark * len(stamps) for at, mark in _STAMP_MARKS.items())
        and max(stamps) < "9999"
    )
