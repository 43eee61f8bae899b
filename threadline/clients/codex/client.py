"""Codex, as hooks and commands see it: a `protocol.Client`."""

from __future__ import annotations

import os
from typing import Any

from threadline.clients import cursors, hook_input
from threadline.clients.codex import files
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.steps import Step
from threadline.system import liveness

format_reply = hook_input.format_reply


def read_hook(fields: dict[str, Any]) -> HookInput:
    hook = hook_input.read_hook("codex", fields)
    hook.process, hook.shares_process = liveness.starter(), True  # the UI's sessions all run in one daemon
    hook.ends_to_rewind = True
    hook.gate_alias = f"codex-{os.path.basename(os.environ.get('PWD') or hook.cwd)}"
    hook.last_words = None if hook.event == "Interrupt" else text_in(fields, "last_assistant_message")
    if hook.last_words:
        from threadline.clients.codex.requests import answer_in

        hook.last_words = answer_in(hook.last_words)
    if hook.source == "fork":
        from threadline.clients.reading import first_record

        hook.forked_from = text_in(first_record(hook.transcript).get("payload"), "forked_from_id")
    if fields.get("tool_name") != "Bash" and (patch := text_in(fields.get("tool_input"), "command")):
        from threadline.clients.pointing import files_in_patch

        hook.edited = [os.path.normpath(os.path.join(hook.cwd, file)) for file in files_in_patch(patch)]
    return hook


def session_from_environment() -> str:
    return os.environ.get("CODEX_SESSION_ID", "")


def steps_in_prompt(prompt: str) -> list[Step]:
    from threadline.clients.codex.requests import steps_of
    from threadline.clients.reading import despite_shape

    return despite_shape(steps_of, prompt) or []


def find_transcript(session_id: str, *known: str) -> str | None:
    """Any one of the thread's files, by which the others are found."""
    for path in known:
        if path and os.path.isfile(path):
            return path
    own = files.without_copies(path for path in files.all_rollouts() if files.thread_id(path) == session_id)
    return next(iter(own), None)


def is_at_the_end(path: str, session_id: str, cursor: Cursor) -> bool:
    return cursors.is_at_the_end(path, session_id, cursor) and len(files.of_the_same_thread(path)) < 2


def transcript(path: str, session_id: str) -> Transcript:
    from threadline.clients.codex.thread import ThreadTranscript

    return ThreadTranscript(files.of_the_same_thread(path) or [path])


def resume_command(session_id: str | None) -> list[str]:
    # The daemon would keep this launch's variables for every later session, or never see them.
    return ["codex", *(["resume", session_id] if session_id else []), "--no-daemon"]


def folder_to_resume_in(path: str) -> str | None:
    return None
