"""A thread as one row of a list, in text and in JSON."""

from collections.abc import Callable
from typing import Any

from threadline.render import phrases
from threadline.render.style import Style, fit, one_line, pad, span, width_of
from threadline.threads.inference import is_overtaken, last_client
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState

HEADLINE = 200


def rows(
    standings: list[DerivedState],
    names: dict[str, str],
    style: Style,
    current: str | None = None,
    headline: Callable[[DerivedState, int], str] = phrases.headline,
) -> list[str]:
    labels = [one_line(names.get(row.thread.id, row.thread.id)) for row in standings]
    name_width = min(max(map(width_of, labels), default=0), max(12, style.width * 2 // 5) if style.width else 40)
    word_width = max((len(row.word) for row in standings), default=0)
    return [
        style.row(
            ("▸ " if row.thread.id == current else "  ", "cyan"),
            (pad(fit(label, name_width) if style.width else label, name_width), "bold"),
            (f"  {span(row.quiet_for):>3}  ", "dim"),
            (phrases.word(row).ljust(word_width + 2), phrases.WORD_COLOURS.get(row.word, "dim")),
            (headline(row, HEADLINE), ""),
        )
        for row, label in zip(standings, labels, strict=True)
    ]


def row_json(derived: DerivedState, root: str) -> dict[str, Any]:
    thread, items = derived.thread, open_items(derived)
    declared, inferred_from = None, None
    if items.next and items.next.is_quoted:
        inferred_from = items.next.source.removeprefix("earlier ")
    elif items.next:
        declared = items.next.text
    return {
        "id": thread.id,
        "title": thread.title,
        "root": root,
        "status": thread.status,
        "state": derived.state,
        "state_reason": derived.reason,
        "next_action": declared,
        "next_action_stale": derived.next_is_stale,
        "next_action_overtaken": "next_action" in thread.fields and is_overtaken(thread, thread.fields["next_action"]),
        "inferred_next_action": phrases.quoted_next(items) or None,
        "inferred_from": inferred_from,
        "asked_you": phrases.asked(items) or None,
        "open_items": [_item_json(item) for item in (*items.resolvable, items.cut_off) if item],
        "last_activity": derived.last_activity,
        "future_time": derived.has_future_time,
        "live": derived.running,
        "client": last_client(thread) or None,
        "wait_ended": derived.wait_ended,
        "still_noted": bool(derived.still_noted),
        "damaged": bool(thread.damage),
        "imported": bool(thread.opening.get("imported")),
    }


def _item_json(item: OpenItem) -> dict[str, Any]:
    return {
        "kind": item.kind,
        "text": item.text,
        "source": item.source,
        "since": item.since,
        "id": None if item.is_quoted else item.name,
        "needs_you": item.needs_you,
    }
