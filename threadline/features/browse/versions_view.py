"""A thread's versions, as text and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from threadline.render import phrases
from threadline.render.style import Style, one_line

if TYPE_CHECKING:
    from threadline.threads.versions import Version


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
