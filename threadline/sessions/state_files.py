"""The files of running sessions, in `local/sessions`. They all go when a session ends.

A session's state is not a cache: it holds words that are in no log yet. It is JSON, so that any Python can read it.
"""

from __future__ import annotations

import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from threadline.sessions.state import SessionState
from threadline.system import files, paths
from threadline.system.liveness import ProcessId
from threadline.system.locks import Lock
from threadline.text.errors import ThreadlineError

VERSION = 1
_PARTS = ("process", "where", "attachment", "known", "reading", "pace")
_KINDS = ("json", "state", "edits", "gate", "permission", "now", "owed", "lock")


class TooNew(ThreadlineError):
    """A later release wrote the file. It must not be taken for absent, and overwritten."""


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


def exists(session_id: str) -> bool:
    return os.path.exists(path(session_id, "json")) or os.path.exists(path(session_id, "state"))


def load(session_id: str) -> SessionState | None:
    """None for a session with no file, or a damaged one."""
    if not session_id:
        return None
    return _read(path(session_id, "json")) or _read_released(path(session_id, "state"))


def load_all() -> list[SessionState]:
    """Every session that has a file which this release can read."""
    sessions = []
    for name in _names_with_state():
        with suppress(TooNew):
            if session := load(name):
                sessions.append(session)
    return sessions


def save(session: SessionState) -> None:
    if session.id:
        _write(path(session.id, "json"), session)
        files.remove(path(session.id, "state"))


def remove(session_id: str) -> None:
    for kind in _KINDS:
        files.remove(path(session_id, kind))


def remove_strays(older_than: float) -> None:
    """Remove the files that sessions with no state left behind."""
    with_state = _names_with_state()
    for name in files.names_in(paths.local("sessions")):
        file = paths.local("sessions", name)
        with suppress(OSError):
            if name.partition(".")[0] not in with_state and os.lstat(file).st_ctime < older_than:
                files.remove(file)


def add_subagent_edit(session_id: str, file: str) -> None:
    """One append, which needs no lock."""
    files.make_folder(paths.local("sessions"))
    descriptor = os.open(path(session_id, "edits"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, os.fsencode(f"{file}\0"))
    finally:
        os.close(descriptor)


def unread_subagent_edits(session: SessionState) -> list[str]:
    try:
        edited = os.fsdecode(files.read(path(session.id, "edits"))).split("\0")[:-1]
    except OSError:
        return []
    return edited[session.reading.subagent_edits_read :]


def hand_over(session: SessionState) -> None:
    """Leave the state for the session that takes this one's place in the same client, after /clear or a fork."""
    if session.process.id:
        _write(_handover_path(session.process.id), session)


def load_handover(process: ProcessId) -> SessionState | None:
    """The state that the last session in this process handed over."""
    before = _read(_handover_path(process))
    files.remove(_handover_path(process))
    if before and before.process.id == process:
        return before
    return None


def keep_ended(session: SessionState) -> None:
    """Leave the state of a session that is stamped, without its words, in case its transcript still changes."""
    session.keep({})
    session.reading.take_prompts()
    _write(path(session.id, "ended"), session)


def load_ended() -> Iterator[SessionState]:
    for name in files.names_in(paths.local("sessions")):
        if name.endswith(".ended") and (session := _read(paths.local("sessions", name))):
            yield session


def has_ended_for(session_id: str, seconds: float) -> bool:
    return files.modified(path(session_id, "ended")) < time.time() - seconds


def forget_ended(session_id: str) -> None:
    files.remove(path(session_id, "ended"))


def change_all(change: Callable[[SessionState], None]) -> None:
    """Change every saved state, the handed-over and the ended ones too."""
    for name in _names_with_state():
        with lock(name):
            if session := load(name):
                change(session)
                save(session)
    for name in files.names_in(paths.local("sessions")):
        file = paths.local("sessions", name)
        if not name.endswith((".handover", ".ended")):
            continue
        if session := _read(file):
            change(session)
            _write(file, session)
        else:
            files.remove(file)


def _handover_path(process: ProcessId) -> str:
    return paths.local("sessions", f"client-{process[0]}.handover")


def _names_with_state() -> list[str]:
    parts = (name.partition(".") for name in files.names_in(paths.local("sessions")))
    return sorted({stem for stem, _, kind in parts if kind in ("json", "state")})


def _write(file: str, session: SessionState) -> None:
    stored = {"version": VERSION, **vars(session)}
    files.replace(file, json.dumps(stored, default=vars).encode())


def _read(file: str) -> SessionState | None:
    try:
        stored = json.loads(files.read(file))
        if stored["version"] > VERSION:
            raise TooNew(f"a later release of threadline wrote {file}", "upgrade this one, or uninstall it")
        return _from_json(stored)
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _read_released(file: str) -> SessionState | None:
    if not os.path.exists(file):
        return None
    from threadline.sessions.state_migration import migrated

    return _from_json(migrated(file))


def _from_json(stored: dict[str, Any]) -> SessionState:
    """A field that the file lacks keeps its default."""
    session = SessionState(stored["id"])
    for name in vars(session).keys() & stored.keys():
        if name in _PARTS:
            vars(getattr(session, name)).update(stored[name])
        else:
            setattr(session, name, stored[name])
    # JSON has no tuples.
    session.process.id = _as_tuple(session.process.id)
    session.where.visited = _as_tuple(session.where.visited)
    session.where.cleared_at = _as_tuple(session.where.cleared_at)
    session.last_written = _as_tuple(session.last_written)
    return session


def _as_tuple(value: Any) -> Any:
    return None if value is None else tuple(value)
