"""Finds the session that a copied request came from, among the sessions that withhold words.

A fork or a copy of a transcript has a new id and need not name its origin, which may be deleted by then. But its
requests keep their times and texts. So each request is noted as a digest of both, in one file for each day.
"""

import os
from collections import defaultdict
from collections.abc import Iterable

from threadline.clients import cursors, registry
from threadline.clients.reading import TIME_TO_RECORD
from threadline.clients.steps import Step, UserMessage
from threadline.events.event import digest
from threadline.sessions import privacy_record, state_files
from threadline.system import clock, files


def note(session_id: str, steps: Iterable[Step]) -> None:
    """Notes the requests among these steps as the session's. One that is noted already stays its first session's."""
    for day, requests in _by_day(steps).items():
        known = _sessions_by_mark(day)
        new_marks = [mark for mark in map(_mark, requests) if mark not in known]
        if new_marks:
            _append(day, "".join(f"{mark} {session_id}\n" for mark in new_marks))


def note_transcript(client_name: str, session_id: str, known_path: str = "") -> None:
    """Notes the requests that the session's transcript has gained since the last time."""
    client = registry.client(client_name)
    path = client.find_transcript(state_files.file_name(session_id), known_path)
    if path is None:
        return
    transcript = client.transcript(path, session_id)
    cursor = cursors.from_bookmark(privacy_record.load(session_id).marked_to)
    while True:
        steps, cursor = transcript.read(cursor)
        note(session_id, steps)
        if not cursor.get("behind") or clock.time_left() < TIME_TO_RECORD:
            break
    with privacy_record.changing(session_id) as record:
        record.marked_to = cursors.bookmark(cursor) or ""


def any_noted() -> bool:
    return os.path.isdir(privacy_record.folder("requests"))


def origins(session_id: str, steps: Iterable[Step]) -> dict[Step, str]:
    """The requests among these steps that were made in another session, each with that session."""
    copied: dict[Step, str] = {}
    for day, requests in _by_day(steps).items():
        known = _sessions_by_mark(day)
        if not known:
            continue
        for request in requests:
            origin = known.get(_mark(request))
            if origin and origin != session_id:
                copied[request] = origin
    return copied


def _by_day(steps: Iterable[Step]) -> dict[str, list[UserMessage]]:
    requests = defaultdict(list)
    for step in steps:
        if isinstance(step, UserMessage) and step.time and not step.reported:
            requests[step.time.partition("T")[0]].append(step)
    return requests


def _mark(request: UserMessage) -> str:
    return digest([request.time, request.text])


def _sessions_by_mark(day: str) -> dict[str, str]:
    sessions: dict[str, str] = {}
    for line in files.read_text(_path(day), -1).splitlines():
        mark, _, session = line.partition(" ")
        sessions.setdefault(mark, session)
    return sessions


def _append(day: str, lines: str) -> None:
    """One append, which needs no lock."""
    files.make_folder(os.path.dirname(_path(day)))
    descriptor = os.open(_path(day), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        files.write_all(descriptor, lines.encode())
    finally:
        os.close(descriptor)


def _path(day: str) -> str:
    return privacy_record.folder("requests", f"{day}.txt")
