"""The rollouts that Codex has left on disk: a `protocol.History`."""

import os
from collections import defaultdict

from threadline.clients.codex.files import (
    all_rollouts,
    of_the_same_thread,
    rollouts_since_that_of,
    thread_id,
    without_copies,
)
from threadline.clients.codex.thread import ThreadTranscript, heading_of
from threadline.clients.hook_input import text_in
from threadline.clients.protocol import PastSession
from threadline.clients.reading import Json, despite_shape, parsed
from threadline.system import files, paths
from threadline.text import times


def folder() -> str:
    return os.path.join(paths.client_home("codex"), "sessions")


def on_disk() -> list[PastSession]:
    by_thread = defaultdict(list)
    for path in without_copies(all_rollouts()):
        by_thread[thread_id(path)].append(path)
    sessions: dict[str, PastSession] = {}
    parents: dict[str, str] = {}
    for rollouts in by_thread.values():
        latest = max(rollouts, key=files.modified)
        heading = heading_of(latest)
        session_id = text_in(heading, "id") or thread_id(latest)
        size = sum(map(os.path.getsize, rollouts))
        sessions[session_id] = PastSession("codex", session_id, latest, files.modified(latest), size)
        if _is_delegated(heading):
            parents[session_id] = _parent_in(heading)
    for subagent in parents:
        if top := sessions.get(_top_of(subagent, parents)):
            top.subagents.append(sessions[subagent].path)
            top.size += sessions[subagent].size
    titles = files.read_text(os.path.join(paths.client_home("codex"), "session_index.jsonl"), -1)
    for named in map(parsed, titles.split("\n")):
        if past := sessions.get(text_in(named, "id")):
            past.title = text_in(named, "thread_name")
    return [past for past in sessions.values() if past.id not in parents]


def subagents_of(past: PastSession) -> list[str]:
    """A rollout names only its parent, so each that was written to within a day of the session is asked whose it is."""
    later = {thread_id(path): path for path in rollouts_since_that_of(past.path)}
    since = files.modified(past.path) - times.DAY
    written_to = [path for path in later.values() if files.modified(path) >= since]
    return [path for path in written_to if _descends_from(past.id, path, later)]


def _descends_from(session_id: str, path: str, rollouts: dict[str, str]) -> bool:
    for _ in rollouts:
        heading = heading_of(path)
        parent = _parent_in(heading) if _is_delegated(heading) else ""
        if parent == session_id or parent not in rollouts:
            return parent == session_id
        path = rollouts[parent]
    return False


def running() -> set[str]:
    return set()


def transcript(past: PastSession, seen: dict[str, str], subagent: str = "") -> ThreadTranscript:
    path = subagent or past.path
    return ThreadTranscript(of_the_same_thread(path) or [path], seen)


def proof(past: PastSession, position: int) -> str:
    return transcript(past, {}).proof(position)


def _is_delegated(heading: Json) -> bool:
    """True for a subagent, a reviewer of approvals and the like. A `custom` source is a person's, in another app."""
    source = heading.get("source")
    if isinstance(source, dict) and "custom" not in source:
        return True
    return heading.get("thread_source") == "subagent"


def _parent_in(heading: Json) -> str:
    """Each generation of the client names it in another field. The first is the session that a person began."""
    spawned_by = despite_shape(lambda: heading["source"]["subagent"]["thread_spawn"])
    named = (
        text_in(heading, "session_id"),
        text_in(heading, "parent_thread_id"),
        text_in(spawned_by, "parent_thread_id"),
        text_in(heading, "forked_from_id"),
    )
    return next((parent for parent in named if parent and parent != heading.get("id")), "")


def _top_of(session_id: str, parents: dict[str, str]) -> str:
    for _ in parents:
        if session_id not in parents:
            break
        session_id = parents[session_id]
    return session_id
