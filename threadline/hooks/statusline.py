"""`threadline statusline`. It runs at every prompt, so like a hook it does without click, and never fails."""

import os
import select
from typing import Any

from threadline.clients.hook_input import read_fields, text_in
from threadline.features.browse.statusline import statusline
from threadline.sessions.caller import Caller, command_caller
from threadline.sessions.context import enter
from threadline.system import clock, files
from threadline.text.errors import ThreadlineError

_SECONDS_FOR_INPUT, _SECONDS_TO_WORK = 0.05, 1.0


def print_statusline() -> None:
    clock.allow(_SECONDS_TO_WORK)
    try:
        fields = _from_the_client()
        cwd = text_in(fields.get("workspace"), "current_dir") or text_in(fields, "cwd")
        caller = Caller("tool", cwd, text_in(fields, "session_id")) if os.path.isabs(cwd) else command_caller()
        line = statusline(enter(caller, is_new=True))
    except ThreadlineError as error:
        line = f"threadline: {error.cause}"
    except Exception as error:
        from threadline.store import hook_errors

        hook_errors.record("statusline", error)
        line = "threadline doctor"
    files.write_all(1, f"{line.splitlines()[0]}\n".encode(errors="replace") if line else b"")


def _from_the_client() -> dict[str, Any]:
    """A shell's own input is left unread."""
    try:
        return read_fields() if not os.isatty(0) and select.select([0], [], [], _SECONDS_FOR_INPUT)[0] else {}
    except (ThreadlineError, OSError):
        return {}
