"""What a command that wrote says about it."""

from __future__ import annotations

from threadline.model.text import count
from threadline.views.phrases import typed
from threadline.views.style import Style, one_line


def written_text(thread_id: str, did: str, event_id: str | None, style: Style) -> str:
    return f"{style.paint(one_line(thread_id), 'bold')}: {did}" + (
        style.paint(f" [{one_line(event_id)}]", "dim") if event_id else ""
    )


def secrets_notice(number: int) -> str:
    return f"{count(number, 'secret')} stored as [secret]"


def passed_over_notice(thread_id: str, offered: str, session_id: str) -> str:
    command = f"threadline move --session {typed(session_id)} --thread {typed(thread_id)} --to {typed(offered)}"
    return f"This looks like other work than {one_line(offered)}. If it is the same: {command}"
