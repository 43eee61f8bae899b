"""Finds the files that a session's commands changed without naming them, as a script or a formatter does."""

import os
from collections.abc import Container

from threadline.clients.steps import FileEdit, Step
from threadline.git.place import Place
from threadline.git.status import Status
from threadline.sessions.context import Context
from threadline.text import times

_FILES_CHECKED = 2000
_MOST_EDITS = 100  # more than that is generated output
_CLOCK_SLACK = 0.25


def changed_by_commands(ctx: Context, status: Status | None) -> list[Step]:
    """The uncommitted or just committed files that were last written while one of the session's commands ran."""
    session = ctx.session
    command_times = session.reading.take_command_times()
    if not command_times or status is None:
        return []
    names = status.changed[:_FILES_CHECKED] + _in_last_commits(ctx.place, len(session.captured.get("commits", ())))
    known = set(session.captured.get("files", ()))
    if ctx.attached and (thread := ctx.index.head(ctx.attached)):
        known.update(thread.files)
    edits = _written_during(command_times, ctx.place.folder, names, known)
    return edits if len(edits) <= _MOST_EDITS else []


def _in_last_commits(place: Place, count: int) -> list[str]:
    if not count:
        return []
    listing = place.ask("log", f"-{count}", "--no-merges", "--format=", "--name-only", "-z") or ""
    return listing.split("\0")


def _written_during(command_times: list[list[str]], top: str, names: list[str], known: Container[str]) -> list[Step]:
    spans = [
        (times.seconds(began) - _CLOCK_SLACK, times.seconds(ended) + _CLOCK_SLACK) for began, ended in command_times
    ]
    edits: list[Step] = []
    for name in dict.fromkeys(names):
        path = os.path.join(top, name)
        if name in known or path in known or not os.path.isfile(path):
            continue
        written = os.path.getmtime(path)
        if any(start <= written <= end for start, end in spans):
            edits.append(FileEdit(path).at(times.stamp(written)))
    return edits
