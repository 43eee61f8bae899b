"""The `share_thread` tool."""

from __future__ import annotations

from threadline.actions import lookup, share
from threadline.actions.call import Call
from threadline.views.style import one_line


def share_thread(
    call: Call,
    version: int | None = None,
    ask: str | None = None,
    summaries: list[dict[str, str]] | None = None,
    drop: list[str] | None = None,
    preview_only: bool = False,
) -> str:
    better = {each["resource"]: each["summary"] for each in summaries or ()}
    copy = share.prepare(call, lookup.current(call), version=version, ask=ask, drop=drop or (), summaries=better)
    outcome = "Nothing was written." if preview_only else f"Saved, not sent: {one_line(share.write(copy))}"
    return f"{share.preview(copy)}\n\n{outcome}"
