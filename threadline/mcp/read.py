"""The tools that only read: `threads`, `thread` and `radar`."""

from __future__ import annotations

import os

from threadline.actions import lookup, versions
from threadline.actions.board import board
from threadline.actions.call import Call
from threadline.actions.radar import sweep
from threadline.actions.show import detail
from threadline.git.place import locate
from threadline.model.errors import WrongCall
from threadline.model.steps_left import closest_first
from threadline.system import paths
from threadline.views.radar import radar_text
from threadline.views.show import show_text
from threadline.views.steps_left import steps_left_text
from threadline.views.style import Style
from threadline.views.versions import versions_text

_LATEST_VERSIONS = 15


def threads(call: Call, limit: int = 15) -> str:
    if limit < 1:
        raise WrongCall(f"the limit is {limit}", "give 1 or more, or leave it out")
    found = board(call)
    return steps_left_text(found, closest_first(found.rows), limit)


def thread(call: Call, version: int | None = None) -> str:
    thread_id = lookup.current(call)
    found = detail(call, thread_id, None if version is None else versions.thread_at(call, thread_id, version))
    found.version = version
    latest = versions.versions(call, thread_id)[:version][-_LATEST_VERSIONS:]
    listing = [f"  {line}" for line in versions_text(latest, Style(width=160)).split("\n")]
    return "\n".join([show_text(found, Style()), "", "Versions", *listing])


def radar(call: Call, folders: list[str] | None = None) -> str:
    report = sweep(call.root, folders or [])
    for folder in report["folders"]:  # a session that has seen a private root's work has been in that root
        call.note_visit(call.root_of(locate(folder)))
    return radar_text(report, Style(), os.path.realpath(paths.user_home()))
