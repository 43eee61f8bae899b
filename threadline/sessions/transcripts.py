"""Feeds a running session's steps to `capture`: those of its transcript, and those that only its hooks know of."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import suppress

from threadline.capture import kept
from threadline.clients import registry
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.reading import read_while_time_lasts
from threadline.clients.steps import (
    AgentMessage,
    Command,
    CutShort,
    FileEdit,
    Interjection,
    Step,
    Titled,
    ToolCalls,
    UserMessage,
    Woken,
)
from threadline.sessions import copied_requests, privacy_record, state_files, withholding
from threadline.sessions.state import ReadingProgress, SessionState
from threadline.system import clock, liveness

_CONVERSATION = (UserMessage, Interjection, Woken, AgentMessage, ToolCalls, FileEdit, Command, CutShort)
_UNREADABLE = (OSError, sqlite3.Error)


def read_new_steps(session: SessionState, reported: Sequence[Step], reported_at: str) -> list[Step]:
    """The next piece of the transcript. After the last piece come the steps that only hooks have told of so far.

    `reported` is what the calling hook was told.
    """
    reading = session.reading
    if session.where.forked and not reading.cursor.get("offset") and copied_requests.any_noted():
        _peek(session, {})  # its own cursor passes over the copied turns, which tell whose choices hold for it
    piece = _next_piece(session)
    has_spoken = any(isinstance(step, _CONVERSATION) for step in piece or ())
    steps = withholding.allowed_steps(session.id, piece, reading.prompt) if piece else []
    steps = [step for step in steps if _is_news(reading, step)]
    if has_spoken:
        reading.note_blindness(False)
    if reading.is_behind:
        return steps
    prompts = reading.take_prompts()
    if has_spoken:
        prompts = [] if _has_a_request(steps) else prompts[-1:]
    elif prompts:
        if reading.is_blind or len(prompts) > 1:
            reading.pass_over(reading.prompted_at)
        reading.note_blindness(True)
    ahead = [*map(UserMessage, prompts), *_ahead_of_the_transcript(session, steps, reported)]
    for step in ahead:
        step.reported = True
        step.time = reported_at
    if ahead and piece is None and reading.cursor.get("offset"):
        reading.pass_over(reported_at)  # it has gone, and may come back
    return steps + ahead


def _next_piece(session: SessionState) -> list[Step] | None:
    """Moves the cursor on. None if the transcript is missing or cannot be read, which leaves what the hooks tell."""
    reading = session.reading
    try:
        if transcript := _transcript_of(session):
            steps, cursor = transcript.read(reading.cursor)
            reading.go_on_from(cursor)
            return steps
    except _UNREADABLE as error:
        from threadline.store import hook_errors

        hook_errors.record("heartbeat", error)
    reading.give_up_the_rest()
    return None


def _is_news(reading: ReadingProgress, step: Step) -> bool:
    """False for a step of the transcript of which a hook has told already."""
    if isinstance(step, FileEdit):
        return reading.count_edit(step.path, by_hook=False)
    if isinstance(step, Command):
        return reading.count_command(_checksum(step))
    return True


def _checksum(command: Command) -> int:
    return zlib.crc32(command.line.encode(errors="replace"))


def _ahead_of_the_transcript(session: SessionState, read: list[Step], reported: Sequence[Step]) -> list[Step]:
    """The calls, the edits and the ending that hooks have told of, and that the steps just `read` lack."""
    ahead: list[Step] = []
    for path in state_files.unread_subagent_edits(session):
        edit = FileEdit(path)
        edit.by_subagent = True
        ahead.append(edit)
        session.reading.count_subagent_edits(1)
    has_failed = bool(read) and isinstance(read[-1], CutShort)
    for step in reported:
        if step.is_spare and not session.reading.is_blind:
            continue
        if step.is_spare and isinstance(step, Command):
            session.reading.hear_command(_checksum(step))
        if isinstance(step, FileEdit):
            if session.reading.count_edit(step.path, by_hook=True):
                ahead.append(step)
        elif not has_failed:
            ahead.append(step)
    return ahead


def _has_a_request(steps: list[Step]) -> bool:
    """Whether the steps account for what the prompt hook heard."""
    if any(isinstance(step, Woken) and step.was_a_prompt for step in steps):
        return True
    return any(isinstance(step, UserMessage | Interjection) for step in steps)


def unread_steps(session: SessionState) -> list[Step]:
    """What has happened in the session since a hook last read its transcript. Nothing is saved."""
    reading = session.reading
    client = registry.client(session.process.client)
    steps: list[Step] = []
    with suppress(*_UNREADABLE):
        if not reading.transcript or not client.is_at_the_end(reading.transcript, session.id, reading.cursor):
            steps = _peek(session, reading.cursor)
    if reading.prompt and not _has_a_request(steps):
        steps.append(UserMessage(reading.prompt).at(clock.now()))
    return steps


def has_unread_steps(session: SessionState) -> bool:
    """False if all that is new in the transcript is the client's own bookkeeping."""
    transcript = _transcript_of(session)
    if transcript is None:
        return False
    try:
        steps, cursor = transcript.read(session.reading.cursor)
    except _UNREADABLE:
        return False
    return bool(steps or cursor.get("behind"))


