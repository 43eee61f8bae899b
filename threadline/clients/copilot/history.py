"""The sessions that Copilot CLI has left on disk: a `protocol.History`."""

import os
import re

from threadline.clients import lines
from threadline.clients.copilot.client import find_transcript, sessions_folder
from threadline.clients.copilot.events import transcript_of
from threadline.clients.protocol import PastSession, Transcript
from threadline.system import files, liveness

_LOCK = re.compile(r"inuse\.(\d{1,9})\.lock")

folder = sessions_folder


def on_disk() -> list[PastSession]:
    """A subagent's records are in its parent's file."""
    sessions = []
    for session_id in sorted({name.removesuffix(".jsonl") for name in files.names_in(folder())}):
        if path := find_transcript(session_id):
            sessions.append(PastSession("copilot", session_id, path, files.modified(path), os.path.getsize(path)))
    return sessions


def subagents_of(past: PastSession) -> list[str]:
    return []


def running() -> set[str]:
    """A lock names the session's process. It outlives a kill, and another program may have that id by now."""
    session_ids = set()
    for session_id in files.names_in(folder()):
        for name in files.names_in(os.path.join(folder(), session_id)):
            lock = _LOCK.fullmatch(name)
            if lock and "copilot" in liveness.command_line(int(lock[1])):
                session_ids.add(session_id)
    return session_ids


def transcript(past: PastSession, seen: dict[str, str], subagent: str = "") -> Transcript:
    return transcript_of(past.path)


def proof(past: PastSession, position: int) -> str:
    return lines.proof_in(past.path, position)
