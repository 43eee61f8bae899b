"""Looks at what a running session has done since a hook last read its transcript. Nothing is saved."""

from __future__ import annotations

from contextlib import suppress

from threadline.capture import kept
from threadline.clients import registry
from threadline.clients.protocol import Cursor
from threadline.clients.steps import Step, UserMessage
from threadline.sessions import privacy_record, withholding
from threadline.sessions.state import SessionState
from threadline.sessions.transcripts import UNREADABLE, has_a_request, peek, transcript_of
from threadline.system import clock


def unread_steps(session: SessionState) -> list[Step]:
    """What has happened in the session since a hook last read its transcript."""
    reading = session.reading
    client = registry.client(session.process.client)
    steps: list[Step] = []
    with suppress(*UNREADABLE):
        if not reading.transcript or not client.is_at_the_end(reading.transcript, session.id, reading.cursor):
            steps = peek(session, reading.cursor)
    if reading.prompt and not has_a_request(steps):
        steps.append(UserMessage(reading.prompt).at(clock.now()))
    return steps


def has_unread_steps(session: SessionState) -> bool:
    """False if all that is new in the transcript is the client's own bookkeeping."""
    transcript = transcript_of(session)
    if transcript is None:
        return False
    try:
        steps, cursor = transcript.read(session.reading.cursor)
    except UNREADABLE:
        return False
    return bool(steps or cursor.get("behind"))


def turn_under_way(session: SessionState, keeps_text: bool) -> kept.Turn:
    """Its last turn, with what no hook has read yet."""
    trial = kept.copy_of_last_turns(session.captured)
    captured = withholding.capture_allowed(privacy_record.load(session.id), unread_steps(session), trial, keeps_text)
    return next(reversed(captured.get("turns", ())), None) or {}


def requests_so_far(session: SessionState, keeps_text: bool) -> list[str]:
    """What the session was asked, even when no heartbeat has seen it yet or it may not be stored."""
    # A fork's copied requests are no evidence of its own, but they do tell which work it is.
    from_start = (session.where.forked and not session.known.left) or not keeps_text
    cursor: Cursor = {name: value for name, value in session.reading.cursor.items() if name != "own" and not from_start}
    steps = peek(session, cursor)
    unread = [step.text[:8000] for step in steps if isinstance(step, UserMessage)]
    asked = list(filter(None, (*kept.requests_in(session.captured), *unread, session.reading.prompt)))
    if session.known.left and not session.where.cleared_at:
        return asked[-1:]
    return asked
