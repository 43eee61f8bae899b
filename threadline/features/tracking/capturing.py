"""Adds a running session's steps to what it has yet to log."""

from __future__ import annotations

from threadline.clients.steps import Step, Titled, UserMessage
from threadline.sessions import privacy_record, state_files, withholding
from threadline.sessions.state import SessionState
from threadline.system import liveness


def capture_steps(session: SessionState, steps: list[Step], with_text: bool, top: str = "") -> None:
    """Capture the steps, without anything that the session's privacy choices withhold. `top` is its worktree."""
    for step in steps:
        if session.process.outer and isinstance(step, UserMessage):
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
