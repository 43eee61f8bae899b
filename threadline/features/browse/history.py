"""A thread's past, for `log` and `versions`: its events, and the points where it changed."""

import json
from typing import Any

from threadline.events.event import ENTRIES, ENVELOPE, WRITTEN, is_understood
from threadline.events.schema import Event
from threadline.render import phrases
from threadline.render.style import Style, clip, one_line
from threadline.store import heads
from threadline.store.roots import Root
from threadline.threads import replay
from threadline.threads.versions import Version

_TURN_SHOWN = 200


def history(root: Root, thread_id: str, *, only_entries: bool) -> tuple[list[Event], set[str]]:
    """The thread's events in order, and the ids of those that were retracted."""
    found = heads.history(root, thread_id)
    retracted = {event["id"] for event in found} - {event["id"] for event in replay.standing_events(found)}
    return [event for event in found if not only_entries or event["type"] in WRITTEN], retracted


def log_text(events: list[Event], retracted: set[str], style: Style) -> str:
    return "\n".join(
        style.row(
            (f"{event['ts'][:16].replace('T', ' ')}Z  {clip(event['id'], 40):<10}  ", "dim"),
            (f"{phrases.author(event):<5}  ", "dim"),
            (f"{clip(event['type'], 20):<9}  ", "cyan" if event["type"] in WRITTEN else "dim"),
            ("(retracted) " if event["id"] in retracted else "", "red"),
            (summary(event), ""),
        )
        for event in events
    )


def summary(event: Event, limit: int = phrases.WHOLE) -> str:
    kind = event["type"]
    if is_understood(event) and kind == "handoff":
        return phrases.imported(event) + clip(" · ".join(phrases.note_lines(event)), limit)
    if is_understood(event) and kind in ENTRIES:
        label = event.get("field") or (event.get("kind") if kind == "wait" else None)
        remark = event.get("note") or event.get("reason")
        text = phrases.link(event, limit) if event["type"] == "link" else phrases.entry(event, limit)
        return (
            (f"{clip(str(label), 40)}: " if label else "") + text + (f" ({clip(str(remark), limit)})" if remark else "")
        )
    if is_understood(event) and event["type"] == "turn":
        return clip(" → ".join([*event.get("messages", ())[:1], event.get("answer", "…")]), _TURN_SHOWN)
    shown = {name: value for name, value in event.items() if name not in ENVELOPE - {"session"} and name != "type"}
    return one_line(" ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in shown.items()))


def versions_json(versions: list[Version]) -> list[dict[str, Any]]:
    return [
        {
            "version": each.number,
            "ts": each.ts,
            "by": each.event.get("author") or each.event.get("by"),
            "imported": bool(each.event.get("imported")),
            "changes": list(each.changes),
        }
        for each in versions
    ]


def versions_text(versions: list[Version], style: Style) -> str:
    digits = len(str(len(versions)))
    return "\n".join(
        style.row(
            (f"{each.number:>{digits}}  ", "cyan"),
            (f"{each.ts[:16].replace('T', ' ')}Z  {phrases.author(each.event):<5}  ", "dim"),
            (phrases.imported(each.event) + one_line(" · ".join(each.changes)), ""),
        )
        for each in versions
    )
