"""Claude Code, as hooks and commands see it: a `protocol.Client`."""

from __future__ import annotations

import os

from threadline.clients.hook_input import HookInput, text_in
from threadline.system import files, paths
from threadline.text.quick_typing import Any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.protocol import Transcript
    from threadline.clients.steps import Step

_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "subagent": "SubagentStart"}


def read_hook(fields: dict[str, Any]) -> HookInput:
    cwd, tool = text_in(fields, "cwd"), fields.get("tool_input", fields)
    session_id = text_in(fields, "session_id") or session_from_environment()
    hook = HookInput(session_id, cwd if os.path.isabs(cwd) else paths.working_folder())
    hook.transcript, hook.event = text_in(fields, "transcript_path"), text_in(fields, "hook_event_name")
    hook.source, hook.reason = text_in(fields, "source") or "startup", text_in(fields, "reason")
    hook.prompt, hook.last_words = text_in(fields, "prompt"), text_in(fields, "last_assistant_message")
    hook.by_subagent = bool(text_in(fields, "agent_id"))
    edited = text_in(tool, "file_path") or text_in(tool, "notebook_path")
    hook.edited = edited and os.path.join(hook.cwd, edited)
    return hook


def format_reply(name: str, hook: HookInput, context: str, message: str) -> dict[str, object]:
    event = _EVENTS.get(name) or (hook.event if hook.event == "PostToolUseFailure" else "PostToolUse")
    for_model = {"hookEventName": event, "additionalContext": context}
    reply: dict[str, object] = {"hookSpecificOutput": for_model} if context else {}
    return reply | ({"systemMessage": message} if message else {})


def session_from_environment() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def process_from_environment() -> int | None:
    pid = os.environ.get("CLAUDE_PID", "")
    return int(pid) if pid.isascii() and pid.isdigit() and 0 < int(pid) < 1 << 31 else None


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


def transcript(path: str) -> Transcript:
    from threadline.clients.claude.transcript import ClaudeTranscript

    return ClaudeTranscript(path)


def resume_command(session_id: str | None) -> list[str]:
    return ["claude", *(["--resume", session_id] if session_id else [])]
