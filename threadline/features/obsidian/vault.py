"""The Markdown files under a folder."""

from __future__ import annotations

import os

_ENDINGS = (".md", ".markdown")


def notes_under(folder: str, problems: dict[str, str]) -> list[str]:
    """Hidden files and folders, such as .trash, are passed over. `problems` gets what cannot be listed."""

    def cannot_list(error: OSError) -> None:
        problems[error.filename] = f"it cannot be read: {error.strerror}"

    found = []
    for parent, folders, names in os.walk(folder, onerror=cannot_list):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += [f"{parent}/{name}" for name in names if name.lower().endswith(_ENDINGS) and not name.startswith(".")]
    return sorted(found)


def name_of(path: str) -> str:
    """What a [[link]] calls the note."""
    return os.path.splitext(os.path.basename(path))[0]
