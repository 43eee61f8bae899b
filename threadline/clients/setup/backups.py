"""The copies that are kept of a client's settings file, one for each state in which it was changed."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace

from threadline.clients.setup.settings_file import SettingsFile
from threadline.clients.setup.wiring import Part
from threadline.system import files
from threadline.text.errors import ThreadlineError

_DIGITS = 12
_FIRST_RELEASE_DIGITS = 8


def path_for(home: str, part: Part, content: bytes) -> str:
    return f"{_prefix(home, part)}{hashlib.sha256(content).hexdigest()[:_DIGITS]}.bak"


def oldest_first(home: str, part: Part) -> list[SettingsFile]:
    """Those that can be read."""
    in_home = [os.path.join(home, name) for name in files.names_in(home)]
    paths = [path for path in in_home if path.startswith(_prefix(home, part)) and os.path.isfile(path)]
    backups = []
    for path in sorted(paths, key=os.path.getmtime):
        with suppress(ThreadlineError):
            backup = replace(part, path=path).load()
            backup.data()
            backups.append(backup)
    return backups


def mended(home: str, part: Part) -> SettingsFile:
    """The part's file, with any settings that the first release misplaced put back. Nothing is written.

    Its backups count only until a later release has made one: a setting that is missing after that, the person removed.
    """
    if part.put_back is None:
        return part.load()
    backups = oldest_first(home, part)
    old_length = len(f"{_prefix(home, part)}.bak") + _FIRST_RELEASE_DIGITS
    are_all_old = all(len(backup.path) == old_length for backup in backups)
    return part.put_back(part.load(), backups if are_all_old else [])


def _prefix(home: str, part: Part) -> str:
    return os.path.join(home, f"{os.path.basename(part.path)}.threadline-")
