"""GitHub Copilot CLI, as hooks and commands see it: a `protocol.Client`."""

from __future__ import annotations

import os
from typing import Any

from threadline.clients import cursors, hook_input
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Transcript
from threadline.clients.steps import Step
from threadline.system import liveness, paths

EVENTS_FILE = "events.jsonl"

is_at_the_end = cursors.is_at_the_end


def read_hook(fields: dict[str, Any]) -> HookInput:
    hook = hook_input.read_hook("copilot", fields)
    hook.session_id = hook.session_id or text_in(fields, "sessionId")  # a subagent's start has the older spelling
    hook.is_ignored = _is_a_subagents_own(fields) or _is_an_editors(hook)
    if hook.event == "SessionEnd" and not hook.is_ignored:
        from threadline.clients.copilot.flushing import wait_for_the_end

        wait_for_the_end(os.path.join(sessions_folder(), os.path.basename(hook.session_id), EVENTS_FILE))
    hook.transcript = find_transcript(os.path.basename(hook.session_id), hook.transcript) or ""
    hook.process = liveness.starter()
    hook.shares_process = True  # the UI keeps a session open when it goes to another
    hook.gate_alias = f"copilot-{os.path.basename(os.environ.get('PWD') or hook.cwd)}"
    hook.briefs_with_prompt = True  # no SessionStart follows a compaction, which drops the brief
    hook.briefs_at_start_too = True
    hook.ends_fully_logged = bool(hook.transcript)  # Esc before any answer cuts the request out, with no notice
    hook.edited = _edited_by(fields, hook.cwd)
    if hook.event == "PreCompact":
        hook.source = "compact"
    elif hook.source == "new":
        hook.source = "startup"
    elif hook.transcript and (hook.source == "resume" or hook.event == "UserPromptSubmit"):
        from threadline.clients.copilot.forks import origin_if_unused

        hook.forked_from = origin_if_unused(hook.transcript, hook.session_id)
        if hook.forked_from:
            hook.source = "fork"
            hook.briefs_at_start_too = False  # the start and the first prompt run at once, and either may come first
    return hook


def _is_a_subagents_own(fields: dict[str, Any]) -> bool:
    """A subagent's hooks give it a session of its own, though its records are in its parent's transcript."""
    return "agent_id" in fields and fields["agent_id"] == fields.get("session_id")


def _is_an_editors(hook: HookInput) -> bool:
    """VS Code's own agent loads this client's hooks too, and names a transcript of another kind."""
    return bool(hook.transcript) and not hook.transcript.endswith(EVENTS_FILE) and "COPILOT_CLI" not in os.environ


def _edited_by(fields: dict[str, Any], folder: str) -> list[str]:
    if fields.get("tool_name", "Edit") not in ("Edit", "Write") or "tool_input" not in fields:
        return []
    from threadline.clients.copilot.edits import files_named_in

    return [os.path.normpath(os.path.join(folder, file)) for file in files_named_in(fields["tool_input"])]


def format_reply(name: str, hook: HookInput, context: str, message: str) -> dict[str, object]:
    """The client drops context in any other form, and shows the person nothing."""
    return {"additionalContext": context} if context else {}


def session_from_environment() -> str:
    """A subagent's commands get an id that is no session's."""
    session_id = os.environ.get("COPILOT_AGENT_SESSION_ID", "")
    if os.path.isdir(sessions_folder()) and not find_transcript(session_id):
        return ""
    return session_id


def steps_in_prompt(prompt: str) -> list[Step]:
    from threadline.clients.copilot.requests import request_in
    from threadline.clients.steps import UserMessage

    request = request_in(prompt)
    return [UserMessage(request)] if request else []


def sessions_folder() -> str:
    return os.path.join(paths.client_data("copilot"), "session-state")


def find_transcript(session_id: str, *known: str) -> str | None:
    """Early versions kept one file for a session, where later ones keep a folder."""
    own = os.path.join(sessions_folder(), session_id)
    return next(filter(os.path.isfile, (*known, f"{own}/{EVENTS_FILE}", f"{own}.jsonl")), None)


def transcript(path: str, session_id: str) -> Transcript:
    from threadline.clients.copilot.events import transcript_of

    return transcript_of(path)


def resume_command(session_id: str | None) -> list[str]:
    return ["copilot", *(["--resume", session_id] if session_id else [])]


def folder_to_resume_in(path: str) -> str | None:
    return None
