"""Gemini CLI, as hooks and commands see it: a `protocol.Client`."""

from __future__ import annotations

import os
from typing import Any

from threadline.clients import cursors, hook_input
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Transcript
from threadline.clients.steps import Step
from threadline.system import files, liveness, paths

_LARGEST_STUB = 64 << 10

format_reply = hook_input.format_reply
is_at_the_end = cursors.is_at_the_end


def read_hook(fields: dict[str, Any]) -> HookInput:
    hook = hook_input.read_hook("gemini", fields)
    hook.process = liveness.starter()
    hook.briefs_with_prompt = True  # SessionStart's context is often lost, and can take the first request with it
    hook.source = "compact" if hook.event == "PreCompress" else hook.source
    # The hook is given all the words of a turn as one, even if it failed.
    hook.fallback_answer = text_in(fields, "prompt_response").replace("[no response text]", "")
    if not os.path.isfile(hook.transcript):
        hook.last_words = hook.fallback_answer or None
    hook.shell_tool = "run_shell_command"
    result, edited = fields.get("tool_response"), text_in(fields.get("tool_input", fields), "file_path")
    if edited and not (isinstance(result, dict) and result.get("error")):
        hook.edited = [os.path.normpath(os.path.join(hook.cwd, edited))]
    return hook


def session_from_environment() -> str:
    return ""


def steps_in_prompt(prompt: str) -> list[Step]:
    from threadline.clients.gemini.requests import request_in
    from threadline.clients.steps import UserMessage

    request = request_in(prompt)
    return [UserMessage(request)] if request else []


def chats() -> list[str]:
    """The file of each session, in every project."""
    home = paths.client_home("gemini")
    in_a_sandbox = os.path.join(os.path.dirname(home), ".cache", ".gemini")  # that of macOS
    found = (
        f"{top}/{project}/chats/{name}"
        for top in (f"{home}/tmp", f"{in_a_sandbox}/tmp")
        for project in files.names_in(top)
        for name in files.names_in(f"{top}/{project}/chats")
    )
    return sorted(path for path in found if path.endswith((".jsonl", ".json")) and os.path.isfile(path))


def find_transcript(session_id: str, *known: str) -> str | None:
    for path in known:
        if path and os.path.isfile(path):
            return path
    named = [path for path in chats() if path.rpartition(".")[0].endswith(f"-{session_id[:8]}")]
    return max(named, key=rank_of, default=None)


def rank_of(path: str) -> tuple[bool, bool, int]:
    """Of one session's files, a log supersedes a whole chat, and any chat the stub that a resume leaves."""
    size = os.path.getsize(path)
    is_stub = size < _LARGEST_STUB and '"gemini"' not in files.read_text(path, _LARGEST_STUB)
    return not is_stub, path.endswith(".jsonl"), size


def transcript(path: str, session_id: str) -> Transcript:
    from threadline.clients.gemini.chat import transcript_of

    return transcript_of(path, folder_to_resume_in(path) or "")


def resume_command(session_id: str | None) -> list[str]:
    return ["gemini", *(["--resume", session_id] if session_id else [])]


def folder_to_resume_in(path: str) -> str | None:
    return files.read_text(f"{path.rpartition('/chats/')[0]}/.project_root").strip() or None
