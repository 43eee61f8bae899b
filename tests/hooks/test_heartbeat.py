import json
import os
import sys

import pytest

from tests.support.checks import begin
from tests.support.session import HOOK


def starts_python(session, name="tool", cwd=None):
    """Whether the shell entry lets this heartbeat through. It gets no payload, and a Python that only says so."""
    python = session.machine.home / "python"
    python.write_text("#!/bin/sh\necho started\n")
    python.chmod(0o755)
    return bool(session.machine.run("/bin/sh", HOOK, name, python, cwd=cwd or session.cwd, env=session.env).stdout)


def test_the_shell_throttles_all_but_stops_edits_and_moves(machine, repo):
    session, _ = begin(machine, repo, "fix the login")
    assert starts_python(session)
    session.tool()
    assert not starts_python(session)
    assert starts_python(session, "stop")
    assert starts_python(session, "edit")
    assert starts_python(session, cwd=repo.parent)
    assert starts_python(machine.session(repo))
    machine.git(repo, "checkout", "-q", "-b", "other")
    assert starts_python(session)
    session.tool()
    assert not starts_python(session)
    gate = machine.store / "local" / "sessions" / f"{session.id}.gate"
    assert 50 < gate.stat().st_mtime - gate.stat().st_ctime <= 61
    os.utime(gate, (0, gate.stat().st_mtime - 61))
    assert starts_python(session)


def test_a_change_of_branch_gets_through_for_a_session_in_the_parent_folder(machine, repo):
    session = machine.session(repo.parent)
    session.edit(repo / "a.py")
    assert not starts_python(session)
    machine.git(repo, "checkout", "-q", "-b", "other")
    assert starts_python(session)


def test_git_facts_are_appended_only_when_they_change(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    first = machine.git(repo, "rev-parse", "HEAD")

    def beats():
        session.hook("stop", "Stop")
        return [
            [beat[name] for name in ("branch", "commit", "dirty", "unpushed")]
            for beat in machine.events(thread, "heartbeat")
        ]

    assert beats() == beats() == [["fix/login", first, 0, 0]]
    (repo / "a").write_text("a")
    (repo / "b").write_text("b")
    assert beats()[1:] == [["fix/login", first, 2, 0]]
    second = machine.commit(repo, "a")
    assert beats()[2:] == beats()[2:] == [["fix/login", second, 1, 1]]


def test_session_end_appends_once_runs_no_git_and_clears_its_files(machine, repo, tmp_path):
    session, thread = begin(machine, repo, "fix the login")
    session.tool()
    session.tool()
    before = machine.events(thread)
    (tmp_path / "git").write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\n")
    (tmp_path / "git").chmod(0o755)
    session.env["PATH"] = str(tmp_path)
    session.end()
    assert [event["type"] for event in machine.events(thread)[len(before) :]] == ["detach"]
    assert not (tmp_path / "ran").exists()
    assert list((machine.store / "local" / "sessions").iterdir()) == []


def test_liveness_follows_the_clients_process(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    assert [each["live"] for each in machine.json("show", thread)["sessions"]] == [True]
    session.kill()
    assert [each["live"] for each in machine.json("show", thread)["sessions"]] == [False]


def test_no_git_lock_is_taken_or_needed(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    os.utime(repo / "README.md", (1, 1))  # a plain `git status` would now rewrite the index

    def git_files():
        return {path: path.stat().st_mtime_ns for path in (repo / ".git").rglob("*")}

    before = git_files()
    session.edit("a.py")
    machine.session(repo).start()
    assert git_files() == before
    (repo / ".git" / "index.lock").touch()
    session.edit("b.py")
    assert machine.events(thread, "heartbeat")[-1]["dirty"] == 2


def unborn(machine):
    machine.git(machine.home, "init", "-q", "-b", "first", "new")
    return machine.home / "new"


def of_a_bare_clone(machine):
    machine.git(machine.home, "clone", "-q", "--bare", machine.repo("origin"), "bare.git")
    machine.git(machine.home / "bare.git", "worktree", "add", "-q", "-b", "work", "../tree")
    return machine.home / "tree"


def submodule(machine):
    outer = machine.repo("outer", branch="outer-work")
    machine.git(outer, "submodule", "add", "-q", machine.repo("inner"), "vendor")
    machine.tl("set", "next", "the outer work", cwd=outer)
    machine.git(outer / "vendor", "checkout", "-q", "-b", "work")
    return outer / "vendor"


def symlinked(machine):
    (machine.home / "link").symlink_to(machine.repo("real", branch="work"))
    return machine.home / "link"


def detached(machine):
    repo = machine.repo("detached")
    machine.git(repo, "checkout", "-q", "--detach")
    return repo


@pytest.mark.parametrize("make", [unborn, of_a_bare_clone, submodule, symlinked, detached])
def test_repositories_as_people_have_them(machine, make):
    folder, other = make(machine), machine.repo("decoy", branch="decoy")
    env = {"GIT_DIR": str(other / ".git"), "GIT_WORK_TREE": str(other), "GIT_INDEX_FILE": "/dev/null", "LANGUAGE": "de"}
    session = machine.session(folder, env=env)
    session.start()
    thread = session.json("set", "next", "the work here")["thread"]
    session.edit("a.py")
    session.kill()
    assert [(place["worktree"], place["dirty"]) for place in machine.json("show", thread)["places"]] == [
        (str(folder.resolve()), 1)
    ]
    assert f"on the thread {thread}" in machine.session(folder.resolve()).start().context


def test_the_checkouts_own_entry_works_too(machine, repo):
    machine.tl("set", "next", "fix the login", cwd=repo)
    entry = HOOK.parents[2] / "hooks" / "threadline-hook"
    payload = json.dumps({"session_id": "s", "cwd": str(repo)})
    assert "fix the login" in machine.run(entry, "start", sys.executable, cwd=repo, input=payload).stdout
