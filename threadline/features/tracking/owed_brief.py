"""For a client that cannot take a brief at a start or a compaction: it is owed until a hook can give it."""

from __future__ import annotations

import os

from threadline.clients.hook_input import HookInput
from threadline.features.brief.briefing import Briefing
from threadline.sessions import gate, state_files
from threadline.system import files


def owe(session_id: str, source: str) -> None:
    """Note that the session's context is new. `source` is why."""
    owed_file = state_files.path(session_id, "owed")
    has_started = source in ("startup", "clear") and state_files.exists(session_id)  # its request overtook this hook
    if not has_started and not os.path.exists(owed_file):
        files.replace(owed_file, source.encode())
        gate.open_now(session_id)


def take(payload: HookInput) -> Briefing | None:
    """Start the session and return its brief, if that is still to be done."""
    owed_file = state_files.path(payload.session_id, "owed")
    source = files.read_text(owed_file)
    if not source and (payload.briefs_at_start_too or state_files.exists(payload.session_id)):
        return None
    from threadline.features.tracking import hook_session
    from threadline.features.tracking.session_start import on_start
    from threadline.sessions.context import enter

    files.remove(owed_file)
    if not source and payload.forked_from:
        source = "fork"
    elif not source:
        is_in_a_log = enter(hook_session.caller_of(payload, "start")).session.where.root
        source = "resume" if is_in_a_log else "startup"
    payload.source = source
    return on_start(payload)
