"""What this machine remembers of each session while it runs. It all goes when the session ends."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from threadline.capture.kept import Captured
from threadline.clients.protocol import Cursor
from threadline.system import cache, files, paths
from threadline.system.liveness import ProcessId
from threadline.system.locks import Lock

_TAG = "session"
_PRIVATE_KEPT = 256 << 10


class ClientProcess:
    """It lasts while the client runs."""

    id: ProcessId | None = None
    client = "claude"
    outer: tuple[tuple[str, str], ...] = ()  # the marks of the other clients from whose shells it was started
    is_shared = False  # other sessions run in it too, so it may outlive this one
    hooked = False  # a hook has seen it, not only commands
    seen = ""


class Whereabouts:
    """It follows the session from place to place, and a fork begins with it."""

    cwd = ""
    started_in = ""
    edited_in = ""  # the worktree of the repository file that it last edited
    root = ""
    crossed_roots = False
    visited: tuple[str, str] | None = None  # the last place whose threads it was told of
    cleared_at: tuple[str, str] | None = None  # where /clear was typed, until it has a thread again
    forked = False

    def __init__(self) -> None:
        self.root_overrides: dict[tuple[str, str], str] = {}  # by thread and clone: the root that `move --root` gave it


class Attachment:
    """It lasts while the session is on one thread. With no `thread`, it is on none."""

    by_visit = False  # it came about on walking into a place, not on starting or working there
    working = False  # the session has written or edited in the thread

    def __init__(self, thread: str = "", pinned: bool = False) -> None:
        self.thread = thread
        self.pinned = pinned  # by name, not by place
        self.bound_places: list[dict[str, str]] = []  # one in each repository


class KnownThreads:
    """The ids that the session has met in its root. It lasts while the session stays there."""

    left = ""  # its previous thread
    offered = ""
    shown = ""  # another session's thread, which "go on" does not mean

    def __init__(self, *briefed: str) -> None:
        self.briefed = list(briefed)
        self.edited: list[int] = []  # checksums of the files that other threads' have been compared with


class Reading:
    """How far the transcript has been read, and what hooks have told ahead of it."""

    prompt = ""  # the latest request
    subagent_edits_read = 0

    def __init__(self, transcript: str = "", cursor: Cursor | None = None) -> None:
        self.transcript = transcript
        self.cursor = cursor or {}
        self.edits_ahead: dict[str, int] = {}  # by path: how many more the transcript has told of than the hooks
        self.commands_ran: list[tuple[str, str]] = []  # from when to when, of those that may have changed files


class Pace:
    """How often it has appended heartbeats, and been nudged."""

    beats_spent: tuple[float, str] = (0, "")  # see features/tracking/recording.py
    unrecorded_work = 0
    nudges = 0
    nudged = ""


class SessionState:
    """Plain data, in parts that each end at one time. With an empty id it stands for a terminal, and is never saved."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.process = ClientProcess()
        self.where = Whereabouts()
        self.attachment = Attachment()
        self.known = KnownThreads()
        self.reading = Reading()
        self.captured: Captured = {}
        self.pace = Pace()
        self.declined: list[str] = []  # threads that it was detached from
        self.last_written: tuple[str, str] | None = None  # root and thread
        self.redacted_fingerprints: list[tuple[int, int]] = []
        self.cited: list[int] = []  # the keys of the rulings that it has been shown with their reasons

    @property
    def thread(self) -> str:
        return self.attachment.thread

    @property
    def folders(self) -> set[str]:
        """Where it is, and where its thread is bound."""
        worktrees = (place["worktree"] for place in self.attachment.bound_places)
        return {self.where.cwd, self.where.edited_in, *worktrees} - {""}

    @property
    def is_at_work(self) -> bool:
        return bool(self.reading.prompt) or any(
            turn["state"] == "working" for turn in self.captured.get("turns", [])[-1:]
        )

    def is_on(self, root: str, thread: str) -> bool:
        return (self.where.root, self.thread) == (root, thread)

    def as_stored(self) -> dict[str, Any]:
        return {key: getattr(part, name) for key, part, name in self._fields()}

    def restore(self, stored: dict[str, Any]) -> None:
        for key, part, name in self._fields():
            setattr(part, name, stored.get(key, getattr(part, name)))

    def _fields(self) -> Iterator[tuple[str, object, str]]:
        for part, fields in _STORED.items():
            for key, _, name in (field.partition("=") for field in fields.split()):
                yield key, getattr(self, part) if part else self, name or key


# The keys of a session's file, by part, each with its attribute where that is named otherwise.
# A key never changes: sessions run across upgrades.
_STORED = {
    "": "id captured declined last_written withheld=redacted_fingerprints cited",
    "process": "process=id client outer is_shared hooked seen",
    "where": "cwd started_in edited_in root crossed_roots visited cleared_at forked taken_along=root_overrides",
    "attachment": "thread pinned working passing=by_visit homes=bound_places",
    "known": "left offered shown briefed edited",
    "reading": "transcript cursor prompt edits_ahead subagent_edits_read commands_ran",
    "pace": "beats_spent unrecorded_work nudges nudged",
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


def load(session_id: str) -> SessionState | None:
    return _from_file(path(session_id, "state")) if session_id else None


def load_all() -> list[SessionState]:
    names = [name for name in files.names_in(paths.local("sessions")) if name.endswith(".state")]
    return [session for name in names if (session := _from_file(paths.local("sessions", name)))]


def _from_file(file: str) -> SessionState | None:
    if (state := cache.load(file, _TAG)) is None:
        return None
    session = SessionState("")
    if "pending" in state:
        from threadline.sessions.old_state import upgraded

        state = upgraded(state)
    session.restore(state)
    return session


def save(session: SessionState) -> None:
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
    for kind in ("state", "edits", "gate", "now", "owed", "lock"):
        files.remove(path(session_id, kind))


def remove_strays(older_than: float) -> None:
    """Clear what sessions with no state left behind."""
    names = set(files.names_in(paths.local("sessions")))
    for name in names:
        file = paths.local("sessions", name)
        try:
            if f"{name.partition('.')[0]}.state" not in names and os.lstat(file).st_ctime < older_than:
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


def hand_over(session: SessionState) -> None:
    """Leave word for the session that takes this one's place in the same client, after /clear or a fork."""
    if session.process.id:
        cache.save(paths.local("sessions", f"client-{session.process.id[0]}.handover"), _TAG, session.as_stored())


def change_handovers(change: Callable[[SessionState], None]) -> None:
    for name in files.names_in(paths.local("sessions")):
        if name.endswith(".handover") and (session := _from_file(paths.local("sessions", name))):
            change(session)
            cache.store(paths.local("sessions", name), _TAG, session.as_stored())


def take_over(process: ProcessId) -> SessionState | None:
    file = paths.local("sessions", f"client-{process[0]}.handover")
    before = _from_file(file)
    files.remove(file)
    return before if before and before.process.id == process else None
