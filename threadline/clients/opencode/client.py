"""OpenCode, as hooks and commands see it: a `protocol.Client`. Its hooks are run by the plugin in `plugin/`."""

from __future__ import annotations

import os
from typing import Any

from threadline.clients import hook_input
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.steps import Step
from threadline.system import files, paths

format_reply = hook_input.format_reply


def read_hook(fields: dict[str, Any]) -> HookInput:
    hook = hook_input.read_hook("opencode", fields)
    hook.process, hook.shares_process = hook_input.process_in("OPENCODE_PID"), True
    hook.forked_from = text_in(fields, "forked_from")
    hook.transcript, hook.hit_limit = database(), fields.get("limit") is True
    if databases() != [database()]:
        hook.transcript = find_transcript(hook.session_id) or hook.transcript
    edited = fields.get("files") or [text_in(fields.get("tool_input"), "file_path")]
    hook.edited = [os.path.normpath(os.path.join(hook.cwd, file)) for file in edited if file]
    return hook


def session_from_environment() -> str:
    """One that runs without the plugin may have inherited the variable from another."""
    is_ours = os.environ.get("THREADLINE_OPENCODE_PID") == os.environ.get("OPENCODE_PID")
    return os.environ.get("THREADLINE_OPENCODE_SESSION", "") if is_ours else ""


def steps_in_prompt(prompt: str) -> list[Step]:
    from threadline.clients.opencode.requests import request_in
    from threadline.clients.steps import UserMessage

    request = request_in(prompt)
    return [UserMessage(request)] if request else []


def database() -> str:
    return os.path.join(paths.client_data("opencode"), os.environ.get("OPENCODE_DB") or "opencode.db")


def databases() -> list[str]:
    """The one in use, and those of builds from other channels, such as `opencode-stable.db`."""
    folder = paths.client_data("opencode")
    names = [name for name in files.names_in(folder) if name.startswith("opencode") and name.endswith(".db")]
    return list(dict.fromkeys([database(), *(os.path.join(folder, name) for name in sorted(names))]))


def find_transcript(session_id: str, *known: str) -> str | None:
    from threadline.clients.opencode.database import holds

    return next((path for path in dict.fromkeys((*known, *databases())) if holds(path, session_id)), None)


def top_session(session_id: str) -> str:
    """The session that the person began, of which this one may be a subagent."""
    from threadline.clients.opencode.database import top_of

    path = find_transcript(session_id)
    return top_of(path, session_id) if path else session_id


def is_at_the_end(path: str, session_id: str, cursor: Cursor) -> bool:
    from threadline.clients.opencode.database import has_changes

    if cursor.get("open") or "needs" in cursor:
        return False
    return not has_changes(path, session_id, cursor.get("offset", 0))


def transcript(path: str, session_id: str) -> Transcript:
    from threadline.clients.opencode.transcript import SessionTranscript

    return SessionTranscript(path, session_id)


def resume_command(session_id: str | None) -> list[str]:
    return ["opencode", *(["--session", session_id] if session_id else [])]


def folder_to_resume_in(path: str) -> str | None:
    return None
