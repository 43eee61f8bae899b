"""Feeds a running session's steps to `capture`: those of its transcript, and those that only its hooks know of."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from threadline.capture import kept
from threadline.clients import registry
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.reading import read_while_time_lasts
from threadline.clients.steps import (
    CutShort,
    FileEdit,
    Interjection,
    Step,
    Titled,
    UserMessage,
)
from threadline.sessions import copied_requests, privacy_record, state_files, withholding
from threadline.sessions.state import SessionState
from threadline.system import clock, liveness

_REQUESTS_WEIGHED = 4


def read_new_steps(session: SessionState, edited: Sequence[str] = (), ending: Step | None = None) -> list[Step]:
    """`edited` and the turn's `ending` are what the calling hook was told, of which the transcript may not know yet."""
    reading = session.reading
    steps: list[Step] = []
    if session.where.forked and not reading.cursor.get("offset") and copied_requests.any_noted():
        _peek(session, {})  # its own cursor passes over the copied turns, which tell whose choices hold for it
    if transcript := _transcript_of(session):
        steps, cursor = transcript.read(reading.cursor)
        steps = withholding.allowed_steps(session.id, steps, reading.prompt)
        reading.go_on_from(cursor)
    steps = [step for step in steps if not isinstance(step, FileEdit) or reading.count_edit(step.path, by_hook=False)]
    if reading.is_behind:
        return steps
    reported: list[Step] = []
    prompt = reading.take_prompt()
    if prompt and not any(isinstance(step, UserMessage | Interjection) for step in steps):
        reported.append(UserMessage(prompt))
    delegated = state_files.unread_subagent_edits(session)
    reading.count_subagent_edits(len(delegated))
    for path in delegated:
        edit = FileEdit(path)
        edit.by_subagent = True
        reported.append(edit)
    reported += [FileEdit(path) for path in edited if reading.count_edit(path, by_hook=True)]
    has_failed = bool(steps) and isinstance(steps[-1], CutShort)
    if ending and not has_failed:
        reported.append(ending)
    for step in reported:
        step.reported, step.time = True, clock.now()
    return steps + reported


def turn_under_way(session: SessionState, keeps_text: bool) -> kept.Turn:
    """Its last turn, with what no hook has read yet. Nothing is saved."""
    reading = session.reading
    steps: list[Step] = []
    with suppress(OSError):
        if not registry.client(session.process.client).is_at_the_end(reading.transcript, session.id, reading.cursor):
            steps = _peek(session, reading.cursor)
    if reading.prompt and not any(isinstance(step, UserMessage | Interjection) for step in steps):
        steps.append(UserMessage(reading.prompt).at(clock.now()))
    trial = kept.copy_of_last_turns(session.captured)
    captured = withholding.capture_allowed(privacy_record.load(session.id), steps, trial, keeps_text)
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
    """One that still runs: a terminal can keep the variables of an agent that is long gone."""
    outer = session.process.outer
    running = (
        each for each in state_files.load_all() if each.process.client in outer and liveness.is_alive(each.process.id)
    )
    return any(
        outer[each.process.client] in (each.id, "1", str(each.process.id and each.process.id[0])) for each in running
    )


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
    return list(dict.fromkeys([*asked[:1], *asked[-_REQUESTS_WEIGHED:]]))


def _peek(session: SessionState, cursor: Cursor) -> list[Step]:
    """The allowed steps after the cursor. The session's own cursor stays where it is."""
    transcript = _transcript_of(session)
    if transcript is None:
        return []
    steps = read_while_time_lasts(transcript, cursor)
    return withholding.allowed_steps(session.id, steps, session.reading.prompt)


def _transcript_of(session: SessionState) -> Transcript | None:
    client = registry.client(session.process.client)
    if (path := client.find_transcript(state_files.file_name(session.id), session.reading.transcript)) is None:
        return None
    session.reading.use_transcript(path)
    return client.transcript(path, session.id)
