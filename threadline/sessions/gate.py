"""The file by which the shell entry skips a heartbeat without starting Python.

Its time is when the next heartbeat is due. Its lines are the session's folder, then a file and that file's
content for each repository whose branch matters.
"""

import os
import time
from contextlib import suppress

from threadline.sessions import state_files
from threadline.system import files, paths

_SECONDS_SHUT = 60


def shut(session_id: str, folder: str, watched: list[str], alias: str = "") -> None:
    lines = [folder]
    for file in dict.fromkeys(watched):
        lines += [file, files.read_text(file).replace("\n", "")]
    path = state_files.path(session_id, "gate")
    files.replace(path, os.fsencode("\n".join(lines) + "\n"))
    due = time.time() + _SECONDS_SHUT
    os.utime(path, (due, due))
    if alias:  # a link, so that opening the gate needs only the session's id
        files.remove(link := paths.local("sessions", f"{alias}.gate"))
        with suppress(OSError):  # another session has just taken it, or this disk has no links
            os.symlink(os.path.basename(path), link)


def open_now(session_id: str) -> None:
    files.remove(state_files.path(session_id, "gate"))
