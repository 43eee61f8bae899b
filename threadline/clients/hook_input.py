"""A hook's input: JSON read within a bound on time and size, and what threadline uses of it."""

import json
import os
import re
import select
import time
from collections.abc import Sequence
from typing import Any

from threadline.text.errors import ThreadlineError

_LARGEST = 2 << 20
_PATIENCE = 0.4
_NEEDED = (
    "session_id|conversation_id|transcript_path|cwd|hook_event_name|timestamp|agent_id|source|reason"
    "|tool_name|file_path|filePath|notebook_path|prompt"
)


class HookInput:
    """In no client's terms. What a hook was not told is empty."""

    transcript = ""
    event = ""  # the client's own name for it
    source = "startup"  # or resume, compact, clear, fork
    forked_from = ""  # a session, where the client says
    reason = ""  # why the session ends
    prompt = ""
    prompt_id = ""  # the same throughout a turn
    may_be_the_clients = False  # the prompt, which it does not say was typed
    attached: Sequence[str] = ()  # to the prompt: paths
    last_words: str | None = None
    fallback_answer = ""  # less exact than the transcript's answer
    was_interrupted = False
    has_failed = False
    hit_limit = False  # on usage
    edited: Sequence[str] = ()  # absolute paths
    shell_tool = "Bash"
    is_only_source = False  # the client's transcript is never read
    runs_every_entry = False  # of an event, whatever their matchers
    open_folders: Sequence[str] = ()  # an editor's, which may give no `cwd`
    by_subagent = False
    briefs_at_start_too = False  # so with a prompt, only a compaction owes a brief
    ends_fully_logged = False  # at its end, a prompt that the transcript lacks was taken back
    is_ignored = False  # it comes from no session that threadline follows
    process: int | None = None  # the client's
    shares_process = False  # other sessions may run in it too
    briefs_with_prompt = False  # it takes no context at a start, and tells of no compaction
    ends_to_rewind = False  # it ends a session before a rewind, and no hook need follow that
    gate_alias = ""  # the name by which the shell entry finds the gate, where it cannot tell the session

    def __init__(self, client: str, session_id: str, cwd: str) -> None:
        self.client = client
        self.session_id = session_id
        self.cwd = cwd
        self.call: dict[str, Any] = {}  # the fields of a tool's hook, for `payloads/calls.py`


def read_hook(client: str, fields: dict[str, Any]) -> HookInput:
    """The fields that every client names alike."""
    cwd = text_in(fields, "cwd")
    hook = HookInput(client, text_in(fields, "session_id"), cwd if _is_folder(cwd) else "")
    if isinstance(open_folders := fields.get("workspace_roots"), list):
        hook.open_folders = list(filter(_is_folder, open_folders))
    hook.transcript = text_in(fields, "transcript_path")
    hook.event = text_in(fields, "hook_event_name")
    hook.source = text_in(fields, "source") or "startup"
    hook.reason = text_in(fields, "reason")
    hook.prompt = text_in(fields, "prompt")
    hook.by_subagent = bool(text_in(fields, "agent_id"))
    if "tool_name" in fields:
        hook.call = fields
    return hook


def _is_folder(value: object) -> bool:
    return isinstance(value, str) and os.path.isabs(value) and "\0" not in value


def format_reply(name: str, hook: HookInput, context: str, message: str) -> dict[str, object]:
    """The form that every client reads."""
    reply: dict[str, object] = {}
    if context:
        reply["hookSpecificOutput"] = {"hookEventName": hook.event, "additionalContext": context}
    if message:
        reply["systemMessage"] = message
    return reply


def process_in(variable: str) -> int | None:
    pid = os.environ.get(variable, "")
    return int(pid) if pid.isascii() and pid.isdigit() and 0 < int(pid) < 1 << 31 else None


def text_in(fields: object, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, str) and "\0" not in value else ""


def read_fields(descriptor: int = 0) -> dict[str, Any]:
    data, end = b"", time.monotonic() + _PATIENCE
    while len(data) < _LARGEST and select.select([descriptor], [], [], max(0, end - time.monotonic()))[0]:
        chunk = os.read(descriptor, _LARGEST)
        data += chunk
        if chunk.rstrip().endswith(b"}") and (fields := _whole(data)) is not None:
            return fields  # without waiting for an end of input that may never come
        if not chunk or time.monotonic() > end:
            break
    if fields := _from_start(data):
        return fields
    raise ThreadlineError(f"the hook's input was {'not a JSON object' if data.strip() else 'empty'}")


def _whole(data: bytes) -> dict[str, Any] | None:
    try:
        fields = json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _from_start(data: bytes) -> dict[str, str]:
    """A huge payload names its session and file before the file's content."""
    fields: dict[str, str] = {}
    pattern = rf'(?<!\\)"({_NEEDED})"\s*:\s*"((?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{{4}}){{0,8000}}+)'
    for name, value in re.findall(pattern, data.decode(errors="replace")):
        try:
            fields.setdefault(name, json.loads(f'"{value}"'))
        except ValueError:
            continue
    return fields
