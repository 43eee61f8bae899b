"""The file that a decision's reason rests on, and whether it has changed since."""

from __future__ import annotations

import os
import zlib

from threadline.events.schema import Draft, Fields
from threadline.git.place import Place
from threadline.render.style import clip
from threadline.system import files, paths
from threadline.text.errors import UsageError
from threadline.threads.thread import Thread

_LARGEST = 16 << 20  # a hook reads it


def resting_on(typed: str, cwd: str, place: Place) -> Draft:
    """In a checkout, the file is named from its top, so that it is found in any other."""
    tried = [os.path.join(folder, os.path.expanduser(typed)) for folder in (cwd, place.folder)]
    path = next(filter(os.path.isfile, tried), None)
    if path is None or (checksum := _checksum(path)) is None:
        why = "is not a file" if path is None else "cannot be read, or is larger than 16 MiB"
        raise UsageError(f"{clip(typed, 200)} {why}; nothing was written", "name the file that the reason rests on")
    path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    is_inside = place.checkout and paths.contains(place.folder, path)
    return {"rests_on": os.path.relpath(path, place.folder) if is_inside else path, "checksum": checksum}


def doubt(thread: Thread, decision: Fields, here: Place | None) -> str:
    """What stands before a decision whose file has changed: in this checkout, or else in the thread's own."""
    if not (name := decision.get("rests_on")) or "checksum" not in decision or "\0" in name:
        return ""
    binds = list(thread.places.values())[::-1]
    tops = (
        [here.folder]
        if here and here.checkout and (not binds or any(bind.get("repo") in here.repos for bind in binds))
        else []
    )
    tops = tops or [
        folder for bind in binds for folder in (bind["worktree"], bind.get("clone", "")) if os.path.isdir(folder)
    ]
    if not tops and not os.path.isabs(name):
        return ""  # its repository is not on this machine
    path = next(filter(os.path.isfile, (os.path.join(top, name) for top in tops or ["/"])), None)
    if path and _checksum(path) == decision["checksum"]:
        return ""
    return f"[worth another look: {clip(name, 60)} {'has changed' if path else 'is gone'}] "


def _checksum(path: str) -> str | None:
    """The same in a checkout with other line ends."""
    try:
        content = files.read(path, _LARGEST + 1)
    except OSError:
        return None
    return None if len(content) > _LARGEST else format(zlib.crc32(content.replace(b"\r\n", b"\n")), "08x")
