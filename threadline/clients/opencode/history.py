"""The sessions in OpenCode's database: a `protocol.History`."""

import os
from contextlib import suppress

from threadline.clients.opencode.client import database, databases
from threadline.clients.opencode.database import Database
from threadline.clients.opencode.transcript import SessionTranscript
from threadline.clients.protocol import PastSession
from threadline.system import files


def folder() -> str:
    return database()


def on_disk() -> list[PastSession]:
    """Of a session that was copied to another database, the copy that went on longest."""
    sessions = [past for path in databases() if os.path.isfile(path) for past in _sessions_in(path)]
    latest = {past.id: past for past in sorted(sessions, key=lambda past: past.modified)}
    return list(latest.values())


def _sessions_in(path: str) -> list[PastSession]:
    try:
        with Database(path) as db:
            query = "SELECT id, parent_id, time_created, time_updated FROM {}"
            both = " UNION ALL ".join(query.format(tables.sessions) for tables in db.versions())
            rows = db.rows(f"SELECT id, parent_id, max(time_updated) FROM ({both}) GROUP BY id ORDER BY time_created")
    except OSError:  # reading it will report that
        return [PastSession("opencode", os.path.basename(path), path, files.modified(path), 0)]
    share = os.path.getsize(path) // (len(rows) or 1)
    tops: dict[str, PastSession] = {}  # of each session, the one that a person began
    for session_id, parent, updated in rows:
        if not parent:
            tops[session_id] = PastSession("opencode", session_id, path, updated / 1000, share)
        elif parent in tops:
            tops[session_id] = tops[parent]
            tops[parent].subagents.append(session_id)
    return [past for session_id, past in tops.items() if past.id == session_id]


def subagents_of(past: PastSession) -> list[str]:
    found = [past.id]
    with suppress(OSError), Database(past.path) as db:
        for parent in found:
            for tables in db.versions():
                children = db.rows(f"SELECT id FROM {tables.sessions} WHERE parent_id = ?", parent)
                found += [child for (child,) in children if child not in found]
    return found[1:]


def running() -> set[str]:
    return set()


def transcript(past: PastSession, seen: dict[str, str], subagent: str = "") -> SessionTranscript:
    return SessionTranscript(past.path, subagent or past.id)


def proof(past: PastSession, position: int) -> str:
    return "0"  # a position is a time, which no rewriting moves
