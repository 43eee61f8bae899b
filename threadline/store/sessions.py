"""What this machine remembers of each session while it runs. It all goes when the session ends."""

from __future__ import annotations

import os
import zlib

from threadline.system import cache, files, paths
from threadline.system.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from threadline.capture.kept import Captured

_TAG = "session"
_PRIVATE_KEPT = 256 << 10


class Session:
    """Plain data. With an empty id it stands for a person's terminal, and is never saved."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.hooked = False  # a hook has seen it, not only commands
        self.process: tuple[int, str, str] | None = None
        self.seen = ""
        self.cwd = ""
        self.edited_in = ""  # the worktree of the repository file that it last edited
        self.transcript = ""
        self.cursor: dict[str, Any] = {}
        self.edits_ahead: dict[str, int] = {}  # by path: how many more the transcript has told of than the hooks
        self.subagent_edits_read = 0
        self.commands_ran: list[tuple[str, str]] = []  # from when to when, of those that may have changed files

        self.root = ""
        self.thread = ""
        self.pinned = False  # attached by name, not by place
        self.homes: list[dict[str, str]] = []  # the attachment's place in each repository
        self.left = ""  # its previous thread
        self.taken_along: dict[tuple[str, str], str] = {}  # by thread and clone: the root that `move --root` gave it
        self.passing = False  # it was attached on walking into a place, not on starting or working there
        self.cleared_at: tuple[str, str] | None = None  # where /clear was typed, until it has a thread again
        self.forked = False
        self.visited: tuple[str, str] | None = None  # the last place whose threads it was told of
        self.briefed: list[str] = []
        self.offered = ""
        self.shown = ""  # another session's thread, which "go on" does not mean
        self.declined: list[str] = []
        self.last_written: tuple[str, str] | None = None  # root and thread

        self.prompt = ""  # the latest request, until the transcript is read
        self.captured: Captured = {}
        self.withheld: list[tuple[int, int]] = []  # redacted texts: see model/withheld.py
        self.crossed_roots = False
        self.working = False  # it has written or edited in its thread
        self.beats_spent: tuple[float, str] = (0, "")  # see actions/recording.py
        self.unrecorded_work = 0
        self.nudges = 0
        self.nudged = ""
        self.cited: list[str] = []  # what the prompt hook has already said

    def as_stored(self) -> dict[str, Any]:
        return {key: getattr(self, name) for key, name in _STORED.items()}


# The keys of a session's file, and the attribute that each holds. A key never changes: sessions run across upgrades.
_STORED = {
    "id": "id",
    "hooked": "hooked",
    "process": "process",
    "seen": "seen",
    "cwd": "cwd",
    "edited_in": "edited_in",
    "transcript": "transcript",
    "cursor": "cursor",
    "edits_ahead": "edits_ahead",
    "subagent_edits_read": "subagent_edits_read",
    "commands_ran": "commands_ran",
    "root": "root",
    "thread": "thread",
    "pinned": "pinned",
    "homes": "homes",
    "left": "left",
    "taken_along": "taken_along",
    "passing": "passing",
    "cleared_at": "cleared_at",
    "forked": "forked",
    "visited": "visited",
    "briefed": "briefed",
    "offered": "offered",
    "shown": "shown",
    "declined": "declined",
    "last_written": "last_written",
    "prompt": "prompt",
    "captured": "captured",
    "withheld": "withheld",
    "crossed_roots": "crossed_roots",
    "working": "working",
    "beats_spent": "beats_spent",
    "unrecorded_work": "unrecorded_work",
    "nudges": "nudges",
    "nudged": "nudged",
    "cited": "cited",
}


def file_name(session_id: str) -> str:
    """A name that cannot lead out of its folder. The shell entry accepts the same ids as they are."""
    plain = session_id.replace("-", "").replace("_", "")
    if plain.isascii() and plain.isalnum() and len(session_id) <= 128:
        return session_id
    return f"odd-{zlib.crc32(session_id.encode(errors='backslashreplace')):08x}"


def path(session_id: str, kind: str) -> str:
    return paths.local("sessions", f"{file_name(session_id)}.{kind}")


def lock(session_id: str, patience: float = 20) -> Lock:
    return Lock(path(session_id, "lock"), patience)


def load(session_id: str) -> Session | None:
    return _from_file(path(session_id, "state")) if session_id else None


def load_all() -> list[Session]:
    names = [name for name in files.names_in(paths.local("sessions")) if name.endswith(".state")]
    return [session for name in names if (session := _from_file(paths.local("sessions", name)))]


def _from_file(file: str) -> Session | None:
    if (state := cache.load(file, _TAG)) is None:
        return None
    session = Session("")
    if "pending" in state:
        from threadline.store.old_sessions import upgraded

        state = upgraded(state)
    for key in _STORED.keys() & state.keys():
        setattr(session, _STORED[key], state[key])
    return session


def save(session: Session) -> None:
    if session.id:
        cache.store(path(session.id, "state"), _TAG, session.as_stored())


def add_subagent_edit(session_id: str, file: str) -> None:
    """One append, which needs no lock."""
    files.make_folder(paths.local("sessions"))
    descriptor = os.open(path(session_id, "edits"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, os.fsencode(f"{file}\0"))
    finally:
        os.close(descriptor)


def subagent_edits(session_id: str, already_read: int) -> tuple[list[str], int]:
    """The files that are new, and how many there have been."""
    try:
        edited = os.fsdecode(files.read(path(session_id, "edits"))).split("\0")[:-1]
    except OSError:
        return [], 0
    return edited[already_read:], len(edited)


def remove(session_id: str) -> None:
    for kind in ("state", "edits", "gate", "now", "lock"):
        files.remove(path(session_id, kind))


def remove_strays(older_than: float) -> None:
    """Clear what sessions with no state left behind."""
    names = set(files.names_in(paths.local("sessions")))
    for name in names:
        file = paths.local("sessions", name)
        try:
            if f"{name.partition('.')[0]}.state" not in names and os.stat(file).st_ctime < older_than:
                files.remove(file)
        except OSError:
            continue


def is_private(session_id: str) -> bool:
    """Whether the session has ever been in a root that is not syncable. That outlives it, since it can be resumed."""
    return bool(session_id) and f"{file_name(session_id)}\n" in files.read_text(paths.local("private-sessions"), -1)


def mark_private(session_id: str) -> None:
    if not session_id or is_private(session_id):
        return
    with Lock(paths.local("private-sessions.lock")):
        known = files.read_text(paths.local("private-sessions"), -1)[-_PRIVATE_KEPT:]
        files.replace(paths.local("private-sessions"), f"{known}{file_name(session_id)}\n".encode())


def hand_over(session: Session) -> None:
    """Leave word for the session that takes this one's place in the same client, after /clear or a fork."""
    if session.process:
        cache.save(paths.local("sessions", f"client-{session.process[0]}.handover"), _TAG, session.as_stored())


def change_handovers(change: Callable[[Session], None]) -> None:
    for name in files.names_in(paths.local("sessions")):
        if name.endswith(".handover") and (session := _from_file(paths.local("sessions", name))):
            change(session)
            cache.store(paths.local("sessions", name), _TAG, session.as_stored())


def take_over(process: tuple[int, str, str]) -> Session | None:
    file = paths.local("sessions", f"client-{process[0]}.handover")
    before = _from_file(file)
    files.remove(file)
    return before if before and before.process == process else None
