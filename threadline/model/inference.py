"""The best evidence of what comes next, for a thread where nobody has said."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from threadline.model.thread import Thread


def inferred_next(thread: Thread) -> str | None:
    """None when a next action is declared, since that always wins, or when there is no evidence."""
    if "next_action" in thread.fields:
        return None
    if thread.todos:
        return thread.todos[0]
    if thread.request or thread.last_words:
        return thread.request or thread.last_words
    return f"go on with {next(reversed(thread.files))}" if thread.files else None


def cut_off_session(thread: Thread) -> dict[str, Any] | None:
    """The session that ended without a stamp, if none has been briefed since."""
    last = thread.last_session()
    unseen = (each for each in reversed(thread.sessions.values()) if each is last or each["last"] >= thread.seen)
    return next((session for session in unseen if session.get("cut_off")), None)