def turn_under_way(session: SessionState, keeps_text: bool) -> kept.Turn:
    """Its last turn, with what no hook has read yet. Nothing is saved."""
    trial = kept.copy_of_last_turns(session.captured)
    captured = withholding.capture_allowed(privacy_record.load(session.id), unread_steps(session), trial, keeps_text)
    return next(reversed(captured.get("turns", ())), None) or {}


def keep(session: SessionState, steps: list[Step], with_text: bool, top: str = "") -> None:
    for step in steps if session.process.outer else ():
        if isinstance(step, UserMessage):
            step.by_an_agent = _has_an_outer_session(session)
    # A title sums up the whole session, other roots' work included.
    if session.where.crossed_roots:
        steps = [step for step in steps if not isinstance(step, Titled)]
    if not steps:
        return
    if not with_text:
        withholding.note_uncaptured(session.id, steps)
    record = privacy_record.load(session.id)
    session.keep(withholding.capture_allowed(record, steps, session.captured, with_text, top))


def _has_an_outer_session(session: SessionState) -> bool:
    """True if the agent that started this one still runs. A terminal can keep the variables of one that is gone."""
    for other in state_files.load_all():
        mark = session.process.outer.get(other.process.client)
        if mark and other.process.id and liveness.is_alive(other.process.id):
            pid = other.process.id[0]
            if mark in (other.id, str(pid), "1"):  # a client's variable holds its session, its process, or just 1
                return True
    return False


def requests_so_far(session: SessionState, keeps_text: bool) -> list[str]:
    """What the session was asked, even when no heartbeat has seen it yet or it may not be stored."""
    # A fork's copied requests are no evidence of its own, but they do tell which work it is.
    from_start = (session.where.forked and not session.known.left) or not keeps_text
    cursor: Cursor = {name: value for name, value in session.reading.cursor.items() if name != "own" and not from_start}
    steps = _peek(session, cursor)
    unread = [step.text[:8000] for step in steps if isinstance(step, UserMessage)]
    asked = list(filter(None, (*kept.requests_in(session.captured), *unread, session.reading.prompt)))
    if session.known.left and not session.where.cleared_at:
        return asked[-1:]
    return asked


def _peek(session: SessionState, cursor: Cursor) -> list[Step]:
    """The allowed steps after the cursor. The session's own cursor stays where it is."""
    transcript = _transcript_of(session)
    if transcript is None:
        return []
    try:
        steps = read_while_time_lasts(transcript, cursor)
    except _UNREADABLE:
        return []
    return withholding.allowed_steps(session.id, steps, session.reading.prompt)


def _transcript_of(session: SessionState) -> Transcript | None:
    client = registry.client(session.process.client)
    if (path := client.find_transcript(state_files.file_name(session.id), session.reading.transcript)) is None:
        return None
    session.reading.use_transcript(path)
    return client.transcript(path, session.id)
