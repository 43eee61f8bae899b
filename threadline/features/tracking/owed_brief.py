"""For a client that cannot take a brief at a start or a compaction: it is owed until a hook can give it."""

from __future__ import annotations

import os

from threadline.clients.hook_input import HookInput
from threadline.features.brief.briefing import Briefing
from threadline.sessions import gate, state
from threadline.system import files


def owe(session_id: str, source: str) -> None:
    has_started = source in ("startup", "clear") and _is_known(session_id)  # its first request overtook this hook
    if not has_started and not os.path.exists(state.path(session_id, "owed")):
        files.replace(state.path(session_id, "owed"), source.encode())
        gate.open_now(session_id)


def take(payload: HookInput) -> Briefing | None:
    """Starts the session, if that is still to be done."""
    source = files.read_text(state.path(payload.session_id, "owed"))
    if not source and _is_known(payload.session_id):
        return None
    from threadline.features.tracking.session_start import on_start
    from threadline.sessions.context import enter
    from threadline.sessions.session_location import hook_caller

    files.remove(state.path(payload.session_id, "owed"))
    payload.source = source or ("resume" if enter(hook_caller(payload, "start")).session.where.root else "startup")
    return on_start(payload)


def _is_known(session_id: str) -> bool:
    return os.path.exists(state.path(session_id, "state"))
