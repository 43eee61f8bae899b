"""A thread's events, one a line."""

from __future__ import annotations

import json

from threadline.events.event import ENTRIES, ENVELOPE, is_understood
from threadline.render import phrases
from threadline.render.style import Style, clip, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.events.schema import Event


def log_text(history: list[Event], retracted: set[str], style: Style) -> str:
    return "\n".join(
        style.row(
            (f"{event['ts'][:16].replace('T', ' ')}Z  {clip(event['id'], 40):<10}  ", "dim"),
            (f"{phrases.author(event):<5}  ", "dim"),
            (f"{clip(event['type'], 20):<9}  ", "cyan" if event["type"] in ENTRIES else "dim"),
            ("(retracted) " if event["id"] in retracted else "", "red"),
            (summary(event), ""),
        )
        for event in history
    )


def summary(event: Event, limit: int = phrases.WHOLE) -> str:
    kind = event["type"]
    if is_understood(event) and kind in ENTRIES:
        label = event.get("field") or (event.get("kind") if kind == "wait" else None)
        remark = event.get("note") or event.get("reason")
        text = phrases.link(event, limit) if event["type"] == "link" else phrases.entry(event, limit)
        return (
            (f"{clip(str(label), 40)}: " if label else "") + text + (f" ({clip(str(remark), limit)})" if remark else "")
        )
    shown = {name: value for name, value in event.items() if name not in ENVELOPE - {"session"} and name != "type"}
    return one_line(" ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in shown.items()))
