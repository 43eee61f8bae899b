"""What a command that wrote says about it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from threadline.render.phrases import typed
from threadline.render.style import Style, one_line
from threadline.text.strings import count

if TYPE_CHECKING:
    from threadline.features.record.writing import Written


def report(written: Written, did: str, style: Style) -> str:
    """Names the thread that was written to, and whatever else the writer should know."""
    kind = written.event["type"]
    did += ", in a new thread" if written.started and kind != "open" else ""
    did += " (already recorded)" if written.retry else ""
    did += (
        f" (the thread is {(written.head.status if written.head else 'active')})"
        if written.status != "active" and kind != "status"
        else ""
    )
    return "\n".join([written_text(written.thread, did, written.event["id"], style), *notices(written)])


def notices(written: Written) -> list[str]:
    found = [secrets_notice(written.secrets)] if written.secrets else []
    if written.password_dropped:
        found.append("The password or token in the address was left out")
    if written.passed_over:
        found.append(passed_over_notice(written.thread, written.passed_over, written.event["session"]))
    return found


def written_text(thread_id: str, did: str, event_id: str | None, style: Style) -> str:
    return f"{style.paint(one_line(thread_id), 'bold')}: {did}" + (
        style.paint(f" [{one_line(event_id)}]", "dim") if event_id else ""
    )


def secrets_notice(number: int) -> str:
    return f"{count(number, 'secret')} stored as [secret]"


def passed_over_notice(thread_id: str, offered: str, session_id: str) -> str:
    command = f"threadline move --session {typed(session_id)} --thread {typed(thread_id)} --to {typed(offered)}"
    return f"This looks like other work than {one_line(offered)}. If it is the same: {command}"
