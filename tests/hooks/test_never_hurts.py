"""Every hook exits 0, in time, with nothing left holding its output, and leaves the cause for `doctor`."""

import fcntl
import json
import shutil
import subprocess
import sys

import pytest

from tests.support.checks import begin, hook_errors
from tests.support.machine import PROJECT, Machine
from tests.support.session import HOOK
from threadline.store import hook_errors as error_log

HOOKS = ("start", "prompt", "tool", "edit", "stop", "subagent", "permission", "end")
# Far beyond the hook's own limit, and far below the faults' lengths: only a hang can reach it.
HANG = 20

pytestmark = pytest.mark.real_time


def run_hook(machine, name, data, cwd=None, env=None, hook=HOOK, python=sys.executable):
    done = machine.run("/bin/sh", hook, name, python, input=data, cwd=cwd, env=env, timeout=HANG)
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize(
    "data", ["", "not json", "[]", "null", '{"session_id": 7, "cwd": []}', "[" * 100_000, "\0\udcff"], ids=len
)
def test_bad_input(machine, data):
    for name in HOOKS:
        assert run_hook(machine, name, data) == {}
    assert len(hook_errors(machine)) == len(HOOKS)


def test_a_huge_payload_still_records_its_edit(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    (repo / "big.txt").write_text("x")
    arguments = {"file_path": str(repo / "big.txt"), "content": 'x"' * 20_000_000}
    session.hook("edit", "PostToolUse", tool_input=arguments)
    assert machine.json("show", thread)["evidence"]["files"] == ["big.txt"]


@pytest.mark.parametrize("sent", ["", '{"session_id": "s", "cwd": "/"}'])
def test_input_that_never_closes(machine, sent):
    with subprocess.Popen(
        ["/bin/sh", HOOK, "start", sys.executable], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=machine.env
    ) as hook:
        hook.stdin.write(sent.encode())
        hook.stdin.flush()
        assert hook.wait(HANG) == 0
        assert bool(hook.stdout.read()) == bool(sent)


def test_with_no_git_the_brief_still_comes(machine, repo, tmp_path):
    begin(machine, repo, "fix the login")
    session = machine.session(repo, env={"PATH": str(tmp_path)})
    assert "next: fix the login" in session.start().context
    assert any("git cannot be run" in cause for cause in hook_errors(machine))


def test_an_empty_path_changes_nothing(machine, repo):
    _, thread = begin(machine, repo, "fix the login")
    session = machine.session(repo, env={"PATH": ""})
    assert "next: fix the login" in session.start().context
    session.edit("a.py")
    assert machine.events(thread, "heartbeat")[-1]["dirty"] == 1
    assert hook_errors(machine) == []


def test_a_git_that_hangs_is_killed_with_its_children(machine, repo, tmp_path):
    begin(machine, repo, "fix the login")
    held = tmp_path / "held"
    (tmp_path / "git").write_text(f"#!/bin/sh\nexec 9>'{held}'\n/usr/bin/flock 9\n/bin/sleep 300 &\n/bin/sleep 300\n")
    (tmp_path / "git").chmod(0o755)
    session = machine.session(repo, env={"PATH": str(tmp_path), "THREADLINE_SLOWDOWN": "3"})
    assert "next: fix the login" in session.start().context
    session.edit("a.py")
    machine.run("flock", "--wait", "10", held, "true")  # nothing that it started still has the file open
    assert any("git did not answer in time" in cause for cause in hook_errors(machine))


def test_a_held_lock_costs_the_append_but_not_the_brief(machine, repo):
    first, thread = begin(machine, repo, "fix the login")
    with open(machine.store / "local/roots/personal/locks" / thread) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "next: fix the login" in machine.session(repo).start().context
        first.edit("a.py")
    assert any("holds the lock" in cause for cause in hook_errors(machine))
    first.stop()
    assert machine.json("show", thread)["evidence"]["files"] == ["a.py"]


def test_a_store_that_cannot_be_made(machine, repo):
    machine.store.write_text("a file is in the way")
    session = machine.session(repo)
    session.start()
    session.prompt("Fix the login")
    session.edit("a.py")
    session.stop()
    session.end()
    assert machine.store.read_text() == "a file is in the way"


def test_a_broken_config_is_the_cause_left(machine, repo):
    machine.configure("[roots.work\n")
    assert machine.session(repo).start().context == ""
    assert "config.toml" in hook_errors(machine)[0]


def test_a_removed_install(machine, repo, tmp_path):
    begin(machine, repo, "fix the login")
    alone = shutil.copy(HOOK, tmp_path / "threadline-hook")
    assert run_hook(machine, "start", "{}", hook=alone) == {}
    assert run_hook(machine, "stop", "{}", python=str(tmp_path / "gone")) == {}
    assert [error["hook"] for error in error_log.recent()] == ["stop"]


def test_spaces_and_quotes_in_every_path(tmp_path):
    odd = tmp_path / 'it\'s a "$dir" `x`'
    machine = Machine(odd / "home")
    shutil.copytree(PROJECT / "threadline", odd / "lib" / "threadline")
    repo = machine.repo("my 'repo'", branch="fix/it's")
    machine.tl("set", "next", "fix the login", cwd=repo)
    payload, env = json.dumps({"session_id": "s1", "cwd": str(repo)}), {"CLAUDE_CODE_SESSION_ID": "s1"}
    options = {"cwd": repo, "env": env, "hook": odd / "lib/threadline/hooks/threadline-hook"}
    assert "fix the login" in run_hook(machine, "start", payload, **options)["systemMessage"]
    run_hook(machine, "tool", payload, **options)
    run_hook(machine, "tool", payload, python="/no/python", **options)  # throttled, so it is not missed
    assert not list((machine.store / "local").glob("hook-*"))


def test_the_projects_own_code_is_never_imported(machine, repo):
    trap = f"open({str(repo / 'imported')!r}, 'w')"
    (repo / "threadline").mkdir()
    for name in ("json.py", "sitecustomize.py", "threadline/__init__.py"):
        (repo / name).write_text(trap)
    assert machine.session(repo, env={"PYTHONPATH": str(repo)}).start().context
    assert not (repo / "imported").exists()


def test_no_session_id_names_a_path_outside_its_folder(machine, repo):
    session = machine.session(repo, id="../../../escape")
    session.start()
    session.tl("set", "next", "fix the login")
    session.tool()
    assert list(machine.home.parent.rglob("escape*")) == []
    assert len(list((machine.home / ".claude/tend-note").iterdir())) == 1


def test_a_deleted_working_folder(machine, repo):
    _, thread = begin(machine, repo, "fix the login")
    payload = json.dumps({"session_id": "s", "cwd": str(repo / ".claude/worktrees/gone")})
    assert "has no thread yet" in run_hook(machine, "start", payload)["hookSpecificOutput"]["additionalContext"]
    script = f"mkdir gone && cd gone && rmdir ../gone && threadline show {thread}"
    assert "fix the login" in machine.run("/bin/sh", "-c", script).stdout


def test_off_silences_every_hook(machine, repo):
    session = machine.session(repo, env={"THREADLINE_OFF": "1"})
    assert session.start().context == ""
    session.edit("a.py")
    assert not machine.threads.exists() and not (machine.store / "local/sessions").exists()
