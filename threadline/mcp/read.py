"""The tools that only read: `threads`, `thread` and `radar`."""

from __future__ import annotations

import os

from threadline.features.browse.board import board
from threadline.features.browse.show import detail
from threadline.features.browse.show_view import show_text
from threadline.features.browse.steps_left import closest_first, steps_left_text
from threadline.features.browse.versions_view import versions_text
from threadline.features.radar.radar import sweep
from threadline.features.radar.view import radar_text
from threadline.git.place import locate
from threadline.render.style import Style
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.store import versions
from threadline.system import paths
from threadline.text.errors import UsageError

_LATEST_VERSIONS = 15


def threads(ctx: Context, limit: int = 15) -> str:
    if limit < 1:
        raise UsageError(f"the limit is {limit}", "give 1 or more, or leave it out")
    found = board(ctx)
    return steps_left_text(found, closest_first(found.rows), limit)


def thread(ctx: Context, version: int | None = None) -> str:
    thread_id = lookup.current(ctx)
    found = detail(ctx, thread_id, None if version is None else versions.thread_at(ctx.index.root, thread_id, version))
    found.version = version
    latest = versions.versions(ctx.index.root, thread_id)[:version][-_LATEST_VERSIONS:]
    listing = [f"  {line}" for line in versions_text(latest, Style(width=160)).split("\n")]
    return "\n".join([show_text(found, Style()), "", "Versions", *listing])


def radar(ctx: Context, folders: list[str] | None = None) -> str:
    report = sweep(ctx.root, folders or [])
    for folder in report["folders"]:  # a session that has seen a private root's work has been in that root
        ctx.note_visit(ctx.root_of(locate(folder)))
    return radar_text(report, Style(), os.path.realpath(paths.user_home()))
