"""The rollouts that Codex has left on disk: a `protocol.History`."""

import os
from functools import partial

from threadline.clients import lines
from threadline.clients.codex.client import rollouts
from threadline.clients.codex.rollout import RolloutReading
from threadline.clients.hook_input import text_in
from threadline.clients.protocol import PastSession
from threadline.clients.reading import LineTranscript, first_record, parsed
from threadline.system import files, paths

_ID_LENGTH = 36


def folder() -> str:
    return os.path.join(paths.client_home("codex"), "sessions")


def on_disk() -> list[PastSession]:
    found: dict[str, PastSession] = {}
    delegated = []
    for path in filter(os.path.isfile, rollouts()):
        first, size = first_record(path), os.path.getsize(path)
        meta = first.get("payload", first)
        session_id = text_in(meta, "id") or path.removesuffix(".jsonl")[-_ID_LENGTH:]
        if isinstance(meta, dict) and (meta.get("thread_source") == "subagent" or isinstance(meta.get("source"), dict)):
            parent = text_in(meta, "session_id") or text_in(meta, "parent_thread_id")
            delegated.append((parent if parent != session_id else text_in(meta, "parent_thread_id"), path, size))
        elif session_id not in found or size > found[session_id].size:
            found[session_id] = PastSession("codex", session_id, path, files.modified(path), size)
    for parent, path, size in delegated:
        if parent in found:
            found[parent].subagents.append(path)
            found[parent].size += size
    titles = files.read_text(os.path.join(paths.client_home("codex"), "session_index.jsonl"), -1)
    for named in map(parsed, titles.split("\n")):
        if past := found.get(text_in(named, "id")):
            past.title = text_in(named, "thread_name")
    return list(found.values())


def running() -> set[str]:
    return set()


def transcript(past: PastSession, seen: dict[str, str], subagent: str = "") -> LineTranscript:
    return LineTranscript(subagent or past.path, partial(RolloutReading, seen=seen))


def proof(past: PastSession, position: int) -> str:
    return lines.proof_in(past.path, position)
