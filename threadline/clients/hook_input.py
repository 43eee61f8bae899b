"""A hook's input: JSON read within a bound on time and size, and what threadline uses of it."""

import os
import select
import time

from threadline.text import quick_json
from threadline.text.errors import ThreadlineError
from threadline.text.quick_typing import Any

_LARGEST = 2 << 20
_PATIENCE = 0.4
_NEEDED = "session_id|transcript_path|cwd|hook_event_name|agent_id|source|reason|file_path|notebook_path|prompt"


class HookInput:
    """In no client's terms. What a hook was not told is empty."""

    transcript = ""
    event = ""  # the client's own name for it
    source = "startup"  # or resume, compact, clear, fork
    reason = ""  # why the session ends
    prompt = ""
    last_words = ""
    edited = ""  # an absolute path
    by_subagent = False

    def __init__(self, session_id: str, cwd: str) -> None:
        self.session_id = session_id
        self.cwd = cwd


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
