"""Notes the private root that a running session's subagents have reached.

They keep transcripts of their own, and most of their calls run no hook. Yet they report to the session, whose next
answer may quote what they saw.
"""

import sqlite3
from contextlib import suppress

from threadline.clients import registry
from threadline.clients.protocol import PastSession, Transcript
from threadline.sessions import private_marks
from threadline.sessions.private_roots import PrivateRoots
from threadline.sessions.state import SessionState
from threadline.system import clock

_SECONDS_FOR_THE_REST = 0.75  # of a hook


def note_private_reach(session: SessionState, private_roots: PrivateRoots) -> bool:
    """Read what is new in the subagents' transcripts, and mark the session if need be. False if time ran out first."""
    client, reading = session.process.client, session.reading
    if client not in registry.NAMES or not reading.transcript or private_marks.is_private(session.id):
        return True
    history = registry.history(client)
    own = PastSession(client, session.id, reading.transcript, modified=0, size=0)
    for subagent in history.subagents_of(own):
        with suppress(OSError, sqlite3.Error):
            if not _read_on(session, subagent, history.transcript(own, {}, subagent), private_roots):
                return False
    return True


def _read_on(session: SessionState, subagent: str, transcript: Transcript, private_roots: PrivateRoots) -> bool:
    """One subagent's transcript, from where it was left. False if time ran out first."""
    while True:
        cursor_before = session.reading.subagent_cursors.get(subagent, {})
        steps, cursor = transcript.read(cursor_before)
        for step in steps:
            if root := private_roots.reached_by([step]):
                private_marks.mark(session.id, root.name, step.time or clock.now())
                return True
        session.reading.go_on_in_subagent(subagent, cursor)
        has_moved_on = cursor.get("offset") != cursor_before.get("offset")
        if has_moved_on and clock.time_left() < _SECONDS_FOR_THE_REST:
            return False
        if not cursor.get("behind"):
            return True
