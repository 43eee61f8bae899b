"""The sessions that have reached a root which is not syncable. A mark outlives its session, which can be resumed."""

from typing import NamedTuple

from threadline.sessions.state_files import file_name
from threadline.system import files, paths
from threadline.system.locks import Lock

_CHARACTERS_KEPT = 1 << 20


class Mark(NamedTuple):
    """The first private root that a session reached, and when. The first releases noted neither."""

    root: str = ""
    time: str = ""


def mark_of(session_id: str) -> Mark | None:
    if not session_id:
        return None
    marks = "\n" + files.read_text(_path(), -1).replace("\n", "\t\n")
    _, is_marked, rest = marks.partition(f"\n{file_name(session_id)}\t")
    if not is_marked:
        return None
    return Mark(*rest.partition("\n")[0].split("\t")[:2])


def is_private(session_id: str) -> bool:
    return mark_of(session_id) is not None


def mark(session_id: str, root: str, time: str = "") -> None:
    """Note that the session reached this root. With no `time`, that holds from its start. Its first mark stays."""
    if not session_id or is_private(session_id):
        return
    with Lock(paths.local("private-sessions.lock")):
        earlier = files.read_text(_path(), -1)[-_CHARACTERS_KEPT:]
        files.replace(_path(), f"{earlier}{file_name(session_id)}\t{root}\t{time}\n".encode())


def _path() -> str:
    return paths.local("private-sessions")
