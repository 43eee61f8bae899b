"""Migrates the file of a session that was running when threadline was upgraded. The next save replaces it."""

import marshal
import os
from typing import Any

from threadline.sessions import privacy_record
from threadline.system import files
from threadline.text import times

_CHECKSUM_SIZE = 4


def migrated(file: str) -> dict[str, Any]:
    """The session as JSON would hold it. If the file cannot be read, it is captured only from now on."""
    try:
        old = marshal.loads(files.read(file)[_CHECKSUM_SIZE:])
        privacy_record.note_redacted_text(old["id"], old.get("withheld", []))
        return _as_json(old)
    except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError):
        # What it said until the file was last written may be in a log already, or have been redacted.
        cursor = {"after": times.stamp(files.modified(file))}
        return {"id": os.path.basename(file).partition(".")[0], "reading": {"cursor": cursor}}


def _as_json(old: dict[str, Any]) -> dict[str, Any]:
    overrides: dict[str, dict[str, str]] = {}
    for (thread_id, clone), root in old.get("taken_along", {}).items():
        overrides.setdefault(thread_id, {})[clone] = root
    return {
        **_only(old, "id", "captured", "declined"),
        "process": _only(old, "client", "hooked", "seen") | {"id": old["process"]},
        "where": _only(old, "cwd", "started_in", "edited_in", "root", "crossed_roots") | {"root_overrides": overrides},
        "attachment": _only(old, "thread", "pinned") | {"bound_places": old.get("homes", [])},
        "reading": _only(old, "transcript", "cursor"),
    }


def _only(old: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: old[name] for name in names if name in old}
