"""The hooks and commands that are measured, each as Claude Code or a person would start it."""

import json
import shlex
import sys
import uuid

from tests.bench import stores
from tests.bench.timing import Job
from tests.support.machine import BIN

PROMPT = "Can you add a retry to the upload worker and cache the session token? The export test fails too."
FAILED_RUN = "Exit code 1\nFAILED tests/test_export.py::test_header - KeyError: 'id'\n1 failed, 41 passed in 2.10s"
ANSWER = "The worker now retries three times. The export test still fails on its header. Shall I fix that next?"


def hook(session, name, event, prepare=lambda: None, expect="", **fields):
    """Through a shell, with the command as `install` writes it."""
    payload = {"session_id": session.id, "transcript_path": str(session.transcript), "cwd": str(session.cwd)}
    command = f"{shlex.join(['/bin/sh', str(session.machine.hook), name, sys.executable])} 2>/dev/null || true"
    stdin = json.dumps(payload | {"hook_event_name": event, **fields})
    return Job(["/bin/sh", "-c", command], session.cwd, session.machine.env | session.env, stdin, expect, prepare)


def started(machine, repo):
    session = machine.session(repo)
    session.start()
    return session


def end_sessions(machine):
    while machine.sessions:
        machine.sessions.pop().end()


def throttled_heartbeat(machine, repo):
    session = started(machine, repo)
    session.tool()
    return hook(session, "tool", "PostToolUse")


def session_end(machine, repo):
    session = machine.session(repo)
    return hook(session, "end", "SessionEnd", prepare=session.start, reason="other")


def prompt_hook(machine, repo):
    session = started(machine, repo)
    return hook(session, "prompt", "UserPromptSubmit", prompt=PROMPT)


def statusline(machine, repo):
    payload = json.dumps({"session_id": started(machine, repo).id, "workspace": {"current_dir": str(repo)}})
    return Job([BIN / "threadline", "statusline"], repo, machine.env, payload, expect="▸ own-")


def session_start(machine, repo):
    session = started(machine, repo)
    return hook(
        session,
        "start",
        "SessionStart",
        prepare=lambda: session.hook("end", "SessionEnd"),
        expect=stores.NEXT,
        source="startup",
    )


def heartbeat(machine, repo, session=None):
    """The end of a turn, with a request, an edit, commands and an answer to record."""
    session = session or started(machine, repo)

    def turn():
        session.record("user", f"{PROMPT} {uuid.uuid4().hex[:6]}")
        session.use_tool("Edit", {"file_path": str(repo / "draft.py")})
        session.use_tool("Bash", {"command": "grep -rn retry . | head"}, "draft.py:12:    retry(upload)")
        session.use_tool("Bash", {"command": "python -m pytest -q 2>&1 | tail -20"}, FAILED_RUN, failed=True)
        session.record("assistant", [{"type": "text", "text": ANSWER}])

    return hook(session, "stop", "Stop", prepare=turn, last_assistant_message=ANSWER)


def decide(machine, repo):
    session = started(machine, repo)
    job = Job([BIN / "threadline", "decide", "", "it was slow"], repo, machine.env | session.env, expect="recorded [")
    job.prepare = lambda: job.argv.__setitem__(2, f"ruled out option {uuid.uuid4().hex[:6]}")
    return job


def board(machine, repo):
    return Job([BIN / "threadline", "board"], repo, machine.env, expect=stores.NEXT)


def search(machine, repo):
    """For a rare word and a common one, which some threads of any store have."""
    query = [stores.Words().rare[0], "cache"]
    machine.tl("search", *query, timeout=3600)  # fills the full-text table
    return Job([BIN / "threadline", "search", *query], repo, machine.env, expect=query[0])
