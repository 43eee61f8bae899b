"""Codex, as hooks and commands see it: a `protocol.Client`."""

from __future__ import annotations

import os
from typing import Any

from threadline.clients import cursors, hook_input
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Transcript
from threadline.clients.steps import Step
from threadline.system import liveness, paths

format_reply = hook_input.format_reply
is_at_the_end = cursors.is_at_the_end


def read_hook(fields: dict[str, Any]) -> HookInput:
    hook = hook_input.read_hook("codex", fields)
    hook.process, hook.shares_process = liveness.starter(), True  # the UI's sessions all run in one daemon
    hook.gate_alias = f"codex-{os.path.basename(os.environ.get('PWD') or hook.cwd)}"
    hook.last_words = None if hook.event == "Interrupt" else text_in(fields, "last_assistant_message")
    if hook.source == "fork":
        from threadline.clients.reading import first_record

        hook.forked_from = text_in(first_record(hook.transcript).get("payload"), "forked_from_id")
    if fields.get("tool_name") != "Bash" and (patch := text_in(fields.get("tool_input"), "command")):
        from threadline.clients.codex.calls import files_in_patch

        hook.edited = [os.path.normpath(os.path.join(hook.cwd, file)) for file in files_in_patch(patch)]
    return hook


def session_from_environment() -> str:
    return os.environ.get("CODEX_SESSION_ID", "")


def steps_in_prompt(prompt: str) -> list[Step]:
    from threadline.clients.codex.requests import request_in
    from threadline.clients.steps import UserMessage

    request = request_in(prompt)
    return [UserMessage(request)] if request else []


def rollouts() -> list[str]:
    tops = (os.path.join(paths.client_home("codex"), name) for name in ("sessions", "archived_sessions"))
    found = (f"{folder}/{name}" for top in tops for folder, _, names in os.walk(top) for name in names)
    return sorted(path for path in found if path.endswith(".jsonl"))


def find_transcript(session_id: str, *known: str) -> str | None:
    for path in known:
        if path and os.path.isfile(path):
            return path
    return next((path for path in rollouts() if path.endswith(f"-{session_id}.jsonl")), None)


def transcript(path: str, session_id: str) -> Transcript:
    from threadline.clients.codex.rollout import RolloutReading
    from threadline.clients.reading import LineTranscript

    return LineTranscript(path, RolloutReading)


def resume_command(session_id: str | None) -> list[str]:
    # The daemon would keep this launch's variables for every later session, or never see them.
    return ["codex", *(["resume", session_id] if session_id else []), "--no-daemon"]


def folder_to_resume_in(path: str) -> str | None:
    return None
