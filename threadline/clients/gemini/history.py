"""The chats that Gemini CLI has left on disk: a `protocol.History`."""

import hashlib
import os
import re

from threadline.clients import lines
from threadline.clients.gemini.chat import transcript_of
from threadline.clients.gemini.client import chats, folder_to_resume_in, rank_of
from threadline.clients.hook_input import text_in
from threadline.clients.protocol import PastSession, Transcript
from threadline.clients.reading import first_record, parsed
from threadline.system import files, paths

_MOST_PATHS = 200


def folder() -> str:
    return os.path.join(paths.client_home("gemini"), "tmp")


def on_disk() -> list[PastSession]:
    found: dict[str, PastSession] = {}
    for path in sorted(chats(), key=rank_of):
        head = first_record(path) if path.endswith(".jsonl") else parsed(files.read_text(path, -1))
        session_id = text_in(head, "sessionId") or os.path.basename(path)
        if head.get("kind") != "subagent":
            past = PastSession("gemini", session_id, path, files.modified(path), os.path.getsize(path))
            past.subagents = subagents_of(past)
            found[session_id] = past
    return list(found.values())


def subagents_of(past: PastSession) -> list[str]:
    own = os.path.join(os.path.dirname(past.path), os.path.basename(past.id))
    return [f"{own}/{name}" for name in sorted(files.names_in(own)) if name.endswith((".jsonl", ".json"))]


def running() -> set[str]:
    return set()


def transcript(past: PastSession, seen: dict[str, str], subagent: str = "") -> Transcript:
    return transcript_of(subagent or past.path, folder_to_resume_in(past.path) or _project_of(past.path))


def proof(past: PastSession, position: int) -> str:
    return lines.proof_in(past.path, position) if past.path.endswith(".jsonl") else "0"


def _project_of(path: str) -> str:
    """Earlier versions named a project by the hash of its folder, which is found among the paths that are known."""
    name = os.path.basename(path.rpartition("/chats/")[0])
    projects = parsed(files.read_text(os.path.join(paths.client_home("gemini"), "projects.json"))).get("projects")
    if isinstance(projects, dict) and (listed := [folder for folder, own in projects.items() if own == name]):
        return str(listed[0])
    trusted = parsed(files.read_text(os.path.join(paths.client_home("gemini"), "trustedFolders.json")))
    mentioned = dict.fromkeys(re.findall(r'"(/[^"\\\n]{1,400})"', files.read_text(path, -1)))
    for known in [*(projects if isinstance(projects, dict) else ()), *trusted, *list(mentioned)[:_MOST_PATHS]]:
        while len(known) > 1:
            if hashlib.sha256(known.encode(errors="replace")).hexdigest() == name:
                return str(known)
            known = known.rpartition("/")[0]
    return ""
