"""The skills that ship in the package, and their copies in Claude Code's folder."""

import os
from contextlib import suppress

from threadline.clients.claude.setup.entries import PACKAGE
from threadline.clients.claude.setup.settings_file import content_of
from threadline.clients.claude.setup.writes import Change
from threadline.system import files, paths

NAMES = ("open-threads", "wrap-up")
_MARK = b"<!-- Installed by threadline."


def to_install(name: str) -> Change:
    path = os.path.join(paths.claude_home(), "skills", name, "SKILL.md")
    return Change(path, content_of(path), files.read(os.path.join(PACKAGE, "skills", name, "SKILL.md")))


def is_foreign(change: Change) -> bool:
    """Whether the person has a skill of their own by that name."""
    return change.before is not None and _MARK not in change.before


def remove_empty_folders() -> None:
    folder = os.path.join(paths.claude_home(), "skills")
    for name in NAMES:
        with suppress(OSError):
            os.rmdir(os.path.join(folder, name))
            os.rmdir(folder)
