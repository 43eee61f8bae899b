"""A client that is known by its hooks' payloads alone: a `protocol.Client`, made from its row."""

from __future__ import annotations

import os
import re
from typing import Any

from threadline.clients import hook_input
from threadline.clients.hook_input import HookInput, text_in
from threadline.clients.protocol import Cursor, Transcript
from threadline.clients.steps import Step, UserMessage
from threadline.system import liveness, paths
from threadline.text.known_clients import PayloadClient

_SOURCES = ("resume", "compact", "clear")  # any other is a new session
_LEADING_REMINDERS = r"(?s)\A(?:\s*<(system[-_]reminder)>.*?</\1>)+"
_LIMITS = ("rate_limit", "billing_error")


class Agent:
    def __init__(self, row: PayloadClient) -> None:
        self._row = row

    def read_hook(self, fields: dict[str, Any]) -> HookInput:
        row = self._row
        fields = {name: fields[alias] for alias, name in row.field_aliases if alias in fields} | fields
        hook = hook_input.read_hook(row.name, fields)
        hook.process = liveness.starter()
        hook.shares_process = row.shares_process
        hook.is_only_source = True
        hook.runs_every_entry = row.ignores_matchers
        hook.prompt = text_in(fields, "submitted_prompt") or hook.prompt
        hook.prompt_id = text_in(fields, "prompt_id")
        hook.may_be_the_clients = "submitted_prompt" not in fields
        if hook.source not in _SOURCES:
            hook.source = "startup"
        hook.attached = _attached_in(fields)
        hook.shell_tool = row.shell_tool
        if fields.get("tool_name") in row.edit_tools:
            from threadline.clients.payloads.calls import edited_by

            hook.edited = edited_by(fields, hook.cwd)
        _read_ending(hook, fields)
        return hook

    def format_reply(self, name: str, hook: HookInput, context: str, message: str) -> dict[str, object]:
        if not self._row.context_key:
            return hook_input.format_reply(name, hook, context, message)
        if not context:
            return {}
        return {"continue": True, self._row.context_key: context}

    def session_from_environment(self) -> str:
        return os.environ.get(self._row.gate_variable, "")

    def steps_in_prompt(self, prompt: str) -> list[Step]:
        if self._row.attachments_follow:
            prompt = prompt.partition(self._row.attachments_follow)[0]
        request = re.sub(_LEADING_REMINDERS, "", prompt).strip()
        return [UserMessage(request)] if request else []

    def find_transcript(self, session_id: str, *known: str) -> str | None:
        """Its words are never read. That it is there shows that the session can be resumed."""
        for path in known:
            if os.path.isfile(path):
                return path
        if not self._row.transcripts:
            return None
        import glob

        pattern = self._row.transcripts.format(glob.escape(session_id))
        return next(glob.iglob(os.path.join(glob.escape(paths.client_home(self._row.name)), pattern)), None)

    def transcript(self, path: str, session_id: str) -> Transcript:
        return _Unread()

    def is_at_the_end(self, path: str, session_id: str, cursor: Cursor) -> bool:
        return True

    def resume_command(self, session_id: str | None) -> list[str]:
        return [self._row.name, *(["--resume", session_id] if session_id else [])]

    def folder_to_resume_in(self, path: str) -> str | None:
        from threadline.clients.reading import first_record

        return text_in(first_record(path), "cwd") or None


class _Unread:
    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        return [], cursor


def _attached_in(fields: dict[str, Any]) -> list[str]:
    attachments = fields.get("attachments")
    if not isinstance(attachments, list):
        return []
    return [text_in(attachment, "file_path") for attachment in attachments]


def _read_ending(hook: HookInput, fields: dict[str, Any]) -> None:
    """How the turn ended. Only the hook at its end looks at this."""
    status = fields.get("status")
    hook.was_interrupted = status == "aborted"
    hook.has_failed = status == "error" or hook.event == "StopFailure"
    hook.hit_limit = hook.has_failed and fields.get("error") in _LIMITS
    hook.last_words = text_in(fields, "last_assistant_message").replace("[no response text]", "")
