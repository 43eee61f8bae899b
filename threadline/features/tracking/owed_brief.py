"""For a client that cannot take a brief at a start or a compaction: it is owed until a hook can give it."""

from __future__ import annotations

import os

from threadline.clients.hook_input import HookInput
from threadline.features.brief.briefing import Briefing
from threadline.sessions import gate, state_files
from threadline.system import files


def owe(session_id: str, source: str) -> None:
    has_started = source in ("startup", "clear") and _is_known(session_id)  # its first request overtook this hook
    if not has_started and not os.path.exists(state_files.path(session_id, "owed")):
        files.replace(state_files.path(session_id, "owed"), source.encode())
        gate.open_now(session_id)


def take(payload: HookInput) -> Briefing | None:
    """Starts the session, if that is still to be done."""
    source = files.read_text(state_files.path(payload.session_id, "owed"))
    if not source and _is_known(payload.session_id):
        return None
    from threadline.features.tracking.session_start import on_start
    from threadline.sessions.context import enter
    from threadline.sessions.session_location import hook_caller

    files.remove(state_files.path(payload.session_id, "owed"))
    payload.source = source or ("resume" if enter(hook_caller(payload, "start")).session.where.root else "startup")
    return on_start(payload)


def _is_known(session_id: str) -> bool:
    return state_files.exists(session_id)
