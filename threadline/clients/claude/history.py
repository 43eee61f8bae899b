"""The sessions that the client has left on disk, and which of them still run."""

import json
import os
from typing import Any

from threadline.clients import lines
from threadline.clients.claude import records
from threadline.clients.claude.transcript import ClaudeTranscript
from threadline.clients.protocol import PastSession
from threadline.system import files, liveness, paths
from threadline.text.libraries import optional

_SUFFIX = ".jsonl"
_JSON = optional("orjson") or json  # the plugin searches transcripts with no library


def folder() -> str:
    return os.path.join(paths.claude_home(), "projects")


def on_disk() -> list[PastSession]:
    """Each session once. Of a transcript that is in two projects, the later is the whole."""
    found: dict[str, PastSession] = {}
    delegated: list[tuple[str, str]] = []
    for project in _entries(folder()):
        if project.is_dir() and not os.access(project.path, os.R_OK | os.X_OK):  # reading it will report that
            found[project.name] = PastSession("claude", project.name, project.path, project.stat().st_mtime, 0)
        for entry in _entries(project.path):
            name = entry.name.removesuffix(_SUFFIX)
            if name == entry.name:
                delegated += [(name, path) for path in _transcripts_under(f"{entry.path}/subagents")]
            elif name.startswith("agent-"):  # where older clients kept subagents
                delegated.append((_parent_of(entry.path), entry.path))
            elif (status := _status(entry.path)) and (name not in found or status.st_mtime > found[name].modified):
                found[name] = PastSession("claude", name, entry.path, status.st_mtime, status.st_size)
    for parent, path in delegated:
        if parent in found and (status := _status(path)):
            found[parent].subagents.append(path)
            found[parent].size += status.st_size
    return list(found.values())


def subagents_of(past: PastSession) -> list[str]:
    return _transcripts_under(f"{past.path.removesuffix(_SUFFIX)}/subagents")


def transcript(past: PastSession, seen: dict[str, str], subagent: str = "") -> ClaudeTranscript:
    """A reader for one file among many."""
    return ClaudeTranscript(subagent or past.path, past.id, seen=seen, parse=_parsed)


def proof(past: PastSession, position: int) -> str:
    return lines.proof_in(past.path, position)


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = _JSON.loads(line)
    except (ValueError, RecursionError):
        return records.parse(line)
    return record if isinstance(record, dict) else None


def running() -> set[str]:
    """The ids of the sessions that the client lists, and whose process is still there."""
    ids = set()
    for entry in _entries(os.path.join(paths.claude_home(), "sessions")):
        try:
            listed = json.loads(files.read_text(entry.path)) if entry.name.endswith(".json") else {}
            if liveness.is_running(int(listed["pid"]), str(listed.get("procStart", ""))):
                ids.add(str(listed["sessionId"]))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            continue
    return ids


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _transcripts_under(top: str) -> list[str]:
    return sorted(f"{folder}/{name}" for folder, _, names in os.walk(top) for name in names if name.endswith(_SUFFIX))


def _parent_of(path: str) -> str:
    return files.read_text(path, 1 << 16).partition('"sessionId":')[2].lstrip(' "').partition('"')[0]
