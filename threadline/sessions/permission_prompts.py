"""That a session waits at its client's permission prompt. No transcript tells of one, so a hook leaves a mark."""

from threadline.sessions import gate, state_files
from threadline.sessions.state import SessionState
from threadline.system import clock, files


def mark(session_id: str) -> None:
    """Note that the session has stopped at a prompt just now, for the board to show."""
    files.replace(state_files.path(session_id, "permission"), clock.now().encode())
    gate.open_now(session_id)  # so that the hook after the tool is not skipped, and outdates the mark


def is_waiting(session: SessionState) -> bool:
    """True if none of the session's hooks has run since the prompt."""
    return files.read_text(state_files.path(session.id, "permission")) > session.process.seen
