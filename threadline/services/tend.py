"""The one-line note that tend shows on a session's card."""

import os
import time
import zlib

from threadline.system import files, paths, switches

CLIENT = "claude"  # whose sessions it lists
NOTE_LIMIT = 120


def notes_folder() -> str:
    return os.path.join(paths.user_home(), ".claude", "tend-note")


def write_note(session_id: str, line: str) -> None:
    """Set the note, or remove it when `line` is empty, unless someone else wrote the one that is there."""
    if switches.is_set("THREADLINE_NO_DASHBOARD"):
        return
    path = os.path.join(notes_folder(), session_id)
    data = f"{line}\n".encode()
    try:
        there = files.read(path, 4096)
        if there == data or os.stat(path).st_mtime_ns // 1000 % 10**6 != _mark(there):
            return
    except FileNotFoundError:
        pass
    if not line:
        files.remove(path)
        return
    files.make_folder(os.path.dirname(path))
    with open(f"{path}.tmp", "wb") as file:
        file.write(data)
    marked = int(time.time()) * 10**9 + _mark(data) * 1000
    os.utime(f"{path}.tmp", ns=(marked, marked))
    os.replace(f"{path}.tmp", path)


def _mark(data: bytes) -> int:
    """Our notes carry a checksum in the microseconds of their time, so they are known with no record kept."""
    return zlib.crc32(data) % 999_999 + 1
