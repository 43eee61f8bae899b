"""A hook's input, read within a bound on time and size, and reduced to what threadline uses."""

from __future__ import annotations

import os
import select
import time

from threadline.model import quick_json
from threadline.model.errors import Failure
from threadline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LARGEST = 2 << 20
_PATIENCE = 0.4
_NEEDED = "session_id|transcript_path|cwd|hook_event_name|agent_id|source|reason|file_path|notebook_path|prompt"


class Payload:
    def __init__(self, fields: dict[str, Any]) -> None:
        def text(name: str, within: Any = fields) -> str:
            value = within.get(name) if isinstance(within, dict) else None
            return value if isinstance(value, str) and "\0" not in value else ""

        self.session_id = text("session_id") or os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        self.cwd = text("cwd") if os.path.isabs(text("cwd")) else paths.working_folder()
        self.transcript = text("transcript_path")
        self.event = text("hook_event_name")
        self.source = text("source") or "startup"
        self.reason = text("reason")
        self.prompt = text("prompt")
        self.last_words = text("last_assistant_message")
        self.subagent = bool(text("agent_id"))
        tool_input = fields.get("tool_input", fields)
        edited = text("file_path", tool_input) or text("notebook_path", tool_input)
        self.file = edited and os.path.join(self.cwd, edited)


def read(descriptor: int = 0) -> Payload:
    data, end = b"", time.monotonic() + _PATIENCE
    while len(data) < _LARGEST and select.select([descriptor], [], [], max(0, end - time.monotonic()))[0]:
        chunk = os.read(descriptor, _LARGEST)
        data += chunk
        if chunk.rstrip().endswith(b"}") and (fields := _whole(data)) is not None:
            return Payload(fields)  # without waiting for an end of input that may never come
        if not chunk or time.monotonic() > end:
            break
    if fields := _from_start(data):
        return Payload(fields)
    raise Failure(f"the hook's input was {'not a JSON object' if data.strip() else 'empty'}")


def _whole(data: bytes) -> dict[str, Any] | None:
    try:
        fields = quick_json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _from_start(data: bytes) -> dict[str, str]:
    """A huge payload names its session and file before the file's content."""
    import re

    fields: dict[str, str] = {}
    pattern = rf'(?<!\\)"({_NEEDED})"\s*:\s*"((?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{{4}}){{0,8000}}+)'
    for name, value in re.findall(pattern, data.decode(errors="replace")):
        try:
            fields.setdefault(name, quick_json.loads(f'"{value}"'))
        except ValueError:
            continue
    return fields
