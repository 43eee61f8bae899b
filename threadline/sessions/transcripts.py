"""Reads a running session's new steps: those of its transcript, and those that only its hooks know of."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Sequence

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
    ToolCalls,
    UserMessage,
    Woken,
)
from threadline.sessions import copied_requests, state_files, withholding
from threadline.sessions.caller import Caller
from threadline.sessions.state import ReadingProgress, SessionState

_CONVERSATION = (UserMessage, Interjection, Woken, AgentMessage, ToolCalls, FileEdit, Command, CutShort)
UNREADABLE = (OSError, sqlite3.Error)


def read_new_steps(session: SessionState, caller: Caller, reported: Sequence[Step], reported_at: str) -> list[Step]:
    """The next piece of the transcript. After the last piece come the steps that only hooks have told of so far.

    `reported` is what the calling hook was told.
    """
    reading = session.reading
    if session.where.forked and not reading.has_begun and copied_requests.any_noted():
        peek(session, {})  # its own cursor passes over the copied turns, which tell whose choices hold for it
    piece = _next_piece(session, caller)
    has_spoken = any(isinstance(step, _CONVERSATION) for step in piece or ())
    steps = withholding.allowed_steps(session.id, piece, reading.prompt) if piece else []
    steps = [step for step in steps if _is_news(reading, step)]
    if has_spoken:
        reading.note_blindness(False)
    if reading.is_behind:
        return steps
    prompts = reading.take_prompts()
    if has_spoken:
        prompts = [] if has_a_request(steps) else prompts[-1:]
    elif prompts:
        if reading.is_blind or len(prompts) > 1:
            reading.pass_over(reading.prompted_at)
        reading.note_blindness(True)
    ahead = [*map(UserMessage, prompts), *_ahead_of_the_transcript(session, steps, reported)]
    for step in ahead:
        step.reported = True
        step.time = reported_at
    if ahead and piece is None and reading.has_begun:
        reading.pass_over(reported_at)  # it has gone, and may come back
    return steps + ahead


def _next_piece(session: SessionState, caller: Caller) -> list[Step] | None:
    """Moves the cursor on. None if the transcript is missing or cannot be read, which leaves what the hooks tell."""
    reading = session.reading
    try:
        if transcript := transcript_of(session):
            steps, cursor = transcript.read(reading.cursor)
            reading.go_on_from(cursor)
            return steps
    except UNREADABLE as error:
        caller.log_hook_error(error)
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
        if step.is_fallback and not session.reading.is_blind:
            continue
        if step.is_fallback and isinstance(step, Command):
            session.reading.hear_command(_checksum(step))
        if isinstance(step, FileEdit):
            if session.reading.count_edit(step.path, by_hook=True):
                ahead.append(step)
        elif not has_failed:
            ahead.append(step)
    return ahead


def has_a_request(steps: list[Step]) -> bool:
    """Whether the steps account for what the prompt hook heard."""
    if any(isinstance(step, Woken) and step.was_a_prompt for step in steps):
        return True
    return any(isinstance(step, UserMessage | Interjection) for step in steps)


def peek(session: SessionState, cursor: Cursor) -> list[Step]:
    """The allowed steps after the cursor. The session's own cursor stays where it is."""
    transcript = transcript_of(session)
    if transcript is None:
        return []
    try:
        steps = read_while_time_lasts(transcript, cursor)
    except UNREADABLE:
        return []
    return withholding.allowed_steps(session.id, steps, session.reading.prompt)


def transcript_of(session: SessionState) -> Transcript | None:
    """A reader of its transcript. None while the client has written none."""
    client = registry.client(session.process.client)
    if (path := client.find_transcript(state_files.file_name(session.id), session.reading.transcript)) is None:
        return None
    session.reading.use_transcript(path)
    return client.transcript(path, session.id)
