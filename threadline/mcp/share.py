"""The `share_thread` tool."""

from __future__ import annotations

from threadline.features.share import share
from threadline.render.style import one_line
from threadline.sessions import lookup
from threadline.sessions.context import Context


def share_thread(
    ctx: Context,
    version: int | None = None,
    ask: str | None = None,
    summaries: list[dict[str, str]] | None = None,
    drop: list[str] | None = None,
    preview_only: bool = False,
) -> str:
    better = {each["resource"]: each["summary"] for each in summaries or ()}
    copy = share.prepare(ctx, lookup.current(ctx), version=version, ask=ask, drop=drop or (), summaries=better)
    outcome = "Nothing was written." if preview_only else f"Saved, not sent: {one_line(share.write(copy))}"
    return f"{share.preview(copy)}\n\n{outcome}"
