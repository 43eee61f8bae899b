"""Claude Code, as hooks and commands see it: a `protocol.Client`."""

from __future__ import annotations

import os
from typing import Any

from threadline.clients import cursors, hook_input
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Transcript
from threadline.clients.steps import Step
from threadline.system import files, paths

_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "subagent": "SubagentStart"}

is_at_the_end = cursors.is_at_the_end


def read_hook(fields: dict[str, Any]) -> HookInput:
    hook, tool = hook_input.read_hook("claude", fields), fields.get("tool_input", fields)
    hook.session_id = hook.session_id or session_from_environment()
    hook.process, hook.last_words = hook_input.process_in("CLAUDE_PID"), text_in(fields, "last_assistant_message")
    edited = text_in(tool, "file_path") or text_in(tool, "notebook_path")
    hook.edited = [os.path.join(hook.cwd, edited)] if edited else []
    return hook


def format_reply(name: str, hook: HookInput, context: str, message: str) -> dict[str, object]:
    hook.event = _EVENTS.get(name) or (hook.event if hook.event == "PostToolUseFailure" else "PostToolUse")
    return hook_input.format_reply(name, hook, context, message)


def session_from_environment() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def steps_in_prompt(prompt: str) -> list[Step]:
    from threadline.clients.claude.messages import steps_of

    return steps_of(prompt)


def find_transcript(session_id: str, *known: str) -> str | None:
    """The transcript: where it was said to be, or else under any project, since the client moves them."""
    for path in known:
        if path and os.path.isfile(path):
            return path
    projects = os.path.join(paths.claude_home(), "projects")
    found = [
        path for name in files.names_in(projects) if os.path.isfile(path := f"{projects}/{name}/{session_id}.jsonl")
    ]
    return max(found, key=os.path.getmtime, default=None)


def transcript(path: str, session_id: str) -> Transcript:
    from threadline.clients.claude.transcript import ClaudeTranscript

    return ClaudeTranscript(path)


def resume_command(session_id: str | None) -> list[str]:
    return ["claude", *(["--resume", session_id] if session_id else [])]


def folder_to_resume_in(path: str) -> str | None:
    return None
