"""What a subagent has read in a private root can come back in its parent's answer, so that answer goes there."""

import json
import sys

import pytest

from tests.support.checks import hook_errors
from tests.support.faults import holding
from tests.support.other_transcripts import Chat, Claude, Rollout, Rows, Rows2
from threadline.sessions import private_marks, subagent_reach
from threadline.sessions.private_roots import PrivateRoots
from threadline.sessions.state import SessionState
from threadline.store.roots import Roots

READS = {
    "claude": lambda kept, path: kept.use("Read", {"file_path": str(path)}),
    "codex": lambda kept, path: kept.call("exec_command", {"cmd": f"cat {path}"}, "a banner"),
    "gemini": lambda kept, path: kept.call("read_file", {"file_path": str(path)}, "a banner"),
    "opencode": lambda kept, path: kept.call("read", {"filePath": str(path)}),
}


@pytest.fixture
def job(machine):
    machine.configure('[roots.work]\nfolders = ["~/code/job"]\n')
    (machine.store / "work").mkdir()
    return machine.repo("code/job/acme")


def subagent_of(parent):
    if parent.client == "claude":
        return parent.subagent()
    if parent.client == "codex":
        return Rollout(parent.machine, parent.cwd, thread_source="subagent", parent_thread_id=parent.id)
    child = type(parent)(parent.machine, parent.cwd)
    if parent.client == "gemini":
        (parent.path.parent / parent.id).mkdir(exist_ok=True)
        child.path = child.path.rename(parent.path.parent / parent.id / f"{child.id}.jsonl")
    else:
        table = "session_v2" if isinstance(parent, Rows2) else "session"
        child.sql(f"UPDATE {table} SET parent_id = ? WHERE id = ?", parent.id, child.id)
    return child


def hook(kept, name, **fields):
    payload = {"session_id": kept.id, "transcript_path": str(kept.path), "cwd": str(kept.cwd), **fields}
    argv = ("/bin/sh", kept.machine.hook, name, sys.executable, kept.client)
    kept.machine.run(*argv, cwd=kept.cwd, input=json.dumps(payload))


def roots_holding(machine, text):
    return [root for root in ("personal", "work") if holding(machine.store / root, text)]


@pytest.mark.parametrize("kind", [Claude, Rollout, Chat, Rows, Rows2])
def test_the_parents_words_go_there_from_that_turn_on(machine, repo, job, kind):
    parent, stranger = kind(machine, repo), kind(machine, repo)
    READS[parent.client](subagent_of(stranger), job / "README.md")
    hook(parent, "start", source="startup")
    parent.request("Water the tulips").edit(repo / "tulips.py")
    helper = subagent_of(parent)
    helper.clock = parent.clock
    READS[parent.client](helper, repo / "README.md")
    parent.answer("The tulips are watered.")
    hook(parent, "stop")
    assert roots_holding(machine, "tulips are watered") == ["personal"]

    parent.request("Have a helper see how my job does banners")
    helper.clock = parent.clock
    READS[parent.client](helper, job / "README.md")
    parent.clock = helper.clock
    parent.answer("It has a GLOBEX banner.").request("Copy it").edit(repo / "banner.py").answer("INITECH is copied.")
    hook(parent, "stop")
    assert roots_holding(machine, "GLOBEX") == roots_holding(machine, "INITECH") == ["work"]
    assert hook_errors(machine) == []


def test_the_parent_may_record_nothing_in_a_syncable_root_afterwards(machine, repo, job):
    session = machine.session(repo)
    session.start()
    session.prompt("Have a helper see how my job does banners")
    own = session.transcript
    session.transcript = own.with_suffix("") / "subagents/agent-1.jsonl"
    session.record("user", "Look at the banner", isSidechain=True)
    session.use_tool("Read", {"file_path": str(job / "README.md")})
    assert "not syncable" in session.tl("note", "it has a GLOBEX banner", code=1).stderr


def test_a_hook_that_is_short_of_time_says_so_and_the_next_goes_on(machine, repo, job, monkeypatch):
    parent = Claude(machine, repo).request("Have helpers look around")
    for folder in (repo, repo, job):
        helper = parent.subagent()
        helper.path = helper.path.with_name(f"agent-{parent.clock}-{folder == job}.jsonl")
        helper.use("Read", {"file_path": str(folder / "README.md")})
        parent.clock += 1
    session, roots = SessionState(parent.id, "claude"), Roots()
    session.reading.use_transcript(str(parent.path))
    private = PrivateRoots(roots, lambda place: roots.containing(*place.anchors))
    monkeypatch.setattr(subagent_reach, "_SECONDS_FOR_THE_REST", float("inf"))
    monkeypatch.setattr(subagent_reach.clock, "time_left", lambda: 100.0)
    assert [subagent_reach.note_private_reach(session, private) for _ in range(3)] == [False, False, True]
    assert private_marks.mark_of(parent.id).root == "work"
